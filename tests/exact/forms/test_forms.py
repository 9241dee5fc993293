import random

import pytest
import sympy as sp
from sympy import Rational, S, asin, atan, cos, exp, log, pi, sin, sqrt

from marginsym.exact.algebra.factoring import factored, in_one_generator, norm
from marginsym.exact.algebra.rewrite import by_definitions, in_common_angles
from marginsym.exact.algebra.ring import expand
from marginsym.exact.forms.reshape import in_a_tangent, reshaped
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes

x = sp.Symbol("x")
LEAVES = [x, 1 - x, 2 * x + 1, S(2), Rational(-1, 3), sqrt(2), pi, log(6), 2**x, exp(-x), sin(2 * x), cos(x)]
OUTER = [
    *(exp, atan, sin, sp.tanh, sp.erf, sp.erfc, sp.asinh),
    *(lambda u: log(1 + u**2), lambda u: sqrt(4 + 4 * u**2), lambda u: 1 / (2 + u**2), lambda u: sqrt(u**2)),
]


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    a, b = (random_expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice([a + b, a - b, a * b, rng.choice(OUTER)(a) + b, rng.choice(OUTER)(a) * b])


def values(expr):
    return [complex(expr.evalf(25, subs={x: point})) for point in (Rational(-7, 5), Rational(3, 11), Rational(8, 7))]


@pytest.mark.parametrize("seed", range(40))
def test_no_rewriting_changes_a_value(seed):
    expr = random_expression(random.Random(seed), 3)
    forms = [expand(expr), factored(expr), tidy(expr), in_common_angles(by_definitions(expr)), *reshaped(expr, x)]
    for form in forms:
        assert values(form) == pytest.approx(values(expr), abs=1e-12)
    assert vanishes(expr - forms[0])
    assert not vanishes(expr - forms[0] + exp(-x - 100))


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (1 / (1 + sqrt(2)), sqrt(2) - 1),
        (2 * log(5) - 4 * log(2), 2 * log(Rational(5, 4))),
        (sqrt(16 * x + 4), 2 * sqrt(4 * x + 1)),
        (log((1 + x) / (1 - x)), 2 * sp.atanh(x)),
        (log(x + sqrt(x**2 + 1)), sp.asinh(x)),
        (atan(S.Half) + atan(Rational(1, 3)), pi / 4),
        (atan(2) - asin(1 / sqrt(5)), atan(Rational(3, 4))),
        (cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7), S.Half),
    ],
    ids=str,
)
def test_tidy_forms(expr, expected):
    assert tidy(expr) == expected


@pytest.mark.parametrize("f", [sin(x) / (2 + cos(x)), sin(x) * cos(x) / (1 + cos(2 * x) ** 2)], ids=str)
def test_a_function_of_a_tangent_has_the_same_values(f):
    outer, u, inner = in_a_tangent(f, x)
    assert outer.is_rational_function(u)
    assert values(outer.subs(u, inner)) == pytest.approx(values(f))


def test_powers_of_one_base_share_a_generator():
    assert in_one_generator(4**x - 3 * 2**x + 2, x) == (2**x, [2, -3, 1], [1])
    assert in_one_generator(x + exp(x), x) is None


def test_the_norm_clears_a_square_root():
    assert expand(norm(sqrt(1 - x) - x)) in (x**2 + x - 1, 1 - x - x**2)


@pytest.mark.parametrize(
    ("long", "short"),
    [
        (2 * sp.atanh(Rational(1, 3)) + log(2), 2 * log(2)),
        (sqrt(1 + exp(2)) / sqrt(1 + exp(-2)), sp.E),
        (log(2 / sp.LambertW(2)), sp.LambertW(2)),
    ],
)
def test_a_constant_in_disguise(long, short):
    assert tidy(long) == short
