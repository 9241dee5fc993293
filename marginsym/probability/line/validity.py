"""Prove that eta is a probability and that a written law is one, or give a witness that it is not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.polynomials import is_plainly_nonnegative, rational_function, to_fmpq
from marginsym.exact.arithmetic import difference
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.intervals import bounds, hull, span_sum
from marginsym.exact.calculus import has_parameters, substitute
from marginsym.exact.integrals import integrate, summation
from marginsym.exact.integrals.convergence import converges
from marginsym.exact.signs.sign import compare, inside, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.exact.solving.witness import negative_parts
from marginsym.laws.data import Lattice, LineLaw
from marginsym.probability.line.damped import excess_bounds
from marginsym.probability.line.periodic import residue_classes
from marginsym.probability.line.segment import POINT, Counting, Segment
from marginsym.probability.line.support import density_pieces
from marginsym.probability.messages import shown

# The terms of a polynomial whose exact Bernstein coefficients cost less than bounds by intervals do.
_SHORT = 20


def prove_law(law: LineLaw) -> None:
    """That the parameters are as the law needs them, and that each written part is nonnegative with mass 1."""
    x = law.feature
    require(law.conditions, [x])
    for written in law.unproved:
        parts = [piece for spread in written.spreads for piece in density_pieces(law, spread)]
        for lattice in written.lattices:
            _refuse_negative_masses(lattice, x)
        for low, high, density in parts:
            _refuse_divergence(density, x, low, high)
        total = Add(
            *(integrate(density, x, low, high) for low, high, density in parts),
            *(summation(lattice.mass, x, lattice.low, lattice.high) for lattice in written.lattices),
            *(atom.mass for atom in written.atoms),
        )
        if compare(total, S.One):
            what = "density must integrate" if written.spreads else "probabilities must sum"
            raise InvalidInput(f"the {what} to 1, but the total is {shown(total)}")


def require(conditions: Iterable[Boolean], features: Sequence[Symbol]) -> None:
    """What the law of some features needs of its parameters."""
    for condition in conditions:
        if not value_at(condition, features[0], S.Zero):
            raise InvalidInput(f"the law of {', '.join(map(str, features))} needs {condition}")


def _refuse_negative_masses(lattice: Lattice, x: Symbol) -> None:
    for mass, measure in residue_classes(lattice.mass, x, Counting()):
        for low, high, way in sign_chart(mass, x, lattice.low - S.Half, lattice.high + S.Half):
            if way < 0 and measure.meets(low, high):
                raise InvalidInput(f"a probability cannot be negative, but it is at {x} = {measure.member(low, high)}")


def _refuse_divergence(density: Expr, x: Symbol, low: Expr, high: Expr) -> None:
    for end, side in ((low, 1), (high, -1)):
        # If the density oscillates, an enclosure of the integral will tell.
        with suppress(Unsupported):
            if converges(density, x, end, side) is False:
                raise InvalidInput(f"the density must integrate to 1, but its integral diverges at {x} = {end}")


def prove_range(eta: Expr, stretches: list[Segment], threshold: Expr) -> None:
    """That 0 <= eta <= 1 on the stretches, and at the ends between them, where it may have a value of its own."""
    for stretch in stretches:
        if stretch.measure is POINT:
            _check_value(stretch.eta, stretch.low)
        elif stretch.is_damped:
            _prove_damped(eta, stretch, threshold)
        else:
            _prove_within(stretch)
    continuous = [stretch for stretch in stretches if stretch.is_continuous]
    if any(stretch.eta != eta for stretch in continuous):
        _check_at(eta, stretches[0].x, dict.fromkeys(end for s in continuous for end in (s.low, s.high)))


def _prove_damped(eta: Expr, stretch: Segment, threshold: Expr) -> None:
    x, (low, high) = stretch.x, stretch.hull()
    if not has_parameters(stretch.eta, x, low, high, threshold):
        span = span_sum(excess_bounds(stretch, threshold), hull(enclose(threshold)))
        if span.low >= 0 and span.high <= 1:
            return
    try:
        _prove_within(replace(stretch, low=low, high=high))
    except InvalidInput:
        # Between the shifts eta may have another formula, and then a witness counts on the stretch itself only.
        if stretch.eta == eta:
            raise
        _prove_within(stretch)
        raise Unsupported(f"cannot prove that {brief(eta)} lies in [0, 1]; try a bounded support") from None


def _prove_within(segment: Segment) -> None:
    x, eta, low, high = segment.x, segment.eta, segment.low, segment.high
    if low.is_Rational and high.is_Rational and (fraction := rational_function(eta, x)) is not None:
        # 0 <= above <= below, and eta has no pole on the segment.
        (above, below), ends = fraction, (to_fmpq(low), to_fmpq(high))
        is_short = max(len(above), len(below)) <= _SHORT
        if is_short and is_plainly_nonnegative(above, *ends) and is_plainly_nonnegative(below - above, *ends):
            return
    if not has_parameters(eta, x, low, high):
        span = bounds(eta, x, low, high)
        if span.low >= 0 and span.high <= 1:
            return
    elif segment.is_continuous:
        # Most invalid values of a parameter show at an end, before any zero need be found.
        _check_at(eta, x, (high, low))
    for a, b in (part for room in (difference(S.One, eta), eta) for part in negative_parts(room, x, low, high)):
        if a == b:
            if not (segment.is_continuous or segment.measure.has_atom(a)):
                raise Unsupported(f"cannot prove that {brief(eta)} lies in [0, 1] at every integer")
            _check_value(substitute(eta, x, a), a)
        elif segment.measure.meets(a, b):
            if segment.is_continuous:
                _check_at(eta, x, (b, a))
            point = segment.measure.member(a, b) if isinstance(segment.measure, Counting) else inside(a, b)
            raise _out_of_range(substitute(eta, x, point), point)


def _check_value(eta: Expr, point: Expr) -> None:
    if sign(eta) < 0 or compare(eta, S.One) > 0:
        raise _out_of_range(eta, point)


def _check_at(eta: Expr, x: Symbol, points: Iterable[Expr]) -> None:
    """At those of the points where eta has a value."""
    for point in points:
        if not is_infinite(point):
            with suppress(Undefined):
                _check_value(value_at(eta, x, point), point)


def _out_of_range(value: Expr, point: Expr) -> InvalidInput:
    return InvalidInput(f"eta must lie in [0, 1], but eta({brief(point)}) = {shown(value)}")
