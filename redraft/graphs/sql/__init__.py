"""SQL that is run on a read-only database, and probed for wrong answers."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.graphs.sql.recipe import create_sql_graph as create_sql_graph
else:

    def __getattr__(name: str) -> Any:
        """The factory is public here too. It loads on first use, so that the command starts without LangGraph."""
        if name != "create_sql_graph":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from redraft.graphs.sql.recipe import create_sql_graph

        return create_sql_graph
