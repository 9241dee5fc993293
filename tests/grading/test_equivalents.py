"""Answers that are right, or rounded, in a form far from the model's own."""

import pytest
from sympy import S, Symbol, pi, sin, symbols
from sympy.stats import Geometric, Normal, Uniform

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
