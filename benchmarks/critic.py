"""Calibrates a critic on real drafts that pass the objective checks. It resumes from its cache.

python -m benchmarks.critic DATA sql|code [--critic SPEC] [--each N]
"""

import argparse
import json
import random
from functools import partial
from pathlib import Path

from benchmarks import code_opinions, sql_outputs
from redraft import create_code_graph, create_sql_graph
from redraft.evaluation import calibrate


def queries(options):
    rows, databases = sql_outputs.spider_part(options)
    drawn = sql_outputs.reaching_the_critic(rows, databases, options.each)
    labelled = [{**sql_outputs.inputs(row), "right": row["right"]} for row in drawn]
    # By database, so that an embedded engine reuses its work on a schema.
    return partial(create_sql_graph, database=databases), sorted(labelled, key=lambda row: row["database"])


def functions(options):
    _, verified = code_opinions.verified_alone(options.data, options.cache)
    random.Random(0).shuffle(verified)
    groups = ([row for row in verified if row["right"] == right][: options.each] for right in (False, True))
    return create_code_graph, [{**code_opinions.inputs(row), "right": row["right"]} for rows in groups for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("graph", choices=("sql", "code"))
    parser.add_argument("--critic", default="local")
    parser.add_argument("--each", type=int, default=10, help="how many wrong drafts, and how many right ones")
    parser.add_argument("--cache", type=Path, default=Path("benchmarks/results/critic.sqlite"))
    parser.set_defaults(tuning=False)
    options = parser.parse_args()

    options.cache.parent.mkdir(parents=True, exist_ok=True)
    create, rows = (queries if options.graph == "sql" else functions)(options)
    result = calibrate(
        create, options.critic, rows, critic=options.critic, plant=False, cache=options.cache, progress=print
    )
    print(json.dumps({key: result[key] for key in ("verdict", "by_layer", "conclusions")}, indent=1))


if __name__ == "__main__":
    main()
