"""Turns the report into the message that an end user reads."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage

from redraft.errors import UnverifiedError
from redraft.prompts.fence import bullets, paragraphs, unlinked
from redraft.prompts.transcript import OLD_ANSWERS
from redraft.runtime.config import LoopConfig
from redraft.state.report import CRITIC, FindingRecord, Report, blockers

CONCERNS_SHOWN = 5
CAVEATS_SHOWN = 8
NO_DRAFT = "No draft was produced."


def message_text(report: Report, loop: LoopConfig) -> str:
    """The text that `on_unverified` asks for. It never holds a provider's error, which stays in the report."""
    choice, unverified = loop.on_unverified, report["status"] == "unverified"
    if unverified and choice == "raise":
        raise UnverifiedError(report)
    if unverified and callable(choice):
        return choice(report)
    if report["stop_reason"] == "unanswerable":
        return paragraphs(*map(unlinked, report["caveats"]))
    shown = loop.recipe.present(report) if report["output"] else NO_DRAFT
    return flagged(report, shown) if choice == "flag" else shown


def final_message(
    text: str, report: Report, loop: LoopConfig, written: BaseMessage | None, thread: Sequence[BaseMessage]
) -> AIMessage:
    """The model's own message if it says just this, or else the text under that message's id and usage."""
    outcome = {"status": report["status"], "stop_reason": report["stop_reason"]}
    # With the run's id, a replayed step replaces the message instead of adding a second.
    if not isinstance(written, AIMessage):
        return AIMessage(text, id=report["run_id"], response_metadata=outcome)
    if unchanged := written.text.strip() == text.strip():
        message = written.model_copy(update={"response_metadata": outcome | written.response_metadata})
    else:
        metadata = written.response_metadata | outcome
        message = AIMessage(text, name=written.name, usage_metadata=written.usage_metadata, response_metadata=metadata)
    # A stream drops a message whose id it has shown, and some servers give every reply the same id.
    superseded = loop.streams_drafts and not (unchanged and report["best_iteration"] == len(report["iterations"]))
    reused = any(earlier.id == written.id for earlier in thread)
    message.id = written.id if written.id and not superseded and not reused else report["run_id"]
    return message


def flagged(report: Report, shown: str) -> str:
    """A warning comes before the work, where someone who skims will meet it."""
    concerns = list(dict.fromkeys(map(_concern, blockers(report["findings"]))))
    # An open doubt is listed among the concerns.
    caveats = [c for c in report["caveats"] if c != OLD_ANSWERS and not any(concern in c for concern in concerns)]
    notes = [f"Note: {unlinked(_without_cause(caveat))}" for caveat in caveats[:CAVEATS_SHOWN]]
    if more := len(caveats[CAVEATS_SHOWN:]):
        notes.append(f"The report has {more} more in its caveats.")
    if report["status"] != "unverified":
        return paragraphs(shown, *notes)
    cause = "accepted by a person" if report["stop_reason"] == "human" else f"stopped: {report['stop_reason']}"
    return paragraphs(
        f"This is unverified: review before trusting ({cause}).",
        bullets("Open concerns:", [*map(unlinked, concerns[:CONCERNS_SHOWN])]),
        shown,
        *notes,
    )


def _concern(finding: FindingRecord) -> str:
    if finding["kind"] != "error":
        return _without_cause(" ".join(finding["issue"].split()))[:300]
    return "The critic gave no verdict." if finding["check"] == CRITIC else f"The check {finding['check']} crashed."


def _without_cause(text: str) -> str:
    """One critic of a panel, or a second opinion, may fail without ending the run."""
    return re.sub(r"(The \w+) \(.{1,200}?\) failed: .*", r"\1 failed.", text)
