"""Copy that keeps brand and legal rules."""
