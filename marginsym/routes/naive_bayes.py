"""Binary features that are independent within each of two classes. Their log ratio is linear."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from sympy import Add, Expr, Mul, S, Symbol, Tuple, binomial
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.laws.data import LineLaw
from marginsym.narration.likelihoods import LOG_RATIO, level_name, likelihood_test, logarithm, with_logarithms_of
from marginsym.narration.table import NO_BOUNDARY
from marginsym.probability.distribution import Region
from marginsym.probability.space.joint import Source
from marginsym.routes.base import OffRoute, Steps, Structure, rule_name
from marginsym.routes.classes import Chance, Chances, ClassRoute, weighted
from marginsym.steps import Approximately, Block, Evaluated, Letter, Maths, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, spliced

# More points than this are not listed.
_MOST_POINTS = 16
_COUNT = Letter("K", "count of ones")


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


def any_feature(features: Sequence[Symbol]) -> tuple[object, Step]:
    """The j-th feature and, unless the user has numbered them, the words that define it."""
    stem = re.sub(r"_?1$", "", features[0].name)
    if [x.name.replace("_", "") for x in features] == [f"{stem}{j + 1}" for j in range(len(features))]:
        return Symbol(f"{stem}_j"), step("")
    return maths("x_j"), step("$x_j$ for the $j$-th feature, and ")


def linear_discriminant(terms: Sequence[tuple[Expr, object]], offset: Expr) -> Maths:
    """Each weight is a logarithm, and so stands after its feature."""
    parted = [(*w.as_coeff_Mul(), x) for w, x in terms if w is not S.Zero]
    line = weighted((factor, maths("{x} {w}", x=x, w=w)) for factor, w, x in parted)
    if offset.is_Mul and offset.could_extract_minus_sign():
        return maths("{line} − {b}", line=line, b=-offset)
    return line if offset is S.Zero else maths("{line} + {b}", line=line, b=offset)


class NaiveBayes(ClassRoute):
    def __init__(self, model: Structure, thetas: Sequence[Sequence[Expr]]) -> None:
        super().__init__(model)
        self.thetas, self.pairs = thetas, list(zip(*thetas, strict=True))
        # If the features are alike, all depends on the number of ones, which is binomial.
        self.are_alike = len(set(self.pairs)) == 1
        self.odds = [one * (1 - zero) / (zero * (1 - one)) for zero, one in self.pairs]
        self.offset = logarithm(Mul(*((1 - one) / (1 - zero) for zero, one in self.pairs)))

    @cached_property
    def _ones(self) -> list[Tuple]:
        """The points at which the Bayes rule predicts 1, as the engine found them."""
        return sorted(self.model.region(None, 1).args, key=tuple)

    def likelihood_ratio(self) -> Steps:
        yield step("By independence, the probability of a point in a class is the product of those of its features.")

    def log_ratio(self) -> Iterator[Block]:
        x, naming = any_feature(features := self.model.features)
        yield spliced(
            "Write {naming}$θ_(kj) = P({x} = 1 | Y = k)$. By independence, class $k$ has the mass function "
            "$f_k = ∏_j θ_(kj)^({x})(1 − θ_(kj))^(1 − {x})$. So the log ratio is linear in the features:",
            "{name} = ln(f_⊕/f_⊖) = Σ_j w_j {x} + b,",
            name=LOG_RATIO, x=x, naming=naming,
        )  # fmt: skip
        yield step(
            "with", "w_j = ln((θ_(⊕j)(1 − θ_(⊖j)))/(θ_(⊖j)(1 − θ_(⊕j)))),  b = Σ_j ln((1 − θ_(⊕j))/(1 − θ_(⊖j))).",
        )  # fmt: skip
        if self.are_alike:
            terms: list[tuple[Expr, object]] = [(logarithm(self.odds[0]), _COUNT)]
            yield step("All the weights are equal, so only the number ${K}$ of ones matters.", K=_COUNT)
        else:
            terms = [(logarithm(odds), x) for odds, x in zip(self.odds, features, strict=True) if odds != 1]
        line = linear_discriminant(terms, with_logarithms_of(self.offset, [weight for weight, _ in terms]))
        yield step("With the given probabilities,", "{name} = {line}.", name=LOG_RATIO, line=line)

    def regions(self, rule: object) -> Steps:
        assert self.model.losses.cut is not None
        if rule is not None:
            yield step("The rule $g$ predicts $⊕$ on ${found}$.", found=self.model.region(rule, 1))
            return
        yield from self.log_ratio()
        yield likelihood_test(self.priors, self.model.losses.cut)
        if len(self._ones) in (0, 2 ** len(self.pairs)):
            yield step(f"This holds at {'every' if self._ones else 'no'} point.")
        elif self.are_alike:
            is_rising = compare(self.odds[0], S.One) > 0
            bound = tidy((self.level - self.offset) / logarithm(self.odds[0]))
            whole, relation = self._counts(1)[0 if is_rising else -1], "≥" if is_rising else "≤"
            rounded = f", that is, ${{K}} {relation} {{whole}}$" * (bound != whole)
            text = f"Solved for ${{K}}$, this is ${{K}} {relation} {{bound}}${rounded}."
            text = f"For whole ${{K}}$, this means ${{K}} {relation} {{whole}}$." if bound.free_symbols else text
            yield step(text, K=_COUNT, bound=Evaluated(bound), whole=whole)
        elif 2 ** len(self.pairs) <= _MOST_POINTS:
            yield from self._trials()
        elif len(self._ones) <= _MOST_POINTS:
            yield step("It holds on", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))
        else:
            yield step(
                "This holds at ${count}$ of the ${all}$ points.", count=len(self._ones), all=2 ** len(self.pairs)
            )

    def _trials(self) -> Iterator[Block]:
        """The log ratio and the decision at each point."""
        rows = []
        for own in product((0, 1), repeat=len(self.pairs)):
            ratio = Mul(
                *(one / zero if x else (1 - one) / (1 - zero) for x, (zero, one) in zip(own, self.pairs, strict=True))
            )
            action = self.model.action_names[Tuple(*own) in self._ones]
            rows.append([Tuple(*own), Evaluated(logarithm(ratio)), action])
        level = maths("{L}{size}", L=level_name(self.level), size=Approximately(self.level))
        yield step("The table compares ${name}$ with ${level}$ at each point.", name=LOG_RATIO, level=level)
        yield Table(["point", LOG_RATIO, "$g^*$"], rows)
        yield step("So", "{{g^* = ⊕}} = {found}.", found=self.model.region(None, 1))

    def decision_boundary(self, found: Region) -> Steps:
        return [NO_BOUNDARY]

    def _counts(self, action: int) -> list[int]:
        ones = {int(sum(own)) for own in self._ones}
        return [count for count in range(len(self.pairs) + 1) if (count in ones) == action]

    def chances(self, rule: object) -> Chances:
        if rule is None:
            return self._by_counts() if self.are_alike else self._by_points(None)
        if not isinstance(rule, Boolean) or isinstance(rule, Expr) or 2 ** len(self.pairs) > _MOST_POINTS:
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
                f"P({relation} | Y = {{k}})", K=_COUNT, low=counts[0], high=counts[-1], k=self.model.label_names[label]
            )
            return Chance((event, joined(" + ", terms)), value, value)

        return Chances((), "In each class the number of ones is binomial, so", of)

    def _by_points(self, rule: object) -> Chances:
        """By the smaller of the two sets, whose complement has the rest."""
        every = [Tuple(*own) for own in product((0, 1), repeat=len(self.pairs))]
        ones = set(self.model.region(rule, 1).args)
        listed = int(2 * len(ones) <= len(every))
        points = [own for own in every if (own in ones) == listed]

        def factors(own: Tuple, label: int) -> list[tuple[Expr, int]]:
            return [(theta if x else 1 - theta, 1) for theta, x in zip(self.thetas[label], own, strict=True)]

        def mass(own: Tuple, label: int) -> Expr:
            return Mul(*(factor for factor, _ in factors(own, label)))

        def of(action: int, label: int) -> Chance:
            total = tidy(Add(*(mass(own, label) for own in points)))
            value = total if action == listed else tidy(1 - total)
            if not 0 < len(points) <= _MOST_POINTS:
                return Chance((), value, value)
            working = joined(" + ", [mass(own, label) for own in points]) if points[1:] else total
            return Chance((working if action == listed else maths("1 − {total}", total=working),), value, value)

        if not 0 < len(points) <= _MOST_POINTS:
            return Chances((), "Adding up the masses of each class on the points gives", of)
        rows = [[own, *(chain(_product(factors(own, k)), mass(own, k)) for k in (0, 1))] for own in points]
        caption = step(
            "The points at which ${g}$ predicts ${a}$ have these masses"
            + ("." if rule is None else " $f_k$ in class $k$, which are products by independence."),
            g=rule_name(rule),
            a=self.model.action_names[listed],
        )
        return Chances((caption, Table(["point", "$f_⊖$", "$f_⊕$"], rows)), "Adding them up gives", of)


def _product(powers: Sequence[tuple[Expr, int]]) -> object:
    """The factors as they stand, without those that are 1."""
    kept = [
        base if power == 1 else maths("{base}^{power}", base=base, power=power)
        for base, power in powers
        if power and base != 1
    ]
    return joined("·", kept or [1])
