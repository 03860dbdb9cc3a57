"""The same graphs, for a server that must not start without keys. Any server stops when its graphs fail to load."""

from redraft.server.environment import users_by_key

users_by_key()

from redraft.server.graphs import *  # noqa: E402, F403
