"""What the roles are told about a project."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from redraft.graphs.code.project.edits import BOM
from redraft.graphs.code.project.files import MAX_EDIT_BYTES, Texts
from redraft.graphs.code.project.results import ends
from redraft.graphs.code.project.runner import CommandResult, succeeded
from redraft.prompts.fence import code_block, paragraphs
from redraft.state.findings import Criterion

EditForm: TypeAlias = Literal["whole", "blocks"]

LANGUAGE = "edit"
BRIEF = "You change the named files of a project, so that its task is done and its tests pass."
CRITIC_BRIEF = (
    "The draft is a unified diff of the files shown, and the project's tests pass with it. Look for what tests miss. "
    "These block: a part of the task left undone; a wrong result or a crash on an input that the task allows; code "
    "that special-cases the tests, weakens them or hides an error; behaviour that is removed or changed though the "
    "task does not ask for it. These do not: style, speed, missing tests or comments, and older faults."
)
RUBRIC = (
    Criterion("The change does all that the task asks, and mends the cause, not only the tested case.", required=None),
    Criterion("It breaks nothing else, and changes nothing that the task does not call for.", required=None),
)
TESTS_PASSED_BEFORE = "The tests passed before the change too, so they do not show that it does what was asked."

_FORMS: dict[EditForm, str] = {
    "whole": "*** PATH\nthe whole new text of the file",
    "blocks": "*** PATH\n<<<<<<< SEARCH\nwhole lines that stand once in the file\n=======\ntheir replacement\n"
    ">>>>>>> REPLACE",
}
_DETAILS = (
    "Repeat that for each change, in the one block. For a new or short file, you may give its whole text after the "
    "`*** PATH` line. Every reply edits the files as they are shown above: an earlier reply is not kept, and is shown "
    "to you as the diff that it made."
)
WHOLE_FILE_LINES = 60
FAILURES_SHOWN = 5
OTHER_FILES_SHOWN = 4
LINES_AROUND = 40
LEAN_FAILURE_CHARS = 300


def form_for(files: Texts, *, embedded: bool) -> EditForm:
    """The embedded model rewrites a short file more surely than it quotes one. Blocks cost any other model less."""
    short = sum((text or "").count("\n") for text in files.values()) <= WHOLE_FILE_LINES
    return "whole" if embedded and short else "blocks"


def instructions(files: Texts, form: EditForm, *, lean: bool) -> str:
    shape = _FORMS[form].replace("PATH", next(iter(files))) if len(files) == 1 else _FORMS[form]
    ticks = "`" * (4 if any("```" in (text or "") for text in files.values()) else 3)
    answer = f"Reply with one fenced block, in this form:\n{ticks}{LANGUAGE}\n{shape}\n{ticks}"
    return paragraphs(answer, None if lean or form == "whole" else _DETAILS)


def context(root: Path, names: Sequence[str], files: Texts, before: Sequence[CommandResult], *, lean: bool) -> str:
    """`lean` is for the embedded model, which reads slowly: it gets the files and the gist of one failure."""
    shown = [_file(f"File to edit: {path}", path, text) for path, text in files.items()]
    failures = [_outcome(result, lean=lean) for result in before]
    others = [] if lean else _mentioned(root, set(names) - files.keys(), "\n".join(failures))
    return paragraphs(*shown, *failures, *others)


def _file(title: str, path: str, text: str | None) -> str:
    if text is None:
        return f"{title} (it does not exist yet)"
    plain = text.removeprefix(BOM).replace("\r\n", "\n").removesuffix("\n")
    return f"{title}\n{code_block(Path(path).suffix[1:], plain)}"


def _outcome(result: CommandResult, *, lean: bool) -> str:
    command = f"`{result['command']}`"
    if succeeded(result):
        return f"{command} passes now, and must still pass."
    failed = [test for test in result["tests"] or () if test["status"] in ("failed", "unloaded")]
    details = [f"{test['name']}\n{test['detail']}".strip() for test in failed if test["detail"]]
    if lean:
        text = details[0] if details else result["output"]
        gist = re.findall(r"^[>E] +(?!\+)(.+)", text, re.MULTILINE)[:2]  # pytest's line, and its error.
        shown = ends("\n".join(gist) or text, LEAN_FAILURE_CHARS)
    else:
        rest = [test["name"] for test in failed[FAILURES_SHOWN:] if test["name"]]
        more = f"These fail too: {ends(', '.join(rest), 2000)}" if rest else ""
        shown = paragraphs(*details[:FAILURES_SHOWN], more) if details else result["output"]
    return f"{command} {result['stopped'] or 'fails now'}:\n{code_block('', shown)}"


def _mentioned(root: Path, names: set[str], failures: str) -> list[str]:
    """The project's files that the failures point into, around the first line that they point at."""
    lines: dict[str, int] = {}
    for path, number in re.findall(r"(?<![\w./@-])([\w./@-]+)(?::|\", line )(\d+)", failures):
        lines.setdefault(path.removeprefix("./"), int(number))
    shown = []
    for path in [path for path in lines if path in names][:OTHER_FILES_SHOWN]:
        if (root / path).is_symlink() or not (root / path).is_file() or (root / path).stat().st_size > MAX_EDIT_BYTES:
            continue
        text = (root / path).read_bytes().decode(errors="replace").splitlines()
        start, stop = max(0, lines[path] - LINES_AROUND), lines[path] + LINES_AROUND
        start, stop = (0, len(text)) if len(text) <= 4 * LINES_AROUND else (start, min(stop, len(text)))
        span = "" if stop - start == len(text) else f", lines {start + 1} to {stop}"
        shown.append(
            _file(f"For reference, not to edit: {path}{span}", path, ends("\n".join(text[start:stop]), 10_000))
        )
    return shown
