"""Puts one draft before the critic, and asks once more if the answer is unusable."""

from redraft.decisions.histories import assistant, conversation, user
from redraft.decisions.outcomes import DISPUTE
from redraft.decisions.verdicts import UnusableVerdict, Verdict, read_sentinel, read_structured
from redraft.models.request import Request
from redraft.models.role import Player
from redraft.prompts import critic, producer
from redraft.prompts.fence import paragraphs
from redraft.runtime.budget import Stopped
from redraft.runtime.recipe import Recipe
from redraft.runtime.step import Step
from redraft.state.findings import Criterion
from redraft.state.loop import LoopState, Run, Turn
from redraft.state.report import Iteration, blockers

ATTEMPTS = 2


async def review(draft: Iteration, player: Player, state: LoopState, step: Step) -> Verdict:
    settings = state["run"]["settings"]
    criteria = _criteria(draft, state["run"], step.loop.recipe)
    structured = settings["verdict"] == "structured"
    if not structured and any(criterion.proof is not None for criterion in criteria):
        raise Stopped("error", "These criteria need quotes, which only structured verdicts give.")
    schema = critic.verdict_schema(len(criteria), bounded=player.model.embedded) if structured else None
    system, turns = _prompt(draft, criteria, player, state, step)
    problem = ""
    for attempt in range(ATTEMPTS):
        request = conversation(system, *turns, user(problem and critic.ask_again(problem)))
        reply = await step.ask("critic", player, Request(request, schema, sample=attempt))
        try:
            if reply.fault:
                raise UnusableVerdict(reply.fault)
            if structured:
                return read_structured(reply.text, criteria, draft["draft"], settings["target_score"])
            return read_sentinel(reply.text)
        except UnusableVerdict as error:
            problem = str(error)
    raise Stopped("error", f"The critic gave no usable verdict in {ATTEMPTS} tries. {problem}")


def _criteria(draft: Iteration, run: Run, recipe: Recipe) -> list[Criterion]:
    inputs = run["inputs"]
    texts = [*inputs["criteria"], *run["standing_rubric"]]
    asked = [Criterion(text, f"criterion {number}") for number, text in enumerate(texts, 1)]
    disputed = [
        Criterion(critic.intended(finding), f"{DISPUTE}{index}", strict=True)
        for index, finding in enumerate(blockers(draft["findings"]))
    ]
    return [*recipe.criteria(inputs, draft["draft"]), *asked, *disputed] or [*map(Criterion, critic.RUBRIC)]


def _prompt(
    draft: Iteration, criteria: list[Criterion], player: Player, state: LoopState, step: Step
) -> tuple[str, list[Turn]]:
    run, recipe = state["run"], step.loop.recipe
    verdict = run["settings"]["verdict"]
    if run["settings"]["critic_mode"] == "self":
        return producer.system(recipe.brief, step.loop.producer(run).instructions, run), [
            user(producer.request(run, state["guidance"])),
            *state["producer_history"],
            assistant(producer.own_draft(draft["draft"], recipe.language)),
            user(critic.self_review(draft, criteria, paragraphs(recipe.critic_brief, player.instructions), verdict)),
        ]
    return critic.system(recipe.critic_brief, player.instructions, verdict), [
        user(critic.assignment(run)),
        *state["critic_history"],
        user(critic.review(draft, criteria)),
    ]
