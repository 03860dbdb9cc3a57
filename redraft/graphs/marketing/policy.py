"""What copy must keep: rules for the critic, and terms and limits for code."""

from dataclasses import dataclass, field

# What people call each list, as a heading or as a key.
BANNED = (
    r"(?:(?:banned|forbidden|prohibited)(?: (?:terms|words|phrases)(?: and \w+)?)?|(?:terms|words|phrases) to avoid)"
)
REQUIRED = r"(?:required|mandatory)(?: (?:disclaimers?|phrases|text|wording))?|disclaimers?"
ALLOWED = r"(?:allowed|permitted) (?:terms|words|phrases)"


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    """Verbatim, after the headings that it stands under."""


@dataclass
class Guidelines:
    rules: list[Rule] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)
    banned_patterns: list[str] = field(default_factory=list)
    required_patterns: list[str] = field(default_factory=list)
    max_words: int | None = None
    allowed: list[str] = field(default_factory=list)
    disclaimers: dict[str, str] = field(default_factory=dict)
    """By language."""
    fields: dict[str, int | None] = field(default_factory=dict)
    """The most characters in each, if it has a limit."""


def under(headings: list[str], text: str) -> str:
    return f"[{' > '.join(headings)}] {text}" if headings else text
