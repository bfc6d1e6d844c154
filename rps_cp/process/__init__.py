"""A job in another process, under limits. Knows nothing of the game."""
