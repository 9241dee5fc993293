"""Eta as a function of the integer part of a feature with an unbounded support, such as 2**-floor(x).

The margin and the risks are those of a model on the integers, whose feature is that integer part.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from math import lcm

from sympy import Add, Expr, Mod, S, Set, floor

from marginsym.decision.contact import Contact
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import floor_of, is_infinite
from marginsym.exact.solving.pieces import value_at
from marginsym.geometry.line import LineGeometry
from marginsym.narration.line import setting
from marginsym.narration.line.phrases import by_cases
from marginsym.probability.cut import Cut
from marginsym.probability.line.joint import Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.means import as_formula, labelled
from marginsym.probability.line.rounding import Rounding
from marginsym.probability.line.segment import Counting
from marginsym.probability.line.validity import prove_range
from marginsym.probability.statistic import Loss
from marginsym.steps import Block, Maths, Worked, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import added, chain


class RoundedGeometry(LineGeometry):
    """The geometry of the model in the index, which answers for sets and rules in the feature itself."""

    def __init__(self, posed: Regression, rounding: Rounding, cut: Cut) -> None:
        self._posed, self._rounding = posed, rounding
        # A constant eta cuts nothing, so these are the stretches of the law alone.
        self._stretches = Layout(replace(posed, eta=S.Half), cut).stretches
        prove_range(posed.eta, self._stretches, cut.threshold)  # at their ends, which have no mass
        super().__init__(rounding.model(self._stretches), cut)

    @cached_property
    def _same_signs(self) -> LineGeometry:
        """A model in the feature whose eta repeats on the tails, but always on the true side of the threshold."""
        rounding, segments = self._rounding, self.layout.segments
        ends = [floor_of(end).p for segment in segments for end in segment.hull() if not is_infinite(end)]
        period = lcm(*(segment.measure.step for segment in segments if isinstance(segment.measure, Counting)))
        rows = []
        for way, index in ((-1, min(ends, default=0) - period), (1, max(ends, default=0) + 2)):
            if any(segment.end(-way) is way * S.Infinity for segment in segments):
                start = rounding.edge(index + (way < 0) * period)
                rows.append((self._cycle(index, period), build.relation(rounding.x, "<" if way < 0 else ">", start)))
        return LineGeometry(replace(self._posed, eta=build.cases([*rows, (self._posed.eta, S.true)])), self.cut)

    def _cycle(self, first: int, period: int) -> Expr:
        """The function of the feature that repeats the values of eta at some consecutive indices."""
        rounding = self._rounding
        values = [value_at(rounding.formula, rounding.index, S(k)) for k in range(first, first + period)]
        way = 1 if isinstance(rounding.node, floor) else -1
        phase = Mod(way * (rounding.x - rounding.edge(first)), period * rounding.width)
        bounds = (build.relation(phase, "<", (place + 1) * rounding.width) for place in range(period))
        return build.cases(list(zip(values[::way], bounds, strict=True)))

    def setting(self) -> Iterable[Block]:
        rounding, index = self._rounding, self._rounding.index
        yield from setting.given(self._posed)
        masses = by_cases(self.layout, self.layout.stretches, lambda stretch: stretch.density)
        values = {"X": random(rounding.x), "K": random(index), "k": index, "masses": masses}
        node = rounding.node.xreplace({rounding.x: random(rounding.x)})
        yield step(
            "So $η$ depends on ${X}$ only through the integer ${K} = {node}$, and we write $η({k})$ for its value at "
            "${K} = {k}$.",
            node=node,
            **values,
        )
        if masses is not None:
            yield step("On ${span}$, the law of ${K}$ is", "P({K} = {k}) = {masses}.", span=super().support(), **values)

    def support(self) -> Set:
        return self._same_signs.support()

    def undecided_points(self) -> list[Expr]:
        return self._same_signs.undecided_points()

    def threshold_set(self) -> Worked[Set]:
        return self._same_signs.threshold_set()

    def contacts(self) -> Worked[list[Contact]]:
        return self._same_signs.contacts()

    def bayes_region(self) -> Worked[Set]:
        return self._same_signs.bayes_region()

    def decision_boundary(self) -> Worked[Set]:
        return self._same_signs.decision_boundary()

    def tie_mass(self) -> Worked[Expr]:
        return Worked(super().tie_mass().result, lambda: self._same_signs.tie_mass().steps())

    def comparison(self, rule: object) -> Iterable[Block]:
        return self._same_signs.comparison(rule)

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        if rule is None:
            return super().expectation(loss, name)
        parts = list(labelled(self._stretches, as_formula(rule, self._rounding.x)))

        def where_it_predicts(label: int) -> Expr:
            model = self._rounding.model(segment for segment, own in parts if own == label)
            return LineGeometry(model, self.cut).expectation(Loss(lambda bayes, _: loss(bayes, label)), name).result

        values = [where_it_predicts(label) for label in sorted({label for _, label in parts})]
        total = tidy(Add(*values))
        lead = "Summing over the values of ${K}$, for each prediction of $g$ in turn, gives"
        value = chain(name, added(values) if len(values) > 1 and S.Zero not in values else None, total)
        return Worked(total, lambda: [step(lead, "{value}.", K=random(self._rounding.index), value=value)])
