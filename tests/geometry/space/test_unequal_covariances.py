"""Normal classes with unequal covariances, against Gauss-Hermite quadrature and SciPy's noncentral chi-squared law."""

import numpy as np
import pytest
from scipy import integrate, special, stats
from sympy import N, Rational, S, Symbol, diag, eye, lambdify, oo, symbols
from sympy.stats import MultivariateNormal

from marginsym import Model, explain
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, thinner_density

t = Symbol("t")


def classes(mean, covariance, **options):
    first = MultivariateNormal("X", [0] * len(mean), eye(len(mean)))
    return Model.from_classes(first, MultivariateNormal("X", mean, covariance), **options)


def log_odds_below(level):
    """For N(0, I) against N((1, 0, 0, 0), 2I): the log odds are |x + (1, 0, 0, 0)|²/4 - 1/2 - 2·log(2)."""
    radius = 4 * (level + 0.5 + 2 * np.log(2))
    return stats.ncx2.cdf(radius, 4, 1), stats.ncx2.cdf(radius / 2, 4, 2)


def margins_below(level):
    odds = np.log((1 + level) / (1 - level))
    return (sum(log_odds_below(odds)) - sum(log_odds_below(-odds))) / 2


@pytest.fixture(scope="module")
def shifted():
    return classes([1, 0, 0, 0], 2 * eye(4))


def test_the_risk_and_the_margin(shifted):
    zero, one = log_odds_below(0)
    assert float(shifted.bayes_risk()) == pytest.approx((1 - zero + one) / 2, 1e-12)
    for level in (0.2, 0.9):
        assert float(shifted.margin_cdf(t).subs(t, Rational(level))) == pytest.approx(margins_below(level), 1e-12)
    assert float(shifted.margin_asymptotic(t) / t) == pytest.approx(margins_below(1e-5) / 1e-5, 1e-8)
    assert (shifted.margin_exponent(), shifted.margin_gap()) == (1, 0)
    assert "is the distribution function of" in " ".join(explain(shifted.margin_cdf, S.Half).text().split())


def test_the_mean_of_the_small_margins(shifted):
    expected = margins_below(0.4) * 0.4 - integrate.quad(margins_below, 0, 0.4)[0]
    assert float(shifted.worst_excess_risk(Rational(1, 5))) == pytest.approx(expected, 1e-10)


def test_a_gap():
    """The odds are least at x = (-1, 0, 0), where they are 9·exp(-1/2)/√24."""
    odds = 9 * np.exp(-0.5) / np.sqrt(24)
    model = classes([1, 0, 0], diag(2, 3, 4), prior=Rational(9, 10))
    assert float(model.margin_gap()) == pytest.approx((odds - 1) / (odds + 1), 1e-12)
    assert model.bayes_risk() == Rational(1, 10)


@pytest.mark.parametrize(
    ("ask", "loss"),
    [
        (lambda m: m.knn_risk(3), lambda e: e * special.bdtr(1, 3, e) + 2 * (1 - e) * special.bdtrc(1, 3, e)),
        (lambda m: m.surrogate_risk("exponential"), lambda e: 2 * np.sqrt(2 * e * (1 - e))),
        (lambda m: m.surrogate_risk("squared"), lambda e: 8 * e * (1 - e) / (2 - e)),
        (
            lambda m: m.surrogate_risk("logistic"),
            lambda e: -special.xlogy(e, e / (2 - e)) - special.xlogy(2 - 2 * e, (2 - 2 * e) / (2 - e)),
        ),
    ],
)
def test_means_of_functions_of_eta(ask, loss):
    mean, covariance = [1, 0], [[2, 1], [1, 1]]
    grid = np.stack(np.meshgrid(*[np.linspace(-12, 12, 601)] * 2), -1)
    zero, one = (
        stats.multivariate_normal([0, 0]).pdf(grid) * 2 / 3,
        stats.multivariate_normal(mean, covariance).pdf(grid) / 3,
    )
    expected = np.sum((zero + one) * loss(one / (zero + one))) * 0.04**2
    answer = ask(classes(mean, covariance, prior=Rational(1, 3), false_positive_cost=2))
    assert float(N(answer)) == pytest.approx(expected, 1e-9)


def test_parameters_need_no_cases():
    b = Symbol("b", positive=True)
    risk = classes([1, 0, 0, 0], diag(b, 2, 2, 2)).bayes_risk()
    zero, one = log_odds_below(0)
    assert float(risk.subs(b, 2)) == pytest.approx((1 - zero + one) / 2, 1e-12)


@pytest.mark.parametrize(("count", "shift"), [(1, 0), (2, 1), (3, 2)])
@pytest.mark.parametrize("way", [-1, 1])
def test_a_thinner_density_has_less_mass_towards_each_end(count, shift, way):
    xs, law = symbols(f"x:{count}"), stats.ncx2(count, shift**2 + 1e-12, scale=2)
    mean = (S(shift), *[S.Zero] * (count - 1))
    form = NormalQuadratic(way * sum(2 * x**2 for x in xs), xs, mean, tuple(map(tuple, eye(count).tolist())))
    tail = lambdify(t, thinner_density(form, t, way * oo, way).subs(t, way * t))
    start = lambdify(t, thinner_density(form, t, S.Zero, -way).subs(t, way * t))
    assert 0 < integrate.quad(tail, 20, np.inf)[0] < law.sf(20)
    assert 0.9 * law.cdf(1e-3) < integrate.quad(start, 0, 1e-3)[0] < law.cdf(1e-3) + 1e-12


def test_a_tsybakov_constant_that_is_reached_where_a_tail_ends():
    """For N(0, I) against N((3, 0), diag(4, 2)), sampled margins have P(M <= t) <= t, with equality at t = 1."""
    normal = np.random.default_rng(0).normal(size=(10**5, 2))
    x, y = np.vstack([normal, normal * [2, 2**0.5] + [3, 0]]).T
    margins = np.sort(abs(np.tanh((x**2 / 2 - (x - 3) ** 2 / 8 + y**2 / 4 - np.log(8) / 2) / 2)))
    assert (np.linspace(0, 1, margins.size) <= margins).all()
    assert classes([3, 0], diag(4, 2)).tsybakov_constant(1) == 1


def test_no_mass_is_left_at_the_end_of_the_range_of_a_form():
    t = Symbol("t")
    law = classes([1, 0], diag(2, 4), prior=Rational(9, 10), false_negative_cost=3).margin_cdf(t)
    assert all(node.has(t) for node in law.find(lambda node: type(node).__name__ == "QuadraticCDF"))
