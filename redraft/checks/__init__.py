"""Objective checks. Nothing here knows about LangGraph.

The names in `__all__` are public: ready-made checks for `checks=`, and a rubric for `criteria=`.
"""

from redraft.checks.program import command
from redraft.checks.text import length, pattern, sections
from redraft.checks.tools import tool_use
from redraft.prompts.long_form import LONG_FORM

__all__ = ["LONG_FORM", "command", "length", "pattern", "sections", "tool_use"]
