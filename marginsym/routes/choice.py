"""Which route suits a model."""

from __future__ import annotations

from marginsym.narration.normal import normal_classes
from marginsym.routes.base import Route, Structure, is_equal
from marginsym.routes.normal_line import LinearOnTheLine, NormalLine
from marginsym.routes.normal_space import LinearInSpace, NormalSpace


def route_for(model: Structure) -> Route | None:
    if (laws := normal_classes(model.sources, model.features)) is not None:
        is_linear = len(laws) == 2 and laws[0].covariance == laws[1].covariance
        is_linear = is_linear and not all(map(is_equal, laws[0].mean, laws[1].mean))
        if len(model.features) == 1:
            return (LinearOnTheLine if is_linear else NormalLine)(model, laws)
        return (LinearInSpace if is_linear else NormalSpace)(model, laws)
    return None
