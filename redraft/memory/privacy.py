"""Takes out of a run what is not to be stored: hidden tests always, sources and rows unless they are asked for."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from redraft.state.report import Report

WITHHELD = "[withheld]"
PASSAGE_WORDS = 6
HARMLESS_DETAILS = ("tests", "hidden_tests", "model_tests", "explanation", "columns", "row_count", "capped", "basis")
"""A check may put anything in `details`, so only what is known to hold no data is kept."""

_WORK = {"task", "draft", "output", "repair"}
_LABELS = {"run_id", "graph", "models", "status", "stop_reason", "origin", "digest", "checks", "check", "severity"}
_VERBATIM = _WORK | _LABELS | {"kind", "id", "name"}
_CREDENTIALS = re.compile(r"(?<=://).*@|\?.*", re.DOTALL)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")


class HiddenTests:
    """Recognises text that quotes a run's hidden tests, whatever its spacing and quotation marks."""

    def __init__(self, inputs: Mapping[str, Any], drafts: Iterable[str] = ()) -> None:
        pieces = {_bare(piece) for piece in _pieces(inputs.get("hidden_tests") or "")}
        shown = _bare("".join([inputs["task"], inputs.get("tests") or "", *drafts])) if pieces else ""
        self._pieces = [piece for piece in pieces if piece not in shown]

    def quoted_in(self, text: str) -> bool:
        bare = _bare(text) if self._pieces else ""
        return any(piece in bare for piece in self._pieces)


def kept_inputs(inputs: Mapping[str, Any], *, keep_data: bool) -> dict[str, Any]:
    secret = {"hidden_tests"} if keep_data else {"hidden_tests", "source"}
    kept = {name: value for name, value in inputs.items() if name not in secret and value not in (None, [])}
    if "://" in str(kept.get("database")):
        kept["database"] = _CREDENTIALS.sub("", str(kept["database"]))
    return dict(storable(kept))


def kept_report(report: Report, inputs: Mapping[str, Any], *, keep_data: bool) -> Report:
    """Drafts stay whole. What was said about them loses whatever it quotes from anywhere else."""
    drafts = [iteration["draft"] for iteration in report["iterations"]]
    hidden, data = HiddenTests(inputs, drafts), None if keep_data else _Data(report, inputs, drafts)

    def kept(value: Any, key: str = "") -> Any:
        if key in _VERBATIM and (isinstance(value, str) or key in _LABELS):
            return value
        if data and key in ("evidence", "result", "args"):
            return type(value)()
        if data and key == "details":
            value = {name: value[name] for name in HARMLESS_DETAILS if name in value}
        if isinstance(value, dict):
            return {name: kept(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [kept(item) for item in value]
        if not isinstance(value, str):
            return value
        if hidden.quoted_in(value):
            return WITHHELD
        return data.removed_from(value, is_quote=key == "quote") if data else value

    return kept(storable(report))  # type: ignore[no-any-return]


def storable(value: Any) -> Any:
    """As JSON that every store takes: PostgreSQL refuses a NUL, and SQLite's encoder a huge integer."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {storable(str(key)): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return json.dumps(value) if isinstance(value, int | float) else str(value)


class _Data:
    """The passages of a run's source and the cells of its result rows, less those that its task or drafts hold."""

    def __init__(self, report: Report, inputs: Mapping[str, Any], drafts: list[str]) -> None:
        self._shown = _spaced("\n".join([inputs["task"], *drafts]))
        source = _WORD.findall(str(inputs.get("source") or "").casefold())
        self._length = min(PASSAGE_WORDS, len(source))
        self._passages = set(self._hashes(source)) - set(self._hashes(self._shown.split()))
        previews = [iteration["details"].get("preview") for iteration in report["iterations"]]
        cells = {str(cell) for cell in _leaves(previews) if cell is not None and len(str(cell)) > 3}
        unseen = sorted((cell for cell in cells if _spaced(cell) not in self._shown), key=len, reverse=True)
        self._cells = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, unseen))})(?!\w)") if unseen else None

    def removed_from(self, text: str, *, is_quote: bool) -> str:
        if self._passages:
            text = "" if is_quote and _spaced(text) not in self._shown else self._without_passages(text)
        return self._cells.sub(WITHHELD, text) if self._cells else text

    def _without_passages(self, text: str) -> str:
        found = list(_WORD.finditer(text))
        parts, end, reach = [], 0, -1
        for index, passage in enumerate(self._hashes([word[0].casefold() for word in found])):
            if passage in self._passages:
                if index > reach:
                    parts += [text[end : found[index].start()], WITHHELD]
                reach = index + self._length
                end = found[reach - 1].end()
        return "".join([*parts, text[end:]])

    def _hashes(self, words: list[str]) -> Iterator[int]:
        return map(hash, zip(*(words[start:] for start in range(self._length)), strict=False))


def _pieces(tests: str) -> Iterator[str]:
    """What would give a test away: a line, a call on literal arguments, a long literal."""
    yield from (line for line in tests.splitlines() if len(_bare(line)) >= 12)
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(tests)):
            match node:
                case ast.Call(args=[ast.Constant() | ast.List() | ast.Tuple() | ast.Dict() | ast.UnaryOp(), *_]):
                    yield ast.unparse(node)
                case ast.Constant(value=value) if len(_bare(str(value))) >= 6:
                    yield str(value)


def _leaves(value: Any) -> list[Any]:
    items = value.values() if isinstance(value, dict) else value
    return [leaf for item in items for leaf in _leaves(item)] if isinstance(value, list | dict) else [value]


def _bare(text: str) -> str:
    return re.sub(r"[\s'\"]+", "", text)


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "
