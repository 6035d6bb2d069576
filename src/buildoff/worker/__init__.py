"""Background jobs. What is due is read from the data, so a lost job is simply found again."""
