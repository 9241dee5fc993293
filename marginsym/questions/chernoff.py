"""Chernoff's and Bhattacharyya's bounds on the error probability."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sympy import Abs, Add, Expr, ImmutableMatrix, Mul, S, Symbol, betainc, erf, erfc, exp, factorrat, log, sqrt

from marginsym.cells import intervals
from marginsym.cells.ranges import ValueRange, own_range
from marginsym.decision import sufficient
from marginsym.decision.population import Population
from marginsym.decision.sufficient import Moments
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.large import bits_of
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.integrals import DefiniteIntegral, ExactSum
from marginsym.exact.signs.sign import compare, sign
from marginsym.laws.data import LineLaw
from marginsym.narration.means import mean_is
from marginsym.probability.distribution import Condition
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.margin_law import has_a_value
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.problems.instance import Instance
from marginsym.questions.minimum import Candidate, least, local_infima
from marginsym.questions.question import question
from marginsym.steps import Block, Letter, Maths, Table, Worked, joined, maths, step
from marginsym.steps.phrases import chain

_S = Letter("s", "Chernoff exponent", positive=True)
_B = Letter("B", "Chernoff bound")
# Factoring a larger fraction may take long, and would not shorten it.
_MOST_FACTORED_BITS = 32


def _name(s: Expr) -> Maths:
    return maths("{B}({s})", B=_B, s=s)


def _inequality(instance: Instance, s: Expr) -> Iterator[Block]:
    s = s if s.is_Symbol else _S
    if instance.population.known_priors is None:
        zero, one = (instance.posterior_name(label) for label in (0, 1))
        opening = "The least probability of error is $E[min({one}, {zero})]$."
        mean = "E[{one}^({s}) ({zero})^(1 − {s})]" if instance.costs else "E[({one})^({s}) ({zero})^(1 − {s})]"
    else:
        zero, one = (maths("w_({label})", label=instance.label_name(label)) for label in (0, 1))
        opening = (
            "Write ${zero}$ and ${one}$ for each class's prior times its density or mass function. The least "
            "probability of error is $∫ min({zero}, {one})$, where over atoms the integral is a sum."
        )
        mean = "∫ {one}^({s}) {zero}^(1 − {s})"
    yield step(
        f"{opening} The smaller of two numbers is at most any weighted geometric mean of them, so for $0 ≤ {{s}} ≤ 1$ "
        "that probability is at most",
        f"{{name}} = {mean}.",
        one=one, zero=zero, s=s, name=_name(s),
    )  # fmt: skip


def _bound(population: Population, s: Expr) -> Worked[Expr]:
    """For 0 < s < 1, by the structure of the class laws where they have one."""
    distribution = population.distribution
    if strata := sufficient.by_strata(population):
        return _over_strata([(mass, _bound(own, s).result) for _, mass, own in strata], s)
    if (classes := sufficient.class_laws(population)) is not None:
        if (normal := sufficient.normal_moments(classes, distribution.features)) is not None:
            return _of_normal_classes(classes[0].weight, classes[1].weight, normal, s)
        if (trials := sufficient.as_trials(classes)) is not None:
            return _of_binomial_classes(classes[0].weight, classes[1].weight, *trials, s)
        if len(pairs := sufficient.independent_laws(classes)) > 1:
            return _of_independent_features(classes[0].weight, classes[1].weight, pairs, s)
    if (line := sufficient.on_a_line(population)) is not None:
        found = _bound(line, s)
        return Worked(found.result, lambda: (*line.introduction(), *found.steps()))
    zero, one = population.weights
    mean = distribution.expect(one**s * zero ** (1 - s) / population.total, *_overlap(population), bounded=True)
    return Worked(mean.value, lambda: mean_is("Here", _name(s), mean))


def _overlap(population: Population) -> list[Condition]:
    """That both classes are possible. Nothing else adds to the bound."""
    return [build.relation(own, ">", S.Zero) for own in population.weights]


def _over_strata(terms: Sequence[tuple[Expr, Expr]], s: Expr) -> Worked[Expr]:
    value = tidy(Add(*(mass * bound for mass, bound in terms)))
    working = joined(" + ", [maths("{mass}·{bound}", mass=mass, bound=bound) for mass, bound in terms])
    text = "We work this out given each value of the finite features, and weight it by that value's probability:"
    return Worked(value, lambda: [step(text, "{value}.", value=chain(_name(s), working, value))])


def _of_independent_features(p0: Expr, p1: Expr, pairs: Sequence[Sequence[LineLaw]], s: Expr) -> Worked[Expr]:
    halves = [Population((0, 1), LineDistribution(pair, (S.Half, S.Half)), tuple) for pair in pairs]
    factors = [tidy(2 * _bound(own, s).result) for own in halves]
    value = tidy(p1**s * p0 ** (1 - s) * Mul(*factors))

    def steps() -> Iterator[Block]:
        yield step(
            "The features are independent in each class. So this is the priors' factor, times one for each "
            "feature: the integral or sum of its second law to the power ${s}$, times its first to the power ${rest}$.",
            s=s,
            rest=1 - s,
        )
        yield Table(["feature", "factor"], [[pair[0].feature, own] for pair, own in zip(pairs, factors, strict=True)])
        yield step("So", "{value}.", value=chain(_name(s), value))

    return Worked(value, steps)


def _of_binomial_classes(p0: Expr, p1: Expr, trials: Expr, chances: Sequence[Expr], s: Expr) -> Worked[Expr]:
    (a, b), name = chances, _name(s)
    both = (_with_powers_joined(one**s * zero ** (1 - s)) for zero, one in ((a, b), (1 - a, 1 - b)))
    value = _with_powers_joined(tidy(p1**s * p0 ** (1 - s))) * Add(*both) ** trials
    value = value if symbols_of(value) else min(value, tidy(value), key=size)
    return Worked(value, lambda: [step("By the binomial theorem, the sum is", "{value}.", value=chain(name, value))])


def _of_normal_classes(p0: Expr, p1: Expr, normal: Sequence[Moments], s: Expr) -> Worked[Expr]:
    """Completing the square, with the mixed covariance sΣ₀ + (1 − s)Σ₁."""
    (mean0, first), (mean1, second) = normal
    gap, is_shared = [b - a for a, b in zip(mean0, mean1, strict=True)], first == second
    rows = (zip(*pair, strict=True) for pair in zip(first, second, strict=True))
    mixed = first if is_shared else tuple(tuple(tidy(s * a + (1 - s) * b) for a, b in row) for row in rows)
    precision, volume = inverted(mixed)
    distance = shortest(factored(dot(gap, (dot(row, gap) for row in precision))))
    spread = S.One if is_shared else inverted(first)[1] ** (s / 2) * inverted(second)[1] ** ((1 - s) / 2) / sqrt(volume)
    scale = tidy(p1**s * p0 ** (1 - s) * spread).replace(Abs, lambda own: sign(own) * own)
    value = _with_powers_joined(scale * exp(Mul(-S.Half, s, 1 - s, distance)))

    def steps() -> Iterator[Block]:
        letter, is_scalar = s if s.is_Symbol else _S, len(gap) == 1
        names = {"s": letter, "name": _name(letter), "p": Letter("p", "prior"), "prior": p1, "d": distance}
        noun, own = ("variance", "σ{}²") if is_scalar else ("covariance", "Σ{}")
        zero, one, both = own.format("₀"), own.format("₁"), own.format("") if is_shared else "V"
        form = f"(μ₁ − μ₀)²/{both}" if is_scalar else f"(μ₁ − μ₀)^⊤ {both}^(−1) (μ₁ − μ₀)"
        if is_shared:
            spreads, root = f"one {noun} ${both}$", ""
        else:
            spreads = f"the {noun}s ${zero}$ and ${one}$. Put $V = {{s}}{zero} + (1 − {{s}}){one}$"
            sizes = [f"({zero})", f"({one})", "V"] if is_scalar else [f"|{zero}|", f"|{one}|", "|V|"]
            root = f" √(({sizes[0]}^({{s}}) {sizes[1]}^(1 − {{s}}))/{sizes[2]})"
        yield step(
            f"The classes are normal, with the prior ${{p}} = {{prior}}$ of the second, the means $μ₀$ and $μ₁$, and "
            f"{spreads}. Completing the square gives",
            f"{{name}} = {{p}}^({{s}}) (1 − {{p}})^(1 − {{s}}){root} e^(−{{s}}(1 − {{s}})Δ²/2),  Δ² = {form}.",
            **names,
        )
        shown = "$V = {mixed}$ and " * (not is_shared)
        yield step(
            f"Here {'${s} = {given}$, ' * (s != letter)}{shown}$Δ² = {{d}}$, so",
            "{value}.",
            mixed=mixed[0][0] if is_scalar else ImmutableMatrix(mixed), given=s, value=chain(_name(s), value), **names,
        )  # fmt: skip

    return Worked(value, steps)


def _with_powers_joined(value: Expr) -> Expr:
    """Powers of fractions gathered by their primes, or those with a logarithm in the exponent as one exponential."""
    by_prime: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero)
    plain, logarithm = [], S.Zero
    for factor in Mul.make_args(value):
        base, power = factor.as_base_exp()
        if base.is_Rational and base > 0 and bits_of(base) <= _MOST_FACTORED_BITS:
            for prime, count in factorrat(base).items():
                by_prime[S(prime)] += count * power
        else:
            by_prime[base] += power
    for base, power in by_prime.items():
        if base is S.Exp1 or power.has(log):
            logarithm += power * log(base)
        else:
            plain.append(base ** expand(power) if base.is_Integer else base**power)
    exponents = [logarithm, tidy(expand(logarithm))] if logarithm.has(log) else [logarithm]
    return min(value, *(Mul(*plain, exp(own)) for own in exponents), key=size)


def _at(instance: Instance, s: Expr) -> Worked[Expr]:
    instance.require_two_labels()
    if sign(s) > 0 > compare(s, S.One):
        found = _bound(instance.population, s)
        return Worked(found.result, lambda: (*_inequality(instance, s), *found.steps()))
    prior = instance.population.priors[sign(s)]
    told = step("At an end this is a prior:", "{value}.", value=chain(_name(s), prior))
    return Worked(prior, lambda: (*_inequality(instance, s), told))


@question("the Chernoff bound", needs_eta=False)
def chernoff_bound(instance: Instance, s: Expr | None = None) -> Worked[Expr]:
    return _least(instance) if s is None else _at(instance, s)


@question("the Chernoff bound", variable="s", needs_eta=False)
def chernoff_formula(instance: Instance, s: Symbol) -> Worked[Expr]:
    """For every s strictly between 0 and 1."""
    instance.require_two_labels()
    population = instance.population
    found = intervals(_S, S.Zero, S.One, lambda _: _bound(population, _S))
    rows = []
    for (_, cut, before), (_, _, after) in pairwise(found):
        if not has_a_value(before.result, _S, cut):
            rows.append((_bound(population, cut).result, build.relation(_S, "==", cut)))
        if before.result != after.result:
            rows.append((before.result, build.relation(_S, "<=", cut)))
    value = build.cases([*rows, (found[-1][2].result, S.true)]).xreplace({_S: s})

    def steps() -> Iterator[Block]:
        yield from _inequality(instance, s)
        if len(found) > 1 or own_range(s)[:2] not in ((S.Zero, S.Infinity), (S.NegativeInfinity, S.Infinity)):
            yield step("Here, for $0 < {s} < 1$,", "{name} = {value}.", s=s, name=_name(s), value=value)
        else:
            yield from intervals(s, S.Zero, S.One, lambda _: [*_bound(population, s).steps()])[0][2]

    return Worked(value, steps)


@question("the Bhattacharyya bound", needs_eta=False)
def bhattacharyya_bound(instance: Instance) -> Worked[Expr]:
    found = _at(instance, S.Half)
    return Worked(
        found.result, lambda: (step("Bhattacharyya's bound is Chernoff's at ${s} = 1/2$.", s=_S), *found.steps())
    )


def _least(instance: Instance) -> Worked[Expr]:
    """The logarithm of the bound is convex in s, so its slope changes sign at most once."""
    instance.require_two_labels()
    population = instance.population
    (_, _, found), *others = intervals(_S, S.Zero, S.One, lambda _: _bound(population, _S))
    formula = found.result
    is_open = any(depends(node, _S) for node in formula.atoms(DefiniteIntegral, ExactSum, erf, erfc))
    if (is_open or formula.has(betainc)) and sufficient.is_symmetric(population):
        best = Candidate(_bound(population, S.Half).result, {_S: S.Half})
        reason = step(
            "A reflection swaps the two classes, so ${B}({s}) = {B}(1 − {s})$, and ${B}$ is convex.", B=_B, s=_S
        )
    elif is_open and not others:
        best = _by_the_slopes_at_the_ends(population, formula)
        reason = step("The bound is convex in ${s}$, and its slopes at the ends say where it is least.", s=_S)
    else:
        search = local_infima(lambda s: Candidate(_bound(population, s).result, {}), _S, ValueRange(S.Zero, S.One))
        best = least(search.candidates)
        best = best._replace(value=_with_powers_joined(best.value))
        slope = shortest(Add(*(tidy(derivative(factor, _S) / factor) for factor in Mul.make_args(formula))))
        text = "The logarithm of ${B}$ is convex, with the slope"
        reason = step(text, "{B}′({s})/{B}({s}) = {slope}.", B=_B, s=_S, slope=slope)
    point = best.at[_S]

    def steps() -> Iterator[Block]:
        yield from (*_inequality(instance, _S), *found.steps())
        if not depends(formula, _S):
            yield step("This is the same for every ${s}$, so it is the Chernoff bound.", s=_S)
            return
        yield reason
        if best.is_attained:
            text = "The slope is $0$ at the best exponent ${point}$, so the Chernoff bound is"
        else:
            way = "negative" if point else "positive"
            text = f"The slope is {way} for $0 < {{s}} < 1$, so the bound is best at the end ${{point}}$:"
        infimum = maths("inf_({s}) {name}", s=_S, name=_name(_S))
        yield step(text, "{value}.", s=_S, point=chain(_S, point), value=chain(infimum, best.value))

    return Worked(best.value, steps)


def _by_the_slopes_at_the_ends(population: Population, formula: Expr) -> Candidate:
    """For a bound whose slope has no zero in closed form. At an end its slope is a class's mean of the log odds."""
    zero, one = population.weights
    overlap, slopes = _overlap(population), []
    for end, shares in ((S.Zero, (S.One, S.Zero)), (S.One, (S.Zero, S.One))):
        slopes.append(population.expect(population.posterior(int(end)) * log(one / zero), *overlap).value)
        if (1 - 2 * end) * sign(slopes[-1]) >= 0:
            return Candidate(population.mass(shares, *overlap).value, {_S: end}, False)
    point = Inverse(derivative(formula, _S), _S, S.Zero, S.One, S.Zero, *slopes)
    return Candidate(substitute(formula, _S, point), {_S: point})
