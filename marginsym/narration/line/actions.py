"""Where the best of several actions changes on the line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from sympy import Add, Expr, FiniteSet, Interval, Range, S, Set, Symbol, Union, cancel, expand_log, log

from marginsym.decision.losses import REJECT, LossTable
from marginsym.decision.population import Population
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import by_value, compare, known_sign
from marginsym.narration.actions import posterior
from marginsym.narration.line.equations import equation
from marginsym.narration.line.phrases import place
from marginsym.probability.line.distribution import LineDistribution
from marginsym.steps import Block, Evaluated, Maths, Step, Table, joined, maths, step

# With more stretches, a reader skips their table.
_MOST_STRETCHES = 8
# In operations. A longer density of the feature is left as the sum that defines it.
_LONGEST_DENSITY = 8


def crossings(population: Population, losses: LossTable, regions: Sequence[object]) -> Iterator[Block]:
    """The equation for each point at which the sets of two actions meet, unless the best action jumps there."""
    line = population.distribution
    if not isinstance(line, LineDistribution) or not all(isinstance(region, Set) for region in regions):
        return
    if not population.formulas:
        yield from _weighted_densities(population, line)
    elif not (losses if losses.cost_of_rejecting is None else losses.without_rejection).is_zero_one:
        risks = (tidy(losses.cost(action, population.formulas)) for action in range(len(losses.actions)))
        rows = (maths("r_({a}) = {r}", a=action, r=risk) for action, risk in zip(losses.actions, risks, strict=True))
        yield step("Here the conditional risks are", "{rows}.", rows=joined(",  ", rows))
    # The cost of rejecting is compared with a posterior, so clearing the denominator would hide it.
    used: list[Sequence[Expr]] = []
    found, in_posteriors = [], losses.cost_of_rejecting is not None and len(losses.labels) == 2
    for (first, left), (second, right) in permutations(enumerate(regions), 2):
        for low, high in _meetings(left, right):
            if (chow := _chows_equation(line, losses, first, second)) is not None:
                found.append((low, [losses.actions[first], losses.actions[second]], chow))
                continue
            for weights in _weights_around(population, line, low, high):
                sides = _sides(population, losses, weights, first, second)
                if sides is not None and (point := _solution(sides, line.x, low, high)) is not None:
                    if in_posteriors:
                        sides = _risk(losses, weights, first), _risk(losses, weights, second)
                    if any(depends(side, line.x) for side in sides):
                        found.append((point, [losses.actions[first], losses.actions[second]], equation(sides)))
                        used.append(weights)
                    break
    if in_posteriors and not population.formulas:
        yield from _conditional_risks(line, losses, used)
    if found:
        compared = "greatest posteriors" if losses.is_zero_one else "least conditional risks"
        is_chows = _chows_equation(line, losses, 0, 1) is not None
        cleared = (
            ""
            if population.formulas or in_posteriors or is_chows
            else " Multiplying by $q$ leaves an equation in the $p_k f_k$."
        )
        yield step(f"The best action changes where the two {compared} are equal.{cleared}")
        found.sort(key=lambda row: by_value(row[0]))
        yield Table(["actions", "equation", line.x], [[*rest, Evaluated(point)] for point, *rest in found])
    if losses.cost_of_rejecting is not None:
        yield from (_never_taken(population, line, losses, a) for a, own in enumerate(regions) if own is S.EmptySet)


def _never_taken(population: Population, line: LineDistribution, losses: LossTable, action: int) -> Step:
    """Why the set of an action is empty, in a problem with a reject option."""
    name, cost = losses.actions[action], losses.cost_of_rejecting
    least = None if name == REJECT else _least_risk(population, line, losses, action)
    if least is not None and cost is not None and known_sign(least - cost) == 1:
        text = "On the whole support $r_({a}) ≥ {least} > {cost}$, so the action ${a}$ is nowhere the cheapest."
        return step(text, a=name, least=least, cost=cost)
    subject = "Rejecting" if name == REJECT else "The action ${a}$"
    return step(subject + " is nowhere cheaper than the best of the other actions.", a=name)


def _least_risk(population: Population, line: LineDistribution, losses: LossTable, action: int) -> Expr | None:
    """The infimum of a conditional risk, if it is short. With parameters, finding it might split the answer."""
    stretch, *others = line.stretches
    if others or not stretch.is_continuous or not (weights := population.formulas or stretch.weights):
        return None
    risk = _risk(losses, weights, action)
    given = (risk, stretch.low, stretch.high, *(stretch.weights or ()))
    if size(risk) > _LONGEST_DENSITY or any(symbols_of(own) - {line.x} for own in given):
        return None
    try:
        least = tidy(min((own.value for own in line.extremes(risk)), key=by_value))
    except Unsupported:
        return None
    return least if size(least) <= _LONGEST_DENSITY else None


def _conditional_risks(line: LineDistribution, losses: LossTable, used: Sequence[Sequence[Expr]]) -> Iterator[Block]:
    """By Bayes' theorem, on each stretch whose weights are `used` in an equation."""
    for stretch in line.stretches:
        if not (weights := stretch.weights) or weights not in used:
            continue
        total = Add(*weights)
        shares = [tidy(cancel(own / total)) for own in weights]
        posteriors = [joined(" = ", [posterior(k), own]) for k, own in zip(losses.labels, shares, strict=True)]
        density = [maths("q = {q}", q=tidy(total))] * (size(tidy(total)) <= _LONGEST_DENSITY)
        lead = "For ${where}$," if line.stretches[1:] else "Here"
        yield step(
            f"{lead} Bayes' theorem gives", "{rows},", rows=joined(",  ", density + posteriors), where=place(stretch)
        )
        risks = (
            maths("r_({a}) = {r}", a=action, r=_risk(losses, weights, index))
            for index, action in enumerate(losses.actions)
        )
        yield step("so the conditional risks are", "{rows}.", rows=joined(",  ", risks))


def _chows_equation(line: LineDistribution, losses: LossTable, first: int, second: int) -> Maths | None:
    """In the names of the posteriors, for rejection among many classes. On one stretch, none of them jumps."""
    cost, is_smooth = losses.cost_of_rejecting, len(line.stretches) == 1 and line.stretches[0].is_continuous
    if cost is None or line.parts < 3 or not is_smooth or not losses.without_rejection.is_zero_one:
        return None
    labels = [posterior(losses.labels[action]) for action in (first, second) if action < len(losses.labels)]
    return joined(" = ", [*labels, 1 - cost][:2])


def _weighted_densities(population: Population, line: LineDistribution) -> Iterator[Block]:
    """For classes whose supports differ, so that no one equation compares them."""
    stretches = line.stretches
    has_gaps = any(S.Zero in (stretch.weights or ()) for stretch in stretches)
    if has_gaps and len(stretches) <= _MOST_STRETCHES and all(stretch.is_continuous for stretch in stretches):
        yield step("The posteriors are in proportion to the products $p_k f_k$, which are as follows.")
        header = [maths("p_({k}) f_({k})({x})", k=label, x=line.x) for label in population.labels]
        yield Table(["where", *header], [[place(own), *map(tidy, own.weights or ())] for own in stretches])


def _meetings(left: Set, right: Set) -> Iterator[tuple[Expr, Expr]]:
    """Where one set ends and the other starts: at one point, or at two integers in a row."""
    ends, starts = (
        {getattr(part, side) for part in _intervals(own)} for own, side in ((left, "end"), (right, "start"))
    )
    yield from ((point, point) for point in sorted(ends & starts, key=str))
    if all(isinstance(own, Range | FiniteSet) for own in (left, right)) and left.sup + 1 == right.inf:
        yield left.sup, right.inf


def _intervals(region: object) -> list[Interval]:
    return [part for part in (region.args if isinstance(region, Union) else [region]) if isinstance(part, Interval)]


def _weights_around(population: Population, line: LineDistribution, low: Expr, high: Expr) -> Iterator[Sequence[Expr]]:
    if population.formulas:
        yield population.formulas
        return
    for stretch in line.stretches:
        if stretch.weights and compare(stretch.low, high) <= 0 <= compare(stretch.high, low):
            yield stretch.weights


def _solution(sides: tuple[Expr, Expr], x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The point at which the sides are equal. Between two integers, the logarithm of their ratio must be linear."""
    if not any(depends(side, x) for side in sides):
        return None
    if low == high:
        return low if vanishes(substitute(sides[0] - sides[1], x, low)) else None
    # Both sides are masses, and so products of positive factors.
    line = None if S.Zero in sides else linear(expand_log(log(sides[0] / sides[1]), force=True), x)
    if line is None or not known_sign(line[1]):
        return None
    point = tidy(-tidy(line[0]) / tidy(line[1]))
    return point if compare(low, point) <= 0 <= compare(high, point) else None


def _risk(losses: LossTable, weights: Sequence[Expr], action: int) -> Expr:
    return tidy(cancel(losses.cost(action, weights) / Add(*weights)))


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
