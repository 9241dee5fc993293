"""Mixtures of normal laws in the plane, whose threshold set is where a sum of exponentials vanishes."""

import numpy as np
import pytest
from scipy import integrate, optimize
from scipy.stats import norm
from sympy import N, Symbol
from sympy.stats import MultivariateNormal

from marginsym import Mixture, Model

t = Symbol("t")


def blend(means):
    return Mixture(*((1 / len(means), MultivariateNormal("X", list(mean), [[1, 0], [0, 1]])) for mean in means))


@pytest.mark.parametrize(
    ("zero", "one"),
    [([(1, 0), (0, 0)], [(-1, 1)]), ([(0, 0), (2, 1)], [(1, 2)])],
)
def test_the_leading_term(zero, one):
    """Where both weights are w, the band M <= t has the mass 8 t w**2 over the slope of their difference."""

    def weight(means, x, y, slope=False):
        bells = [np.exp(-((x - a) ** 2 + (y - b) ** 2) / 2) * (b - y if slope else 1) for a, b in means]
        return np.mean(bells) / (4 * np.pi)

    def column(x):
        y = optimize.brentq(lambda y: np.log(weight(one, x, y) / weight(zero, x, y)), -25, 25)
        return 8 * weight(one, x, y) ** 2 / abs(weight(one, x, y, True) - weight(zero, x, y, True))

    found = Model.from_classes(blend(zero), blend(one)).margin_asymptotic(t) / t
    assert float(found) == pytest.approx(integrate.quad(column, -7, 7)[0])


def test_a_boundary_with_an_asymptote():
    """The Bayes rule predicts 0 where 2 exp(y - 1/2) + 2 exp(-y - 1/2) - 9 exceeds 9 exp(-2x - y - 1/2)."""
    model = Model.from_classes(blend([(1, -1), (1, 1)]), blend([(1, 0), (-1, -1)]), 0.9, false_positive_cost=2)

    def row(y):
        room = 4 * np.cosh(y) * np.exp(-0.5) - 9
        edge = (np.log(9 / room) - y - 0.5) / 2 if room > 0 else np.inf
        parts = [(0.05, 1, -1), (0.05, 1, 1), (0.45, 1, 0), (0.45, -1, -1)]
        return sum(w * norm.pdf(y - b) * (1 - abs(norm.cdf(edge - a) - norm.cdf(1 - y - a))) for w, a, b in parts)

    expected = integrate.quad(row, -9, 9, points=np.arccosh(2.25 * np.exp(0.5)) * np.array([-1, 1]), limit=200)[0]
    assert N(model.disagreement(sum(model.features) > 1), 10) == pytest.approx(expected)
