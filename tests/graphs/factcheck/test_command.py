from typer.testing import CliRunner

from redraft.cli.app import app


def test_each_claims_verdict_is_shown_beside_the_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source.txt").write_text("It opened in 1932.")
    (tmp_path / "draft.txt").write_text("It opened in 1923.")
    command = "factcheck --source source.txt --draft draft.txt --critic none --max-iterations 1"
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, result.stdout) == (1, "It opened in 1923.\n")
    assert "unsupported: It opened in 1923." in result.stderr
