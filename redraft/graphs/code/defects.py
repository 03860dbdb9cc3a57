"""Slips in Python. Only the one expression is rewritten, so nothing else gives the change away."""

import ast
from collections.abc import Iterator
from itertools import islice

MOST_PLACES = 300

_BOUNDARIES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES = {ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot, ast.Lt: ast.GtE, ast.Gt: ast.LtE}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mod}


def defects(draft: str) -> Iterator[tuple[str, str]]:
    try:
        tree = ast.parse(draft)
    except (SyntaxError, ValueError):
        return
    lines = draft.encode().splitlines(keepends=True)  # The tree counts columns in bytes.
    slips = ((kind, old, new) for node in _working_code(tree) for kind, old, new in _slips(node))
    for kind, old, new in islice(slips, MOST_PLACES):
        assert old.end_lineno and old.end_col_offset
        before = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
        after = lines[old.end_lineno - 1][old.end_col_offset :] + b"".join(lines[old.end_lineno :])
        yield kind, before.decode() + ast.unparse(new) + after.decode()


def _working_code(node: ast.AST) -> Iterator[ast.AST]:
    """Not the annotations, the messages or a demonstration under `__main__`."""
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return
    yield node
    hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
    for child in ast.iter_child_nodes(node):
        if child not in hints and not isinstance(child, ast.JoinedStr | ast.Raise):
            yield from _working_code(child)


def _slips(node: ast.AST) -> Iterator[tuple[str, ast.expr, ast.expr]]:
    match node:
        case ast.Compare(left, [operator], comparators):
            for kind, swaps in (("off_by_one", _BOUNDARIES), ("flipped_condition", _OPPOSITES)):
                if other := swaps.get(type(operator)):
                    yield kind, node, ast.Compare(left, [other()], comparators)
        case ast.Call(ast.Name("range"), [stop] | [_, stop, *_]) if not isinstance(stop, ast.Starred):
            yield "off_by_one", stop, ast.BinOp(stop, ast.Sub(), ast.Constant(1))
        case ast.Constant(int(number)) if not isinstance(number, bool):
            # Small integers are mostly indices and offsets, and larger ones are facts.
            yield "off_by_one" if number < 2 else "changed_number", node, ast.Constant(number + 1)
        case ast.Constant(float(number)):
            yield "changed_number", node, ast.Constant(number * 2 or 1.0)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            yield "wrong_operator", node, ast.BinOp(left, _OPERATORS[type(operator)](), right)
        case ast.BoolOp(ast.And(), [first, *_]):
            yield "dropped_filter", node, first
        case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops) if loops[-1].ifs:
            unfiltered = ast.comprehension(loops[-1].target, loops[-1].iter, [], loops[-1].is_async)
            yield "dropped_filter", node, type(node)(item, [*loops[:-1], unfiltered])
