"""One graph as the file, its author, the environment and the caller describe it. Each beats those before it."""

import os
from dataclasses import fields, replace
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from redraft.config.file import Config, read_config
from redraft.errors import InputError
from redraft.graphs.launch import Row, read
from redraft.loading import load

if TYPE_CHECKING:
    from collections.abc import Callable

    from redraft.graphs.compiled import Graph
    from redraft.memory.settings import Memory

VARIABLES = {"model": "REDRAFT_MODEL", "critic": "REDRAFT_CRITIC"}
CUMULATIVE = ("criteria", "checks")


def load_graph(name: str, *, path: str | Path | None = None, **options: Any) -> "Graph":
    """A graph with the models, settings, checks and inputs that `redraft.toml` gives it.

    Args:
        name: A ready-made graph such as `marketing`, one that the file names, or `MODULE:GRAPH`.
        path: The file. By default, the nearest `redraft.toml` in the working folder or above it.
        **options: The options that every factory takes, `model` for the producer, and the options of this graph's
            command, such as `db`. They beat the environment and the file, except that criteria and checks add up.
            A model may be given by its name in the file.
    """
    from redraft.config.keys import as_option, options_of

    config = read_config(path)
    own = options_of(config.command(name))
    arguments = {own[key].name: as_option(options.pop(key), own[key], key) for key in options.keys() & own.keys()}
    setup = Setup(config, name, arguments)
    if "producer" in options:
        options["model"] = options.pop("producer")
    return setup.build(setup.launch.create, setup.chosen(options))


class Setup:
    def __init__(self, config: Config, name: str, arguments: Row | None = None) -> None:
        """`arguments` are those of the graph's own options that the caller gave."""
        self.config, self.name, self.section = config, name, config.section(name)
        self.arguments = self.section.arguments | (arguments or {})
        command = config.command(name)
        for key in self.arguments.keys() - signature(command).parameters.keys():
            raise InputError(f"The {name} graph has no --{key}. `redraft {name} --help` lists its options.")
        launch = command(**self.arguments)
        if unknown := self.section.inputs.keys() - {"task", *launch.inputs}:
            from redraft.config.keys import SETTINGS, refuse_unknown

            refuse_unknown(unknown, [*launch.inputs, *SETTINGS], f"{config.path}: graphs.{name}.")
        inputs = {key: read(value) if isinstance(value, Path) else value for key, value in self.section.inputs.items()}
        self.launch = replace(launch, inputs=inputs | {k: v for k, v in launch.inputs.items() if v is not None})

    def environment(self) -> Row:
        """The variables are defaults for every graph, so they leave alone a role that a graph's author has chosen."""
        from redraft.models.role import Role

        chosen = {role for role, value in self._authored().items() if not (isinstance(value, Role) and not value.model)}
        authored = chosen - self.section.settings.keys()
        values = {role: os.environ.get(variable, "").strip() for role, variable in VARIABLES.items()}
        return {role: value for role, value in values.items() if value and role not in authored}

    def chosen(self, given: Row) -> Row:
        """Every option, with `model` for the producer. Models still go by their names."""
        from redraft.models.role import Role

        named = {"name": self.name} if self.section.graph != self.name else {}
        layers = (self._loaded(self._shared()), self._authored(), self._loaded(self.section.settings) | named)
        merged: Row = {}
        for layer in (*layers, self.environment(), given):
            if "critic" in layer:  # A quorum is of the panel that it came with.
                merged.pop("quorum", None)
            elif layer.get("critic_mode") == "self":
                merged.pop("critic", None)
            for key, value in layer.items():
                earlier = merged.get(key)
                if key == "critic" and isinstance(value, list) and len(value) == 1:
                    [value] = value
                if key == "second_opinion" and value in ("none", ["none"]):
                    value = None
                if key in CUMULATIVE and earlier and not isinstance(value, str):
                    value = [*earlier, *value]
                elif isinstance(earlier, Role) and isinstance(value, str) and value != "none":
                    value = replace(earlier, model=value)  # A new model keeps its role's instructions.
                merged[key] = value
        return merged

    def resolved(self, chosen: Row) -> tuple[Any, Row]:
        """The producer and the options, as a factory takes them."""
        from redraft.config.keys import ROLES
        from redraft.models.providers import default_spec

        options = {key: model_named(self.config, value) if key in ROLES else value for key, value in chosen.items()}
        if isinstance(options.get("remember"), dict):
            options["remember"] = memory_settings(options["remember"])
        return options.pop("model", None) or default_spec(), options

    def build(self, create: "Callable[..., Any]", chosen: Row) -> "Graph":
        """A graph that holds the file's inputs as its defaults, for callers who invoke it themselves."""
        from redraft.graphs.compiled import loop_of

        producer, options = self.resolved(chosen)
        graph = cast("Graph", create(producer, **options))
        recipe = loop_of(graph).recipe
        recipe.defaults = {**recipe.defaults, **self.launch.inputs}
        return graph

    def _shared(self) -> Row:
        """The settings for every graph. A second opinion is only for those that can compare two results."""
        settings = dict(self.config.settings)
        if "second_opinion" in settings:
            from redraft.config.absent import AbsentModel
            from redraft.graphs.compiled import loop_of
            from redraft.runtime.recipe import Recipe

            if type(loop_of(self.launch.create(AbsentModel(), critic=AbsentModel())).recipe).compare is Recipe.compare:
                del settings["second_opinion"]
        return settings

    def _authored(self) -> Row:
        return {"model" if key == "producer" else key: value for key, value in self.launch.defaults.items()}

    def _loaded(self, settings: Row) -> Row:
        """With each import path in `checks` replaced by the check, or the list of them, that it names."""
        checks: list[Any] = []
        for path in settings.get("checks", ()):
            try:
                found = load(path, self.config.folder)
            except InputError as error:
                raise InputError(f"{self.config.path}: checks: {error}") from None
            checks += found if isinstance(found, list | tuple) else [found]
        return settings | ({"checks": checks} if checks else {})


def model_named(config: Config, value: Any) -> Any:
    """A role's value, with the file's model in place of each name."""
    from redraft.config.keys import nearest
    from redraft.models.providers import parse_spec
    from redraft.models.role import Role

    if isinstance(value, list):
        return [model_named(config, item) for item in value]
    if isinstance(value, Role):
        return replace(value, model=model_named(config, value.model))
    if not isinstance(value, str):
        return value
    if value in config.models:
        try:
            parse_spec(config.models[value])
        except InputError as error:
            raise InputError(f"{config.path}: models.{value}: {error}") from None
        return config.models[value]
    if config.models and ":" not in value and value not in ("local", "none"):
        advice = nearest(value, config.models) or f" Give PROVIDER:NAME, or one of: {', '.join(config.models)}."
        raise InputError(f"{value} is not a model in {config.path}.{advice}")
    return value


def memory_settings(in_file: Row) -> "Memory":
    """The file's `remember` table, under the `REDRAFT_MEMORY_` variables."""
    from redraft.memory.settings import from_environment

    memory = from_environment()
    unset = {field.name for field in fields(memory) if not os.environ.get(f"REDRAFT_MEMORY_{field.name.upper()}")}
    return replace(memory, **{key: value for key, value in in_file.items() if key in unset})
