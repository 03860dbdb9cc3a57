"""Ways to put a graph inside a larger program."""
