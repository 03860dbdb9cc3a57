"""Whether the schema slice holds the tables that a question needs, out of 400.

python benchmarks/sql_slice.py SPIDER_FOLDER [--tuning] [--tokenizer tokenizer.json]
"""

import argparse
import random
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import spider
from sqlglot import exp, parse_one

from redraft.graphs.sql.database import Database
from redraft.graphs.sql.schema_slice import estimate_tokens

AREAS = "crm billing hr shipping clinic library fleet school festival survey warehouse travel".split()  # noqa: SIM905
THINGS = """account address agent asset award booking branch budget campaign category city contract country course
customer department document employee event invoice item language location manager member note order owner
payment performance product program project rating region report result review room schedule section shop
student supplier template ticket type vendor venue visit""".split()  # noqa: SIM905


def build(path, sources, rng):
    """Spider's tables, and distractors that share their nouns, their column names and their stored values."""
    with closing(sqlite3.connect(path)) as merged:
        columns, tables = [], 0
        for source in sources:
            with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as original:
                listed = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
                for name, definition in original.execute(listed).fetchall():
                    cursor = original.execute(f'SELECT * FROM "{name}"')
                    rows = cursor.fetchall()
                    merged.execute(definition)
                    merged.executemany(f'INSERT INTO "{name}" VALUES ({",".join("?" * len(cursor.description))})', rows)
                    for (column, *_), cells in zip(cursor.description, zip(*rows, strict=True), strict=False):
                        if not column.lower().endswith("id"):
                            columns.append((column.lower(), cells))
                    tables += 1
        made = {area: [] for area in AREAS}
        for area, thing in rng.sample([(area, thing) for area in AREAS for thing in THINGS], 400 - tables):
            borrowed = dict(rng.sample(columns, rng.randint(3, 8)))
            parts = [f'"{name}" {"TEXT" if isinstance(cells[0], str) else "INT"}' for name, cells in borrowed.items()]
            parents = rng.sample(made[area], min(2, len(made[area])))
            parts += [f"{parent}_ref INT REFERENCES {area}_{parent}" for parent in parents]
            merged.execute(f"CREATE TABLE {area}_{thing} (id INTEGER PRIMARY KEY, {', '.join(parts)})")
            rows = [[n, *map(rng.choice, borrowed.values()), *(n for _ in parents)] for n in range(20)]
            merged.executemany(f"INSERT INTO {area}_{thing} VALUES ({','.join('?' * len(rows[0]))})", rows)
            made[area].append(thing)
        merged.commit()


def main(options, scratch):
    questions = spider.load(options.folder)
    build(scratch / "all.sqlite", sorted({q.path for q in questions}), random.Random(int(not options.tuning)))
    # The ranking was tuned on a third of the gold queries, with other distractors.
    golds = sorted({question.gold for question in questions})
    tuning = set(random.Random(0).sample(golds, len(golds) // 3))
    questions = [question for question in questions if (question.gold in tuning) == options.tuning]
    count = estimate_tokens
    if options.tokenizer:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(options.tokenizer)
        count = lambda text: len(tokenizer.encode(text))  # noqa: E731

    database = Database(scratch / "all.sqlite")
    started = time.process_time()
    tables = len(database.snapshot().catalog.tables)
    print(f"{tables} tables, read in {time.process_time() - started:.2f} s")
    complete, sizes, times = 0, [], []
    for question in questions:
        started = time.process_time()
        snapshot = database.snapshot()
        found = snapshot.index.slice(question.text, snapshot.values.named_in(question.text))
        times.append((time.process_time() - started) * 1000)
        sizes.append(count(f"{found.definitions}\n{found.values}"))
        needed = {table.name.lower() for table in parse_one(question.gold, "sqlite").find_all(exp.Table)}
        missing = needed - {table.name.lower() for table in found.tables}
        complete += not missing
        if missing and options.tuning:
            print(f"  lacks {missing}: {question.text}")
    print(f"Every needed table: {complete} of {len(questions)} ({complete / len(questions):.1%})")
    print(f"Tokens: median {statistics.median(sizes):.0f}, most {max(sizes)}")
    print(f"Milliseconds of processor time: median {statistics.median(times):.1f}, most {max(times):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--tokenizer", help="Count with a real tokenizer. Needs the package tokenizers<0.23.")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
