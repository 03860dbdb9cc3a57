"""Writes `data/`. It ran once, at the released commit, as `python -m tests.release.write_fixtures`.

Users have programs and files like these, so never write them again with later code.
"""

import contextlib
import inspect
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

from redraft.testing import ScriptedModel
from tests.provider_server import Answer, ProviderServer
from tests.release import programs, scenarios
from tests.release.scenarios import DATA, THREAD, text_of

RELEASE = "7e09b59"
ROOT = DATA.parents[2]
MODULES = ["redraft", *(f"redraft.{name}" for name in ("checks", "evaluation", "files", "pages", "testing"))]
COMMAND = [sys.executable, "-m", "redraft"]
MODELS = ["--model", "openai:writer", "--critic", "openai:critic"]
# A thread carries on from its newest checkpoint, and the older ones would be most of the dump.
DROP_HISTORY = """
DELETE FROM checkpoints WHERE checkpoint_id NOT IN (SELECT MAX(checkpoint_id) FROM checkpoints GROUP BY checkpoint_ns);
DELETE FROM writes WHERE checkpoint_id NOT IN (SELECT checkpoint_id FROM checkpoints);
"""


def write(name, text):
    (DATA / name).parent.mkdir(parents=True, exist_ok=True)
    (DATA / name).write_text(text, encoding="utf-8")


def dump(name, path, tidy=""):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(tidy)
        write(f"stored/{name}.sql", "\n".join(database.iterdump()) + "\n")


def cli(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=True).stdout


def copy_programs():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        if blocks := re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL):
            write(f"docs/{page.stem}.py.txt", "\n\n".join(blocks))
    for script in (ROOT / "examples").glob("*.py"):
        write(f"examples/{script.name}.txt", script.read_text())


def describe_interface():
    names = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value = names[f"{module.__name__}:{name}"] = getattr(module, name)
            for method, function in vars(value).items() if inspect.isclass(value) else ():
                if inspect.isfunction(function) and not method.startswith("_") and name == "Journal":
                    names[f"{module.__name__}:{name}.{method}"] = function
    unsigned = ("redraft:Report", "redraft:InputError", "redraft.checks:LONG_FORM")
    commands = re.findall(r"^  (\w+)  ", cli("--help").partition("Commands:")[2], re.MULTILINE)
    served = {}
    for config in sorted(ROOT.glob("langgraph*.json")):
        settings = json.loads(config.read_text())
        for entry in [*settings["graphs"].values(), *filter(None, [settings.get("auth")])]:
            file, name = entry["path"].split(":")
            served.setdefault(file, []).append(name)
    graphs = programs.load_served("redraft/server/graphs.py")
    reports = {name: programs.run_example(name, replies) for name, replies in programs.REPLIES.items()}
    sections = {
        "names": {name: None if name in unsigned else programs.parameters(value) for name, value in names.items()},
        "commands": {name: sorted(set(re.findall(r"--[a-z][a-z-]*", cli(name, "--help")))) for name in commands},
        "served": served,
        "inputs": {
            name: [*graphs[name].get_input_jsonschema()["properties"]] for name in served["./redraft/server/graphs.py"]
        },
        "context": {"keys": [*graphs["reflect"].get_context_jsonschema()["properties"]]},
        "reports": {name: sorted(programs.key_paths(report)) for name, report in reports.items()},
    }
    for section, entries in sections.items():
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        write(f"interface/{section}.json", f"{{\n{lines}\n}}\n")


def store_threads():
    for name, (*_, inputs, _) in scenarios.PAUSED.items():
        with SqliteSaver.from_conn_string(name) as saver:
            assert scenarios.pausing_graph(name, saver).invoke(inputs, THREAD)["__interrupt__"]
        dump(f"paused-{name}", name, DROP_HISTORY)
    for name, create, question, reply in [
        ("chat", scenarios.chat_graph, "I am allergic to nuts.", "Noted."),
        ("sql", scenarios.sql_graph, "What did we charge in fees?", "SELECT SUM(fee) FROM orders"),
    ]:
        with SqliteSaver.from_conn_string(name) as saver:
            result = create(ScriptedModel([reply]), saver).invoke({"messages": [("user", question)]}, THREAD)
            assert result["reflection"]["status"] == "verified"
        dump(f"finished-{name}", name, DROP_HISTORY)


def store_killed_run(provider, name, arguments, reply, ready=lambda log: True):
    """Kills the command once it waits on a request that `reply` has no answer to, and its log is `ready`."""
    waiting, log = threading.Event(), Path(f"{name}.log")

    def writer(request):
        if text := reply(request):
            return text
        waiting.set()
        return Answer(delay=600)

    scenarios.script_by_model(provider, writer)
    with log.open("w") as stderr, subprocess.Popen([*COMMAND, name, *arguments, *MODELS], stderr=stderr) as process:
        while not (waiting.is_set() and ready(log.read_text())):
            with contextlib.suppress(subprocess.TimeoutExpired):
                sys.exit(f"{name} ended early, with {process.wait(0.1)}: {log.read_text()}")
        process.kill()
    [path] = Path("home/checkpoints").glob("*.sqlite")
    dump(f"killed-{name}", path, DROP_HISTORY + "UPDATE ticket SET ticket = json_set(ticket, '$.folder', '.');")
    path.unlink()


def store_killed_runs(provider):
    Path("terms.txt").write_text(scenarios.CONTRACT)
    store_killed_run(
        provider,
        "reflect",
        ["A door sign.", "--pattern", "please", "--criteria", "It is one sentence."],
        lambda request: "Close the door." not in text_of(request) and "Close the door.",
    )
    store_killed_run(
        provider,
        "summary",
        ["--source", "terms.txt", "--part-chars", str(scenarios.THREE_PARTS)],
        lambda request: "60 days" not in text_of(request) and scenarios.summarise(request),
        lambda log: log.count(" of 3: passed") == 2,
    )
    store_killed_run(
        provider,
        "reason",
        [scenarios.PROBLEM],
        lambda request: scenarios.FIRST_STEP not in text_of(request) and scenarios.FIRST_STEP,
    )


def store_memory(provider):
    """Two runs, a lesson that is promoted, and a correction."""
    os.environ["REDRAFT_HOME"] = str(Path("memory-home").resolve())
    drafts = iter(["Drill today.", "Drill today. Ops", "Lunch at one. Ops"])
    scenarios.script_by_model(provider, lambda request: next(drafts))
    cli("reflect", "Announce the drill.", "--pattern", "Ops$", *MODELS)
    [lesson] = json.loads(cli("lessons", "--json"))
    cli("lessons", "--promote", lesson["id"], "--text", "End every notice with Ops.")
    lunch = json.loads(cli("reflect", "Announce lunch.", "--json", *MODELS))
    Path("right.txt").write_text("Lunch at noon. Ops")
    cli("feedback", lunch["run_id"], "--correct", "right.txt", "--reason", "Lunch is at noon.")
    dump("memory", "memory-home/memory/store.sqlite")


if __name__ == "__main__":
    if subprocess.run(["git", "diff", "--quiet", RELEASE, "--", "redraft", "docs", "examples"], cwd=ROOT).returncode:
        sys.exit(f"This is not the released code. Check out {RELEASE} first.")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), ProviderServer() as server:
        os.environ |= server.environment() | {"REDRAFT_HOME": f"{folder}/home", "PYTHONPATH": str(ROOT)}
        copy_programs()
        describe_interface()
        store_threads()
        store_killed_runs(server)
        store_memory(server)
