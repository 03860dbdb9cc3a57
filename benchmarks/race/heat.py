"""What every contestant is given for one task: the same model, prompt, checks and cap on tokens."""

from dataclasses import dataclass, replace

from redraft.decisions.drafts import split_reply
from redraft.graphs.compiled import loop_of
from redraft.models.model import Model
from redraft.models.request import Request

CAP_IN_DRAFTS = 6.5
"""No call starts with less than half a draft left of seven."""


class Spent(Exception):
    """The task's tokens are gone."""


@dataclass(frozen=True)
class Entry:
    output: str
    passed: bool
    """Whether the contestant says that it passed."""
    note: str = ""


class Metered(Model):
    def __init__(self, model):
        model.load()
        self._model, self.requests, self.tokens = model, [], 0
        self.name, self.timeout, self.embedded, self.small = model.name, model.timeout, model.embedded, model.small

    def has_price(self):
        return self._model.has_price()

    def call(self, request, temperature):
        self.requests.append(request)
        call = self._model.call(request, temperature)

        def read(result):
            reply = call.read(result)
            self.tokens += reply.usage["input_tokens"] + reply.usage["output_tokens"]
            return reply

        return replace(call, read=read)


class Heat:
    def __init__(self, task_set, task, model):
        self.task_set, self.inputs, self.model = task_set, task.inputs, Metered(model)
        self._judge = task_set.create(self.model, critic=None, max_iterations=1)
        self.first = self._judge.invoke(task.inputs)["reflection"]["output"]
        self.prompt = self.model.requests[0].turns
        self.cap = int(CAP_IN_DRAFTS * self.model.tokens)
        self.model.tokens = 0

    def charge(self, tokens):
        self.model.tokens += tokens

    def refuse_if_spent(self):
        if self.model.tokens >= self.cap:
            raise Spent

    def ask(self, turns, *, sample=0, fenced=True):
        self.refuse_if_spent()
        call = self.model.call(Request(turns, language=self.task_set.language if fenced else None, sample=sample), None)
        return call.read(call.runnable.invoke(call.input)).text

    def draft_in(self, reply):
        """Every contestant gets Redraft's tolerance of fences and chatter."""
        recipe = loop_of(self._judge).recipe
        return split_reply(reply, recipe.language, lambda blocks: recipe.choose(self.inputs, blocks)).draft

    def check(self, draft):
        """The objective checks' report on a draft, with no repair made."""
        return self._judge.invoke({**self.inputs, "draft": draft.strip() or "..."})["reflection"]

    def passes(self, draft):
        return self.check(draft)["status"] == "verified"
