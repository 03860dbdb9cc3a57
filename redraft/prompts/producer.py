"""What the producer is told."""

import json
from collections.abc import Mapping

from redraft.prompts.fence import bullets, code_block, fenced, paragraphs
from redraft.state.report import FindingRecord, ToolCall, blockers
from redraft.state.run import Run, Turn

BRIEF = "Do the task well. Reply with the finished work alone, with no preamble."
REVISE = (
    "Address each finding, keep what is right, and reply with the whole revised work. "
    "After it, say what you changed inside <changes></changes>."
)
ANSWER_AGAIN = (
    "The user has not seen that draft or these findings, so mention neither. "
    "Address each finding, keep what is right, and give the whole answer again."
)
"""In place of `REVISE` where the reply goes to the user as it is, with no room for a list of changes."""
DISPUTE = (
    "If a finding marked [disputable] describes what the task intends, "
    "keep that part and say why inside <dispute></dispute>."
)
ATTACHMENT_ALONE = "The user sent an attachment with no text. Respond to it."
NO_REPLY = "(no reply)"
FINDINGS_SHOWN = 12
FINDING_CHARS = 1200


def system(brief: str, instructions: str, run: Run) -> str:
    return paragraphs(brief, instructions, run["standing_brief"])


def request(run: Run, asked: list[str]) -> str:
    """What is constant comes first, so that an engine can reuse its work on the prefix."""
    return paragraphs(
        context(run),
        run["lessons"],
        run["inputs"]["task"],
        run["instructions"],
        bullets("It must meet these criteria:", run["inputs"]["criteria"]),
        guidance(asked),
    )


def guidance(asked: list[str]) -> str:
    return bullets("A person who read an earlier draft asks:", asked)


def context(run: Run) -> str:
    """What both roles read before the task."""
    if not (thread := run.get("background")):
        return run["context"]
    rules, since = paragraphs(*thread["rules"]), _lines(thread["said_since"])
    return paragraphs(
        rules and f"The assistant's standing rules:\n{fenced('rules', rules)}",
        run["context"],
        tool_results(thread["earlier_calls"], "Tools that ran in earlier turns:"),
        since and f"Said since the user's last message:\n{fenced('said', since)}",
    )


def typed(schema: Mapping[str, object]) -> str:
    return f"Reply with JSON alone, which fits this schema:\n{json.dumps(schema, ensure_ascii=False)}"


def source(text: str | None) -> str:
    return fenced("source", text) if text else ""


def inputs(values: Mapping[str, object]) -> str:
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False, default=str)}" for name, value in values.items())
    return fenced("inputs", "\n".join(lines)) if values else ""


def conversation(turns: list[Turn]) -> str:
    return f"The conversation so far:\n{fenced('conversation', _lines(turns))}" if turns else ""


def _lines(turns: list[Turn]) -> str:
    return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in turns)


def own_draft(draft: str, language: str | None) -> str:
    return code_block(language, draft) if language and draft else draft or NO_REPLY


def finding_line(finding: FindingRecord) -> str:
    parts = [
        "[advisory]" if finding["severity"] == "advisory" else "[disputable]" if finding["disputable"] else "",
        "[suspected]" if finding.get("suspicion") else "",
        finding["issue"][:FINDING_CHARS],
        finding["quote"] and f"Where: {json.dumps(finding['quote'][:FINDING_CHARS], ensure_ascii=False)}",
        finding["fix"] and f"Fix: {finding['fix'][:FINDING_CHARS]}",
    ]
    return " ".join(part for part in parts if part)


def critique(findings: list[FindingRecord], alternative: str) -> str:
    ordered = sorted((f for f in findings if not f["waived"]), key=lambda f: f["severity"] != "blocking")
    lines = [finding_line(finding) for finding in ordered[:FINDINGS_SHOWN]]
    if more := len(blockers(ordered[FINDINGS_SHOWN:])):
        lines.append(f"And {more} more.")
    return paragraphs(
        bullets("Findings on that draft:", lines), alternative and f"Another approach: {alternative[:FINDING_CHARS]}"
    )


def revise(findings: list[FindingRecord], fixed: list[str], order: str = REVISE) -> str:
    return paragraphs(
        bullets("Already fixed; do not bring these back:", fixed),
        order,
        DISPUTE if any(finding["disputable"] for finding in blockers(findings)) else "",
    )


def known_faults(faults: list[str]) -> str:
    return bullets("Earlier attempts had these faults. Take a different approach that avoids them:", faults)


def tool_results(calls: list[ToolCall], heading: str = "The tools have already run:") -> str:
    lines = (
        f"{call['name']}({json.dumps(call['args'], ensure_ascii=False)}) -> "
        f"{'[failed] ' * call['failed']}{call['result']}{' [cut]' * call.get('cut', False)}"
        for call in calls
    )
    shown = "\n".join(lines)
    return f"{heading}\n{fenced('tools', shown)}" if calls else ""
