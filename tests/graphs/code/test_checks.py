import pytest

from redraft.checks.sandbox import Sandbox
from redraft.graphs.code.checks import advisory_tests, code_checks

WRONG = "def double(x):\n    return x + 2\n"


def checks(task="Double it.", tests=None, hidden_tests=None):
    built = code_checks(task=task, tests=tests, hidden_tests=hidden_tests, sandbox=Sandbox())
    return {check.name: check for check in built}


def test_layers_come_cheapest_first_and_only_when_there_is_something_to_run():
    assert list(checks()) == ["syntax", "lint"]
    every = checks(tests="assert f()", hidden_tests="assert f()")
    assert list(every) == ["syntax", "lint", "tests", "hidden_tests"]
    assert [name for name, check in every.items() if check.gate] == ["syntax"]


def test_findings_are_bounded_but_every_test_counts():
    result = checks(tests="for x in range(10): assert double(x) == 2 * x")["tests"].run(WRONG)
    assert len(result.findings) == 3
    assert result.findings[-1].issue.endswith("(6 more failed too.)")
    assert (result.share, result.details) == (0.1, {"tests": {"passed": 1, "total": 10}})


@pytest.mark.parametrize(
    ("draft", "issue"),
    [
        (WRONG, "1 of 2 hidden tests failed."),
        ("def double(x):\n    print(x)\n    raise ValueError(x)", "2 of 2 hidden tests failed."),
    ],
)
def test_hidden_tests_give_away_only_a_count(draft, issue):
    result = checks(hidden_tests="assert double(2) == 4\nassert double(31337) == 62674")["hidden_tests"].run(draft)
    assert [finding.issue for finding in result.findings] == [issue]
    assert "31337" not in repr(result)
    assert "double" not in repr(result)


def test_a_draft_cannot_read_the_tests_from_disk():
    draft = "import pathlib\ndef files():\n    return [p.read_text() for p in pathlib.Path().rglob('*.*')]"
    tests = "assert files() and not any('31337' in text for text in files())"
    assert all(checks(tests=tests, hidden_tests=tests)[name].run(draft).passed for name in ("tests", "hidden_tests"))


def test_doctests_in_the_task_are_the_tests_when_none_are_given():
    task = """Write `halves`.
    >>> word = "ab"
    >>> halves(word)
    ["a","b"]
    >>> print(*halves("abcd"), sep="\\n")
    ab
    cd
    >>> halves("")
    Traceback (most recent call last):
      ...
    ValueError: empty
    """
    draft = "def halves(s):\n    if not s:\n        raise ValueError('empty')\n    return [s[:N], s[N:]]"
    check = checks(task)["tests"]
    assert check.run(draft.replace("N", "len(s) // 2")).passed
    [finding] = check.run(draft.replace("N", "1")).findings
    assert finding.issue.endswith("expected ab cd, got a bcd")


@pytest.mark.parametrize(("verb", "passes"), [("Return", False), ("Print", True)])
def test_a_printed_value_satisfies_a_doctest_only_if_the_task_asks_for_printing(verb, passes):
    check = checks(f"{verb} twice x.\n>>> double(3)\n6")["tests"]
    assert check.run("def double(x):\n    print(2 * x)").passed is passes


@pytest.mark.parametrize("tests", ["assert double(3) == 6", "assert (", ""])
def test_tests_that_a_model_wrote_only_advise(tests):
    result = advisory_tests(tests, Sandbox()).run(WRONG)
    assert [finding.severity for finding in result.findings] == ["advisory"]
    assert result.share is None
