"""`redraft doctor`: what was read from where, and whether it can be used. It never shows a key."""

import io
import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dotenv import dotenv_values, find_dotenv

from redraft.checks.sandbox import Sandbox
from redraft.cli.options import without_a_person
from redraft.cli.progress import spending
from redraft.cli.terminal import BAD_INPUT, PROVIDER_FAILED, put
from redraft.config.file import FILE, Config, read_config
from redraft.config.keys import ROLES
from redraft.config.setup import VARIABLES, Setup, model_named
from redraft.errors import InputError, ProviderError
from redraft.files import read_text
from redraft.graphs.launch import Row
from redraft.home import home
from redraft.models.failures import one_line
from redraft.models.model import Model
from redraft.models.providers import default_spec
from redraft.models.role import as_model

EXTRAS = {
    "local": "xllamacpp",
    "anthropic": "langchain_anthropic",
    "aws": "langchain_aws",
    "ollama": "langchain_ollama",
    "duckdb": "duckdb",
    "postgres": "psycopg",
    "mysql": "pymysql",
    "server": "langgraph_api",
}
CALL_SECONDS = 120


def diagnose(*, call: bool) -> int:
    config = read_config()
    roles = _roles(config)
    lines: list[tuple[str, Callable[[], str]]] = [
        ("file", lambda: str(config.path or f"no {FILE} in this folder or above it")),
        (".env", lambda: find_dotenv(usecwd=True) or "none in this folder or above it"),
        *((role, partial(_role, config, *chosen)) for role, chosen in roles.items()),
        *(
            (key, partial("{} (from {})".format, _shown(v), FILE))
            for key, v in config.settings.items()
            if key not in ROLES
        ),
        *((f"models.{name}", partial(_named, config, name)) for name in config.models),
        *((f"graphs.{name}", partial(_graph, config, name)) for name in config.graphs),
        ("sandbox", Sandbox().resolve),
        ("home", lambda: str(home())),
        *((extra, partial(_extra, extra)) for extra in EXTRAS),
        *(_calls(config, roles) if call else ()),
    ]
    width, codes = max(len(label) for label, _ in lines) + 1, set()
    for label, find in lines:
        try:
            text = find()
        except ProviderError as error:
            text = f"failed. {error}"
            codes.add(PROVIDER_FAILED)
        except Exception as error:  # A client has errors of its own, and one must not hide the lines below it.
            text = f"cannot be used. {error if isinstance(error, InputError) else one_line(error)}"
            codes.add(BAD_INPUT)
        put(f"{label:{width}} {text}")
    return min(codes, default=0)


def _roles(config: Config) -> dict[str, tuple[list[str], str]]:
    """The models of each role, and where they were chosen."""
    roles = {"model": ([default_spec()], "by default"), "critic": ([], "by default")}
    roles |= {role: (_listed(config.settings[role]), f"from {FILE}") for role in ROLES if role in config.settings}
    for role, variable in VARIABLES.items():
        if value := os.environ.get(variable, "").strip():
            overruled = f", which beats {FILE}" if role in config.settings else ""
            roles[role] = [value], f"from {_origin(variable)}{overruled}"
    return roles


def _origin(variable: str) -> str:
    path = find_dotenv(usecwd=True)
    saved = dotenv_values(stream=io.StringIO(read_text(path, keep_markup=True))) if path else {}
    return f"{variable} in {'.env' if saved.get(variable) == os.environ[variable] else 'the environment'}"


def _role(config: Config, names: list[str], origin: str) -> str:
    from redraft.models.local.weights import DEFAULT

    for name in set(names) - {"none"}:
        _usable(config, name)
    shown = [f"local: {DEFAULT}" if name == "local" else name for name in names]
    return f"{', '.join(shown) or 'the same model'} ({origin})"


def _usable(config: Config, name: str) -> Model:
    """Its client is built, which checks its settings. The embedded model's weights are left alone."""
    model = as_model(model_named(config, name))
    if not model.embedded:
        model.load()
    return model


def _named(config: Config, name: str) -> str:
    model = config.models[name]
    priced = _usable(config, name).has_price()
    return ", ".join(
        [
            model.spec + (f" at {model.base_url}" if model.base_url else ""),
            *([f"key from {_origin(model.api_key_env)}"] if model.api_key_env else []),
            *([f"sets {' and '.join(model.settings)}"] if model.settings else []),
            "price from the file" if model.price else "price known" if priced else "no price known",
        ]
    )


def _graph(config: Config, name: str) -> str:
    """Builds it, which reads its files and imports its code."""
    setup = Setup(config, name)
    setup.build(setup.launch.create, without_a_person(setup.chosen({})))
    section = setup.section
    values = ({"graph": section.graph} if section.graph != name else {}) | section.settings
    values |= section.arguments | section.inputs
    return "; ".join(f"{key} = {_shown(value)}" for key, value in values.items()) or "nothing set"


def _extra(extra: str) -> str:
    return "installed" if find_spec(EXTRAS[extra]) else f"not installed: pip install '.[{extra}]'"


def _calls(config: Config, roles: dict[str, tuple[list[str], str]]) -> list[tuple[str, Callable[[], str]]]:
    chosen: list[Row] = [{role: names for role, (names, _) in roles.items()}]
    chosen[0]["critic"] = chosen[0]["critic"] or chosen[0]["model"]
    chosen += [section.settings for section in config.graphs.values()]
    pairs = [(role, name) for values in chosen for role in ROLES for name in _listed(values.get(role, []))]
    return [
        (f"call {role}", partial(_call, config, role, name)) for role, name in dict.fromkeys(pairs) if name != "none"
    ]


def _call(config: Config, role: str, name: str) -> str:
    """Through the loop, so that a critic is asked for a verdict just as it will be."""
    from redraft.checks import length
    from redraft.graphs.reflect.recipe import create_reflection_graph

    model, task = model_named(config, name), "Reply with the one word: ready"
    create = partial(create_reflection_graph, model, max_iterations=1, time_budget=CALL_SECONDS)
    if role == "critic":
        result = create(critic=model, criteria=["It says ready."]).invoke({"task": task, "draft": "ready"})
    else:
        result = create(critic=None, checks=[length(min_words=1)]).invoke({"task": task})
    report = result["reflection"]
    if report["stop_reason"] in ("error", "time_budget"):
        raise ProviderError(f"{name}: {report['error'] or f'no answer in {CALL_SECONDS} s.'}")
    return f"{name} answered: {spending(report['usage'])}"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _shown(value: Any) -> str:
    texts = [item if isinstance(item, Path) else getattr(item, "text", item) for item in _listed(value)]
    return ", ".join(" ".join(str(text).split())[:120] for text in texts)
