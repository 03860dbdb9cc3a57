"""The judgement of the loop, as pure functions that test without a graph."""
