"""Comparisons, membership and the algebra of sets, without SymPy's search for a simpler form."""

from __future__ import annotations

from contextlib import suppress
from typing import TypeAlias

import sympy
from sympy import Basic, Expr, FiniteSet, Interval, ProductSet, Rel, S, Set, Tuple
from sympy.logic.boolalg import And, Boolean, Not, Or

from marginsym.errors import Unsupported
from marginsym.exact.signs.sign import compare
from marginsym.reading.syntax.trees import Node, Unreadable

# A set, or the condition that its points meet.
SetOrCondition: TypeAlias = Set | Boolean
# Sets with up to so many numbers are left to SymPy to merge, whose work grows with their square.
_MAX_MERGED_NUMBERS = 16


def comparison(left: Expr, sign: str, right: Expr) -> Boolean:
    """A comparison of constants is decided where that can be proved, and never by SymPy's floats."""
    if left.is_number and right.is_number:
        with suppress(Unsupported):
            return Rel(compare(left, right), 0, str(sign))
    if left.is_infinite or right.is_infinite:
        return Rel(*(side if side.is_infinite else S.Zero for side in (left, right)), str(sign))
    written = Rel(left, right, str(sign), evaluate=False)
    return written.reversed if left.is_number and not right.is_number else written


def relation(place: Node, point: Basic, container: Set) -> Boolean:
    """That a point lies in a set, in comparisons where that is possible."""
    if isinstance(container, (sympy.Union, sympy.Intersection)):
        return (Or if container.is_Union else And)(*(relation(place, point, part) for part in container.args))
    if isinstance(container, sympy.Complement):
        return And(relation(place, point, container.args[0]), Not(relation(place, point, container.args[1])))
    if isinstance(container, FiniteSet) or container is S.EmptySet:
        return Or(*(And(*(comparison(a, "==", b) for a, b in _paired(place, point, other))) for other in container))
    if isinstance(container, ProductSet):
        return And(*(relation(place, *pair) for pair in _paired(place, point, Tuple(*container.sets))))
    if isinstance(point, Tuple):
        raise Unreadable(place, "the point and the set have different dimensions")
    if isinstance(container, Interval):
        above = comparison(point, ">" if container.left_open else ">=", container.start)
        return And(above, comparison(point, "<" if container.right_open else "<=", container.end))
    return sympy.Contains(point, container, evaluate=False)


def _paired(place: Node, one: Basic, other: Basic) -> list[tuple[Basic, Basic]]:
    """The coordinates of two points, side by side. `place` is where to report unequal dimensions."""
    ones, others = (point.args if isinstance(point, Tuple) else (point,) for point in (one, other))
    if len(ones) != len(others):
        raise Unreadable(place, "the point and the set have different dimensions")
    return list(zip(ones, others, strict=True))


def combined(place: Node, operation: str, operands: list[SetOrCondition]) -> SetOrCondition:
    """A union, intersection or complement. It is a condition if any of its operands is one."""
    conditions = [operand for operand in operands if not isinstance(operand, Set)]
    if not conditions:
        # SymPy compares all pairs, orders irrational ends by floats, and may search an infinite family for ever.
        values = [atom for operand in operands for atom in operand.atoms(Expr)]
        is_plain = len(values) <= _MAX_MERGED_NUMBERS and all(value.is_Number for value in values)
        return getattr(sympy, operation.title())(*operands, evaluate=is_plain)
    if len(conditions) < len(operands):
        variables = list(And(*conditions).free_symbols)
        if len(variables) != 1:
            raise Unreadable(place, "write all of these sets as conditions, or none")
        operands = [relation(place, variables[0], part) if isinstance(part, Set) else part for part in operands]
    if operation == "complement":
        return And(operands[0], Not(operands[1]))
    return (Or if operation == "union" else And)(*operands)
