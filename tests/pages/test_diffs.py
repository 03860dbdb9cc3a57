from hypothesis import given
from hypothesis import strategies as st

from redraft.pages.diffs import diff

TEXT = st.lists(st.text("ab <\t.é", max_size=8), max_size=8).map("\n".join)


def side(lines, other):
    return ["".join(text for text, _ in line.pieces) for line in lines if line.change != other]


@given(TEXT, TEXT)
def test_both_drafts_can_be_read_back(before, after):
    lines = diff(before, after)
    assert (side(lines, "added"), side(lines, "removed")) == (before.splitlines(), after.splitlines())


def test_only_the_changed_words_are_marked():
    lines = diff("Pay within 60 days.", "Pay within 30 days.")
    assert [[text.strip() for text, marked in line.pieces if marked] for line in lines] == [["60"], ["30"]]


def test_a_long_unchanged_stretch_is_folded():
    same = "".join(f"line {number}\n" for number in range(50))
    assert "44 unchanged lines" in side(diff(same + "a", same + "b"), "removed")
