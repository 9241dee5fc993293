"""Three or more actions with several features: their sets, and their small margins."""

import itertools
import random

import numpy as np
import pytest
from scipy import stats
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


def test_small_margins_of_normal_classes_agree_with_a_grid():
    means = (0, 0), (2, 0), (1, 2)
    model, ticks = normals(*means), np.linspace(-6, 8, 1501)
    # The rows are sheared, so that no face of the boundary runs along a line of the grid.
    across, up = ticks[None, :] + np.sqrt(2) / 100 * ticks[:, None], ticks[:, None] + 0 * ticks
    weights = np.sort([stats.norm.pdf(across - a) * stats.norm.pdf(up - b) / 3 for a, b in means], axis=0)
    total = weights.sum(axis=0)
    mass = total[weights[-1] - weights[-2] <= 0.01 * total].sum() * (ticks[1] - ticks[0]) ** 2
    assert float(model.margin_asymptotic(t).subs(t, 0.01)) == pytest.approx(mass, rel=0.02)
    assert (model.margin_exponent(), model.margin_gap()) == (1, 0)
    assert "strip" in str(explain(model.margin_exponent))
