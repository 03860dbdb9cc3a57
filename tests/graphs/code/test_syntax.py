import pytest

from redraft.errors import InputError
from redraft.graphs.code.syntax import check_syntax, parse_tests


@pytest.mark.parametrize(
    "draft", ["def f(:", "return 1", "x = '\0'", "Here is the code you asked for", "-" * 9999 + "1"]
)
def test_what_python_cannot_compile_is_blocked(draft):
    assert [finding.kind for finding in check_syntax(draft).findings] == ["syntax_error"]


@pytest.mark.parametrize(
    "draft",
    [
        "",
        "...",
        "# TODO",
        "import os\ndef f():\n    'Doc.'\n    pass",
        "def f():\n    raise NotImplementedError()",
    ],
)
def test_a_placeholder_is_blocked(draft):
    assert [finding.kind for finding in check_syntax(draft).findings] == ["placeholder"]


@pytest.mark.parametrize(
    "draft", ["\ufeffx = '\\d'\r\n", "class Missing(KeyError): ...", "def hook(): ...\ndef f(): return 1"]
)
def test_real_code_passes(draft):
    assert check_syntax(draft).passed


def test_tests_that_do_not_parse_are_bad_input():
    with pytest.raises(InputError, match=r"^tests\.py line 2 is not valid Python: "):
        parse_tests("assert f(1)\nassert f(2) ==", "tests.py")


@pytest.mark.parametrize(
    ("rest", "doubted"),
    [
        ("def g():\n    'Doc.'", True),
        ("def other():\n    raise NotImplementedError", True),
        ("class A:\n    def g(self): ...", True),
        ("def noop(): pass", False),
        ("def g(): ...\ndef g(): return 2", False),
        ("class A(Protocol):\n    def g(self): ...", False),
        ("class A:\n    def g(self): ...\nclass B(A):\n    def g(self): return 2", False),
    ],
)
def test_a_function_with_no_body_is_a_suspicion_unless_it_is_meant_so(rest, doubted):
    findings = check_syntax(f"def f(): return 1\n{rest}", "Write f and g.").findings
    assert [finding.suspicion for finding in findings] == [True] * doubted
