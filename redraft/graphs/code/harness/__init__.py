"""Runs a draft against tests. It is copied into the sandbox, so it imports nothing else of Redraft's."""
