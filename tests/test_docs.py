"""Every Python example in the docs runs. The blocks of one page share a namespace."""

import re
import runpy
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_guide_quotes_its_example_truly():
    def lines(text):
        return "\n".join(line.strip() for line in text.strip().splitlines())

    example = lines((ROOT / "examples/refund_reply/refunds.py").read_text())
    quoted = re.findall(r"^```py\n(.*?)^```$", (ROOT / "docs/own-graph.md").read_text(), re.MULTILINE | re.DOTALL)
    assert quoted and [block for block in quoted if lines(block) not in example] == []


def test_the_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert made["PAGE"].read_text(encoding="utf-8") == made["text"](), "Run `make reference`."
