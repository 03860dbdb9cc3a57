from typer.testing import CliRunner

from redraft.cli.app import app


def test_a_draft_is_audited_against_a_windows_file_with_no_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_bytes("1. Zoë shall pay €5.\r\n2. Notice is thirty days.\r\n".encode("cp1252"))
    (tmp_path / "draft.md").write_text("[1] Zoë pays €5.", encoding="utf-16")
    command = "summary --source terms.txt --draft draft.md --critic none --max-iterations 1"
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, result.stdout) == (1, "[1] Zoë pays €5.\n")
    assert "2 clauses, 1 at fault\n  [2] missing clause" in result.stderr
