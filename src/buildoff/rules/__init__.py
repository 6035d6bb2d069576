"""The methodology, as pure functions."""
