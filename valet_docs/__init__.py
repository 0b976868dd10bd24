"""Turn validation results into a static site."""
