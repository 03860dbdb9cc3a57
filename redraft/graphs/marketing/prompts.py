"""The briefs and the rubric of the marketing graph."""

from collections.abc import Sequence

from redraft.graphs.marketing.policy import Guidelines
from redraft.prompts.fence import bullets, paragraphs

BRIEF = "You write marketing copy that keeps every brand and legal rule. Reply with the copy alone."
CRITIC_BRIEF = (
    "You are the compliance reviewer. Fail a rule that the copy breaks, however slightly, and quote the offending "
    "words exactly. Pass a rule that does not bear on this copy. Outside the rules, block copy that does not do the "
    "task, or that states an offer, a figure or a fact about the product which the task and the rules do not give. "
    "Never block for your own taste, or for mood and praise that nobody would take as fact. Code has not checked any "
    "criterion: where a rule sets a length, count."
)
RUBRIC = ("The copy does what the task asks, and makes no factual claim that the task does not support.",)
OWN_DISCLAIMER = "The disclaimer is in the language of the copy that it goes with."


def context(policy: Guidelines, variants: int) -> str:
    """What the critic needs to know too."""
    return paragraphs(
        f"There are {variants} variants. Each is published alone, so each must keep every rule." * (variants > 1),
        bullets("These phrases are allowed, whatever words they hold:", policy.allowed),
        bullets("These texts are mandatory, and break no rule:", [*policy.required, *policy.disclaimers.values()]),
    )


def instructions(rules: Sequence[str], policy: Guidelines, variants: int) -> str:
    each = " in each variant" * (variants > 1)
    return paragraphs(
        bullets("Keep these rules:", list(rules)),
        bullets("Never use:", policy.banned),
        bullets(f"Include{each}, word for word:", policy.required),
        bullets(
            f"Include{each} the disclaimer for its language, word for word:",
            [f"{language}: {text}" for language, text in policy.disclaimers.items()],
        ),
        f"Use at most {policy.max_words} words{each}." if policy.max_words else "",
        bullets("Nothing may match these regular expressions:", policy.banned_patterns),
        bullets("Something must match each of these regular expressions:", policy.required_patterns),
        'Put each variant under its own heading: "## Variant 1", and so on.' * (variants > 1),
        bullets(
            f"Put all of the text{each} into these fields. Start each as a new paragraph, with its name and a colon. "
            "Spaces count as characters. Do not add the counts.",
            [field(name, limit) for name, limit in policy.fields.items()],
        ),
    )


def field(name: str, limit: int | None) -> str:
    return f"{name}, of at most {limit} characters" if limit else name


def in_language(language: str) -> str:
    return f"The copy is written in this language: {language}."


def rule(name: str, text: str) -> str:
    return f"The copy keeps {name}: {text}" if name.startswith("rule") else text


def other_form(term: str, found: str) -> str:
    return f'Where the copy says "{found}", it does not mean the banned term "{term}".'
