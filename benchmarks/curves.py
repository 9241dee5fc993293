"""Curves of 2,000 points, from the model to the floats"""

import math
from functools import partial

import numpy as np
from scipy import integrate, optimize, special
from sympy import S, exp, lambdify, sin, symbols
from sympy.stats import Exponential, Normal, Uniform, VonMises

from marginsym import JointNormal, Model

x, y, z, t = symbols("x y z t")
LEVELS = np.linspace(0.001, 0.2, 2000)
# The tolerances at which SciPy's digits are as good as ours.
root = partial(optimize.brentq, xtol=1e-14)
quad = partial(integrate.quad, epsabs=1e-13, epsrel=1e-13)


def curve(formula, levels=LEVELS):
    return lambdify(t, formula())(levels)


def band(signed, cdf, low, high):
    """P(|signed(X)| <= t) at each level, for a rising function that passes them all."""
    return [
        cdf(root(lambda v, t=t: signed(v) - t, low, high)) - cdf(root(lambda v, t=t: signed(v) + t, low, high))
        for t in LEVELS
    ]


def von_mises_band():
    def mass(width):
        return 2 * sum(
            quad(lambda v: math.exp(math.cos(v)), *ends)[0] for ends in ((0, width), (math.pi - width, math.pi))
        )

    return [mass(math.asin(t)) / (2 * math.pi * special.i0(1)) for t in LEVELS]


def threshold_risk():
    def missed(v):
        return math.exp(-v * v / 2) / math.sqrt(2 * math.pi) * special.expit(v)

    return [quad(missed, -np.inf, t)[0] + quad(missed, -np.inf, -t)[0] for t in LEVELS]


def wave_band():
    turns = np.pi * np.arange(-12, 13)
    return [(special.ndtr(turns + math.asin(t)) - special.ndtr(turns - math.asin(t))).sum() for t in LEVELS]


def two_normals(variances):
    laws = (JointNormal((x, y, z), [0, 0, 0], np.diag(own).tolist()) for own in ([1, 1, 1], variances))
    return Model.from_classes(*laws).margin_cdf(t)


def kepler():
    return Model(S.Half + (x - sin(x) / 2 - 1) / 8, Uniform(x, 0, 3)).margin_cdf(t)


_BOTH = {
    "P(M ≤ t), Kepler's equation": (
        kepler,
        partial(band, lambda v: (v - math.sin(v) / 2 - 1) / 4, lambda v: v / 3, 0, 3),
    ),
    "P(M ≤ t), a branch on a half-line": (
        lambda: Model(1 / (1 + exp(2 - x - x**5)), Exponential(x, 1)).margin_cdf(t),
        partial(band, lambda v: math.tanh((v + v**5 - 2) / 2), lambda v: -math.expm1(-v), 0, 3),
    ),
    "P(M ≤ t), integrals of a von Mises law": (
        lambda: Model((1 + sin(x)) / 2, VonMises(x, 0, 1)).margin_cdf(t),
        von_mises_band,
    ),
    "the risk of x > t, integrals over half-lines": (
        lambda: Model(1 / (1 + exp(-x)), Normal(x, 0, 1)).risk(x > t),
        threshold_risk,
    ),
    "P(M ≤ t), series": (lambda: Model((1 + sin(x)) / 2, Normal(x, 0, 1)).margin_cdf(t), wave_band),
}
CASES = {name: partial(curve, ours) for name, (ours, _) in _BOTH.items()} | {
    "P(M ≤ t), a quadratic form of three features": partial(curve, partial(two_normals, [2, 3, 5])),
    "Kepler's equation at one point": partial(curve, kepler, 0.1),
    "Kepler's equation at a million points": partial(curve, kepler, np.linspace(0, 1, 10**6)),
}
RIVALS = {"SciPy": {name: by_hand for name, (_, by_hand) in _BOTH.items()}}
