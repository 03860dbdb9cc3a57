"""A plan that keeps its constraints and adds up."""
