"""A real model answers Spider questions through the graph, with no critic. It resumes from RESULTS.

python benchmarks/sql_model.py SPIDER_FOLDER RESULTS.jsonl [--model SPEC] [--seconds S] [--tuning DATABASE]
"""

import argparse
import json
import time
from pathlib import Path

import spider

from redraft.graphs.sql import create_sql_graph


def answer(questions, options):
    deadline = time.monotonic() + options.seconds
    databases = {question.database: question.path for question in questions}
    graph = create_sql_graph(options.model, database=databases, critic=None, record=False)
    for question in questions:
        if time.monotonic() > deadline:
            return
        report = graph.invoke({"task": question.text, "database": question.database})["reflection"]
        if report["error"]:
            raise SystemExit(report["error"])
        with options.results.open("a") as results:
            print(json.dumps({"id": question.id, "report": report}), file=results)


def read(path):
    rows = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return {row["id"]: row["report"] for row in rows}


def summarize(pairs):
    def line(label, answers):
        print(f"{label}: {sum(spider.is_right(question, sql) for question, sql in answers)} right of {len(answers)}")

    def first_that_ran(report):
        return next((lap["draft"] for lap in report["iterations"] if lap["checks"][0]["outcome"] == "passed"), None)

    line("First drafts", [(question, report["iterations"][0]["draft"]) for question, report in pairs])
    line("Final drafts", [(question, report["output"]) for question, report in pairs])
    line("The first draft that merely ran", [(q, sql) for q, report in pairs if (sql := first_that_ran(report))])
    verified = [(question, report) for question, report in pairs if report["status"] == "verified"]
    line("Verified", [(question, report["output"]) for question, report in verified])
    line("Verified, with no advisory", [(q, report["output"]) for q, report in verified if not report["findings"]])
    print("Model calls:", sum(report["usage"]["calls"] for _, report in pairs))


def main(options):
    questions, tuning = spider.split(spider.load(options.folder))
    if options.tuning:
        questions = [question for question in tuning if question.database in options.tuning][::5]
    done = read(options.results)
    if (left := [question for question in questions if question.id not in done]) and options.seconds:
        answer(left, options)
    done = read(options.results)
    summarize([(question, done[question.id]) for question in questions if question.id in done])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="Start no question after this long.")
    parser.add_argument("--tuning", action="append", help="Ask unreported questions of this database instead.")
    main(parser.parse_args())
