"""Classes whose supports differ, so that one density stands alone on part of the plane."""

import numpy as np
import pytest
from mpmath import inf, log, ncdf, npdf, quad
from sympy import Rational, symbols
from sympy.stats import Normal, Uniform

from marginsym import Model, Unsupported

x, z = symbols("x z", real=True)
HALF = Rational(1, 2)


@pytest.fixture
def model():
    return Model.from_classes([Normal(x, 1, 3), Uniform(z, 1, 4)], [Normal(x, 1, 1), Uniform(z, -2, 4)], HALF)


def test_eta_needs_no_value_outside_the_support(model):
    # M <= 1/2 where z > 1 and the ratio of the weights, 2/3 exp(4(x - 1)^2/9), is at most 3.
    reach = 1.5 * log(4.5) ** 0.5
    expected = (2 * ncdf(reach / 3) - 1) / 2 + (2 * ncdf(reach) - 1) / 4
    t = symbols("t")
    assert abs(float(model.margin_cdf(t).subs(t, HALF)) - expected) < 1e-10
    with pytest.raises(Unsupported, match="only as a double integral"):
        model.tsybakov_constant(HALF)


def test_surrogate_risk_where_one_class_stands_alone(model):
    # For z < 1 the label is certain and costs nothing. For z > 1 the loss is the entropy of the two weights.
    def entropy(point):
        a, b = npdf(point, 1, 3) / 2, npdf(point, 1, 1) / 4
        return -a * log(a / (a + b)) - b * log(b / (a + b))

    assert abs(float(model.surrogate_risk("logistic")) - quad(entropy, [-inf, -5, 1, 7, inf])) < 1e-8


def test_least_excess_risk_where_the_law_is_a_double_integral():
    """Against the mean of the smallest margins on a grid."""
    y = symbols("y")
    square = Model(HALF + (x**2 + y**2) * (x**2 + y**4) / 8 - HALF / 8, Uniform(x, 0, 1), Uniform(y, 0, 1))
    u, v = np.meshgrid(*[(np.arange(1000) + 0.5) / 1000] * 2)
    margins = np.sort(abs((u**2 + v**2) * (u**2 + v**4) / 4 - 1 / 8), axis=None)
    assert square.least_excess_risk(HALF).evalf(6) == pytest.approx(margins[: 10**6 // 2].sum() / 10**6, rel=1e-4)
