"""The hypotheses and the formula of the boundary theorem, for several features with a density.

On each patch, eta and the density are analytic and factored into cores. A hypothesis is proved by showing that some
cores have no common zero on the closed patch, and refuted by a point that is one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, product
from typing import Any

from sympy import Abs, Add, Dummy, Expr, Max, Min, S, oo

from marginsym.cells.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO
from marginsym.decision.boundary.loci import Contribution, RegularLocus, coefficient, collected
from marginsym.decision.boundary.part import SignedPatch, parts_of
from marginsym.decision.boundary.surface import cofactors, smooth_point
from marginsym.errors import Unsupported
from marginsym.exact.calculus import involves
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import Term, leading
from marginsym.exact.series.scale import Monomial
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import by_value, compare, inside, is_infinite, sign
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.narration.boundary.phrases import LETTERS, equation_of, over_one_denominator, place_of
from marginsym.narration.boundary.theorem import surface_integral
from marginsym.probability.space.algebra.formulas import Point, at, gradient, is_meromorphic, variables_of
from marginsym.probability.space.data import Field, Patch
from marginsym.probability.space.patches import field_of
from marginsym.probability.space.regions.domains import WHOLE_LINE, Box
from marginsym.probability.space.regions.positivity import box_of, find_point, is_empty
from marginsym.probability.space.regions.zeros import common_zeros, degeneracy
from marginsym.steps import Block, Worked, joined, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import times
from marginsym.theorems.boundary.evidence import EMPTY, attempted, of_integer_orders
from marginsym.theorems.record import Evidence, proved, refuted

# A witness is sought on this many slices of a box. Classroom sets show one on the first few.
_MAX_SLICES = 40


class Surroundings:
    """The threshold set of a model, and what lies around it."""

    def __init__(self, geometry: SpaceGeometry) -> None:
        self.geometry, self.posed = geometry, geometry.posed

    @cached_property
    def field(self) -> Field:
        return field_of(self.posed.eta, self.posed.sources, self.posed.features, self.geometry.cut)

    @cached_property
    def _law(self) -> Field:
        """Cut only where the density changes its formula."""
        return field_of(S.One, self.posed.sources, self.posed.features, self.geometry.cut)

    @cached_property
    def _parts(self) -> list[SignedPatch]:
        return parts_of(self.field)

    @cached_property
    def _pieces(self) -> list[tuple[SignedPatch, Expr]]:
        """Each core that is proved to have a zero on a closed patch. The others are proved to have none."""
        found = ((part, core) for part in self._parts for core in part.pieces)
        return [(part, core) for part, core in found if _common_zero(part, core) is not None]

    def hypotheses(self) -> list[Evidence]:
        """Beside a jump of eta, a zero on a closed patch need not lie in S, so the later ones are then left out."""
        found = [attempted("i", self._compact), attempted("ii", self._continuous), attempted("iii", self._smooth)]
        if found[1].holds is S.false:
            return found if found[2].holds is S.false and self._flat_point is not None else found[:2]
        if found[2].holds is S.true:
            found += [attempted("iv", self._interior), attempted("v", self._positive_density)]
        if found[2].holds is not S.false:
            found.append(attempted("vi", self._integer_orders))
        return found

    def _compact(self) -> Evidence:
        features = self.posed.features
        boxes = [(patch, box) for patch in self._law.patches if (box := box_of(features, patch.constraints))]
        unbounded = [patch for patch, box in boxes if any(is_infinite(end) for ends in box.values() for end in ends)]
        if not unbounded:
            return proved("(i) The support is closed, and lies in a box, so it is compact.")
        for patch in unbounded:
            if (direction := _ray(patch, features)) is not None:
                return refuted("(i) The support is not compact: it holds a ray in the direction ${v}$.", v=direction)
        raise Unsupported("cannot tell whether the support is bounded")

    def _continuous(self) -> Evidence:
        smoothed = self.posed.eta.replace(lambda node: isinstance(node, Abs | Max | Min), lambda node: Add(*node.args))
        only_kinks = is_meromorphic(smoothed, poles=False)
        if not only_kinks and (jump := _jump(self.field, lambda patch: patch.eta)) is not None:
            text = "(ii) The function $η$ is not continuous: at ${place}$ it jumps between ${first}$ and ${second}$."
            return refuted(text, **jump)
        for part in self._parts:
            part.prove_continuity()
        return proved("(ii) The function $η$ is continuous on the support: it has neither a jump nor a pole.")

    @cached_property
    def _flat_point(self) -> Point | None:
        """An inner point of a patch on which the margin is 0."""
        flat = (patch for patch in self.field.patches if all(part.patch is not patch for part in self._parts))
        return next(filter(None, (find_point(self.field.features, patch.constraints) for patch in flat)), None)

    def _smooth(self) -> Evidence:
        if self._flat_point is not None:
            text = "(iii) The threshold set $S$ is no hypersurface: it holds a ball around ${place}$."
            return refuted(text, place=place_of(self._flat_point))
        if not self._pieces:
            return EMPTY
        for part, core in self._pieces:
            for point in part.degenerate_points((core,)):
                return refuted(
                    "(iii) At ${place}$, the factor ${core}$ of the margin vanishes together with its gradient. So "
                    "there $S$ is not a smooth hypersurface, or else the coefficient in (vi) vanishes.",
                    place=place_of(point),
                    core=core,
                )
        touching = [(part, core) for part, core in self._pieces if _only_touches(part, core)]
        if touching and (len(self._parts) == 1 or touching == self._pieces):
            text = "(iii) The threshold set $S$ is no hypersurface: it is thin at ${place}$."
            return refuted(text, place=place_of(_common_zero(*touching[0]) or {}))
        for (part, core), (beside, other) in combinations(self._pieces, 2):
            if core != other and (corner := _meeting(part, core, beside, other)) is not None:
                text = "(iii) The threshold set $S$ is not smooth at ${place}$, where the pieces ${pieces}$ meet."
                return refuted(text, place=place_of(corner), pieces=self._equations([core, other], "and"))
        if {core for part, core in self._pieces if (part, core) not in touching} != set(self._cores):
            raise Unsupported("a piece of the threshold set may be a point between two patches")
        return proved(
            "(iii) The threshold set $S$ is not empty, and consists of the points of the support with ${pieces}$. "
            + (
                "The difference of the two sides has a nonzero gradient there, so $S$ is smooth."
                if len(self._cores) == 1
                else "These pieces do not meet, and their gradients do not vanish on them, so $S$ is smooth."
            ),
            pieces=self._equations(self._cores, "or"),
        )

    @property
    def _cores(self) -> list[Expr]:
        return [*dict.fromkeys(core for _, core in self._pieces)]

    def _equations(self, cores: Sequence[Expr], word: str) -> object:
        return joined(f'" {word} "', [equation_of(self.field, core) for core in cores])

    def _meetings(self, edges: Sequence[Expr]) -> Iterator[tuple[Expr, Point]]:
        """A point of S on each of the edges that has one."""
        for (part, core), edge in product(self._pieces, dict.fromkeys(edges)):
            if (point := _common_zero(part, core, edge)) is not None:
                yield edge, point

    def _interior(self) -> Evidence:
        patches = self._law.patches
        edges = [edge for patch in patches for edge in patch.constraints]
        outer = [edge for edge in edges if all(edge in patch.constraints for patch in patches)]
        for edge, point in self._meetings(outer):
            if not any(sign(at(slope, point)) for slope in gradient(edge, point)):
                raise Unsupported("an edge is singular where the threshold set meets it")
            return refuted("(iv) The point ${place}$ of $S$ lies on the edge of the support.", place=place_of(point))
        for edge, _ in self._meetings([edge for edge in edges if edge not in outer]):
            if not all(_is_a_seam(self._law, edge, core) for core in self._cores):
                raise Unsupported("cannot tell whether the support goes on beyond an edge")
        return proved("(iv) The set $S$ does not meet the edge of the support.")

    def _positive_density(self) -> Evidence:
        for part, core in self._pieces:
            for factor, order in part.density.orders.items():
                if sign(order) and (point := _common_zero(part, core, factor)) is not None:
                    fault = "is $0$" if sign(order) > 0 else "is unbounded"
                    return refuted(f"(v) The density {fault} at the point ${{place}}$ of $S$.", place=place_of(point))
        for core in self._cores:
            if (jump := _jump(self._law, lambda patch: patch.density, core)) is not None:
                return refuted(
                    "(v) The density jumps from ${first}$ to ${second}$ at the point ${place}$ of $S$.", **jump
                )
        return proved("(v) The density is continuous near $S$, and none of its factors vanishes on $S$.")

    def _integer_orders(self) -> Evidence:
        """Within a patch, an order is an integer. Across an edge, the two sides must be compared."""
        try:
            is_analytic = not any(_is_an_edge(part, core) for part, core in self._pieces)
        except Unsupported:  # the contacts may still be known, through a statistic
            is_analytic = False
        orders = []
        for contact in [] if is_analytic else self.geometry.contacts().result:
            sides = [side for side in (contact.left, contact.right) if side is not None]
            if any(is_infinite(side.order) for side in sides):
                text = "(vi) The contact along ${place}$ has no order: no positive power of the distance fits it."
                return refuted(text, place=contact.location)
            if sides and compare(sides[0].order, sides[-1].order):
                text = "(vi) Along ${place}$, the order is ${left}$ on one side and ${right}$ on the other."
                return refuted(text, place=contact.location, left=sides[0].order, right=sides[-1].order)
            if len(sides) == 2:
                orders.append((contact.location, contact.order, -1 if contact.kind == "crossing" else 1))
        if (found := of_integer_orders(orders, proved(""))).holds is S.false:
            return found
        terms = [self._expansion(core) for core in self._cores]
        text = "(vi) At the signed distance ${u}$ from $S$, we have {terms}. "
        text += "Each coefficient is continuous and nowhere $0$."
        return of_integer_orders(orders, proved(text, u=LETTERS["u"], terms=terms))

    def _expansion(self, core: Expr) -> object:
        """Where the margin is h·core^m, with h analytic and not 0, the coefficient is h·|∇core|^m."""
        parts = [part for part, own in self._pieces if own == core]
        for part, other in product(parts, parts[0].margin.orders):
            if other != core and sign(part.margin.order(other)) and _common_zero(part, core, other) is not None:
                raise Unsupported("another factor of the margin is singular on the threshold set")
        order, found = parts[0].margin.order(core), {_size(part, core, self.field) for part in parts}
        if len(found) > 1 or any(compare(part.margin.order(core), order) for part in parts):
            raise Unsupported("eta changes its formula on the threshold set")
        if not (order.is_integer or any(_is_an_edge(part, core) for part in parts)):
            raise Unsupported("cannot tell whether an order is an integer")
        value = over_one_denominator(coefficient(parts[0], core, 1, self.field.cut))
        term = (
            times(value, LETTERS["u"] ** order)
            if involves(value, self.field.features)
            else value * LETTERS["u"] ** order
        )
        return maths(
            'η − {level} ~ {term} " along " {piece}',
            level=self.field.cut.threshold,
            term=term,
            piece=equation_of(self.field, core),
        )

    def formula(self) -> Worked[Term] | None:
        """The right side of the theorem, if S is smooth."""
        if self._smooth().holds is not S.true:
            return None
        for part, core in self._pieces:
            if sign(part.density.order(core)) or any(sign(order) < 0 for order in part.density.orders.values()):
                raise Unsupported("the density vanishes all along a piece of the threshold set, or has a pole")
        k = max((part.margin.order(core) for part, core in self._pieces), key=by_value)
        top = (RegularLocus(part, (core,)) for part, core in self._pieces if not compare(part.margin.order(core), k))
        shares = [self._on_both_sides(share) for locus in top if (share := Contribution.of(locus)) is not None]
        term = Term(collected(share.constant for share in shares), Monomial((-1 / k,)))

        def steps() -> Iterator[Block]:
            names = [maths("C" if len(shares) == 1 else f"C_({index + 1})") for index in range(len(shares))]
            yield step(
                ("The order" if len(self._cores) == 1 else "The largest order")
                + " is ${k}$, so the formula gives ${sum}·{power}$, where "
                + ("$C$ is" if len(shares) == 1 else "the terms, one for each part or side of $S$, add up to"),
                "2 ∫ q·({size})^({e}) dσ.",
                k=k,
                sum=joined(" + ", names),
                power=LEVEL_LETTER ** (1 / k),
                size=times(self.field.cut.slope, maths("|{a}|", a=LETTERS["a"])),
                e=-1 / k,
            )
            for share, name in zip(shares, names, strict=True):
                yield from surface_integral(self.field, share, name)

        return Worked(term, steps)

    def _on_both_sides(self, share: Contribution) -> Contribution:
        """The formula counts two sides of a piece alike, even where the support has only one."""
        assert isinstance(share.locus, RegularLocus)
        [core], scale = share.locus.cores, 1
        if share.weights is None:
            raise Unsupported("the surface integral has no formula")
        if _is_an_edge(share.locus.part, core):
            self._expansion(core)  # it refuses two sides that differ
            parts = [part for part, own in self._pieces if own == core]
            if len(parts) > 2 or any(part.patch.density != parts[0].patch.density for part in parts):
                raise Unsupported("the law changes along a piece of the threshold set")
            ways = {
                way for part in parts for way in (-1, 1) if not cofactors(part, {core: S(way)}).is_outside(part.box)
            }
            scale = 2 // len(ways)
        return Contribution(share.locus, [(scale * own, weight) for own, weight in share.weights])


def _size(part: SignedPatch, core: Expr, field: Field) -> Expr:
    """The coefficient, up to its sign."""
    value = coefficient(part, core, 1, field.cut)
    return -value if value.could_extract_minus_sign() else value


def _is_an_edge(part: SignedPatch, core: Expr) -> bool:
    return any(core in edge.orders for edge in part.edges)


def _only_touches(part: SignedPatch, core: Expr) -> bool:
    """Whether a core that is no edge is proved to keep its sign on the patch."""
    return not _is_an_edge(part, core) and any(part.is_empty([(way * core, POSITIVE)]) for way in (1, -1))


def _meeting(part: SignedPatch, core: Expr, beside: SignedPatch, other: Expr) -> Point | None:
    """A point at which two pieces cross or, in two patches, make a corner. None proves that they do not meet."""
    if part is beside:
        return _common_zero(part, core, other)
    edges = (*part.patch.constraints, *beside.patch.constraints)
    if part.is_empty([(core, ZERO), (other, ZERO), *((edge, NONNEGATIVE) for edge in edges)]):
        return None
    if not (_only_touches(part, core) or _only_touches(beside, other)):
        for point in _sampled_zeros([core, other], edges, part.box):
            if any(sign(at(minor, point)) for minor in degeneracy([core, other], list(point))):
                return point
    raise Unsupported("cannot tell whether two pieces of the threshold set join smoothly")


def _is_a_seam(law: Field, edge: Expr, core: Expr) -> bool:
    """Whether, where the core vanishes on the edge, each patch on one side of it has its like on the other."""
    meeting, space = [(edge, ZERO), (core, ZERO)], dict.fromkeys(law.features, WHOLE_LINE)

    def beside(side: Expr) -> set[frozenset[Expr]]:
        others = (set(patch.constraints) - {side} for patch in law.patches if side in patch.constraints)
        return {frozenset(e for e in own if not is_empty([*meeting, (e, NONPOSITIVE)], space)) for own in others}

    return beside(edge) == beside(-edge)


def _ray(patch: Patch, features: Sequence[Expr]) -> tuple[int, ...] | None:
    """A direction, along an axis or a diagonal, in which a ray from an inner point ends up in the patch."""
    start, length = find_point(features, patch.constraints), Dummy(positive=True)
    if start is None:
        return None
    axes = [tuple(way * (x == axis) for x in features) for axis in features for way in (1, -1)]
    for direction in [*axes, *islice(product((1, -1), repeat=len(features)), _MAX_SLICES)]:
        ray = {x: start[x] + length * way for x, way in zip(features, direction, strict=True)}
        edges = (at(edge, ray) for edge in patch.constraints)
        terms = (leading(edge, length, oo, -1) for edge in edges if involves(edge, [length]))
        if all(term is not None and sign(term.coefficient) > 0 for term in terms):
            return direction
    return None


def _jump(field: Field, formula: Callable[[Patch], Expr], *cores: Expr) -> dict[str, Any] | None:
    """A common zero of the cores where two patches meet with different values. None proves that there is none."""
    is_decided = True
    for first, second in combinations(field.patches, 2):
        difference, edges = formula(first) - formula(second), (*first.constraints, *second.constraints)
        box = box_of(field.features, first.constraints)
        facts = [*((edge, NONNEGATIVE) for edge in edges), *((core, ZERO) for core in cores)]
        if box is None or vanishes(difference) or is_empty([*facts, (difference, NONZERO)], box):
            continue
        seams = [edge for edge in first.constraints if -edge in second.constraints] or edges
        for point in (point for seam in seams for point in _sampled_zeros([*cores, seam], edges, box)):
            values = [tidy(at(formula(patch), point)) for patch in (first, second)]
            if all(value.is_finite is not False and value is not S.NaN for value in values) and compare(*values):
                return {"place": place_of(point), "first": values[0], "second": values[1]}
        is_decided = False
    if not is_decided:
        raise Unsupported("cannot compare two formulas along the edge between them")
    return None


def _common_zero(part: SignedPatch, *equations: Expr) -> Point | None:
    """A point of the closed patch at which all vanish. None proves that there is none."""
    distinct = tuple(dict.fromkeys(equations))
    if not part.meets(distinct):
        return None
    for point in _sampled_zeros(distinct, part.patch.constraints, part.box):
        return point
    if len(distinct) == 1:
        [core] = distinct
        signs = (find_point(list(part.box), [*part.patch.constraints, way * core]) for way in (1, -1))
        if not _is_an_edge(part, core) and None in signs:
            return next(iter(part.touching_points(distinct)), None)
        sides = (cofactors(part, {core: S(way)}) for way in (1, -1))
        found = filter(None, (smooth_point(core, side, part.box) for side in sides))
        return next(found, None) or next(iter(part.touching_points(distinct)), None)
    return next(iter(part.zeros(distinct, variables_of(distinct, part.box))), None)


def _sampled_zeros(equations: Sequence[Expr], edges: Sequence[Expr], box: Box) -> Iterator[Point]:
    """Some common zeros at which no edge is negative, from slices through the middle and the ends of the box."""
    slices = (
        (unknowns, dict(zip(fixed, values, strict=True)))
        for count in range(1, len(equations) + 1)
        for unknowns in combinations(variables_of(equations, box), count)
        for fixed in [[x for x in box if x not in unknowns]]
        for values in islice(product(*(_samples(*box[x]) for x in fixed)), _MAX_SLICES // len(box))
    )
    for unknowns, fixed in islice(slices, _MAX_SLICES):
        try:
            zeros = common_zeros([at(equation, fixed) for equation in equations], {x: box[x] for x in unknowns})
        except Unsupported:  # another slice may do
            continue
        for point in ({x: (fixed | zero).get(x) for x in box} for zero in zeros):
            if None not in point.values() and all(sign(at(edge, point)) >= 0 for edge in edges):
                yield point


def _samples(low: Expr, high: Expr) -> list[Expr]:
    return [inside(low, high), *(end for end in (low, high) if not is_infinite(end))]
