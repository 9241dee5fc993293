"""Circles, spheres and quadratic forms, against values from paper or from quadrature in polar coordinates."""

import math
import pickle

import mpmath
import pytest
from scipy import integrate
from sympy import Abs, Integral, N, Rational, S, count_ops, exp, gamma, lambdify, latex, log, pi, sqrt, symbols
from sympy.stats import Normal, Uniform

from marginsym import Density, Model, UniformOn, explain

x, y, z, t = symbols("x y z t")
a = symbols("a", positive=True)
HALF, QUARTER = S.Half, Rational(1, 4)
SQUARE, UNIT = [Uniform(x, -1, 1), Uniform(y, -1, 1)], [Uniform(x, 0, 1), Uniform(y, 0, 1)]
CUBE = [*SQUARE, Uniform(z, -1, 1)]
BALL = UniformOn(x**2 + y**2 + z**2 <= 1, x, y, z)


def close(value, expected):
    return float(N(value, 15)) == pytest.approx(float(expected), rel=1e-11)


def disc_in_square(s):
    """P(x² + y² <= s) on [-1, 1]², for s <= 2."""
    return mpmath.pi * s / 4 - (s * mpmath.acos(s**-0.5) - mpmath.sqrt(s - 1) if s > 1 else 0)


@pytest.mark.parametrize(
    "model",
    [
        Model(HALF + (x**2 + y**2 - QUARTER) / 4, *SQUARE),
        Model(HALF + x**2 - x + y**2 - y + Rational(7, 16), *UNIT),
    ],
)
def test_a_circle_leaves_a_square_with_one_angle(model):
    law = model.margin_cdf(t)
    assert close(law.subs(t, HALF), disc_in_square(1.25))
    assert count_ops(law) <= 36


def test_a_sphere_leaves_a_cube():
    law = Model(HALF + (x**2 + y**2 + z**2 - QUARTER) / 6, *CUBE).margin_cdf(t)
    assert not law.has(Integral)
    for level, s in ((HALF, 1.75), (Rational(3, 4), 2.5)):
        start = mpmath.sqrt(max(s - 2, 0))
        slices = mpmath.quad(lambda h, s=s: disc_in_square(s - h * h), [start, min(1, mpmath.sqrt(s - 1)), 1])
        assert close(law.subs(t, level), start + slices)


def test_a_cylinder_in_a_ball():
    model = Model(HALF + (x**2 + y**2 - QUARTER) / 2, BALL)
    assert close(model.margin_cdf(t).subs(t, HALF), 1 - 0.25**1.5)
    assert model.bayes_risk() == Rational(23, 40) - 9 * sqrt(3) / 80


def test_a_distance_is_its_own_statistic():
    law = Model(HALF + (sqrt(x**2 + y**2 + z**2) - HALF) ** 3, BALL).margin_cdf(t)
    assert not law.has(Abs)
    assert close(law.subs(t, Rational(1, 32)), 0.75**3 - 0.25**3)


@pytest.mark.parametrize(("form", "mean"), [(x**2 + 4 * y**2, 0), (x**2 + y**2, 1)])
def test_a_risk_in_a_quadratic_form_of_normal_features_is_a_single_integral(form, mean):
    risk = Model(form / (1 + form), Normal(x, mean, 1), Normal(y, 0, 1)).bayes_risk()
    stretch = float(sqrt(form.coeff(y**2)))

    def ring(r):
        waves = (mpmath.fp.expjpi(k / 100) for k in range(200))
        mass = sum(mpmath.fp.exp(-((r * w.real - mean) ** 2 + (r * w.imag / stretch) ** 2) / 2) for w in waves)
        return min(r * r, 1) / (1 + r * r) * r * mass / (200 * stretch)

    assert close(risk, mpmath.fp.quad(ring, [0, 1, 3, 8, 20]))


def test_a_product_of_normal_features():
    risk = Model(1 / (1 + exp(-x * y)), Normal(x, 0, 1), Normal(y, 0, 1)).bayes_risk()
    assert close(risk, 2 / mpmath.pi * mpmath.quad(lambda s: mpmath.besselk(0, s) / (1 + mpmath.exp(s)), [0, 1, 5, 30]))


def test_a_product_of_three_shifted_features():
    risk = Model((1 + x) * (1 + y) * (1 + z) / 8, *CUBE).bayes_risk()
    assert risk == Rational(7, 16) - 3 * log(2) / 8 - log(2) ** 2 / 8


def test_a_quartic_curve_gives_a_gamma_function():
    # E[M] = E[g]/2 - E[g; g < 0], and the area of x⁴ + y⁴ <= s is Γ(1/4)²·√s/(2√π).
    risk = Model(HALF + (x**4 + y**4 - HALF) / 4, *SQUARE).bayes_risk()
    assert risk == Rational(21, 40) - sqrt(2) * gamma(QUARTER) ** 2 / (96 * sqrt(pi))


def test_a_coefficient_without_an_axis_of_symmetry():
    model = Model(HALF + (4 + x + y * z) * (x**2 + y**2 + z**2 - QUARTER) / 40, *CUBE)

    def strip(polar, angle):
        across = mpmath.fp.sin(polar) / 2
        h = 4 + across * mpmath.fp.cos(angle) + across * mpmath.fp.sin(angle) * mpmath.fp.cos(polar) / 2
        return 20 / h * across / 2

    assert close(
        model.margin_asymptotic(t).subs(t, 1), mpmath.fp.quad(strip, [0, mpmath.fp.pi], [0, 2 * mpmath.fp.pi]) / 4
    )


def test_a_box_may_be_written_with_absolute_values():
    law = Density(3 * (x**2 + y**2) / 8, (Abs(x) <= 1) & (Abs(y) <= 1), x, y)
    term = Model(HALF + (3 + x) * (x**2 + y**2 - QUARTER) ** 3 / 50, law).margin_asymptotic(t)
    assert len(term.atoms(Integral)) == 1


def test_a_parameter_in_front_of_a_polynomial():
    model = Model(HALF + a * (2 + x) * (y - x**2), *SQUARE)
    assert [(c.order, c.kind) for c in model.contacts()] == [(1, "crossing")]
    assert [bool(model.conditions.subs(a, Rational(1, n))) for n in (12, 11)] == [True, False]


def test_an_empty_threshold_set_is_found_without_a_statistic():
    assert Model(Rational(3, 4) + (x**3 * y + y**2 + x) / 20, *SQUARE).threshold_set() is S.EmptySet


def test_the_exponent_leaves_the_logarithm_to_its_derivation():
    model = Model((1 + x * y * (3 + x + y) / 5) / 2, *SQUARE)
    assert model.margin_exponent() == 1
    assert "not attained" in " ".join(str(explain(model.margin_exponent)).split())


def test_a_level_that_no_radical_solves_for_is_one_double_integral():
    law = Model(HALF + (x**2 + y**2) * (x**2 + y**4) / 8, *SQUARE).margin_cdf(t)

    # At t = 1/100 the set is |x| <= width(y), by the quadratic formula in x², for y⁶ <= 1/25.
    def width(v):
        return math.sqrt(max(0, math.sqrt((v**2 - v**4) ** 2 + 4 / 25) - v**2 - v**4) / 2)

    share = integrate.quad(width, 0, 25 ** (-1 / 6), epsabs=1e-12)[0]
    assert close(law.subs(t, Rational(1, 100)), share)
    assert lambdify(t, law)(0.01) == pytest.approx(share, rel=1e-9)
    assert pickle.loads(pickle.dumps(law)) == law
    assert "Integral(" in str(law) and latex(law).count(r"\int") == 2


def test_no_angles_are_left_in_the_risk_of_an_ellipse_within_the_square():
    # E[M] = E[g]/5 + (2/5)·E[-g; g < 0] for g = x² + 4y² - 1, which has the mean 2/3.
    assert Model(HALF + (x**2 + 4 * y**2 - 1) / 10, *SQUARE).bayes_risk() == Rational(13, 30) - pi / 80
