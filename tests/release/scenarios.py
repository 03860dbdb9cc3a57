"""The runs that `write_fixtures.py` began with the release, and that the tests finish with today's code.

Replies depend on the task's own words, never on the wording of a prompt.
"""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import redraft
from redraft.testing import ScriptedModel, verdict
from tests.provider_server import turns

DATA = Path(__file__).with_name("data")
THREAD = {"configurable": {"thread_id": "1"}}

CONTRACT = "".join(f"{n}. The Buyer shall give {n}0 days' notice of each order of its goods.\n" for n in range(1, 7))
SUMMARY = "\n".join(f"[{n}] Orders need {n}0 days' notice." for n in range(1, 7))
THREE_PARTS = 1200
PROBLEM = "Pens cost $3. I buy 7 and pay with $50. What is my change?"
FIRST_STEP, LAST_STEP = "7 * 3 = 21", "50 - 21 = 29\nAnswer: $29"
SOLUTION = "7 * 3 = 21 and 50 - 21 = 29, paid in coins.\nAnswer: $29"
GUIDANCE = "Ask the harbour master."


def text_of(request):
    return "\n".join(message.text for message in request)


def summarise(request):
    shown = set(re.findall(r"^\[(\d)\] .*shall give", text_of(request), re.MULTILINE))
    return "\n".join(line for line in SUMMARY.splitlines() if line[1] in shown)


def approve(request):
    """Passes every criterion, and quotes the summary for each one that names a clause."""
    clauses = re.findall(r"^(\d+)\. .*?\[(\d)\]", request[-1].text, re.MULTILINE)
    return verdict(quotes={int(number): f"need {clause}0 days" for number, clause in clauses})


def _sign(request):
    return "Close the door, please." if GUIDANCE in text_of(request) else "Close the door."


def _summarise_unguided(request):
    lines = summarise(request).splitlines()
    return "\n".join(line for line in lines if GUIDANCE in text_of(request) or not line.startswith("[4]"))


def _solve(request):
    if GUIDANCE in text_of(request):
        return SOLUTION
    return LAST_STEP if FIRST_STEP in text_of(request) else FIRST_STEP


def _needs(word):
    return [redraft.Check(word, lambda draft: None if word in draft else f"It lacks the word {word}.")]


# For each: the factory, its own options, a writer that fails until it is guided, the inputs, and a draft that passes.
PAUSED = {
    "reflect": ("reflection", {"checks": _needs("please")}, _sign, {"task": "A door sign."}, "Close the door, please."),
    "summary": ("summary", {}, _summarise_unguided, {"source": CONTRACT}, SUMMARY),
    "summary-in-parts": ("summary", {"part_chars": THREE_PARTS}, _summarise_unguided, {"source": CONTRACT}, SUMMARY),
    "reason": ("reason", {"checks": _needs("coins")}, _solve, {"task": PROBLEM}, SOLUTION),
}


def pausing_graph(name, checkpointer):
    factory, options, write, *_ = PAUSED[name]
    return getattr(redraft, f"create_{factory}_graph")(
        ScriptedModel([write]),
        critic=ScriptedModel([approve]),
        escalate=True,
        max_iterations=1,
        checkpointer=checkpointer,
        **options,
    )


def chat_graph(writer, checkpointer):
    return redraft.create_chat_graph(writer, critic=ScriptedModel([verdict()]), checkpointer=checkpointer)


def sql_graph(writer, checkpointer):
    """Over a database that it makes in the working folder."""
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.executescript(
            "CREATE TABLE orders (city TEXT, fee REAL); INSERT INTO orders VALUES ('Lyon', 12), ('Ghent', 5)"
        )
    return redraft.create_sql_graph(writer, database="shop.db", critic=None, checkpointer=checkpointer)


def script_by_model(provider, writer):
    """Has the loopback provider answer `openai:critic` with approval, and any other model with `writer`."""

    def reply(request):
        texts = [message.text for message in request]
        body = next(body for body in provider.requests if [text for _, text in turns(body)] == texts)
        return approve if body["model"] == "critic" else writer

    provider.script = [reply]


def restore(name, path):
    """Makes the SQLite file at `path` from a dump in the data folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript((DATA / "stored" / f"{name}.sql").read_text(encoding="utf-8"))
    return path
