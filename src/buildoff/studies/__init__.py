"""Studies: a protocol that is frozen first, collected to a stopping rule, and then released."""
