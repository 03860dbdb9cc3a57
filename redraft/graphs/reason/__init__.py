"""A solution that is worked out in judged steps."""
