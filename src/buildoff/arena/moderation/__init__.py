"""Reports, what a moderator can do about them, and the audit of the votes."""
