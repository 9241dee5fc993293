"""Models with several features as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Add, And, Expr, Mul, S, Symbol

from marginsym import laws
from marginsym.cells import explore, merge, root_cell
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.costs import Costs, check_prior
from marginsym.laws.data import LineLaw
from marginsym.line.geometry import LineGeometry
from marginsym.line.problems import Classes, Regression
from marginsym.space.algebra.formulas import Point
from marginsym.space.classes import posterior
from marginsym.space.geometry import SpaceGeometry
from marginsym.space.joint import Source, choices, sources
from marginsym.space.posed import Posed
from marginsym.space.strata import Strata, Stratum
from marginsym.space.validity import with_proved_laws


@dataclass(frozen=True)
class SpaceProblem:
    """`formula` is eta and `sides` holds the independent laws, or it is the prior and they hold those of each class."""

    formula: Expr
    sides: tuple[tuple[object, ...], ...]

    @property
    def features(self) -> tuple[Symbol, ...]:
        return tuple(x for law in self.sides[0] for x in laws.features(law))

    @property
    def parameters(self) -> frozenset[Symbol]:
        own = symbols_of(self.formula).difference(self.features if len(self.sides) == 1 else ())
        return own.union(*(laws.parameters(law) for side in self.sides for law in side))

    def eta(self) -> Expr:
        if len(self.sides) == 1:
            return self.formula
        if not self.parameters:
            return self._posterior({})
        outcomes = explore(root_cell(self.parameters), lambda cell: self._posterior(cell.substitution))
        valid = [(cell, eta) for cell, eta in outcomes if not isinstance(eta, InvalidInput)]
        if not valid:
            raise InvalidInput(f"the laws are valid for no value of the parameters; for instance, {outcomes[-1][1]}")
        return merge([(cell, eta) for cell, eta in valid if not cell.substitution] or valid)

    def _posterior(self, values: Mapping[Symbol, Expr]) -> Expr:
        rows = [
            (
                posterior(parts) if parts[0].label != parts[-1].label else S(parts[0].label),
                And(*(build.relation(x, "==", value) for x, value in fixed.items())),
            )
            for fixed, _, parts in _split(self._sources(values))
        ]
        return build.cases(rows)

    def _sources(self, values: Mapping[Symbol, Expr]) -> tuple[Source, ...]:
        wholes = [Source(S.One, ())]
        if len(self.sides) > 1:
            check_prior(prior := self.formula.xreplace(values))
            wholes = [Source(1 - prior, (), 0), Source(prior, (), 1)]
        parts = [part for side, whole in zip(self.sides, wholes, strict=True) for part in sources(side, values, whole)]
        return with_proved_laws(parts)

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        formula, features = self.formula.xreplace(values), self.features
        priced = symbols_of(costs.false_positive) | symbols_of(costs.false_negative)
        taken = frozenset(map(str, (*features, *self.parameters, *priced)))
        strata = []
        for fixed, weight, parts in _split(self._sources(values)):
            others = tuple(x for x in features if x not in fixed)
            if not others:
                raise Unsupported("the features take finitely many values; write the model with Model.from_table")
            try:
                eta = formula.xreplace(fixed) if len(self.sides) == 1 else None
                strata.append(Stratum(fixed, weight, _geometry(others, parts, eta, taken, costs)))
            except InvalidInput as fault:
                given = "".join(f"{x} = {value}, " for x, value in fixed.items())
                raise InvalidInput(f"where {given}{fault}") if fixed else fault from None
        return Strata(features, strata, costs) if strata[0].values else strata[0].geometry


def _geometry(
    features: tuple[Symbol, ...], parts: Sequence[Source], eta: Expr | None, taken: frozenset[str], costs: Costs
) -> LineGeometry | SpaceGeometry:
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
    given = defaultdict(list)
    for part, own in zip(parts, finite, strict=True):
        rest = tuple(block for block in part.blocks if not any(block is own[x] for x in names))
        for atoms in choices([own[x].atoms for x in names]):
            if sign(mass := Mul(*(atom.mass for atom in atoms))):
                given[tuple(atom.point for atom in atoms)].append(Source(part.weight * mass, rest, part.label))
    weights = {values: tidy(Add(*(part.weight for part in own))) for values, own in given.items()}
    return [
        (
            dict(zip(names, values, strict=True)),
            weight,
            [replace(p, weight=tidy(p.weight / weight)) for p in given[values]],
        )
        for values, weight in weights.items()
    ]
