"""Two classes that are mixtures of normal laws with one covariance, as in the XOR problem."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product

from sympy import Add, ConditionSet, Expr, Interval, Mul, S, Symbol, exp, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.laws import Gaussian
from marginsym.narration.likelihoods import density_test, logarithm
from marginsym.narration.normal import VECTOR, is_diagonal, joint_normal, vector_of
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import comparison, variables_of
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.routes.base import OffRoute, Steps, Structure
from marginsym.routes.classes import Chance, Chances, ClassRoute
from marginsym.routes.normal import complement, intervals_where, normal_chance
from marginsym.steps import Role, joined, maths, step
from marginsym.steps.phrases import times, weighted

# With more components, the sums run on for lines.
_MOST_COMPONENTS = 6


def normal_components(model: Structure) -> list[Gaussian] | None:
    """The law of each source, if they are a few normal ones with one covariance and numbers for their means."""
    laws = [law for source in model.sources if (law := joint_normal(source, model.features)) is not None]
    if not len(laws) == len(model.sources) <= _MOST_COMPONENTS or len({law.covariance for law in laws}) > 1:
        return None
    return (
        None if any(symbols_of(entry) for law in laws for row in (law.mean, *law.covariance) for entry in row) else laws
    )


class NormalMixtures(ClassRoute):
    def __init__(self, model: Structure, laws: Sequence[Gaussian]) -> None:
        super().__init__(model)
        pairs = list(zip(model.sources, laws, strict=True))
        self.classes = [
            [(tidy(source.weight / prior), law) for source, law in pairs if source.label == label]
            for label, prior in enumerate(self.priors)
        ]
        self.covariance = laws[0].covariance

    @cached_property
    def _sums(self) -> list[Expr]:
        """The density of each class, without the factor that all components share."""
        inverse = inverted(self.covariance)[0]

        def tilt(law: Gaussian) -> Expr:
            pull = [dot(row, law.mean) for row in inverse]
            return exp(expand(dot(pull, law.features) - dot(pull, law.mean) / 2))

        return [Add(*(share * tilt(law) for share, law in own)) for own in self.classes]

    def likelihood_ratio(self) -> Steps:
        zero, one = (maths("h" if own == 1 else "h·{sum}", sum=own) for own in self._sums)
        yield vector_of(self.model.features)
        yield step(
            "A normal density with mean $μ$ and covariance $Σ$ is $exp(μ^⊤ Σ⁻¹{x} − ½μ^⊤ Σ⁻¹μ)$ times a factor "
            "$h({x})$ that does not depend on $μ$. So the class densities are",
            "f_⊖ = {zero},  f_⊕ = {one}.",
            x=VECTOR, zero=zero, one=one,
        )  # fmt: skip

    @cached_property
    def _edges(self) -> tuple[int, list[Expr], list[Expr]] | None:
        """If the weighted difference has two or more factors with the sign of a linear form: its sign, both lists."""
        costs = self.model.losses.cut
        assert costs is not None
        gap = costs.at_one * self.priors[1] * self._sums[1] - costs.at_zero * self.priors[0] * self._sums[0]
        scale, parts = factors(gap)
        way, kept, lines = sign(scale), [], []
        for part, power in parts:
            terms = sorted(map(split_exponential, Add.make_args(part)), key=lambda term: -sign(term[0]))
            if len({sign(term[0]) for term in terms}) == 1:
                way *= sign(terms[0][0]) ** abs(power)
            elif len(terms) == 2 and power == 1:
                (gain, up), (loss, down) = terms
                kept.append(part)
                lines.append(expand(up - down + logarithm(-gain / loss)).as_content_primitive()[1])
            else:
                return None
        return (way, kept, lines) if len(lines) > 1 else None

    @cached_property
    def _condition(self) -> Boolean:
        if self._edges is not None:
            return build.relation(Mul(*self._edges[2]), ">=" if self._edges[0] > 0 else "<=", S.Zero)
        found = self.model.region(None, 1)
        if not isinstance(found, ConditionSet):
            raise OffRoute
        return found.condition

    def regions(self, rule: object) -> Steps:
        if rule is not None or self.model.losses.cut is None:
            raise OffRoute
        yield from (*self.likelihood_ratio(), density_test(self.priors, self.model.losses.cut))
        found = self.model.region(None, 1)
        if self._edges is None or not isinstance(found, ConditionSet):
            yield step("Cancelling $h$, and solving for the exponentials, gives", "{{g^* = ⊕}} = {found}.", found=found)
            return
        way, parts, lines = self._edges
        yield step(
            "The difference of the two sides is a positive multiple of ${gap}$, whose factors have the signs of "
            "{lines}. So",
            "{{g^* = ⊕}} = {own}.",
            gap=times(S(way), joined("·", parts)), lines=lines,
            own=build.like(found, [found.sym, self._condition, found.base_set]),
        ).that(Role.CONCLUDES)  # fmt: skip

    def _boxes(self, action: int) -> list[dict[Symbol, list[Interval]]]:
        """The set of an action as disjoint boxes, up to their edges."""
        features = self.model.features
        if self._edges is None:
            if len(used := variables_of([self._condition], features)) != 1:
                raise OffRoute
            ones = intervals_where(self._condition, used[0])
            return [{used[0]: ones if action else complement(ones)}]
        way, _, lines = self._edges
        used = [x for line in lines for x in variables_of([line], features)]
        if len(used) != len(lines) or len(set(used)) < len(used) or not is_diagonal(self.covariance):
            raise OffRoute
        return [
            {
                x: intervals_where(comparison(side * line, ">", [x]), x)
                for x, line, side in zip(used, lines, sides, strict=True)
            }
            for sides in product((1, -1), repeat=len(lines))
            if way * Mul(*sides) == 2 * action - 1
        ]

    def chances(self, rule: object) -> Chances:
        if rule is not None:
            raise OffRoute
        features = self.model.features

        def mass(box: dict[Symbol, list[Interval]], law: Gaussian) -> list[Chance]:
            places = ((x, features.index(x)) for x in box)
            return [normal_chance(x, box[x], (law.mean[j], sqrt(law.covariance[j][j])), None, {}) for x, j in places]

        def of(action: int, label: int) -> Chance:
            found = [(share, [mass(box, law) for box in self._boxes(action)]) for share, law in self.classes[label]]
            working = weighted(
                (share, joined(" + ", (joined("·", (own.shown for own in box)) for box in boxes)))
                for share, boxes in found
            )
            terms = [(share, box) for share, boxes in found for box in boxes]
            shown = Add(*(share * Mul(*(own.shown for own in box)) for share, box in terms))
            value = Add(*(share * Mul(*(own.value for own in box)) for share, box in terms))
            is_mirrored = any(own.is_mirrored for _, box in terms for own in box)
            return Chance([working] * (len(terms) > 1), shown, value, is_mirrored=is_mirrored)

        told = step("Each set is a union of boxes, and under each component the features are independent.")
        lead = "Standardising under each component, and weighting it by its share of the class, gives"
        return Chances([told] * (self._edges is not None), lead, of)
