"""What the nodes work with: the recipe, the cast, and the step that spends the budget."""
