"""Reads brand and legal guidelines into rules for the critic, and limits for code. No line is left out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import yaml

from redraft.errors import InputError

MAX_RULES = 200
MAX_YAML_VALUES = 20_000
PLAIN_HEADING = 7
"""The level of a heading that has no #."""

_ITEM = re.compile(
    r"(?P<indent>\s*)(?P<hashes>#{1,6}\s+)?(?:(?P<bullet>[-*+•◦▪●–\uf0b7])\s+)?(?:\*\*|\|\s*)?"
    r"(?:(?:(?i:rule)\s+(?P<named>[\w.-]*\d)[.:)]?|\(?(?P<number>(?:[A-Z]{1,6}-?)?\d{1,3}(?:\.\d{1,3})*)(?:[.):]|\s\|)"
    r"|(?P<dotted>\d{1,3}(?:\.\d{1,3})+(?=\**\s+[^a-z\s])))(?:\*\*)?(?:\s+|$))?"
)
_DECORATION = re.compile(r"[-=*_|:\s]*")
_BANNED = (
    r"(?:(?:banned|forbidden|prohibited)(?: (?:terms|words|phrases)(?: and \w+)?)?|(?:terms|words|phrases) to avoid)"
)
_REQUIRED = r"(?:required|mandatory)(?: (?:disclaimers?|phrases|text|wording))?|disclaimers?"
_QUOTED = re.compile(r"[\"“`]([^\"“”`]+)[\"”`]")


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    """Verbatim, after the headings that it stands under."""


@dataclass
class Guidelines:
    rules: list[Rule] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)
    banned_patterns: list[str] = field(default_factory=list)
    required_patterns: list[str] = field(default_factory=list)
    max_words: int | None = None


@dataclass
class _Block:
    text: str
    id: str = ""
    listed: bool = False
    indent: int = 0
    level: int = 0
    """Above 0 for a heading."""


def read_guidelines(text: str) -> Guidelines:
    """From YAML or JSON, or from prose: Markdown, or the text of a plain file, a PDF or a DOCX."""
    guidelines = Guidelines()
    text, rules = text.lstrip("\ufeff").replace("\xa0", " "), list[Rule]()
    front = re.match(r"---[^\S\n]*\n(.*?\n)---\s*\n", text, re.DOTALL)
    for part in (front[1], text[front.end() :]) if front else (text,):
        data = _as_data(part)
        rules += _from_prose(part, guidelines) if data is None else _from_data(data, [], guidelines)
    if len(rules) > MAX_RULES:
        raise InputError(
            f"The guidelines hold {len(rules)} rules. Keep the {MAX_RULES} or fewer that bear on this copy."
        )
    # Numbered rules come first, so that the critic's list and the document count alike.
    rules.sort(key=lambda rule: not rule.id)
    taken, seen = {rule.id for rule in rules}, Counter[str]()
    spare = (str(number) for number in range(1, 2 * MAX_RULES + 1) if str(number) not in taken)
    for rule in rules:
        name = rule.id or (f"unnumbered {seen[''] + 1}" if rules[0].id else next(spare))
        seen[rule.id] += 1
        guidelines.rules.append(Rule(f"{name} ({seen[name]})" if rule.id and seen[name] > 1 else name, rule.text))
    return guidelines


def _under(headings: list[str], text: str) -> str:
    return f"[{' > '.join(headings)}] {text}" if headings else text


def _from_prose(text: str, guidelines: Guidelines) -> Iterator[Rule]:
    blocks = _blocks(text)
    headings: list[_Block] = []
    for previous, block, following in zip([_Block(""), *blocks], blocks, [*blocks[1:], None], strict=False):
        if headings and headings[-1].level == PLAIN_HEADING and _ends(headings[-1], previous, block):
            headings.pop()
        if block.level:
            headings = [heading for heading in headings if heading.level < block.level]
            if following and not 0 < following.level <= block.level:
                headings.append(block)
                continue
        if inline := re.fullmatch(rf"\W*(?:{_BANNED})\W{{0,20}}:\W{{0,20}}?\s(.+)", block.text, re.IGNORECASE):
            for term in re.split(r"[,;] ", inline[1].rstrip(".")):
                _listed_for_code("banned", term, guidelines)
        titles = [heading.text.strip("*_:# ") for heading in headings]
        # Several terms on a line. Prose has commas too, so each piece must be an entry.
        terms = re.split(r"[,;] ", block.text)
        if titles and len(terms) > 2 and all(len(term.split()) <= 2 and term[-1:] != "." for term in terms):
            for term in terms:
                _listed_for_code(titles[-1], term, guidelines)
        if not (block.listed and titles and _listed_for_code(titles[-1], block.text, guidelines)):
            name = block.id or (headings[-1].id if headings else "")
            yield Rule(name, _under(titles, block.text))


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    apart = True
    for line in text.splitlines():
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


def _continues(last: _Block, block: _Block, apart: bool) -> bool:
    """A wrapped line, or a list inside a rule, belongs to that rule."""
    if last.level or block.level or "." in block.id:
        return False
    if block.listed and re.fullmatch(rf"\W*(?:{_BANNED}|{_REQUIRED})\W*", last.text, re.IGNORECASE):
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
    if re.fullmatch(_REQUIRED, heading) and quoted:
        guidelines.required.append(quoted[1])
    elif re.fullmatch(_BANNED, heading) and quoted:
        guidelines.banned.append(quoted[1])
    elif re.fullmatch(_BANNED, heading) and re.fullmatch(r"[\w#%'’-]+(?: [\w%'’-]+){0,2}", item):
        guidelines.banned.append(item)
        return " " not in item  # "Competitor names" may be a term or may describe some, so the critic sees it too.
    else:
        return False
    return True


def _as_data(text: str) -> dict[str, Any] | None:
    """Prose is often valid YAML too. It is taken for YAML only when it has a key that we know."""
    for_code = rf"max words|patterns|(?:{_BANNED}|{_REQUIRED})(?: patterns)?".replace(" ", "[ _-]")
    if not _has_key(rf"{for_code}|rules|guidelines|text|rule", text):
        return None
    try:
        # Every value stays text: "no" is not false, and rule 1.10 is not rule 1.1.
        root = yaml.compose(text.expandtabs(2), yaml.BaseLoader)
        data = _plain_data(root, iter(range(MAX_YAML_VALUES)))
    except (yaml.YAMLError, RecursionError) as error:
        if not _has_key(for_code, text):  # As prose, it loses nothing.
            return None
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"The guidelines are not valid YAML{where}. Correct it, or quote the text there.") from None
    if comment := re.search(r"^[ \t]*(?:- |\w+: )[^\"'\n]*? #\d.*|^[ \t]*- #\S.*", text, re.MULTILINE):
        raise InputError(f"YAML takes # for a comment in the guidelines' line {comment[0].strip()!r}. Quote the text.")
    return None if isinstance(data, str) else data if isinstance(data, dict) else {"rules": data}


def _has_key(names: str, text: str) -> bool:
    return bool(re.search(rf"(?:^[ \t-]{{0,40}}(?:{names})|[{{,]\s{{0,40}}\"(?:{names})\") ?:", text, re.MULTILINE))


def _plain_data(node: Any, allowance: Iterator[int]) -> Any:
    if next(allowance, None) is None:  # Aliases can multiply a small file without end.
        raise InputError(f"The guidelines hold over {MAX_YAML_VALUES:,} values. Keep what bears on this copy.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain_data(item, allowance) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value.strip() if node else ""
    data = {str(_plain_data(key, allowance)): _plain_data(value, allowance) for key, value in node.value}
    if len(data) < len(node.value):
        raise InputError(f"A key appears twice in the guidelines, from line {node.start_mark.line + 1}. Merge the two.")
    return data


def _from_data(data: Any, headings: list[str], guidelines: Guidelines) -> Iterator[Rule]:
    if isinstance(data, list):
        for item in data:
            if isinstance(item, str) and item:
                numbered = _blocks(item)[:1]
                yield Rule(numbered[0].id if numbered else "", _under(headings, item))
            else:
                yield from _from_data(item, headings, guidelines)
    elif isinstance(data, str):
        yield from (Rule(rule.id, _under(headings, rule.text)) for rule in _from_prose(data, guidelines))
    elif wording := next((key for key in ("text", "rule") if isinstance(data.get(key), str)), None):
        if not data[wording]:
            raise InputError("A rule in the guidelines has no text. Write it, or remove the rule.")
        rest = {key: value for key, value in data.items() if key not in (wording, "id")}
        notes = [f"{key}: {value}" for key, value in rest.items() if not _set_for_code(key, value, guidelines)]
        yield Rule(str(data.get("id", "")), _under(headings, "\n".join([data[wording], *notes])))
    else:
        for key, value in data.items():
            if isinstance(value, str) and re.fullmatch(r"[A-Z]{0,6}-?[\d.]+", key):
                yield Rule(key, _under(headings, value))
            elif key != "version" and not _set_for_code(key, value, guidelines):
                yield from _from_data(
                    value, headings if key in ("rules", "guidelines") else [*headings, key], guidelines
                )


def _set_for_code(key: str, value: Any, guidelines: Guidelines) -> bool:
    name = re.sub(r"[_-]", " ", key.lower())
    if name == "max words":
        if not re.fullmatch(r"[1-9]\d{0,8}", str(value)):
            raise InputError(f"{key} in the guidelines is {value!r:.40}. Give a whole number from 1 up.")
        guidelines.max_words = min(int(value), guidelines.max_words or int(value))
        return True
    lists = {
        _BANNED: guidelines.banned,
        _REQUIRED: guidelines.required,
        rf"(?:{_BANNED}) patterns": guidelines.banned_patterns,
        rf"(?:{_REQUIRED}) patterns": guidelines.required_patterns,
    }
    if name == "patterns":
        raise InputError(
            "The guidelines' patterns could be banned or required. Use banned_patterns or required_patterns."
        )
    kind = next((kind for kind in lists if re.fullmatch(kind, name)), None)
    if kind is None or (name == "required" and str(value).lower() in ("true", "false", "yes", "no")):
        return False
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise InputError(f"{key} in the guidelines is not a list of texts. Quote any entry that holds a colon.")
    if kind == _BANNED and isinstance(value, str):
        entries = [term.strip() for term in value.split(",")]
    lists[kind].extend(filter(None, entries))
    return True
