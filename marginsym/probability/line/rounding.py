"""A formula in the integer part of a feature alone, such as 2**-floor(x), as one in a feature on the integers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Expr, Symbol, ceiling, floor

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import DefiniteIntegral, integral_between
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign
from marginsym.exact.solving.pieces import value_at
from marginsym.laws.data import Atom, LawPart, LineLaw, sorted_out
from marginsym.laws.discrete import run
from marginsym.probability.line.joint import Regression
from marginsym.probability.line.segment import LENGTH, POINT, Segment
from marginsym.steps.letters import Letter, unused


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

    def _masses(self, segment: Segment) -> Iterator[LawPart]:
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
