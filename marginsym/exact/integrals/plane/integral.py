"""A double integral of a function in cases, as an exact object with proved digits."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from flint import arb, ctx
from sympy import And, Basic, Expr, Integral, Not, Or, Piecewise, S, Symbol, Tuple, oo
from sympy.core.relational import Relational

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import bound, substitute, symbols_of
from marginsym.exact.integrals.enclosures.tails import tail_bound
from marginsym.exact.integrals.plane.boxes import BoundedFormula, Cubature, SwitchSigns
from marginsym.exact.integrals.plane.formula import X, Y
from marginsym.exact.signs.sign import RELATIONS, is_infinite, sign
from marginsym.exact.solving.pieces import pieces

# About 45 digits, which take half a minute. The work grows with the cube of the digits.
_MAX_BITS = 180
# Each of some hundred parts may err by so many bits more than the precision, which itself is above what was asked for.
_SLACK_BITS = 10
# For the rounding in Gauss's sums, and for the roots within the slivers.
_GUARD_BITS = 40
# An unbounded range is cut off within this distance. A tail that needs more is too heavy for boxes.
_FARTHEST = 2**24


class PlaneIntegral(Enclosed, Integral):
    """`PlaneIntegral(f, (y, c, d), (x, a, b), majorants)`, over a rectangle that may be unbounded.

    `f` is analytic, or a `Piecewise` of analytic formulas whose conditions compare analytic formulas. It prints as an
    `Integral`, without the three `majorants`: a function of the same kind that is at least |f|, and for y and for x a
    function of that variable alone that, towards an infinite end, is at least the integral of |f| over the other.

    >>> from sympy import N, Piecewise, symbols
    >>> x, y = symbols("x y")
    >>> disc = Piecewise((1, x**2 + y**2 < 1), (0, True))
    >>> N(PlaneIntegral(disc, (y, -1, 1), (x, -1, 1), (1, 0, 0)), 15)
    3.14159265358979
    """

    args: tuple[Any, ...]

    def __new__(cls: Any, function: Expr, inner: Any, outer: Any, majorants: Any) -> Any:
        if function == 0:
            return S.Zero
        names = {x: bound(x) for x, _, _ in (inner, outer) if x != bound(x)}
        parts = S(function), Tuple(*inner), Tuple(*outer), Tuple(*majorants)
        node = Expr.__new__(cls, *(part.xreplace(names) if names else part for part in parts))
        node.is_commutative = True
        return node

    limits = property(lambda self: self.args[1:3])
    is_number = property(lambda self: not symbols_of(self))

    @property
    def free_symbols(self) -> set[Basic]:
        return set(frozenset().union(*map(symbols_of, self.args))) - set(self.variables)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.args

    def doit(self, **hints: Any) -> Any:
        return self

    def _eval_simplify(self, **hints: Any) -> Any:
        return self

    _eval_expand_basic = _eval_factor = _eval_simplify

    def _eval_subs(self, old: Basic, new: Basic) -> None:
        """So that `subs` goes through all the arguments, where that of an `Integral` would drop the majorants."""

    def _eval_is_zero(self) -> None:
        return None

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        raise Unsupported(f"cannot differentiate {brief(self)} in {symbol}")

    def _sympystr(self, printer: Any) -> str:
        plain = {x: Symbol(x.name) for x in self.variables}
        return f"Integral({', '.join(printer._print(part.xreplace(plain)) for part in self.args[:3])})"

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        if ctx.prec > _MAX_BITS or not all(at[name].is_exact() and at[name].is_finite() for name in symbols_of(self)):
            return UNKNOWN
        values = {name: from_fmpq(exactly(at[name])) for name in symbols_of(self)}
        names = dict(zip(self.variables, (Y, X), strict=True))
        f, inner, outer, (majorant, *marginals) = (part.xreplace(values | names) for part in self.args)
        tolerance, beyond, ranges = arb(2) ** (_SLACK_BITS - ctx.prec), arb(0), []
        with ctx.workprec(ctx.prec + _GUARD_BITS):
            for (x, *ends), marginal in zip((inner, outer), marginals, strict=True):
                cut = [_cut_off(marginal, x, ends, side, tolerance) for side in (0, 1)]
                ranges.append([end for end, _ in cut])
                beyond += sum(tail for _, tail in cut)
            if not (beyond.is_finite() and all(low < high for low, high in ranges)):
                return UNKNOWN
            cases = _Cases(f, majorant)
            return Cubature(cases.switches, cases, tolerance).integral(*ranges[::-1]) + beyond


def _cut_off(marginal: Expr, x: Symbol, ends: list[Expr], side: int, tolerance: arb) -> tuple[arb, arb]:
    """A finite end, and a ball around the integral beyond it."""
    if not is_infinite(ends[side]):
        return enclose(ends[side]), arb(0)
    way, other = 2 * side - 1, ends[1 - side]
    start, _, far = pieces(substitute(marginal, x, way * x), x, S.Zero, oo)[-1]
    reach = 3 + math.ceil(max(float(start), 0 if is_infinite(other) else float(way * other)))
    while reach < _FARTHEST:
        if (tail := arb(0) if far is S.Zero else tail_bound(far, x, reach, {})).rad() < tolerance:
            return arb(way * reach), tail
        reach += 1 + reach // 8
    return UNKNOWN, UNKNOWN


class _Cases:
    """The formula and its majorant, by the signs of the `switches`, which are the factors of what is compared."""

    def __init__(self, f: Expr, majorant: Expr) -> None:
        self._parts, self.switches = (f, majorant), list[Expr]()
        relations = sorted(f.atoms(Relational) | majorant.atoms(Relational), key=Basic.sort_key)
        # By their two sides, which a negation keeps.
        self._factors = {own.args: self._factored(own.lhs - own.rhs) for own in relations}

    def _factored(self, difference: Expr) -> tuple[int, list[int]]:
        """A sign, and the indices of the switches by whose signs it is multiplied, up to a null set."""
        constant, parts = factors(difference)
        way, indices = sign(constant), list[int]()
        for factor, power in parts:
            if not symbols_of(factor):
                way *= sign(factor) ** abs(power)
            elif power % 2 and (steady := span_over(factor, {}).sign()):
                way *= steady
            elif power % 2:
                turn = -1 if factor.could_extract_minus_sign() else 1
                self.switches += [turn * factor] * (turn * factor not in self.switches)
                way, indices = way * turn, [*indices, self.switches.index(turn * factor)]
        return way, indices

    def __call__(self, signs: SwitchSigns) -> BoundedFormula:
        def holds(condition: Basic) -> bool:
            if condition.is_Relational:
                way, indices = self._factors[condition.args]
                return way * math.prod(signs[k] or 0 for k in indices) in RELATIONS[condition.rel_op]
            if isinstance(condition, And | Or):
                return (all if isinstance(condition, And) else any)(map(holds, condition.args))
            if condition not in (S.true, S.false):
                return (
                    holds(condition.to_nnf(simplify=False)) if not isinstance(condition, Not) else not holds(~condition)
                )
            return bool(condition)

        def chosen(node: Expr) -> Expr:
            if isinstance(node, Piecewise):
                return chosen(next((formula for formula, condition in node.args if holds(condition)), S.Zero))
            return node.func(*map(chosen, node.args)) if node.has(Piecewise) else node

        formula, majorant = map(chosen, self._parts)
        return BoundedFormula(formula, S.Zero if formula is S.Zero else majorant)
