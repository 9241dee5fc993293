"""Symmetries that make an integral shorter: rotations of some variables, and changes of their signs."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from sympy import Add, And, Basic, Mul, S, Symbol, Tuple, gamma, oo, pi, sqrt

from marginsym.exact.calculus import involves
from marginsym.exact.functions import EVEN_FUNCTIONS
from marginsym.probability.space.algebra.formulas import fresh_symbol, variables_of
from marginsym.probability.space.algebra.statistic import through
from marginsym.probability.space.regions.domains import WHOLE_LINE, Domain, narrowed, positive
from marginsym.steps import Block, step

_SQUARES = "uvw"


class View(NamedTuple):
    """Formulas of the features, written in other variables with the given densities."""

    layers: list[Basic]
    domains: list[Domain]
    steps: tuple[Block, ...] = ()


def with_symmetries(view: View, taken: Collection[Symbol], levels: bool) -> View:
    """The same integrals over fewer variables and smaller ranges. New variables avoid the names that are `taken`.

    With `levels`, the integral lies between two level sets, which are hard to cut against a box too.
    """
    if len(view.domains) != 1 or len(view.domains[0].ranges) < 2:
        return view
    view = _about_an_axis(view, fresh_symbol("s", taken))
    [domain] = view.domains
    has_many_edges = domain.conditions or (levels and WHOLE_LINE not in domain.ranges.values())
    return (_in_squares(view, taken) if has_many_edges else None) or _folded(view)


def _about_an_axis(view: View, square: Symbol) -> View:
    """Where some variables enter only by the sum of their squares, that sum takes their place."""
    [domain] = view.domains
    free = [x for x, span in domain.ranges.items() if span == WHOLE_LINE]
    formulas = [domain.density, *domain.conditions, *view.layers]
    even = [x for x in free if all(_parity(formula, {x}) == 1 for formula in formulas)]
    for group in _interchangeable(even, formulas):
        total = Add(*(x**2 for x in group))
        found = list(takewhile(lambda f: f is not None, (through(f, total, group, square) for f in formulas)))
        if len(found) < len(formulas):
            continue
        half, cut = S(len(group)) / 2, 1 + len(domain.conditions)
        shell = pi**half / gamma(half) * square ** (half - 1)
        ranges = {**{x: span for x, span in domain.ranges.items() if x not in group}, square: (S.Zero, oo)}
        told = step(
            "The features {group} enter only through ${s} = {total}$. "
            "With that as a variable, volumes gain the factor ${shell}$.",
            group=group,
            s=square,
            total=total,
            shell=shell,
        )
        smaller = narrowed(Domain(ranges, (), shell * found[0]), found[1:cut])
        return View(found[cut:], [smaller], (*view.steps, told))
    return view


def _interchangeable(variables: list[Symbol], formulas: Sequence[Basic]) -> Iterator[list[Symbol]]:
    """The groups of two or more variables that may be swapped without a change in the formulas."""
    while variables:
        x, *others = variables
        twins = [y for y in others if all(f.xreplace({x: y, y: x}) == f for f in formulas)]
        if twins:
            yield [x, *twins]
        variables = [y for y in others if y not in twins]


def _folded(view: View) -> View:
    """Half of the range, for each change of signs that leaves everything as it is."""
    [domain] = view.domains
    formulas = [domain.density, *domain.conditions, *view.layers]
    centred = [x for x, (low, high) in domain.ranges.items() if low == -high and variables_of(formulas, [x])]
    halved = [x for x in centred if all(_parity(formula, {x}) == 1 for formula in formulas)]
    others = [x for x in centred if x not in halved]
    if len(others) > 1 and all(_parity(formula, others) == 1 for formula in formulas):
        halved.append(others[0])
    if not halved:
        return view
    ranges = {x: (S.Zero, high) if x in halved else (low, high) for x, (low, high) in domain.ranges.items()}
    copies = S(2 ** len(halved))
    told = step(
        "By symmetry, it is enough to integrate where ${part}$, and to multiply by ${copies}$.",
        part=And(*positive(halved)),
        copies=copies,
    )
    return View(view.layers, [Domain(ranges, domain.conditions, copies * domain.density)], (*view.steps, told))


def _in_squares(view: View, taken: Collection[Symbol]) -> View | None:
    """In the squares of three variables, concentric quadrics are planes, which are far easier to intersect."""
    [domain] = view.domains
    if len(domain.ranges) != len(_SQUARES) or any(low != -high for low, high in domain.ranges.values()):
        return None
    squares = {x: fresh_symbol(name, taken) for x, name in zip(domain.ranges, _SQUARES, strict=True)}
    formulas = [
        f.xreplace({x**2: u for x, u in squares.items()}) for f in (domain.density, *domain.conditions, *view.layers)
    ]
    if variables_of(formulas, squares):
        return None
    stretch, cut = 1 / Mul(*map(sqrt, squares.values())), 1 + len(domain.conditions)
    octant = Domain(
        {u: (S.Zero, domain.ranges[x][1] ** 2) for x, u in squares.items()},
        tuple(formulas[1:cut]),
        stretch * formulas[0],
    )
    told = step(
        "We put ${new} = {old}$. With both signs of each feature, volumes gain the factor ${stretch}$.",
        new=Tuple(*squares.values()),
        old=Tuple(*(x**2 for x in squares)),
        stretch=1 / sqrt(Mul(*squares.values())),
    )
    return View(formulas[cut:], [octant], (*view.steps, told))


def _parity(node: Basic, flipped: Collection[Symbol]) -> int:
    """1 if a formula is plainly even when all these variables change sign, -1 if it is odd, and else 0."""
    if node.is_Symbol or not involves(node, flipped):
        return -1 if node in flipped else 1
    parts = [_parity(part, flipped) for part in node.args]
    if node.is_Mul:
        return math.prod(parts)
    if node.is_Add:
        return parts[0] if len(set(parts)) == 1 else 0
    if isinstance(node, EVEN_FUNCTIONS):
        return abs(parts[0])
    if node.is_Pow and node.exp.is_Integer:
        return parts[0] if node.exp % 2 else abs(parts[0])
    return int(set(parts) == {1})
