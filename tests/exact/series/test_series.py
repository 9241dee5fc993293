"""Limits and expansions, against values from paper and against mpmath at tiny arguments."""

import random

import mpmath
import pytest
import sympy as sp
from sympy import (
    E,
    LambertW,
    Rational,
    S,
    Symbol,
    acos,
    asin,
    atan,
    cos,
    erf,
    erfc,
    exp,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
    tan,
    tanh,
)

from marginsym.cells import explore, root_cell
from marginsym.errors import Unsupported
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.series import add_terms, compare_terms, dominant, expansion, leading, limit

x, u = Symbol("x"), Symbol("u", positive=True)
HALF, THIRD = S.Half, Rational(1, 3)
HIDDEN_ZERO = sin(1) ** 2 + cos(1) ** 2 - 1
DOTTIE = Root(cos(x) - x, x, S(0), S(1))


def close(left, right):
    return abs(sp.N((left - right).subs(u, Rational(1, 70)), 30)) < 1e-25


@pytest.mark.parametrize(
    ("expr", "point", "side", "value"),
    [
        ((x**2 - 1) / (x - 1), 1, 1, 2),
        (1 / (x - 1), 1, -1, -oo),
        ((3 * x**2 + 1) / (x**2 - x), -oo, 1, 3),
        (x**x, 0, 1, 1),
        (x * log(x), 0, 1, 0),
        ((1 + 1 / x) ** x, oo, -1, E),
        (atan(1 / x), 0, -1, -pi / 2),
        (exp(1 / x), 0, -1, 0),
        (tan(x), pi / 2, 1, -oo),
        (x * sp.cot(x), 0, 1, 1),
        (sin(x) / (x + HIDDEN_ZERO), 0, 1, 1),
        (HIDDEN_ZERO * x + 1 / x, oo, -1, 0),
        ((cos(x) - x) / (x - DOTTIE), DOTTIE, 1, -sin(DOTTIE) - 1),
        (sqrt(x**2 + x) + x, -oo, 1, -HALF),
        (x * (exp(1 / x) - 1), oo, -1, 1),
        (exp(-x) * sin(x), oo, -1, 0),
        (x * sin(1 / x), 0, 1, 0),
        (x + sin(x), oo, -1, oo),
        (x * (sin(x) - 2), oo, -1, -oo),
        (1 / (x * (2 + sin(x))), oo, -1, 0),
        (exp(sin(x) - x) * x, oo, -1, 0),
        (sp.Si(x), -oo, 1, -pi / 2),
        (gamma(x + HALF) / (gamma(x) * sqrt(x)), oo, -1, 1),
        (sp.binomial(2 * x, x) * sqrt(x) / 4**x, oo, -1, 1 / sqrt(pi)),
        (sp.lowergamma(THIRD, x), oo, -1, gamma(THIRD)),
        (sp.polylog(2, -exp(x)) + x**2 / 2, oo, -1, -(pi**2) / 6),
        (sp.atan2(x, -1), 0, -1, -pi),
    ],
)
def test_limits(expr, point, side, value):
    found = limit(expr, x, S(point), side)
    assert found == value or close(found, S(value))


@pytest.mark.parametrize(
    "expr", [sin(x), x * sin(x), x * (1 + sin(x)), 1 / (x * (1 + sin(x))), tan(x) / x, exp(sin(x)), sin(log(log(x)))]
)
def test_oscillation_has_no_limit(expr):
    with pytest.raises(Unsupported):
        limit(expr, x, oo, -1)


@pytest.mark.parametrize("expr", [exp(-x) * sin(x), exp(-x) * (2 + sin(x)), sin(x) ** 2 + cos(x) ** 2 - 1])
def test_no_leading_term(expr):
    with pytest.raises(Unsupported):
        leading(expr, x, oo, -1)


@pytest.mark.parametrize(
    ("expr", "point", "side", "term", "order", "drift"),
    [
        (x - sin(x), 0, -1, -(u**3) / 6, 3, 0),
        (tan(sin(x)) - sin(tan(x)), 0, 1, u**7 / 30, 7, 0),
        (x * log(x), 0, 1, -u * log(1 / u), 1, 1),
        (1 / log(x), 0, 1, -1 / log(1 / u), 0, -1),
        (exp(-1 / x**2), 0, -1, exp(-1 / u**2), oo, -1),
        (exp(1 / x), 0, 1, exp(1 / u), -oo, 1),
        (x * exp(-sqrt(log(x))), oo, -1, exp(-sqrt(log(1 / u))) / u, -1, -1),
        (x ** sqrt(2) + x ** Rational(3, 2), 0, 1, u ** sqrt(2), sqrt(2), 0),
        (x ** (1 + HIDDEN_ZERO) - x + x**2, 0, 1, u**2, 2, 0),
        (acos(x), 1, -1, sqrt(2 * u), HALF, 0),
        (x + sin(x), oo, -1, 1 / u, -1, 0),
        (1 - tanh(1 / tanh(x)), 0, 1, 2 * exp(-2 / u), oo, -1),
        (2 / (1 + x**2) / (2 / (1 + x**2) + exp(-x)) - 1, oo, -1, -exp(-1 / u) / (2 * u**2), oo, -1),
        (sp.expand((x**2 - 2) ** 50 * (x**100 + 1)), sqrt(2), 1, 8**25 * (2**50 + 1) * u**50, 50, 0),
        (exp(x) - sum(x**k / sp.factorial(k) for k in range(50)), 0, 1, u**50 / sp.factorial(50), 50, 0),
        (sp.expand((1 - cos(x)) ** 25), 0, 1, u**50 / 2**25, 50, 0),
    ],
)
def test_leading_terms(expr, point, side, term, order, drift):
    found = leading(expr, x, S(point), side)
    assert (found.at(u), found.order, found.drift) == (term, order, drift)


def test_a_finite_expansion_stops():
    assert [term.at(u) for term in expansion((x + 1) ** 2, x, S.One, -1, 5)] == [4, -4 * u, u**2]
    assert [term.at(u) for term in expansion(x * cos(x) ** 2 + x * sin(x) ** 2, x, S.Zero, 1, 2)] == [u]


def test_inverse_nodes():
    def terms(level, point, count):
        inverse = Inverse(x + sin(x), x, S.Zero, pi, level, S.Zero, pi)
        return [term.at(u) for term in expansion(inverse, x, point, 1, count)]

    assert terms(x, S.Zero, 2) == [u / 2, u**3 / 96]
    assert terms(pi - x**3 / 6, S.Zero, 3) == [pi, -u, -(u**3) / 60]
    assert terms(-x, S.Zero, 1) == []
    start, slope = terms(x, pi / 2 + 1, 2)
    assert close(start, pi / 2)
    assert close(slope, u)


def test_terms_add_and_compare():
    linear, logarithmic, opposite = (leading(expr, x, S.Zero, 1) for expr in (2 * x, x * log(x), -x * log(x)))
    assert compare_terms(logarithmic, linear) == 1
    assert dominant([linear, logarithmic]) == logarithmic
    assert add_terms([opposite, linear, logarithmic, linear])[0].at(u) == 4 * u


def in_cases(expr, symbol, question):
    return [found for _, found in explore(root_cell([symbol]), lambda cell: question(expr.subs(cell.substitution)))]


def test_parameters_split_only_where_they_matter():
    k, a = Symbol("k", positive=True), Symbol("a", real=True)
    assert in_cases(x**k + x, k, lambda expr: leading(expr, x, S.Zero, 1).at(u)) == [u**k, 2 * u, u]
    assert in_cases(1 + x**k + x, k, lambda expr: leading(expr, x, S.Zero, 1).at(u)) == [1]
    assert in_cases(x**a, a, lambda expr: limit(expr, x, oo, -1)) == [0, 1, oo]
    assert in_cases(a * x**a * exp(a * x - x**2), a, lambda expr: limit(expr, x, oo, -1)) == [0]


def agrees_with_mpmath(expr, at, count=3):
    """Whether each term is what the earlier ones leave."""
    terms = [term.at(x) for term in expansion(expr, x, S.Zero, 1, count)]
    with mpmath.workdps(150):
        rest, *values = sp.lambdify(x, [expr, *terms], "mpmath")(mpmath.mpf(at))
        for value in values:
            if abs(rest / value - 1) > 0.02:
                return False
            rest -= value
    return bool(terms)


@pytest.mark.parametrize(
    "expr",
    [
        *(f(1 - x) for f in (asin, acos, sp.atanh, sp.asech)),
        *(f(x - 1) for f in (asin, acos, gamma, sp.digamma)),
        *(f(1 / x) for f in (atan, sp.asinh, sp.acosh, sp.acot, gamma, sp.digamma, sp.Ei, erfc, sp.erfi)),
        *(f(-1 / x) for f in (atan, sp.asinh, sp.Ei)),
        *(f(x) for f in (sp.cot, sp.csch, sp.coth, sp.Ei, sp.Si, sp.Ci, sp.Shi, sp.Chi, LambertW, sp.erfinv)),
        *(f(x + HALF) for f in (sp.sec, sp.erfinv, LambertW, gamma, sp.Si, sp.asinh)),
        *(sp.besselk(n, z) for n in (0, 2, THIRD) for z in (x, 1 / x)),
        *(f(n, x) for n in (1, THIRD) for f in (sp.besseli, sp.besselj)),
        *(sp.besseli(1, z) for z in (1 / x, -1 / x)),
        *(sp.uppergamma(THIRD, z) for z in (x, 1 / x, 1 + x)),
        *(sp.expint(n, z) for n in (1, 3, THIRD) for z in (x, 1 / x)),
        *(sp.polylog(n, z) for n in (2, 3) for z in (x, 1 - x)),
        *(sp.betainc(HALF, 4 * THIRD, 0, z) for z in (x, 1 - x, HALF + x)),
        *(LambertW(x - 1 / E, branch) for branch in (0, -1)),
        *(sp.zeta(3, z) for z in (x, 1 / x)),
        sp.acosh(1 + x),
        sp.lowergamma(THIRD, x),
        sp.polygamma(2, 1 / x),
        sp.polylog(3, -1 / x),
    ],
    ids=str,
)
def test_special_functions(expr):
    assert agrees_with_mpmath(expr, "1e-25")


@pytest.mark.parametrize(
    ("expr", "terms"),
    [
        (LambertW(1 / x), [log(1 / u), -log(log(1 / u)), log(log(1 / u)) / log(1 / u)]),
        (LambertW(-x, -1), [-log(1 / u), -log(log(1 / u)), -log(log(1 / u)) / log(1 / u)]),
        (sp.erfinv(1 - x) ** 2, [log(1 / u), -log(log(1 / u)) / 2, -log(pi) / 2]),
        (sp.erfcinv(2 - x), [-sqrt(log(1 / u))]),
        (sp.loggamma(1 / x), [log(1 / u) / u, -1 / u, -log(1 / u) / 2, log(2 * pi) / 2, u / 12]),
    ],
)
def test_expansions_that_converge_slowly(expr, terms):
    found = expansion(expr, x, S.Zero, 1, len(terms))
    assert all(close(term.at(u), wanted) for term, wanted in zip(found, terms, strict=True))


def small_function(rng, depth):
    """A composition that is positive and tends to 0."""
    if not depth:
        return rng.choice([x, 2 * x, x**2, sqrt(x)])
    inner = small_function(rng, depth - 1)
    if rng.random() < 0.3:
        other = small_function(rng, depth - 1)
        return rng.choice([inner + other, inner * other, inner / (1 + other)])
    outer = [sin, tan, atan, asin, erf, tanh, sp.sinh, LambertW, lambda z: log(1 + z), lambda z: 1 - exp(-z)]
    return rng.choice(outer)(inner)


@pytest.mark.parametrize("seed", range(60))
def test_random_differences(seed):
    rng = random.Random(seed)
    inner = small_function(rng, 1)
    first, second = (small_function(rng, 2).subs(x, inner) for _ in range(2))
    assert agrees_with_mpmath(first - second + x**3, "1e-16", 2)
