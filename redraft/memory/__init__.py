"""What earlier runs taught, kept in a LangGraph store."""

from redraft.memory.journal import Journal
from redraft.memory.settings import Memory

__all__ = ["Journal", "Memory"]
