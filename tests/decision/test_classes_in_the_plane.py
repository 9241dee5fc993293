"""Three or more actions with several features: their sets, and their small margins."""

import itertools
import random

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sympy import And, Eq, Or, Rational, symbols
from sympy.stats import Normal, Uniform

from marginsym import Model, explain
from marginsym.probability.space.conditions import Polyhedra

x, y, t = symbols("x y t")


def normals(*means):
    return Model.from_classes({k: [Normal(x, a, 1), Normal(y, b, 1)] for k, (a, b) in enumerate(means)})


@pytest.mark.parametrize("seed", range(8))
def test_a_shorter_condition_holds_at_the_same_points(seed):
    rng = random.Random(seed)

    def relation():
        form, level = rng.choice([x, y, x + y, x - y]), rng.randint(-1, 1)
        return rng.choice([form < level, form <= level, form > level, form >= level, Eq(form, level)])

    condition = Or(*(And(*(relation() for _ in range(rng.randint(1, 3)))) for _ in range(3)))
    shorter = Polyhedra((x, y)).shortest(condition)
    for point in itertools.product([Rational(n, 2) for n in range(-5, 6)], repeat=2):
        values = dict(zip((x, y), point, strict=True))
        assert shorter.xreplace(values) == condition.xreplace(values)


def test_sets_have_no_needless_conditions():
    corners = normals((1, 1), (-1, 1), (-1, -1), (1, -1))
    assert corners.bayes_region(0).condition == And(x > 0, y > 0)
    assert corners.decision_boundary().condition == Or(Eq(x, 0), Eq(y, 0))
    squares = {
        k: [Uniform(x, low, high), Uniform(y, low, high)] for k, (low, high) in enumerate([(0, 2), (1, 3), (0, 3)])
    }
    model = Model.from_classes(squares)
    assert model.bayes_region(1).condition == And(x >= 1, x <= 3, y >= 1, y <= 3)
    edge = model.decision_boundary().condition
    assert [bool(edge.subs({x: a, y: b})) for a, b in [(1, 1.5), (0.5, 2), (2, 1.5), (0, 1)]] == [
        True,
        True,
        False,
        False,
    ]


def test_small_margins_of_normal_classes_agree_with_the_mass_of_a_thin_strip():
    means, level = ((0, 0), (2, 0), (1, 2)), 1e-4

    def excess(u, v):
        weights = sorted(np.exp(a * u + b * v - (a * a + b * b) / 2) for a, b in means)
        return (weights[2] - weights[1]) / sum(weights) - level

    def row(v):
        """The faces are x = 1 below y = 3/4, and two rays above it. A grid is too coarse for the strips along them."""
        faces = [1] if v < 0.75 else [2.5 - 2 * v, 2 * v - 0.5]
        strips = np.array([[optimize.brentq(excess, u, u + d, (v,), 1e-15) for d in (-2e-3, 2e-3)] for u in faces])
        return sum(np.diff(stats.norm.cdf(strips, a)).sum() * stats.norm.pdf(v, b) / 3 for a, b in means)

    mass = sum(integrate.fixed_quad(np.vectorize(row), *ends, n=24)[0] for ends in [(-7, 0.75), (0.75, 6)])
    model = normals(*means)
    assert float(model.margin_asymptotic(t) / t) == pytest.approx(mass / level, rel=1e-6)
    assert (model.margin_exponent(), model.margin_gap()) == (1, 0)
    assert "strip" in str(explain(model.margin_exponent))
