"""Who plays the producer, the critic and the reviser."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from redraft.errors import InputError
from redraft.models.agent import Agent
from redraft.models.model import ChatModel, Model
from redraft.models.spec import ModelSpec
from redraft.models.wrappers import chat_models_in

ModelLike: TypeAlias = str | ModelSpec | Runnable[Any, Any] | Model


@dataclass(frozen=True)
class Role:
    """A model with settings for one role.

    Args:
        model: A spec, a chat model, a Runnable or an agent. Left out, the role keeps its default model.
        temperature: The sampling temperature, from 0 to 2.
        instructions: A persona or standing orders, which are added to the role's system prompt.
        tools: For a critic, LangChain tools or plain functions that it may call before it rules.
    """

    model: ModelLike | None = None
    _: KW_ONLY
    temperature: float | None = None
    instructions: str = ""
    tools: Sequence[BaseTool | Callable[..., Any]] = ()

    def __post_init__(self) -> None:
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise InputError(f"The temperature is {self.temperature}. Give one from 0 to 2.")


@dataclass(frozen=True)
class ResolvedRole:
    """A role whose model has been chosen."""

    model: Model
    temperature: float | None = None
    instructions: str = ""
    tools: Sequence[BaseTool] = ()


def as_model(source: ModelLike) -> Model:
    if isinstance(source, Model):
        return source
    if isinstance(source, str | ModelSpec) or (isinstance(source, Runnable) and chat_models_in(source)):
        return ChatModel(source)
    if isinstance(source, Runnable):
        return Agent(source)
    raise InputError(f"A {type(source).__name__} is not a model. Give a spec string, a chat model or a Runnable.")


def as_role(given: Role | ModelLike | None) -> Role:
    return given if isinstance(given, Role) else Role(given)
