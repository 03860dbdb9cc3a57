import pytest

from redraft.graphs.launch import read, read_each


def test_several_sources_are_all_read_each_under_its_name(tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.html"]
    paths[0].write_text("One.\n")
    paths[1].write_text("<p>Two.</p>")
    assert read(paths) == "# a.txt\n\nOne.\n\n# b.html\n\nTwo."
    assert read(paths[:1] * 2) == "One.\n"


def test_sources_with_one_name_are_told_apart_by_their_paths(tmp_path):
    paths = [tmp_path / folder / "terms.txt" for folder in ("old", "new")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(path.parent.name)
    assert read_each(paths) == {str(paths[0]): "old", str(paths[1]): "new"}


@pytest.mark.parametrize(
    "command", [["reflect", "Go."], ["summary"], ["factcheck", "Go."], ["extract", "--schema", "s.json"]]
)
def test_every_source_reaches_the_model_under_its_name(redraft, provider, tmp_path, command):
    for name, text in {
        "a.txt": "Ada pays.",
        "b.html": "<p>Bo <b>sings</b>.</p>",
        "s.json": '{"type": "array"}',
    }.items():
        (tmp_path / name).write_text(text)
    redraft(*command, "--source", "a.txt", "--source", "b.html", "--max-iterations", 1)
    assert all(words in str(provider.requests[0]) for words in ("a.txt", "Ada pays.", "b.html", "Bo sings."))
