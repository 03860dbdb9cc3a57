"""Fills a template. Escaping is on for every value, and the page's policy allows its own stylesheet alone."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from redraft.pages import markdown, tables


def render(name: str, **values: Any) -> str:
    page = _environment().get_template(f"{name}.html").render(**values)
    return markdown.spelled_out(page)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("redraft.pages"), PackageLoader("redraft", "graphs")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = files("redraft.pages").joinpath("templates", "style.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    environment.globals |= {"style": Markup(style), "policy": policy}
    environment.filters |= {"percent": tables.percent, "dollars": tables.dollars, "words": tables.words}
    environment.filters["grouped"] = "{:,.0f}".format
    environment.filters |= {"markdown": markdown.to_html, "inline": markdown.inline_html, "unwrapped": _unwrapped}
    return environment


def _unwrapped(text: str) -> str:
    """Without the line breaks that a PDF's page put inside sentences."""
    lines = (" ".join(line.split()) for line in text.splitlines() if line.strip())
    return re.sub(r"(?<=[^\n]{60}[^\n.:;])\n(?!\(?\w{1,4}[.)] )(?![^\n]* \| )", " ", "\n".join(lines))
