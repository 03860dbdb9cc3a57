import pytest

from redraft.graphs.reason.answers import answer_in, are_alike, conclusion_of


@pytest.mark.parametrize(
    ("ending", "answer"),
    [
        (r"She makes \(\boxed{18}\).", "18"),
        ("The answer is:\n\\[\n\\boxed{\\frac{1}{2}}\n\\]", r"\frac{1}{2}"),
        ("\\boxed{3} is half.\n**Answer:** $18", "$18"),
        ("## Final Answer\n18 eggs", "18 eggs"),
        ("#### 18", "18"),
        ("She makes **$18** a day.", "$18"),
        ("Therefore, she makes $18.", "she makes $18."),
        ("Next, we count the eggs.", None),
    ],
)
def test_the_answer_is_found_as_models_write_it(ending, answer):
    assert conclusion_of(f"9 * 2 = 18\n{ending}") == answer


def test_a_step_that_draws_a_conclusion_does_not_end_the_search():
    assert answer_in("So, she has **9** eggs left.") is None


@pytest.mark.parametrize(
    ("one", "other"), [("$1,800.00", "1800 dollars"), (r"\frac{1}{2}", "0.5"), ("Paris.", "paris"), ("x = 6", "6")]
)
def test_the_same_answer_in_other_words_agrees(one, other):
    assert are_alike(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("18", "-18"), ("3 million", "3"), (r"\sqrt{2}", "2"), ("Alice", "Bob"), ("5 am", "5 pm"), ("1/2", "1 or 2")],
)
def test_another_answer_does_not(one, other):
    assert not are_alike(one, other)
