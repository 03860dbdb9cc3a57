import json
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from redraft.cli.journal import AsJson, GraphName, Url, counted, opened
from redraft.cli.terminal import put, say
from redraft.errors import InputError

if TYPE_CHECKING:
    from redraft.memory.instructions import Group

PROPOSALS_SHOWN = 20


def lessons(
    promote: Annotated[str | None, Option(metavar="ID", help="Make this a standing instruction.")] = None,
    to: Annotated[
        Literal["producer", "critic"] | None, Option(help="Whose brief or rubric it joins. Default: producer.")
    ] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Your own words for it.")] = None,
    retire: Annotated[str | None, Option(metavar="ID", help="Stop using this lesson or instruction.")] = None,
    export: Annotated[bool, Option("--export", help="Print caught and missed defects as JSON Lines.")] = False,
    graph: GraphName = None,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """Show the faults that recur, and promote or retire an instruction."""
    if (promote is not None) + (retire is not None) + export > 1:
        raise InputError("Give only one of --promote, --retire and --export.")
    if promote is None and (to or text is not None):
        raise InputError("--to and --text go with --promote ID.")
    with opened(url) as journal:
        if promote is not None:
            instruction = journal.promote(promote, to=to or "producer", text=text)
            put(f"The {to or 'producer'} will now be told: {instruction}")
        elif retire is not None:
            journal.retire(retire)
            put(f"Retired {retire}.")
        elif export:
            count = 0
            for count, case in enumerate(journal.cases(graph=graph), 1):  # noqa: B007
                put(json.dumps(case))
            say(f"{counted(count, 'case')}. Runs whose source was not kept give none.", "dim")
        elif as_json:
            put(json.dumps(journal.lessons(graph=graph)))
        else:
            _list(journal.lessons(graph=graph))


def _list(groups: list["Group"]) -> None:
    proposed = [group for group in groups if group["status"] == "proposed"]
    for group in [*(group for group in groups if group["status"] != "proposed"), *proposed[:PROPOSALS_SHOWN]]:
        put(f"{group['id']}  {group['graph']}  in {counted(group['count'], 'run')}, fixed in {group['fixed']}")
        for example in group["examples"]:
            put(f"  - {example['issue']} (run {example['run_id'][:8]})")
        status = f"promoted to the {group['to']}" if group["to"] else group["status"]
        put(f"  {status}: {group['instruction']}".removesuffix(": ") + "\n\n")
    if len(proposed) > PROPOSALS_SHOWN:
        say(f"And {len(proposed) - PROPOSALS_SHOWN} rarer ones, which --json lists.", "dim")
    say("To act on one: redraft lessons --promote ID, or --retire ID." if groups else "No lessons are stored.", "dim")
