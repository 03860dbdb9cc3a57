import pytest

from redraft.errors import InputError
from redraft.files import read_text

STYLE = "<style>.old, #gone {text-decoration: line-through} @media print {.nav {display: none}}</style>"


@pytest.fixture
def read(tmp_path):
    def read(markup, name="page.html", **options):
        (tmp_path / name).write_text(markup, encoding="utf-8")
        return read_text(tmp_path / name, **options).strip()

    return read


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<div style="width:100%">Up\n 4&nbsp;%<script>x = 9</script><!-- 7 --></div>', "Up 4\xa0%"),
        ("<h2>Fees</h2><p>One<br>Two<p>Café", "## Fees\n\nOne\nTwo\n\nCafé"),
        ('<s>$5</s><del>$6</del><b hidden>$7</b><i style="DISPLAY: none">$8</i>$4', "$4"),
        (STYLE + '<b class="a old">$5</b><b id=gone>$6</b><b class=nav>$4</b>', "$4"),
        ('<div style="font-size:0"><p style="font-size:14px">Seen</p></div>', "Seen"),
        ("$500<sup>2</sup> on the 1<sup>st</sup>", "$500^2 on the 1st"),
        ("<ol start=4><li>Pay<li>Ship</ol><ul><li>Note</ul>", "4. Pay\n5. Ship\n\n- Note"),
        ("<table><tr><td rowspan=2>A<td colspan=2>B<tr><td>C<td>D</table>", "A | B | B\nA | C | D"),
        ('Fee<input value="$9"><input type=hidden value=7><select><option>a<option selected>b</select>', "Fee $9 b"),
    ],
)
def test_a_page_gives_its_visible_text(read, markup, text):
    assert read(markup) == text


def test_a_whole_page_is_known_under_any_name_and_markdown_is_left_alone(read):
    assert read("<!-- saved -->\n<!DOCTYPE html><title>T</title><p>Text", "page.txt") == "Text"
    assert read("<p align=center>Logo</p>\n\n# Title", "README.md") == "<p align=center>Logo</p>\n\n# Title"


def test_markup_can_be_kept(read):
    assert read("<p>Text</p>", keep_markup=True) == "<p>Text</p>"


@pytest.mark.parametrize("markup", ["", "<html><body><div id=app></div><script>draw()</script>"])
def test_a_page_that_shows_nothing_is_refused(read, markup):
    with pytest.raises(InputError, match="no visible text"):
        read(markup)


def test_a_piece_of_a_page_is_known_but_markdown_that_opens_with_a_tag_is_not(tmp_path):
    markdown = '<p align="center">Logo</p>\n\nUse `<b>`.\n\n<br>'
    for text, seen in {'<div style="width:100%">Hi</div>': "Hi\n", markdown: markdown}.items():
        (tmp_path / "source.txt").write_text(text)
        assert read_text(tmp_path / "source.txt") == seen
