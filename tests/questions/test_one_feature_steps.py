"""Derivations with one feature show the key step, in a lecturer's forms. Every formula here was worked out on paper."""

import pytest
from audit import audited_text
from sympy import Rational, Symbol

from marginsym import Model, plain_text

alpha = Symbol("alpha")
TABLE = {"a": (0.2, 0.9), "b": (0.5, 0.4), "c": (0.3, 0.1)}


def classes(*laws, **options):
    return lambda: Model.from_classes(*(f"x ~ {law}" for law in laws), **options)


def by_eta(eta, law="U(0, 1)", **options):
    return lambda: Model(eta, f"x ~ {law}", **options)


def in_the_plane(first, second):
    return lambda: Model.from_classes([f"x ~ {first[0]}", f"y ~ {first[1]}"], [f"x ~ {second[0]}", f"y ~ {second[1]}"])


COINS = classes("Binomial(3, 1/4)", "Binomial(3, 1/2)")
# Each has the model, the question, and what the page must say.
SHOWN = {
    "the region of two counts": (
        in_the_plane(("Poisson(1)", "Poisson(2)"), ("Poisson(3)", "Poisson(1)")),
        ("bayes_region",),
        "x ln 3 − y ln 2 ≥ 1",
    ),
    "log odds without bars": (classes("Laplace(0, 1)", "Laplace(2, 1)"), ("bayes_risk",), "2x − 2, 0 ≤ x < 2"),
    "eta as one quotient": (classes("Beta(2, 1)", "Beta(1, 3)"), ("bayes_risk",), "= 3(1 − x)²/(2x + 3(1 − x)²)"),
    "the columns of a test": (COINS, ("neyman_pearson", 0.05), "x P(x ∣ Y = 0) P(x ∣ Y = 1) LR FPR TPR"),
    "fractions beside a decimal level": (COINS, ("neyman_pearson", 0.05), "3 1/64 1/8 8 1/64 1/8"),
    "the place of the coin": (lambda: Model.from_table(TABLE), ("neyman_pearson", 0.1), "probability 0.13 where x = b"),
    "a test by the Mahalanobis distance": (
        in_the_plane(("N(0, 1)", "N(0, 1)"), ("N(1, 1)", "N(2, 1)")),
        ("neyman_pearson", 0.05),
        "Φ(Δ − Φ⁻¹(0.95)) = Φ(√5 − Φ⁻¹(0.95))",
    ),
    "a difference of means kept whole": (
        classes("Normal(a, s)", "Normal(b, s)", assume="b > a"),
        ("neyman_pearson", 0.05),
        "(b − a)/s",
    ),
    "the integral of a rate": (by_eta("x"), ("auc",), "∫ₜ¹ (2 − 2x) dx = (1 − t)²"),
    "the antiderivative of an area": (classes("Exp(3)", "Exp(1)"), ("auc",), "·3e^(−3t) dt = [−3e^(−4t)/4]₀^∞ = 3/4"),
    "the equation of a minimax rule": (classes("Exp(1)", "Exp(1/2)"), ("minimax",), "e^(−t) = 1 − e^(−t/2)"),
    "the double angle": (by_eta("sin(pi*x)^2"), ("bayes_risk",), "sin²(πx) = (1 − cos(2πx))/2"),
    "the exponential series": (classes("Poisson(2)", "Poisson(5)"), ("chernoff_bound",), "2(5/2)^s ln(5/2) − 3"),
    "the sine integral": (by_eta("sin(x)/x", "U(1/2, 1)"), ("bayes_risk",), "Si(z) = ∫₀^z (sin v)/v dv"),
    "the case of eta that is solved": (classes("Exp(1)", "U(0, 2)"), ("bayes_region",), "e^(−x) ≤ 1/2 ⇔ x ≥ ln 2"),
    "the cut before its cases": (classes("Exp(1)", "Exp(2)", prior="p"), ("bayes_risk",), "ℓ(x) ≥ 0 ⇔ x ≤"),
    "one kind of arc": (by_eta("(1 + cos(x))/2", "U(0, pi)"), ("margin_cdf",), "π/2 − arcsin t ≤ x ≤ π/2 + arcsin t"),
    "a square about a centre": (classes("N(-1, 1)", "N(1, 1)"), ("bayes_risk",), "(x + 1)²/2 − (x − 1)²/2 = 2x"),
    "a test of the ratio": (classes("Gamma(2, 1)", "Gamma(3, 1)", prior="1/3"), ("bayes_region",), "≥ 2 ⇔ x ≥ 4"),
    "mirrored errors": (classes("Laplace(0, 1)", "Laplace(0, 2)"), ("bayes_risk",), "= 1/4 + 1/8 = 3/8"),
    "a ratio as one power": (classes("Geometric(1/2)", "Geometric(1/4)"), ("auc",), "LR(x) = (1/3)(3/2)^x"),
    "the errors of a threshold": (by_eta("x^2"), ("best_rule", "x >= c", "c"), "∫_c¹ (1 − x²) dx + ∫₀^c x² dx"),
    "the parts of a step function": (
        by_eta("Piecewise((0.2, x < 0.4), (0.7, True))"),
        ("risk", "x > 0.6"),
        "0.6 < x < 1 0.4 0.7 0.3",
    ),
    "an equation in Φ": (
        classes("N(0, 1)", "N(2, 1)", false_negative_cost=3),
        ("minimax",),
        "root of Φ(−t) + 3Φ(2 − t) = 3",
    ),
    "a cut on a count": (classes("Poisson(a)", "Poisson(b)", assume="b > a"), ("bayes_risk",), "c = (b − a)/ln(b/a)"),
    "powers of Φ": (by_eta("Phi(x)", "N(0, 1)"), ("bayes_risk",), "2[Φ(x) − Φ(x)²/2]₀^∞ = 1/4"),
    "Φ of a symbol": (classes("N(-m, 1)", "N(m, 1)", assume="m > 0"), ("auc",), "Φ(√2·m)"),
    "long fractions in a table": (
        classes("Binomial(10, 1/2)", "Binomial(10, 4/5)"),
        ("neyman_pearson", 0.05),
        "9 5/512 ≈ 0.2684",
    ),
    "whole numbers beside a level": (classes("Poisson(4)", "Poisson(1)"), ("neyman_pearson", 0.1), "TPR = 5e⁻¹/2"),
    "the antiderivative of a law": (by_eta("exp(-x)", "Exp(1)"), ("margin_cdf",), "[−e^(−x)]_(s₁(t))^(s₂(t)) = t"),
    "the slope at a contact": (by_eta("x/(x + 2)", "U(0, 4)"), ("margin_asymptotic",), "with |η′(2)| = 1/8"),
    "logarithms that cancel": (
        classes("Binomial(3, p)", "Binomial(3, 1 - p)", assume="0 < p < 1/2"),
        ("bayes_region",),
        "ℓ(x) ≥ 0 ⇔ x ≥ 3/2",
    ),
    "a deviation that is a fraction": (
        classes("Normal(2, 1/2)", "Normal(4, 1/2)"),
        ("bayes_region",),
        "= 2(x − 2)² − 2(x − 4)² = 8(x − 3)",
    ),
    "a square in the distance": (classes("N(0, 1)", "Laplace(0, 1)"), ("bayes_region",), "(|x| − 1)² ≥"),
    "a positive factor of a margin": (by_eta("1/2 + a*x", "U(-1, 1)", assume="a > 0"), ("margin_cdf",), "= 2a|x|"),
    "a quotient multiplied out": (
        classes("Cauchy(-1, 1)", "Cauchy(1, 1)", prior="1/3"),
        ("bayes_region",),
        "≥ 2(1 + (x − 1)²) ⇔ (x − 3)² ≤ 7 ⇔ |x − 3| ≤ √7",
    ),
    "the root of a square": (classes("Beta(2, 1)", "Beta(1, 3)"), ("bayes_region",), "≥ 7/9 ⇔ |x − 4/3| ≥ √7/3"),
    "a root outside the support": (by_eta("x(3 - x)/3", "U(0, 2)"), ("threshold_set",), "only one lies in the support"),
    "a test part by part": (
        classes("Laplace(0, 1)", "Laplace(1, 2)"),
        ("bayes_region",),
        "x > 1 x/2 + 1/2 − ln 2 throughout",
    ),
    "a minimax rule by equal errors": (
        classes("Cauchy(3, 1)", "Cauchy(5, 1)"),
        ("minimax",),
        "arctan(x − 3)]₄^∞ = 1/4",
    ),
    "a quadratic in an exponential": (classes("Exp(1)", "Exp(2)"), ("minimax",), "v² + v − 1 = 0"),
    "a test on both sides": (classes("N(0, 1)", "N(0, 3^2)"), ("auc",), "P(|X| > t ∣ Y = 1) = 2Φ(−t/3)"),
    "the integral of tanh": (by_eta("1/(1 + exp(-2x))", "U(-2, 2)"), ("excess_risk", "x >= 1"), "= (1/4) ln(cosh 1)"),
    "the integral of a quantile": (by_eta("(1 + x)/2", "U(-1, 1)"), ("least_excess_risk", 0.2), "[u²/2]₀^0.2 = 0.02"),
    "a constant under an integral": (
        by_eta("x", reject_cost="d", assume="0 < d < 1/2"),
        ("bayes_risk",),
        "d·(1 − d − d)",
    ),
    "a sum in fractions alone": (classes("Poisson(2)", "Poisson(5)", prior=0.3), ("bayes_risk",), "5 + 25/2 + 125/6"),
    "the labels of the model": (
        lambda: Model.from_classes({1: "x ~ N(0, 1)", 2: "x ~ N(2, 1)"}),
        ("bayes_risk",),
        "P(g* = 2 ∣ Y = 1) = P(X ≥ 1 ∣ Y = 1)",
    ),
    "a risk with rejection by classes": (
        classes("Exp(1)", "Exp(2)", reject_cost="2/5"),
        ("bayes_risk",),
        "(2/5)·(1/2)·(5/12) + (2/5)·(1/2)·(65/144) = 17/48",
    ),
    "the conditional risks": (
        by_eta("x", loss={"a": {0: 0, 1: 5}, "b": {0: 1, 1: 1}, "c": {0: 3, 1: 0}}),
        ("bayes_rule",),
        "= 5x, r_b = 1, r_c = 3 − 3x",
    ),
    "a mirrored Chernoff bound": (classes("Bernoulli(1/4)", "Bernoulli(3/4)"), ("chernoff_bound",), "B(s) = B(1 − s)"),
    "half of a named end": (classes("N(0, 1)", "N(0, 2^2)"), ("margin_cdf",), "Φ(s₂(t)/2)"),
    "factors that are positive": (classes("Exp(2)", "Exp(1)", prior="p"), ("bayes_risk",), "= p(4 − 5p)/(4(1 − p))"),
    "odds as one quotient": (classes("Exp(2)", "Exp(1)", prior="p"), ("bayes_region",), "[ln(2(1 − p)/p), ∞)"),
    "surds of one exponential": (
        classes("Gamma(2, 1)", "Gamma(4, 1)"),
        ("bayes_risk",),
        "(2 + √6)e^(−√6) + (1 + √6)e^(−√6)/2 = (1 − (3 + √6)e^(−√6))/2",
    ),
    "the equation of a coin": (
        classes("{0: 0.5, 1: 0.3, 2: 0.2}", "{0: 0.1, 1: 0.3, 2: 0.6}"),
        ("minimax",),
        "0.2 + 0.3γ = 0.4 − 0.3γ",
    ),
    "a constant density": (classes("Beta(2, 1)", "Beta(1, 2)"), ("margin_cdf",), "(1/2)f₁(x) = 1,"),
    "a band on both sides": (classes("Laplace(0, 1)", "N(0, 1)"), ("bayes_risk",), "s₁ ≤ |x| ≤ s₂"),
    "two discriminants compared": (
        lambda: Model.from_classes({1: "x ~ N(-2, 1)", 2: "x ~ N(0, 1)", 3: "x ~ N(2, 1)"}),
        ("bayes_rule",),
        "δ₂ − δ₁ 2x + 2",
    ),
    "an error function without a shift": (by_eta("exp(-x^2)", "U(-2, 2)"), ("bayes_risk",), "[x − √π erf(x)/2]"),
    "priors that cancel": (classes("N(0, 1)", "N(0, 2^2)"), ("bayes_risk",), "= Φ(c/2) + Φ(−c) − 1/2"),
    "one chain of assumptions": (classes("Exp(a)", "Exp(b)", assume="a > b"), ("auc",), "assume that 0 < b < a."),
    "a margin by the distribution function": (
        classes("N(0, 1)", "N(2, 1)", reject_cost="1/4"),
        ("margin_cdf",),
        "P(M ≤ t) = F(s₂(t)) − F(s₁(t)) + F(s₄(t)) − F(s₃(t)).",
    ),
    "a margin with a completed square": (by_eta("4x(1 - x)"), ("margin_cdf",), "reduces to (x − 1/2)² ="),
    "a root of both densities": (
        classes("Exp(1)", "Exp(2)"),
        ("surrogate_risk", "exponential"),
        "q(x) = (1/2)√(f₀(x)f₁(x))",
    ),
    "one best score for all eta": (
        by_eta("x^2"),
        ("surrogate_risk", "squared"),
        "H(η) = 4η(1 − η). The score",
    ),
    "the squares of two densities": (
        classes("Cauchy(a, 1)", "Cauchy(b, 1)", assume="a < b"),
        ("bayes_region",),
        "[(a + b)/2, ∞)",
    ),
    "a power undone": (classes("U(0, 1)", "Beta(5/2, 1)"), ("bayes_region",), "≥ 2/5 ⇔ x ≥"),
    "the reason for two cases": (
        classes("U(0, 2)", "U(1, 4)", prior="p"),
        ("bayes_risk",),
        "2p/(3 − p) of η is at least 1/2 exactly when p ≥ 3/5. Suppose that",
    ),
    "what is the same at a tie": (
        classes("U(0, 3)", "U(2, 4)", prior="p"),
        ("bayes_risk",),
        "The same result holds for the Bayes risk when p = 2/5.",
    ),
    "the chances of the votes": (by_eta("x"), ("knn_risk", 3), "η[(1 − η)³ + 3η(1 − η)²] + (1 − η)[3η²(1 − η) + η³]"),
    "the chances of many votes": (by_eta("x"), ("knn_risk", 7), "P(B = j) = C(7, j)"),
    "a polynomial loss left unfactored": (by_eta("x"), ("knn_risk", 3), "∫₀¹ (x + 3x² − 8x³ + 4x⁴) dx"),
    "eta put in power by power": (
        by_eta("1 - exp(-x)", "Exp(2)"),
        ("knn_risk", 3),
        "+ 3(1 − e^(−x))² − 8(1 − e^(−x))³",
    ),
    "the labels as signs": (by_eta("x"), ("surrogate_risk", "hinge"), "= −1 otherwise. A score f then pays φ("),
    "a square completed under a root": (
        by_eta("(1 + 2x)/4"),
        ("surrogate_risk", "exponential"),
        "3 + 4x − 4x² = 4 − 4(x − 1/2)²",
    ),
    "the arc of a completed square": (by_eta("x"), ("surrogate_risk", "exponential"), "arcsin(2x − 1)"),
    "the ratio of two binomials": (COINS, ("neyman_pearson", 0.05), "LR(x) = (8/27)·3^x, which rises with x."),
    "a standardised tail": (classes("N(10, 3^2)", "N(15, 3^2)"), ("neyman_pearson", 0.05), "= Φ((15 − t)/3)."),
    "a standardised left tail": (classes("N(6, 2^2)", "N(4, 2^2)"), ("neyman_pearson", 0.05), "= Φ((t − 4)/2)."),
    "why the table stops": (COINS, ("neyman_pearson", 0.05), "the level lies between 1/64 and 5/32"),
    "the risks that rejecting is compared with": (
        classes("Beta(1, 2)", "Beta(2, 1)", reject_cost="1/5"),
        ("bayes_risk",),
        "η₀ = 1 − x, η₁ = x, so the conditional risks are r₀ = x, r₁ = 1 − x, r_reject = 1/5.",
    ),
    "a test that always holds": (classes("N(0, 1)", "U(-1, 1)"), ("bayes_region",), "which holds throughout"),
    "masses as decimals": (classes("Binomial(10, 0.5)", "Binomial(10, 0.7)"), ("bayes_risk",), "7 ≈ 0.1172 ≈ 0.2668"),
    "eta at the first counts": (classes("Poisson(3)", "Geometric(1/3)"), ("bayes_region",), "1 ≈ 0.6906 2 ≈ 0.4980"),
    "an odd root": (classes("Beta(2, 5)", "Beta(5, 2)"), ("bayes_region",), "⇔ x/(1 − x) ≥ 1 ⇔ x ≥ 1 − x ⇔ x ≥ 1/2"),
    "rejection among three classes": (
        lambda: Model.from_classes({k: f"x ~ N({2 * k}, 1)" for k in (1, 2, 3)}, reject_cost=0.3),
        ("bayes_rule",),
        "1, reject η₁ = 0.7 s₁ ≈ 2.572",
    ),
    "two roots as one": (classes("Exp(a)", "Exp(b)", assume="a > b"), ("bhattacharyya_bound",), "= √(ab)/(a + b)"),
    "a risk with one valley": (
        classes("Exp(2)", "Exp(1)"),
        ("best_rule", "x >= c", "c"),
        "stays level, then falls and then rises",
    ),
    "two logistic classes": (classes("Logistic(-1, 1)", "Logistic(1, 1)"), ("bayes_region",), "⇔ e^x ≥ 1 ⇔ x ≥ 0"),
    "the digits of a long power": (by_eta("x^2"), ("neyman_pearson", 0.1), "power = TPR(t) ≈ 0.6121"),
    "the actions of a table": (
        classes("N(0, 1)", "N(2, 1)", loss={"stay": {0: 0, 1: 4}, "go": {0: 2, 1: 1}}),
        ("bayes_risk",),
        "P(g* = go ∣ Y = 0)",
    ),
    "a Poisson mean left whole": (classes("Poisson(0.5)", "Poisson(2.5)"), ("bayes_region",), "e^(−0.5)·0.5^x"),
    "positive factors before the cases": (
        classes("Bernoulli(a)", "Bernoulli(b)", assume="a < b"),
        ("bayes_risk",),
        "(1 − b)/(2 − a − b)",
    ),
    "the digits of a long density": (
        classes("Logistic(1, 1)", "Logistic(2, 1)", prior="2/5"),
        ("margin_asymptotic",),
        "close to q(s) ≈",
    ),
    "a slope with a parameter": (
        by_eta("1/2 + (x - a)/4", "U(-1, 1)", assume="0 < a < 1"),
        ("tsybakov_constant", 1),
        "is negative, so r falls",
    ),
    "a root with positive factors": (classes("Beta(2, 2)", "U(0, 1)"), ("margin_cdf",), "(12 − 60t)/(1 − t)"),
    "a cut that is named where it is found": (
        classes("Exp(0.1)", "Exp(0.5)", prior=0.2),
        ("bayes_risk",),
        "⇔ x ≤ s₁ = 2.5 ln 1.25 ≈ 0.5579. Within",
    ),
    "Euler's integral": (classes("Gamma(2, 1)", "Gamma(3, 1)"), ("bhattacharyya_bound",), "Γ(5/2)"),
    "the fourth power of a wave": (
        by_eta("sin(x)^2", "U(0, pi)"),
        ("knn_risk", 1),
        "sin⁴ x = (3 − 4 cos(2x) + cos(4x))/8",
    ),
    "part without a loss": (
        classes("U(-1, 3)", "U(0, 4)"),
        ("surrogate_risk", "exponential"),
        "(1/8)·0 + (3/4)·1 + (1/8)·0 = 3/4",
    ),
    "geometric mean of Poisson means": (
        classes("Poisson(a)", "Poisson(b)"),
        ("bhattacharyya_bound",),
        "exp(√(ab) − a/2 − b/2)",
    ),
    "both twin ends are named": (by_eta("1/(1 + x)", "U(0, 3)"), ("margin_cdf",), "s₁(t) ≤ x ≤ s₂(t)"),
}
# The same, with what the page says at most so many times.
SPARED = {
    "a surd among decimals": (classes("N(0, 5^2)", "N(0.2, 5^2)"), ("auc",), "0.02√2", 0),
    "a second form of one test": (classes("U(0, 1)", "Beta(3, 1)"), ("bayes_region",), "following difference", 0),
    "a whole cut": (classes("Poisson(a)", "Poisson(b)", assume="b > a"), ("bayes_region",), "Suppose", 0),
    "the masses in each case": (classes("Poisson(1)", "Poisson(3)", prior="p"), ("bayes_risk",), "log ratio", 1),
    "the ends of a level": (classes("Exp(2)", "Exp(1)"), ("neyman_pearson", alpha), "Suppose", 0),
    "the law for a free exponent": (by_eta("x"), ("tsybakov_constant", alpha), "asks for a constant", 1),
    "the range of an eta without symbols": (by_eta("x", false_positive_cost="c"), ("bayes_risk",), "stays within", 0),
    "a prior that plays no part": (classes("Exp(1)", "Exp(2)"), ("auc",), "prior", 0),
    "two names for a log ratio": (classes("N(0, 1)", "N(2, 1)"), ("knn_risk", 1), "ℓ", 0),
    "a name in its own definition": (
        lambda: Model.from_classes({k: f"x ~ N({2 * k}, 1)" for k in (-1, 0, 1)}),
        ("margin_cdf",),
        "= 2s₁(t)",
        0,
    ),
    "the ends of a curve": (classes("N(0, 1)", "N(d, 1)", assume="d > 0"), ("roc",), "u ≠ 1", 0),
    "a coin that is never tossed": (classes("U(0, 1)", "Exp(2)"), ("roc",), "Tossing", 0),
    "an equation at a jump": (classes("U(1, 2)", "Beta(4, 2)", reject_cost=0.3), ("bayes_rule",), "0 = 1", 0),
    "a name for an opposite end": (classes("Cauchy(-1, 1)", "Cauchy(1, 1)"), ("margin_cdf",), "s₃", 0),
    "cut in the root of a cubic": (classes("Exp(3)", "Exp(1)"), ("minimax",), "sinh²", 0),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_is_shown(name):
    pose, call, expected = SHOWN[name]
    assert expected in audited_text(pose, call)


@pytest.mark.parametrize("name", SPARED)
def test_what_the_reader_is_spared(name):
    pose, call, words, most = SPARED[name]
    assert audited_text(pose, call).count(words) <= most


def test_a_cut_is_a_quotient_of_positive_numbers():
    assert plain_text(classes("Exp(a)", "Exp(b)", assume="a > b")().bayes_region()) == "[ln(a/b)/(a − b), ∞)"


def test_a_root_takes_in_the_powers_of_its_base():
    assert plain_text(Rational(3) ** Rational(-9, 4)) == "1/3^(9/4)"
    assert plain_text(Rational(3, 28) ** Rational(1, 3)) == "(3/28)^(1/3)"


@pytest.mark.parametrize(
    ("laws", "values", "first", "risk"),
    [
        # The masses 2^-x and (1/3)(2/3)^(x-1) cross between 2 and 3.
        (("Geometric(a)", "Geometric(b)"), ("1/2", "1/3"), 3, (Rational(1, 4) + Rational(5, 9)) / 2),
        (("Geometric(b)", "Geometric(a)"), ("1/2", "1/3"), 1, (Rational(1, 4) + Rational(5, 9)) / 2),
        # Both masses are 3/16 at 2, and the tie goes to 1.
        (("Geometric(a)", "Geometric(b)"), ("3/4", "1/4"), 2, (Rational(1, 4) + Rational(1, 4)) / 2),
    ],
)
def test_a_rounded_cut_serves_with_and_without_a_tie(laws, values, first, risk):
    model = classes(*laws, assume="0 < b < a < 1")()
    at = dict(zip(sorted(model.conditions.free_symbols, key=str), map(Rational, values), strict=True))
    assert model.bayes_region().subs(at).inf == first
    assert model.bayes_risk().subs(at) == risk
