"""Several features

Each time includes loading the code for several features, and leaves out SymPy's own construction of the laws.
"""

from __future__ import annotations

from collections.abc import Callable

from sympy import Rational, Symbol, exp, symbols
from sympy.stats import Exponential, MultivariateNormal, Normal, Uniform

from marginsym import Model, UniformOn

x, y, z, t = symbols("x y z t")
_HALF = Rational(1, 2)
_SQUARE = Uniform(x, -1, 1), Uniform(y, -1, 1)
_BALL = UniformOn(x**2 + y**2 + z**2 <= 1, x, y, z)
_TRIANGLE = UniformOn((x >= 0) & (y >= 0) & (x + y <= 1), x, y)
_RATES = [Exponential(x, 1), Exponential(y, 2)], [Exponential(x, 2), Exponential(y, 4)]
_MANY = symbols("x0:50")
_NORMALS = [Normal(feature, 0, 1) for feature in _MANY]
_COVARIANCE = [[_HALF ** abs(i - j) for j in range(50)] for i in range(50)]
_CLASSES = [MultivariateNormal("X", [Rational(k * (i % 7), 10) for i in range(50)], _COVARIANCE) for k in (0, 1)]
_SCORE = sum((index % 5 + 1) * feature for index, feature in enumerate(_MANY)) / 10
_CIRCLE = _HALF + (x**2 + y**2 - _HALF**2) / 4

CASES: dict[str, Callable[[], object]] = {
    "linear discriminant, 50 correlated features": lambda: Model.from_classes(*_CLASSES).bayes_risk(),
    "linear rule, 50 correlated features": lambda: Model.from_classes(*_CLASSES).excess_risk(Symbol("X[6]") >= 0),
    "logistic regression, 50 features": lambda: Model(1 / (1 + exp(-_SCORE)), *_NORMALS).margin_cdf(t),
    "circle in a square, P(M <= t)": lambda: Model(_CIRCLE, *_SQUARE).margin_cdf(t),
    "circle in a square, Bayes risk": lambda: Model(_CIRCLE, *_SQUARE).bayes_risk(),
    "sphere in a ball, P(M <= t)": lambda: Model(x**2 + y**2 + z**2, _BALL).margin_cdf(t),
    "saddle, P(M <= t)": lambda: Model((1 + x * y) / 2, *_SQUARE).margin_cdf(t),
    "triangle, excess risk": lambda: Model(x + y / 4, _TRIANGLE).excess_risk(x >= y),
    "exponential classes, Bayes risk": lambda: Model.from_classes(*_RATES).bayes_risk(),
}
