import numpy
import pytest
from sympy import LambertW, Rational, S, Symbol, atan, cos, exp, lambdify, log, pi, sin, sqrt, tan
from sympy.stats import Uniform

from marginsym import Model
from marginsym.exact.solving.invert import invert
from marginsym.exact.solving.monotone import branches, inverses

x, t = Symbol("x"), Symbol("t")
WIDE = (Rational(-29, 10), Rational(5, 2))

CLOSED = [
    (x**3 - x, WIDE),
    (x**3 + x**2 + x, WIDE),
    (x**4 - 3 * x**2, WIDE),
    ((x + 1) / (x**2 + 1), WIDE),
    (x**3 / (x**3 + (4 - x) ** 3), WIDE),
    (exp(2 * x) - 3 * exp(x), WIDE),
    (exp(-x) - exp(-3 * x), (0, 3)),
    (cos(x**2), WIDE),
    # Lambert's W
    (x * exp(-(x**2)), WIDE),
    (x**2 * exp(-x), WIDE),
    (x + exp(x), WIDE),
    (x + 2**x, WIDE),
    (2 * x - exp(-x), WIDE),
    ((x + 3) * log(x + 3), WIDE),
    (log(x) + 1 / x, (0, 4)),
    (LambertW(x) / x, (0, 3)),
    # square roots
    (x / sqrt(1 + x**2), WIDE),
    (x + sqrt(x + 3), WIDE),
    (x + 2 * sqrt(1 + x**2), WIDE),
    (x / (1 + sqrt(1 + x**2)), WIDE),
    (sqrt(x) + sqrt(1 - x), (0, 1)),
    (sqrt(x + 1) - sqrt(x), (0, 4)),
    # logarithms
    (log(x + 3) - log(3 - x), WIDE),
    (log(1 + exp(x)) - x / 2, WIDE),
    (log(x) / log(2 * x), (1, 3)),
    (exp(-(log(x) ** 2)) / x, (0, 3)),
    # angles
    (sin(2 * x) * cos(2 * x), WIDE),
    (3 * sin(x) + 4 * cos(x), WIDE),
    (sin(x) + sin(x + 1), WIDE),
    (sin(x) / (sin(x) + cos(x)), (0, 2)),
    (sin(pi * x) / (2 + cos(pi * x)), (0, 2)),
    (atan(x) + atan(2 * x), WIDE),
    (atan(x) + atan(4 * x), (0, 1)),
    (atan(x + 1) - atan(x - 1), WIDE),
    (tan(x) + 1 / cos(x), (-1, 1)),
    # posterior probabilities
    (2**x / (2**x + 3**x), WIDE),
    (x**2 / (x**2 + exp(x)), WIDE),
    (x / (x + exp(-x)), (Rational(-1, 2), Rational(1, 2))),
    (exp(x) / (x + exp(x)), (Rational(-1, 2), Rational(1, 2))),
    (sqrt(x) / (sqrt(x) + sqrt(1 - x)), (0, 1)),
    (exp(-(x**2)) / (exp(-(x**2)) + exp(-((x - 1) ** 2) / 4)), WIDE),
]


@pytest.mark.parametrize(("f", "ends"), CLOSED, ids=str)
def test_closed_inverses_hold_along_the_whole_branch(f, ends):
    for branch in branches(f, x, *map(S, ends)):
        for part, formula in inverses(branch, t):
            assert "Inverse" not in str(formula)
            for share in (Rational(1, 97), Rational(47, 97), Rational(96, 97)):
                point = (part.low + share * (part.high - part.low)).evalf(40)
                assert complex(formula.subs(t, f.subs(x, point)).evalf(20)) == pytest.approx(float(point))


@pytest.mark.parametrize(
    ("f", "ends", "expected"),
    [
        (x + 2**x, (0, 1), t - LambertW(2**t * log(2)) / log(2)),
        (x / (1 + sqrt(1 + x**2)), (0, 1), 2 * t / (1 - t**2)),
        (sin(x) / (1 + cos(x)), (0, 3), 2 * atan(t)),
        (log(1 + exp(x)) - x, (0, 1), -log(exp(t) - 1)),
    ],
    ids=str,
)
def test_inverses_are_written_as_on_paper(f, ends, expected):
    (branch,) = branches(f, x, *map(S, ends))
    assert [formula for _, formula in inverses(branch, t)] == [expected]


@pytest.mark.parametrize(
    ("eta", "ends"),
    [
        (S.Half + sin(pi * x) / (4 + 2 * cos(pi * x)), (0, 2)),
        (sqrt(x) / (sqrt(x) + 2 * sqrt(1 - x)), (0, 1)),
        (x**2 / (x**2 + exp(-x)), (-1, 2)),
        (S.Half + (atan(x) + atan(2 * x)) / 8, (-1, 2)),
    ],
    ids=str,
)
def test_margin_laws_built_on_such_inverses_agree_with_a_scan(eta, ends):
    cdf = Model(eta, Uniform(x, *ends)).margin_cdf(t)
    margins = abs(2 * lambdify(x, eta)(numpy.linspace(*ends, 100_001)) - 1)
    for level in (0, Rational(1, 50), Rational(1, 3), Rational(1, 2), Rational(9, 10), 1):
        assert float(cdf.subs(t, level)) == pytest.approx(numpy.mean(margins <= float(level)), abs=1e-4)


def test_a_quotient_of_symbolic_powers_is_undone():
    a = Symbol("a", positive=True)
    formula = invert(x**a / (x**a + (1 - x) ** a), x, t, Rational(1, 3)).formula
    assert formula.subs({a: 2, t: Rational(1, 5)}) == Rational(1, 3)
