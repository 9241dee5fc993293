"""Normal classes with several features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sympy import Add, Expr, Matrix, S, Tuple, asin, oo, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factors, monomials
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, squares
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import sign
from marginsym.laws import Gaussian
from marginsym.narration.curves import by_falling_degree, flat_name, with_squares
from marginsym.narration.integrals import with_constants_inside
from marginsym.narration.likelihoods import DISTANCE, LOG_RATIO, level_name, likelihood_test, log_ratio_of, logarithm
from marginsym.narration.normal import (
    VECTOR,
    covariance_name,
    distance_defined,
    is_spherical,
    normal_densities,
    squared_distance,
)
from marginsym.probability.distribution import Region
from marginsym.probability.space.algebra.formulas import linear_form
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.normal_forms import moments, normal_quadratic
from marginsym.probability.space.quadratic import mass_between
from marginsym.probability.space.regions.domains import edge_of, is_ordering
from marginsym.routes.bands import bands_of, by_discriminants
from marginsym.routes.base import OffRoute, Steps, Structure
from marginsym.routes.classes import Chance, Chances
from marginsym.routes.densities import Densities
from marginsym.routes.discriminant import Discriminant
from marginsym.routes.normal import normal_chance
from marginsym.steps import Letter, Table, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import chain

_FORM = Letter("U", "linear form of a rule")
# With more features, the inverse of the covariance is not written out.
_LARGEST_INVERSE = 3


class NormalSpace(Densities):
    """Any normal classes. A rule that cuts a linear form has its error rates by standardising that."""

    def __init__(self, model: Structure, laws: Sequence[Gaussian]) -> None:
        super().__init__(model, ())
        self.laws = laws

    def _half_space(self, rule: Any) -> tuple[Expr, Boolean] | None:
        """The linear form that the rule cuts, if it cuts one, and the rule as a condition on its letter."""
        is_a_cut = self.model.cut and isinstance(rule, Boolean) and is_ordering(rule)
        if not (is_a_cut and (line := linear_form(rule.lhs - rule.rhs, self.model.features))):
            return None
        return expand(rule.lhs - rule.rhs - line[None]), build.relation(_FORM, rule.rel_op, -line[None])

    @property
    def has_a_logarithm(self) -> bool:
        return True

    def named_densities(self) -> Steps:
        return normal_densities(self.laws)

    def test(self) -> Steps:
        """With unequal covariances, the log ratio is a difference of two quadratic forms."""
        if self.model.losses.cut is None or self.laws[0].covariance == self.laws[1].covariance:
            raise OffRoute
        zero, one = (covariance_name(label) for label in self.model.label_names)
        ratio = tidy(inverted(self.laws[0].covariance)[1] / inverted(self.laws[1].covariance)[1])
        scale = logarithm(sqrt(ratio)) if sqrt(ratio).is_Rational else logarithm(ratio) / 2
        yield from normal_densities(self.laws)
        yield distance_defined(self.laws)
        first, second = map(squared_distance, self.laws)
        yield step("Here", "D_⊖({x}) = {first},  D_⊕({x}) = {second}.", x=VECTOR, first=first, second=second)
        terms = monomials((first - second) / 2 + scale, self.model.features)
        total = by_falling_degree(terms, self.model.features)
        yield step(
            "The covariances differ, so the quadratic terms of the log ratio do not cancel:",
            "{name} = ½(D_⊖({x}) − D_⊕({x})) + ½ ln((det {zero})/(det {one})) = {total}.",
            name=log_ratio_of(VECTOR, density=self.density), x=VECTOR, zero=zero, one=one, total=total,
        )  # fmt: skip
        yield likelihood_test(self.priors, self.model.losses.cut, self.density)

    def regions(self, rule: object) -> Steps:
        if self.model.cut:
            yield from super().regions(rule)
        elif rule is None and len(self.laws) > 2:
            yield from by_discriminants(self.model, self.priors, self.laws)
            yield step("Comparing them in pairs gives the set on which each class is predicted.")
            yield self._sets()
        else:
            raise OffRoute

    def _sets(self) -> Table:
        names = self.model.action_names
        return Table(["action", "set"], [[name, self.model.region(None, action)] for action, name in enumerate(names)])

    def _by_correlations(self, rule: object) -> Chances | None:
        """For a rule that compares the signs of two linear forms, which have the mean 0 in both classes."""
        condition, features = self._condition(rule), self.model.features
        if not is_ordering(condition):
            return None
        scale, parts = factors(edge_of(condition))
        forms = [
            form for form, power in parts if power == 1 and linear_form(form, features) and involves(form, features)
        ]
        found = [moments(forms, [law]) for law in self.laws] if len(forms) == len(parts) == 2 else [None]
        pairs = [own[1] for own in found if own is not None and own[0] == [0, 0]]
        if len(pairs) < 2:
            return None
        correlations = [tidy(shared / sqrt(first * second)) for (first, shared), (_, second) in pairs]
        told = step(
            "The rule depends on whether ${u}$ and ${v}$ have the same sign. In each class they are jointly normal "
            "with mean $0$, and their correlation $ρ$ is ${zero}$ in class $⊖$ and ${one}$ in class $⊕$. By "
            "Sheppard's formula, such a pair has the same sign with probability $1/2 + (arcsin ρ)/π$.",
            u=forms[0], v=forms[1], zero=correlations[0], one=correlations[1],
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            way = sign(scale) * (2 * action - 1)
            value = tidy(S.Half + way * asin(correlations[label]) / pi)
            return Chance(
                [maths(f"1/2 {'+' if way > 0 else '−'} (arcsin({{rho}}))/π", rho=correlations[label])], value, value
            )

        return Chances([told], "So", of)

    def _by_a_quadratic_form(self, rule: object) -> Chances | None:
        """For a rule that cuts a quadratic form with no elementary law. A parabola has one integral of Φ instead."""
        condition, features = with_squares(self._condition(rule), self.model.features), self.model.features
        if not is_ordering(condition) or (len(features) == 2 and condition.lhs.is_Symbol):
            return None
        inner, level = condition.lhs, condition.rhs
        if involves(level, features):
            inner, level = inner - level, S.Zero
        forms = [form for source in self.model.sources if (form := normal_quadratic(inner, source.blocks))]
        if len(forms) < 2 or all(map(_is_chi_squared, forms)):
            return None
        is_round = all(term.is_Pow for term in Add.make_args(inner)) and len(inner.args) == len(features)
        if is_round and all(is_spherical(law.covariance) for law in self.laws):
            law = "In each class it is the variance times a noncentral chi-squared variable."
        else:
            law = "In each class it is a weighted sum of independent noncentral chi-squared or normal variables."
        told = step(
            f"The rule compares the quadratic form ${{inner}}$ with a constant. {law} Its distribution function is not "
            "elementary, and we evaluate it by inverting its characteristic function.",
            inner=inner, d=len(features),
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            is_above = (">" in condition.rel_op) == bool(action)
            value = mass_between(forms[label], *((level, oo) if is_above else (-oo, level)))
            return Chance((), value, value)

        return Chances([told], "This gives", of)

    def _by_the_engine(self, rule: object) -> Chances:
        actions = self.model.actions()

        def of(action: int, label: int) -> Chance:
            mean = actions.population.expect(S.One, actions.bayes_rule[action], given=label, bounded=True)
            return Chance((), with_constants_inside(mean.value), mean.value, mean.steps)

        if rule is not None:
            raise OffRoute
        return Chances((), "Integrating the normal density of each class, one variable at a time, gives", of)

    def chances(self, rule: object) -> Chances:
        if self.model.cut is None:
            return self._by_the_engine(rule)
        if (half_space := self._half_space(rule)) is None:
            return self._by_correlations(rule) or self._by_a_quadratic_form(rule) or super().chances(rule)
        (form, cut), features = half_space, self.model.features
        a = [form.coeff(x) for x in features]
        laws = [(tidy(dot(a, law.mean)), tidy(dot(a, (dot(row, a) for row in law.covariance)))) for law in self.laws]
        if not all(sign(variance) for _, variance in laws):
            raise OffRoute
        is_strict, is_above = cut.rel_op in "<>", ">" in cut.rel_op
        above = build.interval(cut.rhs, oo, is_strict == is_above)
        below = build.interval(-oo, cut.rhs, True, is_strict != is_above)
        sets = [[below], [above]] if is_above else [[above], [below]]
        variable = in_random_variables(form, features) if form.is_Symbol else _FORM
        values = {"U": variable, "m0": laws[0][0], "m1": laws[1][0], "v0": laws[0][1], "v1": laws[1][1]}
        if form.is_Symbol:
            text = "The feature ${U}$ alone is normal in each class,"
        else:
            text = (
                "The linear form ${U} = {form}$ has the coefficients $a = {a}$. In a class with mean $μ$ and "
                "covariance $Σ$ it is normal, with mean $a^⊤ μ$ and variance $a^⊤ Σa$: that is,"
            )
        ending = (
            " with mean ${m0}$ and variance ${v0}$ in class $⊖$, and with mean ${m1}$ and variance ${v1}$ in class $⊕$."
        )

        def of(action: int, label: int) -> Chance:
            mean, variance = laws[label]
            return normal_chance(variable, sets[action], (mean, sqrt(variance)), self.model.label_names[label], {})

        told = step(text + ending, form=form, a=Tuple(*a), **values)
        return Chances([told], "Standardising in each class gives", of)


def _is_chi_squared(form: NormalQuadratic) -> bool:
    """Whether it is a multiple of a central chi-squared variable, up to a shift. With parameters it may be."""
    if form.parameters:
        return True
    parts = squares(form)
    return len({tidy(weight) for weight, _, _ in parts} - {S.Zero}) == 1 and all(vanishes(b) for _, _, b in parts)


class LinearInSpace(Discriminant, NormalSpace):
    """Two classes with one covariance and different means."""

    @cached_property
    def _gap(self) -> list[Expr]:
        return [one - zero for zero, one in zip(self.laws[0].mean, self.laws[1].mean, strict=True)]

    @cached_property
    def _w(self) -> list[Expr]:
        return [tidy(dot(row, self._gap)) for row in inverted(self.laws[0].covariance)[0]]

    @cached_property
    def distance(self) -> Expr:
        return sqrt(tidy(dot(self._w, self._gap)))

    def log_ratio(self) -> Steps:
        first, second = self.laws
        inverse, features = inverted(first.covariance)[0], self.model.features
        middle = [(zero + one) / 2 for zero, one in zip(first.mean, second.mean, strict=True)]
        zero, one = self.model.label_names
        values = {"x": VECTOR, "zero": zero, "one": one}
        yield from normal_densities(self.laws)
        yield step(
            "In the log ratio the constant factors and the quadratic terms cancel, which leaves",
            "{name} = w^⊤({x} − ½(μ_({zero}) + μ_({one}))),",
            name=log_ratio_of(VECTOR, self.model.label_names, self.density), **values,
        )  # fmt: skip
        is_diagonal = all(entry is S.Zero for i, row in enumerate(inverse) for entry in row[:i])
        product = None
        if not is_diagonal and len(features) <= _LARGEST_INVERSE:
            product = maths("{inverse}{gap}^⊤", inverse=Matrix(inverse), gap=Tuple(*self._gap))
        w = chain(maths("w = Σ⁻¹(μ_({one}) − μ_({zero}))", **values), product, Tuple(*self._w))
        yield step("with", "{w}.", w=w)
        line = expand(dot(self._w, features)) - tidy(dot(self._w, middle))
        yield step("So ${name}({x}) = {line}$.", name=LOG_RATIO, x=VECTOR, line=line)

    def law_of_the_ratio(self) -> Steps:
        zero, one = self.model.label_names
        yield step(
            "The squared Mahalanobis distance between the means is ${D}² = w^⊤(μ_({one}) − μ_({zero})) = {square}$. "
            "As a linear function of a normal vector, ${name}$ is normal in each class, with variance "
            "$w^⊤ Σw = {D}²$, and with mean $−{D}²/2$ in class ${zero}$ and ${D}²/2$ in class ${one}$.",
            D=DISTANCE, square=self.distance**2, name=LOG_RATIO, zero=zero, one=one,
        )  # fmt: skip

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            yield from super().regions(rule)
        elif self.model.cut is None:
            yield from (*self.log_ratio(), *bands_of(self.model.losses, self.priors).steps(self.model))
            yield from (step("In the features, these are the following sets."), self._sets())
        else:
            yield from self.test()
            half = "half-plane" if len(self.model.features) == 2 else "half-space"
            yield step(f"This is the {half}", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))

    def decision_boundary(self, found: Region) -> Steps:
        yield from self.regions(None)
        if self.model.cut is None:
            yield step("The decision boundary, where the action changes, is", "B = {found}.", found=found)
        else:
            text = f"The decision boundary is its edge, the {flat_name(len(self.model.features))}"
            yield step(text, "B = {found}.", found=found)

    def chances(self, rule: object) -> Chances:
        if rule is not None:
            return super().chances(rule)
        bands = bands_of(self.model.losses, self.priors)
        ends = [level_name(self.level)] if self.model.cut else bands.levels
        chances = self.chances_by_the_ratio(bands.intervals(self.model.losses, ends))
        if not (self.model.cut and self.level is S.Zero):
            return chances

        def of(action: int, label: int) -> Chance:
            """With the level 0, the distance is all that is left, and its value takes its place."""
            chance = chances.of(action, label)
            return Chance((*chance.working, chance.shown), chance.shown.xreplace(self.names), chance.value)

        return chances._replace(of=of)
