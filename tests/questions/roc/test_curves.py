"""Tests between two classes, against a fine partition of the support that NumPy sorts by the likelihood ratio."""

import pickle
import random

import numpy as np
import pytest
from scipy import optimize, stats
from sympy import Interval, N, Rational, S, erf, exp, oo, sqrt, symbols
from sympy import stats as laws

from marginsym import Categorical, InvalidInput, Model, Unsupported, explain

x, y, u = symbols("x y u")
LINE = np.linspace(-25, 25, 100_001)


def pair(name, arguments, twin):
    return getattr(laws, name)(x, *arguments), twin


def random_law(rng, is_count):
    a, b, p = rng.randint(-1, 2), rng.randint(1, 2), Rational(rng.randint(2, 7), 10)
    counts = [
        lambda: pair("Poisson", [a + 2], stats.poisson(a + 2)),
        lambda: pair("Geometric", [p], stats.geom(float(p))),
        lambda: pair("Binomial", [3 * b, p], stats.binom(3 * b, float(p))),
    ]
    densities = [
        lambda: pair("Normal", [a, b], stats.norm(a, b)),
        lambda: pair("Uniform", [a, a + 2 * b], stats.uniform(a, 2 * b)),
        lambda: pair("Exponential", [b], stats.expon(scale=1 / b)),
        lambda: pair("Laplace", [a, 1], stats.laplace(a, 1)),
    ]
    return rng.choice(counts if is_count else densities)()


def random_model(seed, **keywords):
    """The model, and the mass of each class in each small cell."""
    rng, is_count = random.Random(seed), seed % 3 == 0
    (first, zero), (second, one) = random_law(rng, is_count), random_law(rng, is_count)
    if is_count:
        masses = [law.pmf(np.arange(200)) for law in (zero, one)]
    else:
        masses = [np.maximum(np.diff(law.cdf(LINE)), 0) for law in (zero, one)]
    return Model.from_classes(first, second, Rational(2, 5), **keywords), np.array(masses)


def corners(masses):
    order = np.argsort(-np.arctan2(masses[1], masses[0]), kind="stable")
    return np.cumsum(np.pad(masses[:, order], ((0, 0), (1, 0))), axis=1)


@pytest.mark.parametrize("seed", range(9))
def test_the_curve_is_concave_and_agrees_with_a_partition(seed):
    model, masses = random_model(seed)
    false, true = corners(masses)
    levels = [Rational(n, 11) for n in (1, 4, 7, 10)]
    powers = [float(model.roc(level)) for level in levels]
    assert powers == pytest.approx(np.interp(np.array(levels, float), false, true), abs=1e-6)
    assert (np.diff(powers, 2) <= 1e-12).all()
    assert float(model.auc()) == pytest.approx(np.trapezoid(true, false), abs=1e-6)


@pytest.mark.parametrize("seed", [*range(9, 14), 45])
def test_the_best_test_has_its_level_and_its_power(seed):
    model, masses = random_model(seed)
    test = model.neyman_pearson(0.15)
    rates = [float(model.probability(test.region, given=label)) for label in (0, 1)]
    tied = np.isclose(masses[1], float(test.cut) * masses[0], rtol=1e-7, atol=0)
    coin = float(test.randomisation) * masses[:, tied].sum(axis=1)
    assert rates + coin == pytest.approx([0.15, float(test.power)], abs=1e-5)


@pytest.mark.parametrize("seed", range(15, 21))
def test_the_minimax_risk_is_the_greatest_bayes_risk(seed):
    model, (zero, one) = random_model(seed, false_negative_cost=2)

    def bayes_risk(prior):
        return np.minimum((1 - prior) * zero, 2 * prior * one).sum()

    worst, rule = (
        optimize.minimize_scalar(lambda p: -bayes_risk(p), bounds=(0, 1), options={"xatol": 1e-9}),
        model.minimax(),
    )
    assert [float(rule.risk), bayes_risk(float(rule.prior))] == pytest.approx([-worst.fun] * 2, abs=1e-5)


@pytest.mark.parametrize("seed", [3, 4, 7, 9, 12, 13])
def test_the_chernoff_bound_is_the_least_and_never_below_the_bayes_risk(seed):
    model, (zero, one) = random_model(seed)
    both = (zero > 0) & (one > 0)

    def bound(s):
        return ((0.4 * one[both]) ** s * (0.6 * zero[both]) ** (1 - s)).sum()

    least = min(optimize.minimize_scalar(bound, bounds=(0, 1), options={"xatol": 1e-9}).fun, bound(0), bound(1))
    found = [float(own) for own in (model.bayes_risk(), model.chernoff_bound(), model.bhattacharyya_bound())]
    assert found[1:] == pytest.approx([least, bound(0.5)], abs=1e-4)
    assert found[0] <= found[1] + 1e-12


def test_formulas_hold_at_both_ends():
    for first, second in [(laws.Normal(x, 0, 1), laws.Normal(x, 1, 1)), (laws.Gamma(x, 2, 1), laws.Gamma(x, 2, 2))]:
        curve = Model.from_classes(first, second).roc(u)
        assert [curve.subs(u, end) for end in (0, 1)] == [0, 1]
    stairs = Model.from_classes(laws.Geometric(x, 0.5), laws.Geometric(x, 0.25)).roc(u)
    assert [stairs.subs(u, Rational(n, 8)) for n in (0, 2, 3, 8)] == [0, Rational(9, 16), Rational(21, 32), 1]


def test_the_cut_at_the_two_ends():
    model = Model.from_classes(laws.Normal(x, 0, 1), laws.Normal(x, 1, 1))
    never, always = model.neyman_pearson(0), model.neyman_pearson(1)
    assert (never.cut, never.region, never.power) == (oo, S.EmptySet, 0)
    assert (always.cut, always.region, always.power) == (0, S.Reals, 1)
    bounded = Model.from_classes(laws.Exponential(x, 1), laws.Exponential(x, 2))
    assert (bounded.neyman_pearson(0).cut, bounded.neyman_pearson(1).cut) == (2, 0)


def test_normal_classes_in_the_plane():
    def classes(*deviations):
        second = [laws.Normal(x, 1, deviations[0]), laws.Normal(y, 2, deviations[1])]
        return Model.from_classes([laws.Normal(x, 0, 1), laws.Normal(y, 0, 1)], second)

    assert classes(1, 1).auc() == (1 + erf(sqrt(5) / 2)) / 2
    assert "Φ(Δ + Φ⁻¹(u))" in str(explain(classes(1, 1).roc, u))
    edges = np.linspace(-12, 14, 801)
    masses = [
        np.outer(*(np.diff(stats.norm(*own).cdf(edges)) for own in law)).ravel()
        for law in ([(0, 1)] * 2, [(1, 2), (2, 1.5)])
    ]
    false, true = corners(np.array(masses))
    assert float(classes(2, 1.5).auc()) == pytest.approx(np.trapezoid(true, false), abs=1e-4)
    assert float(classes(2, 1.5).roc(0.1)) == pytest.approx(np.interp(0.1, false, true), abs=1e-4)


def test_parameters():
    mu, sigma, p = symbols("mu sigma p", positive=True)
    rule = Model.from_classes(laws.Normal(x, 0, sigma), laws.Normal(x, mu, sigma), p).minimax()
    assert (rule.prior, rule.region) == (S.Half, Interval(mu / 2, oo))
    assert pickle.loads(pickle.dumps(rule)) == rule
    coin = Model.from_classes(Categorical("c", {"h": 0.5, "t": 0.5}), Categorical("c", {"h": p, "t": 1 - p})).minimax()
    assert coin.risk.subs(p, Rational(3, 4)) == Rational(2, 5)
    with pytest.raises(Unsupported, match="depends on the parameters"):
        _ = coin.region


def test_the_chernoff_bound_leaves_out_what_one_class_alone_covers():
    s, a = symbols("s a", positive=True)
    model = Model.from_classes(laws.Uniform(x, 0, 1), laws.Uniform(x, 0, a))
    assert [model.chernoff_bound().subs(a, value) for value in (S.Half, 4)] == [Rational(1, 4), Rational(1, 8)]
    assert model.chernoff_bound(s).subs({a: 4, s: S.Half}) == Rational(1, 4)
    shifted = Model.from_classes(laws.Laplace(x, 0, 1), laws.Laplace(x, 1, 1))
    assert shifted.chernoff_bound(s).subs(s, S.Half) == 3 * exp(-S.Half) / 4
    assert N(Model(S.Half + x**2 / 8, laws.Uniform(x, -1, 1)).chernoff_bound()) == N(Rational(11, 24))


def test_bad_input_names_its_cause():
    three = Model.from_classes({k: laws.Normal(x, k, 1) for k in range(3)})
    for call in (three.auc, three.minimax, three.chernoff_bound, lambda: three.roc(0.5)):
        with pytest.raises(InvalidInput, match="two labels"):
            call()
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(x, laws.Uniform(x, 0, 1)).roc(-0.1)
    with pytest.raises(InvalidInput, match="probability 0"):
        Model(0, laws.Uniform(x, 0, 1)).auc()
    with pytest.raises(InvalidInput, match="actions to be the labels"):
        Model(x, laws.Uniform(x, 0, 1), reject_cost=0.2).minimax()
