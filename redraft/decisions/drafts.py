"""Separates the draft in a reply from the talk around it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_OPENING = re.compile(
    r"(?P<lead>[^`~]*+)(?P<ticks>`{3,}+|~{3,}+)(?:[ \t]*+(?P<language>[\w+#.-]++))?(?P<rest>[ \t][^`]*+)?"
)
_ATTRIBUTES = re.compile(r"\s*(?:\{[.\d].*\}|(?:title|filename|name)=.*|[\w/-]+\.(?:py|sql|json))?")
_INLINE = re.compile(r"```(?:(python|sql|json)\s)?([^`\n]+)```", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"(?:(?:sure|certainly|of course|okay)[,.!] +)?here(?: is|'s|’s| are) (?:the|a|an|my|your) "
    r"(?:revised|updated|corrected|improved|rewritten|final)\b[^\n]{0,160}:\n+(?:-{3,}\n+)?",
    re.IGNORECASE,
)
_CHANGE_LIST = re.compile(
    r"^(?:-{3,}\n+)?[#* ]{0,8}(?:changes made|what (?:i )?changed|summary of changes|changes(?=\**:))"
    r"\b[:* ]*(?:$|(?<=:) )",
    re.IGNORECASE | re.MULTILINE,
)
_ALIASES = {
    "python": {"py", "python3", "py3"},
    "sql": {"sqlite", "postgres", "postgresql", "pgsql", "psql", "duckdb", "mysql", "mariadb"},
    "json": {"jsonc", "json5"},
}


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    start: int
    """The lines that it spans, fences included."""
    end: int


@dataclass(frozen=True)
class Parts:
    draft: str
    notes: str
    dispute: str


def split_reply(
    reply: str, language: str | None, choose: Callable[[list[str]], str], previous: str | None = None
) -> Parts:
    """`choose` picks among several blocks. `previous` is the draft that this reply revises, if any."""
    text, notes, dispute = reply.replace("\r\n", "\n"), "", ""
    if previous is not None:
        text, dispute = _take_tag(text, "dispute", previous)
        text, notes = _take_tag(text, "changes", previous)
    draft, talk = _fenced(text, language, choose) if language else _prose(text.strip(), choose, previous)
    return Parts(draft, "\n".join(part for part in (talk.strip(), notes) if part), dispute)


def blocks_in(lines: list[str]) -> list[Block]:
    blocks, number, in_docstring = [], 0, False
    unclosed: set[tuple[str, str]] = set()
    while number < len(lines):
        opening = None if in_docstring and lines[number][:1].isspace() else _OPENING.fullmatch(lines[number].rstrip())
        # After words, only a fence with a language opens a block; without one it is the end of a bare reply.
        if opening and (opening["language"] or not opening["lead"].strip()):
            blocks.append(_block_from(lines, number, opening, unclosed))
            number = blocks[-1].end
        else:
            in_docstring ^= lines[number].count('"""') % 2 == 1
            number += 1
    return blocks


def _block_from(lines: list[str], start: int, opening: re.Match[str], unclosed: set[tuple[str, str]]) -> Block:
    """`unclosed` gathers the fences that no later line closes, so that the rest is searched once for each."""
    ticks, indent = opening["ticks"], "" if opening["lead"].strip() else opening["lead"]
    language, rest = (opening["language"] or "").lower(), opening["rest"] or ""
    first = [] if _ATTRIBUTES.fullmatch(rest) else [rest.strip()]
    below = range(start + 1, len(lines))

    def body(end: int) -> list[str]:
        return [line.removeprefix(indent) for line in lines[start + 1 : end]]

    for number in () if (ticks, indent) in unclosed else below:
        line = lines[number].removeprefix(indent)
        bare = line.strip()
        # A fence indented by four belongs to the code, as in a docstring.
        if bare.startswith(ticks) and not bare.strip(ticks[0]) and not line.startswith(("    ", "\t")):
            return Block(language, "\n".join(first + body(number)), start, number + 1)
    unclosed.add((ticks, indent))
    if end := next((number + 1 for number in below if lines[number].rstrip().endswith(ticks)), None):
        return Block(language, "\n".join(first + body(end)).rstrip().removesuffix(ticks), start, end)
    return Block(language, "\n".join(first + body(len(lines))), start, len(lines))


def _fenced(text: str, language: str, choose: Callable[[list[str]], str]) -> tuple[str, str]:
    lines = text.split("\n")
    blocks = [block for block in blocks_in(lines) if block.text.strip()]
    names = {language, *_ALIASES.get(language, ())}
    wanted = [b for b in blocks if b.language in names] or [b for b in blocks if not b.language] or blocks
    if not wanted:
        inline = [match[2].strip() for match in _INLINE.finditer(text)]
        bare = re.sub(r"(?m)^```\w*$", "", text).strip("\n").rstrip()
        return (choose(inline), _INLINE.sub("", text)) if inline else (choose([bare]), "")
    draft = choose([block.text.strip("\n").rstrip() for block in wanted])
    used = {n for block in wanted if block.text.strip() in draft for n in range(block.start, block.end)}
    leads = {block.start: re.split("```|~~~", lines[block.start])[0] for block in wanted}
    talk = [line if number not in used else leads.get(number) or None for number, line in enumerate(lines)]
    return draft, "\n".join(line for line in talk if line is not None)


def _prose(text: str, choose: Callable[[list[str]], str], previous: str | None) -> tuple[str, str]:
    talk = ""
    if preamble := _PREAMBLE.match(text):
        talk, text = preamble[0], text[preamble.end() :]
    # A list of changes is part of the work if the earlier draft had one too.
    if previous is not None and not _CHANGE_LIST.search(previous):
        changes = _CHANGE_LIST.search(text, 1)
        if changes:
            talk, text = talk + text[changes.start() :], text[: changes.start()].rstrip()
    lines = text.split("\n")
    blocks = blocks_in(lines)
    if blocks and text.startswith(("```", "~~~")) and blocks[0].end == len(lines):
        text = blocks[0].text
    return choose([text.strip("\n").rstrip()]), talk


def _take_tag(text: str, name: str, previous: str) -> tuple[str, str]:
    """The text without its last such tag, and what the tag held. The tag may be left open."""
    opening, closing = f"<{name}>", f"</{name}>"
    if text.count(opening) <= previous.count(opening):
        return text, ""
    before, _, rest = text.rpartition(opening)
    held, _, after = rest.partition(closing)
    return before + after, held.strip()
