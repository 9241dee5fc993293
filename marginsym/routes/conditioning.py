"""Finite features beside continuous ones, all independent within each of two classes.

Each value of the finite features shifts the level at which the log ratio of the others is cut.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from sympy import Add, Expr, Integral, Interval, Mul, S, Tuple, oo, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.decision.contact import Contact
from marginsym.exact.calculus import involves, size
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.geometry.space.strata import Strata, Stratum
from marginsym.laws.data import LineLaw
from marginsym.narration.likelihoods import DENSITY, DISTANCE, LOG_RATIO, RATIO_LEVEL, logarithm
from marginsym.narration.normal import describe_normal_classes, normal_classes
from marginsym.narration.space import eta_meaning, without_ties
from marginsym.probability.distribution import Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.joint import domains, features_of
from marginsym.probability.space.regions.domains import Domain
from marginsym.probability.space.sets import lifted
from marginsym.routes.base import OffRoute, Steps, Structure, require_equal
from marginsym.routes.classes import Chance, Chances, ClassRoute, equation
from marginsym.routes.densities import log_ratio, ratio_steps
from marginsym.routes.discriminant import Discriminant
from marginsym.routes.linear_space import LinearInSpace
from marginsym.routes.normal import (
    ShortNames,
    complement,
    intervals_of,
    intervals_where,
    lying_in,
    normal_chance,
    value_of,
)
from marginsym.routes.normal_line import LinearOnTheLine, NormalLine
from marginsym.steps import Evaluated, Letter, Table, joined, maths, step
from marginsym.steps.letters import Phi, random
from marginsym.steps.phrases import added, times, weighted

# With more values, the sums over them run on for lines.
MOST_VALUES = 6
_MOST_PAIRED = 3
# In operations. If one cut is longer, all get a letter.
_LONGEST_UNNAMED = 1
_SHIFT, _LEAD = Letter("s", "log ratio of the finite feature"), Letter("d", "difference of two log ratios")


class Conditioning(ClassRoute):
    """`_normal` is the route of the continuous features alone, if they are normal."""

    def __init__(self, model: Structure, strata: Strata) -> None:
        super().__init__(model)
        self.whole, self.parts, self.finite = strata, strata.strata, list(strata.strata[0].values)
        sources = [
            replace(part, blocks=tuple(block for block in part.blocks if features_of(block)[0] not in self.finite))
            for part in model.sources
        ]
        self.continuous = replace(model, features=tuple(strata.others), sources=sources)

    def _share(self, stratum: Stratum, label: int) -> Expr:
        """The probability of its values in a class."""
        laws = {law.feature: law for law in self.model.sources[label].blocks if isinstance(law, LineLaw)}
        masses = (
            Add(*(atom.mass for atom in laws[z].atoms if atom.point == value)) for z, value in stratum.values.items()
        )
        return Mul(*masses)

    @cached_property
    def _normal(self) -> NormalLine | LinearInSpace | None:
        rest = self.continuous
        laws = normal_classes(rest.sources, rest.features)
        if laws is None or laws[0] == laws[1]:
            return None
        if len(rest.features) == 1:
            return (LinearOnTheLine if laws[0].covariance == laws[1].covariance else NormalLine)(rest, laws)
        return LinearInSpace(rest, laws) if laws[0].covariance == laws[1].covariance else None

    def _ratio(self, stratum: Stratum) -> Expr:
        """The least ratio of the continuous features' densities at which the Bayes rule predicts 1."""
        costs, (zero, one) = self.model.losses.cut, (self.priors[k] * self._share(stratum, k) for k in (0, 1))
        assert costs is not None
        if not (sign(zero) and sign(one)):
            raise OffRoute
        return tidy(costs.at_zero * zero / (costs.at_one * one))

    def _condition(self, rule: object) -> Boolean:
        if not isinstance(rule, Boolean) or isinstance(rule, Expr) or len(self.continuous.features) > 1:
            raise OffRoute
        return rule

    def posteriors(self) -> Steps:
        raise OffRoute

    def likelihood_ratio(self) -> Steps:
        yield from self._of_the_continuous()
        names, z = self.model.label_names, self._finite_name
        shares = [maths("P({z} | Y = {k})", z=z, k=label) for label in names]
        yield step(
            "By independence, the likelihood ratio of all the features is ${f}_⊕/{f}_⊖$ times $({one})/({zero})$.",
            f=self._letter, zero=shares[0], one=shares[1],
        )  # fmt: skip

    @property
    def _finite_name(self) -> object:
        return self.finite[0] if len(self.finite) == 1 else Tuple(*self.finite)

    @property
    def _letter(self) -> Letter:
        """That of the class densities of the continuous features."""
        return DENSITY if self._normal is None else self._normal.density

    @cached_property
    def _densities(self) -> list[Domain]:
        return [own for part in self.continuous.sources for own in domains(part.blocks)]

    def _of_the_continuous(self) -> Steps:
        """Their class densities, and the log ratio of those where it is the simpler."""
        rest = self.continuous
        if self._normal is None and (len(rest.features) > 1 or len(self._densities) != 2):
            raise OffRoute
        yield step("We first take {x} alone.", x=list(rest.features))
        if isinstance(self._normal, LinearInSpace):
            yield from describe_normal_classes(self._normal.laws, rest.label_names)
        yield from ratio_steps(self._densities, rest, DENSITY) if self._normal is None else self._normal.log_ratio()

    def _set(self, stratum: Stratum) -> Region:
        return stratum.geometry.bayes_region().result

    def regions(self, rule: object) -> Steps:
        costs = self.model.losses.cut
        if rule is not None:
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=self.whole.shown(self._condition(rule)))
            return
        if costs is None:
            raise OffRoute
        yield from self._of_the_continuous()
        has_a_logarithm = self._normal is not None or log_ratio(self._densities) is not None
        z, density = self._finite_name, self._letter
        shares = [maths("P({z} | Y = {k})", z=z, k=label) for label in self.model.label_names]
        is_even = self.priors[0] == self.priors[1]
        zero, one = (
            times(cost, share if is_even else times(prior, share))
            for cost, prior, share in zip((costs.at_zero, costs.at_one), self.priors, shares, strict=True)
        )
        name = LOG_RATIO if has_a_logarithm else maths("{f}_⊕/{f}_⊖", f=density)
        level = maths("({zero})/({one})", zero=zero, one=one)
        yield step(
            "By independence, the likelihood of class $k$ is its density ${f}_k$ times $P({z} | Y = k)$, the "
            "probability of the observed ${z}$ in it. So the Bayes rule $g^*$ predicts $⊕$ where "
            "${one}{f}_⊕ ≥ {zero}{f}_⊖$, that is, where",
            "{name} ≥ {L}({listed}) = {level}.",
            f=density, z=z, zero=zero, one=one, name=name, L=RATIO_LEVEL, listed=self.finite,
            level=maths("ln({level})", level=level) if has_a_logarithm else level,
        )  # fmt: skip
        yield step("The table solves this for each value of ${z}$.", z=z)
        rows = [
            [
                *self.whole.names(stratum),
                *(self._share(stratum, label) for label in (0, 1)),
                logarithm(self._ratio(stratum)) if has_a_logarithm else self._ratio(stratum),
                self._where(stratum),
            ]
            for stratum in self.parts
        ]
        yield Table([*self.finite, *shares, maths("{L}({z})", L=RATIO_LEVEL, z=self.finite), "$g^* = ⊕$ where"], rows)
        if self._cuts:
            cuts = (maths("{c} = {value}", c=c, value=Evaluated(value)) for value, c in self._cuts.items())
            defined = maths("{cuts}", cuts=joined(",  ", cuts), lettered=self._cuts)
            yield step("The cuts are" if len(self._cuts) > 1 else "The cut is", "{cuts}.", cuts=defined)

    @cached_property
    def _cuts(self) -> dict[Expr, Letter]:
        """A letter for each point at which the Bayes rule cuts a normal feature. Of c and −c, one has a letter."""
        if not isinstance(self._normal, NormalLine):
            return {}
        found = [
            [end for part in intervals_of(self._set(own)) for end in (part.start, part.end) if not is_infinite(end)]
            for own in self.parts
        ]
        found = [own[1:] if len(own) == 2 and own[0] == -own[1] else own for own in found]
        ends = [*dict.fromkeys(end for own in found for end in own)]
        if all(size(end) <= _LONGEST_UNNAMED or end.is_Rational for end in ends):
            return {}
        # Where it can, a cut has its value of the finite feature for an index.
        values = [
            value for part, own in zip(self.parts, found, strict=True) for _ in own for value in part.values.values()
        ]
        is_indexed = len(ends) == len({*values}) == len(values) and all(own in range(10) for own in values)
        indices = values if is_indexed and len(self.finite) == 1 else range(1, len(ends) + 1)
        return {end: Letter(f"c_{index}", "cut") for end, index in zip(ends, indices, strict=True)}

    def _intervals(self, stratum: Stratum) -> list[Interval]:
        """Those on which the Bayes rule predicts 1, between the letters of its cuts."""
        letters = {-end: -c for end, c in self._cuts.items()} | self._cuts
        parts = intervals_of(self._set(stratum))
        return [build.like(part, [letters.get(end, end) for end in part.args]) for part in parts]

    def _where(self, stratum: Stratum) -> object:
        found = self._set(stratum)
        if len(self.continuous.features) > 1:
            return found.condition
        parts = self._intervals(stratum)
        return lying_in(self.continuous.features[0], parts) if parts else "nowhere"

    def decision_boundary(self, found: Region) -> Steps:
        yield from self.regions(None)
        yield step(
            "The decision boundary consists of the points at which the decision changes:",
            "B = {found}.",
            found=self.whole.shown(found),
        )

    def threshold_set(self, found: Region) -> Steps:
        densities = self._densities
        if self.model.cut is None or found is S.EmptySet or len(densities) != 2 or log_ratio(densities) is None:
            raise OffRoute
        yield from (*self.regions(None), eta_meaning([*self.continuous.features, *self.finite]))
        yield step(
            "By Bayes' theorem, $η = {level}$ exactly where ${name} = {L}({z})$, so the threshold set is",
            "S = {found}.",
            level=self.model.cut.threshold, name=LOG_RATIO, L=RATIO_LEVEL, z=self.finite, found=self.whole.shown(found),
        )  # fmt: skip

    def contacts(self, found: list[Contact]) -> Steps:
        if {(own.order, own.kind) for own in found} != {(1, "crossing")} or len(self.continuous.features) > 1:
            raise OffRoute
        yield from self.threshold_set(self.whole.threshold_set().result)
        text = "There ${name}$ has a nonzero slope in ${x}$, so each contact is a crossing of order $1$."
        yield step(text, name=LOG_RATIO, x=self.continuous.features[0])

    def tie_mass(self, mass: Expr) -> Steps:
        require_equal(S.Zero, mass)
        yield from self.threshold_set(self.whole.threshold_set().result)
        yield without_ties(self.whole.cut)

    def _chance(self, rule: object, stratum: Stratum, action: int, label: int) -> Chance:
        name, rest = self.model.label_names[label], self.continuous
        if isinstance(normal := self._normal, LinearInSpace):
            level = logarithm(self._ratio(stratum))
            above = [build.interval(level, oo)]
            return normal.chances_by_the_ratio([complement(above), above]).of(action, label)
        [x] = rest.features
        if rule is None:
            ones = self._intervals(stratum)
        else:
            ones = intervals_where(self._condition(rule).xreplace(stratum.values), x)
        if not (parts := ones if action else complement(ones)):
            return Chance((), S.Zero, S.Zero)
        if normal is not None:
            cuts = {c: end for end, c in self._cuts.items()} if rule is None else {}
            return normal_chance(random(x), parts, (normal.means[label], normal.deviations[label]), name, cuts)
        [law] = (block for block in rest.sources[label].blocks if isinstance(block, LineLaw))
        mean = LineDistribution([law]).expect(S.One, lifted(build.union(parts), x), bounded=True)
        integrals = [Integral(tidy(summand.formula), *summand.limits) for summand in mean.summands if summand.limits]
        return Chance([added(integrals)] * (mean.value != 1 and bool(integrals)), mean.value, mean.value)

    def chances(self, rule: object) -> Chances:
        if (rule is not None or self._normal is None) and len(self.continuous.features) > 1:
            raise OffRoute
        if rule is not None and not involves(self._condition(rule), self.finite):
            return Chances(
                (step("The rule does not depend on {z}.", z=self.finite),),
                "So",
                lambda action, label: self._chance(rule, self.parts[0], action, label),
            )

        def of(action: int, label: int) -> Chance:
            terms = [(self._share(part, label), self._chance(rule, part, action, label)) for part in self.parts]
            terms = [(share, own) for share, own in terms if own.value is not S.Zero]
            working = [weighted((share, own.working[0] if own.working else own.shown) for share, own in terms)]
            value = Add(*(share * own.value for share, own in terms))
            if self._normal is None:
                return Chance([*working, weighted((share, own.shown) for share, own in terms)], tidy(value), value)
            working.append(weighted((share, own.working[-1] if own.working else own.shown) for share, own in terms))
            shown = Add(*(share * own.shown for share, own in terms))
            is_named = rule is None and bool(self._cuts) and len(terms) > 1
            if is_named and (last := weighted((share, own.shown) for share, own in terms)) != working[-1]:
                working.append(last)
            return Chance(working, shown, value, (), any(own.is_mirrored for _, own in terms), is_named)

        steps = tuple(self._normal.law_of_the_ratio()) if isinstance(self._normal, LinearInSpace) else ()
        how = "" if self._normal is None else ", and standardising,"
        told = step("In each class we condition on {z}.", z=self.finite)
        return Chances((*steps, told), f"Weighting each case by its probability in the class{how} gives", of)


class LinearGivenTheRest(Conditioning, Discriminant):
    """The continuous features are normal with one covariance. The margin rests on their log ratio less its level."""

    ratio, level = Letter("T", "log ratio less its level"), S.Zero

    @property
    def _linear(self) -> Discriminant:
        assert isinstance(self._normal, Discriminant)
        return self._normal

    @property
    def distance(self) -> Expr:
        return self._linear.distance

    @property
    def names(self) -> ShortNames:
        return self._linear.names

    @property
    def strata(self) -> Sequence[tuple[Sequence[Expr], Expr]]:
        return [([self._share(part, k) for k in (0, 1)], logarithm(self._ratio(part))) for part in self.parts]

    def log_ratio(self) -> Steps:
        return self._linear.log_ratio()

    def law_of_the_ratio(self) -> Steps:
        return self._linear.law_of_the_ratio()

    def test(self) -> Steps:
        yield from self.regions(None)
        yield step("Write ${T} = {name} − {L}({z})$.", T=self.ratio, name=LOG_RATIO, L=RATIO_LEVEL, z=self.finite)

    def posteriors(self) -> Steps:
        return *self.test(), *self.odds()

    def threshold_set(self, found: Region) -> Steps:
        return Discriminant.threshold_set(self, self.whole.shown(found))

    def contacts(self, found: list[Contact]) -> Steps:
        return (Discriminant if self.continuous.features[1:] else Conditioning).contacts(self, found)

    def tie_mass(self, mass: Expr) -> Steps:
        return Discriminant.tie_mass(self, mass)

    def auc(self, value: Expr) -> Steps:
        shares = [[self._share(part, label) for label in (0, 1)] for part in self.parts]
        if len(self.finite) > 1 or len(shares) > _MOST_PAIRED or not all(sign(zero * one) for zero, one in shares):
            raise OffRoute
        [z], ratios = self.finite, [one / zero for zero, one in shares]
        rows, terms = [], dict[Expr, Expr]()
        for i, j in product(range(len(shares)), repeat=2):
            mass, shift = tidy(shares[i][1] * shares[j][0]), logarithm(tidy(ratios[i] / ratios[j]))
            chance = _chance_of_a_lead(shift)
            terms[chance] = tidy(terms.get(chance, S.Zero) + mass)
            both = maths("{one}·{zero} = {mass}", one=shares[i][1], zero=shares[j][0], mass=mass)
            rows.append([*self.whole.names(self.parts[i]), *self.whole.names(self.parts[j]), both, shift])
        require_equal(value_of(Add(*(mass * chance for chance, mass in terms.items())), self.names), value)
        letters = {"z": z, "name": LOG_RATIO, "s": _SHIFT, "d": _LEAD, "D": DISTANCE}
        yield from (*self.likelihood_ratio(), *self.law_of_the_ratio())
        yield step(
            "The area under the ROC curve is the probability that a point of class $⊕$ has a greater ratio than an "
            "independent one of class $⊖$. The whole log ratio is ${name} + {s}({z})$, where "
            "${s}({z}) = ln(P({z} | Y = ⊕)/P({z} | Y = ⊖))$. If the two points have the values ${z}$ and ${z}′$, the "
            "difference of their log ratios is normal with mean ${D}^2 + {d}$ and variance $2{D}^2$, where "
            "${d} = {s}({z}) − {s}({z}′)$. So it is positive with probability ${chance}$.",
            chance=_chance_of_a_lead(_LEAD), **letters,
        )  # fmt: skip
        yield step("The table lists the pairs of values.")
        yield Table([z, maths("{z}′", z=z), "probability", _LEAD], rows)
        total = weighted((mass, chance) for chance, mass in terms.items())
        area = equation(maths('"AUC"'), shown=total, value=value)
        yield step("Weighting each row by its probability gives", "{area}.", area=area)


def _chance_of_a_lead(shift: Expr) -> Expr:
    """That a normal variable with the mean Δ² + shift and the variance 2Δ² is positive."""
    return Phi(DISTANCE / sqrt(2) + shift / (sqrt(2) * DISTANCE))


def conditioning(model: Structure, strata: Strata) -> Conditioning:
    route = Conditioning(model, strata)
    return LinearGivenTheRest(model, strata) if isinstance(route._normal, Discriminant) else route
