"""Builds the graphs that a server offers: the ready-made ones, and those that `redraft.toml` names."""

from typing import Any

from redraft.config.file import Config, read_config
from redraft.config.setup import Setup
from redraft.graphs import registry
from redraft.graphs.compiled import Graph
from redraft.server import environment
from redraft.server.guard import guarded


def served_graphs() -> dict[str, Graph]:
    config = read_config()
    return {name: guarded(_served(config, name)) for name in config.names}


def _served(config: Config, name: str) -> Graph:
    setup = Setup(config, name)

    def as_the_operator_set_it(producer: Any, **options: Any) -> Any:
        return registry.served(setup.section.graph)(producer=producer, **options)

    plain = setup.section.graph in registry.GRAPHS and not setup.arguments
    chosen = setup.chosen({})
    create = as_the_operator_set_it if plain else setup.launch.serve or setup.launch.create
    return setup.build(create, chosen | environment.options(config, chosen))
