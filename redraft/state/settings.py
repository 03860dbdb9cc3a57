"""The settings of a run. One definition serves as keyword arguments, as Studio's form and as state."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, create_model, model_validator
from typing_extensions import TypedDict

from redraft.errors import InputError
from redraft.state.validation import validated

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Limits(TypedDict, total=False):
    max_iterations: Annotated[int, Field(ge=1, le=100, description="The most drafts to judge.")]
    candidates: Annotated[int, Field(ge=1, le=16, description="First drafts to write in parallel.")]
    time_budget: Annotated[Positive | None, Field(description="Seconds of work. It cuts a call in flight.")]
    token_budget: Annotated[int | None, Field(gt=0, description="Tokens after which no call starts.")]
    cost_budget: Annotated[Positive | None, Field(description="US dollars after which no call starts.")]


class RunSettings(Limits, total=False):
    """What a caller may choose for one run."""

    target_score: Annotated[float | None, Field(ge=0, le=1, description="A lower score from the critic blocks.")]
    verdict: Annotated[
        Literal["structured", "sentinel"], Field(description="The critic rules on each criterion, or says OK.")
    ]
    one_pass: Annotated[bool, Field(description="Draft, critique and revise once, with no second critique.")]
    ship_first: Annotated[bool, Field(description="Stream the first draft; replace it only for a clear gain.")]
    escalate: Annotated[bool, Field(description="Interrupt for a person instead of ending unverified.")]
    memory: Annotated[bool, Field(description="Give the producer lessons from earlier runs.")]
    record: Annotated[bool, Field(description="Record this run in the store, if there is one.")]


class Settings(RunSettings, total=False):
    """Those, and what only the graph's author chooses."""

    strategy: Literal["revise", "fresh"]
    """Whether the producer revises its failed draft, or writes a new one from the task alone."""
    history: Literal["compact", "full"]
    """Whether the roles see only the last draft and its findings, or every iteration."""
    critic_mode: Literal["mirrored", "fresh", "self"]
    """Whether the critic keeps its own history, starts anew each time, or is the producer in its own conversation."""
    call_timeout: Positive | None
    """The seconds that one model call may take. By default, a limit that suits the provider."""
    max_input_chars: Annotated[int, Field(gt=0)]
    """The most characters that a run's inputs may hold."""


DEFAULTS: Settings = {
    "max_iterations": 3,
    "candidates": 1,
    "time_budget": None,
    "token_budget": None,
    "cost_budget": None,
    "target_score": None,
    "verdict": "structured",
    "one_pass": False,
    "ship_first": False,
    "escalate": False,
    "memory": False,
    "record": True,
    "strategy": "revise",
    "history": "compact",
    "critic_mode": "mirrored",
    "call_timeout": None,
    "max_input_chars": 2_000_000,
}


class ModelChoice(BaseModel):
    # Servers add keys of their own to the context, so an unknown key is an error only if it looks like a typo.
    model_config = ConfigDict(extra="ignore")

    model: str | None = Field(None, description="The producer: one of the models that this graph offers.")
    critic: str | None = Field(None, description="The critic: one of the models that this graph offers.")

    _given: Any = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_given(cls, values: Any, validate: Any) -> Any:
        context = validate(values)
        if isinstance(values, dict):
            context._given = values
        return context

    @model_validator(mode="before")
    @classmethod
    def _refuse_typos(cls, values: Any) -> Any:
        for key in values.keys() - cls.model_fields.keys() if isinstance(values, dict) else ():
            if near := get_close_matches(str(key), cls.model_fields, n=1, cutoff=0.85):
                raise ValueError(f"{key} is not a setting. Did you mean {near[0]}?")
        return values


def callers_context(context: Any) -> Any:
    """The context as the caller gave it, with the keys that are meant for an agent's tools."""
    return context._given if isinstance(context, ModelChoice) else context


def _optional(hint: Any) -> Any:
    return Annotated[hint.__origin__ | None, *hint.__metadata__], None


Context = create_model(
    "Context",
    __base__=ModelChoice,
    __doc__="Settings for one run. What is left empty keeps the graph's own value.",
    **{name: _optional(hint) for name, hint in get_type_hints(RunSettings, include_extras=True).items()},
)


def under_ceilings(settings: Settings, ceilings: Limits) -> Settings:
    """The settings, with each ceiling standing in for a budget that was left open."""
    values: dict[str, Any] = dict(settings)
    for name, ceiling in ceilings.items():
        if values[name] is None:
            values[name] = ceiling
        elif ceiling is not None and values[name] > ceiling:
            raise InputError(f"{name} is {values[name]}, above this graph's ceiling. Ask for {ceiling} or less.")
    return validated(Settings, values)
