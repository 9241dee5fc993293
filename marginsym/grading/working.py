"""Whether a right answer is worked out, or only restates the question as an integral or an equation."""

from __future__ import annotations

from collections.abc import Collection

from sympy import Abs, Basic, ConditionSet, Contains, Expr, Integral, Mod, Sum, Symbol
from sympy.core.relational import Relational

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.integrals.quadratic_forms.law import QuadraticLaw
from marginsym.grading.answers import Answer
from marginsym.grading.task import Task, is_a_set, symbols_in


def is_worked_out(answer: Answer, task: Task) -> bool:
    """No more is asked of an answer than of our own."""
    given, right = answer.value, task.right
    if not (isinstance(given, Basic) and isinstance(right, Basic)) or _is_open(right, task.features):
        return True
    variables = task.features or symbols_of(given) - symbols_in(right)
    return not (answer.is_unworked or _is_open(given, variables if is_a_set(right) else ()))


def _is_open(value: Basic, variables: Collection[Symbol]) -> bool:
    if value.has(Integral, Sum, Root, Inverse, QuadraticLaw):
        return True
    if isinstance(value, ConditionSet):
        return _is_open(value.condition, value.bound_symbols)
    if isinstance(value, Relational):
        return involves(value, variables) and not _is_solved(value, variables)
    return not isinstance(value, Contains) and any(_is_open(part, variables) for part in value.args)


def _is_solved(relation: Relational, variables: Collection[Symbol]) -> bool:
    """One side is x, |x − c| or x mod p. An inequality may also bound x², or give the sign of a linear discriminant."""
    side, other = sorted(relation.args, key=lambda side: not involves(side, variables))
    x, *more = symbols_of(side).intersection(variables)
    if more or involves(other, variables):
        # A region in several features is given by its boundary.
        return len(variables) > 1 and not relation.is_Equality
    if isinstance(side, Abs | Mod):
        return _slope(side.args[0], x) in (1, -1)
    is_a_rule = side == x**2 or (other == 0 and _slope(side, x) is not None)
    return side == x or (is_a_rule and not relation.is_Equality)


def _slope(formula: Expr, x: Symbol) -> Expr | None:
    line = linear(formula, x)
    return line and line[1]
