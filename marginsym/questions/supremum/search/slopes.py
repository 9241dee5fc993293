"""The local maxima of the ratio F(t) / t**alpha, where F(t) = P(M <= t), by bisecting the bands without jumps.

The ratio rises where G = t F' - alpha F is positive. A box is the range of levels between two edges.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import arb, arb_poly, ctx
from sympy import Dummy, Expr, S, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Root
from marginsym.exact.balls.intervals import hull
from marginsym.exact.balls.recognise import exactly, simplest_between
from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.signs.sign import by_value
from marginsym.exact.solving.roots import zeros
from marginsym.probability.margin_law import LEVEL
from marginsym.questions.bands import Band
from marginsym.questions.paths import Path, implicit_branches, is_closed, path_of
from marginsym.questions.supremum.effort import is_solvable
from marginsym.questions.supremum.elasticity import bracket
from marginsym.questions.supremum.peaks import BITS, Peak
from marginsym.questions.supremum.search.curves import density_between, least_mean_density, mass_terms
from marginsym.questions.supremum.search.origin import Origin
from marginsym.questions.supremum.search.record import Record
from marginsym.questions.supremum.search.trends import LowerBound
from marginsym.questions.supremum.stationary import peak_at

# The search refuses past this many boxes, or this depth: where the ratio is flat, bisection would never end.
_MOST_BOXES = 700
_DEEPEST = 600
# A density without a formula has no bound on a tail, so boxes that go on towards the end would do so for ever.
_DEEPEST_WITHOUT_A_FORMULA = 48
# The least width of a box, in the `odds` of its edges.
_NARROWEST = 2**-24
# The degree of the Taylor model of G.
_ORDER = 6
# Off centre, since stationary points favour simple numbers.
_CUTS = (0.53, 0.41, 0.67)


@dataclass(frozen=True)
class _Edge:
    """A level, with F and each curve's position there. `odds` is log2 of the odds in which it divides its band."""

    odds: float
    exact: Expr
    level: arb
    mass: arb
    places: list[arb]
    # At a cut: the Taylor coefficients of G, the first of which is proved not to be 0.
    terms: list[arb]


class _Slope:
    """A band without jumps, with the enclosures of G that its bisection needs."""

    def __init__(self, band: Band, record: Record, origin: Origin | None) -> None:
        self.band, self.record, self.origin = band, record, origin
        self.branches = [curve.branch for curve in band.curves]
        is_elementary = all(is_closed(branch.density, branch.x) for branch in self.branches)
        self.deepest = (_DEEPEST if is_elementary else _DEEPEST_WITHOUT_A_FORMULA) + record.bits_wanted
        self._bounds: dict[int, LowerBound] = {}

    @cached_property
    def _ends(self) -> dict[float, tuple[Expr, Expr, list[Expr]]]:
        band = self.band
        ends = {-math.inf: (band.low, band.at_low), math.inf: (band.high, band.top)}
        return {odds: (t, mass, [curve.point(t) for curve in band.curves]) for odds, (t, mass) in ends.items()}

    def end(self, odds: float) -> _Edge:
        """The edge at the low end of the band if `odds` is -inf, and at the high end if it is inf."""
        level, mass, places = self._ends[odds]
        return _Edge(odds, level, enclose(level), enclose(mass), list(map(enclose, places)), [])

    def cut(self, left: _Edge, right: _Edge) -> _Edge | None:
        """A rational level between two edges at which G is not 0. Cuts approach an end of the band ever faster."""
        low, high = left.odds, right.odds
        if math.isinf(low) and math.isinf(high):
            low, high = -1, 1
        elif math.isinf(low) or math.isinf(high):
            low, high = (high - 3 - abs(high), high) if math.isinf(low) else (low, low + 3 + abs(low))
        start, stop = enclose(self.band.low), enclose(self.band.high)
        for fraction in _CUTS:
            odds, play = low + (high - low) * fraction, min((high - low) / 20, 0.5)
            near = (start + (stop - start) / (1 + arb(2) ** -(odds + way * play)) for way in (-1, 1))
            exact = from_fmpq(simplest_between(*(exactly(ball.mid()) for ball in near)))
            level = enclose(exact)
            mass = enclose(self.band.formula, {LEVEL: level})
            places = [enclose(branch.crossing, {LEVEL: level}) for branch in self.branches]
            terms = self._terms(level, mass, places)
            if left.level < level < right.level and terms and (terms[0] > 0 or terms[0] < 0):
                self.record.reach(mass / level ** enclose(self.record.alpha))
                odds = float(((level - start) / (stop - level)).log()) / math.log(2)
                return _Edge(odds, exact, level, mass, places, terms)
        return None

    def _terms(self, level: arb, mass: arb, places: list[arb]) -> list[arb]:
        """The Taylor coefficients of G, or none if they cannot be enclosed."""
        parts = [mass_terms(branch, place, _ORDER + 2) for branch, place in zip(self.branches, places, strict=True)]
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
            density_between(c, hull(a, b)) for c, a, b in zip(self.branches, left.places, right.places, strict=True)
        ]
        if right.level * sum(span.high for span in spans) < alpha * left.mass:
            return True
        needed, lows = alpha * right.mass / left.level, [span.low for span in spans]
        if not sum(lows) > needed and left.odds > 2 and not right.terms:
            lows = [low if low > 0 else self._least_density(n, left.places[n]) for n, low in enumerate(lows)]
        return bool(sum(lows) > needed)

    def _least_density(self, number: int, place: arb) -> arb:
        """A lower bound from a place to a far end at which the density and the slope both vanish or blow up."""
        branch = self.branches[number]
        if self._ends[math.inf][2][number] != branch.far or not place.is_finite():
            return arb(0)
        try:
            if branch.thinner is not None:
                # A bound on the mean serves as well: the ratio then stays below its value at the end.
                return least_mean_density(branch, branch.thinner(), place)
            if number not in self._bounds:
                density = branch.way * branch.density / derivative(branch.margin, branch.x)
                self._bounds[number] = LowerBound(density, branch.x, branch.far, -branch.way)
            edge = from_fmpq(exactly(place.lower() if branch.way > 0 else place.upper()))
            return self._bounds[number].beyond(edge)
        except Unsupported:
            return arb(0)

    def shape(self, left: _Edge, middle: _Edge, right: _Edge) -> tuple[arb, arb] | None:
        """Balls around G and G' between two edges, from a Taylor model about `middle`. None if there is no bound."""
        level = left.level.union(right.level)
        places = [a.union(b) for a, b in zip(left.places, right.places, strict=True)]
        if not (whole := self._terms(level, left.mass.union(right.mass), places)):
            return None
        model, offset = arb_poly([*middle.terms[:-1], whole[-1]]), level - middle.level
        return model(offset), model.derivative()(offset)

    def peak(self, left: _Edge, right: _Edge) -> Peak:
        """The maximum of the ratio between two cuts, where G must be proved to fall through 0 just once.

        If F needs an inverse without a formula, the root is sought in the feature, where the equation is explicit.
        """
        band, alpha = self.band, self.record.alpha
        path, low, high = path_of(band), left.exact, right.exact
        if path is not None and path.x != LEVEL and (ends := _bracket(path, band, low, high, alpha)):
            return peak_at(path, Root(path.ratio_slope(alpha), path.x, *ends), is_stationary=True)
        # A feature that is called t would be captured by the root's variable.
        t = Dummy("s" if any(s.name == "t" and s != LEVEL for s in band.formula.atoms(Symbol)) else "t", positive=True)
        path = Path(t, low, high, way=1, level=t, mass=substitute(band.formula, LEVEL, t))
        slope = path.ratio_slope(alpha)
        if is_solvable(slope, t):
            with suppress(Unsupported):  # a root too close to an end to be given a name is still a root
                return peak_at(path, zeros(slope, t, low, high)[0], is_stationary=True)
        root = Root(slope, t, low, high)
        return Peak(root, substitute(path.mass, t, root), is_stationary=True)


def _bracket(path: Path, band: Band, low: Expr, high: Expr, alpha: Expr) -> tuple[Expr, Expr] | None:
    """Rationals that hold the stationary point between two levels, along a path that follows one branch."""
    (branch,) = implicit_branches(band)
    first, last = sorted((substitute(branch, LEVEL, level) for level in (low, high)), key=by_value)
    return bracket(path.ratio_slope(alpha), path.x, first, last, 1)


def search_slopes(bands: Iterable[Band], record: Record, origin: Origin | None) -> None:
    """Add to the record each stationary point that may matter."""
    with ctx.workprec(BITS):
        boxes = list(_boxes_with_a_peak([_Slope(band, record, origin) for band in bands], record))
    for slope, left, right in boxes:
        with ctx.workprec(_precision(left, right)):
            if not right.mass / left.level ** enclose(record.alpha) < record.floor:
                record.peaks.append(slope.peak(left, right))


def _boxes_with_a_peak(slopes: list[_Slope], record: Record) -> Iterator[tuple[_Slope, _Edge, _Edge]]:
    """Edges between which G falls through 0 once. Wide boxes are looked at first, and raise the floor early."""
    pending = deque((slope, slope.end(-math.inf), slope.end(math.inf)) for slope in slopes)
    budget = _MOST_BOXES + 10 * len(slopes)
    while pending:
        slope, left, right = pending.popleft()
        ctx.prec, budget = _precision(left, right), budget - 1
        left, right = (edge if edge.terms else slope.end(edge.odds) for edge in (left, right))
        if slope.is_plainly_lost(left, right):
            continue
        is_stuck = budget < 0 or _depth(left, right) > slope.deepest or right.odds - left.odds < _NARROWEST
        if is_stuck or (middle := slope.cut(left, right)) is None:
            raise record.refusal(f"{float(right.level):.6g}")
        value, change = (left.exact is not S.Zero and slope.shape(left, middle, right)) or (arb(0), arb(0))
        if value > 0 or value < 0 or change > 0:
            continue
        if not (change < 0 and left.terms and right.terms):
            pending += [(slope, left, middle), (slope, middle, right)]
        elif left.terms[0] > 0 > right.terms[0]:
            yield slope, left, right


def _depth(left: _Edge, right: _Edge) -> float:
    """How close a box has come to an end of its band, in bits."""
    return max((abs(edge.odds) for edge in (left, right) if edge.terms), default=0)


def _precision(left: _Edge, right: _Edge) -> int:
    return BITS + 32 * int(_depth(left, right) / 8)
