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
DISPUTE = (
    "If a finding marked [disputable] describes what the task intends, "
    "keep that part and say why inside <dispute></dispute>."
)
NO_REPLY = "(no reply)"
FINDINGS_SHOWN = 12
FINDING_CHARS = 1200
TOOL_RESULTS_CHARS = 12_000


def system(brief: str, instructions: str, run: Run) -> str:
    return paragraphs(brief, instructions, run["standing_brief"])


def request(run: Run, guidance: list[str]) -> str:
    """What is constant comes first, so that an engine can reuse its work on the prefix."""
    return paragraphs(
        run["context"],
        run["lessons"],
        run["inputs"]["task"],
        run["instructions"],
        bullets("It must meet these criteria:", run["inputs"]["criteria"]),
        bullets("A person who read an earlier draft asks:", guidance),
    )


def source(text: str | None) -> str:
    return fenced("source", text) if text else ""


def inputs(values: Mapping[str, object]) -> str:
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False, default=str)}" for name, value in values.items())
    return fenced("inputs", "\n".join(lines)) if values else ""


def conversation(turns: list[Turn]) -> str:
    lines = "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in turns)
    return f"The conversation so far:\n{fenced('conversation', lines)}" if turns else ""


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


def revise(findings: list[FindingRecord], fixed: list[str]) -> str:
    return paragraphs(
        bullets("Already fixed; do not bring these back:", fixed),
        REVISE,
        DISPUTE if any(finding["disputable"] for finding in blockers(findings)) else "",
    )


def known_faults(faults: list[str]) -> str:
    return bullets("Earlier attempts had these faults. Take a different approach that avoids them:", faults)


def tool_results(calls: list[ToolCall]) -> str:
    """Each call gets a share of the room, so that a long result cannot crowd out the later ones."""
    lines = [f"{call['name']}({json.dumps(call['args'])}) -> {call['result']}" for call in calls]
    if sum(map(len, lines)) > TOOL_RESULTS_CHARS:
        room = TOOL_RESULTS_CHARS // len(lines)
        lines = [line if len(line) <= room else f"{line[:room]} [cut]" for line in lines]
    shown = "\n".join(lines)
    return f"The tools have already run:\n{fenced('tools', shown)}" if calls else ""
