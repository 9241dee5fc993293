"""Laws of features, from `sympy.stats` or our own, as plain data."""

from marginsym.laws.combine import mixed, substituted
from marginsym.laws.line import line_law
from marginsym.laws.normal import Gaussian, gaussian
from marginsym.laws.own import Density, Mixture, UniformOn, all_features, features, parameters
from marginsym.laws.variables import in_features, is_gaussian
from marginsym.laws.words import describe

__all__ = [
    "Density",
    "Gaussian",
    "Mixture",
    "UniformOn",
    "all_features",
    "describe",
    "features",
    "gaussian",
    "in_features",
    "is_gaussian",
    "line_law",
    "mixed",
    "parameters",
    "substituted",
]
