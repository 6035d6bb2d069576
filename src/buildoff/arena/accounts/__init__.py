"""People who have signed in: their accounts, the ways in, and what they may do."""
