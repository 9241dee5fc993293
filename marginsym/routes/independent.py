"""Features that are independent within each class, and whose log ratios are linear, as for counts and exponentials."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from sympy import Add, ConditionSet, Expr, Rational, S
from sympy.core.relational import Relational

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, derivative
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.laws.words import LawFormula, one_formula
from marginsym.narration.curves import without_a_common_weight
from marginsym.narration.likelihoods import (
    LOG_RATIO,
    likelihood_test,
    linear_discriminant,
    logarithm,
    with_logarithms_of,
)
from marginsym.probability.distribution import Region
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.matrices import dot
from marginsym.probability.space.regions.domains import is_ordering
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal
from marginsym.routes.classes import Chances, ClassRoute
from marginsym.routes.count_line import log_line
from marginsym.steps import Table, maths, step


class LogRatio(NamedTuple):
    """Of two laws of one feature: `weight` times the feature, plus `offset`."""

    weight: Expr
    offset: Expr


def laws_by_class(model: Structure) -> list[list[LineLaw]] | None:
    """In each class, the law of each feature. None unless each has a linear log ratio to that in the first class."""
    if [source.label for source in model.sources] != list(range(len(model.label_names))):
        return None
    found = [{own.feature: own for own in source.blocks if isinstance(own, LineLaw)} for source in model.sources]
    if any(len(own) < len(model.features) for own in found):
        return None
    is_linear = all(_log_ratio(found[0][x], own[x]) for own, x in product(found[1:], model.features))
    return [[own[x] for x in model.features] for own in found] if is_linear else None


def _formula(law: LineLaw) -> LawFormula | None:
    x, masses = law.feature, {atom.point: atom.mass for atom in law.atoms}
    if masses.keys() != {0, 1} or law.spreads or law.lattices or law.categories:
        return one_formula(law)
    zero, one = masses[S.Zero], masses[S.One]
    shown = maths("{one}^({x})·{zero}^(1 − {x})", zero=zero, one=one, x=x)
    return LawFormula(one**x * zero ** (1 - x), None, shown)


def _log_ratio(zero: LineLaw, one: LineLaw) -> LogRatio | None:
    x, first, second = zero.feature, _formula(zero), _formula(one)
    if first is None or second is None or (first.where, bool(zero.spreads)) != (second.where, bool(one.spreads)):
        return None
    if not zero.spreads:
        line = log_line(second.formula / first.formula, x)
        return line and LogRatio(logarithm(tidy(line[1])), min(line[0], tidy(line[0]), key=_digits))
    scale, exponent = split_exponential(second.formula / first.formula)
    terms = None if depends(scale, x) else linear(exponent, x) if depends(exponent, x) else [exponent, S.Zero]
    return LogRatio(terms[1], terms[0] + logarithm(scale)) if terms else None


def _digits(value: Expr) -> int:
    """So that 10 ln(4/3) is shorter than the logarithm of that power."""
    return sum(len(str(number)) for number in value.atoms(Rational))


class Independent(ClassRoute):
    """The `ratios` are those of each class to the first, for each feature."""

    def __init__(self, model: Structure, laws: Sequence[Sequence[LineLaw]]) -> None:
        super().__init__(model)
        self.laws = laws
        self.ratios = [[own for own in map(_log_ratio, laws[0], other) if own] for other in laws]
        self.weights, self.offset = [own.weight for own in self.ratios[1]], self._offset(1)

    def _offset(self, label: int) -> Expr:
        return tidy(Add(*(own.offset for own in self.ratios[label])))

    def _line(self, label: int, constant: Expr) -> object:
        weights = (own.weight for own in self.ratios[label])
        return linear_discriminant(list(zip(weights, self.model.features, strict=True)), constant)

    def _table(self) -> Steps:
        names, has_two = self.model.label_names, len(self.laws) == 2
        kinds = {bool(law.spreads) for law in self.laws[0]}
        noun = "density or mass function" if len(kinds) > 1 else "density" if kinds.pop() else "mass function"
        yield step(
            f"The table gives the {noun} of each feature in each class" + ", and their log ratio" * has_two + "."
        )
        rows = []
        for x, ratio, *laws in zip(self.model.features, self.ratios[1], *self.laws, strict=True):
            formulas = [own.shown or own.formula for own in map(_formula, laws) if own]
            rows.append([x, *formulas, *[linear_discriminant([(ratio.weight, x)], ratio.offset)] * has_two])
        yield Table(["feature", *(maths('"in class " {k}', k=k) for k in names), *["log ratio"] * has_two], rows)
        yield step("By independence, the likelihood $f_k$ of class $k$ is the product of its column.")

    def log_ratio(self) -> Steps:
        if len(self.laws) != 2:
            raise OffRoute
        yield from self._table()
        zero, one = self.model.label_names
        yield step(
            "So the log ratios add up to",
            "{name} = ln(f_({one})/f_({zero})) = {line}.",
            name=LOG_RATIO, zero=zero, one=one, line=self._line(1, self.offset),
        )  # fmt: skip

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            raise OffRoute
        if self.model.losses.cut is not None and self.model.losses.actions == self.model.losses.labels:
            yield from (*self.log_ratio(), likelihood_test(self.priors, self.model.losses.cut))
            yield from self.solved()
        elif self.model.losses.is_zero_one:
            yield from self._by_discriminants()
        else:
            raise OffRoute

    def solved(self) -> Steps:
        """The Bayes region of two classes, from the test of their log ratio."""
        yield step("So", "{{g^* = ⊕}} = {found}.", found=self.written_set(self.model.region(None, 1)))

    def _by_discriminants(self) -> Steps:
        names, first = self.model.label_names, self.priors[0]
        yield from self._table()
        yield step(
            "The Bayes rule $g^*$ predicts the class $k$ whose prior $p_k$ times its likelihood is greatest. We "
            "divide by that of class ${j}$, and take logarithms. The table gives the discriminant "
            "$δ_k = ln((p_k f_k)/(p_({j}) f_({j})))$, and the set on which it is the greatest.",
            j=names[0],
        )
        constants = (self._offset(k) + logarithm(tidy(prior / first)) for k, prior in enumerate(self.priors))
        rows = [
            [name, self._line(k, constant), self.written_set(self.model.region(None, k))]
            for k, (name, constant) in enumerate(zip(names, constants, strict=True))
        ]
        yield Table(["class $k$", "$δ_k$", "set"], rows)

    def written_set(self, found: Region) -> Region:
        if not isinstance(found, ConditionSet):
            return found
        plain = {own: self._plain(own) for own in found.condition.atoms(Relational)}
        return build.like(found, [found.sym, found.condition.xreplace(plain), found.base_set])

    def _plain(self, relation: Relational) -> Relational:
        """Without a factor that all its weights have, or else with the weights of the log ratio of two classes."""
        features, gap = self.model.features, relation.lhs - relation.rhs
        if (divided := without_a_common_weight(relation, features)) is not relation:
            return divided
        x, weight = next((pair for pair in zip(features, self.weights, strict=True) if pair[1] != 0), (None, 0))
        if len(self.laws) > 2 or self.model.losses.cut is None or x is None or not is_ordering(relation):
            return relation
        left, right = dot(self.weights, features), self.level - self.offset
        scale = tidy(derivative(gap, x) / weight)
        if not (scale.is_Rational and scale != 0 and is_equal(gap, scale * (left - right))):
            return relation
        operator = (relation if scale > 0 else relation.reversed).rel_op
        return build.relation(left, operator, with_logarithms_of(tidy(right), [self.level]))

    def chances(self, rule: object) -> Chances:
        raise OffRoute
