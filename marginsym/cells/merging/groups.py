"""Gather the cells on which one outcome is right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from marginsym.cells.cell import Cell, Split
from marginsym.cells.signs import ZERO
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.signs.scope import within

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
        return is_served(serves, outcome, own[cell], cell)

    found: list[Group[Outcome]] = []
    for cell in sorted(own, key=equations):
        nearest = sorted(found, key=lambda group: not any(_touches(cell, other) for other in group.cells))
        if group := next((group for group in nearest if fits(group.outcome, cell)), None):
            group.cells.append(cell)
            continue
        rivals = [group for group in found if equations(group.cells[0]) == equations(cell)]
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


def is_served(serves: Serves, outcome: object, own: object, cell: Cell) -> bool:
    """Whether `outcome` is proved to stand for the cell's `own`, without splitting the cell."""
    try:
        with within(cell):
            return serves(outcome, own, cell)
    except Split as split:
        if split.cell is not cell:
            raise
    except (InvalidInput, Unsupported):
        pass
    return False


def equations(cell: Cell) -> int:
    """How many equations hold on a cell. One with more than the others is a boundary case."""
    return len(cell.substitution) + sum(signs == ZERO for signs in cell.region.facts.values())


def _touches(cell: Cell, other: Cell) -> bool:
    """Whether a boundary cell seems to lie on the edge of another."""
    return bool(equations(cell)) and all(cell.signs(expr) & (signs | ZERO) for expr, signs in other.history)
