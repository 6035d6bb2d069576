"""Vote tables to ratings."""
