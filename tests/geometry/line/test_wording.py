"""What a lecturer would and would not write."""

import re

from sympy import Piecewise, Rational, S, Symbol, erf, floor, pi, sin, sqrt, symbols
from sympy.stats import Bernoulli, Exponential, Normal, Triangular, Uniform

from marginsym import Model, explain, latex

x, z, t = symbols("x z t")
p = Symbol("p", positive=True)
HALF = S.Half


def told(*args):
    return re.sub(r"\s+", " ", str(explain(*args)))


def test_a_condition_that_does_not_change_is_stated_once():
    text = told(Model(x / 2, Triangular(x, 0, 2, Rational(3, 2))).margin_cdf)
    assert text.count("1 − t ≤ x ≤ 1 + t") == 1
    assert "keeps its form" in text


def test_a_line_of_log_odds_does_not_start_with_a_minus():
    assert "= ln 3 − 2x." in told(Model.from_classes(Exponential(x, 1), Exponential(x, 3)).threshold_set)


def test_a_risk_is_not_regrouped():
    m = Model.from_classes(Normal(x, 1, 1), Normal(x, -1, 1), prior=Rational(3, 4))
    assert "R(g) = (1/4)Φ(1/4) + (3/4)Φ(7/4) ≈" in told(m.excess_risk, x > Rational(3, 4))


def test_the_risk_of_discrete_classes_is_in_their_masses():
    m = Model.from_classes(Bernoulli(x, Rational(1, 3)), Bernoulli(x, Rational(3, 4)))
    assert "(1/2)f₁(0) + (1/2)f₀(1) = 1/8 + 1/6 = 7/24" in told(m.bayes_risk)


def test_a_rounded_eta_has_its_margin_once_and_no_sum_of_one_term():
    text = told(Model(2 ** -floor(x), Exponential(x, 1)))
    assert text.count("The margin at k is") == 1
    assert "∑ₖ₌₀⁰" not in text


def test_the_feature_keeps_its_name():
    k = Symbol("k", integer=True, positive=True)
    assert "sin(kz)/2, and Z is uniform" in told(Model(HALF + sin(k * z) / 2, Uniform(z, 0, 2 * pi)).margin_cdf)
    assert "η(X) = P(Y = 1 ∣ X) = X." in told(Model(Uniform("X", 0, 1)).tie_mass)


def test_a_case_orders_its_breakpoints_and_repeats_no_definition():
    text = told(Model.from_table({"a": (HALF, p), "b": (Rational(1, 4), Rational(3, 4)), "c": (Rational(1, 4), HALF)}))
    assert "t ≥ 1 − 2p" in text
    assert "max{" not in text
    assert text.count("The threshold set S consists") == text.count("The Bayes rule g* predicts") == 1


def test_breakpoints_are_ordered_only_where_that_is_proved():
    assert "max" in latex(Piecewise((0, t < HALF), (t, t < p), (1, True)))
    assert "max" not in latex(Piecewise((0, t < erf(1 / sqrt(2))), (t, t < erf(sqrt(2))), (1, True)))
