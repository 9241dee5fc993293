import pickle

import mpmath
import numpy
import pytest
import sympy as sp
from sympy import N, Rational, S, atan, cos, exp, log, oo, pi, sin, sqrt

from marginsym.exact.algebra.factoring import coefficients, factored, factors
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, floor_of, inside, known_sign, sign

x, t = sp.symbols("x t")
DOTTIE = Root(cos(x) - x, x, S(0), S(1))
QUINTIC = Root(x**5 - x - 1, x, S(1), S(2))
LEFT, RIGHT = Root(sin(x) + x * cos(x), x, S(-3), S(-2)), Root(sin(x) + x * cos(x), x, S(2), S(3))

HIDDEN_ZEROS = [
    log(6) - log(2) - log(3),
    sqrt(2) + sqrt(3) - sqrt(5 + 2 * sqrt(6)),
    sin(1) ** 2 + cos(1) ** 2 - 1,
    sin(2) - 2 * sin(1) * cos(1),
    8 * cos(2 * pi / 9) ** 3 - 6 * cos(2 * pi / 9) + 1,
    4 * cos(sp.acos(Rational(1, 5)) / 3) ** 3 - 3 * cos(sp.acos(Rational(1, 5)) / 3) - Rational(1, 5),
    atan(S.Half) + atan(Rational(1, 3)) - pi / 4,
    log(1 + sqrt(2)) + log(sqrt(2) - 1),
    sp.cosh(2) ** 2 - sp.sinh(2) ** 2 - 1,
    pi * (sqrt(2) + 1) * (sqrt(2) - 1) - pi,
    sp.LambertW(2) * exp(sp.LambertW(2)) - 2,
    sp.asin((sqrt(2) + 1) * (sqrt(2) - 1)) - pi / 2,
    2 * cos(DOTTIE) - 2 * DOTTIE,
    QUINTIC**10 - (QUINTIC + 1) ** 2,
    LEFT * sin(LEFT) - RIGHT * sin(RIGHT),
    sp.erf(1) + sp.erfc(1) - 1,
    (pi * sqrt(x - x**2) - 1).subs(x, (1 - sqrt(1 - 4 / pi**2)) / 2),
    (sin(x) - cos(x + 1) / 2 - 1).subs(x, atan(cos(1) / (sin(1) + 2)) + sp.asin(2 / sqrt(4 * sin(1) + 5))),
    2 ** (2 - sp.LambertW(4 * log(2)) / log(2)) - sp.LambertW(4 * log(2)) / log(2),
    sin(pi / (2 + 2 * pi)) - cos(pi**2 / (2 + 2 * pi)),
    atan(1 + sqrt(2 / sp.tan(1))) + atan(1 - sqrt(2 / sp.tan(1))) - 1,
]


@pytest.mark.parametrize("zero", HIDDEN_ZEROS, ids=str)
def test_hidden_zeros_are_proved_and_near_misses_are_not(zero):
    tiny = Rational(1, 10**90)
    assert (sign(zero - tiny), sign(zero), sign(zero + tiny)) == (-1, 0, 1)


def test_identities_in_a_variable():
    assert vanishes(sin(3 * x) - 3 * sin(x) + 4 * sin(x) ** 3)
    assert vanishes(exp(x - 1) * exp(x + 2) - sp.E * exp(x) ** 2)
    assert vanishes(sp.tanh(x / 2) - (1 - exp(-x)) / (1 + exp(-x)))
    assert vanishes((1 + x) ** Rational(3, 2) - x * sqrt(1 + x) - sqrt(1 + x))
    assert vanishes(4**x - exp(2 * x * log(2)))
    assert not vanishes(sqrt(x**2) - x)
    assert not vanishes(log(x**2) - 2 * log(-x))


def test_factoring_sees_through_multiplied_out_exponentials():
    _, parts = factors(sp.expand((exp(x - Rational(1, 3)) - 1) ** 3 * sin(x) ** 2))
    assert sorted(power for factor, power in parts if factor.has(x)) == [2, 3]
    assert coefficients((x - sqrt(2)) ** 2 / pi, x) == [2 / pi, -2 * sqrt(2) / pi, 1 / pi]


def test_a_factor_cancels_against_its_negative():
    k = sp.Symbol("k")
    assert factored(pi * (x - k) / (k - x) ** 3) in (-pi / (k - x) ** 2, -pi / (x - k) ** 2)
    assert factored((x - k) ** 2 / (2 * k - 2 * x) ** 2) == Rational(1, 4)


def test_order_and_integer_part():
    assert compare(exp(pi * sqrt(163)), S(262537412640768744)) == -1
    assert floor_of(exp(pi * sqrt(163))) == 262537412640768743
    assert floor_of(log(8) / log(2) + sin(1) ** 2 + cos(1) ** 2) == 4
    assert sqrt(2) < inside(sqrt(2), sqrt(2) + Rational(1, 10**40)) < sqrt(2) + Rational(1, 10**40)


@pytest.mark.parametrize("level", [Rational(1, 10**300), Rational(1, 7), S(10) ** 40])
def test_an_inverse_has_fifty_right_digits(level):
    value = N(Inverse(x - sin(x), x, S(0), oo, t, S(0), oo).subs(t, level), 55)
    with mpmath.workdps(400):
        assert abs((mpmath.mpf(value) - mpmath.sin(value)) * level.q / level.p - 1) < 1e-50


def test_implicit_values_behave_as_sympy_expressions():
    branch = Inverse(x + exp(x), x, -oo, oo, t, -oo, oo) + DOTTIE
    assert pickle.loads(pickle.dumps(branch)) == branch
    assert branch.free_symbols == {t}
    expected = 0.7390851332151607
    for module in ("math", "mpmath", "numpy", None):
        assert float(sp.lambdify(t, branch, module)(1)) == pytest.approx(expected, abs=1e-14)
    assert sp.lambdify(t, branch)(numpy.array([1, 1 + numpy.e])) == pytest.approx([expected, expected + 1])
    assert N(branch.diff(t).subs(t, 1)) == pytest.approx(0.5)


def test_a_function_without_a_ball_has_no_known_sign():
    assert known_sign(sp.Function("g")(1) + 1) is None


def test_a_quotient_of_logarithms_of_radicals_is_rational():
    # (√3 - 1)² = 4 - 2√3
    assert sign(log(sqrt(3) - 1) / (log(2 - sqrt(3)) + log(2)) - Rational(1, 2)) == 0
