"""Which route suits a model."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Piecewise, S

from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.geometry.space.strata import Strata
from marginsym.geometry.table import TableGeometry
from marginsym.laws import Gaussian
from marginsym.laws.data import LineLaw
from marginsym.narration.normal import joint_normal, normal_classes
from marginsym.narration.table import MOST_TERMS
from marginsym.probability.space.joint import domains
from marginsym.probability.table.distribution import TableDistribution
from marginsym.routes.areas import MOST_CASES, EtaInCases, UniformClasses, uniform_domain
from marginsym.routes.base import Route, Structure, is_equal
from marginsym.routes.conditioning import MOST_VALUES, conditioning
from marginsym.routes.counts import Counts
from marginsym.routes.densities import Densities
from marginsym.routes.finite import FiniteFeatures
from marginsym.routes.independent import Independent, laws_by_class
from marginsym.routes.linear_space import LinearInSpace
from marginsym.routes.mixtures import NormalMixtures, normal_components
from marginsym.routes.naive_bayes import NaiveBayes, chances_of_one
from marginsym.routes.normal_line import LinearOnTheLine, NormalLine
from marginsym.routes.normal_space import NormalSpace
from marginsym.routes.overlaps import MOST_CLASSES, Overlaps
from marginsym.routes.posterior_means import PosteriorMeans
from marginsym.routes.probit import Probit, centred_score
from marginsym.routes.scores import NormalScore


def route_for(model: Structure) -> Route | None:
    if (laws := normal_classes(model.sources, model.features)) is not None:
        return _normal(model, laws)
    if len(model.features) == 1:
        return None
    if model.cut is None:
        return _overlaps(model) or _independent(model)
    if model.eta is not None:
        if score := centred_score(model):
            return Probit(model, *score)
        is_normal = len(model.sources) == 1 and joint_normal(model.sources[0], model.features) is not None
        return _in_cases(model) or (NormalScore if is_normal else PosteriorMeans)(model)
    if len(model.sources) == 2:
        return _two_classes(model)
    laws = normal_components(model)
    return NormalMixtures(model, laws) if laws else None


def _normal(model: Structure, laws: Sequence[Gaussian]) -> Route:
    is_linear = len(laws) == 2 and laws[0].covariance == laws[1].covariance
    is_linear = is_linear and not all(map(is_equal, laws[0].mean, laws[1].mean))
    if len(model.features) == 1:
        return (LinearOnTheLine if is_linear else NormalLine)(model, laws)
    return (LinearInSpace if is_linear else NormalSpace)(model, laws)


def _overlaps(model: Structure) -> Route | None:
    is_plain = model.eta is None and model.losses.is_zero_one and len(model.sources) == len(model.label_names)
    if not (is_plain and 2 < len(model.sources) <= MOST_CLASSES):
        return None
    regions = [region for source in model.sources if (region := uniform_domain(source, model)) is not None]
    return Overlaps(model, regions) if len(regions) == len(model.sources) else None


def _independent(model: Structure) -> Route | None:
    """A few points are easier to list."""
    support = model.actions().population.distribution
    if model.eta is not None or (isinstance(support, TableDistribution) and len(support.points) <= MOST_TERMS):
        return None
    if (laws := laws_by_class(model)) is None:
        return None
    if len(laws) > 2:
        return Independent(model, laws)
    has_a_count = any(law.atoms or law.lattices for law in laws[0])
    return Counts(model, laws) if has_a_count and (model.losses.cut or model.losses.labels == (0, 1)) else None


def _in_cases(model: Structure) -> Route | None:
    eta = model.eta
    # A chain of else-if is one list of cases.
    while isinstance(eta, Piecewise) and eta.args[-1].cond is S.true and isinstance(eta.args[-1].expr, Piecewise):
        eta = build.cases([*eta.args[:-1], *eta.args[-1].expr.args])
    if not (isinstance(model.geometry, SpaceGeometry) and isinstance(eta, Piecewise) and len(eta.args) <= MOST_CASES):
        return None
    return None if any(involves(pair.expr, model.features) for pair in eta.args) else EtaInCases(model, eta)


def _two_classes(model: Structure) -> Route | None:
    """Each has one source, and so no mixture of several features."""
    if isinstance(model.geometry, TableGeometry):
        thetas = [own for source in model.sources if (own := chances_of_one(source)) is not None]
        return NaiveBayes(model, thetas) if len(thetas) == 2 else _independent(model) or FiniteFeatures(model)
    if isinstance(model.geometry, Strata):
        return conditioning(model, model.geometry) if len(model.geometry.strata) <= MOST_VALUES else None
    blocks = (block for source in model.sources for block in source.blocks)
    if any(isinstance(block, LineLaw) and (block.atoms or block.lattices) for block in blocks):
        return None
    regions = [region for source in model.sources if (region := uniform_domain(source, model)) is not None]
    if len(regions) == 2:
        return UniformClasses(model, regions)
    densities = [own for source in model.sources for own in domains(source.blocks)]
    return Densities(model, densities) if len(densities) == 2 else None
