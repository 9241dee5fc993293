"""Where eta depends on one statistic, the model on the line of its values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Add, Expr, S, Set
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.signs.sign import by_value
from marginsym.geometry.costs import Costs
from marginsym.geometry.wording import random
from marginsym.laws.data import LineLaw
from marginsym.line.geometry import LineGeometry
from marginsym.line.problems import Classes, Regression
from marginsym.space.joint import normal_law
from marginsym.space.posed import Posed
from marginsym.space.pushforward import law_of
from marginsym.space.sets import lifted
from marginsym.space.statistic import Statistic, is_polynomial
from marginsym.steps import Block, step


@dataclass(frozen=True)
class Reduction:
    """A statistic, the model on its line, and the clauses that say how its law was found."""

    statistic: Statistic
    line: LineGeometry
    reasons: tuple[str, ...] = ()

    def condition(self, found: Set) -> Boolean:
        """That the statistic lies in a set, for a point of the support."""
        ends = [end for part in self.line.layout.stretches for end in (part.low, part.high)]
        return lifted(found, self.statistic.inner, (min(ends, key=by_value), max(ends, key=by_value)))

    def naming(self) -> Iterator[Block]:
        z, inner = self.statistic.symbol, self.statistic.inner
        if inner == z:
            yield step("Only the feature ${z}$ matters to $η$, so we write $η({z})$, and work on its line.", z=z)
        else:
            yield step(
                "Here $η$ depends on the features only through ${z} = {inner}$, and as a function of that statistic,",
                "η({z}) = {outer}.",
                z=z,
                inner=inner,
                outer=self.statistic.outer,
            )

    def steps(self) -> Iterator[Block]:
        yield from self.naming()
        if self.reasons:
            z, sides = self.statistic.symbol, self.line.layout.posed.laws
            name = "that feature" if self.statistic.inner == z else f"${random(z)}$"
            yield step(f"The law of {name} can be found, since {', and '.join(self.reasons)}.")
            subjects = [f"In class ${label}$, {name}" for label in "⊖⊕"] if len(sides) > 1 else [f"So {name}"]
            yield from map(laws.describe, sides, subjects)


def reduction(posed: Posed, statistic: Statistic, costs: Costs) -> Reduction:
    """The statistic is sufficient, so its laws in the classes have the same posterior."""
    derived = [(part, law_of(statistic.inner, part.blocks, statistic.symbol)) for part in posed.sources]

    def side(label: int | None) -> tuple[Expr, LineLaw]:
        own = [(part.weight, found.law) for part, found in derived if part.label == label]
        mass = Add(*(weight for weight, _ in own))
        return mass, own[0][1] if len(own) == 1 else laws.mixed([(weight / mass, law) for weight, law in own])

    if posed.by_classes:
        (_, first), (prior, second) = side(0), side(1)
        line = LineGeometry(Classes((first, second), prior), costs)
    else:
        line = LineGeometry(Regression(statistic.outer, side(None)[1]), costs)
    return Reduction(statistic, line, tuple(dict.fromkeys(found.reason for _, found in derived if found.reason)))


def outline(posed: Posed, costs: Costs) -> Reduction | None:
    """If eta is a probability at every real value of a polynomial statistic, its signs there, under a stand-in law."""
    statistic = posed.statistic
    if statistic is None or not is_polynomial(statistic.inner, posed.features):
        return None
    try:
        anywhere = normal_law(statistic.symbol, S.Zero, S.One)
        line = LineGeometry(Regression(statistic.outer, anywhere), costs)
        return Reduction(statistic, line) if line.layout.segments else None
    except (InvalidInput, Unsupported):
        return None
