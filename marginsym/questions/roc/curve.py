"""The ROC curve, traced by lowering the cut on the likelihood ratio, and the point at which it reaches a level."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from sympy import Add, Dummy, Expr, S, exp, log

from marginsym.decision.population import Population
from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.calculus import depends, has_parameters, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.scope import Contradiction
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite, known_sign, sign
from marginsym.exact.solving.monotone import Branch, inverses
from marginsym.exact.solving.roots import zeros
from marginsym.problems.instance import Instance
from marginsym.questions.roc.parts import (
    EVERYTHING,
    LOG_RATIO,
    NOTHING,
    RATIO,
    Arc,
    Chord,
    CurvePart,
    CurvePoint,
    FallingRatio,
    Leg,
    Polyline,
    PositiveRates,
    Quadratic,
    T,
)
from marginsym.questions.roc.ratio import ratio_parts
from marginsym.questions.roc.steps import RocNarrator
from marginsym.steps import Block, Worked, step

# Atoms that must be listed because other parts have ratios between theirs. Each is a corner, with long exact sums.
MAX_INTERLEAVED_ATOMS = 300
# An exact sum over more atoms than 2 to this power takes too long.
_MAX_DOUBLINGS = 16
# A longer equation has no plain solution, and isolating its root is slow.
_LARGEST_SEARCHED = 60
_LEVEL = Dummy("level", positive=True)


@dataclass(frozen=True)
class RocPath:
    legs: Sequence[Leg]
    population: Population

    def reaching(self, weights: PositiveRates, target: Expr, *, last: bool) -> CurvePoint:
        """The first or the last point at which a sum of the rates, with weights that are not negative, is `target`.

        The sum must take that value. At a corner, the point is on the leg before it or, if `last`, on the one after.
        """
        passes = (leg for leg in self.legs if compare(leg.stop.weighted(weights), target) >= last)
        leg = next(passes, self.legs[-1])
        if isinstance(leg.part, Polyline):
            if (end := _at_an_infinite_end(leg, weights, target)) is not None:
                return end
            atom = replace(self, legs=[_among_atoms(leg, leg.part, weights, target, last)])
            return atom.reaching(weights, target, last=last)._replace(run=leg)
        part, left = leg.part, target - leg.start.weighted(weights)
        if isinstance(part, Chord):
            share = tidy(left / part.mass.weighted(weights))
            return CurvePoint(leg, part.ratio, share, leg.start.plus(part.mass, share))
        assert isinstance(part, Arc)
        if not sign(left):
            return CurvePoint(leg, part.top, S.Zero, leg.start, part.near)
        if not compare(leg.stop.weighted(weights), target):
            return CurvePoint(leg, part.bottom, S.Zero, leg.stop, part.far)
        rising = part.branch(tidy(part.passed.weighted(weights)), S.Zero, part.mass.weighted(weights))
        if (point := _solved(rising, left)).has(Inverse) and weights.false == weights.true == target:
            point = self._by_symmetry(part, rising.function - left, point)
        return CurvePoint(
            leg, tidy(substitute(part.ratio, T, point)), S.Zero, leg.start.plus(part.passed.at(point)), point
        )

    def _by_symmetry(self, arc: Arc, excess: Expr, otherwise: Expr) -> Expr:
        """Where the classes are mirror images, the two errors are equally likely at Λ = 1."""
        # The code for several features takes a while to load, which other models need not wait for.
        from marginsym.decision.sufficient import is_symmetric

        if known_sign(arc.top - 1) == 1 and known_sign(arc.bottom - 1) == -1:
            point = _solved(arc.branch(arc.ratio, arc.top, arc.bottom, -1), S.One)
            if is_symmetric(self.population) or vanishes(tidy(substitute(excess, T, point))):
                return point
        return otherwise


def curve_of(instance: Instance) -> Worked[RocPath]:
    """The steps give the likelihood ratio."""
    instance.require_two_labels()
    population = instance.population
    for label, prior in zip(population.labels, population.priors, strict=True):
        if not sign(prior):
            raise InvalidInput(f"the label {brief(repr(label))} has probability 0, so its class has no law")
    found = ratio_parts(population, PositiveRates(*population.priors))
    parts = list(_in_order(_without_interleaving(found.result)))
    corners = [NOTHING]
    for part in parts[:-1]:
        corners.append(corners[-1].plus(part.mass))
    legs = [Leg(part, *ends) for part, ends in zip(parts, pairwise([*corners, EVERYTHING]), strict=True)]

    def told() -> Iterator[Block]:
        words = RocNarrator(instance)
        yield from words.lemma(any(not isinstance(part, Arc) for part in parts))
        if isinstance(parts[0], Quadratic) and words.by_the_route:
            yield step("Its logarithm is a quadratic form of normal features, whose law in each class is known.")
        elif not words.parts_by_ratio:
            yield from found.steps()

    return Worked(RocPath(legs, population), told)


def _overlap(first: CurvePart, second: CurvePart) -> bool:
    """Whether their ratios interleave, or an atom of each has the same one."""
    if compare(first.bottom, second.top) < 0 and compare(second.bottom, first.top) < 0:
        return True
    return any(not compare(a, b) for a in _at_outer_atoms(first) for b in _at_outer_atoms(second))


def _at_outer_atoms(part: CurvePart) -> list[Expr]:
    if isinstance(part, Polyline):
        return [ratio for end, ratio in ((part.near, part.top), (part.far, part.bottom)) if not is_infinite(end)]
    return [part.ratio] if isinstance(part, Chord) else []


def _without_interleaving(parts: list[CurvePart]) -> list[CurvePart]:
    """Atoms are taken off the finite ends of each run, until no other part has a ratio between two of its own."""
    parts = list(parts)
    for _ in range(MAX_INTERLEAVED_ATOMS):
        runs = (p for p in parts if isinstance(p, Polyline) and any(o is not p and _overlap(o, p) for o in parts))
        if (run := next(runs, None)) is None:
            return parts
        if is_infinite(run.near) and is_infinite(run.far):
            break
        parts.remove(run)
        parts += [run.chord(run.near)] if run.near == run.far else run.without_an_end()
    raise Unsupported(f"more than {MAX_INTERLEAVED_ATOMS} atoms have likelihood ratios between those of other points")


def _in_order(parts: list[CurvePart]) -> Iterator[CurvePart]:
    """By falling Λ. Arcs are cut at the ratios at which other parts end, and what has the same ratios is joined."""
    arcs = [part for part in parts if isinstance(part, Arc)]
    levels = ascending(level for part in parts for level in (part.top, part.bottom))[::-1] if arcs else []
    cut = [part for part in parts if not isinstance(part, Arc)] + [own for arc in arcs for own in _cut(arc, levels)]
    cut.sort(key=lambda part: (by_value(part.top), isinstance(part, Chord)), reverse=True)
    for (_, is_chord), same in groupby(cut, key=lambda part: (by_value(part.top), isinstance(part, Chord))):
        first, *others = group = list(same)
        if not others:
            yield first
        elif is_chord:
            places = tuple(place for part in group if isinstance(part, Chord) for place in part.places)
            yield Chord(first.top, _total([part.mass for part in group]), places, first.x)
        else:
            yield _joined([part for part in group if isinstance(part, Arc)])


def _total(masses: Sequence[PositiveRates]) -> PositiveRates:
    return PositiveRates(*(tidy(Add(*column)) for column in zip(*masses, strict=True)))


def _cut(arc: Arc, levels: Sequence[Expr]) -> Iterator[Arc]:
    for level in levels:
        if compare(arc.bottom, level) < 0 < compare(arc.top, level):
            before, arc = arc.cut(_solved(arc.branch(arc.ratio, arc.top, arc.bottom, -1), level), level)
            yield before
    yield arc


def _joined(arcs: list[Arc]) -> Arc:
    """Arcs with the same ratios as one: along the right one of two mirror images, or else along Λ or its logarithm."""
    first, mass = arcs[0], _total([arc.mass for arc in arcs])
    if (doubled := _mirror(arcs)) is not None:
        right, points = arcs[1], [doubled - T, T]
    else:
        top, bottom = first.top, first.bottom
        if all(arc.ratio.has(exp) for arc in arcs):
            right = Arc(LOG_RATIO, _logarithm(top), _logarithm(bottom), -1, top, bottom, exp(T), NOTHING, mass)
        else:
            right = Arc(RATIO, top, bottom, -1, top, bottom, T, NOTHING, mass)
        crossings = (_inverse(arc.branch(arc.ratio, arc.top, arc.bottom, -1)) for arc in arcs)
        points = [tidy(substitute(crossing, _LEVEL, right.ratio)) for crossing in crossings]
    sides = tuple(zip(arcs, points, strict=True))
    return replace(right, passed=_total([arc.passed.at(point) for arc, point in sides]), mass=mass, sides=sides)


def _logarithm(ratio: Expr) -> Expr:
    return S.NegativeInfinity if ratio is S.Zero else tidy(log(ratio))


def _mirror(arcs: list[Arc]) -> Expr | None:
    """The c for which x -> c - x takes the first of two arcs to the second, and keeps Λ."""
    if len(arcs) != 2 or arcs[0].way == arcs[1].way or arcs[0].given != arcs[1].given:
        return None
    left, right = arcs
    pairs = [(left.near, right.near), (left.far, right.far)]
    sums = [tidy(a + b) for a, b in pairs if not (is_infinite(a) or is_infinite(b))]
    return next((c for c in sums if vanishes(substitute(left.ratio, T, c - T) - right.ratio)), None)


def _inverse(branch: Branch) -> Expr:
    """One formula in _LEVEL for the whole branch."""
    (_, formula), *others = inverses(branch, _LEVEL)
    whole = branch.function, T, branch.low, branch.high, _LEVEL, branch.start, branch.stop
    return Inverse(*whole) if others else formula


def _solved(branch: Branch, level: Expr) -> Expr:
    """The point at which a branch takes a level that lies strictly between its limits."""
    for own, formula in inverses(branch, _LEVEL):
        if (side := own.direction * compare(level, own.stop)) == 0:
            return own.high
        if side < 0:
            point = substitute(formula, _LEVEL, level)
            if not isinstance(formula, Inverse):
                return tidy(point)
            return point if (plain := _recognised(own, level)) is None else plain
    raise Contradiction(f"cannot solve {brief(branch.function)} = {brief(level)}; narrow the parameters with assume=")


def _recognised(branch: Branch, level: Expr) -> Expr | None:
    """An equation may have a plain solution at one level, although the function has no inverse in closed form."""
    is_open = any(depends(node, T) for node in branch.function.atoms(Enclosed))
    if is_open or size(branch.function) > _LARGEST_SEARCHED or symbols_of(level) - symbols_of(branch.function):
        return None
    try:
        return next(iter(zeros(branch.function - level, T, branch.low, branch.high)), None)
    except OutOfTime:
        raise
    except Unsupported:
        return None


def _at_an_infinite_end(leg: Leg, weights: PositiveRates, target: Expr) -> CurvePoint | None:
    part = leg.part
    assert isinstance(part, FallingRatio)
    for end, ratio, rates in ((part.near, part.top, leg.start), (part.far, part.bottom, leg.stop)):
        if is_infinite(end) and not compare(rates.weighted(weights), target):
            return CurvePoint(leg, ratio, S.Zero, rates)
    return None


def _among_atoms(leg: Leg, run: Polyline, weights: PositiveRates, target: Expr, last: bool) -> Leg:
    """The leg of the one atom that `reaching` needs, by doubling a stride and then by bisection."""
    way, reached = run.way, leg.start.weighted(weights) + run.passed.weighted(weights)
    if has_parameters(reached - target, T):
        raise Unsupported("the atom at which the test stops depends on the parameters; give them values")

    def passes(count: int) -> bool:
        """At the index way * count."""
        if way * run.near > count or way * run.far <= count:
            return bool(way * run.far <= count)
        return compare(substitute(reached, T, S(way * count)), target) >= last

    anchor = int(way * next((end for end in (run.near, run.far) if not is_infinite(end)), S.Zero))
    brackets = ((anchor - 2**power, anchor + 2**power) for power in range(_MAX_DOUBLINGS))
    low, high = next(((a, b) for a, b in brackets if passes(b) and not passes(a)), (0, 0))
    if low == high:
        raise Unsupported(f"the test stops more than {2**_MAX_DOUBLINGS} atoms out")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if passes(middle) else (middle, high)
    chord, stop = run.chord(S(way * high)), leg.start.plus(run.passed.at(S(way * high)))
    return Leg(chord, stop.minus(chord.mass), stop)
