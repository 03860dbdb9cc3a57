import re

import pytest

from redraft import InputError, create_summary_graph
from redraft.testing import ScriptedModel, verdict

CLAUSES = {
    "1": 'This is made between Acme Ltd (the "Buyer") and Bolt Inc (the "Seller").',
    "2": '"Goods" means steel bolts.',
    "3": "The Buyer shall pay $2,000 per month.",
    "4": "The headings are only for convenience.",
    "5": "Late payment under Section 3 for any Goods bears 2% interest.",
    "6": "This may be signed in counterparts.",
}
SOURCE = "".join(f"{name}. {text}\n" for name, text in CLAUSES.items())
LINES = {
    "1": ("Parties and purpose", "- Acme buys from Bolt [1]."),
    "2": ("Parties and purpose", "- The deal is for steel bolts [2]."),
    "3": ("Money", "- Acme pays $2,000 a month [3]."),
    "4": ("Left out", "- [4] Only about headings."),
    "5": ("Money", "- Late payments cost 2% [5]."),
    "6": ("Left out", "- [6] Signing formality."),
}
SUMMARY = """\
## Parties and purpose

- Acme buys from Bolt [1].
- The deal is for steel bolts [2].

## Money

- Acme pays $2,000 a month [3].
- Late payments cost 2% [5].

## Left out

- [4] Only about headings.
- [6] Signing formality."""
either_way = pytest.mark.parametrize("part_chars", [None, 1200])


def asked(request):
    return re.findall(r"^\[(\d)\]", request[1].text.partition("</source>")[0], re.MULTILINE)


def write(request):
    return "\n".join("## {}\n{}".format(*LINES[name]) for name in asked(request))


def judge(refused=None):
    def reply(request):
        criteria = re.findall(r"^(\d+)\. (.*)", request[-1].text.rpartition("Criteria:\n")[2], re.MULTILINE)
        clauses = {int(number): found[1] for number, text in criteria if (found := re.search(r"\[(\d)\]", text))}
        issues = {int(number): "No." for number, text in criteria if refused and refused in text}
        return verdict(issues, quotes={number: LINES[name][1][2:-5] for number, name in clauses.items()})

    return ScriptedModel([reply])


def run(critic, part_chars=None, writer=None, **inputs):
    graph = create_summary_graph(
        writer or ScriptedModel([write]), critic=critic, style="topics", part_chars=part_chars, max_iterations=1
    )
    return graph.invoke({"source": SOURCE, **inputs})["reflection"]


def statuses(report):
    return {row["id"]: row["status"] for row in report["details"]["coverage"] if row["status"] != "represented"}


def test_the_parts_of_a_long_summary_are_merged_under_each_topic():
    report = run(judge(), 1200)
    assert (report["status"], report["output"]) == ("verified", SUMMARY)


@either_way
def test_each_clause_is_cited_or_left_out_for_a_reason_that_the_critic_accepts(part_chars):
    report = run(judge(), part_chars, draft=SUMMARY)
    assert (report["status"], report["output"], report["caveats"]) == ("verified", SUMMARY, [])
    assert statuses(report) == {"4": "left_out", "6": "left_out"}
    assert report["details"]["lines"][3:5] == [
        {"text": "Late payments cost 2%.", "topic": "Money", "cites": ["5"], "left_out": False},
        {"text": "Only about headings.", "topic": "Left out", "cites": ["4"], "left_out": True},
    ]


@either_way
def test_a_reason_that_the_critic_refuses_blocks(part_chars):
    report = run(judge("[6] is left out"), part_chars, draft=SUMMARY)
    assert (report["status"], statuses(report)["6"]) == ("unverified", "wrongly_left_out")


@either_way
def test_with_no_critic_no_reason_is_accepted(part_chars):
    report = run(None, part_chars, draft=SUMMARY)
    assert (report["status"], statuses(report)["4"]) == ("unverified", "left_out_unjudged")


def test_a_clause_that_is_left_out_on_one_line_is_not_taken_for_summarised():
    draft = SUMMARY.partition("## Left out")[0] + "**Left out:** [4, 6] Formalities of drafting and signing."
    assert statuses(run(judge(), draft=draft)) == {"4": "left_out", "6": "left_out"}


@pytest.mark.parametrize("line", ["", "- [6]"])
def test_a_clause_with_no_citation_and_no_reason_is_missing(line):
    report = run(judge(), draft=SUMMARY.replace(LINES["6"][1], line))
    assert (report["status"], statuses(report)["6"], report["usage"]["calls"]) == ("unverified", "missing_clause", 0)


@either_way
def test_the_critic_rules_on_the_task_for_the_whole_and_is_given_the_length(part_chars):
    critic = judge("what the task asks for")
    assert run(critic, part_chars, draft=SUMMARY, task="In at most 10 words.")["status"] == "unverified"
    assert "the draft has 23 words" in critic.requests[-1][-1].text


@either_way
@pytest.mark.parametrize(("refused", "status"), [(None, "verified"), ("$24,000", "unverified")])
def test_a_derived_figure_is_ruled_on_once_by_a_critic_that_sees_its_clause(part_chars, refused, status):
    critic = judge(refused)
    report = run(critic, part_chars, draft=SUMMARY.replace("a month", "a month, or $24,000 a year"))
    [request] = [each for each in critic.requests if "$24,000" in each[-1].text.rpartition("Criteria:\n")[2]]
    assert (report["status"], "3" in asked(request)) == (status, True)
    assert statuses(report).get("3") == (refused and "wrong_figure")


def test_each_part_is_shown_the_parties_and_the_definitions_and_clauses_that_it_uses():
    writer, critic = ScriptedModel([write]), judge()
    run(critic, 1200, writer)
    for model in (writer, critic):
        shown = {tuple(asked(request)): request[1].text.partition("<background>")[2] for request in model.requests}
        assert [name for name, text in CLAUSES.items() if text in shown["5", "6"]] == ["1", "2", "3"]
        assert [name for name, text in CLAUSES.items() if text in shown["3", "4"]] == ["1"]


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match="style"):
        run(None, style="brief")
