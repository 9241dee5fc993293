"""The most powerful test at a level, and the minimax rule: two points of the ROC curve."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Add, And, ConditionSet, Expr, Or, S, Symbol, default_sort_key, erfinv, exp, sqrt

from marginsym.decision.population import Population
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import depends, size, substitute
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.narration.likelihoods import DISTANCE, LOG_RATIO, without_roots
from marginsym.narration.line.equations import falling
from marginsym.probability.distribution import Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.problems.instance import Instance
from marginsym.questions.error_rates import false_negative_rate, false_positive_rate
from marginsym.questions.question import question
from marginsym.questions.roc import quadratic
from marginsym.questions.roc.area import FALSE_POSITIVES
from marginsym.questions.roc.curve import RocPath, curve_of
from marginsym.questions.roc.parts import EVERYTHING, NOTHING, RATIO, Arc, Chord, CurvePoint, PositiveRates, T
from marginsym.questions.roc.parts import LOG_RATIO as LOG_OF_THE_RATIO
from marginsym.questions.roc.ratio import ratio_is
from marginsym.questions.roc.steps import COIN, FALSE, TRUE, RocNarrator, coin_name, in_short
from marginsym.steps import Approximately, Block, Evaluated, Fields, Letter, Maths, Step, Worked, joined, maths, step
from marginsym.steps.letters import Phi, PhiInverse
from marginsym.steps.phrases import added, chain, times

_CUT, _PRIOR = Letter("c", "cut"), Letter("p", "least favourable prior")
_UNKNOWN = Letter("v", "exponential of the threshold")
# In operations. A longer rate is not repeated in an equation.
_LONGEST_RATE = 8
_POWER = maths('"power"')
_WITH_THE_TIES = "once the test takes in the points with ${tie}$"
_BY_A_COIN = "if the test predicts ${one}$ with probability ${share}$ where ${tie}$"


@dataclass(frozen=True, repr=False)
class NeymanPearsonTest(Fields):
    """It predicts the second label on the `region`, where f₁/f₀ > `cut`, and with probability `randomisation` where
    f₁/f₀ = `cut`. Its `power` is its true-positive rate."""

    cut: Expr
    region: Region
    randomisation: Expr
    power: Expr


@dataclass(frozen=True, repr=False)
class MinimaxRule(Fields):
    """A Bayes rule for the least favourable `prior` of the second label, whose `risk` no prior can raise.

    It predicts that label on the `region`, except on its ties, where it does so with probability `randomisation`.
    That is 0 if the ties have no mass.
    """

    prior: Expr
    risk: Expr
    region: Region
    randomisation: Expr


def _region(population: Population, found: CurvePoint, relation: str) -> Region:
    """Where Λ exceeds the cut, or reaches it. On an arc of the line, the ends of that set are known already."""
    line, arc, point = population.distribution, found.leg.part, found.point
    if not (isinstance(line, LineDistribution) and isinstance(arc, Arc)) or point in (None, arc.near, arc.far):
        return _without_roots(line.region(ratio_is(population, relation, found.cut)))
    taken = []
    for side, end in arc.sides or ((arc, T),):
        way, end = ("<" if side.way > 0 else ">"), tidy(end.xreplace({T: point}))
        past = S.true if is_infinite(side.near) else build.relation(side.near, way, line.x)
        taken.append(build.connected(And, [past, build.relation(line.x, way + relation[1:], end)]))
    return line.region(build.connected(Or, [ratio_is(population, ">=", arc.top), *taken]))


def _without_roots(region: Region) -> Region:
    """A cut is often a root of a fraction, and its logarithm is then a multiple of that of the fraction."""
    if not isinstance(region, ConditionSet):
        return region
    return build.like(region, [region.sym, without_roots(region.condition), region.base_set])


@question("the best test", None, needs_eta=False, needs_priors=False, inner="level")
def neyman_pearson(instance: Instance, level: Expr) -> Worked[NeymanPearsonTest]:
    curve = curve_of(instance)
    found = curve.result.reaching(FALSE_POSITIVES, level, last=True)
    # At the level 1 every cut is allowed, and the least is 0.
    if sign(found.cut) and not compare(level, S.One):
        found = found._replace(cut=S.Zero, share=S.Zero, point=None)
    test = NeymanPearsonTest(found.cut, _region(instance.population, found, ">"), found.share, found.rates.true)

    def steps() -> Iterator[Block]:
        words = RocNarrator(instance)
        if quadratic.is_numerical(words, curve.result.legs, found.point, test.power):
            yield from quadratic.at_a_level(words, found, level, _POWER)
            yield quadratic.its_test(words, found, "the most powerful test at the level ${level}$", level=level)
            return
        cut: Maths | None = in_short(_CUT, found.cut)
        is_a_cut_in_space = len(instance.problem.features) > 1 and not is_infinite(found.cut) and sign(found.cut)
        if is_a_cut_in_space and (law := words.law_for_normal_classes()):
            yield from (*law, *_for_normal_classes(words, level, test))
        else:
            yield from (*curve.steps(), *words.up_to(curve.result.legs, found))
            yield from words.at_a_level(found, level, _POWER)
            if (at_the_point := _ratio_at_the_point(found)) is not None:
                value = in_short(_CUT, at_the_point, found.cut)
                yield words.step("The cut is the value of the ratio at that ${t}$,", "{value}.", value=value)
                cut = None
        if test.region is S.EmptySet and found.share is not S.Zero:
            yield words.step(
                "So the most powerful test at the level ${level}$ has the cut ${cut}$, which ${ratio}$ never exceeds. "
                "It predicts ${one}$ with probability ${share}$ where ${tie}$, and ${zero}$ elsewhere.",
                level=level, cut=in_short(_CUT, found.cut), share=coin_name(found) or found.share, tie=words.tie(found),
            )  # fmt: skip
            return
        yield words.step(
            f"So the most powerful test at the level ${{level}}$ {'has the cut ${cut}$, and ' * bool(cut)}predicts "
            "${one}$ on",
            "{{{ratio} > {c}}} = {region}" + ("." if found.share is S.Zero else ","),
            level=level, cut=cut or 0, c=_CUT,
            region=words.region(test.region, found.cut, with_ties=False),
        )  # fmt: skip
        if found.share is not S.Zero:
            yield step(
                "and with probability ${share}$ where ${tie}$.",
                share=coin_name(found) or found.share,
                tie=words.tie(found),
            )

    return Worked(test, steps)


def _ratio_at_the_point(found: CurvePoint) -> Maths | None:
    """The cut in terms of the threshold on a feature, which the steps have just solved for."""
    arc = found.leg.part
    if found.point is None or is_infinite(found.point) or not isinstance(arc, Arc) or arc.given:
        return None
    if arc.x == LOG_OF_THE_RATIO:
        return maths("e^({t})", t=T)
    is_inside = isinstance(arc.x, Symbol) and found.point not in (arc.near, arc.far)
    return maths("{ratio}({t})", ratio=RATIO, t=T) if is_inside else None


def _for_normal_classes(words: RocNarrator, level: Expr, test: NeymanPearsonTest) -> Iterator[Block]:
    """From the law of their log ratio."""
    yield from words.normal_rates()
    score, is_sized = PhiInverse(1 - level), level.is_number and level is not S.Half
    yield words.step(
        "Solving ${false}({t}) = {level}$ gives ${t} = {D}{score} − {D}²/2$, "
        + "where ${score}{size}$, " * is_sized
        + "and so",
        "{power}.",
        level=level, D=DISTANCE, score=score, size=Approximately(sqrt(2) * erfinv(1 - 2 * level)),
        power=chain(_POWER, maths("{a}({t})", a=TRUE, t=T), Phi(DISTANCE - score), test.power),
    )  # fmt: skip
    yield _in_the_ratio(words)


def _in_the_ratio(words: RocNarrator) -> Block:
    return words.step("The likelihood ratio is ${ratio} = e^({log})$, so its cut is $e^({t})$.", log=LOG_RATIO)


@question("the minimax rule", None, needs_eta=False, needs_priors=False)
def minimax(instance: Instance) -> Worked[MinimaxRule]:
    """The Bayes risk is concave in the prior. Its slope is the difference of the two classes' mean costs, which rises
    along the ROC curve, so the least favourable prior is where they are equal, or else at an end."""
    instance.require_two_labels()
    instance.require_labels_as_actions()
    losses = instance.losses
    (right0, missed), (alarm, right1) = (losses.rows[losses.actions.index(label)] for label in losses.labels)
    extra = PositiveRates(alarm - right0, missed - right1)
    if min(map(sign, extra)) <= 0:
        raise Unsupported("the minimax rule needs each label to be the cheaper action in its own class")
    curve = curve_of(instance)

    if (end := _at_an_end(curve.result, compare(right0, missed), compare(alarm, right1))) is not None:
        found, risk = end, right0 if end.rates == NOTHING else right1
    else:
        found = curve.result.reaching(extra, missed - right0, last=False)
        risk = tidy(right0 + extra.false * found.rates.false)
    prior = S.Zero if is_infinite(found.cut) else tidy(extra.false / (extra.false + extra.true * found.cut))
    rule = MinimaxRule(prior, risk, _region(instance.population, found, ">="), found.share)

    def steps() -> Iterator[Block]:
        words = RocNarrator(instance)
        if end is not None:
            yield step(
                "No rule costs less than ${risk}$ in class ${worse}$, and always predicting ${worse}$ costs no more "
                "than that in either class. So it is minimax, and the least favourable prior gives that class the "
                "probability $1$.",
                worse=instance.label_name(int(prior)), risk=risk,
            )  # fmt: skip
            return
        is_winding = found.leg is not curve.result.legs[0] or (isinstance(found.leg.part, Arc) and found.leg.part.sides)
        if is_winding and found.point is not None and _is_the_models_own(instance, prior):
            yield from _by_equal_errors(instance, prior, risk)
            return
        is_even = len(instance.problem.features) > 1 and right0 == right1 and extra.false == extra.true
        is_numerical = quadratic.is_numerical(words, curve.result.legs, found.point, risk)
        if law := words.law_for_normal_classes() if is_even else []:
            yield from (*law, *words.normal_rates())
        elif is_numerical:
            yield from quadratic.rates(words)
        else:
            yield from (*curve.steps(), *words.up_to(curve.result.legs, found))
        missing = maths("1 − {true}" if extra.true is S.One else "(1 − {true})", true=TRUE)
        first, second = _affine(right0, extra.false, FALSE), _affine(right1, extra.true, missing)
        yield words.step(
            "A test costs on average ${first}$ in class ${zero}$, and ${second}$ in class ${one}$. If the two are "
            "equal, its risk is the same for every prior. A Bayes rule with that property is minimax.",
            first=first,
            second=second,
        )
        top, bottom = _affine(S.Zero, extra.false, maths("(1 − {p})", p=_PRIOR)), times(extra.true, _PRIOR)
        odds = maths("{top}/({bottom})", top=top, bottom=bottom)
        if is_numerical:
            both = quadratic.about(joined(" = ", [first, second]), risk)
            yield step(
                "Solving for the ${t}$ at which they are equal gives the minimax risk", "{both}.", t=T, both=both
            )
            yield quadratic.its_test(words, found, "the minimax rule")
            text = "The Bayes rule for the prior ${p}$ of class ${one}$ has the cut ${odds}$, so the least favourable "
            yield words.step(text + "prior is ${prior}$.", p=_PRIOR, odds=odds, prior=quadratic.about(_PRIOR, prior))
            return
        at = "at ${point}$" if found.point is not None else _WITH_THE_TIES if found.share == 1 else _BY_A_COIN
        leg, equal = found.leg, None
        if found.point is not None and isinstance(leg.part, Arc) and not isinstance(found.point, Root | Inverse):
            false, true = leg.start.plus(leg.part.passed)
            sides = tidy(right0 + extra.false * false), tidy(right1 + extra.true * (1 - true))
            if law:
                sides = Phi(-T / DISTANCE - DISTANCE / 2), Phi(T / DISTANCE - DISTANCE / 2)
            at, equal = "where ${equal}$, that is, " + at, joined(" = ", sides)
            if not law and (solved := _in_one_exponential(sides[0] - sides[1], found.point)) is not None:
                yield step("They are equal where ${equal}$.", equal=equal)
                yield solved
                at = ""
        elif isinstance(leg.part, Chord) and found.share != 1 and max(map(size, leg.start)) <= _LONGEST_RATE:
            (false, true), mass = leg.start, leg.part.mass
            in_zero = tidy(right0 + extra.false * false), extra.false * mass.false * COIN
            in_one = tidy(right1 + extra.true * (1 - true)), -extra.true * mass.true * COIN
            equal = joined(" = ", [added(term for term in side if term != 0) for side in (in_zero, in_one)])
            text = "Let the test predict ${one}$ with probability ${coin}$ where ${tie}$."
            yield words.step(text, coin=COIN, tie=words.tie(found))
            at = "where ${equal}$, that is, at ${coin} = {share}$"
        at_the_middle = _affine(right0, extra.false, maths("{rate}", rate=Phi(-DISTANCE / 2))) if law else None
        yield words.step(
            f"They are equal {at}, so the minimax risk is" if at else "So ${point}$, and the minimax risk is",
            "{risk}.",
            risk=chain(first, second, at_the_middle, risk), point=chain(T, S.Zero if law else found.point),
            share=Evaluated(found.share), tie=words.tie(found), equal=equal or 0, coin=COIN,
        )  # fmt: skip
        yield from [_in_the_ratio(words)] * bool(law)
        at_the_point = None if law else _ratio_at_the_point(found)
        yield words.step(
            "The Bayes rule for the prior ${p}$ of class ${one}$ cuts ${ratio}$ at ${odds}$. This test has the cut "
            "${cut}$, so the least favourable prior is ${prior}$. Its Bayes region, with the ties, is",
            "{{{ratio} ≥ {c}}} = {region}.",
            p=_PRIOR, odds=odds, cut=in_short(_CUT, *filter(None, [at_the_point]), found.cut), c=_CUT,
            prior=in_short(_PRIOR, prior), region=words.region(rule.region, found.cut, with_ties=True),
        )  # fmt: skip

    return Worked(rule, steps)


def _in_one_exponential(gap: Expr, point: Expr) -> Step | None:
    """The equation gap = 0, if it is quadratic in an exponential of T, with the root that solves it at a point."""
    for call in sorted((own for own in gap.atoms(exp) if depends(own, T)), key=default_sort_key):
        terms = coefficients(gap.xreplace({call: _UNKNOWN, call**2: _UNKNOWN**2}), _UNKNOWN)
        if terms is not None and len(terms) == 3 and all(term.is_Rational for term in terms):
            polynomial = Add(*(term / terms[2] * _UNKNOWN**power for power, term in enumerate(terms))).primitive()[1]
            return step(
                "In ${v} = {call}$, this is the quadratic equation ${polynomial} = 0$, with the root ${v} = {root}$.",
                v=_UNKNOWN, call=call, polynomial=falling(polynomial, _UNKNOWN), root=tidy(substitute(call, T, point)),
            )  # fmt: skip
    return None


def _is_the_models_own(instance: Instance, prior: Expr) -> bool:
    """Whether two class laws on the line, under the 0–1 loss, were given with the least favourable prior."""
    priors = instance.population.known_priors
    return len(instance.problem.features) == 1 and instance.losses.is_zero_one and bool(priors and priors[1] == prior)


def _by_equal_errors(instance: Instance, prior: Expr, risk: Expr) -> Iterator[Block]:
    """Checking one Bayes rule is shorter than tracing a curve of several parts."""
    yield step(
        "If a rule errs with the same probability in both classes, its risk is the same for every prior. A Bayes rule "
        "with that property is minimax. We try the prior $P(Y = ⊕) = {prior}$.",
        prior=prior,
    )
    yield from instance.derived_setting() if instance.route is None else ()
    yield from (*false_positive_rate(instance).steps(), *false_negative_rate(instance).steps())
    text = "The two rates are equal. So $g^*$ is minimax, that prior is least favourable, and the minimax risk is"
    yield step(text, "{risk}.", risk=chain(maths("R(g^*)"), risk))


def _at_an_end(curve: RocPath, never: int, always: int) -> CurvePoint | None:
    """From the signs of the first class's cost less the second's, if the second label is never or always predicted."""
    if never >= 0:
        return CurvePoint(curve.legs[0], S.Infinity, S.Zero, NOTHING)
    if always < 0:
        last = curve.legs[-1].part
        return CurvePoint(curve.legs[-1], S.Zero, S(int(isinstance(last, Chord) and last.ratio == 0)), EVERYTHING)
    return None


def _affine(constant: Expr, slope: Expr, rate: Maths) -> object:
    term = rate if slope is S.One else maths("{slope}·{rate}", slope=slope, rate=rate)
    return term if constant is S.Zero else maths("{constant} + {term}", constant=constant, term=term)
