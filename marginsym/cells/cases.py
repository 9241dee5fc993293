"""The outcomes on many cells as a few cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Generic, TypeVar

from sympy import Abs, Basic, Expr, Interval, Max, Min, Piecewise
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell, Split
from marginsym.cells.describe import separating
from marginsym.cells.equality import same_value
from marginsym.cells.folding import extremes, kinked, mirrored
from marginsym.cells.functions import domain
from marginsym.cells.region import Region
from marginsym.cells.signs import ZERO
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.scope import within

_MOST_FOLDED = 8
# How much longer than one of its two cases a symmetric formula may be.
_ROOM = 12
_KINKED = 40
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
        return _fits(serves, outcome, own[cell], cell)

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


def _fits(serves: Serves, outcome: object, own: object, cell: Cell) -> bool:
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


def conditions(found: Sequence[Group], *, in_turn: bool = False) -> list[Boolean]:
    """The condition of each group, among all their cells. Read `in_turn`, each counts on the earlier ones failing."""
    everywhere = [cell for group in found for cell in group.cells]
    described = []
    for index, group in enumerate(found):
        # Boundary values are named outright, and not as what an earlier case has left of an interval.
        relies = in_turn and (group is found[-1] or not (all(map(equations, group.cells)) or _is_fragile(group)))
        others = [cell for other in found[index if relies else 0 :] if other is not group for cell in other.cells]
        described.append(separating(group.cells, others, everywhere))
    return described


def merge(outcomes: Sequence[tuple[Cell, Basic]]) -> Basic:
    """One expression that has each value on its cell.

    >>> from sympy import Symbol
    >>> from marginsym.cells import explore, root_cell
    >>> theta = Symbol("theta")
    >>> merge(explore(root_cell([theta]), lambda cell: cell.apply(theta) * cell.sign(theta)))
    Abs(theta)
    """
    # A case that never occurs makes no value wrong.
    own = dict(outcomes)
    found = [_shortened(group, own) for group in groups(outcomes, same_value, doubtful=True)]
    if all(isinstance(group.outcome, Expr) for group in found):
        found = _folded(found, own)
    if _is_fragile(found[-1]):
        found.sort(key=lambda group: not _is_fragile(group))
    values = [group.outcome for group in found]
    if len(found) == 1:
        return values[0]
    shared = []
    # Rows that open every case, such as that for t < 0, are written once.
    while all(isinstance(value, Piecewise) and value.args[0] == values[0].args[0] for value in values):
        shared.append(values[0].args[0].args)
        values = [build.cases([pair.args for pair in value.args[1:]]) for value in values]
    return build.cases([*shared, *zip(values, conditions(found, in_turn=True), strict=True)])


def _shortened(group: Group[Basic], own: Mapping[Cell, Basic]) -> Group[Basic]:
    """With the shortest of its cells' formulas, if that is right on all of them."""
    fewest = min(map(equations, group.cells))
    best = min((own[cell] for cell in group.cells if equations(cell) == fewest), key=size)
    if size(best) < size(group.outcome) and all(_fits(same_value, best, own[cell], cell) for cell in group.cells):
        return Group(best, group.cells)
    return group


def _is_fragile(group: Group) -> bool:
    """Whether SymPy raises an error on values outside the group. Its condition must then fail before it gets there."""
    ordered = group.outcome.atoms(Min, Max, Interval) if isinstance(group.outcome, Basic) else ()
    parts = (part for node in ordered for part in node.args if isinstance(part, Expr))
    anywhere = Cell(Region(group.cells[0].symbols))
    needs = (need for part in parts for need in domain(part, group.cells[0].region))
    return any(not anywhere.signs(part) <= allowed for part, allowed in needs)


def _length(formula: Expr) -> int:
    """A minimum is a little shorter than a maximum, and an absolute value than both."""
    return size(formula) + formula.count(Min) + 2 * formula.count(Max)


def _mirror_images(first: Group[Expr], second: Group[Expr]) -> Iterator[Expr]:
    alike = min(map(equations, first.cells)) == min(map(equations, second.cells))
    if alike and symbols_of(first.outcome) and symbols_of(second.outcome):
        for one, other in ((second, first), (first, second)):
            longest = size(one.outcome) * 5 // 4 + _ROOM
            yield from (guess for guess in mirrored(one.outcome, one.cells, other.cells) if size(guess) <= longest)


def _short_kinks(first: Expr, second: Expr) -> Iterator[Expr]:
    if symbols_of(first) and symbols_of(second) and _ROOM < (longest := max(size(first), size(second))) <= _KINKED:
        yield from (guess for guess in kinked(first, second) if size(guess) <= longest + _ROOM // 2)


def _folded(found: list[Group[Expr]], own: Mapping[Cell, Basic]) -> list[Group[Expr]]:
    """The groups, with each pair joined for which one short formula is found."""

    def proved(guesses: Iterable[Expr], cells: list[Cell]) -> list[Expr]:
        ranked = sorted(dict.fromkeys(guesses), key=_length)
        return [*islice((new for new in ranked if all(_fits(same_value, new, own[c], c) for c in cells)), 1)]

    for first, second in combinations(found, 2) if len(found) <= _MOST_FOLDED else ():
        cells = [*first.cells, *second.cells]
        folded = [group.outcome for group in (first, second) if group.outcome.has(Abs, Min, Max)]
        formulas = proved(folded, cells) or proved(_mirror_images(first, second), cells)
        if len(found) == 2 and not any(all(map(equations, group.cells)) for group in found):
            formulas += proved(_short_kinks(first.outcome, second.outcome), cells)
        if (formulas or len(found) == 2) and not folded:
            formulas += proved(extremes(first.outcome, second.outcome), cells)
        if formulas:
            joined = Group(min(formulas, key=_length), cells)
            return _folded([joined if group is second else group for group in found if group is not first], own)
    return found
