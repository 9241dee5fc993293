"""Class laws of unlike kinds, integer parts, and the places where a formula has no value."""

import math

import pytest
from sympy import (
    E,
    Interval,
    N,
    Range,
    Rational,
    S,
    Symbol,
    besselk,
    ceiling,
    exp,
    floor,
    oo,
    pi,
    sin,
    sqrt,
)  # fmt: skip
from sympy.stats import Beta, Exponential, FiniteRV, NegativeBinomial, Poisson, Uniform

from marginsym import Density, InvalidInput, Mixture, Model
from marginsym.exact.solving.pieces import Undefined
from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.line.joint import Classes

x, t = Symbol("x"), Symbol("t")
HALF = S.Half


def values(model, *points):
    return [model.eta.subs(x, point) for point in points]


def test_eta_at_an_integer_comes_from_the_masses():
    assert values(Model.from_classes(Poisson(x, 1), Uniform(x, 0, 2)), 0, HALF, 1, 5) == [0, 1, 0, 0]
    mixed = Mixture((HALF, Poisson(x, 1)), (HALF, Uniform(x, 0, 1)))
    assert values(Model.from_classes(mixed, Uniform(x, 0, 2)), HALF, 1, Rational(3, 2)) == [HALF, 0, 1]


def test_a_law_on_the_integers_has_no_mass_between_them():
    m = Model.from_classes(FiniteRV(x, {HALF: HALF, 1: HALF}), Poisson(x, 1))
    assert values(m, 0, HALF, 2) == [1, 0, 1]
    assert N(m.eta.subs(x, 1)) == pytest.approx(2 / (2 + math.e))


@pytest.mark.parametrize("r", [2, 3, 0.5])
def test_poisson_against_negative_binomial(r):
    m = Model.from_classes(Poisson(x, 2), NegativeBinomial(x, r, HALF))
    pairs = [
        (math.exp(-2) * 2**k / math.factorial(k), math.gamma(k + r) / math.gamma(r) / math.factorial(k) / 2 ** (k + r))
        for k in range(80)
    ]
    for level in (0.1, 0.3, 0.6, 0.95):
        expected = sum((a + b) / 2 for a, b in pairs if abs(a - b) / (a + b) <= level)
        assert N(m.margin_cdf(level)) == pytest.approx(expected, abs=1e-12)


def test_the_arcsine_law_against_the_uniform():
    # The densities meet at s and 1 - s, where s (1 - s) = 1/pi**2.
    s = (1 - math.sqrt(1 - 4 / math.pi**2)) / 2
    m = Model.from_classes(Beta(x, HALF, HALF), Uniform(x, 0, 1))
    assert N(m.bayes_risk()) == pytest.approx(s + 0.5 - 2 / math.pi * math.asin(math.sqrt(s)))
    # At each crossing the density is 1 and |M'| = pi**2 (1 - 2s)/4.
    assert N(m.margin_asymptotic(t) / t) == pytest.approx(16 / (math.pi**2 * (1 - 2 * s)))


def test_two_poles_at_one_point_leave_eta_to_its_limit():
    laws = [LineLaw(x, (Spread(S.Zero, oo, 2 * c * besselk(0, c * x) / pi),)) for c in (1, 2)]
    with pytest.raises(Undefined):
        Classes(tuple(laws), HALF).eta_at(S.Zero)
    # The likelihood ratio is 3(1 - x)/2, so the odds are 1 - x.
    m = Model.from_classes(Beta(x, HALF, 1), Beta(x, HALF, 2), prior=Rational(2, 5))
    assert m.threshold_set() == {0}


def test_the_integer_part_of_a_falling_function():
    m = Model(2 ** floor(-x), Exponential(x, 1))
    assert m.threshold_set() == Interval.Lopen(0, 1)
    # The sum of 2**-k (e - 1) e**-k over k >= 1.
    assert N(m.bayes_risk()) == pytest.approx((math.e - 1) / (2 * math.e - 1))


def test_a_rounded_eta_is_checked_at_the_end_of_the_support():
    with pytest.raises(InvalidInput, match=r"eta\(0\) = 2"):
        Model(2 ** (1 - ceiling(x)), Exponential(x, 1)).bayes_risk()


def test_a_rounded_eta_with_atoms():
    law = Mixture((HALF, Exponential(x, 1)), (HALF, FiniteRV(x, {1: HALF, Rational(5, 2): HALF})))
    expected = (E - 1) / (2 * E - 1) / E / 2 + Rational(1, 8) + Rational(1, 16)
    assert N(Model(2 ** -floor(x), law).bayes_risk()) == pytest.approx(float(expected))


def test_eta_need_not_be_real_between_the_integers():
    assert Model(sqrt(x * (x - 1)) / (x + 1), Poisson(x, 1)).bayes_region() == Range(3, oo)
    with pytest.raises(InvalidInput, match="x = 0"):
        Model(sqrt(x - 2) / (x + 1), Poisson(x, 1)).bayes_risk()


def test_a_damped_wave_that_leaves_the_range():
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(HALF + 2 * exp(-x) * sin(x), Exponential(x, 1)).bayes_risk()


def test_the_two_sides_of_a_crossing_may_cancel_to_every_order():
    m = Model(x, Density(1 + sin(2 * pi * x), (x >= 0) & (x <= 1), x))
    assert m.margin_asymptotic(t, terms=2) == t
