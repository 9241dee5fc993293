"""Where the best of several actions changes on the line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from sympy import Add, Expr, Interval, S, Set, Union

from marginsym.decision.losses import LossTable
from marginsym.decision.population import Population
from marginsym.exact.calculus import substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.narration.line.equations import equation
from marginsym.steps import Block, Evaluated, Table, step


def crossings(population: Population, losses: LossTable, regions: Sequence[object]) -> Iterator[Block]:
    """The equation for each point at which the sets of two actions meet, unless the best action jumps there."""
    features, weights = population.distribution.features, population.formulas or population.class_formulas
    if len(features) != 1 or weights is None or not all(isinstance(region, Set) for region in regions):
        return
    rows = []
    for (first, left), (second, right) in permutations(enumerate(map(_intervals, regions)), 2):
        for point in sorted({part.end for part in left} & {part.start for part in right}, key=str):
            sides = _sides(population, losses, weights, first, second)
            if sides is not None and vanishes(substitute(sides[0] - sides[1], features[0], point)):
                rows.append([[losses.actions[first], losses.actions[second]], equation(sides), Evaluated(point)])
    if rows:
        compared = "greatest posteriors" if losses.is_zero_one else "least conditional risks"
        cleared = "" if population.formulas else " Multiplying by $q$ leaves an equation in the $p_k f_k$."
        yield step(f"The best action changes where the two {compared} are equal.{cleared}")
        yield Table(["actions", "equation", features[0]], rows)


def _intervals(region: object) -> list[Interval]:
    return [part for part in (region.args if isinstance(region, Union) else [region]) if isinstance(part, Interval)]


def _sides(
    population: Population, losses: LossTable, weights: Sequence[Expr], first: int, second: int
) -> tuple[Expr, Expr] | None:
    if population.formulas and not losses.is_zero_one:
        return tidy(losses.cost(first, weights)), tidy(losses.cost(second, weights))
    savings = [tidy(other - own) for own, other in zip(losses.rows[first], losses.rows[second], strict=True)]
    ways = [known_sign(saving) for saving in savings]
    if None in ways:
        return None
    left, right = (
        Add(
            *(side * saving * weight for saving, weight, way in zip(savings, weights, ways, strict=True) if way == side)
        )
        for side in (S.One, S.NegativeOne)
    )
    return left, right
