"""Sets of the line against plain Python predicates, on a grid that holds every breakpoint and a point between."""

import operator
import random
from fractions import Fraction

import pytest
import sympy as sp
from sympy import FiniteSet, Interval, Range, Rational, S, Symbol, cos, floor, log, oo, pi, sin

from marginsym import InvalidInput, Unsupported
from marginsym.cells import explore, root_cell
from marginsym.exact.sets import EMPTY, REALS, RealSet, from_sympy, to_sympy

x = Symbol("x")
GRID = [Fraction(n, 4) for n in range(-72, 73)]


def random_set(rng, depth):
    if depth:
        (left, one), (right, other) = random_set(rng, depth - 1), random_set(rng, depth - 1)
        operation, rule = rng.choice(
            [(operator.or_,) * 2, (operator.and_,) * 2, (operator.xor,) * 2, (operator.sub, operator.gt)]
        )
        return operation(left, right), lambda p: rule(one(p), other(p))
    a, b = sorted(Fraction(rng.randint(-10, 10), 2) for _ in range(2))
    step, opens = rng.choice([1, 2, 3, Fraction(3, 2)]), (rng.random() < 0.5, rng.random() < 0.5)

    def between(p, low, high):
        return low < p < high or (low <= p <= high and not (opens[0] and p == low) and not (opens[1] and p == high))

    return rng.choice(
        [
            (RealSet.interval(S(a), S(b), *opens), lambda p: between(p, a, b)),
            (~RealSet.interval(S(a), oo), lambda p: p < a),
            (RealSet.points([S(b), S(a)]), lambda p: p in (a, b)),
            (RealSet.progression(S(a), S(step)), lambda p: (p - a) % step == 0),
            (
                RealSet.interval(S(a), S(a) + S.Half, *opens).repeated(S(a), S(step)),
                lambda p: between((p - a) % step, 0, Fraction(1, 2)),
            ),
        ]
    )


@pytest.mark.parametrize("seed", range(60))
def test_operations_and_the_way_through_sympy_keep_every_point(seed):
    rng = random.Random(seed)
    region, holds = random_set(rng, 1 + seed % 3)
    members = [p for p in GRID if holds(p)]
    assert [p for p in GRID if S(p) in region] == members
    assert bool(region) == bool(members) and all(holds(Fraction(p.p, p.q)) for p in region.samples())
    assert not from_sympy(to_sympy(region, x, ranges=bool(seed % 2)), x) ^ region


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ((x <= 1) | (x**2 < 4), Interval.open(-oo, 2)),
        (log(x) <= 0, Interval.Lopen(0, 1)),
        (sp.Eq(x**3, x), FiniteSet(-1, 0, 1)),
        (sp.Union(Range(3, oo), FiniteSet(1, 2), evaluate=False), Range(1, oo)),
        (sp.Union(Range(0, 10**9, 2), Range(1, 10**9, 2), evaluate=False), Range(10**9)),
        (sp.Intersection(S.Integers, Interval(-pi, pi), evaluate=False), FiniteSet(*range(-3, 4))),
        (sp.Eq(sin(pi * x), 0) & (x < 1), Range(0, -oo, -1).reversed),
        ((cos(x) > 0) & (x > 0) & (x < 7), Interval.open(0, pi / 2) | Interval.open(3 * pi / 2, 7)),
        (sp.Contains(x, S.Naturals) & (sin(x) > 0) & (x < 8), FiniteSet(1, 2, 3, 7)),
        (sin(x) <= 1, S.Reals),
    ],
)
def test_the_written_form(given, written):
    within = RealSet.interval(S(-9), S(9)) if given.has(sp.Contains) else REALS
    assert to_sympy(from_sympy(given, x, within), x) == written


def test_zeros_of_a_wave_are_one_progression_from_the_first():
    zeros = to_sympy(from_sympy(sp.Eq(cos(x), 0) & (x > 0), x), x)
    assert zeros.base_set is S.Naturals0 and [zeros.lamda(0), zeros.lamda(1)] == [pi / 2, 3 * pi / 2]


def test_a_periodic_tail_takes_in_the_interval_that_continues_it():
    tail = from_sympy((sin(x) >= 0) & (x > 4), x)
    assert to_sympy(tail | RealSet.interval(S.Zero, pi), x).base_set == Interval(0, oo)


def test_a_condition_is_solved_only_where_it_is_needed():
    assert from_sympy(sp.Eq(sin(1 / x), 0), x, RealSet.interval(Rational(1, 7), S.One)).ends == [1 / (2 * pi), 1 / pi]


def test_ends_may_hold_parameters():
    a = Symbol("a", positive=True)

    def meet(cell):
        return to_sympy(RealSet.interval(S.Zero, cell.apply(a)) & RealSet.interval(S.One, oo), x)

    def counts(cell):
        return to_sympy(RealSet.progression(S.Zero, S.One) & RealSet.interval(floor(a) + 1, oo), x)

    assert [found for _, found in explore(root_cell([a]), meet)] == [S.EmptySet, FiniteSet(1), Interval(1, a)]
    assert [found.subs(a, pi) for _, found in explore(root_cell([a]), counts)] == [Range(4, oo)]


def test_refusals():
    with pytest.raises(Unsupported, match="periods"):
        RealSet.progression(S.Zero, S.One) | RealSet.progression(S.Zero, pi)
    with pytest.raises(InvalidInput, match="several coordinates"):
        from_sympy(S.Reals**2, x)
    assert not EMPTY and not RealSet.progression(S.Zero, S(2)) & RealSet.interval(S.Zero, S(2), True, True)
