"""Classes, actions and tests.

Each case builds its model anew, and then asks one question.
"""

from __future__ import annotations

from collections.abc import Callable

from sympy import Rational, symbols
from sympy.stats import Bernoulli, Binomial, Normal, Poisson, Uniform

from marginsym import Model, explain

x, y, t, u, theta = symbols("x y t u theta")
mu, sigma = symbols("mu sigma", positive=True)
_LEVEL = Rational(1, 20)


def _normals(count: int, **keywords: object) -> Model:
    return Model.from_classes({k: Normal(x, 2 * k, 1) for k in range(count)}, **keywords)


def _unequal() -> Model:
    return Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], [Normal(x, 1, 2), Normal(y, 0, 3)])


def _naive_bayes() -> Model:
    features = list(enumerate(symbols("x1:11"), 1))
    return Model.from_classes(*([Bernoulli(z, Rational(k + shift, 23)) for k, z in features] for shift in (2, 7)))


CASES: dict[str, Callable[[], object] | tuple[str, ...]] = {
    "Bayes risk, 3 normal classes": lambda: _normals(3).bayes_risk(),
    "Bayes risk, 3 normal classes and rejection": lambda: _normals(3, reject_cost=Rational(1, 4)).bayes_risk(),
    "Bayes risk, 50 normal classes": lambda: _normals(50).bayes_risk(),
    "confusion matrix, 3 normal classes": lambda: _normals(3).confusion(),
    "margin CDF, with rejection": lambda: Model(x, Uniform(x, 0, 1), reject_cost=Rational(1, 4)).margin_cdf(t),
    "ROC curve, normal classes": lambda: _normals(2).roc(u),
    "ROC curve, in symbols": lambda: Model.from_classes(Normal(x, 0, sigma), Normal(x, mu, sigma)).roc(u),
    "area, normal classes": lambda: _normals(2).auc(),
    "area, unequal covariances": lambda: _unequal().auc(),
    "area, 10 binary features": lambda: _naive_bayes().auc(),
    "best test, binomial": lambda: Model.from_classes(Binomial(x, 10, 0.5), Binomial(x, 10, 0.7)).neyman_pearson(
        _LEVEL
    ),
    "best test, Poisson": lambda: Model.from_classes(Poisson(x, 1), Poisson(x, 3)).neyman_pearson(_LEVEL),
    "minimax, normal classes": lambda: _normals(2).minimax(),
    "best threshold": lambda: Model(4 * x * (1 - x), Uniform(x, 0, 1)).best_rule(x >= theta, theta),
    "Chernoff bound, normal classes": lambda: _normals(2, prior={0: 0.3, 1: 0.7}).chernoff_bound(),
    "derivation of a best test": lambda: explain(_normals(2).neyman_pearson, _LEVEL).latex(),
    "derive --ask auc": ("derive", "--class0", "x ~ N(0, 1)", "--class1", "x ~ N(2, 1)", "--ask", "auc"),
}
