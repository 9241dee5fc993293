"""The values of typed integrals, sums and roots. Each is proved to exist, which the engine takes for granted."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Integral, Mul, Rational, S, Sum, Symbol, cos, sin

from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import bound, substitute, symbols_of
from marginsym.exact.integrals import integral_between, integrate, summation
from marginsym.exact.integrals.convergence import converges, has_an_integrable_majorant
from marginsym.exact.integrals.unevaluated import unevaluated_integral
from marginsym.exact.series import leading
from marginsym.exact.signs.identity import without_hidden_rationals
from marginsym.exact.signs.sign import compare, is_infinite, sign, sign_at
from marginsym.exact.solving.monotone import branches
from marginsym.exact.solving.pieces import Undefined, is_entire, pieces, value_at
from marginsym.exact.solving.roots import zeros
from marginsym.reading.arithmetic import MAX_TERMS

# A term must be smooth a little past the first and the last index.
_BESIDE_THE_ENDS = Rational(1, 64)


class Unsolved(Expr):
    """The arguments of a `Root` or, with a level, of an `Inverse`, that is not yet proved to be one."""

    is_commutative = True
    bound_symbols = property(lambda self: [self.args[1]])

    def __new__(cls, function: Expr, x: Symbol, *rest: Expr) -> Expr:
        return Expr.__new__(cls, substitute(function, x, bound(x)), bound(x), *rest)

    @property
    def free_symbols(self) -> set[Basic]:
        function, x, *rest = self.args
        return set((symbols_of(function) - {x}).union(*map(symbols_of, rest)))

    def _sympystr(self, printer: Any) -> str:
        return f"{'Root' if len(self.args) == 4 else 'Inverse'}({', '.join(map(printer._print, self.args))})"


def is_unworked(node: Basic) -> bool:
    """Our subclasses of SymPy's `Integral` and `Sum` are exact values already."""
    return type(node) in (Integral, Sum, Unsolved)


def worked_out(node: Integral | Sum | Unsolved) -> Expr:
    """The exact value, for all current values of the parameters.

    >>> from sympy import Mul, Rational, Sum, cos, sin, exp, oo
    >>> worked_out(Integral(abs(x - 1), (x, 0, 3))), worked_out(Sum(exp(-x), (x, 0, oo))).equals(1/(1 - exp(-1)))
    (5/2, True)
    """
    if isinstance(node, Unsolved):
        return _solution(*(part.replace(is_unworked, worked_out) for part in node.args))
    value = node.function.replace(is_unworked, worked_out)
    for limits in node.limits:
        if len(limits) != 3:
            raise Unsupported(f"{brief(node)} needs both its limits")
        # What the variable assumes of itself would be wrong between the terms of a sum.
        x = Dummy(limits[0].name)
        value = substitute(value, limits[0], x)
        value = (_integral if isinstance(node, Integral) else _sum)(value, x, *limits[1:])
    return value


def _solution(f: Expr, variable: Symbol, low: Expr, high: Expr, level: Expr | None = None) -> Expr:
    """The root of f between the ends or, with a level, its inverse there. Refused unless it is proved unique."""
    x = Dummy(variable.name)
    parts = pieces(substitute(f, variable, x), x, low, high) if compare(low, high) < 0 else []
    if len(parts) != 1:
        raise Unsupported(f"the equation must be smooth in {x.name} on an interval")
    f = parts[0].value
    if level is None:
        found = zeros(f, x, low, high)
        if len(found) != 1:
            raise Unsupported(f"the equation has {len(found)} roots between {brief(low)} and {brief(high)}, not one")
        is_bracketed = isinstance(found[0], Root) and low.is_Rational and high.is_Rational and is_entire(f)
        return Root(f, x, low, high) if is_bracketed and sign_at(f, x, low) * sign_at(f, x, high) < 0 else found[0]
    runs = branches(f, x, low, high)
    if {run.direction for run in runs} not in ({1}, {-1}):
        raise Unsupported(f"{brief(f)} is not strictly monotone between {brief(low)} and {brief(high)}")
    return Inverse(f, x, low, high, level, *map(without_hidden_rationals, (runs[0].start, runs[-1].stop)))


def _integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """The integral of a function that is analytic piece by piece. The limits may be in either order."""
    if (symbols_of(low) or symbols_of(high)) and is_entire(f) and not (is_infinite(low) or is_infinite(high)):
        # The order of the limits need not be known, so they may hold t or an outer variable.
        with suppress(Unsupported):
            if not (found := integral_between(f, x, -S.Infinity, S.Infinity, low, high)).has(Integral):
                return found
    if (order := compare(high, low)) <= 0:
        return -_integral(f, x, high, low) if order else S.Zero
    return Add(*(_analytic_integral(value, x, a, b) for a, b, value in pieces(f, x, low, high) if value != 0))


def _analytic_integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """For low < high, and f analytic between them. Refused unless it is proved to converge."""
    try:
        verdicts = [_converges(f, x, low, 1), _converges(f, x, high, -1)]
    except Unsupported:
        # A wave has no leading term. A finite ball holds a proved bound on the tails.
        whole = unevaluated_integral(f, x, low, high)
        if not symbols_of(whole) and enclose(whole).is_finite():
            return whole
        raise
    if not all(verdicts):
        raise _divergent(x, high if verdicts[0] else low)
    return integrate(f, x, low, high)


def _sum(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr:
    """Term by term if it is short. Otherwise f must be analytic over the range, and the sum proved to converge."""
    if low.is_Integer and high.is_Integer and -1 <= high - low < MAX_TERMS:
        return Add(*(value_at(f, j, S(index)) for index in range(low, high + 1)))
    if not ((low.is_Integer or low is S.NegativeInfinity) and (high.is_Integer or high is S.Infinity) and low < high):
        raise Unsupported("a sum must run upwards from an integer, to another or to ∞")
    signs = [factor for factor in Mul.make_args(f) if _alternates(factor, j)]
    size = Mul(*((-factor.base) ** factor.exp if factor in signs else factor for factor in Mul.make_args(f)))
    with suppress(Undefined):
        first, *others = pieces(size, j, low - _BESIDE_THE_ENDS, high + _BESIDE_THE_ENDS)
        if not others:
            term = first.value * Mul(*(S.NegativeOne**factor.exp for factor in signs))
            ends = [(end, side) for end, side in ((low, 1), (high, -1)) if is_infinite(end)]
            slow = [(end, side) for end, side in ends if not _converges(first.value, j, end, side)]
            # By Leibniz's test, since a formula with a leading term is monotone in the end.
            orders = (leading(first.value, j, *end).order for end in slow)
            is_leibniz = len(signs) == len(ends) == 1 and all(sign(order) > 0 for order in orders)
            if (not slow or is_leibniz) and not ((found := summation(term, j, low, high)).has(Sum) and slow):
                return found
            raise _divergent(j, slow[0][0])
    raise Unsupported(f"past the limit of {MAX_TERMS} terms, those of a sum must be one smooth function of {j.name}")


def _alternates(factor: Expr, j: Symbol) -> bool:
    """Whether it is a negative number to the power of ±j plus an integer."""
    is_negative = factor.is_Pow and factor.base.is_Rational and factor.base.p < 0
    return bool(is_negative and ((factor.exp - j).is_Integer or (factor.exp + j).is_Integer))


def _converges(f: Expr, x: Symbol, end: Expr, side: int) -> bool:
    """Whether the integral of f converges as x comes to an end from one side."""
    if is_infinite(end) and f.has(sin, cos) and has_an_integrable_majorant(f, x, end, side):
        return True
    return (is_entire(f) and not is_infinite(end)) or bool(converges(f, x, end, side))


def _divergent(x: Symbol, end: Expr) -> Unsupported:
    return Unsupported(f"it is not seen to converge at {x.name} = {end}")
