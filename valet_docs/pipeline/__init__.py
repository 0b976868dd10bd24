"""From a change in the records to every page and index that follows from it."""
