"""The embedded engine, on a real model. Its first run downloads 270 MB."""

import asyncio
import logging
from pathlib import Path

import pytest

from redraft import create_code_graph, create_reflection_graph
from redraft.models.local import weights
from tests.invariants import assert_sound

MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def modest_engine(monkeypatch):
    # One thread, because llama.cpp's threads spin on each other while other tests hold the cores.
    monkeypatch.setenv("REDRAFT_LOCAL_THREADS", "1")
    monkeypatch.setenv("REDRAFT_LOCAL_REPLY_TOKENS", "400")


def test_the_code_loop_runs_on_a_real_model():
    graph = create_code_graph(MODEL, max_iterations=2)
    inputs = {"task": "Write add(a, b), which returns the sum.", "tests": "assert add(2, 3) == 5"}
    report = graph.invoke(inputs)["reflection"]

    assert_sound(report, max_iterations=2)
    assert (report["error"], report["models"]) == (None, {"producer": "local:SmolLM2-135M-Instruct-Q4_0"})
    assert (report["usage"]["output_tokens"] > 0, report["usage"]["cost"]) == (True, 0)
    assert "def add" in report["output"]
    assert "```" not in report["output"]


@pytest.mark.parametrize(
    ("options", "judged"),
    [({}, False), ({"critic": MODEL}, True), ({"criteria": ["It is short."]}, True), ({"tests": None}, True)],
)
def test_tested_code_goes_without_the_embedded_critic_unless_it_is_asked_for(options, judged):
    graph = create_code_graph(MODEL, **{"tests": "assert f()", "max_iterations": 1, **options})
    report = graph.invoke({"task": "Write f.", "draft": "def f(:"})["reflection"]
    assert ("critic" in [check["name"] for check in report["checks"]]) == judged
    assert any("objective checks alone" in warning for warning in report["warnings"]) != judged


def test_a_tiny_critic_is_held_to_the_schema():
    graph = create_reflection_graph(MODEL, criteria=["It is polite.", "It is short."], max_iterations=1)
    report = asyncio.run(graph.ainvoke({"task": "Greet a guest.", "draft": "Welcome!"}))["reflection"]

    assert_sound(report, max_iterations=1)
    assert (report["error"], len(report["iterations"][0]["rulings"])) == (None, 2)
    assert bool(report["warnings"]) == (report["status"] == "verified")


def test_a_prompt_beyond_the_window_is_an_error_and_keeps_the_draft():
    report = create_reflection_graph(MODEL).invoke({"task": "t", "draft": "word " * 9000})["reflection"]
    assert (report["stop_reason"], report["best_iteration"]) == ("error", 1)
    assert "context size" in report["error"]


def test_the_fallback_is_announced_in_one_line(monkeypatch, caplog):
    def refuse(name):
        raise OSError("403")

    monkeypatch.setattr(weights, "_downloaded", refuse)
    monkeypatch.setattr(weights, "_converted", Path)
    with caplog.at_level(logging.WARNING):
        assert weights.locate("") == Path(weights.FALLBACK)
    assert ["using SmolLM2-1.7B-Instruct" in message for message in caplog.messages] == [True]
