"""Races Redraft against its peers. Each result is saved as it comes, so a run that is stopped carries on.

python -m benchmarks.race DATA_FOLDER spider|mbpp [CONTESTANT ...]
"""

import argparse
import json
import random
from dataclasses import asdict
from functools import partial
from pathlib import Path

from benchmarks.race import loops, standings, tasks
from benchmarks.race.heat import Heat
from redraft.evaluation.cache import Replies

LOOPS = {
    "single": loops.single,
    "textbook": loops.textbook,
    "resample": loops.resample,
    "redraft": loops.redraft,
    "revising": partial(loops.redraft, strategy="revise"),
}
PEERS = ("refine", "rubric")


def contestant(name, spec):
    if name in LOOPS:
        return LOOPS[name]
    from benchmarks.race import peers

    return peers.on_engine(getattr(peers, name), spec)


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds spider/ and mbpp/")
    parser.add_argument("set", choices=("spider", "mbpp"))
    parser.add_argument("contestants", nargs="*", help=f"of {', '.join([*LOOPS, *PEERS])}; none prints the standings")
    parser.add_argument("--model", default="local")
    parser.add_argument("--subset", type=int, help="only this many tasks, drawn by seed")
    parser.add_argument("--tuning", action="store_true", help="run on the tasks that are never reported")
    parser.add_argument("--results", type=Path, default=Path("benchmarks/results"))
    options = parser.parse_args()

    task_set = tasks.load(options.set, options.data, tuning=options.tuning)
    drawn = random.Random(0).sample(task_set.tasks, len(task_set.tasks))[: options.subset]
    path = options.results / f"race-{options.set}{'-tuning' * options.tuning}.jsonl"
    model = Replies(options.results / "replies.sqlite").serving(options.model, {})[0].model
    done = {(row["task"], row["contestant"]) for row in read(path)}
    # In their own order, so that the engine reuses its work on a schema.
    for task in filter(drawn.__contains__, task_set.tasks):
        for name in (name for name in options.contestants if (task.id, name) not in done):
            heat = Heat(task_set, task, model)
            entry = contestant(name, options.model)(heat)
            scores = {"right": task.is_right(entry.output), "first_right": task.is_right(heat.first)}
            row = {"task": task.id, "contestant": name, "model": model.name, "tokens": heat.model.tokens}
            with path.open("a") as file:
                print(json.dumps(row | scores | asdict(entry)), file=file)
    standings.show(read(path))


if __name__ == "__main__":
    main()
