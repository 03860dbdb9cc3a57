"""The factcheck graph on the command line and on a server."""

from typing import Any

from redraft.graphs.launch import Launch, SourceFile, read


def factcheck(source: SourceFile = None) -> Launch:
    """Write or check a text, with a ruling and a quote for each claim."""
    inputs = {"source": read(source)}
    from redraft.graphs.factcheck.recipe import create_factcheck_graph

    return Launch(create_factcheck_graph, inputs, explain=_claims)


def _claims(report: Any) -> str:
    lines = []
    for claim in report["details"]["claims"]:
        lines.append(f"{claim['verdict'].replace('_', ' ')}: {claim['claim']}")
        lines += [f'    "{claim["quote"]}"'] if claim["quote"] else []
    return "\n".join(lines)


def served(**options: Any) -> Any:
    from redraft.graphs.factcheck.recipe import create_factcheck_graph

    return create_factcheck_graph(**options)
