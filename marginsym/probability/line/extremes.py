"""Where a function on the line may be largest or least: at an end, or where its derivative vanishes."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.monotone import branches
from marginsym.probability.distribution import Extreme
from marginsym.probability.line.segment import POINT, Segment


def extremes_between(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[Extreme]:
    """From left to right, for a function that is analytic between the ends."""
    if not depends(f, x):
        return [Extreme(f, low), Extreme(f, high)]
    found = branches(f, x, low, high)
    return [Extreme(found[0].start, low), *(Extreme(branch.stop, branch.high) for branch in found)]


def extremes_on(stretch: Segment) -> Iterator[Extreme]:
    """Those of the statistic of a stretch. On a run of atoms, they are the ends of each monotone part."""
    f, x = stretch.eta, stretch.x
    if stretch.is_damped:
        raise Unsupported(f"{brief(f)} has infinitely many different peaks; try a bounded support")
    if stretch.is_continuous:
        yield from extremes_between(f, x, stretch.low, stretch.high)
    elif stretch.measure is POINT:
        yield Extreme(tidy(f), stretch.low)
    else:
        for part, branch in stretch.split((b.low, b.high, b) for b in branches(f, x, stretch.low, stretch.high)):
            if branch is None:
                yield from extremes_on(part)
                continue
            for atom, at_the_end in zip(part.hull(), (branch.start, branch.stop), strict=True):
                yield Extreme(at_the_end if is_infinite(atom) else tidy(substitute(f, x, atom)), atom)
