"""Closed forms of sums against adding up the terms, and balls around sums known from paper."""

import pickle
import random

import mpmath
import pytest
import sympy as sp
from flint import ctx
from sympy import Rational, S, binomial, cos, erf, exp, factorial, log, oo, pi, sin

from marginsym.exact.balls.enclose import enclose
from marginsym.exact.integrals import DefiniteIntegral, ExactSum, summation

j, x = sp.symbols("j x")
n = sp.Symbol("n", integer=True)
third = Rational(1, 3)
WEIGHTS = [
    third**j,
    (-third) ** j * cos(2 * j + 1),
    exp(-j) * sin(j) ** 2,
    exp(-2) * 2**j / factorial(j),
    3**j / factorial(j + 2),
    binomial(j + Rational(3, 2), j) * third**j,
    binomial(j + 2, j) * third**j,
]


def added_up(f, low, high):
    term = sp.lambdify(j, f, "mpmath")
    with mpmath.workdps(25):
        return float(mpmath.fsum(term(mpmath.mpf(k)) for k in range(low, high + 1)))


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (j**2 / 3**j, 1, oo, Rational(3, 2)),
        (j**3, 1, n, n**2 * (n + 1) ** 2 / 4),
        (2**j, -oo, 0, 2),
        (2**j / factorial(j), 4, oo, exp(2) - Rational(19, 3)),
        (j / factorial(j) / (j + 1), 0, oo, 1),
        (binomial(40, j) * j, 0, 40, 40 * 2**39),
        ((1 - 1 / j) / j**2, 1, oo, pi**2 / 6 - sp.zeta(3)),
        (1 / (2 * j + 1) ** 2, 0, oo, pi**2 / 8),
        (1 / (j * (j + 1)), n, oo, 1 / n),
        (j**-2, n, oo, sp.zeta(2, n)),
        (1 / (j * 2**j), 1, oo, log(2)),
        (1 / (1 + j**2), 1, oo, pi * sp.coth(pi) / 2 - S.Half),
        ((j + 1) / j ** Rational(5, 2), 1, oo, sp.zeta(Rational(3, 2)) + sp.zeta(Rational(5, 2))),
        (1 / (j**2 * 3**j), 2, oo, sp.polylog(2, third) - third),
        (1 / j, 1, 3, Rational(11, 6)),
        (1 / j, 1, 0, 0),
    ],
)
def test_sums_from_paper(f, low, high, value):
    assert summation(f, j, S(low), S(high)) == value


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weight", WEIGHTS)
def test_limits_in_a_symbol_hold_for_each_value(weight, seed):
    rng = random.Random(seed)
    f = weight * sum(rng.randint(1, 4) * (-j) ** k for k in range(seed + 1))
    tail, head = summation(f, j, n, oo), summation(f, j, S(0), n)
    assert not (tail + head).has(sp.Sum)
    for value in (0, 3):
        assert float(tail.subs(n, value)) == pytest.approx(added_up(f, value, 70), rel=1e-11)
        assert float(head.subs(n, value)) == pytest.approx(added_up(f, 0, value), rel=1e-11)


@pytest.mark.parametrize("value", [0, 7, 20])
def test_binomial_tails_hold_to_the_ends_of_the_support(value):
    f = (1 + j**2) * binomial(20, j) * third**j
    assert float(summation(f, j, n, S(20)).subs(n, value)) == pytest.approx(added_up(f, value, 20), rel=1e-11)
    assert float(summation(f, j, S(0), n).subs(n, value)) == pytest.approx(added_up(f, 0, value), rel=1e-11)


@pytest.mark.parametrize("step", [2, 3, 4, 6])
@pytest.mark.parametrize(("offset", "low"), [(0, 0), (1, 2), (-1, 1)])
def test_poisson_terms_of_one_residue(step, offset, low):
    m = step * j + offset
    f = (j**2 - 3) * Rational(5, 2) ** m / (factorial(m) * (m + 2))
    found = summation(f, j, S(low), oo)
    assert not found.has(sp.Sum)
    assert float(found) == pytest.approx(added_up(f, low, 40), rel=1e-11)


def test_folded_densities():
    folded = summation(exp(-x - 2 * pi * j), j, S(0), oo)
    assert sp.simplify(folded - exp(-x) / (1 - exp(-2 * pi))) == 0
    wrapped = summation(1 / (1 + (x + 2 * pi * j) ** 2), j, -oo, oo)
    assert sp.simplify((wrapped - sp.sinh(1) / (2 * sp.cosh(1) - 2 * cos(x))).rewrite(sp.sinh, sp.cosh, exp)) == 0


@pytest.mark.parametrize("f", [1 / j, 2**j, j**-S.Half])
def test_a_divergent_sum_gets_no_value(f):
    assert isinstance(summation(f, j, S(1), oo), ExactSum)


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (2**j / factorial(j) * cos(j), 0, oo, exp(2 * cos(1)) * cos(2 * sin(1))),
        (300**j / factorial(j), 0, oo, exp(300)),
        (binomial(j + S.Half, j) * third**j, 0, oo, Rational(3, 2) ** Rational(3, 2)),
        (exp(-pi * j**2), -oo, oo, pi ** Rational(1, 4) / sp.gamma(Rational(3, 4))),
        (erf(j + third) - erf(j - 2 * third), -oo, oo, 2),
        (j ** Rational(-3, 2), 1, oo, sp.zeta(Rational(3, 2))),
        (sp.atan(2 / j**2), 1, oo, 3 * pi / 4),
        (Rational(99999, 100000) ** j / j, 1, oo, log(100000)),
        (1 / j, 1, 10**9, sp.polygamma(0, 10**9 + 1, evaluate=False) + sp.EulerGamma),
    ],
)
def test_fifty_digits(f, low, high, value):
    with ctx.workprec(190):
        ball = enclose(ExactSum(f, (j, low, high)))
        assert ball.overlaps(enclose(S(value)))
        assert ball.rel_accuracy_bits() >= 170


@pytest.mark.parametrize("low", [-oo, 0, 5])
def test_a_folded_density_under_an_integral(low):
    folded = DefiniteIntegral(ExactSum(exp(-((x + j) ** 2)), (j, low, oo)), (x, 0, 1))
    assert float(folded) == pytest.approx(float(sp.sqrt(pi) * sp.erfc(low) / 2), rel=1e-13, abs=0)


def test_it_behaves_as_a_sympy_object():
    total = summation(exp(-((x + j) ** 2)), j, sp.ceiling(x), oo)
    assert str(total) == "Sum(exp(-(j + x)**2), (j, ceiling(x), oo))"
    assert pickle.loads(pickle.dumps(total)) == total.doit() == total
    assert sp.latex(total).startswith(r"\sum")
    assert sp.lambdify(x, total)(0.5) == pytest.approx(added_up(exp(-((j + S.Half) ** 2)), 1, 9))
    slope = added_up(-(2 * j + 1) * exp(-((j + S.Half) ** 2)), 1, 9)
    assert float(total.diff(x).subs(x, S.Half)) == pytest.approx(slope)
