"""The closure of a region in several variables.

Weak inequalities can hold at *stray* points, which have no volume near them: y² <= x²(x - 1) holds at the origin. They
are found by a cylindrical decomposition that visits the cuts as well as the open intervals between them, and holds each
fibre against the closures of the region's cylinders.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import combinations, pairwise

from sympy import Abs, Add, And, Expr, Or, S, Symbol, Tuple
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.cells import intervals
from marginsym.cells.functions import smoothness
from marginsym.cells.signs import ZERO
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.calculus import CACHE_SIZE, involves, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import RELATIONS, ascending, compare, is_infinite, known_sign, sign
from marginsym.exact.solving.pieces import Undefined, pieces, value_at
from marginsym.limits import activity
from marginsym.probability.attempts import first_answer
from marginsym.probability.distribution import Summand
from marginsym.probability.space.algebra.formulas import Point, at, linear_form, variables_of
from marginsym.probability.space.algebra.quadrics import quadric
from marginsym.probability.space.regions.domains import Box, Domain, edge_of, is_ordering, sides_of
from marginsym.probability.space.regions.integrals import cylinders
from marginsym.probability.space.regions.positivity import is_empty

WEAK = {"<": "<=", ">": ">="}
# Relations that each compare one variable with a formula in the earlier ones, and that hold together.
_Stray = tuple[Boolean, ...]


def closed(condition: Boolean) -> Boolean:
    """With weak inequalities for the strict ones."""
    if condition.is_Relational:
        weak = build.relation(condition.lhs, WEAK.get(condition.rel_op, condition.rel_op), condition.rhs)
        return S.true if condition.rel_op == "!=" else weak
    if isinstance(condition, And | Or):
        return condition.func(*map(closed, condition.args))
    return closed(condition.to_nnf(simplify=False)) if condition.args else condition


def is_convex(condition: Boolean, box: Box) -> bool:
    """Whether a condition is plainly a conjunction of inequalities that each keep to a convex set."""
    parts = () if condition is S.true else And.make_args(condition)
    return all(is_ordering(part) and _is_concave(edge_of(part), box) for part in parts)


def _is_concave(expr: Expr, box: Box) -> bool:
    """For a linear form or a negative definite quadratic, less absolute values and even powers of linear forms."""

    def is_concave_term(term: Expr) -> bool:
        factor, shape = term.as_independent(*box, as_Add=False)
        is_even = isinstance(shape, Abs) or (shape.is_Pow and shape.exp.is_even and shape.exp.is_positive)
        return bool(is_even) and linear_form(shape.args[0], box) is not None and known_sign(factor) == -1

    if linear_form(Add(*(term for term in Add.make_args(expr) if not is_concave_term(term))), box) is not None:
        return True
    form = quadric(expr, variables_of([expr], box))
    return form is not None and form.way < 0


@activity("finding the points with no mass near them in")
def without_strays(region: Boolean, box: Box) -> Boolean:
    """The condition that a point of the region is no stray one, within the closed box.

    The region has weak inequalities only, and each of its alternatives has some volume.

    >>> from sympy.abc import x, y
    >>> without_strays(y**2 <= x**2*(x - 1), {x: (S(-2), S(2)), y: (S(-2), S(2))})
    Ne(x, 0) | Ne(y, 0)
    """
    # A convex set with some volume is the closure of its interior.
    if all(is_convex(alternative, box) for alternative in Or.make_args(region)):
        return S.true
    ranges = tuple((x, box[x]) for x in variables_of([region], box))
    # What depends on the sign of a parameter must not be cached.
    numeric = symbols_of(Tuple(region, *(Tuple(*ends) for _, ends in ranges))) <= box.keys()
    return (_without_strays if numeric else _without_strays.__wrapped__)(region, ranges)


@lru_cache(CACHE_SIZE)
def _without_strays(region: Boolean, ranges: tuple[tuple[Symbol, tuple[Expr, Expr]], ...]) -> Boolean:
    if _is_between_ellipsoids(region, dict(ranges)):
        return S.true
    strays = first_answer(partial(_strays, region, dict(ranges[i:] + ranges[:i])) for i in range(len(ranges)))
    return And(*(Or(*(_negated(relation) for relation in stray)) for stray in strays))


def _is_between_ellipsoids(region: Boolean, box: Box) -> bool:
    """Whether the edges are ellipsoids that never meet, as in a shell, whose decomposition is slow. They are smooth."""
    if sides_of(box) or not all(map(is_ordering, And.make_args(region))):
        return False
    edges = [edge_of(part) for part in And.make_args(region)]
    forms = (quadric(edge, list(box)) for edge in edges)
    return all(form is not None and sign(form.extreme) for form in forms) and all(
        is_empty([(first, ZERO), (second, ZERO)], box) for first, second in combinations(edges, 2)
    )


def has_volume_near(point: Point, edges: Sequence[Expr], box: Box) -> bool:
    """For a point of the closed box at which no edge is negative: whether they are all positive at points near it.

    The point may leave some coordinates free. It is refused if the answer then depends on them.
    """
    touching = [e for e in edges if involves(value := at(e, point), box) or not sign(value)]
    region = And(*(build.relation(edge, ">=", S.Zero) for edge in touching))
    kept = _condition_at(without_strays(region, box), point)
    fixed = (relation for relation in kept.atoms(Relational) if not involves(relation, box))
    kept = kept.xreplace({relation: S(sign(relation.lhs) in RELATIONS[relation.rel_op]) for relation in fixed})
    if involves(kept, box):
        raise Unsupported(f"cannot tell which points on the edge of {brief(region)} have mass near them")
    return bool(kept)


def _negated(relation: Boolean) -> Boolean:
    return build.relation(relation.lhs, {"==": "!=", "<": ">=", ">": "<="}[relation.rel_op], relation.rhs)


def _strays(region: Boolean, box: Box) -> list[_Stray]:
    found = cylinders(Domain(box, And.make_args(region)))
    order = [x for x, _, _ in reversed(found[0].limits)] if found else box
    return _Sweep(region, {x: box[x] for x in order}).over({}, found)


class _Sweep:
    """A point gives the outer variables their values. One that is its own value ranges over an open interval."""

    def __init__(self, region: Boolean, box: Box) -> None:
        self.region, self.box = region, box

    def over(self, point: Point, near: Sequence[Summand], is_complete: bool = True) -> list[_Stray]:
        """The strays above a point. The closures of the cylinders `near` reach it, and if `is_complete` no others."""
        x, *inner = list(self.box)[len(point) :]
        spans = {cylinder: span for cylinder in near if (span := _span(cylinder, point)) is not None}
        is_complete = is_complete and len(spans) == len(near)
        if not inner:
            strays = list(self._in_fibre(point, x, list(spans.values())))
            if strays and not is_complete:
                raise Unsupported(f"cannot tell which points on the edge of {brief(self.region)} have mass near them")
            return strays

        def above(value: Expr) -> list[_Stray]:
            reaching = [cylinder for cylinder, span in spans.items() if _holds(span, value)]
            return self.over({**point, x: value}, reaching, is_complete)

        parts = intervals(x, *self.box[x], lambda _: above(x))
        cuts = [end for end in (self.box[x][0], *(high for _, high, _ in parts)) if not is_infinite(end)]
        return [
            *((*_between(x, low, high), *stray) for low, high, strays in parts for stray in strays),
            *((build.relation(x, "==", tidy(cut)), *stray) for cut in cuts for stray in above(cut)),
        ]

    def _in_fibre(self, point: Point, x: Symbol, covered: Sequence[tuple[Expr, Expr]]) -> Iterator[_Stray]:
        """The parts of the region, in the innermost variable, that lie outside the closed intervals `covered`."""
        condition, whole = _condition_at(self.region, point), self.box[x]
        ends = ascending([*whole, *(end for span in covered for end in span)])
        candidates = [end for end in whole if not is_infinite(end) and not any(_holds(span, end) for span in covered)]
        for low, high in pairwise(ends):
            if not any(_holds(span, low) and _holds(span, high) for span in covered):
                parts = _pieces_where_real(condition, x, low, high)
                yield from (_between(x, a, b) for a, b, holds in parts if holds)
                candidates += [a for a, _, _ in parts[1:]]
        for value in candidates:
            with suppress(Undefined):
                if value_at(condition, x, value):
                    yield (build.relation(x, "==", tidy(value)),)


def _pieces_where_real(condition: Boolean, x: Symbol, low: Expr, high: Expr) -> list[tuple[Expr, Expr, Boolean]]:
    """The pieces of a condition, which is false where it has no value."""
    try:
        return list(pieces(condition, x, low, high))
    except Undefined as gap:
        before = _pieces_where_real(condition, x, low, gap.low) if compare(low, gap.low) else []
        after = _pieces_where_real(condition, x, gap.high, high) if compare(gap.high, high) else []
        return [*before, *([(gap.low, gap.high, S.false)] if compare(gap.low, gap.high) else []), *after]


def _condition_at(condition: Boolean, point: Point) -> Boolean:
    """With the coordinates put in, and false where it has no value. SymPy's relations would judge by floats."""
    if not condition.is_Relational:
        parts = [_condition_at(part, point) for part in condition.args]
        return build.connected(condition.func, parts) if parts else condition
    gap = at(condition.lhs - condition.rhs, point)
    return S.false if has_no_value(gap) else build.relation(gap, condition.rel_op, S.Zero)


def _holds(span: tuple[Expr, Expr], value: Expr) -> bool:
    return compare(span[0], value) <= 0 <= compare(span[1], value)


def _between(x: Symbol, low: Expr, high: Expr) -> _Stray:
    return tuple(build.relation(x, op, tidy(end)) for op, end in ((">", low), ("<", high)) if not is_infinite(end))


def _span(cylinder: Summand, point: Point) -> tuple[Expr, Expr] | None:
    """The limits of the next variable, continued to a point of the closed base. None if they may depend on the path."""
    outer, (_, *ends) = cylinder.limits[::-1][: len(point)], cylinder.limits[-1 - len(point)]
    low, high = (_continued(end, point, outer) for end in ends)
    return None if low is None or high is None else (low, high)


def _continued(end: Expr, point: Point, outer: Sequence[tuple[Symbol, Expr, Expr]]) -> Expr | None:
    fixed = [x for x in point if point[x] != x and x in symbols_of(end)]
    if not fixed:
        return end
    needs = smoothness(end, only_continuous=True)
    if needs is not None and all(sign(at(part, point)) in signs for part, signs in needs):
        return at(end, point)
    # If only one variable is at a cut, and the others are in general position, there is only one way to approach.
    x, low, high = next(limits for limits in outer if limits[0] == fixed[-1])
    if any(y != x and point[y] != y for y in variables_of([end, low, high], point)):
        return None
    return limit(end, x, point[x], 1 if compare(low, point[x]) == 0 else -1)
