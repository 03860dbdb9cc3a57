"""What a run leaves behind: an export, the effect of a hook, and a thread."""

import json
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest

from redraft.graphs import launch
from redraft.testing import verdict
from tests.provider_server import Answer


@pytest.fixture
def reflect_with(monkeypatch):
    def patch(**fields):
        monkeypatch.setattr(
            "redraft.graphs.reflect.command.Launch", lambda *a, **k: replace(launch.Launch(*a, **k), **fields)
        )

    return patch


def shout(graph, report, path):
    path.write_text(f"{graph.get_name()}: {report['output'].upper()}")


def test_an_export_is_written_by_the_exporter_of_its_suffix(redraft, provider, reflect_with):
    provider.script = ["Hi.", verdict()]
    reflect_with(exporters={".md": shout})
    run = redraft("reflect", "Greet.", "--export", "out.MD")
    assert (run.code, run.out, Path("out.MD").read_text()) == (0, "Hi.\n", "reflect: HI.")


def test_a_failed_export_does_not_lose_the_draft(redraft, provider, reflect_with):
    provider.script = ["Hi.", verdict()]
    reflect_with(exporters={".md": lambda *_: 1 / 0})
    run = redraft("reflect", "Greet.", "--export", "out.md")
    assert (run.code, run.out, "The export to out.md failed" in run.err) == (2, "Hi.\n", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--export", "out.pdf"], "one of: .md"),
        (["--export", "nowhere/out.md"], "cannot be written"),
        (["--export", "out.md", "--batch", "in.md"], "for one run"),
        (["--export", "in.md", "--source", "./in.md"], "would be overwritten"),
        (["--thread", "mine"], "holds no conversation"),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_call(redraft, provider, reflect_with, arguments, message):
    Path("in.md").write_text("Facts.")
    reflect_with(exporters={".md": shout})
    run = redraft("reflect", "Greet.", *arguments)
    assert (run.code, provider.requests) == (2, [])
    assert message in run.err


def test_a_hook_sees_the_report_and_may_change_the_exit_code(redraft, provider, reflect_with):
    provider.script = ["Hi.", verdict()]
    reflect_with(after=lambda report: len(report["output"]) + 4)
    assert redraft("reflect", "Greet.").code == 7


def test_a_thread_continues_its_own_conversation_without_the_turns_that_failed(redraft, provider):
    provider.script = ["Noted.", verdict(), Answer("No.", status=400), "Figs.", verdict(), "Nuts.", verdict()]
    redraft("chat", "I am allergic.", "--thread", "food")
    assert redraft("chat", "Lost turn.", "--thread", "food").code == 3
    assert redraft("chat", "A snack?", "--thread", "food").out == "Figs.\n"
    redraft("chat", "A snack?", "--thread", "other")
    same, other = json.dumps(provider.requests[3]), json.dumps(provider.requests[5])
    assert ("allergic" in same, "Noted." in same, "Lost" in same, "allergic" in other) == (True, True, False, False)


@pytest.mark.parametrize("which", [["--thread", "food"], ["--all"]])
def test_a_thread_that_is_forgotten_starts_afresh(redraft, provider, which):
    provider.script = ["Noted.", verdict(), "Nuts.", verdict()]
    redraft("chat", "I am allergic.", "--thread", "food")
    assert redraft("forget", *which).code == 0
    redraft("chat", "A snack?", "--thread", "food")
    assert "allergic" not in json.dumps(provider.requests[2])


def test_the_version_is_shown(redraft):
    run = redraft("--version")
    assert (run.code, run.out.split()) == (0, ["redraft", version("redraft")])


def test_a_check_that_only_suspects_is_not_marked_as_failed(redraft, tmp_path):
    (tmp_path / "source.txt").write_text("Sales rose from 40 to 50.")
    (tmp_path / "draft.txt").write_text('Sales rose 25%, "a very good year indeed".')
    given = ("--source", "source.txt", "--draft", "draft.txt", "--critic", "none", "--max-iterations", 1)
    assert "? figures  ✗ quotations" in redraft("factcheck", *given).err
