"""The support, cut into parts on which the likelihood ratio is constant or strictly monotone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from sympy import Dummy, Expr, S, Symbol, Tuple, exp

from marginsym.cells import intervals
from marginsym.decision.population import Population
from marginsym.errors import Unsupported
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import integral_between, summation
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.monotone import Branch, branches
from marginsym.exact.solving.pieces import pieces
from marginsym.narration.table import feature_names
from marginsym.probability.distribution import Condition
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.joint import cancelled_ratio
from marginsym.probability.line.segment import POINT, Counting, Repeated, Segment, is_short
from marginsym.probability.line.support import stretches
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import unpacked
from marginsym.questions.roc import steps
from marginsym.questions.roc.parts import (
    EVERYTHING,
    LOG_RATIO,
    NOTHING,
    RATIO,
    Arc,
    Chord,
    CurvePart,
    Polyline,
    PositiveRates,
    Quadratic,
    T,
)
from marginsym.steps import Given, Worked
from marginsym.steps.phrases import between

# A longer run of atoms stays one formula, in which a level is found by bisection.
MAX_LISTED_ATOMS = 60


def ratio_is(population: Population, relation: str, cut: Expr) -> Condition:
    """That Λ stands in a relation to a number, which may be infinite."""
    (zero, one), priors = population.weights, population.priors
    if is_infinite(cut):
        return build.relation(zero, "<=", S.Zero) if "=" in relation else S.false
    odds = tidy(cut * priors[1] / priors[0])
    if population.formulas:
        return build.relation(one, relation, tidy(odds / (1 + odds)))
    return build.relation(one - odds * zero, relation, S.Zero)


def ratio_parts(population: Population, priors: PositiveRates) -> Worked[list[CurvePart]]:
    """Each class's weight is divided by its entry in `priors`. The steps give Λ."""
    distribution = population.distribution
    if isinstance(distribution, TableDistribution):
        return Worked(list(_of_a_table(distribution, population, priors)))
    if isinstance(distribution, LineDistribution):
        return _on_the_line(distribution, population, priors)
    # The code for several features takes a while to load, which other models need not wait for.
    from marginsym.decision.sufficient import by_strata, on_a_line, quadratic_log_ratio
    from marginsym.probability.space.distribution import DistributionWithCounts

    if strata := by_strata(population):
        return _of_strata(strata, priors)
    if (line := on_a_line(population)) is not None:
        found = ratio_parts(line, priors)
        return Worked(found.result, lambda: (*line.introduction(), *found.steps()))
    if (forms := quadratic_log_ratio(population)) is not None and priors == population.known_priors:
        return _of_a_quadratic(forms)
    if isinstance(distribution, DistributionWithCounts):
        raise Unsupported("cannot order a count beside other features by the likelihood ratio; try their sum alone")
    return Worked(list(_by_levels(population, priors)))


def _of_a_quadratic(forms: list[NormalQuadratic]) -> Worked[list[CurvePart]]:
    """From the log ratio of normal classes, in each class."""
    from marginsym.probability.space.quadratic import range_ends

    least, *_, most = range_ends(forms[0])
    passed = PositiveRates(*(1 - QuadraticCDF(*form, T) for form in forms))
    arc = Quadratic(LOG_RATIO, most, least, -1, exp(most), exp(least), exp(T), passed, EVERYTHING, forms=tuple(forms))
    return Worked([arc], lambda: [steps.quadratic(forms[0].polynomial)])


def _of_strata(strata: list[tuple[Given, Expr, Population]], priors: PositiveRates) -> Worked[list[CurvePart]]:
    found = [(given, ratio_parts(own, PositiveRates(*(p / mass for p in priors)))) for given, mass, own in strata]
    parts = [
        replace(part, places=()) if isinstance(part, Chord) else replace(part, given=given)
        for given, worked in found
        for part in worked.result
    ]
    return Worked(parts, lambda: chain(*(steps.in_a_stratum(given, worked.steps()) for given, worked in found)))


def _chords(mass: PositiveRates, x: object = None, *places: object) -> Iterator[Chord]:
    """None if the set is null."""
    if sign(mass.false):
        yield Chord(tidy(mass.true / mass.false), mass, places, x)
    elif sign(mass.true):
        yield Chord(S.Infinity, mass, places, x)


def _of_a_table(table: TableDistribution, population: Population, priors: PositiveRates) -> Iterator[Chord]:
    x = Tuple(*table.features) if len(table.features) > 1 else feature_names(table.features)["x"]
    for point, value in zip(table.points, table.values(population.posterior(1)), strict=True):
        mass, eta = unpacked(point.mass), unpacked(value)
        weights = (mass * (1 - eta), mass * eta) if population.formulas else map(unpacked, point.weights)
        yield from _chords(PositiveRates(*(tidy(w / p) for w, p in zip(weights, priors, strict=True))), x, point.value)


def _on_the_line(line: LineDistribution, population: Population, priors: PositiveRates) -> Worked[list[CurvePart]]:
    parts: list[CurvePart] = []
    formulas = []
    for stretch in stretches(line.statistic(population.posterior(1)), S.Zero):
        if isinstance(stretch.measure, Repeated):
            raise Unsupported("the likelihood ratio has endlessly many peaks; try a bounded support")
        shares = (1 - stretch.eta, stretch.eta) if population.formulas else stretch.weights
        assert shares is not None
        scale = stretch.density if population.formulas else S.One
        densities = PositiveRates(*(share * scale / prior for share, prior in zip(shares, priors, strict=True)))
        if stretch.measure is POINT:
            parts += _chords(PositiveRates(*map(tidy, densities)), line.x, stretch.low)
            continue
        ratio = S.Infinity if shares[0] == 0 else cancelled_ratio(densities.true / densities.false, line.x)
        formulas.append((ratio, stretch))
        parts += _of_a_stretch(stretch, ratio, densities)
    return Worked(parts, lambda: steps.ratio_on_the_line(formulas) if formulas else steps.ratio_of_counts(line.laws))


def _of_a_stretch(stretch: Segment, ratio: Expr, densities: PositiveRates) -> Iterator[CurvePart]:
    x, low, high = stretch.x, stretch.low, stretch.high
    if isinstance(stretch.measure, Counting) and is_short(*stretch.measure.indices(low, high), MAX_LISTED_ATOMS):
        yield from _listed(stretch, densities)
        return
    if depends(ratio, x):
        found = [branch for a, b, formula in pieces(ratio, x, low, high) for branch in branches(formula, x, a, b)]
    else:
        found = [Branch(ratio, x, low, high, ratio, ratio, 0)]
    for segment, branch in stretch.split((branch.low, branch.high, branch) for branch in found):
        if branch is None:
            yield from _chords(_at(densities, x, segment.low), x, segment.low)
        elif not branch.direction:
            ends = (*segment.hull(), "≤≤" if segment.is_lattice else "<<")
            yield Chord(tidy(branch.start), _mass(segment, densities), (between(x, *ends),), x)
        elif not isinstance(segment.measure, Counting):
            yield _arc(segment, branch, densities)
        elif is_short(*segment.measure.indices(segment.low, segment.high), MAX_LISTED_ATOMS):
            yield from _listed(segment, densities)
        else:
            yield _polyline(segment, segment.measure, branch, densities)


def _at(densities: PositiveRates, x: Symbol, point: Expr) -> PositiveRates:
    return PositiveRates(*(tidy(substitute(density, x, point)) for density in densities))


def _mass(segment: Segment, densities: PositiveRates) -> PositiveRates:
    return PositiveRates(*(S.Zero if density == 0 else tidy(segment.total(density)) for density in densities))


def _listed(segment: Segment, densities: PositiveRates) -> Iterator[Chord]:
    assert isinstance(segment.measure, Counting)
    first, last = segment.measure.indices(segment.low, segment.high)
    for point in map(segment.measure.place, map(S, range(first, last + 1))):
        yield from _chords(_at(densities, segment.x, point), segment.x, point)


def _arc(segment: Segment, branch: Branch, densities: PositiveRates) -> Arc:
    x, span, way = segment.x, (segment.low, segment.high), -branch.direction
    (near, far), (top, bottom) = span[::way], (branch.start, branch.stop)[::way]
    passed = PositiveRates(*(tidy(integral_between(density, x, *span, *(near, T)[::way])) for density in densities))
    ratio, mass = substitute(branch.function, x, T), _mass(segment, densities)
    return Arc(x, near, far, way, top, bottom, ratio, passed, mass, densities=densities)


def _polyline(segment: Segment, measure: Counting, branch: Branch, densities: PositiveRates) -> Polyline:
    x, way, place = segment.x, -branch.direction, measure.place(T)
    near, far = measure.indices(segment.low, segment.high)[::way]
    if symbols_of(near) or symbols_of(far):
        raise Unsupported("the corners of the ROC curve depend on the parameters in number; give them values")
    ratio = substitute(branch.function, x, place)
    ends = zip((near, far), (branch.start, branch.stop)[::way], strict=True)
    top, bottom = (limit if is_infinite(end) else tidy(substitute(ratio, T, end)) for end, limit in ends)
    j = Dummy("j", integer=True)
    sums = (summation(substitute(density, x, measure.place(x)), x, *(near, j)[::way]) for density in densities)
    passed = PositiveRates(*(substitute(total, j, T) for total in sums))
    mass = _mass(segment, densities)
    return Polyline(x, near, far, way, top, bottom, ratio, passed, mass, place, _at(densities, x, place))


def _by_levels(population: Population, priors: PositiveRates) -> Iterator[CurvePart]:
    """For any distribution: the mass above each level of Λ, whose jumps are its atoms."""
    level = Dummy("c")
    zero, one = population.weights

    def mass(*where: Condition) -> PositiveRates:
        means = (population.mass(shares, *where).value for shares in ((S.One, S.Zero), (S.Zero, S.One)))
        return PositiveRates(*(tidy(mean / prior) for mean, prior in zip(means, priors, strict=True)))

    def beside(relation: str, cut: Expr) -> PositiveRates:
        if is_infinite(cut):
            return mass(build.relation(zero, "<=", S.Zero))
        return mass(build.relation(one * priors.false - cut * priors.true * zero, relation, S.Zero))

    reached = NOTHING
    for low, high, above in reversed(intervals(level, S.Zero, S.Infinity, lambda _: beside(">", level))):
        if depends(above.false, level):
            start, stop = beside(">=", high), beside(">", low)
        else:
            start = stop = above
        yield from _chords(start.minus(reached))
        if start is not stop:
            passed = PositiveRates(*(substitute(rate, level, T) for rate in above)).minus(start)
            yield Arc(RATIO, high, low, -1, high, low, T, passed, stop.minus(start))
        reached = stop
    yield from _chords(beside("<=", S.Zero))
