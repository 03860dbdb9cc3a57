"""What the checks, second opinions and a critic make of queries that other systems really wrote.

python benchmarks/sql_outputs.py checks DATA [--tuning] [--list]
python benchmarks/sql_outputs.py opinions DATA [--tuning]
python benchmarks/sql_outputs.py critic DATA --critic SPEC [--no-tool] [--each N] [--draw N] [--list]
python benchmarks/sql_outputs.py postgres DATA --server URL    (with each dump loaded into a database of its name)

DATA holds spider/database/*.sqlite, outputs/sql/rows.jsonl and outputs/sql_postgres/rows.jsonl. A row has id, db_id,
task, draft, system, right, and in `differs`, how its result differs from the gold's.
"""

import argparse
import json
import random
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path

from redraft import create_graph, create_sql_graph
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.recipe import Sql
from redraft.testing import ScriptedModel

HARMLESS = ("extra_columns", "order_only")
ONE_DRAFT = {"max_iterations": 1, "memory": False}


class WithoutTool(Sql):
    def critic_tools(self, inputs, draft):
        return ()


def load(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def spider_part(options):
    """In alphabetical order, every other database was used for tuning. The rest are reported."""
    rows = load(options.data / "outputs" / "sql")
    names = sorted({row["db_id"] for row in rows})[0 if options.tuning else 1 :: 2]
    print(f"Databases: {', '.join(names)}")
    databases = {name: options.data / "spider" / "database" / f"{name}.sqlite" for name in names}
    return [row for row in rows if row["db_id"] in names], databases


def judge_with(databases, **options):
    return create_sql_graph(ScriptedModel([""]), database=databases, query_timeout=60, **ONE_DRAFT, **options)


def inputs(row):
    return {"task": row["task"], "draft": row["draft"], "database": row["db_id"]}


def judged(graph, rows, concurrency=1):
    """Each row, with the record of its own draft: a repair of it does not count."""
    results = graph.batch([*map(inputs, rows)], {"max_concurrency": concurrency})
    return [(row, result["reflection"]["iterations"][0]) for row, result in zip(rows, results, strict=True)]


def passed(record):
    return all(check["outcome"] == "passed" for check in record["checks"])


def blockers(record):
    return [finding for finding in record["findings"] if finding["severity"] == "blocking"]


def share(part, whole):
    return f"{part} of {whole} ({part / (whole or 1):.1%})"


def show(row, record):
    print(f"\n{row['id']} {row['system']}, labelled {row.get('differs', 'same')}: {row['task']}\n  {row['draft']}")
    for finding in blockers(record):
        print(f"  {'suspicion' if finding.get('suspicion') else finding['check']}: {finding['issue']}")


def report_stops(records, options):
    kinds = Counter((kind, row["right"]) for row, record in records for kind in {f["kind"] for f in blockers(record)})
    for right, label in ((False, "Wrong"), (True, "Right")):
        some = [record for row, record in records if row["right"] == right]
        proven = sum(any(not f.get("suspicion") for f in blockers(record)) for record in some)
        print(f"{label} stopped: {share(sum(not passed(record) for record in some), len(some))}, {proven} by proof")
    for kind in sorted({kind for kind, _ in kinds}):
        print(f"  {kind}: {kinds[kind, False]} wrong, {kinds[kind, True]} right")
    for row, record in records if options.list else ():
        if row["right"] and not passed(record):
            show(row, record)


def checks(options):
    rows, databases = spider_part(options)
    report_stops(judged(judge_with(databases, critic=None), [r for r in rows if r["differs"] != "error"]), options)


def postgres(options):
    rows = load(options.data / "outputs" / "sql_postgres")
    databases = {row["db_id"]: f"{options.server}/{row['db_id']}" for row in rows}
    report_stops(judged(judge_with(databases, critic=None), rows), options)


def opinions(options):
    """Each system's stored query is replayed as its second opinion."""
    rows, databases = spider_part(options)
    systems = sorted({row["system"] for row in rows})

    @cache
    def replaying(system):
        drafts = {row["task"]: row["draft"] for row in rows if row["system"] == system}
        return ScriptedModel([lambda request: drafts[max((t for t in drafts if t in request[-1].text), key=len)]])

    for count in (0, 1, 3):
        tally = Counter()
        for others in combinations(systems, count):
            graph = judge_with(databases, critic=None, second_opinion=[*map(replaying, others)] or None)
            drafts = [row for row in rows if row["system"] not in others and row["differs"] not in HARMLESS]
            tally.update((row["right"], passed(record)) for row, record in judged(graph, drafts))
        wrong, right = tally[False, True], tally[True, True]
        print(f"{count} opinions: wrong among verified {share(wrong, wrong + right)}, ", end="")
        print(f"right that stay verified {share(right, right + tally[True, False])}", flush=True)


def reaching_the_critic(rows, databases, each, draw=1):
    """Wrong and right drafts that no proof stops, one to a question in each group."""
    rows = [row for row in rows if row["differs"] not in (*HARMLESS, "gold_empty")]
    random.Random(0).shuffle(rows)
    plain, drawn = judge_with(databases, critic=None), {False: {}, True: {}}
    for row in rows:
        if len(group := drawn[row["right"]]) < each * draw and row["id"] not in group:
            ((_, record),) = judged(plain, [row])
            if all(finding.get("suspicion") for finding in blockers(record)):
                group[row["id"]] = row
    return [row for group in drawn.values() for row in list(group.values())[-each:]]


def critic(options):
    rows, databases = spider_part(options)
    recipe = (WithoutTool if options.no_tool else Sql)(databases, lambda target: Database(target, timeout=60))
    graph = create_graph(recipe, ScriptedModel([""]), critic=options.critic, call_timeout=3000, **ONE_DRAFT)
    chosen = reaching_the_critic(rows, databases, options.each, options.draw)
    records = judged(graph, chosen, concurrency=len(chosen))
    report_stops(records, options)
    print(f"No verdict: {sum(record['score'] is None for _, record in records)}")
    for row, record in records if options.list else ():
        if not row["right"] and passed(record):
            show(row, record)
            print(f"  gold: {row['gold']}")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (checks, opinions, critic, postgres)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the databases that the checks were tuned on")
    parser.add_argument("--list", action="store_true", help="print the queries whose verdict is not their label")
    parser.add_argument("--critic")
    parser.add_argument("--no-tool", action="store_true")
    parser.add_argument("--each", type=int, default=40, help="how many wrong queries, and how many right ones")
    parser.add_argument("--draw", type=int, default=1, help="2 takes later questions, as far as there are enough")
    parser.add_argument("--server")
    arguments = parser.parse_args()
    commands[arguments.command](arguments)
