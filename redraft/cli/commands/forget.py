from typing import Annotated

from typer import Argument, Option

from redraft.cli.journal import GraphName, Url, counted, opened
from redraft.cli.terminal import put
from redraft.errors import InputError


def forget(
    run_id: Annotated[str | None, Argument(help="The run's id, or its start.", show_default=False)] = None,
    older_than: Annotated[float | None, Option(metavar="DAYS", help="Every run older than this.")] = None,
    everything: Annotated[bool, Option("--all", help="Every run, thread and standing instruction.")] = False,
    thread: Annotated[str | None, Option(metavar="NAME", help="The conversation of this name.")] = None,
    graph: GraphName = None,
    url: Url = None,
) -> None:
    """Delete stored runs, with their lessons and corrections."""
    if (run_id is not None) + (older_than is not None) + (thread is not None) + everything != 1:
        raise InputError("Say what to forget with one of these: a run's id, --older-than DAYS, --thread NAME or --all.")
    if thread is not None and url is not None:
        raise InputError("--thread forgets a conversation on this machine. Leave --url out.")
    if run_id is not None and graph is not None:
        raise InputError("--graph goes with --all or --older-than. Leave it out for one run.")
    from redraft.cli.conversations import forget_conversations

    if thread is not None:
        if not forget_conversations(graph, name=thread):
            raise InputError(f"There is no thread {thread}. Check its name.")
        put(f"Forgot the thread {thread}. Its runs stay until they are forgotten too.")
        return
    with opened(url, erasing=True) as journal:
        if run_id is None:
            runs = counted(journal.clear(graph=graph, older_than_days=older_than), "run")
            threads = 0 if url else forget_conversations(graph, older_than_days=older_than)
            put(f"Forgot {runs}{' and ' + counted(threads, 'thread') if threads else ''}.")
            return
        standing = {group["id"] for group in journal.lessons() if group["status"] == "promoted"}
        put(f"Forgot run {journal.forget(run_id)}.")
        for name in standing - {group["id"] for group in journal.lessons() if group["status"] == "promoted"}:
            put(f"The standing instruction {name} was in that run's words, so it is gone too.")
