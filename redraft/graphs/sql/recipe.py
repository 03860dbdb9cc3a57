"""SQL that runs on a read-only database, and that no probe of the data proves wrong."""

import os
import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import partial, wraps
from typing import Annotated, Any, Unpack

from langchain_core.tools import BaseTool
from pydantic import Field
from typing_extensions import TypedDict

from redraft.checks.base import Check
from redraft.errors import InputError, UnavailableError
from redraft.graphs.compiled import ReflectionGraph
from redraft.graphs.loop import create_graph
from redraft.graphs.sql import prompts
from redraft.graphs.sql.cells import is_day
from redraft.graphs.sql.checks import WAIVABLE, probe_query, run_query
from redraft.graphs.sql.comparison import difference
from redraft.graphs.sql.database import Database
from redraft.graphs.sql.defects import defects
from redraft.graphs.sql.gold import same_result
from redraft.graphs.sql.preview import preview
from redraft.graphs.sql.probes.operations import asks_for_order
from redraft.graphs.sql.profile_text import describe, describe_briefly
from redraft.graphs.sql.remarks import DECLINING, QUERY_START, declined
from redraft.graphs.sql.sampling import AGREEMENT, agreement, with_rejoining
from redraft.graphs.sql.tool import query_tool
from redraft.graphs.sql.words import most_related, words
from redraft.models.role import ModelLike, Role
from redraft.prompts import producer as producer_prompts
from redraft.prompts.fence import code_block, paragraphs, unlinked
from redraft.runtime.options import Options
from redraft.runtime.recipe import IsRight, PreparedTask, Recipe, RunRequest
from redraft.state.findings import CheckResult
from redraft.state.inputs import Input
from redraft.state.report import Iteration, Report

Target = str | os.PathLike[str]
EXAMPLES_SHOWN = 5
_RELATIVE_TIME = re.compile(
    r"\b(?:today|yesterday|ago|to date|(?:last|this|past|next) (?:\w+ )?(?:day|week|month|quarter|year)s?)\b", re.I
)


class SqlInput(Input, total=False):
    database: Annotated[str, Field(description="The name of one of the databases that this graph offers.")]
    conventions: Annotated[str, Field(description="House rules, such as what counts as revenue.")]
    examples: Annotated[str, Field(description="Right queries, each under a comment and ending in a semicolon.")]
    waive: Annotated[list[str], Field(description="Kinds of finding that are intended, such as fan_out.")]
    today: Annotated[str, Field(description="The date to take as today, as YYYY-MM-DD.")]


class SqlNotes(SqlInput):
    sampled: bool
    """Each draft is an independent sample, so code mends joins and looks for agreement."""
    embedded: bool


class SqlDetails(TypedDict, total=False):
    """All but `database` are there only if the query ran."""

    database: str
    explanation: str
    columns: list[str]
    preview: list[list[Any]]
    row_count: int
    capped: bool
    row_values: bool
    waived_by_user: list[dict[str, str]]


class Sql(Recipe[SqlInput, SqlNotes, SqlDetails]):
    name = "sql"
    brief = prompts.BRIEF
    critic_brief = prompts.CRITIC_BRIEF
    rubric = prompts.RUBRIC
    language = "sql"

    def __init__(self, targets: Mapping[str, Target], connect: Callable[[Target], Database], **defaults: Any) -> None:
        super().__init__(**defaults)
        self._targets = dict(targets)
        self._connect = connect
        self._opened: dict[str, Database] = {}
        self._lock = threading.Lock()

    def prepare(self, request: RunRequest[SqlInput]) -> PreparedTask[SqlNotes]:
        if unknown := set(request.inputs.get("waive", ())) - set(WAIVABLE):
            raise InputError(f"{min(unknown)} cannot be waived. Choose among: {', '.join(WAIVABLE)}.")
        if (given := request.inputs.get("today")) and not (len(given) == 10 and is_day(given)):
            raise InputError(f"today is {given!r}. Write it as YYYY-MM-DD.")
        name, question = self._name(request.inputs, request.previous), request.inputs["task"]
        database = self._database(name)
        snapshot = database.snapshot()
        last = request.previous if request.previous and request.previous["details"].get("database") == name else None
        conventions = request.inputs.get("conventions", "")
        queries = [query.strip() for query in re.split(r"(?<=;)[ \t]*\r?\n", request.inputs.get("examples", ""))]
        examples = most_related(question, list(filter(None, queries)), EXAMPLES_SHOWN)

        # A convention such as "revenue is the sum of invoices.total" says which tables the question needs.
        hints = most_related(question, [*conventions.splitlines(), *examples], 2, unrelated=False)
        used = f" {' '.join(words(last['output']))} " if last else ""
        found = snapshot.index.slice(
            " ".join([question, *hints]),
            snapshot.values.named_in(question),
            keep=[table for table in snapshot.catalog.tables if f" {' '.join(words(table.name))} " in used],
        )
        earlier = "" if request.previous else producer_prompts.conversation(request.conversation)
        columns, now = snapshot.profile.read(found.tables), date.today().isoformat()
        held = describe(columns, question, row_values=database.row_values)
        today = prompts.today(given or now, is_set=given not in (None, now))
        if request.embedded:  # Each token of its prompt costs time.
            held = describe_briefly(columns) if database.row_values else ""
            today = today if _RELATIVE_TIME.search(question) else ""
        context = paragraphs(
            "" if request.embedded else prompts.REMARKS,
            prompts.schema(database.engine.title, found.definitions),
            prompts.profile(held),
            prompts.conventions(conventions),
            today,
            prompts.examples(examples),
            prompts.previous(last["task"], last["output"]) if last and last["output"] else earlier,
            prompts.values(found.values if database.row_values else ""),
        )
        sampled = request.settings["strategy"] == "fresh"
        notes: SqlNotes = {**request.inputs, "database": name, "sampled": sampled, "embedded": request.embedded}
        return PreparedTask(context, warnings=database.engine.warnings, notes=notes, checks_suffice=True)

    def checks(self, inputs: SqlNotes) -> Sequence[Check]:
        # Opening a database may block, so it waits until a check runs.
        database, waive = partial(self._database, inputs["database"]), inputs.get("waive", ())

        def runs(sql: str) -> CheckResult:
            reason = declined(sql, in_prose=not inputs.get("embedded"))
            return CheckResult([reason], share=0) if reason else run_query(database(), sql)

        def probes(sql: str) -> CheckResult:
            return probe_query(database(), sql, inputs["task"], waive=waive, today=inputs.get("today"))

        def agrees(sql: str, iterations: Sequence[Iteration]) -> CheckResult:
            return agreement(database(), iterations)

        if not inputs.get("sampled"):
            return [_check("runs", runs, gate=True), _check("probes", probes)]
        mending = [_check(each.__name__, with_rejoining(database, each), gate=True) for each in (runs, probes)]
        return mending if "unconfirmed" in waive else [*mending, _check(AGREEMENT, agrees)]

    def critic_tools(self, inputs: SqlNotes, draft: str) -> Sequence[BaseTool]:
        return [query_tool(partial(self._database, inputs["database"]))]

    def compare(self, inputs: SqlNotes, draft: str, opinion: str) -> str | None:
        """Two queries may each sort for tidiness, so the order of rows counts only if the question asks for one."""
        return difference(self._database(inputs["database"]), draft, opinion, in_order=asks_for_order(inputs["task"]))

    def choose(self, inputs: SqlNotes, blocks: list[str]) -> str:
        """The last block that is a query, since a reply may go on to show its result. One that declines comes first."""
        queries = (block for block in reversed(blocks) if QUERY_START.search(block))
        return next(filter(DECLINING.search, blocks), None) or next(queries, blocks[-1])

    def details(self, inputs: SqlNotes, best: Iteration) -> SqlDetails:
        return {**super().details(inputs, best), "database": inputs["database"]}

    def present(self, report: Report[SqlDetails]) -> str:
        details = report["details"]
        if "preview" not in details:
            return super().present(report)
        # The message may become part of a host agent's prompt.
        table = code_block("text", preview(details)) if details["row_values"] else ""
        return paragraphs(super().present(report), unlinked(details["explanation"]), table)

    def scorer(self, inputs: SqlInput, gold: Any) -> IsRight:
        return same_result(self.database_of(inputs), gold)

    def defects(self, inputs: SqlInput, draft: str) -> Iterable[tuple[str, str]]:
        return defects(self.database_of(inputs), draft)

    def draft_of(self, inputs: SqlInput, gold: Any) -> str | None:
        return inputs.get("draft", gold)

    def database_of(self, inputs: SqlInput) -> Database:
        """The database that a first run with these inputs would use."""
        return self._database(self._name(inputs))

    def _name(self, inputs: SqlInput, previous: Report | None = None) -> str:
        """A follow-up stays on the thread's database. A lone database needs no name, and its path is one."""
        name = str(inputs.get("database") or (previous and previous["details"].get("database")))
        if len(self._targets) == 1 and (not inputs.get("database") or name in map(str, self._targets.values())):
            return next(iter(self._targets))
        return name

    def _database(self, name: str) -> Database:
        if not self._targets:
            raise InputError("This graph has no database. Give it database=, or REDRAFT_DATABASES on a server.")
        if name not in self._targets:
            # What was asked for is not repeated: it may be a URL with a password.
            raise InputError(f"Name a database that this graph offers: {', '.join(self._targets)}.")
        with self._lock:
            if name not in self._opened:
                self._opened[name] = self._connect(self._targets[name])
            return self._opened[name]


def _check(name: str, function: Callable[..., Any], *, gate: bool = False) -> Check:
    """A database that is locked or gone is no fault of the draft."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except InputError as error:
            raise UnavailableError(str(error)) from None

    return Check(name, run, gate=gate)


def create_sql_graph(
    producer: Role | ModelLike | None = None,
    *,
    database: Target | Mapping[str, Target] | None = None,
    conventions: str | None = None,
    examples: str | None = None,
    waive: Collection[str] = (),
    query_timeout: float = 5.0,
    max_rows: int = 1000,
    row_values: bool = True,
    today: date | str | None = None,
    **options: Unpack[Options],
) -> ReflectionGraph[SqlInput, SqlDetails]:
    """A graph that answers a question with SQL.

    Args:
        producer: What writes the drafts. See `create_graph`.
        database: A path or a URL, or a mapping of names to them. A run's `database` input only picks among the names.
        conventions: House rules in plain words, for runs that bring none.
        examples: Queries known to be right, for runs that bring none.
        waive: Kinds of finding that are intended, such as `fan_out`.
        query_timeout: Seconds for the query, and again for its probes.
        max_rows: The most rows to fetch.
        row_values: With `False`, no stored value reaches a model.
        today: The date that "last quarter" counts back from, for runs that bring none. By default, the real one.
        **options: The critic, checks, criteria, budgets and other settings that every graph takes.
    """
    targets = database if isinstance(database, Mapping) else {} if database is None else {"default": database}
    connect = partial(Database, timeout=query_timeout, max_rows=max_rows, row_values=row_values)
    kinds = [waive] if isinstance(waive, str) else list(waive)
    day = today.isoformat()[:10] if isinstance(today, date) else today
    recipe = Sql(targets, connect, conventions=conventions, examples=examples, waive=kinds, today=day)
    return create_graph(recipe, producer, **options)
