"""`redraft.toml`: a team's models, settings, checks and graphs. The command line, the server and Python all read it."""
