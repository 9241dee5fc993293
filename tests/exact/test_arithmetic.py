"""The quick sums and products against SymPy's own."""

import random

import pytest
from sympy import (
    Add,
    E,
    Float,
    I,
    Mul,
    Pow,
    Rational,
    S,
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    cos,
    cosh,
    erf,
    exp,
    log,
    nan,
    oo,
    pi,
    sin,
    sinh,
    sqrt,
    srepr,
    symbols,
    tanh,
    zoo,
)

from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, difference, multiplied, quotient, raised
from marginsym.exact.calculus import applied

x, y = symbols("x y")
p = symbols("p", positive=True)
PARTS = x, y, x**2, 1 / x, sqrt(x), sqrt(2), pi, exp(x), sin(x + 1), log(2), 2**x, 1 / (1 + x), (x - y) ** 2
PARTS += -x, 1 + x, exp(-x), exp(y), log(x), 3 ** Rational(1, 3), sqrt(1 + x), x**y, p, -p, I, E, acos(x)
PARTS += Rational(2, 3) ** y, (-1) ** y, (1 / x) ** y, sqrt(x * y), sqrt(x**2), p**y, (x * y) ** p
PARTS += sqrt(3), sqrt(6), sqrt(10), sqrt(pi), 1 / pi, exp(2), exp(x / 2), exp(1 - x), exp(-(x**2) / 2), exp(I * x)
FUNCTIONS = exp, log, sin, cos, sinh, cosh, tanh, asin, acos, atan, asinh, acosh, atanh, erf
ODD = (
    S.Half**x,
    oo,
    -oo,
    zoo,
    nan,
    Float(0.5),
    x + oo,
    oo * x,
    x + 0.5,
    Add(x, 1, evaluate=False),
    Mul(2, x + 1, evaluate=False),
)


def operand(rng, depth=2):
    if (kind := rng.randrange(5 if depth else 3)) < 2:
        return Rational(rng.randint(-3, 3), rng.randint(1, 3))
    return rng.choice(PARTS) if kind == 2 else (Add, Mul)[kind - 3](*(operand(rng, depth - 1) for _ in range(3)))


@pytest.mark.parametrize("seed", range(4))
def test_they_give_the_nodes_of_sympy(seed):
    rng = random.Random(seed)
    for _ in range(250):
        operands = [operand(rng) for _ in range(rng.randrange(4))]
        assert added(*operands) == Add(*operands)
        assert multiplied(*operands) == Mul(*operands)
        left, right, power = operand(rng), operand(rng), S(rng.randint(-2, 3))
        assert difference(left, right) == left - right
        assert raised(left, power) == Pow(left, power)
        assert raised(left, power / 2) == Pow(left, power / 2)
        assert quotient(left, right) == left / right
        function = rng.choice(FUNCTIONS)
        assert applied(function, left) == function(left)


@pytest.mark.parametrize("odd", ODD, ids=srepr)
def test_infinities_floats_and_unevaluated_nodes(odd):
    for number in (Rational(-2, 3), S.Zero, S(5)):
        assert added(number, odd).doit() == Add(number, odd).doit()
        assert multiplied(number, odd) == Mul(number, odd)
    assert multiplied(y, odd) == Mul(y, odd)


def test_a_polynomial_is_expanded_whatever_its_degree():
    assert expand((x + 1) * (x / 2 - 1) ** 2) == x**3 / 4 - 3 * x**2 / 4 + 1
    assert expand(x**600 * (x**600 + 1)) == x**1200 + x**600
