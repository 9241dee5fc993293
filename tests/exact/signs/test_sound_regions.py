"""What is proved on a whole region, of parameters or of features, is true at sampled points of it."""

import itertools
import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import ctx, fmpq_mpoly_ctx
from sampled import holds, real_value, value
from sympy import LambertW, Rational, S, acos, atan, cos, erfc, exp, log, oo, pi, sin, sqrt

from marginsym.cells import explore, root_cell
from marginsym.cells.proofs.polynomial import satisfiable
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.signs.sign import sign
from marginsym.probability.space.regions.improper import improper_integral
from marginsym.probability.space.regions.positivity import box_of, find_negative, is_empty
from marginsym.probability.space.regions.zeros import common_zeros

u, v, x, y = sp.symbols("u v x y")
a, b = sp.symbols("a b", positive=True)
w = sp.Symbol("w", nonnegative=True)
n, k = sp.symbols("n k", integer=True)
HALF = S.Half
VALUES = sorted({way * Rational(size) for size in ("0", "1/4", "1/2", "1", "3/2", "2", "3") for way in (-1, 1)})


def between(symbol, low, high):
    return (symbol >= low) & (symbol <= high)


def true_sign(expr, point):
    found = real_value(expr, point)
    return None if found is None else 0 if abs(found) < 1e-40 else int(mpmath.sign(found))


def grid(symbols, condition):
    def allowed(symbol):
        return [r for r in VALUES if not sp.failing_assumptions(r, **symbol.assumptions0)]

    everywhere = (dict(zip(symbols, at, strict=True)) for at in itertools.product(*map(allowed, symbols)))
    return [point for point in everywhere if condition.xreplace(point)]


def assert_signs_are_possible(expr, condition):
    """The signs that are left possible on each cell, before any split, include those at its points."""
    symbols = sorted(expr.free_symbols | condition.free_symbols, key=str)
    possible = set().union(*(cell.find(expr).signs for cell in root_cell(symbols, condition)))
    taken = {true_sign(expr, point) for point in grid(symbols, condition)} - {None}
    assert taken
    assert taken <= possible


@pytest.mark.parametrize(
    ("expr", "condition"),
    [
        # Powers of a base that may be 0 or negative, and functions that are positive only on positive numbers.
        (w**k, between(k, 0, 3)),
        (u**k + HALF, between(u, -1, 1) & between(k, 1, 3)),
        (u**k + v, between(u, -1, 1) & between(k, 1, 3) & between(v, HALF / 2, HALF)),
        (sp.gamma(u), between(u, -3 * HALF / 2, -HALF / 2)),
        # Jumps.
        (sp.floor(u) - u, S.true),
        (sp.floor(u) - u - w, S.true),
        (sp.ceiling(u) - u + w, S.true),
        (sp.sign(w) - HALF, S.true),
        # Undoing a function: its direction, its range, and the signs of the two sides.
        (erfc(u) - erfc(v), u > v),
        (acos(u) - acos(v), (u > v) & (u <= 1) & (v >= -1)),
        (-sqrt(a) + b**2, a > b**4),
        (u**2 - a * sqrt(b), (u**4 < a**2 * b)),
        (atan(a**3) - 2, S.true),
        (sp.tanh(u**3) - v**2, v > 1),
        (LambertW(-a / 9, -1) + 3 + w**2, (a < 1) & (w < HALF / 2)),
        (LambertW(-a / 9, -1) + 3, a < 1),
        (a**b - 2**b, a < 2),
        (2**b - a**b, a < 2),
        (exp(a) - b**a, b < 2),
        # Calculus: zeros that only touch, closed ends, and slopes.
        (exp(u) - 1 - u, S.true),
        (exp(w) - 1 + sin(w) / 2, w <= 1),
        (cos(w) - 1 - w**3, w <= 1),
        (exp(u * a) - 1 - u * a / 2, between(u, -HALF, 0) & (a <= 1)),
        (atan(u * a) - u * a, u < 0),
        (sin(u * a) + u * a, between(u, -1, 0) & (a <= 1)),
        # Functions as bounded variables, and integers.
        (sin(u) + v, between(u, 0, 2) & between(v, -1, -HALF / 2)),
        (cos(u) + v, between(u, 0, 3) & between(v, 0, HALF)),
        (n + k - 3, (n - k > 0) & (k > 0)),
        (2 * n - 2 * k - 3, 2 * n - 2 * k > 1),
    ],
    ids=str,
)
def test_no_sign_that_is_taken_is_ruled_out(expr, condition):
    assert_signs_are_possible(expr, condition)


# The solution of x + x**3 = u in [0, 1], which rests at an end for u outside [0, 2].
SOLUTION = Inverse(x + x**3, x, S.Zero, S.One, u, S.Zero, S(2))


@pytest.mark.parametrize("f", [x, x - 1, x - HALF, x + x**3 - u, exp(x) - 2 * x - Rational(4, 5)], ids=str)
def test_signs_at_an_implicit_solution(f):
    outcomes = explore(root_cell([u]), lambda _: sign(f.xreplace({x: SOLUTION})))
    for level in VALUES:
        with mpmath.workprec(200):
            solution = min(1, max(0, mpmath.findroot(lambda s, at=float(level): s + s**3 - at, 0.5)))
        for cell, found in outcomes:
            if all(sign(fact.xreplace({u: level})) in signs for fact, signs in cell.history):
                assert found == true_sign(f, {x: solution, u: level}), level


def test_polynomial_systems_with_thin_solutions_are_not_called_empty():
    p, q, r = fmpq_mpoly_ctx.get(("g", 3), "lex").gens()
    for system in (
        # Each has the solution that is named, and few others.
        [(p * q - 1, POSITIVE), (p, NEGATIVE)],  # (-1, -2)
        [(p * q**2 - 1, POSITIVE), (q, NEGATIVE)],  # (2, -1)
        [(p * q - 1, ZERO), (p, NEGATIVE), (q, NEGATIVE)],  # (-1, -1)
        [(p * q - r, ZERO), (p**2 + q**2 + r**2, ZERO)],  # the origin
        [(p * (q**2 - 2) + q**2 * r - 2 * r, ZERO), (p + r, POSITIVE)],  # (1, sqrt(2), 0)
        [(p * q + r**2, ZERO), (-(q**2), NONNEGATIVE), (p - 1, POSITIVE)],  # (2, 0, 0)
        [(p**2 - q**2 * (q - 1), ZERO), (2 * q - 1, NEGATIVE)],  # the origin
        [(p**2 + q**2 - 2, ZERO), (p**2 * q**2 + p**2 - q**4 - 1, ZERO), (p, NONNEGATIVE)],  # (1, 1)
        [((p - 5) * q - 1, POSITIVE), (q, POSITIVE)],  # (6, 2)
        [((p - 5) * (q - 5) - 1, POSITIVE), (p + q - 10, POSITIVE)],  # (7, 7)
    ):
        assert satisfiable(system) is not False, system


def test_a_fact_about_a_quotient_with_a_negative_divisor():
    assert -1 in ParameterRegion((u, v), facts={u / v - 1: POSITIVE, v: NEGATIVE}).signs(u - v)


def test_what_is_too_hard_to_decide_is_not_ruled_out():
    # Both equations hold at (1, 1), where the expression is positive.
    assert_signs_are_possible(u + v, sp.Eq(u**2 + v**2, 2) & sp.Eq(u**2 * v**2 + u**2 - v**4, 1))


def random_box(rng):
    return {symbol: sorted(rng.sample(VALUES, 2)) for symbol in (x, y)}


def sides(box):
    return [side for symbol, (low, high) in box.items() for side in (symbol - low, high - symbol)]


@pytest.mark.parametrize("seed", range(30))
def test_a_function_that_dips_below_zero_is_never_proved_nonnegative(seed):
    rng = random.Random(seed)
    shapes = (x, y, x * y, x**2, y**3, sin(2 * x), exp(-y) * x, cos(x + y), atan(y), x**2 * y)
    f, box = sum(rng.choice((-2, -1, 1, 2)) * shape for shape in rng.sample(shapes, 3)), random_box(rng)
    rough = sp.lambdify((x, y), f, "math")
    steps = [[float(low + (high - low) * Rational(step, 16)) for step in range(17)] for low, high in box.values()]
    values = [rough(*point) for point in itertools.product(*steps)]
    # The level is a little above the least sampled value.
    level = Rational(Fraction(min(values) + (max(values) - min(values)) / 200).limit_denominator(10**6))
    point = find_negative(f - level, [x, y], sides(box))
    assert point is not None
    assert value(f - level, point) < 0
    assert all(low <= point[symbol] <= high for symbol, (low, high) in box.items())


@pytest.mark.parametrize(
    ("f", "constraints"),
    [
        (Rational(2, 5) - x * exp(-(x**2) - y**2), [x, y]),
        (Rational(1, 20) - x**2 * exp(-x) * y * exp(-y) / 3, [x, y]),
        ((x - 3) ** 3 * (y + 1), [x, 4 - x, y, 1 - y]),
        (-((x - y) ** 2), [x, 1 - x, y - 2, 3 - y]),
        (3 - x, [16 - x**2 - y**2]),
    ],
    ids=str,
)
def test_negative_values_far_out_or_beside_a_plain_factor(f, constraints):
    point = find_negative(f, [x, y], constraints)
    assert value(f, point) < 0 < min(value(constraint, point) for constraint in constraints)


def test_the_box_of_a_region_holds_it():
    for radius in (HALF, 3, 5):
        for low, high in box_of([x, y], [radius**2 - x**2 - y**2]).values():
            assert low <= -radius < radius <= high


def test_zeros_on_the_edge_of_a_closed_box_count():
    box = {x: (S.Zero, S.One), y: (S.Zero, S.One)}
    for f in (x + y, x**2 + y, (x - 1) ** 2 + x * y + (y - y**2) ** 2 + y, x**2 - x * y + y**2):
        assert not is_empty([(f, ZERO)], box)
        assert not is_empty([(-f, NONNEGATIVE)], box)
    assert {x: 1, y: 0} in common_zeros([x**2 - 1, y * (y - 2)], box)


@pytest.mark.parametrize(
    ("f", "across", "along", "expected"),
    [
        (exp(-(x**2) - y**2 + x * y), (-oo, oo), (-oo, oo), 2 * pi / sqrt(3)),
        (exp(-x - 1000 * y**2), (S.Zero, oo), (-S.One, S.One), sqrt(pi / 1000) * sp.erf(sqrt(1000))),
        (exp(-x - y) * (1 + x * y), (S.Zero, oo), (S.Zero, oo), S(2)),
        (exp(-x / 3 - x * y / 10), (S.Zero, oo), (S.Zero, S(5)), 10 * log(Rational(5, 2))),
    ],
    ids=str,
)
def test_a_double_integral_over_an_unbounded_region(f, across, along, expected):
    node = improper_integral(f, (y, *along), (x, *across))
    with ctx.workprec(10):
        found = enclose(node)
    assert holds(found, expected)
    assert found.rad() < 1


def test_the_bound_on_the_far_part_of_a_double_integral():
    # Each value is at most the integral over x > reach.
    for f, along, reach, beyond in (
        (exp(-x / 3 - x * y**2 / 10**12), (S(-250), S(250)), 256, 1499 * exp(-S(256) / 3)),
        (exp(-x + 5 * y), (-oo, S.Zero), 6, exp(-6) / 5),
    ):
        assert improper_integral(f, (y, *along), (x, S.Zero, oo)).beyond(reach) > enclose(beyond)


def test_a_double_integral_keeps_the_far_part_that_is_too_large_for_its_precision():
    with ctx.workprec(140):
        found = enclose(improper_integral(exp(-x / 3) * (1 + x * y), (y, S.Zero, S.One), (x, S.Zero, oo)))
    assert holds(found, Fraction(15, 2))
    assert found.is_finite()
