"""Run a computation on every cell, or on every interval of an inner variable, until no sign that it needs varies."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from sympy import Expr, Mod, Mul, Symbol, denom

from marginsym.cells.assumptions import root_cell
from marginsym.cells.cell import Cell, Split, sign_refusal
from marginsym.cells.functions import smoothness
from marginsym.cells.ranges import ValueRange
from marginsym.cells.signs import only
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import compare, inside, is_infinite, sign, steady_sign
from marginsym.exact.solving.roots import zeros

# Each cell runs the whole computation again, and nobody reads an answer with more cases.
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
                raise sign_refusal(split.pivot, f"and has more than {MAX_CELLS} cases") from None
    return done


def _pass_outward(outer: Cell, pivot: Expr) -> None:
    """Have the outer cell split instead, if the pivot varies there."""
    # What is real in the inner cell alone cannot be asked of the outer one.
    if outer.region.domain_obstacle(outer.apply(pivot)) is None:
        outer.sign(pivot)


def intervals(x: Symbol, low: Expr, high: Expr, compute: Callable[[Cell], Outcome]) -> list[tuple[Expr, Expr, Outcome]]:
    """The open intervals of a new real variable, in order, with the outcome of `compute` on each.

    Their ends may hold the current parameters, and keep their order throughout the current cell. The ends themselves
    are not computed, as an integral has no need of them. Every error passes.

    >>> from sympy import S, Symbol
    >>> from marginsym.exact.signs.sign import sign
    >>> x = Symbol("x")
    >>> intervals(x, S(0), S(2), lambda cell: sign(x**2 - 2))
    [(0, sqrt(2), -1), (sqrt(2), 2, 1)]
    """
    if compare(low, high) >= 0:
        return []
    [whole] = root_cell([x])
    waiting = [(low, high, _between(whole, x, low, high))]
    done: list[tuple[Expr, Expr, Outcome]] = []
    for _ in range(4 * MAX_CELLS):
        if not waiting:
            return done
        start, stop, cell = waiting.pop()
        try:
            with scope.within(cell):
                done.append((start, stop, compute(cell)))
        except Split as split:
            if split.cell is not cell:
                raise
            pivot = _smooth_pivot(cell, split.pivot)
            if cuts := _zeros_between(pivot, x, start, stop):
                waiting += [(*ends, _between(cell, x, *ends)) for ends in pairwise([start, *cuts, stop])][::-1]
            else:
                there = substitute(pivot, x, _halfway(start, stop))
                found = sign(there) if _is_constant_in(pivot, x) else steady_sign(there)
                waiting.append((start, stop, cell.assuming(pivot, only(found))))
    raise Unsupported(f"the range of {x} falls into more than {MAX_CELLS} intervals")


def _between(cell: Cell, x: Symbol, low: Expr, high: Expr) -> Cell:
    """The part of the cell where `x` lies strictly between the ends."""
    for gap, signs in ValueRange(low, high).facts(x):
        if not cell.find(gap).signs <= signs:
            cell = cell.assuming(cell.apply(gap), signs)
    return replace(cell, section=(x, _halfway(low, high)))


def _halfway(low: Expr, high: Expr) -> Expr:
    """A point between the ends. Between k-th roots it is one too, as the k-th power of their mean is hard to judge."""
    powers = [part for end in (low, high) for part in Mul.make_args(end) if part.is_Pow]
    k = next((k for part in powers if (k := denom(part.exp)).is_Symbol and k.is_integer and k.is_positive), None)
    if k is None or is_infinite(low) or is_infinite(high):
        return inside(low, high)
    way = sign(low) + sign(high)
    way = (way > 0) - (way < 0)
    return way * (((way * low) ** k + (way * high) ** k) / 2) ** (1 / k)


def _smooth_pivot(cell: Cell, pivot: Expr) -> Expr:
    """The pivot, or else the one that must be settled before it is analytic."""
    facts = [] if isinstance(pivot, Mod) else smoothness(pivot)
    if facts is None:
        raise sign_refusal(pivot, "and cannot find where it changes")
    for part, _ in facts:
        if len((found := cell.find(part)).signs) > 1 and found.pivot is not None:
            return _smooth_pivot(cell, found.pivot)
    return pivot


def _is_constant_in(pivot: Expr, x: Symbol) -> bool:
    """Whether the pivot plainly stays the same as `x` moves."""
    return not depends(pivot, x) or ((line := linear(pivot, x)) is not None and not sign(line[1]))


def _zeros_between(pivot: Expr, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
    """The zeros of an analytic pivot strictly between the ends, in order."""
    if _is_constant_in(pivot, x):
        return []
    if (line := linear(pivot, x)) is None:
        return list(zeros(pivot, x, low, high))
    root = factored(-line[0] / line[1])
    return [root] if compare(low, root) < 0 and compare(root, high) < 0 else []
