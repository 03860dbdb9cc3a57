"""Reads what a test runner said of single tests: from JUnit XML, or else from what it printed."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from lxml import etree
from typing_extensions import TypedDict

Status: TypeAlias = Literal["passed", "failed", "skipped", "unloaded"]
"""`unloaded` is a file of tests that could not be imported, so that its tests are unknown."""

DETAIL_CHARS = 3000


class TestResult(TypedDict):
    name: str
    """Empty where the runner only counts its tests."""
    status: Status
    detail: str


_LINES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # TAP, as from `node --test`, tape and bats.
        r"^ *(?P<status>ok|not ok) \d+ (?:- )?(?P<name>.*?)(?P<skip> # (?i:SKIP|TODO).*)?$"
        r"(?P<detail>\n *---\n(?s:.{0,5000}?)^ *\.\.\.$)?",
        # The default of `node --test` from Node 23 on.
        r"^ *(?P<status>[✔✖﹣]) (?P<name>.*) \([\d.]+ms\)(?P<skip> # .*)?$",
        r"^ *--- (?P<status>PASS|FAIL|SKIP): (?P<name>\S+)",  # go test -v
        r"^test (?P<name>\S+) \.\.\. (?P<status>ok|FAILED|ignored)",  # cargo test
    )
]
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("ok", "✔", "PASS", "passed", "passing"), "passed"),
    **dict.fromkeys(("not ok", "✖", "FAIL", "FAILED", "failed", "failing"), "failed"),
    **dict.fromkeys(("﹣", "SKIP", "ignored", "skipped", "pending", "todo"), "skipped"),
}
_TOTALS = re.compile(r"^ *Tests:? +\d+ .*|^ +\d+ (?:passing|failing|pending)\b.*", re.MULTILINE)  # Jest, Vitest, Mocha.
_UNITTEST = re.compile(r"^Ran (\d{1,6}) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(.*)", re.MULTILINE)
_UNITTEST_FAILURE = re.compile(r"^(?:FAIL|ERROR): \S+ \((\S+)\).*\n(?s:(.*?))(?=^={70}|^-{70}\nRan )", re.MULTILINE)
_VARYING = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]| at 0x[0-9a-f]+| in [\d.]+ ?m?s\b| \([\d.]+ ?m?s\)|^.*duration_ms.*\n|^.*\(?node:\w+.*\n",
    re.MULTILINE,
)


def from_junit(report: bytes) -> list[TestResult] | None:
    """`None` unless it is such a report."""
    try:
        root = etree.fromstring(report, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return None
    return [_case(case) for case in root.iter("testcase")] if root.tag in ("testsuite", "testsuites") else None


def from_output(output: str) -> list[TestResult] | None:
    """`None` if the runner is not one that is known here."""
    if found := list(_unittest(output)):
        return found
    for pattern in _LINES:
        # Node lists its failures a second time.
        if matches := [match.groupdict("") for match in pattern.finditer(output.partition("\n✖ failing tests:")[0])]:
            return [_line(match) for match in matches]
    counts = re.findall(r"(\d{1,6}) (pass\w+|fail\w+|skipped|pending|todo)", " ".join(_TOTALS.findall(output)))
    found = [_result("", _STATUSES[word]) for count, word in counts if word in _STATUSES for _ in range(int(count))]
    return found if counts or _UNITTEST.search(output) else None


def steady(text: str) -> str:
    """Without colours, times and addresses, so that the same failure reads the same on every run."""
    return _VARYING.sub("", text).strip()


def ends(text: str, chars: int) -> str:
    """A runner says where it failed at the top, and why at the bottom."""
    return text if len(text) <= chars else f"{text[: chars // 3]}\n[...]\n{text[-chars * 2 // 3 :]}"


def _result(name: str, status: Status, detail: str = "") -> TestResult:
    return {"name": name, "status": status, "detail": ends(steady(detail), DETAIL_CHARS)}


def _case(case: etree._Element) -> TestResult:
    name = ".".join(filter(None, [case.get("classname"), case.get("name")]))
    for fault in case.iterchildren("failure", "error"):
        status: Status = "unloaded" if fault.get("message") == "collection failure" else "failed"
        return _result(name, status, fault.text or fault.get("message") or "")
    return _result(name, "passed" if case.find("skipped") is None else "skipped")


def _line(match: dict[str, str]) -> TestResult:
    status = "skipped" if match.get("skip") else _STATUSES[match["status"]]
    if status == "failed" and re.search(r"^\S+\.[cm]?[jt]sx?$", match["name"]):
        return _result(match["name"], "unloaded")  # Node puts the reason elsewhere.
    return _result(match["name"], status, match.get("detail", "") if status == "failed" else "")


def _unittest(output: str) -> Iterator[TestResult]:
    """It names only the tests that fail, and so the others stay nameless."""
    failures = dict(_UNITTEST_FAILURE.findall(output))
    for name, detail in failures.items():
        yield _result("", "unloaded" if "_FailedTest" in name else "failed", f"{name}\n{detail.strip('-')}")
    runs = _UNITTEST.findall(output)
    skipped = sum(
        int(count) for _, rest in runs for count in re.findall(r"(?:skipped|expected failures)=(\d{1,6})", rest)
    )
    yield from [_result("", "skipped")] * skipped
    yield from [_result("", "passed")] * (sum(int(count) for count, _ in runs) - skipped - len(failures))
