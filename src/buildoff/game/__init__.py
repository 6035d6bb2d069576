"""Browser games as untrusted files: reading them, serving them contained, and checking them."""
