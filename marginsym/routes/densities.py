"""Two classes with densities in several features: their ratio, and the integral of each over the wrong region."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from sympy import Add, And, Expr, Mul, Not, S, exp
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import involves
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.narration import curves
from marginsym.narration.integrals import iterated, with_constants_inside
from marginsym.narration.likelihoods import JOINT_DENSITY, density_test, likelihood_test, log_ratio_of, logarithm
from marginsym.narration.normal import point
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Region
from marginsym.probability.space.means import Integrated, source_mean
from marginsym.probability.space.regions.domains import Domain, conditions_of
from marginsym.routes.base import OffRoute, Steps, Structure
from marginsym.routes.classes import Chance, Chances, ClassRoute
from marginsym.steps import Block, joined, maths, step


class Densities(ClassRoute):
    density = JOINT_DENSITY

    def __init__(self, model: Structure, densities: Sequence[Domain]) -> None:
        super().__init__(model)
        self.densities = densities

    @property
    def geometry(self) -> SpaceGeometry:
        if not isinstance(self.model.geometry, SpaceGeometry):
            raise OffRoute
        return self.model.geometry

    def named_densities(self) -> Steps:
        return ratio_steps(self.densities, self.model)[:1]

    def test(self) -> Steps:
        """The densities, and the Bayes rule as a comparison of them."""
        assert self.model.losses.cut is not None
        yield from ratio_steps(self.densities, self.model)
        has_a_logarithm = log_ratio(self.densities) is not None
        yield (likelihood_test if has_a_logarithm else density_test)(self.priors, self.model.losses.cut, JOINT_DENSITY)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=self._condition(rule))
            return
        found = self.model.region(None, 1)
        yield from self.test()
        yield from curves.the_region(
            "Solving this gives", maths("{{g^* = ⊕}}"), found, self._condition(None), self.model.features
        )

    def decision_boundary(self, found: Region) -> Steps:
        yield from self.regions(None)
        yield curves.the_boundary(found, self._condition(None), self.model.features)

    def _condition(self, rule: object) -> Boolean:
        if rule is None:
            return self.geometry.almost_where(">=")
        if not isinstance(rule, Boolean) or isinstance(rule, Expr):
            raise OffRoute
        return rule

    @cached_property
    def _known(self) -> dict[tuple[Boolean, int], Integrated]:
        return {}

    def _mass(self, condition: Boolean, label: int) -> Integrated:
        if (condition, label) not in self._known:
            posed = self.geometry.posed
            self._known[condition, label] = source_mean(
                [condition], lambda holds: S.One if holds else S.Zero, posed.sources[label], posed
            )
        return self._known[condition, label]

    def chances(self, rule: object) -> Chances:
        one = self._condition(rule)
        conditions = [Not(one).to_nnf(simplify=False) if one.args else Not(one), one]

        def of(action: int, label: int) -> Chance:
            integration, steps = self._mass(conditions[action], label)
            value = tidy(integration.value)
            density = maths("{f}_({k})", f=self.density, k=self.model.label_names[label])
            is_plain = not steps and all(len(own.limits) == len(self.model.features) for own in integration.cylinders)
            working = iterated(integration, density=density if is_plain and open_integrals(value) else None)
            return Chance(working, with_constants_inside(value), value, steps)

        return Chances(tuple(self.named_densities()), "Integrating the density of each class gives", of)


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


def ratio_steps(densities: Sequence[Domain], model: Structure) -> list[Block]:
    """Each density, and their log ratio if that is the simpler."""
    x, is_shared = point(list(densities[0].ranges)), _have_one_support(densities)
    rows = []
    for label, own in zip(model.label_names, densities, strict=True):
        where = And(*conditions_of(own))
        template = "{f}_({k})({x}) = {density}" + ("" if is_shared or where is S.true else " for {where}")
        rows.append(maths(template, f=JOINT_DENSITY, k=label, x=x, density=own.density, where=where))
    lead = "On their support, the" if is_shared and conditions_of(densities[0]) else "The"
    steps: list[Block] = [step(f"{lead} class densities are", "{rows}.", rows=joined(",  ", rows))]
    if (found := log_ratio(densities)) is not None:
        name = log_ratio_of(x, model.label_names, JOINT_DENSITY)
        steps.append(step("Their log ratio is", "{name} = {found}.", name=name, found=found))
    return steps
