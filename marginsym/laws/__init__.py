"""Laws of features, from `sympy.stats` or our own, as plain data."""

from marginsym.laws.combine import mixed, substituted
from marginsym.laws.line import line_law
from marginsym.laws.normal import Gaussian, gaussian
from marginsym.laws.own import (
    Categorical,
    Density,
    JointNormal,
    Mixture,
    Truncated,
    UniformOn,
    all_features,
    features,
    gaussian_of,
    parameters,
)
from marginsym.laws.rebuilding import categories_of
from marginsym.laws.variables import in_features, is_gaussian
from marginsym.laws.words import describe

__all__ = [
    "Categorical",
    "Density",
    "Gaussian",
    "JointNormal",
    "Mixture",
    "Truncated",
    "UniformOn",
    "all_features",
    "categories_of",
    "describe",
    "features",
    "gaussian",
    "gaussian_of",
    "in_features",
    "is_gaussian",
    "line_law",
    "mixed",
    "parameters",
    "substituted",
]
