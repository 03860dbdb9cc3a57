"""What to do about a call that raised: wait and try again, or give up with one line."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

_DROPPED = {"ConnectionError", "TransportError", "APIConnectionError", "ClientConnectionError"}
_KEY = re.compile(r"\b(?:sk-|AIza)[\w*.-]{8,}|(?<=Bearer )\S+|(?<=[?&]key=)[^&\s]+|(?<=://)[^/\s@]+(?=@)")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")


@dataclass(frozen=True)
class Failure:
    kind: Literal["throttled", "passing", "fatal", "request"]
    """`fatal`: no call will succeed until someone acts. `request`: only this request is at fault."""
    wait: float | None = None
    """The seconds that the provider asked for."""

    @property
    def transient(self) -> bool:
        return self.kind in ("throttled", "passing")


def classify(error: BaseException) -> Failure:
    causes = list(_causes(error))
    wait = next((delay for cause in causes if (delay := _retry_after(cause)) is not None), None)
    statuses = {getattr(cause, name, None) for cause in causes for name in ("status_code", "code")}
    if statuses & {401, 402, 403, 404, "insufficient_quota"}:
        return Failure("fatal")
    if statuses & {429, 529}:
        return Failure("throttled", wait)
    return Failure("passing", wait) if any(map(_transient, causes)) else Failure("request")


def one_line(error: BaseException) -> str:
    """The cause, with no key in it: providers echo the one that they reject."""
    body = getattr(error, "body", None)
    text = str(error) or type(error).__name__
    if isinstance(body, dict) and isinstance(body.get("message"), str):
        text = f"HTTP {getattr(error, 'status_code', 'error')}: {body['message']}"
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, "***")
    return _KEY.sub("***", " ".join(text.split()))[:400]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _transient(error: BaseException) -> bool:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    if isinstance(status, int):
        return (status in (408, 429) or status >= 500) and getattr(error, "code", None) != "insufficient_quota"
    return getattr(error, "is_retryable", False) or any(kind.__name__ in _DROPPED for kind in type(error).__mro__)


def _retry_after(error: BaseException) -> float | None:
    header = getattr(getattr(error, "response", None), "headers", {}).get("retry-after")
    if not header:
        return None
    try:
        return max(0.0, float(header))
    except ValueError:
        pass
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
