import pytest

from redraft import InputError
from redraft.checks import tool_use


def call(name, result="ok", failed=False, **args):
    return {"name": name, "args": args, "result": result, "failed": failed}


def review(*calls, **options):
    result = tool_use(**options).run("draft", list(calls))
    return result, result.details["tool_use"]


def test_waste_advises_and_lowers_the_efficiency():
    result, details = review(call("find", failed=True, q=0), call("find", q=1), call("find", q=1), call("read"))
    assert result.passed
    assert [row["verdict"] for row in details["calls"]] == ["failed_call", "useful", "redundant_call", "useful"]
    assert details["efficiency"] == 0.5
    assert details["better_sequence"] == ['find({"q": 1})', "read({})"]


def test_waste_blocks_under_the_least_efficiency():
    assert not review(call("find"), call("find"), min_efficiency=0.6)[0].passed


def test_polling_is_not_redundant():
    assert review(call("status", "pending"), call("status", "done"))[1]["efficiency"] == 1


@pytest.mark.parametrize("failure", [call("pay", failed=True), call("pay", "Error: declined")])
def test_a_failure_that_was_never_made_good_blocks(failure):
    assert not review(call("pay", n=1), failure)[0].passed


def test_a_call_out_of_order_blocks_and_is_moved_in_the_better_sequence():
    result, details = review(call("pay", n=1), call("quote"), order=["quote", "pay"])
    assert not result.passed
    assert details["better_sequence"] == ["quote({})", 'pay({"n": 1})']


def test_a_barred_or_missing_tool_blocks():
    result, details = review(call("delete"), allowed=["find"], required=["find"])
    assert [finding.kind for finding in result.findings] == ["wrong_call", "missing_call"]
    assert details["better_sequence"] == ["find(...)"]


def test_the_critic_is_told_what_code_made_of_each_call():
    evidence = review(call("find"), call("find"))[0].evidence
    assert evidence.splitlines() == ["Tool call 1: find({}): useful", "Tool call 2: find({}): redundant_call"]


@pytest.mark.parametrize("options", [{"required": "find"}, {"min_efficiency": 2}, {"allowed": [], "required": ["a"]}])
def test_contradictory_options_are_refused(options):
    with pytest.raises(InputError):
        tool_use(**options)
