"""Rules for prose: its length, patterns and sections."""

import re

import regex

from redraft.checks import patterns
from redraft.checks.base import Check
from redraft.errors import InputError
from redraft.state.findings import CheckResult, Finding
from redraft.text import phrases
from redraft.text.words import count_words

_CODE = regex.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)", regex.DOTALL | regex.MULTILINE)
_HEADING = regex.compile(
    r" {0,3}(?:(?P<hashes>#{1,6})[ \t]+(?P<title>.+)"
    r"|(?:\d{1,2}\. )?(?:\*\*|__)(?P<title>[^*_]{1,80})(?:\*\*|__)(?:(?::|(?<=:..))(?P<rest>.*))?)"
)
_PLAIN_HEADING = regex.compile(r"(?P<title>[^:]{1,80})(?::(?P<rest>.*))?")
_LOWEST_LEVEL = 7


def length(
    *,
    min_words: int | None = None,
    max_words: int | None = None,
    min_chars: int | None = None,
    max_chars: int | None = None,
) -> Check:
    """The draft's length lies within these bounds, which are inclusive."""
    bounds = {"words": (min_words, max_words), "characters": (min_chars, max_chars)}
    given = [bound for pair in bounds.values() for bound in pair if bound is not None]
    if not given or not all(isinstance(bound, int) and bound > 0 for bound in given):
        raise InputError("A length needs at least one bound. Give each as a whole number from 1 up.")
    for unit, (least, most) in bounds.items():
        if least and most and least > most:
            raise InputError(f"No text has at least {least} and at most {most} {unit}. Change one of them.")

    def run(draft: str) -> CheckResult:
        findings, share = [], 1.0
        for unit, count in (("words", count_words(draft)), ("characters", len(draft.strip()))):
            least, most = bounds[unit]
            if most and count > most:
                issue, fix = f"It has {count} {unit}; the most allowed is {most}.", f"Cut {count - most} or more."
                share *= most / count
            elif least and count < least:
                issue, fix = f"It has {count} {unit}; the least allowed is {least}.", f"Add {least - count} or more."
                share *= count / least
            else:
                continue
            findings.append(Finding(issue, fix, kind="length", subject=unit))
        return CheckResult(findings, share)

    return Check("length", run)


def pattern(expression: str | re.Pattern[str], *, forbid: bool = False, message: str = "") -> Check:
    """The regular expression matches somewhere in the draft or, with `forbid`, nowhere.

    `^` and `$` match at each line. `message` says in words what the producer should do.
    """
    source = _with_flags(expression) if isinstance(expression, re.Pattern) else expression
    if not source:
        raise InputError("The pattern is empty. Give a regular expression.")
    compiled = patterns.compiled(source, regex.MULTILINE)

    def run(draft: str) -> Finding | None:
        match = patterns.search(compiled, draft)
        if forbid and match:
            return Finding(f"It matches the forbidden pattern {source}", message, match[0][:200], kind="pattern")
        if not forbid and not match:
            return Finding(f"Nothing in it matches the pattern {source}", message, kind="pattern")
        return None

    return Check("pattern", run)


def sections(*titles: str, ordered: bool = False) -> Check:
    """The draft has a heading with each of these titles, and some text under it."""
    if not titles or not all(isinstance(title, str) and _title(title) for title in titles):
        raise InputError('A section has no title. Give each as text: sections("Summary", "Risks").')
    wanted = {_title(title): title for title in titles}

    def run(draft: str) -> CheckResult:
        filled = _sections_in(draft, set(wanted))
        findings = [
            Finding(
                f'The section "{title}" is {"empty" if key in filled else "missing"}.',
                f'Write it, under the heading "## {title}".',
                kind="section",
                subject=title,
            )
            for key, title in wanted.items()
            if not filled.get(key)
        ]
        if ordered and not findings and list(filled) != list(wanted):
            findings.append(Finding("The sections are out of order.", f"Order: {', '.join(titles)}.", kind="section"))
        return CheckResult(findings, 1 - len(findings) / (len(wanted) + ordered))

    return Check("sections", run)


def _with_flags(expression: re.Pattern[str]) -> str:
    letters = {"a": re.ASCII, "i": re.IGNORECASE, "s": re.DOTALL, "x": re.VERBOSE}
    flags = "".join(letter for letter, flag in letters.items() if expression.flags & flag)
    return f"(?{flags}){expression.pattern}" if flags else expression.pattern


def _title(heading: str) -> str:
    """Without its number, emoji or closing marks."""
    return regex.sub(r"^\W*(?:(?:\d+(?:\.\d+)*[.)]?|[ivx]+[.)]) \W*)?|(?<=\w)[^\w+]+$", "", phrases.rendered(heading))


def _sections_in(draft: str, wanted: set[str]) -> dict[str, bool]:
    """The wanted titles in the order of their headings, and whether each has text. A subsection's text counts."""
    filled: dict[str, bool] = {}
    open_sections: dict[str, int] = {}
    for line in _CODE.sub(lambda match: "code" if match[1] else "", draft).splitlines():
        marked = _HEADING.fullmatch(line.rstrip())
        heading = marked or _PLAIN_HEADING.fullmatch(line.rstrip())
        title = _title(heading["title"]) if heading else ""
        # A bold label with text after it, or a plain line, is a heading only if it is one that we look for.
        if heading and ((marked and not marked["rest"]) or (title in wanted and not regex.match(r"\s*[-*+] ", line))):
            level = len(marked["hashes"]) if marked and marked["hashes"] else _LOWEST_LEVEL
            open_sections = {key: depth for key, depth in open_sections.items() if depth < level}
            if title in wanted:
                open_sections[title] = level
                filled.setdefault(title, False)
            line = heading["rest"] or ""
        if count_words(line):
            filled |= dict.fromkeys(open_sections, True)
    return filled
