import json

import pytest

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
