"""The order and kind of each isolated point of the threshold set."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import S

from marginsym.decision.contact import Contact, Side
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term, leading
from marginsym.exact.signs.sign import by_value
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import Segment


@dataclass(frozen=True)
class ContactExpansion:
    """The leading term of eta minus the threshold, on each side of a contact that lies in the support."""

    junction: Junction
    left: Term | None
    right: Term | None

    def contact(self) -> Contact:
        left, right = self.junction.left, self.junction.right
        kind = "endpoint" if left is None or right is None else "tangency" if left.sign == right.sign else "crossing"
        order = max((term.order for term in (self.left, self.right) if term is not None), key=by_value)
        crosses = S.true if kind == "crossing" else S.false
        return Contact(self.junction.point, _side(self.left), _side(self.right), order, kind, crosses)


def contact_expansions(layout: Layout) -> list[ContactExpansion]:
    """One for each junction at which eta is at the threshold, and is not so on either side."""
    isolated = [j for j in layout.junctions if j.sign == 0 and all(side.sign for side in (j.left, j.right) if side)]
    return [ContactExpansion(j, _term(layout, j.left, -1), _term(layout, j.right, 1)) for j in isolated]


def _term(layout: Layout, segment: Segment | None, side: int) -> Term | None:
    if segment is None:
        return None
    return leading(segment.eta - layout.cut.threshold, layout.x, segment.end(side), side)


def _side(term: Term | None) -> Side | None:
    return None if term is None else Side(term.order, None if term.drift else tidy(term.coefficient))
