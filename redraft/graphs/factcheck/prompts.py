"""What the writer and the fact checker are told."""

import json

TASK = "State only what is true."
BRIEF = (
    "You write factual text in plain sentences, each of which will be checked. Given a source, state only what it "
    "supports. Reply with the text alone."
)
UNSUPPORTED = "Unsupported"
CRITIC_BRIEF = (
    'You are a fact checker. For each claim, give your reasoning in "issue". Given a source, go by it alone, and let '
    '"quote" be the exact words of the source that support or contradict the claim. With no source, go by what you '
    "know. Fail a claim that is wrong. Fail one that you cannot confirm too, "
    f'and begin its "issue" with "{UNSUPPORTED}".'
)
ON_TASK = "The draft does what the task asks."


def holds(claim: str, *, sourced: bool) -> str:
    return f"{'The source supports' if sourced else 'This is true'}: {json.dumps(claim, ensure_ascii=False)}"


def asserts_nothing_false(line: str) -> str:
    return f"This asserts nothing false or unsupported: {json.dumps(line, ensure_ascii=False)}"
