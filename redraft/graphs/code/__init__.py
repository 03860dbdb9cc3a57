"""Python that passes its tests in a sandbox."""
