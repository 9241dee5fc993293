"""Endless staircases, such as 2^⌊log₂ t⌋, are compared on all steps at once, with a symbol for the step's number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import And, Basic, Dummy, Expr, S, Symbol, ceiling, default_sort_key, floor
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import ascending, compare, floor_of, inside, is_infinite
from marginsym.exact.solving.monotone import branches
from marginsym.exact.solving.partial import partial_pieces
from marginsym.grading.compare.values import agree_between


def freed(formulas: Sequence[Expr], t: Symbol, low: Expr, high: Expr) -> tuple[dict[Basic, Expr], list[Dummy], Boolean]:
    """Each integer part in `t` as a formula in new integers, those integers, and their ranges on an open interval."""
    nodes = {node for formula in formulas for node in formula.atoms(floor, ceiling) if depends(node, t)}
    integers: dict[Expr, Dummy] = {}
    steps: dict[Basic, Expr] = {}
    for node in sorted(nodes, key=default_sort_key):
        way = 1 if isinstance(node, floor) else -1
        first, *others = partial_pieces(way * node.args[0], t, low, high)
        if others or first.value is None:
            raise Unsupported(f"cannot number the steps of {node}")
        for known, integer in integers.items():
            gap = substitute(first.value - known, t, inside(low, high))
            shift = S.Zero if symbols_of(gap) else floor_of(gap + S.Half)
            if agree_between(first.value, known + shift, t, low, high):
                steps[node] = way * (integer + shift)
                break
        else:
            steps[node] = way * integers.setdefault(first.value, Dummy("j", integer=True))
    ranges = (bound for argument, integer in integers.items() for bound in _range(argument, integer, t, low, high))
    return steps, list(integers.values()), And(*ranges)


def _range(argument: Expr, integer: Dummy, t: Symbol, low: Expr, high: Expr) -> Iterator[Boolean]:
    """Bounds on the integer part of `argument`, as far as they can be found."""
    try:
        parts = branches(argument, t, low, high)
        ends = ascending(end for part in parts for end in (part.start, part.stop))
        if not is_infinite(ends[0]):
            yield build.relation(integer, ">=", floor_of(ends[0]))
        if not is_infinite(ends[-1]):
            most = floor_of(ends[-1])
            is_missed = len(parts) == 1 and len(ends) == 2 and compare(most, ends[-1]) == 0
            yield build.relation(integer, "<=", most - int(is_missed))
    except Unsupported:
        return
