import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.graphs.summary.clauses import MAX_CLAUSE, split_clauses

S = "The Supplier shall deliver the goods."
WRAPPED = (
    "The Supplier shall deliver the goods to the address that the Buyer has named\n"
    "in its order, and shall bear the risk of their loss until they are received.\n"
    "The Buyer shall inspect them on arrival and give notice of any defect to the\n"
    "Supplier.\n"
)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (f"1. {S}\n2. {S}\n3. {S}", "1 2 3"),
        (f"SUPPLY AGREEMENT\n\n1. Goods\n1.1 {S}\n1.2 {S}\n2. Price\n2.1 {S}", "1.1 1.2 2.1"),
        (f"ARTICLE IV\nDELIVERY\nSection 4.01. {S}\nSection 4.02. {S}\nARTICLE V\n{S}", "4.01 4.02 V"),
        (
            f"1. It must:\n(a) pack;\n(b) ship all of the packed goods by:\n(i) air; or\n(ii) sea.\n2. {S}",
            "1 1(a) 1(b) 1(b)(i) 1(b)(ii) 2",
        ),
        (
            "1. Terms\n" + "".join(f"({c}) {S}\n" for c in "abcdefghij"),
            " ".join(f"1({c})" for c in "abcdefghij"),
        ),
        (f"1. Goods. {S} 2. Price 2.1 {S} 2.2 {S} 3. Term. {S}", "1 2.1 2.2 3"),
        (f"**1. Goods**. {S}\n\n**2. Price**.\n\n**2.1.** {S}\n\n## 3. Term\n{S}", "1 2.1 3"),
        (f"1. Goods\n    1. {S}\n    2. {S}\n2. Price\n    1. {S}", "1.1 1.2 2.1"),
        (f"§ 1 Goods\n{S}\n§ 2 Price\n{S}", "1 2"),
        (f"1 Goods\n{S}\n\n2\n\n{S}\n2 Price\n{S}", "1 2"),
        (f"A. {S}\nB. {S}\n1. {S}\n2. {S}", "A B 1 2"),
        (f"1. {S}\n2. {S}\nEXHIBIT A\n1. {S}\n2. {S}", "1 2 Exhibit-A.1 Exhibit-A.2"),
        (f"1. {S}\n2. {S}\n1. {S}", "1 2 1/2"),
        (f"Contents\n1. Goods ..... 2\n2. Price ..... 3\n\n1. Goods. {S}\n2. Price. {S}", "P1 1 2"),
        (f"1. {S}\n\n{S}\nIN WITNESS WHEREOF the parties have signed.\nBy: ____\nName:", "1 P1"),
        (f"# Goods\n\n{S}\n\n# Price\n\n{S}\n\n{S}", "P1 P2 P3"),
        (f"{S}\n{S}\n{S}", "P1 P2 P3"),
        (f"{WRAPPED}\n{WRAPPED}", "P1 P2"),
        ("Rent: $500 a month\n\nGoverning Law: Delaware\n\nNo pets", "P1 P2 P3"),
        ("1. The Buyer pays for what it has agreed to\n2. The Seller delivers", "1 2"),
        ("第一条 买方应在交货后三十日内支付全部货款。\n第二条 卖方应保证货物的质量。", "P1 P2"),
    ],
)
def test_a_document_is_cut_at_its_own_boundaries(text, ids):
    clauses = split_clauses(text)
    assert " ".join(clause.id for clause in clauses) == ids
    assert "".join(clause.text for clause in clauses) == text


@pytest.mark.parametrize(
    "body",
    [
        "This is subject to Section 2. The rest stands.",
        "This is subject to the long and detailed provisions that are in Section\n2. The rest stands.",
        "The rate is 1.1 times the base. It rises by 1.5 Percent.",
        "It may (a) copy and (b) use the goods.",
        "Send it to this address:\n(204) 555-0100\nR. Smith, Director.",
    ],
)
def test_references_amounts_and_inline_lists_do_not_start_clauses(body):
    assert [clause.id for clause in split_clauses(f"1. {body}\n2. {S}")] == ["1", "2"]


def test_a_long_clause_is_cut_between_sentences():
    clauses = split_clauses("7. " + f"{S} " * 250)
    assert [clause.id for clause in clauses] == ["7", "7/2", "7/3"]
    assert all(clause.text.endswith("goods. ") for clause in clauses)


PIECES = [
    "1. ",
    "2. ",
    "1.1 ",
    "(a) ",
    "(i) ",
    "ARTICLE I",
    "Exhibit A",
    "# ",
    "Title",
    S,
    "\n",
    "\n\n",
    " ",
    ":",
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "x" * 4100, " " * 4100]) | st.text(max_size=5), max_size=25).map("".join))
def test_any_text_splits_with_nothing_lost_and_unique_ids(text):
    clauses = split_clauses(text)
    assert "".join(clause.text for clause in clauses) == text
    assert len({clause.id for clause in clauses}) == len(clauses)
    assert all(0 < len(clause.text) <= MAX_CLAUSE for clause in clauses)
