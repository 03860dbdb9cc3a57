"""What the nodes work with: the recipe, the roles, the budget and the context that meters every call."""
