"""A route that gives up never costs the derivation."""

from sympy import Rational, symbols
from sympy.stats import Normal

from marginsym import Model, explain


def test_a_question_that_is_answered_is_explained_where_the_route_meets_a_limit():
    features = symbols("x1:11")
    model = Model.from_classes(*([Normal(x, shift, 1) for x in features] for shift in (0, Rational(1, 2))))
    rule = features[0] >= Rational(1, 2)
    derivation = explain(model.disagreement, rule)
    assert derivation.result == model.disagreement(rule)
    assert "P(g ≠ g*)" in str(derivation)
