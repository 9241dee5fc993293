"""Eta depends on a linear form of normal features, and a rule cuts another. We condition on the first."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sympy import Add, Expr, Integral, Mul, S, sqrt

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.narration.wording import conditional_risks
from marginsym.probability.attempts import open_integrals
from marginsym.probability.space.algebra.formulas import comparison
from marginsym.probability.space.joint import domains
from marginsym.probability.space.normal_forms import moments
from marginsym.probability.space.regions.domains import edge_of, is_ordering
from marginsym.probability.statistic import ETA
from marginsym.routes.base import OffRoute, Steps
from marginsym.routes.classes import equation
from marginsym.routes.normal import complement, intervals_of
from marginsym.routes.posterior_means import PosteriorMeans
from marginsym.steps import NORMAL, Block, Letter, Maths, joined, maths, step
from marginsym.steps.letters import Phi, random

_OTHER = Letter("V", "linear form of a rule")


class NormalScore(PosteriorMeans):
    """For the means that have no closed form. Each is then one integral over the values of the first form."""

    def risk(self, rule: object, value: Expr) -> Steps:
        losses = self.model.losses
        told = conditional_risks(losses)
        return self._mean(rule, value, maths("R(g)"), told, lambda _, action: losses.cost(action, (1 - ETA, ETA)))

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        assert self.model.losses.cut is not None and self.model.geometry is not None
        gap = self.model.losses.cut.signed_margin(ETA)
        told = step(
            "Where the two rules disagree, $g$ pays $|{gap}|$ more on average, which adds to its risk $R$.", gap=gap
        )
        steps = self._mean(rule, value, maths("R(g) − R(g^*)"), told, lambda best, action: (best - action) * gap)
        return *self.model.geometry.bayes_region().steps(), *steps

    def _mean(
        self, rule: object, value: Expr, name: Maths, paid: Block, loss: Callable[[int, int], Expr]
    ) -> Iterator[Block]:
        """`loss` is given the Bayes action and that of the rule."""
        geometry, [source] = self.model.geometry, self.model.sources
        reduced = geometry.reduction if isinstance(geometry, SpaceGeometry) else None
        if reduced is None or rule is None or not is_ordering(rule) or value.free_symbols or not open_integrals(value):
            raise OffRoute
        z, edge = reduced.statistic.symbol, edge_of(rule)
        other = comparison(edge, ">", self.model.features).lhs
        if (found := moments([reduced.statistic.inner, other], source.blocks)) is None:
            raise OffRoute
        (centre, middle), ((variance, shared), (_, spread)) = found
        mean, left = middle + tidy(shared / variance) * (z - centre), tidy(spread - shared**2 / variance)
        if known_sign(left) != 1:
            raise OffRoute
        # The edge is the second form, or its negative, plus a constant.
        way = 1 if (edge - other).is_number else -1
        score = tidy((way * mean + edge - way * other) / sqrt(left))
        yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=rule)
        yield from reduced.steps(by_classes=False)
        yield step(
            "The rule cuts ${V} = {other}$, which has mean ${middle}$ and variance ${spread}$. The two are jointly "
            "normal, with covariance ${shared}$. So, given ${Z} = {z}$, the law of ${V}$ is normal with mean "
            "${mean}$ and variance ${left}$, and standardising gives",
            "P(g = ⊕ | {Z} = {z}) = {one},  P(g = ⊖ | {Z} = {z}) = {zero}.",
            V=_OTHER, other=other, middle=middle, spread=spread, shared=shared, Z=random(z), z=z, mean=mean, left=left,
            one=Phi(score), zero=Phi(-score), **NORMAL,
        )  # fmt: skip
        [density] = (own.density for own in domains(reduced.line.layout.posed.laws))
        ones = intervals_of(reduced.line.bayes_region().result)
        parts = [(0, own) for own in complement(ones)] + [(1, own) for own in ones]
        parts = [(0, S.Reals)] if loss(0, 1) == loss(1, 1) else parts
        terms = []
        for best, span in parts:
            prices = (
                (loss(best, a).xreplace({ETA: reduced.statistic.outer}), Phi((2 * a - 1) * score)) for a in (1, 0)
            )
            integrand = Add(*(Mul(tidy(price), chance) for price, chance in prices))
            terms.append(Integral(integrand * density, (z, span.start, span.end)))
        yield paid
        yield step(
            "Averaging over ${Z}$ gives",
            "{mean}.",
            Z=random(z),
            mean=equation(name, shown=joined(" + ", terms), value=value),
        )
