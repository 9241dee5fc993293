"""Near a singular end, prove that one term of a sum outweighs the rest, though some factors only stay bounded."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp
from flint import arb, ctx
from sympy import Add, Expr, Mul, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import BITS, enclose
from marginsym.exact.balls.intervals import Span, bounds_beside, hull, span_product, span_sum
from marginsym.exact.calculus import depends, derivative, substitute
from marginsym.exact.forms.reshape import terms_by_shape
from marginsym.exact.functions import ENTIRE, functions_where
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import ascending, inside, is_infinite

# Interval arithmetic bounds these on a tail, where their derivatives would only get harder. One that tends to 0 there
# is better compared with the other terms. The digamma function is not bounded, but it grows slowly.
BOUNDED_ON_A_TAIL = (
    *functions_where(lambda record: record.head in ENTIRE and record.is_bounded and 0 not in record.values),
    sp.polygamma,
)
# Each term is tried as the leader, at the cost of a limit for each other one.
_MAX_TERMS = 12
# Each cut is at least twice as far out, so the last is about a thousand times as far as the first.
_MAX_CUTS = 10


def zero_free_cut(
    f: Expr, x: Symbol, end: Expr, side: int, other: Expr, zeros: Callable[[Expr], list[Expr]]
) -> Expr | None:
    """A point short of `other`, between which and `end` `f` has no zero. `zeros` solves the simpler equations."""
    terms = terms_by_shape(expand(f), x)
    for leader in terms if len(terms) <= _MAX_TERMS else ():
        with suppress(Unsupported), ctx.workprec(BITS):
            scale = _split(leader, x)[1]
            ratios = [_split(term, x) for term in terms]
            ratios = [(bounded, factored(steady / scale)) for bounded, steady in ratios]
            limits = [limit(steady, x, end, side) for _, steady in ratios]
            if any(map(is_infinite, limits)):
                continue
            # Past its last turn, each ratio lies between its value at the cut and its limit.
            turns = [turn for _, steady in ratios if depends(steady, x) for turn in zeros(derivative(steady, x))]
            nearest = ascending([other, *turns, *zeros(scale)])[0 if side > 0 else -1]
            for cut in _cuts(end, side, nearest):
                total = Span(arb(0), arb(0))
                for (bounded, steady), last in zip(ratios, limits, strict=True):
                    between = hull(enclose(substitute(steady, x, cut)), enclose(last))
                    total = span_sum(total, span_product(between, bounds_beside(bounded, x, end, enclose(cut))))
                if total.sign():
                    return cut
            return None
    return None


def _split(term: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The factors that interval arithmetic bounds, and the others."""
    bounded = [
        part
        for part in Mul.make_args(term)
        if depends(part, x) and isinstance(part.as_base_exp()[0], BOUNDED_ON_A_TAIL)
    ]
    return Mul(*bounded), Mul(*(part for part in Mul.make_args(term) if part not in bounded))


def _cuts(end: Expr, side: int, start: Expr) -> Iterator[Expr]:
    """Points between `start` and `end`, ever closer to the end."""
    cut = inside(*((end, start) if side > 0 else (start, end)))
    for _ in range(_MAX_CUTS):
        yield cut
        cut = cut - side * (abs(cut) + 1) if is_infinite(end) else Add(cut, 3 * end) / 4
