import json

import pytest

from redraft import InputError, create_marketing_graph
from redraft.testing import ScriptedModel, verdict

TEXTS = ["Sleep cool on Drift.", "Try Drift at home.", "Drift ships free."]
DISCLAIMERS = {"en": "Terms apply.", "de": "Es gelten die AGB."}


def check(draft, critic=None, **inputs):
    graph = create_marketing_graph(ScriptedModel(["unused"]), critic=critic, max_iterations=1)
    return graph.invoke({"task": "An advert.", "draft": draft, **inputs})["reflection"]


def issues(report):
    assert (report["status"] == "verified") == (not report["findings"])
    return [finding["issue"] for finding in report["findings"]]


@pytest.mark.parametrize(
    "form", ["{n}. {text}", "- {text}", "## Variant {n}\n\n{text}\n", "**Option {n}:** {text}", "{text}\n\n---\n"]
)
def test_variants_are_read_however_they_are_set_apart_and_a_limit_is_for_each(form):
    draft = "\n".join(form.format(n=n, text=text) for n, text in enumerate(TEXTS, 1))
    report = check(draft, variants=3, max_words=4)
    assert (issues(report), [variant["text"] for variant in report["details"]["variants"]]) == ([], TEXTS)


def test_each_variant_needs_the_required_text():
    report = check("1. Sleep cool. Terms apply.\n2. Try Drift.\n3. It ships.", variants=3, required=["Terms apply."])
    assert issues(report) == [f'Variant {n}: The required text "Terms apply." is missing.' for n in (2, 3)]
    assert report["details"]["audit"][0]["issue"] == " ".join(issues(report))


@pytest.mark.parametrize(
    ("draft", "issue"),
    [
        ("1. Sleep.", "It has 1 variant, not 2."),
        ("Sleep.", "It has 1 variant, not 2."),
        ("## Variant 1\n- Cool\n- Soft", "It has 1 variant, not 2."),
        ("1. Sleep well.\n2. **Sleep** well.", "Variant 2 is the same as Variant 1."),
        ("## Variant 1\n## Variant 2\nSleep.", "Variant 1 is empty."),
        ("# A cure\n1. Sleep.\n2. Rest.", 'The title: It uses the banned term "cure".'),
    ],
)
def test_variants_that_are_missing_or_alike_block(draft, issue):
    assert issues(check(draft, variants=2, banned=["cure"])) == [issue]


@pytest.mark.parametrize(
    ("draft", "found"),
    [
        ("Subject: Sleep cool\n\nBody: Try it.\nAt home.", []),
        ("**Subject:** **Sleep** cool\n**Body**: Try it.", []),
        ("## Subject\nCafe\u0301 is in\n## Body\nTry it.", []),
        ("Subject: Sleep cool!\nBody: Try it.", ["The subject has 11 characters; the most allowed is 10."]),
        ("Subject: Sleep", ["The body is missing."]),
        ("Subject: A\nSubject: B\nBody: C", ["The subject is given more than once."]),
    ],
)
def test_code_counts_the_characters_of_each_field(draft, found):
    assert issues(check(draft, fields={"subject": 10, "body": None})) == found


def test_a_lone_field_needs_no_label():
    report = check("Northwind Drift, delivered free to your door", fields={"headline": 30})
    assert issues(report) == ["The headline has 44 characters; the most allowed is 30."]


def test_the_critic_rules_on_text_outside_the_fields():
    draft = "Variant 1: Playful\nHeadline: Nap on\n\nVariant 2: Calm\nHeadline: Rest"
    inputs = {"variants": 2, "fields": {"headline": 6}}
    assert [finding["suspicion"] for finding in check(draft, **inputs)["findings"]] == [True, True]
    assert check(draft, ScriptedModel([verdict()]), **inputs)["status"] == "verified"


def test_a_banned_word_may_appear_only_in_an_allowed_phrase():
    inputs = {"banned": ["best"], "allowed": ["Best regards"]}
    assert not issues(check("Drift is here.\n\nBest regards,\nThe team", **inputs))
    assert issues(check("The best bed.\n\nBest regards", **inputs)) == ['It uses the banned term "best".']


@pytest.mark.parametrize(("language", "passes"), [("de", True), ("DE-at", True), ("en", False)])
def test_the_language_chooses_the_disclaimer(language, passes):
    report = check("Schlaf gut. Es gelten die AGB.", disclaimers=DISCLAIMERS, language=language)
    assert (report["status"] == "verified") is passes


def test_with_no_language_the_critic_rules_on_whether_the_disclaimer_fits():
    report = check("Schlaf gut. Terms apply.", ScriptedModel([verdict("It is English.")]), disclaimers=DISCLAIMERS)
    assert issues(report) == ["language: It is English."]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"disclaimers": DISCLAIMERS, "language": "fr"}, "no disclaimer for 'fr'"),
        ({"disclaimers": DISCLAIMERS}, "Give the language"),
        ({"fields": {"headline": 5}, "required": ["Terms apply."]}, "fits in no field"),
        ({"fields": {"": 5}}, "no name"),
        ({"banned": ["best"], "allowed": ["Best"]}, "both banned and allowed"),
    ],
)
def test_a_brief_that_cannot_be_met_is_refused(inputs, cause):
    with pytest.raises(InputError, match=cause):
        check("Sleep.", **inputs)


def test_fields_are_given_as_options_or_in_a_cell(redraft, tmp_path):
    options = ["--critic", "none", "--max-iterations", 1, "--json"]
    (tmp_path / "copy.txt").write_text("Subject: Sleep cool\nBody: Terms apply.")
    fields = ["--field", "subject=9", "--field", "body", "--disclaimer", "en=Terms apply."]
    single = redraft("marketing", "An email.", "--draft", "copy.txt", *fields, *options)
    (tmp_path / "rows.csv").write_text('task,draft,fields\nAn email.,"Subject: Sleep cool\nBody: Hi","subject=9, body"')
    for result in (single, redraft("marketing", "--batch", "rows.csv", *options)):
        assert issues(json.loads(result.out)) == ["The subject has 10 characters; the most allowed is 9."]
    assert "subject=40" in redraft("marketing", "An email.", "--field", "subject=many").err
