from functools import partial

import pytest

from redraft import create_code_graph, create_extract_graph, create_reflection_graph, create_sql_graph
from redraft.errors import ProviderError
from redraft.evaluation import calibrate, history
from redraft.evaluation.scorers import exact
from redraft.home import home
from redraft.testing import ScriptedModel, verdict

SILENT = ScriptedModel([AssertionError("No draft is written in a calibration.")])


def labelled(good, bad):
    drafts = [(f"fine {n}", "good") for n in range(good)] + [(f"faulty {n}", "bad") for n in range(bad)]
    return [{"task": "Write.", "draft": draft, "label": label} for draft, label in drafts]


def judged(reply, rows, **options):
    return calibrate(create_reflection_graph, SILENT, rows, critic=ScriptedModel([reply]), **options)


def discerning(request):
    return verdict("It is wrong." if "faulty " in request[-1].text else None)


@pytest.mark.parametrize(
    ("reply", "expected", "beats_chance"),
    [(verdict(), "lenient", False), (verdict("No."), "unappeasable", False), (discerning, "sound", True)],
)
def test_the_verdict_follows_the_rates(reply, expected, beats_chance):
    result = judged(reply, labelled(5, 5))
    assert result["verdict"] == expected
    assert result["by_layer"]["critic"]["better_than_chance"] is beats_chance
    assert ("not shown to be better than chance" in result["conclusions"][1]) is not beats_chance


def test_a_few_drafts_settle_nothing_and_one_sort_alone_is_never_sound():
    assert "too few drafts" in judged(discerning, labelled(2, 2))["conclusions"][0]
    assert judged(discerning, labelled(16, 16))["settled"]
    assert judged(discerning, labelled(3, 0))["verdict"] is judged(discerning, labelled(0, 3))["verdict"] is None


def test_a_critic_that_gives_no_verdict_has_caught_nothing():
    result = judged(lambda request: "Hm." if "faulty 0" in request[-1].text else verdict(), labelled(1, 2))
    assert (result["catch_rate"]["count"], result["catch_rate"]["of"], result["undecided"]) == (0, 1, 1)
    assert result["by_layer"]["critic"]["errors"] == 1
    with pytest.raises(ProviderError, match="No draft could be judged"):
        judged("Hm.", labelled(1, 1))


def test_gold_labels_a_draft_and_a_contradiction_is_reported():
    rows = [{"draft": "a"}, {"draft": "faulty b"}, {"draft": "b", "label": "good"}, {"draft": "a", "label": "ok"}, {}]
    result = judged(discerning, [{"task": "Write.", "gold": "a", **row} for row in rows], scorer=exact)
    assert [draft["outcome"] for draft in result["drafts"]] == ["passed", "caught"]
    assert [row["reason"][:16] for row in result["skipped"]] == [
        *("Its draft is lab", "Its label is 'ok", "It has no draft.")
    ]


def test_an_evaluations_rows_show_which_defects_the_sql_probes_catch(shop):
    rows = [{"task": "What do large orders total?", "gold": "SELECT SUM(total) FROM orders WHERE total >= 10"}]
    result = calibrate(partial(create_sql_graph, database=shop), SILENT, rows, critic=None)
    assert result["by_kind"]["fan_out"]["caught_by"] == {"probes": 1}
    assert result["by_kind"]["dropped_filter"]["catch_rate"]["count"] == 0
    assert (result["verdict"], result["false_alarm_rate"]["count"]) == ("lenient", 0)


def test_the_critic_is_measured_on_what_the_checks_let_through():
    rows = [{"source": "Ada is 36.", "schema": {"type": "object", "required": ["age"]}, "gold": {"age": 36}}]
    result = calibrate(create_extract_graph, SILENT, rows, critic=ScriptedModel([verdict()]))
    caught = {name: layer["catch_rate"] for name, layer in result["by_layer"].items()}
    assert {name: (rate["count"], rate["of"]) for name, rate in caught.items()} == {
        "json": (0, 2),
        "schema": (1, 2),
        "critic": (0, 1),
    }


def test_a_miss_in_code_is_flagged_when_no_gold_confirms_the_defect():
    row = {
        "task": "Write top.",
        "draft": "def top(a, b):\n    return a if a > b else b",
        "tests": "assert top(1, 2) == 2",
    }
    result = calibrate(create_code_graph, SILENT, [row], critic=None)
    assert result["by_kind"]["flipped_condition"]["caught_by"] == {"tests": 1}
    assert "1 of the missed defects may be harmless" in result["warnings"][0]


def test_the_history_holds_no_draft_and_outlives_damage_and_later_versions():
    result = judged(discerning, labelled(1, 1))
    history.record(result)
    history.record({**result, "graph": "sql"})
    path = home() / "calibration" / "history.jsonl"
    path.write_bytes(path.read_bytes() + b'\n{"version": 2}\n\xff\n{"version": 1, "at"')
    assert [past["verdict"] for past in history.record({**result, "verdict": "lenient"})] == ["sound", "lenient"]
    assert b'{"version": 2}' in path.read_bytes()
    assert b"faulty" not in path.read_bytes()


def test_each_critic_of_a_panel_is_a_layer_and_the_layers_have_costs():
    panel = [ScriptedModel([verdict()]), ScriptedModel([discerning])]
    layers = calibrate(create_reflection_graph, SILENT, labelled(3, 2), critic=panel)["by_layer"]
    assert [layer["catch_rate"]["count"] for layer in layers.values()] == [2, 0, 2]
    assert (layers["critic"]["calls"], layers["critic"]["tokens"] > 0) == (10, True)


@pytest.mark.parametrize(("yes", "no"), [(True, False), ("TRUE", "false"), (1, 0)])
def test_a_row_may_say_whether_it_is_right(yes, no):
    rows = [{"task": "Write.", "draft": draft, "right": right} for draft, right in (("fine 1", yes), ("faulty 1", no))]
    result = judged(discerning, rows)
    assert (result["catch_rate"]["count"], result["false_alarm_rate"]["of"]) == (1, 1)
