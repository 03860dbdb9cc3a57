"""Reads prose: its figures, sentences, phrases and words. Any graph may use these."""
