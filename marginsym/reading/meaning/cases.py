"""Values by cases: `0 if t < 0, 1 otherwise`, or `0, t < 0; 1, t ≥ 0`, or a call of Piecewise."""

from __future__ import annotations

from collections.abc import Callable

from sympy import (
    Basic,
    Piecewise,
    S,
)
from sympy.logic.boolalg import And, Boolean

from marginsym.reading.syntax.trees import (
    Node,
    Unreadable,
    arguments,
    brackets,
    called,
    inside,
    is_condition,
    kind,
    listed,
)


def by_cases(node: Node, value_of: Callable[[Node], Basic], condition_of: Callable[[Node], Boolean]) -> Basic:
    """A Piecewise of formulas or of sets, as `value_of` builds them."""
    if called(node) == "piecewise":
        pairs = arguments(node, 1)
        if wrong := [pair for pair in pairs if brackets(pair) != "()" or len(inside(pair)) != 2]:
            raise Unreadable(wrong[0], "each case of Piecewise is a pair (formula, condition)")
        return piecewise([(value_of(value), condition_of(where)) for value, where in map(inside, pairs)])
    return piecewise([(value_of(value), And(*map(condition_of, where))) for value, where in _rows(node)])


def _rows(node: Node) -> list[tuple[Node, list[Node]]]:
    """Each value, with the conditions that follow it."""
    rows: list[tuple[Node, list[Node]]] = []
    entries = listed(node)[::-1]
    while entries:
        entry = entries.pop()
        if kind(entry) == "row":
            value, word, *rest = entry.children
            rows.append((value, rest[:1] if word.type == "IF" else []))
            if len(rest) == 3 and kind(rest[2]) == "row":
                entries.append(rest[2])
            elif len(rest) == 3:
                rows.append((rest[2], []))
        elif rows and is_condition(entry):
            rows[-1][1].append(entry)
        elif entries and is_condition(entries[-1]):
            rows.append((entry, []))
        else:
            raise Unreadable(node.children[1], "expected one value, not a list; a decimal here needs a point")
    return rows


def piecewise(rows: list[tuple[Basic, Boolean]]) -> Basic:
    """The cases as they stand, without those that never hold. Raises ValueError if none is left."""
    rows = [row for row in rows if row[1] is not S.false]
    if not rows:
        raise ValueError("none of the cases ever holds")
    return rows[0][0] if rows[0][1] is S.true else Piecewise(*rows, evaluate=False)
