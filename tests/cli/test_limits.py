"""Past a limit: one line, exit 2 and no call. Within one: nothing that a user wrote can hang a run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from redraft.checks import patterns
from redraft.files.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_FILE_BYTES, MAX_ROWS

RUNAWAY, BAIT = "^(a|aa)+$", "a" * 80 + "b"
ALONE = ("--critic", "none", "--max-iterations", 1)


def schema_of_depth(depth):
    return '{"type": "object", "default": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def assert_refused(run, provider, message):
    assert (run.code, run.out, run.err.count("\n"), provider.requests) == (2, "", 1, [])
    assert message in run.err


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["reflect", "t", "--source"], lambda: "x" * (MAX_CHARACTERS + 1), "over 5,000,000 characters"),
        (["reflect", "t", "--draft"], lambda: "x" * 2_000_001, "Shorten it to 2,000,000"),
        (["reflect", "--batch"], lambda: '{"task": "t"}\n' * (MAX_ROWS + 1), "over 100,000 rows"),
        (["extract", "t", "--schema"], lambda: schema_of_depth(MAX_DEPTH + 1), "nested over 100 deep"),
        (["extract", "t", "--schema"], lambda: schema_of_depth(300), "nested over 100 deep"),
        (["extract", "t", "--schema"], lambda: schema_of_depth(50_000), "nested too deeply"),
        (["code", "t", "--tests"], lambda: "assert " + "(" * 5000 + ")" * 5000, "too many nested"),
        (["marketing", "t", "--guidelines"], lambda: "- Be kind.\n" * 201, "201 rules"),
    ],
)
def test_a_file_past_a_limit_is_refused(redraft, provider, arguments, content, message):
    Path("given").write_text(content())
    assert_refused(redraft(*arguments, "given"), provider, message)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["t", "--max-iterations", 101], "--max-iterations is not valid: it should be less than or equal to 100"),
        (["t", "--candidates", 17], "--candidates is not valid"),
        (["t", "--concurrency", 257], "--concurrency"),
        (["t", "--pattern", "((a{999}){999}){999}"], "too many counted repeats"),
        (["t", "--pattern", "(" * 5000 + ")" * 5000], "not a regular expression"),
        (["caf\udce9"], "is not UTF-8"),
    ],
)
def test_an_option_past_a_limit_is_refused(redraft, provider, arguments, message):
    assert_refused(redraft("reflect", *arguments), provider, message)


@pytest.mark.parametrize(
    "arguments",
    [
        "reflect --source huge",
        "reflect --max-iterations 101",
        "reflect --draft long",
        "summary --source long",
        "factcheck --source long",
        "marketing --guidelines long",
        "sql --examples long",
        "code --tests long",
        "extract --schema deep",
    ],
)
def test_a_file_or_setting_past_a_limit_is_refused_before_the_slow_imports(tmp_path, arguments):
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", MAX_FILE_BYTES + 1)
    (tmp_path / "long").write_text("x" * (MAX_CHARACTERS + 1))
    (tmp_path / "deep").write_text(schema_of_depth(MAX_DEPTH + 1))
    command = [sys.executable, "-X", "importtime", "-m", "redraft", *arguments.split(), "t"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "redraft.cli" in run.stderr, "langchain_core" in run.stderr) == (2, True, False)


def test_a_schema_at_the_limit_of_nesting_runs(redraft, provider):
    provider.script = ["{}"]
    Path("schema.json").write_text(schema_of_depth(MAX_DEPTH))
    assert redraft("extract", "t", "--schema", "schema.json", *ALONE).code == 0


@pytest.mark.parametrize("depth", [300, 50_000])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_row_that_is_nested_too_deeply_fails_alone(redraft, provider, depth, as_text):
    provider.script = ["{}"]
    schemas = [json.dumps(text) if as_text else text for text in map(schema_of_depth, (depth, 2))]
    Path("rows.jsonl").write_text("\n".join(f'{{"task": "t", "schema": {schema}}}' for schema in schemas))
    run = redraft("extract", "--batch", "rows.jsonl", "--json", *ALONE)
    assert [json.loads(line)["stop_reason"] for line in run.out.splitlines()] == ["error", "passed"]


@pytest.mark.parametrize(
    ("arguments", "draft"),
    [
        (["reflect", "t", "--pattern", RUNAWAY], BAIT),
        (["reflect", "t", "--forbid", RUNAWAY], BAIT),
        (["marketing", "t", "--guidelines", "rules.yaml"], BAIT),
        (["extract", "t", "--schema", "schema.json"], f'"{BAIT}"'),
    ],
)
def test_a_runaway_pattern_is_cut_and_is_not_a_pass(redraft, provider, monkeypatch, arguments, draft):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    provider.script = [draft]
    Path("rules.yaml").write_text(f"banned_patterns:\n  - '{RUNAWAY}'")
    Path("schema.json").write_text(json.dumps({"type": "string", "pattern": RUNAWAY}))
    run = redraft(*arguments, *ALONE)
    assert (run.code, run.out, "Simplify it" in run.err) == (1, draft + "\n", True)


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("langchain_anthropic", "anthropic", ["reflect", "t", "--model", "anthropic:claude"]),
        ("langchain_ollama", "ollama", ["reflect", "t", "--critic", "ollama:llama3"]),
        ("xllamacpp", "local", ["reflect", "t", "--model", "local:absent.gguf"]),
        ("duckdb", "duckdb", ["sql", "t", "--db", "sales.csv"]),
        ("psycopg", "postgres", ["sql", "t", "--db", "postgresql:///shop?host=/absent"]),
    ],
)
def test_a_missing_extra_names_its_install_command(redraft, provider, monkeypatch, module, extra, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    Path("sales.csv").write_text("id\n1\n")
    assert_refused(redraft(*arguments), provider, f"pip install '.[{extra}]'")
