"""The data that the loop passes around. Nothing here does any work."""
