"""Verdicts on sets of integers whose ends hold parameters, or that meet a wave."""

import pytest
from sympy import Rational, Symbol, cos, exp, pi, sin
from sympy.stats import Binomial, Exponential, Poisson

from marginsym import Model, check

x, a, k = Symbol("x"), Symbol("a", positive=True), Symbol("k", positive=True, integer=True)
COUNTS = Model.from_classes(Poisson(x, 1), Poisson(x, a), assume=a > 1)
TOSSES = Model.from_classes(Binomial(x, 2 * k, Rational(1, 3)), Binomial(x, 2 * k, Rational(2, 3)))
DAMPED = Model((1 + exp(-x) * sin(x)) / 2, Exponential(x, 1))
PARITY = Model(Rational(1, 2) + cos(pi * x) / 3, Poisson(x, 2))


@pytest.mark.parametrize(
    ("model", "answer", "status"),
    [
        (COUNTS, "x >= (a - 1)/ln a", "correct"),
        (COUNTS, "x <= (a - 1)/ln a", "incorrect"),
        (TOSSES, "x > k", "correct"),
        (TOSSES, "x > k + 1", "incorrect"),
        (DAMPED, "sin x > 0", "correct"),
        (DAMPED, "x > 5/2", "incorrect"),
        (PARITY, "x mod 2 = 0", "correct"),
        (PARITY, "sin x >= 0", "incorrect"),
    ],
)
def test_bayes_regions(model, answer, status):
    assert check(answer, model.bayes_region).status == status
