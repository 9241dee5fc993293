import pytest
import sympy as sp
from sympy import Abs, Max, Piecewise, Rational, S, floor, log, oo, pi, sin, sqrt

from marginsym.exact.solving.periods import period_of, repeats
from marginsym.exact.solving.pieces import Undefined, pieces, value_at, where

x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (Abs(x**2 - 1), [(-2, -1, x**2 - 1), (-1, 1, 1 - x**2), (1, 2, x**2 - 1)]),
        (Max(x, x**2), [(-2, 0, x**2), (0, 1, x), (1, 2, x**2)]),
        (sqrt(x**2), [(-2, 0, -x), (0, 2, x)]),
        (x ** Rational(1, 3), [(-2, 0, -((-x) ** Rational(1, 3))), (0, 2, x ** Rational(1, 3))]),
        (floor(x / 2 + S.Half), [(-2, -1, -1), (-1, 1, 0), (1, 2, 1)]),
        (Piecewise((1 / x, x < 1), (0, True)), [(-2, 0, 1 / x), (0, 1, 1 / x), (1, 2, 0)]),
    ],
    ids=str,
)
def test_analytic_pieces(expr, expected):
    assert pieces(expr, x, S(-2), S(2)) == expected


@pytest.mark.parametrize("function", [sp.besselk(0, x), sp.Ei(x), sp.gamma(x)], ids=str)
def test_a_special_function_has_no_value_at_its_pole(function):
    with pytest.raises(Undefined):
        value_at(function, x, S.Zero)


def test_where_an_expression_has_no_value_is_reported():
    with pytest.raises(Undefined) as caught:
        pieces(log(x**2 - 1), x, -oo, oo)
    assert (caught.value.low, caught.value.high) == (-1, 1)


def test_a_value_on_the_edge_of_a_case_is_decided_exactly():
    one = sin(1) ** 2 + sp.cos(1) ** 2
    assert value_at(Piecewise((5, x < 1), (6, x <= 1), (7, True)), x, one) == 6


def test_a_condition_gives_intervals():
    assert where((x**2 > 2) | (x > 1), x, -oo, oo) == [(-oo, -sqrt(2)), (1, oo)]


def test_periods():
    assert period_of(sin(2 * x) + sin(3 * x), x) == 2 * pi
    assert period_of(sin(x) + sin(pi * x), x) is None
    assert repeats(Abs(sin(x)), x, pi)
    assert not repeats(x * sin(x), x, 2 * pi)
