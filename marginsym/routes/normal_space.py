"""Normal classes with several features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Add, And, ConditionSet, Expr, Mul, Not, Or, S, Symbol, Tuple, asin, atan, oo, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factors, monomials
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, squares
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign, sign
from marginsym.laws import Gaussian
from marginsym.narration.curves import by_falling_degree, facing_one_way, in_squares, with_squares
from marginsym.narration.integrals import iterated, with_constants_inside
from marginsym.narration.likelihoods import (
    LOG_RATIO,
    likelihood_test,
    log_ratio_of,
    logarithm,
)
from marginsym.narration.normal import (
    VECTOR,
    covariance_name,
    distance_defined,
    is_diagonal,
    is_spherical,
    normal_densities,
    squared_distance,
)
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.space.algebra.formulas import at, linear_form, polynomial_terms, variables_of
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.algebra.quadrics import quadric
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.normal_forms import moments, normal_quadratic
from marginsym.probability.space.quadratic import mass_between
from marginsym.probability.space.regions.domains import edge_of, is_ordering
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.bands import by_discriminants, by_posteriors
from marginsym.routes.base import OffRoute, Steps, Structure
from marginsym.routes.classes import Chance, Chances, equation
from marginsym.routes.densities import Densities
from marginsym.routes.normal import complement, intervals_where, normal_chance, up_to
from marginsym.routes.ratio_margin import CDF, VALUE
from marginsym.steps import NORMAL, Block, Letter, Maths, Step, Table, joined, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import chain, times, weighted

_FORM = Letter("U", "linear form of a rule")
_QUADRATIC, _SHIFT = Letter("Q", "quadratic form of a rule"), Letter("ν", "noncentrality")
_BOUND = Letter("h", "bound on a feature")
# With more features, a quadratic form is not written out in standard variables.
_MOST_STANDARDISED = 3
_STANDARD = [Letter(f"ξ_{j + 1}", "standardised feature") for j in range(_MOST_STANDARDISED)]


class NormalSpace(Densities):
    """Any normal classes. A rule that cuts a linear form has its error rates by standardising that."""

    def __init__(self, model: Structure, laws: Sequence[Gaussian]) -> None:
        super().__init__(model, ())
        self.laws = laws

    @property
    def has_a_logarithm(self) -> bool:
        return True

    def named_densities(self) -> Steps:
        return normal_densities(self.laws)

    def posteriors(self) -> Steps:
        if len(self.laws) == 2:
            yield from super().posteriors()
            return
        yield from by_discriminants(self.model, self.priors, self.laws)
        yield step("By Bayes' theorem, class $k$ has the posterior probability $η_k = e^(δ_k)/Σ_j e^(δ_j)$.").defining(
            "η"
        )

    def test(self) -> Steps:
        if self.model.losses.cut is None:
            raise OffRoute
        yield from self.log_ratio()
        yield likelihood_test(self.priors, self.model.losses.cut, self.density)

    def log_ratio(self) -> Steps:
        """With unequal covariances, it is a difference of two quadratic forms."""
        if self.model.cut is None or self.laws[0].covariance == self.laws[1].covariance:
            raise OffRoute
        zero, one = (covariance_name(label) for label in self.model.label_names)
        ratio = tidy(inverted(self.laws[0].covariance)[1] / inverted(self.laws[1].covariance)[1])
        scale = logarithm(sqrt(ratio)) if sqrt(ratio).is_Rational else logarithm(ratio) / 2
        yield from normal_densities(self.laws)
        yield distance_defined(self.laws)
        first, second = map(squared_distance, self.laws)
        yield step("Here", "D_⊖({x}) = {first},  D_⊕({x}) = {second}.", x=VECTOR, first=first, second=second)
        how, total = self._collected((first - second) / 2 + scale)
        yield step(
            f"The covariances differ, so the quadratic terms of the log ratio do not cancel{how}",
            "{name} = ½(D_⊖({x}) − D_⊕({x})) + ½ ln((det {zero})/(det {one})) = {total}.",
            name=log_ratio_of(VECTOR, density=self.density), x=VECTOR, zero=zero, one=one, total=total,
        )  # fmt: skip

    def _collected(self, ratio: Expr) -> tuple[str, Maths]:
        """The end of the sentence that leads to the log ratio, and its last sides. A shared square is kept whole."""
        features, (zero, one) = self.model.features, self.laws
        apart = by_falling_degree(monomials(ratio, features), features)
        middles = {x: tidy((a + b) / 2) for x, a, b in zip(features, zero.mean, one.mean, strict=True)}
        if (whole := in_squares(ratio, middles)) is None:
            return ":", apart
        moved = [j for j in range(len(features)) if zero.mean[j] != one.mean[j]]
        is_kept = all(zero.covariance[j][j] == one.covariance[j][j] for j in moved)
        if is_kept and is_diagonal(zero.covariance) and is_diagonal(one.covariance):
            return ":", whole
        return ". Multiplying out, and completing the squares, gives", joined(" = ", [apart, whole])

    def _law_over_both_classes(self) -> Iterator[Block]:
        if self._statistic is not None:
            yield from super()._law_over_both_classes()
            return
        yield from self._margin()
        terms = (maths("P({name} ≤ {v} | Y = {k})", name=LOG_RATIO, v=VALUE, k=k) for k in self.model.label_names)
        yield step(
            "Weighting each class by its prior gives the distribution function of ${name}$,",
            "{F}({v}) = P({name} ≤ {v}) = {law}.",
            F=CDF, v=VALUE, name=LOG_RATIO, law=weighted(zip(self.priors, terms, strict=True)),
        )  # fmt: skip
        yield step(
            "In each class ${name}$ is a quadratic form of normal features. Its distribution function is one integral, "
            "which is evaluated numerically.",
            name=LOG_RATIO,
        )

    def margin_law(self, t: Expr, law: MarginLaw) -> Steps:
        """Any other law that is elementary, the engine derives from that of a statistic."""
        if self._statistic is None and not any(case.formula.has(QuadraticCDF) for case in law.cases):
            raise OffRoute
        return super().margin_law(t, law)

    def small_margins(self, t: Symbol, small: SmallMargins) -> Steps:
        """Without a statistic, the density of the log ratio is the engine's integral over the threshold set."""
        if self.geometry.reduction is not None:
            yield from super().small_margins(t, small)
            return
        if len(small.terms) != 1 or small.terms[0].at(t) != small.terms[0].coefficient * t:
            raise OffRoute
        density = tidy(small.terms[0].coefficient / (2 * self._stretch))
        yield from (*self.contacts(self.geometry.contacts().result), *self._margin(), self._near_the_level(t))
        zero, one = (
            times(p, maths("{f}_({k})", f=self.density, k=k))
            for p, k in zip(self.priors, self.model.label_names, strict=True)
        )
        integral = maths("∫_S ({zero} + {one})/(‖∇{name}‖) ⅆσ", zero=zero, one=one, name=LOG_RATIO)
        yield step(
            "That is a strip along $S$, whose width is in inverse proportion to the slope $‖∇{name}‖$. So the density "
            "of ${name}$ there is an integral over $S$, with its element $ⅆσ$:",
            "{density}.",
            name=LOG_RATIO, density=equation(self._density_name, integral, shown=density, value=density),
        )  # fmt: skip
        yield self._length_times_density(t, small, self._density_name)

    def regions(self, rule: object) -> Steps:
        if self.model.cut:
            yield from super().regions(rule)
        elif rule is None and len(self.laws) > 2:
            yield from by_discriminants(self.model, self.priors, self.laws)
            if not self.model.losses.is_zero_one:
                yield from by_posteriors(self.model)
                return
            yield step("Comparing them in pairs gives the set on which each class is predicted.")
            yield self._sets()
        else:
            raise OffRoute

    def decision_boundary(self, found: Region) -> Steps:
        if self.model.cut:
            yield from super().decision_boundary(found)
        else:
            yield from self.regions(None)
            text = f"The decision boundary, where the {'prediction' if self._predicts else 'action'} changes, is"
            yield step(text, "B = {found}.", found=facing_one_way(found, self.model.features))

    @property
    def _predicts(self) -> bool:
        """Whether each action is a class."""
        return {*self.model.losses.actions} <= {*self.model.losses.labels}

    def _sets(self) -> Table:
        model = self.model
        rows = [
            [name, facing_one_way(model.region(None, action), model.features)]
            for action, name in enumerate(model.action_names)
        ]
        return Table(["class" if self._predicts else "action", "set"], rows)

    def _by_wedges(self, rule: object) -> Chances | None:
        """For a rule that compares the sizes of two features, which are centred and uncorrelated in both classes."""
        condition, features = self._condition(rule), self.model.features
        terms = polynomial_terms(edge_of(condition), features, 2) if is_ordering(condition) else None
        if terms is None or len(features) != 2 or terms.keys() != {(x, x) for x in features}:
            return None
        if known_sign(Mul(*terms.values())) != -1:
            return None
        if any(any(law.mean) or not is_diagonal(law.covariance) for law in self.laws):
            return None
        i, j = sorted((0, 1), key=lambda k: sign(terms[features[k], features[k]]))
        ratio = -terms[features[j], features[j]] / terms[features[i], features[i]]
        slopes = [tidy(sqrt(ratio * law.covariance[j][j] / law.covariance[i][i])) for law in self.laws]
        told = step(
            "Divided by their deviations, the features are independent standard normal variables ${all}$. In class "
            "$k$ the rule predicts $⊕$ where $|{small}| ≤ c_k|{large}|$, with $c_⊖ = {zero}$ and $c_⊕ = {one}$. That "
            "set is two wedges, each with the angle $2 arctan(c_k)$.",
            all=_STANDARD[:2], small=_STANDARD[i], large=_STANDARD[j], zero=slopes[0], one=slopes[1],
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            inside = 2 * atan(slopes[label]) / pi
            value = inside if action else 1 - inside
            share = "1 − " * (1 - action) + "(4 arctan(c_({k})))/(2π)"
            return Chance([maths(share, k=self.model.label_names[label])], value, value)

        return Chances([told], "The law of the pair is the same in every direction, so", of)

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
        worked = [
            chain(maths("{c}/√({a}·{b})", c=shared, a=first, b=second), rho) if shared else rho
            for ((first, shared), (_, second)), rho in zip(pairs, correlations, strict=True)
        ]
        told = step(
            "What matters is whether ${u}$ and ${v}$ have the same sign. In each class they are jointly normal "
            "with mean $0$. Their covariance and variances give the correlation $ρ_⊖ = {zero}$ in class $⊖$, and "
            "$ρ_⊕ = {one}$ in class $⊕$. By "
            "Sheppard's formula, they have the same sign in class $k$ with probability $1/2 + (arcsin ρ_k)/π$.",
            u=forms[0], v=forms[1], zero=worked[0], one=worked[1],
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            way = sign(scale) * (2 * action - 1)
            value = tidy(S.Half + way * asin(correlations[label]) / pi)
            share = f"1/2 {'+' if way > 0 else '−'} (arcsin(ρ_({{k}})))/π"
            return Chance([maths(share, k=self.model.label_names[label])], value, value)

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
        # In the plane a central chi-squared density is an exponential, which is integrated at sight.
        is_central = all(map(_is_chi_squared, forms))
        if len(forms) < 2 or (is_central and (len(features) == 2 or any(form.parameters for form in forms))):
            return None
        # The sum of the squared distances from a centre, in classes that have no preferred direction.
        is_round = all(term.is_Pow for term in Add.make_args(inner)) and len(inner.args) == len(features)
        shape = (
            quadric(inner, features) if is_round and all(is_spherical(law.covariance) for law in self.laws) else None
        )
        shifts = []
        if shape is None or not is_spherical(shape.inverse) or shape.inverse[0][0] != 1:
            if is_central:
                return None
            law = "In each class it is a weighted sum of independent noncentral chi-squared or normal variables."
        else:
            shifts = [
                tidy(at(inner, dict(zip(features, own.mean, strict=True))) / own.covariance[0][0]) for own in self.laws
            ]
            law = (
                "Divided by the variance of a class, it is a noncentral chi-squared variable ${chi}$ with ${d}$ "
                "degrees of freedom. The noncentrality ${nu}$ is that quotient at the mean of the class."
                if not is_central
                else "Divided by the variance of a class, it is a sum of ${d}$ independent standard normal squares, "
                "and so a chi-squared variable ${chi}$."
            )
        standardised = [] if shifts else self._in_standard_variables(inner)
        told = step(
            "Write ${Q} = {inner}$." + f" {law}" * (not standardised),
            Q=_QUADRATIC, inner=inner, d=len(features),
            chi=_chi_squared(len(features), S.Zero if is_central else _SHIFT), nu=_SHIFT,
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            is_above = (">" in condition.rel_op) == bool(action)
            if is_central:
                value = super(NormalSpace, self).chances(rule).of(action, label).value
            else:
                value = mass_between(forms[label], *((level, oo) if is_above else (-oo, level)))
            side, name = condition.rel_op if action else condition.negated.rel_op, self.model.label_names[label]
            side = {">=": "≥", "<=": "≤"}.get(side, side)
            working = [maths(f"P({{Q}} {side} {{level}} | Y = {{k}})", Q=_QUADRATIC, level=level, k=name)]
            if shifts:
                chi, scaled = (
                    _chi_squared(len(features), shifts[label]),
                    tidy(level / self.laws[label].covariance[0][0]),
                )
                working.append(maths(f"P({{chi}} {side} {{level}})", chi=chi, level=scaled))
            return Chance(working, value, value, is_named=True)

        return Chances([told, *standardised], "Evaluating the distribution function numerically gives", of)

    def _in_standard_variables(self, inner: Expr) -> list[Step]:
        """A quadratic form in each class, if the features are few and uncorrelated. Otherwise nothing."""
        features = self.model.features
        if len(features) > _MOST_STANDARDISED or not all(is_diagonal(law.covariance) for law in self.laws):
            return []
        standard = _STANDARD[: len(features)]
        rows = []
        for name, law in zip(self.model.label_names, self.laws, strict=True):
            point = {x: law.mean[j] + sqrt(law.covariance[j][j]) * standard[j] for j, x in enumerate(features)}
            rows.append(maths('{Q} = {own}  " in class " {k}', Q=_QUADRATIC, own=inner.xreplace(point), k=name))
        text = "The standardised features {names} are independent and standard normal. In terms of them,"
        return [step(text, "{rows}.", names=standard, rows=joined(",  ", rows))]

    def _by_slices(self, rule: object) -> Chances:
        """The integrals of the densities. If the rule bounds one of two independent features, that one gives a Φ."""
        chances, features = super().chances(rule), self.model.features
        condition = with_squares(self._condition(rule), features)
        if not (is_ordering(condition) and condition.lhs in features and len(features) == 2):
            return chances
        x, bound = condition.lhs, condition.rhs
        if variables_of([bound], features) != [own for own in features if own != x]:
            return chances
        if not all(is_diagonal(law.covariance) for law in self.laws):
            return chances
        j, z = features.index(x), features[1 - features.index(x)]
        rows = [
            maths(
                "P({x} ≤ {h} | {z}, Y = {k}) = {mass}",
                x=x,
                h=_BOUND,
                z=z,
                k=name,
                mass=up_to(_BOUND, law.mean[j], sqrt(law.covariance[j][j])),
            )
            for name, law in zip(self.model.label_names, self.laws, strict=True)
        ]
        told = step(
            "For a given ${z}$, the rule cuts ${x}$ at ${h} = {bound}$. In each class the two are independent, so "
            "standardising ${x}$ gives",
            "{rows}.", x=x, z=z, h=_BOUND, bound=bound, rows=joined(",  ", rows), **NORMAL,
        )  # fmt: skip

        def of(action: int, label: int) -> Chance:
            return chances.of(action, label)._replace(working=(), is_mirrored=(">" in condition.rel_op) == bool(action))

        if not all(open_integrals(chances.of(1 - label, label).value) for label in (0, 1)):
            return chances
        return Chances([told], "Averaging over the other feature gives", of)

    def _by_the_engine(self, rule: object) -> Chances:
        actions = self.model.actions()

        def of(action: int, label: int) -> Chance:
            mean = actions.population.expect(S.One, actions.bayes_rule[action], given=label, bounded=True)
            working = [] if open_integrals(mean.value) else iterated(mean)
            return Chance(working, with_constants_inside(mean.value), mean.value, mean.steps)

        if rule is not None:
            raise OffRoute
        return Chances((), "Integrating the density of each class gives", of)

    def chances(self, rule: object) -> Chances:
        if self.model.cut is None:
            regions = [self.model.region(rule, action) for action in range(len(self.model.action_names))]
            are_plain = all(isinstance(own, ConditionSet) for own in regions)
            conditions = [own.condition for own in regions] if are_plain else []
            found = self._by_a_linear_form(conditions) or self._by_boxes(conditions) if conditions else None
            return found or self._by_the_engine(rule)
        found = self._by_standardising(self._condition(rule))
        found = found or self._by_wedges(rule) or self._by_correlations(rule)
        return found or self._by_a_quadratic_form(rule) or self._by_slices(rule)

    def chances_of_an_event(self, event: Boolean) -> Chances:
        return self._by_standardising(event) or super().chances_of_an_event(event)

    def _by_standardising(self, condition: Boolean) -> Chances | None:
        return self._by_a_linear_form([None, condition]) or self._by_a_box(condition)

    def _by_a_box(self, condition: Boolean) -> Chances | None:
        """For uncorrelated features, if the condition or its opposite bounds each of them by itself."""
        features, inside = self.model.features, int(not isinstance(condition, Or))
        parts = And.make_args(condition if inside else Not(condition).to_nnf(simplify=False))
        sides = {x: And(*own) for x in features if (own := [part for part in parts if involves(part, [x])])}
        if any(len(variables_of([part], features)) != 1 for part in parts):
            return None
        if not all(is_diagonal(law.covariance) for law in self.laws):
            return None

        def of(action: int, label: int) -> Chance:
            law, name, found = self.laws[label], self.model.label_names[label], []
            for x, side in sides.items():
                j = features.index(x)
                own = law.mean[j], sqrt(law.covariance[j][j])
                found.append(normal_chance(in_random_variables(x, features), intervals_where(side, x), own, name, {}))
            if not all(own.working for own in found):
                raise OffRoute
            product = joined("·", [own.working[0] for own in found])
            shown, value = Mul(*(own.shown for own in found)), Mul(*(own.value for own in found))
            factors = joined("·", [own.shown for own in found])
            working = [product, factors]
            if action != inside:
                working, shown, value = [maths("1 − {p}", p=own) for own in working], 1 - shown, 1 - value
            return Chance(working, shown, value, is_mirrored=any(own.is_mirrored for own in found))

        return Chances((), "In each class the features are uncorrelated, and so independent. Standardising gives", of)

    def _by_boxes(self, conditions: Sequence[Boolean]) -> Chances | None:
        """If the set of each action is a box."""
        boxes = [own for condition in conditions if (own := self._by_a_box(condition)) is not None]
        if len(boxes) < len(conditions):
            return None
        return boxes[0]._replace(of=lambda action, label: boxes[action].of(1, label))

    def _by_a_linear_form(self, conditions: Sequence[Any]) -> Chances | None:
        """If the condition of each action rests on one and the same linear form. None stands for the rest."""
        features, given = self.model.features, [own for own in conditions if own is not None]
        statistics = [own for condition in given if (own := statistic_of(condition, features, _FORM))]
        if len(statistics) < len(given) or len({own.inner for own in statistics}) != 1:
            return None
        if (line := linear_form(form := statistics[0].inner, features)) is None or line[None] is not S.Zero:
            return None
        a = [line.get(x, S.Zero) for x in features]
        laws = [(tidy(dot(a, law.mean)), tidy(dot(a, (dot(row, a) for row in law.covariance)))) for law in self.laws]
        if not all(sign(variance) for _, variance in laws):
            raise OffRoute
        sets = [intervals_where(own.outer, own.symbol) for own in statistics]
        sets = [complement(sets[0]), *sets] if conditions[0] is None else sets
        variable = in_random_variables(form, features) if form.is_Symbol else _FORM
        if form.is_Symbol:
            text = "The feature ${U}$ alone is normal, with "
        else:
            text = (
                "The linear form ${U} = {form}$ has the coefficients $a = {a}$. In a class with mean $μ$ and "
                "covariance $Σ$ it is normal, with mean $a^⊤ μ$ and variance $a^⊤ Σa$: that is, with "
            )
        values: dict[str, object] = {"U": variable, "form": form, "a": Tuple(*a)}
        # The printer names the long points of a set, and the working repeats these often.
        ends = dict.fromkeys(end for own in sets for part in own for end in part.args[:2] if end.is_finite)
        values["ends"] = build.points(list(ends))
        for k, (name, (mean, variance)) in enumerate(zip(self.model.label_names, laws, strict=True)):
            values |= {f"k{k}": name, f"m{k}": mean, f"v{k}": variance}
        clauses = [f"mean ${{m{k}}}$ and variance ${{v{k}}}$ in class ${{k{k}}}$" for k in range(len(laws))]

        def of(action: int, label: int) -> Chance:
            mean, variance = laws[label]
            return normal_chance(variable, sets[action], (mean, sqrt(variance)), self.model.label_names[label], {})

        told = step(f"{text}{', '.join(clauses[:-1])}, and {clauses[-1]}.", **values)
        return Chances([told], "Standardising gives", of)


def _chi_squared(degrees: int, shift: Expr) -> Maths:
    return maths("χ_({d})²" + "({shift})" * (shift is not S.Zero), d=degrees, shift=shift)


def _is_chi_squared(form: NormalQuadratic) -> bool:
    """Whether it is a multiple of a central chi-squared variable, up to a shift. With parameters it may be."""
    if form.parameters:
        return True
    parts = squares(form)
    return len({tidy(weight) for weight, _, _ in parts} - {S.Zero}) == 1 and all(vanishes(b) for _, _, b in parts)
