"""A study's release: its format, how it is written, and `verify`. None of it needs an arena."""
