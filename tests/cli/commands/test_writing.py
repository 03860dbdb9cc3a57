import json

import docx
import pytest

from redraft.cli import main
from redraft.testing import verdict


@pytest.fixture
def redraft(provider, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(script, *arguments, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        provider.script = script
        monkeypatch.setattr("sys.argv", ["redraft", *arguments, "--model", "openai:any"])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_reflect_builds_its_checks_and_rubric_from_flags(redraft, provider):
    flags = ["--max-words", "9", "--pattern", r"\d", "--forbid", "TODO", "--section", "Why", "--long-form"]
    code, out, _ = redraft(
        ["TODO", "# Why\n1 cat", verdict()], "reflect", "Go.", *flags, "--check-command", "grep cat", "--json"
    )
    assert code == 0
    failed = [check["name"] for check in json.loads(out)["iterations"][0]["checks"] if check["outcome"] == "failed"]
    assert failed == ["pattern", "pattern_2", "sections", "command"]
    assert "Flow:" in json.dumps(provider.requests[-1])


def test_a_batch_row_cannot_bring_a_command(redraft, tmp_path):
    row = json.dumps({"task": "Go.", "check_command": "touch made", "checks": ["touch made"]})
    code, _, err = redraft(["Done.", verdict()], "reflect", "--batch", "rows.jsonl", rows_jsonl=row)
    assert (code, "ignoring" in err, (tmp_path / "made").exists()) == (0, True, False)


def test_marketing_reads_word_numbering_and_shows_the_exceptions(redraft):
    document = docx.Document()
    for rule in ("No claims.", "No shouting."):
        document.add_paragraph(rule, "List Number")
    document.save("rules.docx")
    script = ["BUY tea", verdict({2: "It shouts."}, quotes={2: "BUY"})]
    code, out, err = redraft(script, "marketing", "Ad.", "--guidelines", "rules.docx", "--max-iterations", "1")
    assert (code, out) == (1, "BUY tea\n")
    assert 'failed: rule 2: No shouting. <- "BUY"' in err


def test_extract_prints_the_json_alone(redraft):
    script = ["```json\n[1]\n```", verdict()]
    assert redraft(script, "extract", "List.", "--schema", "s.json", s_json='\ufeff{"type": "array"}')[:2] == (
        0,
        "[1]\n",
    )


@pytest.mark.parametrize("text", ["{", "[]", '{"type": "array", "type": "null"}'])
def test_a_bad_schema_file_is_named(redraft, text):
    code, _, err = redraft([""], "extract", "List.", "--schema", "s.json", s_json=text)
    assert (code, "s.json" in err) == (2, True)


def test_plan_takes_a_budget_and_constraints(redraft):
    code, _, err = redraft(["1. Shop (cost: 9)"], "plan", "Dinner.", "--budget", "5", "--constraint", "Vegan.")
    assert code == 1
    assert "failed: limits: budget: 5" in err and "not judged: constraint 2: Vegan." in err


def test_reason_shows_each_step_as_it_goes(redraft):
    code, out, err = redraft(["2 + 2 = 4", "Answer: 4"], "reason", "2+2?", "--critic", "none")
    assert (code, out) == (0, "Step 1: 2 + 2 = 4\nStep 2: Answer: 4\n")
    assert "step 1: 2 + 2 = 4" in err


@pytest.mark.parametrize(
    "history",
    [
        '[{"role": "user", "content": "No nuts."}]',
        "Role,Content\nUser,No nuts.",
        '{"messages": [{"role": "user", "content": "No nuts."}]}',
    ],
)
def test_chat_reads_its_history(redraft, provider, history):
    assert redraft(["Figs.", verdict()], "chat", "A snack?", "--history", "turns", turns=history)[:2] == (0, "Figs.\n")
    assert "user: No nuts." in json.dumps(provider.requests[-1])
