"""Calibrates a critic on Spider's gold queries and on defects planted in them. It resumes from its cache.

python -m benchmarks.critic SPIDER_FOLDER [--critic SPEC]
"""

import argparse
import json
import random
from functools import partial
from pathlib import Path

from benchmarks import spider
from redraft import create_sql_graph
from redraft.evaluation import calibrate

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("--critic", default="local")
parser.add_argument("--questions", type=int, default=10)
parser.add_argument("--cache", type=Path, default=Path("benchmarks/results/critic.sqlite"))
options = parser.parse_args()

questions = random.Random(0).sample(spider.split(spider.load(options.folder))[1], options.questions)
rows = [{"task": q.text, "database": q.database, "gold": q.gold} for q in sorted(questions, key=lambda q: q.id)]
create = partial(create_sql_graph, database={q.database: q.path for q in questions})
result = calibrate(create, options.critic, rows, critic=options.critic, cache=options.cache, progress=print)
print(json.dumps({key: result[key] for key in ("verdict", "by_kind", "by_layer", "conclusions")}, indent=1))
