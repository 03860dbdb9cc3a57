"""The briefs and the rubric of the marketing graph."""

from collections.abc import Sequence

from redraft.prompts.fence import bullets, paragraphs

BRIEF = "You write marketing copy that keeps every brand and legal rule. Reply with the copy alone."
CRITIC_BRIEF = "You are the compliance reviewer. Where the copy breaks a rule, quote the offending words exactly."
RUBRIC = ("The copy does what the task asks, and makes no factual claim that the task does not support.",)


def instructions(rules: Sequence[str], banned: Sequence[str], required: Sequence[str], max_words: int | None) -> str:
    return paragraphs(
        bullets("Keep these rules:", list(rules)),
        bullets("Never use:", list(banned)),
        bullets("Include, word for word:", list(required)),
        f"Use at most {max_words} words." if max_words else "",
    )


def patterns(banned: Sequence[str], required: Sequence[str]) -> str:
    return paragraphs(
        bullets("Nothing may match these regular expressions:", list(banned)),
        bullets("Something must match each of these regular expressions:", list(required)),
    )


def rule(name: str, text: str) -> str:
    return f"The copy keeps {name}: {text}"


def other_form(term: str, found: str) -> str:
    return f'Where the copy says "{found}", it does not mean the banned term "{term}".'
