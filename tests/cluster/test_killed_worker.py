"""Two workers share 200 runs, and one of them is killed in the middle."""

import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from redraft.testing import verdict
from tests.provider_server import INPUT_TOKENS, OUTPUT_TOKENS, Answer, turns
from tests.server.servers import WITH_KEYS, until

RUNS, LATENCY = 200, 0.5
CALL = INPUT_TOKENS + OUTPUT_TOKENS
# The critic passes the third draft. Each kind of run: its context, then its stop reason, laps and calls.
KINDS = [
    ({}, ("passed", 3, 6)),
    ({"max_iterations": 2}, ("max_iterations", 2, 4)),
    ({"token_budget": 3 * CALL}, ("token_budget", 2, 3)),
    ({"token_budget": 4 * CALL}, ("token_budget", 2, 4)),
]


def model(request):
    """Its reply depends on the request alone, so a repeated call gets the same one."""
    text = "\n".join(message.text for message in request)
    job, lap = re.search(r"job (\d+)", text)[1], max(map(int, re.findall(r"Draft (\d+)", text)), default=0)
    if "Criteria:" not in request[-1].text:
        return Answer(f"Draft {lap + 1} of job {job}.", delay=LATENCY)
    return Answer(verdict([None, "Too vague.", "Too long.", None][lap], score=lap / 3), delay=LATENCY)


def submit(client, job):
    thread = client.threads.create()["thread_id"]
    inputs = {"messages": [{"role": "user", "content": f"Do job {job}."}]}
    return thread, client.runs.create(thread, "reflect", input=inputs, context=KINDS[job % len(KINDS)][0])["run_id"]


def test_no_run_is_lost_or_repeated_when_a_worker_is_killed(new_cluster, script):
    requests, start = script(model), new_cluster()
    with start(WITH_KEYS) as survivor, survivor.ready().client() as client, start(WITH_KEYS) as victim:
        with victim.ready().client() as other, ThreadPoolExecutor(8) as pool:
            began = time.monotonic()
            runs = list(pool.map(lambda job: submit((client, other)[job % 2], job), range(RUNS)))
        until(lambda: len(requests) > RUNS)
        victim.kill()

        def status(run):
            return client.runs.get(*run)["status"]

        for run in runs:
            until(lambda run=run: status(run) not in ("pending", "running"), 600, pause=0.5)
        seconds = time.monotonic() - began
        assert Counter(map(status, runs)) == {"success": RUNS}
        results = [client.runs.join(*run) for run in runs]
        states = [client.threads.get_state(thread)["values"] for thread, _ in runs]

    notices = "".join(line for line in survivor.log.read_text().splitlines() if "Re-enqueued recovered run" in line)
    recovered = {run for _, run in runs if run in notices}
    assert recovered, "The kill caught no run in flight, so nothing was tested."
    calls = Counter(int(re.search(r"job (\d+)", str(turns(request)))[1]) for request in requests)
    repeated = Counter()
    for job, (result, state) in enumerate(zip(results, states, strict=True)):
        report, (reason, laps, paid) = result["reflection"], KINDS[job % len(KINDS)][1]
        assert (report["stop_reason"], report["usage"]["calls"]) == (reason, paid)
        assert [lap["draft"] for lap in report["iterations"]] == [f"Draft {n + 1} of job {job}." for n in range(laps)]
        assert [message["type"] for message in state["messages"]] == ["human", "ai"]
        assert state["reflection"] == report
        # Only the call that was in flight at the kill is made again.
        assert paid <= calls[job] <= paid + (runs[job][1] in recovered)
        repeated[calls[job] - paid] += 1
    print(
        f"\n{RUNS} runs in {seconds:.0f} s; {len(recovered)} recovered; {repeated[1]} of {len(requests)} calls repeated"
    )


def test_a_summary_keeps_its_finished_parts_when_its_worker_is_killed(new_cluster, script):
    filler = "The Buyer shall give notice of each order of its goods. " * 150
    source, asked = "".join(f"{number}. {filler}\n" for number in (1, 2, 3)), []

    def summarise(request):
        pieces = re.findall(r"^\[([\d/]+)\]", request[1].text.rpartition("</source>")[0], re.MULTILINE)
        asked.append(clause := pieces[0])
        hangs = clause == "3" and asked.count(clause) == 1
        lines = (f"[{piece}] The Buyer must give notice of each order." for piece in pieces)
        return Answer("\n".join(lines), delay=600 * hangs)

    script(summarise)
    start, settings = new_cluster(), WITH_KEYS | {"REDRAFT_CRITIC": "none", "REDRAFT_MAX_INPUT_CHARS": "50000"}
    with start(settings) as victim, victim.ready().client() as client:
        thread = client.threads.create()["thread_id"]
        run = client.runs.create(thread, "summary", input={"source": source})["run_id"]
        until(
            lambda: (
                sum(bool(task["result"]) for task in client.threads.get_state(thread)["tasks"]) == 2 <= len(asked) - 1
            )
        )
    with start(settings) as survivor, survivor.ready().client() as client:
        until(lambda: client.runs.get(thread, run)["status"] not in ("pending", "running"), pause=0.5)
        report = client.runs.join(thread, run)["reflection"]
    assert (report["status"], Counter(asked)) == ("verified", {"1": 1, "2": 1, "3": 2})
