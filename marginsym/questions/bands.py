"""The law of the margin between two levels, in a form that can be cut at any one of infinitely many atoms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from sympy import Add, Dummy, Expr, S

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import integral_between, summation
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.probability.margin_law import LEVEL, LevelCase, MarginComponent, MarginLaw, MonotoneBranch

# The search for an atom doubles its reach, and must end even if the margins never fall that low.
_FARTHEST_RANK = 2**64


@dataclass(frozen=True)
class ContinuousComponent:
    """A component with a density."""

    component: MarginComponent
    branch: MonotoneBranch

    def point(self, level: Expr) -> Expr:
        """Where the margin takes a level."""
        return self._at(level, self.branch.near, self.branch.far, self.branch.crossing)

    def mass(self, level: Expr) -> Expr:
        """The mass with a margin below a level, which is above the least."""
        return self._at(level, self.component.at_least, self.component.mass, self.component.below)

    def _at(self, level: Expr, first: Expr, last: Expr, between: Expr) -> Expr:
        if not depends(level, LEVEL):
            for end, value in ((self.component.least, first), (self.component.most, last)):
                if compare(level, end) == 0:
                    return value
        return substitute(between, LEVEL, level)

    def moment(self, low: Expr, high: Expr) -> Expr:
        """E[M; low < M < high]."""
        branch = self.branch
        ends, limits = (branch.near, branch.far), (self.point(low), self.point(high))
        if branch.moment_integral is not None:
            first, last = (substitute(branch.moment_integral, branch.x, end) for end in limits)
            return branch.way * (last - first)
        return integral_between(tidy(branch.moment), branch.x, *ends[:: branch.way], *limits[:: branch.way])


@dataclass(frozen=True)
class Run:
    """Some atoms of a branch. Their margins rise with their ranks, which go from `first` to `last`."""

    branch: MonotoneBranch
    first: Expr
    last: Expr

    @property
    def count(self) -> Expr:
        return self.last - self.first + 1

    def margin(self, rank: Expr) -> Expr:
        return substitute(self.branch.margin, self.branch.x, self.branch.way * rank)

    def mass(self, rank: Expr) -> Expr:
        """The mass of the whole branch as far as a rank."""
        return self._sum(self.branch.density, self.branch.way * self.branch.near, rank)

    def atoms(self) -> Iterator[tuple[Expr, Expr]]:
        """The margin and the mass of each. They must be finitely many."""
        for rank in map(S, range(self.first, self.last + 1)):
            yield self.margin(rank), substitute(self.branch.density, self.branch.x, self.branch.way * rank)

    def moment(self) -> Expr:
        return self._sum(self.branch.moment, self.first, self.last)

    def moment_up_to_the_level(self) -> Expr:
        """The part of `moment` that comes from the atoms whose margins are at most LEVEL."""
        branch, index = self.branch, Dummy("j", integer=True)
        nearest = branch.way * branch.near
        whole = summation(branch.moment, branch.x, *(branch.near, index)[:: branch.way])
        return substitute(whole, index, branch.crossing) - self._sum(branch.moment, nearest, self.first - 1)

    def _sum(self, f: Expr, first: Expr, last: Expr) -> Expr:
        way = self.branch.way
        if last is S.NegativeInfinity or compare(first, last) > 0:
            return S.Zero
        return summation(f, self.branch.x, *(way * first, way * last)[::way])

    def middle(self) -> Expr:
        """A rank to cut at. Repeated cuts move towards an infinite end at a doubling pace."""
        if is_infinite(self.first):
            return S.Zero if is_infinite(self.last) else self.last - abs(self.last) // 2
        return self.first + abs(self.first) // 2 if is_infinite(self.last) else (self.first + self.last) // 2

    def around(self, level: Expr) -> tuple[Expr, Expr]:
        """The last rank below a level and the first above it. The atoms must not pile up at the level."""
        rest = self
        while compare(rest.first, rest.last) <= 0:
            rank = rest.middle()
            if abs(rank) > _FARTHEST_RANK:
                raise Unsupported(f"cannot find the last atom with a margin below {brief(level)}")
            side = compare(self.margin(rank), level)
            if side == 0:
                return rank - 1, rank + 1
            rest = replace(rest, first=rank + 1) if side < 0 else replace(rest, last=rank - 1)
        return rest.last, rest.first


@dataclass(frozen=True)
class Band:
    """The levels strictly between `low` and `high`. `settled` is the mass below them that no curve or run holds.

    `at_low` is P(M <= low), and `formula` is P(M <= LEVEL) if there are no runs.
    """

    low: Expr
    high: Expr
    at_low: Expr
    settled: Expr
    formula: Expr
    curves: tuple[ContinuousComponent, ...] = ()
    runs: tuple[Run, ...] = ()

    @classmethod
    def of(
        cls,
        low: Expr,
        high: Expr,
        at_low: Expr,
        settled: Expr,
        curves: tuple[ContinuousComponent, ...],
        runs: list[Run],
    ) -> Band:
        spent = [run for run in runs if compare(run.first, run.last) > 0]
        settled = Add(settled, *(run.mass(run.last) for run in spent))
        formula = Add(settled, *(curve.component.below for curve in curves))
        return cls(low, high, at_low, settled, formula, curves, tuple(run for run in runs if run not in spent))

    @property
    def is_flat(self) -> bool:
        return not (self.curves or self.runs)

    @cached_property
    def top(self) -> Expr:
        """P(M < high)."""
        moving = [*(curve.mass(self.high) for curve in self.curves), *(run.mass(run.last) for run in self.runs)]
        return Add(self.settled, *moving) if moving else self.settled

    def moment(self, level: Expr) -> Expr:
        """E[M; low < M < level]. With runs, the level must be `high`, or else LEVEL, at which an atom counts."""
        atoms = (run.moment_up_to_the_level() if level == LEVEL else run.moment() for run in self.runs)
        return Add(*(curve.moment(self.low, level) for curve in self.curves), *atoms)

    def halves(self) -> tuple[Band, Band]:
        """The bands on the two sides of an atom of the longest run."""
        longest = max(self.runs, key=lambda run: run.count)
        rank = longest.middle()
        level = tidy(longest.margin(rank))
        cuts = [(run, *((rank - 1, rank + 1) if run is longest else run.around(level))) for run in self.runs]
        return self._parted(level, cuts)

    def cut(self, level: Expr) -> tuple[Band, Band]:
        """The bands on the two sides of a level inside this one."""
        if any(run.count.is_infinite for run in self.runs) and symbols_of(level):
            raise Unsupported(f"cannot tell which of infinitely many margins lie below {brief(level)}; give it a value")
        lower, upper = self._parted(level, [(run, *run.around(level)) for run in self.runs])
        if self.runs:
            return lower, upper
        return replace(lower, formula=self.formula), replace(upper, formula=self.formula)

    def _parted(self, level: Expr, cuts: list[tuple[Run, Expr, Expr]]) -> tuple[Band, Band]:
        """Each run comes with its last rank below the level, and its first above."""
        reached = [*(curve.mass(level) for curve in self.curves), *(run.mass(above - 1) for run, _, above in cuts)]
        lower = [replace(run, last=below) for run, below, _ in cuts]
        upper = [replace(run, first=above) for run, _, above in cuts]
        return (
            Band.of(self.low, level, self.at_low, self.settled, self.curves, lower),
            Band.of(level, self.high, Add(self.settled, *reached), self.settled, self.curves, upper),
        )


def bands(law: MarginLaw, left_out: Expr = S.Zero) -> Iterator[Band]:
    """The bands from 0 upwards, without some of the mass at 0. The last is flat, and has no end."""

    def less(mass: Expr) -> Expr:
        return mass if left_out is S.Zero else mass - left_out

    law.require_analytic_cases()
    makeup = law.makeup or tuple((case, S.Zero, ()) for case in law.cases)
    for (case, done, components), following in pairwise([*makeup, None]):  # type: ignore[misc]
        low, high = case.start, S.Infinity if following is None else following[0].start
        formula = less(case.formula)
        if not depends(formula, LEVEL):
            yield Band(low, high, formula, formula, formula)
            continue
        components = components or (_as_one_component(case, high),)
        curves = tuple(
            ContinuousComponent(component, component.branch or _along_the_levels(component))
            for component in components
            if not component.stairs
        )
        runs = [_inside(component, low, high) for component in components if component.stairs]
        band = Band.of(low, high, less(case.at_start()), less(done), curves, runs)
        yield band if runs else replace(band, formula=formula)


def bands_up_to(law: Iterable[Band], level: Expr) -> Iterator[Band]:
    """The bands of a law that stops rising at a positive level."""
    for band in law:
        if compare(band.high, level) <= 0:
            yield band
            continue
        if not band.is_flat and compare(band.low, level) < 0:
            lower, band = band.cut(level)
            yield lower
        yield Band(band.low, S.Infinity, band.at_low, band.at_low, band.at_low)
        return


def _as_one_component(case: LevelCase, high: Expr) -> MarginComponent:
    top = limit(case.formula, LEVEL, high, -1) if not case.stairs else S.One
    return MarginComponent(
        case.start, high, top, case.formula, case.at_start(), case.stairs[0] if case.stairs else None
    )


def _along_the_levels(component: MarginComponent) -> MonotoneBranch:
    density = derivative(component.below, LEVEL)
    return MonotoneBranch(LEVEL, component.least, component.most, 1, LEVEL, density, LEVEL * density, LEVEL)


def _inside(component: MarginComponent, low: Expr, high: Expr) -> Run:
    if (branch := component.branch) is None:
        raise Unsupported(f"cannot follow the steps of {brief(component.below)} one by one")
    run = Run(branch, branch.way * branch.near, branch.way * branch.far)
    first = run.first + 1 if compare(low, component.least) == 0 else run.around(low)[1]
    return Run(branch, first, run.last - 1 if compare(high, component.most) == 0 else run.around(high)[0])
