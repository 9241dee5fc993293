"""Risks from the probability of each action in each class, which is how books find them when class laws are given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import NamedTuple

from sympy import Add, Dummy, Expr, S, Sum, asin, erf, erfc
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import derivative, size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.likelihoods import DENSITY, LOG_RATIO, threshold_of_the_ratio
from marginsym.probability.attempts import open_integrals
from marginsym.routes.base import OffRoute, Route, Steps, is_equal, require_equal, rule_name
from marginsym.steps import Approximately, Block, Letter, Maths, Rounded, joined, maths, step
from marginsym.steps.letters import Phi
from marginsym.steps.phrases import times, weighted

# Differences that are kept whole are worth a few more signs than this share of them.
_MUCH_SHORTER = 0.8
# In operations. A longer sum refers to its terms by their names.
_LONGEST_REPEATED = 45
_SCORE = Letter("z", "standard score")
_SYMMETRY = step("We have used the symmetry $1 − {a} = {b}$ for every ${z}$.", z=_SCORE, a=Phi(_SCORE), b=Phi(-_SCORE))


class Chance(NamedTuple):
    """A probability: the sides of an equation that lead to it, its short form in the route's letters, and its value.

    The `steps` lead to the variables that it is written in.
    """

    working: Sequence[object]
    shown: Expr
    value: Expr
    steps: Sequence[Block] = ()
    # The short form rests on the symmetry of Φ.
    is_mirrored: bool = False
    # The working ends with a name for the value, which is then not written out.
    is_named: bool = False


class Chances(NamedTuple):
    """The steps that prepare them, the words that lead up to them, and the one of an action in a class."""

    steps: Sequence[Block]
    lead: str
    of: Callable[[int, int], Chance]


class _Risk(NamedTuple):
    """`base` plus a weight times the chance of each pair of an action and a label."""

    base: Expr
    weights: dict[tuple[int, int], Expr]
    chances: dict[tuple[int, int], Chance]

    def total(self, of: Callable[[Chance], Expr]) -> Expr:
        return Add(self.base, *(weight * of(self.chances[entry]) for entry, weight in self.weights.items()))


class ClassRoute(Route, ABC):
    density = DENSITY

    @cached_property
    def priors(self) -> list[Expr]:
        labels, sources = range(len(self.model.label_names)), self.model.sources
        return [tidy(Add(*(part.weight for part in sources if part.label == label))) for label in labels]

    @cached_property
    def level(self) -> Expr:
        """With two actions, the log ratio of the densities from which the second is taken."""
        if self.model.losses.cut is None:
            raise OffRoute
        return threshold_of_the_ratio(self.priors, self.model.losses.cut)

    @abstractmethod
    def chances(self, rule: object) -> Chances: ...

    def chances_of_an_event(self, event: Boolean) -> Chances:
        """The action 1 stands for the event."""
        if self.model.cut is None:
            raise OffRoute
        return self.chances(event)

    def log_ratio(self) -> Steps:
        """Of two classes, as a formula in the features."""
        raise OffRoute

    def likelihood_ratio(self) -> Steps:
        return self.log_ratio()

    def posteriors(self) -> Steps:
        if len(self.priors) != 2:
            raise OffRoute
        yield from self.log_ratio()
        names, f = self.model.label_names, self.density
        zero, one = (times(p, maths("{f}_({k})", f=f, k=k)) for p, k in zip(self.priors, names, strict=True))
        odds = times(tidy(self.priors[0] / self.priors[1]), maths("e^(−{name})", name=LOG_RATIO))
        yield step(
            "By Bayes' theorem, the probability of class ${k}$ given the features is",
            "η = ({one})/({zero} + {one}) = 1/(1 + {odds}).",
            k=names[1], zero=zero, one=one, odds=odds,
        ).defining("η")  # fmt: skip

    def _rate_name(self, rule: object, action: int, label: int) -> Maths:
        names = {"g": rule_name(rule), "a": self.model.action_names[action], "k": self.model.label_names[label]}
        return maths("P({g} = {a} | Y = {k})", **names)

    def _told(self, rule: object, chances: Chances, found: dict[tuple[int, int], Chance]) -> Iterator[Block]:
        yield from (
            *self._regions_before_chances(rule),
            *chances.steps,
            *(block for own in found.values() for block in own.steps),
        )
        for place, (entry, chance) in enumerate(found.items()):
            lead = chances.lead if place == 0 else "and" * (place == len(found) - 1)
            shown = chance.working[-1] if chance.is_named else chance.shown
            sides = equation(self._rate_name(rule, *entry), *chance.working, shown=shown, value=chance.value)
            yield step(lead, "{sides}" + ("." if place == len(found) - 1 else ","), sides=sides)
        yield from [_SYMMETRY] * any(chance.is_mirrored for chance in found.values())

    def rates(self, rule: object, values: dict[tuple[int, int], Expr]) -> Steps:
        chances = self.chances(rule)
        found = {entry: chances.of(*entry) for entry in values}
        for entry, value in values.items():
            require_the_same(found[entry].value, value)
        return self._told(rule, chances, found)

    def _regions_before_chances(self, rule: object) -> Steps:
        """A route may leave out here what the steps to its chances will show."""
        return self.regions(rule)

    def _risk(self, chances: Chances) -> _Risk:
        """Among many classes, the 0–1 loss is counted by the right decisions, which are fewer than the wrong ones."""
        losses, labels = self.model.losses, range(len(self.priors))
        if losses.is_zero_one and len(labels) > 2:
            base, weights = S.One, {(k, k): -self.priors[k] for k in labels}
        else:
            entries = ((a, k) for k, a in product(labels, range(len(losses.rows))) if losses.rows[a][k] is not S.Zero)
            base, weights = S.Zero, {(a, k): losses.rows[a][k] * self.priors[k] for a, k in entries}
        return _Risk(base, weights, {entry: chances.of(*entry) for entry in weights})

    def risk(self, rule: object, value: Expr) -> Steps:
        chances = self.chances(rule)
        risk = self._risk(chances)
        require_the_same(risk.total(lambda chance: chance.value), value)
        yield from self._told(rule, chances, risk.chances)
        losses = self.model.losses
        if risk.base is S.One:
            lead = "Weighted by the priors, these add up to the probability of a right decision, so the risk is"
        else:
            lead = f"Weighting these by the priors{'' if losses.is_zero_one else ' and the costs'} gives the risk"
        written = weighted(((weight, risk.chances[entry].shown) for entry, weight in risk.weights.items()), risk.base)
        by_name = weighted(((w, self._rate_name(rule, *entry)) for entry, w in risk.weights.items()), risk.base)
        whole = _gathered(risk.total(lambda chance: chance.shown))
        is_shorter = len(whole.atoms(Phi)) < sum(len(chance.shown.atoms(Phi)) for chance in risk.chances.values())
        is_shorter |= whole.has(Phi) and _has_whole_weights(whole)
        shown = whole if is_shorter else written if whole.has(Phi) else min(value, whole, key=size)
        # The engine may have turned the arcs of the chances into others.
        shown = whole if whole.has(asin) and not value.has(asin) else shown
        shown = value if value.is_Rational else shown
        if symbols_of(value) and shown is value and size(value) >= size(whole) > _LONGEST_REPEATED // 3:
            shown = written
        is_named = any(chance.is_named for chance in risk.chances.values())
        if is_named or open_integrals(whole) or (shown is written and size(whole) > _LONGEST_REPEATED):
            shown = written = by_name
        elif shown is not written and sum(size(own.shown) for own in risk.chances.values()) > _LONGEST_REPEATED // 2:
            written = by_name
        name, priced = maths("R({g})", g=rule_name(rule)), self._priced(rule, risk)
        total = equation(name, priced, written, shown=shown, value=value)
        is_long = is_named or any(_is_a_mixture(chance.shown) for chance in risk.chances.values())
        if is_long and shown is written and not symbols_of(value):
            total = maths(
                "{name} = {sum} ≈ {decimals}{size}",
                name=name, sum=priced or by_name, decimals=_in_decimals(risk), size=Approximately(value),
            )  # fmt: skip
        yield step(lead, "{risk}.", risk=total)

    def _priced(self, rule: object, risk: _Risk) -> Maths | None:
        """Cost times prior times rate, if a number for a cost would otherwise be lost in its product with the prior."""
        costs = {(a, k): self.model.losses.rows[a][k] for a, k in risk.weights}
        if (
            len(costs) > 2
            or all(cost is S.One for cost in costs.values())
            or any(map(symbols_of, risk.weights.values()))
        ):
            return None
        terms = (
            joined("·", [*[cost] * (cost is not S.One), self.priors[k], self._rate_name(rule, a, k)])
            for (a, k), cost in costs.items()
        )
        return joined(" + ", terms)

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        risks = [self._risk(self.chances(g)) for g in (rule, None)]
        own, least = (risk.total(lambda chance: chance.value) for risk in risks)
        require_the_same(own - least, value)
        yield from (*self.risk(None, tidy(least)), *self.risk(rule, tidy(own)))
        first, second = (risk.total(lambda chance: chance.shown) for risk in risks)
        shown = _gathered(first - second) if (first - second).has(Phi) else value
        both = joined(" − ", [own, least]) if own.is_Rational and least.is_Rational else None
        excess = equation(maths("R(g) − R(g^*)"), both, shown=shown, value=value)
        if not symbols_of(value) and not value.is_Rational and size(shown) > _LONGEST_REPEATED // 2:
            excess = maths("R(g) − R(g^*){size}", size=Approximately(value))
        yield step("The excess risk is the difference,", "{excess}.", excess=excess)

    def written_risk(self, rule: object, value: Expr) -> Expr:
        with suppress(OffRoute):
            return _as_an_answer(self._risk(self.chances(rule)).total(lambda chance: chance.value), value)
        return value

    def written_excess_risk(self, rule: object, value: Expr) -> Expr:
        with suppress(OffRoute):
            own, least = (self._risk(self.chances(g)).total(lambda chance: chance.value) for g in (rule, None))
            return _as_an_answer(own - least, value)
        return value

    def written_rate(self, rule: object, action: int, label: int, value: Expr) -> Expr:
        with suppress(OffRoute):
            return _as_an_answer(self.chances(rule).of(action, label).value, value)
        return value


def require_the_same(own: Expr, proved: Expr) -> None:
    """Open integrals and series come from the engine on both sides, which may have written them in two ways."""
    if not all(open_integrals(side) or side.has(Sum) for side in (own, proved)):
        require_equal(own, proved)


def _as_an_answer(own: Expr, proved: Expr) -> Expr:
    """The route's form, in tails or else with one term for each error function, unless the engine's is much shorter."""
    marks = {call: Dummy() for call in own.atoms(erfc)}
    line = own.xreplace({call: 1 - mark for call, mark in marks.items()})
    terms = (tidy(derivative(line, mark)) * erf(*call.args) for call, mark in marks.items())
    own = min(own, Add(tidy(line.xreplace(dict.fromkeys(marks.values(), S.Zero))), *terms), key=size)
    return own if marks and size(own) * _MUCH_SHORTER <= size(proved) and is_equal(own, proved) else proved


def _is_a_mixture(chance: Expr) -> bool:
    """Whether it is itself a weighted sum of normal probabilities, which is too long to be written again."""
    return sum(term.has(Phi) and not term.as_coeff_Mul()[0].is_Integer for term in Add.make_args(chance)) > 1


def _in_decimals(risk: _Risk) -> Maths:
    way, signs = (S.One, " + ") if risk.base is S.Zero else (S.NegativeOne, " − ")
    terms = (
        joined("·", [*[way * weight] * (way * weight != 1), Rounded(risk.chances[entry].value)])
        for entry, weight in risk.weights.items()
    )
    return joined(signs, [*[risk.base] * (risk.base is not S.Zero), *terms])


def _gathered(total: Expr) -> Expr:
    """Equal chances as one term, and so too Φ(u) and Φ(−u)."""
    calls = total.atoms(Phi)
    mirrored = (own for own in calls if own.args[0].could_extract_minus_sign() and Phi(-own.args[0]) in calls)
    total = Add(*(weight * part for term in Add.make_args(total) for weight, part in _spread(term)))
    total = total.xreplace({own: 1 - Phi(-own.args[0]) for own in mirrored})
    return Add(*(weight * part for term in Add.make_args(total) for weight, part in _spread(term)))


def _has_whole_weights(total: Expr) -> bool:
    """Whether the priors have cancelled against the two tails of each chance."""
    parts = (term.as_coeff_Mul() for term in Add.make_args(total) if term.has(Phi))
    return all(weight.is_Integer and isinstance(call, Phi) for weight, call in parts)


def _spread(term: Expr) -> Iterator[tuple[Expr, Expr]]:
    weight, rest = term.as_coeff_Mul()
    return ((weight, part) for part in Add.make_args(rest))


def equation(*sides: object, shown: object, value: Expr) -> Maths:
    """The sides, then the short form, and then the decimal of the value where that helps."""
    distinct = [side for side in sides if side is not None and side != shown]
    return maths("{sides}{size}", sides=joined(" = ", [*distinct, shown]), size=Approximately(value))
