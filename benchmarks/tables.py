"""Large finite models

Each case builds its model anew, and then asks one question.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from fractions import Fraction

from sympy import Rational, Symbol, symbols
from sympy.stats import Bernoulli

from marginsym import Model, explain

_random = random.Random(0)
_FEATURES = symbols("x1:13")
_CLASSES = [[Bernoulli(x, Rational(_random.randint(5, 95), 100)) for x in _FEATURES] for _ in range(2)]


def _table(size: int) -> dict[str, tuple[Fraction, float]]:
    weights = [_random.randint(1, 1000) for _ in range(size)]
    whole = sum(weights)
    return {f"v{n}": (Fraction(weight, whole), round(_random.random(), 6)) for n, weight in enumerate(weights)}


_TABLES = {size: _table(size) for size in (1000, 10_000)}
_QUESTIONS: dict[str, Callable[[Model, object], object]] = {
    "Bayes region": lambda m, _: m.bayes_region(),
    "Bayes risk": lambda m, _: m.bayes_risk(),
    "excess risk": lambda m, rule: m.excess_risk(rule),
    "margin CDF": lambda m, _: m.margin_cdf(Symbol("t")),
    "Tsybakov constant": lambda m, _: m.tsybakov_constant(1.5, ties=False),
    "Tsybakov constant, symbolic alpha": lambda m, _: m.tsybakov_constant(Symbol("a", positive=True), ties=False),
    "least excess risk": lambda m, _: m.least_excess_risk(0.9),
    "5 nearest neighbours": lambda m, _: m.knn_risk(5),
    "logistic risk": lambda m, _: m.surrogate_risk("logistic"),
    "exponential risk": lambda m, _: m.surrogate_risk("exponential"),
    "whole derivation": lambda m, _: explain(m).latex(),
}
_MODELS: dict[str, tuple[Callable[[], Model], object]] = {
    "1,000 rows": (lambda: Model.from_table(_TABLES[1000]), set(list(_TABLES[1000])[::2])),
    "10,000 rows": (lambda: Model.from_table(_TABLES[10_000]), set(list(_TABLES[10_000])[::2])),
    "12 binary features": (lambda: Model.from_classes(*_CLASSES), sum(_FEATURES) >= 6),
}


def _case(build: Callable[[], Model], ask: Callable[[Model, object], object], rule: object) -> Callable[[], object]:
    return lambda: ask(build(), rule)


CASES: dict[str, Callable[[], object]] = {
    f"{question}, {size}": _case(build, ask, rule)
    for size, (build, rule) in _MODELS.items()
    for question, ask in _QUESTIONS.items()
}
