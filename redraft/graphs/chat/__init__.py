"""A reply that is reviewed against the conversation before it is sent."""
