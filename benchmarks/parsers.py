"""Measure how each parser's CPU time grows with its input. No model is called.

    python benchmarks/parsers.py [PARSER ...]

Each input is read at two sizes, ten times apart. A linear parser gives a ratio near 10, and a quadratic one near 100.
The exit code is 1 if any ratio is over `SUPERLINEAR`.
"""

import argparse
import gc
import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from redraft.decisions.drafts import split_reply
from redraft.decisions.verdicts import UnusableVerdict, read_structured
from redraft.errors import InputError
from redraft.files import read_rows
from redraft.graphs.code.solutions import solution_in
from redraft.graphs.marketing.guidelines import read_guidelines
from redraft.graphs.summary.clauses import split_clauses
from redraft.state.findings import Criterion

SUPERLINEAR = 25
LEAST_SECONDS = 0.02
SENTENCE = "The tenant shall pay the rent of $1,200 within 30 days. "

Text = Callable[[int], str]
"""Makes an input of about so many characters."""


def repeated(piece: str, before: str = "", after: str = "") -> Text:
    """Each `@` in the piece becomes its number."""
    return lambda size: before + "".join(piece.replace("@", str(n)) for n in range(1, size // len(piece) + 1)) + after


def answer(ruling: str) -> Text:
    return repeated(ruling + ",", '{"score": 1, "criteria": [', '{"id": 1, "passed": true}]}')


def quoting(piece: str, after: str = "") -> Text:
    ruling = {"id": 1, "passed": False}
    return lambda size: json.dumps({"score": 0, "criteria": [ruling | {"quote": repeated(piece)(size // 2) + after}]})


def read_code(text: str) -> object:
    return split_reply(text, "python", partial(solution_in, request="Write f1."), previous="")


def read_prose(text: str) -> object:
    return split_reply(text, None, max, previous="")


def read_verdict(text: str) -> object:
    """Each quote is one search of the draft, so the draft grows with an answer only if that has one ruling."""
    draft = "a " * (len(text) // 2 if text.count('"id"') == 1 else 1_000)
    return read_structured(text, [Criterion("Sound.")], f"{time.process_time_ns()} {draft}", None)  # Never cached.


def read_batch(text: str) -> object:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "rows")).write_text(text)
        return read_rows(path, ["task", "draft"])


ANY_TEXT = {
    "sentences": repeated(SENTENCE + "\n"),
    "one long line": repeated(SENTENCE),
    "one long word": repeated("a"),
    "digits": repeated("1"),
    "spaces": repeated(" ", "a", "b"),
    "indentation": repeated(" ", "", "b"),
    "blank lines": repeated("\n", "a", "b"),
    "dashes": repeated("-", "a\n", "b"),
    "stars": repeated("*", "", "b"),
    "open brackets": repeated("(<[{"),
}
REPLIES = ANY_TEXT | {
    "one block": repeated("x@ = @\n", "Here:\n```python\n", "```\nDone."),
    "many blocks": repeated("Next:\n```python\ndef f@():\n    return @\n```\n"),
    "blocks that need each other": lambda size: "".join(
        f"```python\ndef f{n}():\n    return f{n - 1}()\n```\n" for n in range(2 - size // 45, 2)
    ).replace("f-", "g"),
    "unclosed fences": repeated("```python\nx = 1\n"),
    "fences closed mid-line": repeated("```python\nx = 1```\n"),
    "inline fences": repeated("use ```x@``` or "),
    "backticks": repeated("`", "", "a`"),
    "tildes": repeated("~", "", "a`"),
    "spaces after a fence": repeated(" ", "```", "`"),
    "spaces after a language": repeated(" ", "```python", "x y\n1\n```"),
    "rules": repeated("---\n\n"),
    "open tags": repeated("<changes>"),
}
VERDICTS = {
    "one long issue": repeated(SENTENCE, '{"score": 0, "criteria": [{"id": 1, "passed": false, "issue": "', '"}]}'),
    "many rulings": answer('{"id": @, "passed": false, "quote": "b @"}'),
    "invalid rulings": answer('{"id": @}'),
    "a long quote": quoting("a "),
    "a quote that nearly matches": quoting("a ", "b"),
    "nesting": repeated('{"a":', "", "}"),
    "braces": repeated("{}"),
}
CONTRACTS = ANY_TEXT | {
    "numbered clauses": repeated(f"@. Rent\n{SENTENCE}\n(a) {SENTENCE}\n(b) {SENTENCE}\n\n"),
    "one number again and again": repeated(f"1. {SENTENCE}\n"),
    "numbers in one line": repeated(f"@. {SENTENCE}(a) Soon. "),
    "headings alone": repeated("ARTICLE @\n\n"),
    "one deep number": repeated("1."),
    "brackets": repeated("(a)"),
}
GUIDELINES = ANY_TEXT | {
    "numbered rules": repeated(f"@. {SENTENCE}\n"),
    "banned terms": repeated("- term@\n", "## Banned terms\n"),
    "banned terms in one line": repeated("term@, ", "Banned: "),
    "one wrapped rule": repeated("and so on\n", "1. Say this\n"),
    "one rule with a list": repeated("- this\n", "1. Say:\n"),
    "marks after a keyword": repeated(":", "Banned"),
    "YAML": repeated("  - term@\n", "banned:\n"),
    "YAML with blank lines": repeated("\n", "banned:\n", "  - term"),
    "open front matter": repeated("\n", "---", "a"),
}
BATCHES = {
    "CSV": repeated(f'"{SENTENCE}",@\n', "task,draft\n"),
    "JSON Lines": repeated(f'{{"task": "{SENTENCE}"}}\n'),
    "open quotes": repeated(f'{SENTENCE}","{SENTENCE}\n', "task,draft\n"),
    "blank lines": repeated("\n", "task\n", "a"),
    "leading blank lines": repeated("\n", "", '{"task": "a"}'),
    "spaces": repeated(" ", "task\n", "a"),
}
PARSERS: dict[str, tuple[Callable[[str], object], dict[str, Text]]] = {
    "fences": (read_code, REPLIES),
    "prose": (read_prose, REPLIES),
    "verdicts": (read_verdict, VERDICTS),
    "clauses": (split_clauses, CONTRACTS),
    "rules": (read_guidelines, GUIDELINES),
    "rows": (read_batch, BATCHES),
}


def seconds(parse: Callable[[str], object], text: str) -> float:
    """The quickest of several readings: the first compiles patterns, and a busy machine slows any."""
    gc.collect()
    readings: list[float] = []
    while len(readings) < 3 or sum(readings) < LEAST_SECONDS:
        started = time.process_time()
        with suppress(InputError, UnusableVerdict):  # A refusal has to be quick too.
            parse(text)
        readings.append(time.process_time() - started)
    return min(readings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=f"Of: {', '.join(PARSERS)}. Default: all.")
    parser.add_argument("--size", type=int, default=5_000, help="Characters in the smaller input.")
    parser.add_argument("--all", action="store_true", help="Print every input, not only the superlinear ones.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parsers) - PARSERS.keys():
        parser.error(f"there is no parser named {unknown.pop()}")

    gc.disable()  # Its pauses depend on what is imported, not on the input.
    worst = 0.0
    for name in arguments.parsers or PARSERS:
        parse, inputs = PARSERS[name]
        ratios = {}
        for shape, make in inputs.items():
            small, large = (seconds(parse, make(size)) for size in (arguments.size, 10 * arguments.size))
            ratios[shape] = large / small
            if arguments.all or ratios[shape] > SUPERLINEAR:
                print(f"  {name}, {shape}: {ratios[shape]:.1f} ({large * 1000:.1f} ms)", flush=True)
        ordered = sorted(ratios, key=ratios.__getitem__)
        median, top = ratios[ordered[len(ordered) // 2]], ordered[-1]
        print(f"{name}: {len(ratios)} inputs, median ratio {median:.1f}, worst {ratios[top]:.1f} ({top})", flush=True)
        worst = max(worst, ratios[top])
    return int(worst > SUPERLINEAR)


if __name__ == "__main__":
    sys.exit(main())
