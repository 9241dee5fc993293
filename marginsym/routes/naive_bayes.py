"""Binary features that are independent within each of two classes. Their log ratio is linear."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from math import comb

from sympy import Add, Expr, Mul, S, Symbol, Tuple, binomial
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.laws.data import LineLaw
from marginsym.narration.likelihoods import (
    LOG_RATIO,
    level_name,
    likelihood_test,
    linear_discriminant,
    logarithm,
    with_logarithms_of,
)
from marginsym.narration.table import COUNT_OF_ONES, NO_BOUNDARY
from marginsym.probability.distribution import Region
from marginsym.probability.space.joint import Source
from marginsym.routes.base import OffRoute, Steps, Structure, rule_name
from marginsym.routes.classes import Chance, Chances, ClassRoute
from marginsym.routes.finite import PRODUCT
from marginsym.steps import Approximately, Block, Evaluated, Maths, Role, Step, Table, joined, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import chain, spliced

# More points than this are not listed.
_MOST_POINTS = 16


def chances_of_one(source: Source) -> list[Expr] | None:
    """For each feature, its probability of being 1, if each takes just the values 0 and 1."""
    found = []
    for law in source.blocks:
        if not isinstance(law, LineLaw) or law.spreads or law.lattices or law.categories:
            return None
        masses = {atom.point: atom.mass for atom in law.atoms}
        if masses.keys() != {0, 1} or not all(map(sign, masses.values())):
            return None
        found.append(masses[S.One])
    return found


def _any_feature(features: Sequence[Symbol]) -> tuple[object, Step]:
    """The j-th feature and, unless the user has numbered them, the words that define it."""
    stem = re.sub(r"_?1$", "", features[0].name)
    if [x.name.replace("_", "") for x in features] == [f"{stem}{j + 1}" for j in range(len(features))]:
        return Symbol(f"{stem}_j"), step("")
    return maths("x_j"), step("$x_j$ for the $j$-th feature, and ")


class NaiveBayes(ClassRoute):
    def __init__(self, model: Structure, thetas: Sequence[Sequence[Expr]]) -> None:
        super().__init__(model)
        self.thetas, self.pairs = thetas, list(zip(*thetas, strict=True))
        # If the features are alike, all depends on the number of ones, which is binomial.
        self.are_alike = len(set(self.pairs)) == 1
        self.odds = [one * (1 - zero) / (zero * (1 - one)) for zero, one in self.pairs]
        zeros = [(1 - one) / (1 - zero) for zero, one in self.pairs]
        self.offset = len(zeros) * logarithm(zeros[0]) if self.are_alike else logarithm(Mul(*zeros))

    @cached_property
    def _ones(self) -> list[Tuple]:
        """The points at which the Bayes rule predicts 1, as the engine found them."""
        return sorted(self.model.region(None, 1).args, key=tuple)

    @property
    def _common_weight(self) -> Expr:
        """Of features that are alike. In mirrored classes it has the logarithm of the offset."""
        zero, one = self.pairs[0]
        return 2 * logarithm(one / zero) if zero + one == 1 else logarithm(self.odds[0])

    def likelihood_ratio(self) -> Steps:
        yield PRODUCT

    def log_ratio(self) -> Iterator[Block]:
        x, naming = _any_feature(features := self.model.features)
        # A label that is a word would run into the index of the feature.
        comma = "," * any(len(str(label)) > 1 for label in self.model.losses.labels)
        own, zero, one = (f"θ_({label}{comma}j)" for label in "k⊖⊕")
        yield spliced(
            f"Write {{naming}}${own} = P({{x}} = 1 | Y = k)$. By independence, class $k$ has the mass function "
            f"$f_k = ∏_j {own}^({{x}})(1 − {own})^(1 − {{x}})$. So the log ratio is linear in the features:",
            "{name} = ln(f_⊕/f_⊖) = Σ_j w_j {x} + b,",
            name=LOG_RATIO, x=x, naming=naming,
        )  # fmt: skip
        yield step("with", f"w_j = ln(({one}(1 − {zero}))/({zero}(1 − {one}))),  b = Σ_j ln((1 − {one})/(1 − {zero})).")
        if self.are_alike:
            terms: list[tuple[Expr, object]] = [(self._common_weight, COUNT_OF_ONES)]
            yield step("All the weights are equal, so only the number ${K}$ of ones matters.", K=COUNT_OF_ONES)
        else:
            terms = [(logarithm(odds), x) for odds, x in zip(self.odds, features, strict=True) if odds != 1]
            if idle := [x for odds, x in zip(self.odds, features, strict=True) if odds == 1]:
                yield step("A feature with the same law in both classes has the weight $0$: here {idle}.", idle=idle)
        line = linear_discriminant(terms, with_logarithms_of(self.offset, [weight for weight, _ in terms]))
        yield step("With the given probabilities,", "{name} = {line}.", name=LOG_RATIO, line=line)

    def regions(self, rule: object) -> Steps:
        return self._regions(rule, lists_points=True)

    def _regions_before_chances(self, rule: object) -> Steps:
        """The table of the probabilities lists the points."""
        return self._regions(rule, lists_points=False)

    def _regions(self, rule: object, lists_points: bool) -> Steps:
        assert self.model.losses.cut is not None
        if rule is not None:
            is_a_condition = isinstance(rule, Boolean) and not isinstance(rule, Expr)
            text = "The rule $g$ predicts $⊕$ " + ("where ${found}$." if is_a_condition else "on ${found}$.")
            yield step(text, found=rule if is_a_condition else self.model.region(rule, 1))
            return
        yield from self.log_ratio()
        yield likelihood_test(self.priors, self.model.losses.cut)
        if len(self._ones) in (0, 2 ** len(self.pairs)):
            yield step(f"This holds at {'every' if self._ones else 'no'} point.")
        elif self.are_alike:
            is_rising = compare(self.odds[0], S.One) > 0
            bound = tidy((self.level - self.offset) / self._common_weight)
            whole, relation = self._counts(1)[0 if is_rising else -1], "≥" if is_rising else "≤"
            rounded = f", that is, ${{K}} {relation} {{whole}}$" * (bound != whole)
            text = f"Solved for ${{K}}$, this is ${{K}} {relation} {{bound}}${rounded}."
            text = f"For whole ${{K}}$, this means ${{K}} {relation} {{whole}}$." if bound.free_symbols else text
            yield step(text, K=COUNT_OF_ONES, bound=Evaluated(bound), whole=whole)
        elif (needed := self._votes_needed()) is not None:
            yield from self._by_votes(needed)
            if lists_points and len(self._ones) <= _MOST_POINTS:
                yield step("That is,", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))
        elif 2 ** len(self._weighted) <= _MOST_POINTS:
            yield from self._nearest() if self._weighted[2:] and self._is_in_numbers else self._trials()
            yield from self._outcome(lists_points)
        elif len(self._ones) <= _MOST_POINTS:
            yield step("It holds on", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))
        else:
            yield step(
                "This holds at ${count}$ of the ${all}$ points.", count=len(self._ones), all=2 ** len(self.pairs)
            )

    def _named(self, places: Sequence[int]) -> object:
        """The features at these places, as the heading of a column of their values."""
        return _as_a_point([self.model.features[j] for j in places])

    def _deciding(self, rule: object) -> tuple[list[int], set[tuple[int, ...]]]:
        """The places of the features on which a rule depends, and their values at which it predicts 1."""
        ones = {tuple(map(int, own)) for own in self.model.region(rule, 1).args}
        every = range(len(self.pairs))
        places = [j for j in every if any((*own[:j], 1 - own[j], *own[j + 1 :]) not in ones for own in ones)]
        return places, {tuple(own[j] for j in places) for own in ones}

    @property
    def _weighted(self) -> list[int]:
        """The places of the features whose weight is not 0."""
        return [j for j, odds in enumerate(self.odds) if odds != 1]

    @property
    def _is_in_numbers(self) -> bool:
        """Only then can the weights be put in order without asking for a sign."""
        return all(theta.is_Rational for pair in self.pairs for theta in pair)

    @cached_property
    def _taken(self) -> set[tuple[int, ...]]:
        """The values of the weighted features at which the Bayes rule predicts 1."""
        used = self._weighted
        return {tuple(int(point[j]) for j in used) for point in self._ones}

    def _ratio(self, own: Sequence[int]) -> Expr:
        """The likelihood ratio at some values of the weighted features."""
        zero, one = (Mul(*self._factors(self._weighted, own, label)) for label in (0, 1))
        return one / zero

    def _against_the_level(self, own: tuple[int, ...]) -> Maths:
        return maths(
            "{value} " + ("≥" if own in self._taken else "<") + " {L}",
            value=Evaluated(logarithm(self._ratio(own))),
            L=level_name(self.level),
        )

    def _level_in_digits(self) -> Maths:
        return maths("{L}{size}", L=level_name(self.level), size=Approximately(self.level))

    @property
    def _votes(self) -> list[int]:
        """The value at which each weighted feature raises the log ratio."""
        return [int(bool(self.odds[j] > 1)) for j in self._weighted]

    def _votes_needed(self) -> int | None:
        """The k for which the Bayes rule predicts 1 just where at least k features speak for it, if there is one."""
        if not (self._is_in_numbers and self._weighted[1:]):
            return None
        votes = self._votes
        least = min(sum(a == b for a, b in zip(own, votes, strict=True)) for own in self._taken)
        enough = sum(comb(len(votes), count) for count in range(least, len(votes) + 1))
        return least if len(self._taken) == enough else None

    def _by_votes(self, needed: int) -> Iterator[Block]:
        """The largest weights fall short with one vote fewer, and the smallest suffice."""
        used, votes = self._weighted, self._votes
        order = sorted(range(len(used)), key=lambda i: max(self.odds[used[i]], 1 / self.odds[used[i]]))
        short, enough = (
            tuple(vote if i in cast else 1 - vote for i, vote in enumerate(votes))
            for cast in (order[len(used) - needed + 1 :], order[:needed])
        )
        events = [maths("{x} = {v}", x=self.model.features[j], v=v) for j, v in zip(used, votes, strict=True)]
        fewer = "none of them, ${name}$ is" if needed == 1 else "at most ${fewer}$ of them, ${name}$ is at most"
        target = ", and the level to reach is ${level}$" * (self.level is not S.Zero)
        more = "all of them, it is" if needed == len(used) else "at least ${needed}$, it is at least"
        yield step(
            f"Each of the conditions {{events}} raises ${{name}}$ by the size of its weight{target}. "
            f"With {fewer} ${{short}}$, its value at ${{x}} = {{a}}$. "
            f"With {more} ${{enough}}$, its value at ${{b}}$.",
            events=events, name=LOG_RATIO, level=self._level_in_digits(), fewer=needed - 1, needed=needed,
            short=self._against_the_level(short), enough=self._against_the_level(enough),
            x=self._named(used), a=_as_a_point(short), b=_as_a_point(enough),
        )  # fmt: skip
        share = "all" if needed == len(used) else "at least ${needed}$"
        is_one = needed == 1
        if len(set(votes)) == 1 and len(used) == len(self.pairs):
            where = f"{share} of the features {'is' if is_one else 'are'} ${{vote}}$"
        else:
            where = f"{share} of these conditions {'holds' if is_one else 'hold'}"
        yield step(f"So $g^*$ predicts $⊕$ exactly where {where}.", needed=needed, vote=votes[0]).that(Role.CONCLUDES)

    def _nearest(self) -> Iterator[Block]:
        """The two points between which the level falls, where a table of all would be long."""
        every = sorted(product((0, 1), repeat=len(self._weighted)), key=self._ratio)
        short, enough = every[-len(self._taken) - 1], every[-len(self._taken)]
        yield step(
            "We work out ${name}$ at each point. The values nearest to ${level}$ are ${short}$ at ${x} = {a}$, and "
            "${enough}$ at ${b}$.",
            name=LOG_RATIO, level=self._level_in_digits(), x=self._named(self._weighted),
            short=self._against_the_level(short), enough=self._against_the_level(enough),
            a=_as_a_point(short), b=_as_a_point(enough),
        )  # fmt: skip

    def _trials(self) -> Iterator[Block]:
        """The log ratio and the decision at each value of the features that have a weight."""
        used, level = self._weighted, self._level_in_digits()
        rows = [
            [_as_a_point(own), Evaluated(logarithm(self._ratio(own))), self.model.action_names[own in self._taken]]
            for own in product((0, 1), repeat=len(used))
        ]
        yield step("The table compares ${name}$ with ${level}$ at each point.", name=LOG_RATIO, level=level)
        yield Table([self._named(used), LOG_RATIO, "$g^*$"], rows)

    def _outcome(self, lists_points: bool) -> Iterator[Block]:
        places, ones = self._deciding(None)
        if len(places) == len(self.pairs):
            if lists_points:
                yield step("Trying all the points gives", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))
            return
        where = joined(' " or " ', (maths("{x} = {v}", x=self._named(places), v=_as_a_point(v)) for v in sorted(ones)))
        text = "So the decision rests on {names} alone, and $g^*$ predicts $⊕$ where ${where}$."
        yield step(text, names=[self.model.features[j] for j in places], where=where).that(Role.CONCLUDES)

    def _factors(self, places: Sequence[int], values: Sequence[int], label: int) -> list[Expr]:
        """The probability in a class that each of some features has its value."""
        return [self.thetas[label][j] if x else 1 - self.thetas[label][j] for j, x in zip(places, values, strict=True)]

    def excess_risk(self, rule: object, value: Expr) -> Steps:
        if self.model.region(rule, 1) != self.model.region(None, 1):
            return super().excess_risk(rule, value)
        same = step(
            "That is the Bayes rule's decision at every point, so the two risks $R$ agree: $R(g) − R(g^*) = 0$."
        )
        return *self.regions(None), *self.regions(rule), same.that(Role.CONCLUDES)

    def decision_boundary(self, found: Region) -> Steps:
        return [NO_BOUNDARY]

    def _counts(self, action: int) -> list[int]:
        ones = {int(sum(own)) for own in self._ones}
        return [count for count in range(len(self.pairs) + 1) if (count in ones) == action]

    def chances(self, rule: object) -> Chances:
        if rule is None:
            return self._by_counts() if self.are_alike else self._by_points(None)
        if not isinstance(rule, Boolean) or isinstance(rule, Expr) or 2 ** len(self._deciding(rule)[0]) > _MOST_POINTS:
            raise OffRoute
        return self._by_points(rule)

    def _by_counts(self) -> Chances:
        n = len(self.pairs)

        def of(action: int, label: int) -> Chance:
            counts, theta = self._counts(action), self.thetas[label][0]
            value = tidy(Add(*(binomial(n, k) * theta**k * (1 - theta) ** (n - k) for k in counts)))
            if len(counts) in (0, n + 1):
                return Chance((), value, value)
            terms = (_product([(binomial(n, k), 1), (theta, k), (1 - theta, n - k)]) for k in counts)
            relation = "{K} = {low}" if len(counts) == 1 else "{K} ≤ {high}" if counts[0] == 0 else "{K} ≥ {low}"
            event = maths(
                f"P({relation} | Y = {{k}})",
                K=COUNT_OF_ONES,
                low=counts[0],
                high=counts[-1],
                k=self.model.label_names[label],
            )
            return Chance((event, joined(" + ", terms)), value, value)

        return Chances((), "In each class the number of ones is binomial, so", of)

    def _by_points(self, rule: object) -> Chances:
        """By the smaller of the two sets, whose complement has the rest. Features that do not decide drop out."""
        places, ones = self._deciding(rule)
        every = list(product((0, 1), repeat=len(places)))
        listed = int(2 * len(ones) <= len(every))
        points = [own for own in every if (own in ones) == listed]

        def mass(own: Sequence[int], label: int) -> Expr:
            return Mul(*self._factors(places, own, label))

        def of(action: int, label: int) -> Chance:
            total = tidy(Add(*(mass(own, label) for own in points)))
            value = total if action == listed else tidy(1 - total)
            if not 0 < len(points) <= _MOST_POINTS:
                return Chance((), value, value)
            if len(places) == 1:
                x = in_random_variables(self.model.features[places[0]], self.model.features)
                event = maths("{x} = {v}", x=x, v=points[0][0] if action == listed else 1 - points[0][0])
                return Chance([maths("P({e} | Y = {k})", e=event, k=self.model.label_names[label])], value, value)
            working = joined(" + ", [mass(own, label) for own in points]) if points[1:] else total
            return Chance((working if action == listed else maths("1 − {total}", total=working),), value, value)

        if not 0 < len(points) <= _MOST_POINTS:
            return Chances((), "Adding up the masses of each class on the points gives", of)
        if len(places) == 1:
            return Chances((), "The law of that feature gives", of)
        rows = [
            [_as_a_point(own), *(chain(joined("·", self._factors(places, own, k)), mass(own, k)) for k in (0, 1))]
            for own in points
        ]
        caption = step(
            "By independence, the values at which ${g}$ predicts ${a}$ have these probabilities.",
            g=rule_name(rule),
            a=self.model.action_names[listed],
        )
        heads = [self._named(places), "in class $⊖$", "in class $⊕$"]
        if rule is None and places == self._weighted and places[2:] and self._is_in_numbers:
            # No table has given the log ratio at these points.
            heads.insert(1, LOG_RATIO)
            for row, own in zip(rows, points, strict=True):
                row.insert(1, Evaluated(logarithm(self._ratio(own))))
        table = Table(heads, rows)
        return Chances((caption, table), "Adding them up gives" if points[1:] else "So", of)


def _as_a_point(values: Sequence[object]) -> object:
    return Tuple(*values) if len(values) > 1 else values[0]


def _product(powers: Sequence[tuple[Expr, int]]) -> object:
    """The factors as they stand, without those that are 1."""
    kept = [
        base if power == 1 else maths("{base}^{power}", base=base, power=power)
        for base, power in powers
        if power and base != 1
    ]
    return joined("·", kept or [1])
