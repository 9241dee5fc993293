"""P(M <= t) on a run of integers, where the parameters move the threshold past any number of them.

The atoms then have no fixed order by their margins. But if eta is monotone, M <= t holds on one range of integers.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sympy import Dummy, Expr, S, ceiling, floor

from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.forms.logarithms import in_logarithms
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import summation
from marginsym.exact.signs.rounding import integer_part
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.monotone import Branch, branches, inverses
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import POINT, Counting, Segment
from marginsym.probability.margin_law import LEVEL, MarginComponent, MarginLaw


class MovingCut(NamedTuple):
    """On the `run`, M <= LEVEL from `low` to `high`. The margins at its two ends are `left` and `right`."""

    run: Segment
    direction: int
    low: Expr
    high: Expr
    left: Expr
    right: Expr
    atoms: list[MarginComponent]

    @property
    def outer_atoms(self) -> tuple[Expr, Expr]:
        return ceiling(self.low, evaluate=False), floor(self.high, evaluate=False)

    def components(self) -> list[MarginComponent]:
        """The mass up to `high`, less that below `low`, and the single atoms."""
        index, first = Dummy("j", integer=True), self.run.hull()[0]
        up_to = summation(self.run.density, self.run.x, first, index)

        def component(last: Expr, way: int, most: Expr, mass: Expr) -> MarginComponent:
            below = way * substitute(up_to, index, last)
            return MarginComponent(S.Zero, most, mass, below, substitute(below, LEVEL, S.Zero))

        return [
            component(self.outer_atoms[1], 1, self.right, self.run.mass()),
            component(self.outer_atoms[0] - 1, -1, self.left, S.Zero),
            *self.atoms,
        ]

    def law(self, t: Expr) -> MarginLaw:
        if not symbols_of(t):
            return MarginLaw.right_at(self.components(), t)
        # Each formula holds at the start of its case too, which would take long to prove again.
        return MarginLaw(
            tuple(replace(case, carried=(case.formula,)) for case in MarginLaw.of(self.components()).cases)
        )


def moving_cut(layout: Layout) -> MovingCut | None:
    """None unless the support is such a run, with or without some single atoms."""
    runs = [stretch for stretch in layout.stretches if stretch.measure is not POINT]
    if len(runs) != 1 or (run := runs[0]).measure != Counting():
        return None
    x, signed = run.x, layout.cut.signed_margin(run.eta)
    if not symbols_of(signed) - {x} or sign(run.hull()[1] - run.hull()[0]) <= 0:
        return None
    whole, *others = branches(signed, x, *run.hull())
    if others or not _meets_zero(whole):
        return None
    ends = []
    for way in (-whole.direction, whole.direction):
        side = Branch(
            way * signed, x, whole.low, whole.high, way * whole.start, way * whole.stop, way * whole.direction
        )
        if len(found := list(inverses(side, LEVEL))) != 1:
            return None
        ends.append(in_logarithms(tidy(found[0][1])))
    if not symbols_of(integer_part(substitute(ends[0], LEVEL, S.Zero))):
        return None
    margins = ((atom, layout.cut.signed_margin(atom.eta)) for atom in layout.stretches if atom is not run)
    atoms = [MarginComponent.atom(tidy(sign(own) * own), atom.mass()) for atom, own in margins]
    left, right = (tidy(sign(own) * own) for own in (whole.start, whole.stop))
    return MovingCut(run, whole.direction, ends[0], ends[1], left, right, atoms)


def _meets_zero(branch: Branch) -> bool:
    """Inside it, or at a finite end."""
    ends = (branch.low, sign(branch.start)), (branch.high, sign(branch.stop))
    return ends[0][1] != ends[1][1] and all(way or not is_infinite(end) for end, way in ends)
