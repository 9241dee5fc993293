"""Probabilities and means, against values from paper and against SciPy."""

import random

import numpy as np
import pytest
from scipy import integrate, stats
from sympy import (
    Abs,
    E,
    Eq,
    Max,
    Mod,
    Rational,
    S,
    Symbol,
    cos,
    exp,
    floor,
    frac,
    lambdify,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)
from sympy.stats import (
    Bernoulli,
    Beta,
    Cauchy,
    Exponential,
    Gamma,
    Geometric,
    Laplace,
    Normal,
    Pareto,
    Poisson,
    Uniform,
)

from marginsym import InvalidInput, JointNormal, Mixture, Model, Truncated, UniformOn, Unsupported, explain

x, y, z = symbols("x y z")
a = Symbol("a", positive=True)
HALF = S.Half


def under(*laws):
    return Model(HALF, *laws)


@pytest.mark.parametrize(
    ("laws", "f", "want"),
    [
        ([Exponential(x, 1)], floor(x), 1 / (E - 1)),
        ([Exponential(x, 1)], frac(x), 1 - 1 / (E - 1)),
        ([Exponential(x, 1)], Abs(sin(x)), (1 + exp(-pi)) / (2 - 2 * exp(-pi))),
        ([Exponential(x, 1)], exp(x), oo),
        ([Normal(x, 0, 1)], x * sin(x), exp(-HALF)),
        ([Uniform(x, 0, 1)], log(x), -1),
        ([Uniform(x, 0, 1)], -1 / x, -oo),
        ([Poisson(x, 2)], x**2, 6),
        ([Geometric(x, HALF)], 2**x, oo),
        ([Geometric(x, HALF)], 1 / x, log(2)),
        ([Geometric(x, HALF)], (-1) ** x, -Rational(1, 3)),
        ([Mixture((HALF, Bernoulli(x, HALF)), (HALF, Uniform(x, 0, 4)))], Max(x, 1), Rational(25, 16)),
        ([Cauchy(x, 0, 1), Uniform(y, 0, 1)], x**2, oo),
        ([Exponential(x, 1), Exponential(y, 2)], Max(x, y), Rational(7, 6)),
        ([JointNormal((x, y), [0, 0], [[1, HALF], [HALF, 1]])], exp(x + y), exp(Rational(3, 2))),
        ([UniformOn(x**2 + y**2 <= 1, x, y)], x**2, Rational(1, 4)),
        ([Bernoulli(x, HALF), Uniform(y, 0, 1)], y ** (1 + x), Rational(5, 12)),
        ([Bernoulli(x, HALF), Bernoulli(y, Rational(1, 3))], (x + y) ** 2, Rational(7, 6)),
        ([Truncated(Poisson(x, 1), x > 0)], x, E / (E - 1)),
        ([Truncated([Uniform(x, 0, 1), Uniform(y, 0, 1)], x < y)], x, Rational(1, 3)),
    ],
)
def test_means_from_paper(laws, f, want):
    got = under(*laws).expectation(f)
    assert got == want or abs((got - want).evalf(30)) < 1e-25
    assert "E[" in str(explain(under(*laws).expectation, f))


def test_a_mean_over_many_features_goes_term_by_term():
    features = symbols("x1:11")
    assert under(*(Uniform(feature, 0, 1) for feature in features)).expectation(sum(features) ** 2) == Rational(155, 6)


@pytest.mark.parametrize(("law", "f"), [(Cauchy(x, 0, 1), x), (Uniform(x, -1, 1), 1 / x), (Poisson(x, 1), 1 / x)])
def test_a_mean_without_a_value_is_invalid(law, f):
    with pytest.raises(InvalidInput):
        under(law).expectation(f)


def test_a_mean_that_is_not_proved_finite_is_refused():
    with pytest.raises((Unsupported, InvalidInput)):
        under(Cauchy(x, 0, 1), Cauchy(y, 0, 1)).expectation(x * sin(y) + y)


def test_a_mean_is_finite_for_some_parameters():
    mean = under(Pareto(x, 1, a)).expectation(x**2)
    assert [mean.subs(a, value) for value in (1, 2, 3)] == [oo, oo, 3]


def test_periodic_events():
    assert under(Exponential(x, 1)).probability(sin(x) > 0).equals(1 / (1 + exp(-pi)))
    assert under(Geometric(x, HALF)).probability(Eq(Mod(x, 2), 0)) == Rational(1, 3)


LAWS = [
    (Normal(x, 1, 2), stats.norm(1, 2)),
    (Laplace(x, 0, 1), stats.laplace()),
    (Gamma(x, 2, 1), stats.gamma(2)),
    (Beta(x, 2, 3), stats.beta(2, 3)),
]


@pytest.mark.parametrize("seed", range(12))
def test_class_means_agree_with_quadrature(seed):
    rng = random.Random(seed)
    (law, twin), shift = rng.choice(LAWS), Rational(rng.randrange(1, 9), 10)
    eta = rng.choice([1 / (1 + x**2), exp(-Abs(x)), (1 + cos(x)) / 4 + Rational(1, 4)])
    f = rng.choice([Abs(x - shift), x**2, Max(x, shift), sqrt(Abs(x))])

    def mean(formula):
        low, high = np.clip(twin.support(), -60, 60)
        function = lambdify(x, formula)
        return integrate.quad(lambda v: function(v) * twin.pdf(v), low, high, points=[0, float(shift)], limit=500)[0]

    model = Model(eta, law)
    assert float(model.expectation(f)) == pytest.approx(mean(f), rel=1e-7)
    want = mean(eta * (1 + Abs(x - shift) / (x - shift)) / 2)
    assert float(model.probability(x > shift, given=1)) == pytest.approx(want / mean(eta), rel=1e-7)
