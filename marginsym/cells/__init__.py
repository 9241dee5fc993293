"""Parameter space: signs are proved on a cell, or the cell is split and the computation runs again on each part."""

from marginsym.cells.cases import Group, conditions, groups, merge, same_value
from marginsym.cells.cell import Cell
from marginsym.cells.describe import describe
from marginsym.cells.driver import explore, intervals, root_cell

__all__ = [
    "Cell",
    "Group",
    "conditions",
    "describe",
    "explore",
    "groups",
    "intervals",
    "merge",
    "root_cell",
    "same_value",
]
