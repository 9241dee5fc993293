"""Branch and bound, for numbers. A range of levels is dropped once the ratio is proved low or monotone on it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import arb, arb_poly, ctx
from sympy import Dummy, Expr, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Root
from marginsym.exact.balls.intervals import hull
from marginsym.exact.balls.recognise import exactly, simplest_between
from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.signs.sign import ascending, by_value, compare, inside, is_infinite
from marginsym.exact.solving.roots import zeros
from marginsym.geometry.margin_law import LEVEL
from marginsym.questions.bands import Band
from marginsym.questions.supremum.effort import is_solvable
from marginsym.questions.supremum.ends import Floor
from marginsym.questions.supremum.local import density_between, mass_terms, position
from marginsym.questions.supremum.origin import Origin
from marginsym.questions.supremum.peaks import BITS, Peak, Record
from marginsym.questions.supremum.solved import Path, path_of

_MOST_JUMPS = 250
_FARTHEST_JUMP = 3000
_FIRST_TAIL_RANK = 8
_MOST_BOXES = 700
_DEEPEST = 600
_NARROWEST = 2**-24
_ORDER = 6
# Off centre, since stationary points favour simple numbers.
_CUTS = (0.53, 0.41, 0.67)


def search_jumps(bands: Iterable[Band], record: Record, origin: Origin | None) -> Iterator[Band]:
    """Add to the record each jump that may matter. The bands that are left have no jumps."""
    pending = deque(bands)
    for _ in range(_MOST_JUMPS + len(pending)):
        if not pending:
            return
        band = pending.popleft()
        if not band.runs:
            yield from [band] if band.curves else []
        elif band.low is S.Zero and origin is not None:
            ranks = [run.last for run in band.runs]
            if any(not is_infinite(rank) and abs(rank) > _FARTHEST_JUMP for rank in ranks):
                break
            indices = [run.course.way * run.last for run in band.runs]
            with ctx.workprec(BITS):
                covered = not any(map(is_infinite, ranks)) and origin.is_covered(enclose(band.high), indices)
            pending += () if covered else _cut_at_a_jump(band, record)
        elif not (record.covers(band.top / band.low**record.alpha) or _lags_behind(band, record.alpha)):
            if min(abs(run.middle()) for run in band.runs) > _FARTHEST_JUMP and not band.runs[0].count.is_finite:
                break
            pending += _cut_at_a_jump(band, record)
    if pending or band.runs:
        raise _refusal(band.low, record.alpha)


def _lags_behind(band: Band, alpha: Expr) -> bool:
    """Whether atoms that pile up at `high` keep the ratio below its limit there.

    They do if the next atom always outweighs what t**alpha lacks, which Bernoulli's inequality bounds.
    """
    for run in band.runs:
        course, x = run.course, run.course.x
        if run.last is not S.Infinity or is_infinite(run.first) or abs(run.first) < _FIRST_TAIL_RANK:
            continue
        try:
            lead = Floor(
                substitute(course.density, x, x + course.way) / (band.high - course.margin), x, course.far, -course.way
            )
            with ctx.workprec(BITS):
                needed = enclose(band.top / band.high) * enclose(alpha).max(1)
                if lead.is_hopeful and lead.beyond(course.way * (run.first - 1)) > needed:
                    return True
        except Unsupported:
            continue
    return False


def _cut_at_a_jump(band: Band, record: Record) -> tuple[Band, Band]:
    lower, upper = band.halves()
    record.add(Peak(upper.low, upper.at_low))
    return lower, upper


def _refusal(level: object, alpha: Expr) -> Unsupported:
    return Unsupported(
        f"cannot prove how high P(M <= t)/t**({brief(alpha)}) gets near t = {brief(level, 40)}; "
        "try a slightly different alpha, or read the ratio off margin_cdf()"
    )


@dataclass(frozen=True)
class _Edge:
    """A level, with F and each curve's position there. `odds` is log2 of the odds in which it divides its band."""

    odds: float
    exact: Expr
    level: arb
    mass: arb
    places: list[arb]
    # At a cut: the Taylor coefficients of G = t F' - alpha F, the first of which is proved not to be 0.
    terms: list[arb]


class _Slope:
    """A band without jumps."""

    def __init__(self, band: Band, record: Record, origin: Origin | None) -> None:
        self.band, self.record, self.origin = band, record, origin
        self.courses = [curve.course for curve in band.curves]
        self._floors: dict[int, Floor] = {}

    @cached_property
    def _ends(self) -> dict[float, tuple[Expr, Expr, list[Expr]]]:
        band = self.band
        ends = {-math.inf: (band.low, band.at_low), math.inf: (band.high, band.top)}
        return {odds: (t, mass, [curve.point(t) for curve in band.curves]) for odds, (t, mass) in ends.items()}

    def end(self, odds: float) -> _Edge:
        level, mass, places = self._ends[odds]
        return _Edge(odds, level, enclose(level), enclose(mass), list(map(enclose, places)), [])

    def cut(self, left: _Edge, right: _Edge) -> _Edge | None:
        low, high = left.odds, right.odds
        if math.isinf(low) and math.isinf(high):
            low, high = -1, 1
        elif math.isinf(low) or math.isinf(high):
            low, high = (high - 3 - abs(high), high) if math.isinf(low) else (low, low + 3 + abs(low))
        start, stop = enclose(self.band.low), enclose(self.band.high)
        for share in _CUTS:
            odds, play = low + (high - low) * share, min((high - low) / 20, 0.5)
            near = (start + (stop - start) / (1 + arb(2) ** -(odds + way * play)) for way in (-1, 1))
            exact = from_fmpq(simplest_between(*(exactly(ball.mid()) for ball in near)))
            level = enclose(exact)
            mass = enclose(self.band.formula, {LEVEL: level})
            places = [position(course, level) for course in self.courses]
            terms = self._terms(level, mass, places)
            if left.level < level < right.level and terms and (terms[0] > 0 or terms[0] < 0):
                self.record.reach(mass / level ** enclose(self.record.alpha))
                odds = float(((level - start) / (stop - level)).log()) / math.log(2)
                return _Edge(odds, exact, level, mass, places, terms)
        return None

    def _terms(self, level: arb, mass: arb, places: list[arb]) -> list[arb]:
        parts = [mass_terms(course, place, _ORDER + 2) for course, place in zip(self.courses, places, strict=True)]
        if any(part is None for part in parts):
            return []
        f, alpha = [mass, *[sum(column) for column in zip(*parts, strict=True)][1:]], enclose(self.record.alpha)
        return [level * (j + 1) * f[j + 1] + (j - alpha) * f[j] for j in range(_ORDER + 1)]

    def is_plainly_lost(self, left: _Edge, right: _Edge) -> bool:
        """Whether the values at the edges, and bounds on the density of the margin, leave no room for the supremum."""
        if left.exact is S.Zero:
            return bool(right.terms) and self.origin is not None and self.origin.is_covered(right.level)
        alpha = enclose(self.record.alpha)
        if right.mass / left.level**alpha < self.record.floor:
            return True
        spans = [
            density_between(c, hull(a, b)) for c, a, b in zip(self.courses, left.places, right.places, strict=True)
        ]
        if right.level * sum(span.high for span in spans) < alpha * left.mass:
            return True
        needed, lows = alpha * right.mass / left.level, [span.low for span in spans]
        if not sum(lows) > needed and left.odds > 2 and not right.terms:
            lows = [low if low > 0 else self._least_density(n, left.places[n]) for n, low in enumerate(lows)]
        return bool(sum(lows) > needed)

    def _least_density(self, number: int, place: arb) -> arb:
        """A lower bound from a place to a far end at which the density and the slope both vanish or blow up."""
        course = self.courses[number]
        if self._ends[math.inf][2][number] != course.far or not place.is_finite():
            return arb(0)
        try:
            if number not in self._floors:
                density = course.way * course.density / derivative(course.margin, course.x)
                self._floors[number] = Floor(density, course.x, course.far, -course.way)
            edge = from_fmpq(exactly(place.lower() if course.way > 0 else place.upper()))
            return self._floors[number].beyond(edge) if self._floors[number].is_hopeful else arb(0)
        except Unsupported:
            return arb(0)

    def shape(self, left: _Edge, middle: _Edge, right: _Edge) -> tuple[arb, arb] | None:
        """Balls around G and G' between two edges."""
        level = left.level.union(right.level)
        places = [a.union(b) for a, b in zip(left.places, right.places, strict=True)]
        if not (whole := self._terms(level, left.mass.union(right.mass), places)):
            return None
        model, offset = arb_poly([*middle.terms[:-1], whole[-1]]), level - middle.level
        return model(offset), model.derivative()(offset)

    def peak(self, left: _Edge, right: _Edge) -> Peak:
        """The one stationary point between two cuts."""
        band, alpha = self.band, self.record.alpha
        path, low, high = path_of(band), left.exact, right.exact
        if path is not None and path.x != LEVEL and (bracket := _bracket(path, band, low, high, alpha)):
            return path.peak(Root(path.slope(alpha), path.x, *bracket), is_stationary=True)
        # A feature that is called t would be captured by the root's variable.
        t = Dummy("s" if any(s.name == "t" and s != LEVEL for s in band.formula.atoms(Symbol)) else "t", positive=True)
        path = Path(t, low, high, t, substitute(band.formula, LEVEL, t))
        slope = path.slope(alpha)
        if is_solvable(slope, t):
            with suppress(Unsupported):  # a root too close to an end to be given a name is still a root
                return path.peak(zeros(slope, t, low, high)[0], is_stationary=True)
        root = Root(slope, t, low, high)
        return Peak(root, substitute(path.mass, t, root), is_stationary=True)


def _bracket(path: Path, band: Band, low: Expr, high: Expr, alpha: Expr) -> list[Expr] | None:
    """Rationals that hold the stationary point between two levels, along a path that follows one branch."""
    (branch,) = (node for node in band.formula.atoms(Expr) if getattr(node, "level", None) == LEVEL)
    first, last = sorted((substitute(branch, LEVEL, level) for level in (low, high)), key=by_value)
    ends, slope = [inside(first, last)] * 2, path.slope(alpha)
    for _ in range(_ORDER):
        signs = [compare(substitute(slope, path.x, end), S.Zero) for end in ends]
        if signs == [1, -1]:
            return ascending(ends)
        ends = [ends[0] if signs[0] > 0 else inside(first, ends[0]), ends[1] if signs[1] < 0 else inside(ends[1], last)]
    return None


def search_slopes(bands: Iterable[Band], record: Record, origin: Origin | None) -> None:
    """Add to the record each stationary point that may matter. Wide boxes come first, and raise the floor early."""
    slopes = [_Slope(band, record, origin) for band in bands]
    with ctx.workprec(BITS):
        pending = deque((slope, slope.end(-math.inf), slope.end(math.inf)) for slope in slopes)
        found, budget = [], _MOST_BOXES + 10 * len(slopes)
        while pending:
            slope, left, right = pending.popleft()
            depth = max((abs(edge.odds) for edge in (left, right) if edge.terms), default=0)
            ctx.prec, budget = BITS + 32 * int(depth / 8), budget - 1
            left, right = (edge if edge.terms else slope.end(edge.odds) for edge in (left, right))
            if slope.is_plainly_lost(left, right):
                continue
            is_stuck = budget < 0 or depth > _DEEPEST or right.odds - left.odds < _NARROWEST
            if is_stuck or (middle := slope.cut(left, right)) is None:
                raise _refusal(f"{float(right.level):.6g}", record.alpha)
            value, change = (left.exact is not S.Zero and slope.shape(left, middle, right)) or (arb(0), arb(0))
            if value > 0 or value < 0 or change > 0:
                continue
            if change < 0 and left.terms and right.terms:
                found += [(slope, left, right, ctx.prec)] if left.terms[0] > 0 > right.terms[0] else []
            else:
                pending += [(slope, left, middle), (slope, middle, right)]
        for slope, left, right, ctx.prec in found:
            if not right.mass / left.level ** enclose(record.alpha) < record.floor:
                record.peaks.append(slope.peak(left, right))
