"""A mean over a disc or its sectors, as a reader would find it: in polar coordinates."""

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
from marginsym.exact.signs.sign import known_sign
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import polynomial_terms
from marginsym.probability.space.joint import Source, Written, domains, ellipsoid
from marginsym.probability.space.regions.domains import Domain
from marginsym.probability.space.regions.integrals import integral
from marginsym.steps import Letter, step

_RADIUS, _ANGLE = Letter("r", "radius"), Letter("θ", "angle")
# More sectors than this fill the page.
_MOST_SECTORS = 5
# The angles of a disc within a rectangle, by which of its left, right, lower and upper sides lie on an axis.
_ANGLES: dict[tuple[bool, ...], tuple[Expr, Expr]] = {
    (False, False, False, False): (S.Zero, 2 * pi),
    (False, False, True, False): (S.Zero, pi),
    (True, False, False, False): (-pi / 2, pi / 2),
    (True, False, True, False): (S.Zero, pi / 2),
}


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
    radii, density = (S.Zero, tidy(sqrt(-disc.extreme * scale))), source.weight * block.density * _RADIUS

    def once_around(end: Expr) -> Mean:
        return integral(
            [condition.xreplace(angles) for condition in conditions],
            lambda *holds: expand(integrand(*holds).xreplace(point)),
            Domain({_ANGLE: (end - 2 * pi, end), _RADIUS: radii}, (), density),
        )

    try:
        found = once_around(2 * pi)
        if found.summands[1:] and found.summands[0].formula == found.summands[-1].formula:
            # One sector lies on both sides of the angle 0.
            start = next(low for angle, low, _ in found.summands[-1].limits if angle == _ANGLE)
            found = min(found, once_around(start), key=lambda own: len(own.summands))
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


def about_a_disc(
    source: Source, conditions: Sequence[Boolean], integrand: Callable[..., Expr], proved: Expr
) -> Mean | None:
    """None unless the source is uniform on a rectangle, and the conditions cut one disc about the origin from it."""
    relations = {own for condition in conditions for own in condition.atoms(Relational)}
    box, *others = domains(source.blocks)
    if others or len(box.ranges) != 2 or box.conditions or involves(box.density, box.ranges) or len(relations) != 1:
        return None
    (x, y), [edge] = box.ranges, relations
    gap = expand(edge.lhs - edge.rhs)
    centre, scale = gap.xreplace({x: S.Zero, y: S.Zero}), gap.coeff(x, 2)
    if not (centre.is_Rational and scale.is_Rational and centre * scale < 0) or open_integrals(proved):
        return None
    radius = sqrt(-centre / scale)
    # At each end, the rectangle must reach the circle, or be cut off along an axis.
    ends = [way * end for span in box.ranges.values() for way, end in zip((-1, 1), span, strict=True)]
    if not vanishes(gap - centre - scale * (x**2 + y**2)) or any(known_sign(end) not in (0, 1) for end in ends):
        return None
    angles = _ANGLES.get(tuple(end is S.Zero for end in ends))
    if angles is None or any(end is not S.Zero and known_sign(end - radius) not in (0, 1) for end in ends):
        return None
    is_inside = edge.func(centre, S.Zero)
    inner, outer = (integrand(*(own.xreplace({edge: side}) for own in conditions)) for side in (is_inside, ~is_inside))
    point, height = {x: _RADIUS * cos(_ANGLE), y: _RADIUS * sin(_ANGLE)}, source.weight * box.density
    change = expand(expand((inner - outer).xreplace(point)).xreplace({sin(_ANGLE) ** 2: 1 - cos(_ANGLE) ** 2}))
    disc = Domain({_ANGLE: angles, _RADIUS: (S.Zero, radius)}, (), height * _RADIUS)
    whole, within = integral([], lambda: outer, Domain(box.ranges, (), height)), integral([], lambda: change, disc)
    if not vanishes(whole.value + within.value - proved):
        return None
    told = step(
        "We average ${outer}$ over the whole support, and add the difference ${change}$ where ${disc}$. There we use "
        "polar coordinates $({r}, {theta})$, with ${x} = {first}$, ${y} = {second}$ and the area element "
        "${r} ⅆ{r} ⅆ{theta}$.",
        outer=outer, change=expand(inner - outer), disc=build.relation(x**2 + y**2, "<", radius**2),
        x=x, y=y, first=point[x], second=point[y], r=_RADIUS, theta=_ANGLE,
    )  # fmt: skip
    return Mean(proved, (*whole.summands, *within.summands), (told,))
