"""Models on the line as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Add, Eq, Expr, Or, Piecewise, S, Symbol, floor
from sympy.logic.boolalg import Boolean
from sympy.stats import Uniform
from sympy.stats.rv import RandomSymbol

from marginsym import laws
from marginsym.cells import merge
from marginsym.exact.functions import WAVES
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.rounded import RoundedGeometry
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.laws.joins import counted_once, has_pieces
from marginsym.probability.cut import Costs, check_prior
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.rounding import rounding_in
from marginsym.probability.line.validity import require
from marginsym.probability.line.waves import one_wave
from marginsym.problems.problem import ByClasses, ByEta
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
        # The parameters stay in each case, so that cases differ only in which ends are open.
        return merge(self.eta_by_cases(lambda _: self._eta())) if self.parameters else self._eta()

    def _eta(self) -> Expr:
        posed = self._posed({})
        for law in filter(has_pieces, posed.laws):
            require(law.conditions, [posed.x])
        first, second = counted_once(posed.laws)
        return _posterior(Classes((first, second), posed.prior))

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> LineGeometry:
        check_prior(self.prior.xreplace(values))
        return LineGeometry(self._posed(values), costs)

    def _posed(self, values: Mapping[Symbol, Expr]) -> Classes:
        first, second = (laws.substituted(laws.line_law(law), values) for law in self.class0 + self.class1)
        return Classes((first, second), self.prior.xreplace(values))


def _posterior(posed: Classes) -> Expr:
    """Eta by Bayes' theorem: at the atoms, on the integers, and elsewhere."""
    x = posed.x
    parts: list[tuple[Spread | Lattice, ...]] = [(*law.spreads, *law.lattices) for law in posed.laws]
    if not any(law.atoms for law in posed.laws) and len({(type(p), p.low, p.high) for p in parts[0] + parts[1]}) == 1:
        formulas = [Add(*(p.density for p in law.spreads), *(p.mass for p in law.lattices)) for law in posed.laws]
        return posed.formulas(formulas).eta
    points = dict.fromkeys(atom.point for law in posed.laws for atom in law.atoms)
    rows = [([_mass(law, Eq(floor(x), x)).subs(x, at) for law in posed.laws], Eq(x, at)) for at in points]
    spread = any(law.spreads for law in posed.laws)
    if runs := [_inside(x, run) for law in posed.laws for run in law.lattices]:
        rows.append(([_mass(law, S.true) for law in posed.laws], Eq(floor(x), x) & Or(*runs) if spread else S.true))
    if spread:
        densities = [[Piecewise((s.density, s.condition(x)), (0, True)) for s in law.spreads] for law in posed.laws]
        rows.append(([Add(*terms) for terms in densities], S.true))
    return Piecewise(*((_ratio(posed.prior, *likelihoods), where) for likelihoods, where in rows))


def _ratio(prior: Expr, zero: Expr, one: Expr) -> Expr:
    if S.Zero in (zero, one):
        return S.One if zero is S.Zero else S.Zero
    return prior * one / ((1 - prior) * zero + prior * one)


def _mass(law: LineLaw, is_whole: Boolean) -> Expr:
    x = law.feature
    singles = (Piecewise((atom.mass, Eq(x, atom.point)), (0, True)) for atom in law.atoms)
    return Add(*singles, *(Piecewise((run.mass, is_whole & _inside(x, run)), (0, True)) for run in law.lattices))


def _inside(x: Symbol, part: Lattice) -> Boolean:
    return (S.true if part.low.is_infinite else x >= part.low) & (S.true if part.high.is_infinite else x <= part.high)
