"""The database, its migrations, and the blobs."""
