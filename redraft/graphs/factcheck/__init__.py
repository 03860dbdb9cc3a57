"""Text whose claims are checked against a source."""
