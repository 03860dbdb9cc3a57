"""What makes one graph differ from another. A recipe touches no node."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeAlias, cast, get_args, get_origin

from langchain_core.messages import AnyMessage
from langchain_core.tools import BaseTool
from typing_extensions import TypeVar, get_original_bases, is_typeddict

from redraft.checks.base import CheckLike
from redraft.prompts import critic, producer
from redraft.prompts.fence import code_block, paragraphs
from redraft.state.findings import Criterion
from redraft.state.inputs import Input
from redraft.state.report import Iteration, Report
from redraft.state.run import Turn
from redraft.state.settings import Settings

InputT = TypeVar("InputT", bound=Input, default=Input)
NotesT = TypeVar("NotesT", bound=Input, default=InputT)
DetailsT = TypeVar("DetailsT", bound=Mapping[str, Any], default=dict[str, Any])
PreparedT = TypeVar("PreparedT", bound=Input, default=Input)

Inputs: TypeAlias = Mapping[str, Any]
IsRight: TypeAlias = Callable[[str], bool]


@dataclass(frozen=True)
class RunRequest(Generic[InputT]):
    """A run's request, as a recipe first sees it.

    Args:
        inputs: The run's inputs, validated, with the recipe's defaults filled in.
        settings: The run's settings.
        has_critic: Whether a critic will judge the drafts.
        embedded: Whether the producer is the embedded engine, with its small window and slow prompts.
        conversation: The recent exchanges, when the task is the last turn of a chat.
        messages: The whole thread.
        previous: This graph's last report on the thread.
    """

    inputs: InputT
    settings: Settings
    has_critic: bool
    embedded: bool
    conversation: list[Turn]
    messages: Sequence[AnyMessage]
    previous: Report | None

    def background(self) -> str:
        """The `source` input, if there is one, and the conversation, as the roles should read them."""
        source = cast(Inputs, self.inputs).get("source")
        return paragraphs(producer.source(source), producer.conversation(self.conversation))


@dataclass(frozen=True)
class PreparedTask(Generic[PreparedT]):
    """What a recipe makes of a request.

    Args:
        context: What both roles read before the task.
        instructions: What only the producer reads, after the task.
        warnings: What the reader must know about this run, such as something that will go unchecked.
        notes: The inputs, with any JSON values added that the recipe's other methods need.
        checks_suffice: Whether the objective checks can verify a draft, so that a weak default critic is left out.
    """

    context: str = ""
    instructions: str = ""
    warnings: Sequence[str] = ()
    notes: PreparedT | None = None
    checks_suffice: bool = False


class Recipe(Generic[InputT, NotesT, DetailsT]):
    """A kind of work: its inputs, what the roles are told, and what a draft must pass.

    Subclass it as `Recipe[YourInput]`, override what you need, and give an instance to `create_graph`. Two more type
    parameters are optional: the inputs with the notes that `prepare` adds, and the report's `details`.

    Args:
        **defaults: Values for the inputs that a run leaves out.
    """

    name: str = "recipe"
    """The name of its graphs and of their memory. By default, that of the class in snake case."""
    inputs: ClassVar[type] = Input
    """The input type, which is taken from the first type parameter."""
    brief: str = producer.BRIEF
    """The producer's system prompt."""
    critic_brief: str = ""
    """Added to the critic's system prompt. Say here which faults block a draft, and which do not."""
    rubric: Sequence[str | Criterion] = ()
    """What the critic rules on in every run. A plain string is required."""
    language: str | None = None
    """The language of the fenced block that holds the draft, or `None` for prose."""
    defects_need_gold: bool = False
    """Whether a planted change may be harmless, so that only a gold can show it to be a defect."""
    defaults: Mapping[str, Any] = {}

    def __init__(self, **defaults: Any) -> None:
        self.defaults = {name: value for name, value in defaults.items() if value is not None}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if Recipe in cls.__bases__ and "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
        for base in get_original_bases(cls):
            if get_origin(base) is Recipe and (is_typeddict(given := get_args(base)[0]) or isinstance(given, type)):
                cls.inputs = given

    def prepare(self, request: RunRequest[InputT]) -> PreparedTask[NotesT]:
        """Reads the request, once a run and before any model call. It may block, or raise `InputError`.

        By default both roles are shown the source, the conversation and every input that the recipe adds.
        """
        own = {name: value for name, value in request.inputs.items() if name not in (*Input.__annotations__, "source")}
        return PreparedTask(paragraphs(request.background(), producer.inputs(own)))

    def checks(self, inputs: NotesT) -> Sequence[CheckLike]:
        """The objective checks. It is called in every iteration, so it should only build them."""
        return ()

    def criteria(self, inputs: NotesT, draft: str) -> Sequence[str | Criterion]:
        """What the critic rules on for this draft, besides the caller's criteria. By default, the `rubric`."""
        return self.rubric or (() if inputs["criteria"] else critic.RUBRIC)

    def critic_tools(self, inputs: NotesT, draft: str) -> Sequence[BaseTool]:
        """Tools that a critic may call before it rules on this draft. It should only build them."""
        return ()

    def compare(self, inputs: NotesT, draft: str, opinion: str) -> str | None:
        """How a draft's result differs from a second opinion's, or `None` if they agree. It may block.

        Define it to allow `second_opinion=`. If it raises, that opinion counts for nothing.
        """
        raise NotImplementedError

    def choose(self, inputs: NotesT, blocks: list[str]) -> str:
        """The draft among a reply's fenced blocks, or within prose or a reply that has none. By default, the last."""
        return blocks[-1]

    def details(self, inputs: NotesT, best: Iteration) -> DetailsT:
        """The report's `details`. They are added to those that the checks gave for the best draft."""
        return cast(DetailsT, best["details"])

    def present(self, report: Report[DetailsT]) -> str:
        """The output as a chat message shows it."""
        return code_block(self.language, report["output"]) if self.language else report["output"]

    def scorer(self, inputs: InputT, gold: Any) -> IsRight:
        """A function that says whether an output is right by a case's `gold`. Define it for `eval`."""
        raise NotImplementedError

    def defects(self, inputs: InputT, draft: str) -> Iterable[tuple[str, str]]:
        """Bad versions of a good draft, each as the kind of defect and the text. Define it for `calibrate`."""
        return ()

    def draft_of(self, inputs: InputT, gold: Any) -> str | None:
        """The text that `calibrate` judges for a case. Where a gold is itself an output, it can stand in."""
        return cast(Input, inputs).get("draft")


AnyRecipe: TypeAlias = Recipe[Any, Any, Any]
