"""Generalisation bounds, at the largest sizes that a course is likely to ask for."""

from __future__ import annotations

import random
from collections.abc import Callable

from marginsym import (
    adaboost_margin_bound,
    explain,
    margin_error,
    vc_margin_bound,
    vc_margin_bound_from_margins,
    vc_sample_size,
)

_random = random.Random(0)
_MARGINS = [1 - 1.2 * _random.random() ** 4 for _ in range(10**6)]
_ERRORS = [_random.uniform(0.3, 0.49) for _ in range(1000)]

CASES: dict[str, Callable[[], object]] = {
    "best M, n = 10^8, gamma = 0.5": lambda: vc_margin_bound(10**8, 1, 0.5, 0.05).total,
    "best M, n = 10^15, gamma = 0.01": lambda: vc_margin_bound(10**15, 1, 0.01, 0.05).total,
    "sample size, gamma = 0.5": lambda: vc_sample_size(1, 1, 0.5, 0.05),
    "sample size near 10^15, gamma = 0.01": lambda: vc_sample_size(0.0125, 1, 0.01, 0.05),
    "margin error of 10^6 margins": lambda: margin_error(_MARGINS, 0.25),
    "best gamma for 10^6 margins": lambda: vc_margin_bound_from_margins(_MARGINS, 1, 0.05).total,
    "AdaBoost, 1000 rounds": lambda: adaboost_margin_bound(_ERRORS, 0.05).vacuous,
    "derivation as LaTeX": lambda: explain(vc_margin_bound, 10**8, 1, 0.5, 0.05).latex(),
}
