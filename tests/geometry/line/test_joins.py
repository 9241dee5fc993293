"""Eta and the sets at a point where two pieces of a class density meet."""

import random
from itertools import pairwise

import pytest
from sympy import Heaviside, Interval, Piecewise, Rational, S, Symbol, symbols
from sympy.stats import ContinuousRV, Trapezoidal, Triangular, Uniform, UniformSum

from marginsym import Density, Mixture, Model

x, HALF = Symbol("x"), S.Half
FLAT = Uniform(x, 0, 2)


def written(density):
    return ContinuousRV(x, density, Interval(0, 2))


PEAKS = [
    Triangular(x, 0, 2, 1),
    UniformSum(x, 2),
    Mixture((HALF, Triangular(x, 0, 1, 1)), (HALF, Triangular(x, 1, 2, 1))),
    Mixture((HALF, Density(2 * x, (x > 0) & (x < 1), x)), (HALF, Density(4 - 2 * x, (x > 1) & (x < 2), x))),
    written(Piecewise((x, x <= 1), (2 - x, True))),
    written(Piecewise((x, x < 1), (2 - x, x > 1), (0, True))),
    written(Piecewise((x, x < 1), (2 - x, x > 1))),
    written(Piecewise((x, x <= 1), (0, True)) + Piecewise((2 - x, x >= 1), (0, True))),
    written(x * Heaviside(1 - x, 1) + (2 - x) * Heaviside(x - 1, 1)),
]


@pytest.mark.parametrize("peak", PEAKS, ids=range(len(PEAKS)))
def test_one_law_has_one_answer_however_it_is_written(peak):
    # The odds are the density of the peak: 1 - |x - 1|.
    m = Model.from_classes(FLAT, peak, Rational(1, 3))
    assert [m.eta.subs(x, point) for point in (HALF, 1, 2)] == [Rational(1, 3), HALF, 0]
    assert m.threshold_set() == m.bayes_region() == {1}
    assert [(c.location, c.order, c.kind) for c in m.contacts()] == [(1, 1, "tangency")]


def test_a_written_jump_keeps_its_side():
    for holds, region in ((x < 1, Interval.Ropen(0, 1)), (x <= 1, Interval(0, 1))):
        m = Model.from_classes(FLAT, written(Piecewise((Rational(3, 4), holds), (Rational(1, 4), True))))
        assert m.bayes_region() == region
        assert m.eta.subs(x, 1) == (Rational(3, 5) if 1 in region else Rational(1, 3))


def test_a_class_holds_the_end_of_its_support_at_a_join_of_the_other():
    for ends in ((0, 1), (1, 2)):
        assert Model.from_classes(Uniform(x, *ends), PEAKS[0]).threshold_set() == {1}


def test_open_and_closed_ends_of_one_support():
    m = Model.from_classes(Density(HALF, (x > 0) & (x < 2), x), FLAT, Rational(1, 3))
    assert m.bayes_region() is S.EmptySet


def test_pieces_that_meet_for_some_parameters():
    a, c = symbols("a c", positive=True)
    eta = Model.from_classes(FLAT, Mixture((HALF, Uniform(x, 0, a)), (HALF, Uniform(x, 1, 2)))).eta
    assert [eta.subs(a, end).subs(x, 1) for end in (HALF, 1, 2)] == [HALF, HALF, Rational(3, 5)]
    m = Model.from_classes(FLAT, Triangular(x, 0, 2, c), Rational(1, 3))
    for mode in (HALF, 1, 2):
        assert m.eta.subs(c, mode).subs(x, mode) == HALF
        assert m.threshold_set().subs(c, mode) == {mode}


@pytest.mark.parametrize("seed", range(12))
def test_eta_of_histograms_is_one_of_its_limits_at_each_edge(seed):
    rng, prior = random.Random(seed), Rational(2, 5)
    bins = []
    for _ in range(2):
        spans = [*pairwise(sorted(rng.sample(range(6), 3))), sorted(rng.sample(range(6), 2))][: rng.randint(2, 3)]
        weights = [rng.randint(1, 4) for _ in spans]
        bins.append([(Rational(weight, sum(weights)), *span) for weight, span in zip(weights, spans, strict=True)])
    m = Model.from_classes(*(Mixture(*((w, Uniform(x, a, b)) for w, a, b in own)) for own in bins), prior)

    def eta(point):
        zero, one = (sum(w / (b - a) for w, a, b in own if a < point < b) for own in bins)
        return prior * one / (prior * one + (1 - prior) * zero) if zero or one else None

    for edge in range(6):
        is_join = any(edge in {a for _, a, _ in own} & {b for _, _, b in own} for own in bins)
        if limits := {eta(edge - HALF), eta(edge + HALF)} - {None}:
            value = m.eta.subs(x, edge)
            assert value in limits if is_join else min(limits) <= value <= max(limits)
            assert (edge in m.bayes_region(), edge in m.threshold_set()) == (value >= HALF, value == HALF)


def test_both_corners_of_a_trapezoid():
    # The flat top has the height 2/3, and so the odds 1.
    m = Model.from_classes(FLAT, Trapezoidal(x, 0, HALF, 3 * HALF, 2), Rational(3, 7))
    assert m.threshold_set() == Interval(HALF, 3 * HALF)
    assert m.eta.subs(x, HALF) == m.eta.subs(x, 3 * HALF) == HALF
