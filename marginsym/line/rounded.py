"""Eta as a function of the integer part of a feature with an unbounded support, such as 2**-floor(x).

The margin and the risks are those of a model on the integers, whose feature is that integer part.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import lcm

from sympy import Add, Expr, Mod, S, Set, Symbol, ceiling, floor

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import DefiniteIntegral, integral_between
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign
from marginsym.exact.solving.pieces import value_at
from marginsym.geometry.base import Loss
from marginsym.geometry.contact import Contact
from marginsym.geometry.costs import Costs
from marginsym.geometry.wording import costs_and_threshold
from marginsym.laws.data import Atom, LineLaw, Part, sorted_out
from marginsym.laws.discrete import run
from marginsym.line.geometry import LineGeometry
from marginsym.line.joint import Regression
from marginsym.line.layout import Layout
from marginsym.line.losses import as_formula, labelled
from marginsym.line.narration import setting
from marginsym.line.narration.phrases import by_cases
from marginsym.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.line.validity import prove_range
from marginsym.steps import Block, Maths, Worked, step
from marginsym.steps.letters import Letter, random, unused
from marginsym.steps.phrases import added, chain


@dataclass(frozen=True)
class Rounding:
    """Eta is `formula` in `index`, which stands for `node`: the floor or the ceiling of a rising linear function."""

    x: Symbol
    node: Expr
    index: Symbol
    formula: Expr
    origin: Expr
    width: Expr

    def edge(self, k: Expr) -> Expr:
        """The index is k from here to the next edge."""
        return self.origin + k * self.width

    def model(self, segments: Iterable[Segment]) -> Regression:
        """The model in the index, with the mass of some segments only."""
        parts = (part for segment in segments for part in self._masses(segment))
        return Regression(self.formula, LineLaw(self.index, *sorted_out(parts)))

    def _masses(self, segment: Segment) -> Iterator[Part]:
        low, high = segment.low, segment.high
        if segment.measure is POINT:
            yield Atom(value_at(self.node, self.x, low), segment.density)
            return
        if segment.measure is not LENGTH:
            raise Unsupported(f"cannot find the law of {self.node} on infinitely many parts; try a bounded support")

        def mass(start: Expr, stop: Expr) -> Expr:
            return tidy(integral_between(segment.density, self.x, low, high, start, stop))

        first = low if is_infinite(low) else floor_of((low - self.origin) / self.width)
        last = high if is_infinite(high) else -floor_of((self.origin - high) / self.width) - 1
        if first == last:
            yield Atom(first, mass(low, high))
            return
        if compare(self.edge(first), low):
            yield Atom(first, mass(low, self.edge(first + 1)))
            first += 1
        if compare(self.edge(last + 1), high):
            yield Atom(last, mass(self.edge(last), high))
            last -= 1
        whole = mass(self.edge(self.index), self.edge(self.index + 1))
        if whole.has(DefiniteIntegral):
            raise Unsupported(f"the law of {self.node} has no closed form under the density {brief(segment.density)}")
        yield from run(self.index, first, last, lambda k: substitute(whole, self.index, k))


def rounding_in(eta: Expr, x: Symbol, parameters: frozenset[Symbol]) -> Rounding | None:
    """None unless the feature stands within one integer part only."""
    found = [node for node in eta.atoms(floor, ceiling) if depends(node, x)]
    line = linear(found[0].args[0], x) if len(found) == 1 else None
    if line is None or any(map(symbols_of, line)):
        return None
    taken = {symbol.name for symbol in (x, *parameters)}
    node, index = found[0], Letter(unused("knjm", taken), "integer part")
    formula = eta.xreplace({node: sign(line[1]) * index})
    if sign(line[1]) < 0:
        node, line = (ceiling if isinstance(node, floor) else floor)(-node.args[0]), [-line[0], -line[1]]
    origin = (-line[0] - int(isinstance(node, ceiling))) / line[1]
    return None if depends(formula, x) else Rounding(x, node, index, formula, origin, 1 / line[1])


class RoundedGeometry(LineGeometry):
    """The geometry of the model in the index, which answers for sets and rules in the feature itself."""

    def __init__(self, posed: Regression, rounding: Rounding, costs: Costs) -> None:
        self._posed, self._rounding = posed, rounding
        # A constant eta cuts nothing, so these are the stretches of the law alone.
        self._stretches = Layout(replace(posed, eta=S.Half), costs).stretches
        prove_range(posed.eta, self._stretches, costs.threshold)  # at their ends, which have no mass
        super().__init__(rounding.model(self._stretches), costs)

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
        return LineGeometry(replace(self._posed, eta=build.cases([*rows, (self._posed.eta, S.true)])), self.costs)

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
        yield from costs_and_threshold(self.costs)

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
            return LineGeometry(model, self.costs).expectation(lambda bayes, _: loss(bayes, label), name).result

        values = [where_it_predicts(label) for label in sorted({label for _, label in parts})]
        total = tidy(Add(*values))
        lead = "Summing over the values of ${K}$, for each prediction of $g$ in turn, gives"
        value = chain(name, added(values) if len(values) > 1 and S.Zero not in values else None, total)
        return Worked(total, lambda: [step(lead, "{value}.", K=random(self._rounding.index), value=value)])
