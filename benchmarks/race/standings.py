"""The race's table, with 95% intervals. Differences are paired, on the tasks that both contestants ran."""

from collections import defaultdict
from statistics import fmean

from redraft.evaluation.intervals import gain, rate

COLUMNS = ("", "Right", "Redraft's lead, in points", "False passes", "Right first drafts lost", "Tokens a task")


def show(rows):
    results = defaultdict(dict)
    for row in rows:
        results[row["contestant"]][row["task"]] = row
    print(*{row["model"] for row in rows})
    for cells in [COLUMNS, ["---"] * len(COLUMNS), *(_line(name, results) for name in results)]:
        print(f"| {' | '.join(cells)} |")


def _line(name, results):
    own, ours = list(results[name].values()), results.get("redraft", {})
    right, passes = rate(sum(row["right"] for row in own), len(own)), [row for row in own if row["passed"]]
    pairs = [(row["right"], ours[row["task"]]["right"]) for row in own if row["task"] in ours and name != "redraft"]
    lead = gain(*zip(*pairs, strict=True)) if pairs else None
    return [
        name,
        f"{right['count']} of {right['of']} ({right['low']:.0%} to {right['high']:.0%})",
        f"{100 * lead['value']:+.0f} ({100 * lead['low']:+.0f} to {100 * lead['high']:+.0f})" if lead else "",
        f"{sum(not row['right'] for row in passes)} of {len(passes)}",
        str(sum(row["first_right"] and not row["right"] for row in own)),
        f"{fmean(row['tokens'] for row in own):,.0f}",
    ]
