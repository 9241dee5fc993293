"""The values on many cells as one expression, with as few cases as can be proved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sympy import Basic, Expr, FiniteSet, Interval, Max, Min, Piecewise, default_sort_key
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell
from marginsym.cells.functions import domain
from marginsym.cells.merging.conditions import separating
from marginsym.cells.merging.equality import same_value
from marginsym.cells.merging.folding import folded
from marginsym.cells.merging.groups import Group, equations, groups, is_served
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import ANY, ZERO
from marginsym.exact.calculus import size
from marginsym.exact.forms import build


def conditions(found: Sequence[Group], *, in_turn: bool = False) -> list[Boolean]:
    """The condition of each group, among all their cells. Read `in_turn`, each counts on the earlier ones failing."""
    everywhere = [cell for group in found for cell in group.cells]
    described = []
    for index, group in enumerate(found):
        # Boundary values are named outright, and not as what an earlier case has left of an interval.
        partial = _ordered_partial_parts(group)
        relies = in_turn and (group is found[-1] or not (all(map(equations, group.cells)) or partial))
        others = [cell for other in found[index if relies else 0 :] if other is not group for cell in other.cells]
        described.append(separating(group.cells, others, everywhere, partial))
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
        found = folded(found, own)
    if _ordered_partial_parts(found[-1]):
        found.sort(key=lambda group: not _ordered_partial_parts(group))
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
    if size(best) < size(group.outcome) and all(is_served(same_value, best, own[cell], cell) for cell in group.cells):
        return Group(best, group.cells)
    return group


def _ordered_partial_parts(group: Group) -> list[Expr]:
    """The arguments of `Min`, `Max` and `Interval` that may not be real outside the group, and points with poles there.

    SymPy must put them in order, and would raise an error there.
    """
    ordered = group.outcome.atoms(Min, Max, Interval, FiniteSet) if isinstance(group.outcome, Basic) else ()
    own = group.cells[0]
    anywhere = Cell(ParameterRegion(own.symbols))

    def may_fail(part: Expr, node: Basic) -> bool:
        fatal = ZERO if isinstance(node, FiniteSet) else ANY
        return any((anywhere.signs(need) - allowed) & fatal for need, allowed in domain(part, own.region))

    parts = ((part, node) for node in ordered if len(node.args) > 1 for part in node.args if isinstance(part, Expr))
    return sorted({part for part, node in parts if may_fail(part, node)}, key=default_sort_key)
