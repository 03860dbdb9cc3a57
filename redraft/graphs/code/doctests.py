"""Find the `>>>` examples in a task, whether they stand in prose, a fenced block or a docstring."""

import ast
import re
import textwrap

from redraft.graphs.code.syntax import normalise, parse

# doctest's own parser would take a closing fence or quotes for output, and rejects uneven indentation.
_EXAMPLE = re.compile(
    r"""
    ^(?:.*?(?:\"\"\"|'''|:))?[ \t]*>>>[ ]?(?P<source>.*(?:\n[ \t]*\.\.\.(?:[ ].*)?$)*)
    (?P<want>(?:\n(?![ \t]*(?:$|>>>|```|~~~|\"\"\"|''')).*)*)
    """,
    re.MULTILINE | re.VERBOSE,
)
_CLOSING_QUOTES = re.compile(r"(\"\"\"|''')[ \t]*$.*", re.MULTILINE | re.DOTALL)


def find_examples(task: str) -> list[tuple[str, str]]:
    """Return each example's source and expected output, or nothing if no example expects any."""
    examples = []
    for match in _EXAMPLE.finditer(normalise(task)):
        source = re.sub(r"\n[ \t]*\.\.\.[ ]?", "\n", match["source"]).strip()
        want = _without_prose(textwrap.dedent(_CLOSING_QUOTES.sub("", match["want"])).strip())
        body = _statements(source) or _statements(source := _CLOSING_QUOTES.sub("", source))
        if not body or "doctest: +SKIP" in source:
            continue
        if not want and isinstance(body[-1], ast.Expr) and isinstance(body[-1].value, ast.Compare):
            want = "True"
        examples.append((source, want))
    return examples if any(want for _, want in examples) else []


def _without_prose(want: str) -> str:
    """Drop a sentence that follows a value with no blank line between."""
    first, _, rest = want.partition("\n")
    try:
        ast.literal_eval(first)
    except (SyntaxError, ValueError, TypeError):
        return want
    return first if re.match(r"\s*[A-Z][a-z]*(:|,? \S+ \S)", rest) else want


def _statements(source: str) -> list[ast.stmt]:
    try:
        return parse(source).body
    except SyntaxError:
        return []
