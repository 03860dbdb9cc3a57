"""Refuses a project whose tests fail for a reason that no draft could mend."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from redraft.errors import InputError
from redraft.graphs.code.project.files import Texts
from redraft.graphs.code.project.runner import CommandResult, succeeded

_NOT_STARTED = re.compile(
    r"^(?:npm (?:ERR!|error) (?:Missing script|enoent).*|ERROR: file or directory not found.*|Could not find '.*"
    r"|\S+: error: (?:unrecognized arguments|argument ).*|make: \*\*\* No (?:rule|targets).*|.*: can't open file .*"
    r"|ERROR: (?:not found: |Missing required plugins|Unknown config option).*|bwrap: .*|/bin/sh: .*[Ss]yntax error.*)",
    re.MULTILINE,
)
_MISSING_PACKAGE = re.compile(r"(?:No module named|Cannot find (?:module|package)) '?([@\w./-]+)")
_MISSING_FIXTURE = re.compile(r"fixture '(\w+)' not found")


def refuse_unfixable(result: CommandResult, files: Texts, names: Sequence[str], task: str) -> None:
    """`result` is from before any change, `files` are those to edit, and `names` are all of the project's."""
    for reason in _reasons(result, files, names, task):
        raise InputError(f"The test command `{result['command']}` cannot judge a draft: {reason}")


def _reasons(result: CommandResult, files: Texts, names: Sequence[str], task: str) -> Iterator[str]:
    tests = result["tests"]
    said = "\n".join([result["output"], *(test["detail"] for test in tests or ())])
    edits_tests = any(re.search("test|spec", path) for path in files)
    if not succeeded(result):
        if result["exit_code"] in (126, 127):
            last = result["output"].rpartition("\n")[2][:300]
            yield f"it could not start ({last}). Install the program, or name its folder with --dependency."
        if not tests and (line := _NOT_STARTED.search(said)) and not any(path in line[0] for path in files):
            yield f"it could not start ({line[0][:300]}). Correct the command."
        for module in _MISSING_PACKAGE.findall(said):
            if not _may_supply(module, files, names, task):
                yield (
                    f"{module} is not installed in the project's environment. Install it, or, if it is a file that "
                    "git ignores, name it with --dependency. If the draft is to do without it, name it in the task."
                )
        for fixture in _MISSING_FIXTURE.findall(said):
            if not edits_tests and not any("fixture" in (text or "") for text in files.values()):
                yield f"there is no fixture named {fixture}. Define it, or install the plugin that has it."
    ran = any(test["status"] != "skipped" for test in tests or ())
    if tests is not None and not ran and result["exit_code"] in (0, 5) and not edits_tests:
        yield "it ran no test. Correct the command."


def _may_supply(module: str, files: Texts, names: Sequence[str], task: str) -> bool:
    """Whether the module is a file to create, or one that a file to edit imports by mistake."""
    parts = re.split(r"[./]+", re.sub(r"\.[cm]?[jt]sx?$", "", module).strip("./"))
    if any(text is None and parts[-1] in PurePath(path).with_suffix("").parts for path, text in files.items()):
        return True
    word = re.compile(rf"\b{re.escape(parts[-1])}\b")
    if not any(word.search(text or "") for text in files.values()):
        return False
    is_own = module.startswith(".") or (len(parts) > 1 and any(f"/{parts[0]}/" in f"/{name}" for name in names))
    return bool(is_own and parts[-1] != "_version") or bool(word.search(task) or re.search("(?i)import", task))
