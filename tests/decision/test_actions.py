"""Any classes and actions: laws that every Bayes rule obeys, and independent numerics on random models."""

import pickle
import random

import numpy as np
import pytest
from scipy import stats
from sympy import Eq, Interval, Rational, S, Symbol, symbols
from sympy.stats import Bernoulli, Exponential, Laplace, Normal, Poisson, Triangular, Uniform

from marginsym import Categorical, InvalidInput, Model, Unsupported, explain

x, y, t = symbols("x y t")
HALF = S.Half
GRID = np.linspace(-30, 30, 1_200_001)[:-1] + 2.5e-5


def random_classes(seed):
    """Laws, their densities on the grid, priors, and a loss table with an action more than there are labels."""
    rng = random.Random(seed)
    count, kind = rng.randint(3, 6), rng.choice(["normal", "uniform", "laplace", "tent"])
    laws, densities = {}, []
    for label in range(count):
        centre, width = rng.randint(-4, 4), rng.randint(1, 2)
        law, twin = {
            "normal": lambda m, s: (Normal(x, m, s), stats.norm(m, s)),
            "uniform": lambda m, s: (Uniform(x, m - s, m + 2 * s), stats.uniform(m - s, 3 * s)),
            "laplace": lambda m, _: (Laplace(x, m, 1), stats.laplace(m, 1)),
            "tent": lambda m, s: (Triangular(x, m - s, m + s, m), stats.triang(0.5, m - s, 2 * s)),
        }[kind](centre, width)
        laws[f"c{label}"] = law
        densities.append(twin.pdf(GRID))
    shares = rng.sample(range(2, 12), count)
    priors = {label: Rational(share, sum(shares)) for label, share in zip(laws, shares, strict=True)}
    loss = {
        action: {label: 0 if action == label else rng.randint(1, 3) for label in laws} for action in [*laws, "pass"]
    }
    return laws, priors, loss, np.array(densities) * np.array([float(p) for p in priors.values()])[:, None]


@pytest.mark.parametrize("seed", range(10))
def test_risks_and_margins_agree_with_a_grid(seed):
    laws, priors, _, weights = random_classes(seed)
    model, step = Model.from_classes(laws, prior=priors), GRID[1] - GRID[0]
    total, ranked = weights.sum(0), np.sort(weights, axis=0)
    assert float(model.bayes_risk()) == pytest.approx(1 - ranked[-1].sum() * step, abs=1e-6)
    small = total[ranked[-1] - ranked[-2] <= 0.137 * total].sum() * step
    assert float(model.margin_cdf(0.137)) == pytest.approx(small, abs=2e-4)
    assert [sum(map(float, row.values())) for row in model.confusion().values()] == pytest.approx([1] * len(laws))


@pytest.mark.parametrize("seed", [1, 2, 5, 7])
def test_a_loss_table_agrees_with_a_grid(seed):
    laws, priors, loss, weights = random_classes(seed)
    costs = np.array([list(row.values()) for row in loss.values()]) @ weights
    want = costs.min(0).sum() * (GRID[1] - GRID[0])
    assert float(Model.from_classes(laws, prior=priors, loss=loss).bayes_risk()) == pytest.approx(want, abs=1e-6)


@pytest.mark.parametrize("seed", range(10, 16))
def test_what_holds_of_every_bayes_rule(seed):
    laws, priors, _, _ = random_classes(seed)
    model, rng = Model.from_classes(laws, prior=priors), random.Random(seed)
    least, labels = float(model.bayes_risk()), list(laws)
    renamed = Model.from_classes({(k,): laws[k] for k in labels[::-1]}, prior={(k,): priors[k] for k in labels})
    dear = Model.from_classes(laws, prior=priors, reject_cost=1)
    assert [float(renamed.bayes_risk()), float(dear.bayes_risk())] == pytest.approx([least, least])
    assert [dear.bayes_region(label) for label in labels] == [model.bayes_region(label) for label in labels]
    rule = {label: x < rng.randint(-4, 4) for label in labels[1:]} | {labels[0]: True}
    assert float(model.excess_risk(rule)) == pytest.approx(float(model.risk(rule)) - least)
    assert float(model.risk(rule)) >= least
    for point in (Rational(step, 2) for step in range(-10, 11)):
        holding = [label for label in labels if model.bayes_region(label).contains(point)]
        if holding:
            assert holding == [model.bayes_decision(point)]
        else:
            with pytest.raises(InvalidInput, match="outside the support"):
                model.bayes_decision(point)


@pytest.mark.parametrize(
    "laws",
    [
        (Normal(x, 0, 1), Normal(x, 1, 2)),
        (Poisson(x, 1), Poisson(x, 3)),
        (Uniform(x, 0, 2), Exponential(x, 1)),
        ([Normal(x, 0, 1), Normal(y, 0, 1)], [Normal(x, 1, 1), Normal(y, 2, 1)]),
        ([Normal(x, 0, 1), Bernoulli(y, 0.2)], [Normal(x, 2, 1), Bernoulli(y, 0.7)]),
    ],
)
def test_two_labels_by_name_or_with_a_dear_rejection_are_the_plain_model(laws):
    plain = Model.from_classes(*laws, prior=0.3)
    named = Model.from_classes(dict(zip(["no", "yes"], laws, strict=True)), prior={"yes": 0.3, "no": 0.7})
    dear = Model.from_classes(*laws, prior=0.3, reject_cost=2)
    assert (named.bayes_risk(), named.bayes_region()) == (plain.bayes_risk(), plain.bayes_region())
    assert float(dear.bayes_risk()) == pytest.approx(float(plain.bayes_risk()))
    errors = 0.7 * plain.false_positive_rate() + 0.3 * named.false_negative_rate()
    assert float(errors) == pytest.approx(float(plain.bayes_risk()))


def test_a_later_action_wins_where_it_only_touches():
    model = Model.from_posteriors({"a": HALF, "b": HALF - x**2 / 4, "c": x**2 / 4}, Uniform(x, -1, 1))
    assert (model.bayes_region("b"), model.threshold_set(), model.decision_boundary()) == ({0}, {0}, S.EmptySet)
    assert model.margin_exponent() == HALF


def test_masses_outweigh_a_density_on_the_integers():
    region = Model.from_classes(Poisson(x, 2), Normal(x, 1, 1)).bayes_region()
    assert [bool(region.contains(point)) for point in (0, 3, HALF, -1)] == [False, False, True, True]


def test_actions_in_either_order():
    loss = {"treat": {0: 1, 1: 0}, "wait": {0: 0, 1: 3}}
    model = Model(x, Uniform(x, 0, 1), loss=loss)
    assert (model.bayes_region("wait"), model.bayes_risk()) == (Interval(0, Rational(1, 4)), Rational(3, 8))
    shifted = Model(x, Uniform(x, 0, 1), loss={"wait": {0: 1, 1: 4}, "treat": {0: 2, 1: 1}})
    assert (shifted.bayes_risk(), shifted.excess_risk({"wait": True})) == (Rational(11, 8), Rational(9, 8))


def test_a_categorical_feature_beside_a_continuous_one():
    def side(red, mean):
        return [Categorical("colour", {"red": red, "blue": 1 - red}), Uniform(x, mean, mean + 2)]

    model = Model.from_classes(side(Rational(1, 4), 0), side(Rational(3, 4), 1))
    assert (model.bayes_risk(), model.posterior(at=("red", 1.5))) == (Rational(1, 8), Rational(3, 4))
    assert model.probability("colour = red and x < 2", given=1) == Rational(3, 8)
    assert model.bayes_region().has(Eq(Symbol("colour"), Symbol("red")))


def test_the_half_margin_changes_margins_and_no_risk():
    whole, half = (Model(x**2, Uniform(x, 0, 1), half_margin=flag) for flag in (False, True))
    assert half.margin_cdf(Rational(1, 5)) == whole.margin_cdf(Rational(2, 5))
    assert half.least_excess_risk(HALF).equals(whole.least_excess_risk(HALF))
    assert half.excess_risk(x > HALF) == whole.excess_risk(x > HALF)
    assert "twice the margin M = |η − 1/2|" in " ".join(str(explain(half.excess_risk, x > HALF)).split())


def test_values_for_parameters_and_pickles():
    c = Symbol("c", positive=True)
    model = pickle.loads(pickle.dumps(Model.from_classes({"a": "x ~ U(0, 1)", "b": Uniform(x, 0, c)}, reject_cost="r")))
    assert model.subs({c: 2, "r": 0.25}).bayes_risk() == Rational(3, 16)
    with pytest.raises(InvalidInput, match="positive"):
        model.subs(c, -1)
    with pytest.raises(Unsupported, match="depends on the parameters"):
        model.subs(c, 2).bayes_decision(HALF)


THREE = {"a": Normal(x, 0, 1), "b": Normal(x, 1, 1), "c": Normal(x, 2, 1)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model.from_classes(THREE, prior={"a": 0.5, "b": 0.2, "c": 0.2}), "9/10"),
        (lambda: Model.from_classes(*THREE.values()), r"from_classes\(\{"),
        (lambda: Model.from_classes(THREE).bayes_region("d"), "'a', 'b', 'c'"),
        (lambda: Model.from_classes(THREE).false_positive_rate(), "two labels"),
        (lambda: Model.from_classes(THREE).contacts(), "two labels"),
        (lambda: Model.from_classes(THREE).risk({"a": x < 0, "b": x > 1}), "no action on"),
        (lambda: Model.from_classes(THREE, loss={"go": {"a": 0, "b": 1}, "stay": {}}), "no cost for 'c'"),
        (lambda: Model.from_posteriors({"a": x, "b": x}, Uniform(x, 0, 1)).bayes_risk(), "sum to 1"),
        (lambda: Model.from_posteriors({1: x, 2: x, 3: 1 - 2 * x}, Uniform(x, 0, 1)).bayes_risk(), "posterior of 3"),
        (lambda: Model.from_table({"u": (1, {"a": 0.5, "b": 0.4})}), "sum to 1"),
        (lambda: Model(x, Uniform(x, 0, 1), loss={0: {0: 0, 1: 1}}, false_positive_cost=2), "not both"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InvalidInput, match=message):
        call()
