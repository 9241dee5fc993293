"""The steps that derive a likelihood-ratio test and its rates, along the pieces of the ROC curve in `parts`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from sympy import Expr, Function, Integral, Mul, S, Sum, Symbol, Tuple, cos, cosh, erf, erfc, erfinv, sin, sinh, sqrt

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.balls.implicit import Root
from marginsym.exact.calculus import depends, separate, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.laws.data import LineLaw
from marginsym.laws.words import one_formula
from marginsym.narration import likelihoods
from marginsym.narration.calculation import ratio_of_terms
from marginsym.narration.likelihoods import DISTANCE
from marginsym.probability.distribution import Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.segment import Segment
from marginsym.problems.instance import Instance
from marginsym.questions.roc.parts import (
    EVERYTHING,
    LOG_RATIO,
    NOTHING,
    RATIO,
    Arc,
    Chord,
    CurvePoint,
    Leg,
    Polyline,
    PositiveRates,
    T,
)
from marginsym.steps import (
    Approximately,
    Block,
    Cases,
    Evaluated,
    Given,
    Letter,
    Maths,
    Rounded,
    Step,
    Table,
    joined,
    maths,
    step,
)
from marginsym.steps.letters import Phi, random
from marginsym.steps.phrases import as_a_fraction, between, chain, needs_fractions

if TYPE_CHECKING:
    from marginsym.routes.base import Route

FALSE, TRUE = maths('"FPR"'), maths('"TPR"')
_ON_THE_SUPPORT = "On the support,"
# More places than this do not fit a cell of a table.
_MOST_PLACES = 4
# In operations. A longer density is not written under an integral, and a longer chance of a coin goes by its letter.
_LONGEST_DENSITY, _LONGEST_SHARE = 14, 2
# A reader cannot compare fractions with a larger one, so a table rounds them.
_LARGEST_DENOMINATOR = 10**5
# A fraction with a larger denominator is not carried into the next line.
_LARGEST_REPEATED = 1000
# In operations. A longer formula in the root of a cubic, or in one without a closed form, tells less than its digits.
_LONGEST_NUMBER = 5
COIN = Letter("γ", "chance of the coin")


def ratio_on_the_line(formulas: Sequence[tuple[Expr, Segment]]) -> Iterator[Block]:
    """From the formula on each stretch of the support."""
    rows = [
        (_one_power(ratio, own.x), between(own.x, *own.hull(), "≤≤" if own.is_lattice else "<<"))
        for ratio, own in formulas
    ]
    if rows:
        shown = rows[0][0] if len({ratio for ratio, _ in rows}) == 1 else Cases(rows)
        yield step(_ON_THE_SUPPORT, "{ratio}({x}) = {shown}.", ratio=RATIO, x=formulas[0][1].x, shown=shown)


def ratio_of_counts(laws: Sequence[LineLaw]) -> Iterator[Block]:
    """For two classes of counts that are listed point by point, if their ratio is geometric."""
    masses = [own for own in map(one_formula, laws) if own is not None]
    if len(laws) != 2 or len(masses) != 2 or masses[0].where != masses[1].where or len(laws[0].atoms) == 2:
        return
    x, ratio = laws[0].feature, masses[1].formula / masses[0].formula
    if any(atom.mass is S.Zero for law in laws for atom in law.atoms) or len({len(law.atoms) for law in laws}) > 1:
        return
    factor, first = ratio_of_terms(ratio, x), tidy(substitute(ratio, x, S.Zero))
    if depends(factor, x) or factor in (0, 1) or (first * factor).has(S.NaN, S.ComplexInfinity):
        return
    shown = maths("{a}·" * (first is not S.One) + "{r}^({x})", a=first, r=factor, x=x)
    trend = f"which {'rises' if factor > 1 else 'falls'} with ${{x}}$." if factor.is_Rational else ""
    display = "{ratio}({x}) = {shown}" + ("," if trend else ".")
    yield step("Dividing the masses gives", display, ratio=RATIO, x=x, shown=shown)
    yield from [step(trend, x=x)] * bool(trend)


def _one_power(ratio: Expr, x: Symbol) -> Expr:
    """Powers of numbers as a·r^x."""
    constant, shape = separate(ratio, x, Mul)
    powers = [factor.as_base_exp() for factor in Mul.make_args(shape)]
    lines = [line for base, power in powers if base.is_Rational and (line := linear(power, x)) is not None]
    if len(lines) < len(powers) or not any(lines[1:] or abs(slope) != 1 for _, slope in lines):
        return ratio
    start, factor = (Mul(*(base ** line[k] for (base, _), line in zip(powers, lines, strict=True))) for k in (0, 1))
    return tidy(constant * start) * factor**x


def quadratic(polynomial: Expr) -> Step:
    text = "The classes are normal, so its logarithm is a quadratic form, whose law in each class is known:"
    return step(text, "{name} = {polynomial}.", name=LOG_RATIO, polynomial=polynomial)


def in_a_stratum(given: Given, blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        assert isinstance(block, Step)
        if block.text == _ON_THE_SUPPORT:
            yield step("Where ${given}$,", block.display, given=given, **block.values)
        else:
            yield replace(block, given=given)


class RocNarrator:
    """Its steps may name the labels `zero` and `one`, the rates `false` and `true`, the `ratio` and `t`."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        labels = {"zero": instance.label_name(0), "one": instance.label_name(1)}
        self._names = labels | {"false": FALSE, "true": TRUE, "ratio": RATIO, "t": T}

    def step(self, text: str, display: str = "", /, **values: object) -> Step:
        names = {name: value for name, value in self._names.items() if f"{{{name}}}" in text + display}
        return step(text, display, **names | values)

    def rates(self) -> Step:
        return self.step(
            "The false-positive rate ${false}$ of a test is its probability of predicting ${one}$ if $Y = {zero}$, "
            "and the true-positive rate ${true}$ is that if $Y = {one}$."
        )

    def lemma(self, has_atoms: bool) -> Iterator[Block]:
        """What the best tests are."""
        population = self._instance.population
        yield from self.by_the_route or self._instance.class_densities()
        yield self.rates()
        are_named = self._instance.writes_densities
        ratio = "${ratio} = f_⊕/f_⊖$" if are_named else "${ratio}$ of class ${one}$ to class ${zero}$"
        yield self.step(
            f"By the Neyman–Pearson lemma, the best tests predict ${{one}}$ where the likelihood ratio {ratio} exceeds "
            f"a cut{', and may toss a coin where it equals the cut' * has_atoms}."
        )
        if population.known_priors is None:
            odds = tidy(population.priors[0] / population.priors[1])
            yield self.step(
                "The label ${one}$ has the probability $P(Y = {one}) = E[{eta}] = {prior}$. By Bayes' theorem, the "
                "probability of each point is weighted by $({eta})/(P(Y = {one}))$ in class ${one}$, and by "
                "$({other})/(P(Y = {zero}))$ in class ${zero}$. So",
                "{ratio} = (P(Y = {zero}))/(P(Y = {one}))·({eta})/({other}) = "
                + "{odds}·" * (odds is not S.One)
                + "({eta})/({other}).",
                other=self._instance.posterior_name(0),
                odds=odds,
                eta=self._instance.posterior_name(1),
                prior=population.priors[1],
            )

    @cached_property
    def by_the_route(self) -> list[Block]:
        """The ratio of the densities of several features, if the model's structure gives it."""
        return self.told_by_the_route(lambda route: route.likelihood_ratio())

    def told_by_the_route(self, tell: Callable[[Route], Iterable[Block]]) -> list[Block]:
        """Nothing for one feature, or if no route leads there."""
        if len(self._instance.problem.features) < 2 or (route := self._instance.route) is None:
            return []
        # The routes take a while to load, which a plain answer need not wait for.
        from marginsym.routes.base import OffRoute

        try:
            return list(tell(route))
        except OffRoute:
            return []

    @cached_property
    def parts_by_ratio(self) -> dict[Expr, list[object]]:
        """The route's names for the sets on which the ratio is constant, which then stand for the engine's places."""
        return self._instance.route.parts_by_ratio() if self.by_the_route and self._instance.route else {}

    def _where(self, chord: Chord) -> Maths | None:
        if self.parts_by_ratio or not 0 < len(chord.places) <= _MOST_PLACES:
            return None
        each = (own if isinstance(own, Maths) else maths("{x} = {own}", x=chord.x, own=own) for own in chord.places)
        return joined(' " or " ', each)

    def tie(self, found: CurvePoint) -> Maths:
        """Where the test tosses its coin, in terms of the feature if that is short."""
        where = self._where(found.leg.part) if isinstance(found.leg.part, Chord) else None
        return where or maths("{ratio} = {cut}", ratio=RATIO, cut=found.cut)

    def region(self, found: Region, cut: Expr, with_ties: bool) -> object:
        """The set `found`, where the ratio passes a cut: by the route's parts, or as it writes its sets."""
        taken = (names for ratio, names in self.parts_by_ratio.items() if compare(ratio, cut) >= (not with_ties))
        if parts := [name for names in taken for name in names]:
            bracketed = (maths("({part})", part=own) if isinstance(own, Maths) else own for own in parts)
            return joined(" ∪ ", bracketed) if parts[1:] else parts[0]
        route = self._instance.route if self.by_the_route else None
        return Evaluated(route.written_set(found) if route else found)

    def traced(self, legs: Sequence[Leg]) -> Iterator[Block]:
        """How the rates rise as the cut falls, along the first legs of a curve."""
        for are_chords, run in groupby(legs, key=lambda leg: isinstance(leg.part, Chord)):
            if are_chords:
                yield from self._corners([(leg.part, leg.stop) for leg in run if isinstance(leg.part, Chord)])
            else:
                yield from (block for leg in run for block in self._along(leg))

    def _corners(self, chords: Sequence[tuple[Chord, PositiveRates]]) -> Iterator[Block]:
        if len(chords) == 1:
            [(chord, stop)] = chords
            where = self._where(chord)
            text = "The set where ${ratio} = {value}$" + ", that is, where ${where}$," * bool(where)
            text += " has the probability ${a}$ in class ${zero}$, and ${b}$ in class ${one}$."
            text += " Taking it in brings the rates to ${rates}$." * (stop != chord.mass)
            false, true = chord.mass
            yield self.step(text, value=chord.ratio, where=where or 0, a=false, b=true, rates=_both(stop))
            return
        yield self.step(
            "Lowering the cut takes in the values of ${ratio}$ from the greatest down. Each row of the table adds its "
            "probability in class ${zero}$ to ${false}$, and that in class ${one}$ to ${true}$."
        )
        has_places, x = all(self._where(chord) for chord, _ in chords), chords[0][0].x
        are_points = has_places and all(len(c.places) == 1 and not isinstance(c.places[0], Maths) for c, _ in chords)
        event = (list(x) if isinstance(x, Tuple) else x) if are_points else maths("·")
        classes = [maths("P({event} | Y = {k})", event=event, k=self._names[name]) for name in ("zero", "one")]
        cells = [[*map(_cell, (*c.mass, c.ratio, *stop))] for c, stop in chords]
        if needs_fractions(_cell(own) for c, _ in chords for own in c.mass):
            cells = [[*map(as_a_fraction, row)] for row in cells]
        rows = [[*[list(c.places)] * has_places, *row] for (c, _), row in zip(chords, cells, strict=True)]
        header = [*[x] * has_places, *classes, RATIO, FALSE, TRUE]
        if all(names := [self.parts_by_ratio.get(chord.ratio) for chord, _ in chords]):
            header, rows = ["part", *header], [[name, *row] for name, row in zip(names, rows, strict=True)]
        yield Table(header, rows)

    def _along(self, leg: Leg) -> Iterator[Block]:
        part, is_first = leg.part, leg.start == NOTHING
        assert not isinstance(part, Chord)
        sides = part.sides if isinstance(part, Arc) and part.sides else ((part, T),)
        takes = "predicts ${one}$ where" if is_first else "also takes in the points with"
        if part.x in (RATIO, LOG_RATIO):
            text = "For ${span}$, the test ${x} > {t}$" + f" {takes} ${{taken}}$. It" * (len(sides) > 1)
        else:
            is_whole = all(map(is_infinite, part.span)) or (is_first and leg.stop == EVERYTHING and len(sides) == 1)
            trend = "is symmetric about ${centre}$, and " * (len(sides) > 1) + ("falls" if part.way > 0 else "rises")
            trend += " with ${x}$" + " for ${within}$" * (not is_whole)
            text = f"The ratio {trend}. So {'such a test' if is_first else 'a lower cut'} {takes} ${{taken}}$"
            text += ", with ${t}$ an integer" * (isinstance(part, Polyline) and part.place == T) + ", and"
        values = {
            "x": part.x,
            "taken": _taken(part, lambda x: x),
            "span": between(T, *part.span),
            "centre": (sides[0][1] + T) / 2,
        }
        false, true = (self._rate(leg, label) for label in (0, 1))
        within = between(part.x, *part.span, "≤≤" if isinstance(part, Polyline) else "<<")
        yield self.step(f"{text} has the rates", "{rate},", rate=false, within=within, **values)
        yield step("", "{rate}.", rate=true)

    def _rate(self, leg: Leg, label: int) -> Maths:
        """FPR(t) or TPR(t): what came before, and the probability of what is taken in."""
        part, name = leg.part, maths("{rate}({t})", rate=(FALSE, TRUE)[label], t=T)
        assert not isinstance(part, Chord)
        before = [own for own in [leg.start[label]] if own != 0]
        if isinstance(part, Polyline) and isinstance(part.x, Symbol):
            total = Sum(substitute(part.atom[label], T, part.x), (part.x, *(part.near, T)[:: part.way]))
            value = leg.start.plus(part.passed)[label]
            is_plain = not value.has(Sum, Function) and size(value) <= _LONGEST_DENSITY
            return chain(name, joined(" + ", [*before, total]), value if is_plain else None)
        value = leg.start.plus(part.passed)[label]
        if not isinstance(part.x, Symbol) or part.given:
            return chain(name, value)
        chance = maths("P({event} | Y = {label})", event=_taken(part, random), label=self._instance.label_name(label))
        integral = _integral(part, label) if isinstance(part, Arc) and not part.sides else None
        if not before and (tail := self._normal_tail(part, label)) is not None:
            value = tail
        return chain(name, *(own and joined(" + ", [*before, own]) for own in (chance, integral)), value)

    def _normal_tail(self, part: Arc | Polyline, label: int) -> Expr | None:
        """With the standardisation left whole, where the printer would divide the mean by the deviation."""
        line = self._instance.population.distribution
        if not isinstance(line, LineDistribution) or line.parts != 2 or not isinstance(part, Arc):
            return None
        name = line.laws[label].name
        if not name or name[0] != "Normal" or part.sides or part.x != line.x or not is_infinite(part.near):
            return None
        mean, deviation = name[1]
        if not (mean.is_Integer and deviation.is_Integer) or mean == 0 or deviation == 1:
            return None
        return Phi(Mul(1 / deviation, part.way * (T - mean), evaluate=False))

    def up_to(self, legs: Sequence[Leg], found: CurvePoint) -> Iterator[Block]:
        """The legs that a test has passed, and its own."""
        own = next(place for place, leg in enumerate(legs) if leg is (found.run or found.leg))
        yield from self.traced(legs[: own + 1])
        if found.run is not None and isinstance(chord := found.leg.part, Chord):
            yield self.step(
                "The test stops at ${place}$, where ${ratio} = {value}$. Without that value its rates are "
                "${before}$, and with it they are ${after}$.",
                place=self._where(chord), value=chord.ratio, before=_both(found.leg.start), after=_both(found.leg.stop),
            )  # fmt: skip

    def at_a_level(self, found: CurvePoint, level: Expr, name: Maths) -> Iterator[Block]:
        """How a test spends a false-positive rate, and the true-positive rate that it gets, under a name."""
        part, start, power = found.leg.part, found.leg.start, found.rates.true
        if isinstance(part, Chord) and found.share not in (S.Zero, S.One):
            if found.run is None and start != NOTHING:
                ends = (Rounded(own) if _is_long(own) else own for own in (start.false, found.leg.stop.false))
                yield self.step(
                    "We stop here, as the level lies between ${ends}$, the values of ${false}$ without and with the "
                    "points where ${tie}$.",
                    ends=joined(' " and " ', ends), tie=self.tie(found),
                )  # fmt: skip
            left = level if start.false == 0 else maths("{level} − {spent}", level=level, spent=start.false)
            working = None if part.mass.false == 1 else _quotient(left, part.mass.false)
            text = "To reach ${false} = {level}$, the test predicts ${one}$ where ${tie}$ with probability"
            coin = coin_name(found)
            words = (text + " ${share}$,", "") if working is None else (text, "{share},")
            yield self.step(*words, level=level, tie=self.tie(found), share=chain(coin, working, found.share))
            gained = maths("{share}·{mass}", share=coin or found.share, mass=part.mass.true)
            working = joined(" + ", [*[start.true] * (start.true != 0), gained])
            if coin and power.is_number and (not power.is_Rational or _is_unwieldy(power)):
                value = maths("{name} = {working}{size}", name=name, working=working, size=Approximately(power))
            else:
                value = chain(name, None if part.mass.true in (0, 1) else working, power)
            yield step("and so", "{power}.", power=value)
        elif found.point is not None and not is_infinite(found.point):
            scores, own = _normal_quantiles(found.point), maths("{a}({t})", a=TRUE, t=T)
            yield self.step(
                "Solving ${false}({t}) = {level}$ gives ${point}$, " + "where {scores}, " * bool(scores) + "and so",
                "{power}.",
                level=level, point=chain(T, found.point), scores=scores, power=in_short(name, own, power),
            )  # fmt: skip
        else:
            text = "The rate ${false} = {level}$ needs no coin, and"
            yield self.step(text, "{power}.", level=level, power=chain(name, power))

    def normal_rates(self) -> Iterator[Block]:
        """The rates of the best tests, after the `law_for_normal_classes`."""
        yield self.rates()
        yield self.step(
            "By the Neyman–Pearson lemma, the best tests predict ${one}$ where ${log} > {t}$. Standardising gives",
            "{false}({t}) = {a},  {true}({t}) = {b}.",
            log=likelihoods.LOG_RATIO, a=Phi(-T / DISTANCE - DISTANCE / 2), b=Phi(-T / DISTANCE + DISTANCE / 2),
        )  # fmt: skip

    def law_for_normal_classes(self) -> list[Block]:
        """The steps to the law of the log ratio, if the classes are normal with one covariance, and otherwise none."""
        # The routes take a while to load, which a plain answer need not wait for.
        from marginsym.routes.discriminant import Discriminant

        route = self._instance.route
        if not (isinstance(route, Discriminant) and route.is_the_whole_ratio and self._instance.costs):
            return []
        return [*route.log_ratio(), *route.law_of_the_ratio()]


def _normal_quantiles(point: Expr) -> list[Maths]:
    """The decimal of each value of Φ⁻¹ in a formula, which a reader would look up in a table."""
    scores = (sqrt(2) * own for own in point.atoms(erfinv) if own.is_number and point.has(sqrt(2)))
    return [maths("{score}{size}", score=own, size=Approximately(own)) for own in scores if own not in (point, -point)]


def in_short(*sides: Any) -> Maths:
    """An equation, with only the decimal of its last side if that is a long number."""
    *names, value = sides
    if symbols_of(value) or size(value) <= _LONGEST_NUMBER or not value.has(Root, sin, cos, sinh, cosh):
        return chain(*sides)
    return maths("{names}{digits}", names=joined(" = ", names), digits=Approximately(value))


def coin_name(found: CurvePoint) -> Letter | None:
    """The letter for the chance of the test's coin, if that is too long to repeat."""
    share = found.share
    return COIN if (_is_unwieldy(share) if share.is_Rational else size(share) > _LONGEST_SHARE) else None


def _is_unwieldy(fraction: Expr) -> bool:
    """Whether it has a long denominator, and no short decimal."""
    return bool(fraction.q > _LARGEST_REPEATED and 10**6 % fraction.q)


def _integral(arc: Arc, label: int) -> Maths | None:
    """That of one class's density over what the test takes in. A normal tail is read off from Φ instead."""
    if arc.densities is None or arc.passed[label].has(erf, erfc, Integral):
        return None
    density = tidy(arc.densities[label])
    if size(density) > _LONGEST_DENSITY:
        return None
    return maths("{integral}", integral=Integral(density, (arc.x, *(arc.near, T)[:: arc.way])))


def _is_long(value: Expr) -> bool:
    return bool(
        value.q > _LARGEST_DENOMINATOR if value.is_Rational else value.is_number and size(value) > _LONGEST_NUMBER
    )


def _cell(value: Expr) -> object:
    return Approximately(value) if value.is_Rational and value.q > _LARGEST_DENOMINATOR else value


def _quotient(top: object, bottom: Expr) -> Maths:
    return maths("({top})/({bottom})", top=top, bottom=bottom)


def _taken(part: Arc | Polyline, written: Callable[[Any], object]) -> Maths:
    """What a test takes in along a part, with each statistic as `written`. Two sides make one condition if they can."""
    sides = part.sides if isinstance(part, Arc) and part.sides else ((part, T),)
    (first, low), (last, high) = sides[0], sides[-1]
    if len(sides) == 2 and first.x == last.x and not (first.given or last.given):
        x = written(first.x)
        are_joined, are_rays = first.near == last.near, is_infinite(first.near) and is_infinite(last.near)
        if low == -high and (are_joined or are_rays):
            return maths("|{x}| < {t}" if are_joined else "|{x}| > {t}", x=x, t=high)
        if are_joined:
            return between(x, low, high)
    return joined(' " or " ', [_positive_region(side, written(side.x), point) for side, point in sides])


def _positive_region(part: Arc | Polyline, x: object, point: Expr) -> Maths:
    """The condition on `x` under which a test predicts 1, within one piece of the curve that it follows up to `point`.

    That is from the end with the highest ratio to `point`. Ends are included for atoms, and left out for a density.
    """
    low, high = (part.near, point)[:: part.way]
    if isinstance(part, Polyline):
        low, high = (end if is_infinite(end) else substitute(part.place, T, end) for end in (low, high))
    found = between(x, low, high, "≤≤" if isinstance(part, Polyline) else "<<")
    return found if part.given is None else maths('({given} " and " {found})', given=part.given, found=found)


def _both(rates: PositiveRates) -> Maths:
    u, v = map(Evaluated, rates)
    return maths('{false} = {u} " and " {true} = {v}', false=FALSE, true=TRUE, u=u, v=v)
