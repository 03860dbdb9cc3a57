import pytest

from redraft.graphs.summary.audit import Audit
from redraft.graphs.summary.clauses import split_clauses

CLAUSES = split_clauses("""\
1. Fees and Payment. The Buyer shall pay $5,000 on delivery of the goods to its warehouse.
2. Ending
2.1 The Buyer may end this on thirty (30) days' notice.
2.2 The Seller may end this on sixty (60) days' notice.
3. Within 10 days of the end, the Buyer shall:
(a) return the goods.
""")
SAID = {
    "1": "The Buyer pays $5,000",
    "2.1": "The Buyer may leave on 30 days' notice",
    "2.2": "The Seller may leave on 60 days' notice",
    "3": "The Buyer has 10 days to wind up",
    "3(a)": "Goods go back within 10 days",
}
STYLES = [
    "[{id}] {text}.\n",
    "- **[{id}]** {text}.\n",
    "9. [Clause {id}]: {text}.\n\n",
    "- {text} [{id}].\n",
    "{text}. [{id}]\n",
    "{text} [{id}]. ",
    "{text}. [{id}] ",
    "[{id}] {text}. ",
    "Under [{id}], {text}. ",
    "### [{id}] Topic\n\n{text}.\n\n",
    "- [{id}] Topic:\n  - {text}.\n",
    "| [{id}] | {text} |\n",
    "{id}: {text}.\n",
    "- Section {id} - {text}.\n",
    "- {text} (§{id}).\n",
]
DUTIES = split_clauses("1. The Seller shall:\n(a) pack the goods;\n(b) ship them; and\n(c) insure them for $900.")


def write(said, style=STYLES[0]):
    return "".join(style.format(id=name, text=text) for name, text in said.items())


def faults(summary, severity="blocking"):
    audit = Audit(summary, CLAUSES)
    findings = [*audit.coverage().findings, *audit.figures().findings]
    return [(finding.kind, finding.subject) for finding in findings if finding.severity == severity]


@pytest.mark.parametrize("style", STYLES)
def test_a_complete_summary_passes(style):
    assert faults("# Summary\n\n" + write(SAID, style)) == []


@pytest.mark.parametrize("style", STYLES)
def test_removing_any_line_is_caught(style):
    for removed in SAID:
        rest = {name: text for name, text in SAID.items() if name != removed}
        assert faults(write(rest, style)) == [("missing_clause", removed)]


@pytest.mark.parametrize("style", STYLES)
def test_swapping_two_notice_periods_is_caught(style):
    swapped = SAID | {"2.1": SAID["2.1"].replace("30", "60"), "2.2": SAID["2.2"].replace("60", "30")}
    assert faults(write(swapped, style)) == [
        ("wrong_figure", "2.1: 60 days"),
        ("wrong_figure", "2.2: 30 days"),
    ]


@pytest.mark.parametrize(
    "text", ["", "...", "See above", "Not applicable", "This clause is covered", "Fees and Payment"]
)
def test_a_bare_citation_is_not_coverage(text):
    assert faults(write(SAID | {"1": text})) == [("bare_citation", "1")]


@pytest.mark.parametrize("citation", ["[1, 2.1, 2.2, 3, 3(a)]", "[1][2.1][2.2][3][3a]", "[1–3(a)]"])
def test_a_few_words_cannot_cover_many_clauses(citation):
    assert faults(f"{citation} Various terms apply.") == [("bare_citation", name) for name in SAID]


@pytest.mark.parametrize("reference", ["[2.2]", "Section 2.2", "2.2"])
def test_a_cross_reference_is_not_coverage(reference):
    said = {**SAID, "2.1": f"Subject to {reference}, the Buyer may leave on 30 days' notice"}
    del said["2.2"]
    assert faults(write(said)) == [("missing_clause", "2.2")]


def test_citing_a_heading_does_not_cover_the_clauses_under_it():
    said = {name: text for name, text in SAID.items() if name != "2.2"} | {"2": "Notice runs to 60 days"}
    assert faults(write(said)) == [("missing_clause", "2.2")]


def test_an_invented_clause_is_caught():
    assert faults(write(SAID | {"9": "Disputes go to Paris"})) == [("unknown_clause", "9")]


def test_a_figure_needs_a_citation_except_in_a_title():
    assert faults(write(SAID) + "\nEither side may leave on 30 days' notice.") == [("wrong_figure", ": 30 days")]
    assert faults("# The $5,000 deal\n" + write(SAID)) == []
    assert faults("# The $7,000 deal\n" + write(SAID)) == [("wrong_figure", ": $7,000")]


def test_a_figure_left_out_is_flagged_without_blocking():
    summary = write(SAID | {"1": "The Buyer pays on delivery"})
    assert (faults(summary), faults(summary, "advisory")) == ([], [("omitted_figure", "1")])
    assert Audit(summary, CLAUSES).table()[0]["omitted_figures"] == ["$5,000"]


def test_a_wrong_figure_comes_with_the_right_one():
    [finding, _] = Audit(write(SAID | {"2.1": "The Buyer gives 3 days"}), CLAUSES).figures().findings
    assert "thirty (30) days" in finding.issue


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        (
            "1. No Third-Party Beneficiaries. This shall not benefit any other person.",
            "[1] No third-party beneficiaries.",
        ),
        (
            "6. Term. Either party may terminate.",
            "| # | Clause | Summary |\n|--|--|--|\n| 1 | [6] | Either may leave. |",
        ),
        ("1. Fee. The Buyer pays one-half of $4,620,000.", "[1] The Buyer pays 50% of about $4.6 million."),
        ("1. The Buyer shall (a) pay $5 and (b) smile.", "[1(a)] The Buyer pays $5. [1(b)] It smiles too."),
    ],
)
def test_a_right_summary_has_no_finding(source, summary):
    audit = Audit(summary, split_clauses(source))
    assert [*audit.coverage().findings, *audit.figures().findings] == []


def test_a_figure_that_only_the_task_has_is_a_suspicion_that_says_so():
    summary = write(SAID | {"1": "The Buyer pays $5,000. That misses our 45 days"})
    [finding] = Audit(summary, CLAUSES, task="Our playbook says 45 days.").figures().findings
    assert (finding.suspicion, finding.quote) == (True, "That misses our 45 days")
    assert finding.issue.endswith("It is in the task.")


@pytest.mark.parametrize(
    ("summary", "doubted"),
    [
        ("[1(a)][1(b)][1(c)] The Seller has 3 duties.", False),
        ("[1(a)][1(b)][1(c)] The Seller has 2 duties.", True),
        ("[1(a)][1(b)] The Seller has 2 duties.", True),
        ("[1(a)][1(b)][1(c)] The Seller has 3 days.", True),
    ],
)
def test_a_line_that_cites_a_whole_list_may_count_it(summary, doubted):
    assert Audit(summary, DUTIES).figures().passed != doubted


def test_a_line_may_take_in_a_whole_list_if_a_critic_rules_on_each_item():
    audit = Audit("[1] The Seller packs, ships and insures the goods for $900.", DUTIES)
    assert [*audit.coverage(has_critic=True).findings, *audit.figures().findings] == []
    assert "insures" in audit.written_about(DUTIES[-1])
    assert [(f.kind, f.suspicion) for f in audit.coverage().findings] == [("folded_items", True)]


@pytest.mark.parametrize(
    "summary",
    [
        "[1] The Seller has duties, and ships.\n[1(a)] It packs the goods.\n[1(c)] It insures them.",
        "[1] The Seller packs and insures the goods.",
    ],
)
def test_an_item_is_missing_if_only_the_others_are_cited_or_touched_on(summary):
    audit = Audit(summary, DUTIES)
    assert [(f.kind, f.subject) for f in audit.coverage(has_critic=True).findings] == [("missing_clause", "1(b)")]


def test_a_figure_may_not_move_to_the_parent_of_an_item_that_has_its_own_line():
    audit = Audit("[1] The Seller's duties are worth $900.\n[1(a)-(c)] It packs, ships and insures.", DUTIES)
    assert [f.subject for f in audit.figures().findings if f.kind == "wrong_figure"] == ["1: $900"]


@pytest.mark.parametrize("cited", ["1(a)-(c)", "1(a) to (c)", "1(a), (b) and (c)", "1(a), (b), and (c)"])
def test_items_may_be_cited_without_repeating_their_number(cited):
    [line] = Audit(f"[{cited}] The Seller packs, ships and insures.", DUTIES).lines()
    assert line["cites"] == ["1(a)", "1(b)", "1(c)"]


def test_a_clauses_own_number_supports_no_figure():
    clauses = split_clauses("12. The Buyer shall order 40 units.")
    [finding] = Audit("[12] The Buyer orders 12 units.", clauses).figures().findings
    assert finding.issue == '"12" is not in clause [12], which has: 40.'
