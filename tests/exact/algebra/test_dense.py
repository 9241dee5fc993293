"""Arithmetic on lists of coefficients agrees with SymPy's `Poly`, whether or not flint's fast path takes them."""

import random

import pytest
import sympy as sp
from sympy import Rational, S

from marginsym.exact.algebra.dense import dense, divided, from_dense, minus, times

x, a = sp.symbols("x a")


def random_coefficients(rng, extras):
    choices = [S.Zero, *(Rational(n, 3) for n in range(-4, 5)), *extras]
    return [*(rng.choice(choices) for _ in range(rng.randrange(5))), rng.choice([c for c in choices if c != 0])]


@pytest.mark.parametrize("extras", [(), (a, 1 - a, sp.pi)], ids=["rational", "symbolic"])
@pytest.mark.parametrize("seed", range(10))
def test_products_differences_and_quotients(seed, extras):
    rng = random.Random(seed)
    left, right = (random_coefficients(rng, extras) for _ in range(2))
    first, second = (sp.Poly(poly[::-1], x).as_expr() for poly in (left, right))
    product, (quotient, remainder) = times(left, right), divided(left, right)
    assert len(product) == len(left) + len(right) - 1
    assert (len(quotient), len(remainder)) == (max(len(left) - len(right) + 1, 0), len(right) - 1)
    found = (product, minus(left, right), quotient, remainder)
    for poly, expected in zip(found, (first * second, first - second, *sp.div(first, second, x)), strict=True):
        assert sp.cancel(from_dense(poly, x) - expected) == 0


def test_reading_coefficients():
    assert dense((x + 1) * (x - a), x) == [-a, 1 - a, 1]
    assert dense(x**2 / 2, x) == [0, 0, S.Half]
    assert dense(S.Zero, x) == [0]
    assert dense(x * sp.exp(x), x) is None
