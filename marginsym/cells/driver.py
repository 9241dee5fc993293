"""Run a computation on every cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from sympy import Expr

from marginsym.cells.cell import Cell, Split, undecided
from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs import scope

MAX_CELLS = 200
Outcome = TypeVar("Outcome")


def explore(cells: Iterable[Cell], compute: Callable[[Cell], Outcome]) -> list[tuple[Cell, Outcome | InvalidInput]]:
    """The outcome of `compute` on each part of the cells, cut up until no sign that it asks for varies.

    `compute` must make the cell's substitution in its input. An `InvalidInput` that it raises is the outcome there.

    >>> from sympy import Symbol
    >>> from marginsym.cells import root_cell
    >>> from marginsym.exact.signs.sign import sign
    >>> theta = Symbol("theta")
    >>> [(cell.substitution, s) for cell, s in explore(root_cell([theta]), lambda cell: sign(theta**3 - 8))]
    [({}, -1), ({theta: 2}, 0), ({}, 1)]
    """
    outer = scope.current.get()
    waiting = list(cells)[::-1]
    done: list[tuple[Cell, Outcome | InvalidInput]] = []
    while waiting:
        cell = waiting.pop()
        try:
            with scope.within(cell):
                done.append((cell, compute(cell)))
        except InvalidInput as error:
            done.append((cell, error))
        except Exception as error:
            # Where the facts contradict each other, anything can go wrong, and nothing is lost.
            if cell.inhabited or not (isinstance(error, scope.Contradiction) or cell.region.is_empty):
                raise
        except Split as split:
            if split.cell is not cell:
                raise
            if outer is not None and cell.outer is outer and symbols_of(split.pivot) <= set(cell.outer.symbols):
                _pass_outward(cell.outer, split.pivot)
            waiting += cell.parts(split.pivot)[::-1]
            if len(waiting) + len(done) > MAX_CELLS:
                raise undecided(split.pivot, f"and has more than {MAX_CELLS} cases") from None
    return done


def _pass_outward(outer: Cell, pivot: Expr) -> None:
    """Have the outer cell split instead, if the pivot varies there."""
    # What is real in the inner cell alone cannot be asked of the outer one.
    if outer.region.obstacle(outer.apply(pivot)) is None:
        outer.sign(pivot)
