"""Measure clause splitting and the coverage checks on public contracts. No model is called.

    python benchmarks/clauses.py DATA

DATA holds `contractnli/dev.json`, `cuad/txt/`, `cuad/pdf/` and `contracts_open/`. Every second ContractNLI
and CUAD contract is held out: the splitter was developed on the others.
"""

import argparse
import json
import re
import time
from collections import Counter
from itertools import accumulate, combinations
from pathlib import Path

from redraft.files import read_text
from redraft.graphs.summary.audit import Audit
from redraft.graphs.summary.clauses import MAX_CLAUSE, Clause, split_clauses
from redraft.text.figures import find_figures

SWAPS_PER_CONTRACT = 20


def summary_line(clause: Clause) -> str:
    """A stand-in for a faithful summary: the clause's first words, and its figures, periods in digits."""
    words = [word for word in re.findall(r"[^\W\d_]{2,}", clause.text)[:25] if not find_figures(word)]
    figures = [
        f"{figure.value} {figure.unit}s" if figure.kind == "period" else figure.text
        for figure in find_figures(clause.text)
        if figure.kind != "number" and not figure.vague
    ]
    return f"- [{clause.id}] {'; '.join([' '.join(words), *figures])}."


def passes(lines: list[str], clauses: list[Clause]) -> bool:
    audit = Audit("\n".join(lines), clauses)
    return audit.coverage().passed and audit.figures().passed


def measure_checks(clauses: list[Clause]) -> Counter[str]:
    lines = [summary_line(clause) for clause in clauses]
    counts = Counter(complete=1, complete_hit=int(passes(lines, clauses)))
    for index, clause in enumerate(clauses):
        gaps = Audit("\n".join(lines[:index] + lines[index + 1 :]), clauses).coverage().findings
        counts.update(removed=1, removed_hit=int(any(gap.subject == clause.id for gap in gaps)))
    notices = [
        (index, period[0])
        for index, clause in enumerate(clauses)
        if re.search(r"noti(?:ce|f)", clause.text, re.IGNORECASE)
        and (period := re.search(r"(?<=; )[\d.]+ (?:business )?(?:day|month)s", lines[index]))
    ]
    pairs = [pair for pair in combinations(notices, 2) if pair[0][1] != pair[1][1]]
    for (first, one), (second, other) in pairs[:SWAPS_PER_CONTRACT]:
        swapped = list(lines)
        swapped[first] = lines[first].replace(f"; {one}", f"; {other}", 1)
        swapped[second] = lines[second].replace(f"; {other}", f"; {one}", 1)
        if any(sorted(re.split("[;.] ?", swapped[i])) != sorted(re.split("[;.] ?", lines[i])) for i in (first, second)):
            counts.update(swapped=1, swapped_hit=int(not passes(swapped, clauses)))
    return counts


def measure(text: str, spans: list[list[int]] | None) -> Counter[str]:
    clauses = split_clauses(text)
    sound = (
        "".join(clause.text for clause in clauses) == text
        and len({clause.id for clause in clauses}) == len(clauses)
        and all(len(clause.text) <= MAX_CLAUSE for clause in clauses)
    )
    counts = Counter(split=1, split_hit=int(sound)) + measure_checks(clauses)
    if spans is not None:
        cuts = set(accumulate(len(clause.text) for clause in clauses[:-1]))
        starts = {start for start, _ in spans}
        numbered = {line.start() for line in re.finditer(r"(?m)(?<=\n)\d{1,2}\. +[A-Z]", text)} & starts
        counts.update(cuts=len(cuts), cuts_hit=len(cuts & starts))
        counts.update(sections=len(numbered), sections_hit=len(numbered & cuts))
    return counts


def seconds(text: str) -> float:
    find_figures.cache_clear()
    start = time.process_time()
    split_clauses(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure clause splitting and the coverage checks.")
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    ndas = json.loads(read_text(data / "contractnli/dev.json"))["documents"]
    cuad = [read_text(path) for path in sorted(data.glob("cuad/txt/*.txt"))]
    others = sorted([*data.glob("cuad/pdf/*.pdf"), *data.glob("contracts_open/*/*")])
    labelled = [measure(nda["text"], nda["spans"]) for nda in ndas]
    plain = [measure(text, None) for text in cuad]
    held_out = sum(labelled[1::2] + plain[1::2], Counter[str]())
    everything = sum(labelled + plain + [measure(read_text(path), None) for path in others], Counter[str]())

    print("| | All | Held out |\n|---|---|---|")
    for key, label in {
        "split": "Contracts split with no text lost, unique ids and no clause too long",
        "cuts": "Cuts on the start of a ContractNLI span",
        "sections": "ContractNLI lines like `7. Title` that start a clause",
        "complete": "Complete summaries that pass",
        "removed": "Removed lines caught",
        "swapped": "Swapped notice periods caught",
    }.items():
        cells = [f"{counts[f'{key}_hit']:,} of {counts[key]:,}" for counts in (everything, held_out)]
        print(f"| {label} | {' | '.join(cells)} |")

    text = "\n\n".join(cuad)[:700_000]
    tenths = [text[start : start + 70_000] for start in range(0, len(text), 70_000)]
    rounds = [(sum(map(seconds, tenths)) / len(tenths), seconds(text)) for _ in range(5)]
    tenth, whole = map(min, zip(*rounds, strict=True))
    print(f"\n{len(text):,} characters take {whole:.2f} s, {whole / tenth:.1f} times as long as a tenth of them.")


if __name__ == "__main__":
    main()
