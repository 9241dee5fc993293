import random

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from sympy import Rational, S, exp, log, oo, sqrt

from marginsym.exact.balls.enclose import enclose, enclosed_sign, taylor
from marginsym.exact.balls.intervals import Span, bounds, span_over
from marginsym.exact.functions import DOMAINS, ENTIRE

x, k = sp.Symbol("x"), sp.Symbol("k", integer=True)
FUNCTIONS = sorted({*ENTIRE, *DOMAINS, sp.gamma, sp.loggamma, sp.Ci}, key=str)


def reference(expr):
    return sp.lambdify(x, expr, [{"erfcinv": lambda u: mpmath.erfinv(1 - u)}, "mpmath"])


def window(function):
    """An interval on which the function is analytic."""
    return (Rational(9, 8), Rational(3)) if function is sp.acosh else (Rational(1, 8), Rational(7, 8))


@pytest.mark.parametrize("function", FUNCTIONS, ids=str)
def test_taylor_coefficients_agree_with_numerical_derivatives(function):
    point = sum(window(function)) / 2
    with ctx.workprec(100), mpmath.workdps(40):
        found = taylor(function(x), x, enclose(point), 4)
        expected = mpmath.taylor(reference(function(x)), mpmath.mpf(point.p) / point.q, 3)
    assert [float(ball) for ball in found] == pytest.approx([float(value.real) for value in expected], abs=1e-12)


@pytest.mark.parametrize("function", FUNCTIONS, ids=str)
def test_bounds_hold_every_sampled_value(function):
    rng, (low, high) = random.Random(0), window(function)
    expr = (x - 1) ** 2 * function(x) - 1 / (1 + function(x) ** 2)
    span = bounds(expr, x, low, high)
    for _ in range(20):
        assert float(span.low) <= reference(expr)(rng.uniform(float(low), float(high))).real <= float(span.high)


def test_bounds_stay_tight_on_a_tail():
    assert bounds(1 / (1 + exp(-x)), x, -oo, oo) == (0, 1)
    assert bounds(sqrt(x) + log(1 + x), x, S.One, oo).sign() == 1


def test_a_negative_base_counts_under_an_integer_exponent():
    exponents = Span(arb(1), arb(5))
    for base in (S(-2), x):
        low, high = span_over(base**k, {k: exponents, x: Span(arb(-2), arb(1))})
        assert low <= -32
        assert high >= 16


def test_a_ball_gives_no_sign_to_a_hidden_zero():
    f = sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1
    assert [enclosed_sign(f + shift, {x: sqrt(2)}) for shift in (-exp(-50), 0, exp(-50))] == [-1, None, 1]
