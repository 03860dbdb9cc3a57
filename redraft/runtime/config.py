"""All that is fixed when a graph is built, and the settings that follow from it for one run."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain, repeat
from typing import Any, cast

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from redraft.checks.base import Check, named
from redraft.decisions.verdicts import ASKED
from redraft.errors import InputError
from redraft.models.agent import Agent
from redraft.models.model import Model
from redraft.models.providers import default_spec
from redraft.models.role import ModelLike, ResolvedRole, Role, as_model, as_role
from redraft.models.spec import ModelSpec
from redraft.models.typed import OutputType
from redraft.runtime.options import Options
from redraft.runtime.recipe import AnyRecipe, Inputs, Recipe
from redraft.runtime.roles import as_list, panel_in, without_tools
from redraft.state.findings import Criterion
from redraft.state.report import CRITIC, SECOND_OPINION, Iteration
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
        self.on_unverified = options.get("on_unverified", "flag")
        if not callable(self.on_unverified) and self.on_unverified not in ("flag", "plain", "raise"):
            raise InputError(
                f"on_unverified is {self.on_unverified!r}. Use 'flag', 'plain', 'raise' or a function of the report."
            )
        self.streams_drafts = validated(bool, options.get("stream_drafts", False), "stream_drafts")
        self.memory = options.get("remember")
        given = validated(list[Any], options.get("criteria", ()), "criteria")
        self._criteria = [each if isinstance(each, Criterion) else Criterion(each) for each in given]
        self.criteria = [criterion.text for criterion in self._criteria]
        self._checks = named(validated(list[Any], options.get("checks", ()), "checks"))
        self._chosen = validated(Settings, options)
        self._ceilings = validated(Limits, options.get("ceilings", {}))
        self._offered = {name: as_model(model) for name, model in options.get("models", {}).items()}

        author = without_tools(producer)
        self._producer = _resolved(author, as_model(default_spec() if author.model is None else author.model))
        self.declared_type = self._producer.model.output_type if isinstance(self._producer.model, Agent) else None
        self.reenters = False
        """Whether a revision goes on with the agent's turn, so that it may add tool calls."""
        self._reviser = _with_model(without_tools(options["reviser"])) if options.get("reviser") else None
        self._critics = [_with_model(role) for role in panel_in(options)]
        self._opinions = [_with_model(without_tools(each)) for each in as_list(options.get("second_opinion"))]
        self.has_opinions = bool(self._opinions)
        if self.has_opinions and type(recipe).compare is Recipe.compare:
            raise InputError(f"The {self.name} graph cannot compare two results. Leave second_opinion out.")
        self.quorum = (
            len(self._critics) if options.get("quorum") is None else validated(int, options["quorum"], "quorum")
        )
        if options.get("quorum") is not None and not 1 <= self.quorum <= len(self._critics):
            raise InputError(
                f"The quorum is {self.quorum}. Give one from 1 to the number of critics, {len(self._critics)}."
            )
        self.router = _router(options.get("route"))
        self._refuse_contradictions(self.settings({}, None))

    def settings(self, overrides: dict[str, Any], model: str | None) -> Settings:
        """The defaults, then what suits the model, then the author's choices, then the caller's."""
        values: dict[str, Any] = {**DEFAULTS}
        for name, ceiling in cast(dict[str, float | None], self._ceilings).items():
            if ceiling and values[name]:
                values[name] = min(values[name], ceiling)
        writer = self._reviser[1] if self._reviser and self._reviser[1] else self._model(model, self._producer.model)
        if writer.small:  # Shown its failed draft, a small model copies it.
            values |= {"strategy": "fresh", "critic_mode": "fresh"}
        settings = under_ceilings(validated(Settings, values | self._chosen | overrides), self._ceilings)
        if settings["one_pass"]:
            settings |= {"max_iterations": min(2, settings["max_iterations"]), "strategy": "revise"}
        self._refuse_contradictions(settings)
        return settings

    def in_agent(self, model: Model, declared_type: OutputType | None, *, reenters: bool) -> "LoopConfig":
        """A copy for the middleware, which learns the agent's model and type only when it is called."""
        loop = copy.copy(self)
        loop._producer, loop.declared_type, loop.reenters = ResolvedRole(model), declared_type, reenters
        return loop

    def output_type(self, iterations: Sequence[Iteration]) -> OutputType | None:
        """The type that a draft must have: the one that the producer declares, or that of its last typed answer."""
        typed = [iteration["draft"] for iteration in iterations if iteration.get("type_name")]
        return self.declared_type or (OutputType.like(typed[-1]) if typed else None)

    def held(self, settings: Settings) -> Settings:
        """A server lets callers write to state, so stored settings face the ceilings again."""
        return under_ceilings(settings, self._ceilings) if self._ceilings else settings

    def producer(self, run: Run) -> ResolvedRole:
        if not run["model"]:
            return self._producer
        return replace(self._producer, model=self._model(run["model"], self._producer.model))

    def reviser(self, run: Run) -> ResolvedRole:
        first = self.producer(run)
        if not self._reviser:
            return first
        role, model = self._reviser
        return ResolvedRole(model or first.model, role.temperature, role.instructions or first.instructions)

    def critics(self, run: Run) -> list[ResolvedRole]:
        """A run that chooses a critic replaces only the first of a panel."""
        default = self._own_critic(self.producer(run).model)
        return [
            _resolved(role, self._model(None if place else run["critic"], model or default))
            for place, (role, model) in enumerate([] if run["checks_only"] else self._critics)
        ]

    def opinions(self, run: Run) -> list[ResolvedRole]:
        return [_resolved(role, model or self.producer(run).model) for role, model in self._opinions]

    def roles(self, run: Run) -> dict[str, ResolvedRole]:
        """Every role, under the name that the report gives it."""
        roles = {"producer": self.producer(run)}
        for title, group in ((CRITIC, self.critics(run)), (SECOND_OPINION, self.opinions(run))):
            roles |= {title if place == 1 else f"{title}_{place}": role for place, role in enumerate(group, 1)}
        reviser = self.reviser(run)
        return roles if reviser.model is roles["producer"].model else {**roles, "reviser": reviser}

    def has_embedded_role(self, run: Run) -> bool:
        return any(role.model.embedded for role in self.roles(run).values())

    def critic_is_idle(self, run: Run) -> bool:
        """It is the embedded model only by default, and nothing that the user asked for needs it."""
        settings = run["settings"]
        wanted = run["critic"] or run["inputs"]["criteria"] or settings["target_score"] is not None
        by_default = self._critics == [(Role(), None)] and settings["critic_mode"] != "self"
        return by_default and not wanted and any(critic.model.small for critic in self.critics(run))

    def asked_criteria(self, texts: Sequence[str]) -> list[Criterion]:
        """A run's criteria begin with the graph's own, which may be optional or weighted. The rest are required."""
        asked = [
            own if own and own.text == text else Criterion(text)
            for text, own in zip(texts, chain(self._criteria, repeat(None)), strict=False)
        ]
        return [replace(each, id=each.id or f"{ASKED}{number}") for number, each in enumerate(asked, 1)]

    def checks(self, inputs: Inputs) -> list[Check]:
        return named([*self.recipe.checks(inputs), *self._checks], [SECOND_OPINION] * self.has_opinions)

    def check_names(self, run: Run) -> list[str]:
        names = [check.name for check in self.checks(run["inputs"])]
        return names + [SECOND_OPINION] * self.has_opinions + [CRITIC] * bool(self.critics(run))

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
        if any(isinstance(model or self._own_critic(self._producer.model), Agent) for _, model in self._critics):
            raise InputError("A chain or an agent cannot be the critic. Give critic= a chat model, a spec or None.")
        if settings["target_score"] is not None and (not self._critics or settings["verdict"] == "sentinel"):
            raise InputError("A target score needs a critic with structured verdicts. Add one, or drop the target.")
        if settings["critic_mode"] == "self" and [model for _, model in self._critics] != [None]:
            raise InputError("Self-reflection uses the producer as its own critic. Leave the critic's model out.")


def _resolved(role: Role, model: Model) -> ResolvedRole:
    return ResolvedRole(model, role.temperature, role.instructions, cast(Sequence[BaseTool], role.tools))


def _with_model(given: Role | ModelLike) -> tuple[Role, Model | None]:
    role = as_role(given)
    return role, None if role.model is None else as_model(role.model)


def _router(route: Callable[[str], object] | ModelLike | None) -> Callable[[str], object] | ResolvedRole | None:
    return ResolvedRole(as_model(route)) if isinstance(route, str | ModelSpec | Runnable | Model) else route
