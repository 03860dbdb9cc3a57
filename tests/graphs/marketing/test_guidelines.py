import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft import InputError
from redraft.graphs.marketing.guidelines import read_guidelines


def rules(text):
    return {rule.id: rule.text for rule in read_guidelines(text).rules}


@pytest.mark.parametrize(
    "text",
    [
        "1. No claims.\n2. Keep {it} $short.",
        "\ufeff1) No claims.\r\n\r\n2) Keep {it} $short.\r\n",
        "(1) No\n    claims.\n(2) Keep {it} $short.",
        "Rule 1: No claims.\nRule 2: Keep {it} $short.",
        "**1.** No claims.\n**2.** Keep {it} $short.",
        "- No claims.\n- Keep {it} $short.",
        "No claims.\nKeep {it} $short.",
        "rules:\n  - No claims.\n  - Keep {it} $short.",
        "rules:\n  1: No claims.\n  2: Keep {it} $short.",
        "- id: 1\n  text: No claims.\n- id: 2\n  text: Keep {it} $short.",
        '{"rules": ["No claims.", "Keep {it} $short."]}',
    ],
)
def test_the_same_rules_come_from_every_format(text):
    assert rules(text) == {"1": "No claims.", "2": "Keep {it} $short."}


def test_rules_keep_their_numbers_headings_and_inner_lists():
    text = "Be kind.\n\n## Legal\n2.1 Never say:\n- best\n- first\n\nL-7: Name the price.\n\n## Voice\n2.1 Be brief."
    assert rules(text) == {
        "2.1": "[Legal] Never say:\n- best\n- first",
        "L-7": "[Legal] Name the price.",
        "2.1 (2)": "[Voice] Be brief.",
        "unnumbered 1": "Be kind.",
    }


@pytest.mark.parametrize("lead", ["Avoid:\n- slang", "1. Avoid:\n1.1. slang"])
def test_a_lead_in_covers_its_own_list_and_no_more(lead):
    assert set(rules(f"{lead}\n2. Name the price.").values()) == {"[Avoid] slang", "Name the price."}


@pytest.mark.parametrize("terms", [" cure, “risk free”.", "\n   - cure\n   - risk free"])
def test_a_numbered_rule_that_lists_banned_terms_goes_to_code(terms):
    assert read_guidelines(f"1. **Banned\xa0words:**{terms}").banned == ["cure", "risk free"]


def test_a_heading_with_nothing_under_it_is_a_rule():
    assert list(rules("## 1. No claims\n## 2. No prices")) == ["1", "2"]


def test_lists_of_terms_in_prose_go_to_code():
    found = read_guidelines(
        '## Banned words\n- cure\n- "risk free"\n- rivals, by name\n\nDisclaimer:\n- “Terms apply.”'
    )
    assert (found.banned, found.required) == (["cure", "risk free"], ["Terms apply."])
    assert [rule.text for rule in found.rules] == ["[Banned words] rivals, by name"]


def test_yaml_sets_limits_and_its_values_stay_text():
    found = read_guidelines(
        "Banned_Terms: [no, 100%]\nrequired: Terms apply.\nmax_words: 40\nbanned_patterns: ['!{2}']\n"
        "tone: warm\nrules:\n- id: 1.10\n  text: Be true.\n  example: no lies\n- Prices: always with tax"
    )
    assert (found.banned, found.required, found.max_words) == (["no", "100%"], ["Terms apply."], 40)
    assert found.banned_patterns == ["!{2}"]
    assert [rule.text for rule in found.rules] == [
        "Be true.\nexample: no lies",
        "[tone] warm",
        "[Prices] always with tax",
    ]
    assert found.rules[0].id == "1.10"


def test_prose_that_looks_like_yaml_is_still_read():
    found = read_guidelines("Acme guide\n\nrules:\n1. Prices: with tax.\n2. Never say we are #1.")
    assert "Never say we are #1." in found.rules[1].text


def test_markdown_front_matter_sets_limits():
    found = read_guidelines("---\nbanned: [cure]\n---\n1. No claims.")
    assert (found.banned, [rule.text for rule in found.rules]) == (["cure"], ["No claims."])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("banned: [cure\nrules: x", "line"),
        ("banned: [a]\nbanned: [b]", "twice"),
        ("rules:\n- Never say we are #1 in anything", "comment"),
        ("max_words: many", "whole number"),
        ("banned:\n- a: b", "list of texts"),
        ("patterns: [x]", "banned_patterns"),
        ("banned: &a [*a]", "YAML"),
        (
            "rules: &a [x,x,x,x,x,x,x,x]\n"
            + "".join(f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in ["ab", "bc", "cd", "de"]),
            "values",
        ),
        ("- Be good.\n" * 201, "201 rules"),
    ],
)
def test_guidelines_that_would_be_misread_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_guidelines(text)


SHAPES = [
    "# {}",
    "## {}",
    "## 3. {}",
    "1. {}.",
    "2.1 A {}",
    "- {}",
    "   - {}:",
    "{}:",
    "{}.",
    "{}",
    "**{}**",
    "({})",
    "\n{}",
]


@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(SHAPES), min_size=1, max_size=10))
def test_no_line_of_prose_is_lost(shapes):
    found = read_guidelines("\n".join(shape.format(f"w{n}") for n, shape in enumerate(shapes))).rules
    assert {word for rule in found for word in re.findall(r"w\d", rule.text)} == {f"w{n}" for n in range(len(shapes))}
    assert len({rule.id for rule in found}) == len(found)


PIECES = [*'\n\n :-#*[]{}",|&?!', "---\n", "rules:", "banned:", "text:", "id:", "max_words:", "Rule 1", "1.", "\n  "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_is_read_or_is_refused_with_a_cause(text):
    with suppress(InputError):
        found = read_guidelines(text).rules
        assert len({rule.id for rule in found}) == len(found)


@pytest.mark.parametrize(
    "terms",
    [
        "Banned words: cure, heal, miracle",
        "## Banned terms\ncure, heal, miracle\n## Tone",
        "## Words to avoid\n- cure\n- heal\n- miracle\n## Tone",
    ],
)
def test_a_list_of_banned_terms_goes_to_code_however_it_is_laid_out(terms):
    guidelines = read_guidelines(f"{terms}\n1. Be kind.")
    assert guidelines.banned == ["cure", "heal", "miracle"]
    assert "cure" not in guidelines.rules[0].text


@pytest.mark.parametrize(
    "listed",
    [
        "Banned terms:\ncure\nmiracle\nrisk free",
        "Banned terms:\n\ncure\n\nmiracle\n\nrisk free",
        "## Words to avoid\ncure,\nmiracle,\nrisk free",
        "Banned terms:\ncure, miracle, risk free",
        "Banned terms: cure, miracle, risk free.",
    ],
)
def test_each_bare_word_under_a_heading_is_banned(listed):
    found = read_guidelines(f"{listed}\n\nTone\n- Be warm.")
    assert found.banned == ["cure", "miracle", "risk free"]
    assert found.rules[-1].text.endswith("Tone] Be warm.")


def test_yaml_gives_allowed_phrases_fields_and_disclaimers():
    found = read_guidelines(
        "allowed: [Best regards]\nfields: {subject: 40, body: }\ndisclaimers: {no: Vilkår gjelder.}"
    )
    assert (found.allowed, found.fields) == (["Best regards"], {"subject": 40, "body": None})
    assert found.disclaimers == {"no": "Vilkår gjelder."}


def test_a_rule_with_only_its_id_is_refused():
    with pytest.raises(InputError, match="has no text"):
        read_guidelines("rules:\n- id: L1")
