"""A first draft with three faults: an off-by-one, no docstring and no ValueError. The loop mends it."""

import ast

from redraft import create_code_graph

TASK = "Write factorial(n), with a docstring. It raises ValueError if n is negative."
DRAFT = """\
def factorial(n):
    result = 1
    for i in range(1, n):
        result *= i
    return result
"""
TESTS = """\
assert factorial(0) == 1
assert factorial(5) == 120
with pytest.raises(ValueError):
    factorial(-1)
"""


def documented(draft):
    functions = [node for node in ast.parse(draft).body if isinstance(node, ast.FunctionDef)]
    bare = [function.name for function in functions if not ast.get_docstring(function)]
    return f"{', '.join(bare)} has no docstring." if bare else None


def main(model=None):
    graph = create_code_graph(model, tests=TESTS, checks=[documented], critic=None)
    report = graph.invoke({"task": TASK, "draft": DRAFT})["reflection"]
    for finding in report["iterations"][0]["findings"]:
        print("-", finding["issue"])
    print(f"\n{report['output']}\n\n{report['status']}: {report['stop_reason']}")
    return report


if __name__ == "__main__":
    main()
