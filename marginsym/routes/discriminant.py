"""Two normal classes with one covariance. Their log ratio is linear, and so is itself normal in each class."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

from sympy import Add, Expr, Interval, S, Symbol, atanh, exp, log, oo, pi, sqrt

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.calculus import depends, size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, known_sign, sign
from marginsym.narration.likelihoods import DISTANCE, LOG_RATIO, RATIO_LEVEL, level_name, likelihood_test
from marginsym.probability.margin_law import LEVEL, MarginLaw
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.base import OffRoute, Steps, require_equal
from marginsym.routes.classes import Chance, Chances, equation
from marginsym.routes.normal import PHI, ShortNames, normal_chance, value_of
from marginsym.routes.ratio_margin import CDF, VALUE, PutIn, RatioMargin
from marginsym.steps import Approximately, Block, Letter, Maths, Role, joined, maths, step
from marginsym.steps.letters import Phi, level_letter
from marginsym.steps.phrases import added, weighted

BELL = Letter("φ", "standard normal density")
# In operations. A longer distance keeps its letter.
_LONGEST_DISTANCE = 3


class Discriminant(RatioMargin):
    """What the line and several features share: all that follows from the law of the log ratio. The means differ."""

    @property
    @abstractmethod
    def distance(self) -> Expr: ...

    @abstractmethod
    def log_ratio(self) -> Steps: ...

    @abstractmethod
    def law_of_the_ratio(self) -> Steps: ...

    @property
    def names(self) -> ShortNames:
        return {DISTANCE: self.distance, RATIO_LEVEL: self.level} if self.model.cut else {DISTANCE: self.distance}

    def test(self) -> Steps:
        if self.model.losses.cut is None:
            raise OffRoute
        yield from self.log_ratio()
        yield likelihood_test(self.priors, self.model.losses.cut, self.density)

    def _ratio_and_its_level(self) -> Steps:
        """The margin needs the Bayes rule only for the name of its level."""
        return self.log_ratio() if self.level is S.Zero and self.is_the_whole_ratio else self.test()

    def chances_by_the_ratio(self, bands: Sequence[Sequence[Interval]]) -> Chances:
        """For a rule that takes each action on some intervals of the log ratio."""

        def of(action: int, label: int) -> Chance:
            law = (2 * label - 1) * DISTANCE**2 / 2, DISTANCE
            return normal_chance(LOG_RATIO, bands[action], law, self.model.label_names[label], self.names)

        return Chances(tuple(self.law_of_the_ratio()), "Standardising it in each class gives", of)

    def tie_mass(self, mass: Expr) -> Steps:
        require_equal(S.Zero, mass)
        yield from (*self._margin(), *self.law_of_the_ratio())
        text = "A normal law has no atoms, so $P(M = 0) = P({name} = {L}) = 0$."
        yield step(text, name=self.ratio, L=level_name(self.level))

    def margin_gap(self, gap: Expr) -> Steps:
        require_equal(S.Zero, gap)
        yield from (*self._margin(), *self.law_of_the_ratio())
        text = "Every interval next to ${L}$ has positive probability under the law of ${name}$, so the gap is $0$."
        yield step(text, name=self.ratio, L=level_name(self.level))

    @property
    def strata(self) -> Sequence[tuple[Sequence[Expr], Expr]]:
        """For each value of any finite features: its probability in each class, and the log ratio less `ratio`."""
        return [((S.One, S.One), S.Zero)]

    @property
    def is_the_whole_ratio(self) -> bool:
        """Whether `log_ratio` is that of all the features, with none left to shift it."""
        return self.ratio == LOG_RATIO

    def _normal_parts(self, value: Expr) -> list[tuple[Expr, Expr]]:
        """The `ratio` has a mixture of normal laws. This is the weight of each, and its standard score of a value."""
        return [
            (tidy(prior * share), (value + offset) / DISTANCE + way * DISTANCE / 2)
            for shares, offset in self.strata
            for prior, share, way in zip(self.priors, shares, (1, -1), strict=True)
        ]

    def _cdf(self, value: Expr) -> Expr:
        """P(λ ≤ value), in the route's letters."""
        return Add(*(weight * Phi(score) for weight, score in self._normal_parts(value)))

    def _put_in(self, low: Expr | None, high: Expr | None) -> PutIn | None:
        if self.strata[1:] or not self.is_the_whole_ratio:
            return None
        distance = self.distance if size(self.distance) <= _LONGEST_DISTANCE else DISTANCE
        how = "in which we put ${D} = {distance}$" if distance != DISTANCE else "which we write out"

        def terms(end: Expr) -> list[tuple[Expr, Maths]]:
            scores = (added([end / distance, way * distance / 2]) for way in (1, -1))
            return [(p, maths("{Phi}({z})", Phi=PHI, z=z)) for p, z in zip(self.priors, scores, strict=True)]

        if high is not None and low == -high and self.priors[0] == self.priors[1]:
            how += ", using ${Phi}(−{v}) = 1 − {Phi}({v})$"
            formula = maths("{both} − 1", both=joined(" + ", (term for _, term in terms(high))))
        else:
            taken = [] if low is None else [(-prior, term) for prior, term in terms(low)]
            formula = weighted(taken, S.One) if high is None else weighted([*terms(high), *taken])
        return PutIn(formula, step(how, D=DISTANCE, distance=distance, Phi=PHI, v=VALUE))

    def _density(self, parts: Sequence[tuple[Expr, Expr]]) -> Maths:
        """That of the `ratio`, from its `_normal_parts` at a value."""
        return weighted((w / DISTANCE, maths("{phi}({score})", phi=BELL, score=score)) for w, score in parts)

    def _law_over_both_classes(self) -> Iterator[Block]:
        yield from (*self._margin(), *self.law_of_the_ratio())
        others = ", and each row of the table by its probability in the class," * bool(self.strata[1:])
        yield step(
            f"Weighting each class by its prior{others} gives the distribution function of ${{name}}$,",
            "{F}({v}) = P({name} ≤ {v}) = {law}.",
            F=CDF, v=VALUE, name=self.ratio, law=weighted((w, Phi(score)) for w, score in self._normal_parts(VALUE)),
        )  # fmt: skip

    def _mass_between(self, below: Expr, above: Expr) -> Expr:
        top = S.One if above is oo else self._cdf(self.level + above)
        return value_of(top - (S.Zero if below is oo else self._cdf(self.level - below)), self.names)

    def margin_law(self, t: Expr, law: MarginLaw) -> Steps:
        a, b = self.cut.at_zero, self.cut.at_one
        if not symbols_of(t):
            return self._at_a_level(t, law.at(t))
        t, order = level_letter(t), compare(a, b)
        least, most = (a, b) if order <= 0 else (b, a)
        below, above = self._reaches(LEVEL)
        own = [
            self._mass_between(below, above),
            *[self._mass_between(*((oo, above) if order < 0 else (below, oo)))] * abs(order),
            S.One,
        ]
        if len(own) != len(law.cases):
            raise OffRoute
        for formula, case, end in zip(own, law.cases, (least, most, most), strict=False):
            require_equal(formula, case.formula, partial(_in_positive_factors, end=end))
        return self._law_by_levels(t, order, least, most)

    def _at_a_level(self, t: Expr, value: Expr) -> Iterator[Block]:
        sides = compare(t, self.cut.at_zero) < 0, compare(t, self.cut.at_one) < 0
        if sign(t) <= 0 or not any(sides):
            raise OffRoute
        reaches = (own if is_finite else oo for own, is_finite in zip(self._reaches(t), sides, strict=True))
        require_equal(self._mass_between(*reaches), value)
        yield from self._law_over_both_classes()
        condition, mass, put_in = self._window(t, sides)
        yield step("Solving $M ≤ {t}$ gives", "{condition}.", t=t, condition=condition)
        result = equation(maths("P(M ≤ {t})", t=t), mass, shown=put_in.formula if put_in else mass, value=value)
        yield step("Therefore", "{result}.", result=result).that(Role.CONCLUDES)

    def small_margins(self, t: Symbol, small: SmallMargins) -> Steps:
        if len(small.terms) != 1 or small.terms[0].order != 1:
            raise OffRoute
        level = level_name(self.level)
        parts = self._normal_parts(level)
        # At the level, the two weighted densities are in the ratio of the costs.
        both = tidy(self.cut.slope / self.cut.at_one)
        heights = (both * weight * exp(-(score**2) / 2) / (sqrt(2 * pi) * DISTANCE) for weight, score in parts[::2])
        density = Add(*heights).xreplace(self.names)
        require_equal(2 * self._stretch * density, small.terms[0].coefficient)
        yield from self._law_over_both_classes()
        yield self._near_the_level(t)
        name = maths("{F}′({L})", F=CDF, L=level)
        yield step(
            "In terms of the standard normal density ${phi}$, its density there is",
            "{name} = {density}{size}.",
            name=name, phi=BELL, size=Approximately(density), density=self._density(parts),
        )  # fmt: skip
        yield self._length_times_density(t, small, name)


def _in_positive_factors(u: Expr, end: Expr) -> Expr:
    """With each logarithm in the level as a sum, over factors that are positive for levels between 0 and `end`."""

    def apart(ratio: Expr) -> Expr:
        constant, parts = factors(ratio)
        ways = [known_sign(part.xreplace({LEVEL: end / 2})) or 1 for part, _ in parts]
        terms = (power * log(way * part) for way, (part, power) in zip(ways, parts, strict=True))
        return Add(log(abs(constant)), *terms)

    calls = (call for call in u.atoms(log, atanh) if depends(call, LEVEL))
    return u.xreplace(
        {
            call: apart(*call.args) if isinstance(call, log) else apart((1 + call.args[0]) / (1 - call.args[0])) / 2
            for call in calls
        }
    )
