"""Guidelines in prose: Markdown, or the text of a plain file, a PDF or a DOCX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from redraft.graphs.marketing.policy import ALLOWED, BANNED, REQUIRED, Guidelines, Rule, under

PLAIN_HEADING = 7
"""The level of a heading that has no #."""

_ITEM = re.compile(
    r"(?P<indent>\s*)(?P<hashes>#{1,6}\s+)?(?:(?P<bullet>[-*+•◦▪●–\uf0b7])\s+)?(?:\*\*|\|\s*)?"
    r"(?:(?:(?i:rule)\s+(?P<named>[\w.-]*\d)[.:)]?|\(?(?P<number>(?:[A-Z]{1,6}-?)?\d{1,3}(?:\.\d{1,3})*)(?:[.):]|\s\|)"
    r"|(?P<dotted>\d{1,3}(?:\.\d{1,3})+(?=\**\s+[^a-z\s])))(?:\*\*)?(?:\s+|$))?"
)
_DECORATION = re.compile(r"[-=*_|:\s]*")
_LIST_HEADING = re.compile(rf"[\W\d]*(?:{BANNED}|{REQUIRED}|{ALLOWED})\W*", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“`]([^\"“”`]+)[\"”`]")


@dataclass
class _Block:
    text: str
    id: str = ""
    listed: bool = False
    indent: int = 0
    level: int = 0
    """Above 0 for a heading."""


def from_prose(text: str, guidelines: Guidelines) -> Iterator[Rule]:
    blocks = read_blocks(text)
    headings: list[_Block] = []
    for previous, block, following in zip([_Block(""), *blocks], blocks, [*blocks[1:], None], strict=False):
        if headings and headings[-1].level == PLAIN_HEADING and _ends(headings[-1], previous, block):
            headings.pop()
        if block.level:
            headings = [heading for heading in headings if heading.level < block.level]
            if following and not 0 < following.level <= block.level:
                headings.append(block)
                continue
        if inline := re.fullmatch(rf"\W*({BANNED}|{ALLOWED})\W{{0,20}}:\W{{0,20}}?\s(.+)", block.text, re.IGNORECASE):
            for term in re.split(r"[,;] ", inline[2].rstrip(".")):
                _listed_for_code(inline[1], term, guidelines)
        titles = [heading.text.strip("*_:# ") for heading in headings]
        for term in _several_terms(block.text) if titles else ():
            _listed_for_code(titles[-1], term, guidelines)
        if not (block.listed and titles and _listed_for_code(titles[-1], block.text, guidelines)):
            name = block.id or (headings[-1].id if headings else "")
            yield Rule(name, under(titles, block.text))


def _several_terms(line: str) -> list[str]:
    """A line such as "cure, heal, risk free". Prose has commas too, as in "rivals, by name"."""
    terms = re.split(r"[,;] ", line)
    most_words = min(len(terms) - 1, 2)
    return terms if all(len(term.split()) <= most_words and term[-1:] != "." for term in terms) else []


def read_blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    apart = True
    for line in _with_bullets(text.splitlines()):
        if _DECORATION.fullmatch(line):
            apart = True
            continue
        item = _ITEM.match(line)
        assert item
        name = item["named"] or item["number"] or item["dotted"] or ""
        body = line[item.end("hashes") if item["hashes"] else item.end() :].strip()
        if not item["hashes"] and (body.count("**") % 2 or not (name or item["bullet"])):
            body = line.strip().removeprefix(item["bullet"] or "").strip()
        block = _Block(body, name, bool(name or item["bullet"]), len(item["indent"].expandtabs(4)))
        block.level = len((item["hashes"] or "").strip())
        if blocks and _continues(blocks[-1], block, apart):
            blocks[-1].text += f"\n{line.strip()}" if block.listed or apart else f" {line.strip()}"
        else:
            blocks.append(block)
        apart = False
    for block, following in pairwise(blocks):
        if not block.level and _introduces(block, following):
            block.level = PLAIN_HEADING
    if len(blocks) > 1 and blocks[1].level and not blocks[0].listed and _is_title(blocks[0].text):
        blocks[0].level = blocks[0].level or 1
    return blocks


def _with_bullets(lines: list[str]) -> Iterator[str]:
    """Under a heading such as "Banned terms", a bare entry on each line is a list, and not one wrapped phrase."""
    entries: list[str] | None = None
    spaced = apart = False
    for line in lines:
        text = line.strip()
        if _DECORATION.fullmatch(line):
            apart = True
            yield line
            continue
        if _LIST_HEADING.fullmatch(text):
            entries = []
        elif (
            entries is not None and _is_bare_entry(text) and not (entries and apart and _breaks(entries, spaced, text))
        ):
            spaced = apart and bool(entries)
            entries.append(text)
            line = f"- {text.rstrip(',;')}"
        else:
            # A line that follows the list is no part of its last entry.
            yield from [""] if entries else []
            entries = None
        apart = False
        yield line


def _is_bare_entry(text: str) -> bool:
    item = _ITEM.match(text)
    short = all(len(term.split()) <= 5 for term in re.split("[,;] ", text)) and not text.endswith((".", ":", "**"))
    return bool(item) and not (item and item[0]) and (short or bool(_QUOTED.fullmatch(text)))


def _breaks(entries: list[str], spaced: bool, text: str) -> bool:
    """After a blank line, a title such as "Tone" is told from one more entry by the spacing or the case so far."""
    return text[0].isupper() and (not any(entry[0].isupper() for entry in entries) or (len(entries) > 1 and not spaced))


def _continues(last: _Block, block: _Block, apart: bool) -> bool:
    """A wrapped line, or a list inside a rule, belongs to that rule."""
    if last.level or block.level or "." in block.id:
        return False
    if block.listed and _LIST_HEADING.fullmatch(last.text):
        return False
    if last.listed and block.indent > last.indent + 1:
        return True
    if block.listed:
        return bool(last.id) and not block.id and (last.text.endswith(":") or "\n" in last.text)
    unfinished = len(last.text) > 50 and not re.search(r"[.!?:][\"”’')*]*$", last.text[-20:])
    lettered = re.match(r"\(|[a-z]{1,3}[.)] ", block.text)
    return bool(lettered) or (not apart and (block.text[:1].islower() or unfinished))


def _introduces(block: _Block, following: _Block) -> bool:
    """Plain text has no mark for a heading, so it is told by its shape and by what follows."""
    if not (block.text.rstrip("*_").endswith(":") or _is_title(block.text)):
        return False
    if block.listed:
        return bool(block.id) and (following.id.startswith(f"{block.id}.") or (following.listed and not following.id))
    return following.listed


def _ends(heading: _Block, previous: _Block, block: _Block) -> bool:
    """Such a heading covers one list. "Avoid:" must not be read into the rules after it."""
    if previous is heading:
        return False
    if heading.id:
        return not block.listed or not (block.id or f"{heading.id}.").startswith(f"{heading.id}.")
    return not block.listed or (bool(block.id) and not previous.id)


def _is_title(text: str) -> bool:
    if "," in text.partition(":")[2]:  # A label with its own list, which heads nothing.
        return False
    is_order = re.match(r"\W*(?:no|never|always|avoid|do|don.t|use|keep)\b", text, re.IGNORECASE)
    return len(text.split()) <= 6 and not is_order and not text.rstrip('*_"”').endswith((".", "!", "?"))


def _listed_for_code(heading: str, item: str, guidelines: Guidelines) -> bool:
    """Takes a bare entry under a heading such as "Banned terms". One that explains itself is left to the critic."""
    heading, item = re.sub(r"^[\d. ]+", "", heading.lower()), item.strip("*_")
    quoted = _QUOTED.fullmatch(item)
    if re.fullmatch(REQUIRED, heading) and quoted:
        guidelines.required.append(quoted[1])
    elif re.fullmatch(ALLOWED, heading) and (quoted or len(item.split()) <= 5):
        guidelines.allowed.append(quoted[1] if quoted else item)
    elif re.fullmatch(BANNED, heading) and quoted:
        guidelines.banned.append(quoted[1])
    elif re.fullmatch(BANNED, heading) and re.fullmatch(r"[\w#%'’-]+(?: [\w%'’-]+){0,2}", item):
        guidelines.banned.append(item)
        return " " not in item  # "Competitor names" may be a term or may describe some, so the critic sees it too.
    else:
        return False
    return True
