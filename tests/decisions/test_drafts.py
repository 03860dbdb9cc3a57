from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.decisions.drafts import split_reply
from redraft.graphs.code.solutions import solution_in
from redraft.prompts.fence import code_block

CODE = "def area(r):\n    return 3 * r * r"
python = partial(split_reply, language="python", choose=partial(solution_in, request="Write area(r)."))
prose = partial(split_reply, language=None, choose=max)


@pytest.mark.parametrize(
    "reply",
    [
        CODE,
        f"{CODE}\n```",
        f"Sure! Here it is:\n\n{CODE}\n\nThis uses `r` twice.",
        f"Here:\n```python\n{CODE}",
        f"Here: ```py\n{CODE}```\nDone.",
        f"```\n{CODE}\n```",
        f"```python {CODE}\n```",
        f"~~~Python title=x\r\n{CODE}\r\n~~~\r\n",
        "1. Write it:\n   ```python\n   def area(r):\n       return 3 * r * r\n   ```",
        f"```bash\npip install x\n```\n```python\n{CODE}\n```\n```text\n12\n```",
        f"```python\n{CODE}\n```\nUse it:\n```python\nr = area(2)\nprint(r)\n```",
        f"```python\n{CODE}\n```\nTest:\n```python\ndef test_area():\n    assert area(1) == 3\n```",
        f"Before:\n```python\ndef area(r):\n    return r\n```\nAfter:\n```python\n{CODE}\n```",
        f"```python\n{CODE}\n```\n```python\ndef main():\n    print(area(2))\n```",
    ],
)
def test_the_solution_is_found(reply):
    assert python(reply).draft == CODE


def test_a_solution_in_several_blocks_is_joined():
    blocks = ["import math", "def square(x):\n    return x * x", "def area(r):\n    return math.pi * square(r)"]
    assert python("\nThen:\n".join(code_block("python", block) for block in blocks)).draft == "\n\n\n".join(blocks)


def test_a_fence_in_a_docstring_stays_in_the_code():
    code = 'def area(r):\n    """Use:\n    ```python\n    area(1)\n    ```\n    """\n    return r'
    assert python(f"```python\n{code}\n```").draft == code
    assert python(code).draft == code


def test_broken_code_is_left_whole_for_the_syntax_check():
    assert python("X = 1\ndef area(r:\n    return r").draft == "X = 1\ndef area(r:\n    return r"


@pytest.mark.parametrize(
    "tail",
    ["<changes>Shorter.</changes>", "<changes>Shorter.", "---\n**Changes made:**\nShorter.", "Changes: Shorter."],
)
def test_what_a_revision_says_it_changed_is_not_part_of_it(tail):
    parts = prose(f"The text.\n\n{tail}", previous="Old text.")
    assert (parts.draft, "Shorter." in parts.notes) == ("The text.", True)


@pytest.mark.parametrize("text", ["Release 2\n\nChanges:\n- Faster.", "Use <changes>a</changes> in the XML."])
def test_a_work_that_is_itself_about_changes_stays_whole(text):
    assert prose(text).draft == prose(text, previous=text).draft == text


def test_prose_keeps_the_blocks_inside_it():
    text = "```sh\nls\n```\nThen:\n```sh\npwd\n```"
    assert prose(text).draft == text


fragments = st.lists(st.sampled_from(["```", "~~~", "python", "\n", " ", "    ", "x", "<changes>", "`", "!"])).map(
    "".join
)


@given(fragments)
def test_no_reply_crashes_the_reader_or_loses_its_words(reply):
    for parts in (python(reply, previous=""), prose(reply, previous="")):
        assert reply.count("!") <= (parts.draft + parts.notes).count("!")


MARKS = ["```", "```python", "~~~", "\n", "\n", "\r\n", " ", '"""', "<changes>", "</changes>", "<dispute>", "Changes:"]


@given(st.lists(st.sampled_from(MARKS) | st.text(max_size=3), max_size=20).map("".join), st.none() | st.text())
def test_no_text_crashes_the_reader_and_a_draft_holds_only_what_the_reply_did(reply, previous):
    for parts in (python(reply, previous=previous), prose(reply, previous=previous)):
        assert set(parts.draft) <= {*reply, "\n"}


@given(fragments.filter(str.strip))
def test_whatever_is_fenced_comes_back(text):
    text = text.strip("\n").rstrip()
    assert split_reply(code_block("sql", text), "sql", max).draft == text
