"""Interval branch and bound: a box is ruled out by the bounds on a condition, or by its largest value on a face."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache

from flint import arb
from sympy import Add, Dummy, Expr, Mul, S, Symbol, exp

from marginsym.cells.functions import smoothness
from marginsym.cells.signs import POSITIVE, Fact, Signs
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.intervals import EVERYTHING, Span, hull, span_over
from marginsym.exact.calculus import CACHE_SIZE, derivative, substitute, symbols_of
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import floor_of, inside, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.exact.solving.roots import zeros
from marginsym.probability.space.algebra.formulas import Point, at, variables_of
from marginsym.probability.space.regions.domains import Box, sides_of, spans_of


def excludes(span: Span, signs: Signs) -> bool:
    """Whether no value in the span has one of the signs."""
    possible = {-1: span.low < 0, 0: span.low <= 0 <= span.high, 1: span.high > 0}
    return not any(possible[s] for s in signs)


class BoxSearch:
    """The parts of a box in which the facts may still hold."""

    def __init__(self, facts: Sequence[Fact], box: Box) -> None:
        self.open = all(signs == POSITIVE for _, signs in facts)
        self.parametric = any(symbols_of(expr) - box.keys() for expr, _ in facts)
        self.boxes = deque([(dict(box), list(facts), 0)])
        self.found: Point | None = None

    def run(self, steps: int) -> bool:
        """Whether the search has ended: with a point in `found`, which needs strict inequalities, or with no box."""
        for _ in range(steps):
            if self.boxes and self.found is None:
                self._examine(*self.boxes.popleft())
        return self.found is not None or not self.boxes

    def _examine(self, box: Point, facts: list[Fact], depth: int) -> None:
        spans, unsettled = spans_of(box), []
        for expr, signs in facts:
            span = span_over(expr, spans)
            if excludes(span, signs):
                return
            # A condition that is settled still says where the others are real, but a plain inequality holds throughout.
            if not (span.sign() in signs and span.sign() and _is_regular(expr, spans)):
                unsettled.append((expr, signs))
        centre = {x: inside(*ends) for x, ends in box.items()}
        if self.open and all(evident_sign(at(expr, centre)) == 1 for expr, _ in unsettled):
            self.found = centre
        elif not any(self._rules_out(fact, box, spans, unsettled) for fact in unsettled[::-1]):
            moving = variables_of((expr for expr, _ in unsettled), box) or list(box)
            x = moving[depth % len(moving)]
            low, high = box[x]
            cut = _cut(low, high)
            self.boxes += [({**box, x: ends}, unsettled, depth + 1) for ends in ((low, cut), (cut, high))]

    def _rules_out(self, fact: Fact, box: Box, spans: dict[Symbol, Span], facts: list[Fact]) -> bool:
        """Whether sharper bounds show that a fact fails on the box. With parameters, it may find a point instead."""
        expr, signs = fact
        if not all(span.is_finite() for x, span in spans.items() if x in symbols_of(expr)):
            if excludes(_separated_span(expr, box), signs):
                return True
        elif _is_regular(expr, spans) and excludes(_centred_span(expr, spans), signs):
            return True
        if signs != POSITIVE:
            return False
        top, face = _highest_face(expr, box)
        free = variables_of([top], box)
        if free:
            return bool(face or len(free) == 1) and _is_at_most_zero(top, {x: box[x] for x in free})
        if sign(top) <= 0:
            return True
        if self.parametric and self.open:
            # The largest value decides for which parameters there is a point. No sample would find that bound.
            corner = {**{x: inside(*ends) for x, ends in box.items()}, **face}
            if all(other == expr or _holds_beside(other, corner, box) for other, _ in facts):
                self.found = corner
        return False


def _holds_beside(expr: Expr, corner: Point, box: Box) -> bool:
    """Whether `expr` is positive at the points of the open box that are near enough to a corner."""
    return any(not symbols_of(ratio := expand(expr / side)) and ratio.is_positive for side in sides_of(box)) or (
        sign(at(expr, corner)) > 0
    )


def _cut(low: Expr, high: Expr) -> Expr:
    """Where to bisect. An infinite range is cut ever further out."""
    if is_infinite(low) == is_infinite(high) or symbols_of(low) or symbols_of(high):
        return inside(low, high)
    end, way = (floor_of(high), -1) if is_infinite(low) else (floor_of(low), 1)
    return S.Zero if end * way < 0 else way * (end**2 + 2)


def _is_regular(expr: Expr, spans: dict[Symbol, Span]) -> bool:
    """Whether `expr` is real and continuous on the whole box, and analytic wherever no radicand is 0."""
    needs = smoothness(expr)
    if not needs:
        return needs is not None
    found = [(span_over(part, spans), signs) for part, signs in needs]
    if all(span.sign() in signs for span, signs in found):
        return True
    return all(span.sign() in signs or (signs == POSITIVE and span.low >= 0) for span, signs in found) and all(
        span_over(part, spans).is_finite() for part in (expr, *expr.atoms(exp), *(part for part, _ in needs))
    )


def _centred_span(expr: Expr, spans: dict[Symbol, Span]) -> Span:
    """The mean value theorem, whose excess shrinks with the square of the box."""
    if not symbols_of(expr) <= spans.keys():
        return EVERYTHING
    centre = {x: ((spans[x].low + spans[x].high) / 2).mid() for x in symbols_of(expr)}
    value = enclose(expr, centre)
    for x, middle in centre.items():
        slope = span_over(derivative(expr, x), spans)
        value += slope.low.union(slope.high) * (spans[x].low.union(spans[x].high) - middle)
    return hull(value)


def _highest_face(expr: Expr, box: Box) -> tuple[Expr, Point]:
    """`expr` on a face of the box that holds its largest value, and the coordinates that fix that face."""
    spans, face = spans_of(box), {}
    if not _is_regular(expr, spans):
        return expr, {}
    while True:
        for x in variables_of([expr], box):
            way = _direction(derivative(expr, x), spans)
            if way and not is_infinite(end := box[x][way > 0]):
                expr, face[x] = substitute(expr, x, end), end
                break
        else:
            return expr, face


def _direction(slope: Expr, spans: dict[Symbol, Span]) -> int:
    """1 if the slope is never negative, -1 if it is never positive, and else 0."""
    low, high = span_over(slope, spans)
    if low >= 0 or high <= 0:
        return 1 if low >= 0 else -1
    constant, parts = factors(slope)
    way = sign(constant) or 1
    for part in (part for part, power in parts if power % 2):
        low, high = span_over(part, spans) if symbols_of(part) & spans.keys() else (arb(sign(part)),) * 2
        way *= 1 if low >= 0 else -1 if high <= 0 else 0
    return way


def _is_at_most_zero(expr: Expr, box: Box) -> bool:
    spans = spans_of(box)
    if span_over(expr, spans).high <= 0:
        return True
    if len(box) > 1 or not _is_regular(expr, spans):
        return False
    [(x, (low, high))] = box.items()
    if not (spans[x].is_finite() or expr.is_rational_function(x)):
        return False
    try:
        if any(zeros(part, x, low, high) for part, _ in smoothness(expr) or ()):
            return False
        return all(found <= 0 for _, _, found in sign_chart(expr, x, low, high))
    except Unsupported:  # smaller boxes may still decide
        return False


def _separated_span(expr: Expr, box: Box) -> Span:
    """Bounds on a tail, where x·exp(−x²) is bounded although x is not: each term is split by coordinate."""
    if not expr.has(exp) or not symbols_of(expr) <= box.keys() or smoothness(expr) != []:
        return EVERYTHING
    spans, terms = spans_of(box), []
    for term in Add.make_args(expand(expr)):
        groups: dict[frozenset[Symbol], Expr] = {}
        for factor in _split_factors(term):
            groups[symbols_of(factor)] = groups.get(symbols_of(factor), S.One) * factor
        for used, group in groups.items():
            if len(used) == 1:
                [x] = used
                groups[used] = Dummy()
                spans[groups[used]] = _exact_range(group, x, *box[x])
        terms.append(Mul(*groups.values()))
    return span_over(Add(*terms), spans)


def _split_factors(term: Expr) -> Iterator[Expr]:
    for factor in Mul.make_args(term):
        yield from map(exp, Add.make_args(expand(factor.args[0]))) if isinstance(factor, exp) else (factor,)


@lru_cache(CACHE_SIZE)
def _exact_range(expr: Expr, x: Symbol, low: Expr, high: Expr) -> Span:
    try:
        turns = [substitute(expr, x, point) for point in zeros(derivative(expr, x), x, low, high)]
        return hull(*map(enclose, [limit(expr, x, low, 1), limit(expr, x, high, -1), *turns]))
    except Unsupported:  # waves have no limit
        return span_over(expr, spans_of({x: (low, high)}))
