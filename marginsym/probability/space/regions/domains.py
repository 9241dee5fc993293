"""A region as a box of ranges and the conditions that cut it further."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import And, Expr, S, Symbol, oo
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.intervals import EVERYTHING, Span, hull
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import by_value, compare, is_infinite, sign
from marginsym.probability.space.algebra.formulas import variables_of

# The ends of each coordinate's closed range, which may be infinite.
Box = Mapping[Symbol, tuple[Expr, Expr]]
WHOLE_LINE = (-oo, oo)


@dataclass(frozen=True)
class Domain:
    """A density on the part of a box where some conditions hold."""

    ranges: Mapping[Symbol, tuple[Expr, Expr]]
    conditions: tuple[Boolean, ...] = ()
    density: Expr = S.One


def is_ordering(condition: Boolean) -> bool:
    return bool(condition.is_Relational and condition.rel_op not in ("==", "!="))


def edge_of(ordering: Boolean) -> Expr:
    """What is positive where an inequality holds strictly."""
    return ordering.gts - ordering.lts


def positive(edges: Iterable[Expr]) -> list[Boolean]:
    return [build.relation(edge, ">", S.Zero) for edge in edges]


def whole_space(variables: Iterable[Symbol], density: Expr = S.One) -> Domain:
    return Domain(dict.fromkeys(variables, WHOLE_LINE), (), density)


def narrowed(domain: Domain, conditions: Iterable[Boolean]) -> Domain:
    """The part where the conditions hold. Those that bound one variable go into its range.

    If that leaves no range, one of the conditions of the result is `false`.
    """
    ranges, others = dict(domain.ranges), list(domain.conditions)
    for condition in conditions:
        if (bound := _bound(condition, ranges)) is not None:
            x, end, is_lower = bound
            low, high = ranges[x]
            span = (max(low, end, key=by_value), high) if is_lower else (low, min(high, end, key=by_value))
            if compare(*span) < 0:
                ranges[x] = span
            else:
                others.append(S.false)
        elif condition is not S.true:
            others.append(condition)
    return replace(domain, ranges=ranges, conditions=tuple(others))


def _bound(condition: Boolean, variables: Iterable[Symbol]) -> tuple[Symbol, Expr, bool] | None:
    """For a linear inequality in one variable: that, the end which it sets, and whether that is the lower one."""
    used = variables_of([condition], variables)
    line = linear(edge_of(condition), used[0]) if len(used) == 1 and is_ordering(condition) else None
    if line is None or is_infinite(line[0]) or not (way := sign(line[1])):
        return None
    return used[0], expand(-line[0] / line[1]), way > 0


def conditions_of(domain: Domain) -> list[Boolean]:
    """The ranges as conditions too."""
    ends = [
        (x, operator, end)
        for x, span in domain.ranges.items()
        for operator, end in zip((">=", "<="), span, strict=True)
    ]
    return [*(build.relation(*end) for end in ends if not is_infinite(end[2])), *domain.conditions]


def edges_of(domain: Domain) -> tuple[Expr, ...]:
    """What is positive inside the domain, for each inequality that bounds it."""
    return tuple(dict.fromkeys(edge_of(c) for c in conditions_of(domain) if is_ordering(c)))


def restricted(value: Expr, conditions: Sequence[Boolean]) -> Expr:
    """The value where all the conditions hold, and 0 elsewhere."""
    if not conditions or value is S.Zero:
        return value
    return build.cases([(value, And(*conditions)), (S.Zero, S.true)])


def sides_of(box: Box) -> list[Expr]:
    """What is positive inside a box, for each of its finite ends."""
    return [side for x, (low, high) in box.items() for side in (x - low, high - x) if not side.has(oo, -oo)]


def spans_of(box: Box) -> dict[Symbol, Span]:
    """The ranges for interval arithmetic, which takes one with a parameter in it for the whole line."""
    return {x: EVERYTHING if any(map(symbols_of, ends)) else hull(*map(enclose, ends)) for x, ends in box.items()}
