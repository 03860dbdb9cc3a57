"""What code can tell about a worked solution: its sums are right, and its answer is one that it worked out."""

import re
from collections.abc import Sequence
from fractions import Fraction

from redraft.checks.base import Check
from redraft.graphs.reason.answers import answer_in, conclusion_of, values_in
from redraft.prompts.fence import without_tags
from redraft.state.findings import CheckResult, Finding
from redraft.text.arithmetic import NUMBER, calculations, shown, without_notation
from redraft.text.phrases import rendered

_OPERANDS = re.compile(rf"(?<![\w.,])(?:{NUMBER})(?: ?[-+*/×÷x] ?[$€£]?(?:{NUMBER})){{1,50}} ?=")


def arithmetic(*, needed: bool = False) -> Check:
    """With `needed`, nothing else checks the solution, so one with no sum to recompute has not been checked."""

    def run(draft: str) -> CheckResult:
        found = list(calculations(draft))
        findings = [calculation.finding() for calculation in found if not calculation.right]
        if needed and not found:
            findings.append(Finding("It has no calculation to check.", "Write each as 2 + 3 = 5.", kind="arithmetic"))
        share = sum(calculation.right for calculation in found) / len(found) if found else None
        return CheckResult(findings, share, details={"calculations": [c.text for c in found]})

    return Check("arithmetic", run)


def answer(before: Sequence[str] | None = None) -> Check:
    """For a whole solution or, given the steps `before` it, for a step that may or may not be the last."""

    def run(draft: str) -> Finding | None:
        if given := (conclusion_of if before is None else answer_in)(draft):
            return _unsupported(given, "\n".join([*(before or ()), draft]))
        if before is None:
            fix = 'End with a line "Answer: ...".'
            return Finding("It reaches no answer.", fix, kind="answer", subject="answer", suspicion=True)
        return None

    return Check("answer", run)


def new_step(tried: Sequence[str]) -> Check:
    def run(draft: str) -> Finding | None:
        if _gist(draft) in map(_gist, tried):
            return Finding("That step was already tried.", "Take a different one.", kind="repeat")
        return None

    return Check("new_step", run)


def without_label(step: str) -> str:
    """Also without the tags around the earlier steps, which a small model copies from its prompt."""
    step = without_tags("steps", step).strip() or step
    return re.sub(r"^[#* ]*step \d+\**[:.)]\**\s*(?=\S)", "", step, flags=re.IGNORECASE)


def _gist(step: str) -> str:
    return rendered(without_label(step).replace("*", "×")).replace(" ", "").rstrip(".")


def _unsupported(given: str, solution: str) -> Finding | None:
    """A lone number as the answer must be in the working, give or take rounding."""
    results, numbers = [calculation.value for calculation in calculations(solution)], [abs(n) for n in values_in(given)]
    if not results or len(numbers) != 1:
        return None
    # A number that only went into a sum was not worked out.
    working = without_notation(solution[: solution.rindex(given) + given.rfind("=") + 1])
    known = [*results, *values_in(_OPERANDS.sub(" ", working).replace("=", " "))]
    if any(
        numbers[0] in (abs(n), n * 100) or (n.denominator > 1 and abs(numbers[0] - abs(n)) < _step(given))
        for n in known
    ):
        return None
    issue = f"The answer {shown(numbers[0])} is no result of the working, whose last result is {shown(results[-1])}."
    return Finding(issue, "Show how it follows, or correct it.", given, kind="answer", disputable=True)


def _step(number: str) -> Fraction:
    """The size of its last digit."""
    decimals = re.search(r"\d\.(\d{1,40})", number)
    return Fraction(1, 10 ** len(decimals[1]) if decimals else 1)
