import json
import re
import threading

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from redraft.errors import InputError
from redraft.graphs.summary.graph import create_summary_graph
from redraft.state.findings import Finding
from redraft.testing import ScriptedModel, verdict

NUMBERS = range(1, 7)
SOURCE = "".join(f"{n}. The Buyer shall give {n}0 days' notice of each order of its goods.\n" for n in NUMBERS)
WHOLE, IN_THREE = None, 1200
either_way = pytest.mark.parametrize("part_chars", [WHOLE, IN_THREE])


def lines(numbers):
    return "\n".join(f"[{n}] Orders need {n}0 days' notice." for n in numbers)


def asked(request):
    source = request[1].text.rpartition("</source>")[0]
    return [int(n) for n in re.findall(r"^\[(\d)\]", source, re.MULTILINE)]


def faithful(request):
    return lines(asked(request))


def forgetful(request):
    return lines(n for n in asked(request) if n != 4 or len(request) > 2)


def approving(request, issues=None):
    return verdict(issues, quotes={i: f"need {n}0 days" for i, n in enumerate(asked(request), 1)})


class Run:
    def __init__(self, write=faithful, judge=approving, part_chars=IN_THREE, **options):
        self.writer, self.critic = ScriptedModel([write]), judge and ScriptedModel([judge])
        self.graph = create_summary_graph(self.writer, critic=self.critic, part_chars=part_chars, **options)

    def __call__(self, **inputs):
        return self.graph.invoke({"source": SOURCE, **inputs})["reflection"]


def parts_sent_to(model):
    return sorted(asked(request) for request in model.requests)


def statuses(report):
    return {row["id"]: row["status"] for row in report["details"]["coverage"] if row["status"] != "represented"}


@either_way
def test_a_faithful_summary_is_verified_with_its_coverage_table(part_chars):
    report = Run(part_chars=part_chars)()
    assert (report["status"], report["stop_reason"], report["best_iteration"]) == ("verified", "passed", 1)
    assert report["output"].split() == lines(NUMBERS).split()
    assert "".join(clause["text"] for clause in report["details"]["clauses"]) == SOURCE
    assert [row["quote"] for row in report["details"]["coverage"]] == [f"need {n}0 days" for n in NUMBERS]
    assert [(c["name"], c["outcome"]) for c in report["checks"]] == [
        (name, "passed") for name in ("coverage", "figures", "critic")
    ]


@either_way
def test_a_removed_line_and_swapped_periods_are_caught_with_no_model(part_chars):
    run = Run(part_chars=part_chars, max_iterations=1)
    draft = lines([1, 2, 3, 5, 6]).replace("10", "x").replace("60", "10").replace("x", "60")
    report = run(draft=draft)
    assert (report["status"], report["stop_reason"], report["output"]) == ("unverified", "max_iterations", draft)
    assert statuses(report) == {"1": "wrong_figure", "4": "missing_clause", "6": "wrong_figure"} | dict.fromkeys(
        "235", "cited"
    )
    assert run.writer.requests == run.critic.requests == []


@either_way
@pytest.mark.parametrize("judge", [approving, None])
def test_a_good_draft_comes_back_word_for_word(part_chars, judge):
    run, draft = Run(judge=judge, part_chars=part_chars), f"# Summary\n\n\n{lines([6, 5, 4, 3, 2, 1])}\n"
    report = run(draft=draft)
    assert (report["status"], report["output"], run.writer.requests) == ("verified", draft, [])


@either_way
@pytest.mark.parametrize("quote", ["", "[1]", "need 20 days", "The Buyer shall give"])
def test_the_critic_must_quote_what_the_summary_says_about_that_clause(part_chars, quote):
    def judge(request):
        return verdict(quotes={i: f"need {n}0 days" if n != 1 else quote for i, n in enumerate(asked(request), 1)})

    report = Run(judge=judge, part_chars=part_chars, max_iterations=1)()
    assert (report["status"], statuses(report)) == ("unverified", {"1": "misrepresented"})


@either_way
def test_a_sentinel_pass_says_that_no_quote_was_confirmed(part_chars):
    report = Run(judge="OK", part_chars=part_chars, verdict="sentinel")()
    assert report["status"] == "verified"
    assert "no quotes" in report["warnings"][0]


def test_only_the_part_that_failed_is_rewritten():
    run = Run(forgetful)
    report = run()
    assert (report["status"], report["best_iteration"]) == ("verified", 2)
    assert parts_sent_to(run.writer) == [[1, 2], [3, 4], [3, 4], [5, 6]]
    assert parts_sent_to(run.critic) == [[1, 2], [3, 4], [5, 6]]
    assert [finding["subject"] for finding in report["iterations"][0]["findings"]] == ["4"]
    assert [lap["usage"]["calls"] for lap in report["iterations"]] == [5, 2]
    assert report["usage"]["calls"] == 7


def test_only_the_faulty_part_of_a_given_draft_is_rewritten():
    run = Run(max_iterations=2)
    report = run(draft=lines([1, 2, 3, 5, 6]))
    assert (report["status"], len(report["iterations"])) == ("verified", 2)
    assert parts_sent_to(run.writer) == [[3, 4]]
    assert "Clause [4] is not in the summary" in run.writer.requests[0][-1].text
    assert parts_sent_to(run.critic) == [[1, 2], [3, 4], [5, 6]]


def test_parts_run_at_the_same_time():
    everyone = threading.Barrier(3, timeout=20)

    def write(request):
        everyone.wait()
        return faithful(request)

    assert Run(write)()["status"] == "verified"


async def test_a_long_summary_runs_under_ainvoke():
    result = await Run(forgetful).graph.ainvoke({"source": SOURCE})
    assert (result["reflection"]["status"], len(result["messages"])) == ("verified", 1)


def test_each_part_keeps_its_best_draft():
    def write(request):
        return "Sorry, no." if len(request) > 2 else forgetful(request)

    report = Run(write, max_iterations=2)()
    assert report["status"] == "unverified"
    assert statuses(report) == {"3": "cited", "4": "missing_clause"}
    assert report["iterations"][1]["candidates"][0]["draft"] == "Sorry, no."


def test_a_provider_failure_in_one_part_does_not_lose_the_others():
    report = Run(lambda request: ValueError("down") if 3 in asked(request) else faithful(request))()
    assert (report["status"], report["stop_reason"]) == ("unverified", "error")
    assert statuses(report) == {"3": "missing_clause", "4": "missing_clause"}
    assert "down" in report["error"]


def test_a_provider_failure_in_every_part_leaves_no_draft():
    report = Run(ValueError("down"))()
    assert (report["stop_reason"], report["iterations"], report["output"]) == ("error", [], "")


def test_a_part_that_the_critic_never_judged_is_not_verified():
    report = Run(judge=lambda request: "Fine!" if 3 in asked(request) else approving(request))()
    assert (report["status"], report["checks"][-1]["outcome"]) == ("unverified", "error")


@pytest.mark.parametrize("judge", [approving, None])
def test_a_part_that_was_cut_off_is_not_verified(judge):
    def write(request):
        reason = "length" if 3 in asked(request) else "stop"
        return AIMessage(faithful(request), response_metadata={"finish_reason": reason})

    assert Run(write, judge)()["status"] == "unverified"


def test_the_parts_share_one_token_budget():
    everyone = threading.Barrier(3, timeout=20)

    def write(request):
        everyone.wait()
        usage = {"input_tokens": 50, "output_tokens": 50, "total_tokens": 100}
        return AIMessage(faithful(request), usage_metadata=usage)

    run = Run(write, token_budget=100)
    report = run()
    assert (report["status"], report["stop_reason"], run.critic.requests) == ("unverified", "token_budget", [])
    assert report["output"].split() == lines(NUMBERS).split()


def test_the_time_budget_cuts_the_parts_and_keeps_their_drafts():
    run = Run(time_budget=3)
    run.critic.latency = 30
    report = run()
    assert (report["status"], report["stop_reason"]) == ("unverified", "time_budget")
    assert report["output"].split() == lines(NUMBERS).split()


def test_the_callers_check_sees_the_whole_and_its_quote_picks_the_part_to_rewrite():
    seen = []

    def no_thirty(draft):
        seen.append(draft)
        return Finding("Spell out thirty.", quote="30 days") if "30" in draft else None

    run = Run(
        lambda r: faithful(r).replace("30", "thirty") if "Spell out" in r[1].text else faithful(r),
        "OK",
        verdict="sentinel",
        checks=[no_thirty],
    )
    report = run()
    assert (report["status"], seen[-1]) == ("verified", report["output"])
    assert parts_sent_to(run.writer) == parts_sent_to(run.critic) == [[1, 2], [3, 4], [3, 4], [5, 6]]


@pytest.mark.parametrize(("issue", "status"), [(None, "verified"), ("Too dry.", "unverified")])
def test_the_callers_criteria_are_ruled_on_for_the_whole(issue, status):
    run = Run(judge=lambda request: approving(request, None if asked(request) else issue), max_iterations=2)
    report = run(criteria=["Lively."])
    assert (report["status"], statuses(report)) == (status, {})
    assert report["output"] in run.critic.requests[3][-1].text
    assert len(report["iterations"]) == (2 if issue else 1)
    assert parts_sent_to(run.critic).count([]) == 1, "The same text is not put to the critic twice."


def test_a_summary_that_is_too_long_is_written_again_in_every_part_whatever_is_quoted():
    too_long = {"criteria": [{"id": 1, "passed": False, "issue": "Too long.", "quote": "need 30 days"}], "score": 0.2}
    run = Run(judge=lambda request: approving(request) if asked(request) else json.dumps(too_long), max_iterations=2)
    assert run(task="Be brief.")["findings"][0]["quote"] == "need 30 days"
    assert parts_sent_to(run.writer) == [[1, 2], [1, 2], [3, 4], [3, 4], [5, 6], [5, 6]]
    assert "must have a line for every clause" in run.critic.requests[3][-1].text


def test_lines_about_another_parts_clauses_are_dropped_without_a_call():
    run = Run(lines(NUMBERS))
    report = run()
    assert (report["status"], report["output"].split()) == ("verified", lines(NUMBERS).split())
    assert len(run.writer.requests) == 3


def test_candidates_are_written_for_each_part():
    run = Run(candidates=2)
    assert (run()["status"], len(run.writer.requests)) == ("verified", 6)


@pytest.mark.parametrize(
    "decision", [{"action": "edit", "draft": lines(NUMBERS)}, {"action": "guide", "guidance": "Keep 4."}]
)
def test_a_person_can_rescue_a_long_summary(decision):
    def write(request):
        return lines(n for n in asked(request) if n != 4 or "Keep 4." in request[1].text)

    run, thread = Run(write, escalate=True, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in run.graph.invoke({"source": SOURCE}, thread)
    assert run.graph.invoke(Command(resume=decision), thread)["reflection"]["status"] == "verified"


@pytest.mark.parametrize("source", [None, "", " \n", "---"])
def test_a_source_is_required(source):
    with pytest.raises(InputError, match="no source"):
        Run()(source=source)


def test_the_loop_on_each_part_is_drawn():
    assert {"part:producer", "part:checks", "part:critic"} <= Run().graph.get_graph(xray=True).nodes.keys()


def test_a_killed_summary_keeps_its_finished_parts_and_the_draft_of_the_one_in_hand():
    class Killed(BaseException):
        pass

    def judge(request):
        if parts_sent_to(run.critic) == [[1, 2], [3, 4]]:
            raise Killed
        return approving(request)

    run = Run(judge=judge, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}, "max_concurrency": 1}
    with pytest.raises(Killed):
        run.graph.invoke({"source": SOURCE}, thread)
    report = run.graph.invoke(None, thread)["reflection"]
    assert (report["status"], report["output"].split()) == ("verified", lines(NUMBERS).split())
    assert parts_sent_to(run.writer) == [[1, 2], [3, 4], [5, 6]]
    assert parts_sent_to(run.critic) == [[1, 2], [3, 4], [3, 4], [5, 6]]


def test_dropping_lines_about_another_parts_clauses_takes_no_iteration():
    def write(request):
        return lines(NUMBERS) if "Keep 4." in request[1].text else forgetful(request)

    run = Run(write, max_iterations=1, escalate=True, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in run.graph.invoke({"source": SOURCE}, thread)
    guided = run.graph.invoke(Command(resume={"action": "guide", "guidance": "Keep 4."}), thread)
    assert "__interrupt__" not in guided
    assert (guided["reflection"]["status"], guided["reflection"]["output"].split()) == (
        "verified",
        lines(NUMBERS).split(),
    )
