"""Quasi-Monte-Carlo estimates, which share no code with the library."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from marginsym import Density, Mixture, UniformOn

_SCIPY = {
    "Uniform": lambda a, b: stats.uniform(a, b - a),
    "Normal": stats.norm,
    "Exponential": lambda rate: stats.expon(scale=1 / rate),
    "Gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "Beta": stats.beta,
    "Laplace": stats.laplace,
    "Triangular": lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a),
    "Bernoulli": lambda p, *_: stats.bernoulli(p),
    "Binomial": lambda n, p, *_: stats.binom(int(n), p),
    "Poisson": stats.poisson,
}


def values(expr, points):
    symbols = [sp.Symbol(name) for name in points]
    with np.errstate(all="ignore"):
        found = sp.lambdify(symbols, expr, ["scipy", "numpy"], dummify=True)(*points.values())
    return found + np.zeros(len(next(iter(points.values()))))


def names(law):
    if hasattr(law, "features"):
        return [x.name for x in law.features]
    size = getattr(law.pspace.distribution, "mu", None)
    return [f"{law.symbol}[{i}]" for i in range(len(size))] if isinstance(size, sp.MatrixBase) else [law.symbol.name]


def frozen(law):
    given = law.pspace.distribution
    if len(names(law)) > 1:
        return stats.multivariate_normal(np.array(given.mu, float).ravel(), np.array(given.sigma, float))
    return _SCIPY[type(given).__name__.removesuffix("Distribution")](*map(float, given.args))


class Sample:
    """Weighted points. A written law is sampled within `box` in each feature."""

    def __init__(self, eta=None, laws=(), classes=None, prior=0.5, box=(-1, 1), bits=15):
        self.box, self.bits = box, bits
        if classes is None:
            self.points, self.weights = self.draw(laws)
            self.eta = values(sp.sympify(eta), self.points)
        else:
            shares = 1 - float(prior), float(prior)
            (first, w0), (second, w1) = map(self.draw, classes)
            self.points = {name: np.concatenate([first[name], second[name]]) for name in first}
            self.weights = np.concatenate([shares[0] * w0, shares[1] * w1])
            f0, f1 = (s * np.prod([self.density(law) for law in c], 0) for s, c in zip(shares, classes, strict=True))
            self.eta = f1 / np.maximum(f0 + f1, 1e-300)
        self.eta = np.where(self.weights > 0, self.eta, 0)

    def draw(self, laws):
        cube = iter(stats.qmc.Sobol(sum(len(names(law)) + 1 for law in laws), seed=7).random_base2(self.bits).T)
        points, weights = {}, 1.0
        for law in laws:
            own, weight = self.of_one(law, np.array([next(cube) for _ in names(law)]), next(cube))
            points, weights = points | dict(zip(names(law), own, strict=True)), weights * weight
        return points, weights / 2**self.bits

    def of_one(self, law, u, pick):
        if isinstance(law, Mixture):
            chosen = np.searchsorted(np.cumsum([float(w) for w, _ in law.components]), pick)
            parts = [self.of_one(part, u, pick) for _, part in law.components]
            return (sum((chosen == i) * part[k] for i, part in enumerate(parts)) for k in (0, 1))
        if isinstance(law, UniformOn | Density):
            own = self.box[0] + (self.box[1] - self.box[0]) * u
            height = self.height(law, dict(zip(names(law), own, strict=True)))
            return own, height / height.mean()
        if len(u) > 1:
            normal = frozen(law)
            return normal.mean[:, None] + np.linalg.cholesky(normal.cov) @ stats.norm.ppf(u), np.ones(len(pick))
        return frozen(law).ppf(u), np.ones(len(pick))

    def height(self, law, points):
        return np.where(values(law.region, points), values(getattr(law, "density", sp.S.One), points), 0)

    def density(self, law):
        if isinstance(law, Mixture):
            return sum(float(weight) * self.density(part) for weight, part in law.components)
        if isinstance(law, UniformOn | Density):
            u = stats.qmc.Sobol(len(law.features), seed=3).random_base2(self.bits + 2).T
            width = self.box[1] - self.box[0]
            mass = self.height(law, dict(zip(names(law), self.box[0] + width * u, strict=True))).mean() * width ** len(
                u
            )
            return self.height(law, self.points) / mass
        own = frozen(law)
        return (own.pdf if hasattr(own, "pdf") else own.pmf)(np.squeeze([self.points[name] for name in names(law)]).T)

    def mean(self, paid):
        return float(np.sum(self.weights * paid))

    def labels(self, rule):
        return values(rule, self.points) > 0

    def bayes_risk(self):
        return self.mean(np.minimum(self.eta, 1 - self.eta))

    def risk(self, rule):
        return self.mean(np.where(self.labels(rule), 1 - self.eta, self.eta))

    def excess_risk(self, rule):
        return self.risk(rule) - self.bayes_risk()

    def disagreement(self, rule):
        return self.mean(self.labels(rule) != (self.eta >= 0.5 - 1e-12))

    def margin_cdf(self, t):
        return self.mean(abs(2 * self.eta - 1) <= float(t) + 1e-12)

    def tie_mass(self):
        return self.margin_cdf(0)


@pytest.fixture
def sample():
    return Sample
