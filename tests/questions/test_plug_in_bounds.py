"""Plug-in rules and scores on random models: each value agrees with a grid, and each bound holds."""

import random

import numpy as np
import pytest
from sympy import Rational, S, lambdify, symbols
from sympy.stats import Beta, DiscreteUniform, Uniform

from marginsym import Model, psi_transform

x = symbols("x")
TICKS = (np.arange(200_000) + 0.5) / 200_000
# Each law, with points and their masses.
LAWS = [
    (Uniform(x, 0, 1), TICKS, np.full_like(TICKS, 1 / len(TICKS))),
    (Beta(x, 2, 1), TICKS, 2 * TICKS / len(TICKS)),
    (DiscreteUniform(x, [Rational(k, 6) for k in range(7)]), np.arange(7) / 6, np.full(7, 1 / 7)),
]
LOSSES = {"hinge": lambda z: np.maximum(0, 1 - z), "exponential": lambda z: np.exp(-z)}


def random_problem(seed):
    """A law with its grid, an eta that crosses 1/2, and a linear estimate that may leave [0, 1]."""
    rng = random.Random(seed)
    low, high = rng.sample([Rational(rng.randint(0, 4), 10), Rational(rng.randint(6, 10), 10)], 2)
    estimate = S.Half + Rational(rng.choice([-13, 7, 17]), 10) * (x - Rational(rng.randint(1, 10), 11))
    return *LAWS[seed % len(LAWS)], low + (high - low) * x ** rng.randint(1, 2), estimate


@pytest.mark.parametrize("seed", range(12))
def test_the_excess_risk_is_at_most_each_of_its_bounds(seed):
    law, points, masses, eta, estimate = random_problem(seed)
    false_positive, false_negative = (1, 1) if seed % 2 else (2, 3)
    model = Model(eta, law, false_positive_cost=false_positive, false_negative_cost=false_negative)
    true, guessed = (lambdify(x, f)(points) for f in (eta, estimate))
    cost = false_positive + false_negative
    signed, error = cost * true - false_positive, abs(guessed - true)
    losses = abs(signed) * masses
    expected = [
        losses[(signed >= 0) != (cost * guessed >= false_positive)].sum(),
        cost * error @ masses,
        cost * np.sqrt(error**2 @ masses),
        losses[abs(signed) <= cost * error.max() + 1e-12].sum(),
    ]
    rule = model.plug_in(estimate)
    excess, l1, l2, margin = found = [
        float(v) for v in (rule.excess_risk, rule.l1_bound, rule.l2_bound, rule.margin_bound)
    ]
    assert found == pytest.approx(expected, abs=1e-4)
    assert excess <= l1 <= l2 and excess <= margin


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(6))
def test_psi_of_the_excess_risk_is_at_most_the_excess_surrogate_risk(seed, loss):
    law, points, masses, eta, estimate = random_problem(seed)
    model, score, phi = Model(eta, law), 2 * estimate - 1, LOSSES[loss]
    true, scores = (lambdify(x, f)(points) for f in (eta, score))
    risk = float(model.surrogate_risk(loss, score))
    assert risk == pytest.approx((true * phi(scores) + (1 - true) * phi(-scores)) @ masses, abs=1e-6)
    psi = psi_transform(loss, model.excess_risk(score >= 0))
    assert float(psi) <= risk - float(model.surrogate_risk(loss)) + 1e-12
