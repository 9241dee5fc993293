"""A SymPy set, or a condition on one variable, as a `RealSet`."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanFunction

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.sets.real_set import EMPTY, REALS, Breakpoint, RealSet
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.exact.solving.partial import partial_pieces, value_of
from marginsym.exact.solving.periods import period_of, repeats
from marginsym.exact.solving.pieces import is_entire


def from_sympy(region: Basic, x: Symbol, within: RealSet = REALS) -> RealSet:
    """The points of `within` that lie in a set, or meet a condition on `x`. A comparison without a value fails.

    Conditions are solved only between the ends of `within`, so they need not be solvable on the whole line.
    """
    return _read(region, x, within) & within


def _read(region: Basic, x: Symbol, within: RealSet) -> RealSet:
    """A set that is right on `within`, and has no members beyond its ends."""
    if isinstance(region, sp.Union | sp.Or):
        return RealSet.union([_read(part, x, within) for part in region.args])
    if isinstance(region, sp.Intersection | sp.And):
        found = _read(region.args[0], x, within)
        for part in region.args[1:]:
            found &= _read(part, x, within)
        return found
    if isinstance(region, sp.Not):
        return _cover(within) - _read(region.args[0], x, within)
    if isinstance(region, sp.Complement):
        return _read(region.args[0], x, within) - _read(region.args[1], x, within)
    if isinstance(region, sp.ConditionSet) and region.sym.is_Symbol:
        base = _read(region.base_set, x, within)
        return base & _read(region.condition, region.sym, base)
    if isinstance(region, sp.Contains) and region.args[0] == x:
        return _read(region.args[1], x, within)
    if isinstance(region, BooleanFunction) and not isinstance(region, sp.Contains):
        return _read(region.to_nnf(simplify=False), x, within)
    return _solved(region, x, within) if region.is_Relational else _listed(region, x) & _cover(within)


def _cover(region: RealSet) -> RealSet:
    """The set with its periodic parts filled in."""
    if not region.periodic_parts:
        return region
    return RealSet(bool(region.start), tuple(mark._replace(after=bool(mark.after)) for mark in region.breakpoints))


def _listed(region: Basic, x: Symbol) -> RealSet:
    """A set that names its points or its ends."""
    if region in (S.true, S.UniversalSet, S.false, S.EmptySet):
        return REALS if region in (S.true, S.UniversalSet) else EMPTY
    if isinstance(region, sp.ProductSet):
        raise InvalidInput(f"expected a set of numbers, but {brief(region)} has several coordinates")
    if isinstance(region, sp.Interval):
        ends = real_values([region.start, region.end])
        if len(ends) < 2:
            return EMPTY
        return RealSet.interval(ends[0], ends[1], bool(region.left_open), bool(region.right_open))
    if isinstance(region, sp.FiniteSet):
        return RealSet.points(real_values(region.args))
    if isinstance(region, sp.ImageSet) and len(region.lamda.variables) == 1:
        (index,), formula = region.lamda.args
        if isinstance(region.base_set, sp.FiniteSet):
            return RealSet.points(real_values([substitute(formula, index, one) for one in region.base_set.args]))
        return _linear_image(region, formula, index, region.base_set)
    return _linear_image(region, x, x, region)


def real_values(numbers: Sequence[Basic]) -> list[Expr]:
    """The values of those members of a set that have a real one."""
    for number in numbers:
        if not isinstance(number, Expr):
            raise InvalidInput(f"expected a set of numbers, but it holds {brief(number)}")
    return [value for value in map(value_of, numbers) if value is not None]


def _linear_image(region: Basic, formula: Basic, index: Symbol, indices: Basic) -> RealSet:
    """The values of a linear formula on integers at equal steps. `region` is for the message if it is no such thing."""
    line = linear(formula, index) if isinstance(formula, Expr) else None
    if line is None or not (way := sign(line[1])):
        raise Unsupported(f"cannot work with the set {brief(region)}, whose points are not evenly spaced")
    if not (isinstance(indices, sp.Range) or indices in (S.Integers, S.Naturals, S.Naturals0)):
        raise Unsupported(f"cannot work with the set {brief(region)}")
    if isinstance(indices, sp.Range) and indices.step is S.One:
        # SymPy cannot find the ends of a range with symbols.
        ends = [indices.start, indices.stop - 1]
        ends = ends if symbols_of(indices) else real_values(ends)
        if len(ends) < 2:
            return EMPTY
    elif indices.is_empty:
        return EMPTY
    else:
        ends = [indices.inf, indices.sup]
    origin = line[0] + line[1] * next((end for end in ends if not is_infinite(end)), 0)
    if isinstance(ends[0], sp.ceiling) and indices.step is S.One:
        # The integers from ⌈c⌉ on are those from c on, and c can be compared with other points.
        origin, ends = line[0], [ends[0].args[0], ends[1]]
    if isinstance(ends[1], sp.floor) and indices.step is S.One:
        origin, ends = line[0], [ends[0], ends[1].args[0]]
    low, high = [way * end if is_infinite(end) else line[0] + line[1] * end for end in ends][::way]
    return RealSet.progression(origin, way * line[1] * abs(getattr(indices, "step", 1))) & RealSet.interval(low, high)


def _solved(relation: Relational, x: Symbol, within: RealSet) -> RealSet:
    """Where a comparison holds. One that is periodic is solved on a single period."""
    difference = relation.lhs - relation.rhs
    if any(depends(branch, x) for branch in difference.atoms(Inverse)):
        raise Unsupported(f"cannot solve {brief(relation)} for {x}")
    # A damped wave repeats in its sign.
    undamped = (factor for factor in sp.Mul.make_args(difference) if not (factor.func is sp.exp and is_entire(factor)))
    difference = sp.Mul(*undamped)
    period = period_of(difference, x)
    period = period if period is not None and repeats(difference, x, period) else None
    parts = [RealSet.points(p for p, belongs, _ in within.breakpoints if belongs and _holds(relation, x, p))]
    for low, high, filling in within.gaps:
        if not filling:
            continue
        is_bounded = not (is_infinite(low) or is_infinite(high))
        if period is None or (is_bounded and compare(high - low, period) <= 0):
            parts.append(_solved_between(relation, x, low, high, RealSet(filling)))
            continue
        origin = low if not is_infinite(low) else S.Zero if is_infinite(high) else high - period
        first = RealSet.points([origin] if _holds(relation, x, origin) else [])
        one_period = first | _solved_between(relation, x, origin, origin + period, REALS)
        parts.append(one_period.repeated(origin, period) & RealSet.interval(low, high, True, True))
    return RealSet.union(parts)


def _solved_between(relation: Relational, x: Symbol, low: Expr, high: Expr, needed: RealSet) -> RealSet:
    """On an open interval. Of the points between its pieces, only those that are `needed` are tried."""
    first, *others = partial_pieces(relation, x, low, high)
    marks = (
        Breakpoint(point, point in needed and _holds(relation, x, point), value is S.true) for point, _, value in others
    )
    return RealSet(first.value is S.true, tuple(marks)) & RealSet.interval(low, high, True, True)


def _holds(relation: Relational, x: Symbol, point: Expr) -> bool:
    return value_of(relation, x, point) is S.true
