"""Counting margins."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from sympy import Rational, S, Symbol, sqrt

from marginsym import InvalidInput, Unsupported, margin_error, vc_margin_bound_from_margins


def test_agrees_with_counting_integers():
    rng = random.Random(0)
    for _ in range(100):
        votes = rng.choice([3, 7, 10, 100])
        sums, level = [rng.randint(-votes, votes) for _ in range(50)], rng.randint(0, votes)
        expected = Rational(sum(total <= level for total in sums), 50)
        assert margin_error(np.array(sums) / votes, level / votes) == expected
        assert margin_error((total * (1 / votes) for total in sums), Rational(level, votes)) == expected


def test_a_float_is_the_number_that_was_meant():
    assert margin_error([0.1 + 0.2, 0.3, Decimal("0.3"), 0.30000000001], 0.3) == Rational(3, 4)
    assert margin_error([0.1, Fraction(0.1)], 0.1) == S.Half
    assert margin_error([1.0000000000000002, -1], 1) == 1


def test_exact_margins_closer_than_floats_can_tell():
    tiny = Rational(1, 10**400)
    assert margin_error([S.Half + tiny, S.Half - tiny, S.Half], S.Half) == Rational(2, 3)
    assert margin_error([tiny, -tiny], 0) == S.Half
    assert margin_error([sqrt(2) / 2, sqrt(2) / 2 + tiny], 1 / sqrt(2)) == S.Half


def test_symbols():
    gamma = Symbol("gamma")
    share = margin_error([0.5, -0.2, 0.5, 0.9], gamma)
    assert [4 * share.subs(gamma, Rational(tenths, 10)) for tenths in (-3, -2, 4, 5, 9)] == [0, 1, 1, 3, 4]
    assert [margin_error([gamma, 0.1], 0.5).subs(gamma, value) for value in (S.Half, 1)] == [1, S.Half]
    with pytest.raises(Unsupported, match="give numbers"):
        vc_margin_bound_from_margins([gamma] * 10, 1, 0.05)


@pytest.mark.parametrize(
    ("margins", "says"),
    [
        ([], "empty"),
        ([0.1, 1.5], r"1.5, outside \[-1, 1\]"),
        ([-7, 0.1], "-7, outside"),
        ([1 + Fraction(1, 10**30), 1], "outside"),
        ([10**400], "outside"),
        (np.array([0.1, math.nan]), r"margins\[1\] is not a number"),
        ([math.inf], "finite"),
        (["0.1"], r"margins\[0\] must be a number"),
        ([True], "must be a number"),
        ([[0.1]], "must be a number"),
        (np.zeros((3, 2)), "flat list"),
        ("0.1", "flat list"),
        (0.1, "flat list"),
    ],
)
def test_refusals(margins, says):
    with pytest.raises(InvalidInput, match=says):
        margin_error(margins, 0.25)
