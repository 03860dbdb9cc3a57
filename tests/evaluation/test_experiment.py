import json
import re

import pytest
from langchain_core.runnables import RunnableLambda

from redraft import InputError, create_code_graph, create_reason_graph, create_reflection_graph
from redraft.errors import ProviderError
from redraft.evaluation import evaluate
from redraft.evaluation.scorers import exact
from redraft.testing import ScriptedModel, verdict


def quiet(draft):
    return f"{draft} has capitals." if draft != draft.lower() else None


def writer(**fields):
    """A task lists its drafts, as in `<<A b>>`. Each call for that task gets the next."""
    calls = {}

    def reply(request):
        if "Criteria:\n" in request[-1].text:
            return verdict()
        script = re.search(r"<<(.*)>>", request[1].text)[1]
        calls[script] = calls.get(script, 0) + 1
        draft = script.split()[: calls[script]][-1]
        return RuntimeError("The provider is down.") if draft == "down" else draft

    return ScriptedModel([reply], **fields)


def measure(*cases, model=None, **options):
    rows = [{"task": f"<<{drafts}>>", "gold": gold} for drafts, gold in cases]
    options = {"checks": [quiet], "critic": None, "scorer": exact, **options}
    return evaluate(create_reflection_graph, model or writer(), rows, **options)


def test_flips_and_false_verifieds_are_counted():
    result = measure(("a", "a"), ("X b", "b"), ("C y", "c"), ("z", "d"), ("P Q e", "e"), ("F G H", "f"))
    counts = ("cases", "first_correct", "final_correct", "verified", "false_verified")
    assert [result[name] for name in counts] == [6, 3, 4, 5, 2]
    assert (result["wrong_to_right"], result["right_to_wrong"]) == (2, 1)
    # The last case ends on a wrong draft, but the right one is what comes back.
    assert [lap["accuracy"]["count"] for lap in result["by_lap"]] == [3, 3, 4]
    assert [lap["running"] for lap in result["by_lap"]] == [6, 4, 2]
    assert result["by_lap"][-1]["tokens"] == result["per_case"]["tokens"]["value"]
    assert "within noise" in result["conclusions"][0]
    assert json.loads(json.dumps(result)) == result


def test_a_clear_gain_is_said_to_be_one_and_idle_laps_lower_the_cap():
    result = measure(*((f"X a{n}", f"a{n}") for n in range(8)), ("P Q R", "never"))
    assert "The gain is beyond noise" in result["conclusions"][0]
    assert (len(result["by_lap"]), result["recommended_max_iterations"]) == (3, 2)


def test_the_gold_reaches_no_model_and_no_check():
    model, seen = writer(), []
    measure(("X y", "secret"), model=model, critic=model, checks=[quiet, lambda draft, inputs: seen.append(inputs)])
    assert len(model.requests) == 3
    assert seen
    assert "secret" not in str([model.requests, seen])


def test_strategies_share_the_first_draft_and_are_each_charged_for_it():
    model = writer()
    result = measure(("X a", "a"), ("b", "b"), model=model, compare=["all"])
    rivals = result["strategies"]
    assert list(rivals) == ["single", "one-revision", "self", "resample", "revise"]
    assert {rival["first_correct"] for rival in rivals.values()} == {1}
    assert (rivals["single"]["final_correct"], rivals["single"]["verified"]) == (1, 0)
    assert rivals["single"]["per_case"]["tokens"]["value"] == result["by_lap"][0]["tokens"]
    assert rivals["single"]["lead"]["accuracy"]["wins"] == 1
    assert rivals["self"]["lead"]["tokens"]["value"] < 0 == rivals["revise"]["lead"]["tokens"]["value"]
    assert sum("<<b>>" in request[-1].text for request in model.requests) == 1


def test_resamples_differ_though_their_prompts_do_not():
    model = writer()
    result = measure(("X Y a", "a"), model=model, strategy="fresh")
    assert model.requests[0] == model.requests[1] == model.requests[2]
    assert result["final_correct"] == 1


def test_a_strategy_that_the_graph_refuses_is_left_out_with_a_warning():
    model = ScriptedModel(["2 + 2 = 4\nAnswer: 4"])
    result = evaluate(create_reason_graph, model, [{"task": "2 + 2?", "gold": 4}], critic=None, compare=["single"])
    assert (result["final_correct"], result["strategies"]) == (1, {})
    assert "single was left out" in result["warnings"][0]


def test_replayed_replies_keep_their_tokens_and_their_time(tmp_path):
    model, cache = writer(latency=0.2), tmp_path / "replies.sqlite"
    first, again = (measure(("X a", "a"), model=model, cache=cache) for _ in range(2))
    assert len(model.requests) == 2
    assert again["replies"] == {"asked": 0, "replayed": 2}
    assert again["per_case"]["tokens"] == first["per_case"]["tokens"]
    assert again["per_case"]["seconds"]["value"] >= 0.4
    assert measure(("X a", "a"), model=model, cache=cache, time_budget=0.15)["stop_reasons"] == {"time_budget": 1}


def test_an_agent_is_run_and_not_cached():
    result = measure(("a", "a"), model=RunnableLambda(lambda _: "a"))
    assert (result["final_correct"], result["replies"]["asked"]) == (1, 0)


def test_a_row_that_cannot_be_scored_is_reported_and_not_counted():
    result = measure(("a", "a"), ("b", None), ("down", "c"), ("X down", "d"))
    assert (result["cases"], result["final_correct"]) == (2, 1)
    assert [(row["row"], row["reason"][-21:]) for row in result["skipped"]] == [
        (2, "ld. Add the key gold."),
        (3, "The provider is down."),
    ]
    assert "2 of 4 rows could not be scored" in result["warnings"][0]
    assert "1 of the runs ended in an error" in result["warnings"][1]


def test_repeated_rows_are_pointed_out():
    assert "repeat" in measure(("a", "a"), ("a", "a"))["warnings"][0]


def test_with_no_usable_row_there_are_no_figures():
    with pytest.raises(ProviderError, match="provider is down"):
        measure(("down", "a"))
    with pytest.raises(InputError, match="no cases"):
        measure()
    with pytest.raises(InputError, match="no scorer of its own"):
        measure(("a", "a"), scorer=None)
    with pytest.raises(InputError, match="'best' is not a strategy"):
        measure(("a", "a"), compare=["best"])


def test_code_is_scored_by_gold_tests_that_must_test_something():
    model = ScriptedModel(["def double(n):\n    return n + 2"])
    case = {"task": "Write double(n).", "tests": "assert double(2) == 4"}
    golds = [["assert double(2) == 4", "assert double(3) == 6"], "assert double(2) == 4", "assert 1 + 1 == 2", "if"]
    result = evaluate(create_code_graph, model, [{**case, "gold": gold} for gold in golds], critic=None)
    assert [result[name] for name in ("cases", "verified", "false_verified")] == [2, 2, 1]
    assert [row["row"] for row in result["skipped"]] == [3, 4]
