import pytest

from redraft import InputError, create_extract_graph, create_reason_graph
from redraft.evaluation.gold import judge
from redraft.evaluation.scorers import contains, exact
from redraft.graphs.compiled import loop_of
from redraft.testing import ScriptedModel

EXTRACT = loop_of(create_extract_graph(ScriptedModel(["-"]), schema={"type": "object"})).recipe
REASON = loop_of(create_reason_graph(ScriptedModel(["-"]))).recipe


@pytest.mark.parametrize(
    ("gold", "output", "right"),
    [
        ({"a": 1, "b": [2]}, '{"b": [2.0], "a": 1}', True),
        ('{"a": 1}', '{"a":1}', True),
        ({}, "{}", True),
        ({"a": 1}, '{"a": true}', False),
        ({"a": 1}, '{"a": 1, "b": null}', False),
        ({"a": [1, 2]}, '{"a": [2, 1]}', False),
        ({"a": 1}, '{"a": 1', False),
    ],
)
def test_json_is_compared_by_value(gold, output, right):
    assert judge(EXTRACT, {}, gold)(output) is right


def test_gold_that_breaks_the_schema_is_refused():
    with pytest.raises(InputError, match="does not meet the schema"):
        judge(EXTRACT, {}, "[1]")


@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [(1200, "$1,200.00", True), ("12", "12 or 13", False), (5, "-5", False), ("Paris", "paris.", True)],
)
def test_a_solution_is_scored_by_its_answer(gold, answer, right):
    assert judge(REASON, {}, gold)(f"It is {gold}.\nAnswer: {answer}") is right


def test_exact_ignores_layout_and_contains_wants_whole_words():
    assert exact(" New\nYork ", "new york")
    assert contains("Pay 30 euros in Paris.", [30, "paris"])
    assert not any(contains(text, 30) for text in ("300", "1.30", "30.5", "A30"))


@pytest.mark.parametrize("answer", [0.3, "too long", None])
def test_an_unclear_answer_from_a_scorer_is_neither_right_nor_wrong(answer):
    with pytest.raises(InputError, match="Return True or False"):
        judge(REASON, {}, "x", lambda output, gold: answer)("x")


def test_a_scorer_may_ask_for_the_inputs():
    assert judge(REASON, {"task": "ab"}, None, lambda output, gold, inputs: output in inputs["task"])("a")
