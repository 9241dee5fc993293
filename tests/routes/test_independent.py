"""Independent features with linear log ratios. The numbers were worked out on paper."""

from audited import told

from marginsym import Model

FLAGGED = Model.from_classes(["x ~ Poisson(1)", "z ~ Bernoulli(1/4)"], ["x ~ Poisson(3)", "z ~ Bernoulli(3/4)"])


def test_a_count_beside_a_binary_feature_has_a_row_for_each_value():
    text = told(FLAGGED, "bayes_risk")
    assert "x ln 3 + 2z ln 3 − 2 − ln 3" in text
    # For z = 0 the rule predicts 0 up to x = 2, and 1 + 1 + 1/2 = 5/2.
    assert "0 2 (3/4)·5e⁻¹/2" in text


def test_a_rule_in_one_feature_needs_only_its_law():
    assert "P(X < 2 ∣ Y = 1)" in told(FLAGGED, "risk", "x >= 2")


def test_geometric_counts_add_up_a_staircase():
    text = told(Model.from_classes("x, y ~ Geometric(1/2)", "x, y ~ Geometric(1/4)"), "bayes_risk")
    # Five fair tosses with at most one head.
    assert "1 − S₀ = 3/16" in text


def test_counts_with_opposite_weights_leave_a_series():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(3)"], ["x ~ Poisson(3)", "y ~ Poisson(1)"])
    text = told(model, "bayes_risk")
    assert "x ≥ y}" in text
    assert "gamma" not in text


def test_large_binomial_features_are_not_listed():
    model = Model.from_classes(*([f"x ~ Binomial(10, {p})", f"y ~ Binomial(5, {p})"] for p in ("1/3", "2/3")))
    assert "x + y ≥ 15/2" in told(model, "bayes_rule")
    assert "full table" not in told(model, "bayes_risk")


def test_three_classes_have_a_discriminant_each():
    means = {1: (1, 1), 2: (3, 1), 3: (1, 3)}
    model = Model.from_classes({k: [f"x ~ Poisson({a})", f"y ~ Poisson({b})"] for k, (a, b) in means.items()})
    assert "3 y ln 3 − 2" in told(model, "bayes_rule")


def test_the_terms_of_the_errors_are_not_called_right_decisions():
    assert "P(g = Y)" not in told(FLAGGED, "risk", "x + z >= 2")


def test_features_that_are_alike_are_stated_once():
    model = Model.from_classes(*(f"x1, x2, x3, x4, x5 ~ Bernoulli({p})" for p in (0.3, 0.7)))
    text = told(model, "bayes_risk")
    assert "with probability 0.3 in class 0, and 0.7 in class 1" in text
    assert "λ = 2K ln(7/3) − 5 ln(7/3)" in text


def test_many_points_are_grouped_by_their_loss():
    # Of the 16 points, 8 have one or three ones, and 6 have two.
    model = Model("(x1 + x2 + x3 + x4)/4", "x1, x2, x3, x4 ~ Bernoulli(1/2)")
    assert "where z ∈ {2, 3, 4}" in told(model, "bayes_risk")
    assert "(1/2)·(1/4) + (3/8)·(1/2) = 5/16" in told(model, "risk", "x1 + x2 + x3 + x4 >= 2")


def test_two_dice_go_by_their_sum():
    text = told(Model("(x + y)/12", "x, y ~ DiscreteUniform([1, 2, 3, 4, 5, 6])"), "margin_cdf")
    assert "7 1/6 7/12" in text
    assert "full table" not in text


def test_symbolic_counts_are_solved_for_their_total():
    model = Model.from_classes("x, y ~ Poisson(a)", "x, y ~ Poisson(b)", assume="0 < a < b")
    assert "x + y ≥ " in told(model, "bayes_rule")


def test_the_margin_of_alike_features_goes_by_their_count():
    model = Model.from_classes(*(f"x1, x2, x3 ~ Bernoulli({p})" for p in ("1/3", "2/3")))
    assert "1 2/9 1/9 1/3 1/3" in told(model, None)


def test_three_classes_of_binary_features_can_be_compared_in_decimals():
    chances = {"a": (0.2, 0.5), "b": (0.6, 0.2), "c": (0.7, 0.9)}
    model = Model.from_classes({k: [f"x ~ Bernoulli({p})", f"y ~ Bernoulli({q})"] for k, (p, q) in chances.items()})
    assert "(0, 0) 2/15 ≈ 0.1333 8/75 ≈ 0.1067 0.01" in " ".join(told(model, "bayes_risk").split())


def test_two_classes_of_counts_may_have_their_own_labels():
    model = Model.from_classes({1: ["x ~ Poisson(1)", "y ~ Poisson(2)"], 2: ["x ~ Poisson(2)", "y ~ Poisson(4)"]})
    text = " ".join(told(model, "bayes_risk").split())
    assert "λ = ln(f₂/f₁) = x ln 2 + y ln 2 − 3" in text
    assert "P(g* = 1 ∣ Y = 2) = P(N ≤ 4 ∣ Y = 2)" in text


def test_a_label_that_is_a_word_is_kept_apart_from_an_index():
    classes = {
        "ham": ["x ~ Bernoulli(0.2)", "y ~ Bernoulli(0.6)"],
        "spam": ["x ~ Bernoulli(0.7)", "y ~ Bernoulli(0.1)"],
    }
    assert "hamj" not in told(Model.from_classes(classes), "bayes_risk")


def test_a_rule_on_the_total_of_poisson_counts_uses_its_law():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(2)"], ["x ~ Poisson(2)", "y ~ Poisson(3)"])
    assert "P(g = 0 ∣ Y = 1) = P(N ≤ 3 ∣ Y = 1)" in told(model, "risk", "x + y >= 4")
    assert "P(g = 0 ∣ Y = 1) = P(N ≥ 3 ∣ Y = 1)" in told(model, "risk", "x + y < 3")


def test_the_region_of_the_first_class_of_counts_is_the_rest():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(3)"], ["x ~ Poisson(3)", "y ~ Poisson(1)"])
    assert "{g* = 0} = {(x, y) ∈ {0, 1, …}² : x < y}" in told(model, "bayes_region", 0)


def test_poisson_means_in_one_proportion_are_tested_by_their_total():
    model = Model.from_classes(["x ~ Poisson(1)", "y ~ Poisson(2)"], ["x ~ Poisson(2)", "y ~ Poisson(4)"])
    assert "In class 0, Z is Poisson with mean 3" in " ".join(told(model, "neyman_pearson", 0.1).split())


def test_a_bound_on_counts_has_its_decimal():
    model = Model.from_classes("x, y ~ Binomial(3, 1/4)", "x, y ~ Binomial(3, 1/2)")
    assert "x + y ≥ 6 ln(3/2)/(ln 3) ≈ 2.214" in told(model, "bayes_risk")
