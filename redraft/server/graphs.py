"""Every graph, as `langgraph.json` serves it. A server looks each one up among this module's globals."""

from redraft.server.serving import served_graphs

globals().update(served_graphs())
