import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from redraft.graphs.code.project.edits import BadEdit, diff_of, patched
from redraft.graphs.code.project.omissions import omissions

FILES = {"a.py": "x = 1\ny = 2\ny = 2\n", "my notes/b.md": "one\ntwo", "new.py": None}


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


@pytest.mark.parametrize(
    "edits",
    [
        f"*** a.py\n{block('x = 1', 'x = 3')}",
        f"a.py\n{block('x = 1  ', 'x = 3')}\nThat is all.",
        block("x = 1", "x = 3"),
        "*** ./a.py\nx = 3\ny = 2\ny = 2",
        "--- a/a.py\n+++ b/a.py\n@@ -7,9 +7,9 @@\n-x = 1\n+x = 3\n y = 2",
    ],
)
def test_each_form_of_an_edit_gives_the_same_change(edits):
    assert patched(diff_of(edits, FILES), FILES) == {"a.py": "x = 3\ny = 2\ny = 2\n"}


def test_one_reply_changes_and_creates_several_files():
    diff = diff_of(f"*** my notes/b.md\n{block('two', '2')}\n{block('one', '1')}\n*** new.py\nz = 0", FILES)
    assert patched(diff, FILES) == {"my notes/b.md": "1\n2", "new.py": "z = 0\n"}


def test_a_byte_order_mark_and_each_line_end_are_kept():
    files = {"a": "\ufeffone\r\ntwo\nthree\r\nfour\r\n"}
    assert patched(diff_of("1\ntwo\nthree\n4", files), files) == {"a": "\ufeff1\r\ntwo\nthree\r\n4\r\n"}


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (f"*** a.py\n{block('y = 2', 'y = 3')}", "stand 2 times"),
        (f"*** a.py\n{block('x = 9', 'x = 3')}", "are not in a.py"),
        (f"*** a.py\n{block('x = 1', 'x = 3')}\n<<<<<<< SEARCH\ny = 2\n=======", "not complete"),
        ("*** tests/test_a.py\npass", "not one of the files"),
        ("x = 3", "which file"),
        ("*** a.py\n", "no text"),
        (f"*** a.py\n{FILES['a.py']}", "change nothing"),
    ],
)
def test_an_edit_that_cannot_be_applied_says_why(edits, message):
    with pytest.raises(BadEdit, match=message):
        diff_of(edits, FILES)


@pytest.mark.parametrize(
    "diff",
    [
        "--- /dev/null\n+++ b/conftest.py\n@@ -0,0 +1 @@\n+pass\n",
        "--- /dev/null\n+++ b/../outside.py\n@@ -0,0 +1 @@\n+pass\n",
        "--- a/a.py\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-x = 1\n-y = 2\n-y = 2\n",
        "diff --git a/new.py b/new.py\nnew file mode 120000\n--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+a.py\n",
        "diff --git a/a.py b/new.py\nrename from a.py\nrename to new.py\n",
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 9\n+x = 3\n",
    ],
)
def test_a_given_diff_may_only_change_the_text_of_the_named_files(diff):
    with pytest.raises(BadEdit):
        patched(diff, FILES)


lines = st.lists(st.sampled_from(["a", "b", " ", "-- a", "++ b", "@@", "\\", "\f", "é", "```"]), min_size=1, max_size=8)


@settings(max_examples=40)
@given(lines, lines, st.sampled_from(["\n", "\r\n"]))
def test_git_takes_every_diff_and_gives_the_text_that_was_meant(old, new, end):
    assume(old != new and "".join(new).strip())
    files = {"a.txt": end.join([*old, ""])}
    assert patched(diff_of("\n".join(["*** a.txt", *new]), files), files) == {"a.txt": end.join([*new, ""])}


MODULE = "def one():\n    return _helper()\n\ndef _helper():\n    return 1\n\ndef two():\n    return 2\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "doubted"),
    [
        ("a.py", MODULE, MODULE.replace("return 2", "..."), True),
        ("a.py", MODULE, MODULE.partition("def two")[0], True),
        ("a.py", MODULE, MODULE.replace("return 2", "return ("), True),
        ("a.js", "a();\nb();\n", "a(1);\n// ... as it was\n", True),
        ("a.js", "a();\n" * 50, "a(1);\n", True),
        ("a.py", MODULE, "from b import two\n\ndef one():\n    return 1\n", False),
        ("a.js", "// ...\na();\n", "// ...\nb();\n", False),
    ],
)
def test_a_part_that_goes_missing_is_a_suspicion(path, before, after, doubted):
    assert [finding.suspicion for finding in omissions(path, before, after)] == [True] * doubted
