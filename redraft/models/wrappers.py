"""Sees through `.bind()`, `.with_config()`, `.with_retry()` and `.with_fallbacks()` to the chat models inside."""

from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase

AnyRunnable = Runnable[Any, Any]


def chat_models_in(runnable: AnyRunnable) -> list[BaseChatModel]:
    """In the order in which they are tried. Empty if it holds anything but chat models."""
    if isinstance(runnable, RunnableBindingBase):
        return chat_models_in(runnable.bound)
    if isinstance(runnable, RunnableWithFallbacks):
        groups = [chat_models_in(each) for each in runnable.runnables]
        return [chat for group in groups for chat in group] if all(groups) else []
    return [runnable] if isinstance(runnable, BaseChatModel) else []


def rewrapped(
    runnable: AnyRunnable, swap: Callable[[Any, Mapping[str, Any]], AnyRunnable], bound: Mapping[str, Any] = {}
) -> AnyRunnable:
    """The same wrappers, with each model replaced by `swap(model, the arguments that were bound to it)`."""
    if isinstance(runnable, RunnableBindingBase):
        inner = rewrapped(runnable.bound, swap, {**runnable.kwargs, **bound})
        return runnable.model_copy(update={"bound": inner, "kwargs": {}})
    if isinstance(runnable, RunnableWithFallbacks):
        first, *others = (rewrapped(each, swap, bound) for each in runnable.runnables)
        return runnable.model_copy(update={"runnable": first, "fallbacks": others})
    return swap(runnable, bound)
