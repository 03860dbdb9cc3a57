"""Every graph, as `langgraph.json` serves it. A server looks each one up among this module's globals."""

from redraft.graphs import registry
from redraft.server import environment
from redraft.server.guard import guarded

globals().update({name: guarded(registry.served(name)(**environment.options())) for name in registry.GRAPHS})
