"""The mass where a margin is small, against values from paper and against mpmath."""

import random

import mpmath
import pytest
import sympy as sp
from sympy import Rational, S, Symbol, cos, exp, gamma, log, oo, pi, sin, sqrt, tanh

from marginsym.cells import explore, root_cell
from marginsym.errors import Unsupported
from marginsym.exact.balls.implicit import Root
from marginsym.exact.series import End, small_mass

x, t = Symbol("x"), Symbol("t", positive=True)
L = log(1 / t)
GAUSSIAN = exp(-(x**2) / 2) / sqrt(2 * pi)
DOTTIE = Root(cos(x) - x, x, S(0), S(1))


def end(margin, density, point=0, side=1):
    return End(margin, S(density), x, S(point), side)


def tail(margin, density):
    return [end(margin, density, oo, -1)]


def crossing(rising, density, point=0):
    return [end(side * rising, density, point, side) for side in (1, -1)]


@pytest.mark.parametrize(
    ("ends", "terms"),
    [
        (crossing(tanh(x / 2), GAUSSIAN), [4 * t / sqrt(2 * pi), -4 * t**3 / (3 * sqrt(2 * pi))]),
        (crossing(2 * (x - sin(x)), S.Half), [(3 * t) ** Rational(1, 3), t / 20]),
        (crossing(x, exp(x)), [2 * t, t**3 / 3, t**5 / 60]),
        (crossing(x - cos(x), 1, DOTTIE), [2 * t / (1 + sin(DOTTIE))]),
        ([end(x, 1 / (pi * sqrt(x * (1 - x))))], [2 * sqrt(t) / pi, t ** Rational(3, 2) / (3 * pi)]),
        ([end(x, -log(x))], [t * L, t]),
        ([end(x, 1 / (x * log(x) ** 2))], [1 / L]),
        ([end(-x * log(x), 1)], [t / L, -t * log(L) / L**2]),
        ([end(exp(-1 / x**2), 1)], [1 / sqrt(L)]),
        ([end(-1 / log(2 * x), exp(-1 / x) / x**2)], [exp(-2 * exp(1 / t))]),
        ([end(x, exp(-(log(x) ** 2) / 2) / x)], [exp(-(L**2) / 2) / L, -exp(-(L**2) / 2) / L**3]),
        (tail(x / (1 + x**4), 1 / (1 + x**2)), [t ** Rational(1, 3), -t / 3]),
        (tail(exp(-x), 2 * exp(-2 * x)), [t**2]),
        (tail(x * exp(-x), exp(-x)), [t / L]),
        (tail(exp(-x), x**2 * exp(-x)), [t * L**2, 2 * t * L, 2 * t]),
        (tail(exp(-(x**2)), GAUSSIAN), [sqrt(t / (2 * pi * L))]),
        (tail(exp(-x), GAUSSIAN.subs(x, x - 1)), [exp(-((L - 1) ** 2) / 2) / (sqrt(2 * pi) * L)]),
        (tail(2 * exp(-x), GAUSSIAN), [exp(-((L + log(2)) ** 2) / 2) / (sqrt(2 * pi) * L)]),
        (tail(x / (1 + x**2), GAUSSIAN), [t * exp(1 - 1 / (2 * t**2)) / sqrt(2 * pi)]),
        ([end(-1 / x, GAUSSIAN, -oo)], [t * exp(-1 / (2 * t**2)) / sqrt(2 * pi)]),
        ([end(x, 1), *tail(log(x) / x, exp(-x)), *tail(1 / x, sin(x) ** 2 / x**4)], [t]),
    ],
)
def test_terms_from_paper(ends, terms):
    found = small_mass(ends, len(terms))
    for term, wanted in zip(found, terms, strict=True):
        assert abs(sp.N((term.at(t) / wanted).subs(t, Rational(1, 5)), 30) - 1) < 1e-20


def test_a_finite_series_stops():
    def terms(ends, **options):
        return [term.at(t) for term in small_mass(ends, 3, **options)]

    assert terms([end(x**2 / 4, S.Half, 0, side) for side in (1, -1)]) == [2 * sqrt(t)]
    assert terms([end(x + sin(x), 1 + cos(x))]) == [t]
    cancelling = crossing(x, 2 / (1 + exp(-x)))
    with pytest.raises(Unsupported):
        terms(cancelling)
    assert terms(cancelling, exact=(2 * t, t)) == [2 * t]


@pytest.mark.parametrize("ends", [tail(exp(-x), (2 + sin(x)) * exp(-x)), tail(log(x) / x, exp(-x)), [end(x, 1 / x)]])
def test_refusals(ends):
    with pytest.raises(Unsupported):
        small_mass(ends, 1)


def test_parameters():
    k, s = Symbol("k", positive=True), Symbol("s", positive=True)

    def cases(ends):
        def compute(cell):
            return small_mass([one._replace(margin=one.margin.subs(cell.substitution)) for one in ends], 1)[0].at(t)

        return [found for _, found in explore(root_cell([k, s]), compute)]

    assert cases([end(x**k / 4, 1)]) == [(4 * t) ** (1 / k)]
    assert cases([end(x**k, 1), end(x, 1)]) == [t, 2 * t, t ** (1 / k)]
    assert cases(tail(exp(-k * x), x ** (s - 1) * exp(-x) / gamma(s))) == [
        k ** (1 - s) * t ** (1 / k) * L ** (s - 1) / gamma(s)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_random_ends(seed):
    """With the density F', the mass at the level M(x) is F(x)."""
    rng = random.Random(seed)
    pool = [sin(x), x - sin(x), sqrt(x) * exp(x), log(1 + x), x / (1 + x), 1 - cos(x), sp.erf(x), x ** sqrt(2) + x**2]
    margin, mass = (rng.choice(pool).subs(x, rng.choice(pool)) * rng.randint(1, 3) for _ in range(2))
    mass = exp(-1 / mass) if rng.random() < 0.3 and not mass.has(sqrt(2)) and not margin.has(sqrt(2)) else mass
    terms = [term.at(t).subs(t, margin) for term in small_mass([end(margin, mass.diff(x))], 2)]
    with mpmath.workdps(1000):
        rest, *values = sp.lambdify(x, [mass, *terms], "mpmath")(mpmath.mpf("1e-30"))
        for value in values:
            assert abs(rest / value - 1) < 0.01
            rest -= value
