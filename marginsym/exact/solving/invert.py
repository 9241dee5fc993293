"""Solve f(x) = level in closed form, on the monotone branch through a given point.

The function is undone from the outside in. Wherever there is a choice of sign, period or branch, the inner function's
value at the given point makes it. That choice holds as long as f' is not 0 and no *seam* function vanishes. Where x
stands in several places, the rules in `reductions` propose simpler equations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import sympy as sp
from sympy import Expr, LambertW, Pow, S, Symbol, acos, asin, cos, exp, log, oo, pi

from marginsym.exact.algebra.kinds import is_never_zero
from marginsym.exact.algebra.polynomials import DegreeTooHigh
from marginsym.exact.arithmetic import difference, multiplied, quotient, raised
from marginsym.exact.calculus import applied, depends, separate, substitute
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.functions import ONE_TO_ONE
from marginsym.exact.signs.sign import floor_of
from marginsym.exact.solving.formulas import Equation, SamplePoint
from marginsym.exact.solving.reductions import reductions

# Rules can undo one another, so the search for a formula must be bounded.
_MAX_STEPS = 60


class InverseFormula(NamedTuple):
    """The formula for x holds as far from the point as none of the seams vanishes."""

    formula: Expr
    seams: list[Expr]


def invert(f: Expr, x: Symbol, level: Expr, point: Expr) -> InverseFormula | None:
    """None if no closed form is found."""
    try:
        found = _solve(f, level, SamplePoint(x, point), count())
    except DegreeTooHigh:  # as with the powers 49/51 and 100/51, in one generator
        return None
    return found and InverseFormula(tidy(found.formula), [seam for seam in found.seams if not is_never_zero(seam)])


def undoing(node: Expr) -> tuple[Callable[[Expr], Expr], Expr, Expr] | None:
    """If `node` is a one-to-one function of its first argument: its inverse, and the ends of its range."""
    if isinstance(node, LambertW):
        return (lambda y: y * exp(y), *((-S.One, oo) if len(node.args) == 1 else (-oo, -S.One)))
    known = ONE_TO_ONE.get(type(node))
    return None if known is None else (known.inverse, known.low, known.high)


def _solve(f: Expr, y: Expr, at: SamplePoint, steps: Iterator[int]) -> InverseFormula | None:
    """Solve f = y by a depth-first search through simpler equations. `steps` counts them all."""
    if f == at.x:
        return InverseFormula(y, [])
    if next(steps) >= _MAX_STEPS or not depends(f, at.x):
        return None
    for equation in _simpler(f, y, at):
        function, level, seams, change = equation
        if change is not None:
            outer = _solve(function, level, SamplePoint(change.variable, at.value(change.inner)), steps)
            if outer is None:
                continue
            function, level = change.inner, outer.formula
            seams = (*seams, *(substitute(seam, change.variable, change.inner) for seam in outer.seams))
        if (found := _solve(function, level, at, steps)) is not None:
            return InverseFormula(found.formula, [*seams, *found.seams])
    return None


def _simpler(f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """The equations that come of undoing the outermost operation of `f`."""
    if f.is_Add or f.is_Mul:
        constant, rest = separate(f, at.x, f.func)
        if rest.func is f.func and (f.is_Add or constant is S.One):
            yield from reductions(f, y, at)
        else:
            yield Equation(rest, difference(y, constant) if f.is_Add else quotient(y, constant))
    elif f.is_Pow:
        yield _without_the_power(f, shortest(y), at)
    elif (argument := _argument(f, shortest(y), at)) is not None:
        yield Equation(f.args[0], argument)


def _without_the_power(f: Pow, y: Expr, at: SamplePoint) -> Equation:
    """Undo a power, whose base or exponent holds the variable."""
    base, power = f.args
    if not depends(base, at.x):
        return Equation(power, applied(log, y) / log(base))
    if depends(power, at.x):
        return Equation(power * log(base), log(y))
    if power == 2 and isinstance(base, (sp.sin, cos)):
        return Equation(cos(2 * base.args[0]), 2 * y - 1 if isinstance(base, cos) else 1 - 2 * y)
    way = at.sign(base) if power.is_Integer and power != -1 else 1
    return Equation(
        base, multiplied(S(way), raised(shortest(y * way**power if way < 0 else y), quotient(S.One, power)))
    )


def _argument(f: Expr, y: Expr, at: SamplePoint) -> Expr | None:
    """The argument at which a function takes the value `y`."""
    inner = f.args[0]
    if (undo := undoing(f)) is not None:
        return applied(undo[0], y)
    if isinstance(f, sp.cosh):
        return at.sign(inner) * sp.acosh(y)
    if isinstance(f, cos):
        turns = floor_of(at.value(inner) / pi)
        return (turns + 1) * pi - applied(acos, y) if turns % 2 else turns * pi + applied(acos, y)
    if isinstance(f, (sp.sin, sp.tan)):
        turns = floor_of(at.value(inner) / pi + S.Half)
        return turns * pi + (applied(sp.atan, y) if isinstance(f, sp.tan) else (-1) ** turns * applied(asin, y))
    return None
