"""The examples of the loop and of embedding it. Each other graph's example is tested with that graph."""

from langchain_core.messages import AIMessage

from examples import agent_middleware, factorial, guarded_step, subgraph
from redraft.testing import ScriptedModel, verdict

FACTORIAL = '''```python
def factorial(n):
    """The product of 1 to n."""
    if n < 0:
        raise ValueError("n is negative")
    return 1 if n == 0 else n * factorial(n - 1)
```'''


def test_all_three_faults_of_the_factorial_are_found_and_mended(capsys):
    assert factorial.main(ScriptedModel([FACTORIAL]))["best_iteration"] == 2
    faults = capsys.readouterr().out.partition("\n\n")[0]
    assert all(fault in faults for fault in ("expected 120, got 24", "ValueError", "no docstring"))


def test_the_subgraph_adds_one_message():
    messages = subgraph.main(ScriptedModel(["word " * 30, "The sea rises and falls."]))
    assert [message.text for message in messages[1:]] == ["The sea rises and falls."]


def test_the_guarded_step_publishes_only_what_is_verified():
    assert guarded_step.main(ScriptedModel(["word " * 9, "Fold it and go"]))["published"]
    assert not guarded_step.main(ScriptedModel(["word " * 9]))["published"]


def test_the_middleware_corrects_an_answer_that_ignores_the_tool():
    call = AIMessage("", tool_calls=[{"name": "stock", "args": {"item": "kettle"}, "id": "1"}])
    state = agent_middleware.main(ScriptedModel([call, "Yes.", verdict("Only 14."), "No, only 14.", verdict()]))
    assert (state["messages"][-1].text, state["reflection"]["status"]) == ("No, only 14.", "verified")
