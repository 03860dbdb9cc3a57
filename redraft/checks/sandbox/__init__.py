"""Runs untrusted Python with no network, no user files and no inherited environment."""

from redraft.checks.sandbox.runner import Sandbox

__all__ = ["Sandbox"]
