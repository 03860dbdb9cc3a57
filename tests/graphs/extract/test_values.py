import json

import pytest

from redraft import create_extract_graph
from redraft.graphs.extract.values import check_values, difference
from redraft.testing import ScriptedModel, verdict

INVOICE = "Subtotal 3.295,00 VAT 626,05 TOTAL 3.921,05"
RIGHT, SLIP = ({"subtotal": 3295.0, "tax": 626.05, "total": total} for total in (3921.05, 3912.05))


def run(drafts, **options):
    model = ScriptedModel([json.dumps(draft) for draft in drafts])
    graph = create_extract_graph(model, schema={"type": "object"}, max_iterations=len(drafts), **options)
    return graph.invoke({"source": INVOICE})["reflection"]


def test_values_that_the_source_lacks_are_pointed_out_and_only_digits_are_doubted():
    found = check_values('{"a": "LISBON", "b": 1200.0, "c": ["Porto"], "d": 20}', "Lisbon, 1,200 euros")
    assert found.details["not_in_source"] == ['$.c[0]: "Porto"', "$.d: 20"]
    assert [(finding.subject, finding.suspicion) for finding in found.findings] == [("$.d", True)]
    assert "Porto" in found.evidence


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Total 1 234,50 EUR", 1234.5, 1234.05),
        ("Rs 1,23,450", 123450, 12345),
        ("CHF 1'234.50", 1234.5, 1234.05),
        ("Total 1,234.50", 1234.5, 234.5),
        ("qty,price\n5,100", 100, 10),
        ("a,12,7.5", 7.5, 75),
        ("VAT at 19%", 0.19, 0.91),
        ("It costs $12.50.", 1250, 1205),
        ("twelve chairs", 12, 20),
        ("Due 5 March 2024", "2024-03-05", "2024-05-03"),
        ("Fällig am 05.03.2024", "2024-03-05", "2024-03-06"),
        ("Rechnung vom 5. März 2024", "2024-03-05", "2024-03-06"),
        ("Signed 5 March 2024 at 2:30 pm", "2024-03-05T14:30:00", "2024-03-15T14:30:00"),
        ("Doors open at 2:30 pm", "14:30", "14:45"),
        ("Call (415) 555-0132", "4155550132", "4155550123"),
        ("Call (415) 555-0132", "+1 415 555 0132", "+1 415 555 0123"),
        ("Invoice INV-2041", "INV-2041", "INV-2014"),
    ],
)
def test_a_value_is_found_in_any_notation_and_a_slip_is_not(source, right, wrong):
    assert check_values(json.dumps([right]), source).passed
    assert not check_values(json.dumps([wrong]), source).passed


def test_with_no_critic_a_transposed_total_is_the_only_doubt():
    report = run([SLIP], critic=None)
    assert report["status"] == "unverified"
    assert [(finding["subject"], finding["suspicion"]) for finding in report["findings"]] == [("$.total", True)]


def test_the_critic_can_accept_a_value_that_was_worked_out():
    report = run([{**RIGHT, "rate": 19}], critic=ScriptedModel([verdict()]))
    assert report["status"] == "verified"
    assert "$.rate: 19" in report["caveats"][0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": "New  York", "b": 2.0}, {"b": 2, "a": "new york"}),
        ({"a": [1, 2], "b": None, "c": ""}, {"a": [2, 1], "d": []}),
    ],
)
def test_form_is_no_difference(one, other):
    assert difference(one, other) is None


@pytest.mark.parametrize(
    ("one", "other", "named"),
    [
        ({"a": 1}, {"a": True}, "$.a is 1 in the draft, and true"),
        ({"a": 0}, {}, "$.a is 0 in the draft, and absent"),
        ([{"n": "x", "q": 1}, {"n": "y", "q": 2}], [{"n": "y", "q": 3}, {"n": "x", "q": 1}], "$[1].q is 2"),
        ([1], [1, 1], "$[1] is absent"),
    ],
)
def test_a_difference_is_named_by_its_path(one, other, named):
    assert difference(one, other).startswith(named)


def test_a_second_opinion_catches_values_in_the_wrong_fields():
    swapped = {**RIGHT, "tax": RIGHT["total"], "total": RIGHT["tax"]}
    report = run([swapped, RIGHT], critic=None, second_opinion=ScriptedModel([json.dumps(RIGHT)]))
    assert "$.tax is 3921.05 in the draft, and 626.05" in report["iterations"][0]["findings"][0]["issue"]
    assert (report["status"], json.loads(report["output"])) == ("verified", RIGHT)
