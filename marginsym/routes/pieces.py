"""An eta with a few values. Every answer is a sum over the parts on which it is constant, found by their areas."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sympy import Add, ConditionSet, Expr, Or, S, denom
from sympy.logic.boolalg import Boolean

from marginsym.decision.contact import Contact
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import involves, size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending, compare, sign
from marginsym.narration.space import ONLY_JUMPS
from marginsym.narration.wording import conditional_risks, costs_and_threshold, margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.space.conditions import Polyhedra
from marginsym.probability.space.sets import points_where
from marginsym.probability.statistic import ETA, Loss, at_constant
from marginsym.routes.base import OffRoute, Steps, require_equal, rule_name
from marginsym.routes.few_margins import FewMargins
from marginsym.steps import Block, Maths, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, spliced


class ConstantPiece(NamedTuple):
    name: object
    eta: Expr
    mass: Expr

    def share(self, label: int) -> Expr:
        return self.eta if label else tidy(1 - self.eta)


class Pieces(FewMargins, ABC):
    """Two labels, and two actions that each cost something in one class only."""

    @property
    @abstractmethod
    def parts(self) -> list[ConstantPiece]:
        """Those of positive probability."""

    @abstractmethod
    def layout(self) -> Steps:
        """The parts, their probabilities, and eta on each."""

    @abstractmethod
    def within(self, rule: Boolean) -> tuple[list[Block], list[Expr]]:
        """For each part, the probability of its points at which a condition holds, and the steps to those."""

    @cached_property
    def _costs(self) -> Cut:
        assert self.model.losses.cut is not None
        return self.model.losses.cut

    def _bayes(self, part: ConstantPiece) -> int:
        return int(compare(part.eta, self._costs.threshold) >= 0)

    def _margin(self, part: ConstantPiece) -> Expr:
        assert self.model.cut is not None
        return tidy((2 * self._bayes(part) - 1) * self.model.cut.signed_margin(part.eta))

    def _union(self, chosen: Sequence[ConstantPiece]) -> Any:
        if not chosen or len(chosen) == len(self.parts):
            return step("everywhere" if chosen else "nowhere")
        return step("on {names}", names=[part.name for part in chosen])

    def _rule(self, rule: object) -> Boolean:
        if not isinstance(rule, Boolean) or isinstance(rule, Expr):
            raise OffRoute
        return rule

    def _decisions(self) -> Iterator[Block]:
        yield from (*self.layout(), *costs_and_threshold(self._costs))
        yield spliced(
            "The Bayes rule $g^*$ predicts $⊕$ where $η ≥ {level}$, which is {where}.",
            level=self._costs.threshold,
            where=self._union([part for part in self.parts if self._bayes(part)]),
        )

    def written_set(self, found: Region) -> Region:
        """A union of supports, cut by a condition, often leaves one plain region."""
        if not isinstance(found, ConditionSet) or not found.condition.has(Or):
            return found
        shortest = Polyhedra(self.model.features).shortest(found.condition)
        return points_where(min(found.condition, shortest, key=size), self.model.features, found.base_set)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            raise OffRoute
        yield from self._decisions()
        yield step("That is,", "{{g^* = ⊕}} = {found}.", found=self.written_set(self.model.region(None, 1)))

    def decision_boundary(self, found: Region) -> Steps:
        yield from self._decisions()
        if found is S.EmptySet:
            yield step("No part on which it predicts $⊕$ touches one on which it does not, so the boundary is empty.")
        else:
            text = "The decision boundary, where a part with one decision touches a part with the other, is"
            yield step(text, "B = {found}.", found=self.written_set(found))

    def _ones(self, rule: object) -> tuple[list[Block], list[Expr]]:
        """For each part, the probability of its points at which the rule predicts 1."""
        if rule is None:
            return list(self._decisions()), [self._bayes(part) * part.mass for part in self.parts]
        steps, masses = self.within(self._rule(rule))
        rows = [[part.name, one, tidy(part.mass - one)] for part, one in zip(self.parts, masses, strict=True)]
        return [
            *self.layout(),
            step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=rule),
            *steps,
            step("So the probability of each part is divided between the two predictions as follows."),
            Table(["part", "$g = ⊕$", "$g = ⊖$"], rows),
        ], masses

    def _by_action(self, ones: Sequence[Expr]) -> Iterator[tuple[ConstantPiece, int, Expr]]:
        for part, one in zip(self.parts, ones, strict=True):
            yield from ((part, action, mass) for action, mass in ((1, one), (0, tidy(part.mass - one))) if mass != 0)

    def risk(self, rule: object, value: Expr) -> Steps:
        steps, ones = self._ones(rule)
        losses = self.model.losses
        terms = [
            (mass, _as_one_fraction(losses.cost(a, (1 - part.eta, part.eta))))
            for part, a, mass in self._by_action(ones)
        ]
        yield from steps
        yield conditional_risks(losses)
        yield summed("Adding it up over the parts gives", maths("R({g})", g=rule_name(rule)), terms, value)

    def mean(self, name: Maths, loss: Loss, value: Expr, meaning: Steps) -> Steps:
        costs = [tidy(at_constant(loss(self._bayes(part), 0), part.eta)) for part in self.parts]
        terms = [(part.mass, cost) for part, cost in zip(self.parts, costs, strict=True)]
        yield from (*self.layout(), *meaning)
        yield spliced("It is {values}.", values=self._on_the_parts(costs))
        yield summed("Adding it up over the parts gives", name, terms, value)

    def _on_the_parts(self, values: Sequence[Expr]) -> Step:
        """A clause that says on which parts each of their values is taken."""
        pairs = list(zip(self.parts, values, strict=True))
        clauses = [
            spliced("${level}$ {where}", level=level, where=self._union([p for p, v in pairs if not compare(v, level)]))
            for level in ascending(values)
        ]
        text = "; ".join(f"{{clause{index}}}" for index in range(len(clauses) - 1))
        text += ("; and " if len(clauses) > 2 else ", and " * bool(text)) + f"{{clause{len(clauses) - 1}}}"
        return spliced(text, **{f"clause{index}": clause for index, clause in enumerate(clauses)})

    def _prior(self, label: int) -> Expr:
        return tidy(Add(*(part.mass * part.share(label) for part in self.parts)))

    def likelihood_ratio(self) -> Steps:
        return self.layout()

    def parts_by_ratio(self) -> dict[Expr, list[object]]:
        found: dict[Expr, list[object]] = {}
        for part in self.parts:
            zero, one = (part.share(label) / self._prior(label) for label in (0, 1))
            found.setdefault(tidy(one / zero) if sign(zero) else S.Infinity, []).append(part.name)
        return found

    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        steps, ones = self._ones(rule)
        yield from steps
        yield step("Class $⊕$ has the share $η$ of the probability of each set, and class $⊖$ the share $1 − η$.")
        for place, ((action, label), value) in enumerate(values.items()):
            prior = self._prior(label)
            terms = [(mass, part.share(label)) for part, own, mass in self._by_action(ones) if own == action]
            require_equal(Add(*(mass * share for mass, share in terms)), prior * value)
            names = {"g": rule_name(rule), "a": self.model.action_names[action], "k": self.model.label_names[label]}
            rate = chain(
                maths("P({g} = {a} | Y = {k})", **names),
                maths("P({g} = {a}, Y = {k})/P(Y = {k})", **names),
                maths("({top})/({prior})", top=_products(terms), prior=prior),
                value,
            )
            is_last = place == len(values) - 1
            yield step("So" if place == 0 else "and" * is_last, "{rate}" + ",."[is_last], rate=rate)

    def _differing(self, rule: object) -> tuple[list[Block], list[tuple[ConstantPiece, Expr]]]:
        steps, ones = self._ones(rule)
        found = [(part, mass) for part, action, mass in self._by_action(ones) if action != self._bayes(part)]
        return [*self._decisions(), *steps], found

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        steps, found = self._differing(rule)
        terms = [
            (mass, tidy((2 * self._bayes(part) - 1) * self._costs.signed_margin(part.eta))) for part, mass in found
        ]
        yield from steps
        yield summed(
            "Where the two rules disagree, $g$ pays ${regret}$ more on average. So its risk $R$ exceeds the Bayes "
            "risk by",
            maths("R(g) − R(g^*)"), terms, value,
            regret=maths("|{gap}|", gap=self._costs.signed_margin(ETA)),
        )  # fmt: skip

    def disagreement(self, rule: object, value: Expr) -> Steps:
        steps, found = self._differing(rule)
        yield from steps
        terms = [(mass, S.One) for _, mass in found]
        yield summed("Adding up the entries at which the two rules disagree gives", maths("P(g ≠ g^*)"), terms, value)

    @property
    def margins(self) -> list[tuple[Expr, Expr]]:
        return [(self._margin(part), part.mass) for part in self.parts]

    def margins_by_part(self) -> Steps:
        assert self.model.cut is not None
        yield from (*self.layout(), *costs_and_threshold(self._costs))
        values = self._on_the_parts([*map(self._margin, self.parts)])
        yield spliced("The margin ${margin}$ is {values}.", margin=margin_definition(self.model.cut), values=values)

    def threshold_set(self, found: Region) -> Steps:
        yield from (*self.layout(), *costs_and_threshold(self._costs))
        level, ties = self._costs.threshold, [part for part in self.parts if not sign(self._margin(part))]
        if not ties and found is not S.EmptySet:
            raise OffRoute
        if ties:
            text = "We have $η = {level}$ {where}, so the threshold set is"
            yield spliced(text, "S = {found}.", level=level, where=self._union(ties), found=self.written_set(found))
        else:
            yield step("None of the values of $η$ is ${level}$, so the threshold set $S$ is empty.", level=level)

    def contacts(self, found: list[Contact]) -> Steps:
        if found:
            raise OffRoute
        yield from self.layout()
        yield ONLY_JUMPS


def _as_one_fraction(value: Expr) -> Expr:
    """So that its denominator is seen to cancel against the probability of the part."""
    return factored(value) if involves(denom(value.together()), symbols_of(value)) else tidy(value)


def _products(terms: Sequence[tuple[Expr, Expr]]) -> Maths:
    shown = [a if b is S.One else maths("{a}·{b}", a=a, b=b) for a, b in terms if b is not S.Zero]
    return joined(" + ", shown or [maths("{a}·0", a=a) for a, _ in terms[:1] if len(terms) == 1] or [0])


def summed(lead: str, name: Maths, terms: Sequence[tuple[Expr, Expr]], value: Expr, **values: object) -> Block:
    require_equal(Add(*(mass * factor for mass, factor in terms)), value)
    return step(lead, "{total}.", total=chain(name, _products(terms), value), **values)
