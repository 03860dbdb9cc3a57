"""Objective checks. Nothing here knows about LangGraph."""
