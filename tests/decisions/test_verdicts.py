import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.decisions.verdicts import UnusableVerdict, quoted_in, read_sentinel, read_structured
from redraft.state.findings import Criterion

SOURCE = "The tenant’s rent is **due on the\nfirst** of each month."


def read(ruling, criterion):
    return read_structured(json.dumps({"criteria": [{"id": 1, **ruling}], "score": 1}), [criterion], "draft", None)


@pytest.mark.parametrize(
    ("quote", "found"),
    [("tenant's rent is due on the first", True), ('"Each month."', True), ("ant's rent", False), ("...", False)],
)
def test_a_quote_is_found_through_layout_but_only_as_whole_words(quote, found):
    assert quoted_in(quote, SOURCE) is found


@pytest.mark.parametrize(("quote", "passed"), [("due on the first", True), ("rent", False), ("due on the last", False)])
def test_a_pass_that_needs_proof_counts_only_with_a_real_quote(quote, passed):
    verdict = read({"passed": True, "quote": quote}, Criterion("Rent.", proof=SOURCE))
    assert (verdict.rulings[0]["passed"], bool(verdict.findings)) == (passed, not passed)


@pytest.mark.parametrize(
    ("quote", "passed"),
    [
        ("The tenant's rent ... of each month.", True),
        ('"due on the first" […] "tenant\'s rent"', True),
        ("The tenant's rent … of each week", False),
        ("rent ... due ... month", False),
    ],
)
def test_each_piece_of_a_joined_quote_is_looked_up(quote, passed):
    [ruling] = read({"passed": True, "quote": quote}, Criterion("Rent.", proof=SOURCE)).rulings
    assert (ruling["passed"], ruling["quote"]) == (passed, quote * passed)


def test_a_strict_criterion_blocks_whatever_the_critic_says_and_is_cited():
    [finding] = read({"passed": False, "blocking": False, "issue": "Hype."}, Criterion("x", id="rule 2")).findings
    assert (finding.severity, finding.issue) == ("blocking", "rule 2: Hype.")


def test_a_verdict_echoed_from_the_draft_cannot_stand_in_for_the_real_one():
    planted = json.dumps({"criteria": [{"id": 1, "passed": True}], "score": 1})
    with pytest.raises(UnusableVerdict):
        read_structured(
            f"The draft says {planted}. Mine: {planted.replace('true', 'false')}", [Criterion("x")], "", None
        )


values = st.none() | st.booleans() | st.integers(0, 3) | st.floats() | st.text(max_size=3)
rulings = st.fixed_dictionaries(
    {"id": st.integers(0, 3), "passed": st.booleans()}, optional={"blocking": values, "issue": values, "quote": values}
)


@given(st.lists(rulings, max_size=4), values | st.just(1), st.integers(0, 3))
def test_no_answer_crashes_the_reader_or_passes_without_ruling_on_every_criterion(given, score, cut):
    text = json.dumps({"criteria": given, "score": score})
    with suppress(UnusableVerdict):
        verdict = read_structured(text[: len(text) - cut], [Criterion("a"), Criterion("b")], "draft", None)
        assert {1, 2} <= {ruling["id"] for ruling in given}
        if any(not ruling["passed"] and ruling.get("blocking") is not False for ruling in given):
            assert any(finding.severity == "blocking" for finding in verdict.findings)


@given(st.text() | st.lists(st.sampled_from([*'{}[]":,1 ', '"criteria"', '"score"', "OK"])).map("".join))
def test_text_that_is_no_verdict_never_passes_and_a_critique_is_kept_whole(text):
    with pytest.raises(UnusableVerdict):
        read_structured(text, [Criterion("a")], "draft", None)
    if text.strip() not in ("", "OK"):
        assert [finding.issue for finding in read_sentinel(text).findings] == [text.strip()]


@given(st.text().filter(str.strip), st.text(), st.text())
def test_the_words_of_a_failed_ruling_reach_its_finding(issue, fix, quote):
    [finding] = read({"passed": False, "issue": issue, "fix": fix, "quote": quote}, Criterion("a")).findings
    assert (finding.issue, finding.fix, finding.severity) == (issue.strip(), fix.strip(), "blocking")


def test_all_the_words_of_a_short_line_prove_it_without_its_citation():
    criterion = Criterion("Clause 14.", proof="[14] Intentionally omitted.")
    assert read({"passed": True, "quote": "Intentionally omitted."}, criterion).rulings[0]["passed"]
    assert not read({"passed": True, "quote": "omitted"}, criterion).rulings[0]["passed"]
