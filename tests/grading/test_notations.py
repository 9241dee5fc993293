"""Sums, integrals, families and contacts as students write them. Each right value was derived on paper."""

# ruff: noqa: E501
import pytest
from sympy import Integral, Min, Rational, S, Symbol, exp, sin, symbols
from sympy.stats import Geometric, Laplace, Normal, Poisson, Uniform

from marginsym import InvalidInput, Model, UniformOn, check, sauer_bound
from marginsym.grading import altered

x, y, t, x1, x2 = symbols("x y t x1 x2")
a, sigma = symbols("a sigma", positive=True)
n, d = symbols("n d", positive=True, integer=True)
half = S.Half

LINEAR = Model(x, Uniform(x, 0, 1))
SQUARE = Model(x**2, Uniform(x, -1, 1))
QUARTIC = Model(half + x**4 / 4, Uniform(x, -1, 1))
SLOPE = Model(half + a * x, Uniform(x, -1, 1))
WAVE = Model((1 + sin(x)) / 2, Normal(x, 0, 1))
COUNTS = Model.from_classes(Poisson(x, 1), Poisson(x, 3))
SERIES = Model(1 / (1 + x), Geometric(x, half))
RARE = Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1), Rational(1, 4))
TAILS = Model(1 / (1 + exp(-a * x)), Laplace(x, 0, 1))
PLANE = Model((x + y) / 2, Uniform(x, 0, 1), Uniform(y, 0, 1))
STRIPS = Model(x1**2, Uniform(x1, -1, 1), Uniform(x2, 0, 1))
DISC = Model(x**2 + y**2, UniformOn(x**2 + y**2 <= 1, x, y))
SKY = Model.from_table({"sunny": (0.5, 0.1), "cloudy": (0.3, 0.5), "rainy": (0.2, 0.9)})

CASES = [
    (LINEAR.bayes_risk, "correct", ["2∫_0^{1/2} xdx", r"\int_0^1 \min(x, 1 - x)\,\mathrm{d}x = \frac14"]),
    (LINEAR.bayes_risk, "correct", ["integrate(x^3, (x, 0, 1))", Integral(Min(x, 1 - x), (x, 0, 1)), "1½ - 1¼"]),
    (LINEAR.bayes_risk, "correct", [r"-\int_{1/2}^0 2u du", r"\int_0^1 \frac{1}{8\sqrt x} dx", "R* = E[min(η, 1-η)] = ¼"]),
    (LINEAR.bayes_risk, "correct", ["c², c = 1/2", "c^2 with c = 0.5", "√½ √½/2", "(⁴√¼)^4"]),
    (LINEAR.bayes_risk, "incorrect", ["∫₀¹ x dx", r"\sum_{k=1}^{9} 5^{-k}"]),
    (LINEAR.margin_cdf, "correct", [r"\int_{(1-t)/2}^{(1+t)/2} dx", "t·1_{[0,1]}(t)", "P(M ≤ t) = P(|2X - 1| ≤ t) = t"]),
    (QUARTIC.margin_cdf, "correct", ["∜(2t) if t ≤ 1/2 and 1 otherwise", "F(t) = 1 for t ≥ ½, F(t) = ∜(2t) for t < ½"]),
    (QUARTIC.margin_asymptotic, "correct", ["(2t)^{1/4}(1 + o(1))"]),
    (QUARTIC.contacts, "correct", ["4th order tangency at 0", "one quartic tangency at the origin", "touches at 0 (k = 4)"]),
    (QUARTIC.contacts, "incorrect", ["a second-order tangency at 0"]),
    (SLOPE.bayes_risk, "correct", [r"\int_0^1 (1/2 - ax) dx"]),
    (SLOPE.bayes_risk, "incorrect", [r"\int_0^1 (1/2 - ax^2) dx"]),
    (PLANE.bayes_risk, "correct", [r"\int_0^1\int_0^{1-x} (x + y)\,dy\,dx"]),
    (SERIES.bayes_risk, "correct", [r"\sum_{k=1}^\infty \frac{2^{-k}}{k+1}", "Σ_{n≥1} 1/(2^n (n+1))"]),
    (COUNTS.bayes_risk, "correct", [r"\frac12\sum_{k \ge 2} \frac{e^{-1}}{k!} + \frac12\sum_{k=0}^1 \frac{3^k e^{-3}}{k!}"]),
    (COUNTS.bayes_region, "correct", ["x = 2, 3, 4, ...", "k ≥ 2"]),
    (COUNTS.threshold_set, "correct", ["no solution", "there are none"]),
    (SQUARE.threshold_set, "correct", ["x² = ½", "x_{1,2} = ±√½", "{k/√2 : k = -1, 1}"]),
    (SQUARE.threshold_set, "rounded", ["x = ±0,71"]),
    (SQUARE.bayes_region, "correct", ["(-√½, √½)^c", r"[-1, 1] \ (-√½, √½)", "x ≤ -√½, or x ≥ √½"]),
    (SQUARE.contacts, "correct", ["crossings at ±√½", "crossing at -√½ and order 1 crossing at √½"]),
    (SQUARE.contacts, "incorrect", ["tangencies at x = -√½ and x = √½", "crossing at -√½, order 2 crossing at √½"]),
    (STRIPS.threshold_set, "correct", ["x_1^2 = 1/2", "x₁² = ½", "x₁ = ±√½", "{-√½, √½} × [0, 1]"]),
    (WAVE.threshold_set, "correct", ["kπ, k ∈ Z", "x = kπ for k ∈ Z", "x = kπ (k ∈ Z)", "πℤ", "{nπ : n integer}"]),
    (WAVE.threshold_set, "incorrect", ["2πℤ", "x = kπ for k ∈ N", "0, π and 2π"]),
    (WAVE.bayes_region, "correct", [r"\bigcup_{k\in\mathbb Z}[2k\pi, (2k+1)\pi]", "2kπ ≤ x ≤ (2k+1)π, k ∈ Z"]),
    (WAVE.bayes_region, "incorrect", ["[2kπ, (2k+1/2)π], k ∈ Z", "[2kπ, (2k+1)π], k ∈ N", "[(2k-1)π, 2kπ], k ∈ Z"]),
    (RARE.bayes_region, "correct", ["x ≥ 1 + ln(3)/2 = 1.549", "x ≥ c, c = 1 + ln(3)/2"]),
    (RARE.bayes_risk, "correct", [r"\frac34\bar\Phi(1 + \ln\sqrt3) + \frac14\Phi(\ln\sqrt3 - 1)"]),
    (TAILS.margin_cdf, "correct", ["1 - ((1 - t)/(1 + t))^(1/a)"]),
    (DISC.bayes_region, "incorrect", ["x^2 + y^2 ≥ 0.49999"]),
    (SKY.bayes_region, "correct", ["cloudy & rainy", "predict 1 if cloudy or rainy"]),
]  # fmt: skip


@pytest.mark.parametrize(("question", "status", "answers"), CASES)
def test_verdicts(question, status, answers):
    assert {answer: check(answer, question).status for answer in answers} == dict.fromkeys(answers, status)


@pytest.mark.parametrize(
    ("answer", "status"), [(r"\sum_{k=0}^d \binom nk", "correct"), (r"\sum_{k=1}^d \binom nk", "incorrect")]
)
def test_a_sum_with_an_open_limit(answer, status):
    assert check(answer, sauer_bound, n, d).status == status


@pytest.mark.parametrize(("answer", "question"), [("η = 1/2", LINEAR.threshold_set), ("η ≥ 1/2", LINEAR.bayes_region)])
def test_the_definition_is_no_answer(answer, question):
    with pytest.raises(InvalidInput, match="condition on x"):
        check(answer, question)


@pytest.mark.parametrize(
    ("answer", "question", "mistake"),
    [
        ("Φ(-1/√σ)", "bayes_risk", "variance-for-deviation"),
        ("Φ(1/σ)", "bayes_risk", "labels-swapped"),
    ],
)
def test_slips_with_parameters(answer, question, mistake):
    m = Model.from_classes(Normal(x, -1, sigma), Normal(x, 1, sigma))
    assert check(answer, getattr(m, question)).mistake == mistake


def test_slips_in_a_prior_or_a_cost_with_parameters():
    p = Symbol("p", positive=True)
    classes = Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1), p)
    assert check("0", classes.decision_boundary).mistake == "prior-ignored"
    assert (
        check("x ≥ a/(1 + a)", Model(x, Uniform(x, 0, 1), false_negative_cost=a).bayes_region).mistake
        == "costs-swapped"
    )


def test_a_slip_that_fails_for_numbers_is_not_solved_for_the_family(monkeypatch):
    asked, with_monotone_parts = [], altered.with_monotone_parts
    monkeypatch.setattr(
        altered,
        "with_monotone_parts",
        lambda family, change: asked.append(family) or with_monotone_parts(family, change),
    )
    assert check("t^3", SLOPE.margin_cdf).mistake is None
    assert asked
    assert not any(family.parameters for family in asked)


@pytest.mark.parametrize("shape", ["{}", "{{{}}}", "{{(x, y) : {}}}"])
def test_commas_beside_or_are_not_guessed_at(shape):
    with pytest.raises(InvalidInput, match="how far"):
        check(shape.format("x ≥ 0, y ≥ 0 or x ≤ 0, y ≤ 0"), PLANE.bayes_region)
