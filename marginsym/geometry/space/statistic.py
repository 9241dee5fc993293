"""The geometry of any statistic of several features."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr

from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.geometry.space.strata import Strata, Stratum
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Distribution
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.distribution import SpaceDistribution, StratifiedDistribution


def geometry_in_space(distribution: Distribution, statistic: Expr, cut: Cut) -> Geometry:
    if isinstance(distribution, StratifiedDistribution):
        strata = [
            Stratum(values, mass, geometry_in_space(given, statistic.xreplace(values), cut))
            for values, mass, given in distribution.strata
        ]
        return Strata(distribution.features, strata, cut, (), None)
    if isinstance(distribution, LineDistribution):
        return LineGeometry(distribution.statistic(statistic), cut)
    assert isinstance(distribution, SpaceDistribution)
    sources = tuple(replace(source, label=None) for source in distribution.posed.sources)
    return SpaceGeometry(replace(distribution.posed, sources=sources, eta=distribution.in_features(statistic)), cut)
