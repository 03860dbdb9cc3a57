import re

import pytest

from redraft import InputError
from redraft.checks import length, pattern, patterns, sections
from redraft.checks.base import as_result
from redraft.graphs.marketing.checks import banned
from redraft.text.words import count_words


def issues(check, draft):
    return [finding.issue for finding in as_result(check.run(draft)).findings]


@pytest.mark.parametrize(("text", "count"), [("## Don't - stop", 2), ("a—b well-made", 3), ("日本語 ok", 4), ("", 0)])
def test_words_are_counted_without_the_marks_between_them(text, count):
    assert count_words(text) == count


def test_bounds_on_length_are_inclusive():
    check = length(min_words=2, max_words=3, max_chars=7)
    assert [len(issues(check, text)) for text in ("a", "a b", "a b c", "a b c d", "abcd efgh")] == [1, 0, 0, 1, 1]


def test_a_draft_nearer_the_limit_ranks_higher():
    check = length(max_words=2)
    assert check.run("a b c").share > check.run("a b c d").share


def test_a_pattern_is_required_or_forbidden():
    assert not issues(pattern(r"^Ref: \d+$"), "Hello\nRef: 12\nBye")
    assert issues(pattern(r"^Ref: \d+$"), "Hello")
    assert pattern(re.compile("todo", re.IGNORECASE), forbid=True).run("a TODO").quote == "TODO"


def test_a_runaway_pattern_is_cut_off(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(TimeoutError, match="Simplify"):
        pattern("(a|aa)+$", forbid=True).run("a" * 80 + "b")


@pytest.mark.parametrize(
    "draft",
    [
        "## Summary\nText\n## Risks\nText",
        "# 1. SUMMARY\r\n## Detail\r\nText\r\n# 2) ⚠️ Risks:\r\n- Text",
        "**Summary**\nText\n\n**Risks:** Text",
        "Summary\n=======\nText\n\nRisks: Text",
        "1. **Summary**: Text\n2. **Risks**\n```\nx\n```",
    ],
)
def test_a_section_is_found_in_any_style_of_heading(draft):
    assert not issues(sections("Summary", "Risks", ordered=True), draft)


@pytest.mark.parametrize(
    ("draft", "issue"),
    [
        ("## Summary\nThe risks are low.", "missing"),
        ("## Summary\nText\n```\n## Risks\nx\n```", "missing"),
        ("## Summary\nText\n## Risks\n## Other\nText", "empty"),
        ("## Summary\nText\n## Risks\n...", "empty"),
        ("**Summary**\nText\n**Risks**\n**Other**\nText", "empty"),
        ("## Risks\nText\n## Summary\nText", "out of order"),
    ],
)
def test_a_missing_empty_or_misplaced_section_fails(draft, issue):
    (found,) = issues(sections("Summary", "Risks", ordered=True), draft)
    assert issue in found


def test_a_banned_term_is_allowed_only_inside_the_disclaimer():
    check = banned(["cure"], except_in=["Not intended to cure disease."])
    assert not issues(check, "Tea. *Not intended to\ncure disease.*")
    assert issues(check, "A cure. Not intended to cure disease.")


@pytest.mark.parametrize(
    "build",
    [
        length,
        lambda: length(max_words=0),
        lambda: length(min_words=5, max_words=4),
        lambda: pattern("("),
        lambda: pattern(""),
        lambda: pattern("((a{999}){999}){999}"),
        sections,
        lambda: sections(["Summary"]),
    ],
)
def test_a_rule_that_cannot_work_is_refused(build):
    with pytest.raises(InputError):
        build()
