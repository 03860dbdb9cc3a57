"""How often the probes block a right query, and how many planted bugs they catch. No model is used.

python benchmarks/sql_probes.py SPIDER_FOLDER [--seed N] [--no-keys] [--misses]
"""

import argparse
import random
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import spider
from sqlglot import exp, parse_one

from redraft.graphs.sql.checks import probe_query, run_query
from redraft.graphs.sql.database import Database


def blockers(database, sql, question):
    ran = run_query(database, sql)
    findings = probe_query(database, sql, question).findings if ran.passed else ran.findings
    return [finding for finding in findings if finding.severity == "blocking"]


# Each rewrite plants one bug in a fresh parse of the gold query, and says whether it found a place to.


def fan_out(query, rng):
    """Join a table that has several rows for each row of the one that is summed, averaged or counted."""
    places = [
        (call.parent_select, column, link)
        for call in query.tree.find_all(exp.Sum, exp.Avg, exp.Count)
        if not call.find(exp.Distinct) and (column := call.find(exp.Column)) and (field := query.field(column))
        for link in query.catalog.links[field.table]
        if link.tables[1] is field.table
    ]
    if not places:
        return False
    select, column, link = rng.choice(places)
    child, parent = link.pairs[0]
    on = f"extra.{child.column.name} = {column.table}.{parent.column.name}"
    select.join(f"{child.table} AS extra", on=on, copy=False)
    return True


def fan_out_in_a_cte(query, rng):
    """The same, with the join in a CTE and the aggregate outside it."""
    select = query.tree
    if not isinstance(select, exp.Select) or len(query.scopes) > 1 or not fan_out(query, rng):
        return False
    rows = exp.Select(**{key: select.args.pop(key, None) for key in ("from_", "joins", "where")})
    for index, column in enumerate([c for c in select.find_all(exp.Column) if c.table]):
        rows.select(column.as_(f"c{index}"), copy=False)
        column.replace(exp.column(f"c{index}"))
    select.from_("joined", copy=False).with_("joined", as_=rows, copy=False)
    return True


def literal_rewrite(change):
    def rewrite(query, rng):
        tests = (exp.EQ, exp.NEQ, exp.In)
        strings = [n for n in query.tree.find_all(exp.Literal) if n.is_string and isinstance(n.parent, tests)]
        if strings:
            string = rng.choice(strings)
            string.set("this", change(string.name, rng))
        return bool(strings)

    return rewrite


def not_in_null(query, rng):
    """Spider's keys hold no NULL, so the subquery gets one from an outer join that finds no match."""
    tests = [n.this for n in query.tree.find_all(exp.Not) if n.this.args.get("query")]
    if tests:
        listed = rng.choice(tests).args["query"].this
        name = listed.selects[0].alias_or_name
        outer = f"SELECT {name} FROM (SELECT 0 AS n UNION SELECT 1) AS k LEFT JOIN ({listed.sql('sqlite')}) ON n"
        listed.replace(parse_one(outer, "sqlite"))
    return bool(tests)


def equals_null(query, rng):
    select = rng.choice(query.scopes).expression
    columns = [column for column in select.find_all(exp.Column) if column.parent_select is select and column.table]
    if columns:
        select.where(rng.choice(columns).neq(exp.null()), copy=False)
    return bool(columns)


def missing_join(query, rng):
    joins = [join for join in query.tree.find_all(exp.Join) if join.args.get("on")]
    if joins:
        rng.choice(joins).set("on", None)
    return bool(joins)


def unrelated_join(query, rng):
    """Swap one side of a join for another column of that table: one of the same sort, where there is one."""
    sides = [c for join in query.tree.find_all(exp.Join) for c in join.find_all(exp.Column) if query.field(c)]
    if not sides:
        return False
    side = rng.choice(sides)
    field = query.field(side)
    others = [column for column in field.table.columns if column != field.column]
    alike = [column for column in others if column.is_text == field.column.is_text]
    side.set("this", exp.to_identifier(rng.choice(alike or others).name, quoted=True))
    return True


def wrong_grain(query, rng):
    """Drop GROUP BY, or group by another column."""
    groups = list(query.tree.find_all(exp.Group))
    if not groups or not (field := query.field(key := (group := rng.choice(groups)).expressions[0])):
        return False
    if rng.random() < 0.5:
        group.pop()
    else:
        key.set("this", exp.to_identifier(rng.choice(field.table.columns).name, quoted=True))
    return True


def quoted_string(query, rng):
    columns = [column for p in query.tree.selects for column in p.find_all(exp.Column)]
    if columns:
        column = rng.choice(columns)
        column.replace(exp.column(f"{column.name}_value", quoted=True))
    return bool(columns)


REWRITES = {
    "fan-out": fan_out,
    "fan-out in a CTE": fan_out_in_a_cte,
    "literal's case": literal_rewrite(lambda text, rng: rng.choice([text.swapcase(), text.upper()])),
    "literal's spaces": literal_rewrite(lambda text, rng: rng.choice([f"{text} ", f" {text}"])),
    "NOT IN over NULL": not_in_null,
    "<> NULL": equals_null,
    "no join condition": missing_join,
    "unrelated join": unrelated_join,
    "wrong grain": wrong_grain,
    "quoted unknown column": quoted_string,
}


def without_keys(path, folder):
    copy = folder / path.name
    with closing(sqlite3.connect(copy, uri=True)) as connection:
        connection.execute("ATTACH ? AS source", [f"{path.resolve().as_uri()}?mode=ro"])
        listed = "SELECT name FROM source.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (name,) in connection.execute(listed).fetchall():
            connection.execute(f'CREATE TABLE "{name}" AS SELECT * FROM source."{name}"')
    return copy


def main(options, scratch):
    questions = [question for question in spider.load(options.folder) if question.gold_rows]
    declared = {path: Database(path) for path in {question.path for question in questions}}
    checked = {path: Database(without_keys(path, scratch)) for path in declared} if options.no_keys else declared
    sound, blocked = {}, 0
    for question in questions:
        if found := blockers(checked[question.path], question.gold, question.text):
            blocked += 1
            print(f"gold {question.id}: {found[0].issue}")
        else:
            sound.setdefault(question.gold, question)
    print(f"Gold blocked: {blocked} of {len(questions)} ({blocked / len(questions):.1%})\n")

    planted, caught = Counter(), Counter()
    for name, rewrite in REWRITES.items():
        rng = random.Random(options.seed)
        for question in sound.values():
            query = declared[question.path].query(question.gold)
            if not rewrite(query, rng):
                continue
            sql = query.tree.sql("sqlite")
            rows = spider.result(question.path, sql)
            # A bug counts only if the query still runs, and gives other rows.
            if rows is None or Counter(rows) == Counter(spider.result(question.path, question.gold)):
                continue
            planted[name] += 1
            if blockers(checked[question.path], sql, question.text):
                caught[name] += 1
            elif options.misses:
                print("  missed:", sql.replace('"', "").replace("main.", ""))
        print(f"{name}: {caught[name]} of {planted[name]}")
    print(f"Caught: {caught.total()} of {planted.total()} ({caught.total() / planted.total():.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1, help="Seed 0 was used to develop the probes.")
    parser.add_argument("--no-keys", action="store_true", help="Check on copies that declare no key.")
    parser.add_argument("--misses", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
