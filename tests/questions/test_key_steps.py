"""A student can reproduce each line from the one before. Every formula here was worked out on paper."""

import pytest
from audit import audited_text
from sympy import Rational, Symbol

from marginsym import Model

t = Symbol("t")


def classes(*laws, **options):
    return lambda: Model.from_classes(*(f"x ~ {law}" for law in laws), **options)


def by_eta(eta, law="U(0, 1)", **options):
    return lambda: Model(eta, f"x ~ {law}", **options)


GEOMETRIC = classes("Geometric(1/2)", "Geometric(1/5)")
# Each has the model, the question, and what the page must say.
SHOWN = {
    "an exact power": (
        by_eta("(1 + x^3)/2", "U(-1, 1)"),
        ("margin_exponent",),
        "P(M ≤ t) = P(|X| ≤ t^(1/3)) = (1/2)·2t^(1/3) = t^(1/3)",
    ),
    "an exact power on one side": (
        by_eta("(1 + x^2)/2", "Beta(2, 1)"),
        ("margin_exponent",),
        "P(0 ≤ X ≤ √t) = ∫₀^(√t) 2x dx = t",
    ),
    "the slope at a crossing": (by_eta("1 - exp(-x)", "Exp(2)"), ("margin_exponent",), "with |η′(ln 2)| = 1/2"),
    "length times density": (by_eta("x", "Beta(2, 2)"), ("margin_exponent",), "P(M ≤ t) ~ t·q(1/2) = 3t/2"),
    "two crossings": (by_eta("(1 + sin(x))/2", "U(-1, 4)"), ("margin_exponent",), "0 1/2 1/5 2t/5 π 1/2 1/5 2t/5"),
    "the ratio before its slope": (
        by_eta("x", "Beta(2, 2)"),
        ("tsybakov_constant", Rational(1, 2)),
        "r(t) = (3 − t²)√t/2. Its derivative",
    ),
    "an integrand as it comes": (
        by_eta("1 - exp(-x)", "Exp(2)"),
        ("knn_risk", 1),
        "∫₀^∞ 2·(1 − e^(−x))·e^(−x)·2e^(−2x) dx = 2 ∫₀^∞ (2e^(−3x) − 2e^(−4x)) dx",
    ),
    "a density that only had a name": (by_eta("exp(-x)", "Exp(2)"), ("bayes_risk",), "X has the density 2e^(−2x)"),
    "the cut from the threshold": (by_eta("x"), ("neyman_pearson", Rational(1, 4)), "c = LR(t) = 1"),
    "the cut of a minimax rule": (by_eta("x"), ("minimax",), "c = LR(t) = 1"),
    "a density kept whole": (by_eta("x", "Beta(2, 1)"), ("excess_risk", "x >= 1/4"), "(1 − 2x)·2x dx"),
    "two densities under a root": (classes("Exp(1)", "Exp(3)"), ("bhattacharyya_bound",), "√(3e^(−3x)·e^(−x)) dx"),
    "a series for any exponent": (GEOMETRIC, ("chernoff_bound", Symbol("s")), "r = (4/5)^s·(1/2)^(1−s)"),
    "a long chance of the coin": (
        classes("Binomial(5, 0.3)", "Binomial(5, 0.6)"),
        ("neyman_pearson", 0.1),
        "power = 0.33696 + γ·0.3456 ≈ 0.5178",
    ),
    "a normal quantile": (classes("Normal(0, 2)", "Normal(1, 2)"), ("neyman_pearson", 0.01), "where Φ⁻¹(0.99) ≈ 2.326"),
    "one way to write a square": (classes("Beta(1, 3)", "Beta(2, 1)"), ("auc",), "LR(x) = 2x/(3(1 − x)²)"),
    "the ratio of a bound's series": (GEOMETRIC, ("bhattacharyya_bound",), "r = √((4/5)·(1/2)) = √10/5"),
    "the ratio of a tail": (GEOMETRIC, ("bayes_risk",), "a geometric series with the ratio 1/2"),
    "two series in one sum": (
        by_eta("1 - 2^(-x)", "Geometric(1/2)"),
        ("knn_risk", 1),
        "(1/2)/(1 − 1/4) − (1/4)/(1 − 1/8) = 8/21",
    ),
    "the distance put in": (classes("N(0, 1)", "N(1, 1)"), ("margin_cdf", t), "Φ(u + 1/2) + Φ(u − 1/2) − 1"),
    "the ratio test in its own sentence": (
        classes("Cauchy(1, 1)", "Cauchy(5, 1)"),
        ("bayes_risk",),
        "η(x) ≥ 1/2. This condition is the same as f₁(x)/f₀(x) ≥ 1.",
    ),
    "no lone decimal among the corners": (
        lambda: Model.from_table({"low": (0.5, 0.1), "mid": (0.3, 0.4), "high": (0.2, 0.85)}),
        ("auc",),
        "high 1/22 1/2 11 1/22 1/2",
    ),
    "no lone decimal among the trapezoids": (
        lambda: Model.from_table({"low": (0.5, 0.1), "mid": (0.3, 0.4), "high": (0.2, 0.85)}),
        ("auc",),
        "(1/22)·(0 + 1/2)/2 + (3/11)·(1/2 + 29/34)/2",
    ),
    "rates that all have decimals": (
        lambda: Model.from_table({"low": (0.5, 0.2), "high": (0.5, 0.8)}),
        ("auc",),
        "high 0.2 0.8 4 0.2 0.8",
    ),
    "the denominator as it is printed": (
        classes("U(0, 3)", "Triangular(1, 5, 3)"),
        ("bayes_risk",),
        "⇔ 6(x − 1) ≥ 1 + 3x ⇔ x ≥ 7/3",
    ),
    "a label that is never predicted": (
        classes("Exp(2)", "Exp(1)", reject_cost=Rational(1, 4)),
        ("bayes_rule",),
        "r₀ ≥ 1/3 > 1/4, so the action 0 is nowhere the cheapest",
    ),
    "rejecting that never pays": (
        classes("Exp(2)", "Exp(1)", reject_cost=Rational(1, 2)),
        ("bayes_rule",),
        "Rejecting is nowhere cheaper",
    ),
    "the normal bound at one half": (
        classes("N(0, 1)", "Normal(1, 2)"),
        ("bhattacharyya_bound",),
        "Put V = (σ₀² + σ₁²)/2.",
    ),
    "the numbers in the normal bound": (
        classes("N(0, 1)", "N(2, 1)"),
        ("bhattacharyya_bound",),
        "B(1/2) = √((1/2)·(1/2))·e^(−4/8) = e^(−1/2)/2",
    ),
    "eta put into the product": (
        lambda: Model("(x^2 + y)/2", "x ~ U(0, 1)", "y ~ U(0, 1)"),
        ("knn_risk", 1),
        "2η(1 − η) = 2(y/2 + x²/2)(1 − (y/2 + x²/2))",
    ),
    "the rate of an exponential": (classes("Exp(1)", "Exp(4)"), ("chernoff_bound",), "e^(−(1 + 3s)x) dx"),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_is_shown(name):
    pose, call, expected = SHOWN[name]
    assert expected in audited_text(pose, call)


def test_the_margin_of_even_classes_needs_no_bayes_rule():
    assert "Bayes rule" not in audited_text(classes("N(0, 1)", "N(1, 1)"), ("margin_cdf", t))
