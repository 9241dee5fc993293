"""Tests, bounds and means of eta with several features. The numbers were worked out on paper."""

from audited import told
from sympy import Rational

from marginsym import Model

SHIFTED = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 1)")
SPREAD = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(0, 2^2)")
SQUARES = Model.from_classes("x, y ~ U(0, 2)", "x, y ~ U(1, 3)", prior=Rational(1, 3))
FLAGGED = Model.from_classes(["x ~ N(0, 1)", "z ~ Bernoulli(0.3)"], ["x ~ N(1, 1)", "z ~ Bernoulli(0.6)"])


def test_the_density_of_one_feature_is_not_that_of_the_class():
    text = told(FLAGGED, "neyman_pearson", 0.1)
    assert "LR = f₁/f₀" not in text
    assert "f₁/f₀ times P(z ∣ Y = 1)/P(z ∣ Y = 0)" in text
    assert "f₀(x) =" not in told(FLAGGED, "bhattacharyya_bound")


def test_the_statistic_of_a_test_has_a_reason_for_its_law():
    assert "chi-squared with 2 degrees of freedom" in told(SPREAD, "auc")


def test_a_mean_of_eta_is_added_up_over_its_parts():
    # On the overlap, of probability 1/4, eta is 1/3.
    assert "R_(1NN) = (1/4)·(4/9) = 1/9" in told(SQUARES, "knn_risk", 1)
    assert "(1/4)·(2/3) = 1/6" in told(SQUARES, "surrogate_risk", "hinge")


def test_the_nearest_neighbour_of_normal_classes_rests_on_the_log_ratio():
    assert "λ(𝐱) = x + y − 1" in told(SHIFTED, "knn_risk", 1)


def test_the_bound_of_independent_features_is_a_product():
    binary = Model.from_classes(
        ["x ~ Bernoulli(0.2)", "z ~ Bernoulli(0.4)"], ["x ~ Bernoulli(0.8)", "z ~ Bernoulli(0.9)"]
    )
    assert "√(0.2·0.8) + √(0.8·0.2) = 0.8" in told(binary, "bhattacharyya_bound")
    assert "one factor for each feature" in told(FLAGGED, "bhattacharyya_bound")


def test_the_bound_of_uniform_classes_is_an_area():
    # The overlap has the area 1, and prior times density is 1/6 and 1/12 there.
    assert "1·√((1/12)·(1/6)) = √2/12" in told(SQUARES, "bhattacharyya_bound")


def test_poisson_counts_are_tested_by_their_total():
    counts = Model.from_classes("x, y ~ Poisson(2)", "x, y ~ Poisson(4)")
    # The total is Poisson with mean 4, whose tails from 8 and from 9 on are 0.0511 and 0.0214.
    assert abs(counts.neyman_pearson(0.05).randomisation.n() - (0.05 - 0.02136) / (0.05113 - 0.02136)) < 1e-3
    assert "In class 0, Z is Poisson with mean 4" in told(counts, "neyman_pearson", 0.05)


def test_the_density_of_a_statistic_is_worked_out_in_each_class():
    ramps = Model.from_classes(*(f"x, y ~ Density(2{own}, 0 <= x <= 1 and 0 <= y <= 1)" for own in "xy"))
    text = told(ramps, None)
    assert "∫₀¹ 2y² dy = 2/3" in text
    assert "x/y = 1" not in text
    assert "y ≥ x" in text
    assert "q_A(a) = ∫_a¹ 1/y dy = ln(1/a)" in told(Model("x y z", "x, y, z ~ U(0, 1)"), "bayes_risk")


def test_a_normal_feature_beside_a_binary_one_has_small_margins():
    assert "4F′(0)t" in told(FLAGGED, "margin_asymptotic")


def test_the_margin_of_concentric_classes_rests_on_their_log_ratio():
    text = told(SPREAD, None)
    assert "G(z) = P(Z ≤ z) = (1/2)(1 − e^(−z/2)) + (1/2)(1 − e^(−z/8))" in text
    # At the centre the ratio is 1/4, so the margin is 3/5.
    assert "At t = 3/5 the interval reaches the end" in text
    assert "ℓ" not in text


def test_the_small_margins_of_a_quadratic_rule_are_a_strip():
    assert "strip along S" in told(Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(1, 2^2)"), "margin_exponent")


def test_a_test_of_uniform_classes_names_their_parts_and_no_prior():
    text = told(SQUARES, "minimax")
    assert "A₀ ∩ A₁ 1/4 1/4 1 1/4 1" in text
    assert "P(Y = 1) = 1/3" not in text
    assert "{LR ≥ c} = (A₀ ∩ A₁) ∪ (A₁ ∖ A₀)" in text


def test_the_tests_of_a_quadratic_rule_are_told_by_its_log_ratio():
    model = Model.from_classes("x, y ~ N(0, 1)", ["x ~ N(2, 1)", "y ~ N(0, 2^2)"])
    for question in (("neyman_pearson", 0.1), ("roc", 0.1), ("auc",), ("minimax",)):
        text = told(model, *question)
        assert "evaluate numerically" in text
        assert "F₁" not in text


def test_a_test_that_only_tosses_a_coin_has_no_empty_region():
    discs = Model.from_classes("x, y ~ UniformOn(x^2 + y^2 <= 4)", "x, y ~ UniformOn(x^2 + y^2 <= 1)")
    assert "with probability 0.4 where LR = 4, and 0 elsewhere" in told(discs, "neyman_pearson", 0.1)


def test_a_region_loses_a_weight_that_all_features_share():
    model = Model.from_classes("x, y ~ N(0, 1)", "x, y ~ N(m, 1)", assume="m > 0")
    assert ": x + y > " in told(model, "neyman_pearson", Rational(1, 10))


def test_the_risk_of_a_family_of_rules_is_its_two_errors():
    assert "P(x ≥ c ∣ Y = 0)" in told(SHIFTED, "best_rule", "x >= c", "c")
    assert "∫₀^c ∫₀¹ (x + y)/2 dy dx" in told(Model("(x + y)/2", "x, y ~ U(0, 1)"), "best_rule", "x >= c", "c")


def test_the_area_with_a_binary_feature_compares_two_points():
    model = Model.from_classes(["x ~ N(0, 1)", "z ~ Bernoulli(1/4)"], ["x ~ N(1, 1)", "z ~ Bernoulli(3/4)"])
    text = " ".join(told(model, "auc").split())
    assert "1 0 (3/4)·(3/4) = 9/16 2 ln 3" in text
    assert "∫" not in text


def test_a_joint_density_that_is_a_product_gives_a_product_of_bounds():
    square = "0 <= x <= 1 and 0 <= y <= 1"
    model = Model.from_classes(f"x, y ~ Density(4*x*y, {square})", f"x, y ~ Density(4*(1 - x)*(1 - y), {square})")
    assert "π²/32" in told(model, "chernoff_bound")
    assert "∫₀¹ √((2 − 2x)·2x) dx = π/4" in told(model, "bhattacharyya_bound")
