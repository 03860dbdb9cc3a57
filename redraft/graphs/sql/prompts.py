"""The briefs and the rubric of the SQL graph."""

from redraft.prompts.fence import code_block, fenced, paragraphs
from redraft.state.findings import Criterion

BRIEF = (
    "You answer a question about a database with one SELECT, in a fenced block. "
    "Select only the columns asked for, and join only the tables needed."
)
CRITIC_BRIEF = (
    "The draft is SQL that ran; the evidence has its result. "
    "Look for a plausible answer that is wrong, and settle each concern that the checks raised."
)
RUBRIC = (
    Criterion(
        "The result is what the question asks for: the right columns, one row for each thing asked about, in order.",
        required=None,
    ),
    Criterion(
        "The filters, joins and calculations are those that the question and any conventions call for.", required=None
    ),
)


def schema(engine: str, definitions: str) -> str:
    return f"The {engine} database:\n{code_block('sql', definitions)}"


def conventions(text: str) -> str:
    return text and f"Conventions to follow:\n{fenced('conventions', text.strip())}"


def examples(queries: list[str]) -> str:
    return f"Queries known to be right:\n{code_block('sql', paragraphs(*queries))}" if queries else ""


def previous(question: str, sql: str) -> str:
    return (
        f"The last question, which the new one may build on:\n{fenced('question', question)}\n"
        f"Its query:\n{code_block('sql', sql)}"
    )


def values(filters: str) -> str:
    return filters and f"Stored values that the question may mean:\n{fenced('values', filters)}"
