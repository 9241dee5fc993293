"""Prove that eta is a probability and that a written law is one, or give a witness that it is not."""

from __future__ import annotations

from collections.abc import Iterator

from mpmath import nstr
from sympy import Add, Expr, S, Symbol

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.balls.implicit import approximate
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.calculus import has_parameters, substitute, symbols_of
from marginsym.exact.integrals import integrate, summation
from marginsym.exact.series import leading, limit
from marginsym.exact.signs.sign import compare, inside, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.exact.solving.witness import negative_parts
from marginsym.laws.data import LineLaw
from marginsym.line.segment import POINT, Counting, Repeated, Segment
from marginsym.line.support import density_pieces


def prove_law(law: LineLaw) -> None:
    x = law.feature
    for condition in law.conditions:
        if not value_at(condition, x, S.Zero):
            raise InvalidInput(f"the law of {x} needs {condition}")
    for written in law.unproved:
        parts = [piece for spread in written.spreads for piece in density_pieces(law, spread)]
        for run in written.lattices:
            for low, high, way in sign_chart(run.mass, x, run.low - S.Half, run.high + S.Half):
                if way < 0 and Counting().meets(low, high):
                    raise InvalidInput(
                        f"a probability cannot be negative, but it is at {x} = {Counting().member(low, high)}"
                    )
        for low, high, density in parts:
            _refuse_divergence(density, x, low, high)
        total = Add(
            *(integrate(density, x, low, high) for low, high, density in parts),
            *(summation(run.mass, x, run.low, run.high) for run in written.lattices),
            *(atom.mass for atom in written.atoms),
        )
        if compare(total, S.One):
            what = "density must integrate" if written.spreads else "probabilities must sum"
            raise InvalidInput(f"the {what} to 1, but the total is {_shown(total)}")


def _refuse_divergence(density: Expr, x: Symbol, low: Expr, high: Expr) -> None:
    """Prove that the integral converges at both ends, which `integrate` takes for granted."""
    for end, side in ((low, 1), (high, -1)) if density is not S.Zero else ():
        if not is_infinite(end) and not is_infinite(limit(density, x, end, side)):
            continue
        try:
            term = leading(density, x, end, side)
        except Unsupported:  # it oscillates; an enclosure of the integral will tell
            continue
        room = compare(term.order, S.One if is_infinite(end) else S.NegativeOne)
        if room < 0 or (room == 0 and term.drift >= 0):
            raise InvalidInput(f"the density must integrate to 1, but its integral diverges at {x} = {end}")


def prove_range(segment: Segment) -> None:
    """That 0 <= eta <= 1 on a segment."""
    x, eta, low, high = segment.x, segment.site.eta, segment.low, segment.high
    if segment.measure is POINT:
        check_value(eta, low)
        return
    if isinstance(segment.measure, Repeated) and segment.measure.damped:
        low, high = (-S.Infinity if segment.measure.first else low), (S.Infinity if segment.measure.last else high)
    if not has_parameters(eta, x, low, high):
        span = bounds(eta, x, low, high)
        if span.low >= 0 and span.high <= 1:
            return
    elif segment.is_continuous:
        # Most invalid values of a parameter show at an end, before any zero need be found.
        for point, value in _at_the_ends(eta, x, low, high):
            check_value(value, point)
    for a, b in (part for room in (1 - eta, eta) for part in negative_parts(room, x, low, high)):
        if a == b:
            if not (segment.is_continuous or segment.measure.has_atom(a)):
                raise Unsupported(f"cannot prove that {brief(eta)} lies in [0, 1] at every integer")
            check_value(substitute(eta, x, a), a)
        elif segment.measure.meets(a, b):
            for point, value in _at_the_ends(eta, x, a, b) if segment.is_continuous else ():
                check_value(value, point)
            point = segment.measure.member(a, b) if isinstance(segment.measure, Counting) else inside(a, b)
            raise _out_of_range(substitute(eta, x, point), point)


def check_value(eta: Expr, point: Expr) -> None:
    if sign(eta) < 0 or compare(eta, S.One) > 0:
        raise _out_of_range(eta, point)


def _at_the_ends(eta: Expr, x: Symbol, low: Expr, high: Expr) -> Iterator[tuple[Expr, Expr]]:
    for end in (high, low):
        try:
            yield from () if is_infinite(end) else [(end, value_at(eta, x, end))]
        except Undefined:
            continue


def _out_of_range(value: Expr, point: Expr) -> InvalidInput:
    return InvalidInput(f"eta must lie in [0, 1], but eta({brief(point)}) = {_shown(value)}")


def _shown(value: Expr) -> str:
    text = brief(value, 60)
    if symbols_of(value) or is_infinite(value) or (value.is_Rational and len(text) < 20):
        return text
    return f"{text}, about {nstr(approximate(value, {}, 30), 6)}"
