"""The best rule of a family, against a search on a grid and against cases solved on paper."""

import random

import numpy as np
import pytest
from scipy import stats
from sympy import Abs, Rational, S, exp, symbols
from sympy.stats import Normal, Poisson, Uniform

from marginsym import InvalidInput, Model

x, y = symbols("x y")
theta, a, b = symbols("theta a b", real=True)
GRID = np.linspace(-12, 12, 24_001)


@pytest.mark.parametrize("seed", range(4))
def test_no_threshold_or_interval_on_a_grid_does_better(seed):
    rng = random.Random(seed)
    first, second = (0, 1), (rng.randint(-2, 2), rng.choice([0.5, 2]))
    model = Model.from_classes(Normal(x, *first), Normal(x, *second), 0.4)
    # What predicting 1 below each point costs, beyond never predicting it.
    extra = 0.6 * stats.norm(*first).cdf(GRID) - 0.4 * stats.norm(*second).cdf(GRID)
    assert float(model.best_rule(x <= theta, theta).risk) == pytest.approx(0.4 + extra.min(), abs=1e-6)
    best = model.best_rule((x > a) & (x < b), a, b)
    assert float(best.risk) == pytest.approx(0.4 + (extra - np.maximum.accumulate(extra)).min(), abs=1e-6)
    if best.at is not None:
        assert float(model.risk((x > best.at[a]) & (x < best.at[b]))) == pytest.approx(float(best.risk))


def test_the_range_of_a_symbol():
    k, c = symbols("k", integer=True), symbols("c", positive=True)
    model = Model(S.Half + x / 10, Uniform(x, -3, 5))
    assert model.best_rule(x >= c, c).at is None
    assert model.best_rule(x >= c, c).risk == model.bayes_risk()
    assert Model(x / 4, Uniform(x, 0, 4), false_positive_cost=2).best_rule(x >= k, k).at == {k: 3}
    narrowed = Model(x, Uniform(x, 0, 1), assume=theta >= 0.75).best_rule(x >= theta, theta)
    assert (narrowed.risk, narrowed.at) == (Rational(5, 16), {theta: Rational(3, 4)})


def test_counts_and_tables():
    best = Model.from_classes(Poisson(x, 1), Poisson(x, 3)).best_rule(x >= theta, theta)
    assert (best.risk, best.at) == (S.Half - exp(-1) + 2 * exp(-3), {theta: 2})
    table = Model.from_table({1: (0.2, 0.9), 2: (0.5, 0.2), 3: (0.3, 0.8)})
    assert table.best_rule("x >= t", "t").risk == Rational(17, 50)


def test_a_family_that_holds_the_bayes_rule():
    three = Model.from_classes({k: Normal(x, 2 * k, 1) for k in (-1, 0, 1)})
    assert three.best_rule({-1: x < a, 0: x < b, 1: True}, a, b).at == {a: -1, b: 1}
    plane = Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], [Normal(x, 2, 1), Normal(y, 1, 1)])
    assert plane.best_rule(a * x + y >= b, a, b).at == {a: 2, b: Rational(5, 2)}


def test_other_shapes():
    window = Model(4 * x * (1 - x), Uniform(x, 0, 1)).best_rule(Abs(x - theta) < 0.25, theta)
    assert (window.risk, window.at) == (Rational(1, 4), {theta: S.Half})
    corner = Model((x + y) / 2, Uniform(x, 0, 1), Uniform(y, 0, 1)).best_rule((x >= a) & (y >= b), a, b)
    assert (corner.risk, corner.at) == (Rational(19, 54), {a: Rational(1, 3), b: Rational(1, 3)})


@pytest.mark.parametrize(("over", "message"), [((), "over which"), ((b,), "no symbol"), ((a,), "belongs to the model")])
def test_bad_symbols(over, message):
    with pytest.raises(InvalidInput, match=message):
        Model(a * x, Uniform(x, 0, 1)).best_rule(x >= theta + a, *over)
