"""`lambdify` on arrays, against formulas from paper and against SciPy."""

import random
import warnings

import numpy as np
import pytest
import sympy as sp
from scipy import integrate, optimize, special, stats
from sympy import Eq, Piecewise, Rational, S, cos, exp, floor, lambdify, log, oo, sin, sqrt, symbols
from sympy.stats import Binomial, Normal, Poisson, Uniform

from marginsym import Model
from marginsym.exact.arrays import estimates, functions
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.error_functions import GaussianTail
from marginsym.exact.integrals import DefiniteIntegral, ExactSum
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF, QuadraticPDF

x, y, t, a, j = symbols("x y t a j")
LEVELS = np.linspace(0, 1, 201)
INSIDE = LEVELS[1:-1]


def close(want):
    return pytest.approx(want, rel=1e-12, abs=1e-12)


@pytest.fixture
def by_balls(monkeypatch):
    """The points at which floats fell short."""
    points, original = [], estimates._by_balls
    monkeypatch.setattr(estimates, "_by_balls", lambda expr, at: points.append(at) or original(expr, at))
    return points


@pytest.mark.parametrize(
    ("function", "ends", "limits", "inverse"),
    [
        (x**3, (0, 1), (0, 1), np.cbrt),
        (exp(-x), (0, oo), (1, 0), lambda v: -np.log(v)),
        (1 / (1 + exp(-x)), (-oo, oo), (0, 1), special.logit),
        (1 / (1 - x), (-oo, 0), (0, 1), lambda v: 1 - 1 / v),
        (sp.erf(x / 1000), (0, oo), (0, 1), lambda v: 1000 * special.erfinv(v)),
    ],
)
def test_a_branch_is_solved_on_the_whole_array(function, ends, limits, inverse, by_balls):
    branch = Inverse(function, x, *map(S, ends), t, *map(S, limits))
    assert lambdify(t, branch)(INSIDE) == close(inverse(INSIDE))
    assert len(by_balls) <= 1


def test_a_branch_keeps_to_its_ends_and_to_the_shape_of_the_array():
    curve = lambdify((t, a), Inverse(a * x**2, x, S.Zero, S.One, t, S.Zero, a))
    assert curve([[-1], [0.25], [9]], np.array([1, 4])) == close(np.array([[0, 0], [0.5, 0.25], [1, 1]]))
    assert isinstance(curve(0.25, 1), float)
    assert np.isnan(curve(np.nan, 1))
    assert curve(np.array([]), 1).shape == (0,)
    with pytest.raises(TypeError, match="real numbers"):
        curve(1j, 1)


def test_small_values_keep_their_digits_where_floats_cancel():
    levels = np.logspace(-24, -1, 24)
    found = lambdify(t, Inverse(1 - cos(x), x, S.Zero, S.One, t, S.Zero, 1 - cos(1)))(levels)
    assert found == pytest.approx(2 * np.arcsin(np.sqrt(levels / 2)), rel=1e-8, abs=0)


@pytest.mark.parametrize("seed", range(4))
def test_an_implicit_law_of_the_margin(seed):
    slope, shift = (Rational(random.Random(seed + k).randint(5, 15), 10) for k in (0, 9))
    formula = Model(S.Half + (cos(x) - slope * x - shift / 4) / 12, Uniform(x, 0, 2)).margin_cdf(t)

    def crossing(level):
        def excess(v):
            return (np.cos(v) - float(slope) * v - float(shift) / 4) / 6 - level

        return 0 if excess(0) <= 0 else 2 if excess(2) >= 0 else optimize.brentq(excess, 0, 2, xtol=1e-15)

    with warnings.catch_warnings(action="error"):
        found = lambdify(t, formula, cse=seed % 2 == 1)(LEVELS)
    assert found == close([(crossing(-level) - crossing(level)) / 2 for level in LEVELS])


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (cos(30 * x), 0, t, lambda v: np.sin(30 * v) / 30),
        (exp(-t * x), 0, oo, lambda v: 1 / v),
        (exp(x) / (1 + exp(x)) ** 2, -oo, t, special.expit),
        (1 / (t**2 + x**2), -oo, oo, lambda v: np.pi / v),
        (log(x), t, 0, lambda v: v - v * np.log(v)),
        ((1 - x) ** Rational(-2, 3), t, 1, lambda v: 3 * np.cbrt(1 - v)),
        (exp(-100 * (x - 100) ** 2), -oo, 100 + t, lambda v: np.sqrt(np.pi) * special.erfc(-10 * v) / 20),
    ],
)
def test_an_integral_is_taken_on_the_whole_array(f, low, high, value, by_balls):
    assert lambdify(t, DefiniteIntegral(f, (x, S(low), S(high))))(INSIDE) == close(value(INSIDE))
    assert len(by_balls) < 10


def test_an_integral_within_an_integral():
    double = DefiniteIntegral(DefiniteIntegral(exp(x * y), (y, S.Zero, x)), (x, S.Zero, t))
    want = [integrate.quad(lambda v: np.expm1(v * v) / v, 0, level, epsabs=1e-14)[0] for level in INSIDE[::20]]
    assert lambdify(t, double)(INSIDE[::20]) == close(want)


def test_a_peak_between_the_nodes_is_not_missed():
    peak = 1 + 10**4 * exp(-(10**8) * (x - Rational(1, 3)) ** 2)
    levels = np.array([0.25, 0.5, 0.75, 1])
    want = levels + np.sqrt(np.pi) * (levels > 1 / 3)
    assert lambdify(t, DefiniteIntegral(peak, (x, S.Zero, t)))(levels) == close(want)


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (t**j, 0, oo, lambda v: 1 / (1 - v)),
        ((-1) ** j * t**j / sp.factorial(j), 0, oo, lambda v: np.exp(-v)),
        (1 / (j + t) ** 2, -oo, oo, lambda v: (np.pi / np.sin(np.pi * v)) ** 2),
        (1 / (j * (j + 1)), 1, floor(10000 * t), lambda v: 1 - 1 / (np.round(10000 * v) + 1)),
    ],
)
def test_a_sum_is_taken_on_the_whole_array(f, low, high, value, by_balls):
    levels = INSIDE[10:150]
    assert lambdify(t, ExactSum(f, (j, S(low), S(high))))(levels) == close(value(levels))
    assert len(by_balls) < 10


def test_a_series_that_cancels_at_zero():
    formula = Model((1 + sin(x)) / 2, Normal(x, 0, 1)).margin_cdf(t)
    assert [lambdify(t, formula, module)(0) for module in ("scipy", "mpmath")] == [0, 0]


def test_the_law_of_a_quadratic_form(by_balls):
    law, levels = ((x, y), (1, 0), ((1, 0), (0, 1))), 20 * INSIDE
    assert lambdify(t, QuadraticCDF(x**2 + y**2, *law, t))(levels) == close(stats.ncx2.cdf(levels, 2, 1))
    assert lambdify(t, QuadraticCDF(-(x**2) - y**2, *law, -t))(levels) == close(stats.ncx2.sf(levels, 2, 1))
    assert lambdify(t, QuadraticPDF(x**2 + y**2, *law, t, 0))(levels) == close(stats.ncx2.pdf(levels, 2, 1))
    assert not by_balls
    scaled = lambdify(a, QuadraticCDF(a * (x**2 + y**2), *law, 2))
    assert scaled(np.array([1, 2])) == close(stats.ncx2.cdf([2, 1], 2, 1))


def test_counts_do_not_overflow_and_a_decimal_level_meets_its_atom():
    levels = np.array([0.01, 0.2, 0.6, 0.999])
    poisson = lambdify(t, Model(x / (x + 3), Poisson(x, a)).margin_cdf(t).subs(a, 5))
    assert poisson(levels) == close(
        [stats.poisson.pmf(range(*ends), 5).sum() for ends in ((3, 4), (2, 5), (1, 13), (1, 99))]
    )
    huge = Model(x / 400, Binomial(x, 400, Rational(1, 10))).margin_cdf(t)
    assert lambdify(t, huge)(np.array([0.75, 0.8])) == close(stats.binom.sf([49, 39], 400, 0.1))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_case_that_does_not_apply_raises_no_error():
    assert lambdify(t, Piecewise((0, t <= 0), (1 - 1 / (1 + 1 / t), True)))(0) == 0
    assert lambdify(t, Piecewise((2**t, t < 1), (2, True)))(5000.0) == 2
    assert lambdify(t, Piecewise((1, t < 1), (1 / t, t < 2), (t, t < 1 / t), (2, True)), cse=True)(4) == 2
    assert list(lambdify((t, a), Piecewise((1, Eq(t, 0) | (a > 1)), (2, True)))(np.array([0, 1]), 0)) == [1, 2]


def test_the_callers_own_formulas_keep_the_code_of_sympy():
    own, row = sp.Function("own"), sp.IndexedBase("row")
    assert lambdify(t, Piecewise((own(2 ** floor(t)), t > 0), (0, True)), [{"own": np.negative}, "numpy"])(2.5) == -4
    assert lambdify((row, j), Piecewise((1 / row[j], j > 0), (0, True)))([1, 4], 1) == 0.25
    assert lambdify(t, sp.Shi(t), [{"Shi": abs}, "scipy"])(-2) == 2


THIRD = Rational(1, 3)
NOT_IN_ANSWERS = sp.erfcinv, GaussianTail
LONG = 10**30 + 7
CALLS = [
    *(
        head(t)
        for head, record in RECORDS.items()
        if record.ball and record.arity[0] == 1 and head not in NOT_IN_ANSWERS
    ),
    *(head(order, t) for head in (sp.besseli, sp.besselj, sp.besselk, sp.bessely, sp.expint) for order in (THIRD, 2)),
    *(head(order, t) for head in (sp.polygamma, sp.polylog, sp.zeta) for order in (2, 3)),
    sp.lowergamma(THIRD, t),
    sp.uppergamma(THIRD, t),
    sp.uppergamma(-THIRD, t),
    sp.betainc(THIRD, 2, 0, t),
    sp.betainc(THIRD, -S.Half, 0, t),
    sp.beta(THIRD, t),
    sp.binomial(5, t),
    sp.LambertW(-t / 2, -1),
    sqrt(LONG) * t,
    log(LONG) * t,
]


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_each_function_on_arrays(call):
    """Through SymPy's code, and through ours."""
    point = next(v for v in (Rational(2, 5), Rational(7, 5)) if sp.N(call.subs(t, v)).is_real)
    want, points = float(call.subs(t, point).evalf(20)), np.full(2, float(point))
    assert np.real(lambdify(t, call)(points)) == close(want)
    with np.errstate(all="ignore"):
        rough = estimates.estimate(call, {t: estimates.Estimate(points)}).value
    assert np.isnan(rough).all() or rough == close(want)


def test_without_scipy_a_special_function_goes_by_balls(monkeypatch):
    monkeypatch.setattr(functions, "_special", dict)
    branch = Inverse(sp.erf(7 * x), x, S.Zero, oo, t, S.Zero, S.One)
    assert lambdify(t, branch, "numpy")(INSIDE[::50]) == close(special.erfinv(INSIDE[::50]) / 7)
