"""A boundary in several features whose coefficients are rounded, after its equation was multiplied by any number."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from sympy import Basic, Dummy, Expr, S, Symbol, default_sort_key
from sympy.core.relational import Relational

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.algebra.rewrite import is_radical
from marginsym.exact.calculus import involves, substitute, symbols_of
from marginsym.exact.signs.sign import by_value, compare, inside, sign
from marginsym.exact.solving.roots import zeros
from marginsym.grading.answers import Answer
from marginsym.grading.rounding.constants import with_decimals
from marginsym.grading.standard import Standard

# The coefficient of each term of an equation.
Coefficients = Mapping[Expr, Expr]
# For each unknown: the least number that it may be, the one that was typed, and the greatest.
RoundingRanges = Mapping[Dummy, tuple[Expr, Expr, Expr]]


def with_exact_coefficients(
    answer: Answer, standard: Standard, right: Basic, features: Sequence[Symbol]
) -> Iterator[Basic]:
    """The set with its decimals moved so that each of its equations, if it can be, is a multiple of a right one."""
    unknowns, ranges = [], {}
    for typed in answer.decimals:
        low, high = standard.reach(typed)
        unknowns.append(Dummy("d", positive=True) if 0 < low < high else typed.value)
        if unknowns[-1].is_Dummy:
            ranges[unknowns[-1]] = low, typed.value, high
    found: dict[Dummy, Expr] = {}
    with suppress(InvalidInput, Unsupported):
        for own in _rows(answer.with_decimals(unknowns), features) if ranges else ():
            fits = (_fitted(own, wanted, ranges) for wanted in _rows(right, features) if wanted.keys() <= own.keys())
            found = next(filter(None, fits), {}) | found
    pairs = zip(unknowns, answer.decimals, strict=True)
    yield from with_decimals(answer, [found.get(unknown, typed.value) for unknown, typed in pairs])


def _rows(region: Basic, features: Sequence[Symbol]) -> Iterator[Coefficients]:
    for relation in sorted(region.atoms(Relational), key=default_sort_key):
        # A radius is compared through its square.
        power = 2 if any(is_radical(side) and involves(side, features) for side in relation.args) else 1
        yield monomials(relation.lhs**power - relation.rhs**power, features)


def _fitted(own: Coefficients, wanted: Coefficients, ranges: RoundingRanges) -> dict[Dummy, Expr] | None:
    """Values in their ranges, found one at a time, that make one row a multiple of the other."""
    scale = _scale(own, wanted, ranges)
    if scale is None:
        return None
    equations, found = [own[term] - scale * wanted.get(term, S.Zero) for term in own], {}
    while open_ones := [equation for equation in equations if involves(equation, ranges)]:
        equation = min(open_ones, key=lambda equation: len(symbols_of(equation)))
        unknown, *others = sorted(symbols_of(equation), key=lambda d: (ranges[d][0] / ranges[d][2], d.dummy_index))
        # With several unknowns left, the one that was typed most roughly is taken as exact.
        value = ranges[unknown][1] if others else _solution(equation, unknown, ranges[unknown][0], ranges[unknown][2])
        if value is None:
            return None
        found[unknown] = value
        equations = [substitute(one, unknown, value) for one in equations if others or one is not equation]
    return None if any(map(sign, equations)) else found


def _scale(own: Coefficients, wanted: Coefficients, ranges: RoundingRanges) -> Expr | None:
    """A factor that suits each coefficient that holds at most one unknown."""
    spans = []
    for term, coefficient in wanted.items():
        ratio = own[term] / coefficient
        if not symbols_of(ratio):
            return ratio
        if len(symbols_of(ratio)) == 1:
            (unknown,) = symbols_of(ratio)
            spans.append(sorted((substitute(ratio, unknown, end) for end in ranges[unknown][::2]), key=by_value))
    if not spans:
        return None
    lows, highs = zip(*spans, strict=True)
    low, high = max(lows, key=by_value), min(highs, key=by_value)
    order = compare(low, high)
    return None if order > 0 else inside(low, high) if order else low


def _solution(equation: Expr, unknown: Dummy, low: Expr, high: Expr) -> Expr | None:
    ends = [end for end in (low, high) if sign(substitute(equation, unknown, end)) == 0]
    return next(iter(ends or zeros(equation, unknown, low, high)), None)
