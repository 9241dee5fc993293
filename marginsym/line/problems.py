"""Models on the line as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Add, Eq, Expr, Piecewise, S, Symbol
from sympy.stats import Uniform
from sympy.stats.rv import RandomSymbol

from marginsym import laws
from marginsym.exact.algebra.kinds import WAVES
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.geometry.costs import Costs, check_prior
from marginsym.geometry.problem import ByClasses, ByEta
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.line.geometry import LineGeometry
from marginsym.line.joint import Classes, Regression
from marginsym.line.rounded import RoundedGeometry, rounding_in
from marginsym.line.waves import one_wave
from marginsym.steps import Step


class LineByEta(ByEta):
    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> LineGeometry:
        law = laws.substituted(laws.line_law(*self.laws), values)
        posed = Regression(self.formula.xreplace(values), law)
        try:
            return LineGeometry(posed, costs)
        except EndlessZeros:
            if (rounding := rounding_in(posed.eta, posed.x, self.parameters)) is None:
                raise
        return RoundedGeometry(posed, rounding, costs)

    def shortened(self, costs: Costs) -> tuple[LineByEta, Step] | None:
        if not (isinstance(self.laws[0], RandomSymbol) and self.formula.has(*WAVES)):
            return None
        law = laws.line_law(*self.laws)
        if (wave := one_wave(self.formula, law, costs)) is None:
            return None
        return LineByEta(self.formula, (Uniform(law.feature, wave.low, wave.high),)), wave.reason


class LineByClasses(ByClasses):
    def eta(self) -> Expr:
        posed = self._posed({})
        x = posed.x
        parts: list[tuple[Spread | Lattice, ...]] = [(*law.spreads, *law.lattices) for law in posed.laws]
        if (
            not any(law.atoms for law in posed.laws)
            and len({(type(p), p.low, p.high) for p in parts[0] + parts[1]}) == 1
        ):
            formulas = [Add(*(p.density for p in law.spreads), *(p.mass for p in law.lattices)) for law in posed.laws]
            return posed.formulas(formulas).eta
        points = dict.fromkeys(atom.point for law in posed.laws for atom in law.atoms)
        at_atoms = [
            (_ratio(posed, [_mass(law).subs(x, point) for law in posed.laws]), Eq(x, point)) for point in points
        ]
        elsewhere = [_density(law) if any(other.spreads for other in posed.laws) else _mass(law) for law in posed.laws]
        return Piecewise(*at_atoms, *([(_ratio(posed, elsewhere), True)] if any(parts) else []))

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> LineGeometry:
        check_prior(self.prior.xreplace(values))
        return LineGeometry(self._posed(values), costs)

    def _posed(self, values: Mapping[Symbol, Expr]) -> Classes:
        first, second = (laws.substituted(laws.line_law(law), values) for law in self.class0 + self.class1)
        return Classes((first, second), self.prior.xreplace(values))


def _ratio(posed: Classes, likelihoods: list[Expr]) -> Expr:
    return posed.prior * likelihoods[1] / ((1 - posed.prior) * likelihoods[0] + posed.prior * likelihoods[1])


def _density(law: LineLaw) -> Expr:
    return Add(*(_between(part.density, law.feature, part.low, part.high) for part in law.spreads))


def _mass(law: LineLaw) -> Expr:
    x = law.feature
    singles = (Piecewise((atom.mass, Eq(x, atom.point)), (0, True)) for atom in law.atoms)
    return Add(*singles, *(_between(run.mass, x, run.low, run.high) for run in law.lattices))


def _between(value: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    inside = (S.true if low.is_infinite else x >= low) & (S.true if high.is_infinite else x <= high)
    return Piecewise((value, inside), (0, True))
