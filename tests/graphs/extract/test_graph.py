import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, field_validator

from redraft import InputError, create_extract_graph
from redraft.testing import ScriptedModel, verdict

SCHEMA = {"type": "object", "properties": {"nights": {"type": "integer"}}, "required": ["nights"]}


class Stay(BaseModel):
    nights: int

    @field_validator("nights")
    @classmethod
    def _short(cls, nights):
        if nights > 9:
            raise ValueError("too long a stay")
        return nights


def test_the_path_of_an_error_drives_the_revision_and_the_critic_sees_the_source():
    model = ScriptedModel(['{"nights": "3"}', 'Fixed:\n```json\n{"nights": 3}\n```', verdict()])
    report = create_extract_graph(model).invoke({"schema": SCHEMA, "source": "Three nights."})["reflection"]
    assert (report["status"], report["output"]) == ("verified", '{"nights": 3}')
    assert "$.nights" in model.requests[1][-1].text
    assert "Three nights." in model.requests[2][-1].text


def test_a_value_that_the_critic_faults_is_never_verified():
    model = ScriptedModel(['{"nights": 4}', verdict("It says three.", blocking=False)])
    graph = create_extract_graph(model, schema=SCHEMA, max_iterations=1)
    assert graph.invoke({"source": "Three nights."})["reflection"]["status"] == "unverified"


def test_a_pydantic_model_brings_its_own_validators():
    graph = create_extract_graph(ScriptedModel(['{"nights": 30}', '{"nights": 3}']), schema=Stay, critic=None)
    report = graph.invoke({"source": "3 nights", "schema": {}})["reflection"]
    assert "$.nights: Value error, too long" in report["iterations"][0]["findings"][0]["issue"]
    assert report["status"] == "verified"
    assert "not judged against the source" in report["warnings"][0]


def test_a_run_with_its_own_schema_is_not_held_to_the_model():
    graph = create_extract_graph(ScriptedModel(["[1]"]), schema=Stay, critic=None)
    report = graph.invoke({"task": "A list.", "schema": {"type": "array", "format": "odd"}})["reflection"]
    assert report["status"] == "verified"
    assert "'odd' is unknown" in report["warnings"][0]


async def test_a_huge_number_survives_the_checkpointer():
    model = ScriptedModel([f'{{"nights": {10**30}}}'])
    graph = create_extract_graph(model, schema=SCHEMA, critic=None, checkpointer=InMemorySaver())
    result = await graph.ainvoke({"source": f"{10**30} nights."}, {"configurable": {"thread_id": "1"}})
    assert result["reflection"]["status"] == "verified"


@pytest.mark.parametrize("inputs", [{"source": "x"}, {"schema": SCHEMA}, {"source": "x", "schema": {"type": "text"}}])
def test_bad_input_costs_no_call(inputs):
    model = ScriptedModel(["{}"])
    with pytest.raises(InputError):
        create_extract_graph(model).invoke(inputs)
    assert not model.requests
