"""Models with several features as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Add, And, Expr, Mul, S, Symbol

from marginsym.cells import Cell, merge
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.geometry.space.strata import Strata, Stratum
from marginsym.laws.data import LineLaw
from marginsym.probability.cut import Costs, check_prior
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.space.algebra.formulas import Point
from marginsym.probability.space.classes import may_have_joins, pointwise_posterior, posterior
from marginsym.probability.space.joint import Source, choices, sources
from marginsym.probability.space.posed import Posed
from marginsym.probability.space.validity import with_proved_laws
from marginsym.problems.problem import ByClasses, ByEta, Problem


class SpaceByEta(ByEta):
    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        parts = with_proved_laws(sources(self.laws, values, Source(S.One, ())))
        return _stratified(self, parts, self.formula.xreplace(values), costs)


class SpaceByClasses(ByClasses):
    def eta(self) -> Expr:
        if not self.parameters:
            return self._posterior(self._sources({}))
        joined = []

        def on(cell: Cell) -> Expr:
            eta = self._posterior(parts := self._sources(cell.substitution))
            joined.extend([cell] if may_have_joins(parts) else [])
            return eta

        valid = self.eta_by_cases(on)
        # The general formula holds at special values of the parameters too, unless pieces of a density meet just there.
        return merge([(cell, eta) for cell, eta in valid if not cell.substitution or cell in joined] or valid)

    @staticmethod
    def _posterior(whole: Sequence[Source]) -> Expr:
        rows = [
            (
                pointwise_posterior(parts) if parts[0].label != parts[-1].label else S(parts[0].label),
                And(*(build.relation(x, "==", value) for x, value in fixed.items())),
            )
            for fixed, _, parts in _split(whole)
        ]
        return build.cases(rows)

    def _sources(self, values: Mapping[Symbol, Expr]) -> tuple[Source, ...]:
        check_prior(prior := self.prior.xreplace(values))
        zero, one = Source(1 - prior, (), 0), Source(prior, (), 1)
        return with_proved_laws([*sources(self.class0, values, zero), *sources(self.class1, values, one)])

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        return _stratified(self, self._sources(values), None, costs)


def _stratified(problem: Problem, whole: Sequence[Source], eta: Expr | None, costs: Costs) -> Geometry:
    """A geometry for each value of the finite features, if there are any. Without `eta`, the sources have labels."""
    features = problem.features
    taken = frozenset(map(str, (*features, *problem.parameters, *costs.symbols)))
    strata = []
    for fixed, weight, parts in _split(whole):
        others = tuple(x for x in features if x not in fixed)
        if not others:
            raise Unsupported("the features take finitely many values; write the model with Model.from_table")
        try:
            own = None if eta is None else eta.xreplace(fixed)
            strata.append(Stratum(fixed, weight, _geometry(others, parts, own, taken, costs)))
        except InvalidInput as fault:
            given = "".join(f"{x} = {value}, " for x, value in fixed.items())
            raise InvalidInput(f"where {given}{fault}") if fixed else fault from None
    return Strata(features, strata, costs, whole, eta) if strata[0].values else strata[0].geometry


def _geometry(
    features: tuple[Symbol, ...], parts: Sequence[Source], eta: Expr | None, taken: frozenset[str], costs: Costs
) -> Geometry:
    if eta is None and parts[0].label == parts[-1].label:
        eta, parts = S(parts[0].label), [replace(part, label=None) for part in parts]
    if len(features) > 1:
        return SpaceGeometry(Posed(features, tuple(parts), posterior(parts) if eta is None else eta, taken), costs)
    # Independent laws of one feature each make one source in a class.
    own = [block for part in parts for block in part.blocks if isinstance(block, LineLaw)]
    posed = Classes((own[0], own[1]), parts[1].weight) if eta is None else Regression(eta, own[0])
    return LineGeometry(posed, costs)


def _split(parts: Sequence[Source]) -> list[tuple[Point, Expr, list[Source]]]:
    """The values of the features that are finite in every source, their probability, and the sources given them."""
    finite = [
        {b.feature: b for b in part.blocks if isinstance(b, LineLaw) and not (b.spreads or b.lattices)}
        for part in parts
    ]
    names = [x for x in finite[0] if all(x in own for own in finite)]
    if not names:
        return [({}, S.One, list(parts))]
    masses: defaultdict[tuple[Expr, ...], dict[Source, Expr]] = defaultdict(lambda: defaultdict(int))
    seen: dict[Symbol, list[Expr]] = {x: [] for x in names}
    for part, own in zip(parts, finite, strict=True):
        rest = replace(part, blocks=tuple(b for b in part.blocks if not any(b is own[x] for x in names)))
        for atoms in choices([own[x].atoms for x in names]):
            if sign(mass := Mul(*(atom.mass for atom in atoms))):
                masses[tuple(_spelled(atom.point, seen[x]) for x, atom in zip(names, atoms, strict=True))][rest] += mass
    found = []
    for values, shares in masses.items():
        weight = tidy(Add(*(part.weight * mass for part, mass in shares.items())))
        given = [replace(part, weight=tidy(part.weight * mass / weight)) for part, mass in shares.items()]
        found.append((dict(zip(names, values, strict=True)), weight, given))
    return found


def _spelled(point: Expr, seen: list[Expr]) -> Expr:
    """The first spelling of this value. Two atoms may meet, as 0 and theta do, and then the classes share them."""
    if point not in seen:
        seen.append(point := next((other for other in seen if not compare(other, point)), point))
    return point
