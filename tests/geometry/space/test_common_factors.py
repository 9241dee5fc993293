"""Classes whose supports differ, so that one density stands alone on part of the plane."""

from mpmath import inf, log, npdf, quad
from sympy import Rational, symbols
from sympy.stats import Normal, Uniform

from marginsym import Model


def test_surrogate_risk_where_one_class_stands_alone():
    x, z = symbols("x z", real=True)
    model = Model.from_classes(
        [Normal(x, 1, 3), Uniform(z, 1, 4)], [Normal(x, 1, 1), Uniform(z, -2, 4)], Rational(1, 2)
    )

    # For z < 1 the label is certain and costs nothing. For z > 1 the loss is the entropy of the two weights.
    def entropy(point):
        a, b = npdf(point, 1, 3) / 2, npdf(point, 1, 1) / 4
        return -a * log(a / (a + b)) - b * log(b / (a + b))

    assert abs(float(model.surrogate_risk("logistic")) - quad(entropy, [-inf, -5, 1, 7, inf])) < 1e-8
