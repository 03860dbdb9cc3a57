"""Whether a summary covers every clause of its source, as far as code can tell."""
