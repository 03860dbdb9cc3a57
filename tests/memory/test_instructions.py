import pytest

from redraft import InputError
from redraft.memory import Memory, instructions
from redraft.testing import ScriptedModel, verdict


@pytest.fixture
def lesson(run, journal):
    run(fault="It is unsigned.")
    run(fault="It is unsigned.")
    return journal.lessons()[0]["id"]


def test_a_promoted_lesson_joins_the_brief_and_does_not_decay(lesson, journal, prompt, run):
    text = journal.promote(lesson[:6])
    assert "It is unsigned." in text
    assert prompt().count("It is unsigned.") == 1
    run(remember=Memory(max_lessons=0))
    journal.clear(older_than_days=1e-9)
    assert f"Standing instructions:\n- {text}" in prompt(memory=False)
    assert [(group["status"], group["count"]) for group in journal.lessons()] == [("promoted", 0)]


def test_one_promoted_to_the_critic_is_ruled_on(lesson, journal, prompt, run):
    journal.promote(lesson, to="critic", text="It is signed by Ops.")
    report = run(critic=ScriptedModel([verdict({2: "Not signed."})]), max_iterations=1)
    assert report["status"] == "unverified"
    assert report["iterations"][0]["rulings"][1]["criterion"] == "It is signed by Ops."
    assert "signed by Ops" not in prompt()


def test_a_run_with_no_critic_says_that_standing_criteria_went_unjudged(lesson, journal, run):
    journal.promote(lesson, to="critic")
    assert "not judged" in run()["warnings"][0]


def test_a_retired_lesson_stays_out_even_when_it_recurs(lesson, journal, prompt, run):
    journal.promote(lesson)
    journal.retire(lesson)
    run(fault="It is unsigned.")
    assert "unsigned" not in prompt()
    journal.promote(lesson)
    assert "unsigned" in prompt()


def test_moving_an_instruction_keeps_a_persons_words(lesson, journal):
    journal.promote(lesson, text="Sign it.")
    assert journal.promote(lesson, to="critic") == "Sign it."


def test_an_instruction_is_forgotten_with_the_last_run_that_it_quotes(lesson, journal, prompt):
    journal.promote(lesson)
    first, second = journal.runs()
    journal.forget(first["run_id"])
    assert "unsigned" in prompt(memory=False)
    journal.forget(second["run_id"])
    assert journal.lessons() == []


@pytest.mark.parametrize("given", [{"text": " "}, {"text": "x" * 601}, {"to": "judge"}])
def test_a_bad_instruction_is_refused(lesson, journal, given):
    with pytest.raises(InputError):
        journal.promote(lesson, **given)


def test_the_number_of_instructions_is_bounded(lesson, journal, run, monkeypatch):
    monkeypatch.setattr(instructions, "MAX_PROMOTED", 1)
    run(fault="Rhymes poorly.")
    journal.promote(lesson)
    with pytest.raises(InputError, match="Retire one first"):
        journal.promote(journal.lessons()[1]["id"])
