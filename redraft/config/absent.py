"""A model for a graph that is built only to judge, or to be looked at. It needs no key, and makes no call."""

from typing import Any, NoReturn

from redraft.errors import InputError
from redraft.models.model import Model


class AbsentModel(Model):
    name = "none"

    def has_price(self) -> bool:
        return True

    def call(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise InputError("This graph asked for a producer, which `redraft check` never calls. Use --draft instead.")
