"""Marks text as data."""

import hashlib
import re


def fenced(name: str, text: str) -> str:
    """`text` between tags that it cannot close: if it holds the tag, the tag gains a hash of the text."""
    if re.search(rf"<[\s/]*{re.escape(name)}", text, re.IGNORECASE):
        name = f"{name}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}"
    return f"<{name}>\n{text}\n</{name}>"


def without_tags(name: str, text: str) -> str:
    """`text` less any tag that `fenced` may have written for `name`."""
    return re.sub(rf"</?{re.escape(name)}(?:-[0-9a-f]+)?>", "", text)


def code_block(language: str, text: str) -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{ticks}{language}\n{text}\n{ticks}"


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def bullets(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {item}" for item in items)]) if items else ""


def unlinked(text: str) -> str:
    """For data or a model's words in a chat message, which must not be drawn as a link, an image or a tag."""
    return re.sub(r"<(?=[A-Za-z/!])|(?<=\])[(\[:]", r" \g<0> ", text)
