"""Turns a producer's edits into a unified diff, and a diff into the files that it gives."""

import difflib
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from redraft.graphs.code.project.files import Texts, git

BOM = "\ufeff"
_SEARCH, _DIVIDER, _REPLACE = r"<{5,9} ?SEARCH *", r"={7} *", r">{5,9} ?REPLACE *"
_HEADER = re.compile(r"\*\*\* (?:(?:Update |Add )?File: )?`?([^*`\n]*[^*`\s])`?(?: \*\*\*)? *")
_DIFF_HEADER = re.compile(r"^--- .*\n\+\+\+ (?:b/)?([^\t\n]+).*\n(?=@@)", re.MULTILINE)


class BadEdit(ValueError):
    """Its message is for the producer."""

    def __init__(self, issue: str, fix: str, kind: str = "edit_failed", quote: str = "") -> None:
        super().__init__(issue)
        self.fix, self.kind, self.quote = fix, kind, quote


@dataclass(frozen=True)
class _Edit:
    path: str | None
    search: list[str] | None
    """`None` stands for the whole file."""
    replacement: list[str]


def diff_of(edits: str, files: Texts) -> str:
    """`edits` are whole files, search-and-replace blocks, or a diff whose line numbers need not be right."""
    after = {path: _plain_lines(text) for path, text in files.items()}
    touched, text = set(), edits.replace("\r\n", "\n")
    for edit in _hunks(text) if is_diff(text) else _edits(text, files):
        path = _target(edit, after)
        after[path] = edit.replacement if edit.search is None else _replaced(after[path], edit, path)
        touched.add(path)
    diff = "".join(_file_diff(path, files[path], after[path]) for path in files if path in touched)
    if not diff:
        raise BadEdit("The edits change nothing.", "Change the files as the task asks.", "no_change")
    return diff


def is_diff(text: str) -> bool:
    start = _DIFF_HEADER.search(text)
    return start is not None and not any(map(_HEADER.fullmatch, text[: start.start()].split("\n")))


def patched(diff: str, files: Texts) -> dict[str, str]:
    """The files that the diff changes. Git applies it, so that a verified diff is one that `git apply` takes."""
    given = (diff.removesuffix("\n") + "\n").encode(errors="replace")
    with tempfile.TemporaryDirectory(prefix="redraft-") as folder:
        root = Path(folder)
        for path, text in files.items():
            if text is not None:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(text.encode())
        # With no repository and none of the user's settings, which could rewrite line ends or spaces.
        apply = ["--git-dir=/dev/null", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
        survey = git(root, *apply, "--numstat", "-z", given=given).stdout.decode(errors="replace")
        paths = [line.split("\t", 2)[-1] for line in survey.split("\0")[:-1]]
        for path in paths:
            _require_named(path, files)
        if re.search(r"^(?:\+\+\+ /dev/null|(?:new|deleted file) mode |rename from |new file mode 1[26])", diff, re.M):
            raise BadEdit("The diff deletes or renames a file, or changes its mode.", "Change only the files' text.")
        if (done := git(root, *apply, given=given)).returncode:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("error: ")
            raise BadEdit(f"The diff does not apply: {reason}.", "Edit the files as they were shown.")
        texts = {path: (root / path).read_bytes().decode(errors="replace") for path in paths}
    return {path: text for path, text in texts.items() if text != files[path]}


def _edits(text: str, files: Texts) -> Iterator[_Edit]:
    sections: list[tuple[str | None, list[str]]] = [(None, [])]
    own = {line for content in files.values() for line in _plain_lines(content)}
    for line in text.split("\n"):
        header = None if line in own else _HEADER.fullmatch(line)
        if header and re.fullmatch(r"(?i)(begin|end)( of)?( patch| file)?", header[1]):
            continue
        if header or (line in files and line not in own):
            sections.append((header[1] if header else line, []))
        else:
            sections[-1][1].append(line)
    for path, lines in sections:
        if any(re.fullmatch(f"{_SEARCH}|{_REPLACE}", line) for line in lines):
            yield from _blocks(path, lines)
        elif path or len(sections) == 1:
            body = "\n".join(lines).strip("\n")
            if not body.strip():
                raise BadEdit(f"The reply has no text for {path}.", "Leave out a file that does not change.")
            yield _Edit(path, None, body.split("\n"))


def _blocks(path: str | None, lines: list[str]) -> Iterator[_Edit]:
    start: int | None = None
    for number, line in enumerate([*lines, "<<<<<<< SEARCH"]):
        opens, closes = re.fullmatch(_SEARCH, line), re.fullmatch(_REPLACE, line)
        body = [] if start is None else lines[start:number]
        dividers = [at for at, inner in enumerate(body) if re.fullmatch(_DIVIDER, inner)]
        if (opens and start is not None) or (closes and len(dividers) != 1):
            fix = "Write <<<<<<< SEARCH, the old lines, ======= once, the new lines, and >>>>>>> REPLACE."
            raise BadEdit("A search-and-replace block is not complete.", fix)
        if closes:
            yield _Edit(path, body[: dividers[0]], body[dividers[0] + 1 :])
        if opens or closes:
            start = number + 1 if opens else None


def _hunks(diff: str) -> Iterator[_Edit]:
    _, *parts = _DIFF_HEADER.split(diff)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        for hunk in re.split(r"^@@.*\n?", body, flags=re.MULTILINE)[1:]:
            hunk = re.split(r"^diff --git ", hunk, flags=re.MULTILINE)[0]
            lines = [line or " " for line in hunk.rstrip("\n").split("\n") if not line.startswith("\\")]
            if any(line[0] not in " +-" for line in lines):
                raise BadEdit(f"The diff of {path} is malformed.", "Reply with edits, in the form that was asked for.")
            old, new = ([line[1:].removeprefix(BOM) for line in lines if line[0] != sign] for sign in "+-")
            yield _Edit(path, old, new)


def _target(edit: _Edit, files: Mapping[str, list[str]]) -> str:
    if edit.path:
        _require_named(path := edit.path.removeprefix("./"), files)
        return path
    holders = [
        path for path, lines in files.items() if len(files) == 1 or (edit.search and _places(lines, edit.search))
    ]
    if len(holders) != 1:
        raise BadEdit("An edit does not say which file it is for.", "Put a line `*** PATH` before each file's edits.")
    return holders[0]


def _require_named(path: str, files: Mapping[str, object]) -> None:
    if path not in files:
        issue = f"The draft changes {path[:200]}, which is not one of the files to edit."
        raise BadEdit(issue, f"Change only {', '.join(files)}.", "other_file")


def _replaced(lines: list[str], edit: _Edit, path: str) -> list[str]:
    search = edit.search or []
    if not "".join(search).strip() and not lines:
        return edit.replacement
    places = _places(lines, search) if "".join(search).strip() else []
    if len(places) == 1:
        return [*lines[: places[0]], *edit.replacement, *lines[places[0] + len(search) :]]
    quote = "\n".join(search[:6])
    if places:
        issue = f"The lines to replace stand {len(places)} times in {path}."
        raise BadEdit(issue, "Search for more of the lines around them.", quote=quote)
    fix = "Copy whole lines exactly, from the file as it was first shown. No earlier edit of yours was kept."
    raise BadEdit(f"The lines to replace are not in {path}.", fix, quote=quote)


def _places(lines: list[str], search: list[str]) -> list[int]:
    lines, search = [*map(str.rstrip, lines)], [*map(str.rstrip, search)]
    return [at for at, line in enumerate(lines) if line == search[0] and lines[at : at + len(search)] == search]


def _plain_lines(text: str | None) -> list[str]:
    return [line.removesuffix("\n").removesuffix("\r") for line in _lines((text or "").removeprefix(BOM))]


def _lines(text: str) -> list[str]:
    """As git counts them: a form feed or a lone carriage return ends no line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _file_diff(path: str, before: str | None, after: list[str]) -> str:
    old, new = _lines(before or ""), _lines(_in_style_of(before or "", after))
    # With no `diff --git` line, git takes the paths from the working folder, even below a repository's root.
    name = path + "\t" * (" " in path)
    lines = difflib.unified_diff(old, new, "/dev/null" if before is None else f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _in_style_of(before: str, after: list[str]) -> str:
    """Unchanged lines keep their own line ends, and new ones get the file's usual one."""
    old = _lines(before.removeprefix(BOM))
    usual = "\r\n" if before.count("\r\n") * 2 > before.count("\n") else "\n"
    new = [line + usual for line in after]
    for start, place, size in difflib.SequenceMatcher(None, _plain_lines(before), after).get_matching_blocks():
        new[place : place + size] = [
            line if line.endswith("\n") else line + usual for line in old[start : start + size]
        ]
    text = "".join(new)
    if old and not before.endswith("\n"):
        text = text.removesuffix("\n").removesuffix("\r")
    return BOM * before.startswith(BOM) + text
