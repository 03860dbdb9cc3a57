"""What a call that raised means: wait and try again, give up on this request, or give up on them all."""

import math
import os
import re
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from pydantic import ValidationError

from redraft.errors import InputError

# An error inside a stream has no HTTP status of its own, so its name has to be known too.
_FATAL = {
    *(401, 402, 403, 404),
    *("insufficient_quota", "invalid_api_key", "authentication_error", "billing_error", "permission_error"),
    *("not_found_error", "invalid_model", "model_decommissioned"),
}
_THROTTLED = {
    *(429, 498, 529),  # 498: Groq's flex tier is full.
    *("rate_limit_exceeded", "rate_limit_error", "overloaded_error", "throttlingexception"),
}
_PASSING = {
    *(-1, 408, 409, *range(500, 600)),  # -1: Ollama failed after it began to reply. 409: a lock timed out.
    *("server_error", "api_error", "timeout_error"),
    *("internalserverexception", "modelstreamerrorexception", "modeltimeoutexception", "serviceunavailableexception"),
}
_PASSING_TYPES = {"ConnectionError", "TransportError", "APIConnectionError", "ClientConnectionError", "HTTPClientError"}
_PASSING_WORDS = re.compile(
    r"Event loop is closed"  # A kept connection, which belongs to an earlier loop.
    r"|No generations found in stream"  # The stream held only an error, which its client dropped.
    r"|Try your request again"  # Bedrock: a 424, which otherwise means that the model rejected this request.
)
_FATAL_TYPES = {
    InputError.__name__,
    *("NoCredentialsError", "DefaultCredentialsError", "TokenRetrievalError", "RefreshError"),
}
_FATAL_WORDS = re.compile(
    r"API_KEY_INVALID|PerDay"  # Gemini: a 400, and a 429 that names a short wait although the day's quota is spent.
    r"|credit balance is too low|specified API usage limits"  # Anthropic: both are a 400.
    r"|Too many tokens per day|model identifier is invalid"  # Bedrock.
    r"|Incorrect API key provided|used all available credits"  # xAI: a 400 and a 429.
    r"|is not a valid model ID|Model Not Exist"  # OpenRouter and DeepSeek: both are a 400.
)
_REQUEST_WORDS = re.compile(
    r"Request too large for"  # OpenAI: a 429, though no wait makes the request fit the limit for a minute.
    r"|input was flagged"  # OpenRouter: a 403 for this one prompt.
)
_KEY = re.compile(
    r"\b(?:sk-|AIza)[\w*.-]{8,}|(?<=Bearer )(?!token |auth[a-z]* )\S+|(?<=[?&]key=)[^&\s]+|(?<=://)[^/\s@]+(?=@)"
)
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
    codes = {code for cause in causes for code in _codes(cause)}
    types = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    words = " ".join(f"{cause} {_body(cause)}" for cause in causes)
    wait = next((seconds for cause in causes for seconds in _waits(cause) if math.isfinite(seconds)), None)
    advice = {_headers(cause).get("x-should-retry") for cause in causes}  # OpenAI's and Anthropic's SDKs obey it.
    if _REQUEST_WORDS.search(words):
        return Failure("request")
    if codes & _FATAL or types & _FATAL_TYPES or _FATAL_WORDS.search(words):
        return Failure("fatal")
    if "false" in advice:
        return Failure("request")
    if codes & _THROTTLED:
        return Failure("throttled", wait)
    retryable = "true" in advice or any(getattr(cause, "is_retryable", False) for cause in causes)
    if retryable or codes & _PASSING or types & _PASSING_TYPES or _PASSING_WORDS.search(words):
        return Failure("passing", wait)
    return Failure("request")


def one_line(error: BaseException, secrets: Sequence[str] = ()) -> str:
    """The cause, with no key in it: providers echo the one that they reject."""
    text = str(error) or type(error).__name__
    if isinstance(message := _body(error).get("message"), str):
        status = next((code for code in _codes(error) if isinstance(code, int) and code >= 400), None)
        text = f"HTTP {status}: {message}" if status else message
    named = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
    for secret in (*secrets, *named):
        if len(secret) >= 8:
            text = text.replace(secret, "***")
    return _KEY.sub("***", " ".join(text.split()))[:400]


def refusal_of_settings(error: BaseException, secrets: Sequence[str] = ()) -> str:
    """As `one_line`. Pydantic's own text would quote a piece of the client's arguments, which hold its key."""
    if isinstance(error, ValidationError):
        error = ValueError(" ".join(": ".join([*map(str, each["loc"]), each["msg"]]) for each in error.errors()))
    return one_line(error, secrets)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _body(error: BaseException) -> Mapping[str, Any]:
    """The provider's own account of the error. Each client keeps it somewhere else, or fails while it reads it."""
    first, response = next(iter(error.args), None), _response(error)
    for found in (getattr(error, "body", None), getattr(error, "details", None), response):
        if isinstance(found, Mapping):
            inner = found.get("error") or found.get("Error")
            return inner if isinstance(inner, Mapping) else found
    with suppress(Exception):  # An error inside an HTTP 200, if the response has been read and is JSON.
        return _error_in(response.json())
    if isinstance(first, Mapping):
        return first
    if isinstance(error, TypeError | KeyError) and (unread := _being_read(error)):
        return unread
    if flattened := re.search(r"returned an error[^:]*: (?P<message>.*) \(code: (?P<code>\w+)\)$", str(error), re.S):
        return flattened.groupdict()  # OpenRouter's client keeps only this sentence.
    return {name: getattr(first, name) for name in ("code", "message") if hasattr(first, name)}


def _being_read(error: BaseException) -> Mapping[str, Any]:
    """The error inside an HTTP 200 that a client took for an answer. Only the frame that tripped on it still has it."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not frames or not frames[-1].f_globals.get("__name__", "").startswith("langchain_"):
        return {}
    bodies = (value for value in frames[-1].f_locals.values() if isinstance(value, dict) and value.get("error"))
    return next(map(_error_in, bodies), {})


def _error_in(body: Mapping[str, Any]) -> Mapping[str, Any]:
    return body["error"] if isinstance(body["error"], Mapping) else {"message": str(body["error"])}


def _codes(error: BaseException) -> Iterator[int | str]:
    """Every HTTP status and error code that it carries."""
    body, response = _body(error), _response(error)
    for code in (
        getattr(error, "status_code", None),
        getattr(error, "code", None),
        getattr(response, "status_code", None),
        _boto_metadata(error).get("HTTPStatusCode"),
        response.get("originalStatusCode") if isinstance(response, Mapping) else None,  # Behind Bedrock's 424.
        *map(body.get, ("code", "Code", "type")),
    ):
        if isinstance(code, int | str):
            yield int(code) if isinstance(code, int) or code.isdecimal() else code.lower()


def _waits(error: BaseException) -> Iterator[float]:
    """Each wait that the provider asked for, in seconds, the most exact first."""
    headers = _headers(error)
    with suppress(KeyError, ValueError):
        yield max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        yield max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, TypeError, ValueError):
        yield max(0.0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    if delay := re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", str(_body(error))):  # Google's RetryInfo.
        yield float(delay[1])


def _response(error: BaseException) -> Any:
    return getattr(error, "raw_response", getattr(error, "response", None))


def _headers(error: BaseException) -> Mapping[str, str]:
    return getattr(_response(error), "headers", None) or _boto_metadata(error).get("HTTPHeaders") or {}


def _boto_metadata(error: BaseException) -> Mapping[str, Any]:
    response = _response(error)
    metadata: Mapping[str, Any] = response.get("ResponseMetadata", {}) if isinstance(response, Mapping) else {}
    return metadata
