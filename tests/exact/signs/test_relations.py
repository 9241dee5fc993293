"""The dearer zero test. Each identity is from a table, and each near miss is false on paper."""

import random

import pytest
from sympy import (
    E,
    Rational,
    acos,
    acot,
    asin,
    asinh,
    atan,
    atanh,
    binomial,
    erf,
    erfinv,
    exp,
    factorial,
    log,
    pi,
    sin,
    sinh,
    sqrt,
    symbols,
    tanh,
)

from marginsym.exact.signs.relations import vanishes_by_relations

a, b = symbols("a b", positive=True)
n = symbols("n", positive=True, integer=True)
u = symbols("u", real=True)
CUT = log(a / b) / (a - b)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (atan(sinh(1)) / 2, atan(E) - pi / 4),
        (atan(sinh(2)), 2 * atan(tanh(1))),
        (asin(tanh(1)), pi / 2 - 2 * acot(E)),
        (b * atan(a) / pi, b / 2 - b * atan(1 / a) / pi),
        (atan(a), acos(1 / sqrt(1 + a**2))),
        (asinh(a), -log(sqrt(a**2 + 1) - a)),
        (asinh(a), atanh(a / sqrt(1 + a**2))),
        (erf(erfinv(1 - 2 * a) - 1), -erf(erfinv(2 * a - 1) + 1)),
        (erf((a**2 - b**2 + 1) / (a - b)), -erf(1 / (b - a) - a - b)),
        (exp(-a * CUT), exp(-b * CUT) * b / a),
        (exp(-a * CUT), (b / a) ** (a / (a - b))),
        (sin(2 * atan(u)), 2 * u / (1 + u**2)),
        (binomial(2 * n, n), factorial(2 * n) / factorial(n) ** 2),
    ],
)
def test_identities(left, right):
    assert vanishes_by_relations(left - right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (atan(u), pi / 2 - atan(1 / u)),
        (atan(a), -pi / 2 - atan(1 / a)),
        (2 * atan(a), atan(2 * a / (1 - a**2))),
        (2 * atan(2), atan(Rational(-4, 3))),
        (atan(u), acos(1 / sqrt(1 + u**2))),
        (erf(1 - a), erf(a - 1)),
        (exp(-a * CUT), exp(-b * CUT) * a / b),
    ],
)
def test_near_misses(left, right):
    assert not vanishes_by_relations(left - right)


def test_sums_of_arctangents_are_proved_on_the_right_branch_only():
    rng = random.Random(0)
    for _ in range(25):
        p, q = (Rational(rng.randint(-9, 9) or 1, 4) * E ** rng.choice([-1, 1]) for _ in range(2))
        if p * q != 1:
            turns = 0 if p * q < 1 else 1 if p > 0 else -1
            gap = atan(p) + atan(q) - atan((p + q) / (1 - p * q))
            assert [vanishes_by_relations(gap - k * pi) for k in (-1, 0, 1)] == [k == turns for k in (-1, 0, 1)]
