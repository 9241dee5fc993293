"""Integrals, sums and the bounds on their tails hold the true values. At a low precision the error terms matter."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import acb, arb, ctx
from sampled import BITS, ball, holds, value
from sympy import Rational, S, atan, cos, erf, erfc, exp, gamma, log, oo, pi, sin, sqrt

from marginsym.exact.balls.enclose import enclose
from marginsym.exact.integrals import DefiniteIntegral, ExactSum
from marginsym.exact.integrals.convergence import converges
from marginsym.exact.integrals.enclosures.ends import SingularEnd
from marginsym.exact.integrals.enclosures.evaluator import Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.integrals.enclosures.partial_sums import _slow_tail
from marginsym.exact.integrals.enclosures.tails import derivative_bound, oscillating_tail, tail_bound

x, y, t, j = sp.symbols("x y t j")
HALF, THIRD = S.Half, Rational(1, 3)


def assert_holds(node, expected, precisions=(4, 12, 40)):
    for bits in precisions:
        with ctx.workprec(bits):
            found = enclose(node)
        assert holds(found, expected), bits
    assert found.rel_accuracy_bits() > precisions[-1] // 2


def integral(f, low, high, variable=x):
    return DefiniteIntegral(f, (variable, S(low), S(high)))


@pytest.mark.parametrize(
    ("f", "low", "high", "expected"),
    [
        (exp(x), 1, 0, 1 - sp.E),
        (x**-2, 1, oo, 1),
        (x ** Rational(-11, 10), 1, oo, 10),
        (x ** Rational(-9, 10), 0, 1, 10),
        (log(x), 0, 1, -1),
        (x**6 * exp(-x / 20), 0, oo, 720 * 20**7),
        (1 / sqrt(sin(x)), 0, pi, gamma(HALF / 2) ** 2 / sqrt(2 * pi)),
        (1 / sqrt(exp(x) - 1), 0, log(2), pi / 2),
        (sin(x) / x**2 * sqrt(x), 0, oo, sqrt(2 * pi)),
        (cos(x) / (1 + x**2), 0, oo, pi / (2 * sp.E)),
        (exp(x - exp(x)), -oo, oo, 1),
    ],
    ids=str,
)
def test_an_integral_holds_its_value_from_paper(f, low, high, expected):
    assert_holds(integral(f, low, high), S(expected))


def test_a_radicand_that_is_nearly_zero_at_an_end_is_not_taken_for_zero():
    small = sp.sinh(1) ** 2 - sp.cosh(1) ** 2 + 1 + exp(-150)
    with ctx.workprec(20):
        found = enclose(integral((x + small) ** Rational(-99, 100), 0, 1))
    assert holds(found, 100 * ((1 + exp(-150)) ** Rational(1, 100) - exp(-3 * HALF)))


def test_an_integral_holds_its_value_for_every_limit_and_parameter_in_a_ball():
    rng = random.Random(0)
    for node, expected in (
        (integral(exp(x), 1, t), exp(t) - sp.E),
        (integral(exp(4 * x), t, 1), (exp(4) - exp(4 * t)) / 4),
        (integral(exp(-t * x), 0, oo), 1 / t),
    ):
        for low in (Fraction(1, 2), 1, 2):
            for width in (1, Fraction(1, 16), Fraction(1, 2 ** rng.randint(12, 24))):
                found = enclose(node, {t: ball(low, low + width)})
                assert all(holds(found, value(expected, {t: end})) for end in (low, low + width)), (node, low, width)


def test_an_integral_of_integrals():
    inner = integral(exp(y), 0, x, y)
    assert_holds(integral(inner / sqrt(x * (2 - x)), 0, 2), pi * (sp.E * sp.besseli(0, 1) - 1), (12,))


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (integral(exp(y), 0, x, y), exp(x) - 1),
        (integral(exp(y), x, 3, y), exp(3) - exp(x)),
        (integral(exp(4 * x * y), 0, 1, y), (exp(4 * x) - 1) / (4 * x)),
    ],
    ids=str,
)
def test_a_box_around_an_inner_integral_holds_its_continuation(node, expected):
    continued = Evaluator(node, [x], {}, analytic=True)
    for reach in (0.5, 2**-10):
        found = continued(acb(arb(1, reach), arb(0, reach)))
        assert found.is_finite()
        assert all(holds(found, value(expected, {x: mpmath.mpc(1 + way * reach, reach)})) for way in (-1, 1))


@pytest.mark.parametrize(
    ("f", "low", "high", "expected"),
    [
        (Rational(9, 10) ** j, 0, oo, 10),
        (HALF**j, 0, oo, 2),
        (j**-2, 1, oo, pi**2 / 6),
        (j ** Rational(-11, 10), 1, oo, sp.zeta(Rational(11, 10))),
        (1 / (1 + j**2), -oo, oo, pi / sp.tanh(pi)),
        (20**j / gamma(j + 1), 0, oo, exp(20)),
        (j * (-HALF) ** j, 1, oo, Rational(-2, 9)),
        (1 / (j * (j + 1)), 1, 10**6, 1 - Rational(1, 10**6 + 1)),
    ],
    ids=str,
)
def test_a_sum_holds_its_value_from_paper(f, low, high, expected):
    assert_holds(ExactSum(f, (j, S(low), S(high))), S(expected))


def test_no_term_is_skipped_where_a_sum_falls_off_abruptly():
    for shift in range(12, 17):
        term = exp(-exp(j - shift))
        with mpmath.workprec(BITS):
            expected = sum(value(term, {j: index}) for index in range(shift + 8))
        assert_holds(ExactSum(term, (j, S.Zero, oo)), expected, (4, 12))


def test_a_sum_holds_its_value_for_every_limit_in_a_ball():
    found = enclose(ExactSum(j, (j, S.One, t)), {t: ball(3, 5)})
    assert found.is_finite()
    assert all(holds(found, total) for total in (6, 10, 15))


def test_the_remainder_of_euler_and_maclaurin():
    # A whole sum takes so many terms that the remainder hides in its other errors, so this asks for two.
    with ctx.workprec(60):
        found = _slow_tail(j**-6, j, 4, None, {}, 2, arb(1))[0]
    assert found.is_finite()
    assert holds(found, pi**6 / 945 - sum(S(index) ** -6 for index in range(1, 4)))


def test_an_integral_of_a_series():
    series = ExactSum(exp(-(x + j) / 8), (j, S.Zero, oo))
    assert_holds(integral(series, 0, 1), S(8), (4, 12))


def test_an_integrand_near_a_singular_end_and_its_tail():
    # With x = exp(-s)/2. A short series is made at the low precision, and its remainder shows at the high one.
    f = sqrt(1 / (1 - x) - 1)
    with ctx.workprec(8):
        end = SingularEnd(f, x, HALF, S.Zero, -1, {})
    with ctx.workprec(100):
        assert all(holds(end(arb(s), False), (f * x).subs(x, exp(-s) / 2)) for s in range(1, 8))
    steep = SingularEnd(sqrt(exp(20 * x) - 1), x, S.One, S.Zero, -1, {})
    for s in (1, 2, 5):
        root = sqrt(exp(20 * exp(-s)) - 1)
        assert holds(steep.tail(s), (root - atan(root)) / 10)
    assert steep.tail(5).is_finite()


GERMS = [
    x + 5 * sqrt(x),
    x - 2 * log(x),
    x**2 / (x + 7),
    log(x) ** 9 / x + 1,
    exp(-x + 9 * log(x) ** 2 / 4) + 1,
    exp(-x + sqrt(x)),
    exp(-exp(x)),
    exp(sqrt(x) / 9) + x**3,
    exp(sqrt(x) / 9) - x**3,
    log(1 + 3 / x),
    log(1 - 2 / x),
    log(log(x)),
    log(x * log(x) ** 3),
    gamma(x),
    gamma(x + 1),
    gamma(x / 2 + THIRD),
    sp.binomial(2 * x, x),
    erfc(x / 2),
    1 - erf(x),
    pi / 2 - atan(x),
    1 - sp.tanh(x),
    *(f(2 / x) for f in (sin, sp.tan, sp.asin, sp.sinh, erf)),
    *(f(x * cos(x)) for f in (sin, atan, sp.Si, erfc)),
    sp.asinh(-x),
    sp.lowergamma(13 * THIRD, x),
    sp.besseli(0, x),
    sp.besselk(0, x),
    (-HALF) ** x,
]


def assert_germ_holds(expr, expected):
    """At each x, the value over the germ's scale lies in its ball, for some value of what drifts in the scale."""
    for start in (3, 10, 300):
        growth = Growth(x, arb(start), {}, {})
        germ = growth.germ(expr)
        for point in (start, start + 1, 2 * start, 7 * start):
            w = arb(point)
            monomials = {
                m: w ** enclose(m[0]) * w.log() ** enclose(m[1]) if any(m) else w.log().log() for m in germ.scale
            }
            exponent = sum((enclose(c, growth.at) * monomials[m] for m, c in germ.scale.items()), arb(0))
            assert holds(germ.ball * exponent.exp(), expected(point)), (start, point)
    assert germ.ball.is_finite()


@pytest.mark.parametrize("expr", GERMS, ids=str)
def test_a_germ_holds_the_function_on_its_whole_tail(expr):
    exact = {1 - erf(x): erfc(x), 1 - sp.tanh(x): 2 / (exp(2 * x) + 1)}.get(expr, expr)
    with ctx.workprec(100):
        assert_germ_holds(expr, lambda point: value(exact, {x: point}))


def test_the_germ_of_an_integral_holds_what_lies_beyond_its_start():
    with ctx.workprec(30):
        assert_germ_holds(integral(1 / (1 + y**2), 0, x, y), lambda point: value(atan(x), {x: point}))


@pytest.mark.parametrize(
    ("f", "tail"),
    [
        (x**-2, 1 / x),
        (x ** Rational(-11, 10), 10 * x ** Rational(-1, 10)),
        (log(x) / x**5, (1 + 4 * log(x)) / (16 * x**4)),
        (exp(-x / 8), 8 * exp(-x / 8)),
        (x**3 * exp(-x), (x**3 + 3 * x**2 + 6 * x + 6) * exp(-x)),
        (exp(-(x**2)), sqrt(pi) * erfc(x) / 2),
        (1 / (1 + x**2), pi / 2 - atan(x)),
    ],
    ids=str,
)
def test_a_tail_bound_holds_the_tail(f, tail):
    for start in (3, 5, 20, 10**5):
        assert holds(found := tail_bound(f, x, start, {}), value(tail, {x: start})), start
    assert found.is_finite()


@pytest.mark.parametrize("f", [1 / x, 1 / (x * log(x)), 1 / sqrt(x), exp(x / 100) / x**9, log(x) ** 2 / x], ids=str)
def test_a_divergent_tail_has_no_bound(f):
    assert not any(tail_bound(f, x, start, {}).is_finite() for start in (3, 100, 10**6))
    assert not converges(f, x, oo, -1)


def test_the_tail_of_a_wave():
    for goal in (12, 16, 30):
        tail = oscillating_tail(sin(x) / x**2, x, arb(0), {}, goal)
        assert holds(tail.ball, value(sin(x) / x - sp.Ci(x), {x: tail.start}))


@pytest.mark.parametrize(
    ("f", "order"),
    [
        (1 / x, 1),
        (1 / x, 4),
        (x**-40, 2),
        (1 / (1 + x**2) ** 9, 1),
        *((1 / sp.expand((1 + x) ** n), 1) for n in (4, 8, 12)),
    ],
    ids=str,
)
def test_the_bound_on_a_remainder_is_above_the_integral_of_the_derivative(f, order):
    # The derivative keeps its sign, so its integral is a difference of the one before.
    before = sp.diff(f, x, order - 1) / sp.factorial(order)
    for start in (16, 1000):
        expected = abs(value(before, {x: start}) - value(before, {x: 2 * start}))
        assert derivative_bound(f, x, order, start, 2 * start, {}, arb.pos_inf()) > arb(expected)
