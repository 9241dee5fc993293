"""The outcomes on many cells as a few cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sympy import And, Basic, Expr, Piecewise, S
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell, Split
from marginsym.cells.describe import joined, separating
from marginsym.cells.functions import domain
from marginsym.cells.signs import ZERO
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.identity import vanishes
from marginsym.exact.scope import within

Outcome = TypeVar("Outcome")
# Whether the first outcome, from some other cell, may stand for the second, which is that of the given cell.
Serves = Callable[[Outcome, Outcome, Cell], bool]


@dataclass
class Group(Generic[Outcome]):
    """One outcome, and all the cells on which it is right."""

    outcome: Outcome
    cells: list[Cell]


def groups(outcomes: Sequence[tuple[Cell, Outcome]], serves: Serves, *, doubtful: bool = False) -> list[Group[Outcome]]:
    """The cells gathered under as few outcomes as `serves` allows, which is called in the scope of its cell.

    A group that may be empty is `Unsupported`, unless the caller can bear `doubtful` ones.

    >>> from sympy import Symbol
    >>> from marginsym.cells import explore, root_cell
    >>> theta = Symbol("theta")
    >>> outcomes = explore(root_cell([theta]), lambda cell: abs(cell.sign(theta)))
    >>> [(group.outcome, len(group.cells)) for group in groups(outcomes, lambda new, own, cell: new == own)]
    [(0, 1), (1, 2)]
    """
    own, place = dict(outcomes), {cell: index for index, (cell, _) in enumerate(outcomes)}

    def fits(outcome: Outcome, cell: Cell) -> bool:
        try:
            with within(cell):
                return serves(outcome, own[cell], cell)
        except Split as split:
            if split.cell is not cell:
                raise
        except (InvalidInput, Unsupported):
            pass
        return False

    found: list[Group[Outcome]] = []
    for cell in sorted(own, key=_equations):
        nearest = sorted(found, key=lambda group: not any(_touches(cell, other) for other in group.cells))
        if group := next((group for group in nearest if fits(group.outcome, cell)), None):
            group.cells.append(cell)
            continue
        rivals = [group for group in found if _equations(group.cells[0]) == _equations(cell)]
        served = [group for group in rivals if all(fits(own[cell], other) for other in group.cells)]
        found = [group for group in found if not any(group is other for other in served)]
        found.append(Group(own[cell], [*(other for group in served for other in group.cells), cell]))
    for group in found:
        group.cells.sort(key=place.__getitem__)
    unsure = [] if doubtful or len(found) < 2 else [g for g in found if not any(cell.inhabited for cell in g.cells)]
    # A doubt that all the groups share comes from the caller's own assumption.
    if 0 < len(unsure) < len(found):
        unsure[0].cells[0].require_inhabited()
    return sorted(found, key=lambda group: place[group.cells[-1]])


def _equations(cell: Cell) -> int:
    return len(cell.substitution) + sum(signs == ZERO for signs in cell.region.facts.values())


def _touches(cell: Cell, other: Cell) -> bool:
    """Whether a boundary cell seems to lie on the edge of another."""
    return bool(_equations(cell)) and all(cell.signs(expr) & (signs | ZERO) for expr, signs in other.history)


def conditions(found: Sequence[Group], given: Sequence[Cell] = (), *, in_turn: bool = False) -> list[Boolean]:
    """The condition of each group, among all their cells. Read `in_turn`, each counts on the earlier ones failing.

    Each has a truth value on the `given` cells too.
    """
    everywhere = [*given] or [cell for group in found for cell in group.cells]
    described = []
    for index, group in enumerate(found):
        # Boundary values are named outright, and not as what an earlier case has left of an interval.
        relies = in_turn and (group is found[-1] or not all(map(_equations, group.cells)))
        others = [cell for other in found[index if relies else 0 :] if other is not group for cell in other.cells]
        described.append(separating(group.cells, others, everywhere))
    return described


def same_value(formula: Expr, own: Expr, cell: Cell) -> bool:
    """Whether `formula` is defined on the cell, and proved to equal `own` there. Other symbols may stand in both."""
    if formula == own:
        return True
    for part, allowed in domain(formula, cell.region):
        known = symbols_of(cell.apply(part)) <= set(cell.symbols)
        if known and not cell.signs(part) <= allowed:
            return False
    formula, own = cell.apply(formula), cell.apply(own)
    if formula.has(S.NaN, S.ComplexInfinity):
        return False
    if formula == own or any(part.has(S.Infinity, S.NegativeInfinity, Piecewise) for part in (formula, own)):
        return formula == own
    needed = {fact for fact in domain(formula, cell.region) if not symbols_of(fact[0]) <= set(cell.symbols)}
    if not needed <= set(domain(own, cell.region)):
        return False
    gap = cell.region.resolved(formula - own)[0]
    if vanishes(gap, cell.region.orientation):
        return True
    return ZERO in cell.region.facts.values() and cell.known_sign(gap) == 0


def merge(outcomes: Sequence[tuple[Cell, Expr]], given: Sequence[Cell] = ()) -> Expr:
    """One expression that has each value on its cell.

    >>> from sympy import Symbol
    >>> from marginsym.cells import explore, root_cell
    >>> theta = Symbol("theta")
    >>> merge(explore(root_cell([theta]), lambda cell: cell.apply(theta) * max(cell.sign(theta), 0)))
    Piecewise((0, theta <= 0), (theta, True))
    """
    # A case that never occurs makes no value wrong.
    found = groups(outcomes, same_value, doubtful=True)
    if len(found) == 1:
        return found[0].outcome
    pairs = []
    for group, condition in zip(found, conditions(found, given, in_turn=True), strict=True):
        value = group.outcome
        inner = value.args if isinstance(value, Piecewise) and value.args[-1].cond is S.true else [(value, S.true)]
        pairs += [Basic.__new__(ExprCondPair, part, joined(And, [condition, holds])) for part, holds in inner]
    return Basic.__new__(Piecewise, *pairs)
