"""All that is fixed when a graph is built, and the settings that follow from it for one run."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, cast

from langchain_core.runnables import Runnable

from redraft.checks.base import Check, named
from redraft.errors import InputError
from redraft.models.agent import Agent
from redraft.models.model import Model
from redraft.models.providers import default_spec
from redraft.models.role import ModelLike, ResolvedRole, Role, as_model, as_role
from redraft.runtime.options import Options
from redraft.runtime.recipe import AnyRecipe, Inputs
from redraft.state.report import CRITIC
from redraft.state.run import Run
from redraft.state.settings import DEFAULTS, Limits, Settings, under_ceilings
from redraft.state.validation import validated


class LoopConfig:
    def __init__(self, recipe: AnyRecipe, producer: Role | ModelLike | None, options: Options) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            near = get_close_matches(name, Options.__annotations__, n=1)
            raise InputError(f"{name} is not an option." + (f" Did you mean {near[0]}?" if near else ""))
        self.recipe, self.given_producer, self.options = recipe, producer, options
        self.name = options.get("name") or recipe.name
        if not isinstance(self.name, str) or not re.fullmatch(r"[\w-]{1,64}", self.name):
            raise InputError(f"The name {self.name!r} is not valid. Use up to 64 letters, digits, _ and -.")
        self.memory = options.get("remember")
        self.criteria = validated(list[str], options.get("criteria", ()), "criteria")
        self._checks = named(validated(list[Any], options.get("checks", ()), "checks"))
        self._chosen = validated(Settings, options)
        self._ceilings = validated(Limits, options.get("ceilings", {}))
        self._offered = {name: as_model(model) for name, model in options.get("models", {}).items()}

        author = as_role(producer)
        self._producer = _resolved(author, as_model(default_spec() if author.model is None else author.model))
        self._reviser = _with_model(options["reviser"]) if options.get("reviser") else None
        critic = options.get("critic", Role())
        if isinstance(critic, Role) and critic.model is None and options.get("critic_mode") != "self":
            critic = replace(critic, model=os.environ.get("REDRAFT_CRITIC") or None)
        self._critic = None if critic is None or as_role(critic).model == "none" else _with_model(critic)
        self.router = _router(options.get("route"))
        self._refuse_contradictions(self.settings({}, None))

    def settings(self, overrides: dict[str, Any], model: str | None) -> Settings:
        """The defaults, then what suits the model, then the author's choices, then the caller's."""
        values: dict[str, Any] = {**DEFAULTS}
        for name, ceiling in cast(dict[str, float | None], self._ceilings).items():
            if ceiling and values[name]:
                values[name] = min(values[name], ceiling)
        writer = self._reviser[1] if self._reviser and self._reviser[1] else self._model(model, self._producer.model)
        if writer.embedded:  # Shown its failed draft, a small model copies it.
            values |= {"strategy": "fresh", "critic_mode": "fresh"}
        settings = under_ceilings(validated(Settings, values | self._chosen | overrides), self._ceilings)
        if settings["one_pass"]:
            settings |= {"max_iterations": min(2, settings["max_iterations"]), "strategy": "revise"}
        self._refuse_contradictions(settings)
        return settings

    def held(self, settings: Settings) -> Settings:
        """A server lets callers write to state, so stored settings face the ceilings again."""
        return under_ceilings(settings, self._ceilings) if self._ceilings else settings

    def producer(self, run: Run) -> ResolvedRole:
        return replace(self._producer, model=self._model(run["model"], self._producer.model))

    def reviser(self, run: Run) -> ResolvedRole:
        first = self.producer(run)
        if not self._reviser:
            return first
        role, model = self._reviser
        return ResolvedRole(model or first.model, role.temperature, role.instructions or first.instructions)

    def critic(self, run: Run) -> ResolvedRole | None:
        if not self._critic or run["checks_only"]:
            return None
        role, model = self._critic
        return _resolved(role, self._model(run["critic"], model or self._own_critic(self.producer(run).model)))

    def critic_is_idle(self, run: Run) -> bool:
        """It is the embedded model only by default, and nothing that the user asked for needs it."""
        critic, settings = self.critic(run), run["settings"]
        wanted = run["critic"] or run["inputs"]["criteria"] or settings["target_score"] is not None
        by_default = self._critic == (Role(), None) and settings["critic_mode"] != "self"
        return bool(critic and critic.model.embedded and by_default and not wanted)

    def checks(self, inputs: Inputs) -> list[Check]:
        return named([*self.recipe.checks(inputs), *self._checks])

    def check_names(self, run: Run) -> list[str]:
        return [check.name for check in self.checks(run["inputs"])] + ([CRITIC] if self.critic(run) else [])

    def _own_critic(self, producer: Model) -> Model:
        """An agent cannot judge, but the model that revises its answers can."""
        reviser = self._reviser[1] if self._reviser else None
        return reviser if reviser and isinstance(producer, Agent) else producer

    def _model(self, name: str | None, default: Model) -> Model:
        if name and name not in self._offered:
            offered = ", ".join(self._offered) or "none besides its own"
            raise InputError(f"This graph does not offer the model {name!r}. It offers: {offered}.")
        return self._offered[name] if name else default

    def _refuse_contradictions(self, settings: Settings) -> None:
        model = self._critic and (self._critic[1] or self._own_critic(self._producer.model))
        if isinstance(model, Agent):
            raise InputError("A chain or an agent cannot be the critic. Give critic= a chat model, a spec or None.")
        if settings["target_score"] is not None and (not self._critic or settings["verdict"] == "sentinel"):
            raise InputError("A target score needs a critic with structured verdicts. Add one, or drop the target.")
        if settings["critic_mode"] == "self" and (not self._critic or self._critic[1]):
            raise InputError("Self-reflection uses the producer as its own critic. Leave the critic's model out.")


def _resolved(role: Role, model: Model) -> ResolvedRole:
    return ResolvedRole(model, role.temperature, role.instructions)


def _with_model(given: Role | ModelLike) -> tuple[Role, Model | None]:
    role = as_role(given)
    return role, None if role.model is None else as_model(role.model)


def _router(route: Callable[[str], object] | ModelLike | None) -> Callable[[str], object] | ResolvedRole | None:
    return ResolvedRole(as_model(route)) if isinstance(route, str | Runnable | Model) else route
