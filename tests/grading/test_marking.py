"""Answers that a marker must accept, and their near misses. The answers are model-written; each value is from paper."""

# ruff: noqa: E501
import random

import pytest
from sympy import FiniteSet, Interval, Max, Rational, S, Symbol, cos, erf, erfc, exp, oo, sin, sqrt, symbols
from sympy.stats import Bernoulli, Exponential, MultivariateNormal, Normal, Uniform

from marginsym import InvalidInput, Model, bayes_decision, check, psi_transform

x, y, t, theta = symbols("x y t theta")
a, mu = symbols("a mu", positive=True)
k = Symbol("k", positive=True, integer=True)
half = S.Half

# The Bayes risk is 11/24, and P(M ≤ t) = min(1, 2√t).
SQUARE = Model(half + x**2 / 8, Uniform(x, -1, 1))
LINEAR = Model(x, Uniform(x, 0, 1))
SLOPE = Model(half + a * x, Uniform(x, -1, 1))
POWER = Model(half + x**k / 8, Uniform(x, -1, 1))
# P(M ≤ t) ~ t√(2/π) = 0.79788t.
LOGISTIC = Model(1 / (1 + exp(-x)), Normal(x, 0, 2))
WAVE = Model((1 + cos(x)) / 2, Exponential(x, 1))
# The threshold set is {0.739085}.
COSINE = Model(half + (cos(x) - x) / 5, Uniform(x, 0, 2))
NORMALS = Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1))
# The cut is 1 + ln(3)/2 = 1.549306, and the risk 0.127017.
RARE = Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1), Rational(1, 4))
# The cuts are −1/3 ± 1.514211.
SPREAD = Model.from_classes(Normal(x, 0, 1), Normal(x, 1, 2))
SHIFT = Model.from_classes(Normal(x, -mu, 1), Normal(x, mu, 1), Rational(1, 3))
TABLE = Model.from_table({"a": (0.2, 0.9), "b": (0.5, 0.5), "c": (0.3, 0.2)})
COINS = Model((x + y) / 2, Bernoulli(x, half), Bernoulli(y, half))
# The boundary is 4x₁ − x₂ = 5.
VECTOR = Model.from_classes(*(MultivariateNormal("X", [mean, 1], [[2, 1], [1, 4]]) for mean in (1, 2)))
# The boundary is ‖x‖² = 16 ln(2)/3 = 3.69678, with the radius 1.92270.
RINGS = Model.from_classes(*(MultivariateNormal("X", [0, 0], [[v, 0], [0, v]]) for v in (1, 4)))
BOWL = Model(half + ((x - Rational(1, 3)) ** 2 + (y - half) ** 2) / 16, Uniform(x, -1, 1), Uniform(y, -1, 1))
SQUARES = Model.from_classes([Uniform(x, 0, 2), Uniform(y, 0, 2)], [Uniform(x, 1, 3), Uniform(y, 1, 3)])

# A question with its arguments, and the answers that earn each verdict. An "open" one is right, but not worked out.
CASES = {
    "digits": ([SQUARE.bayes_risk], {
        "correct": ["0.458(3)", "0,458(3)", r"0.458\dot{3}", "0.4583̅", "45.8(3)%", "11/24 = 0.4583...", "0.5 - 0.041(6)", "11 x 1/24", "(1/2) x (11/12)"],
        "rounded": ["4.583 x 10^-1", "4,583x10^-1", ".46", "0.5 - 0.042 = 0.458", "0.9167/2", "1/2.182", "0.4583 ≈ 11/24", "0.458 (3 s.f.)"],
        "incorrect": ["0e9", "0.0", "0.0*10^3", "0.5", "5e-1", "0%", "0.16 - 0.16", "1000(0.16 - 0.16)", "0.458(4)", "1 - 0.5427", "0.46 + 0.01", 0.5],
    }),
    "tables of Φ": ([NORMALS.bayes_risk], {
        "correct": ["Φ(-1) = 1 - 0.8413 = 0.1587"],
        "rounded": ["1 - 0.8413", "0.5 - 0.3413", "(1 - 0.6827)/2", "0.3174/2", "1 - 0.8413 = 15.87%"],
        "incorrect": ["1 - 0.8414", "1 - 0.8", "1 - 0.83", "Φ(-1.01)"],
        "invalid": ["1 - 0.8413 = 0.1687"],
    }),
    "a doubled error": ([erf(1 / sqrt(2))], {"rounded": ["2·0.8413 - 1"], "incorrect": ["2·0.8412 - 1"]}),
    "a rounded argument": ([erfc(half) / 2], {"rounded": ["Φ(-0.707)"], "incorrect": ["Φ(-0.709)"]}),
    "a rounded condition": ([a <= Rational(1, 3)], {"rounded": ["a ≤ 0.333"], "incorrect": ["a ≤ 0.334"]}),
    "a condition without a value": ([x >= half], {"incorrect": ["2√x ≤ x ≤ 1/4"], "invalid": ["2x"]}),
    "exact weights": ([RARE.bayes_risk], {
        "rounded": ["0.25*0.3261 + 0.75*0.0607", "0.25Φ(-0.451) + 0.75Φ(-1.549)", "Φ(c - 2)/4 + 3Φ(-c)/4 where c = 1.549"],
        "incorrect": ["0.25*0.3361 + 0.75*0.0607"],
    }),
    "rounded cut": ([RARE.bayes_region], {
        "rounded": ["x > 1.55", "x ≥ 1 + 0.549", "2x - 3.10 > 0", "sign(x - 1.549)", "x > 1,549", "x > c where c = 1.55", "1 if x > 1.55, 0 if x < 1.55"],
        "incorrect": ["x > 1.54", "x < 1.55", "x > 2", "1.55 < x < 100"],
    }),
    "two cuts": ([SPREAD.decision_boundary], {
        "rounded": ["x = -0.333 ± 1.514", "x1 = -1.85, x2 = 1.18", "|x + 0.333| = 1.514"],
        "incorrect": ["1.18", "[-1.85, 1.18]", "{-1.85, -1.848, 1.18}", "|x + 0.333| = 1.52"],
    }),
    "rounded with a parameter": ([SHIFT.bayes_region], {"rounded": ["x > 0.347/μ", "x > 0.693/(2μ)"], "incorrect": ["x > 0.36/μ"]}),
    "rounded coefficient": ([LOGISTIC.margin_asymptotic], {"rounded": ["0.798t", "t/1.253", "2·0.3989t"], "incorrect": ["0.8t", "0.79t", "0.798t^2"]}),
    "one point": ([COSINE.threshold_set], {
        "correct": ["cos x = x", "Root(cos(x) - x, x, 0, 1)", "r where r is the root of cos x = x in (0, 1)"],
        "rounded": ["0.74", "{0,739}"],
        "incorrect": ["[0.7, 0.74]", "[0.739, 0.74]", "{0.739, 0.74}", "0.739 ≤ x ≤ 0.7391", "|x - 0.74| ≤ 0.001", "0.7"],
        "invalid": ["Root(cos(x) - x, x, 1, 2)", "Root(sin(x), x, -1, 7)", "Inverse(x^2, x, -1, 1, 1/2)"],
    }),
    "ranges": ([SQUARE.margin_cdf], {
        "correct": [
            "2√t for small t", "2√t, t small enough", r"2\sqrt t \text{ for small } t", "2√t (for sufficiently small t)", "2√t near 0", "2√u for small u",
            "2√t, 0 ≤ t ≤ 1/4", "2√t on [0, 1/4]", "2√t for t < 0.1", "2√t as long as 4t ≤ 1", "2√t for t ≤ 0,25", "2·2√t/2 = 2√t for t ≤ 1/4",
            "2√t, t ≤ 1/4\n1, t > 1/4", "2√t (t ≤ 1/4)\r\n1 (t > 1/4)", "2√t (t ≤ 1/4); 1 (otherwise)", "min(1, 2√t) for all t",
        ],
        "partial": ["2√t for t ≤ 1/2", "2√t for t ≥ 0", "2√t for t ≤ 1/4, 2 for t > 1/2"],
        "incorrect": ["1 for t ≥ 1/4", "0 for t ≤ 0", "√t for small t", "2t for t ≤ 1/4"],
        "invalid": ["2√t for large t", "C√t", "2√M"],
    }),
    "ranges with a parameter": ([SLOPE.margin_cdf], {
        "correct": ["t/(2a) for t ≤ 2a", "t/(2a) for small t", "min(1, u/(2a))"], "partial": ["t/(2a) for t ≤ 1/2"], "invalid": ["t/(2b)"],
    }),
    "left side of a law": ([SQUARE.margin_cdf], {
        "correct": [f"{left} = min(1, 2√t)" for left in ("P(|2η(X) - 1| ≤ t)", "P(|η - 1/2| ≤ t/2)", "P(t ≥ M)", "P(X^2 ≤ 4t)", "P(Δ ≤ t)", "F_M(t)")],
        "incorrect": [f"{left} = min(1, 2√t)" for left in ("P(M > t)", r"\Pr[M \geq t]", "P(M ≤ 2t)", "P(|η - 1/2| ≤ t)", "P(M = t)", "P(Δ > t)", "f_M(t)", "F(2t)")],
    }),
    "left side of a risk": ([LINEAR.risk, x >= 0.7], {
        "correct": ["R(g) = 0.29", "The risk is 0.29", "P(incorrect) = 0.29"],
        "incorrect": ["R* = 0.29", "The Bayes risk is 0.29", "accuracy = 0.29", "R(g) - R* = 0.29"],
    }),
    "remainders": ([SQUARE.margin_asymptotic], {
        "correct": ["2√t + o(√t)", "2√t(1 + O(t))", r"2\sqrt t + \mathcal{O}(t^{3/2})", "2√u + O(u) as u → 0", "2√t + ..."],
        "incorrect": ["2√t + O(√t)", "2√t + o(1)", "2√t(1 + O(1))", "2√t + O(1/t)", "2√t + O(√t ln t)"],
    }),
    "second term": ([Model(half + x - sin(x), Uniform(x, -1, 1)).margin_asymptotic, t, True, 2], {
        "correct": ["∛(3t) + t/20 + o(t)"], "incorrect": ["∛(3t) + t/20 + O(t)"],
    }),
    "remainder with a parameter": ([POWER.margin_asymptotic], {"correct": ["(4t)^(1/k) + O(t^2)"], "incorrect": ["(4t)^(1/k) + O(t)"]}),
    "open numbers": ([SQUARE.bayes_risk], {
        "open": [r"\int_0^1 (1/2 - x^2/8) dx", r"11\sum_{k \ge 1} 25^{-k}"],
        "correct": [r"\int_0^1 (1/2 - x^2/8) dx = 11/24"],
        "invalid": ["t"],
    }),
    "open sets": ([SQUARE.threshold_set], {
        "open": ["x^2 = 0", "{x : 1/2 + x^2/8 = 1/2}"], "correct": ["η(x) = 1/2 ⟺ x = 0", "u = 0", "x* = (1 - 1)/2 = 0"], "invalid": ["M = 0"],
    }),
    "classifiers": ([LINEAR.bayes_region], {
        "correct": [
            "x > 1/2", "g(x) = 1 iff x > 1/2", "sgn(2x - 1)", "(1 + sign(x - 1/2))/2", "Predict 0 if x < 1/2", "if x > 1/2 then 1 else 0",
            "If x > 1/2, predict 1; otherwise predict 0", "assign x to class 1 if x > 1/2 and to class 0 otherwise", "Y = 1 if x > 1/2, Y = 0 if x < 1/2",
        ],
        "incorrect": ["sign(1/2 - x)", "predict 0 if x > 1/2", "1 if x > 1/2, 0 if x < 0.3", "1 if x > 0.7, 0 if x < 1/2", "always predict 1", "R_0 = {x : x > 1/2}"],
        "invalid": ["Y > 1/2", "1{η > 1/2}", "never predict 1 if x > 1/2", "predict 1 unless x > 1/2"],
    }),
    "a tied interval": ([Model(Max(half, x), Uniform(x, 0, 1)).bayes_region], {"correct": ["x > 1/2", "x > 0.3", "g*(x) = 1"], "incorrect": ["x > 0.6"]}),
    "a tied value": ([TABLE.bayes_region], {"correct": ["a", "predict 1 for a, 0 otherwise"], "incorrect": ["b", "{}"], "invalid": ["predict 0 if a"]}),
    "tied pairs": ([COINS.bayes_region], {"correct": ["(1, 1)", "x + y > 1", "1 if y = 1, 0 otherwise"], "incorrect": ["∅"]}),
    "jumps in the plane": ([SQUARES.bayes_region], {"correct": ["x ≥ 2 or y ≥ 2", "x + y > 3"]}),
    "decisions": ([bayes_decision, theta], {"correct": ["1 if θ > 1/2 else 0", "1 if η > 1/2, -1 otherwise"], "incorrect": ["1 if θ > 0.6 else 0"]}),
    "endless": ([WAVE.threshold_set], {
        "correct": [
            "x = π/2 + kπ for k = 0, 1, 2, ...", "(n - 1/2)π, n > 0", "kπ/2 for odd k", "x = π/2, 3π/2, ...", "{±π/2, ±3π/2, ...}", "π/2 + kπ, k ∈ N",
            "π/2 + kπ for any integer k ≥ 0", "x = π/2 + kπ, k = 0, ±1, ±2, ...", "x = π/2 + 2kπ or x = 3π/2 + 2kπ, k ≥ 0", "{x : x = π/2 + kπ, k ∈ Z}",
        ],
        "rounded": ["{1.57, 4.71, 7.85, ...}", "1.571 + 3.142k, k ≥ 0"],
        "open": ["cos x = 0"],
        "incorrect": ["x = π/2 + nπ, n ≥ 1", "{π/2, 5π/2, ...}", "kπ/2, k even", "π/2 + kπ, k = 0, 1, ..., 10", "1.57 + 3k, k ≥ 0", "∞"],
        "invalid": ["x = π/2 + kπ", "{π/2, 3π/2, 7π/2, ...}"],
    }),
    "coordinates": ([VECTOR.decision_boundary], {
        "correct": ["4x₁ − x₂ = 5", "4X_1 - X_2 = 5", "x2 = 4x1 - 5", "X[1] = 4X[0] - 5", "4X₀ − X₁ = 5", "g(x) = 4x_1 - x_2 - 5 = 0", "{x ∈ R^2 : 4x_1 - x_2 = 5}"],
        "rounded": ["0.57x_1 - 0.14x_2 - 0.71 = 0", "0.571(x_1 - 1.5) - 0.143(x_2 - 1) = 0", "-0.970x_1 + 0.243x_2 = -1.213"],
        "incorrect": ["4x_2 - x_1 = 5", "0.571x_1 - 0.143x_2 = 0.724", "0.6x_1 - 0.1x_2 = 0.7"],
        "invalid": ["4x_2 - x_3 = 5", "4x_0 - x_2 = 5", "4x - y = 5"],
    }),
    "radius": ([RINGS.bayes_region], {"rounded": ["‖x‖ > 1.92", "0.375(x1^2 + x2^2) > 1.386", "x1^2 + x2^2 > 1.92^2"], "incorrect": ["‖x‖ > 1.93"]}),
    "a point in the plane": ([BOWL.threshold_set], {"correct": ["(1/3, 1/2)"], "rounded": ["(0.333, 0.5)"], "incorrect": ["∅", "(1/2, 1/3)", "(0.3, 0.5)"]}),
    "another name": ([psi_transform, "exponential"], {"correct": ["ψ(θ) = 1 - sqrt(1 - θ^2)"], "invalid": ["1 - sqrt(1 - tθ)"]}),
    "thousands": ([21307], {"correct": ["21,307", "21{,}307", r"21,\!307", "21'307", "42,614/2"], "rounded": ["2.1 x 10^4"], "incorrect": ["21,308", "2e4"]}),
    "thousandths": ([Rational(21307, 1000)], {"correct": ["21,307"]}),
    "both marks": ([1234567.5], {"correct": ["1,234,567.5", "1.234.567,5"]}),
    "thousands in a set": ([Interval(1500, oo)], {"correct": ["x ≥ 1,500"]}),
    "no thousands": ([FiniteSet(1, 500)], {"correct": ["{1,500}"]}),
    "x is no sign": ([2 * x * (1 - x)], {"correct": ["2 x (1 - x)"]}),
}  # fmt: skip


def told(answer, *question, **options):
    try:
        verdict = check(answer, *question, **options)
    except InvalidInput:
        return "invalid"
    return "open" if verdict and not verdict.worked_out else verdict.status


@pytest.mark.parametrize("case", CASES)
def test_verdicts(case):
    question, answers = CASES[case]
    wanted = {answer: status for status, group in answers.items() for answer in group}
    assert {answer: told(answer, *question) for answer in wanted} == wanted


@pytest.mark.parametrize(
    ("answer", "question", "options", "status"),
    [
        ("0.5", SQUARE.bayes_risk, {"digits": 1}, "rounded"),
        ("0.0", SQUARE.bayes_risk, {"digits": 1}, "incorrect"),
        ("0.46", SQUARE.bayes_risk, {"digits": 3}, "incorrect"),
        ("6/13", SQUARE.bayes_risk, {"tolerance": 0.01}, "rounded"),
        ("0.45", SQUARE.bayes_risk, {"tolerance": 0.01}, "incorrect"),
        ("3/4", COSINE.threshold_set, {"tolerance": "2%"}, "rounded"),
        ("[0.73, 0.74]", COSINE.threshold_set, {"tolerance": "2%"}, "incorrect"),
        ("2√t for t ≤ 1/4", SQUARE.margin_cdf, {"whole": True}, "partial"),
        ("2√t for t ≤ 1/4, 1 for t > 1/4", SQUARE.margin_cdf, {"whole": True}, "correct"),
        ("1", 1, {"digits": 1.5}, "invalid"),
        ("1", 1, {"tolerance": -1}, "invalid"),
        ("1", 1, {"whole": "no"}, "invalid"),
    ],
)
def test_options(answer, question, options, status):
    assert told(answer, question, **options) == status


def test_a_stated_range_is_reported():
    answers = ["2√t for small t", "2√t for t < 1/8", "min(1, 2√t)"]
    wanted = [Interval(0, Rational(1, 4)), Interval.Ropen(0, Rational(1, 8)), None]
    assert [check(answer, SQUARE.margin_cdf).valid_for for answer in answers] == wanted


@pytest.mark.parametrize(
    ("answer", "question", "words"),
    [
        ("0.5", SQUARE.bayes_risk, "more digits"),
        ("0.7", COSINE.threshold_set, "more digits"),
        ("P(M > t) = 1 - 2√t", SQUARE.margin_cdf, "another quantity"),
        ("x^2 = 0", SQUARE.threshold_set, "not worked out"),
        ("x_1 = 0", VECTOR.decision_boundary, "₂ = "),
    ],
)
def test_reasons(answer, question, words):
    assert words in check(answer, question).reason


def test_an_unknown_name_is_named():
    with pytest.raises(InvalidInput, match=r"\bw\b"):
        check("4x_1 - w = 5", VECTOR.decision_boundary)


@pytest.mark.parametrize("seed", range(20))
def test_only_the_nearest_decimal_is_a_rounding(seed):
    rng = random.Random(seed)
    square, exponent, places = rng.choice([2, 3, 5, 7, 11, 13]), rng.randint(-8, 8), rng.randint(1, 6)
    nearest = round(square**0.5 * 10**places)
    right = sqrt(square) * Rational(10) ** exponent
    typed = [f"{(nearest + off) / 10**places:.{places}f}e{exponent}" for off in (-1, 0, 1)]
    assert [told(text, right) for text in typed] == ["incorrect", "rounded", "incorrect"]
    assert [told(f"x ≥ {text}", Interval(right, oo)) for text in typed] == ["incorrect", "rounded", "incorrect"]
