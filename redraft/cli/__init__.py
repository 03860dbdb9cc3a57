"""The `redraft` command."""

from redraft.cli.entry import main

__all__ = ["main"]
