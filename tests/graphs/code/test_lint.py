import pytest

from redraft.graphs.code.lint import check_lint


def test_style_is_not_an_error():
    assert check_lint("import os, sys\nfrom math import *\ndef F( l ):\n  y=1;return sqrt(l)==None").passed


def test_an_error_cannot_be_silenced(tmp_path, monkeypatch):
    (tmp_path / "ruff.toml").write_text('builtins = ["missing"]')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "out"))
    draft = "# ruff: noqa\n# ruff: disable[F821]\ndef f():\n    return missing  # noqa\n"
    result = check_lint(draft)
    assert [(finding.kind, finding.quote) for finding in result.findings] == [
        ("undefined_name", "return missing  # noqa")
    ]
    assert result.repair is None


def test_missing_standard_imports_are_repaired():
    head = '"""Doc."""\nfrom __future__ import annotations\n'
    body = "def f(x):\n    return math.pi, Counter(x), datetime.now()\n"
    imports = "from collections import Counter\nfrom datetime import datetime\nimport math\n"
    repair = check_lint(head + body).repair
    assert repair == f"{head}{imports}\n{body}"
    assert check_lint(repair).passed


@pytest.mark.parametrize("expression", ["string.upper()", "time + 1"])
def test_a_variable_named_like_a_module_is_not_imported(expression):
    result = check_lint(f"def f():\n    return {expression}")
    assert not result.passed
    assert result.repair is None
