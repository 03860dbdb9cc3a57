"""A summary that is audited clause by clause against its source."""
