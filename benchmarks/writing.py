"""Measure what the code checks block and stop among real summaries and solutions. No model is called.

    python benchmarks/writing.py DATA

DATA holds `outputs/facts/rows.jsonl` and `outputs/reason/rows.jsonl`, whose rows have a `draft` and say if it is
`right`. The rows are split by a hash of their document or problem, and the checks were tuned on one half alone.
"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from redraft import create_factcheck_graph, create_reason_graph
from redraft.graphs.summary.audit import Audit
from redraft.graphs.summary.clauses import split_clauses
from redraft.testing import ScriptedModel

Passes = Callable[[dict[str, Any]], bool]


def figures_hold(row: dict[str, Any]) -> bool:
    """These summaries cite nothing, so each is taken to cite every clause, and only its figures are checked."""
    clauses = split_clauses(row["source"])
    citations = "".join(f"[{clause.id}]" for clause in clauses)
    return Audit(f"{citations} {' '.join(row['draft'].split())}", clauses).figures().passed


def verified_by(create: Callable[..., Any], given: str) -> Passes:
    graph = create(ScriptedModel(["never called"]), critic=None, max_iterations=1)

    def passes(row: dict[str, Any]) -> bool:
        inputs = {"task": "Summarise the source.", given: row[given], "draft": row["draft"]}
        return bool(graph.invoke(inputs)["reflection"]["status"] == "verified")

    return passes


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the code checks on real summaries and solutions.")
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Drafts | Right ones blocked | Wrong ones stopped |\n|---|---|---|")
    for name, folder, group, passes in (
        ("Summaries, by `summary`", "facts", "doc", figures_hold),
        ("Summaries, by `factcheck`", "facts", "doc", verified_by(create_factcheck_graph, "source")),
        ("Solutions", "reason", "id", verified_by(create_reason_graph, "task")),
    ):
        seen, stopped = Counter[tuple[int, bool]](), Counter[tuple[int, bool]]()
        for line in (data / "outputs" / folder / "rows.jsonl").read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            key = (zlib.crc32(str(row[group]).encode()) % 2, row["right"])
            seen[key] += 1
            stopped[key] += not passes(row)
        for half, label in enumerate(("tuning half", "held out")):
            cells = " | ".join(f"{stopped[half, right]} of {seen[half, right]}" for right in (True, False))
            print(f"| {name}, {label} | {cells} |")


if __name__ == "__main__":
    main()
