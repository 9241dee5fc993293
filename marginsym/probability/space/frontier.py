"""Where the decision jumps, for an eta that is constant on each of some patches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from sympy import And, Expr, Or, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import by_value, compare, is_infinite
from marginsym.probability.space.algebra.formulas import comparison
from marginsym.probability.space.data import Field, Patch
from marginsym.probability.space.regions.closure import without_strays
from marginsym.probability.space.regions.domains import Domain, narrowed, whole_space

_Span = tuple[Expr, Expr]


class _Meeting(NamedTuple):
    """The points of a closed box, which may be flat, at which some conditions hold."""

    spans: tuple[_Span, ...]
    conditions: frozenset[Boolean]


def is_stepwise(field: Field) -> bool:
    return not any(involves(patch.eta, field.features) for patch in field.patches)


def frontier(field: Field) -> Boolean:
    """That a point is in the closure of a patch on each side of the threshold."""
    sides: tuple[list[Domain], list[Domain]] = [], []
    for patch in field.patches:
        sides[compare(patch.eta, field.cut.threshold) >= 0].append(_closure(patch, field.features))
    meetings = [found for pair in product(*sides) if (found := _meeting(*pair)) is not None]
    return Or(*(_condition(meeting, field.features) for meeting in _joined(meetings)))


def _closure(patch: Patch, features: Sequence[Symbol]) -> Domain:
    weak = narrowed(whole_space(features), (comparison(edge, ">=", features) for edge in patch.constraints))
    return Domain(weak.ranges, (*weak.conditions, *And.make_args(without_strays(And(*weak.conditions), weak.ranges))))


def _meeting(first: Domain, second: Domain) -> _Meeting | None:
    pairs = zip(first.ranges.values(), second.ranges.values(), strict=True)
    spans = tuple((max(a, c, key=by_value), min(b, d, key=by_value)) for (a, b), (c, d) in pairs)
    if any(compare(*span) > 0 for span in spans):
        return None
    conditions = {*first.conditions, *second.conditions} - {S.true}
    weak = [own for own in conditions if own.is_Relational and own.rel_op in ("<=", ">=")]
    for one, other in combinations(weak, 2):
        if expand(one.gts - one.lts + other.gts - other.lts) is S.Zero:
            above = one if one.rel_op == ">=" else other
            conditions = conditions - {one, other} | {build.relation(above.lhs, "==", above.rhs)}
    return _Meeting(spans, frozenset(conditions))


def _joined(meetings: list[_Meeting]) -> list[_Meeting]:
    """Two boxes as one wherever that is their union."""
    for first, second in combinations(meetings, 2):
        if first.conditions == second.conditions and (spans := _union(first.spans, second.spans)) is not None:
            others = [own for own in meetings if own is not first and own is not second]
            return _joined([*others, first._replace(spans=spans)])
    return meetings


def _union(first: Sequence[_Span], second: Sequence[_Span]) -> tuple[_Span, ...] | None:
    pairs = list(zip(first, second, strict=True))
    hull = tuple((min(a, c, key=by_value), max(b, d, key=by_value)) for (a, b), (c, d) in pairs)
    differing = [(one, other) for one, other in pairs if one != other]
    touch = all(compare(a, d) <= 0 and compare(c, b) <= 0 for (a, b), (c, d) in differing)
    return hull if hull in (tuple(first), tuple(second)) or (len(differing) == 1 and touch) else None


def _condition(meeting: _Meeting, features: Sequence[Symbol]) -> Boolean:
    def bounds(x: Symbol, low: Expr, high: Expr) -> Iterator[Boolean]:
        ends = [("==", low)] if compare(low, high) == 0 else [(">=", low), ("<=", high)]
        return (build.relation(x, operator, end) for operator, end in ends if not is_infinite(end))

    box = (bound for x, span in zip(features, meeting.spans, strict=True) for bound in bounds(x, *span))
    return build.connected(And, [*box, *meeting.conditions])
