"""Puts one draft before the critic, and asks once more if the answer is unusable."""

from redraft.decisions.histories import assistant, conversation, user
from redraft.decisions.outcomes import DISPUTE
from redraft.decisions.verdicts import UnusableVerdict, Verdict, read_sentinel, read_structured
from redraft.models.request import Request
from redraft.models.role import ResolvedRole
from redraft.prompts import critic, producer
from redraft.prompts.fence import paragraphs
from redraft.runtime.budget import Stopped
from redraft.runtime.node import NodeContext
from redraft.runtime.recipe import AnyRecipe
from redraft.state.findings import Criterion
from redraft.state.report import Iteration, blockers
from redraft.state.run import LoopState, Run, Turn

ATTEMPTS = 2


async def review(draft: Iteration, role: ResolvedRole, state: LoopState, node: NodeContext) -> Verdict:
    settings = state["run"]["settings"]
    criteria = _criteria(draft, state["run"], node.loop.recipe)
    if not criteria:
        return Verdict([], 1.0)
    if draft.get("parts_passed"):  # The source is too long to show, and the histories are about drafts of that length.
        state = {**state, "run": {**state["run"], "context": ""}, "producer_history": [], "critic_history": []}
    structured = settings["verdict"] == "structured"
    if not structured and any(criterion.proof is not None for criterion in criteria):
        raise Stopped("error", "These criteria need quotes, which only structured verdicts give.")
    schema = critic.verdict_schema(len(criteria), bounded=role.model.embedded) if structured else None
    system, turns = _prompt(draft, criteria, role, state, node)
    problem = ""
    for attempt in range(ATTEMPTS):
        request = conversation(system, *turns, user(problem and critic.ask_again(problem)))
        reply = await node.ask("critic", role, Request(request, schema, sample=attempt))
        try:
            if reply.fault:
                raise UnusableVerdict(reply.fault)
            if structured:
                return read_structured(reply.text, criteria, draft["draft"], settings["target_score"])
            return read_sentinel(reply.text)
        except UnusableVerdict as error:
            problem = str(error)
    raise Stopped("error", f"The critic gave no usable verdict in {ATTEMPTS} tries. {problem}")


def _criteria(draft: Iteration, run: Run, recipe: AnyRecipe) -> list[Criterion]:
    inputs = run["inputs"]
    texts = [*inputs["criteria"], *run["standing_rubric"]]
    asked = [Criterion(text, None, id=f"criterion {number}") for number, text in enumerate(texts, 1)]
    disputed = [
        Criterion(critic.intended(finding), id=f"{DISPUTE}{index}")
        for index, finding in enumerate(blockers(draft["findings"]))
    ]
    if draft.get("parts_passed"):
        return [*asked[: len(inputs["criteria"])], *disputed]
    own = [Criterion(each) if isinstance(each, str) else each for each in recipe.criteria(inputs, draft["draft"])]
    return [*own, *asked, *disputed] or list(critic.RUBRIC)


def _prompt(
    draft: Iteration, criteria: list[Criterion], role: ResolvedRole, state: LoopState, node: NodeContext
) -> tuple[str, list[Turn]]:
    run, recipe = state["run"], node.loop.recipe
    verdict = run["settings"]["verdict"]
    if run["settings"]["critic_mode"] == "self":
        return producer.system(recipe.brief, node.loop.producer(run).instructions, run), [
            user(producer.request(run, state["guidance"])),
            *state["producer_history"],
            assistant(producer.own_draft(draft["draft"], recipe.language)),
            user(critic.self_review(draft, criteria, paragraphs(recipe.critic_brief, role.instructions), verdict)),
        ]
    return critic.system(recipe.critic_brief, role.instructions, verdict), [
        user(critic.assignment(run)),
        *state["critic_history"],
        user(critic.review(draft, criteria)),
    ]
