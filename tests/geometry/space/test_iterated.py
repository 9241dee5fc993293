"""Symmetries, changes of variable and unbounded double integrals, against paper or plain quadrature."""

import math
import pickle

import pytest
from scipy import integrate, special
from sympy import Integral, N, Pow, Rational, S, erf, exp, gamma, pi, sin, sqrt, symbols, tanh
from sympy.stats import Cauchy, Exponential, Laplace, MultivariateNormal, Normal, Uniform

from marginsym import Model, UniformOn, Unsupported, explain
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF

x, y, z, t = symbols("x y z t")
HALF, FIFTH = S.Half, Rational(1, 5)
SQUARE, NORMAL = [Uniform(x, -1, 1), Uniform(y, -1, 1)], [Normal(x, 0, 1), Normal(y, 0, 1)]
BALL = UniformOn(x**2 + y**2 + z**2 <= 1, x, y, z)


def quad(f, low, high, **options):
    return integrate.quad(f, low, high, epsabs=1e-12, epsrel=1e-12, **options)[0]


def bell(u):
    return math.exp(-u * u / 2) / math.sqrt(2 * math.pi)


def close(value, expected):
    return float(N(value, 9)) == pytest.approx(expected, rel=1e-8)


def test_an_even_model_is_integrated_over_one_quadrant():
    model = Model(HALF + (x**4 + y**4 - HALF) / 4, *SQUARE)
    # The set x⁴ + y⁴ <= s has the area √s·Γ(1/4)²/(2√π), and s runs from 1/10 to 9/10.
    assert model.margin_cdf(FIFTH) == sqrt(10) * gamma(Rational(1, 4)) ** 2 / (40 * sqrt(pi))
    assert "By symmetry" in str(explain(model.margin_cdf, FIFTH))


def test_a_rule_that_breaks_a_symmetry_keeps_the_whole_range():
    # The rule errs by |2η − 1| = |y − x²|/2 on the left half above the parabola, and on the right half below it.
    assert Model(HALF + (y - x**2) / 4, *SQUARE).excess_risk(x >= 0) == Rational(3, 20)


def test_a_spheroid_leaves_a_ball_in_closed_form():
    law = Model(HALF + (x**2 + y**2 + 4 * z**2 - Rational(1, 4)) / 8, BALL).margin_cdf(t)
    assert not law.has(Integral)
    # At t = 1/2 the form is at most 9/4, and each slice is the smaller of two discs.
    slices = quad(lambda h: min(1 - h * h, 2.25 - 4 * h * h), 0, 0.75, points=[math.sqrt(5 / 12)])
    assert close(law.subs(t, HALF), 1.5 * slices)


def test_an_ellipsoid_leaves_a_ball_with_one_integral():
    found = Model(HALF + (x**2 + 2 * y**2 + 3 * z**2 - HALF) / 6, BALL, time_limit=None).margin_cdf(HALF)

    def cubed_radius(height, angle):
        form = (1 - height**2) * (1 + math.sin(angle) ** 2) + 3 * height**2
        return min(1, 2 / form) ** 1.5

    def meridian(angle):
        kink = math.sqrt(math.cos(angle) ** 2 / (1 + math.cos(angle) ** 2))
        return quad(lambda height: cubed_radius(height, angle), 0, 1, points=[kink])

    assert close(found, 2 / math.pi * quad(meridian, 0, math.pi / 2))


def test_two_linear_forms_in_a_ball():
    # On a wedge of angle a, the mean of the distance from one of its planes is 3(1 − cos a)/32, and cos a = 1/√3.
    assert Model(HALF + (x + y + z) / 4, BALL).excess_risk(x >= 0) == 3 * sqrt(3) / 32 - Rational(3, 32)


def test_the_law_of_the_margin_in_a_quadratic_form_is_one_integral():
    law = Model(exp(-(x**2) - 2 * y**2), *NORMAL).margin_cdf(t)
    assert law.has(QuadraticCDF)

    def beyond(s):
        return quad(lambda a: math.exp(-s / (2 + 2 * math.sin(a) ** 2)), 0, math.pi / 2) * 2 / math.pi

    assert close(law.subs(t, FIFTH), beyond(-math.log(0.6)) - beyond(-math.log(0.4)))


def test_opposite_correlations_have_a_closed_form():
    classes = [MultivariateNormal("X", [0, 0], [[1, r], [r, 1]]) for r in (HALF, -HALF)]
    # The Bayes rule goes by the quadrant, and errs with probability arccos(1/2)/π.
    model = Model.from_classes(*classes)
    assert (model.bayes_risk(), model.risk(model.features[0] >= 0)) == (Rational(1, 3), HALF)


def test_a_double_integral_with_an_unbounded_inner_range():
    risk = Model(1 / (1 + exp(-x - y**2)), Normal(x, 0, 1), Uniform(y, -1, 1)).bayes_risk()

    def section(v):
        return quad(lambda u: special.expit(-abs(u + v * v)) * bell(u), -12, 12, points=[-v * v])

    assert close(pickle.loads(pickle.dumps(risk)), quad(section, 0, 1))


def test_a_double_integral_that_is_unbounded_both_ways():
    excess = Model((1 + erf(y - x**2)) / 2, *NORMAL).excess_risk(y >= 0)
    assert close(
        excess, 2 * quad(lambda u: bell(u) * quad(lambda v: math.erf(u * u - v) * bell(v), 0, min(u * u, 12)), 0, 12)
    )


def test_a_double_integral_with_a_singular_corner():
    excess = Model(x / (x + y), Exponential(x, 1), Exponential(y, 1)).excess_risk(x >= 1)

    # Given the share u = x/(x + y), which is uniform, the sum is gamma, and x >= 1 has this probability.
    def kept(u):
        return (1 + 1 / u) * math.exp(-1 / u)

    assert close(
        excess, quad(lambda u: (1 - 2 * u) * kept(u), 0, 0.5) + quad(lambda u: (2 * u - 1) * (1 - kept(u)), 0.5, 1)
    )


@pytest.mark.parametrize("scale", [1, symbols("a", positive=True)])
def test_a_double_integral_with_heavy_tails_is_refused(scale):
    with pytest.raises(Unsupported, match="no digits"):
        Model(1 / (1 + exp(-x - y**2)), Cauchy(x, 0, scale), Uniform(y, -1, 1)).excess_risk(x <= 0)


def test_a_level_of_an_even_polynomial_in_a_cube():
    derivation = explain(Model(HALF + (x**2 * y**2 - z**2) / 2, *SQUARE, Uniform(z, -1, 1)).margin_cdf, FIFTH)
    assert "(u, v, w)" in str(derivation)

    # The product p = |xy| has the density −ln p.
    def section(p):
        return -math.log(p) * (math.sqrt(min(1, p * p + 0.2)) - math.sqrt(max(0, p * p - 0.2)))

    assert close(derivation.result, quad(section, 0, 1, points=[0.2**0.5, 0.8**0.5]))


def test_the_levels_of_a_product_of_waves():
    law = Model(HALF + sin(pi * x) * sin(pi * y) / 2, *SQUARE).margin_cdf(t)
    start = math.asin(0.2)
    share = 2 / math.pi * (start + quad(lambda u: 2 / math.pi * math.asin(0.2 / math.sin(u)), start, math.pi / 2))
    assert close(law.subs(t, FIFTH), share)


def test_the_levels_of_normal_against_laplace_classes(sample):
    classes = NORMAL, [Laplace(x, 0, 1), Laplace(y, 0, 1)]
    law = Model.from_classes(*classes, time_limit=None).margin_cdf(t)
    assert float(N(law.subs(t, FIFTH), 5)) == pytest.approx(sample(classes=classes).margin_cdf(FIFTH), abs=3e-3)


def test_a_statistic_with_an_atom():
    law = Model(1 / (1 + exp(abs(x) - x + abs(y) - y - 1)), *SQUARE).margin_cdf(t)
    # The statistic is 0 with probability 1/4, has the density 1/4 + s/16 up to 2, and M = tanh(|s − 1|/2).
    assert close(law.subs(t, FIFTH), 1.25 * math.atanh(0.2))
    assert close(law.subs(t, tanh(HALF)), 7 / 8)


def test_an_ellipse_that_meets_an_edge_leaves_no_nested_roots():
    law = Model(HALF + (x**2 + x * y + y**2 - HALF) / 8, Uniform(x, 0, 1), Uniform(y, 0, 1)).margin_cdf(t)
    roots = [power for power in law.atoms(Pow) if power.exp == HALF and power.has(t)]
    assert not any(root.base.has(other) for root in roots for other in roots)


def test_a_power_of_any_order_beside_a_square():
    k = symbols("k", positive=True, integer=True)
    mass = Model(HALF + (x**k + y**2) / 8, *SQUARE, time_limit=None).margin_cdf(FIFTH)
    # |x + y²| <= 4/5 holds on an interval of x that is cut off at −1 for y² > 1/5. And x² + y² <= 4/5 is a disc.
    assert close(mass.subs(k, 1), quad(lambda v: min(1.6, 1.8 - v * v) / 2, 0, 1, points=[0.2**0.5]))
    assert close(mass.subs(k, 2), math.pi / 5)


def test_a_power_of_eta_that_is_lost_in_a_tail():
    def paid(u, v):
        eta = special.ndtr(u * (v - 0.5) * 2**0.5)
        return (eta * (1 - eta) + 4 * (eta * (1 - eta)) ** 2) * math.exp(-u * u / 2 - 2 * v) * (2 / math.pi) ** 0.5

    risk = Model((1 + erf(x * (y - HALF))) / 2, Normal(x, 0, 1), Exponential(y, 2)).knn_risk(3)
    assert N(risk, 6) == pytest.approx(integrate.dblquad(paid, 0, 12, -7, 7, epsabs=1e-7)[0], rel=1e-5)


def test_a_probit_risk_under_a_laplace_feature_has_digits():
    def paid(u, v):
        return special.ndtr(-u * abs(v - 0.5) * 2**0.5) * math.exp(-u - v)

    risk = Model((1 + erf(x * (y - HALF))) / 2, Laplace(x, 0, 1), Exponential(y, 1)).bayes_risk()
    expected = sum(integrate.dblquad(paid, *ends, 0, 30, epsabs=1e-7)[0] for ends in ((0, 0.5), (0.5, 30)))
    assert N(risk, 6) == pytest.approx(expected, rel=1e-5)


def test_a_decimal_shift_in_an_exponent_is_put_back():
    assert Model(1 / (1 + exp(0.5 - x - y)), *NORMAL).eta == 1 / (1 + exp(HALF - x - y))


def test_an_inner_integral_whose_poles_cancel():
    def paid(u, v):
        return (1 - math.erf(u * v + u - v) ** 2) / 6 * math.exp(-((u - 1) ** 2) / 2) / math.sqrt(2 * math.pi)

    risk = Model((1 + erf(x * y + x - y)) / 2, Normal(x, 1, 1), Uniform(y, -1, 2)).knn_risk(1)
    assert N(risk, 8) == pytest.approx(integrate.dblquad(paid, -1, 2, -7, 9)[0])
