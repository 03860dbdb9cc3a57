"""Kills a long batch with SIGKILL, runs it again, and counts at the provider what was paid for twice."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.provider_server import ProviderServer, turns

COMMAND = [
    *(sys.executable, "-m", "redraft", "reflect", "--model", "openai:echo", "--critic", "none", "--min-words", "1"),
    *("--batch", "rows.csv", "--results", "results.jsonl", "--concurrency", "8", "--json"),
]
KILLED_AT = (0.3, 0.7, None, None)
"""For each run, the share of the rows at which it is killed."""


def finished_in(results):
    return {json.loads(line)["task"] for line in results.read_text().splitlines(keepends=True) if line.endswith("\n")}


def measure(rows, folder, provider):
    tasks = [f"item {number}" for number in range(1, rows + 1)]
    (folder / "rows.csv").write_text("\n".join(["task", *tasks]))
    environment = os.environ | provider.environment() | {"REDRAFT_HOME": str(folder / "home")}
    finished = set()
    for share in KILLED_AT:
        provider.requests.clear()
        with (folder / "out.jsonl").open("w") as out:
            batch = subprocess.Popen(COMMAND, cwd=folder, env=environment, stdout=out, stderr=subprocess.DEVNULL)
        if share:
            while len(finished) + len(provider.requests) < share * rows and batch.poll() is None:
                time.sleep(0.05)
            batch.kill()
        code = batch.wait()
        asked = [turns(request)[-1][1] for request in provider.requests]
        again, finished = len(finished.intersection(asked)), finished_in(folder / "results.jsonl")
        print(f"exit {code}: {len(asked)} calls, {again} for finished rows; {len(finished)} rows kept", flush=True)
    printed = [json.loads(line)["output"] for line in (folder / "out.jsonl").read_text().splitlines()]
    print("The last run printed every row in order:", printed == [f"Done {task}." for task in tasks])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    with tempfile.TemporaryDirectory() as scratch, ProviderServer(lambda turns: f"Done {turns[-1].text}.") as server:
        measure(parser.parse_args().rows, Path(scratch), server)
