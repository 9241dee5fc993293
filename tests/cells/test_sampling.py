"""Each point lies in exactly one cell, and what was found on that cell is true at the point."""

import itertools
import random

import pytest
from sympy import (
    Abs,
    Eq,
    LambertW,
    Max,
    Min,
    Mod,
    Ne,
    Rational,
    S,
    Symbol,
    atan,
    cos,
    erf,
    erfc,
    exp,
    gamma,
    log,
    pi,
    sin,
    sqrt,
    symbols,
    tanh,
)  # fmt: skip

from marginsym.cells import describe, explore, merge, root_cell
from marginsym.exact.signs.sign import sign

a, b, c, p, mu, sigma, lam = symbols("a b c p mu sigma lam", positive=True)
k, d = symbols("k d", positive=True, integer=True)
theta, u, v = symbols("theta u v")
n, w = Symbol("n", integer=True), Symbol("w", nonnegative=True)
half = S.Half
VALUES = [S(value) for value in (0, 1, 2, 3, 4, half, half / 2, Rational(3, 4), Rational(1, 20), Rational(7, 5), 11)]


def true_sign(expr, point):
    value = expr.xreplace(point)
    value = value if value.is_Rational else (value + 1).evalf(60) - 1
    return 0 if abs(value) < 1e-45 else 1 if value > 0 else -1


def holds(cell, point):
    return all(true_sign(expr, point) in signs for expr, signs in cell.history)


def points(names, count):
    def allowed(x):
        both = {*VALUES, *(-value for value in VALUES)}
        return sorted(r for r in both if all(getattr(r, f"is_{fact}") == t for fact, t in x._assumptions_orig.items()))

    everything = list(itertools.product(*map(allowed, names)))
    return [
        dict(zip(names, at, strict=True)) for at in random.Random(1).sample(everything, min(count, len(everything)))
    ]


def check(exprs, condition=S.true, count=40):
    names = sorted(set().union(*(e.free_symbols for e in (*exprs, condition))), key=str)
    roots = root_cell(names, condition)
    outcomes = explore(roots, lambda cell: tuple(map(sign, exprs)))
    positive = describe([cell for cell, signs in outcomes if signs[-1] > 0], roots)
    code = merge([(cell, S(signs[0] + 3 * signs[-1])) for cell, signs in outcomes])
    for point in points(names, count):
        homes = [(cell, signs) for cell, signs in outcomes if holds(cell, point)]
        assert len(homes) == bool(condition.subs(point)), point
        for cell, signs in homes:
            assert signs == tuple(true_sign(expr, point) for expr in exprs), point
            assert all(true_sign(x - value, point) == 0 for x, value in cell.substitution.items()), point
            assert bool(positive.subs(point)) == (signs[-1] > 0), point
            assert code.subs(point) == signs[0] + 3 * signs[-1], point
    return outcomes


unit = (theta > 0) & (theta < 1)
# The number of cells is the number of sign patterns, counted on paper, where nothing needless is split.
RECORDS = [
    ([theta, theta - 1, theta + 1, theta**2 - 1], S.true, 7),
    ([theta**2 - 2, theta**3 - theta - 1], S.true, 7),
    ([sqrt(theta) - 1], theta >= 0, 3),
    ([sqrt(theta) - sqrt(1 - theta)], unit, 3),
    ([1 - (2 * a) ** (1 / k)], S.true, 3),
    ([half**k - 1], S.true, 1),
    ([half**k - half / 2], S.true, 3),
    ([theta**b - 1], theta > 0, 3),
    ([exp(-lam * c) - half, exp(-lam * c) - half / 2], S.true, 5),
    ([log((1 - p) / p) / mu - mu / 2], p < 1, 3),
    ([log((1 - p) / p) / mu - mu / 2, p - half], p < 1, 5),
    ([log(a / b) / (a - b)], Ne(a, b), 2),
    ([erf(mu / sigma), erf(mu / 9) - 1, erfc(theta / 9)], S.true, 1),
    ([erf(mu / sigma) - half], S.true, 3),
    ([atan(theta) - pi / 4, tanh(theta) - 1], S.true, 3),
    ([gamma(a), gamma(a + b) + 1], S.true, 1),
    ([k - 1, 1 / k - half], S.true, 3),
    ([(-1) ** k + 1, k - 2], S.true, 4),
    ([(-1) ** (k + d) * a + a], S.true, 4),
    ([k - d, k - d - 1], S.true, 4),
    ([2 * n - 1, n**2 - 2], S.true, 4),
    ([a - b, b - c, a - c], S.true, 13),
    ([u**2 + v**2 - 1, u**2 + v**2 - 4], S.true, 5),
    ([u**2 + v**2], S.true, None),
    ([u**2 - 4 * v, u * v - 1, u + v], S.true, None),
    ([a**2 - 2 * a * b + b**2 + c], S.true, 1),
    ([exp(a) - 1 - a, a - log(1 + a)], S.true, 1),
    ([exp(a * b) - 1 - a * b], S.true, 1),
    ([a * log(a) - a + 1], S.true, 3),
    ([cos(theta) - theta], unit, 3),
    ([sin(theta) + 2], S.true, 1),
    ([sin(theta)], S.true, 3),
    ([Abs(theta) - 1], S.true, None),
    ([Min(a, 1) - half, Max(a, b) - 2], S.true, None),
    ([w, w - 1, sqrt(w) - w], S.true, 4),
    ([a**k - b**k, a - b], S.true, 3),
    ([LambertW(a) - 1], S.true, 3),
    ([u - sqrt(1 - v**2)], v**2 <= 1, None),
    ([sqrt(a**2 + b) - a, sqrt(a * b) - (a + b) / 2], S.true, 3),
    ([k - 3, (-1) ** k], Eq(Mod(k, 2), 1), 3),
    ([theta], (theta < -1) | (theta >= 2) | Eq(theta, 0), 3),
    ([u - 1, v], ~((u > 0) & (v > u)), None),
    ([a * b - 1, a - 2, b - half], S.true, 13),
    ([2 * a * c**k - 1, (2 * a) ** (-1 / k) - c], S.true, 3),
    ([2 * a * c**k - 1, 2 * a * (c / 2) ** k - 1], S.true, 5),
    ([1 - 2 * a - 2 * a**k], S.true, None),
    ([2**k - 3 * k], S.true, None),
    ([(a * k) ** (1 / b) - c], S.true, 3),
]


@pytest.mark.parametrize(("exprs", "condition", "cells"), RECORDS, ids=str)
def test_family(exprs, condition, cells):
    outcomes = check(exprs, condition, count=20)
    assert cells in (None, len(outcomes))


def random_sum(rng, atoms):
    terms = (rng.choice((-2, -1, 1, 1, half)) * rng.choice(atoms) * rng.choice((1, 1, *atoms)) for _ in range(2))
    return sum(terms, S(rng.choice((-1, 0, 1, -half))))


ATOMS = [
    [u, v],
    [a, w, theta],
    [a, k, 1 / k, (-1) ** k],
    [a, sqrt(a), sqrt(b), 1 / (1 + b)],
    [a, log(a), b],
    [n, k, Abs(n - 1)],
    [w, sqrt(w), exp(-b)],
]


@pytest.mark.parametrize("seed", range(14))
def test_random_sums(seed):
    rng = random.Random(seed)
    check([random_sum(rng, ATOMS[seed % len(ATOMS)]) for _ in range(2)], count=12)
