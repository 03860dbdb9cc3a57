"""A run's page, as its reader sees it."""

import json

import pytest
from langchain_core.messages import AIMessage
from lxml import html

import redraft
from redraft.pages import run_page
from redraft.pages.markdown import escaped, inline_html, to_html
from redraft.state.report import UNANSWERABLE
from redraft.testing import ScriptedModel, verdict


def page_of(name, drafts, inputs, **options):
    options = {"critic": None, "max_iterations": len(drafts), **options}
    graph = getattr(redraft, f"create_{name}_graph")(ScriptedModel(drafts), **options)
    report = graph.invoke({"task": "Write it.", **inputs})["reflection"]
    return html.fromstring(run_page(json.loads(json.dumps(report))))


def texts(page, name):
    return [" ".join(element.text_content().split()) for element in page.find_class(name)]


def rows(page):
    found = [row for row in page.find_class("beside") if "headings" not in row.classes]
    return [[" ".join(" ".join(cell.itertext()).split()) for cell in row] for row in found]


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("<img src=x> <b>hi</b>", "<img src=x> <b>hi</b>"),
        ("[terms](https://example.com/t)", "terms (https://example.com/t)"),
        ("![logo](https://example.com/l.png)", "[image: logo] (https://example.com/l.png)"),
        ("[4]: Notice", "[4]: Notice"),
        ("2*3*4 is **24**", "2*3*4 is 24"),
        ("| a |\n|--:|\n| 1 |", "a 1"),
    ],
)
def test_markdown_loses_no_words_and_makes_nothing_live(markdown, seen):
    shown = html.fromstring(to_html(markdown))
    assert " ".join(shown.text_content().split()) == seen
    assert not shown.xpath("//a | //img | //b | //@style")


@pytest.mark.parametrize("text", ["1. *a* _b_ `c` [d](e) <f> g|h ~~i~~ &amp; \\", "# a", "- a", "> a", "12. a"])
def test_escaped_text_reads_back_as_it_was(text):
    assert html.fromstring(to_html(escaped(text))).text_content().strip() == text


def test_one_line_is_no_list():
    assert inline_html("1. **Pay**") == "1. <strong>Pay</strong>"


def test_the_output_is_rendered_once_and_the_iterations_are_folded():
    page = page_of("reflection", ["## Tea\n\n- **Warm** cups"], {}, checks=[lambda draft: None])
    assert page.xpath("//article//li/strong/text()") == ["Warm"]
    assert page.text_content().count("cups") == 1
    assert "open" not in page.find_class("history")[0].attrib


def test_code_is_shown_as_written():
    page = page_of("extract", ['{"a": "*b*"}'], {"schema": {"type": "object"}})
    assert '{"a": "*b*"}' in page.xpath("//pre")[0].text


def test_each_claim_is_beside_its_quote_and_the_faults_come_first():
    sources = {"a.pdf": "The bridge opened in 1932.", "b.pdf": "It is made of steel."}
    critic = ScriptedModel([verdict({2: "Not wood."}, quotes={1: "opened in 1932", 2: "made of steel"})])
    assert rows(page_of("factcheck", ["It dates from 1932. It is wooden."], {"sources": sources}, critic=critic)) == [
        ["inaccurate C2", "It is wooden.", "made of steel b.pdf Not wood."],
        ["accurate C1", "It dates from 1932.", "opened in 1932 a.pdf"],
    ]


def test_each_line_of_a_summary_is_beside_its_clause_and_the_exceptions_come_first():
    page = page_of("summary", ["[1] Ada pays $5."], {"source": "1. Ada shall pay $5.\n2. Bo shall sing."})
    assert [(row[0], row[2]) for row in rows(page)] == [
        ("missing clause 2", "2. Bo shall sing."),
        ("cited 1", "1. Ada shall pay $5."),
    ]
    assert "Ada pays $5." in rows(page)[1][1]


def test_a_summary_by_topic_keeps_its_topics_and_every_line():
    draft = "## Money\n- Ada pays $5 and Bo sings. [1] [2]\n- It is a fair deal.\n\n## Left out\n- [3] A signature."
    source = "1. Ada shall pay $5.\n2. Bo shall sing.\n3. Signed by Ada and Bo."
    page = page_of("summary", [draft], {"source": source, "style": "topics"})
    assert texts(page, "topic") == ["Money"]
    assert [(row[0], row[2]) for row in rows(page)] == [
        ("left out unjudged 3", "3. Signed by Ada and Bo."),
        ("cited 1, 2", "1. Ada shall pay $5. 2. Bo shall sing."),
        ("", "It cites no clause."),
    ]


def test_copy_is_shown_by_field_and_each_rule_beside_its_ruling():
    critic = ScriptedModel([verdict("A medical claim.", quotes={1: "ends pain"})])
    inputs = {"guidelines": "1. No medical claims.", "fields": {"headline": 20}}
    page = page_of("marketing", ["Headline: It ends pain"], inputs, critic=critic)
    assert texts(page, "label") == ["headline 12 of 20 characters"]
    assert rows(page)[0] == ["failed rule 1", "No medical claims.", "A medical claim. ends pain Ruled by the critic."]


def test_a_waived_finding_is_shown_as_waived_and_is_a_caveat():
    doubt = redraft.Check("sums", lambda draft: redraft.Finding("Is 7 right?", "Recount.", suspicion=True))
    page = page_of("reflection", ["Seven."], {}, checks=[doubt], critic=ScriptedModel([verdict()]))
    assert texts(page, "finding") == ["sums, waived Is 7 right?"]
    assert texts(page, "note") == ["The critic accepted the draft despite this: Is 7 right?"]


def test_a_panel_its_tool_calls_and_the_users_criteria_are_shown():
    def stock(item: str) -> int:
        """How many are left."""
        return 14

    asking = AIMessage("", tool_calls=[{"name": "stock", "args": {"item": "kettle"}, "id": "1"}])
    critics = [ScriptedModel([verdict()]), redraft.Role(ScriptedModel([asking, verdict("It is 14.")]), tools=[stock])]
    page = page_of("reflection", ["Nine."], {"criteria": ["The count is right."]}, critic=critics)
    shown = "\n".join(texts(page, "finding"))
    assert "the critic called stock kettle 14" in shown
    assert "It is 14. Raised by ScriptedModel (2)" in shown
    assert "ScriptedModel (1): passed" in shown and "ScriptedModel (2): failed" in shown
    assert [row[:2] for row in rows(page)] == [["failed criterion 1", "The count is right."]]


def test_a_task_that_cannot_be_answered_says_why():
    declines = redraft.Check("data", lambda draft: redraft.Finding("There are no costs.", kind=UNANSWERABLE))
    page = page_of("reflection", ["No costs."], {}, checks=[declines], critic=ScriptedModel([verdict()]))
    assert "unanswerable" in texts(page, "badge")
    assert texts(page, "note") == ["This cannot be answered from what was given: There are no costs."]


@pytest.mark.parametrize("reply", ["Answer: 4", OSError("It is down.")])
@pytest.mark.parametrize("name", ["marketing", "summary", "factcheck", "extract", "plan", "reason", "chat"])
def test_every_graph_has_a_page_for_a_poor_draft_and_for_none(name, reply):
    source = {"source": "1. Ada shall pay $5.\n2. Bo shall sing."}
    inputs = {"summary": source, "factcheck": source, "extract": {"schema": {"type": "object"}}}.get(name, {})
    page = page_of(name, [reply], inputs, critic=ScriptedModel([verdict("Poor.")]))
    assert "review before trusting" in texts(page, "alarm")[0]
