"""How many verified drafts are wrong, with and without a second solution. There is no critic.

    python -m benchmarks.code_opinions DATA --model SPEC

DATA holds `outputs/code/rows.jsonl`: real drafts, each with its visible tests and whether it passes the full ones.
Every draft is judged alone. Then the model gives a second solution for a sample of the verified: all the wrong ones,
and right ones drawn by seed. Each sampled right draft stands for its share of all the right ones. Replies are cached,
so a run that is stopped carries on.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from redraft import create_code_graph
from redraft.evaluation.cache import Replies
from redraft.evaluation.intervals import rate
from redraft.testing import ScriptedModel


def inputs(row):
    return {name: row[name] for name in ("task", "draft", "tests") if row[name]}


def judged(rows, concurrency, **options):
    graph = create_code_graph(ScriptedModel(["unused"]), critic=None, max_iterations=1, **options)
    with ThreadPoolExecutor(concurrency) as pool:
        return list(pool.map(lambda row: graph.invoke(inputs(row))["reflection"], rows))


def verified_alone(data, cache):
    """Every row, and those that the objective checks verify. Those are kept beside the cache."""
    rows = [json.loads(line) for line in (data / "outputs/code/rows.jsonl").read_text().splitlines()]
    if not (kept := cache.with_suffix(".verified.json")).exists():
        tested = [row for row in rows if row["tests"]]
        pairs = zip(tested, judged(tested, 2), strict=True)
        kept.write_text(json.dumps([row["id"] for row, report in pairs if report["status"] == "verified"]))
    names = json.loads(kept.read_text())
    return rows, [row for row in rows if row["id"] in names]


def sample(verified, size):
    right = [row for row in verified if row["right"]]
    random.Random(0).shuffle(right)
    return [*(row for row in verified if not row["right"]), *right][:size]


def outcome(report):
    """An opinion that fails the tests, or cannot be compared, is of no use and leaves the draft unverified."""
    [check] = [check for check in report["checks"] if check["name"] == "second_opinion"]
    return {"passed": "agrees", "failed": "differs"}.get(check["outcome"], "of no use")


def share(count, of):
    found = rate(count, of)
    return f"{count} of {of}" + (f" ({found['value']:.0%}; {found['low']:.0%} to {found['high']:.0%})" if found else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="local", help="What writes the second solutions.")
    parser.add_argument("--tasks", type=int, default=60)
    parser.add_argument("--concurrency", type=int, default=1)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "redraft-code-opinions.db"))
    arguments = parser.parse_args()
    replies = Replies(arguments.cache)
    rows, verified = verified_alone(arguments.data, arguments.cache)
    wrong = sum(not row["right"] for row in verified)
    right = len(verified) - wrong
    all_right = sum(row["right"] for row in rows)
    print(f"Wrong drafts stopped by the checks: {share(len(rows) - all_right - wrong, len(rows) - all_right)}")
    print(f"Right drafts verified: {share(right, all_right)}")
    print(f"Wrong among the verified, with no second solution: {share(wrong, len(verified))}", flush=True)

    chosen = sample(verified, arguments.tasks)
    opinion, _ = replies.serving(arguments.model, {"critic": None})
    reports = judged(chosen, arguments.concurrency, second_opinion=opinion, call_timeout=3000)
    counts = Counter((row["right"], outcome(report)) for row, report in zip(chosen, reports, strict=True))
    for row, report in zip(chosen, reports, strict=True):
        if not row["right"] or report["status"] != "verified":
            issue = " ".join(finding["issue"] for finding in report["findings"])[:300]
            print(f"  {row['id']}, {'right' if row['right'] else 'wrong'}, {outcome(report)}: {issue}")
    sizes = Counter(row["right"] for row in chosen)
    for is_right, label in ((False, "Wrong"), (True, "Right")):
        for kind in ("agrees", "differs", "of no use"):
            print(f"{label} drafts whose second solution {kind}: {share(counts[is_right, kind], sizes[is_right])}")
    still_wrong = counts[False, "agrees"] * wrong / max(sizes[False], 1)
    still_right = counts[True, "agrees"] * right / max(sizes[True], 1)
    estimate = still_wrong / (still_wrong + still_right or 1)
    print(f"Wrong among the verified, with one from {arguments.model}, weighted to all drafts: {estimate:.1%}")


if __name__ == "__main__":
    main()
