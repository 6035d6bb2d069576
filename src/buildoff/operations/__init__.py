"""Looking after an arena's data: backup, restore, move and doctor."""
