import pytest

from redraft import InputError, create_marketing_graph
from redraft.testing import ScriptedModel, verdict

RULES = "1. No medical claims.\n2. Write {brand} in $full."


def run(producer, critic, **inputs):
    graph = create_marketing_graph(ScriptedModel(producer), critic=critic, max_iterations=len(producer))
    return graph.invoke({"task": "An advert.", **inputs})["reflection"]


def audit(report):
    return [(row["id"], row["outcome"], row["quote"]) for row in report["details"]["audit"]]


def test_code_goes_first_and_the_critic_gets_each_rule_verbatim():
    critic = ScriptedModel([verdict()])
    drafts = ["A **Cure**.", "A secure sleep. Terms\napply."]
    report = run(drafts, critic, guidelines=RULES, banned=["cure"], required=["Terms apply."], max_words=5)
    assert (report["status"], report["best_iteration"], len(critic.requests)) == ("verified", 2, 1)
    assert "rule 2: Write {brand} in $full." in critic.requests[0][-1].text
    assert {outcome for _, outcome, _ in audit(report)} == {"passed"}


def test_a_broken_rule_blocks_however_lightly_the_critic_takes_it_and_leads_the_audit():
    critic = ScriptedModel([verdict({2: "Shortened."}, quotes={2: "by AC"}, blocking=False)])
    report = run(["Tea by AC."], critic, guidelines=RULES)
    assert report["status"] == "unverified"
    assert report["findings"][0]["issue"] == "rule 2: Shortened."
    assert audit(report) == [("rule 2", "failed", "by AC"), ("rule 1", "passed", "")]


def test_rules_that_the_critic_never_saw_are_not_shown_as_passed():
    report = run(["A cure."], ScriptedModel([verdict()]), guidelines="rules: [Be true.]\nbanned: [cure, best]")
    assert audit(report) == [("banned", "failed", "cure"), ("rule 1", "not_judged", ""), ("banned", "passed", "")]


def test_a_failure_outside_the_rules_is_in_the_audit_too():
    report = run(["Tea."], ScriptedModel([verdict({3: "Off topic."})]), guidelines=RULES)
    assert audit(report)[0] == ("task", "failed", "")


def test_patterns_and_the_tighter_limit_come_from_the_guidelines():
    guidelines = "max_words: 2\nbanned_patterns: ['!{2}']\nrequired_patterns: ['\\d']"
    report = run(["Buy it now!!"], None, guidelines=guidelines, max_words=9)
    assert [finding["check"] for finding in report["findings"]] == ["length", "banned_pattern_1", "required_pattern_1"]


def test_the_report_says_when_code_checked_none_of_the_rules():
    reports = [run(["Tea."], ScriptedModel([verdict()]), guidelines=RULES, banned=terms) for terms in ([], ["cure"])]
    assert ["Only the critic" in " ".join(report["warnings"]) for report in reports] == [True, False]


def test_with_no_critic_the_report_says_that_the_rules_were_not_judged():
    report = run(["Tea."], None, guidelines=RULES, banned=["cure"])
    assert "not judged" in report["warnings"][0]
    assert audit(report)[0] == ("rule 1", "not_judged", "")


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"guidelines": RULES}, "nothing to check"),
        ({"guidelines": "---"}, "no rule"),
        ({"guidelines": "banned_patterns: ['(']"}, "regular expression"),
        ({"banned": [" "]}, "blank"),
        ({"banned": "cure"}, "list"),
        ({"banned": ["Cure"], "required": ["cure"]}, "both"),
        ({"required": ["a b c"], "max_words": 2}, "alone"),
        ({"max_words": 0}, "max_words"),
    ],
)
def test_a_brief_that_cannot_be_checked_or_met_is_refused(inputs, cause):
    with pytest.raises(InputError, match=cause):
        run(["Tea."], None, **inputs)


def test_the_critic_rules_on_what_may_be_another_form_of_a_banned_term():
    critic = ScriptedModel([verdict("It claims a cure."), verdict()])
    graph = create_marketing_graph(ScriptedModel(["It cures colds.", "Good news."]), critic=critic)
    report = graph.invoke({"task": "An advert.", "banned": ["cure", "new"]})["reflection"]
    assert 'about "cures"' in critic.requests[0][-1].text
    assert (report["status"], report["output"]) == ("verified", "Good news.")


def test_with_no_critic_another_form_heads_the_audit_trail():
    graph = create_marketing_graph(ScriptedModel(["It cures colds."]), critic=None, banned=["cure"])
    report = graph.invoke({"task": "An advert."})["reflection"]
    assert [finding["kind"] for finding in report["findings"]] == ["banned_form"]
    assert report["details"]["audit"][0]["outcome"] == "not_judged"
