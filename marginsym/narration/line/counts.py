"""P(M <= t) on an endless run of integers: a table of the least margins, and a sum for all levels."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, is_infinite
from marginsym.narration.line.margins import margin
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.moving_cut import MovingCut
from marginsym.probability.line.segment import POINT, Counting
from marginsym.probability.margin_law import LEVEL
from marginsym.steps import Approximately, Block, Evaluated, Role, Table, maths, step
from marginsym.steps.letters import level_letter, random
from marginsym.steps.phrases import between

# Enough to show how the steps go.
_ROWS = 6


class _Atom(NamedTuple):
    point: Expr
    margin: Expr
    mass: Expr


def has_a_table(layout: Layout, parts: list[MonotonePart]) -> bool:
    """Whether there are single atoms, and one run on which the margin rises without end, all in numbers."""
    runs = [part for part in parts if part.segment.measure is not POINT]
    if len(runs) != 1 or len(parts) == 1 or runs[0].segment.measure != Counting() or runs[0].branch.direction <= 0:
        return False
    formulas = (value for part in parts for value in (part.segment.density, part.branch.function))
    return (
        runs[0].segment.high is S.Infinity
        and not is_infinite(runs[0].lowest_end)
        and all(symbols_of(value) <= {layout.x} for value in formulas)
    )


def margin_law(layout: Layout, parts: list[MonotonePart], t: Symbol) -> Iterator[Block]:
    x, run = layout.x, next(part for part in parts if part.segment.is_lattice)
    points = [run.lowest_end + k for k in range(_ROWS)]
    atoms = [_Atom(part.segment.low, part.extremes[0], part.segment.density) for part in parts if part is not run]
    atoms += [
        _Atom(k, *(tidy(substitute(f, x, k)) for f in (run.branch.function, run.segment.density))) for k in points
    ]
    least = [
        list(own) for _, own in groupby(sorted(atoms, key=lambda a: by_value(a.margin)), lambda a: by_value(a.margin))
    ]
    rows, so_far = [], S.Zero
    for equals in least[:_ROWS]:
        mass = Add(*(atom.mass for atom in equals))
        so_far += mass
        rows.append([[atom.point for atom in equals], *map(_shown, (equals[0].margin, mass, so_far))])
    yield step(
        "So $P(M ≤ {t})$ is a step function, which rises at the margin of each point by that point's probability. "
        "The first steps, from the least margin up, are as follows.",
        t=t,
    )
    yield Table([x, "margin $m$", maths("P({X} = {x})", X=random(x), x=x), "$P(M ≤ m)$"], rows)
    yield step(
        "From ${x} = {first}$ on the margin rises, and there it is at most ${t}$ for ${x} ≤ {last}$, as long as "
        "${t} < {most}$. At every level,",
        "P(M ≤ {t}) = Σ_({x} : M ≤ {t}) {q}.",
        x=x,
        t=t,
        first=run.lowest_end,
        last=substitute(run.crossing, LEVEL, t),
        most=run.extremes[1],
        q=maths("P({X} = {x})", X=random(x), x=x),
    ).that(Role.CONCLUDES)


def between_two_cuts(layout: Layout, cut: MovingCut, t: Expr) -> Iterator[Block]:
    x, level, (first, last) = layout.x, level_letter(t), cut.run.hull()
    low, high = (substitute(end, LEVEL, level) for end in cut.outer_atoms)
    values = {"x": x, "t": level, "span": between(x, first, last, "≤≤"), "q": maths("P({X} = {x})", X=random(x), x=x)}
    yield from margin(layout)
    yield step(
        f"For ${{span}}$, $η$ {'rises' if cut.direction > 0 else 'falls'} through its threshold, and $M = {{t}}$ at "
        "most once on each side. So there, until one of these two points leaves that range, an integer has "
        "$M ≤ {t}$ exactly when",
        "{event}.",
        event=between(x, low, high, "≤≤"),
        **values,
    )
    yield step(
        "The lower point leaves it at ${t} = {left}$, and the upper one at ${t} = {right}$. We add up ${q}$ over the "
        f"integers between them{', and over each other point whose margin is at most ${t}$' * bool(cut.atoms)}.",
        left=cut.left,
        right=cut.right,
        **values,
    )


def _shown(value: Expr) -> object:
    return Evaluated(value) if value.is_Rational else Approximately(value)
