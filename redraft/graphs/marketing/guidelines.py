"""Reads brand and legal guidelines into rules for the critic, and limits for code. No line is left out."""

import re
from collections import Counter

from redraft.errors import InputError
from redraft.graphs.marketing.policy import Guidelines, Rule
from redraft.graphs.marketing.prose_guidelines import from_prose
from redraft.graphs.marketing.yaml_guidelines import as_data, from_data

MAX_RULES = 200


def read_guidelines(text: str) -> Guidelines:
    """From YAML or JSON, or from prose: Markdown, or the text of a plain file, a PDF or a DOCX."""
    guidelines = Guidelines()
    text, rules = text.lstrip("\ufeff").replace("\xa0", " "), list[Rule]()
    front = re.match(r"---[^\S\n]*\n(.*?\n)---\s*\n", text, re.DOTALL)
    for part in (front[1], text[front.end() :]) if front else (text,):
        data = as_data(part)
        rules += from_prose(part, guidelines) if data is None else from_data(data, [], guidelines)
    if len(rules) > MAX_RULES:
        raise InputError(
            f"The guidelines hold {len(rules)} rules. Keep the {MAX_RULES} or fewer that bear on this copy."
        )
    # Numbered rules come first, so that the critic's list and the document count alike.
    rules.sort(key=lambda rule: not rule.id)
    taken, seen = {rule.id for rule in rules}, Counter[str]()
    spare = (str(number) for number in range(1, 2 * MAX_RULES + 1) if str(number) not in taken)
    for rule in rules:
        name = rule.id or (f"unnumbered {seen[''] + 1}" if rules[0].id else next(spare))
        seen[rule.id] += 1
        guidelines.rules.append(Rule(f"{name} ({seen[name]})" if rule.id and seen[name] > 1 else name, rule.text))
    return guidelines
