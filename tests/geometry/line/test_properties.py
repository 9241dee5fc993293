"""Identities that every model must satisfy, on seeded random ones."""

import random

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numerics import Numerical
from scipy import integrate
from sympy import Abs, Mul, N, Rational, S, Symbol, atan, exp, expand, lambdify, sin, sqrt, tanh
from sympy.stats import Uniform

from marginsym import Model

x, t = Symbol("x"), Symbol("t")
LAW = Uniform(x, -1, 1)
LEVELS = (Rational(1, 500), Rational(1, 23), Rational(3, 11))
SHAPES = [lambda u: u] * 3 + [sin, tanh, atan, lambda u: (exp(u) - 1) / 3, lambda u: u * sqrt(Abs(u))]


def random_eta(seed):
    """1/2 plus a product of factors below 3 in size, scaled to stay within [0, 1]."""
    rng = random.Random(seed)
    roots = rng.sample(range(-9, 10), rng.choice([1, 2, 2]))
    parts = [(rng.choice(SHAPES)(x - Rational(root, 10)), rng.choice([1, 1, 2, 3])) for root in roots]
    shape = rng.choice([-1, 1]) * Mul(*(part**power for part, power in parts))
    peak = numpy.abs(lambdify(x, shape)(numpy.linspace(-1, 1, 2001))).max()
    return S.Half + shape * Rational(int(40_000 / peak), 100_000)


def values(model):
    return [float(N(model.margin_cdf(level))) for level in LEVELS]


@pytest.fixture(scope="module", params=range(12))
def case(request):
    eta = random_eta(request.param)
    return eta, Model(eta, LAW, time_limit=None)


def test_the_cdf_rises_from_0_to_1_and_agrees_with_a_numerical_one(case):
    eta, model = case
    cdf = lambdify(t, model.margin_cdf(t), "mpmath")
    sampled = [float(cdf(level).real) for level in numpy.linspace(-0.01, 1, 24)]
    assert (sampled[0], sampled[-1]) == (0, 1)
    assert sampled == sorted(sampled)
    numerical = Numerical(eta, S.Half, x, -1, 1)
    assert values(model) == pytest.approx([numerical.cdf(float(level)) for level in LEVELS], abs=1e-7)


def test_the_bayes_risk_follows_from_the_mean_margin(case):
    _, model = case
    cdf = model.margin_cdf(t)
    at, breaks = lambdify(t, cdf, "mpmath"), [float(N(condition.rhs)) for _, condition in cdf.args[:-1]]
    # The square tames the root singularity at 0.
    mean, _ = integrate.quad(
        lambda u: (1 - float(at(u * u).real)) * 2 * u, 0, 1, points=numpy.sqrt(breaks), epsabs=1e-5
    )
    assert float(N(model.bayes_risk())) == pytest.approx((1 - mean) / 2, abs=1e-4)


def test_the_law_of_the_margin_ignores_labels_scale_and_spelling(case):
    eta, model = case
    swapped, multiplied_out = Model(1 - eta, LAW), Model(expand(eta), LAW)
    moved = Model(eta.subs(x, (2 - x) / 3), Uniform(x, -1, 5))
    for other in (swapped, multiplied_out, moved):
        assert values(other) == pytest.approx(values(model), rel=1e-12)
    assert multiplied_out.threshold_set() == model.threshold_set()


def test_the_cdf_over_its_leading_term_tends_to_1(case):
    _, model = case
    level = Rational(1, 10**60)
    assert float(N(model.margin_cdf(level) / model.margin_asymptotic(t).subs(t, level), maxn=300)) == pytest.approx(
        1, abs=1e-3
    )


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.fractions(-1, 1, max_denominator=30), st.integers(1, 5), min_size=1, max_size=4))
def test_a_polynomial_has_the_contacts_that_it_was_built_from(orders):
    shape = Mul(*(((x - Rational(root)) / 2) ** order for root, order in orders.items()))
    expected = [
        (Rational(root), order, "endpoint" if abs(root) == 1 else "crossing" if order % 2 else "tangency")
        for root, order in sorted(orders.items())
    ]
    assert [(c.location, c.order, c.kind) for c in Model(S.Half + expand(shape) / 2, LAW).contacts()] == expected
