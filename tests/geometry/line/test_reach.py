"""Roots whose equations hold pi, later terms with parameters, series and waves, against mpmath and paper."""

import random

import mpmath
import pytest
from sympy import (
    Integral,
    N,
    Piecewise,
    Rational,
    S,
    Sum,
    Symbol,
    atan,
    cos,
    cosh,
    erf,
    erfinv,
    exp,
    lambdify,
    log,
    oo,
    pi,
    sign,
    sin,
    sqrt,
    symbols,
)
from sympy.stats import (
    Beta,
    Cauchy,
    Exponential,
    Gamma,
    Geometric,
    Laplace,
    Logistic,
    NegativeBinomial,
    Normal,
    Pareto,
    Poisson,
    StudentT,
    Uniform,
    Weibull,
)

from marginsym import InvalidInput, Mixture, Model, check, explain
from marginsym.exact.integrals import summation

x, t = symbols("x t")
a = Symbol("a", positive=True)


def student(degrees):
    scale = mpmath.gamma((degrees + 1) / 2) / mpmath.gamma(degrees / 2) / mpmath.sqrt(degrees * mpmath.pi)
    return lambda point: scale * (1 + point**2 / degrees) ** (-(degrees + 1) / 2)


@pytest.mark.parametrize(("first", "second"), [(1, 2), (3, 2), (5, 4)])
def test_two_student_classes(first, second):
    one, other = student(first), student(second)
    cut = mpmath.findroot(lambda point: one(point) - other(point), (1, 3), solver="anderson")
    expected = mpmath.quad(lambda point: min(one(point), other(point)), [0, cut, mpmath.inf])
    assert float(N(Model.from_classes(StudentT(x, first), StudentT(x, second)).bayes_risk())) == pytest.approx(expected)


@pytest.mark.parametrize(
    "laws",
    [(Exponential(x, 1), Exponential(x, a)), (Pareto(x, 1, 1), Pareto(x, 1, a)), (Uniform(x, 0, 1), Beta(x, a, 1))],
)
def test_later_terms_with_a_parameter(laws):
    """These are one problem, by a change of variable. At a = 2, the likelihood ratio is twice a uniform variable."""
    found = Model.from_classes(*laws, assume=a > 1).margin_asymptotic(t, terms=3)

    def below(level):
        edge = (1 + level) / (2 * (1 - level))
        return (edge + edge**2) / 2

    assert found.subs(a, 2) == (below(t) - below(-t)).series(t, 0, 6).removeO()


def test_a_later_term_that_vanishes_at_one_value_makes_no_case():
    found = Model.from_classes(Normal(x, 0, 1), Normal(x, a, 1)).margin_asymptotic(t, terms=2)
    assert (found - sqrt(2 / pi) * exp(-(a**2) / 8) * (2 * t / a + (1 / a - 4 / (3 * a**3)) * t**3)).expand() == 0


def test_random_series_sum_to_logarithms_and_arctangents():
    chance, j = random.Random(3), Symbol("j")
    for _ in range(25):
        ratio = Rational(chance.choice([-5, -2, -1, 1, 3, 4]), 7)
        step, offset, low = chance.choice([1, 2, 3, 4, 6]), chance.randint(1, 9), chance.randint(0, 3)
        found = summation(ratio**j / (step * j + offset), j, S(low), oo)
        assert not found.has(Sum)
        assert float(found) == pytest.approx(sum(float(ratio) ** n / (step * n + offset) for n in range(low, 120)))


@pytest.mark.parametrize(
    ("eta", "high", "expected"),
    [
        (sqrt(2 - 2 * cos(2 * x)) / 4, pi / 2, 1 / pi),
        (sqrt(1 + cos(x)) / 4, 2 * pi, sqrt(2) / (2 * pi)),
        (sqrt(1 - sin(x)) / 2, pi / 2, 2 * (sqrt(2) - 1) / pi),
        (sqrt(cosh(x) - 1) / 2, 1, sqrt(2) * (cosh(S.Half) - 1)),
    ],
)
def test_roots_of_hidden_squares(eta, high, expected):
    found = Model(eta, Uniform(x, 0, high)).bayes_risk()
    assert not found.has(Integral)
    assert float(found) == pytest.approx(float(expected))


def test_a_wave_under_a_heavy_tail():
    m = Model((1 + cos(x)) / 2, Cauchy(x, 0, 1))
    assert (m.risk(S.false), m.risk(x > 0)) == (S.Half + exp(-1) / 2, S.Half)
    assert "predicts 1 on (0, ∞)" in " ".join(explain(m.risk, x > 0).text().split())


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        (r"\int_0^\infty \frac{\cos 2x}{4 + x^2} dx", pi * exp(-4) / 4),
        (r"\sum_{n=0}^\infty \frac{(-1)^n}{2n+1}", pi / 4),
        (r"\sum_{n=1}^\infty \frac{(-1/2)^n}{n}", log(S(2) / 3)),
        (r"\sum_{n=0}^\infty \frac{1}{(4n+1)(4n+3)}", pi / 8),
    ],
)
def test_typed_series_and_oscillating_integrals(typed, value):
    assert check(typed, value).status == "correct"


def test_an_alternating_series_must_converge():
    with pytest.raises(InvalidInput, match="converge"):
        check(r"\sum_{n=1}^\infty \frac{(-1)^n n}{n+1}", -S.Half)


def poisson(mean, count):
    return mpmath.exp(-mean) * mpmath.mpf(mean) ** count / mpmath.factorial(count)


def test_the_gap_of_a_mixture_of_counts():
    model = Model.from_classes(Mixture((1 / 4, Poisson(x, 3)), (3 / 4, Poisson(x, 1))), Geometric(x, 1 / 2))
    weights = [(poisson(3, n) / 4 + 3 * poisson(1, n) / 4, 0.5**n) for n in range(1, 40)]
    assert float(model.margin_gap()) == pytest.approx(min(abs(v - w) / (v + w) for v, w in weights))


def test_counts_whose_posterior_nears_1_faster_than_any_power():
    model = Model.from_classes(Poisson(x, 1), NegativeBinomial(x, 3, 1 / 3))
    weights = [(poisson(1, n) / 2, (n + 1) * (n + 2) * (2 / 3) ** n / 108) for n in range(150)]
    entropy = sum(v * mpmath.log(1 + w / v) + w * mpmath.log(1 + v / w) for v, w in weights)
    assert float(model.surrogate_risk("logistic")) == pytest.approx(entropy)
    small = sum(v + w for v, w in weights if abs(v - w) <= 0.6 * (v + w))
    assert lambdify(t, model.margin_cdf(t))(0.6) == pytest.approx(small)


def test_a_smooth_loss_needs_no_threshold_set():
    p = Symbol("p", positive=True)
    found = Model.from_classes(Gamma(x, 2, 1), Gamma(x, 3, a), p).surrogate_risk("squared")
    # The weights are x exp(-x)/2 and x**2 exp(-x)/4.
    expected = mpmath.quad(lambda v: 2 * v**2 * mpmath.exp(-v) / (2 + v), [0, mpmath.inf])
    assert float(found.subs({a: 1, p: S.Half})) == pytest.approx(expected)


def test_pareto_classes_with_different_supports():
    """For a = 1, the margin is 1 on (1, 2), and 1/3 with probability 3/4."""
    found = Model.from_classes(Pareto(x, 1, 1), Pareto(x, 2, a)).tsybakov_constant(1)
    assert float(found.subs(a, 1)) == pytest.approx(9 / 4)


def test_a_set_of_points_takes_a_parameter_at_which_another_case_has_a_pole():
    """For a = 1, eta jumps from 0 to 2/3 at x = 2."""
    p = Symbol("p", positive=True)
    found = Model.from_classes(Pareto(x, 1, 1), Pareto(x, 2, a), p).decision_boundary()
    assert set(found.subs(a, 1).subs(p, S.Half)) == {2}


def test_steps_that_pile_up_at_the_margin_0():
    found = Model(1 / 2 + x * exp(-(x**2)), Poisson(x, 4)).margin_cdf(t)
    # The margin is 0 at x = 0, and 0.73, 0.073 and 0.0007 at x = 1, 2 and 3.
    assert found.subs(t, 0) == exp(-4)
    assert float(found.subs(t, Rational(1, 100))) == pytest.approx(1 - poisson(4, 1) - poisson(4, 2))


def test_a_tail_on_which_derivatives_only_grow():
    def excess(v):
        return 9 * mpmath.exp(-v) / (1 + mpmath.exp(-v)) ** 2 - mpmath.exp(-mpmath.sqrt(v)) / (2 * mpmath.sqrt(v))

    found = Model.from_classes(Weibull(x, 1, 1 / 2), Logistic(x, 0, 1), 0.9).threshold_set()
    expected = [mpmath.findroot(excess, bracket, solver="anderson") for bracket in ((0.01, 1), (1, 20))]
    assert sorted(map(float, found)) == pytest.approx(expected)


def test_putting_a_number_into_an_implicit_answer_does_not_clear_sympys_cache_over_and_over(monkeypatch):
    least = Model.from_classes(Normal(x, 0, 1), Normal(x, 1, 1)).tsybakov_constant(a)
    cleared = []
    monkeypatch.setattr("marginsym.sympy_internals.clear_cache", lambda: cleared.append(True))
    least.subs(a, Rational(1, 4))
    assert len(cleared) < 50


def test_later_terms_with_two_parameters():
    """For k = 1, M <= t between (1 - t)/(1 + t) and its reciprocal."""
    k = Symbol("k", positive=True, integer=True)
    found = Model(1 / (1 + x**k), Exponential(x, a)).margin_asymptotic(t, terms=2)
    assert found.subs({k: 1, a: 1}) == 4 * t * exp(-1) - 4 * t**3 * exp(-1) / 3


def test_bars_are_opened_so_that_the_law_has_a_slope():
    """M <= t where the ratio of the weights, 3 (1 - x)/(2 sqrt(x)), lies between (1 - t)/(1 + t) and its reciprocal."""

    def below(ratio):
        root = mpmath.sqrt(ratio**2 / 9 + 1) - ratio / 3
        return root - root**3 / 3 + root**2 / 3

    found = Model.from_classes(Beta(x, 1 / 2, 2), Beta(x, 1, 1), 1 / 3).margin_cdf(t)
    expected = mpmath.diff(lambda level: below((1 - level) / (1 + level)) - below((1 + level) / (1 - level)), 0.25)
    assert float(found.diff(t).subs(t, Rational(1, 4))) == pytest.approx(expected)


def test_a_threshold_below_the_centre_of_a_probit():
    (point,) = Model((1 + erf(x**3)) / 2, Cauchy(x, 1, 1), false_positive_cost=1 / 2).threshold_set()
    assert point == -(erfinv(Rational(1, 3)) ** Rational(1, 3))


def test_two_poisson_classes_with_a_mean_and_a_prior_in_symbols():
    p = Symbol("p", positive=True)
    found = Model.from_classes(Poisson(x, 1), Poisson(x, a), p, assume=a > 1).bayes_risk()
    assert len(found.args) == 2
    for mean, prior in ((2, Rational(1, 3)), (3, Rational(19, 20)), (Rational(3, 2), S.Half)):
        expected = sum(min((1 - prior) * poisson(1, n), prior * poisson(float(mean), n)) for n in range(40))
        assert float(found.subs({a: mean, p: prior})) == pytest.approx(float(expected))


def test_a_tsybakov_constant_where_the_margin_starts_like_a_root():
    """M = 2 atan(sqrt(|x - 1|))/pi, and the density is 1/8 + 3 exp(-x)/8 on (0, 2)."""
    eta = S.Half + atan(sign(x - 1) * sqrt(abs(x - 1))) / pi
    found = Model(eta, Mixture((1 / 4, Uniform(x, 0, 2)), (3 / 4, Laplace(x, 0, 1)))).tsybakov_constant(1 / 4)

    def below(reach):
        return min(reach, 1) / 4 + 3 * (1 - mpmath.exp(1 - reach) / 2 - mpmath.exp(-1 - reach) / 2) / 4

    ratios = (below(j / 100) / (2 * mpmath.atan(mpmath.sqrt(j / 100)) / mpmath.pi) ** 0.25 for j in range(100, 1000))
    assert float(found) == pytest.approx(max(ratios), rel=1e-5)


def test_the_least_excess_risk_along_an_implicit_branch():
    """Against the mean of the smallest margins on a grid. Outside (0, 1) the margin is 1, and so is not among them."""
    u = Symbol("u")
    found = Model.from_classes(Beta(x, 1, 2), Normal(x, 2, 1), false_positive_cost=2).least_excess_risk(u)
    weights = [(1 - v, mpmath.npdf(v, 2) / 2) for v in mpmath.linspace(1 / 8000, 1 - 1 / 8000, 4000)]
    left, expected = 0.01, 0
    for margin, mass in sorted((abs(one - 2 * zero) / (zero + one), (zero + one) / 4000) for zero, one in weights):
        expected, left = expected + margin * min(mass, left), max(left - mass, 0)
    assert float(found.subs(u, Rational(1, 100))) == pytest.approx(float(expected), rel=1e-3)


def test_a_case_that_is_empty_at_a_value_of_a_parameter_may_divide_by_it():
    theta = Symbol("theta", real=True)
    law = Piecewise((8 * t**2 / theta + 8 * t, t < -theta / 4), (4 * t - theta / 2, True))
    assert lambdify(t, law.subs(theta, 0))(0.125) == 0.5
