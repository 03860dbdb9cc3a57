import json

import pytest

from redraft import InputError
from redraft.checks import patterns
from redraft.graphs.extract import strict_json, validator
from redraft.graphs.extract.checks import schema_checks


def result(schema, value):
    validator.vet(schema)
    return schema_checks(schema)[1].run(json.dumps(value))


def issues(schema, value):
    return [finding.issue for finding in result(schema, value).findings]


@pytest.mark.parametrize(
    "text", ["[NaN]", "-Infinity", "1e999", '{"a": {"b": 1, "b": 2}}', "{} {}", "{'a': 1}", '"\\ud800"', "[" * 9999]
)
def test_only_strict_json_is_json(text):
    assert "not valid JSON" in schema_checks({})[0].run(text).issue


@pytest.mark.parametrize(
    ("blocks", "chosen"),
    [
        (['Here: {"a": 1}. Enjoy.'], '{"a": 1}'),
        (['{"a": 1}', '{"type": "object"}', "..."], '{"a": 1}'),
        (['[{"a": 1}, {"b"'], '[{"a": 1}, {"b"'),
        (['"a": {"b": 1}'], '"a": {"b": 1}'),
    ],
)
def test_the_data_is_found_but_never_a_part_of_it(blocks, chosen):
    assert strict_json.among(blocks, {"type": "object"}) == chosen


def test_each_error_has_its_path():
    item = {"properties": {"unit price": {"anyOf": [{"type": "number", "minimum": 0}, {"type": "null"}]}}}
    schema = {"properties": {"lines": {"items": {"$ref": "#/$defs/i"}}}, "required": ["id"], "$defs": {"i": item}}
    assert issues(schema, {"lines": [{}, {"unit price": -1}]}) == [
        '$.lines[1]["unit price"]: -1 is less than the minimum of 0',
        "$: 'id' is a required property",
    ]


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"format": "date"}, "2024-02-29", "2023-02-29"),
        ({"format": "date-time"}, "2024-02-29T10:00:00Z", "tomorrow"),
        ({"format": "email"}, "a.b@example.org", "ask @ desk"),
        ({"format": "uri"}, "urn:a:b", "not one"),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"pattern": r"^\d{2}$"}, "12", "12\n"),
        ({"pattern": r"^\d[$]\p{L}$"}, "1$é", "١$é"),
        ({"patternProperties": {"^x": {"type": "null"}}}, {"x.": None, "y": 1}, {"x": 1}),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"x1": 1}, {"y": 1}),
        ({"$schema": "https://json-schema.org/draft-07/schema#", "items": [{"type": "null"}]}, [None, 1], [1]),
        ({"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"properties": {"$ref": {"const": {"$ref": "elsewhere"}}}}, {}, {"$ref": 1}),
    ],
)
def test_keywords_mean_what_the_standard_says(schema, good, bad):
    assert not issues(schema, good)
    assert issues(schema, bad)


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"type": "text"}, r"\$\.type"),
        ({"name": "string"}, "accept anything"),
        ({"pattern": "("}, "not a regular expression"),
        ({"$ref": "#/$defs/gone"}, "not in the schema"),
        ({"$ref": "#"}, "never reaches"),
        ({"$ref": "#/parts/a", "parts": {"a": {"type": "text"}}}, "not valid"),
        ({"$ref": "#/parts/a", "parts": {"a": {"$ref": "other.json"}}}, "none is fetched"),
    ],
)
def test_a_schema_that_cannot_work_is_refused(schema, cause):
    with pytest.raises(InputError, match=cause):
        validator.vet(schema)


def test_a_reference_to_a_real_file_is_not_followed(tmp_path):
    (file := tmp_path / "other.json").write_text('{"type": "string"}')
    with pytest.raises(InputError, match="none is fetched"):
        validator.vet({"$ref": file.as_uri()})
    with pytest.raises(InputError, match="none is fetched"):
        list(validator.errors_in("x", {"$ref": file.as_uri()}, formats=True))


SLOW, LONG = "(a|aa)+$", "a" * 80 + "b"
DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"$schema": "https://json-schema.org/draft/2020-12/schema", "pattern": SLOW, "items": {"$ref": "#"}}, [LONG]),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {LONG: 1}),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING}, 1),
    ],
)
def test_no_schema_runs_for_ever(schema, value, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    monkeypatch.setattr(validator, "SECONDS", 0.2)
    with pytest.raises(TimeoutError):
        issues(schema, value)
