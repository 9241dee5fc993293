"""Uniform classes, whose probabilities are areas. The numbers were worked out on paper."""

from audited import told

from marginsym import Model


def test_the_bayes_risk_lies_on_the_overlap():
    model = Model.from_classes("x, y ~ UniformOn(x^2 + y^2 <= 1)", "x, y ~ U(-1, 1)")
    assert "R(g*) = (1/2)·(1/4)·π = π/8" in told(model, "bayes_risk")


def test_three_squares_are_divided_by_the_classes_that_are_possible():
    model = Model.from_classes({k: f"x, y ~ U({k}, {k + 2})" for k in (1, 2, 3)})
    assert "R(g*) = 1·(1/12) + 1·(1/12) = 1/6" in told(model, "bayes_risk")


def test_a_uniform_class_against_a_normal_one_takes_an_area():
    text = told(Model.from_classes("x, y ~ U(-2, 2)", "x, y ~ N(0, 1)"), "bayes_risk")
    assert "(1/16)·2π ln(8/π)" in text
    assert "and 0 elsewhere, f₁" in text
