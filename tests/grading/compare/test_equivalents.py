"""Answers that are right, or rounded, in a form far from the model's own."""

import pytest
from sympy import S, Symbol, exp, pi, sin, symbols
from sympy.stats import Geometric, Normal, Poisson, Uniform

from marginsym import Model, check, sauer_bound

x, y, t = symbols("x y t")
# The boundary is x + 2y = 5/2 + log(2) = 3.1931...
PLANE = Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], [Normal(x, 1, 1), Normal(y, 2, 1)], 1 / 3)


@pytest.mark.parametrize(
    ("question", "status", "answers"),
    [
        (
            PLANE.bayes_region,
            "rounded",
            ["x + 2y >= 3.19", "y >= 1.597 - 0.5x", "2x + 4y >= 6.39", "0.31x + 0.63y >= 1"],
        ),
        (PLANE.bayes_region, "incorrect", ["x + 2y >= 3.18", "x + 2y <= 3.19", "x + 2.1y >= 3.19"]),
        (PLANE.decision_boundary, "rounded", ["x + 2y = 3.2", "y = 1.60 - x/2"]),
        (PLANE.decision_boundary, "incorrect", ["x + 2y = 3.1"]),
    ],
)
def test_a_boundary_in_two_features(question, status, answers):
    assert [check(answer, question).status for answer in answers] == [status] * len(answers)


@pytest.mark.parametrize(
    "answer", ["2atan(t/sqrt(1 - t^2))/pi", "acos(1 - 2t^2)/pi", "4atan(t/(1 + sqrt(1 - t^2)))/pi"]
)
def test_other_names_for_an_arcsine(answer):
    assert check(answer, Model((1 + sin(x)) / 2, Uniform(x, 0, 2 * pi)).margin_cdf, t).status == "correct"


def test_a_staircase_that_is_wrong_only_at_its_jumps():
    model = Model(S.Half + 3**-x / 2, Geometric(x, S.Half))
    assert check("min(1, 2^(1 + floor(log(t)/log(3))))", model.margin_cdf, t).status == "correct"
    assert check("min(1, 2^(-floor(log(1/t)/log(3))))", model.margin_cdf, t).status == "incorrect"


@pytest.mark.parametrize("answer", ["1 + n + n(n - 1)/2", "1 + binomial(n + 1, 2)"])
def test_binomial_coefficients_are_polynomials(answer):
    assert check(answer, sauer_bound, Symbol("n", positive=True, integer=True), 2).status == "correct"


def test_the_risk_of_two_normal_classes_as_books_write_it():
    m0, m1 = symbols("m0 m1", real=True)
    p, s = symbols("p s", positive=True)
    model = Model.from_classes(Normal(x, m0, s), Normal(x, m1, s), p, assume=m0 < m1)
    answer = "p Q(D/2 {} L/D) + (1 - p) Q(D/2 {} L/D) where D = |m1 - m0|/s, L = ln(1/p - 1)"
    assert [check(answer.format(*signs), model.bayes_risk).status for signs in ("-+", "+-")] == ["correct", "incorrect"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (r"\int_{-\infty}^\infty \frac{φ(x/2)/2}{1 + e^{|x|}} dx", "correct"),
        (r"2\int_0^\infty \frac{φ(z)}{1 + e^{2z}} dz", "correct"),
        (r"1/2 - \int_0^\infty \tanh(z) φ(z) dz", "correct"),
        (r"2\int_0^\infty \frac{φ(z)}{1 + e^z} dz", "incorrect"),
    ],
)
def test_an_integral_in_another_variable(answer, status):
    assert check(answer, Model(1 / (1 + exp(-x)), Normal(x, 0, 2)).bayes_risk).status == status


def test_a_sum_with_another_start():
    answer = (
        r"\sum_{k=0}^1 \frac{e^{-2} 2^k}{k!(1 + e^{2-k})}"
        r" + \sum_{j=0}^\infty \frac{e^{-2} 2^{j+2}}{(j+2)!(1 + e^j)}"
    )
    assert check(answer, Model(1 / (1 + exp(x - 2)), Poisson(x, 2)).bayes_risk).status == "correct"
