import os
from collections.abc import Callable
from importlib.util import find_spec

import typer

from redraft.cli.terminal import BAD_INPUT, put
from redraft.errors import InputError

EXTRAS = {
    "local": "xllamacpp",
    "anthropic": "langchain_anthropic",
    "ollama": "langchain_ollama",
    "duckdb": "duckdb",
    "postgres": "psycopg",
    "server": "langgraph_api",
}


def doctor() -> None:
    """Show which model, sandbox and extras will be used."""
    from redraft.checks.sandbox import Sandbox
    from redraft.home import home
    from redraft.models.providers import default_spec

    critic = os.environ.get("REDRAFT_CRITIC") or "the same model"
    sound = [
        _line("model", lambda: _described(default_spec())),
        _line("critic", lambda: critic if critic in ("none", "the same model") else _described(critic)),
        _line("sandbox", Sandbox().resolve),
        _line("home", lambda: str(home())),
    ]
    for extra, module in EXTRAS.items():
        put(f"{extra:10} " + ("installed" if find_spec(module) else f"not installed: pip install '.[{extra}]'"))
    raise typer.Exit(0 if all(sound) else BAD_INPUT)


def _line(label: str, find: Callable[[], str]) -> bool:
    try:
        put(f"{label:10} {find()}")
    except InputError as error:
        put(f"{label:10} cannot be used. {error}")
        return False
    return True


def _described(spec: str) -> str:
    from redraft.models.local.weights import DEFAULT, FALLBACK
    from redraft.models.providers import parse_spec

    return f"local: {DEFAULT}, or {FALLBACK} where the hub lacks it" if parse_spec(spec) == ("local", "") else spec
