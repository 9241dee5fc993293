import random

import pytest
from sympy import Rational as R
from sympy import S, atan, cos, erf, exp, log, oo, pi, sin, sqrt, symbols, tanh

from marginsym.cells import explore, root_cell
from marginsym.probability.space.regions.positivity import box_of, find_negative, find_point

x, y, z = symbols("x y z")
HALF = S.Half
SQUARE = [1 + x, 1 - x, 1 + y, 1 - y]
UNIT = [x, 1 - x, y, 1 - y]
CUBE = [*SQUARE, 1 + z, 1 - z]
DISC = [1 - x**2 - y**2]
BALL = [1 - x**2 - y**2 - z**2]
TRIANGLE = [x, y, 1 - x - y]

PROBABILITIES = [
    (HALF + (x + y) / 4, SQUARE),
    ((1 + x * y * z) / 2, CUBE),
    (HALF + (y - x**2) ** 3 / 16, SQUARE),
    (HALF + (3 + x) * (x**2 + y**2 - 1) ** 3 / 4000, [2 + x, 2 - x, 2 + y, 2 - y]),
    (HALF + x * y, DISC),
    (HALF + (x + y) / (2 * sqrt(2)), DISC),
    (x**2 + y**2 + z**2, BALL),
    (HALF + 3 * sqrt(3) * x * y * z / 2, BALL),
    (4 * x * y, TRIANGLE),
    (27 * x * y * (1 - x - y), TRIANGLE),
    (x / (x + y), UNIT),
    (sqrt(x**2 + y**2), DISC),
    (sqrt(x * y), UNIT),
    ((x ** R(1, 3) + y ** R(3, 2)) / 2, UNIT),
    (1 / (1 + exp(1 - x**2 - 4 * y**2)), []),
    (exp(x * y) / (1 + exp(x * y)), []),
    (exp(x) / (exp(x) + 2 * exp(y**2)), []),
    ((1 + tanh(x * y - z)) / 2, []),
    ((1 + erf(x - y**3)) / 2, []),
    (HALF + atan(x * y) / pi, []),
    (HALF + x * y / (1 + x**2 + y**2), []),
    (HALF + x / (2 * sqrt(1 + x**2 + y**2)), []),
    (HALF + x * y * exp(-(x**2) - y**2), []),
    (1 - exp(-x * y), [x, y]),
    ((1 + sin(pi * x) * cos(pi * y)) / 2, SQUARE),
    ((3 + sin(3 * x) + 2 * cos(x * y)) / 6, SQUARE),
    (HALF + (y - sin(pi * x)) / 4, SQUARE),
    (x * exp(y - 1), UNIT),
    (log(1 + x + y) / log(3), UNIT),
    (sin(pi * x * y), UNIT),
    ((x - y) ** 2 * exp(-x * y), UNIT),
    (HALF + (x**4 + y**4 - HALF), [1 - x**4 - y**4]),
]


@pytest.mark.parametrize(("eta", "constraints"), PROBABILITIES, ids=str)
def test_a_range_that_touches_its_ends_is_proved(eta, constraints):
    assert find_negative(eta, [x, y, z], constraints) is None
    assert find_negative(1 - eta, [x, y, z], constraints) is None


@pytest.mark.parametrize(
    ("expr", "constraints"),
    [
        (HALF - (x + y) / 3, SQUARE),
        (2 - R(1, 10**9) - x - y, SQUARE),
        (R(499, 1000) - x * y, DISC),
        ((x - R(1, 3)) ** 2 + (y - R(1, 7)) ** 2 - R(1, 10**8), SQUARE),
        (1000 - x - y, []),
        (R(18, 100) - x * y * exp(-(x**2) - y**2), []),
        ((x - y) ** 2 * (x - R(9, 10)), UNIT),
        (1 / x + 3 + y, [1 - x**2, x**2, y, 1 - y]),
        (R(99, 100) - sin(3 * x) * cos(y), SQUARE),
        (R(-1, 2) + 0 * x, DISC),
        (1 - x ** R(3, 2) - y, [x, 1 - x**2 - y**2]),
    ],
    ids=str,
)
def test_a_witness_is_exact_and_inside(expr, constraints):
    point = find_negative(expr, [x, y], constraints)
    assert list(point) == [x, y]
    assert expr.subs(point) < 0
    assert all(g.subs(point) > 0 for g in constraints)


def test_random_polynomials_agree_with_a_scan():
    rng = random.Random(3)
    grid = [(a / 20, b / 20) for a in range(-20, 21) for b in range(-20, 21)]
    for _ in range(12):
        terms = [(rng.randint(-3, 3), rng.randint(0, 3), rng.randint(0, 2)) for _ in range(4)]
        least = min(sum(c * a**i * b**j for c, i, j in terms) for a, b in grid)
        expr = sum(c * x**i * y**j for c, i, j in terms) - R(round(least * 1000), 1000)
        assert find_negative(expr + R(1, 5), [x, y], SQUARE) is None
        assert find_negative(expr - R(1, 100), [x, y], SQUARE) is not None


def test_boxes_and_points():
    assert box_of([x, y], [x - 1, 3 - x, y]) == {x: (1, 3), y: (0, oo)}
    assert box_of([x, y], [x - 1, -x]) is None
    assert all(-2 <= low < high <= 2 for low, high in box_of([x, y], [1 - x**2 - x * y - y**2]).values())
    assert find_point([x, y], [*DISC, x + y - sqrt(2)]) is None
    assert (x + y).subs(find_point([x, y], [*DISC, x + y - R(7, 5)])) > R(7, 5)


def test_a_parameter_is_split_at_its_true_bound():
    a = symbols("a", positive=True)
    outcomes = explore(root_cell([a]), lambda cell: find_negative(cell.apply(HALF - a * (x**2 + y)), [x, y], SQUARE))
    assert [cell.sign(a - R(1, 4)) for cell, point in outcomes if point is None] == [-1, 0]
