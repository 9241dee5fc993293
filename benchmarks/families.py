"""Whole families, with one to five parameters."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Abs, Max, Min, S, Symbol, exp, sign, symbols
from sympy.stats import Exponential, Normal, Poisson, Uniform

from marginsym import Model, explain

x, t = symbols("x t")
a, b, c, p, mu, sigma = symbols("a b c p mu sigma", positive=True)
k = Symbol("k", positive=True, integer=True)
theta = Symbol("theta", real=True)
half = S.Half


def _centred(eta: object) -> Model:
    return Model(eta, Uniform(x, -1, 1))


def _gaussians(**options: object) -> Model:
    return Model.from_classes(Normal(x, -mu, sigma), Normal(x, mu, sigma), prior=p, **options)


CASES: dict[str, Callable[[], object]] = {
    "any order and amplitude: P(M <= t)": lambda: _centred(half + c * x**k).margin_cdf(t),
    "any real order: excess risk of any cut": lambda: _centred(half + sign(x) * Abs(x) ** b / 2).excess_risk(
        x >= theta
    ),
    "gap, tangency or crossings: P(M <= t)": lambda: _centred(half + (x**2 - theta) / 4).margin_cdf(t),
    "logistic slope and location: Bayes risk": lambda: _centred(1 / (1 + exp(-a * (x - theta)))).bayes_risk(),
    "clipped ramp: Bayes risk": lambda: _centred(Min(1, Max(0, half + a * (x - theta)))).bayes_risk(),
    "Gaussians, prior and costs: Bayes risk": lambda: _gaussians(
        false_positive_cost=a, false_negative_cost=b
    ).bayes_risk(),
    "two rates and a prior: exponent": lambda: Model.from_classes(
        Exponential(x, a), Exponential(x, b), p
    ).margin_exponent(),
    "two Poisson rates: Bayes risk": lambda: Model.from_classes(
        Poisson(x, a), Poisson(x, b), assume=a < b
    ).bayes_risk(),
    "any order: whole derivation as LaTeX": lambda: explain(_centred(half + x**k / 8)).latex(),
}
