import random

import numpy
import pytest
from sympy import (
    LambertW,
    Rational,
    S,
    Symbol,
    atan,
    chebyshevt,
    cos,
    erf,
    exp,
    expand,
    lambdify,
    log,
    oo,
    pi,
    sin,
    sqrt,
    tanh,
)
from sympy.stats import Uniform

from marginsym import Model
from marginsym.exact.balls.implicit import Root
from marginsym.exact.solving.roots import EndlessZeros, zeros

x, a = Symbol("x"), Symbol("a", positive=True)


def sign_changes(f, low, high):
    grid = numpy.linspace(low, high, 200_001) + 1.234e-7
    signs = numpy.sign(lambdify(x, f, "scipy")(grid))
    return grid[numpy.flatnonzero(signs[1:] * signs[:-1] < 0)]


@pytest.mark.parametrize(
    ("f", "low", "window"),
    [
        (x - exp(x) * erf(x) - S.Half, -oo, (-20, 20)),
        (x**2 - x + sin(5 * x), -oo, (-20, 20)),
        (x * atan(x) - log(1 + x**2) - 1, -oo, (-20, 20)),
        (tanh(x) - x / 2 + exp(-(x**2)), -oo, (-20, 20)),
        (exp(x) - x**10 - 1, -oo, (-50, 50)),
        (sin(x) - x / 50, -oo, (-60, 60)),
        (erf(x) - tanh(x), -oo, (-10, 10)),
        (erf(x) - tanh(6 * x / 5), -oo, (-10, 10)),
        (erf(x) - x / sqrt(1 + x**2), -oo, (-20, 20)),
        (12**x - 3 + 2 * sin(40 * x), -oo, (-20, 20)),
        (log(x) ** 2 - sqrt(x), S.Zero, (0, 6000)),
    ],
    ids=str,
)
def test_zeros_on_unbounded_intervals(f, low, window):
    found = [float(point) for point in zeros(f, x, low, oo)]
    assert found == pytest.approx(list(sign_changes(f, *window)), abs=(window[1] - window[0]) * 1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_zeros_of_random_polynomials(seed):
    rng = random.Random(seed)
    coefficients = [rng.randint(-20, 20) or 1 for _ in range(rng.randint(4, 14))]
    real = sorted(root.real for root in numpy.roots(coefficients[::-1]) if abs(root.imag) < 1e-9)
    found = zeros(sum(c * x**power for power, c in enumerate(coefficients)), x, -oo, oo)
    assert [float(point) for point in found] == pytest.approx(real)


def test_names():
    assert zeros(x**3 - 3 * x + 1, x, -oo, oo) == [-2 * cos(pi / 9), 2 * cos(4 * pi / 9), 2 * cos(2 * pi / 9)]
    assert zeros(expand((x - sqrt(2)) ** 3 * (x - 1 / pi) ** 2), x, -oo, oo) == [1 / pi, sqrt(2)]


def test_a_fine_root_is_undone_and_not_factored():
    assert zeros(1 - (2 * x) ** Rational(333, 1000), x, S.Zero, S.One) == [S.Half]


def test_endless_zeros_are_refused():
    with pytest.raises(EndlessZeros):
        zeros(x * sin(x) - 1, x, S.Zero, oo)


@pytest.mark.parametrize(
    ("f", "low", "high", "expected"),
    [
        (sin(x) + 2 * cos(x) - 1, 0, 7, [pi / 2, 2 * pi - atan(Rational(3, 4))]),
        (sin(x) - sin(x + 1), 0, 3, [(pi - 1) / 2]),
        (sin(x + 1) - 2 * cos(x + 1), 0, 3, [atan(2) - 1]),
        (sin(x) - cos(pi * x), 0, 1, [pi / (2 + 2 * pi)]),
        (atan(x) + atan(2 * x) - pi / 4, -oo, oo, [(sqrt(17) - 3) / 4]),
        (atan(x) + atan(x + 1) - pi / 2, -oo, oo, [(sqrt(5) - 1) / 2]),
        (log(1 + exp(x)) - 2 * x, -oo, oo, [log((1 + sqrt(5)) / 2)]),
        (log(1 + x) - x / 2, -1, oo, [0, -1 - 2 * LambertW(-exp(-S.Half) / 2, -1)]),
        (LambertW(x) - x / 2, 0, oo, [log(4)]),
    ],
    ids=str,
)
def test_textbook_equations_have_their_closed_forms(f, low, high, expected):
    assert zeros(f, x, S(low), S(high)) == expected


def test_the_bracket_of_a_double_zero_holds_no_other_turning_point():
    g = sin(7 * x) + x**2
    turn = Root(g.diff(x), x, Rational(3, 5), Rational(7, 10))
    (found,) = [zero for zero in zeros(g - g.subs(x, turn), x, S(-2), S(2)) if abs(float(zero) - 0.65) < 0.01]
    assert len(sign_changes(found.function.subs(found.variable, x), float(found.low), float(found.high))) == 1


def test_the_slopes_of_a_chebyshev_polynomial_are_written_with_a_sine():
    contacts = Model((1 + chebyshevt(14, x)) / 2, Uniform(x, -1, 1)).contacts()
    # T(cos(a)) = cos(14 a), so T' is 14 sin(14 a)/sin(a).
    assert (contacts[-1].location, contacts[-1].right.coefficient) == (cos(pi / 28), 7 / sin(pi / 28))


@pytest.mark.parametrize(
    "eta",
    [x**2 / (x**2 + a * exp(-x)), exp(-x) / (exp(-x) + a * x**2), sqrt(x + 3) / (sqrt(x + 3) + a * sqrt(2 - x))],
    ids=str,
)
def test_zeros_with_a_parameter_are_closed_and_right_in_every_case(eta):
    found = Model(eta, Uniform(x, -3, 2)).threshold_set()
    assert "Inverse" not in str(found)
    for value in (Rational(1, 5), Rational(1, 2), S.One, S(2), S(7)):
        expected = sign_changes(eta.subs(a, value) - S.Half, -2.9999, 1.9999)
        assert sorted(map(float, found.subs(a, value))) == pytest.approx(list(expected), abs=1e-4)


def test_zeros_in_lamberts_function_under_a_logarithm():
    f = 4 * x * log(x) + (2 * log(2) - 1) * x + 1
    found = zeros(f, x, S.Zero, S.One)
    assert [zero.has(LambertW) and abs(f.subs(x, zero.n(30)).n(30)) < 1e-25 for zero in found] == [True, True]
