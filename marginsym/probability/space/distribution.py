"""The distribution of several features."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from sympy import Abs, Add, And, Basic, Expr, Or, S, Set, Symbol, Tuple, ceiling, default_sort_key, floor
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, explore, merge, root_cell
from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves, size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.pieces import Undefined
from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.distribution import (
    Condition,
    Distribution,
    Extreme,
    Mean,
    Summand,
    linear_in_weights,
    outside_the_support,
    sum_of_means,
    total_weight,
    weight,
)
from marginsym.probability.least import ArgMin, Lead, in_comparisons, is_least
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.parts import Weights
from marginsym.probability.space import sets
from marginsym.probability.space.algebra.formulas import Point, is_meromorphic, linear_form, variables_of
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.classes import by_patches, has_joined_regions, likelihoods, may_vanish_together
from marginsym.probability.space.counts import counts_of, interpolated
from marginsym.probability.space.extremes import extremes_in_space
from marginsym.probability.space.integrability import is_integrable
from marginsym.probability.space.joint import Source, by_finite_features, features_of
from marginsym.probability.space.means import or_in_the_plane, source_mean
from marginsym.probability.space.patches import is_surely_null
from marginsym.probability.space.plane import SourceMean, bound_on
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.pushforward import law_of
from marginsym.probability.space.quadratic import ODDS, mean_in_the_odds
from marginsym.probability.space.regions.closure import closed, without_strays
from marginsym.probability.space.regions.domains import WHOLE_LINE, edge_of, is_ordering, narrowed, whole_space
from marginsym.probability.table.evaluate import compiled, packed, unpacked
from marginsym.steps import step

# A sum over more features than this is quicker term by term.
_MOST_JOINED_FEATURES = 3


def distribution_of(
    features: tuple[Symbol, ...],
    sources: Sequence[Source],
    parts: int,
    taken: frozenset[str],
    labels: tuple[Hashable, ...] = (),
) -> Distribution:
    """The mixture of some proved sources, which number their parts. New variables avoid the names `taken`."""
    strata = by_finite_features(sources)
    if strata[0].values:
        others = tuple(x for x in features if x not in strata[0].values)
        own = [(values, mass, distribution_of(others, given, parts, taken, labels)) for values, mass, given in strata]
        return StratifiedDistribution(features, own)
    if len(features) > 1:
        kind = DistributionWithCounts if counts_of(sources) else SpaceDistribution
        return kind(PosedSpace(features, tuple(sources), S.NaN, taken, labels), parts)
    by_part = {source.label or 0: source for source in sources}
    laws = [by_part[part].blocks[0] if part in by_part else LineLaw(*features) for part in range(parts)]
    masses = [by_part[part].weight if part in by_part else S.Zero for part in range(parts)]
    return LineDistribution([law for law in laws if isinstance(law, LineLaw)], masses)


class SpaceDistribution(Distribution):
    """Features without a finite one among them. Means are iterated integrals, in as few variables as can be found."""

    def __init__(self, posed: PosedSpace, parts: int) -> None:
        self.posed, self.features, self.parts = posed, posed.features, parts

    @cached_property
    def _weights(self) -> dict[Symbol, Expr]:
        """Formulas in proportion to the weights, which may miscount on the edges of regions."""
        found = likelihoods(interpolated(self.posed.sources), self.parts) if self.parts > 1 else [S.One]
        return {weight(part): formula for part, formula in enumerate(found)}

    @cached_property
    def _pointwise_weights(self) -> dict[Symbol, Expr]:
        sources = interpolated(self.posed.sources)
        if self.parts == 1 or not (has_joined_regions(sources) or may_vanish_together(sources)):
            return self._weights
        shares = ([(case.top / case.bottom, case.where) for case in by_patches(sources, k)] for k in range(self.parts))
        return {weight(part): build.cases(rows) for part, rows in enumerate(shares)}

    def in_features(self, node: Basic, pointwise: bool = False) -> Basic:
        """A formula or a condition without weights. It is right almost everywhere or, with `pointwise`, everywhere."""
        weights = self._pointwise_weights if pointwise else self._weights

        def visit(part: Basic) -> Basic:
            if part.is_Relational:
                difference = part.lhs - part.rhs
                return self._compared(expand(difference) if involves(part, weights) else difference, part, weights)
            if not part.has(Relational):
                return part.xreplace(weights)
            arguments = list(map(visit, part.args))
            return part.func(*arguments) if is_open(part) else build.like(part, arguments)

        return visit(in_comparisons(node))

    def _compared(self, difference: Expr, relation: Boolean, weights: dict[Symbol, Expr]) -> Boolean:
        if not involves(difference, weights):
            return relation
        terms = [term.xreplace(weights) for term in Add.make_args(difference)]
        found = sets.by_logarithms(terms, relation.rel_op, self.features)
        return build.relation(Add(*terms), relation.rel_op, S.Zero) if found is None else found

    def _needed(self, condition: Boolean) -> list[Boolean]:
        """Its parts, without the linear inequalities that follow from the other linear ones, up to a null set."""
        kept = sorted(And.make_args(condition), key=default_sort_key)
        linear = [part for part in kept if is_ordering(part) and linear_form(edge_of(part), self.features)]
        for part in sorted(linear, key=size, reverse=True) if len(linear) > 2 else ():
            others = [other for other in linear if other in kept and other != part]
            if is_surely_null(narrowed(whole_space(self.features), [*others, part.negated])):
                kept.remove(part)
        return kept

    def expect(self, f: Expr, *where: Condition, bounded: bool = False) -> Mean:
        conditions = self._needed(And(*map(self.in_features, where)))
        multiples = linear_in_weights(f, self.parts) if involves(f, self._weights) else None
        own = self.in_features(f)
        posed = replace(self.posed, taken=self.posed.taken | {x.name for x in symbols_of(Tuple(own, *conditions))})
        if multiples is None and not conditions and self.parts == 2 and not involves(f, self.features):
            with suppress(Unsupported):  # other class laws need the features
                return mean_in_the_odds(f.xreplace({weight(0): S.One, weight(1): ODDS}), posed)
        formulas = ((source, own if multiples is None else multiples[source.label or 0]) for source in posed.sources)
        terms = [SourceMean(source, [*conditions, g], _where_all_hold) for source, g in formulas if g is not S.Zero]

        def iterate() -> Mean:
            means = [mean for s, layers, _ in terms for mean in self._under(layers[-1], conditions, s, posed, bounded)]
            value = sum_of_means((mean.value for mean in means), f)
            summands = tuple(summand for mean in means for summand in mean.summands)
            return Mean(tidy(value), summands, tuple(block for mean in means for block in mean.steps))

        def bound() -> Expr | None:
            """A formula keeps its value when the weights are scaled so that they add up to 1."""
            box = dict.fromkeys(self._weights, (S.Zero, S.One)) | dict.fromkeys(self.features, WHOLE_LINE)
            return bound_on(f.xreplace({total_weight(self.parts): S.One}), box)

        return or_in_the_plane(iterate, terms, posed, bound)

    def _under(
        self, f: Expr, conditions: list[Boolean], source: Source, posed: PosedSpace, bounded: bool
    ) -> Iterable[Mean]:
        return _means(f, conditions, source, posed, bounded)

    def condition_of(self, rule: Basic) -> Basic:
        return sets.as_formula(rule, self.features)

    def region(self, *where: Condition) -> Set:
        condition = And(*(self.in_features(own, pointwise=True) for own in where))
        # What the caller wrote stays as it is.
        is_derived = any(own.has(ArgMin, Lead, *self._weights) for own in map(S, where))
        return sets.shortest_in_support(condition, self.posed) if is_derived else sets.in_support(condition, self.posed)

    def boundary(self, choice: Expr) -> Set:
        """Where the closures of two regions meet."""
        regions = [self.in_features(is_least(choice.args, index), True) for index in range(len(choice.args))]
        if not all(is_meromorphic(edge.lhs - edge.rhs) for region in regions for edge in region.atoms(Relational)):
            return sets.where_polyhedra_meet(regions, self.posed)
        box = whole_space(self.features).ranges
        closures = [And(closed(region), without_strays(closed(region), box)) for region in regions]
        meetings = (
            And(first, second, self.in_features(build.relation(a - b, "==", S.Zero), True))
            for (a, first), (b, second) in combinations(zip(choice.args, closures, strict=True), 2)
        )
        return sets.shortest_in_support(Or(*meetings), self.posed)

    def extremes(self, f: Expr) -> list[Extreme]:
        return list(map(Extreme, extremes_in_space(self.in_features(f), self.posed)))

    @property
    def dimension(self) -> int:
        blocks = (block for source in self.posed.sources for block in source.blocks)
        return len(
            {x for block in blocks if not isinstance(block, LineLaw) or block.spreads for x in features_of(block)}
        )

    def value(self, f: Expr, point: Tuple) -> Expr:
        coordinates = list(map(packed, point))

        def at(formula: Basic) -> Expr:
            return unpacked(compiled(formula, self.features)(coordinates))

        try:
            if any(map(is_infinite, point)) or not at(sets.as_formula(self.region(), self.features)):
                raise outside_the_support(point)
            weights = [tidy(at(formula)) for formula in self._pointwise_weights.values()]
            return tidy(
                Weights(self.features[0], weights).at(f.xreplace(dict(zip(self.features, point, strict=True))), S.Zero)
            )
        except Undefined as gap:
            raise InvalidInput(f"there is no value at {brief(point)}, where {gap}") from None


def _means(f: Expr, conditions: list[Boolean], source: Source, posed: PosedSpace, bounded: bool) -> Iterator[Mean]:
    """Means under one source that add up to that of `f` where the conditions hold, times the source's weight."""
    if not conditions and len(variables_of([f], posed.features)) > _MOST_JOINED_FEATURES:
        terms = Add.make_args(expand(f))
        if len(terms) > 1 and all(is_integrable(term, source.blocks) for term in terms):
            yield from (mean for term in terms for mean in _means(term, [], source, posed, True))
            return
    if not (bounded or is_integrable(f, source.blocks)):
        yield _by_one_statistic(f, conditions, source, posed)
        return
    try:
        yield source_mean(SourceMean(source, [*conditions, f], _where_all_hold), posed)
    except Undefined as gap:
        raise InvalidInput(f"{brief(f)} and the event must be real and defined on the support, but {gap}") from None


def _where_all_hold(*values: Expr) -> Expr:
    """The last value, which is a formula, if the others are true."""
    return values[-1] if all(values[:-1]) else S.Zero


def _by_one_statistic(f: Expr, conditions: list[Boolean], source: Source, posed: PosedSpace) -> Mean:
    """On the line, a mean may be infinite."""
    found = statistic_of(Tuple(f, *conditions), posed.features, posed.fresh()[0])
    if found is None:
        raise Unsupported(f"cannot prove whether the mean of {brief(f)} is finite; try one feature at a time")
    law = law_of(found.inner, source.blocks, found.symbol).law
    return LineDistribution([law], [source.weight]).expect(*found.outer)


class DistributionWithCounts(SpaceDistribution):
    """A mean is found given a count, which is then a whole parameter, and is summed over its values."""

    def _needed(self, condition: Boolean) -> list[Boolean]:
        # An edge may have mass.
        return list(And.make_args(condition))

    def _under(
        self, f: Expr, conditions: list[Boolean], source: Source, posed: PosedSpace, bounded: bool
    ) -> Iterable[Mean]:
        if not bounded:
            # Fubini's theorem needs a finite mean of |f|. Without one, only a formula of one sign has a mean.
            terms = Add.make_args(expand(f))
            most = sum_of_means((self._summed(Abs(term), conditions, source, False).value for term in terms), f)
            if is_infinite(most):
                if self._summed(S.One, [*conditions, build.relation(f, "<", S.Zero)], source, True).value is not S.Zero:
                    raise Unsupported(f"cannot prove whether the mean of {brief(f)} is finite")
                return [self._summed(f, conditions, source, False)]
        return [self._summed(f, conditions, source, True)]

    def _summed(self, f: Expr, conditions: list[Boolean], source: Source, converges: bool) -> Mean:
        x = counts_of(self.posed.sources)[0]
        [law] = (block for block in source.blocks if isinstance(block, LineLaw) and block.feature == x)
        others = Source(S.One, tuple(block for block in source.blocks if block is not law))
        given = distribution_of(tuple(y for y in self.features if y != x), [others], 1, self.posed.taken)
        k, [run] = Symbol(x.name, integer=True), law.lattices
        asked = Tuple(f, *conditions).xreplace({x: k})

        def mean(cell: Cell) -> Expr:
            return given.expect(*asked.xreplace(cell.substitution), bounded=converges).value

        outcomes = explore(root_cell([k], Spread(run.low, run.high, S.One).condition(k)), mean)
        if any(isinstance(value, InvalidInput) or is_infinite(value) for _, value in outcomes):
            raise Unsupported(f"for some value of {x}, found no finite mean of {brief(f)} over the other features")
        conditional = merge(outcomes).xreplace({k: x})
        told = step("For each value of ${x}$, the mean over the other features is", "{mean}.", x=x, mean=conditional)
        try:
            whole = LineDistribution([law], [source.weight]).expect(conditional, bounded=converges)
        except Unsupported as refusal:
            if isinstance(refusal, OutOfTime) or not conditional.has(floor, ceiling):
                raise
            raise Unsupported(
                f"the cut on one count moves with {x} in steps that follow no period, so the sum cannot be taken; "
                "try counts with finitely many values"
            ) from None
        return replace(whole, steps=(told,))

    def boundary(self, choice: Expr) -> Set:
        raise Unsupported("a count has no points between its values, so there is no boundary; try bayes_region()")


class StratifiedDistribution(Distribution):
    """Each stratum is the values of the finite features, their probability, and the law of the others given them."""

    def __init__(self, features: tuple[Symbol, ...], strata: Sequence[tuple[Point, Expr, Distribution]]) -> None:
        self.features, self.strata, self.parts = features, strata, strata[0][2].parts

    def expect(self, f: Expr, *where: Condition, bounded: bool = False) -> Mean:
        means = [
            (mass, given.expect(*Tuple(f, *where).xreplace(values), bounded=bounded))
            for values, mass, given in self.strata
        ]
        terms = [mass * mean.value for mass, mean in means]
        # The integrals of a stratum stand for its value, unless they need steps of their own.
        summands = (
            own.times(mass)._replace(mass=None)
            for mass, mean in means
            for own in (mean.summands if mean.summands and not mean.steps else [Summand(mean.value)])
            if mean.value is not S.Zero
        )
        return Mean(tidy(sum_of_means(terms, f)), tuple(summands))

    def condition_of(self, rule: Basic) -> Basic:
        return sets.as_formula(rule, self.features)

    def region(self, *where: Condition) -> Set:
        found = ((values, given.region(*Tuple(*where).xreplace(values))) for values, _, given in self.strata)
        return sets.by_strata(found, self.features)

    def boundary(self, choice: Expr) -> Set:
        found = ((values, given.boundary(choice.xreplace(values))) for values, _, given in self.strata)
        return sets.by_strata(found, self.features)

    def extremes(self, f: Expr) -> list[Extreme]:
        return [Extreme(own.value) for values, _, given in self.strata for own in given.extremes(f.xreplace(values))]

    @property
    def dimension(self) -> int:
        return max(given.dimension for _, _, given in self.strata)

    def value(self, f: Expr, point: Tuple) -> Expr:
        coordinates = dict(zip(self.features, point, strict=True))
        for values, _, given in self.strata:
            if not any(sign(coordinates[x] - value) for x, value in values.items()):
                return given.value(f.xreplace(values), Tuple(*(coordinates[x] for x in given.features)))
        raise outside_the_support(point)
