import time

import pytest

from redraft import InputError
from redraft.checks import command, program


def test_exit_zero_passes_and_the_draft_is_standard_input():
    check = command("grep -q 'two words'")
    assert check.run("two words") is None
    assert check.run("other").issue == "grep exited with 1 and printed nothing."


def test_the_output_is_the_feedback_and_names_no_scratch_folder():
    check = command(["sh", "-c", 'echo "$0: $(cat "$0")" >&2; exit 3', "{}"], suffix=".md")
    assert check.run("héllo").issue == "draft.md: héllo"


def test_the_draft_never_reaches_a_shell(tmp_path):
    assert command("cat {}").run(f"$(touch {tmp_path}/made); `touch {tmp_path}/made`") is None
    assert not (tmp_path / "made").exists()


def test_long_output_keeps_both_ends():
    issue = command(["sh", "-c", "seq 100000; exit 1"]).run("x").issue
    assert issue.startswith("1\n2") and issue.endswith("100000") and len(issue) < 1200


def test_a_timeout_ends_the_command_and_its_children(tmp_path):
    with pytest.raises(TimeoutError):
        command(["sh", "-c", f"(sleep 0.5; touch {tmp_path}/late) & wait"], timeout=0.1).run("x")
    time.sleep(0.7)
    assert not (tmp_path / "late").exists()


def test_endless_output_is_cut_off(monkeypatch):
    monkeypatch.setattr(program, "MAX_OUTPUT_BYTES", 1000)
    with pytest.raises(OverflowError):
        command("yes").run("x")


@pytest.mark.parametrize("line", ["", "no-such-program-here", "cat 'open", "cat | grep x"])
def test_a_command_that_cannot_run_is_refused(line):
    with pytest.raises(InputError):
        command(line)


@pytest.mark.parametrize(("line", "file"), [("node {}", "draft.js"), ("node {}.d.mts", "draft.d.mts")])
def test_the_file_ends_as_the_placeholder_says_or_the_program_needs(tmp_path, line, file):
    (tmp_path / "node").write_text('#!/bin/sh\necho "$1 $(cat "$1")"; exit 1')
    (tmp_path / "node").chmod(0o700)
    assert command(f"{tmp_path}/{line}").run("text").issue == f"{file} text"


@pytest.mark.parametrize(
    ("typed", "argument"),
    [
        (r"C:\tools\.rules\new.json", r"C:\tools\.rules\new.json"),
        (r'"C:\Program Files\lint"', r"C:\Program Files\lint"),
        (r"\\host\share", r"\\host\share"),
        (r"'\d\\'", "\\d\\\\"),
        (r"it\'s\ one", "it's one"),
    ],
)
def test_a_backslash_stays_in_a_windows_path_and_still_escapes(typed, argument):
    assert command(f"""sh -c 'printf %s "$0"; exit 1' {typed}""").run("x").issue == argument
