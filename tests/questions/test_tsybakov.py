import math

import mpmath
import pytest
from sympy import Interval, Max, N, Rational, S, Symbol, erf, exp, lambdify, log, oo, pi, sin, sinh, sqrt, tanh
from sympy.stats import (
    Beta,
    Binomial,
    Cauchy,
    ContinuousRV,
    Exponential,
    Gamma,
    Geometric,
    Normal,
    Poisson,
    Rayleigh,
    Uniform,
    Zeta,
)

from marginsym import Mixture, Model, explain

x, a, b = Symbol("x"), Symbol("a", positive=True), Symbol("b", positive=True)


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


def test_a_symbolic_alpha_where_only_breakpoints_win():
    # Three implicit branches. The reference sorts the margins of a fine grid.
    least = Model(0.5 + (x**5 - x + 0.25) / 2, Uniform(x, -1, 1)).tsybakov_constant(a)
    grid = [(2 * j + 1) / 20_000 - 1 for j in range(20_000)]
    atoms = [(abs(u**5 - u + 0.25), 1 / 20_000) for u in grid]
    for alpha in (0.125, 0.75):
        assert float(lambdify(a, least)(alpha)) == pytest.approx(over_atoms(atoms, alpha), rel=1e-3)


@pytest.mark.parametrize(
    ("model", "cdf"),
    [
        (Model(1 / (1 + exp(-x)), Normal(x, 0, 1)), lambda t: math.erf(math.sqrt(2) * math.atanh(t))),
        (Model.from_classes(Normal(x, 0, 1), Normal(x, 1, 1)), two_gaussians(0.5)),
        (Model(1 / (1 + exp(-x)), Cauchy(x, 0, 1)), lambda t: 2 * math.atan(2 * math.atanh(t)) / math.pi),
        (Model(0.5 + x / (2 + 2 * abs(x)), Normal(x, 0, 1)), lambda t: math.erf(t / (1 - t) / math.sqrt(2))),
    ],
)
def test_a_symbolic_alpha_with_a_transcendental_law(model, cdf):
    least = model.tsybakov_constant(a)
    for alpha in (Rational(1, 4), Rational(9, 10)):
        assert float(N(least.subs(a, alpha))) == pytest.approx(max(1, scanned(cdf, float(alpha))), rel=1e-7)


def test_a_peak_where_the_elasticity_pauses():
    # With F = t/4 - t²/2 + 3t³/5 - 2t⁴/7, t F' - F/2 = -t(t - 1/2)³.
    mass = (x / 4 - x**2 / 2 + 3 * x**3 / 5 - 2 * x**4 / 7).subs(x, Rational(7, 10))
    law = ContinuousRV(x, (S(1) / 4 - x + 9 * x**2 / 5 - 8 * x**3 / 7) / mass, Interval(0, Rational(7, 10)))
    least = Model((1 + x) / 2, law).tsybakov_constant(a).subs(a, S.Half)
    assert float(N(least)) == pytest.approx(float(sqrt(2) * Rational(2, 35) / mass))


def test_a_ratio_that_is_flat_at_a_breakpoint():
    # F = x at t = (x³ + x)/4, so the elasticity (x² + 1)/(3x² + 1) falls to 1/2 at the last level, 1/2.
    m = Model(0.5 + (x**3 + x) / 8, Uniform(x, -1, 1))
    assert m.tsybakov_constant(0.5) == sqrt(2)
    assert m.tsybakov_constant(a).subs(a, Rational(1, 4)) == 2 ** Rational(1, 4)


@pytest.mark.parametrize(
    ("model", "least"),
    [
        (Model(0.5 + b * sin(x), Uniform(x, 0, 2 * pi)), 1 / (2 * b)),
        (Model((1 + tanh(b * x)) / 2, Uniform(x, -1, 1)), 1 / tanh(b)),
        (Model((1 + erf(b * x)) / 2, Normal(x, 0, 1)), Max(1, sqrt(2) / (2 * b))),
        (Model(x, Beta(x, b, 1)), Max(1, b * 2 ** (1 - b))),
    ],
)
def test_families_with_a_convex_or_concave_law(model, least):
    # F/t is then largest at the last level, or is F'(0).
    assert model.tsybakov_constant(1) == least


def test_a_symbolic_alpha_on_a_long_run_of_atoms():
    least = Model(x / 101, Binomial(x, 101, 0.5)).tsybakov_constant(a)
    atoms = [(abs(2 * j - 101) / 101, math.comb(101, j) / 2**101) for j in range(102)]
    assert float(lambdify(a, least)(0.5)) == pytest.approx(over_atoms(atoms, 0.5))


@pytest.mark.parametrize(
    ("model", "cdf"),
    [
        # At 0 one side's density rises and the other's falls, so only the second term of F decides.
        (Model(1 - exp(-x), Rayleigh(x, 1 / sqrt(2))), lambda t: tail(1 + t) - tail(1 - t)),
        # Towards t = 1, both the density and the slope of the margin vanish.
        (Model(tanh(x), Exponential(x, 1)), lambda t: math.sqrt((1 + t) / (3 - t)) - math.sqrt((1 - t) / (3 + t))),
    ],
)
def test_the_search_at_singular_ends(model, cdf):
    assert float(N(model.tsybakov_constant(1))) == pytest.approx(max(1, scanned(cdf, 1)), rel=1e-6)


def tail(twice):
    """P(X > x) for P(X > x) = exp(-x²), where 2 exp(-x) takes a value."""
    return math.exp(-(math.log(twice / 2) ** 2))


def test_a_stationary_point_on_an_implicit_branch_is_one_root():
    least = Model(0.5 + (x + sinh(3 * x)) / 24, Uniform(x, -1, 1)).tsybakov_constant(0.75)
    wanted = max(u / ((u + math.sinh(3 * u)) / 12) ** 0.75 for u in (j / 5000 for j in range(1, 5001)))
    assert float(N(least)) == pytest.approx(wanted, rel=1e-6) and "Inverse" not in str(least)


def test_the_derivation_has_every_part():
    m = Model.from_table({"a": (0.2, 0.1), "b": (0.5, 0.5), "c": (0.3, 0.8)})
    text = " ".join(str(explain(m.tsybakov_constant, 1, ties=False)).split())
    for part in ("leaves ties out", "counts ties fails", "reached at t = 0.8", "= 5/6", "C = 1.25", "κ = 1 + 1/α = 2"):
        assert part in text


def prose(*args, **kwargs):
    return " ".join(str(explain(*args, **kwargs)).split())


def test_a_constant_ratio_has_one_value_and_no_table():
    k = Symbol("k", positive=True, integer=True)
    m = Model(S.Half + x**k / 8, Uniform(x, -1, 1))
    assert m.tsybakov_constant(1 / k) == 4 ** (1 / k)
    assert "For 0 < t < 1/4, r(t) = 4^(1/k) is constant." in prose(m.tsybakov_constant, 1 / k)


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
    assert "P(M ≤ t) ~ (2t)^(1/3)" in text and "a = 1/4" not in text


def test_a_stationary_level_with_a_symbol_is_written_once():
    # F = (3t - t³)/2, and F/t^a is largest where t² = 3(1 - a)/(3 - a).
    a = Symbol("a", positive=True)
    below_one = Model(x, Beta(x, 2, 2)).tsybakov_constant(a).args[0].expr
    assert N(below_one.subs(a, S.Half)) == pytest.approx(1.2 * 0.6**0.25)
    assert below_one.count_ops() <= 16


def test_many_atoms_on_both_sides_with_a_symbol_for_alpha():
    found = Model(x / (x + 7), Poisson(x, 4)).tsybakov_constant(a, ties=False)
    atoms = [(abs(k - 7) / (k + 7), math.exp(-4) * 4**k / math.factorial(k)) for k in range(60) if k != 7]
    for alpha in (0.25, 1, 3):
        wanted = max(sum(mass for m, mass in atoms if m <= level) / level**alpha for level, _ in atoms)
        assert float(found.subs(a, alpha)) == pytest.approx(wanted)
