"""Generated incidents with known causes, for scoring the root cause analysis."""
