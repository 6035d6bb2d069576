"""A filled arena to look at: scripted builders and simulated voters."""
