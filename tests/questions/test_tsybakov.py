import math

import mpmath
import pytest
from sympy import Max, N, Rational, S, Symbol, exp, log, oo, pi, sin, sqrt
from sympy.stats import Beta, Binomial, Cauchy, Exponential, Gamma, Geometric, Normal, Poisson, Uniform, Zeta

from marginsym import Mixture, Model, Unsupported, explain

x, a = Symbol("x"), Symbol("a", positive=True)


def scanned(cdf, alpha, low=1e-6, high=1 - 1e-9):
    """The largest ratio on a grid, which closes in on its best point."""
    for _ in range(6):
        grid = [low + (high - low) * n / 100 for n in range(101)]
        best = max(range(101), key=lambda n: cdf(grid[n]) / grid[n] ** alpha)
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, 100)]
    return float(cdf(low) / low**alpha)


def over_atoms(atoms, alpha):
    """The largest ratio for (margin, mass) pairs."""
    best = below = 0
    for margin, mass in sorted(atoms):
        below += mass
        best = max(best, below / margin**alpha)
    return float(best)


def between(cdf):
    """For eta = x/(1 + x)."""
    return lambda t: cdf((1 + t) / (1 - t)) - cdf((1 - t) / (1 + t))


def two_gaussians(mean):
    def cdf(t):
        edge = mpmath.atanh(t) / mean
        return mpmath.ncdf(edge - mean) - mpmath.ncdf(-edge - mean)

    return cdf


@pytest.mark.parametrize(
    ("model", "alpha", "least"),
    [
        (Model(0.5 + (x**2 - 0.25) / 2, Uniform(x, -1, 1)), 1, 2 * sqrt(2)),
        (Model(x, Beta(x, 2, 2)), 1, Rational(3, 2)),
        (Model(x, Beta(x, 2, 2)), 0.5, Rational(6, 5) * Rational(3, 5) ** Rational(1, 4)),
        (Model(1 / (1 + exp(-x)), Normal(x, 0, 1)), 1, 4 / sqrt(2 * pi)),
        (Model(0.5 + x - sin(x), Uniform(x, -1, 1)), 1 / 3, (2 - 2 * sin(1)) ** Rational(-1, 3)),
        (Model.from_classes(Cauchy(x, -1, 1), Cauchy(x, 1, 1)), 1, sqrt(2)),
        (Model.from_classes(Normal(x, 4, 2), Normal(x, 10, 1)), 0.25, S.One),
        (Model((1 + 3**-x) / 2, Geometric(x, 0.5)), log(2) / log(3), S(2)),
        (Model((1 + (-1) ** x * 2**-x) / 2, Geometric(x, 0.5)), 1, S(2)),
        (Model((1 + 1 / x) / 2, Zeta(x, 2)), 1, S.One),
        (Model((1 + 2**-x) / 2, Mixture((0.5, Geometric(x, 0.5)), (0.5, Uniform(x, 0, 1)))), 1, 2 / exp(1) / log(2)),
    ],
)
def test_constants_known_on_paper(model, alpha, least):
    assert abs(N(model.tsybakov_constant(alpha), 40) - N(least, 40)) < 1e-35


@pytest.mark.parametrize("alpha", [0.3, 0.8, 1])
@pytest.mark.parametrize(
    ("model", "cdf"),
    [
        (Model(x / (1 + x), Gamma(x, 2, 1)), between(lambda u: 1 - (1 + u) * math.exp(-u))),
        (Model(x / (1 + x), Exponential(x, 1)), between(lambda u: 1 - math.exp(-u))),
        (Model.from_classes(Normal(x, -0.5, 1), Normal(x, 0.5, 1)), two_gaussians(0.5)),
    ],
)
def test_against_a_scan(model, cdf, alpha):
    assert float(N(model.tsybakov_constant(alpha))) == pytest.approx(scanned(cdf, alpha), rel=1e-7)


def test_a_supremum_barely_above_the_last_breakpoint():
    least = Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1)).tsybakov_constant(1)
    assert float(N(least, 20) - 1) == pytest.approx(scanned(two_gaussians(1), 1) - 1, rel=1e-6)


def poisson(rate, j):
    return mpmath.exp(-rate) * mpmath.mpf(rate) ** j / mpmath.factorial(j)


def of_classes(first, second, values):
    return [(abs(second(j) - first(j)) / (first(j) + second(j)), (first(j) + second(j)) / 2) for j in values]


@pytest.mark.parametrize("alpha", [0.5, 3])
@pytest.mark.parametrize(
    ("model", "atoms"),
    [
        (Model((1 + 1 / (1 + x)) / 2, Poisson(x, 2)), [(1 / (1 + j), poisson(2, j)) for j in range(80)]),
        (Model((1 + 2**-x) / 2, Poisson(x, 3)), [(mpmath.mpf(2) ** -j, poisson(3, j)) for j in range(150)]),
        (Model((1 + 1 / x) / 2, Geometric(x, 0.5)), [(1 / j, 2.0**-j) for j in range(1, 90)]),
        (
            Model(x / 401, Binomial(x, 401, 0.5)),
            [(abs(2 * j - 401) / 401, math.comb(401, j) / 2**401) for j in range(402)],
        ),
        (
            Model.from_classes(Poisson(x, 2), Poisson(x, 5)),
            of_classes(lambda j: poisson(2, j), lambda j: poisson(5, j), range(70)),
        ),
        (
            Model.from_classes(Geometric(x, 0.5), Geometric(x, 0.1)),
            of_classes(lambda j: 0.5**j, lambda j: 0.9**j / 9, range(1, 400)),
        ),
    ],
)
def test_many_steps_against_a_plain_sum(model, atoms, alpha):
    assert float(N(model.tsybakov_constant(alpha))) == pytest.approx(over_atoms(atoms, alpha))


def test_only_the_corners_of_the_hull_are_kept():
    m = Model.from_table({j: (Rational(1, 500), Rational(500 + j, 1000)) for j in range(1, 501)})
    assert m.tsybakov_constant(a) == Max(1, 500**a / 500)


@pytest.mark.parametrize("alpha", [Rational(1, 5), Rational(7, 10), 1])
def test_cases_in_a_symbolic_alpha(alpha):
    least = Model(x, Beta(x, 2, 2)).tsybakov_constant(a)
    assert float(least.subs(a, alpha)) == pytest.approx(scanned(lambda t: (3 * t - t**3) / 2, float(alpha)))
    assert least.subs(a, 2) == oo


def test_a_symbolic_alpha_with_implicit_branches_is_refused():
    with pytest.raises(Unsupported, match="give alpha"):
        Model(0.5 + (x**5 - x + 0.25) / 2, Uniform(x, -1, 1)).tsybakov_constant(a)


def test_the_derivation_has_every_part():
    m = Model.from_table({"a": (0.2, 0.1), "b": (0.5, 0.5), "c": (0.3, 0.8)})
    text = " ".join(str(explain(m.tsybakov_constant, 1, ties=False)).split())
    for part in ("leaves ties out", "counts ties fails", "reached at t = 4/5", "= 5/6", "C = 5/4", "κ = 1 + 1/α = 2"):
        assert part in text


def prose(*args, **kwargs):
    return " ".join(str(explain(*args, **kwargs)).split())


def test_a_constant_ratio_has_one_value_and_no_table():
    k = Symbol("k", positive=True, integer=True)
    m = Model(S.Half + x**k / 8, Uniform(x, -1, 1))
    assert m.tsybakov_constant(1 / k) == 4 ** (1 / k)
    assert "It is constant for 0 < t < 1/4." in prose(m.tsybakov_constant, 1 / k)


def test_asides_stay_out_of_the_whole_example():
    m = Model(x, Uniform(x, 0, 1))
    assert "Some books" in prose(m.tsybakov_constant, 1) and "Some books" not in prose(m)


def test_no_fast_rate_is_promised_with_ties():
    tied = Model.from_table({"a": (0.5, 0.5), "b": (0.5, 0.9)})
    text = prose(tied.tsybakov_constant, 1, ties=False)
    assert "Empirical risk" not in text and text.index("least such C") < text.index("counts ties fails")
    assert "n^(−2/3)" in prose(Model(x, Uniform(x, 0, 1)).tsybakov_constant, 1)


def test_the_exponent_keeps_its_letter_to_itself():
    text = prose(Model(S.Half + x**3 / 4, Uniform(x, -1, 1)).tsybakov_constant, Symbol("a", positive=True))
    assert "with c = 1/4" in text and "a = 1/4" not in text


def test_a_stationary_level_with_a_symbol_is_written_once():
    # F = (3t - t³)/2, and F/t^a is largest where t² = 3(1 - a)/(3 - a).
    a = Symbol("a", positive=True)
    below_one = Model(x, Beta(x, 2, 2)).tsybakov_constant(a).args[0].expr
    assert N(below_one.subs(a, S.Half)) == pytest.approx(1.2 * 0.6**0.25)
    assert below_one.count_ops() <= 16
