"""Normal classes on the line. Every set is made of intervals, whose probabilities come by standardising."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from sympy import Add, And, Expr, FiniteSet, Interval, Mul, Not, Or, S, Symbol, Union, erf, erfc, oo, sqrt

from marginsym.decision.losses import REJECT
from marginsym.decision.rules import partition
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.geometry.line import LineGeometry
from marginsym.laws import Gaussian
from marginsym.laws.named import named_law
from marginsym.laws.words import bell_exponent
from marginsym.narration.likelihoods import DISTANCE, LOG_RATIO, RATIO_LEVEL, likelihood_test, log_ratio_of, logarithm
from marginsym.narration.line.classes import written_densities
from marginsym.narration.line.equations import falling
from marginsym.narration.line.phrases import weight
from marginsym.probability.distribution import Region
from marginsym.probability.line.joint import Classes
from marginsym.routes.bands import bands_of, by_discriminants, verb_for
from marginsym.routes.base import OffRoute, Steps, Structure, is_equal, require_equal
from marginsym.routes.classes import Chance, Chances, ClassRoute, equation
from marginsym.routes.discriminant import Discriminant
from marginsym.routes.normal import complement, intervals_of, lying_in, normal_chance
from marginsym.steps import Block, Evaluated, Letter, Maths, Step, Table, joined, maths, step
from marginsym.steps.letters import Phi, random
from marginsym.steps.phrases import chain, listed, weighted

# A longer cut gets a letter.
_LONGEST_UNNAMED = 1
# A longer one keeps its letter in the standard scores.
_LONGEST_IN_A_SCORE = 7


class NormalLine(ClassRoute):
    """Any number of classes, with any variances."""

    def __init__(self, model: Structure, laws: Sequence[Gaussian]) -> None:
        super().__init__(model)
        [self.x], self.laws = model.features, laws
        self.means = [law.mean[0] for law in laws]
        self.deviations = [_root(law.covariance[0][0]) for law in laws]

    def _square(self, label: int) -> Expr:
        return (self.x - self.means[label]) ** 2

    def _exponent(self, label: int) -> Maths:
        return bell_exponent(self._square(label), self.deviations[label])

    def _densities(self) -> Block:
        """In the words of the line's own steps, which then need not repeat them."""
        if isinstance(line := self.model.geometry, LineGeometry) and isinstance(line.layout.posed, Classes):
            laws, names = list(line.layout.posed.laws), [weight(line.layout, label) for label in (0, 1)]
        else:
            laws = [named_law(self.x, "Normal", own) for own in zip(self.means, self.deviations, strict=True)]
            names = [maths("f_({k})({x})", k=k, x=self.x) for k in self.model.label_names]
        if (told := written_densities(laws, names)) is None:
            raise OffRoute
        return replace(told, is_optional=False)

    def _difference(self, first: int, second: int) -> tuple[Expr, Expr, Expr]:
        """ln f_second − ln f_first as a(x − v)² + k or, where a is 0, as k(x − v). The result is a, v and k."""
        (m0, m1), (s0, s1) = ([own[first], own[second]] for own in (self.means, self.deviations))
        if is_equal(s0, s1):
            return S.Zero, _halfway(m0, m1), (m1 - m0) / s0**2
        spread = s1**2 - s0**2
        vertex = m0 if m0 == m1 else tidy((m0 * s1**2 - m1 * s0**2) / spread)
        return spread / (2 * s0**2 * s1**2), vertex, logarithm(s0 / s1) - (m1 - m0) ** 2 / (2 * spread)

    def _solutions(self, first: int, second: int, level: Expr) -> list[Expr]:
        """Where the log ratio of two classes is at a level, if the square that this asks for is positive."""
        a, v, k = self._difference(first, second)
        if a is S.Zero:
            return [_tidy_if_a_number(v + level / k)] if sign(k) else []
        square = (level - k) / a
        radius = sqrt(_tidy_if_a_number(square) if square.is_number else tidy(square))
        return [v - radius, v + radius] if sign(square) > 0 else []

    @cached_property
    def _candidates(self) -> list[Expr]:
        """The points at which the Bayes decision may change, in the textbook's form."""
        if len(self.priors) == 2:
            return [
                point
                for level in bands_of(self.model.losses, self.priors).levels
                for point in self._solutions(0, 1, level)
            ]
        pairs = combinations(range(len(self.priors)), 2)
        return [point for j, k in pairs for point in self._solutions(j, k, logarithm(self.priors[j] / self.priors[k]))]

    def _written(self, end: Expr) -> Expr:
        return next((own for own in self._candidates if is_equal(own, end)), end)

    def written_set(self, found: Region) -> Region:
        return _with_ends(found, {end: self._written(end) for end in _ends(found)})

    def _sets(self, rule: object) -> tuple[list[list[Interval]], dict[Symbol, Expr]]:
        """The intervals of each action, with letters for the Bayes rule's long ends, and what those stand for."""
        actions = range(len(self.model.action_names))
        if self.model.cut and rule is None:
            found = [complement(ones := intervals_of(self.model.region(None, 1))), ones]
        else:
            found = [intervals_of(self.model.region(rule, action)) for action in actions]
        if rule is not None:
            return found, {}
        ordered = intervals_of(Union(*(part for own in found for part in own), evaluate=False))
        ends = [part.start for part in ordered[1:]]
        cuts = [self._written(end) for end in ends]
        is_mirrored = len(cuts) == 2 and cuts[0] == -cuts[1]
        if all(size(cut) <= _LONGEST_UNNAMED or cut.is_Rational for cut in cuts):
            letters, names = cuts, {}
        elif len(cuts) == 1 or is_mirrored:
            c = Letter("c", "cut")
            letters, names = [-c, c][-len(cuts) :], {c: cuts[-1]}
        else:
            letters = [Letter(f"c_{index + 1}", "cut") for index in range(len(cuts))]
            names = dict(zip(letters, cuts, strict=True))
        renamed = dict(zip(ends, letters, strict=True)) | dict(zip((p.end for p in ordered), letters, strict=False))
        return [[_with_ends(part, renamed) for part in own] for own in found], names

    def log_ratio(self) -> Steps:
        a, v, k = self._difference(0, 1)
        values = {
            "name": log_ratio_of(self.x, self.model.label_names),
            "zero": self._exponent(0),
            "one": self._exponent(1),
        }
        yield self._densities()
        if a is S.Zero:
            lead = "In their log ratio the constant factors and the terms in ${x}²$ cancel:"
            gap = self.x - v if v.is_number else maths("{x} − {v}", x=self.x, v=v)
            line = k * self.x if v is S.Zero else gap if k is S.One else weighted([(k, maths("({gap})", gap=gap))])
            yield step(lead, "{name} = {zero} − {one} = {line}.", x=self.x, line=line, **values)
            return
        yield step(
            "Their log ratio is" if v is S.Zero else "Taking their log ratio, and completing the square, gives",
            "{name} = {scale} + {zero} − {one} = {square} + {k}.",
            scale=logarithm(self.deviations[0] / self.deviations[1]),
            square=weighted([(a, (self.x - v) ** 2)]), k=k, **values,
        )  # fmt: skip

    def with_its_log_ratio(self, setting: Steps) -> Iterator[Block]:
        """The line's own setting, with its log odds taken from the log ratio and not worked out again."""
        for block in setting:
            if not (isinstance(block, Step) and "ℓ" in block.names):
                yield block
                continue
            odds = logarithm(tidy(self.priors[1] / self.priors[0]))
            ratio = maths("{name}({x})", name=LOG_RATIO, x=self.x)
            text = "In terms of the log ratio, $η({x}) = 1/(1 + e^(−ℓ({x})))$, with the log odds $ℓ({x}) = {odds}$."
            if odds is S.Zero:
                text = "The priors are equal, so the log odds are ${ratio}$, and $η({x}) = 1/(1 + e^(−{ratio}))$."
            yield from self.log_ratio()
            yield step(text, x=self.x, ratio=ratio, odds=joined(" + ", [ratio, odds])).on_demand("ηℓ")

    def regions(self, rule: object) -> Steps:
        sets, names = self._sets(rule)
        if rule is not None:
            yield self._actions_on("The rule $g$", sets, {})
        elif len(self.priors) > 2:
            yield from self._by_discriminants(sets, names)
        elif (costs := self.model.losses.cut) is None:
            yield from (*self.log_ratio(), *bands_of(self.model.losses, self.priors).steps(self.model))
            yield self._actions_on("Solving for ${x}$ shows that $g^*$", sets, names)
        else:
            yield from (*self.log_ratio(), likelihood_test(self.priors, costs))
            yield from self._solved(sets, names)

    def _solved(self, sets: list[list[Interval]], names: dict[Symbol, Expr]) -> Iterator[Block]:
        """The test of two classes, solved for the feature."""
        a, v, k = self._difference(0, 1)
        if not all(sets):
            how = "never" if sets[0] else "always"
            text = f"This {how} holds, so $g^*$ predicts ${'⊖' if sets[0] else '⊕'}$ with probability $1$."
            yield step(text)
        elif a is S.Zero:
            slope = f"The slope of ${{name}}$ is {'positive' if sign(k) > 0 else 'negative'}, so $g^*$"
            working = maths("{v} + {shift}", v=v, shift=RATIO_LEVEL / k) if v is not S.Zero else RATIO_LEVEL / k
            is_general = self.level is not S.Zero and symbols_of(self._candidates[0])
            sides = [working] * (self.level is not S.Zero) + [self._candidates[0]] * (not is_general)
            yield self._actions_on(slope, sets, names, chain(*sides) if names else None)
        else:
            bound = build.relation((self.x - v) ** 2, ">=" if sign(a) > 0 else "<=", tidy((self.level - k) / a))
            yield step("Solved for the square, this reads ${bound}$.", bound=bound)
            yield self._actions_on("So $g^*$", sets, names)

    def _by_discriminants(self, sets: list[list[Interval]], names: dict[Symbol, Expr]) -> Iterator[Block]:
        if not self.model.losses.is_zero_one:
            raise OffRoute
        yield from by_discriminants(self.model, self.priors, self.laws)
        ends = [{end for part in own for end in _ends(part)} for own in sets]
        if meeting := [(j, k) for j, k in combinations(range(len(sets)), 2) if ends[j] & ends[k]]:
            yield step("The prediction changes where the two greatest are equal, at zeros of these differences.")
            yield Table(["pair", "difference"], [self._compared(*pair) for pair in meeting])
        yield self._actions_on("So $g^*$" if meeting else "Comparing them shows that $g^*$", sets, names)

    def _compared(self, first: int, second: int) -> list[object]:
        """The difference of two discriminants, in a form that shows its zeros."""
        a, v, k = self._difference(first, second)
        level, names = logarithm(self.priors[first] / self.priors[second]), self.model.label_names
        if a is S.Zero:
            difference: object = falling(k * self.x - _tidy_if_a_number(k * v + level), self.x)
        else:
            difference = joined(" + ", [weighted([(a, (self.x - v) ** 2)]), _tidy_if_a_number(k - level)])
        return [maths("δ_({k}) − δ_({j})", j=names[first], k=names[second]), difference]

    def _actions_on(
        self, subject: str, sets: list[list[Interval]], names: Mapping[Symbol, Expr], working: Maths | None = None
    ) -> Block:
        """The sentence that says where each action is taken, and what its letters stand for, perhaps with `working`."""
        actions, values = self.model.action_names, dict[str, object](x=self.x, name=LOG_RATIO)
        taken = [action for action in range(len(sets)) if sets[action]]
        clauses = []
        for action in taken[-1:] if self.model.cut else taken:
            verb = "rejects" if actions[action] == REJECT else f"{verb_for(self.model)} ${{action{action}}}$"
            clauses.append(f"{verb} " + ("everywhere" if len(taken) == 1 else f"where ${{set{action}}}$"))
            values |= {f"action{action}": actions[action], f"set{action}": lying_in(self.x, sets[action])}
        if not names:
            return step(f"{subject} {listed(clauses)}.", **values)
        rows = (maths("{c} = {value}", c=c, value=working or Evaluated(value)) for c, value in names.items())
        numbers = {value: c for c, value in names.items() if value.is_number}
        ends = _ends(self.model.region(None, 1)) if numbers and self.model.cut else []
        # The engine's steps may follow, with the same points in its own form.
        lettered = numbers | {end: numbers[own] for end in ends if (own := self._written(end)) in numbers}
        defined = maths("{rows}", rows=joined(",  ", rows), lettered=lettered)
        return step(f"{subject} {listed(clauses)}, with", "{rows}.", rows=defined, **values)

    def decision_boundary(self, found: Region) -> Steps:
        sets, names = self._sets(None)
        points = dict.fromkeys(end for own in sets for part in own for end in _ends(part))
        if len(points) != len(_ends(found)):
            raise OffRoute
        yield from self.regions(None)
        noun = "is empty" if not points else "is the point {points}" if len(points) == 1 else "consists of {points}"
        yield step(
            f"The decision boundary {noun}.", points=sorted(points, key=lambda end: by_value(end.xreplace(names)))
        )

    def disagreement(self, rule: object, value: Expr) -> Steps:
        actions = self.model.actions()
        agreed = Or(*(And(*pair) for pair in zip(partition(actions, rule), actions.bayes_rule, strict=True)))
        found = self.written_set(actions.population.distribution.region(Not(agreed)))
        laws = zip(self.model.label_names, zip(self.means, self.deviations, strict=True), strict=True)
        chances = [normal_chance(random(self.x), intervals_of(found), law, label, {}) for label, law in laws]
        require_equal(Add(*(prior * own.value for prior, own in zip(self.priors, chances, strict=True))), value)
        yield from (*self.regions(None), *self.regions(rule))
        total = weighted(zip(self.priors, (chance.shown for chance in chances), strict=True))
        yield step(
            "The two rules disagree on ${found}$. Standardising in each class, and weighting by the priors, gives",
            "{mass}.",
            found=found,
            mass=equation(maths("P(g ≠ g^*)"), shown=total if value.has(erf, erfc) else value, value=value),
        )

    def chances(self, rule: object) -> Chances:
        sets, names = self._sets(rule)

        def of(action: int, label: int) -> Chance:
            law = self.means[label], self.deviations[label]
            chance = normal_chance(random(self.x), sets[action], law, self.model.label_names[label], names)
            plain = chance.shown.replace(Phi, lambda u: Phi(tidy(u.xreplace(names).doit()))) if names else chance.shown
            is_short = all(size(cut) <= _LONGEST_IN_A_SCORE for cut in names.values())
            return chance._replace(shown=plain) if is_short else chance

        return Chances((), "Standardising in each class gives", of)


class LinearOnTheLine(NormalLine, Discriminant):
    """Two classes with one variance and different means."""

    @cached_property
    def distance(self) -> Expr:
        gap = self.means[1] - self.means[0]
        return (gap if sign(gap) > 0 else -gap) / self.deviations[0]

    def _distance_is(self) -> Block:
        text = "Write ${D} = {distance}$ for the distance between the means, in standard deviations."
        return step(text, D=DISTANCE, distance=self.distance)

    def law_of_the_ratio(self) -> Steps:
        yield self._distance_is()
        yield step(
            "As a linear function of ${X}$, the log ratio is normal in each class, with variance ${D}²$, and with "
            "mean $−{D}²/2$ in class ${zero}$ and ${D}²/2$ in class ${one}$.",
            X=random(self.x), D=DISTANCE, zero=self.model.label_names[0], one=self.model.label_names[1],
        )  # fmt: skip

    def chances(self, rule: object) -> Chances:
        """In symbols, the scores of the cut are shortest in the level and the distance."""
        plain = super().chances(rule)
        if rule is not None or not self.model.cut or self.level is S.Zero or not symbols_of(self._candidates[0]):
            return plain
        by_ratio = self.chances_by_the_ratio([[build.interval(-oo, RATIO_LEVEL)], [build.interval(RATIO_LEVEL, oo)]])

        def of(action: int, label: int) -> Chance:
            return by_ratio.of(action, label)._replace(working=plain.of(action, label).working)

        return Chances([self._distance_is()], plain.lead, of)


def _root(variance: Expr) -> Expr:
    """A deviation is positive, although its symbol may not say so."""
    return variance.base if variance.is_Pow and variance.exp == 2 else sqrt(variance)


def _halfway(first: Expr, second: Expr) -> Expr:
    total = first + second
    return Mul(S.Half, total, evaluate=False) if total.is_Add and len(symbols_of(total)) > 1 else total / 2


def _tidy_if_a_number(value: Expr) -> Expr:
    return value if symbols_of(value) else tidy(value)


def _ends(found: Region) -> list[Expr]:
    parts = found.atoms(Interval, FiniteSet)
    return [*{end for part in parts for end in part.args if isinstance(end, Expr) and not is_infinite(end)}]


def _with_ends(found: Region, ends: Mapping[Expr, Expr]) -> Region:
    """SymPy's own replacement would compare the ends again."""
    if isinstance(found, Union):
        return build.like(found, [_with_ends(part, ends) for part in found.args])
    return build.like(found, [ends.get(end, end) for end in found.args]) if _ends(found) else found
