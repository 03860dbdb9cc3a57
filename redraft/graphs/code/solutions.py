"""Finds the solution among a reply's Python blocks: not the old version, the tests or the usage example."""

import ast
import re
from dataclasses import dataclass

_CODE_LINE = re.compile(r"(?:async def|def|class|import|from) \w|@\w")
_DEFINITION = re.compile(r"^(?:async def|def|class) (\w+)", re.MULTILINE)
PROSE_LINES_TRIED = 20


@dataclass(frozen=True)
class _Block:
    text: str
    functions: set[str]
    """Top-level functions and classes."""
    binds: set[str]
    uses: set[str]


def solution_in(texts: list[str], request: str) -> str:
    """The last block that defines most of the names in the request, with any others that it depends on."""
    if len(texts) == 1:
        return _without_prose(texts[0])
    blocks = [_read(text) for text in texts]
    asked = set(re.findall(r"\w+", request))
    main = max(reversed(blocks), key=lambda block: (len(block.functions & asked), bool(block.functions)))
    kept, bound, used = {id(main)}, set(main.binds), set(main.uses)
    for block in reversed(blocks):
        needed = ((asked & block.functions) | (block.binds & used)) - bound
        is_example = not block.functions and block.uses & main.functions
        if needed and not block.functions & bound and not is_example:
            kept.add(id(block))
            bound |= block.binds
            used |= block.uses
    return "\n\n\n".join(block.text for block in blocks if id(block) in kept)


def _read(text: str) -> _Block:
    functions = {name for name in _DEFINITION.findall(text) if not name.lower().startswith("test")}
    tree = _parsed(text) or ast.Module([], [])
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    binds = set(functions)
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            binds |= {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            binds |= {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return _Block(text, functions, binds, {name.id for name in names} - local)


def _without_prose(text: str) -> str:
    """Code with sentences before or after it. Code that is merely broken is left for the syntax check."""
    if _parsed(text):
        return text
    lines = text.split("\n")
    start = next((number for number, line in enumerate(lines) if _CODE_LINE.match(line)), 0)
    start = start if all(_is_prose(line) or not line.strip() for line in lines[:start]) else 0
    ends = [number for number in range(start + 1, len(lines)) if _is_prose(lines[number])][:PROSE_LINES_TRIED]
    pieces = ("\n".join(lines[start:end]).rstrip() for end in [*ends, len(lines)])
    return next((piece for piece in pieces if _parsed(piece)), text)


def _is_prose(line: str) -> bool:
    return bool(re.match(r"[A-Z][a-z']*(?:[,!:]| [A-Za-z`]|$)", line)) and not _parsed(line)


def _parsed(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
