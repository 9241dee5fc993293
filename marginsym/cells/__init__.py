"""Parameter space: signs are proved on a cell, or the cell is split and the computation runs again on each part.

1. `assumptions` turns the user's assumptions into cells.
2. `driver` runs a computation on each, or on the intervals of an inner variable.
3. The computation asks its `cell` for each sign. The cell's `region`, the set itself, tries the `proofs`. If several
   signs remain, the proof names a *pivot*, by whose sign the cell is cut. `samples` finds a point to show that a part
   is not empty.
4. `merging` puts the outcomes together again.

A *fact* is an expression with the signs that it may take. `parameter_set` is a region as the proofs see it: its bounds
and facts. `signs`, `ranges` and `functions` hold the plain data that all of them use.
"""

from marginsym.cells.assumptions import root_cell
from marginsym.cells.cell import Cell
from marginsym.cells.driver import explore, intervals
from marginsym.cells.merging.conditions import describe, separating
from marginsym.cells.merging.equality import same_value
from marginsym.cells.merging.groups import equations, groups
from marginsym.cells.merging.merge import conditions, merge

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
