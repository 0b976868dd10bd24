"""Great Expectations results, from 0.7 to 1.x."""
