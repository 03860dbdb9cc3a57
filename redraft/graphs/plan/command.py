"""The plan graph on the command line and on a server."""

from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch


def plan(
    constraint: Annotated[
        list[str] | None, Option(metavar="TEXT", help="The plan must respect it. Repeatable.")
    ] = None,
    budget: Annotated[float | None, Option(metavar="AMOUNT", help="The most that the steps may cost in all.")] = None,
    max_minutes: Annotated[float | None, Option(metavar="N", help="The longest that the plan may take.")] = None,
) -> Launch:
    """Write a plan that keeps its constraints and adds up."""
    from redraft.checks.checklist import exceptions
    from redraft.graphs.plan.recipe import create_plan_graph

    inputs = {"constraints": constraint, "budget": budget, "max_minutes": max_minutes}
    return Launch(create_plan_graph, inputs, explain=lambda report: exceptions(report["details"]["checklist"]))


def served(**options: Any) -> Any:
    from redraft.graphs.plan.recipe import create_plan_graph

    return create_plan_graph(**options)
