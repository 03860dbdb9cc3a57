"""API keys name users, and all that a user makes is theirs alone. It serves LangGraph's server and Aegra."""

import hmac
from collections.abc import Mapping
from functools import cache
from typing import Any

from langgraph_sdk import Auth
from langgraph_sdk.auth.types import AuthContext, FilterType, MinimalUserDict

from redraft.server import environment

auth = Auth()

# Not read at import: when this file fails to load, Aegra starts anyway and lets everyone in.
_users_by_key = cache(environment.users_by_key)


@auth.authenticate
async def authenticate(headers: Mapping[Any, Any]) -> MinimalUserDict:
    scheme, _, token = _header(headers, "authorization").partition(b" ")
    given = token.strip() if scheme.lower() == b"bearer" else _header(headers, "x-api-key")
    for key, user in _users_by_key().items():
        if hmac.compare_digest(given, key.encode()):
            return {"identity": user}
    raise Auth.exceptions.HTTPException(401, "The API key is missing or unknown. Send it in the x-api-key header.")


@auth.on
async def own_only(ctx: AuthContext, value: Any) -> FilterType:
    """Threads, runs, crons, assistants, and whatever a server adds later."""
    owner = {"owner": ctx.user.identity}
    if ctx.action in ("create", "create_run", "update"):
        if value.get("metadata") is None:
            value["metadata"] = {}
        # In place, because the server keeps this very object.
        value["metadata"].update(owner)
        if value["metadata"].get("created_by") == "system":
            raise Auth.exceptions.HTTPException(403, "created_by=system marks what the server shares. Leave it out.")
    if ctx.resource == "assistants" and ctx.action in ("read", "search"):
        return {"$or": [owner, {"created_by": "system"}]}  # type: ignore[return-value]  # The SDK's type lacks $or.
    return owner


@auth.on.store
async def own_records(ctx: AuthContext, value: Any) -> FilterType | None:
    """Only `("redraft", user, ...)`. A client that does not know its user's name says `local`."""
    field = next(name for name in ("namespace", "namespace_prefix", "prefix") if name in value)
    asked, user = list(value[field] or ()), ctx.user.identity
    if asked[:2] not in ([], ["redraft"], ["redraft", "local"], ["redraft", user]):
        raise Auth.exceptions.HTTPException(403, f"That namespace is not yours. Start it with redraft, {user}.")
    value[field] = ["redraft", user, *asked[2:]]
    # LangGraph reads the change above, and takes a search's result as a filter on values. Aegra reads only the result.
    return None if (ctx.action, field) == ("search", "namespace") else {field: value[field]}


def _header(headers: Mapping[Any, Any], name: str) -> bytes:
    """LangGraph gives headers as bytes, and Aegra as text."""
    return headers.get(name.encode()) or str(headers.get(name, "")).encode()
