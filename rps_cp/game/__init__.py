"""What the two puzzles are: the rounds table, the instance and the referee."""
