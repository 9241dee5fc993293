"""Whether inequalities in several features can hold together. Each answer is a proof or an exact point."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from sympy import Dummy, Expr, Mul, Pow, S, Symbol, oo

from marginsym.cells import Cell
from marginsym.cells.proofs.relaxation import possible_signs
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import ANY, NONNEGATIVE, POSITIVE, ZERO, Fact
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.limits import activity
from marginsym.probability.space.algebra.formulas import Point, variables_of
from marginsym.probability.space.regions.bisection import BoxSearch, excludes
from marginsym.probability.space.regions.domains import (
    Box,
    edge_of,
    narrowed,
    positive,
    sides_of,
    spans_of,
    whole_space,
)

# How many boxes are looked at before algebra is tried, and after it.
_FIRST_STEPS, _LAST_STEPS = 12, 2500
_LADDER = [*(-(S(2) ** n) for n in range(20, -1, -1)), S.Zero, *(S(2) ** n for n in range(21))]


@activity("proving that there is no negative value of")
def find_negative(expr: Expr, features: Sequence[Symbol], constraints: Sequence[Expr]) -> Point | None:
    """A point at which `expr` is negative, or None if it is proved to have none where all constraints are positive.

    `expr` must be analytic there. The point gives a value to each feature, in their order.

    >>> from sympy import symbols
    >>> x, y = symbols("x y")
    >>> find_negative(1 - 2*x*y, [x, y], [1 - x**2 - y**2]) is None
    True
    >>> find_negative(1 - x - y, [x, y], [x, 1 - x, y, 1 - y])
    {x: 3/4, y: 1/2}
    """
    box = box_of(features, constraints)
    if box is None or span_over(expr, spans_of(box)).low >= 0:
        return None
    search = BoxSearch([(part, POSITIVE) for part in (*constraints, _sign_part(-expr, box))], box)
    if not _settle(search, _LAST_STEPS):
        raise Unsupported(
            f"cannot prove that {brief(expr)} is never negative on the support; "
            "try it as a sum or product of parts whose signs are plain"
        )
    return search.found


def find_point(features: Sequence[Symbol], constraints: Sequence[Expr]) -> Point | None:
    """A point at which all constraints are positive, or None if there is proved to be none."""
    box = box_of(features, constraints)
    if box is None or not box:
        return None if box is None else {}
    search = BoxSearch([(part, POSITIVE) for part in constraints], box)
    if not _settle(search, _LAST_STEPS // 4):
        raise Unsupported(f"cannot tell whether {brief(', '.join(map(str, constraints)))} are ever positive together")
    return search.found


def is_empty(facts: Sequence[Fact], box: Box) -> bool:
    """True if no point of the closed box gives each expression one of its signs. False means no proof."""
    if any(sign(expr) not in signs for expr, signs in facts if not involves(expr, box)):
        return True
    if not (moving := [fact for fact in facts if involves(fact[0], box)]):
        return False
    search = BoxSearch(moving, box)
    return _settle(search, _LAST_STEPS // 4, only_empty=True) and search.found is None


def _settle(search: BoxSearch, steps: int, only_empty: bool = False) -> bool:
    """Whether the search has ended, by a few bisections, then by algebra, then by up to `steps` more bisections."""
    [(box, facts, _)] = search.boxes
    if search.run(1 if search.parametric else _FIRST_STEPS):
        return True
    if _contradict(facts, box):
        search.boxes.clear()
        return True
    # Where algebra has found no contradiction between polynomials, there is nearly always none.
    hopeless = only_empty and all(expr.is_rational_function() for expr, _ in facts)
    return search.run(steps // 25 if hopeless or search.parametric else steps)


def _contradict(facts: Sequence[Fact], box: Box) -> bool:
    """Whether the facts fail already as polynomials in the features and in the functions of them."""
    cell = scope.current.get()
    outer = cell.region if isinstance(cell, Cell) else ParameterRegion()
    # Bounds on a surd cannot show that a line only touches a circle. Its equation can.
    surds = {n: Dummy() for part, _ in facts for n in part.atoms(Pow) if n.base.is_Rational and n.exp.is_Rational}
    *given, (expr, signs) = [(part.xreplace(surds), allowed) for part, allowed in facts]
    known = {**outer.facts, **{name**surd.exp.q - surd.base**surd.exp.p: ZERO for surd, name in surds.items()}}
    known.update(dict.fromkeys(surds.values(), POSITIVE))
    # Closed bounds would double the search for each face, and an open system loses nothing without the faces.
    closed = any(0 in signs for _, signs in facts)
    for part, allowed in given:
        known[part] = known.get(part, ANY) & allowed
    if any(not part.is_polynomial() for part, _ in facts) or closed:
        known = {**{end: NONNEGATIVE if closed else POSITIVE for end in sides_of(box) if end not in known}, **known}
    region = replace(outer, symbols=(*outer.symbols, *surds.values(), *box), facts=known)
    try:
        return not all(known.values()) or not possible_signs(region, expr, signs)
    except Unsupported:  # too large to multiply out
        return False


def _sign_part(expr: Expr, box: Box) -> Expr:
    """An expression with the sign of `expr`, without the factors whose sign is plain."""
    constant, parts = factors(expr)
    spans = spans_of(box)
    kept = [S(span_over(part, spans).sign() or part) ** (2 - power % 2) for part, power in parts]
    return expr if kept == [part for part, _ in parts] and len(kept) == 1 else Mul(sign(constant), *kept)


def box_of(features: Sequence[Symbol], constraints: Sequence[Expr]) -> Box | None:
    """A box around the region where all constraints are positive, or None if that is plainly empty.

    It is the box of the linear constraints, with any infinite end brought in as far as the others are proved to allow.
    """
    if any(sign(constraint) <= 0 for constraint in constraints if not involves(constraint, features)):
        return None
    domain = narrowed(whole_space(features), positive(c for c in constraints if involves(c, features)))
    if S.false in domain.conditions:
        return None
    box, others = dict(domain.ranges), [edge_of(condition) for condition in domain.conditions]
    for x in variables_of(others, features):
        low, high = box[x]
        low = -_upper_bound(-x, others, box) if is_infinite(low) else low
        box[x] = low, _upper_bound(x, others, box) if is_infinite(high) else high
    return None if any(compare(low, high) >= 0 for low, high in box.values()) else box


def _upper_bound(coordinate: Expr, constraints: list[Expr], box: Box) -> Expr:
    """A power of 2 that a feature, or its negative, does not pass in the region."""
    [x] = symbols_of(coordinate)

    def is_bound(bound: Expr) -> bool:
        low, high = box[x]
        beyond = {**box, x: (bound, high) if coordinate == x else (low, -bound)}
        if any(map(symbols_of, beyond[x])) or compare(*beyond[x]) >= 0:
            return not any(map(symbols_of, beyond[x]))
        spans = spans_of(beyond)
        if any(excludes(span_over(part, spans), POSITIVE) for part in constraints):
            return True
        return len(box) <= 4 and _contradict([(part, POSITIVE) for part in (*constraints, *sides_of(beyond))], beyond)

    if not is_bound(_LADDER[-1]):
        return oo
    return _LADDER[bisect_left(_LADDER, True, key=is_bound)]
