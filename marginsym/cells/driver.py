"""Run a computation on every cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from sympy import And, Contains, Expr, Interval, Mod, Not, Or, S, Symbol
from sympy.logic.boolalg import Boolean, BooleanFunction

from marginsym.cells.cell import Cell, Split, all_where, undecided
from marginsym.cells.functions import smoothness
from marginsym.cells.monotone import linear
from marginsym.cells.ranges import Range
from marginsym.cells.region import Region
from marginsym.cells.signs import ANY, NONZERO, POSITIVE, RELATIONS, ZERO, only
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import compare, inside, is_infinite, sign, steady_sign
from marginsym.exact.solving.roots import zeros

MAX_CELLS = 200
Outcome = TypeVar("Outcome")


def root_cell(symbols: Iterable[Symbol], condition: Boolean | bool = True) -> list[Cell]:
    """Disjoint cells that make up the values allowed by the symbols' assumptions and the condition.

    Inside a scope they extend the current cell. An equation is solved for the latest symbol that it can be.

    >>> from sympy import Ne, Symbol
    >>> a = Symbol("a", positive=True)
    >>> [cell.sign(a - 1) for cell in root_cell([a], Ne(a, 1))]
    [-1, 1]
    """
    outer = scope.current.get()
    assert outer is None or isinstance(outer, Cell)
    base = outer or Cell(Region())
    condition = S.true if condition is True else S.false if condition is False else condition
    if not isinstance(condition, Boolean) or condition.is_Symbol:
        raise InvalidInput(f"an assumption must be a condition such as a > 0, not {brief(condition)}")
    listed = symbols if isinstance(symbols, (list, tuple)) else sorted(symbols, key=str)
    new = [x for x in dict.fromkeys([*listed, *sorted(symbols_of(condition), key=str)]) if x not in base.symbols]
    region = replace(base.region, symbols=(*base.symbols, *new))
    facts = [(x, ZERO if x.is_zero else NONZERO) for x in new if x.is_zero is not None]
    cells = all_where([replace(base, region=region, outer=outer, section=None)], facts)
    return [part for cell in cells for part in _satisfying(cell, condition, True)]


def _satisfying(cell: Cell, condition: Boolean, truth: bool) -> list[Cell]:
    if condition in (S.true, S.false):
        return [cell] if bool(condition) == truth else []
    if isinstance(condition, Not):
        return _satisfying(cell, condition.args[0], not truth)
    if isinstance(condition, (And, Or)):
        # The simplest come first, since they may be what makes the others real.
        parts = sorted(condition.args, key=size)
        needs_all = isinstance(condition, And) == truth
        found, rest = [], [cell]
        for part in parts:
            if not needs_all:
                found += [piece for left in rest for piece in _satisfying(left, part, truth)]
            rest = [piece for left in rest for piece in _satisfying(left, part, truth == needs_all)]
        return rest if needs_all else found
    if condition.is_Relational and isinstance(condition.lhs, Expr) and isinstance(condition.rhs, Expr):
        left, right, signs = condition.lhs, condition.rhs, RELATIONS[condition.rel_op]
        if isinstance(right, Mod):
            left, right, signs = right, left, frozenset(-s for s in signs)
        if isinstance(left, Mod) and left.args[1] == 2 and right == 1 and cell.region.is_whole(left.args[0]):
            right, signs = S.Zero, frozenset(s + 1 for s in signs - POSITIVE)
        gap = left if is_infinite(left) else -right if is_infinite(right) else left - right
        return cell.where(gap, signs if truth else ANY - signs, or_unreal=not truth)
    if isinstance(condition, Contains) and isinstance(condition.args[1], Interval):
        return _satisfying(cell, condition.args[1].as_relational(condition.args[0]), truth)
    if isinstance(condition, BooleanFunction) and (plain := condition.to_nnf(simplify=False)) != condition:
        return _satisfying(cell, plain, truth)
    raise Unsupported(f"cannot use the assumption {brief(condition)}; write it with inequalities, Eq, Ne, & and |")


def explore(cells: Iterable[Cell], compute: Callable[[Cell], Outcome]) -> list[tuple[Cell, Outcome | InvalidInput]]:
    """The outcome of `compute` on each part of the cells, cut up until no sign that it asks for varies.

    `compute` must make the cell's substitution in its input. An `InvalidInput` that it raises is the outcome there.

    >>> from sympy import Symbol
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
    # What is real in the inner cell alone cannot be asked of the outer one.
    if outer.region.obstacle(outer.apply(pivot)) is None:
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
    waiting = [(low, high, _slab(whole, x, low, high))]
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
            if cuts := _crossings(pivot, x, start, stop):
                waiting += [(*ends, _slab(cell, x, *ends)) for ends in pairwise([start, *cuts, stop])][::-1]
            else:
                there = substitute(pivot, x, inside(start, stop))
                found = sign(there) if _is_level(pivot, x) else steady_sign(there)
                waiting.append((start, stop, cell.given(pivot, only(found))))
    raise Unsupported(f"the range of {x} falls into more than {MAX_CELLS} intervals")


def _slab(cell: Cell, x: Symbol, low: Expr, high: Expr) -> Cell:
    for gap, signs in Range(low, high).facts(x):
        if not cell.find(gap).signs <= signs:
            cell = cell.given(cell.apply(gap), signs)
    return replace(cell, section=(x, inside(low, high)))


def _smooth_pivot(cell: Cell, pivot: Expr) -> Expr:
    """The pivot, or else the one that must be settled before it is analytic."""
    facts = [] if isinstance(pivot, Mod) else smoothness(pivot)
    if facts is None:
        raise undecided(pivot, "and cannot find where it changes")
    for part, _ in facts:
        if len((found := cell.find(part)).signs) > 1 and found.pivot is not None:
            return _smooth_pivot(cell, found.pivot)
    return pivot


def _is_level(pivot: Expr, x: Symbol) -> bool:
    return not depends(pivot, x) or ((line := linear(pivot, x)) is not None and not sign(line[1]))


def _crossings(pivot: Expr, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
    if _is_level(pivot, x):
        return []
    if (line := linear(pivot, x)) is None:
        return list(zeros(pivot, x, low, high))
    root = factored(-line[0] / line[1])
    return [root] if compare(low, root) < 0 and compare(root, high) < 0 else []
