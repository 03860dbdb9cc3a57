"""The embedded llama.cpp engine: no key, no compiler and no second process."""
