"""Simpler populations with the same posteriors: one for each value of the finite features, or that of a statistic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Add, Expr, Mul, S, Symbol, Tuple, log

from marginsym import laws
from marginsym.decision.population import Population
from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import involves, separate, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import worked_integral
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.segment import LENGTH, Segment
from marginsym.probability.line.support import stretches
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.distribution import SpaceDistribution, StratifiedDistribution
from marginsym.probability.space.joint import BlockLaw, Source, Written, domains
from marginsym.probability.space.normal_forms import moments, normal_quadratic
from marginsym.probability.space.pushforward import has_bessel_functions, law_of
from marginsym.probability.space.reasons import told_law
from marginsym.steps import Block, Given, step
from marginsym.steps.letters import random

# A mean and a covariance matrix.
Moments = tuple[list[Expr], tuple[tuple[Expr, ...], ...]]


def by_strata(population: Population) -> list[tuple[Given, Expr, Population]]:
    """The values of the finite features, their probability, and the population given them. Empty if there are none."""
    distribution, formulas = population.distribution, population.formulas
    return [
        (
            Given(tuple(map(random, values)), tuple(values.values())),
            mass,
            Population(population.labels, given, tuple, formulas and Tuple(*formulas).xreplace(values).args),
        )
        for values, mass, given in (distribution.strata if isinstance(distribution, StratifiedDistribution) else ())
    ]


def on_a_line(population: Population) -> Population | None:
    """The population of a sufficient statistic, if the posteriors depend on one alone, whose laws can be found."""
    distribution = population.distribution
    if not isinstance(distribution, SpaceDistribution):
        return None
    posed, first = distribution.posed, population.weights[0]
    ratios = population.formulas or [distribution.in_features(own / first) for own in population.weights[1:]]
    # Counts have one weight if ln 4 − ln 2 is seen to be ln 2.
    logarithms = {own: tidy(own) for own in Tuple(*ratios).atoms(log) if own.args[0].is_Integer}
    if (statistic := statistic_of(Tuple(*ratios).xreplace(logarithms), posed.features, posed.fresh()[0])) is None:
        return None
    z = statistic.symbol
    try:
        derived = [(source, law_of(statistic.inner, source.blocks, z)) for source in posed.sources]
    except OutOfTime:
        raise
    except Unsupported:
        return None
    parts = [[(s.weight, own.law) for s, own in derived if (s.label or 0) == k] for k in range(distribution.parts)]
    if not all(parts) or any(has_bessel_functions(own.law) for _, own in derived):
        return None
    masses = [Add(*(weight for weight, _ in own)) for own in parts]
    found = [
        own[0][1] if len(own) == 1 else laws.mixed([(weight / mass, law) for weight, law in own])
        for own, mass in zip(parts, masses, strict=True)
    ]

    def introduction() -> Iterator[Block]:
        what = "${z}$" if z == statistic.inner else "${z} = {inner}$"
        is_a_ratio = not population.formulas and len(found) == 2
        opening = "The ratio of the class densities depends" if is_a_ratio else "The posteriors depend"
        text = f"{opening} on the features only through {what}, so we may work with that alone."
        yield step(text, z=z, inner=statistic.inner)
        if len(derived) == len(found):
            for (_, own), label in zip(derived, population.labels, strict=False):
                yield from told_law(own, None if population.formulas else label)
            return
        for label, law in zip(population.labels, found, strict=False):
            subject = "Here ${Z}$" if population.formulas else "In class ${k}$, ${Z}$"
            yield laws.describe(law, subject, k=label, Z=random(z))

    formulas = population.formulas and statistic.outer.args
    return Population(population.labels, LineDistribution(found, masses), introduction, formulas)


def class_laws(population: Population) -> list[Source] | None:
    """The prior and the independent blocks of each class, unless posteriors were given or a class is a mixture."""
    distribution = population.distribution
    if population.formulas:
        return None
    if isinstance(distribution, LineDistribution):
        pairs = zip(distribution.probabilities, distribution.laws, strict=True)
        return [Source(prior, (law,), label) for label, (prior, law) in enumerate(pairs)]
    sources = distribution.posed.sources if isinstance(distribution, SpaceDistribution) else ()
    return list(sources) if [source.label for source in sources] == list(range(distribution.parts)) else None


def normal_moments(classes: Sequence[Source], features: Sequence[Symbol]) -> list[Moments] | None:
    """The mean and the covariance of each class, if all are normal."""
    found = [own for source in classes if (own := moments(features, source.blocks)) is not None]
    return [(mean, tuple(map(tuple, rows))) for mean, rows in found] if len(found) == len(classes) else None


def quadratic_log_ratio(population: Population) -> list[NormalQuadratic] | None:
    """The logarithm of f₁/f₀ in each of two classes, if it is a quadratic form of normal features."""
    classes, distribution = class_laws(population), population.distribution
    if classes is None or not isinstance(distribution, SpaceDistribution):
        return None
    zero, one = population.weights
    scale, exponent = split_exponential(distribution.in_features(one / zero) * classes[0].weight / classes[1].weight)
    if involves(scale, distribution.features):
        return None
    forms = [normal_quadratic(exponent + tidy(log(scale)), source.blocks) for source in classes]
    return [form for form in forms if form] if all(forms) else None


def independent_laws(classes: Sequence[Source]) -> list[list[LineLaw]]:
    """For each feature, its law in each class. Empty unless the features are independent in all of them."""
    parts = [[*map(_factors, source.blocks)] for source in classes]
    if not all(map(all, parts)):
        return []
    own = [{law.feature: law for block in blocks for law in block} for blocks in parts]
    return [[by_feature[x] for by_feature in own] for x in own[0]]


def _factors(block: BlockLaw) -> list[LineLaw]:
    """The law of each feature, if the block is one, or has a product for its density on a box. Otherwise none."""
    if not isinstance(block, Written):
        return [block] if isinstance(block, LineLaw) else []
    [domain] = domains([block])
    density = factored(domain.density)
    shapes = {x: separate(density, x, Mul)[1] for x in block.features}
    if domain.conditions or any(symbols_of(Tuple(f, *domain.ranges[x])) - {x} for x, f in shapes.items()):
        return []
    masses = {x: worked_integral(f, x, *domain.ranges[x]).value for x, f in shapes.items()}
    return [LineLaw(x, (Spread(*domain.ranges[x], tidy(f / masses[x])),)) for x, f in shapes.items()]


def is_symmetric(population: Population) -> bool:
    """Whether a reflection of the feature, or of a sufficient statistic, is seen to swap the weights of two classes."""
    own = on_a_line(population) or population
    if not isinstance(line := own.distribution, LineDistribution):
        return False
    found = stretches(line.statistic(own.posterior(1)), S.Zero)
    if not all(stretch.measure is LENGTH for stretch in found):
        return False
    x, pairs = line.x, list(zip(found, reversed(found), strict=True))
    sums = [a.low + b.high for a, b in pairs if not (is_infinite(a.low) or is_infinite(b.high))]
    if not sums and (found[0].low, found[0].high) == (S.NegativeInfinity, S.Infinity):
        sums = [2 * point for point, _, _ in sign_chart(found[0].eta - S.Half, x, found[0].low, found[0].high)[1:]]

    def swaps(doubled: Expr, left: Segment, right: Segment) -> bool:
        gaps = [left.density - substitute(right.density, x, doubled - x)]
        gaps.append(left.eta + substitute(right.eta, x, doubled - x) - 1)
        return not compare(left.low, doubled - right.high) and all(map(vanishes, gaps))

    return any(all(swaps(doubled, *pair) for pair in pairs) for doubled in sums)


def as_poisson_counts(classes: Sequence[Source]) -> list[Expr] | None:
    """The mean in each class, if all are Poisson."""
    blocks = [block for source in classes for block in source.blocks]
    means = [own.name[1][0] for own in blocks if isinstance(own, LineLaw) and own.name and own.name[0] == "Poisson"]
    return means if len(means) == len(blocks) == len(classes) else None


def as_trials(classes: Sequence[Source]) -> tuple[Expr, list[Expr]] | None:
    """The number of trials and each class's chance of success, if all are binomial with one number of trials."""
    blocks = [block for source in classes for block in source.blocks]
    names = [own.name[1] for own in blocks if isinstance(own, LineLaw) and own.name and own.name[0] == "Binomial"]
    if not len(names) == len(blocks) == len(classes) or {(own[0], *own[2:]) for own in names} != {(names[0][0], 1, 0)}:
        return None
    chances = [own[1] for own in names]
    return (names[0][0], chances) if all(sign(own) > 0 > compare(own, S.One) for own in chances) else None
