"""The key step of each classroom question is on the page. Every number here was worked out on paper."""

import pytest
from audit import faults_of
from sympy import Max, Piecewise, Rational, Symbol, exp, log

from marginsym import Model, explain

x, z = Symbol("x"), Symbol("z")
a = Symbol("a", positive=True)

WEATHER = {"sunny": (0.5, 0.1), "cloudy": (0.3, 0.45), "rainy": (0.2, 0.9)}
NUMBERS = {0: (0.1, 0.05), 1: (0.4, 0.3), 2: (0.3, 0.5), 3: (0.2, 0.8)}
TREATMENTS = {"wait": {0: 0, 1: 4}, "test": {0: 1, 1: 1}, "treat": {0: 2, 1: 0}}


def classes(*laws, **options):
    return Model.from_classes(dict(enumerate(f"x ~ {law}" for law in laws)), **options)


def unit(eta="x", **options):
    return Model(eta, "x ~ U(0, 1)", **options)


CASES = {
    "Bayes' theorem with numbers": (
        lambda: classes("Bernoulli(0.05)", "Bernoulli(0.9)", prior={0: 0.99, 1: 0.01}),
        ("posterior", 1, 1),
        "0.009/(0.0495 + 0.009) = 2/13",
    ),
    "a posterior from eta": (unit, ("posterior", 0, Rational(1, 4)), "1 − η(1/4) = 3/4"),
    "the costs at a point": (lambda: unit(loss=TREATMENTS), ("bayes_decision", 0.2), "wait 4·0.2 = 0.8"),
    "the conditional risks on a table": (
        lambda: Model.from_table(WEATHER, reject_cost=0.3),
        ("bayes_risk",),
        "cloudy 0.3 0.45 0.55 0.3 reject",
    ),
    "a rule on a table": (
        lambda: Model.from_table(WEATHER, reject_cost=0.3),
        ("risk", {"sunny": 0, "cloudy": 1, "rainy": 1}),
        "0.5·0.1 + 0.3·0.55 + 0.2·0.1 = 0.235",
    ),
    "three binomial classes": (
        lambda: classes("Binomial(2, 0.5)", "Binomial(2, 0.8)", "Binomial(2, 0.2)", prior={0: 0.5, 1: 0.3, 2: 0.2}),
        ("bayes_risk",),
        "1 − (0.128 + 0.25 + 0.192) = 0.43",
    ),
    "classes on different ranges": (
        lambda: classes("U(0, 2)", "U(1, 3)", "U(2, 4)", prior={0: 0.5, 1: 0.3, 2: 0.2}),
        ("bayes_risk",),
        "1 < x < 2 0.25 0.15 0",
    ),
    "the cuts between counts": (lambda: classes("Poisson(1)", "Poisson(3)", "Poisson(6)"), ("bayes_risk",), "3/(ln 2)"),
    "the cuts between waiting times": (
        lambda: classes("Geometric(1/2)", "Geometric(1/3)", "Geometric(1/6)"),
        ("bayes_risk",),
        "(ln 2)/ln(4/3)",
    ),
    "Chow's rule": (lambda: unit(reject_cost=0.2), ("bayes_risk",), "if that is at least 0.8, and otherwise rejects"),
    "an error rate on a table": (
        lambda: Model.from_table(NUMBERS),
        ("false_negative_rate",),
        "(0.1·0.05 + 0.4·0.3)/0.435 = 25/87",
    ),
    "a table's own feature": (lambda: Model.from_table(NUMBERS), ("expectation", x), "η(x) = P(Y = 1 ∣ X = x)"),
    "a mean over the classes": (lambda: classes("Exp(1)", "Exp(2)"), ("expectation", x), "(1/2)·1 + (1/2)·(1/2) = 3/4"),
    "the terms of a finite sum": (
        lambda: classes("Binomial(3, 1/2)", "Binomial(3, 3/4)"),
        ("risk", x >= 2),
        "(1/2)(1/64 + 9/64) + (1/2)(3/8 + 1/8)",
    ),
    "polynomial densities": (lambda: classes("Beta(1, 2)", "Beta(2, 1)"), ("bayes_risk",), "≥ 1 ⇔ x ≥ 1 − x ⇔ x ≥ 1/2"),
    "the two errors of a threshold": (
        lambda: classes("Rayleigh(1)", "Rayleigh(2)"),
        ("best_rule", "x >= c", "c"),
        "(1/2)P(X ≥ c ∣ Y = 0) + (1/2)P(X < c ∣ Y = 1)",
    ),
    "a law that rises again past up_to": (
        lambda: unit(Piecewise((Rational(1, 2) + x / 5, x < Rational(1, 2)), (1, True))),
        ("tsybakov_constant", 1, {"up_to": Rational(1, 2)}),
        "From t = 1/5 to t = 1/2, the numerator is constant",
    ),
    "a loss with two formulas": (unit, ("surrogate_risk", Max(0, a - z)), "2aη, η ≤ 1/2"),
    "the names in a bound": (unit, ("worst_excess_risk", Rational(1, 10)), "the risks R of the two rules"),
    "rates in words": (lambda: classes("Poisson(2)", "Poisson(5)"), ("neyman_pearson", 0.05), "1 − 523e⁻⁵/8"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_key_step_is_shown_and_nothing_is_false(name):
    pose, (question, *arguments), expected = CASES[name]
    options = arguments.pop() if question == "tsybakov_constant" else {}
    model = pose()
    derivation = explain(getattr(model, question), *arguments, **options)
    assert expected in " ".join(derivation.text().split())
    assert faults_of(derivation, model, *arguments)[0] == []


def test_the_logarithms_of_a_logistic_risk_cancel():
    assert Model("1/(1 + exp(-2*x))", "x ~ U(-1, 1)").bayes_risk() == log(2) / 2 - log(1 + exp(-2)) / 2
