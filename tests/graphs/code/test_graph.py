import json

import pytest
from langchain_core.messages import AIMessage

from redraft import InputError, create_code_graph
from redraft.testing import ScriptedModel, verdict

TESTS = "assert double(2) == 4"
RIGHT, SPECIAL = "def double(x):\n    return 2 * x", "def double(x):\n    return 4"


def run(model, task="Write double(x).", critic=None, **inputs):
    return create_code_graph(model, critic=critic).invoke({"task": task, **inputs})["reflection"]


def test_a_failure_tells_the_producer_the_test_and_both_values():
    model = ScriptedModel(["```python\ndef double(x):\n    return x\n```", f"Fixed.\n```python\n{RIGHT}\n```"])
    report = run(model, tests=TESTS, critic=ScriptedModel([verdict()]))
    assert (report["status"], report["output"], report["iterations"][1]["notes"]) == ("verified", RIGHT, "Fixed.")
    assert [check["name"] for check in report["checks"]] == ["syntax", "lint", "tests", "critic"]
    assert "`assert double(2) == 4` failed: expected 4, got 2" in model.requests[1][-1].text


def test_hidden_tests_catch_a_special_case_and_reach_no_model_or_report():
    model = ScriptedModel([SPECIAL, RIGHT, verdict()])
    report = run(model, critic=model, tests=TESTS, hidden_tests="assert double(61725) == 123450")
    assert (report["status"], report["best_iteration"]) == ("verified", 2)
    seen = json.dumps([report["iterations"][0]["findings"], [m.text for request in model.requests for m in request]])
    assert ("1 of 1 hidden tests failed" in seen, "61725" in seen) == (True, False)


def test_doctests_in_the_task_stand_in_for_tests():
    assert run(ScriptedModel([SPECIAL, RIGHT]), task="Write double.\n>>> double(5)\n10")["best_iteration"] == 2


def test_a_missing_import_is_repaired_with_no_second_call():
    report = run(ScriptedModel(["def double(x):\n    return math.prod([2, x])"]), tests=TESTS)
    assert (report["status"], report["usage"]["calls"]) == ("verified", 1)


def test_tests_that_a_model_wrote_only_advise():
    report = run(ScriptedModel([RIGHT]), tests=TESTS, advisory_tests="assert double(1) == 3")
    assert (report["status"], report["findings"][0]["severity"]) == ("verified", "advisory")


def test_a_critic_alone_verifies_with_a_warning_that_nothing_ran():
    assert "none ran" in run(ScriptedModel([RIGHT]), critic=ScriptedModel([verdict()]))["warnings"][0]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "Nothing would show"),
        ({"advisory_tests": TESTS}, "Nothing would show"),
        ({"tests": "assert ("}, "tests line 1 is not valid Python"),
        ({"tests": TESTS, "hidden_tests": "\nassert ("}, "hidden_tests line 2"),
    ],
)
def test_a_run_that_could_prove_nothing_is_refused_before_any_call(inputs, message):
    model = ScriptedModel([RIGHT])
    with pytest.raises(InputError, match=message):
        run(model, **inputs)
    assert model.requests == []


def test_the_critic_sees_the_tests_and_what_it_finds_by_running_the_draft_reaches_the_producer():
    call = AIMessage("", tool_calls=[{"name": "run_draft", "args": {"code": "double(21)"}, "id": "1"}])
    model, critic = ScriptedModel([SPECIAL, RIGHT]), ScriptedModel([call, verdict("It is constant."), verdict()])
    assert run(model, tests=TESTS, critic=critic)["best_iteration"] == 2
    assert TESTS in critic.requests[0][-1].text
    assert ">>> double(21)\n4" in model.requests[1][-1].text


def test_a_second_solution_stops_a_draft_that_only_fits_the_tests():
    graph = create_code_graph(ScriptedModel([SPECIAL, RIGHT]), critic=None, second_opinion=ScriptedModel([RIGHT]))
    report = graph.invoke({"task": "Write double(x).", "tests": TESTS})["reflection"]
    assert (report["status"], report["output"]) == ("verified", RIGHT)
    assert "`double(1)`, the draft gives 4 and the other gives 2" in report["iterations"][0]["findings"][0]["issue"]


@pytest.mark.parametrize("rest", ["def halve(x):\n    ...", "def halve(x): pass", "# rest of the file unchanged"])
def test_with_no_critic_a_draft_that_leaves_out_a_requested_function_is_not_verified(rest):
    graph = create_code_graph(ScriptedModel([f"{RIGHT}\n{rest}"]), critic=None, max_iterations=1)
    report = graph.invoke({"task": "Write double(x) and halve(x).", "tests": TESTS})["reflection"]
    assert (report["status"], [finding["suspicion"] for finding in report["findings"]]) == ("unverified", [True])


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        (f"import freezeray\n{TESTS}", "imports freezeray, which is not installed"),
        (f"from freezeray import stop\nfrom mine import double\n{TESTS}", "imports freezeray"),
        (f"from mine import double\ndef test_a(tmp_path, mocker):\n    {TESTS}", "uses the fixture mocker"),
    ],
)
def test_a_missing_package_or_fixture_is_refused_before_any_call(tests, message):
    model = ScriptedModel([RIGHT])
    with pytest.raises(InputError, match=message):
        run(model, tests=tests)
    assert model.requests == []


def test_modules_that_stand_for_the_draft_and_fixtures_that_exist_are_not_missing():
    tests = """
import calc, pytest
from solution import double
try:
    import freezeray
except ImportError:
    pass
@pytest.fixture
def two(tmp_path):
    return 2
@pytest.mark.parametrize("expected", [4])
def test_a(two, expected):
    assert calc.double(two) == double(two) == expected
"""
    assert run(ScriptedModel([RIGHT]), tests=tests)["status"] == "verified"
