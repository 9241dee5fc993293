"""Parameter space: signs are proved on a cell, or the cell is split and the computation runs again on each part."""

from marginsym.cells.cases import conditions, equations, groups, merge
from marginsym.cells.cell import Cell
from marginsym.cells.describe import describe, separating
from marginsym.cells.driver import explore, intervals, root_cell
from marginsym.cells.equality import same_value

__all__ = [
    "Cell",
    "conditions",
    "describe",
    "equations",
    "explore",
    "groups",
    "intervals",
    "merge",
    "root_cell",
    "same_value",
    "separating",
]
