"""Answers as students write them. Each right value was derived on paper."""

# ruff: noqa: E501
from functools import cache

import pytest
from sympy import (
    Abs,
    Eq,
    Interval,
    Max,
    Min,
    Mod,
    Piecewise,
    Rational,
    S,
    Symbol,
    cos,
    exp,
    log,
    oo,
    sin,
    sqrt,
    symbols,
)
from sympy.stats import Bernoulli, Beta, Cauchy, Exponential, FiniteRV, Geometric, Normal, Poisson, Triangular, Uniform

import marginsym as ms
from marginsym import InvalidInput, Model, check

x, y, t, theta = symbols("x y t theta")
a, c, mu = symbols("a c mu", positive=True)
k, n, d = symbols("k n d", positive=True, integer=True)
half = S.Half

MODELS = {
    "square": lambda: Model(half + x**2 / 8, Uniform(x, -1, 1)),
    "linear": lambda: Model(x, Uniform(x, 0, 1)),
    "cubic": lambda: Model(half + x**3 / 4, Uniform(x, -1, 1)),
    "roots": lambda: Model(x**2, Uniform(x, -1, 1)),
    "one root": lambda: Model(x**2, Uniform(x, 0, 1)),
    "mixed": lambda: Model(half + x**2 * (x - half) / 4, Uniform(x, -1, 1)),
    "lopsided": lambda: Model(half + Piecewise((x**2, x < 0), (x, True)) / 2, Uniform(x, -1, 1)),
    "triangle": lambda: Model((1 + x) / 2, Triangular(x, -1, 1, 0)),
    "beta": lambda: Model(x, Beta(x, 2, 2)),
    "wide": lambda: Model(half + x / 10, Uniform(x, -5, 5)),
    "plateau": lambda: Model(Max(half, x), Uniform(x, 0, 1)),
    "gap": lambda: Model(x, Uniform(x, 0.6, 1)),
    "sine": lambda: Model((1 + sin(x)) / 2, Uniform(x, -S.Pi / 2, S.Pi / 2)),
    "wave": lambda: Model((1 + cos(x)) / 2, Exponential(x, 1)),
    "logistic": lambda: Model(1 / (1 + exp(-x)), Normal(x, 0, 2)),
    "tails": lambda: Model(half + x / (2 + 2 * x**4), Cauchy(x, 0, 1)),
    "decay": lambda: Model(exp(-x), Exponential(x, 1)),
    "flat": lambda: Model(half + exp(-1 / x**2) / 2, Uniform(x, -1, 1)),
    "stairs": lambda: Model((1 + 2**-x) / 2, Geometric(x, half)),
    "counts": lambda: Model.from_classes(Poisson(x, 2), Poisson(x, 4)),
    "dice": lambda: Model(x / 4, FiniteRV(x, {j: Rational(1, 4) for j in (1, 2, 3, 4)})),
    "normals": lambda: Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1)),
    "spread": lambda: Model.from_classes(Normal(x, -2, 4), Normal(x, 2, 4)),
    "rare": lambda: Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1), Rational(1, 3)),
    "costs": lambda: Model(x, Uniform(x, 0, 1), false_negative_cost=3),
    "table": lambda: Model.from_table({"a": (0.2, 0.1), "b": (0.5, 0.5), "c": (0.3, 0.8), "never": (0, 1)}),
    "numbered": lambda: Model.from_table({1: (0.5, 0.1), 2: (0.25, 0.6), 3: (0.25, 0.8)}),
    "coins": lambda: Model((x + y) / 2, Bernoulli(x, half), Bernoulli(y, half)),
    "slope": lambda: Model(half + a * x, Uniform(x, -1, 1)),
    "power": lambda: Model(half + x**k / 8, Uniform(x, -1, 1)),
    "shift": lambda: Model.from_classes(Normal(x, -mu, 1), Normal(x, mu, 1)),
    "tilt": lambda: Model(half + theta * x, Uniform(x, -1, 1)),
    "dip": lambda: Model(half + (x**2 - theta) / 8, Uniform(x, -1, 1), assume=Abs(theta) < 1),
    "overlap": lambda: Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 6)),
    "disc": lambda: Model(half + (x**2 + y**2 - half**2) / 2, ms.UniformOn(x**2 + y**2 <= 1, x, y)),
    "saddle": lambda: Model((1 + x * y) / 2, Uniform(x, -1, 1), Uniform(y, -1, 1)),
    "strata": lambda: Model((x + y) / 2, Uniform(x, 0, 1), Bernoulli(y, half)),
    "cut": lambda: Model(half + (x - c) / 2, Uniform(x, 0, 1), assume=c < 1),
}


@cache
def model(name):
    return MODELS[name]()


def told(verdict):
    return " ".join(filter(None, [verdict.status, verdict.mistake]))


# A model, a question with its arguments, and the answers that earn each verdict.
CASES = [
    ("square", "margin_cdf", [t], {
        "correct": [
            "min(1, sqrt(4t))", "2√t if t ≤ 1/4, 1 otherwise", r"$P(M \le t) = \min\{2t^{1/2}, 1\}$", "2 min(√t, ½)",
            "(1 + 2√t - |1 - 2√t|)/2", "2√t for 0 < t < 1/4; 1 for t > 1/4", "sqrt(min(1, 4t))", "1 ∧ 2√t", "2(½ ∧ √t) ∨ 0", "min(1, 2t/√t)",
            Min(1, 2 * sqrt(Symbol("t", positive=True))), "2√t [t < 1/4] + [t ≥ 1/4]", "min(1, 2 t^0.5)",
        ],
        "partial": ["2√t", "2√u", "min(1.01, 2√t)", "2√t if t < 1/4, 0 otherwise"],
        "incorrect half-margin": ["min(1, sqrt(8t))", "2√2 √t"],
        "incorrect one-side": ["√t"],
        "incorrect density-left-out": ["4√t"],
        "incorrect": ["min(1, 2√t + e^(-1/t))", "2t", "1", "0", "sqrt(-t)", "2√x", "min(1, 1.9999999999√t)", "oo", "1/t"],
    }),
    ("square", "margin_cdf", [0.01], {"correct": ["0.2", "20 %", 0.2, "2√0.01 = 0.2"], "incorrect half-margin": ["√2/5", "0.283"]}),
    ("square", "margin_asymptotic", [t], {
        "correct": ["2√t", "2√t + t", "2 sin(√t)", r"P(M \le t) \sim 2\sqrt t \text{ as } t \to 0", "2√t + O(t)", "min(1, 2√t)"],
        "incorrect half-margin": ["2√(2t)"],
        "incorrect one-side": ["√t"],
        "incorrect": ["2t", "3√t", "0", "2√t log(1/t)"],
    }),
    ("square", "margin_exponent", [], {"correct": ["1/2", "α = 0,5"], "incorrect order-for-exponent": ["2"], "incorrect": ["1", "∞"]}),
    ("square", "tsybakov_constant", [half], {
        "correct": ["2", "C = 2"], "partial": ["3", "2.01"], "partial half-margin": ["2√2"], "incorrect": ["1.9", "oo"],
    }),
    ("square", "tsybakov_constant", [1], {"correct": ["∞", r"+\infty", float("inf")], "incorrect": ["1000000"]}),
    ("square", "tsybakov_constant", [Rational(1, 4)], {"rounded": ["1.414", "1.4"], "partial": ["1.42"], "incorrect": ["1.40"]}),
    ("square", "bayes_risk", [], {
        "correct": ["11/24", "1/2 - 1/24", "11/24 ≈ 0.458", 11 / 24],
        "rounded": ["0.46", "45.8%", "4.58e-1", 0.4583, "4.58 × 10^-1"],
        "incorrect": ["0.45", "0.4584", "0", "x"],
        "incorrect labels-swapped": ["13/24"],
        "incorrect half-margin": ["23/48"],
    }),
    ("square", "contacts", [], {
        "correct": ["tangency of order 2 at 0", "A tangency at x = 0.", "order 2", "x = 0, order 2, tangent", "tangency (order 2) at 0"],
        "incorrect tangency-as-crossing": ["crossing of order 2 at 0"],
        "incorrect": ["none", "tangency of order 4", "tangency at 1", "tangency at 0; crossing at 1"],
    }),
    ("square", "decision_boundary", [], {"correct": ["∅", "{}", "none", set()], "incorrect tangency-as-crossing": ["{0}", "0"]}),
    ("square", "bayes_region", [], {"correct": ["R", "[-1, 1]", "|x| ≤ 1", "x^2 ≥ 0", "true", "x ≠ 0"], "incorrect": ["(-1, 1)"]}),
    ("linear", "bayes_region", [], {
        "correct": ["[0.5, oo)", "2x - 1 ≥ 0", "{x : x ≥ ½}", x >= 0.5, Interval(half, 1), "[1/2, 2[", "ln(2x) ≥ 0", "X ≥ 1/2", "x ≥ 0,5", "]1/2, 1]"],
        "incorrect labels-swapped": ["x ≤ 1/2", "[0, 1/2)"],
        "incorrect": ["x ≥ 0.51", "[1/2, 1)", "{1/2, 1}"],
    }),
    ("linear", "excess_risk", [x >= 0.7], {
        "correct": ["0.04", "0.29 - 0.25 = 0.04"],
        "incorrect half-margin": ["0.02"],
        "incorrect risk-for-excess-risk": ["0.29"],
        "incorrect labels-swapped": ["0.46"],
    }),
    ("linear", "risk", [x >= 0.7], {
        "incorrect": ["0.3", "0.30"], "incorrect excess-risk-for-risk": ["1/25"],
        "incorrect disagreement-for-regret": ["0.45"], "incorrect labels-swapped": ["0.71"],
    }),
    ("linear", "disagreement", [x >= 0.7], {"correct": ["1/5"], "incorrect regret-for-disagreement": ["0.04"]}),
    ("linear", "excess_risk", [x >= theta], {
        "correct": ["min(1/4, (θ - 1/2)^2)", "(min(1, max(0, theta)) - 1/2)^2"], "incorrect": ["(θ - 1/2)^2"],
    }),
    ("linear", "tsybakov_constant", [a], {"correct": ["1 if a ≤ 1, oo otherwise"], "incorrect": ["1"]}),
    ("cubic", "margin_cdf", [t], {"correct": ["min(1, ∛(2t))", "min(1, -cbrt(-2t))"], "partial": ["(2t)^(1/3)"]}),
    ("roots", "threshold_set", [], {
        "correct": ["±1/√2", "x = ±√2/2", "x^2 = 1/2", "{-sqrt(0.5), cos(π/4)}", "|x| = 2^(-1/2)"],
        "rounded": ["{-0.707, 0.707}", "x ≈ ±0.71", "{-0.7071, 1/√2}", {-0.707, 0.707}],
        "incorrect": ["1/√2", "{-0.70, 0.70}", "{0.707}", "[-1/√2, 1/√2]"],
    }),
    ("roots", "bayes_region", [], {
        "correct": ["|x| ≥ 1/√2", "[-1, -√2/2] ∪ [√2/2, 1]", "R ∖ (-1/√2, 1/√2)", "x ≤ -1/√2 or x ≥ 1/√2"],
        "rounded": ["|x| ≥ 0.707"],
    }),
    ("one root", "threshold_set", [], {"correct": ["x^2 = 1/2", "x = 1/√2 ≈ 0.707"], "incorrect": ["±1/√2"]}),
    ("mixed", "contacts", [], {
        "correct": ["crossing of order 1 at 1/2; tangency of order 2 at 0", "a tangency at 0 and a crossing at 0.5", "tangency, crossing"],
        "incorrect": ["crossing, tangency"],
    }),
    ("mixed", "decision_boundary", [], {"correct": ["1/2", 0.5, "x = 0,5"], "incorrect tangency-as-crossing": ["0, 1/2"]}),
    ("lopsided", "margin_cdf", [t], {"correct": ["(t + √t)/2"], "incorrect one-side": ["t/2", "√t/2"]}),
    ("lopsided", "margin_asymptotic", [t, True, 2], {"correct": ["√t/2 + t/2"], "incorrect": ["√t/2 + t"]}),
    ("lopsided", "contacts", [], {"incorrect one-side": ["order 1"]}),
    ("triangle", "margin_cdf", [t], {"correct": ["1 - (1 - t)^2", "2t - t²", "t(2-t) = 2t - t^2"]}),
    ("beta", "margin_asymptotic", [t], {"correct": ["1.5t"], "incorrect density-left-out": ["t", "t/4"]}),
    ("wide", "margin_cdf", [t], {"correct": ["t", "|t|", "sqrt(t^2)"], "incorrect density-left-out": ["10t"]}),
    ("plateau", "margin_cdf", [t], {"correct": ["(1 + t)/2"], "incorrect ties": ["t/2"]}),
    ("plateau", "margin_cdf", [t, False], {"correct": ["t/2"], "incorrect ties": ["1/2 + t/2"]}),
    ("plateau", "threshold_set", [], {"correct": ["[0, 1/2]", "x ≤ 1/2"], "incorrect": ["{1/2}", "[0, 1/2)"]}),
    ("gap", "margin_cdf", [t], {"correct": ["max(0, (5t - 1)/4)"], "partial": ["0"], "partial half-margin": ["min(1, max(0, (10t - 1)/4))"]}),
    ("gap", "margin_gap", [], {"correct": ["Δ = 0.2"], "incorrect half-margin": ["0.1"]}),
    ("gap", "margin_asymptotic", [t], {"correct": ["0"], "incorrect": ["t^100"]}),
    ("sine", "margin_cdf", [t], {"correct": ["2 arcsin(t)/π", "1 - (2/π) acos(t)", "acos(1 - 2t^2)/π", "(2/π) atan(t/sqrt(1 - t^2))"]}),
    ("wave", "threshold_set", [], {
        "correct": ["{π/2 + kπ : k ∈ Z}", "cos x = 0", "x = (2k - 1)π/2, k ∈ N", "x mod π = π/2"],
        "incorrect": ["{π/2 + 2kπ : k ∈ Z}", "{π/2, 3π/2}", "{π/2 + kπ : k ≥ 1}"],
    }),
    ("wave", "bayes_region", [], {"correct": ["cos(x) ≥ 0", "cos(x) > 0"], "incorrect": ["cos(x) ≥ 0 and x < 1000"]}),
    ("logistic", "margin_cdf", [t], {
        "correct": ["2Φ(ln((1 + t)/(1 - t))/2) - 1", "erf(artanh(t)/√2)", "Φ(atanh t) - Φ(-atanh t)"],
        "incorrect variance-for-deviation": ["erf(atanh(t))"],
    }),
    ("logistic", "margin_asymptotic", [t], {"correct": ["t sqrt(2/π)", "2φ(0)t"], "incorrect density-left-out": ["4t"]}),
    ("tails", "margin_asymptotic", [t], {"correct": ["2∛t/π"], "incorrect tails-ignored": ["2t/π"]}),
    ("tails", "margin_exponent", [], {"correct": ["1/3"], "rounded": ["0.333"], "incorrect tails-ignored": ["1"]}),
    ("decay", "bayes_region", [], {"correct": ["x ≤ ln 2", "e^(-x) ≥ 1/2"], "rounded": ["[0, 0.693]"]}),
    ("flat", "margin_asymptotic", [t], {"correct": ["1/sqrt(-ln t)", "log(2/t)^(-1/2)"], "incorrect": ["1/log(1/t)"]}),
    ("stairs", "margin_cdf", [t], {
        "correct": ["min(1, 2^(1 - ceil(log2(1/t))))", "min(1, 2·2^⌊log_2 t⌋)", "min(1, 2^floor(1 + ln(t)/ln(2)))"],
        "partial": ["2^(1 + floor(log2(t)))"],
        "incorrect": ["min(1, 2t)", "min(1, 2^ceil(log2(t)))"],
    }),
    ("counts", "bayes_region", [], {"correct": ["x ≥ 3", "x > 2", "{3, 4, ...}", "x ≥ 2/ln 2"], "incorrect": ["x ≥ 2", "{3, 4, ..., 1000}"]}),
    ("dice", "bayes_region", [], {"correct": ["{2, 3, 4}", "x ≥ 2", "x > 1.5", "{3, 4}"], "incorrect": ["{4}"]}),
    ("normals", "bayes_risk", [], {"correct": ["Φ(-1) ≈ 0.159", "(1 - erf(1/√2))/2"], "rounded": [0.15865525393145707], "incorrect labels-swapped": ["Φ(1)"]}),
    ("spread", "bayes_risk", [], {"correct": ["Φ(-1/2)"], "incorrect variance-for-deviation": ["Φ(-1)", "Φ(-1/8)", "0.159"]}),
    ("rare", "decision_boundary", [], {
        "correct": ["ln(2)/2", "x = ln √2"], "rounded": ["0.347"], "incorrect prior-ignored": ["0"], "incorrect labels-swapped": ["-ln(2)/2"],
    }),
    ("costs", "bayes_region", [], {"correct": ["x ≥ 1/4"], "incorrect costs-swapped": ["x ≥ 3/4"], "incorrect costs-ignored": ["x ≥ 1/2"]}),
    ("costs", "margin_cdf", [t], {"correct": ["min(t/2, (1 + t)/4)"], "partial": ["t/2"]}),
    ("table", "bayes_region", [], {
        "correct": ["{b, c}", "c, b", r"$\{\text{b}, \text{c}\}$", "B and C", "{'b', 'c', 'never'}", {"b", "c"}, "x ∈ {b, c}", "{c}"],
        "incorrect labels-swapped": ["{a}", "{a, b}"],
        "incorrect": ["∅"],
    }),
    ("table", "threshold_set", [], {"correct": ["b", "S = {b}", "x = b"], "incorrect": ["{}", "{b, never}"]}),
    ("table", "margin_cdf", [t], {
        "correct": ["0.5 if t < 0.6, 0.8 if t < 0.8, 1 otherwise", "1/2 + 0.3[t ≥ 0.6] + 0.2[t ≥ 0.8]"],
        "partial": ["0.5 if t ≤ 0.6, 0.8 if t ≤ 0.8, 1 otherwise"],
        "incorrect ties": ["0.3[t ≥ 0.6] + 0.2[t ≥ 0.8]"],
    }),
    ("table", "tsybakov_constant", [1], {"incorrect ties": ["5/8", "5/6"]}),
    ("table", "risk", [{"a", "c"}], {"correct": ["0.49"]}),
    ("numbered", "bayes_region", [], {"correct": ["{2, 3}", "x ≥ 2", "{2.0, 6/2}"], "incorrect": ["x > 2"]}),
    ("coins", "threshold_set", [], {"correct": ["{(0, 1), (1, 0)}", "x + y = 1", "x ≠ y"], "incorrect": ["{(0, 1)}"]}),
    ("slope", "margin_cdf", [t], {
        "correct": ["min(1, t/(2a))", "t/(2a) if t ≤ 2a, 1 otherwise"], "partial": ["t/(2a)"],
        "incorrect half-margin": ["min(1, t/a)"], "incorrect": ["t", "min(1, t/(2a^2))"],
    }),
    ("slope", "bayes_risk", [], {"correct": ["(1 - a)/2", "|1 - a|/2"], "incorrect": ["1/4", "max(0.3, (1 - a)/2)"]}),
    ("slope", "tsybakov_constant", [1], {"correct": ["1/(2a)"], "partial": ["1/a^2"], "incorrect": ["2"]}),
    ("power", "margin_cdf", [t], {"correct": ["min(1, (4t)^(1/k))"], "partial": ["4^(1/k) t^(1/k)"], "incorrect": ["min(1, 4t)"]}),
    ("power", "margin_asymptotic", [t], {"correct": ["2^(2/k) t^(1/k)", "(4t)^(1/k) (1 + t)"], "incorrect half-margin": ["(8t)^(1/k)"]}),
    ("power", "bayes_region", [], {"correct": ["x ≥ 0 or k even"], "incorrect": ["x ≥ 0"]}),
    ("shift", "bayes_risk", [], {"correct": ["Φ(-μ)", r"1 - \Phi(\mu)"], "incorrect": ["Φ(-1)", "Φ(-μ^2)"]}),
    ("cut", "bayes_region", [], {"correct": ["x ≥ c", "[c, 1]", "x > c"], "incorrect": ["x ≥ 1/2"]}),
    ("cut", "margin_cdf", [t], {"correct": ["min(t, c) + min(t, 1 - c)", "min(1, c + t) - max(0, c - t)"], "partial": ["2t"]}),
    ("tilt", "margin_cdf", [t], {"correct": ["min(1, t/(2|θ|))"], "incorrect": ["min(1, t/(2θ))", "min(1, t/(2√θ^2))"]}),
    ("dip", "threshold_set", [], {"correct": ["∅ if θ < 0, {±√θ} otherwise", "x^2 = θ", "±√θ"], "incorrect": ["√θ"]}),
    ("dip", "bayes_region", [], {"correct": ["{R if θ ≤ 0; |x| ≥ √θ if θ > 0}", "x^2 ≥ θ"], "incorrect": ["|x| ≥ √θ"]}),
    ("overlap", "bayes_region", [], {"correct": ["x > 2", "[2, 6]"], "incorrect": ["x > 1"]}),
    ("table", "tsybakov_constant", [a, False], {"correct": ["max(0.3/0.6^a, 0.5/0.8^a)"], "partial": ["0.5/0.6^a"], "incorrect": ["0.5/0.8^a"]}),
    ("disc", "threshold_set", [], {"correct": ["sqrt(x^2 + y^2) = 0.5"], "incorrect": ["{(0, 1/2)}"]}),
    ("disc", "contacts", [], {"correct": ["a crossing of order 1 on x^2 + y^2 = 1/4"], "incorrect": ["a crossing at x = 1/2"]}),
    ("saddle", "bayes_region", [], {"correct": ["[0, 1]^2 ∪ [-1, 0]^2", "xy > 0"], "incorrect": ["[0, 1]^2"]}),
    ("saddle", "margin_asymptotic", [t], {"correct": ["-t ln t", "t ln(2/t)"], "incorrect": ["t"]}),
    ("strata", "bayes_region", [], {"correct": ["x = 1 or y = 1"], "incorrect": ["x ≥ 0"]}),
    ("linear", "least_excess_risk", [a], {"correct": ["a^2/2"], "incorrect half-margin": ["a^2/4"]}),
]  # fmt: skip


@pytest.mark.parametrize(("name", "question", "arguments", "answers"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_questions_of_a_model(name, question, arguments, answers):
    ask = getattr(model(name), question)
    found = [(answer, told(check(answer, ask, *arguments)), want) for want in answers for answer in answers[want]]
    assert [row for row in found if row[1] != row[2]] == []


@pytest.mark.parametrize(
    ("answer", "right", "verdict"),
    [
        ("e^-60", exp(-60), "correct"),
        ("8.76e-27", exp(-60), "rounded"),
        ("1 + 10^-300", 1, "incorrect"),
        ("3", S.Pi, "incorrect"),
        ("22/7", S.Pi, "incorrect"),
        ("-0.13", Rational(-1, 8), "rounded"),
        ("0.12", Rational(1, 8), "rounded"),
        ("0.1", 0.1, "correct"),
        ("sqrt(3 + 2√2)", 1 + sqrt(2), "correct"),
        ("4 atan(1/5) - atan(1/239)", S.Pi / 4, "correct"),
        ("ln 8", 3 * log(2), "correct"),
        ("-oo", oo, "incorrect"),
        ("sqrt(a^2)", a, "correct"),
        ("sqrt(θ^2)", theta, "incorrect"),
        ("sqrt(θ^2)", Abs(theta), "correct"),
        ("cbrt(θ^3)", theta, "correct"),
        ("(a^2 - 1)/(a - 1)", a + 1, "correct"),
        ("θ sin(θ)^2 + θ cos(θ)^2", theta, "correct"),
        ("min(a, 10^9)", a, "incorrect"),
        ("a if a ≠ 17, 0 otherwise", a, "incorrect"),
        ("(1 - (-1)^k)/2", Mod(k, 2), "correct"),
        ("sqrt(2 + 2√(1 - t^2))", sqrt(1 + t) + sqrt(1 - t), "correct"),
        ("t + max(0, t - 0.999)", t, "partial"),
        ("t + max(0, t - 1)", t, "correct"),
        ("t + (t - 1/2)(t - 1/6) t", t, "incorrect"),
        ("|sin(10^5 t)|", t, "incorrect"),
        ("sin(θ)/θ", Piecewise((1, Eq(theta, 0)), (sin(theta) / theta, True)), "correct"),
        ("sin(θ)/θ", Piecewise((2, Eq(theta, 0)), (sin(theta) / theta, True)), "incorrect"),
        ("-t ln t", t * log(1 / t), "correct"),
        ("[0, 1)", Interval.Ropen(0, 1), "correct"),
        ("0 ≤ u < 1", Interval.Ropen(0, 1), "correct"),
        ("[0, 1]", Interval.Ropen(0, 1), "incorrect"),
        ("1, 2", {1, 2}, "correct"),
        ("{a, b}", frozenset("ab"), "correct"),
        ("{a, z}", frozenset("ab"), "incorrect"),
        ("[1/2, oo)", x >= half, "correct"),
        ("k is odd", Eq(Mod(k, 2), 1), "correct"),
        ("k even", Eq(Mod(k, 2), 1), "incorrect"),
        ("0 < a ≤ 1/2", a <= half, "correct"),
        ("a < 1/2", a <= half, "incorrect"),
        ("Yes", True, "correct"),
        ("not vacuous", True, "incorrect"),
        (r"\text{It is a CROSSING.}", "crossing", "correct"),
        ("crosses", "tangency", "incorrect tangency-as-crossing"),
        ("banana", "tangency", "incorrect"),
    ],
)
def test_plain_values(answer, right, verdict):
    assert told(check(answer, right)) == verdict


@pytest.mark.parametrize(
    ("answer", "question", "arguments", "part", "verdict"),
    [
        ("0.27", "conditional_risk", [0.73, 1], None, "correct"),
        ("0.73", "conditional_risk", [0.73, 1], None, "incorrect labels-swapped"),
        ("0.23", "conditional_regret", [0.73, -1], None, "incorrect half-margin"),
        ("1", "conditional_regret", [0.73, -1], None, "incorrect disagreement-for-regret"),
        ("0.73", "conditional_regret", [0.73, -1], None, "incorrect risk-for-excess-risk"),
        ("θ - min(θ, 1 - θ)", "conditional_regret", [theta, 0], None, "correct"),
        ("|θ|", "conditional_risk", [theta, 0], None, "correct"),
        ("0", "bayes_decision", [0.5], None, "correct"),
        ("-1", "bayes_decision", [0.2], None, "correct"),
        ("176", "sauer_bound", [10, 3], None, "correct"),
        ("1 + n + binomial(n, 2)", "sauer_bound", [n, 2], None, "correct"),
        ("4e^(-125/32)", "vc_margin_bound", [10**8, 1, half, 0.05, 500], "approximation", "correct"),
        ("0.0805", "vc_margin_bound", [10**8, 1, half, 0.05, 500], "approximation", "rounded"),
        ("22817", "vc_margin_bound", [10**8, 1, half, 0.05, 500], "vc_dimension", "correct"),
        ("sqrt(32(22817 ln(2e·10^8/22817) + ln 160)/10^8)", "vc_margin_bound", [10**8, 1, half, 0.05, 500], "deviation", "correct"),
        ("no", "vc_margin_bound", [10**8, 1, half, 0.05, 500], "vacuous", "correct"),
        ("ceil(4 d k log2(2 e k))", "vc_margin_bound", [n, d, a, c, k], "vc_dimension", "correct"),
        ("4 d k log2(2 e k)", "vc_margin_bound", [n, d, a, c, k], "vc_dimension", "incorrect"),
        ("4 exp(-k a^2/32)", "vc_margin_bound", [n, d, a, c, k], "approximation", "correct"),
        ("4 exp(-k a/32)", "vc_margin_bound", [n, d, a, c, k], "approximation", "incorrect"),
        ("sqrt(2d(1 + ln n - ln d)/n) + sqrt(-ln(c)/(2n))", "vc_bound", [n, d, c], None, "correct"),
        ("sqrt(2d ln(e n/d)/n) + sqrt(ln(2/c)/(2n))", "vc_bound", [n, d, c], None, "incorrect"),
        ("3/4", "adaboost_margin_bound", [[0.25, 0.25], 0], None, "correct"),
    ],
)  # fmt: skip
def test_functions_and_bounds(answer, question, arguments, part, verdict):
    assert told(check(answer, getattr(ms, question), *arguments, part=part)) == verdict


@pytest.mark.parametrize(
    ("name", "answer", "reach"),
    [
        ("square", "2√t", Interval(0, Rational(1, 4))),
        ("table", "1/2", Interval.Ropen(0, Rational(3, 5))),
        ("costs", "t/2", Interval(0, 1)),
        ("stairs", "2^(1 + floor(log2(t)))", Interval.Ropen(0, 1)),
        ("slope", "t/(2a)", Interval(0, 2 * a)),
    ],
)
def test_a_partial_formula_has_its_range(name, answer, reach):
    assert check(answer, model(name).margin_cdf, t).valid_for == reach


def test_a_counterexample_has_both_values():
    point, given, right = check("t/a", model("slope").margin_cdf, t).counterexample
    assert (given, right) == ((t / a).subs(point), Min(1, t / (2 * a)).subs(point))


@pytest.mark.parametrize(
    ("question", "answer", "secret"), [("bayes_risk", "0.1", "11/24"), ("threshold_set", "∅", "0")]
)
def test_the_answer_is_revealed_only_on_request(question, answer, secret):
    ask = getattr(model("square"), question)
    verdict = check(answer, ask)
    assert secret not in f"{verdict} {verdict!r} {verdict._repr_latex_()}"
    assert secret in check(answer, ask, reveal=True).reason


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: check("1", m), "takes a question"),
        (lambda m: check("1", m.bayes_risk(), t), "no arguments"),
        (lambda m: check(None, m.bayes_risk), "must be a number"),
        (lambda m: check(Interval(0, 1), m.bayes_risk), "a number or a formula"),
        (lambda m: check("t^(10^9)", m.margin_cdf), "past the limit"),
        (lambda m: check("u where u = u + 1", m.margin_cdf), "depends on itself"),
        (lambda m: check("x^2", m.bayes_region), "write a condition"),
        (lambda m: check("x > 0", m.bayes_risk), "found a condition"),
        (lambda m: check("11/24 ≈ 0.48", m.bayes_risk), "agree"),
        (lambda m: check("tangancy", m.contacts, part="kind"), "one word"),
        (lambda m: check("not a crossing", m.contacts, part="kind"), "one word"),
        (lambda m: check("not a tangency at 0", m.contacts), "write a contact"),
        (lambda m: check("2", m.contacts, part="size"), "part must be"),
        (lambda m: check("{a, bb}", model("table").bayes_region), "did you mean b"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(InvalidInput, match=cause):
        call(model("square"))
