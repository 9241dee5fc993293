"""The law of a quadratic form of normal variables, against closed forms and SciPy."""

import pickle
import random

import mpmath as mp
import pytest
from scipy import integrate, stats
from sympy import N, Rational, S, Symbol, exp, oo, sqrt, symbols

from marginsym import Unsupported
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, analytic_ranges
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF, QuadraticPDF
from marginsym.limits import guarded

x, y, z, t = symbols("x y z t")
PLANE = (x, y), (0, 0), ((1, 0), (0, 1))


def close(value, expected, digits=14):
    return abs(N(value, digits + 3) / expected - 1) < 10.0**-digits


@pytest.mark.parametrize("level", [Rational(1, 10**6), S(2), S(150)])
def test_a_sum_of_two_squares_is_exponential(level):
    assert close(QuadraticCDF(x**2 + y**2, *PLANE, level), N(1 - exp(-level / 2), 30), 25)
    assert close(QuadraticCDF(-(x**2) - y**2, *PLANE, -level), N(exp(-level / 2), 30), 25)
    assert close(QuadraticPDF(x**2 + y**2, *PLANE, level, 2), N(exp(-level / 2) / 8, 30), 25)


def test_a_product_has_a_bessel_density_and_no_digits_at_its_pole():
    assert close(QuadraticPDF(x * y, *PLANE, -1, 0), mp.besselk(0, 1) / mp.pi)
    assert close(QuadraticCDF(x * y, *PLANE, 0), 0.5)
    with pytest.raises(Unsupported):
        N(QuadraticPDF(x * y, *PLANE, 0, 0))


def test_beyond_the_range():
    assert N(QuadraticCDF(x**2 + 2 * y**2, *PLANE, -1)) == 0
    assert (QuadraticCDF(x * y, *PLANE, oo), QuadraticCDF(x * y, *PLANE, -oo)) == (1, 0)


@pytest.mark.parametrize("seed", range(6))
def test_forms_that_are_linear_in_one_variable(seed):
    """Given x, the form a·x² + (b·x + c)·y is normal."""
    rng = random.Random(seed)
    a, b, c, level, shift = (Rational(rng.randint(-9, 9), rng.choice([1, 3, 50])) for _ in range(5))
    c, lean = c or S.One, Rational(rng.randint(-3, 3), 4)
    law = QuadraticCDF(a * x**2 + (b * x + c) * y, (x, y), (0, shift), ((1, lean), (lean, 1 + lean**2)), level)

    a, b, c, level, shift, lean = map(float, (a, b, c, level, shift, lean))

    def given(u):
        slope = b * u + c
        return stats.norm.pdf(u) * stats.norm.cdf((level - a * u * u - slope * (shift + lean * u)) / abs(slope))

    steep = [-c / b + way * 4.0**-k for way in (-1, 0, 1) for k in range(8)] if b and abs(c / b) < 7 else None
    expected = integrate.quad(given, -9, 9, points=steep, limit=200)[0]
    assert abs(N(law) - expected) < 1e-7


def test_eigenvalues_that_are_roots_of_a_cubic():
    """The law does not change when the variables are sheared."""
    sheared = QuadraticCDF(x**2 + y**2 + z**2, (x, y, z), (1, 1, 1), ((1, 1, 0), (1, 2, 1), (0, 1, 2)), 3)
    plain = (x + 1) ** 2 + (x + y + 1) ** 2 + (y + z + 1) ** 2
    standard = QuadraticCDF(plain, (x, y, z), (0, 0, 0), ((1, 0, 0), (0, 1, 0), (0, 0, 1)), 3)
    assert close(sheared, N(standard, 30), 25)


def test_it_survives_subs_pickle_and_diff():
    b = Symbol("b", positive=True)
    law = pickle.loads(pickle.dumps(QuadraticCDF(x**2 + y**2, (x, y), (0, 0), ((b, 0), (0, b)), t)))
    assert law.free_symbols == {b, t} and law.subs(x, 1) == law
    assert close(law.subs(t, 1).subs(b, sqrt(2)), N(1 - exp(-1 / sqrt(8)), 20))
    assert close(law.diff(t).subs({b: 1, t: 2}), N(exp(-1) / 2, 20))


@pytest.mark.parametrize(
    ("polynomial", "ranges"),
    [
        (x**2 - 2 * x + y**2, [(-1, oo)]),
        (x * y + x + y, [(-oo, -1), (-1, oo)]),
        (x**2 + y, [(-oo, oo)]),
        (3 - (x + y) ** 2, [(-oo, 3)]),
    ],
)
def test_the_ranges(polynomial, ranges):
    assert guarded(lambda: analytic_ranges(NormalQuadratic(polynomial, *PLANE))) == ranges
