"""Measure what the code checks block and stop among real summaries and solutions. No model is called.

    python benchmarks/writing.py DATA

DATA holds `outputs/facts/rows.jsonl` and `outputs/reason/rows.jsonl`, whose rows have a `draft` and say if it is
`right`. The summaries cite no clauses, so they go through `factcheck`, which shares the reading of figures. The rows
are split by a hash of their document or problem, and the checks were tuned on one half alone.
"""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path

from redraft import create_factcheck_graph, create_reason_graph
from redraft.testing import ScriptedModel

SETS = {
    "Summaries": ("facts", create_factcheck_graph, "doc", "source"),
    "Solutions": ("reason", create_reason_graph, "id", "task"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the code checks on real summaries and solutions.")
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| Drafts | Right ones blocked | Wrong ones stopped |\n|---|---|---|")
    for name, (folder, create, group, given) in SETS.items():
        graph = create(ScriptedModel(["never called"]), critic=None, max_iterations=1)
        seen, stopped = Counter[tuple[int, bool]](), Counter[tuple[int, bool]]()
        for line in (data / "outputs" / folder / "rows.jsonl").read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            report = graph.invoke({"task": "Summarise the source.", given: row[given], "draft": row["draft"]})
            key = (zlib.crc32(str(row[group]).encode()) % 2, row["right"])
            seen[key] += 1
            stopped[key] += report["reflection"]["status"] != "verified"
        for half, label in enumerate(("tuning half", "held out")):
            cells = " | ".join(f"{stopped[half, right]} of {seen[half, right]}" for right in (True, False))
            print(f"| {name}, {label} | {cells} |")


if __name__ == "__main__":
    main()
