"""Antiderivatives and closed forms, against values from paper and against mpmath."""

import random

import mpmath
import pytest
import sympy as sp
from sympy import Rational, S, asin, atan, cos, erf, exp, log, oo, pi, sin, sqrt, tanh

from marginsym.exact.integrals import (
    DefiniteIntegral,
    antiderivative,
    integral_between,
    integrate,
    with_mirror_images_joined,
)
from marginsym.exact.signs import scope

x, t = sp.symbols("x t")
a, b = sp.symbols("a b", positive=True)
m = sp.Symbol("m", real=True)
VALUES = {a: Rational(5, 2), b: Rational(4, 3), m: Rational(-1, 2)}
half = S.Half


def quadrature(f, *points):
    with mpmath.workdps(20):
        ends = [mpmath.mpf(sp.N(point, 25)) if S(point).is_finite else float(point) for point in points]
        return float(mpmath.quad(sp.lambdify(x, f, "mpmath"), ends))


@pytest.mark.parametrize(
    ("f", "low", "high", "written"),
    [
        (1 / (x - 1), 0, 1, log(1 - x)),
        (1 / (x - 1), 1, 2, log(x - 1)),
        (1 / (pi * sqrt(x) * sqrt(1 - x)), 0, 1, 2 * asin(sqrt(x)) / pi),
        (exp(-(x**2) / 2) / sqrt(2 * pi), -oo, oo, erf(x / sqrt(2)) / 2),
        (exp(-x - exp(-x)), -oo, oo, exp(-exp(-x))),
        (erf(x) * exp(-(x**2)), -oo, oo, sqrt(pi) * erf(x) ** 2 / 4),
        (x / (1 + x**4), -oo, oo, atan(x**2) / 2),
        (tanh(x) ** 2, -oo, oo, x - tanh(x)),
        (1 - cos(x), -oo, oo, x - sin(x)),
        (1 + sin(x) ** 2, -oo, oo, 3 * x / 2 - sin(2 * x) / 4),
        (1 + sp.tan(x), 0, 1, x - log(cos(x))),
        (exp(-1 / x**2), -1, 0, x * exp(-1 / x**2) + sqrt(pi) * erf(1 / x)),
        (a * b * x ** (a - 1) * (1 - x**a) ** (b - 1), 0, 1, -((1 - x**a) ** b)),
    ],
)
def test_antiderivatives_are_written_as_on_paper(f, low, high, written):
    assert antiderivative(f, x, S(low), S(high)) == written


@pytest.mark.parametrize(
    ("density", "low", "high"),
    [
        (exp(-((log(x) - m) ** 2) / (2 * a**2)) / x, 0, oo),
        (exp(-b / (2 * x)) / x ** Rational(3, 2), 0, oo),
        (x**2 * exp(-(x**2) / (2 * a**2)), 0, oo),
        (x ** (a - 1) * exp(-x / b), 0, oo),
        (x ** Rational(3, 2) * exp(-x / 2), 0, oo),
        (x ** (a - 1) * (1 - x) ** (b - 1), 0, 1),
        (x ** (a - 1) * (1 + x) ** (-a - b), 0, oo),
        ((1 + x**2 / a) ** (-(a + 1) / 2), -oo, oo),
        ((1 + x**2 / 4) ** Rational(-5, 2), -oo, oo),
        ((1 - x**2) ** a, -1, 1),
        ((x / b) ** (a - 1) * exp(-((x / b) ** a)), 0, oo),
        (exp(-(x - m) / b) / (1 + exp(-(x - m) / b)) ** 2, -oo, oo),
        (x ** (-1 - a) * exp(-(x**-a)), 0, oo),
        (1 / (b**2 + (x - m) ** 2), -oo, oo),
        (1 / (a + x**4), -oo, oo),
    ],
)
def test_the_usual_laws_have_a_cdf(density, low, high):
    found = antiderivative(density, x, S(low), S(high)).subs(VALUES)
    left, right = Rational(-1, 2) if low < 0 else Rational(1, 5), Rational(4, 5)
    want = quadrature(density.subs(VALUES), left, right)
    assert float(sp.N(found.subs(x, right) - found.subs(x, left))) == pytest.approx(want, rel=1e-12)
    function = sp.lambdify(x, found)
    assert function(float(right)) - function(float(left)) == pytest.approx(want, rel=1e-10)


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (x**2 * (1 - x), 0, 1, Rational(1, 12)),
        (1 / (2 + cos(x)), 0, 4 * pi, 4 * pi / sqrt(3)),
        (1 / (1 + sin(x) ** 2), -pi, pi, sqrt(2) * pi),
        (x * log(x) + (1 - x) * log(1 - x), 0, 1, -half),
        (sqrt(x * (1 - x)), 0, 1, pi / 8),
        (1 / (1 + x**8), 0, oo, pi / (8 * sin(pi / 8))),
        (x / (1 + exp(x)), 0, oo, pi**2 / 12),
        (x**3 / (exp(x) - 1), 0, oo, pi**4 / 15),
        (exp(-x) * log(x), 0, oo, -sp.EulerGamma),
        (exp(-(x**2)) * cos(2 * x), -oo, oo, sqrt(pi) / sp.E),
        (exp(-(x**2) / 2) * erf(x), 0, oo, sqrt(2 / pi) * atan(sqrt(2))),
        (exp(-(x**2)) / (1 + exp(-x)), -oo, oo, sqrt(pi) / 2),
        (x**2 * tanh(x), -1, 1, 0),
        (x**a * log(x), 0, 1, -1 / (a + 1) ** 2),
    ],
)
def test_classical_integrals(f, low, high, value):
    found = integrate(f, x, S(low), S(high))
    assert not found.has(sp.Integral, sp.I)
    assert abs(sp.N((found - value).subs(VALUES), 30)) < 1e-25


@pytest.mark.parametrize(
    ("h", "low", "high"),
    [
        (x**2 * sin(2 * x + 1) * cos(x), -oo, oo),
        (x**2 * erf(2 * x + 1), -oo, oo),
        (sp.erfc(3 * x), -oo, oo),
        (erf(2 * x - 2) * erf(x - 1), 1, oo),
        (x**2 * erf(3 * x - 3), -oo, 1),
        (cos(3 * x - 3), -oo, 1),
    ],
)
def test_gaussian_means(h, low, high):
    f = h * exp(-((x - 1) ** 2) / 3)
    found = integrate(f, x, S(low), S(high))
    assert not found.has(sp.Integral)
    assert float(found) == pytest.approx(quadrature(f, *mpmath.linspace(max(low, -14), min(high, 16), 6)), rel=1e-11)


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [
        pytest.param(1 / (1 + x**3), 0, 2, id="binomial denominator"),
        pytest.param(1 / (x**6 - 2), -1, 1, id="binomial denominator with real roots"),
        pytest.param(1 / (x**4 - 2 * x**2 - 1), -1, 1, id="biquadratic denominator"),
        pytest.param(1 / sqrt(x**2 - 1), -3, -2, id="left branch of a hyperbola"),
        pytest.param(1 / (x * sqrt(x**2 + 1)), -2, -1, id="Euler's first substitution"),
        pytest.param(1 / ((x + 2) * sqrt(1 - x**2)), -half, half, id="Euler's third substitution"),
        pytest.param(sqrt(x) * sqrt(1 - x) / (1 + x), Rational(1, 4), half, id="quotient of two roots"),
        pytest.param(sqrt(x) * (1 + x) ** Rational(-3, 2), 1, 2, id="root of a linear fraction"),
        pytest.param(sin(x + 1) / x, 1, 2, id="sine and cosine integrals"),
        pytest.param(cos(x) / x, -2, -1, id="cosine integral left of 0"),
        pytest.param(log(1 + x) ** 2 * x, 0, 1, id="squared logarithm"),
        pytest.param(x * asin(1 / x), -3, -2, id="arcsine of a reciprocal"),
        pytest.param(1 / (2 + cos(x) + cos(2 * x) / 2), 0, 1, id="two angles"),
        pytest.param(1 / (2 + sp.tan(x)), 0, 1, id="tangent"),
        pytest.param(1 / (2 + sp.sec(x)), 0, 1, id="half angle"),
        pytest.param(sqrt(1 - cos(x) ** 2), 4, 5, id="hidden square"),
    ],
)
def test_each_method_finds_an_antiderivative(f, low, high):
    found = antiderivative(f, x, S(low), S(high))
    assert float(found.subs(x, high) - found.subs(x, low)) == pytest.approx(quadrature(f, low, high), rel=1e-12)


def test_mirror_images_are_joined():
    left, right = (DefiniteIntegral(x * tanh(x), (x, *ends)) for ends in ((-2, -1), (1, 2)))
    assert with_mirror_images_joined(left + right) == 2 * right
    assert with_mirror_images_joined(left + 3 * right) == left + 3 * right


def test_poles_that_cancel_between_terms_are_not_crossed():
    assert antiderivative((exp(x) - 1) / x, x, S(-1), S(2)) is None


def test_an_integral_without_a_closed_form_is_kept():
    assert antiderivative(tanh(x) * atan(x + 1), x, S(0), S(1)) is None
    assert isinstance(integrate(1 / (1 + x**8), x, S(0), S(1)), DefiniteIntegral)


def test_limits_in_another_symbol():
    assert integral_between(log(x), x, S(0), S(1), S(0), t) == t * log(t) - t
    assert integral_between(x * tanh(x), x, S(0), S(1), t, S(1)) == DefiniteIntegral(x * tanh(x), (x, t, 1))


class Point:
    """The scope of one value of the parameters."""

    def __init__(self, values):
        self.values = values

    def sign(self, expr):
        return int(sp.sign(expr.subs(self.values)))

    steady_sign = sign

    def known_sign(self, expr):
        return None


@pytest.mark.parametrize("value", [-1, 0, 1, 2])
@pytest.mark.parametrize(
    "f",
    [
        x**m,
        x**m * log(x),
        x * exp(m * x) * cos(m * x),
        sin(x) * sin(m * x),
        exp(m * x**2 + x),
        1 / ((x + m) * (x + 1)),
        1 / (x**2 + 2 * m * x + 1),
        x / (m * x + 5),
        sqrt(x**2 + m * x + 1),
        1 / ((x**2 + m) * (x + 1)),
    ],
)
def test_a_formula_is_never_only_generic(f, value):
    with scope.within(Point({m: value})):
        found = integrate(f, x, S(2), S(3))
    assert float(found.subs(m, value)) == pytest.approx(quadrature(f.subs(m, value), 2, 3), rel=1e-12)


def random_integrand(rng, low):
    def number():
        return Rational(rng.choice([-3, -2, -1, 1, 2, 3]), rng.choice([1, 2]))

    line, positive = number() * x + number(), x - low + abs(number())
    factors = [line, x**2, sin(line), cos(x) ** 2, exp(line), erf(line), atan(line), 1 / (1 + line**2), log(positive)]
    factors += [sqrt(positive), 1 / positive, sqrt(1 + x**2), 1 / (3 + sin(x)), exp(-(x**2)), 1 / (1 + exp(x))]
    return sp.Mul(*rng.sample(factors, rng.choice([1, 2, 2])))


@pytest.mark.parametrize("seed", range(40))
def test_random_integrands_agree_with_mpmath(seed):
    rng = random.Random(seed)
    low = Rational(rng.randint(-6, 3), 2)
    high, f = low + rng.randint(1, 4), random_integrand(rng, low)
    want = quadrature(f, low, (low + high) / 2, high)
    assert float(sp.N(integrate(f, x, low, high))) == pytest.approx(want, rel=1e-10, abs=1e-14)


def test_partial_fractions_whose_coefficients_swell_are_given_up():
    f = exp(9 * x / 2) / (2 * exp(5 * x / 2) + 1) ** 3
    wanted = mpmath.quad(sp.lambdify(x, f, "mpmath"), [-1, 0])
    assert float(integrate(f, x, S(-1), S(0))) == pytest.approx(float(wanted))


def test_poles_that_cancel_within_a_product():
    # The derivative of -log(1 + x)/x.
    assert integrate(x * (sp.log(x + 1) / x**3 - 1 / (x**2 * (x + 1))), x, S(0), S(1)) == 1 - sp.log(2)
