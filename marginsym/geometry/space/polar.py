"""A mean on a disc, over sectors, as a reader would find it: in polar coordinates."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sympy import Expr, S, cos, pi, sin, sqrt
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import polynomial_terms
from marginsym.probability.space.joint import Source, Written, ellipsoid
from marginsym.probability.space.regions.domains import Domain
from marginsym.probability.space.regions.integrals import integral
from marginsym.steps import Letter, step

_RADIUS, _ANGLE = Letter("r", "radius"), Letter("θ", "angle")
# More sectors than this fill the page.
_MOST_SECTORS = 5


def in_polar_coordinates(
    source: Source, conditions: Sequence[Boolean], integrand: Callable[..., Expr], proved: Expr
) -> Mean | None:
    """None unless the source is uniform on a disc about the origin, and only the angle matters to the conditions."""
    block = source.blocks[0]
    if len(source.blocks) > 1 or not isinstance(block, Written) or len(block.features) != 2 or open_integrals(proved):
        return None
    (x, y), disc = block.features, ellipsoid(block)
    if disc is None or any(disc.centre) or involves(block.density, block.features):
        return None
    (scale, shear), (_, other) = disc.inverse
    relations = {own for condition in conditions for own in condition.atoms(Relational)}
    degrees = [{*map(len, polynomial_terms(own.lhs - own.rhs, [x, y], 2) or ())} for own in relations]
    if shear is not S.Zero or scale != other or not relations or any(len(own) != 1 for own in degrees):
        return None
    unit = {x: cos(_ANGLE), y: sin(_ANGLE)}
    angles = {own: build.relation((own.lhs - own.rhs).xreplace(unit), own.rel_op, S.Zero) for own in relations}
    point = {feature: _RADIUS * value for feature, value in unit.items()}
    ranges = {_ANGLE: (S.Zero, 2 * pi), _RADIUS: (S.Zero, tidy(sqrt(-disc.extreme * scale)))}
    try:
        found = integral(
            [condition.xreplace(angles) for condition in conditions],
            lambda *holds: expand(integrand(*holds).xreplace(point)),
            Domain(ranges, (), source.weight * block.density * _RADIUS),
        )
    except OutOfTime:
        raise
    except Unsupported:  # the engine has found the value in another way
        return None
    if not 0 < len(found.summands) <= _MOST_SECTORS or not vanishes(found.value - proved):
        return None
    told = step(
        "Only the angle matters to the prediction, so we use polar coordinates $({r}, {theta})$, with ${x} = {first}$, "
        "${y} = {second}$ and the area element ${r} ⅆ{r} ⅆ{theta}$.",
        x=x, y=y, first=point[x], second=point[y], r=_RADIUS, theta=_ANGLE,
    )  # fmt: skip
    return Mean(proved, found.summands, (told,))
