import docx
import pytest

from redraft.files import read_text
from redraft.pages.word import write_docx

CHECK = ["factcheck", "--source", "source.txt", "--draft", "draft.md", "--critic", "none", "--max-iterations", 1]


@pytest.mark.parametrize("name", ["out.md", "out.DOCX"])
@pytest.mark.parametrize(("year", "code"), [(1932, 0), (1923, 1)])
def test_an_export_holds_the_output_and_its_evidence_and_says_when_it_is_unverified(
    redraft, tmp_path, name, year, code
):
    (tmp_path / "source.txt").write_text("It opened in 1932.")
    (tmp_path / "draft.md").write_text(f"It opened in {year}.")
    assert redraft(*CHECK, "--export", name).code == code
    text = read_text(name)
    assert ("This is unverified" in text.splitlines()[0]) == ("unverified" in text) == bool(code)
    assert f"It opened in {year}. | {'unsupported' if code else 'not judged'}" in text
    assert "With no critic" in text
    if name.endswith("DOCX"):
        assert ("unverified" in docx.Document(name).sections[0].footer.paragraphs[0].text) == bool(code)


def test_copy_is_exported_with_its_rules(redraft, tmp_path):
    (tmp_path / "copy.md").write_text("A cure.")
    options = ["--draft", "copy.md", "--banned", "cure", "--critic", "none", "--max-iterations", 1]
    redraft("marketing", "An advert.", *options, "--export", "out.docx")
    assert 'banned: cure | failed (code) | It uses the banned term "cure". "cure"' in read_text("out.docx")


def test_markdown_becomes_words_own_styles(tmp_path):
    markdown = "# Terms\n\nPay **now**.\n\n- One\n  - Two\n\n4. Four\n7. Seven\n\n| A | B |\n|---|---|\n| 1 | |"
    write_docx([markdown], tmp_path / "out.docx")
    document = docx.Document(tmp_path / "out.docx")
    assert [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs if paragraph.text] == [
        ("Heading 1", "Terms"),
        ("Normal", "Pay now."),
        ("List Bullet", "One"),
        ("List Bullet", "Two"),
        ("Normal", "4.\tFour"),
        ("Normal", "7.\tSeven"),
    ]
    assert [run.text for run in document.paragraphs[1].runs if run.bold] == ["now"]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [["A", "B"], ["1", ""]]


def test_a_control_character_or_an_open_fence_spoils_nothing(tmp_path):
    write_docx(["a\x1b\ud800 &#x202e;\n```", "## Notes"], tmp_path / "out.docx")
    paragraphs = docx.Document(tmp_path / "out.docx").paragraphs
    assert (paragraphs[0].text, paragraphs[-1].style.name) == (r"a\x1b\ud800 \u202e", "Heading 2")
