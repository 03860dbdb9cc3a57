"""Changes named files of a real project, and judges the change by the project's own test commands."""
