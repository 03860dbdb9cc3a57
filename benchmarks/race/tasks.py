"""The tasks of the race. Those for tuning are drawn from the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks import mbpp, spider
from redraft import create_code_graph, create_sql_graph


@dataclass(frozen=True)
class Task:
    id: int
    inputs: dict
    is_right: Callable[[str], bool]


@dataclass(frozen=True)
class TaskSet:
    name: str
    language: str
    create: Callable
    tasks: list[Task]


def load(name, data, *, tuning=False):
    if name == "mbpp":
        reported, others = mbpp.split(data / name)
        tasks = [
            Task(task["task_id"], mbpp.inputs(task), partial(mbpp.is_right, task))
            for task in (others if tuning else reported)
        ]
        return TaskSet(name, "python", create_code_graph, tasks)
    questions = spider.load(data / name)
    reported, others = spider.split(questions)
    tasks = [
        Task(q.id, {"task": q.text, "database": q.database}, partial(spider.is_right, q))
        for q in (others if tuning else reported)
    ]
    return TaskSet(name, "sql", partial(create_sql_graph, database={q.database: q.path for q in questions}), tasks)
