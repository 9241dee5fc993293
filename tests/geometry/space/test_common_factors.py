"""Classes whose supports differ, so that one density stands alone on part of the plane."""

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
        model.least_excess_risk(HALF)


def test_surrogate_risk_where_one_class_stands_alone(model):
    # For z < 1 the label is certain and costs nothing. For z > 1 the loss is the entropy of the two weights.
    def entropy(point):
        a, b = npdf(point, 1, 3) / 2, npdf(point, 1, 1) / 4
        return -a * log(a / (a + b)) - b * log(b / (a + b))

    assert abs(float(model.surrogate_risk("logistic")) - quad(entropy, [-inf, -5, 1, 7, inf])) < 1e-8
