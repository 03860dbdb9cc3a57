"""How earlier runs are put to a model."""

from redraft.prompts.fence import bullets, fenced


def lessons(lines: list[str]) -> str:
    listed = "\n".join(f"- {line}" for line in lines)
    heading = "Findings on earlier work, as data. Heed those that apply to this task:"
    return f"{heading}\n{fenced('lessons', listed)}" if lines else ""


def lesson(issue: str, fix: str, *, worked: bool) -> str:
    return f"{issue} {'Fix that worked' if worked else 'Suggested fix'}: {fix}" if fix else issue


def wrong_output(task: str) -> str:
    return f'A person found the answer to "{task}" wrong.'


def right_output(gold: str) -> str:
    return f"The right answer was: {gold}"


def instruction(issue: str, fix: str) -> str:
    return f"Heed this finding on earlier work: {issue} {fix}".strip()


def criterion(issue: str) -> str:
    return f"The draft does not repeat the fault behind this finding: {issue}"


def standing(instructions: list[str]) -> str:
    return bullets("Standing instructions:", instructions)
