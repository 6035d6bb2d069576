"""Making games: a workspace beside the harness, with file tools, playtests and a shell."""
