"""A model's Markdown, read so that it stays text: its tags show as written, and no link or image is live."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_TIMES = re.compile(r"(?<=[^\W_]|\))\*{1,2}(?=[\d(])|(?<=[^\W_])\*(?=[^\W_])")


def spelled_out(text: str) -> str:
    """With an escape for each character that would hide text, reorder it, or not encode."""
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text)


def parse(text: str) -> list[Token]:
    tokens = _parser().parse(spelled_out(text))
    for token in tokens:
        token.attrs = {"value": token.info} if token.type == "list_item_open" and token.info else {}
        if token.children:
            token.children = _without_links(token.children)
    return tokens


def to_html(text: str) -> Markup:
    return Markup(_parser().renderer.render(parse(text), _parser().options, {}))


def inline_html(text: str) -> Markup:
    """One line, whose leading "1." or "#" is no list or heading."""
    [line] = _parser().parseInline(spelled_out(text))
    tokens = _without_links(line.children or [])
    return Markup(_parser().renderer.render([Token("inline", "", 0, children=tokens)], _parser().options, {}))


def escaped(text: str) -> str:
    """Plain text as one line of Markdown."""
    line = re.sub(r"[\\`*_\[\]<|~]|&(?=#?\w+;)|^[-+#>]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


@cache
def _parser() -> MarkdownIt:
    # A line such as "[4]: Notice" would be taken for a link's definition, and vanish.
    parser = MarkdownIt("js-default", {"breaks": True}).disable("reference")
    parser.inline.ruler.before("emphasis", "times", _times)
    return parser


def _times(state: StateInline, silent: bool) -> bool:
    """The stars of 2*3*4 are not emphasis."""
    if not (stars := _TIMES.match(state.src, state.pos)) or (len(stars[0]) > 1 and state.src.count("**") % 2 == 0):
        return False
    state.pending += "" if silent else stars[0]
    state.pos = stars.end()
    return True


def _without_links(tokens: list[Token]) -> list[Token]:
    """An address is written out, so that the reader sees where a link would lead."""
    kept, address = [], ""
    for token in tokens:
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        elif token.type == "link_close":
            kept.append(Token("text", "", 0, content=address))
        elif token.type == "image":
            kept.append(Token("text", "", 0, content=f"[image: {token.content}] ({token.attrs['src']})"))
        else:
            kept.append(token)
    return kept
