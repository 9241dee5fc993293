"""The margin of two classes in several features, whose log ratio may be linear in a statistic with a plain law."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol, erf, erfc

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.narration.likelihoods import LOG_RATIO, level_name, threshold_of_the_ratio
from marginsym.narration.line.equations import log_odds
from marginsym.probability.cut import Cut
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.space.reasons import Derived, mass_on_one_side, told_law
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.base import OffRoute, Steps, require_equal
from marginsym.routes.ratio_margin import CDF, VALUE, RatioMargin
from marginsym.steps import Block, Letter, Maths, Role, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import between, chain, weighted

_LAW = Letter("G", "law of the statistic")
# In operations. A longer distribution function is no plain one.
_LONGEST_LAW = 30


class _Statistic(NamedTuple):
    """The log ratio is `offset` plus `slope` times z. In each class z has a law, and the mass `below` its value."""

    z: Symbol
    inner: Expr
    offset: Expr
    slope: Expr
    laws: list[Derived]
    below: list[Expr]


class StatisticMargin(RatioMargin):
    @property
    @abstractmethod
    def geometry(self) -> SpaceGeometry: ...

    @cached_property
    def _statistic(self) -> _Statistic | None:
        reduced = self.geometry.reduction
        if reduced is None or len(reduced.derived) != 2 or (odds := log_odds(reduced.line.layout)) is None:
            return None
        z, laws = reduced.statistic.symbol, [own for _, own in reduced.derived]
        below = [mass for own in laws if (mass := mass_on_one_side(own.law, z, is_below=True)) is not None]
        if len(below) < 2 or any(size(own) > _LONGEST_LAW or own.has(erf, erfc) for own in below):
            return None
        spans = {(own.law.spreads[0].low, own.law.spreads[0].high) for own in laws}
        if (line := linear(odds, z)) is None or len(spans) > 1 or not is_infinite(spans.pop()[1]):
            return None
        offset = tidy(line[0] + threshold_of_the_ratio(self.priors, Cut()))
        return _Statistic(z, reduced.statistic.inner, offset, line[1], laws, below)

    def _laws_of(self, statistic: _Statistic) -> Iterator[Block]:
        z = statistic.z
        line = statistic.offset + statistic.slope * z
        yield step(
            "With ${z} = {inner}$, we have ${name} = {line}$.", z=z, inner=statistic.inner, name=LOG_RATIO, line=line
        )
        for own, label in zip(statistic.laws, self.model.label_names, strict=True):
            yield from told_law(own, label)

    def _law_over_both_classes(self) -> Iterator[Block]:
        if (statistic := self._statistic) is None:
            raise OffRoute
        z, low = statistic.z, statistic.laws[0].law.spreads[0].low
        yield from (*self._margin(), *self._laws_of(statistic))
        values = {"G": _LAW, "z": z, "Z": random(z)}
        yield step(
            "Integrating each density, and weighting it by its prior, gives",
            "{G}({z}) = P({Z} ≤ {z}) = {law}" + ("." if is_infinite(low) else "  for {span},"),
            law=weighted(zip(self.priors, statistic.below, strict=True)),
            span=between(z, low, S.Infinity, "≤<"), **values,
        )  # fmt: skip
        yield from [step("and ${G}({z}) = 0$ below that.", **values)] * (not is_infinite(low))
        own = maths("{G}({point})", G=_LAW, point=tidy((VALUE - statistic.offset) / statistic.slope))
        yield step(
            "So ${name}$ has the distribution function",
            "{F}({v}) = P({name} ≤ {v}) = " + ("{own}." if sign(statistic.slope) > 0 else "1 − {own}."),
            F=CDF, v=VALUE, name=LOG_RATIO, own=own,
        )  # fmt: skip

    def margin_law(self, t: Expr, law: MarginLaw) -> Steps:
        if not t.is_Symbol or self.geometry.threshold_set().result is S.EmptySet:
            raise OffRoute
        order = compare(self.cut.at_zero, self.cut.at_one)
        least, most = (self.cut.at_zero, self.cut.at_one)[:: -1 if order > 0 else 1]
        yield from self._law_by_levels(t, order, least, most)
        if kinks := [case.start for case in law.cases if case.start not in (S.Zero, least, most)]:
            text = "At {kinks} the interval reaches the end of the values of ${name}$, and ${F}$ is constant beyond."
            levels = [maths("{t} = {own}", t=t, own=own) for own in kinks]
            yield step(text, kinks=levels, name=LOG_RATIO, F=CDF).that(Role.CONCLUDES)

    def margin_gap(self, gap: Expr) -> Steps:
        if gap is not S.Zero or (found := self.geometry.threshold_set().result) is S.EmptySet:
            raise OffRoute
        yield from self.threshold_set(found)
        yield step(
            "The margin is continuous, and $0$ only on $S$. So the positive margins near $S$ become arbitrarily small, "
            "and the gap is $0$."
        )

    def small_margins(self, t: Symbol, small: SmallMargins) -> Steps:
        if (statistic := self._statistic) is None or len(small.terms) != 1 or small.terms[0].order != 1:
            raise OffRoute
        z, place = statistic.z, tidy((self.level - statistic.offset) / statistic.slope)
        heights = [tidy(substitute(own.law.spreads[0].density, z, place)) for own in statistic.laws]
        rate = sign(statistic.slope) * statistic.slope
        density = tidy(Add(*(prior * own for prior, own in zip(self.priors, heights, strict=True))) / rate)
        require_equal(2 * self._stretch * density, small.terms[0].coefficient)
        yield from (*self._margin(), *self._laws_of(statistic), self._near_the_level(t))
        both = joined(" + ", (joined("·", pair) for pair in zip(self.priors, heights, strict=True)))
        working = both if rate == 1 else maths("({both})/({rate})", both=both, rate=rate)
        yield step(
            "That is where ${z} = {place}$. Weighting the densities of ${Z}$ there by the priors, and dividing by "
            "$|∂{name}/∂{z}|$, gives the density of ${name}$,",
            "{density}.",
            z=z, Z=random(z), place=place, name=LOG_RATIO,
            density=chain(self._density_name, working, density),
        )  # fmt: skip
        yield self._length_times_density(t, small, self._density_name)

    @property
    def _density_name(self) -> Maths:
        return maths("q_({name})({L})", name=LOG_RATIO, L=level_name(self.level))
