"""Every named law against SciPy or a textbook formula, and its total mass by quadrature."""

import math

import numpy as np
import pytest
from flint import arb
from mpmath import mp
from scipy import special
from scipy import stats as sc
from sympy import Abs, Float, Rational, S, Symbol, exp, lambdify, oo, pi, sqrt, stats, symbols
from sympy.stats import crv_types, drv_types, frv_types

from marginsym import InvalidInput, Unsupported
from marginsym.exact.balls.enclose import enclose
from marginsym.laws import line_law, substituted
from marginsym.laws.data import Atom, Lattice, Spread

x = Symbol("x")


def slope(cdf):
    return lambda at: float(mp.diff(cdf, at))


def noncentral_beta(at):
    return sum(sc.poisson.pmf(j, 0.75) * sc.beta.pdf(at, 2.5 + j, 3) for j in range(40))


def davis(at):
    return 2**3 * (at - 1) ** -4 / (math.expm1(2 / (at - 1)) * 2 * special.zeta(3))


def robust_soliton(i):
    ripple = 0.2 * math.log(20 / 0.5) * math.sqrt(20)
    spike = round(20 / ripple)
    ideal = [1 / 20] + [1 / (j * (j - 1)) for j in range(2, 21)]
    extra = [ripple / (20 * j) for j in range(1, spike)] + [ripple * math.log(ripple / 0.5) / 20] + [0] * (20 - spike)
    return (ideal[i - 1] + extra[i - 1]) / (sum(ideal) + sum(extra)) if 1 <= i <= 20 else 0


DENSITIES = [
    ("Arcsin", (1, 3), sc.arcsine(1, 2)),
    ("Benini", (2, 3, 1.5), slope(lambda t: 1 - mp.exp(-2 * mp.log(t / 1.5) - 3 * mp.log(t / 1.5) ** 2))),
    ("Beta", (2, 3), sc.beta(2, 3)),
    ("Beta", (0.5, 2.5), sc.beta(0.5, 2.5)),
    ("Beta", (1, 2), sc.beta(1, 2)),
    ("BetaNoncentral", (2.5, 3, 1.5), noncentral_beta),
    ("BetaPrime", (2, 3.5), sc.betaprime(2, 3.5)),
    ("BoundedPareto", (1.5, 2, 5), sc.truncpareto(1.5, 2.5, scale=2)),
    ("Cauchy", (1, 2.5), sc.cauchy(1, 2.5)),
    ("Chi", (3,), sc.chi(3)),
    ("ChiNoncentral", (3, 2), lambda t: 2 * t * sc.ncx2.pdf(t * t, 3, 4)),
    ("ChiSquared", (5,), sc.chi2(5)),
    ("Dagum", (1.5, 3, 2), sc.burr(3, 1.5, scale=2)),
    ("Davis", (2, 3, 1), davis),
    ("Erlang", (3, 0.7), sc.erlang(3, scale=1 / 0.7)),
    ("ExGaussian", (1, 2, 3), sc.exponnorm(1 / 6, 1, 2)),
    ("Exponential", (2.5,), sc.expon(scale=0.4)),
    ("ExponentialPower", (1, 2, 3), sc.gennorm(3, 1, 2)),
    ("FDistribution", (3, 5), sc.f(3, 5)),
    ("FisherZ", (3, 5), lambda t: 2 * math.exp(2 * t) * sc.f.pdf(math.exp(2 * t), 3, 5)),
    ("Frechet", (3, 2, -1), sc.invweibull(3, -1, 2)),
    ("Gamma", (2.5, 3), sc.gamma(2.5, scale=3)),
    ("Gamma", (3, 0.5), sc.gamma(3, scale=0.5)),
    ("GammaInverse", (3, 2), sc.invgamma(3, scale=2)),
    ("GaussianInverse", (2, 3), sc.invgauss(2 / 3, scale=3)),
    ("Gompertz", (0.5, 2), sc.gompertz(2, scale=2)),
    ("Gumbel", (2, 1), sc.gumbel_r(1, 2)),
    ("Gumbel", (2, 1, True), sc.gumbel_l(1, 2)),
    ("Kumaraswamy", (2, 3), slope(lambda t: 1 - (1 - t**2) ** 3)),
    ("Laplace", (1, 2), sc.laplace(1, 2)),
    ("Levy", (1, 2), sc.levy(1, 2)),
    ("LogCauchy", (1, 2), lambda t: sc.cauchy.pdf(math.log(t), 1, 2) / t),
    ("Logistic", (1, 2), sc.logistic(1, 2)),
    ("LogLogistic", (2, 3), sc.fisk(3, scale=2)),
    ("LogitNormal", (1, 0.5), sc.johnsonsb(-2, 2)),
    ("LogNormal", (1, 0.5), sc.lognorm(0.5, scale=math.e)),
    ("Lomax", (3, 2), sc.lomax(3, scale=2)),
    ("Maxwell", (2,), sc.maxwell(scale=2)),
    ("Moyal", (1, 2), sc.moyal(1, 2)),
    ("Nakagami", (1.5, 4), sc.nakagami(1.5, scale=2)),
    ("Normal", (1, 2), sc.norm(1, 2)),
    ("Pareto", (2, 3), sc.pareto(3, scale=2)),
    ("PowerFunction", (2.5, 1, 3), sc.powerlaw(2.5, 1, 2)),
    ("QuadraticU", (1, 4), slope(lambda t: 4 * (t - 2.5) ** 3 / 27)),
    ("RaisedCosine", (1, 2), sc.cosine(1, 2 / math.pi)),
    ("Rayleigh", (2,), sc.rayleigh(scale=2)),
    ("Reciprocal", (2, 5), sc.loguniform(2, 5)),
    ("ShiftedGompertz", (2, 3), slope(lambda t: (1 - mp.exp(-2 * t)) * mp.exp(-3 * mp.exp(-2 * t)))),
    ("StudentT", (3,), sc.t(3)),
    ("StudentT", (4,), sc.t(4)),
    ("Trapezoidal", (1, 2, 4, 5), sc.trapezoid(0.25, 0.75, 1, 4)),
    ("Triangular", (1, 5, 2), sc.triang(0.25, 1, 4)),
    ("Triangular", (1, 5, 5), sc.triang(1, 1, 4)),
    ("Uniform", (-1, 0.5), sc.uniform(-1, 1.5)),
    ("UniformSum", (4,), sc.irwinhall(4)),
    ("VonMises", (1, 2), lambda t: sc.vonmises.pdf(t, 2, 1)),
    ("Wald", (1, 1), sc.wald()),
    ("Weibull", (2, 3), sc.weibull_min(3, scale=2)),
    ("WignerSemicircle", (2,), sc.semicircular(scale=2)),
]
MASSES = [
    ("Bernoulli", (0.3,), sc.bernoulli(0.3).pmf),
    ("Bernoulli", (0.3, 1, -1), lambda k: {1: 0.3, -1: 0.7}.get(k, 0)),
    ("BetaBinomial", (5, 1.5, 2), sc.betabinom(5, 1.5, 2).pmf),
    ("Binomial", (7, 0.3), sc.binom(7, 0.3).pmf),
    ("Binomial", (3, 0.3, 1, -1), lambda k: sc.binom.pmf((k + 3) / 2, 3, 0.3)),
    ("Binomial", (1000, 0.01), sc.binom(1000, 0.01).pmf),
    ("Die", (6,), sc.randint(1, 7).pmf),
    ("DiscreteUniform", ([-2, 3, 5],), lambda k: (k in (-2, 3, 5)) / 3),
    ("FlorySchulz", (0.5,), sc.nbinom(2, 0.5, loc=1).pmf),
    ("Geometric", (0.5,), sc.geom(0.5).pmf),
    ("Geometric", (0.6,), sc.geom(0.6).pmf),
    ("Hermite", (2, 0), sc.poisson(2).pmf),
    ("Hypergeometric", (10, 7, 5), sc.hypergeom(10, 7, 5).pmf),
    ("IdealSoliton", (4,), lambda k: {1: 1 / 4, 2: 1 / 2, 3: 1 / 6, 4: 1 / 12}.get(k, 0)),
    ("Logarithmic", (0.4,), sc.logser(0.4).pmf),
    ("NegativeBinomial", (3, 0.7), sc.nbinom(3, 0.7).pmf),
    ("NegativeBinomial", (2.5, 0.7), sc.nbinom(2.5, 0.7).pmf),
    ("Poisson", (2.5,), sc.poisson(2.5).pmf),
    ("Rademacher", (), lambda k: (abs(k) == 1) / 2),
    ("RobustSoliton", (20, 0.5, 0.2), robust_soliton),
    ("Skellam", (2, 3), sc.skellam(2, 3).pmf),
    ("Skellam", (0, 3), lambda k: sc.poisson.pmf(-k, 3)),
    ("YuleSimon", (9,), sc.yulesimon(9).pmf),
    ("YuleSimon", (9.5,), sc.yulesimon(9.5).pmf),
    ("Zeta", (7,), sc.zipf(7).pmf),
]


def cases(rows):
    return pytest.mark.parametrize(("name", "arguments", "reference"), rows, ids=[row[0] for row in rows])


def value(expr, at):
    return float(enclose(expr, {x: arb(at)}))


def mass_at(law, k):
    singles = sum(value(atom.mass, k) for atom in law.atoms if atom.point == k)
    return singles + sum(value(part.mass, k) for part in law.lattices if float(part.low) <= k <= float(part.high))


def test_no_law_of_sympy_is_left_out():
    offered = {*crv_types.__all__, *drv_types.__all__, *frv_types.__all__} - {"ContinuousRV", "FiniteRV", "Coin"}
    assert offered == {row[0] for row in DENSITIES + MASSES}


@cases(DENSITIES)
def test_density_agrees_and_has_mass_one(name, arguments, reference):
    law = line_law(getattr(stats, name)(x, *arguments))
    assert not (law.conditions or law.unproved or law.atoms or law.lattices)
    total = 0
    for part in law.spreads:
        assert not part.density.has(Float)
        low, high = float(part.low), float(part.high)
        start = max(low, -3.0)
        for at in np.linspace(start, min(high, start + 7), 6)[1:-1]:
            assert value(part.density, at) == pytest.approx(getattr(reference, "pdf", reference)(at), rel=1e-9)
        density = lambdify(x, part.density, "mpmath")
        if name == "LogCauchy":  # its tails are too heavy for quadrature in x
            total += mp.quad(lambda u, q=density: q(mp.exp(u)) * mp.exp(u), [-1e4, -30, 1, 30, 1e4]) + 4e-4 / math.pi
        elif name in ("Gumbel", "Gompertz", "Moyal", "ExGaussian"):  # and these too light
            total += mp.quad(density, [max(low, -90), 1, 10, 90], maxdegree=5)
        else:
            total += mp.quad(density, [low, 1, high] if low < 1 < high else [low, high], maxdegree=5)
    assert float(total) == pytest.approx(1, abs=1e-6)


@cases(MASSES)
def test_masses_agree_and_sum_to_one(name, arguments, reference):
    law = line_law(getattr(stats, name)(x, *arguments))
    masses = [mass_at(law, k) for k in range(-25, 45)]
    assert masses == pytest.approx([reference(k) for k in range(-25, 45)], rel=1e-9, abs=1e-30)
    assert sum(masses) == pytest.approx(1, abs=1e-7)
    assert not any(part.mass.has(Float) or part.mass == 0 for part in law.atoms + law.lattices)


_FIXED_SHAPE = "BetaNoncentral UniformSum DiscreteUniform Hermite RobustSoliton Erlang".split()  # noqa: SIM905


@cases([row for row in DENSITIES + MASSES if row[0] not in _FIXED_SHAPE and row[1][-1:] not in ((-1,), (True,))])
def test_formula_in_symbols_agrees_at_numbers(name, arguments, reference):
    letters = [Symbol(f"a{index}") for index in range(len(arguments))]
    values = {letter: Rational(str(number)) for letter, number in zip(letters, arguments, strict=True)}
    family, law = (line_law(getattr(stats, name)(x, *given)) for given in (letters, arguments))
    assert substituted(family, values) == law
    assert all(condition.subs(values) for condition in family.conditions)
    if name == "Skellam" and 0 in arguments:
        return
    for part in family.spreads + family.lattices:
        low, high = (float(end.subs(values)) for end in (part.low, part.high))
        if isinstance(part, Lattice):
            k = int(min(max(low, -3) + 1, high))
            assert value(part.mass.subs(values), k) == pytest.approx(reference(k), rel=1e-9)
        elif low < high:
            at = min(max(low, -3) + 0.3, high)
            assert value(part.density.subs(values), at) == pytest.approx(getattr(reference, "pdf", reference)(at))


@pytest.mark.parametrize("name", ["Normal", "Cauchy", "Laplace", "Gamma", "Beta", "Exponential", "Triangular"])
def test_quickly_built_densities_are_in_sympys_canonical_form(name):
    def rebuilt(expr):
        return expr.func(*map(rebuilt, expr.args)) if expr.args else expr

    a, b = symbols("a b", positive=True)
    pairs = [(1, 1), (2, 1), (1, 2), (3, S.Half), (S.Half, S.Half), (a, b), (a + 1, 2 * b), (sqrt(2), pi), (2, 1 + b)]
    pairs += [(0, 1), (-1, 3), (-a, 1), (a - b, 2)] if name in ("Normal", "Cauchy", "Laplace") else []
    for first, second in pairs:
        arguments = {"Exponential": (second,), "Triangular": (-first, second, 0)}.get(name, (first, second))
        for part in line_law(getattr(stats, name)(x, *arguments)).spreads:
            assert part.density == rebuilt(part.density), arguments


def test_densities_read_as_in_a_book():
    assert line_law(stats.Beta(x, 2, 2)).spreads == (Spread(0, 1, 6 * x * (1 - x)),)
    assert line_law(stats.Beta(x, Symbol("a"), 1)).spreads[0].density == Symbol("a") * x ** (Symbol("a") - 1)
    assert line_law(stats.Laplace(x, 0, 1)).spreads == (Spread(-oo, oo, exp(-Abs(x)) / 2),)
    assert line_law(stats.Triangular(x, -1, 1, 0)).spreads == (Spread(-1, 0, 1 + x), Spread(0, 1, 1 - x))
    assert line_law(stats.Geometric(x, 0.5)).lattices == (Lattice(1, oo, 2**-x),)
    assert line_law(stats.Uniform(x, 0.1, 1 / 3)).spreads == (Spread(S(1) / 10, S(1) / 3, S(30) / 7),)


def test_large_or_symbolic_finite_laws_are_lattices():
    n = Symbol("n", integer=True, positive=True)
    assert line_law(stats.Die(x, n)).lattices == (Lattice(1, n, 1 / n),)
    assert line_law(stats.DiscreteUniform(x, range(400))).lattices == (Lattice(0, 399, S(1) / 400),)
    assert line_law(stats.Binomial(x, 10**9, 0.5)).lattices[0].high == 10**9
    assert line_law(stats.Binomial(x, 10**9, 1)).atoms == (Atom(10**9, 1),)


def test_conditions_leave_out_what_is_assumed():
    a, b, p = symbols("a b p")
    s = Symbol("s", positive=True)
    assert line_law(stats.Normal(x, a, b)).conditions == (b > 0,)
    assert line_law(stats.Uniform(x, a, b)).conditions == (a < b,)
    assert line_law(stats.Bernoulli(x, p)).conditions == (p >= 0, p <= 1)
    assert line_law(stats.Bernoulli(x, s)).conditions == (s <= 1,)
    assert line_law(stats.Uniform(x, a - s, a + s)).conditions == ()


@pytest.mark.parametrize(
    ("make", "error", "says"),
    [
        (lambda: stats.Arcsin(x, 2, 1), InvalidInput, "1 > 2"),
        (lambda: stats.Hypergeometric(x, 5, 7, 2), InvalidInput, "5 >= 7"),
        (lambda: stats.Uniform(x, 0, oo), InvalidInput, "finite"),
        (lambda: stats.Normal(x, sqrt(-2), 1), InvalidInput, "real"),
        (lambda: stats.Normal(x, Symbol("x", real=True), 1), InvalidInput, "its own feature"),
        (lambda: stats.Coin(x), InvalidInput, "from_table"),
        (lambda: stats.Normal(x, stats.Normal("m", 0, 1), 1), Unsupported, "itself random"),
        (lambda: stats.Hermite(x, 1, 1), Unsupported, "closed form"),
        (lambda: stats.BetaNoncentral(x, 1, 1.5, 1), Unsupported, "integer"),
        (lambda: stats.Gamma(x, 10**9, 2), Unsupported, "limit"),
    ],
)
def test_refusals(make, error, says):
    law = make()
    with pytest.raises(error, match=says):
        line_law(law)
