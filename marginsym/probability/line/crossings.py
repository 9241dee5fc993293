"""Further terms of P(M <= t) from derivatives at simple crossings of the threshold.

A series whose coefficients are multiplied out at a long root fills pages. Here the root is put in last. Near a
crossing, eta has the density q/|eta'|, and P(M <= t) gets twice the odd part of the Taylor series of its integral.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

from sympy import Add, Dummy, Expr, S, Symbol, factorial

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.calculus import derivative, size, substitute, symbols_of
from marginsym.exact.series import Term
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import sign
from marginsym.limits import within_budget
from marginsym.probability.cut import Cut
from marginsym.probability.line.segment import Segment

# Stands for eta, so that its value at the crossing need not be found from its formula.
_ETA = Dummy("eta")
# In the steps of `limits.spend`. What takes longer to factor comes out no shorter.
_FACTORING_STEPS = 1000


def terms_at_crossings(crossings: Sequence[tuple[Segment, Expr]], cut: Cut, terms: int) -> tuple[Term, ...] | None:
    """Eta and the density of each segment are analytic at its point.

    None unless each zero is simple and each of the first odd powers has a coefficient that is not 0. With
    parameters, a later one may be 0 for some of their values.
    """
    found, series = list[Term](), [_even_derivatives(segment, point, cut.threshold) for segment, point in crossings]
    for power, values in zip(range(1, 2 * terms, 2), zip(*series, strict=False), strict=False):
        scale = 2 / (factorial(power) * cut.slope**power)
        coefficient = Add(*(scale * value for value in values))
        if vanishes(coefficient) if symbols_of(coefficient) else not enclosed_sign(coefficient):
            return None
        found.append(Term(coefficient, Monomial((S(-power),))))
    return tuple(found) if len(found) == terms else None


def _even_derivatives(segment: Segment, point: Expr, threshold: Expr) -> Iterator[Expr]:
    """Those of the density of eta, at the threshold. There are none at a multiple zero."""
    x = segment.x

    def growth(f: Expr) -> Expr:
        return _shortened(derivative(f, x) / f)

    def value(f: Expr) -> Expr:
        return substitute(_shortened(substitute(f, _ETA, threshold)), x, point)

    # The slope of eta is `scale` times `slope`.
    if segment.weights is None:
        weight, share, scale, slope = segment.density, S.One, S.One, derivative(segment.eta, x)
    else:
        # The slope of the log odds is far shorter than that of eta.
        weight, share = min(zip(segment.weights, (1 - _ETA, _ETA), strict=True), key=lambda pair: size(pair[0]))
        scale, slope = _ETA * (1 - _ETA), _shortened(growth(segment.weights[1]) - growth(segment.weights[0]))
    if not (_sign(value(weight)) and (way := _sign(value(slope)))):
        return
    # The weight is a factor of every derivative, and is kept out. Names keep the others short until the end.
    slope_name, rate_name = Dummy(), Dummy()
    formulas, successors = {slope_name: slope, rate_name: growth(weight)}, dict[Symbol, Symbol]()
    rest = way / (share * scale * slope_name)
    for order in count():
        if order % 2 == 0:
            named = factored(substitute(rest, _ETA, threshold))
            yield value(weight) * named.xreplace({name: value(f) for name, f in formulas.items()})
        for name in [name for name in formulas if name not in successors]:
            successors[name] = Dummy()
            formulas[successors[name]] = _shortened(derivative(formulas[name], x))
        along_x = Add(*(derivative(rest, name) * successor for name, successor in successors.items()))
        rest = factored(derivative(rest, _ETA) + (along_x + rate_name * rest) / (scale * slope_name))


def _sign(value: Expr) -> int | None:
    return sign(value) if symbols_of(value) else enclosed_sign(value)


def _shortened(f: Expr) -> Expr:
    with suppress(Unsupported):
        return min(f, within_budget(lambda: factored(f), _FACTORING_STEPS), key=size)
    return f
