"""Any text, judged by the caller's own checks and criteria."""
