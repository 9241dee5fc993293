"""The values of typed integrals and sums. Each is proved to converge, which the integrator takes for granted."""

from __future__ import annotations

from contextlib import suppress

from sympy import Add, Basic, Dummy, Expr, Integral, S, Sum, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.integrals import integral_between, integrate, summation
from marginsym.exact.integrals.convergence import converges
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.exact.solving.pieces import Undefined, is_entire, pieces, value_at
from marginsym.reading.arithmetic import MAX_TERMS


def is_unworked(node: Basic) -> bool:
    """SymPy's own `Integral` or `Sum`. Our subclasses are exact values already."""
    return type(node) in (Integral, Sum)


def worked_out(node: Integral | Sum) -> Expr:
    """The exact value, for all current values of the parameters.

    >>> from sympy import exp, oo
    >>> worked_out(Integral(abs(x - 1), (x, 0, 3))), worked_out(Sum(exp(-x), (x, 0, oo))).equals(1/(1 - exp(-1)))
    (5/2, True)
    """
    value = node.function.replace(is_unworked, worked_out)
    for limits in node.limits:
        if len(limits) != 3:
            raise Unsupported(f"{brief(node)} needs both its limits")
        # What the variable assumes of itself would be wrong between the terms of a sum.
        x = Dummy(limits[0].name)
        value = substitute(value, limits[0], x)
        value = (_integral if isinstance(node, Integral) else _sum)(value, x, *limits[1:])
    return value


def _integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    if (symbols_of(low) or symbols_of(high)) and is_entire(f) and not (is_infinite(low) or is_infinite(high)):
        # The order of the limits need not be known, so they may hold t or an outer variable.
        with suppress(Unsupported):
            if not (found := integral_between(f, x, -S.Infinity, S.Infinity, low, high)).has(Integral):
                return found
    if (order := compare(high, low)) <= 0:
        return -_integral(f, x, high, low) if order else S.Zero
    parts = [piece for piece in pieces(f, x, low, high) if piece.value != 0]
    for a, b, value in parts:
        _prove_convergence(value, x, a, 1)
        _prove_convergence(value, x, b, -1)
    return Add(*(integrate(value, x, a, b) for a, b, value in parts))


def _sum(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr:
    if low.is_Integer and high.is_Integer and -1 <= high - low < MAX_TERMS:
        return Add(*(value_at(f, j, S(index)) for index in range(low, high + 1)))
    if not (low.is_Integer and high is S.Infinity):
        raise Unsupported(f"a sum must run upwards from an integer, to ∞ or within the limit of {MAX_TERMS} terms")
    with suppress(Undefined):
        first, *others = pieces(f, j, low - S.Half, high)
        if not others:
            _prove_convergence(first.value, j, high, -1)
            return summation(first.value, j, low, high)
    raise Unsupported(f"the terms of an infinite sum must be one smooth function of {j.name}")


def _prove_convergence(f: Expr, x: Symbol, end: Expr, side: int) -> None:
    if (is_infinite(end) or not is_entire(f)) and not converges(f, x, end, side):
        raise Unsupported(f"it is not seen to converge at {x.name} = {end}")
