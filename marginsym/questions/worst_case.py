"""The most that a plug-in rule can lose if its estimate is within eps of eta: the mean of the margins up to 2 eps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from sympy import Expr, S

from marginsym.cells import intervals
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, known_sign
from marginsym.narration.means import mean_is
from marginsym.narration.wording import margin_definition
from marginsym.probability.attempts import first_answer, open_integrals
from marginsym.probability.distribution import Condition, Mean
from marginsym.probability.level_forms import tidy_between
from marginsym.probability.margin_law import LEVEL, LevelCase, MarginLaw
from marginsym.problems.instance import Instance
from marginsym.questions.bands import Band, bands
from marginsym.questions.margins import margin_cdf
from marginsym.questions.paths import is_closed
from marginsym.questions.question import question
from marginsym.steps import Block, Cases, Letter, Maths, Role, Step, Worked, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import between, chain, times

ERROR = Letter("ε", "largest error")
# A longer density of the margin tells a reader nothing.
_LONGEST_DENSITY = 40


def _bound_is(result: Expr, instance: Instance, eps: Expr) -> Maths:
    return maths("{bound} = {result}", bound=bound_name(instance, eps if eps.is_Symbol else ERROR), result=result)


@question("the worst excess risk", _bound_is, of_the_margin=True, variable="eps")
def worst_excess_risk(instance: Instance, eps: Expr) -> Worked[Expr]:
    """A formula in a symbol holds for eps >= 0."""
    if eps.is_negative:
        raise InvalidInput(f"eps must be at least 0, but it is {brief(eps)}")
    letter = eps if eps.is_Symbol else ERROR
    worked = _for_every_error(instance, eps, letter) if symbols_of(eps) else for_one_error(instance, eps)

    def steps() -> Iterator[Block]:
        yield step(
            f"Let an estimate $η̂$ of $η$ have $|η̂ − η| ≤ {{e}}{'' if eps.is_Symbol else ' = {eps}'}$ everywhere, and "
            "let the plug-in rule $g$ predict $⊕$ where $η̂ ≥ {level}$.",
            e=letter,
            eps=eps,
            level=instance.geometry.cut.threshold,
        )
        yield pointwise_bound(instance)
        yield step(
            "So $g$ can lose only where $M ≤ {reach}$, and the risks $R$ of the two rules satisfy",
            "R(g) − R(g^*) ≤ {bound}.",
            reach=_reach(instance, letter),
            bound=bound_name(instance, letter),
        )
        yield from worked.steps()
        yield from (remark.that(Role.ASIDE) for remark in _remarks(instance, letter))

    return Worked(worked.result, steps)


def pointwise_bound(instance: Instance) -> Block:
    cut = instance.geometry.cut
    return step(
        f"Where $g$ disagrees with the Bayes rule $g^*$, it pays {'' if instance.margin_scale is S.One else 'twice '}"
        "the margin ${margin}$ more. There the threshold ${level}$ lies between $η̂$ and $η$, so $M ≤ {reach}$.",
        margin=margin_definition(cut),
        level=cut.threshold,
        reach=_reach(instance, maths("|η̂ − η|")),
    )


def _reach(instance: Instance, error: object) -> object:
    """The largest margin that an error in eta can overturn."""
    return times(instance.geometry.cut.slope, error)


def bound_name(instance: Instance, error: object) -> Maths:
    mean = maths("E[M·𝟙{{M ≤ {reach}}}]", reach=_reach(instance, error))
    return maths("{mean}", mean=times(1 / instance.margin_scale, mean))


def _remarks(instance: Instance, error: Expr) -> Iterator[Step]:
    reach = _reach(instance, error)
    yield step(
        "An estimate that errs by ${e}$ towards the threshold overturns every decision with $0 < M < {reach}$, so the "
        "bound is attained unless $M$ has an atom at ${reach}$.",
        e=error,
        reach=reach,
    )
    yield step(
        "Each margin in the mean is at most ${reach}$. So if Tsybakov's condition $P(0 < M ≤ t) ≤ C t^α$ holds with a "
        "constant $C$ and an exponent $α$, the bound is at most ${power}$.",
        reach=reach,
        power=times(1 / instance.margin_scale, maths("C·{reach}^(1 + α)", reach=reach)),
    )


def for_one_error(instance: Instance, eps: Expr) -> Worked[Expr]:
    """For a number, which may be infinite, or a formula in the parameters."""
    methods = [_over_the_features, _from_the_law_at]
    # The law of the margin takes any level as it is, while an equation in the features needs a simple one.
    is_simple = eps.is_Rational or eps is S.Infinity or symbols_of(eps)
    attempts = (partial(method, instance, eps) for method in (methods if is_simple else methods[::-1]))
    return first_answer(attempts, lambda worked: worked.result)


def _sides(instance: Instance, eps: Expr) -> Iterator[tuple[list[Expr], list[Condition]]]:
    """Below the threshold and above it: the regret as a multiple of each class weight, and where it is within reach."""
    costs, population = instance.costs, instance.population
    assert costs is not None
    for way in (-1, 1):
        shares = [-way * costs.at_zero, way * costs.at_one]
        regret = sum(share * weight for share, weight in zip(shares, population.weights, strict=True))
        within = (
            [] if eps is S.Infinity else [build.relation(regret - costs.slope * eps * population.total, "<=", S.Zero)]
        )
        yield shares, [build.relation(regret, ">", S.Zero), *within]


def mean_of_small_margins(instance: Instance, eps: Expr) -> Mean:
    """The regret where eta is within `eps` of its threshold, from the class weights."""
    return Mean.added([instance.population.mass(shares, *where) for shares, where in _sides(instance, eps)])


def _over_the_features(instance: Instance, eps: Expr) -> Worked[Expr]:
    cut, mean = instance.geometry.cut, mean_of_small_margins(instance, eps)

    def steps() -> Iterator[Block]:
        population = instance.population
        if eps is not S.Infinity:
            regrets = (where[1] for _, where in _sides(instance, eps))
            yield step(
                "The margin is at most ${reach}$ where ${span}$, which within the support is the set ${found}$.",
                reach=chain(_reach(instance, ERROR), tidy(cut.slope * eps)),
                span=between(maths("η"), tidy(cut.threshold - eps), tidy(cut.threshold + eps), "≤≤"),
                found=population.distribution.region(*regrets),
            )
        lead = "There is no bound on the error, so every margin counts:" if eps is S.Infinity else "Over that set,"
        yield from mean_is(lead, bound_name(instance, ERROR), mean)

    return Worked(mean.value, steps)


def _law_bands(instance: Instance) -> list[Band]:
    law = instance.geometry.margin_law(LEVEL_LETTER).result
    if any(open_integrals(case.formula) for case in law.cases):
        raise Unsupported("P(M <= t) is an integral without a closed form")
    return list(bands(law))


def _moments(instance: Instance, law: Sequence[Band]) -> MarginLaw:
    """The answer as a rising function of the error, which takes the place of LEVEL."""
    slope, scale = instance.geometry.cut.slope, instance.margin_scale
    cases, paid, reached = [], S.Zero, S.Zero
    for band in law:
        paid = tidy(paid + band.low * (band.at_low - reached) / scale)
        low, high = tidy(band.low / slope), tidy(band.high / slope)
        formula = substitute(paid + band.moment(LEVEL) / scale, LEVEL, slope * LEVEL)
        formula = tidy(formula) if band.runs or band.is_flat else tidy_between(formula, LEVEL, low, high)
        cases.append(LevelCase(low, formula, partial(S, paid)))
        paid, reached = paid + band.moment(band.high) / scale, band.top
    return MarginLaw(tuple(cases))


def _from_the_law_at(instance: Instance, eps: Expr) -> Worked[Expr]:
    law = _law_bands(instance)
    value = _moments(instance, law).at(eps) if eps is not S.Infinity else _moments(instance, law).cases[-1].formula
    return Worked(value, lambda: _law_steps(instance, law, ERROR, value))


def _for_every_error(instance: Instance, eps: Expr, letter: Expr) -> Worked[Expr]:
    def from_the_law() -> Worked[Expr]:
        law = _law_bands(instance)
        value = _in_cases(_moments(instance, law), eps)
        return Worked(value, lambda: _law_steps(instance, law, letter, value))

    def over_the_features() -> Worked[Expr]:
        cut = instance.geometry.cut
        most = tidy(cut.largest_margin / cut.slope)
        parts = intervals(LEVEL, S.Zero, most, lambda _: mean_of_small_margins(instance, LEVEL).value)
        cases = [LevelCase(low, f, partial(value_at, low)) for low, _, f in parts]
        value = _in_cases(MarginLaw((*cases, LevelCase.constant(most, value_at(S.Infinity)))), eps)
        lead = "Integrating the margin over the features where it is that small gives, for ${e} ≥ 0$,"
        return Worked(
            value, lambda: [step(lead, "{value}.", e=letter, value=chain(bound_name(instance, letter), value))]
        )

    def value_at(error: Expr) -> Expr:
        return mean_of_small_margins(instance, error).value if error is not S.Zero else S.Zero

    return first_answer([from_the_law, over_the_features])


def _in_cases(moments: MarginLaw, eps: Expr) -> Expr:
    """Without the cases that the error is known not to be in."""
    rows = moments.rows(eps)
    first = rows[0][1]
    is_idle = len(rows) > 1 and first.rhs is S.Zero and (first.rel_op == "<" or known_sign(eps) == 1)
    return build.cases(rows[1:] if is_idle else rows)


def _law_steps(instance: Instance, law: Sequence[Band], error: Expr, value: Expr) -> Iterator[Block]:
    t, reach = LEVEL_LETTER, _reach(instance, error)
    yield from margin_cdf(instance, t, True).steps()
    curved = [band for band in law if band.curves]
    jumps = any(band.runs for band in law) or any(compare(after.at_low, band.top) for band, after in pairwise(law))
    if not curved:
        lead = "The mean adds up each margin $m ≤ {reach}$, times its probability $P(M = m)$:"
        yield step(lead, "{value}.", reach=reach, value=chain(bound_name(instance, error), value))
        return
    densities = [(band, derivative(band.formula, LEVEL)) for band in curved if not band.runs]
    densities = [(band, min(tidy(f), tidy(expand(f)), key=size)) for band, f in densities if is_closed(f, LEVEL)]
    area: object = maths("∫_0^({reach}) t·h(t) dt", reach=reach)
    if len(densities) < len(curved) or any(size(f) > _LONGEST_DENSITY for _, f in densities):
        yield step("Write $h(t)$ for the derivative of $P(M ≤ t)$.")
    else:
        rows = [(substitute(f, LEVEL, t), between(t, band.low, band.high)) for band, f in densities]
        shown = maths("{f}  for {span}", f=rows[0][0], span=rows[0][1]) if len(rows) == 1 else Cases(rows)
        yield step("Its derivative is", "h(t) = {shown},", shown=shown)
        yield step("and $0$ elsewhere.")
    if jumps:
        area = maths("{area} + Σ_(m ≤ {reach}) m·P(M = m)", area=area, reach=reach)
    yield step(
        "With a term for each jump $m$, the mean is" if jumps else "So the mean is",
        "{value}.",
        value=chain(bound_name(instance, error), times(1 / instance.margin_scale, area), value),
    )
