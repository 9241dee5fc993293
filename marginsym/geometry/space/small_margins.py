"""The leading term of P(0 < M <= t): each locus of small margins has a rate, and the fastest that is there wins."""

from __future__ import annotations

from sympy import S, Symbol, oo

from marginsym.decision.boundary.charts import Chart
from marginsym.decision.boundary.germs import Germ, germ_at
from marginsym.decision.boundary.loci import Contribution, Locus, RegularLocus, collected, is_massive
from marginsym.decision.boundary.part import SignedPatch, by_rate, groups, parts_of, refusal
from marginsym.decision.boundary.tails import prove_far_gap, tails_are_light
from marginsym.errors import Unsupported, brief
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.sign import by_value, compare, sign
from marginsym.narration import boundary as narration
from marginsym.probability.space.algebra.formulas import at, gradient, variables_of
from marginsym.probability.space.algebra.matrices import determinant
from marginsym.probability.space.data import Field
from marginsym.probability.space.regions.zeros import distinct
from marginsym.probability.statistic import SmallMargins
from marginsym.steps import Worked


def small_margins(field: Field, t: Symbol, terms: int) -> Worked[SmallMargins]:
    """The leading term by the boundary theorem and its extensions to singular threshold sets.

    >>> from sympy import S, symbols
    >>> from marginsym.probability.cut import Cut
    >>> from marginsym.probability.space.data import Field, Patch
    >>> x, y, t = symbols("x y t")
    >>> square = Patch((1 + x, 1 - x, 1 + y, 1 - y), (1 + x*y)/2, S(1)/4)
    >>> small_margins(Field((x, y), (square,), Cut()), t, 1).result.terms[0].at(t)
    t*log(1/t)
    """
    light, loci = _survey(field)
    shares, lesser = _leading(loci)
    if not shares:
        for part in (part for part in light if light[part]):
            prove_far_gap(part)
        return Worked(SmallMargins(()), lambda: narration.gap(field, list(light)))
    if terms > 1:
        raise Unsupported("with several features, the boundary theorem gives the leading term only; try terms=1")
    exponent, logs = shares[0].locus.rate
    sharp = all(share.weights is not None for share in shares)
    constant = collected(share.constant for share in shares) if sharp else S.One
    term = Term(constant, Monomial((-exponent, S(logs))[: 1 + bool(logs)]))
    return Worked(SmallMargins((term,), sharp), lambda: narration.small_margins(field, light, shares, lesser, t))


def leading_power(field: Field, t: Symbol) -> Worked[SmallMargins]:
    """The exponent of the leading term, which needs no surface integral. A logarithm is left out."""
    light, loci = _survey(field)
    least = min((locus.rate.exponent for locus in loci), key=by_value, default=oo)
    rivals = [locus for locus in loci if least != oo and not compare(locus.rate.exponent, least)]
    shares = [Contribution(locus, None) for locus in rivals if is_massive(locus)][:1]
    if not shares:
        raise refusal("some piece or point to bring the least exponent")
    lesser = [locus for locus in loci if locus not in rivals]
    small = SmallMargins((Term(S.One, Monomial((-least,))),), sharp=False)
    return Worked(small, lambda: narration.small_margins(field, light, shares, lesser, t))


def _survey(field: Field) -> tuple[dict[SignedPatch, bool], list[Locus]]:
    """Whether each part has light tails, and the loci of small margins, which are proved to be the only ones."""
    light, loci = {}, []
    for part in parts_of(field):
        loci += _loci(part)
        light[part] = not part.is_bounded and tails_are_light(part)
        if not (part.is_bounded or light[part]):
            prove_far_gap(part)
    return light, loci


def _loci(part: SignedPatch) -> list[Locus]:
    points, regular = list(part.singular_points), []
    for cores in groups(part.pieces, part.meets):
        if any(compare(part.exponent(core), part.exponent(cores[0])) for core in cores):
            continue
        variables = variables_of(cores, part.box)
        if len(cores) == 1 or len(cores) < len(variables):
            regular.append(RegularLocus(part, cores))
            continue
        for point in part.zeros(cores, variables):
            jacobian = determinant(
                [[at(slope, point) for slope in gradient(core, variables)] for core in cores[: len(point)]]
            )
            if len(cores) == len(point) and set(part.through(point)) == set(cores) and sign(jacobian):
                regular.append(RegularLocus(part, cores, Chart(point, tidy(sign(jacobian) / jacobian))))
            else:
                points.append(point)
    return [*regular, *(germ_at(part, point) for point in distinct(points))]


def _leading(loci: list[Locus]) -> tuple[list[Contribution], list[Locus]]:
    """The shares in the leading term, and the other loci."""
    loci = list(loci)
    while live := [locus for locus in loci if locus.rate.exponent != oo]:
        best = max((locus.rate for locus in live), key=by_rate)
        top = [locus for locus in live if not locus.rate.beats(best)]
        if shares := [share for locus in top if (share := Contribution.of(locus)) is not None]:
            return shares, [locus for locus in loci if all(locus is not share.locus for share in shares)]
        for locus in top:
            if isinstance(locus, Germ):
                raise refusal(f"the lowest terms of the margin to decide the mass near {brief(locus.point)}")
            # It only touches the support, or is thin. Its rate was a bound, and its points have their own.
            loci.remove(locus)
            known = [other.point for other in loci if isinstance(other, Germ) and other.part is locus.part]
            found = distinct([*known, *locus.part.touching_points(locus.cores)])
            if any(point not in found for point in known):
                raise refusal("the points at which the threshold set touches the support to be isolated")
            loci += [germ_at(locus.part, point) for point in found if point not in known]
    return [], []
