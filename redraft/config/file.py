"""Finds and reads `redraft.toml`. It imports none of the team's code, and builds no model."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redraft.config.own_graph import own_command
from redraft.errors import InputError
from redraft.graphs import registry
from redraft.graphs.launch import Launch, Row

if TYPE_CHECKING:
    from redraft.models.spec import ModelSpec

FILE = "redraft.toml"


@dataclass(frozen=True)
class Section:
    """One `[graphs.NAME]` table."""

    graph: str
    """The name of a ready-made graph, or an import path."""
    settings: Row = field(default_factory=dict)
    arguments: Row = field(default_factory=dict)
    """Values for the options of the graph's own command."""
    inputs: Row = field(default_factory=dict)
    """The task, and the inputs that no option is named for. A `Path` stands for that file's text."""


@dataclass(frozen=True)
class Config:
    """What the file says. With no file, it is empty."""

    path: Path | None = None
    settings: Row = field(default_factory=dict)
    models: dict[str, "ModelSpec"] = field(default_factory=dict)
    graphs: dict[str, Section] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    @property
    def names(self) -> list[str]:
        """Of the ready-made graphs, and of the team's."""
        return list(dict.fromkeys([*registry.GRAPHS, *self.graphs]))

    def section(self, name: str) -> Section:
        if name not in self.names and ":" not in name:
            raise InputError(f"{name} is not a graph. Give MODULE:GRAPH, or one of: {', '.join(self.names)}.")
        return self.graphs.get(name) or Section(name)

    def command(self, name: str) -> Callable[..., Launch]:
        """The function that reads this graph's own options."""
        graph = self.section(name).graph
        if graph in registry.GRAPHS:
            return registry.command(graph)
        return own_command(graph, self.folder if name in self.graphs else None)


def read_config(path: str | Path | None = None) -> Config:
    """The file at `path`, else the nearest one in the working folder or above it."""
    nearest = (folder / FILE for folder in (Path.cwd(), *Path.cwd().parents) if (folder / FILE).is_file())
    if not (found := Path(path).absolute() if path else next(nearest, None)):
        return Config()
    from redraft.files import read_text

    text = read_text(found, keep_markup=True)
    try:
        return _config(found, tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{found} is not valid TOML: {error}. {_advice(text, str(error))}") from None
    except InputError as error:
        raise InputError(f"{found}: {error}") from None


def _advice(text: str, error: str) -> str:
    """Text that was pasted from a page or a document has spaces and quotes that only look like plain ones."""
    if place := re.search(r"line (\d+), column (\d+)", error):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f"The character there is a {unicodedata.name(character, 'special one').lower()}. Type a plain one."
    return "Put text in quotes, and a path with backslashes in 'single quotes'."


def _config(path: Path, values: Row) -> Config:
    from redraft.config import keys

    models, graphs = (keys.tables(values.pop(name, {}), name) for name in ("models", "graphs"))
    config = Config(
        path,
        keys.settings(values, "", models, also=("models", "graphs")),
        {name: keys.model(table, f"models.{name}") for name, table in models.items()},
    )
    config.graphs.update({name: _section(name, table, config) for name, table in graphs.items()})
    return config


def _section(name: str, table: Row, config: Config) -> Section:
    from redraft.config import keys

    place, graph = f"graphs.{name}", table.pop("graph", name)
    if not isinstance(graph, str) or (graph not in registry.GRAPHS and ":" not in graph):
        advice = keys.nearest(str(graph), registry.GRAPHS) + ' For your own, write graph = "MODULE:GRAPH" in its table.'
        raise InputError(f"{place}: {graph} is not a ready-made graph.{advice}")
    if graph != name and (name in registry.GRAPHS or not re.fullmatch(r"[\w-]{1,64}", name)):
        raise InputError(f"{place} needs another name: letters, digits, _ and -, and not that of a ready-made graph.")

    ready_made = graph in registry.GRAPHS
    command = registry.command(graph) if ready_made else own_command(graph)
    options = {name: option for name, option in keys.options_of(command).items() if name != "input"}
    section = Section(graph)
    rest: dict[str, Any] = {}
    for key, value in table.items():
        if option := options.get(key):
            section.arguments[option.name] = keys.argument(value, option, f"{place}.{key}", config.folder)
        # Asking for a graph's inputs imports it, so that comes last. Those of a team's graph are checked on its use.
        elif key not in keys.SETTINGS and (key == "task" or not ready_made or key in command().inputs):
            section.inputs[key] = keys.given_input(value, f"{place}.{key}", config.folder)
        else:
            rest[key] = value
    section.settings.update(keys.settings(rest, f"{place}.", config.models, also=("graph", "task", *options)))
    return section
