from redraft.graphs.factcheck.checks import check_figures, split_claims


def test_every_sentence_item_and_row_is_a_claim():
    draft = "Dr. J. Lee founded Acme Inc. in\nMay 1999. It made $1.5 million.\n"
    draft += "- It has 3 sites\n2. It is old\n\n| Staff | 40 |\n|---|---|"
    assert [claim.text for claim in split_claims(draft)] == [
        "Dr. J. Lee founded Acme Inc. in May 1999.",
        "It made $1.5 million.",
        "It has 3 sites",
        "It is old",
        "| Staff | 40 |",
    ]


def test_headings_questions_and_lead_ins_are_listed_but_need_no_quote():
    claims = split_claims("# Acme\nIt is old. Why so?\n\n**Sites**\nThe sites are:\n- Leeds")
    assert [(claim.text, claim.asserts) for claim in claims] == [
        ("Acme", False),
        ("It is old.", True),
        ("Why so?", False),
        ("**Sites**", False),
        ("The sites are:", False),
        ("Leeds", True),
    ]


def test_a_repeated_claim_is_checked_once():
    assert [claim.id for claim in split_claims("It is old. It is big. It is old.")] == ["C1", "C2"]


def test_a_figure_that_the_source_lacks_is_a_suspicion():
    result = check_figures("It took 30 days. It cost $9.", {"source": "After thirty days it had cost $8."})
    assert [(f.quote, f.severity, f.suspicion) for f in result.findings] == [("It cost $9.", "blocking", True)]
    assert result.share == 0.5


def test_a_shortened_month_ends_no_claim():
    assert len(split_claims("It ran from Mar. 5 to Jun. 7, and from Jul. 9.")) == 1
