"""`redraft sql`, tested here because it needs the databases."""

import json
import os
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from redraft.cli import main
from redraft.graphs.sql.recipe import create_sql_graph
from redraft.testing import ScriptedModel, verdict

QUERY = "SELECT name FROM customers WHERE id = 1"


@pytest.fixture
def redraft(monkeypatch, capsys, provider, tmp_path):
    (tmp_path / "draft.sql").write_text(QUERY)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        fixed = ["sql", "--model", "openai:any", "--critic", "none", "--draft", "draft.sql"]
        monkeypatch.setattr("sys.argv", ["redraft", *fixed, *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def test_the_sql_goes_to_stdout_and_its_explanation_and_preview_to_stderr(redraft, sqlite_path):
    code, out, err = redraft("Who is first?", "--db", sqlite_path)
    assert (code, out) == (0, f"{QUERY}\n")
    assert "Shows name from customers" in err
    assert "Ada" in err


def test_no_database_is_bad_input(redraft):
    code, _, err = redraft("Who is first?")
    assert code == 2
    assert "--db" in err


def test_each_row_of_a_batch_has_its_own_database_and_no_password_is_kept(redraft, sqlite_path, postgres):
    targets = [str(sqlite_path), postgres.url(password="hunter2"), postgres.url(), "missing.db"]
    Path("rows.jsonl").write_text("\n".join(json.dumps({"task": "Who?", "database": t}) for t in targets))
    _, out, err = redraft("--batch", "rows.jsonl", "--json")
    statuses = [json.loads(line)["status"] for line in out.splitlines()]
    assert statuses == ["verified", "unverified", "verified", "unverified"]
    stored = "".join(str(f.read_bytes()) for f in Path(os.environ["REDRAFT_HOME"]).rglob("*") if f.is_file())
    assert not [secret for secret in (postgres.password, "hunter2") if secret in out + err + stored]


def test_the_password_reaches_no_prompt_report_or_checkpoint(postgres):
    model, saver = ScriptedModel([QUERY, verdict()]), InMemorySaver()
    graph = create_sql_graph(model, database=postgres.url(), checkpointer=saver)
    result = graph.invoke({"task": "Who?"}, {"configurable": {"thread_id": "1"}})
    assert result["reflection"]["status"] == "verified"
    assert postgres.password not in str([result, model.requests, list(saver.list(None))])


def test_export_writes_the_rows(redraft, sqlite_path):
    code, *_ = redraft("Who is first?", "--db", sqlite_path, "--export", "first.csv")
    assert (code, Path("first.csv").read_text()) == (0, "name\nAda\n")


def test_a_thread_gives_the_next_question_the_last_query(monkeypatch, provider, sqlite_path):
    model = ScriptedModel([QUERY])
    monkeypatch.setattr(
        "redraft.graphs.sql.recipe.create_sql_graph", lambda _, **options: create_sql_graph(model, **options)
    )
    for task in ("Who is first?", "And their country?"):
        options = ["--model", "openai:any", "--critic", "none", "--db", str(sqlite_path), "--thread", "mine"]
        monkeypatch.setattr("sys.argv", ["redraft", "sql", task, *options])
        with pytest.raises(SystemExit, match="0"):
            main()
    assert all(text in model.requests[1][-1].text for text in ("Who is first?", QUERY, "And their country?"))
