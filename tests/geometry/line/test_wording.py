"""What a lecturer would and would not write."""

import re

from sympy import Piecewise, Rational, S, Symbol, erf, exp, floor, pi, sin, sqrt, symbols
from sympy.stats import Bernoulli, Exponential, Laplace, Logistic, Normal, Triangular, Uniform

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


def test_the_bayes_risk_of_two_coins_in_symbols_is_a_sum_of_minima():
    a, b = symbols("a b", positive=True)
    text = told(Model.from_classes(Bernoulli(x, a), Bernoulli(x, b), p).bayes_risk)
    assert "R(g*) = min{(1 − a)(1 − p), p(1 − b)} + min{a(1 − p), bp}." in text
    assert "Suppose" not in text


def test_densities_are_written_before_they_are_evaluated():
    text = told(Model.from_classes(Exponential(x, 1), Exponential(x, 3)).posterior, 1, 2)
    assert text.index("f₁(x) = 3e^(−3x)") < text.index("pₖfₖ")


def test_a_constant_density_is_integrated_as_height_times_length():
    assert "(1/2)·(1/3)·(2 − 1) = 1/6" in told(Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 4)).bayes_risk)


def test_a_ratio_of_logistic_densities_is_solved_by_its_root():
    text = told(Model.from_classes(Logistic(x, 0, 1), Logistic(x, 2, 1)).bayes_region)
    assert "(1 + e^x)/(e² + e^x) ≥ e⁻¹ ⇔ e^x ≥ e ⇔ x ≥ 1" in text


def test_an_excess_risk_that_is_a_square_is_written_as_one():
    assert "R(g) − R(g*) = (p − 1/2)²" in told(Model(x, Uniform(x, 0, 1)).excess_risk, x >= p)


def test_a_ratio_that_rises_and_then_falls_needs_no_table():
    text = told(Model(2 * x / (1 + 2 * x), Uniform(x, 0, 1)).tsybakov_constant, 1)
    assert "So r is largest at t = 1/3, and C = r(1/3) = 9/4" in text


def test_a_short_constant_gets_no_name():
    assert "P(M ≤ t) = 1 for t ≥ tanh 1" in told(Model(1 / (1 + exp(-2 * x)), Uniform(x, -1, 1)))


def test_an_antiderivative_is_written_as_in_a_table():
    assert "x√(1 − x²)/2" in told(Model((1 + x) / 2, Uniform(x, -1, 1)).surrogate_risk, "exponential")
    assert "cosh" not in told(Model.from_classes(Laplace(x, 0, 1), Laplace(x, 2, 1)).excess_risk, x >= 0)


def test_a_cut_keeps_its_letter_and_the_log_ratio_is_worked_out_once():
    text = told(Model.from_classes(Normal(x, 0, 1), Normal(x, 0, 3)))
    assert "c = 3√(ln 3)/2" in text
    assert "S = {−c, c}" in text
    assert text.count("ln(f₁(x)/f₀(x))") == text.count("interval arithmetic") == 1
    assert "314928" not in text


def test_the_last_jump_of_the_law_is_the_mass_of_both_tails():
    # Beyond 1 the classes have the masses 1/2 and exp(-2)/2, and so do they below -1.
    assert "probability (1 + e⁻²)/2" in told(Model.from_classes(Laplace(x, -1, 1), Laplace(x, 1, 1)).margin_cdf)


def test_densities_in_pieces_are_compared_piece_by_piece():
    text = told(Model.from_classes(Uniform(x, -1, 1), Triangular(x, -1, 1, 0)).bayes_region)
    assert "2(1 − x)/(3 − 2x)" in text
    assert "1/4 − x/2, 0 ≤ x ≤ 1" in text


def test_one_neighbour_casts_no_vote():
    text = told(Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 3)).knn_risk, 1)
    assert "= 2η(1 − η)" in text
    assert "(1/2)·(1/2) = 1/4" in text
    assert "vote" not in text


def test_a_cost_is_seen_in_its_weight():
    m = Model.from_classes(Exponential(x, 1), Exponential(x, 4), Rational(1, 4), false_negative_cost=5)
    assert "3/4 in class 0 and 5·(1/4) = 5/4 in class 1" in told(m.bayes_risk)
