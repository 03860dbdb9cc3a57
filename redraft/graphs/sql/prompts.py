"""The briefs and the rubric of the SQL graph."""

from redraft.prompts.fence import code_block, fenced, paragraphs
from redraft.state.findings import Criterion

BRIEF = (
    "You answer a question about a database with one SELECT, in a fenced block. "
    "Select only the columns asked for, and join only the tables needed."
)
REMARKS = (
    "Where the question leaves open a choice that changes the answer, such as what “best” means, the query makes the "
    "likeliest choice and states it in a comment: `-- Assumes: ...`. "
    "Where the database lacks what the question needs, no other question is answered instead, "
    "and the SQL block holds only this line: `-- Unanswerable: <what is missing>`."
)
CRITIC_BRIEF = """\
The draft is SQL. The evidence has its result. Look for a plausible answer that is wrong.
These block: rows or numbers that are wrong for the question on this data; a missing column, filter or order that was \
asked for; a join that loses or repeats rows that match; the same thing listed twice; an answer to another question, \
or for another period; an unlikely reading of the question.
These do not: style, speed, names, the order of columns, or a harmless extra column; a fair reading of an open \
question, above all one that the draft states; a tie that the limit cuts, or a period that the data does not cover, \
since the reader is told of both; a fault that would only show on other data.
A count “for each” thing may leave out those that have nothing to count. That blocks only if the question asks for \
them too, or if one of them would be the answer.
When a ruling turns on what the data holds, do not guess: use the evidence, or a tool if you have one."""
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


def profile(lines: str) -> str:
    return lines and f"What some columns hold:\n{fenced('columns', lines)}"


def today(day: str, *, is_set: bool) -> str:
    return f"Today is {day}." + " The database's clock differs, so write dates out." * is_set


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
