"""Two classes with densities in several features: their ratio, and the integral of each over the wrong region."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, And, ConditionSet, Eq, Expr, Mul, Not, Or, S, Symbol, exp
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factored, factors, monomials
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, involves, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.geometry.space.double_integrals import double_integrals
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.laws.data import LineLaw
from marginsym.laws.words import one_formula
from marginsym.narration import curves
from marginsym.narration.integrals import iterated, with_constants_inside
from marginsym.narration.likelihoods import JOINT_DENSITY, density_test, likelihood_test, log_ratio_of, logarithm
from marginsym.narration.normal import point
from marginsym.narration.shapes import shape_within
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean, Region
from marginsym.probability.space.algebra.formulas import comparison, variables_of
from marginsym.probability.space.joint import BlockLaw, Written, as_gaussian
from marginsym.probability.space.means import source_mean
from marginsym.probability.space.plane import SourceMean
from marginsym.probability.space.regions.domains import Domain, conditions_of, is_ordering
from marginsym.probability.space.regions.integrals import integral
from marginsym.routes.areas import sized
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal, rule_name
from marginsym.routes.classes import Chance, Chances, equation, require_the_same
from marginsym.routes.statistic_margin import StatisticMargin
from marginsym.steps import Block, Maths, Role, joined, maths, step
from marginsym.steps.phrases import spliced, weighted


class Densities(StatisticMargin):
    density = JOINT_DENSITY

    def __init__(self, model: Structure, densities: Sequence[Domain]) -> None:
        super().__init__(model)
        self.densities = densities
        self._masses: dict[tuple[Boolean, int], Mean] = {}

    @property
    def geometry(self) -> SpaceGeometry:
        if not isinstance(self.model.geometry, SpaceGeometry):
            raise OffRoute
        return self.model.geometry

    def named_densities(self) -> Steps:
        return ratio_steps(self.densities, self.model)[:1]

    @property
    def has_a_logarithm(self) -> bool:
        return log_ratio(self.densities) is not None

    def written_set(self, found: Region) -> Region:
        relations = found.condition.atoms(Relational) if isinstance(found, ConditionSet) else ()
        return curves.shown_set(found, found.condition, self.model.features) if len(relations) == 1 else found

    def log_ratio(self) -> Steps:
        if not self.has_a_logarithm:
            raise OffRoute
        return ratio_steps(self.densities, self.model)

    def likelihood_ratio(self) -> Steps:
        return self.log_ratio() if self.has_a_logarithm else self.named_densities()

    def test(self) -> Steps:
        if self.model.losses.cut is None:
            raise OffRoute
        yield from ratio_steps(self.densities, self.model)
        told = likelihood_test if self.has_a_logarithm else density_test
        yield told(self.priors, self.model.losses.cut, JOINT_DENSITY)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=self._condition(rule))
            return
        found = self.model.region(None, 1)
        yield from self.test()
        features, condition, lead = self.model.features, self._condition(None), step("Solving this gives")
        if self.densities and not self.has_a_logarithm and _have_one_support(self.densities):
            zero, one = self._sides()
            yield step("On the support this reads ${one} ≥ {zero}$.", zero=zero, one=one)
            if (shared := self._shared_factor(zero, one)) is not S.One:
                zero, one = tidy(zero / shared), tidy(one / shared)
                text = "The factor ${shared}$ of both sides is positive with probability $1$, and we divide by it."
                yield step(text, shared=shared)
            elif {zero, one} == {*condition.args}:
                lead = step("So")
            if (plain := self._by_the_difference(found, one - zero)) is not None:
                yield spliced("{lead}", "{{g^* = ⊕}} = {own}.", lead=lead, own=plain).that(Role.CONCLUDES)
                return
        yield from curves.the_region(lead, found, condition, features)

    def _sides(self) -> list[Expr]:
        """Each density times the cost of missing its class, and times its prior unless the two are equal."""
        costs = self.model.losses.cut
        assert costs is not None
        priors = self.priors if self.priors[0] != self.priors[1] else [S.One, S.One]
        weights = costs.at_zero * priors[0], costs.at_one * priors[1]
        return [weight * own.density for weight, own in zip(weights, self.densities, strict=True)]

    @property
    def _are_polynomials_on_a_box(self) -> bool:
        return all(is_polynomial(own.density, self.model.features) and not own.conditions for own in self.densities)

    def _shared_factor(self, zero: Expr, one: Expr) -> Expr:
        """The powers of the features, where those are never negative, that divide two polynomials."""
        if not self._are_polynomials_on_a_box:
            return S.One
        powers = [dict(factors(side)[1]) for side in (zero, one)]
        positive = (x for x, (low, _) in self.densities[0].ranges.items() if low is S.Zero)
        return Mul(*(x ** min(own.get(x, 0) for own in powers) for x in positive))

    def _by_the_difference(self, found: Region, difference: Expr) -> Region | None:
        """Where it is not negative, if the engine's set also excludes the points at which both densities are 0."""
        if not (
            self._are_polynomials_on_a_box and isinstance(found, ConditionSet) and isinstance(found.condition, And)
        ):
            return None
        _, gap = expand(tidy(difference)).as_content_primitive()
        if len(factors(gap)[1]) != 1:
            return None
        return build.like(found, [found.sym, comparison(gap, ">=", self.model.features), found.base_set])

    def decision_boundary(self, found: Region) -> Steps:
        yield from self.regions(None)
        condition, features = self._condition(None), self.model.features
        if is_ordering(condition) and isinstance(found, ConditionSet) and isinstance(found.condition, Eq):
            edge = build.relation(condition.lhs, "==", condition.rhs)
            own, other = (side.lhs - side.rhs for side in (edge, found.condition))
            x = variables_of([other], features)[0]
            scale = factored(derivative(own, x) / derivative(other, x))
            if not involves(scale, features) and is_equal(own, scale * other):
                # The same curve, written as the region is.
                found = build.like(found, [found.sym, edge, found.base_set])
        yield curves.the_boundary(found, condition, features).that(Role.CONCLUDES)

    def _condition(self, rule: object) -> Boolean:
        if rule is None:
            return self.geometry.almost_where(">=")
        if not isinstance(rule, Boolean) or isinstance(rule, Expr):
            raise OffRoute
        return rule

    def _mass(self, condition: Boolean, label: int) -> Mean:
        """Of a set in a class."""
        if (condition, label) not in self._masses:
            posed, own = self.geometry.posed, self.densities[label : label + 1]
            source = replace(posed.sources[label], weight=S.One)
            # On a rectangle, a polynomial is easier to integrate over any set than a statistic is to derive.
            is_plain = own and is_polynomial(own[0].density, posed.features) and not own[0].conditions
            if len(posed.features) == 2 and is_plain:
                found = integral([condition], _indicator, own[0])
            else:
                direct = double_integrals([(source, S.One)], [condition])
                found = direct or source_mean(SourceMean(source, [condition], _indicator), posed)
            self._masses[condition, label] = found
        return self._masses[condition, label]

    def disagreement(self, rule: object, value: Expr) -> Steps:
        own, best = map(self._condition, (rule, None))
        apart = Or(And(own, _negated(best)), And(_negated(own), best))
        found = [self._chance(maths("g ≠ g^*"), apart, label) for label in (0, 1)]
        require_the_same(Add(*(prior * chance.value for prior, chance in zip(self.priors, found, strict=True))), value)
        yield from (*self.regions(None), *self.regions(rule), *self.named_densities())
        yield from (block for chance in found for block in chance.steps)
        names = [maths("P(g ≠ g^* | Y = {k})", k=label) for label in self.model.label_names]
        leads = "The two rules disagree where just one of them predicts $⊕$. Integrating over that set gives", "and"
        for lead, end, name, chance in zip(leads, ",.", names, found, strict=True):
            sides = equation(name, *chance.working, shown=chance.shown, value=chance.value)
            yield step(lead, "{sides}" + end, sides=sides)
        total = weighted(zip(self.priors, names, strict=True))
        result = equation(maths("P(g ≠ g^*)"), total, shown=total if open_integrals(value) else value, value=value)
        yield step("Weighting these by the priors gives", "{result}.", result=result)

    def _by_its_area(self, name: object, condition: Boolean, label: int, value: Expr) -> Chance | None:
        """In a uniform class, if the set is a plain shape."""
        own = self.densities[label] if self.densities else None
        if own is None or involves(own.density, self.model.features):
            return None
        parts = And.make_args(condition)
        if isinstance(condition, Or):  # an alternative may lie outside the support
            parts = [part for part in condition.args if shape_within(own, [part]).size is not S.Zero]
        shape = shape_within(own, list(parts)) if len(parts) == 1 or not isinstance(condition, Or) else None
        if shape is None or shape.name is None or not is_equal(own.density * shape.size, value):
            return None
        subject = step(
            "Within the support of class ${k}$, the set ${{{name}}}$", k=self.model.label_names[label], name=name
        )
        told = sized(subject, shape, len(self.model.features))
        return Chance([joined("·", [own.density, shape.size])] * (own.density != 1), value, value, [told])

    def _chance(self, name: object, condition: Boolean, label: int) -> Chance:
        mass = self._mass(condition, label)
        value, density = tidy(mass.value), maths("{f}_({k})", f=self.density, k=self.model.label_names[label])
        if (by_its_area := self._by_its_area(name, condition, label, value)) is not None:
            return by_its_area
        is_open = bool(open_integrals(value))
        is_plain = not mass.steps and all(len(own.limits) == len(self.model.features) for own in mass.summands)
        working = iterated(mass, density=density if is_open else None) if is_plain or not is_open else []
        return Chance(working, with_constants_inside(value), value, mass.steps)

    def chances(self, rule: object) -> Chances:
        names = [maths("{g} = {a}", g=rule_name(rule), a=action) for action in self.model.action_names]
        return self._chances(self._condition(rule), names)

    def chances_of_an_event(self, event: Boolean) -> Chances:
        return self._chances(self._condition(event), [_negated(event), event])

    def _chances(self, one: Boolean, names: Sequence[object]) -> Chances:
        """Of a set and of its complement, whose name comes first."""
        return Chances(
            tuple(self.named_densities()),
            "Integrating the density of each class gives",
            lambda action, label: self._chance(names[action], one if action else _negated(one), label),
        )


def _negated(condition: Boolean) -> Boolean:
    return Not(condition).to_nnf(simplify=False) if condition.args else Not(condition)


def _indicator(holds: Boolean) -> Expr:
    return S.One if holds else S.Zero


def log_ratio(densities: Sequence[Domain]) -> Expr | None:
    """ln(f₁/f₀), if they have one support, and if taking the logarithm undoes an exponential."""
    first, second = densities
    ratio = second.density / first.density
    if not _have_one_support(densities) or not any(isinstance(factor, exp) for factor in Mul.make_args(ratio)):
        return None
    terms, constant = [], S.One
    for factor in Mul.make_args(ratio):
        base, power = factor.as_base_exp()
        if isinstance(factor, exp):
            terms.append(power)
        elif not involves(factor, first.ranges):
            constant *= factor
        elif base in first.ranges and known_sign(first.ranges[base][0]) in (0, 1):
            terms.append(power * logarithm(base))
        else:
            return None
    return Add(*terms, logarithm(constant))


def _have_one_support(densities: Sequence[Domain]) -> bool:
    return len({frozenset(conditions_of(own)) for own in densities}) == 1


def _collected(ratio: Expr, model: Structure) -> object:
    """With one term for each product of features, if parameters would make several."""
    if symbols_of(ratio) <= {*model.features} or not is_polynomial(ratio, model.features):
        return ratio
    return curves.by_falling_degree(monomials(ratio, model.features), model.features)


def _is_written_out(blocks: Sequence[BlockLaw], own: Domain) -> bool:
    """Whether the statement of the model has given this very formula."""
    return len(blocks) == 1 and isinstance(blocks[0], Written) and blocks[0].density == own.density


def _by_its_factors(blocks: Sequence[BlockLaw]) -> Maths | None:
    """The density of independent features, if one exponential would hide the square of a normal one."""
    found = [own for block in blocks if isinstance(block, LineLaw) and (own := one_formula(block))]
    means = [law.mean[0] for law in map(as_gaussian, blocks) if law is not None]
    if not (1 < len(found) == len(blocks) and means) or means == [S.Zero] * len(blocks):
        return None
    return joined("·", [own.shown or own.formula for own in found if own.formula is not S.One])


def ratio_steps(densities: Sequence[Domain], model: Structure, letter: Symbol = JOINT_DENSITY) -> list[Block]:
    """Each density, and their log ratio if that is the simpler."""
    x, is_shared = point(list(densities[0].ranges)), _have_one_support(densities)
    rows = []
    for label, source, own in zip(model.label_names, model.sources, densities, strict=True):
        where, density = And(*conditions_of(own)), _by_its_factors(source.blocks) or own.density
        template = "{f}_({k})({x}) = {density}" + ("" if is_shared or where is S.true else " for {where}")
        rows.append(maths(template, f=letter, k=label, x=x, density=density, where=where))
    if not is_shared:
        last = max(place for place, own in enumerate(densities) if conditions_of(own))
        rows[last] = maths('{row},  "and 0 elsewhere"', row=rows[last])
    lead = "On their support, the" if is_shared and conditions_of(densities[0]) else "The"
    steps: list[Block] = [step(f"{lead} class densities are", "{rows}.", rows=joined(",  ", rows))]
    is_stated = [_is_written_out(source.blocks, own) for source, own in zip(model.sources, densities, strict=True)]
    if all(is_stated) or (any(is_stated) and is_shared):
        names = [maths("{f}_({k})", f=letter, k=label) for label in model.label_names]
        steps = [step("Write {names} for the class densities.", names=names)]
        if new := [row for row, stated in zip(rows, is_stated, strict=True) if not stated]:
            lead = "On their support," if conditions_of(densities[0]) else "Then"
            steps.append(step(lead, "{rows}.", rows=joined(",  ", new)))
    if (found := log_ratio(densities)) is not None:
        name = log_ratio_of(x, model.label_names, letter)
        steps.append(step("Their log ratio is", "{name} = {found}.", name=name, found=_collected(found, model)))
    return steps
