"""Integrals without an antiderivative, and risks that lead to them, against paper and against mpmath."""

import mpmath
import pytest
import sympy as sp
from sympy import E, Rational, S, cos, erf, erfc, exp, log, oo, pi, sin, sqrt
from sympy.stats import Beta, Cauchy, Exponential, Gumbel, Normal, Pareto, Poisson, Uniform, VonMises

from marginsym import Model
from marginsym.exact.integrals import DefiniteIntegral, integrate

x = sp.Symbol("x")
a, b = sp.symbols("a b", positive=True)
m = sp.Symbol("m", real=True)
half = S.Half


def quadrature(f, *points):
    with mpmath.workdps(20):
        return float(mpmath.quad(sp.lambdify(x, f, "mpmath"), [float(point) for point in points]))


def entropy(p):
    return -p * log(p) - (1 - p) * log(1 - p)


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (log(x) * log(1 - x), 0, 1, 2 - pi**2 / 6),
        (exp(-x) * log(x) ** 2, 0, oo, sp.EulerGamma**2 + pi**2 / 6),
        (log(1 + x) / sqrt(1 - x**2), -1, 1, -pi * log(2)),
        (log(1 + x**2) / (1 + x**2), -oo, oo, 2 * pi * log(2)),
        (log(1 - x) / (sqrt(-x) * (1 - x)), -oo, 0, 2 * pi * log(2)),
        (exp(-(x**2) - 1 / x**2), 0, oo, sqrt(pi) * exp(-2) / 2),
        (exp(-x - 1 / x) / x, 0, oo, 2 * sp.besselk(0, 2)),
        (cos(2 * x) / (1 + x**2), 0, oo, pi * exp(-2) / 2),
        (cos(x) / (1 + x**2) ** 2, -oo, oo, pi / E),
        (x * sin(x) / (1 + x**2) ** 2, -oo, oo, pi / (2 * E)),
        (sin(x) / (1 + (x - 2) ** 2), -oo, oo, pi * sin(2) / E),
        (exp(-(x**2)) / (1 + x**2), -oo, oo, pi * E * erfc(1)),
        (log(5 + 4 * cos(x)), 0, pi, 2 * pi * log(2)),
        (log(sin(x) ** 2), 0, pi / 2, -pi * log(2)),
        (exp(sin(x)) * sin(x), 1, 1 + 2 * pi, 2 * pi * sp.besseli(1, 1)),
    ],
)
def test_integrals_from_tables(f, low, high, value):
    found = integrate(f, x, S(low), S(high))
    assert not found.has(sp.Integral)
    assert abs(sp.N(found - value, 30)) < 1e-25


@pytest.mark.parametrize("wave", [sin(x), cos(2 * x), -sin(x + pi / 4)])
@pytest.mark.parametrize("weight", [1, sin(x), cos(2 * x)])
@pytest.mark.parametrize(("low", "high"), [(0, pi / 2), (0, pi), (pi / 4, 5 * pi / 4), (1, 1 + 2 * pi)])
def test_a_fourier_series_serves_only_where_its_terms_drop_out(wave, weight, low, high):
    f = weight * entropy(half + wave / 3)
    want = quadrature(f, *mpmath.linspace(float(low), float(high), 5))
    assert float(integrate(f, x, S(low), S(high))) == pytest.approx(want, abs=1e-12)


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [
        (exp(-((x - 1) ** 2)) / (1 + x**2), -oo, oo),
        (x * exp(-(x**2)) * erf(1 / x), 0, oo),
        (x * exp(-(x**2)) * erf(1 / x), -oo, 0),
        (x * exp(-x) / (1 + x) ** 2, 0, oo),
        (log(2 - x) / sqrt(x), 0, 1),
    ],
)
def test_near_misses_of_the_formulas(f, low, high):
    points = [low, *(point for point in (-1, half, 2) if low < point < high), high]
    assert float(integrate(f, x, S(low), S(high))) == pytest.approx(quadrature(f, *points), rel=1e-10)


@pytest.mark.parametrize("f", [log(x) / (1 + x), exp(1 / x - x), log(1 + x) / x**2])
def test_a_divergent_integral_gets_no_value(f):
    assert integrate(f, x, S(0), oo).has(DefiniteIntegral)


@pytest.mark.parametrize(
    ("eta", "law"),
    [
        ((1 + sin(x)) / 2, Uniform(x, 0, 2 * pi)),
        ((1 + sin(x)) / 2, Uniform(x, 0, pi)),
        (sin(x) ** 2, Uniform(x, 0, pi / 2)),
        (x, Beta(x, half, half)),
        (1 / (1 + x**2), Cauchy(x, 0, 1)),
    ],
)
def test_the_entropy_of_an_arcsine_law(eta, law):
    assert Model(eta, law).surrogate_risk("logistic") == 2 * log(2) - 1


@pytest.mark.parametrize(
    ("risk", "f", "points"),
    [
        (
            lambda: Model(x, Beta(x, a, b)).surrogate_risk("logistic"),
            entropy(x) * x ** (a - 1) * (1 - x) ** (b - 1) / sp.beta(a, b),
            (0, 1),
        ),
        (
            lambda: Model(x, Beta(x, a, b)).surrogate_risk("exponential"),
            2 * x ** (a - half) * (1 - x) ** (b - half) / sp.beta(a, b),
            (0, 1),
        ),
        (
            lambda: Model(exp(-a / x), Exponential(x, b)).knn_risk(1),
            2 * b * exp(-a / x - b * x) * (1 - exp(-a / x)),
            (0, 1, oo),
        ),
        (
            lambda: Model(1 / (1 + x**2), Normal(x, 0, a)).knn_risk(1),
            4 * x**2 / (1 + x**2) ** 2 * exp(-((x / a) ** 2) / 2) / (a * sqrt(2 * pi)),
            (0, 2, oo),
        ),
        (
            lambda: Model((1 + cos(x)) / 2, VonMises(x, 0, a)).knn_risk(1),
            sin(x) ** 2 * exp(a * cos(x)) / (2 * pi * sp.besseli(0, a)),
            (0, pi),
        ),
    ],
)
def test_risks_with_parameters(risk, f, points):
    found, values = risk(), {a: Rational(5, 2), b: Rational(4, 3)}
    assert not found.has(sp.Integral)
    assert float(found.subs(values)) == pytest.approx(quadrature(f.subs(values), *points), rel=1e-10)


@pytest.mark.parametrize("value", [-2, 0, 1])
def test_a_wave_of_any_speed_under_a_cauchy_law(value):
    found = Model((1 + cos(m * x)) / 2, Cauchy(x, 0, 1)).knn_risk(1)
    assert float(found.subs(m, value)) == pytest.approx((1 - mpmath.exp(-2 * abs(value))) / 4)


def test_a_power_of_minus_x_is_integrated_like_its_mirror_image():
    risk = Model(half + sp.sign(x) * abs(x) ** a / 2, Uniform(x, -1, 1)).surrogate_risk("exponential")
    assert not risk.has(DefiniteIntegral)
    assert float(risk.subs(a, 3)) == pytest.approx(quadrature(sqrt(1 - x**6), 0, 1))


def test_logarithms_from_the_two_ends_cancel():
    assert Model((1 + erf(x / sqrt(2))) / 2, Normal(x, 0, 1)).surrogate_risk("logistic") == half


def test_parity_under_a_poisson_law():
    eta = sp.Piecewise((Rational(3, 4), sp.Eq(sp.Mod(x, 2), 0)), (Rational(1, 3), True))
    even = exp(-a) * sp.cosh(a)
    assert sp.expand((Model(eta, Poisson(x, a)).bayes_risk() - even / 4 - (1 - even) / 3).rewrite(exp)) == 0


def test_digits_for_a_periodic_eta_under_a_pareto_law():
    # Past 200 pi, min(eta, 1 - eta) is replaced by its mean.
    body = quadrature((1 - abs(sin(x))) / x**3, 1, *(k * pi for k in range(1, 201)))
    want = body + float((1 - 2 / pi) / (2 * (200 * pi) ** 2))
    assert float(Model((1 + sin(x)) / 2, Pareto(x, 1, 2)).bayes_risk()) == pytest.approx(want, abs=1e-10)


def test_digits_for_two_gumbel_classes():
    p, q = (exp(shift - x - exp(shift - x)) for shift in (0, 1))
    found = Model.from_classes(Gumbel(x, 1, 0), Gumbel(x, 1, 1)).knn_risk(1)
    assert float(found) == pytest.approx(quadrature(p * q / (p + q), -6, 0, 3, 10, 60), rel=1e-12)


def test_a_tail_may_start_at_a_number_that_sympy_does_not_know_to_be_finite():
    f, start = exp(-x) / (1 + x**2), sp.erfinv(half)
    assert float(integrate(f, x, start, oo)) == pytest.approx(quadrature(f, start, oo))
