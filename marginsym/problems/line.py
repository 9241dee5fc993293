"""Models on the line as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from sympy import Add, Eq, Expr, Or, Piecewise, S, Symbol, floor
from sympy.logic.boolalg import Boolean
from sympy.stats import Uniform
from sympy.stats.rv import RandomSymbol

from marginsym import laws
from marginsym.cells import merge
from marginsym.decision.population import Population
from marginsym.exact.functions import WAVES
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.rounded import RoundedGeometry
from marginsym.laws.data import Lattice, LineLaw, Spread
from marginsym.laws.joins import counted_once, has_pieces
from marginsym.narration.actions import by_bayes_theorem
from marginsym.narration.line.classes import noun_for, written_densities
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Distribution
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.rounding import rounding_in
from marginsym.probability.line.validity import prove_law, require
from marginsym.probability.line.waves import one_wave
from marginsym.problems.problem import ByClasses, ByPosteriors
from marginsym.steps import Block, Step, maths
from marginsym.steps.letters import random


class LineByPosteriors(ByPosteriors):
    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> LineGeometry:
        law = laws.substituted(laws.line_law(*self.laws), values)
        posed = Regression(self.eta.xreplace(values), law)
        try:
            return LineGeometry(posed, cut)
        except EndlessZeros:
            if (rounding := rounding_in(posed.eta, posed.x, self.parameters)) is None:
                raise
        return RoundedGeometry(posed, rounding, cut)

    def _distribution(self, values: Mapping[Symbol, Expr]) -> tuple[Distribution, Callable[[], Iterable[Block]]]:
        prove_law(law := laws.substituted(laws.line_law(*self.laws), values))
        return LineDistribution([law]), lambda: [laws.describe(law, "The feature ${X}$", X=random(law.feature))]

    def shortened(self, cut: Cut) -> tuple[LineByPosteriors, Step] | None:
        if not (isinstance(self.laws[0], RandomSymbol) and self.eta.has(*WAVES)):
            return None
        law = laws.line_law(*self.laws)
        if (wave := one_wave(self.eta, law, cut)) is None:
            return None
        return LineByPosteriors(self.labels, self.formulas, (Uniform(law.feature, wave.low, wave.high),)), wave.reason


class LineByClasses(ByClasses):
    def posterior(self, label: int) -> Expr:
        # The parameters stay in each case, so that cases differ only in which ends are open.
        return merge(self._by_cases(lambda _: self._posterior(label))) if self.parameters else self._posterior(label)

    def _posterior(self, label: int) -> Expr:
        """As eta of one class against the rest."""
        given = self._laws({})
        for law in filter(has_pieces, given):
            require(law.conditions, [law.feature])
        counted, prior = counted_once(given), self.priors[label]
        others = [(self.priors[k] / (1 - prior), law) for k, law in enumerate(counted) if k != label]
        return _posterior(Classes((others[0][1] if len(others) == 1 else laws.mixed(others), counted[label]), prior))

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> LineGeometry:
        prior = self.priors_at(values)[1]
        first, second = self._laws(values)
        return LineGeometry(Classes((first, second), prior), cut)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        priors, given = self.priors_at(values), self._laws(values)
        for law in given:
            prove_law(law)

        def introduction() -> Iterator[Block]:
            names = [maths("f_({k})({x})", k=label, x=given[0].feature) for label in self.labels]
            densities = written_densities(given, names)
            for label, prior, law, name in zip(self.labels, priors, given, names, strict=True):
                subject = "Class ${k}$ has the prior ${prior}$, and in it ${X}$"
                yield laws.describe(
                    law, subject, ".", name if densities else None, k=label, prior=prior, X=random(law.feature)
                )
            yield from [densities] if densities else []
            yield by_bayes_theorem(noun_for(given))

        return Population(self.labels, LineDistribution(given, priors), introduction, None, priors)

    def _laws(self, values: Mapping[Symbol, Expr]) -> list[LineLaw]:
        return [laws.substituted(laws.line_law(*own), values) for own in self.classes]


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
