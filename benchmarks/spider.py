"""The Spider questions, and how an answer is scored."""

import json
import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import permutations
from operator import attrgetter
from pathlib import Path


@dataclass(frozen=True)
class Question:
    id: int
    database: str
    path: Path
    text: str
    gold: str
    gold_rows: int


def load(folder: Path) -> list[Question]:
    rows = map(json.loads, (folder / "dev.jsonl").read_text().splitlines())
    return [
        Question(
            row["id"],
            row["db_id"],
            folder / "database" / f"{row['db_id']}.sqlite",
            row["question"],
            row["query"],
            row["gold_row_count"],
        )
        for row in rows
    ]


def split(questions: list[Question]) -> tuple[list[Question], list[Question]]:
    """The 60 questions that are reported, and 60 for tuning, which share no gold query with them."""

    def apart_from(taken: list[Question]) -> list[Question]:
        golds = {question.gold for question in taken}
        return [question for question in questions if question.gold_rows and question.gold not in golds]

    reported = random.Random(0).sample(apart_from([]), 40)
    reported += random.Random(1).sample(apart_from(reported), 20)
    tuning = random.Random(2).sample(list({question.gold: question for question in apart_from(reported)}.values()), 60)
    return sorted(reported, key=attrgetter("id")), sorted(tuning, key=attrgetter("id"))


def result(path: Path, sql: str) -> list[tuple] | None:
    """None when the query fails, or takes very long."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        steps = iter(range(300))
        connection.set_progress_handler(lambda: next(steps, None) is None, 100_000)
        try:
            rows = connection.execute(sql).fetchall()
        except sqlite3.Error:
            return None
    return [tuple(round(cell, 6) if isinstance(cell, float) else cell for cell in row) for row in rows]


def is_right(question: Question, sql: str) -> bool:
    """The gold's rows, with the columns in any order. Row order counts when the gold sorts."""
    gold, rows = result(question.path, question.gold), result(question.path, sql)
    if not gold or not rows or len(rows) != len(gold) or len(rows[0]) != len(gold[0]):
        return rows == gold
    gather = list if "order by" in question.gold.lower() else Counter
    width = len(gold[0])
    orders = permutations(range(width)) if width <= 6 else [range(width)]
    return any(gather(tuple(row[i] for i in order) for row in rows) == gather(gold) for order in orders)
