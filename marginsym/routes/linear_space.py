"""Two normal classes with several features and one covariance: the linear discriminant."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from sympy import Add, ConditionSet, Expr, Matrix, S, Tuple, denom, exp, sqrt

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.narration.curves import by_falling_degree, flat_name, without_a_common_weight
from marginsym.narration.likelihoods import (
    DISTANCE,
    LOG_RATIO,
    level_name,
    log_ratio_of,
    with_logarithms_of,
)
from marginsym.narration.normal import (
    VECTOR,
    is_diagonal,
    normal_densities,
)
from marginsym.narration.space import ETA_MEANING
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Region
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.statistic import ETA, Loss
from marginsym.routes.bands import bands_of
from marginsym.routes.base import OffRoute, Steps
from marginsym.routes.classes import Chance, Chances, equation
from marginsym.routes.discriminant import BELL, Discriminant
from marginsym.routes.normal import lying_in
from marginsym.routes.normal_space import NormalSpace
from marginsym.routes.ratio_margin import VALUE
from marginsym.steps import Maths, Table, maths, step
from marginsym.steps.phrases import chain, times

# With more features, the inverse of the covariance is not written out.
_LARGEST_INVERSE = 3


class LinearInSpace(Discriminant, NormalSpace):
    """Two classes with one covariance and different means."""

    @cached_property
    def _gap(self) -> list[Expr]:
        return [one - zero for zero, one in zip(self.laws[0].mean, self.laws[1].mean, strict=True)]

    @cached_property
    def _w(self) -> list[Expr]:
        return [tidy(dot(row, self._gap)) for row in inverted(self.laws[0].covariance)[0]]

    @cached_property
    def distance(self) -> Expr:
        return _root(tidy(dot(self._w, self._gap)))

    def log_ratio(self) -> Steps:
        first, second = self.laws
        inverse, features = inverted(first.covariance)[0], self.model.features
        middle = [(zero + one) / 2 for zero, one in zip(first.mean, second.mean, strict=True)]
        zero, one = self.model.label_names
        values = {"x": VECTOR, "zero": zero, "one": one}
        yield from normal_densities(self.laws)
        yield step(
            "In the log ratio the constant factors and the quadratic terms cancel, which leaves",
            "{name} = w^⊤({x} − ½(μ_({zero}) + μ_({one}))),",
            name=log_ratio_of(VECTOR, self.model.label_names, self.density), **values,
        )  # fmt: skip
        product = None
        if not is_diagonal(inverse) and len(features) <= _LARGEST_INVERSE:
            scale, entries = _with_one_denominator([entry for row in inverse for entry in row])
            matrix = times(scale, Matrix(len(features), len(features), entries))
            product = maths("{inverse}{gap}^⊤", inverse=matrix, gap=Tuple(*self._gap))
        scale, direction = _with_one_denominator(self._w)
        w = chain(maths("w = Σ⁻¹(μ_({one}) − μ_({zero}))", **values), product, times(scale, Tuple(*direction)))
        yield step("with", "{w}.", w=w)
        terms = {**dict(zip(features, direction, strict=True)), S.One: -dot(direction, middle)}
        line = by_falling_degree(terms, features)
        line = line if scale is S.One else maths("({line})/({below})", line=line, below=1 / scale)
        yield step("So ${name}({x}) = {line}$.", name=LOG_RATIO, x=VECTOR, line=line)

    def mean(self, name: Maths, loss: Loss, value: Expr, meaning: Steps) -> Steps:
        """For one without a closed form, which is then one integral over the log ratio."""
        if loss(0, 0) != loss(1, 0) or symbols_of(value) or not open_integrals(value):
            raise OffRoute
        parts = self._normal_parts(VALUE)
        odds = tidy(self.priors[1] / self.priors[0]) * exp(VALUE)
        yield from (*self.log_ratio(), ETA_MEANING.defining("η"))
        yield step("By Bayes' theorem, its odds are $η/(1 − η) = {odds}$.", odds=odds.xreplace({VALUE: LOG_RATIO}))
        yield from (*meaning, *self.law_of_the_ratio())
        yield step(
            "In terms of the standard normal density ${phi}$, its density over both classes is",
            "q({v}) = {density}.",
            phi=BELL, v=VALUE, density=self._density(parts),
        )  # fmt: skip
        price = factored(loss(0, 0).xreplace({ETA: odds / (1 + odds)}))
        integral = maths("∫_(−∞)^∞ {price}·q({v}) ⅆ{v}", price=price, v=VALUE)
        yield step("Integrating numerically gives", "{mean}.", mean=equation(name, shown=integral, value=value))

    def written_set(self, found: Region) -> Region:
        """With the logarithm that the level has."""
        if self.model.cut is None or not (isinstance(found, ConditionSet) and found.condition.is_Relational):
            return found
        plain = without_a_common_weight(found.condition, self.model.features)
        own = build.relation(plain.lhs, plain.rel_op, with_logarithms_of(plain.rhs, [self.level]))
        return build.like(found, [found.sym, own, found.base_set])

    def law_of_the_ratio(self) -> Steps:
        zero, one = self.model.label_names
        yield step(
            "The squared Mahalanobis distance between the means is ${D}² = w^⊤(μ_({one}) − μ_({zero})) = {square}$. "
            "As a linear function of a normal vector, ${name}$ is normal in each class, with variance "
            "$w^⊤ Σw = {D}²$, and with mean $−{D}²/2$ in class ${zero}$ and ${D}²/2$ in class ${one}$.",
            D=DISTANCE, square=tidy(self.distance**2), name=LOG_RATIO, zero=zero, one=one,
        )  # fmt: skip

    def _sets_of_the_bands(self) -> Table:
        """With parameters, the engine may not have taken the logarithms."""
        losses, features, sets = self.model.losses, self.model.features, self._sets()
        if not any(found.has(exp) for _, found in sets.rows):  # type: ignore[attr-defined]
            return sets
        bands, line = bands_of(losses, self.priors), dot(self._w, features)
        middle = dot(self._w, self.laws[0].mean) + dot(self._w, self.laws[1].mean)
        parts = bands.intervals(losses, [tidy(middle / 2) + level for level in bands.levels])
        rows = [
            [name, lying_in(line, own) if own else "nowhere"]
            for name, own in zip(self.model.action_names, parts, strict=True)
        ]
        return Table(["action", "taken where"], rows)

    def regions(self, rule: object) -> Steps:
        if rule is not None:
            yield from super().regions(rule)
        elif self.model.cut is None:
            yield from (*self.log_ratio(), *bands_of(self.model.losses, self.priors).steps(self.model))
            yield from (step("In the features, these are the following sets."), self._sets_of_the_bands())
        else:
            yield from self.test()
            half = "half-plane" if len(self.model.features) == 2 else "half-space"
            yield step(
                f"This is the {half}", "{{g^* = ⊕}} = {found}.", found=self.written_set(self.model.region(None, 1))
            )

    def decision_boundary(self, found: Region) -> Steps:
        if self.model.cut is None:
            yield from super().decision_boundary(found)
        else:
            yield from self.regions(None)
            text = f"The decision boundary is its edge, the {flat_name(len(self.model.features))}"
            yield step(text, "B = {found}.", found=self.written_set(found))

    def chances(self, rule: object) -> Chances:
        if rule is not None:
            return super().chances(rule)
        bands = bands_of(self.model.losses, self.priors)
        ends = [level_name(self.level)] if self.model.cut else bands.levels
        chances = self.chances_by_the_ratio(bands.intervals(self.model.losses, ends))
        if not (self.model.cut and self.level is S.Zero):
            return chances

        def of(action: int, label: int) -> Chance:
            """With the level 0, the distance is all that is left, and its value takes its place."""
            chance = chances.of(action, label)
            return chance._replace(working=(*chance.working, chance.shown), shown=chance.shown.xreplace(self.names))

        return chances._replace(of=of)


def _root(square: Expr) -> Expr:
    """Of a positive formula, with each factor of known sign under a root of its own, or outside any."""
    if not square.free_symbols:
        return sqrt(square)
    constant, parts = factors(square)
    outside, inside = S.One, {1: S.One, -1: S.One}
    for part, power in parts:
        if (way := known_sign(part)) is None:
            return sqrt(square)
        outside *= (way * part) ** int(power / 2)
        inside[1 if power > 0 else -1] *= (way * part) ** (power % 2)
    return sqrt(abs(constant)) * outside * sqrt(expand(inside[1])) / sqrt(expand(inside[-1]))


def _with_one_denominator(entries: Sequence[Expr]) -> tuple[Expr, list[Expr]]:
    """A positive factor that holds the symbols below the line, and what it leaves of each entry."""
    below = S.One
    for entry in entries:
        below *= denom(factored(entry * below)).as_coeff_Mul()[1]
    if not below.free_symbols or not (way := known_sign(below)):
        return S.One, list(entries)
    below = expand(way * below) if way < 0 or below.has(Add) else below
    return 1 / below, [tidy(entry * below) for entry in entries]
