"""Roots and inverses lie in their balls, no zero is lost or made up, and no sign is claimed of what is 0."""

import random
from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest
import sympy as sp
from flint import acb, arb, ctx
from sampled import BITS, ball, function, holds, lies_in, number, value
from sympy import LambertW, Rational, S, atan, cos, exp, log, oo, pi, sin, sqrt

from marginsym.exact.balls.enclose import enclose, enclosed_sign
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.integrals.enclosures.evaluator import Evaluator
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, floor_of, sign
from marginsym.exact.solving.dominance import zero_free_cut
from marginsym.exact.solving.roots import zeros
from marginsym.exact.solving.witness import negative_parts

x, t = sp.symbols("x t")
HALF, THIRD, TINY = S.Half, Rational(1, 3), Rational(1, 10**70)
# 1 in disguise. Its balls are never exact, and lose bits to the cancellation.
ONE = (sqrt(2) + 1) * (sqrt(2) - 1)

# A monotone function, its interval, its limits at the ends, and its inverse from paper.
BRANCHES = [
    (exp(x), -oo, oo, S.Zero, oo, log(t)),
    (x**3, S.Zero, oo, S.Zero, oo, t**THIRD),
    (x * exp(x), -S.One, oo, -exp(-1), oo, LambertW(t)),
    (1 / x, S.Zero, oo, oo, S.Zero, 1 / t),
    (3 * cos(x), S.Zero, pi, S(3), S(-3), sp.acos(t / 3)),
    (x**2 + x, -oo, -HALF, oo, -HALF / 2, -HALF - sqrt(t + HALF / 2)),
    (sp.expand((x + 1000) ** 2) - 10**6 - 2000 * x * ONE, S.Zero, oo, S.Zero, oo, sqrt(t)),
]


def inverse(branch):
    f, low, high, start, stop, _ = branch
    return Inverse(f, x, low, high, t, start, stop)


@pytest.mark.parametrize("branch", BRANCHES, ids=lambda branch: str(branch[-1]))
def test_an_inverse_holds_the_solution_for_every_level_in_the_ball(branch):
    rng = random.Random(0)
    for _ in range(12):
        low = Fraction(rng.randint(1, 120), 64)
        high = low + rng.choice((0, 0, Fraction(1, 2**40), Fraction(1, 2**6), 1))
        with ctx.workprec(rng.choice((24, 53, 100))):
            found = enclose(inverse(branch), {t: ball(low, high)})
            span = bounds(inverse(branch), t, *(Rational(end.numerator, end.denominator) for end in (low, high)))
        for expected in (value(branch[-1], {t: level}).real for level in (low, high)):
            assert holds(found, expected)
            assert lies_in(span, expected)
    with ctx.workprec(100):
        assert enclose(inverse(branch), {t: arb(1)}).rad() < 2**-60


def test_an_inverse_at_the_ends_of_its_range():
    node = Inverse(x**3, x, THIRD, 4 * THIRD, t, THIRD**3, (4 * THIRD) ** 3)
    for bits in range(8, 40):
        with ctx.workprec(bits):
            for level, expected in (
                (S(-1), THIRD),
                (S(9), 4 * THIRD),
                *(((e + d) ** 3, e + d) for e, d in ((THIRD, TINY), (4 * THIRD, -TINY))),
            ):
                assert holds(enclose(node, {t: enclose(level)}), expected)
    # With a slope that may be 0, neither end is known to be the higher one.
    flat = Inverse(t * x, x, S.Zero, S.One, Rational(1, 8), S.Zero, t)
    assert holds(enclose(flat, {t: ball(0, 1)}), HALF)


@pytest.mark.parametrize("branch", BRANCHES[:6], ids=lambda branch: str(branch[-1]))
def test_a_box_around_an_inverse_holds_its_continuation(branch):
    continued, finite = Evaluator(inverse(branch), [t], {}, analytic=True), 0
    for centre in (0.25, 1, 2.5):
        for reach in (2.0**-power for power in (-1, 0, 1, 2, 3, 4, 5, 6, 10)):
            found = continued(acb(arb(centre, reach), arb(0, reach)))
            finite += found.is_finite()
            for corner in (mpmath.mpc(centre + a * reach, b * reach) for a in (-1, 0, 1) for b in (-1, 0, 1)):
                expected = value(branch[-1], {t: corner})
                assert not found.is_finite() or (expected is not None and holds(found, expected)), (centre, reach)
    assert finite


def test_an_inverse_is_not_analytic_at_a_turn_or_where_it_comes_to_rest():
    # Far from the real solution, x + x**7 = t has branch points, at |t| = 0.62.
    for node, centre, reach in (
        (Inverse(x + x**7, x, -oo, oo, t, -oo, oo), 0, 0.7),
        (Inverse(2 * x, x, S.Zero, S.One, t, S.Zero, S(2)), 1.99, 0.02),
    ):
        assert not Evaluator(node, [t], {}, analytic=True)(acb(arb(centre, reach), arb(0, reach))).is_finite()


def test_a_root_stays_in_its_ball_at_any_precision_in_any_order():
    for f, low, high in ((cos(x) - x, 0, 1), (x**5 - x - 1, 1, 2), (exp(x) - 3 * x * ONE, 1, 2)):
        root = Root(f, x, S(low), S(high))
        with mpmath.workprec(BITS):
            expected = mpmath.findroot(function(f, x), (low, high), solver="anderson")
        for bits in (8, 100, 20, 53, 100):
            with ctx.workprec(bits):
                assert holds(enclose(root), expected)
        assert holds(arb(str(sp.N(root, 40))) + arb(0, 1e-39), expected)


def test_a_root_with_a_parameter_follows_it():
    root = Root(x**2 - t, x, S.One, S(3))
    for low, high in ((2, 2), (3, 3), (2, 8), (1, 4)):
        assert all(holds(enclose(root, {t: ball(low, high)}), sqrt(level)) for level in (low, high))


def test_the_digits_of_a_root_survive_cancellation():
    node = Inverse(exp(x) + 10**12 * (ONE - 1), x, -oo, oo, S(3), S.Zero, oo)
    assert holds(arb(str(sp.N(node, 15))) + arb(0, 1e-14), log(3))


def assert_zeros(f, low, high, expected):
    found = zeros(f, x, S(low), S(high))
    assert [float(sp.N(point, 20)) for point in found] == pytest.approx(sorted(map(float, expected)), rel=1e-12)
    for root in (point for point in found if isinstance(point, Root)):
        # A bracket that is printed must single out its root.
        assert sum(float(root.low) <= point <= float(root.high) for point in expected) == 1


@pytest.mark.parametrize("seed", range(20))
def test_the_zeros_of_a_polynomial(seed):
    rng = random.Random(seed)
    # Shifted a little, a product of close factors is irreducible, and keeps most of its zeros.
    centres = [Rational(rng.randint(-40, 40), rng.choice((1, 16, 16))) for _ in range(rng.randint(3, 6))]
    f = sp.expand(sp.prod(x - centre for centre in centres)) + Rational(rng.choice((-1, 1)), 1009)
    roots = mpmath.polyroots([number(c) for c in sp.Poly(f).all_coeffs()], maxsteps=200, extraprec=200)
    assert_zeros(f, -oo, oo, [root.real for root in roots if not root.imag])


def test_a_zero_near_the_bound_on_all_zeros():
    f = x**5 - 7 * x**4 - 63 * x**3 - 511 * x**2 - 4095 * x - 32767
    assert_zeros(f, -oo, oo, [mpmath.findroot(function(f, x), 15)])


def changes_of_sign(f, low, high, count=600):
    """The simple zeros, from a grid."""
    rough, grid = sp.lambdify(x, f, "math"), [low + (high - low) * (n + 0.37) / count for n in range(count)]
    pairs = ((a, b) for a, b in pairwise(grid) if rough(a) * rough(b) < 0)
    return [mpmath.findroot(function(f, x), pair, solver="anderson", verify=False) for pair in pairs]


@pytest.mark.parametrize("seed", range(16))
def test_the_zeros_of_waves_against_curves(seed):
    rng = random.Random(seed)
    curve = rng.choice((exp(-x), x / 3, atan(x) / 2, x**2 / 8, log(x + 4) / 3)) - Rational(rng.randint(1, 5), 7)
    f = rng.choice((sin, cos))(rng.randint(1, 6) * x) + curve
    assert_zeros(f, -3, 3, changes_of_sign(f, -3, 3))


@pytest.mark.parametrize(
    ("f", "low", "high", "window"),
    [
        # The first terms of the series at the middle say nothing of these.
        (x**8 * exp(x) - HALF + x / 100, -1, 1, (-1, 1)),
        (exp(x) * x**7 - x / 3 + Rational(1, 50), -1, 1, (-1, 1)),
        (exp(x / 9) - 1 - x / 9 + x**3 - x / 2 + Rational(1, 20), Rational(-3, 4), Rational(3, 4), (-0.75, 0.75)),
        # Singular ends, and tails.
        (x * log(x) + exp(x) / 5, 0, 2, (0, 2)),
        (sqrt(x) + cos(x) / 10 - x - Rational(1, 4), 0, 4, (0, 4)),
        (exp(x) - x**4 - 2, -oo, oo, (-20, 20)),
        (x * exp(-x / 9) * sin(x) + 3, 0, oo, (0, 60)),
        (x**2 * exp(-x / 40) * sin(x / 10) / 400 + 1, 0, oo, (0, 600)),
        (x - 90 + 5 * sin(x / 2), 0, oo, (0, 120)),
        (x * log(x) - 400 * log(x) + x / 7 - 1, 0, oo, (0, 500)),
        # Squaring brings in false zeros, and an angle that turns reaches further than its ends do.
        (sqrt(x + 3) - sqrt(2 - x) + x / 2 - 1, -3, 2, (-3, 2)),
        (sin(30 - 30 * x**2) - THIRD, -1, 1, (-1, 1)),
    ],
    ids=str,
)
def test_zeros_that_a_careless_bound_would_lose(f, low, high, window):
    assert_zeros(f, low, high, changes_of_sign(f, *window))


@pytest.mark.parametrize("f", [1 + x**2 * exp(-x / 40) * sin(x / 10) / 400, log(log(x)) + sin(x) / 100], ids=str)
def test_a_tail_is_called_clear_only_past_the_last_zero(f):
    start = 3 * HALF
    cut = zero_free_cut(f, x, oo, -1, start, lambda simpler: zeros(simpler, x, start, oo))
    assert float(cut) > max(changes_of_sign(f, 1.5, 600))


def test_a_double_zero_and_its_near_misses():
    f = exp(x) - 1 - x + x**4
    assert zeros(f, x, -S.One, S.One) == [0]
    assert zeros(f + Rational(1, 10**30), x, -S.One, S.One) == []
    assert len(zeros(f - Rational(1, 10**30), x, -S.One, S.One)) == 2


def test_a_zero_beside_a_simple_number_or_a_mirror_image_is_not_taken_for_it():
    [near] = zeros(exp(x - 1) + x - 2 - TINY, x, S.Zero, S(2))
    assert compare(near, S.One) == 1
    left, right = zeros(cos(x) - x**2 + TINY * x, x, -S.One, S.One)
    assert sign(left + right) == 1


def test_negative_parts_are_found_where_bounds_allow_both_signs():
    assert negative_parts(exp(x) - 2, x, S.Zero, S.One) == [(0, log(2))]


ZEROS = [
    ONE - 1,
    sqrt(2) + sqrt(3) - sqrt(5 + 2 * sqrt(6)),
    cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) - HALF,
    4 * atan(Rational(1, 5)) - atan(Rational(1, 239)) - pi / 4,
    log(1 + sqrt(2)) + log(sqrt(2) - 1),
]


@pytest.mark.parametrize("zero", ZEROS, ids=str)
def test_signs_at_and_beside_a_hidden_zero(zero):
    assert enclosed_sign(zero) in (None, 0)
    for way in (-1, 0, 1):
        assert sign(zero + way * TINY) == compare(zero + THIRD + way * TINY, THIRD) == way
        assert sign(exp(zero + way * TINY) - 1) == way
        assert floor_of(zero + way * TINY + 5) == 5 - (way < 0)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        # The sum of the two powers is an integer, and the second is tiny.
        ((1 + sqrt(2)) ** 400 - sp.expand((1 + sqrt(2)) ** 400 + (1 - sqrt(2)) ** 400), -1),
        # A fourth difference of the cube root, whose fourth derivative is negative.
        (sum(c * (10**20 + S(n)) ** THIRD for n, c in enumerate((1, -4, 6, -4, 1), 1)), -1),
        (pi * (ONE - 1) + sp.E * (sqrt(10**140 + 1) - 10**70), 1),
        (log(1 - exp(-(10**8))), -1),
    ],
    ids=range(4),
)
def test_a_tiny_number_is_not_called_zero(expr, expected):
    assert sign(expr) == expected


@pytest.mark.parametrize(
    "expr",
    [
        atan(2) + atan(3) + pi / 4,
        sp.expand((2 ** Rational(1, 1000) - 1) ** 8),
        ZEROS[2] + cos(3 * pi / 7) ** 900,
        pi * ZEROS[2] + sp.E * sqrt(2),
    ],
    ids=["a whole turn", "a high degree", "a high power", "one coefficient"],
)
def test_no_identity_is_proved_of_what_is_not_zero(expr):
    assert not vanishes(expr)
