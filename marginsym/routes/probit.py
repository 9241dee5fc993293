"""Eta is Φ of a linear form of normal features. The label is then the sign of that form plus a normal noise."""

from __future__ import annotations

from typing import Any

from sympy import Expr, S, atan, erf, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.probability.space.normal_forms import moments
from marginsym.probability.space.regions.domains import edge_of, is_ordering
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal, require_equal
from marginsym.routes.scores import NormalScore
from marginsym.steps import NORMAL, Letter, Step, maths, step
from marginsym.steps.letters import Phi
from marginsym.steps.phrases import chain

_NAMES = {"U": Letter("U", "probit score"), "eps": Letter("ε", "noise"), "s": Letter("σ", "deviation of the score")}


def centred_score(model: Structure) -> tuple[Expr, Expr] | None:
    """The form u with eta = Φ(u), and its variance, if it is normal with the mean 0."""
    assert model.eta is not None
    calls = model.eta.atoms(erf)
    if len(calls) != 1 or len(model.sources) != 1:
        return None
    [call] = calls
    way = next((way for way in (1, -1) if is_equal(model.eta, (1 + way * call) / 2)), 0)
    score = tidy(way * sqrt(2) * call.args[0])
    found = moments([score], model.sources[0].blocks) if way else None
    return (score, found[1][0][0]) if found and found[0][0] is S.Zero and known_sign(found[1][0][0]) == 1 else None


class Probit(NormalScore):
    def __init__(self, model: Structure, score: Expr, variance: Expr) -> None:
        super().__init__(model)
        self.score, self.variance = score, variance

    def risk(self, rule: object, value: Expr) -> Steps:
        if rule is None:
            return self._bayes_risk(value)
        return self._by_a_correlation(rule, value) or super().risk(rule, value)

    def _by_a_correlation(self, rule: Any, value: Expr) -> list[Step]:
        """For a rule that is the sign of another linear form with the mean 0. Otherwise no steps."""
        if not (self.model.losses.is_zero_one and isinstance(rule, Boolean) and is_ordering(rule)):
            return []
        found = moments([self.score, other := edge_of(rule)], self.model.sources[0].blocks)
        if found is None or found[0][1] is not S.Zero or known_sign(found[1][1][1]) != 1:
            return []
        shared, spread, total = found[1][0][1], found[1][1][1], self.variance + 1
        if not is_equal(S.Half - atan(tidy(shared / sqrt(total * spread - shared**2))) / pi, value):
            return []
        rho = chain(maths("ρ = {c}/√({a}·{b})", c=shared, a=total, b=spread), tidy(shared / sqrt(total * spread)))
        return [
            step(
                "Write ${U} = {score}$, so that $η = {eta}$, and let ${eps}$ be standard normal, and independent of "
                "the features. Given them, ${U} + {eps} ≥ 0$ has the probability $η$, so we may take that event for "
                "$Y = ⊕$. The rule $g$ predicts $⊕$ where ${rule}$, so it errs where ${other}$ and ${U} + {eps}$ "
                "differ in sign. They are jointly normal with mean $0$, and have the correlation",
                "{rho}.",
                score=self.score, eta=Phi(_NAMES["U"]), rule=rule, other=other, rho=rho, **_NAMES, **NORMAL,
            ),
            step("Sheppard's formula gives the risk", "R(g) = {risk}.", risk=chain(maths("1/2 − (arcsin ρ)/π"), value)),
        ]  # fmt: skip

    def _bayes_risk(self, value: Expr) -> Steps:
        if not self.model.losses.is_zero_one:
            raise OffRoute
        own = atan(tidy(1 / sqrt(self.variance))) / pi
        if not is_equal(own, value):
            require_equal(S.Half - atan(tidy(sqrt(self.variance))) / pi, value)
        yield step(
            "Write ${U} = {score}$, so that $η = {eta}$. The Bayes rule $g^*$ predicts $⊕$ where $η ≥ 1/2$, that is, "
            "where ${U} ≥ 0$. As a linear form of normal features, ${U}$ is normal, with mean $0$ and variance "
            "${s}² = {variance}$.",
            score=self.score, eta=Phi(_NAMES["U"]), variance=self.variance, **_NAMES, **NORMAL,
        )  # fmt: skip
        yield step(
            "Let ${eps}$ be standard normal, and independent of the features. Given them, ${U} + {eps} ≥ 0$ has the "
            "probability $η$, so we may take that event for $Y = ⊕$. Then $g^*$ errs where ${U}$ and ${U} + {eps}$ "
            "differ in sign. In the plane of $({U}/{s}, {eps})$ these are two wedges, each with the angle "
            "$arctan(1/{s})$. The law of that pair is the same in every direction, so the risk is",
            "{risk}.",
            risk=chain(maths("R(g^*)"), maths("(2 arctan(1/{s}))/(2π)", **_NAMES), own),
            **_NAMES,
        )
