"""Poisson counts that are independent within each of two classes. Their log ratio is linear."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Add, ConditionSet, Expr, LessThan, S

from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import floor_of, sign
from marginsym.laws.data import LineLaw
from marginsym.laws.named import named_law
from marginsym.narration.likelihoods import LOG_RATIO, likelihood_test, logarithm
from marginsym.narration.means import written_out
from marginsym.probability.distribution import Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.algebra.matrices import dot
from marginsym.probability.space.joint import Source
from marginsym.probability.space.regions.domains import is_ordering
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal
from marginsym.routes.classes import Chance, Chances, ClassRoute
from marginsym.routes.naive_bayes import any_feature, linear_discriminant
from marginsym.steps import Evaluated, Letter, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import spliced

_TOTAL = Letter("n", "total count", integer=True)


def poisson_means(source: Source) -> list[Expr] | None:
    names = [law.name if isinstance(law, LineLaw) else None for law in source.blocks]
    means = [name[1][0] for name in names if name is not None and name[0] == "Poisson"]
    return means if len(means) == len(names) else None


class PoissonCounts(ClassRoute):
    def __init__(self, model: Structure, means: Sequence[Sequence[Expr]]) -> None:
        super().__init__(model)
        self.totals = [Add(*own) for own in means]
        self.weights = [logarithm(tidy(one / zero)) for zero, one in zip(*means, strict=True)]
        self.offset = self.totals[0] - self.totals[1]

    def _test_of_the_total(self) -> tuple[Expr, Expr, bool] | None:
        """If only the total count matters: the bound on it, the nearest whole one, and whether large ones predict 1."""
        if len(set(self.weights)) > 1 or self.weights[0] is S.Zero:
            return None
        bound, is_rising = tidy((self.level - self.offset) / self.weights[0]), sign(self.weights[0]) > 0
        return None if symbols_of(bound) else (bound, -floor_of(-bound) if is_rising else floor_of(bound), is_rising)

    def _in_the_total(self, found: Region) -> Region | None:
        if not (isinstance(found, ConditionSet) and is_ordering(found.condition)):
            return None
        (left, right), total = found.condition.args, Add(*self.model.features)
        scale = tidy(derivative(left, self.model.features[0]))
        if symbols_of(scale) or symbols_of(right) or sign(scale) <= 0 or not is_equal(left, scale * total):
            return None
        own = build.relation(total, found.condition.rel_op, tidy(right / scale))
        return build.like(found, [found.sym, own, found.base_set])

    def written_set(self, found: Region) -> Region:
        """In the total count if only that matters. Else the Bayes region gets the weights of the log ratio."""
        if (by_total := self._in_the_total(found)) is not None:
            return by_total
        if self.model.losses.cut is None or not (
            isinstance(found, ConditionSet) and isinstance(found.condition, LessThan)
        ):
            return found
        line, bound = dot(self.weights, self.model.features), self.level - self.offset
        if not is_equal(found.condition.rhs - found.condition.lhs, line - bound):
            return found
        return build.like(found, [found.sym, build.relation(line, ">=", tidy(bound)), found.base_set])

    def log_ratio(self) -> Steps:
        x, naming = any_feature(self.model.features)
        yield spliced(
            "Write {naming}$μ_(kj)$ for the mean of ${x}$ in class $k$. By independence, class $k$ has the mass "
            "function $f_k = ∏_j (e^(−μ_(kj)) μ_(kj)^({x}))/({x}!)$. The factorials cancel in the log ratio, which is "
            "linear in the counts:",
            "{name} = ln(f_⊕/f_⊖) = Σ_j ({x} ln(μ_(⊕j)/μ_(⊖j)) − μ_(⊕j) + μ_(⊖j)) = {line}.",
            naming=naming, x=x, name=LOG_RATIO,
            line=linear_discriminant(list(zip(self.weights, self.model.features, strict=True)), self.offset),
        )  # fmt: skip

    def regions(self, rule: object) -> Steps:
        if rule is not None or self.model.losses.cut is None:
            raise OffRoute
        yield from self.log_ratio()
        yield likelihood_test(self.priors, self.model.losses.cut)
        if (test := self._test_of_the_total()) is None:
            yield step("So", "{{g^* = ⊕}} = {found}.", found=self.written_set(self.model.region(None, 1)))
            return
        relation = "≥" if test[2] else "≤"
        yield step(
            f"In terms of the total count ${{n}} = {{total}}$, this is ${{n}} {relation} {{bound}}$"
            + f", that is, ${{n}} {relation} {{whole}}$" * (test[0] != test[1]) + ".",
            n=_TOTAL, total=Add(*self.model.features), bound=Evaluated(test[0]), whole=test[1],
        )  # fmt: skip

    def chances(self, rule: object) -> Chances:
        if rule is not None or (test := self._test_of_the_total()) is None:
            raise OffRoute
        _, whole, is_rising = test
        sides = [("<=", whole - 1), (">=", whole)] if is_rising else [(">=", whole + 1), ("<=", whole)]

        def of(action: int, label: int) -> Chance:
            law = named_law(_TOTAL, "Poisson", (self.totals[label],))
            mean = LineDistribution([law]).expect(S.One, build.relation(_TOTAL, *sides[action]), bounded=True)
            event = build.relation(random(_TOTAL), *sides[action])
            name = maths("P({event} | Y = {k})", event=event, k=self.model.label_names[label])
            return Chance([name, written_out(mean)], mean.value, mean.value)

        told = step(
            "A sum of independent Poisson counts is Poisson, so ${N}$ has the mean ${zero}$ in class $⊖$, and ${one}$ "
            "in class $⊕$.",
            N=random(_TOTAL), zero=self.totals[0], one=self.totals[1],
        )  # fmt: skip
        return Chances([told], "Adding up its masses gives", of)
