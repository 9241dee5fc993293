"""The mass near a singular point, from the terms of lowest weight there.

With x_i = r^(w_i)·v_i the margin is r^D times a function on a sphere, and the mass within r grows like r^B. So the
point brings the exponent B/D, beside those that the branches through it bring. The smaller one wins, and a tie brings a
logarithm. All this needs the lowest terms to cross normally on the sphere, which is proved first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

from sympy import Add, Dummy, Expr, Mul, S, beta, gamma, oo

from marginsym.cells.functions import smoothness
from marginsym.cells.signs import NONNEGATIVE, ZERO
from marginsym.decision.boundary.factoring import Factored
from marginsym.decision.boundary.jets import Jet, Powers, jet, likely_weights
from marginsym.decision.boundary.part import Cores, Rate, SignedPatch, by_rate, groups, refusal
from marginsym.decision.boundary.surface import Cofactors, Weight, cofactors, weigh
from marginsym.errors import brief
from marginsym.exact.algebra.factoring import factors, monomials
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, involves
from marginsym.exact.signs.sign import by_value, compare, sign
from marginsym.probability.space.algebra.formulas import Point, at, graph_of, is_graph
from marginsym.probability.space.regions.domains import WHOLE_LINE
from marginsym.probability.space.regions.positivity import find_point, is_empty
from marginsym.probability.space.regions.zeros import degeneracy

_MOST_WEIGHTS, _MOST_SHEARS = 6, 6


def germ_at(part: SignedPatch, point: Point) -> Germ:
    """The first weights, in the first coordinates, for which the lowest terms decide."""
    cores, variables = part.through(point), list(point)
    for core in part.cores:
        if core in cores and (
            involves(core, part.box.keys() - point.keys())
            or smoothness(core) is None
            or not all(sign(at(inner, point)) for inner, _ in smoothness(core) or ())
        ):
            raise refusal(f"{brief(core)} to be smooth at {_named(point)}")
        if core not in cores and core in part.critical_cores and part.meets((at(core, point),)):
            raise refusal(f"the threshold set to look alike all along {_named(point)}")
    frames, bounds = [{x: x + value for x, value in point.items()}], []
    for frame in islice(frames, _MOST_SHEARS):
        jets = {core: jet(at(core, frame), variables) for core in cores}
        found = [Germ(part, point, frame, jets, weights) for weights in likely_weights(list(jets.values()), len(point))]
        found = sorted((germ for germ in found if germ.is_known), key=lambda germ: by_value(germ.exponent))
        for germ in found[:_MOST_WEIGHTS]:
            if germ.is_nondegenerate and germ.is_decisive:
                return germ
            bounds += [germ] if germ.is_nondegenerate else []
            frames += [new for new in germ.shears() if new not in frames]
        if (edge := _by_newton_polygon(found)) is not None:
            return edge
    if not bounds:
        raise refusal(f"the lowest terms of the margin at {_named(point)} to be nondegenerate")
    return min(bounds, key=lambda germ: by_rate(germ.rate))


def _by_newton_polygon(germs: list[Germ]) -> Germ | None:
    """For one core in the plane, whose lowest terms are nondegenerate but for a monomial factor."""
    sides = []
    for germ in germs:
        inner = [core for core in germ.jets if any(core in w.orders for w in (germ.part.margin, germ.part.density))]
        if len(germ.point) != 2 or len(inner) != 1 or germ.part.density.order(inner[0]) != 0:
            return None
        if inner[0] not in germ.part.pieces or any(inner[0] in edge.orders for edge in germ.part.edges):
            return None
        edge = PolygonEdge(germ.part, germ.point, germ.frame, germ.jets, germ.weights, inner[0])
        if edge.lowest[edge.core].is_Add and edge.is_nondegenerate and edge.is_decisive:
            if edge.against_branches < 0:
                return edge
            sides += [edge] * (edge.against_branches == 0 and max(edge.monomial) > 1)
    if len(sides) == 2 and not any(wall.has(Add) for side in sides for wall in side.cone):
        return replace(sides[0], neighbour=sides[1].weights)
    return None


def _beta(*shares: Expr) -> Expr:
    """The beta function of any number of arguments."""
    value = 1 / Mul(*shares) if len(shares) == 2 and 1 in shares else Mul(*map(gamma, shares)) / gamma(Add(*shares))
    return beta(*sorted(shares, key=by_value), evaluate=False) if len(shares) == 2 and value.has(gamma) else value


def _named(point: Point) -> str:
    return ", ".join(f"{x} = {brief(value)}" for x, value in point.items())


@dataclass(frozen=True, eq=False)
class Germ:
    """`frame` gives the features in local coordinates of the same names, and keeps volumes."""

    part: SignedPatch
    point: Point
    frame: Point
    jets: dict[Expr, Jet]
    weights: Powers

    @cached_property
    def degrees(self) -> dict[Expr, int]:
        return {core: min(map(self._weight, terms)) for core, terms in self.jets.items()}

    def _weight(self, powers: Powers) -> int:
        return sum(map(int.__mul__, powers, self.weights))

    @cached_property
    def lowest(self) -> dict[Expr, Expr]:
        """The terms of lowest weight in each core."""
        return {
            core: Add(
                *(c * Mul(*map(pow, self.point, p)) for p, c in terms.items() if self._weight(p) == self.degrees[core])
            )
            for core, terms in self.jets.items()
        }

    @property
    def is_known(self) -> bool:
        return not any(lowest.has(S.NaN) for lowest in self.lowest.values())

    def degree(self, whole: Factored) -> Expr:
        return Add(*(whole.order(core) * degree for core, degree in self.degrees.items()))

    @property
    def orders(self) -> list[Expr]:
        """Those of the margin along the axes, from the least up, if the lowest terms have no other zeros."""
        return [self.degree(self.part.margin) / weight for weight in sorted(self.weights, reverse=True)]

    @property
    def volume(self) -> Expr:
        """The power of r in the mass within r of the point."""
        return sum(self.weights) + self.degree(self.part.density)

    @cached_property
    def exponent(self) -> Expr:
        degree = self.degree(self.part.margin)
        return self.volume / degree if sign(degree) > 0 else oo

    def side(self, values: dict[Expr, Expr] | None = None) -> Cofactors:
        """With the lowest terms for the cores, or the given values, and all else as it is at the point."""
        names = {core: Dummy() for core in self.jets}
        lowest = {name: {**self.lowest, **(values or {})}[core] for core, name in names.items()}
        return cofactors(self.part, names).at(self.point).at(lowest)

    @cached_property
    def cone(self) -> list[Expr]:
        """The lowest terms of the edges through the point, which are positive within the patch."""
        return [edge for edge in self.side().edges if involves(edge, self.point)]

    def _off_the_point(self, equations: Sequence[Expr]) -> bool:
        """False if they are proved to have no other zero in the closed cone. The faces of a cube meet every ray."""
        facts = [*((edge, NONNEGATIVE) for edge in self.cone), *((equation, ZERO) for equation in equations)]
        for x, way in product(self.point, (S.One, S.NegativeOne)):
            box = {
                y: (S.NegativeOne, S.One) if y in self.point else ends for y, ends in self.part.box.items() if y != x
            }
            if not is_empty([(at(expr, {x: way}), signs) for expr, signs in facts], box):
                return True
        return False

    @cached_property
    def branches(self) -> list[Cores]:
        """The groups of cores whose lowest terms may vanish together away from the point."""
        cores = [core for core in self.part.critical_cores if core in self.jets]
        return list(groups(cores, lambda group: self._off_the_point([self.lowest[core] for core in group])))

    @cached_property
    def is_nondegenerate(self) -> bool:
        systems = (degeneracy([self.lowest[core] for core in group], list(self.point)) for group in self.branches)
        return not any(map(self._off_the_point, systems))

    @cached_property
    def branch_rate(self) -> Rate:
        best = Rate(oo)
        for group in self.branches:
            exponents = [self.part.exponent(core) for core in group]
            least = min(exponents, key=by_value)
            rate = Rate(least, sum(not compare(least, other) for other in exponents) - 1)
            best = rate if least != oo and rate.beats(best) > 0 else best
        return best

    @property
    def against_branches(self) -> int:
        """-1 if the point outweighs its branches, 0 for a tie, and 1 if it adds nothing to them."""
        return 1 if self.exponent == oo else compare(self.exponent, self.branch_rate.exponent)

    @property
    def rate(self) -> Rate:
        """A bound on the mass near the point."""
        exponent, logs = self.branch_rate
        return Rate(self.exponent) if self.against_branches < 0 else Rate(exponent, logs + (self.against_branches == 0))

    @property
    def is_decisive(self) -> bool:
        """Whether the cone has room in it, and no branch runs along an edge that other weights might tell from it."""
        if find_point(list(self.part.box), self.side().edges) is None:
            return False
        edges = {core for edge in self.part.edges for core in edge.orders if core in self.jets}
        pairs = ((self.lowest[c], self.lowest[e]) for c, *others in self.branches if not others for e in edges - {c})
        return self.against_branches < 0 or not any(
            self._off_the_point(degeneracy(pair, list(self.point))) for pair in pairs
        )

    def shears(self) -> Iterator[Point]:
        """Coordinates in which a factor of the lowest terms is one of them."""
        for lowest in self.lowest.values():
            for factor in (factor for factor, _ in factors(lowest)[1] if factor.is_Add):
                for x in [x for x in self.point if is_graph(factor, x, list(self.point))][-1:]:
                    root = graph_of(factor, x)[0]
                    yield {y: expand(at(image, {x: x + root})) for y, image in self.frame.items()}

    def weigh(self) -> list[tuple[Expr, Weight]]:
        """The constant of the rate, as multiples of integrals over planes that meet nearly every ray once."""
        if self.against_branches < 0:
            if (found := self._by_gamma_functions()) is not None:
                return found
            return self._on_planes(self.side(), None, 1 / self.volume)
        if self.against_branches > 0:
            return []
        if self.branch_rate.logs:
            raise refusal(f"one branch at a time to tie with the point {_named(self.point)}")
        found = []
        for core, *others in self.branches:
            if not others and not compare(self.part.exponent(core), self.exponent):
                scale = 1 / (self.volume * self.part.margin.order(core))
                for branch in (f for f, _ in factors(self.lowest[core])[1] if involves(f, self.point)):
                    for way in (1, -1):
                        found += self._on_planes(
                            self.side({core: way * expand(self.lowest[core] / branch)}), branch, scale
                        )
        return found

    def _on_planes(self, side: Cofactors, branch: Expr | None, scale: Expr) -> list[tuple[Expr, Weight]]:
        # The planes x = ±1 would miss a branch that lies in x = 0.
        candidates = [(w, x) for w, x in zip(self.weights, self.point, strict=True) if x != branch]
        weight, x = min(candidates, key=lambda pair: pair[0])
        box = {y: WHOLE_LINE if y in self.point else ends for y, ends in self.part.box.items() if y != x}
        return [
            (weight * scale, found)
            for way in (S.One, S.NegativeOne)
            for plane in [{x: way}]
            for cores in [[] if branch is None else [at(branch, plane)]]
            for found in weigh(cores, [side.at(plane)], self.exponent, box)
        ]

    def _by_gamma_functions(self) -> list[tuple[Expr, Weight]] | None:
        """Dirichlet's integral, orthant by orthant, for one sum of powers of single coordinates."""
        variables = list(self.point)
        sums = [core for core in self.jets if self.part.margin.order(core) != 0]
        plain = [core for core in self.jets if core not in sums[:1] or self.part.density.order(core) != 0]
        terms = monomials(self.lowest[sums[0]], variables)
        powers = {term.as_base_exp()[0]: (term.as_base_exp()[1], c) for term, c in terms.items()}
        if len(sums) > 1 or len(terms) != len(variables) or powers.keys() != set(variables):
            return None
        if any(self.lowest[core].is_Add for core in plain) or any(edge.has(Add) for edge in self.cone):
            return None
        density = Mul(*(self.lowest[core] ** self.part.density.order(core) for core in plain))
        shares = [(expand(x * derivative(density, x) / density) + 1) / powers[x][0] for x in variables]
        scale = Mul(
            *((sign(c) * c) ** -share / n for share, x in zip(shares, variables, strict=True) for n, c in [powers[x]])
        )
        box, found = {y: ends for y, ends in self.part.box.items() if y not in self.point}, []
        for ways in product((S.One, S.NegativeOne), repeat=len(variables)):
            orthant = dict(zip(variables, ways, strict=True))
            if any(sign(at(edge, orthant)) < 0 for edge in self.cone if not involves(edge, box)):
                continue
            signs = {sign(c) * orthant[x] ** n for x, (n, c) in powers.items()}
            if len(signs) > 1 and (len(variables) > 2 or any(sums[0] in edge.orders for edge in self.part.edges)):
                return None
            side = self.side({sums[0]: min(signs)}).at(orthant)
            if len(signs) > 1:
                volume = Add(*(_beta(share, 1 - Add(*shares)) for share in shares)) / Add(*shares)
            else:
                volume = _beta(*shares) / Add(*shares)
            found += [(scale * volume, weight) for weight in weigh([], [side], self.exponent, box)]
        return found


@dataclass(frozen=True, eq=False)
class PolygonEdge(Germ):
    """An edge of the Newton polygon of one core, which need not reach the axes.

    Beside an axis the core has a derivative of the monomial's order that is not 0, which bounds the mass there. If that
    bound ties with the edge, the diagonal meets the polygon in the vertex that the edge shares with its `neighbour`.
    """

    core: Expr
    neighbour: Powers | None = None

    @cached_property
    def monomial(self) -> Powers:
        lowest = [powers for powers in self.jets[self.core] if self._weight(powers) == self.degrees[self.core]]
        return tuple(map(min, zip(*lowest, strict=True)))

    @cached_property
    def is_nondegenerate(self) -> bool:
        rest = expand(self.lowest[self.core] / Mul(*map(pow, self.point, self.monomial)))
        return not self._off_the_point(degeneracy([rest], list(self.point)))

    @cached_property
    def branch_rate(self) -> Rate:
        return Rate(self.part.exponent(self.core) / max(1, *self.monomial))

    def weigh(self) -> list[tuple[Expr, Weight]]:
        if self.neighbour is None:
            return self._on_planes(self.side(), None, 1 / self.volume)
        # The vertex outweighs all other terms on a wedge in the logarithms of the coordinates.
        power = max(self.monomial)
        wedge = abs(S(self.weights[0]) / sum(self.weights) - S(self.neighbour[0]) / sum(self.neighbour))
        vertex = self.side({self.core: self.jets[self.core][power, power] * Mul(*self.point) ** power})
        quadrants = (dict(zip(self.point, ways, strict=True)) for ways in product((S.One, S.NegativeOne), repeat=2))
        sides = [vertex.at(quadrant) for quadrant in quadrants]
        box = {y: ends for y, ends in self.part.box.items() if y not in self.point}
        return [(wedge * self.exponent, weight) for weight in weigh([], sides, self.exponent, box)]
