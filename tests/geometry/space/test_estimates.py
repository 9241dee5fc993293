"""Exact answers beside seeded quasi-Monte-Carlo estimates."""

import pytest
from sympy import Abs, Max, Min, N, Piecewise, Rational, Symbol, exp, expand, sqrt, symbols, tanh
from sympy.stats import Bernoulli, Beta, Exponential, Gamma, Laplace, MultivariateNormal, Normal, Poisson, Uniform

from marginsym import Density, Mixture, Model, UniformOn

x, y, z, t = symbols("x y z t")
X0, X1 = Symbol("X[0]"), Symbol("X[1]")
HALF = Rational(1, 2)
SQUARE, UNIT = [Uniform(x, -1, 1), Uniform(y, -1, 1)], [Uniform(x, 0, 1), Uniform(y, 0, 1)]
NORMAL = [Normal(x, 0, 1), Normal(y, 0, 1)]
DISC = [UniformOn(x**2 + y**2 <= 1, x, y)]


def normal(mean, covariance=((1, 0), (0, 1))):
    return MultivariateNormal("X", mean, [list(row) for row in covariance])


REGRESSIONS = {
    "a sum of three uniforms": ((x + y + z) / 3, [*UNIT, Uniform(z, 0, 1)], x + y >= 1),
    "a cube of a linear form, multiplied out": (expand(HALF + (x + 2 * y - 1) ** 3 / 128), SQUARE, y >= 0),
    "a linear form of correlated normals": (HALF + tanh(X0 - 2 * X1) / 2, [normal([1, 0], [[2, 1], [1, 1]])], X0 >= X1),
    "exponentials of two rates": (exp(-x - y), [Exponential(x, 1), Exponential(y, 3)], x <= HALF),
    "a gamma and an exponential": (exp(-x - y), [Gamma(x, 2, 1), Exponential(y, 1)], x <= 1),
    "a slice of a disc": (HALF + (x + y) / 4, DISC, x >= 0),
    "a normal radius": (exp(-(x**2) - y**2), NORMAL, x**2 + y**2 <= 1),
    "a ring": (sqrt(x**2 + y**2), [UniformOn((x**2 + y**2 <= 1) & (4 * x**2 + 4 * y**2 >= 1), x, y)], x >= 0),
    "an ellipse in a box": (HALF + (x**2 + 4 * y**2 - 1) / 16, [Uniform(x, -2, 2), Uniform(y, -1, 1)], x >= y),
    "a monomial": (HALF + x**2 * y / 2, SQUARE, y >= HALF),
    "a product with a beta": (x * y, [Beta(x, 2, 2), Uniform(y, 0, 1)], x >= y),
    "a ratio": (x / (x + y), UNIT, x >= 2 * y),
    "a maximum": (Max(x, y), UNIT, x >= HALF),
    "a minimum": (Min(x, 2 * y), UNIT, x >= HALF),
    "an L1 norm": (Abs(x) + Abs(y), [UniformOn(Abs(x) + Abs(y) <= 1, x, y)], x >= 0),
    "a written density": (x * y, [Density(8 * x * y, (y >= 0) & (y <= x) & (x <= 1), x, y)], x >= HALF),
    "a region under a parabola": (y, [UniformOn((y >= x**2) & (y <= 1), x, y)], x >= 0),
    "a varying slope": (HALF + (2 + x) * y / 6, SQUARE, x * y >= 0),
    "a plateau": (Piecewise((x, (x > HALF) & (y > HALF)), (HALF, True)), UNIT, x >= Rational(1, 4)),
    "a finite feature": ((x + z * y) / 2, [*UNIT, Bernoulli(z, Rational(1, 3))], (x >= HALF) & (z >= 1)),
    "an unused count": (x, [Uniform(x, 0, 1), Poisson(y, 2)], x >= Rational(1, 3)),
}
CLASSES = {
    "shifted normals": (NORMAL, [Normal(x, 1, 1), Normal(y, 1, 1)], x >= HALF),
    "nested normals": (NORMAL, [Normal(x, 0, 2), Normal(y, 0, 2)], x**2 + y**2 >= 4),
    "a mixture": ([normal([0, 0])], [Mixture((HALF, normal([1, 1])), (HALF, normal([-1, -1])))], X0 + X1 >= 1),
    "Laplace laws": ([Laplace(x, 0, 1), Laplace(y, 0, 1)], [Laplace(x, 0, 2), Laplace(y, 0, 2)], x >= 1),
    "a disc in a square": (DISC, SQUARE, x >= 0),
    "overlapping boxes": (UNIT, [Uniform(x, HALF, 2), Uniform(y, HALF, 2)], x + y >= 3 * HALF),
    "a finite feature": ([Normal(x, 0, 1), Bernoulli(z, 0.25)], [Normal(x, 1, 1), Bernoulli(z, 0.75)], x >= z),
}


def check(model, estimate, rule):
    assert N(model.bayes_risk(), 6) == pytest.approx(estimate.bayes_risk(), abs=2e-3)
    assert N(model.excess_risk(rule), 6) == pytest.approx(estimate.excess_risk(rule), abs=2e-3)
    law = model.margin_cdf(t)
    for level in (Rational(1, 11), Rational(3, 7)):
        assert N(law.subs(t, level), 6) == pytest.approx(estimate.margin_cdf(level), abs=4e-3)


@pytest.mark.parametrize("name", REGRESSIONS)
def test_eta_and_laws(name, sample):
    eta, laws, rule = REGRESSIONS[name]
    model, estimate = Model(eta, *laws), sample(eta, laws)
    check(model, estimate, rule)
    assert N(model.disagreement(rule), 6) == pytest.approx(estimate.disagreement(rule), abs=3e-3)
    assert N(model.tie_mass()) == pytest.approx(estimate.tie_mass(), abs=2e-3)


@pytest.mark.parametrize("name", CLASSES)
def test_class_laws(name, sample):
    *laws, rule = CLASSES[name]
    check(Model.from_classes(*laws, prior=0.4), sample(classes=laws, prior=0.4), rule)


def test_unequal_covariances_leave_one_integral(sample):
    laws = NORMAL, [Normal(x, 1, 1), Normal(y, 0, 2)]
    assert N(Model.from_classes(*laws).bayes_risk(), 6) == pytest.approx(sample(classes=laws).bayes_risk(), abs=2e-3)
