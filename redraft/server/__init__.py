"""The graphs as a server offers them: set up by the operator's environment, and closed to callers' tampering."""
