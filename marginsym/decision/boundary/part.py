"""One patch with its margin, density and edges factored, and the hypotheses that can be proved of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, cmp_to_key
from typing import NamedTuple

from sympy import Expr, oo

from marginsym.cells.functions import domain, smoothness
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import NONNEGATIVE, ZERO, Fact
from marginsym.decision.boundary.factoring import factorise
from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.probability.space.algebra.formulas import Point, at, is_graph, variables_of
from marginsym.probability.space.data import Field, Patch
from marginsym.probability.space.regions.closure import has_volume_near
from marginsym.probability.space.regions.domains import Box
from marginsym.probability.space.regions.positivity import box_of, is_empty
from marginsym.probability.space.regions.zeros import common_zeros, degeneracy, distinct

Cores = tuple[Expr, ...]
# Each subset of the factors may meet, so the work can double with each factor.
_MOST_GROUPS = 400


class Rate(NamedTuple):
    """t**exponent * log(1/t)**logs."""

    exponent: Expr
    logs: int = 0

    def beats(self, other: Rate) -> int:
        """1 if this is the larger as t falls to 0, -1 if the other is, and 0 if they are equal."""
        return compare(other.exponent, self.exponent) or (self.logs > other.logs) - (self.logs < other.logs)


by_rate = cmp_to_key(Rate.beats)


def refusal(hypothesis: str) -> Unsupported:
    return Unsupported(
        f"the boundary theorem needs {hypothesis}, which could not be proved; try margin_cdf() at a given level"
    )


def groups(cores: Sequence[Expr], meet: Callable[[Cores], bool], start: Cores = ()) -> Iterator[Cores]:
    """The groups that add some of the cores to `start`, and may still have a common zero, smallest first.

    `meet` may be False only for cores without a common zero, since no group that it rejects is extended.
    """
    waiting = [(start, 0)]
    for count, (group, first) in enumerate(waiting):
        if count > _MOST_GROUPS:
            raise refusal(f"the threshold set to have fewer than {_MOST_GROUPS} pieces and crossings")
        for index in range(first, len(cores)):
            if meet(larger := (*group, cores[index])):
                waiting.append((larger, index + 1))
                yield larger


def parts_of(field: Field) -> list[SignedPatch]:
    """Those on which the margin is not 0 throughout."""
    found = []
    for patch in field.patches:
        signed, box = field.cut.signed_margin(patch.eta), box_of(field.features, patch.constraints)
        if box is not None and not vanishes(signed) and sign((part := SignedPatch(patch, signed, box)).margin.constant):
            found.append(part)
    return found


class SignedPatch:
    """A patch whose signed margin is not 0 throughout, within a box."""

    def __init__(self, patch: Patch, signed: Expr, box: Box) -> None:
        self.patch, self.signed, self.box = patch, signed, box
        self.margin, self.density = factorise(signed, box), factorise(patch.density, box)
        self.edges = [factorise(constraint, box) for constraint in patch.constraints]
        self._meets: dict[Cores, bool] = {}

    @property
    def is_bounded(self) -> bool:
        return not any(is_infinite(end) for ends in self.box.values() for end in ends)

    def is_empty(self, facts: Sequence[Fact]) -> bool:
        """Whether the facts are proved never to hold on the closed patch."""
        edges = self.patch.constraints if any(involves(expr, self.box) for expr, _ in facts) else ()
        return is_empty([*((edge, NONNEGATIVE) for edge in edges), *facts], self.box)

    def meets(self, cores: Cores) -> bool:
        """False if they are proved to have no common zero on the closed patch."""
        if cores not in self._meets:
            self._meets[cores] = not self.is_empty([(core, ZERO) for core in cores])
        return self._meets[cores]

    def exponent(self, core: Expr) -> Expr:
        """That of t, in the mass beside a smooth piece of the zeros of a core."""
        order = self.margin.order(core)
        return (self.density.order(core) + 1) / order if sign(order) > 0 else oo

    @cached_property
    def pieces(self) -> list[Expr]:
        """The cores whose zeros make up the threshold set."""
        self.prove_continuity()
        return [core for core, order in self.margin.orders.items() if sign(order) > 0 and self.meets((core,))]

    @cached_property
    def critical_cores(self) -> list[Expr]:
        """The cores that can make the mass large: by a small margin, or by an unbounded density."""
        poles = [core for core, order in self.density.orders.items() if sign(order) < 0 and self.meets((core,))]
        return list(dict.fromkeys([*self.pieces, *poles]))

    @cached_property
    def cores(self) -> list[Expr]:
        return list(dict.fromkeys(core for whole in (self.margin, self.density, *self.edges) for core in whole.orders))

    def prove_continuity(self) -> None:
        """Of the margin and the density, on the closed patch."""
        for whole in (self.margin, self.density):
            for atom in (*whole.orders, *(link.whole for link in whole.all_links() if link.outer is not None)):
                needs = [part for part, signs in domain(atom, ParameterRegion()) if 0 not in signs]
                if smoothness(atom) is None or any(self.meets((part,)) for part in needs):
                    raise refusal(f"{brief(atom)} to be continuous up to the edge of the support")

    def degenerate_points(self, cores: Cores) -> list[Point]:
        """Where, on the closed patch, the cores all vanish without crossing normally."""
        if len(cores) == 1 and any(is_graph(cores[0], x, self.box) for x in self.box):
            return []
        for core in cores:
            if any(self.meets((*cores, part)) for part, _ in smoothness(core) or ()):
                raise refusal(f"{brief(core)} to be smooth where it vanishes")
        return self.zeros(degeneracy(cores, variables_of(cores, self.box)), variables_of(cores, self.box))

    def zeros(self, equations: Sequence[Expr], variables: Sequence[Expr]) -> list[Point]:
        """The common zeros on the closed patch, each with a value for these variables only."""
        if not self.meets(tuple(equations)):
            return []
        try:
            found = common_zeros(equations, {x: self.box[x] for x in variables})
        except Unsupported as error:
            shown = brief(", ".join(map(str, equations)))
            raise refusal(f"the singular points of the threshold set, where {shown} vanish, to be isolated") from error
        return [{x: point[x] for x in variables} for point in found if self._may_hold(point)]

    def _may_hold(self, point: Point) -> bool:
        if any(compare(self.box[x][0], value) > 0 or compare(value, self.box[x][1]) > 0 for x, value in point.items()):
            return False
        edges = self.patch.constraints
        if self.is_empty([(at(edge, point), NONNEGATIVE) for edge in edges]):
            return False
        return has_volume_near(point, edges, self.box)

    @cached_property
    def singular_points(self) -> list[Point]:
        """Away from these, the threshold set is smooth or crosses itself normally."""
        relevant = (group for group in groups(self.critical_cores, self.meets) if group[0] in self.pieces)
        return distinct(point for group in relevant for point in self.degenerate_points(group))

    def touching_points(self, cores: Cores) -> list[Point]:
        """The common zeros on the closed patch, of cores that have no smooth stretch of them within it.

        Where the gradients of the cores and of the edges through a point are independent, there is such a stretch.
        """
        if any(self.meets((*cores, part)) for core in cores for part, _ in smoothness(core) or ()):
            raise refusal(f"{brief(cores[0])} to be smooth where it vanishes")
        edges = [core for core in dict.fromkeys(c for edge in self.edges for c in edge.orders) if core not in cores]
        every = [cores, *groups(edges, self.meets, cores)]
        return distinct(point for group in every for point in self.degenerate_points(group))

    def through(self, point: Point) -> list[Expr]:
        """The cores that vanish at a point, whatever its free coordinates are."""
        values = {core: at(core, point) for core in self.cores}
        return [core for core, v in values.items() if (vanishes(v) if symbols_of(v) & self.box.keys() else not sign(v))]
