"""Guidelines as YAML or JSON."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from redraft.errors import InputError
from redraft.graphs.marketing.policy import ALLOWED, BANNED, REQUIRED, Guidelines, Rule, under
from redraft.graphs.marketing.prose_guidelines import from_prose, read_blocks

MAX_YAML_VALUES = 20_000


def as_data(text: str) -> dict[str, Any] | None:
    """Prose is often valid YAML too. It is taken for YAML only when it has a key that we know."""
    for_code = rf"max words|patterns|{ALLOWED}|(?:{BANNED}|{REQUIRED})(?: patterns)?".replace(" ", "[ _-]")
    if not _has_key(rf"{for_code}|rules|guidelines|text|rule|fields|allowed", text):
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


def from_data(data: Any, headings: list[str], guidelines: Guidelines) -> Iterator[Rule]:
    if isinstance(data, list):
        for item in data:
            if isinstance(item, str) and item:
                numbered = read_blocks(item)[:1]
                yield Rule(numbered[0].id if numbered else "", under(headings, item))
            else:
                yield from from_data(item, headings, guidelines)
    elif isinstance(data, str):
        yield from (Rule(rule.id, under(headings, rule.text)) for rule in from_prose(data, guidelines))
    elif list(data) == ["id"] or "" in (data.get("text"), data.get("rule")):
        raise InputError("A rule in the guidelines has no text. Write it, or remove the rule.")
    elif wording := next((key for key in ("text", "rule") if isinstance(data.get(key), str)), None):
        rest = {key: value for key, value in data.items() if key not in (wording, "id")}
        notes = [f"{key}: {value}" for key, value in rest.items() if not _set_for_code(key, value, guidelines)]
        yield Rule(str(data.get("id", "")), under(headings, "\n".join([data[wording], *notes])))
    else:
        for key, value in data.items():
            if isinstance(value, str) and re.fullmatch(r"[A-Z]{0,6}-?[\d.]+", key):
                yield Rule(key, under(headings, value))
            elif key != "version" and not _set_for_code(key, value, guidelines):
                yield from from_data(
                    value, headings if key in ("rules", "guidelines") else [*headings, key], guidelines
                )


def _set_for_code(key: str, value: Any, guidelines: Guidelines) -> bool:
    name = re.sub(r"[_-]", " ", key.lower())
    if name == "max words":
        if not re.fullmatch(r"[1-9]\d{0,8}", str(value)):
            raise InputError(f"{key} in the guidelines is {value!r:.40}. Give a whole number from 1 up.")
        guidelines.max_words = min(int(value), guidelines.max_words or int(value))
        return True
    if name in ("disclaimer", "disclaimers") and isinstance(value, dict):
        if not all(isinstance(text, str) and text for text in value.values()):
            raise InputError(f"{key} in the guidelines is not one text for each language. Write `de: The text.`")
        guidelines.disclaimers |= value
        return True
    if name == "fields" and isinstance(value, dict):
        if not all(re.fullmatch(r"[1-9]\d{0,8}|null|~|", str(limit)) for limit in value.values()):
            return False  # They are described in words, for the critic.
        guidelines.fields |= {field: int(limit) if limit.isdigit() else None for field, limit in value.items()}
        return True
    if name == "allowed" and not (isinstance(value, list) and all(isinstance(entry, str) for entry in value)):
        return False
    lists = {
        f"allowed|{ALLOWED}": guidelines.allowed,
        BANNED: guidelines.banned,
        REQUIRED: guidelines.required,
        rf"(?:{BANNED}) patterns": guidelines.banned_patterns,
        rf"(?:{REQUIRED}) patterns": guidelines.required_patterns,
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
    if kind == BANNED and isinstance(value, str):
        entries = [term.strip() for term in value.split(",")]
    lists[kind].extend(filter(None, entries))
    return True
