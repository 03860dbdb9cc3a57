"""A reflection loop for LangGraph."""
