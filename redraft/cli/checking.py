"""`redraft check`: each file is the only draft of a run, so what is judged is what is on the disk."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from redraft.cli.options import without_a_person
from redraft.cli.outputs import save
from redraft.cli.pool import Finished, Pool
from redraft.cli.progress import caveats, described, spending
from redraft.cli.terminal import BAD_INPUT, PROVIDER_FAILED, UNVERIFIED, VERIFIED, inert, put, say
from redraft.config.absent import AbsentModel
from redraft.config.setup import Setup
from redraft.errors import InputError
from redraft.graphs.compiled import Graph, loop_of
from redraft.graphs.launch import Row, shallow
from redraft.memory.local import cli_options
from redraft.models.role import Role
from redraft.state.report import FindingRecord, Report, add_usage, blockers, no_usage

TASK = "Write a text that keeps to the rules and criteria given. Its subject, form and length are the author's choice."
FOR_WRITING = ("reviser", "route", "candidates", "one_pass", "ship_first", "memory")
"""Options that would have a model write, or let a draft go unjudged."""
WITHOUT_LINES = (".pdf", ".docx")

WORDS = {VERIFIED: "verified", UNVERIFIED: "not verified", BAD_INPUT: "refused", PROVIDER_FAILED: "not judged"}
# A fault that is known comes before an outage, so that a job which forgives outages lets no such file through.
PRECEDENCE = (BAD_INPUT, UNVERIFIED, PROVIDER_FAILED, VERIFIED)


@dataclass(frozen=True)
class Judged:
    path: Path
    text: str
    report: Report
    code: int

    def lines(self) -> list[str]:
        """As a compiler prints them, so that editors and CI can link to the place."""
        lines = []
        for finding in self.report["findings"]:
            if finding["issue"] != self.report["error"]:
                place = ":".join(map(str, filter(None, [self.path, self.line_of(finding)])))
                level = "error" if finding["severity"] == "blocking" and self.code == UNVERIFIED else "note"
                text = " ".join(filter(None, [described(finding), finding["fix"] and f"Fix: {finding['fix']}"]))
                lines.append(f"{place}: {level}: {text} [{finding['check']}]".replace("\n", "\n  | "))
        said = {finding["issue"] for finding in self.report["findings"]}
        lines += [f"{self.path}: note: {caveat}" for caveat in caveats(self.report) if caveat not in said]
        return [*lines, f"{self.path}: {self.outcome()}"]

    def as_json(self) -> str:
        findings = [{**finding, "line": self.line_of(finding)} for finding in self.report["findings"]]
        return json.dumps({**self.report, "findings": findings, "file": str(self.path)})

    def line_of(self, finding: FindingRecord) -> int | None:
        """The line on which the finding's quote starts. A quote may have lost the file's line breaks, or its case."""
        words = r"\s+".join(map(re.escape, finding["quote"].split()))
        if not words or self.path.suffix.lower() in WITHOUT_LINES:
            return None
        whole = rf"(?<!\w){words}(?!\w)"
        for pattern in (whole, f"(?i){whole}", f"(?i){words}"):
            if found := re.search(pattern, self.text):
                return self.text.count("\n", 0, found.start()) + 1
        return None

    def outcome(self) -> str:
        cause = self.report["error"] or (self.report["stop_reason"] if self.code == PROVIDER_FAILED else None)
        return WORDS[self.code] + (f" ({cause})" if cause else "")


def check_files(
    drafts: dict[Path, str],
    setup: Setup,
    choices: Row,
    *,
    task: str | None,
    junit: Path | None,
    workers: int | None,
    as_json: bool,
) -> int:
    if setup.launch.after:
        raise InputError("One of these options acts on a new draft, and `redraft check` writes none. Leave it out.")
    inputs = setup.launch.adapt(shallow(setup.launch.inputs))
    graph = _judge(setup, choices)
    task = task or inputs.get("task") or loop_of(graph).recipe.defaults.get("task")
    if not task and loop_of(graph).has_opinions:
        raise InputError("A second opinion needs the task that it is to solve. Add --task, or --second-opinion none.")
    inputs["task"] = task or TASK
    pool = Pool(graph, workers, through_outage=True)
    ended = {run.number: run for run in pool.run(dict(enumerate(inputs | {"draft": d} for d in drafts.values())))}

    judged = []
    for number, (path, text) in enumerate(drafts.items()):
        judged.append(file := Judged(path, text, ended[number].report, _code(ended[number])))
        put(file.as_json() if as_json else "\n".join(file.lines()))

    codes, usage = [file.code for file in judged], no_usage()
    for file in judged:
        usage = add_usage(usage, file.report["usage"])
    counts = ", ".join(f"{codes.count(code)} {word}" for code, word in WORDS.items() if code in codes)
    say(f"{counts}. {spending(usage)}", "bold")
    if junit:
        save(junit, _junit(f"redraft check {setup.name}", judged))
    return min(codes, key=PRECEDENCE.index)


def _judge(setup: Setup, choices: Row) -> Graph:
    chosen = {name: value for name, value in without_a_person(setup.chosen(choices)).items() if name not in FOR_WRITING}
    critic = chosen.get("critic", Role())
    if not (isinstance(critic, Role) and critic.model is None):  # Otherwise the producer's model is the critic.
        chosen["model"] = AbsentModel()
    producer, options = setup.resolved(chosen | {"max_iterations": 1})
    graph: Graph = setup.launch.create(producer, **cli_options() | options)
    return graph


def _code(run: Finished) -> int:
    """Whether the file is at fault, or only was not judged."""
    report = run.report
    if run.code != UNVERIFIED or not (run.provider_error or report["stop_reason"] in ("error", "time_budget")):
        return run.code
    unanswered = {c["name"] for c in report["checks"] if c["outcome"] in ("error", "not_run")}
    open_points = [f for f in blockers(report["findings"]) if f["check"] not in unanswered and not f.get("suspicion")]
    return PROVIDER_FAILED if unanswered and not open_points else UNVERIFIED


def _junit(name: str, judged: list[Judged]) -> str:
    """A test case for each file. A fault is a failure, and a file that could not be judged is an error."""

    def clean(text: str) -> str:
        return re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", inert(text))  # XML has no way to write these.

    failures = sum(file.code == UNVERIFIED for file in judged)
    errors = sum(file.code != VERIFIED for file in judged) - failures
    counts = {"name": clean(name), "tests": str(len(judged)), "failures": str(failures), "errors": str(errors)}
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts)
    for file in judged:
        path, seconds = clean(str(file.path)), f"{file.report['usage']['seconds']:.3f}"
        case = SubElement(suite, "testcase", classname=counts["name"], name=path, file=path, time=seconds)
        if file.code == VERIFIED:
            detail = SubElement(case, "system-out")
        elif file.code == UNVERIFIED:
            issues = [finding["issue"] for finding in blockers(file.report["findings"])]
            detail = SubElement(case, "failure", message=clean(next(iter(issues), file.outcome())))
        else:
            detail = SubElement(case, "error", message=clean(file.outcome()))
        detail.text = clean("\n".join(file.lines()))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
