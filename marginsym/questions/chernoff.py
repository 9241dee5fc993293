"""Chernoff's and Bhattacharyya's bounds on the error probability."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from sympy import Abs, Add, Expr, ImmutableMatrix, Mul, S, Symbol, Tuple, betainc, erf, erfc, exp, factorrat, log, sqrt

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
from marginsym.narration.calculation import ratio_of_terms
from marginsym.narration.likelihoods import logarithm
from marginsym.narration.means import mean_is
from marginsym.narration.normal import is_diagonal
from marginsym.probability.distribution import Condition
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.margin_law import has_a_value
from marginsym.probability.space.algebra.matrices import dot, inverted
from marginsym.probability.space.joint import Source
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses
from marginsym.questions.minimum import Candidate, least, local_infima
from marginsym.questions.question import question
from marginsym.steps import Approximately, Block, Evaluated, Letter, Maths, Role, Table, Worked, joined, maths, step
from marginsym.steps.phrases import chain

_S = Letter("s", "Chernoff exponent", positive=True)
_B, _PRIOR = Letter("B", "Chernoff bound"), Letter("p", "prior of a class")
# Factoring a larger fraction may take long, and would not shorten it.
_MOST_FACTORED_BITS = 32
# With more features, the inverse of the covariance is not written out.
_LARGEST_INVERSE = 3
# With more, their sum does not fit in a row of a table.
_MOST_ATOMS = 3
# In operations. A longer bound only repeats its formula, with the best exponent put in.
_LONGEST_RESTATED = 14
# In operations. A longer density is not written under the integral.
_LONGEST_PUT_IN = 8


def _name(s: Expr) -> Maths:
    return maths("{B}(1/2)" if s is S.Half else "{B}({s})", B=_B, s=s)


def _inequality(instance: Instance, s: Expr) -> Iterator[Block]:
    s = s if s.is_Symbol else _S
    if not isinstance(instance.problem, ByClasses):
        zero, one = (instance.posterior_name(label) for label in (0, 1))
        opening = "The least probability of error is $E[min({one}, {zero})]$."
        mean = "E[{one}^({s}) ({zero})^(1 − {s})]" if instance.costs else "E[({one})^({s}) ({zero})^(1 − {s})]"
    else:
        names = map(instance.label_name, (0, 1))
        zero, one = (maths("{p}_({k}) f_({k})", p=_PRIOR, k=label) for label in names)
        is_a_sum = _is_discrete(instance)
        noun, total = ("mass function", "∑") if is_a_sum else ("likelihood" if is_a_sum is None else "density", "∫")
        yield from instance.class_densities()
        named = "" if instance.writes_densities else f", and $f_k$ for its {noun}"
        opening = (
            f"Write ${{p}}_k$ for the prior probability of class $k${named}. "
            "The least probability of error is "
            f"${total} min({{zero}}, {{one}})${', where over atoms the integral is a sum' * (is_a_sum is None)}."
        )
        mean = total + " ({one})^({s}) ({zero})^(1 − {s})"
    yield step(
        f"{opening} The smaller of two numbers is at most any weighted geometric mean of them, so for $0 ≤ {{s}} ≤ 1$ "
        "that probability is at most",
        f"{{name}} = {mean}.",
        one=one, zero=zero, s=s, name=_name(s), p=_PRIOR,
    )  # fmt: skip


def _is_discrete(instance: Instance) -> bool | None:
    """None if the features have both atoms and a density."""
    kinds = set()
    for law in (block for source in instance.structure.sources for block in source.blocks):
        has_atoms = isinstance(law, LineLaw) and bool(law.atoms or law.lattices)
        kinds |= {has_atoms, isinstance(law, LineLaw) and not law.spreads}
    return kinds.pop() if len(kinds) == 1 else None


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
        if (means := sufficient.as_poisson_counts(classes)) is not None:
            return _of_poisson_classes(classes[0].weight, classes[1].weight, means, s)
        if len(pairs := sufficient.independent_laws(classes)) > 1:
            return _of_independent_features(classes[0].weight, classes[1].weight, pairs, s)
    if (line := sufficient.on_a_line(population)) is not None:
        found = _bound(line, s)
        return Worked(found.result, lambda: (*line.introduction(), *found.steps()))
    zero, one = population.weights
    mean = population.weighted_mean(one**s * zero ** (1 - s) / population.total, *_overlap(population), bounded=True)
    return Worked(mean.value, lambda: mean_is("Here", _with_the_laws_put_in(classes or (), s), mean))


def _with_the_laws_put_in(classes: Sequence[Source], s: Expr) -> Maths:
    """The bound's name and, for one feature with two short densities, its integral before they are multiplied."""
    laws = [block for source in classes for block in source.blocks]
    pair = [law for law in laws if isinstance(law, LineLaw) and len(law.spreads) == 1]
    if not len(laws) == len(pair) == 2 or any(size(law.spreads[0].density) > _LONGEST_PUT_IN for law in pair):
        return _name(s)
    if (integral := _affinity(pair, s)) is None:
        return _name(s)
    priors = _powers(classes[0].weight, classes[1].weight, s)
    return maths("{name} = {priors}{integral}", name=_name(s), priors=priors, integral=integral)


def _as_in_a_book(instance: Instance, s: Expr, found: Worked[Expr]) -> Iterable[Block]:
    """The engine's steps, unless the structure of several features gives shorter ones to the same value."""
    if not isinstance(instance.problem, ByClasses):
        return found.steps()
    if not instance.has_several_laws:
        return _as_a_geometric_series(instance.structure.sources, s, found.result) or found.steps()
    # The routes take a while to load, which a plain answer need not wait for.
    from marginsym.routes.areas import UniformClasses
    from marginsym.routes.base import is_equal

    classes, route = instance.structure.sources, instance.route
    if isinstance(route, UniformClasses):
        return instance.by_route(found, lambda _, value: route.chernoff_bound(_name(s), s, value)).steps()
    is_reduced = sufficient.class_laws(instance.population) is not None
    if is_reduced or len(classes) != 2 or not (pairs := sufficient.independent_laws(classes)):
        return found.steps()
    product = _of_independent_features(classes[0].weight, classes[1].weight, pairs, s)
    return (product if is_equal(product.result, found.result) else found).steps()


def _as_a_geometric_series(classes: Sequence[Source], s: Expr, value: Expr) -> list[Block]:
    """Nothing, unless both mass functions start at one integer and fall by a constant factor from there on."""
    laws = [block for source in classes for block in source.blocks if isinstance(block, LineLaw)]
    if len(laws) != 2 or any(law.atoms or law.spreads or len(law.lattices) != 1 for law in laws):
        return []
    x, runs = laws[0].feature, [law.lattices[0] for law in laws]
    ratios, start = [ratio_of_terms(run.mass, x) for run in runs], runs[0].low
    if any((run.low, run.high) != (start, S.Infinity) for run in runs) or any(depends(own, x) for own in ratios):
        return []
    heads = [tidy(own.weight * substitute(run.mass, x, start)) for own, run in zip(classes, runs, strict=True)]
    a, r = Letter("a", "first term"), Letter("r", "ratio of a series")

    def mean(name: Letter, zero: Expr, one: Expr) -> Maths:
        value = [tidy(sqrt(zero * one))] if s is S.Half and (zero * one).is_number else []
        return joined(" = ", [name, _powers(zero, one, s), *value])

    told = step(
        "At ${x} = {start}$, we have ${p}_⊖ f_⊖ = {a0}$ and ${p}_⊕ f_⊕ = {a1}$. From each ${x}$ to the next, these are "
        "multiplied by ${r0}$ and by ${r1}$. So the sum is a geometric series, with the first term and the ratio",
        "{first},  {ratio}.",
        x=x, start=start, p=_PRIOR, a0=heads[0], a1=heads[1], r0=ratios[0], r1=ratios[1],
        first=mean(a, *heads), ratio=mean(r, *ratios),
    )  # fmt: skip
    total = chain(_name(s), maths("{a}/(1 − {r})", a=a, r=r), value)
    return [told, step("Since ${r} < 1$, it adds up to", "{total}.", r=r, total=total)]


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
            "The features are independent in each class, so this is ${priors}$ times one factor for each feature, "
            "which is formed in the same way from its two laws.",
            priors=_powers(maths("{p}_⊖", p=_PRIOR), maths("{p}_⊕", p=_PRIOR), s),
        )
        rows = [[pair[0].feature, chain(_affinity(pair, s), own)] for pair, own in zip(pairs, factors, strict=True)]
        yield Table(["feature", "factor"], rows)
        working = joined("·", [_powers(p0, p1, s), *factors])
        if symbols_of(value) or size(value) <= _LONGEST_RESTATED:
            yield step("So", "{value}.", value=chain(_name(s), working, value))
        else:
            told = step("So", "{name} = {working}{size}.", name=_name(s), working=working, size=Approximately(value))
            yield told.that(Role.CONCLUDES)

    return Worked(value, steps)


def _powers(zero: object, one: object, s: Expr) -> Maths:
    return maths(
        "√({one}·{zero})" if s is S.Half else "{one}^({s})·{zero}^({rest})", zero=zero, one=one, s=s, rest=1 - s
    )


def _affinity(pair: Sequence[LineLaw], s: Expr) -> Maths | None:
    """The integral or the sum over one feature, if its two laws have one formula on one range, or a few atoms."""
    (zero, one), x = pair, pair[0].feature
    if not any(law.atoms or law.lattices or law.spreads[1:] for law in pair):
        [first], [second] = zero.spreads, one.spreads
        if (first.low, first.high) == (second.low, second.high):
            inside = _powers(first.density, second.density, s)
            return maths("∫_{a}^{b} {inside} ⅆ{x}", a=first.low, b=first.high, inside=inside, x=x)
    if any(law.spreads or law.lattices or len(law.atoms) > _MOST_ATOMS for law in pair):
        return None
    terms = [_powers(a.mass, b.mass, s) for a in zero.atoms for b in one.atoms if a.point == b.point]
    return joined(" + ", terms) if terms else None


def _of_binomial_classes(p0: Expr, p1: Expr, trials: Expr, chances: Sequence[Expr], s: Expr) -> Worked[Expr]:
    (a, b), name = chances, _name(s)
    both = (_with_powers_joined(one**s * zero ** (1 - s)) for zero, one in ((a, b), (1 - a, 1 - b)))
    value = _with_powers_joined(tidy(p1**s * p0 ** (1 - s))) * Add(*both) ** trials
    value = value if symbols_of(value) else min(value, tidy(value), key=size)
    return Worked(value, lambda: [step("By the binomial theorem, the sum is", "{value}.", value=chain(name, value))])


def _of_poisson_classes(p0: Expr, p1: Expr, means: Sequence[Expr], s: Expr) -> Worked[Expr]:
    (zero, one), scale = means, _with_powers_joined(tidy(p1**s * p0 ** (1 - s)))
    mixed, arithmetic = zero * tidy(one / zero) ** s, zero + s * (one - zero)
    if not symbols_of(s):
        mixed = _with_powers_joined(one**s * zero ** (1 - s)) if symbols_of(mixed) else tidy(mixed)
    value = scale * exp(mixed - arithmetic)

    def steps() -> Iterator[Block]:
        yield step(
            "With the means $μ_⊖ = {zero}$ and $μ_⊕ = {one}$, the sum is an exponential series:",
            "{name} = {p}_⊕^({s}) {p}_⊖^({rest}) e^(−{s}μ_⊕ − {rest}μ_⊖) "
            "Σ_({j} = 0)^∞ ((μ_⊕^({s}) μ_⊖^({rest}))^({j}))/({j}!) = {value}.",
            name=_name(s), zero=zero, one=one, p=_PRIOR, s=s, rest=1 - s, j=Letter("j", "count"),
            value=Evaluated(value),
        )  # fmt: skip

    return Worked(value, steps)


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
        letter, is_scalar, is_half = s if s.is_Symbol else _S, len(gap) == 1, s is S.Half
        zero, one = ("σ_⊖²", "σ_⊕²") if is_scalar else ("{Sigma}_⊖", "{Sigma}_⊕")
        noun, both = "variance" if is_scalar else "covariance", "V" if not is_shared else "σ²" if is_scalar else "Σ"
        names = {"s": letter, "name": _name(s if is_half else letter), "p": _PRIOR, "Sigma": Letter("Σ"), "given": s}
        put = f"Put $V = ({zero} + {one})/2$" if is_half else f"Put $V = {{s}}{zero} + (1 − {{s}}){one}$"
        if is_shared:
            spreads, root = f"one {noun} ${both}$", ""
        else:
            spreads = f"the {noun}s ${zero}$ and ${one}$. {put}"
            a, b, c = (f"({own})" if is_scalar else f"(det {own})" for own in (zero, one, "V"))
            root = f" √((√({a}{b}))/{c})" if is_half else f" √(({a}^({{s}}) {b}^(1 − {{s}}))/{c})"
        form = f"(μ_⊕ − μ_⊖)²/{both}" if is_scalar else f"(μ_⊕ − μ_⊖)^⊤ {both}⁻¹(μ_⊕ − μ_⊖)"
        opening = f"The classes are normal, with the means $μ_⊖$ and $μ_⊕$ and {spreads}. Completing"
        if not is_scalar:  # the statement has named the means and the covariances
            opening = "Completing" if is_shared else f"{put}. Completing"
        priors = "√({p}_⊕ {p}_⊖)" if is_half else "{p}_⊕^({s}) {p}_⊖^(1 − {s})"
        exponent = "−Δ²/8" if is_half else "−{s}(1 − {s})Δ²/2"
        yield step(
            f"{opening} the square{'' if is_scalar else ' in the exponent'} gives",
            f"{{name}} = {priors}{root} e^({exponent}),",
            **names,
        )
        yield step(f"where $Δ² = {form}$.")
        facts = [maths("{s} = {given}", **names)] * (s != letter and not is_half)
        variances = [row[j] for j, row in enumerate(mixed)]
        if not is_shared:
            matrix = maths('"diag"{d}', d=Tuple(*variances)) if is_diagonal(mixed) else ImmutableMatrix(mixed)
            facts.append(maths("V = {V}", V=mixed[0][0] if is_scalar else matrix))
        sizes = (inverted(first)[1], inverted(second)[1], volume)
        if not (is_shared or is_scalar):
            facts += (maths(f"det {own} = {{d}}", d=d, **names) for own, d in zip((zero, one, "V"), sizes, strict=True))
        row = maths("{gap}{inverse}{gap}^⊤", gap=Tuple(*gap), inverse=ImmutableMatrix(precision))
        if is_diagonal(mixed):
            pairs = zip(gap, variances, strict=True)
            row = joined(" + ", (maths("{g}²" if v == 1 else "{g}²/({v})", g=g, v=v) for g, v in pairs))
        is_worked = 1 < len(gap) <= _LARGEST_INVERSE and distance is not S.Zero and not symbols_of(distance)
        facts.append(joined(" = ", [maths("Δ²"), *[row] * is_worked, distance]))
        yield step("Here {facts}.", facts=facts)
        working = None
        if is_half and not symbols_of(value):
            template = "{priors}" + "·√((√({a}·{b}))/({c}))" * (not is_shared)
            template += "·e^(−({distance})/8)" * (distance is not S.Zero)
            numbers = dict(zip("abc", sizes, strict=True))
            working = maths(template, priors=_powers(p0, p1, s), distance=distance, **numbers)
        yield step("So", "{value}.", value=chain(_name(s), working, value))

    return Worked(value, steps)


def _with_powers_joined(value: Expr) -> Expr:
    """Powers of fractions gathered by their primes, or those with a logarithm in the exponent as one exponential."""
    by_prime: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero)
    plain, exponent = [], S.Zero
    for factor in Mul.make_args(value):
        base, power = factor.as_base_exp()
        if base.is_Rational and base > 0 and bits_of(base) <= _MOST_FACTORED_BITS:
            for prime, count in factorrat(base).items():
                by_prime[S(prime)] += count * power
        else:
            by_prime[base] += power
    for base, power in by_prime.items():
        if base is S.Exp1 or power.has(log):
            exponent += power * log(base)
        else:
            plain.append(base ** expand(power) if base.is_Integer else base**power)
    exponents = [exponent, tidy(expand(exponent))] if exponent.has(log) else [exponent]
    return min(value, *(Mul(*plain, exp(own)) for own in exponents), key=size)


def _with_logarithms_joined(total: Expr) -> Expr:
    """Whole multiples of the logarithms of fractions, as one logarithm."""
    terms = (term.as_coeff_Mul() for term in Add.make_args(total))
    found = [(k, own) for k, own in terms if k.is_Integer and isinstance(own, log) and own.args[0].is_Rational]
    whole = logarithm(Mul(*(own.args[0] ** k for k, own in found)))
    return min(total, total - Add(*(k * own for k, own in found)) + whole, key=size)


def _log_slope(factor: Expr) -> Expr:
    """That of an exponential keeps the powers of its exponent as they are written."""
    plain = tidy(derivative(factor, _S) / factor)
    return min(factor.exp.diff(_S), plain, key=size) if isinstance(factor, exp) else plain


def _at(instance: Instance, s: Expr, *choice: Block) -> Worked[Expr]:
    """The steps of the `choice` say why the exponent has this value."""
    instance.require_two_labels()
    if sign(s) > 0 > compare(s, S.One):
        found = _bound(instance.population, s)
        return Worked(found.result, lambda: (*_inequality(instance, s), *choice, *_as_in_a_book(instance, s, found)))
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
            yield from intervals(s, S.Zero, S.One, lambda _: [*_as_in_a_book(instance, s, _bound(population, s))])[0][2]

    return Worked(value, steps)


@question("the Bhattacharyya bound", needs_eta=False)
def bhattacharyya_bound(instance: Instance) -> Worked[Expr]:
    return _at(instance, S.Half, step("Bhattacharyya's bound takes ${s} = 1/2$.", s=_S))


def _least(instance: Instance) -> Worked[Expr]:
    """The logarithm of the bound is convex in s, so its slope changes sign at most once."""
    instance.require_two_labels()
    population = instance.population
    (_, _, found), *others = intervals(_S, S.Zero, S.One, lambda _: _bound(population, _S))
    formula = found.result
    is_open = any(depends(node, _S) for node in formula.atoms(DefiniteIntegral, ExactSum, erf, erfc))
    is_mirrored = (is_open or formula.has(betainc)) and sufficient.is_symmetric(population)
    if is_mirrored or (formula.is_Add and not others and formula == substitute(formula, _S, 1 - _S)):
        best = Candidate(_bound(population, S.Half).result, {_S: S.Half})
        why = (
            "A reflection swaps the two classes" if is_mirrored else "Its terms change places with ${s}$ and $1 − {s}$"
        )
        reason = step(why + ", so ${B}({s}) = {B}(1 − {s})$, and ${B}$ is convex.", B=_B, s=_S)
    elif is_open and not others:
        best = _by_the_slopes_at_the_ends(population, formula)
        reason = step("The bound is convex in ${s}$, and its slopes at the ends say where it is least.", s=_S)
    else:
        search = local_infima(lambda s: Candidate(_bound(population, s).result, {}), _S, ValueRange(S.Zero, S.One))
        best = least(search.candidates)
        best = best._replace(value=_with_powers_joined(best.value))
        slope = Add(*map(_log_slope, Mul.make_args(formula)))
        slope = min(slope, _with_logarithms_joined(shortest(slope)), key=size)
        text = "The logarithm of ${B}$ is convex, with the slope"
        reason = step(text, "{B}′({s})/{B}({s}) = {slope}.", B=_B, s=_S, slope=slope)
    point = best.at[_S]

    def steps() -> Iterator[Block]:
        yield from (*_inequality(instance, _S), *_as_in_a_book(instance, _S, found))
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
        value = chain(infimum, best.value)
        if best.is_attained and not symbols_of(best.value) and size(best.value) > _LONGEST_RESTATED:
            star = maths("{s}^*", s=_S)
            value = maths("{a} = {B}({s}){size}", a=infimum, B=_B, s=star, size=Approximately(best.value))
            yield step(text, "{value}.", point=chain(star, point), value=value).that(Role.CONCLUDES)
        else:
            yield step(text, "{value}.", s=_S, point=chain(_S, point), value=value)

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
