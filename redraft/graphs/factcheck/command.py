"""The factcheck graph on the command line and on a server."""

from functools import partial
from typing import Annotated, Any

from typer import Option

from redraft.graphs.launch import Launch, SourceFile, prose_exporters, read_each


def factcheck(
    source: SourceFile = None,
    source_chars: Annotated[
        int | None, Option(metavar="N", help="The most source text in one prompt. A longer source is searched.")
    ] = None,
) -> Launch:
    """Write or check a text, with a ruling and a quote for each claim."""
    texts = read_each(source or [])
    inputs = {"sources": texts} if len(texts) > 1 else {"source": next(iter(texts.values()), None)}
    from redraft.graphs.factcheck.recipe import create_factcheck_graph

    create = partial(create_factcheck_graph, source_chars=source_chars)
    return Launch(create, inputs, explain=_claims, exporters=prose_exporters(_table))


def _claims(report: Any) -> str:
    lines = []
    for claim in report["details"]["claims"]:
        lines.append(f"{claim['verdict'].replace('_', ' ')}: {claim['claim']}")
        lines += [f"    {_evidence(claim)}"] if claim["quote"] else []
    return "\n".join(lines)


def _table(report: Any) -> list[list[str]]:
    claims = sorted(report["details"]["claims"], key=lambda claim: claim["verdict"] == "accurate")
    rows = [
        [c["claim"], c["verdict"].replace("_", " "), _evidence(c) if c["quote"] else c["reasoning"]] for c in claims
    ]
    return [["Claim", "Verdict", "Evidence"], *rows]


def _evidence(claim: Any) -> str:
    from redraft.graphs.factcheck.sources import UNNAMED

    name = claim.get("source", UNNAMED)
    return f'"{claim["quote"]}"' + ("" if name == UNNAMED else f" ({name})")


def served(**options: Any) -> Any:
    from redraft.graphs.factcheck.recipe import create_factcheck_graph

    return create_factcheck_graph(**options)
