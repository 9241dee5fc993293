"""Larger and larger models with one feature"""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Rational, S, cos, exp, pi, sin, stats

from marginsym import Model, check, explain

x, t = sp.Symbol("x", real=True), sp.Symbol("t", positive=True)
HALF = S.Half
SYMMETRIC, UNIT = stats.Uniform(x, -1, 1), stats.Uniform(x, 0, 1)
QUADRATIC, IMPLICIT = HALF + x**2 / 8, HALF + (cos(x) - x) / 5

CASES: dict[str, Callable[[], object]] = {}


def ask(eta: sp.Expr, law: object, question: str, *arguments: object) -> object:
    return getattr(Model(eta, law, time_limit=None), question)(*arguments)


def _polynomial(degree: int) -> sp.Expr:
    """Seeded coefficients, small enough for a valid model on [-1, 1]."""
    rng = random.Random(degree)
    return HALF + sum(Rational(rng.randint(-9, 9) or 1, 20 * (degree + 1)) * x**power for power in range(degree + 1))


def _zigzag(count: int) -> sp.Expr:
    rng = random.Random(count)
    heights = [Rational(rng.randint(1, 99), 100) for _ in range(count + 1)]
    lines = [heights[k] + (heights[k + 1] - heights[k]) * (count * x - k) for k in range(count)]
    return sp.Piecewise(*((line, x <= Rational(k + 1, count)) for k, line in enumerate(lines)))


_LARGER = {
    **{f"degree {degree}": (_polynomial(degree), SYMMETRIC) for degree in (5, 20, 200)},
    **{f"{count} pieces": (_zigzag(count), UNIT) for count in (3, 30, 300)},
    **{f"{count} contacts": ((1 + x * sin(count * pi * x)) / 2, UNIT) for count in (10, 100)},
}
for _name, _model in _LARGER.items():
    for _question in ("threshold_set", "margin_cdf", "bayes_risk"):
        CASES[f"{_question}, {_name}"] = partial(ask, *_model, _question)
CASES |= {
    "explain(m) as LaTeX, 1/2 + x²/8": lambda: explain(Model(QUADRATIC, SYMMETRIC)).latex(),
    "explain(m) as LaTeX, 1/2 + (cos x − x)/5": lambda: explain(Model(IMPLICIT, UNIT)).latex(),
    "50 digits of an implicit CDF": lambda: sp.N(ask(IMPLICIT, UNIT, "margin_cdf", 0.01), 50),
    "50 digits of an integral": lambda: sp.N(ask(1 / (1 + exp(-x)), stats.Normal(x, 0, 1), "bayes_risk"), 50),
    "check a formula": lambda: check("min(1, 2 sqrt(t))", Model(QUADRATIC, SYMMETRIC).margin_cdf, t),
}
