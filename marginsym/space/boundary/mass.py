"""The leading term of P(0 < M <= t): each source of small margins has a rate, and the fastest that is there wins."""

from __future__ import annotations

from sympy import S, Symbol, oo

from marginsym.errors import Unsupported, brief
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.sign import by_value, compare, sign
from marginsym.geometry.base import SmallMargins
from marginsym.space.bisection import at
from marginsym.space.boundary import narration
from marginsym.space.boundary.charts import Chart
from marginsym.space.boundary.factoring import gradient
from marginsym.space.boundary.germs import Germ, germ_at
from marginsym.space.boundary.part import Part, by_rate, groups, parts_of, refusal
from marginsym.space.boundary.points import determinant, distinct, variables_of
from marginsym.space.boundary.sources import Share, Source, Stratum, collected, is_massive
from marginsym.space.boundary.tails import prove_far_gap, tails_are_light
from marginsym.space.data import Field
from marginsym.steps import Worked


def small_margins(field: Field, t: Symbol, terms: int) -> Worked[SmallMargins]:
    """The leading term by the boundary theorem and its extensions to singular threshold sets.

    >>> from sympy import S, symbols
    >>> from marginsym.geometry.costs import Costs
    >>> from marginsym.space.data import Field, Patch
    >>> x, y, t = symbols("x y t")
    >>> square = Patch((1 + x, 1 - x, 1 + y, 1 - y), (1 + x*y)/2, S(1)/4)
    >>> small_margins(Field((x, y), (square,), Costs()), t, 1).result.terms[0].at(t)
    t*log(1/t)
    """
    light, sources = _survey(field)
    shares, lesser = _leading(sources)
    if not shares:
        for part in (part for part in light if light[part]):
            prove_far_gap(part)
        return Worked(SmallMargins(()), lambda: narration.gap(field, list(light)))
    if terms > 1:
        raise Unsupported("with several features, the boundary theorem gives the leading term only; try terms=1")
    exponent, logs = shares[0].source.rate
    sharp = all(share.weights is not None for share in shares)
    constant = collected(share.constant for share in shares) if sharp else S.One
    term = Term(constant, Monomial((-exponent, S(logs))[: 1 + bool(logs)]))
    return Worked(SmallMargins((term,), sharp), lambda: narration.small_margins(field, light, shares, lesser, t))


def leading_power(field: Field, t: Symbol) -> Worked[SmallMargins]:
    """The exponent of the leading term, which needs no surface integral. A logarithm is left out."""
    light, sources = _survey(field)
    least = min((source.rate.exponent for source in sources), key=by_value, default=oo)
    rivals = [source for source in sources if least != oo and not compare(source.rate.exponent, least)]
    shares = [Share(source, None) for source in rivals if is_massive(source)][:1]
    if not shares:
        raise refusal("some piece or point to bring the least exponent")
    lesser = [source for source in sources if source not in rivals]
    small = SmallMargins((Term(S.One, Monomial((-least,))),), sharp=False)
    return Worked(small, lambda: narration.small_margins(field, light, shares, lesser, t))


def _survey(field: Field) -> tuple[dict[Part, bool], list[Source]]:
    """Whether each part has light tails, and the sources of small margins, which are proved to be the only ones."""
    light, sources = {}, []
    for part in parts_of(field):
        sources += _sources(part)
        light[part] = not part.is_bounded and tails_are_light(part)
        if not (part.is_bounded or light[part]):
            prove_far_gap(part)
    return light, sources


def _sources(part: Part) -> list[Source]:
    points, strata = list(part.singular_points), []
    for cores in groups(part.pieces, part.meets):
        if any(compare(part.exponent(core), part.exponent(cores[0])) for core in cores):
            continue
        variables = variables_of(cores, part.box)
        if len(cores) == 1 or len(cores) < len(variables):
            strata.append(Stratum(part, cores))
            continue
        for point in part.zeros(cores, variables):
            jacobian = determinant(
                [[at(slope, point) for slope in gradient(core, variables)] for core in cores[: len(point)]]
            )
            if len(cores) == len(point) and set(part.through(point)) == set(cores) and sign(jacobian):
                strata.append(Stratum(part, cores, Chart(point, tidy(sign(jacobian) / jacobian))))
            else:
                points.append(point)
    return [*strata, *(germ_at(part, point) for point in distinct(points))]


def _leading(sources: list[Source]) -> tuple[list[Share], list[Source]]:
    """The shares in the leading term, and the other sources."""
    sources = list(sources)
    while live := [source for source in sources if source.rate.exponent != oo]:
        best = max((source.rate for source in live), key=by_rate)
        top = [source for source in live if not source.rate.beats(best)]
        if shares := [share for source in top if (share := Share.of(source)) is not None]:
            return shares, [source for source in sources if all(source is not share.source for share in shares)]
        for source in top:
            if isinstance(source, Germ):
                raise refusal(f"the lowest terms of the margin to decide the mass near {brief(source.point)}")
            # It only touches the support, or is thin. Its rate was a bound, and its points have their own.
            sources.remove(source)
            known = [other.point for other in sources if isinstance(other, Germ) and other.part is source.part]
            found = distinct([*known, *source.part.touching_points(source.cores)])
            if any(point not in found for point in known):
                raise refusal("the points at which the threshold set touches the support to be isolated")
            sources += [germ_at(source.part, point) for point in found if point not in known]
    return [], []
