import pytest

from redraft import Finding, InputError
from redraft.memory import Memory


def labelled(cases):
    return [(case["draft"], case["label"], case["kind"]) for case in cases]


def test_a_caught_defect_is_a_case_beside_the_draft_that_passed(run, journal):
    run("Clean.")
    run("Write.", Finding("Inflated.", kind="fan_out"))
    assert labelled(journal.cases()) == [("bad", "bad", "fan_out"), ("good", "good", "")]
    assert {case["task"] for case in journal.cases()} == {"Write."}
    assert not list(journal.cases(caught=False))


def test_a_correction_is_a_missed_defect_a_case_and_a_lesson(run, journal, prompt):
    run_id = run(fault=Finding("Unsigned.", "Sign."))["run_id"]
    journal.feedback(run_id[:8], correct="better", reason="The date is wrong.")
    assert labelled(journal.cases(caught=False)) == [("good", "bad", "correction"), ("better", "good", "")]
    assert {case["gold"] for case in journal.cases()} == {"better"}
    assert (journal.stats()["corrections"], journal.stats()["missed"]) == (1, 1)
    assert "The date is wrong." in prompt()
    assert "Unsigned. Suggested fix" in prompt()


def test_a_second_correction_replaces_the_first(run, journal, prompt):
    run_id = run()["run_id"]
    journal.feedback(run_id, correct="better", reason="Mistyped.")
    journal.feedback(run_id)
    assert labelled(journal.cases()) == [("good", "bad", "correction")]
    assert journal.stats()["corrections"] == 1
    assert "Mistyped" not in prompt()


@pytest.mark.parametrize("correct", ["good\n", " "])
def test_a_correction_that_corrects_nothing_is_refused(run, journal, correct):
    with pytest.raises(InputError, match="empty or the same"):
        journal.feedback(run()["run_id"], correct=correct)


def test_a_run_with_no_output_cannot_be_corrected(run, journal):
    with pytest.raises(InputError, match="no output"):
        journal.feedback(run(drafts=[ValueError("down")])["run_id"])


def test_a_crashed_check_is_no_defect(run, journal):
    run(fault=42)
    assert not list(journal.cases())


def test_a_case_needs_its_source(run, journal):
    run(fault="Unfaithful.", inputs={"source": "Dropped."})
    run(fault="Unfaithful.", inputs={"source": "Kept."}, remember=Memory(keep_data=True))
    assert [case["source"] for case in journal.cases()] == ["Kept.", "Kept."]
