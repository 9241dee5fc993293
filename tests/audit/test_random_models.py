"""No derivation of a random classroom model has a fault that the audit can find, and the audit finds planted ones."""

import random
from dataclasses import replace

import pytest
from sympy import Piecewise, Rational, S, Symbol, exp
from sympy.stats import Beta, Binomial, Exponential, Geometric, Laplace, Normal, Poisson, Rayleigh, Uniform

from audit import faults_of
from marginsym import Model, explain
from marginsym.steps import step

x, y, t = Symbol("x"), Symbol("y"), Symbol("t")
a = Symbol("a", positive=True)


def share(chance):
    return Rational(chance.randint(1, 9), 10)


def by_eta(chance, **costs):
    low, high = share(chance) / 2, (1 + share(chance)) / 2
    on_the_unit = low + (high - low) * x ** chance.randint(1, 3), Piecewise((low, x < share(chance)), (high, True))
    if chance.random() < 0.7:
        return Model(chance.choice(on_the_unit), chance.choice([Uniform(x, 0, 1), Beta(x, 2, 2)]), **costs)
    return Model(1 / (1 + exp(1 - chance.randint(1, 3) * x)), Uniform(x, -1, 2), **costs)


def by_classes(chance, **costs):
    first, second = chance.sample(range(1, 5), 2)
    law = chance.choice(
        [
            lambda k: Exponential(x, k),
            lambda k: Normal(x, k, 1),
            lambda k: Laplace(x, k, 1),
            lambda k: Rayleigh(x, k),
            lambda k: Uniform(x, 0, k),
            lambda k: Poisson(x, k),
            lambda k: Geometric(x, Rational(1, k + 1)),
            lambda k: Binomial(x, 4, Rational(k, 5)),
        ]
    )
    return Model.from_classes(law(first), law(second), share(chance), **costs)


def by_a_table(chance, **costs):
    return Model.from_table({k: (mass, float(share(chance))) for k, mass in enumerate((0.2, 0.3, 0.5))}, **costs)


def with_a_parameter(chance, **costs):
    return Model(chance.choice([S.Half + a * x, a * (1 + x) / 2]), Uniform(x, -1, 1), **costs)


def in_the_plane(chance, **costs):
    if chance.random() < 0.5:
        return Model((x + y) / 2, Uniform(x, 0, 1), Uniform(y, 0, 1), **costs)
    shifted = [Normal(x, chance.randint(1, 2), 1), Normal(y, 1, 1)]
    return Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], shifted, share(chance), **costs)


KINDS = {by_eta: 4, by_classes: 9, by_a_table: 2, with_a_parameter: 2, in_the_plane: 2}


@pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind, count in KINDS.items() for seed in range(count)])
def test_a_random_model_has_no_fault(kind, seed):
    chance = random.Random(f"{kind.__name__} {seed}")
    model = kind(chance, **chance.choice([{}, {}, {"false_negative_cost": 2}]))
    rule = x >= 2 * share(chance)
    others = [(model.excess_risk, rule), (model.risk, rule), (model.margin_cdf, t), (model.confusion,)]
    checked = 0
    for question, *arguments in [(model.bayes_risk,), *chance.sample(others, 2)]:
        derivation = explain(question, *arguments)
        faults, count = faults_of(derivation, model, *arguments)
        assert faults + faults_of(derivation, model, *arguments, setup=False)[0] == []
        checked += count
    assert checked


@pytest.mark.parametrize(
    ("planted", "fault"),
    [
        (step("So", "R(g) = ∫_0^1 {x} d{x} = 1/3.", x=x), "false"),
        (step("So", "R(g) = ∫_0^1 {x} d{x} = [{x}²]_0^1.", x=x), "false"),
        (step("So", "η({x}) = {other}.", x=x, other=a * x**2), "false"),
        (step("So", "R(g^*) = 7/8."), "false"),
        (step("So", "R(g) = 1/3 ≈ 0.3433."), "false"),
        (step("So", "η({x}) ≥ 1/4 ⇔ {x} ≤ 1/(4{a}).", x=x, a=a), "not equivalent"),
        (step("So", "R(g) = ∫_0^1 q({x}) d{x}.", x=x), "q is not defined"),
    ],
)
def test_a_planted_fault_is_found(planted, fault):
    model = Model(a * x, Uniform(x, 0, 1), assume=a < S.Half)
    derivation = explain(model.bayes_risk)
    assert faults_of(derivation, model)[0] == []
    [found] = faults_of(replace(derivation, steps=(*derivation.steps, planted)), model)[0]
    assert found.startswith(fault)


def test_a_missing_assumption_is_found():
    model = Model(a * x, Uniform(x, 0, 1))
    derivation = explain(model.threshold_set)
    faults, _ = faults_of(replace(derivation, steps=derivation.steps[1:]), model)
    assert any("a is positive" in fault for fault in faults) and any("model needs" in fault for fault in faults)
