"""Each way to enclose a function holds its values: balls, intervals, Taylor coefficients and complex boxes."""

import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import acb, arb, ctx
from sampled import ball, function, holds, intervals, lies_in, number, points, real_value, value
from sympy import Rational, S, exp, log, oo, sqrt

from marginsym.exact.balls.enclose import enclose, taylor
from marginsym.exact.balls.intervals import Span, bounds, bounds_beside, span_over
from marginsym.exact.functions import functions_where
from marginsym.exact.functions.error_functions import GaussianTail
from marginsym.exact.integrals.enclosures.evaluator import Evaluator

x, y = sp.symbols("x y")
k = sp.Symbol("k", integer=True)
HALF, THIRD = S.Half, Rational(1, 3)


def named(names):
    return [getattr(sp, name)(x) for name in names.split()]


LOWER_BRANCH = sp.LambertW(-x / 3, -1)
# Each is analytic between 1/8 and 7/8.
ANALYTIC = [
    *named("exp log sin cos tan cot sec csc sinc asin acos atan acot sinh cosh tanh coth sech csch asinh atanh"),
    *named("erf erfc erfi erfinv erfcinv gamma loggamma factorial Ei Si Ci Shi Chi li LambertW zeta"),
    *(x**power for power in (2, 3, 4, 7, -1, -2, -3, HALF, -HALF, 4 * THIRD, sp.pi)),
    *(bessel(order, x) for bessel in (sp.besseli, sp.besselj) for order in (0, THIRD)),
    *(bessel(THIRD, x) for bessel in (sp.besselk, sp.bessely)),
    *(sp.polygamma(order, x + 2) for order in range(3)),
    *(incomplete(THIRD, x) for incomplete in (sp.lowergamma, sp.uppergamma, sp.expint)),
    sp.acosh(x + 1),
    LOWER_BRANCH,
    sp.atan2(x, x - 1),
    sp.binomial(x + 2, THIRD, evaluate=False),
    sp.beta(x, THIRD),
    sp.betainc(3 * HALF, THIRD, 0, x),
    sp.betainc(3 * HALF, THIRD, HALF, x),
    sp.polylog(3, x / 8),
    2**x,
    (x**2 + 1) ** x,
    x**5 - 3 * x**4 + x**2 / 3 - x + 1,
]
KINKED = [*named("Abs sign floor ceiling"), sp.Min(x, 1 - x, x**2), sp.Max(x, 1 - x, x**2)]
# mpmath is slow on these, so they get fewer samples.
SLOW = (sp.zeta, sp.erfinv, sp.erfcinv, sp.polylog, sp.betainc, sp.uppergamma, sp.expint, sp.polygamma, sp.besselk)


def window(expr):
    """Past the edges of most domains. mpmath continues these few functions only slowly, or not at all."""
    return (0, 1) if expr.has(sp.erfinv, sp.erfcinv, sp.betainc) else (-4, 4)


def rational(end):
    return Rational(end.numerator, end.denominator)


def test_every_function_with_a_ball_is_sampled():
    assert set(functions_where(lambda record: record.ball)) - {GaussianTail} <= {
        type(node) for expr in ANALYTIC + KINKED for node in sp.preorder_traversal(expr)
    }


@pytest.mark.parametrize("expr", ANALYTIC + KINKED, ids=str)
def test_balls_and_intervals_hold_every_real_value(expr):
    rng = random.Random(str(expr))
    for low, high in intervals(rng, *window(expr), 4 if expr.has(*SLOW) else 20):
        with ctx.workprec(rng.choice((12, 53))):
            found, span = enclose(expr, {x: ball(low, high)}), bounds(expr, x, rational(low), rational(high))
            exact = {point: enclose(expr, {x: ball(point)}) for point in points(rng, low, high, 1)}
        for point, own in exact.items():
            if (expected := real_value(expr, {x: point})) is not None:
                assert holds(own, expected), point
                assert holds(found, expected), (low, high, point)
                assert lies_in(span, expected), (low, high, point)
                assert span.sign() in (None, mpmath.sign(expected)), (low, high, point)
    with ctx.workprec(53):
        assert enclose(expr, {x: ball(Fraction(5, 16))}).rad() < 2**-30


@pytest.mark.parametrize("power", [-3, -2, 2, 3, 4, 5])
def test_integer_powers_around_zero(power):
    for low, high in ((-1, 1), (-2, 1), (-1, 2), (-2, 0), (0, 2)):
        spans = {x: Span(arb(low), arb(high)), k: Span(arb(power), arb(power))}
        for expected in (Fraction(end, 2) ** power for end in range(2 * low, 2 * high + 1) if end):
            for expr in (x**power, x**k):
                assert holds(enclose(expr, {x: ball(low, high), k: ball(power)}), expected)
                assert lies_in(span_over(expr, spans), number(expected))


def test_powers_with_a_wide_exponent():
    for low, high in ((0, Fraction(1, 2)), (-2, 1), (Fraction(1, 2), 2)):
        for first, last in ((0, 0), (0, 2), (1, 3), (-1, 1)):
            found = enclose(x**k, {x: ball(low, high), k: ball(first, last)})
            span = span_over(x**k, {x: Span(ball(low), ball(high)), k: Span(arb(first), arb(last))})
            for base, power in (
                (Fraction(b), p)
                for b in (low, low + Fraction(high - low) / 2**100, high)
                for p in range(first, last + 1)
                if b or p >= 0
            ):
                assert holds(found, base**power)
                assert lies_in(span, number(base**power))


@pytest.mark.parametrize(
    "edge", [sp.asin(x), sp.acos(-x), sp.acosh(2 - x), sqrt(1 - x), sp.LambertW(-x / sp.E)], ids=str
)
def test_a_ball_across_the_edge_of_a_domain_is_finite_and_holds_the_part_inside(edge):
    for width in (Fraction(1, 2), Fraction(1, 2**20)):
        found = enclose(edge, {x: ball(1 - width, 1 + width)})
        assert found.is_finite()
        assert all(holds(found, real_value(edge, {x: 1 - width / share})) for share in (1, 2, 2**100))


def random_formula(rng, leaves, depth):
    if not depth:
        return rng.choice((*leaves, *leaves, Rational(rng.randint(-6, 6) or 1, 3)))
    first, second = (random_formula(rng, leaves, rng.randrange(depth)) for _ in range(2))
    outer = rng.choice((exp, log, sqrt, sp.sin, sp.atan, sp.tanh, sp.cosh, sp.erfc, sp.Abs, sp.Si))
    moving = first if first.free_symbols else first + leaves[0]
    return rng.choice(
        (first + second, first * second, outer(moving) - second, moving ** rng.choice((-2, -1, 2, 3)) * second)
    )


def is_real_throughout(expr, at):
    return all(real_value(node.args[0], at) > 0 for node in sp.postorder_traversal(expr) if needs_positive(node))


def needs_positive(node):
    return isinstance(node, log) or (node.is_Pow and not node.exp.is_Integer)


@pytest.mark.parametrize("seed", range(40))
def test_interval_arithmetic_on_boxes_and_tails(seed):
    rng = random.Random(seed)
    expr = random_formula(rng, (x, y), 2) * rng.choice((x, -y, 1)) + random_formula(rng, (y, x), 1)
    for _ in range(12):
        box = {v: sorted(rng.sample((-oo, -3, -1, -HALF, 0, 0.25, 1, 2, oo), 2)) for v in (x, y)}
        with ctx.workprec(rng.choice((8, 53))):
            span = span_over(expr, {v: Span(*(arb(float(end)) for end in ends)) for v, ends in box.items()})
        near = {v: [Fraction(max(-5, min(5, float(end)))) for end in ends] for v, ends in box.items()}
        for _ in range(4):
            at = {v: rng.choice(points(rng, *ends, 1)) for v, ends in near.items()}
            if value(expr, at) is not None and is_real_throughout(expr, at):
                assert lies_in(span, real_value(expr, at)), (expr, box, at)


def test_intervals_round_outwards():
    with ctx.workprec(10):
        for shift in range(1, 40):
            low, high = bounds(x + Rational(shift, 7), x, THIRD, S(1000))
            assert lies_in((low, high), number(THIRD + Rational(shift, 7)))
            assert lies_in((low, high), number(1000 + Rational(shift, 7)))


@pytest.mark.parametrize("expr", [sp.polygamma(0, x), sp.tan(x + 2), sp.gamma(x), 1 / x, sp.coth(x)], ids=str)
def test_a_pole_between_the_ends_is_not_overlooked(expr):
    span = bounds(expr, x, -HALF, HALF)
    assert all(lies_in(span, real_value(expr, {x: Fraction(step, 64)})) for step in range(-31, 32, 2))


def test_bounds_beside_an_end():
    f = (x - 1) * exp(x) + sqrt(sp.Abs(x - 1))
    for other in (-2, 3):
        span = bounds_beside(f, x, S.One, arb(other))
        assert all(lies_in(span, real_value(f, {x: point})) for point in (1, other, Fraction(other + 1, 2)))


@pytest.mark.parametrize("expr", [f for f in ANALYTIC if not f.has(sp.zeta, sp.polylog, sp.beta, sp.binomial)], ids=str)
def test_taylor_coefficients_hold_at_every_point_of_the_ball(expr):
    for low, high in ((Fraction(5, 16), Fraction(5, 16)), (Fraction(5, 16), Fraction(3, 8))):
        with ctx.workprec(53):
            found = taylor(expr, x, ball(low, high), 4)
        assert low < high or all(term.rad() < 2**-20 for term in found)
        with mpmath.workprec(64):
            expected = mpmath.taylor(function(expr, x), number(high), 3, chop=False)
        assert all(holds(term + arb(0, 2**-55), own) for term, own in zip(found, expected, strict=True))


@pytest.mark.parametrize(
    "expr", [1 / x, 1 / sp.sin(x), sqrt(x), x * log(x), x**2 / sqrt(x + x**2) ** 3, sp.asin(1 - x)], ids=str
)
def test_no_slope_is_claimed_at_a_singular_point(expr):
    for point in (ball(0), ball(0, Fraction(1, 4)), ball(-Fraction(1, 4), Fraction(1, 2))):
        assert not taylor(expr, x, point, 2)[1].is_finite()


def on_the_box(expr, real, imaginary):
    return Evaluator(expr, [x], {}, analytic=True)(acb(ball(*real), ball(*imaginary)))


@pytest.mark.parametrize(
    "expr", [f for f in ANALYTIC if not f.has(sp.erfinv, sp.erfcinv, sp.atan2, sp.Ei, LOWER_BRANCH)], ids=str
)
def test_complex_boxes_hold_every_value(expr):
    rng = random.Random(str(expr))
    for real in intervals(rng, *window(expr), 3 if expr.has(*SLOW) else 12):
        middle, reach = Fraction(rng.choice((0, 0, rng.randint(-8, 8))), 4), (real[1] - real[0]) / 2
        found = on_the_box(expr, real, (middle - reach, middle + reach))
        for corner in (mpmath.mpc(number(a), number(middle + b)) for a, b in zip(real, (-reach, reach), strict=True)):
            assert not found.is_finite() or holds(found, value(expr, {x: corner})), (real, corner)


@pytest.mark.parametrize(
    ("inverse", "forward", "points"),
    [(sp.erfinv(x), sp.erf(y), (-0.875, 0, 0.25, 0.96875)), (LOWER_BRANCH, -3 * y * exp(y), (0.125, 0.5, 1))],
    ids=str,
)
def test_complex_boxes_continue_a_real_inverse_to_both_sides(inverse, forward, points):
    reach = Fraction(1, 512)
    for point in map(Fraction, points):
        found = on_the_box(inverse, (point - reach, point + reach), (-reach, reach))
        assert found.is_finite()
        for corner in (mpmath.mpc(float(point + a), float(b)) for a in (-reach, reach) for b in (-reach, reach)):
            start = mpmath.mpc(real_value(inverse, {x: point}))
            assert holds(
                found, mpmath.findroot(lambda w, z=corner: function(forward, y)(w) - z, start, solver="newton")
            )


# A pole, a branch point or a point of a cut.
SINGULAR = [
    *((f, -2) for f in (log(x), sqrt(x), x**x, sp.Ci(x), sp.LambertW(x), sp.acosh(x), sp.besselk(THIRD, x))),
    *((f, -HALF) for f in (sp.loggamma(x), sp.uppergamma(THIRD, x), sp.lowergamma(THIRD, x), sp.LambertW(x))),
    *((f, 0) for f in (1 / x, x**-2, sp.Abs(x), sp.Ei(x), sp.gamma(x), sp.acot(x), sp.sign(x), sp.floor(x))),
    *((f, 0) for f in (sp.sin(1 / x), sp.cos(sqrt(x) * log(x)), sp.atan(1 / x), sp.erf(1 / x), sp.tanh(log(x)))),
    *((f, way * 2) for f in (sp.asin(x), sp.acos(x), sp.atanh(x)) for way in (-1, 1)),
    *((f, way * 2 * sp.I) for f in (sp.atan(x), sp.asinh(x)) for way in (-1, 1)),
    (sp.tan(x), sp.pi / 2),
    (sp.tanh(x), sp.I * sp.pi / 2),
    *((sp.erfinv(x), point) for point in (-1, 1, 2)),
    *((LOWER_BRANCH, point) for point in (-1, 0, 2)),
    (sp.expint(THIRD, x), -2),
    (sp.zeta(x), 1),
    (sp.betainc(3 * HALF, THIRD, 0, x), 2),
]


@pytest.mark.parametrize(("expr", "point"), SINGULAR, ids=str)
def test_a_box_is_not_finite_where_the_function_is_not_analytic(expr, point):
    centre = complex(point)
    for reach in (2**-20, 2**-4):
        sides = ((Fraction(part - reach), Fraction(part + 2 * reach)) for part in (centre.real, centre.imag))
        assert not on_the_box(expr, *sides).is_finite()


@pytest.mark.parametrize("expr", [sp.Abs(x), sp.Ei(x), sp.atan(x), sp.asinh(x), sp.tanh(x), sp.acot(x)], ids=str)
def test_a_box_continues_the_real_function_on_each_side(expr):
    for point in (Fraction(n, 4) for n in (-12, -2, 2, 12)):
        found = on_the_box(expr, (point, point + Fraction(1, 64)), (-Fraction(1, 64), Fraction(1, 64)))
        assert found.is_finite()
        assert holds(found, value(expr, {x: point}))
