"""The law of the margin of two classes, from the distribution function of their log ratio."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from sympy import Expr, S, Symbol, log

from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.likelihoods import level_name
from marginsym.narration.wording import margin_definition
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.base import Steps
from marginsym.routes.ratio_test import RatioTest
from marginsym.steps import Approximately, Block, Cases, Letter, Maths, Role, Step, joined, maths, step
from marginsym.steps.phrases import between, spliced, times, weighted

VALUE, CDF = Letter("v", "value of the log ratio"), Letter("F", "law of the log ratio")
_REACH = Letter("u", "reach of the log ratio")
_REACHES = Letter("u_1", _REACH.meaning), Letter("u_2", _REACH.meaning)
# In operations.
_LONGEST_CONSTANT = 14


class PutIn(NamedTuple):
    """A probability without the name F, and a clause that says how it comes from F."""

    formula: Maths
    how: Step


class _Window(NamedTuple):
    """The condition on the log ratio for M ≤ t, and its probability: in F, and with F put in if that is short."""

    condition: Maths
    mass: Maths
    put_in: PutIn | None


class RatioMargin(RatioTest):
    """The log ratio has no atoms."""

    @abstractmethod
    def _law_over_both_classes(self) -> Iterator[Block]:
        """The steps to the margin in terms of the log ratio, and to the distribution function of that."""

    def _ratio_and_its_level(self) -> Steps:
        return self.test()

    def _put_in(self, low: Expr | None, high: Expr | None) -> PutIn | None:
        """The probability that the log ratio lies between two ends, without the name F. None if that is too long."""
        return None

    def _margin(self) -> Iterator[Block]:
        yield from (*self._ratio_and_its_level(), *self.odds())
        shift = self.ratio - level_name(self.level)
        if self.cut.at_zero == self.cut.at_one:
            own = times(self.cut.at_zero, maths("|tanh({half})|", half=maths("({shift})/2", shift=shift)))
        else:
            own = maths(
                "({top})/({bottom})",
                top=times(self.cut.at_zero * self.cut.at_one, maths("|e^({shift}) − 1|", shift=shift)),
                bottom=weighted([(self.cut.at_zero, maths("e^({shift})", shift=shift))], self.cut.at_one),
            )
        margin = margin_definition(self.cut)
        yield step("In terms of ${name}$, the margin is", "{margin} = {own}.", name=self.ratio, margin=margin, own=own)

    def _reaches(self, t: Expr) -> tuple[Expr, Expr]:
        """How far the log ratio may lie below its level, and above it, for a margin of at most t."""
        a, b = self.cut.at_zero, self.cut.at_one
        return log(tidy((1 + t / b) / (1 - t / a))), log(tidy((1 + t / a) / (1 - t / b)))

    def _window(self, t: Expr, sides: tuple[bool, bool] = (True, True)) -> _Window:
        """`sides` says which of its ends are finite."""
        level = level_name(self.level)
        below, above = (_REACH, _REACH) if self.cut.at_zero == self.cut.at_one else _REACHES
        low, high = (-below, above) if level is S.Zero else (level - below, maths("{L} + {u}", L=level, u=above))
        values = {"F": CDF, "name": self.ratio, "low": low, "high": high}
        reaches = self._reaches(t)
        named = dict(pair for pair, used in zip(zip((below, above), reaches, strict=True), sides, strict=True) if used)
        where = joined(",  ", (maths("{u} = {value}", u=u, value=value) for u, value in named.items()))
        condition, mass = {
            (True, True): ("{low} ≤ {name} ≤ {high}", "{F}({high}) − {F}({low})"),
            (False, True): ("{name} ≤ {high}", "{F}({high})"),
            (True, False): ("{name} ≥ {low}", "1 − {F}({low})"),
        }[sides]
        return _Window(
            maths(condition + ',  "where" {where}', where=where, **values),
            maths(mass, **values),
            self._put_in(level - below if sides[0] else None, level + above if sides[1] else None),
        )

    def _law_by_levels(self, t: Symbol, order: int, least: Expr, most: Expr) -> Iterator[Block]:
        yield from self._law_over_both_classes()
        condition, mass, put_in = self._window(t)
        yield step(
            "For $0 ≤ {t} < {end}$, solving $M ≤ {t}$ gives", "{condition}.", t=t, end=least, condition=condition
        )
        if put_in is not None:
            yield spliced("This has the probability ${mass}$, {how}.", mass=mass, how=put_in.how)
        rows: list[tuple[object, object]] = [(0, maths("{t} < 0", t=t))]
        rows.append((put_in.formula if put_in else mass, between(t, S.Zero, least, "≤<")))
        if order:
            side = "lower" if order < 0 else "upper"
            text = f"From ${{t}} = {{end}}$ on, the {side} bound falls away, since the margins on that side end there."
            yield step(text, t=t, end=least)
            _, mass, put_in = self._window(t, (order > 0, order < 0))
            rows.append((put_in.formula if put_in else mass, between(t, least, most, "≤<")))
        rows.append((1, maths("{t} ≥ {end}", t=t, end=most)))
        text = "No margin exceeds ${end}$, so"
        yield step(text, "P(M ≤ {t}) = {law}.", t=t, end=most, law=Cases(rows)).that(Role.CONCLUDES)

    @property
    def _stretch(self) -> Expr:
        """How far the log ratio is from its level, for each unit of a small margin."""
        return tidy(1 / self.cut.at_zero + 1 / self.cut.at_one)

    def _near_the_level(self, t: Symbol) -> Step:
        text = "As ${t} ↓ 0$, the condition $M ≤ {t}$ keeps ${name}$ within about ${reach}$ of ${L}$."
        return step(text, t=t, name=self.ratio, reach=self._stretch * t, L=level_name(self.level))

    def _length_times_density(self, t: Symbol, small: SmallMargins, density: Maths) -> Step:
        """The leading term, once a step has given the `density` of the log ratio at its level."""
        constant = small.terms[0].coefficient
        # The line before gives a long constant exactly, in a better form.
        is_long = not symbols_of(constant) and size(constant) > _LONGEST_CONSTANT
        return step(
            "Length times density gives",
            "P(M ≤ {t}) ~ {length}{density}{t}" + ("{term}{t}" if is_long else " = {term}") + ' " as " {t} ↓ 0.',
            t=t, length=2 * self._stretch, density=density,
            term=Approximately(constant) if is_long else small.terms[0].at(t),
        ).that(Role.CONCLUDES)  # fmt: skip
