import random

import numpy
import pytest
from sympy import Rational, S, Symbol, atan, cos, erf, exp, expand, lambdify, log, oo, pi, sin, sqrt, tanh

from marginsym.exact.solving.monotone import branches, inverses
from marginsym.exact.solving.roots import EndlessZeros, zeros

x, t = Symbol("x"), Symbol("t")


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
    "f",
    [
        x**3 - x,
        x**3 + x**2 + x,
        x**4 - 3 * x**2,
        (x + 1) / (x**2 + 1),
        x * exp(-(x**2)),
        x**2 * exp(-x),
        x + exp(x),
        x / sqrt(1 + x**2),
        x + sqrt(x + 3),
        x + 2 * sqrt(1 + x**2),
        log(x + 3) - log(3 - x),
        (x + 3) * log(x + 3),
        sin(2 * x) * cos(2 * x),
        3 * sin(x) + 4 * cos(x),
        exp(2 * x) - 3 * exp(x),
        cos(x**2),
        x**3 / (x**3 + (4 - x) ** 3),
        2**x / (2**x + 3**x),
    ],
    ids=str,
)
def test_closed_inverses_hold_along_the_whole_branch(f):
    for branch in branches(f, x, Rational(-29, 10), Rational(5, 2)):
        for part, formula in inverses(branch, t):
            assert "Inverse" not in str(formula)
            for share in (Rational(1, 97), Rational(47, 97), Rational(96, 97)):
                point = (part.low + share * (part.high - part.low)).evalf(40)
                assert complex(formula.subs(t, f.subs(x, point)).evalf(20)) == pytest.approx(float(point))
