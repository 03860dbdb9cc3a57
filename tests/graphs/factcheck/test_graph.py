import pytest

from redraft.errors import InputError
from redraft.graphs.factcheck.recipe import create_factcheck_graph
from redraft.testing import ScriptedModel, verdict

SOURCE = "The bridge opened in 1932. It is made of steel. It has two spans of 250 metres each."
OPENED, STEEL = "The bridge opened in 1932", "It is made of steel"


def check(draft, *rulings, source=SOURCE, **options):
    critic = ScriptedModel(rulings or ["unused"])
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=critic, max_iterations=1, **options)
    return graph.invoke({"draft": draft, "source": source})["reflection"], critic


def verdicts(report):
    return [(claim["verdict"], claim["quote"]) for claim in report["details"]["claims"]]


def test_each_claim_is_accurate_inaccurate_or_unsupported():
    ruling = verdict({2: "It is steel.", 3: "No colour is given."}, quotes={1: OPENED, 2: STEEL, 3: "It is red"})
    report, _ = check("It dates from 1932. It is wooden. It is red.", ruling)
    assert verdicts(report) == [("accurate", OPENED), ("inaccurate", STEEL), ("unsupported", "")]
    assert report["details"]["claims"][1]["reasoning"] == "It is steel."
    assert report["status"] == "unverified"


def test_an_inaccurate_claim_is_revised_until_it_holds():
    writer = ScriptedModel(["It is wooden.", "It is steel."])
    critic = ScriptedModel([verdict("It is steel.", quotes={1: STEEL}), verdict(quotes={1: STEEL})])
    graph = create_factcheck_graph(writer, critic=critic, source=SOURCE)
    report = graph.invoke({"task": "What is it made of?"})["reflection"]
    assert (report["status"], report["output"], report["warnings"]) == ("verified", "It is steel.", [])
    assert "does what the task asks" in critic.requests[0][-1].text


@pytest.mark.parametrize("quote", ["", "It is painted red", "the", "The bridge is red"])
def test_a_pass_without_a_quote_from_the_source_is_not_a_pass(quote):
    report, _ = check("The bridge is red.", verdict(quotes={1: quote}))
    assert (report["status"], verdicts(report)[0][0]) == ("unverified", "unsupported")


def test_a_failed_claim_blocks_even_if_the_critic_calls_it_minor():
    report, _ = check("It is wooden.", verdict("It is steel.", blocking=False))
    assert report["status"] == "unverified"


def test_a_wrong_figure_is_caught_with_no_model():
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=None, source=SOURCE, max_iterations=1)
    report = graph.invoke({"draft": "It opened in 1923. It is steel."})["reflection"]
    assert verdicts(report) == [("unsupported", ""), ("not_judged", "")]
    assert (report["status"], report["usage"]["calls"]) == ("unverified", 0)


@pytest.mark.parametrize(("issues", "status"), [(None, "verified"), ({2: "It rose 20%."}, "unverified")])
def test_the_critic_rules_at_once_on_a_figure_that_may_be_derived(issues, status):
    source = "Ridership was 4.62 million, up from 3.85 million."
    report, critic = check("Ridership rose 20%.", verdict(issues, quotes={1: source}), source=source)
    assert (report["status"], len(critic.requests)) == (status, 1)
    assert verdicts(report)[0][0] == ("accurate" if status == "verified" else "unsupported")


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("The line carried 4.62 million passengers.", "The line carried about 4.6 million passengers."),
        ("The line cost $1,184 million.", "The line cost nearly $1.2 billion."),
        ("Sales rose in the third quarter.", "Sales rose in Q3."),
    ],
)
def test_a_figure_in_another_form_passes_with_no_critic(source, draft):
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=None, max_iterations=1)
    assert graph.invoke({"draft": draft, "source": source})["reflection"]["status"] == "verified"


def test_two_quotes_that_the_critic_joins_are_each_looked_up():
    quote = f"{OPENED} ... two spans of 250 metres"
    report, _ = check("Its two spans opened in 1932.", verdict(quotes={1: quote}))
    assert (report["status"], verdicts(report)) == ("verified", [("accurate", quote)])


def test_a_figure_worked_out_from_the_source_can_be_disputed():
    draft = "It is 500 metres long."
    writer = ScriptedModel([draft, f"{draft}\n<dispute>Two spans of 250.</dispute>"])
    critic = ScriptedModel([verdict(quotes={1: "two spans of 250 metres"})])
    report = create_factcheck_graph(writer, critic=critic).invoke({"task": "Length?", "source": SOURCE})["reflection"]
    assert (report["status"], verdicts(report)) == ("verified", [("accurate", "two spans of 250 metres")])


def test_a_heading_needs_no_quote_but_can_still_be_false():
    report, _ = check("# The bridge\nIt is steel.", verdict(quotes={2: STEEL}))
    assert (report["status"], verdicts(report)) == ("verified", [("accurate", STEEL)])
    report, _ = check("# A wooden bridge\nIt is steel.", verdict("Steel.", quotes={1: STEEL, 2: STEEL}))
    assert verdicts(report) == [("unsupported", ""), ("accurate", STEEL)]


def test_with_no_source_the_report_says_what_it_rests_on():
    ruling = verdict({2: "It is in France.", 3: "Unsupported: nobody knows."})
    report, _ = check("Rome is in Italy. Paris is in Spain. Bo likes tea.", ruling, source=None)
    assert [name for name, _ in verdicts(report)] == ["accurate", "inaccurate", "unsupported"]
    assert report["details"]["basis"] == "model_knowledge"
    assert "model's own knowledge" in report["warnings"][0]


def test_a_sentinel_pass_says_that_no_quote_was_confirmed():
    report, _ = check("It is steel.", "OK", verdict="sentinel")
    assert (report["status"], verdicts(report)) == ("verified", [("not_judged", "")])
    assert "no quotes" in report["warnings"][0]


@pytest.mark.parametrize(
    ("inputs", "options", "cause"),
    [
        ({"source": SOURCE}, {}, "task is empty"),
        ({"task": "Write.", "source": " \n"}, {}, "source is blank"),
        ({"task": "Write."}, {"critic": None}, "nothing to check"),
    ],
)
def test_a_run_that_cannot_be_checked_is_refused(inputs, options, cause):
    with pytest.raises(InputError, match=cause):
        create_factcheck_graph(ScriptedModel(["x"]), **options).invoke(inputs)


@pytest.mark.parametrize(
    ("quotation", "status"),
    [
        ('"This bridge will outlast us all."', "unverified"),
        ("“It is a fine bridge. It will outlast us.”", "unverified"),
        ("“It is a fine bridge,” and left.", "verified"),
        ('"It is a fine ... day for [the] city."', "verified"),
        ('it is "a marvel".', "verified"),
    ],
)
def test_words_in_quotation_marks_must_be_the_sources_own(quotation, status):
    source = 'The mayor said: "It is a fine\nbridge, and a great day for our city."'
    critic = ScriptedModel([verdict(quotes=dict.fromkeys((1, 2), "The mayor said"))])
    graph = create_factcheck_graph(critic, source=source, max_iterations=1)
    report = graph.invoke({"draft": f"The mayor said {quotation}"})["reflection"]
    assert report["status"] == status
    assert report["details"]["claims"][0]["verdict"] == ("accurate" if status == "verified" else "unsupported")


def test_a_claim_is_listed_with_each_figure_that_the_source_lacks():
    graph = create_factcheck_graph(ScriptedModel(["unused"]), critic=None, source=SOURCE, max_iterations=1)
    [claim] = graph.invoke({"draft": "It cost $9 in 1923."})["reflection"]["details"]["claims"]
    assert "$9" in claim["reasoning"] and "1923" in claim["reasoning"]
