"""`make bench`: our whole command against GX Data Docs, and against simple baselines."""
