"""Mixtures of normal laws in the plane, whose threshold set is where a sum of exponentials vanishes."""

import numpy as np
import pytest
from scipy import integrate, optimize
from sympy import Symbol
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
