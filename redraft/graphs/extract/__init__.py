"""JSON that meets a schema and is true to its source."""
