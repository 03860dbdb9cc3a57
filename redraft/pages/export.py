"""A run's output as a document to hand on. One that is not verified says so before anything else."""

from collections.abc import Sequence
from pathlib import Path

from redraft.pages.markdown import escaped
from redraft.prompts.fence import paragraphs
from redraft.state.report import Report, blockers

CONCERNS_SHOWN = 10


def export(report: Report, shown: str, table: Sequence[Sequence[str]], path: Path) -> None:
    """Write Markdown or Word, by the path's suffix. `shown` is the output as Markdown, and `table` may follow it."""
    sections = [_warning(report), shown, _table(table), _notes(report)]
    if path.suffix.lower() == ".docx":
        from redraft.pages.word import write_docx

        write_docx(sections, path, footer="" if report["status"] == "verified" else _heading(report))
    else:
        path.write_text(paragraphs(*sections).rstrip() + "\n", encoding="utf-8", errors="replace")


def notes_of(report: Report) -> list[str]:
    """The caveats, less the open doubts, which are shown among the concerns. Old reports have only warnings."""
    concerns = [" ".join(finding["issue"].split())[:300] for finding in blockers(report["findings"])]
    caveats = report.get("caveats", report["warnings"])
    return [caveat for caveat in caveats if not (report["output"] and any(each in caveat for each in concerns))]


def _heading(report: Report) -> str:
    return f"This is {report['status']}: review before trusting."


def _warning(report: Report) -> str:
    if report["status"] == "verified":
        return ""
    concerns = list(dict.fromkeys(filter(None, [report["error"], *(f["issue"] for f in blockers(report["findings"]))])))
    more = [f"There are {len(concerns) - CONCERNS_SHOWN} more."] if len(concerns) > CONCERNS_SHOWN else []
    lines = [f"> - {escaped(concern[:400])}" for concern in [*concerns[:CONCERNS_SHOWN], *more]]
    return "\n".join([f"> **{_heading(report)}**", *([">", *lines] if lines else [])])


def _table(rows: Sequence[Sequence[str]]) -> str:
    if len(rows) < 2:
        return ""
    header, *body = (f"| {' | '.join(map(escaped, row))} |" for row in rows)
    return "\n".join(["## What was checked", "", header, "|---" * len(rows[0]) + "|", *body])


def _notes(report: Report) -> str:
    lines = [f"- {escaped(caveat)}" for caveat in notes_of(report)]
    return "\n".join(["## Notes from the review", "", *lines]) if lines else ""
