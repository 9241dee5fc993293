"""Eta is given in several features. Each error rate is then a quotient of two means of it."""

from __future__ import annotations

from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms.tidy import tidy
from marginsym.geometry.base import Geometry
from marginsym.probability.attempts import open_integrals
from marginsym.probability.statistic import ETA, Loss
from marginsym.routes.base import OffRoute, Route, Steps, require_equal, rule_name
from marginsym.steps import Worked, maths, step
from marginsym.steps.phrases import chain


class PosteriorMeans(Route):
    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        geometry, names = self.model.geometry, self.model.label_names
        is_plain = rule is None or (isinstance(rule, Boolean) and not isinstance(rule, Expr))
        if geometry is None or not is_plain or any(map(open_integrals, values.values())):
            raise OffRoute
        yield from geometry.bayes_region().steps() if rule is None else geometry.rule_region(rule)
        yield step("The label $⊕$ has the probability $P(Y = ⊕) = E[η]$.")
        whole = geometry.expectation(Loss(lambda *_: ETA), maths("P(Y = ⊕)"))
        yield from whole.steps()
        priors = tidy(1 - whole.result), whole.result
        errors = [(action, label) for action, label in values if action != label]
        for action, label in errors:
            joint = self._joint(geometry, rule, action, label)
            require_equal(joint.result, priors[label] * values[action, label])
            letters = {"g": rule_name(rule), "a": self.model.action_names[action], "k": names[label]}
            text = (
                "The probability that ${g} = {a}$ and $Y = {k}$ is the mean of ${share}$ over the set ${{{g} = {a}}}$."
            )
            yield step(text, share=maths("η" if label else "1 − η"), **letters)
            yield from joint.steps()
            prior = priors[1] if label else maths("1 − {p}", p=priors[1])
            rate = chain(
                maths("P({g} = {a} | Y = {k})", **letters),
                maths("({joint})/({prior})", joint=joint.result, prior=prior),
                values[action, label],
            )
            yield step("Dividing by $P(Y = {k})$ gives", "{rate}.", rate=rate, k=names[label])
        if len(errors) < len(values):
            yield step("In each class, the other action has the rest of the probability.")

    def _joint(self, geometry: Geometry, rule: object, action: int, label: int) -> Worked[Expr]:
        name = maths(
            "P({g} = {a}, Y = {k})",
            g=rule_name(rule),
            a=self.model.action_names[action],
            k=self.model.label_names[label],
        )
        share = ETA if label else 1 - ETA
        return geometry.expectation(Loss(lambda _, taken: share if taken == action else S.Zero), name, rule)
