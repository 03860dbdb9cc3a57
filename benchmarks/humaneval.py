"""Do the code checks accept right programs and reject wrong ones? No model is called.

    python benchmarks/humaneval.py DATA_FOLDER

The folder holds `humaneval/HumanEval.jsonl.gz`, `humanevalfix/humanevalpack_python.jsonl` and
`mbpp/sanitized-mbpp.json`. Exits 1 if more than one reference solution of a set fails, or any bug passes.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

Rows = dict[str, dict[str, str]]


def humaneval(data: Path) -> Rows:
    lines = gzip.decompress((data / "humaneval/HumanEval.jsonl.gz").read_bytes()).splitlines()
    return {row["task_id"]: completed(row, "canonical_solution") for row in map(json.loads, lines)}


def humanevalfix(data: Path) -> Rows:
    lines = (data / "humanevalfix/humanevalpack_python.jsonl").read_bytes().splitlines()
    return {row["task_id"]: completed(row, "buggy_solution") for row in map(json.loads, lines)}


def completed(row: dict[str, str], body: str) -> dict[str, str]:
    tests = f"{row['test']}\ncheck({row['entry_point']})\n"
    return {"task": row["prompt"], "draft": row["prompt"] + row[body], "tests": tests}


def mbpp(data: Path) -> Rows:
    return {
        f"MBPP/{row['task_id']}": {
            "task": row["prompt"],
            "draft": row["code"],
            "tests": "\n".join(row["test_imports"] + row["test_list"]),
        }
        for row in json.loads((data / "mbpp/sanitized-mbpp.json").read_bytes())
    }


def judge(rows: Rows) -> dict[str, dict]:
    with tempfile.TemporaryDirectory() as folder:
        batch = Path(folder, "batch.jsonl")
        batch.write_text("".join(json.dumps(row) + "\n" for row in rows.values()))
        command = [Path(sys.executable).with_name("redraft"), "code", "--batch", batch, "--json"]
        command += ["--critic", "none", "--max-iterations", "1"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    if len(reports) != len(rows):
        sys.exit(f"Got {len(reports)} reports for {len(rows)} rows: {done.stderr[-500:]}")
    return dict(zip(rows, reports, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    on_target = True
    for name, load, right in [
        ("HumanEval reference solutions", humaneval, True),
        ("HumanEvalFix bugs", humanevalfix, False),
        ("MBPP reference solutions", mbpp, True),
    ]:
        reports = judge(load(data))
        verified = {task for task, report in reports.items() if report["status"] == "verified"}
        # A bug that was "caught" by a crash says nothing about the checks.
        crashed = {task for task, report in reports.items() if report["stop_reason"] == "error"}
        misjudged = set(reports) - verified if right else verified | crashed
        print(f"{name}: {len(verified)} of {len(reports)} verified", flush=True)
        for task in sorted(misjudged):
            print(f"  {task}: {[finding['issue'] for finding in reports[task]['findings']]}")
        on_target &= len(misjudged) <= (1 if right else 0)
    sys.exit(0 if on_target else 1)


if __name__ == "__main__":
    main()
