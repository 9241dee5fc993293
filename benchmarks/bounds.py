"""Generalisation bounds, at the largest sizes that a course is likely to ask for."""

from __future__ import annotations

import random
from collections.abc import Callable

from sympy import E, Symbol, exp, log, sqrt

from marginsym import (
    adaboost,
    adaboost_margin_bound,
    explain,
    finite_class_bound,
    margin_error,
    sample_size,
    vc_margin_bound,
    vc_margin_bound_from_margins,
    vc_sample_size,
)

_random = random.Random(0)
_MARGINS = [1 - 1.2 * _random.random() ** 4 for _ in range(10**6)]
_ERRORS = [_random.uniform(0.3, 0.49) for _ in range(1000)]
_LABELS = [_random.choice((1, -1)) for _ in range(100)]
_VOTES = {rule: [y if _random.random() < 0.6 else -y for y in _LABELS] for rule in range(50)}
n, eps = Symbol("n", positive=True, integer=True), Symbol("epsilon", positive=True)


def _whole_run() -> object:
    run = adaboost(_VOTES, _LABELS, 15)
    return run.errors, run.alphas, run.weights, run.margins, run.training_error


CASES: dict[str, Callable[[], object]] = {
    "best M, n = 10^8, gamma = 0.5": lambda: vc_margin_bound(10**8, 1, 0.5, 0.05).total,
    "best M, n = 10^15, gamma = 0.01": lambda: vc_margin_bound(10**15, 1, 0.01, 0.05).total,
    "sample size, gamma = 0.5": lambda: vc_sample_size(1, 1, 0.5, 0.05),
    "sample size near 10^15, gamma = 0.01": lambda: vc_sample_size(0.0125, 1, 0.01, 0.05),
    "margin error of 10^6 margins": lambda: margin_error(_MARGINS, 0.25),
    "best gamma for 10^6 margins": lambda: vc_margin_bound_from_margins(_MARGINS, 1, 0.05).total,
    "AdaBoost, 1000 rounds": lambda: adaboost_margin_bound(_ERRORS, 0.05).vacuous,
    "finite class": lambda: finite_class_bound(500, 1000, 0.05).vacuous,
    "n for Hoeffding's bound, in symbols": lambda: sample_size(sqrt(log(40) / (2 * n)), eps, n),
    "n for a VC bound of two terms": lambda: sample_size(
        sqrt(6 * log(E * n / 3) / n) + sqrt(log(20) / (2 * n)), 0.1, n
    ),
    "n for a bound that rises first": lambda: sample_size(8 * (n**5 + 1) * exp(-n / 3200), 0.05, n),
    "n for a growth function of degree 10": lambda: sample_size(sqrt(8 / n * log(80 * (2 * n) ** 10 + 80)), 0.05, n),
    "run of 15 rounds on 100 points": lambda: adaboost(_VOTES, _LABELS, 15),
    "the same with every weight and margin": _whole_run,
    "derivation as LaTeX": lambda: explain(vc_margin_bound, 10**8, 1, 0.5, 0.05).latex(),
}
