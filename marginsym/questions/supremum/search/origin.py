"""Prove that the ratio sets no record between 0 and a small level, where it is 0 over 0.

In this order: geometric tails repeat the ratio of a higher level; a ceiling for each curve and tail stays below the
record; or the record is the limit at 0, and either the second term of F or the exact ceilings keep the ratio below it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from flint import arb, arb_series, ctx
from sympy import Add, Dummy, Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, enclose, padded, series_of_length, taylor
from marginsym.exact.balls.recognise import exactly, simplest_between
from marginsym.exact.calculus import substitute
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.series import Term, leading
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.probability.margin_law import LEVEL, MonotoneBranch
from marginsym.questions.bands import Band
from marginsym.questions.supremum.peaks import BITS, Peak
from marginsym.questions.supremum.search.curves import centred_taylor, gained
from marginsym.questions.supremum.search.record import Record
from marginsym.questions.supremum.search.trends import Tail, relative_density

_MOST_TERMS = 40


@dataclass(frozen=True)
class BranchEnd:
    """At a distance u from its near end, a branch has the margin u**k M(u) and the density u**b Q(u).

    M and Q are analytic and positive. Their Taylor coefficients are means of later ones of the margin and density.
    """

    branch: MonotoneBranch
    k: int
    b: int

    @classmethod
    def of(cls, branch: MonotoneBranch) -> BranchEnd | None:
        if is_infinite(branch.near):
            return None
        near = enclose(branch.near)
        margin, density = (taylor(f, branch.x, near, 2) for f in (branch.margin, branch.density))
        if not (margin[1].is_finite() and density[1].is_finite()):
            return None

        def order(f: Expr) -> int:
            return int(leading(f, branch.x, branch.near, branch.way).order)

        k = order(branch.margin) if margin[1].contains(0) else 1
        return cls(branch, k, order(branch.density) if density[0].contains(0) else 0)

    def terms(self, f: Expr, edge: arb, skipped: int, count: int) -> list[arb]:
        branch = self.branch
        found = centred_taylor(f, branch.x, enclose(branch.near).union(edge), skipped + count)
        return [term * branch.way**power for power, term in enumerate(found)][skipped:]

    def _distance(self, edge: arb) -> arb:
        return (edge - enclose(self.branch.near)).abs_upper()

    def ceiling(self, edge: arb, alpha: Expr) -> arb:
        """A ball that reaches above the branch's own ratio, as far as the edge."""
        (margin,) = self.terms(self.branch.margin, edge, self.k, 1)
        (density,) = self.terms(self.branch.density, edge, self.b, 1)
        if not margin > 0:
            return arb.pos_inf()
        spare = self._distance(edge) ** enclose(self.b + 1 - self.k * alpha)
        return density.abs_upper() / (self.b + 1) / margin.lower() ** enclose(alpha) * spare

    def coefficient(self, edge: arb, root: int, reach: arb, power: int) -> arb | None:
        """A Taylor coefficient of the mass in s = t**(1/root), about each s from 0 to `reach`."""
        count = power + 1
        factor = self.terms(self.branch.margin, edge, self.k, count)
        if not factor[0] > 0:
            return None
        density = self.terms(self.branch.density, edge, 0, count)
        with series_of_length(count):
            u = arb_series([self._distance(edge).union(0), 1], prec=count)
            level = u * (arb_series(factor, prec=count).log() / self.k).exp()
            mass = gained(padded(level, count), density, count)
            if mass is None:
                return None
            change = reduce(operator.mul, [arb_series([reach.union(0), 1], prec=count)] * (root // self.k))
            return padded(mass(arb_series([0, *change.coeffs()[1:]], prec=count)), count)[power]


def _ceiling_by_growth(branch: MonotoneBranch, edge: arb, alpha: Expr) -> arb:
    """For an analytic margin u**k M(u), and a density that may be singular, as that of a product of normals is.

    If the density is at most K u**(k alpha - 1), the mass is at most K u**(k alpha) / (k alpha). Beside any other
    margin, the `relative_density` is bounded as it stands.
    """
    w, start = Dummy("w"), (1 / (edge - enclose(branch.near)).abs_upper()).lower()
    if not start > 3:
        return arb.pos_inf()
    if (germ := BranchEnd.of(replace(branch, density=S.One))) is None:
        relative = substitute(relative_density(branch, alpha).formula, branch.x, branch.near + branch.way / w)
        most = Growth(w, start, {}, {}).values(relative)
        return most.abs_upper() if most.is_finite() else arb.pos_inf()
    scaled = substitute(branch.density, branch.x, branch.near + branch.way / w) * w ** (germ.k * alpha - 1)
    most, (margin,) = Growth(w, start, {}, {}).values(scaled), germ.terms(branch.margin, edge, germ.k, 1)
    if not (most.is_finite() and margin > 0):
        return arb.pos_inf()
    return most.abs_upper() / enclose(germ.k * alpha) / margin.lower() ** enclose(alpha)


class Origin:
    """The band that starts at 0. `first_terms()` gives two terms of F, or one if that is all."""

    def __init__(self, band: Band, record: Record, first_terms: Callable[[], Sequence[Term]]) -> None:
        self.record, self.alpha, self._first_terms, self._high = record, record.alpha, first_terms, band.high
        self.branches = [curve.branch for curve in band.curves]
        self.trends = [relative_density(branch, self.alpha) for branch in self.branches]
        self._uncharted: set[int] = set()
        self.tails = [Tail(run.branch, self.alpha) for run in band.runs]
        with ctx.workprec(BITS):
            self.germs = list(map(BranchEnd.of, self.branches))
        if self.tails:
            steady = Add(*(trend.limit for trend in self.trends))
            for tail in self.tails:
                record.add(Peak(S.Zero, steady + tail.limit))

    def is_covered(self, level: arb, indices: Sequence[Expr] = ()) -> bool:
        """Whether the record covers the ratio up to a level. `indices` has the first atom below it in each tail."""
        if self._repeats_above(level):
            return True
        edges = [enclose(branch.crossing, {LEVEL: level}) for branch in self.branches]
        if not all(edge.is_finite() for edge in edges):
            return False
        tails = Add(*(tail.ceiling(index) for tail, index in zip(self.tails, indices, strict=True)))
        bound = enclose(tails)
        for number, (germ, edge) in enumerate(zip(self.germs, edges, strict=True)):
            bound += germ.ceiling(edge, self.alpha) if germ else self._rough_ceiling(number, edge)
        if bound < self.record.floor:
            return True
        if not self.tails and not self._limit_may_win():
            return False
        if not self.tails and all(self.germs) and self._next_term is not None:
            return self._falls_at_first(level, edges)
        if self._uncharted:
            return False
        return self.record.covers(Add(tails, *(self._ceiling(number, edge) for number, edge in enumerate(edges))))

    def _repeats_above(self, level: arb) -> bool:
        """If all tails are geometric, with one ratio of margins, the ratio at t is at most that one step higher up."""
        steps = {tail.step() for tail in self.tails}
        if self.branches or len(steps) != 1 or None in steps:
            return False
        return bool(level * enclose(steps.pop()) < enclose(self._high))

    def _limit_may_win(self) -> bool:
        limits = (peak.mass for peak in self.record.peaks if peak.level is S.Zero)
        return any(not enclose(limit) < self.record.floor for limit in limits)

    def _rough_ceiling(self, number: int, edge: arb) -> arb:
        """For a branch without a germ: the exact ceiling or, if that is refused, one from the growth of the density."""
        if number not in self._uncharted:
            try:
                return enclose(self._ceiling(number, edge))
            except Unsupported:
                self._uncharted.add(number)
        return _ceiling_by_growth(self.branches[number], edge, self.alpha)

    def _ceiling(self, number: int, edge: arb) -> Expr:
        branch = self.branches[number]
        room = (edge - enclose(branch.near)).abs_lower().min(abs(edge).abs_lower() + 1)
        room = room.min((enclose(branch.far) - edge).abs_lower()) if not is_infinite(branch.far) else room
        outer = edge.upper() if branch.way > 0 else edge.lower()
        if not room > 4 * edge.rad():
            return S.Infinity
        ends = sorted([exactly(outer), exactly((outer + branch.way * room / 4).mid())])
        return self.trends[number].values(from_fmpq(simplest_between(*ends)))[-1]

    @cached_property
    def _next_term(self) -> Sequence[Term] | None:
        """The term of F after L t**alpha, or no term if that is all. None if this is not known."""
        try:
            first, *rest = self._first_terms()
        except Unsupported:
            return None
        return rest if compare(first.order, self.alpha) == 0 else None

    def _falls_at_first(self, level: arb, edges: Sequence[arb]) -> bool:
        """F is analytic in a root s of t. By Taylor's theorem, F - L t**alpha has the sign of a derivative in s."""
        if not self._next_term:
            return True
        germs = [germ for germ in self.germs if germ]
        term, root = self._next_term[0], math.lcm(*(germ.k for germ in germs))
        power = int(term.order * root)
        if sign(term.coefficient) > 0 or power > _MOST_TERMS:
            return False
        parts = [germ.coefficient(edge, root, level.root(root), power) for germ, edge in zip(germs, edges, strict=True)]
        return bool(sum(UNKNOWN if part is None else part for part in parts) < 0)
