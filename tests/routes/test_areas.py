"""Uniform classes, whose probabilities are areas. The numbers were worked out on paper."""

from audited import told

from marginsym import Model


def test_the_bayes_risk_lies_on_the_overlap():
    model = Model.from_classes("x, y ~ UniformOn(x^2 + y^2 <= 1)", "x, y ~ U(-1, 1)")
    assert "R(g*) = (1/2)·(1/4)·π = π/8" in told(model, "bayes_risk")


def test_three_squares_are_divided_by_the_classes_that_are_possible():
    model = Model.from_classes({k: f"x, y ~ U({k}, {k + 2})" for k in (1, 2, 3)})
    assert "R(g*) = 1·(1/12) + 1·(1/12) = 1/6" in told(model, "bayes_risk")


def test_the_margin_of_three_uniform_classes_is_constant_on_each_part():
    classes = {1: "x, y ~ U(0, 2)", 2: "x, y ~ U(1, 3)", 3: ["x ~ U(0, 3)", "y ~ U(0, 1)"]}
    text = told(Model.from_classes(classes), "margin_cdf")
    assert "1, 3 2 7/36 7/18 1/7" in " ".join(text.split())
    assert "∫" not in text


def test_a_rule_among_three_uniform_classes_is_judged_by_areas():
    model = Model.from_classes({1: "x, y ~ U(0, 2)", 2: "x, y ~ U(1, 3)", 3: "x, y ~ U(0, 3)"})
    text = told(model, "excess_risk", "1 if x < 1, 2 if y > 1, else 3")
    assert "P(g = Y) = 2·(1/12) + 4·(1/12) + 2·(1/27) = 31/54" in text
    assert "23/54 − 37/108 = 1/12" in text
    assert "P(g* = 2 ∣ Y = 3) = (3 + 1)/9 = 4/9" in told(model, "confusion")


def test_a_normal_density_that_stays_below_a_uniform_one_adds_no_empty_disc():
    text = told(Model.from_classes("x, y ~ U(-1, 1)", "x, y ~ N(0, 1)"), "bayes_region")
    assert "x < −1 or y < −1 or x > 1 or y > 1" in text


def test_a_uniform_class_against_a_normal_one_takes_an_area():
    text = told(Model.from_classes("x, y ~ U(-2, 2)", "x, y ~ N(0, 1)"), "bayes_risk")
    assert "(1/16)·2π ln(8/π)" in text
    assert "and 0 elsewhere, f₁" in text


def test_a_circle_that_leaves_a_square_keeps_an_angle():
    assert "(1/2)·(2 arcsin(1/√z) − π/2)" in told(Model("(x^2 + y^2)/2", "x, y ~ U(0, 1)"), "margin_cdf")


def test_a_label_that_the_features_determine_needs_no_integral():
    assert "∫" not in told(Model("Piecewise((1, x + y < 7), (0, True))", "x, y ~ Exponential(1)"), "bayes_risk")


def test_a_saddle_has_its_region_as_a_product():
    assert "(2x − 1)(2y − 1) ≥ 0" in told(Model("1/2 + (x - 1/2)(y - 1/2)", "x, y ~ U(0, 1)"), "bayes_region")


def test_polynomial_densities_are_compared_by_their_difference():
    assert "[0, 1]² : x + y ≥ 1}" in told(Model.from_classes("x, y ~ Beta(1, 2)", "x, y ~ Beta(2, 1)"), "bayes_region")


def test_a_ring_is_one_disc_without_another():
    model = Model.from_classes(
        "x, y ~ UniformOn(1 <= x^2 + y^2 and x^2 + y^2 <= 9)", "x, y ~ UniformOn(x^2 + y^2 <= 4)"
    )
    text = told(model, "risk", "x^2 + y^2 <= 2")
    assert "9π − π = 8π" in text
    assert "∫" not in text


def test_a_rhombus_has_half_the_product_of_its_diagonals():
    model = Model.from_classes("x, y ~ UniformOn(abs(x) + abs(y) <= 1)", "x, y ~ U(-1, 1)")
    assert "with area ½·2·2 = 2" in told(model, "bayes_risk")


def test_a_factor_of_both_densities_leaves_the_bayes_region():
    square = "0 <= x <= 1 and 0 <= y <= 1"
    model = Model.from_classes(f"x, y ~ Density(6*x*y^2, {square})", f"x, y ~ Density(6*x^2*y, {square})")
    text = told(model, "bayes_risk")
    assert "this reads 6x²y ≥ 6xy². The factor xy of both sides is positive" in text
    assert "{(x, y) ∈ [0, 1]² : x ≥ y}" in text
