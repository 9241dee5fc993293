"""The ROC curve as a function of the false-positive rate, and the area under it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sympy import Add, Dummy, Eq, Expr, Function, Integral, S, Sum, Symbol, Tuple, ceiling, exp, floor, sqrt

from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import derivative, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import summation, worked_integral
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic
from marginsym.exact.integrals.quadratic_forms.law import QuadraticCDF
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.monotone import Branch, inverses
from marginsym.narration.calculation import Addend, evaluation
from marginsym.narration.likelihoods import DISTANCE, LOG_RATIO
from marginsym.probability.distribution import Summand
from marginsym.problems.instance import Instance
from marginsym.questions.question import question
from marginsym.questions.roc import quadratic
from marginsym.questions.roc.curve import MAX_INTERLEAVED_ATOMS, curve_of
from marginsym.questions.roc.parts import Arc, Chord, Leg, Polyline, PositiveRates, Quadratic, T
from marginsym.questions.roc.steps import FALSE, TRUE, RocNarrator
from marginsym.steps import Approximately, Block, Maths, Worked, joined, maths, step
from marginsym.steps.letters import Letter, Phi, PhiInverse, unused
from marginsym.steps.phrases import as_a_fraction, chain, needs_fractions

FALSE_POSITIVES = PositiveRates(S.One, S.Zero)
_U = Dummy("u", positive=True)
# With more terms, a reader skips the sum.
_MOST_TERMS_SHOWN = 8


class _Row(NamedTuple):
    """The curve as a formula in _U, up to the point `stop`. On an arc, `point` is T as such a formula."""

    formula: Expr
    stop: PositiveRates
    point: Expr | None = None


def _name(u: Expr) -> Maths:
    return maths('"ROC"({u})', u=u)


def _roc_is(result: Expr, _: Instance, u: Expr) -> Maths:
    return maths("{name} = {result}", name=_name(u), result=result)


@question("the ROC curve", _roc_is, needs_eta=False, needs_priors=False)
def roc(instance: Instance, u: Expr) -> Worked[Expr]:
    """At a number, or a formula in the parameters."""
    curve = curve_of(instance)
    found = curve.result.reaching(FALSE_POSITIVES, u, last=True)

    def steps() -> Iterator[Block]:
        words = RocNarrator(instance)
        if law := words.law_for_normal_classes():
            yield from (*law, *_binormal(words, u, found.rates.true))
        elif quadratic.is_numerical(words, curve.result.legs, found.point, found.rates.true):
            yield from quadratic.at_a_level(words, found, u, _name(u))
        else:
            yield from (*curve.steps(), *words.up_to(curve.result.legs, found), *words.at_a_level(found, u, _name(u)))

    return Worked(found.rates.true, steps)


def _between_the_ends(value: Expr) -> Expr:
    """Without the cases that only tell SymPy the limits of Φ⁻¹ at 0 and 1."""
    is_one = value.is_Piecewise and all(isinstance(row.cond, Eq) for row in value.args[:-1])
    return value.args[-1].expr if is_one else value


def _binormal(words: RocNarrator, u: Expr, value: Expr) -> Iterator[Block]:
    """From the law of the log ratio of normal classes."""
    yield from words.normal_rates()
    rate = u if u.is_Symbol else Letter("u", "false-positive rate")
    general = Phi(DISTANCE + PhiInverse(rate))
    yield words.step(
        "The two arguments differ by ${D}$, and ${false} = {u}$ makes the first one ${first}$. So",
        "{curve}." if u.is_Symbol else "{general},  {curve}.",
        D=DISTANCE, u=rate, first=PhiInverse(rate), general=chain(_name(rate), general),
        curve=chain(_name(u), general if u.is_Symbol else None, _between_the_ends(value)),
    )  # fmt: skip


@question("the ROC curve", _roc_is, variable="u", needs_eta=False, needs_priors=False)
def roc_formula(instance: Instance, u: Symbol) -> Worked[Expr]:
    """For every u from 0 to 1."""
    curve = curve_of(instance)
    legs = curve.result.legs
    rows = [row for leg in legs for row in _rows(leg)]
    start = legs[0].stop if isinstance(legs[0].part, Chord) and is_infinite(legs[0].part.ratio) else legs[0].start
    value = _in_cases(rows, start, u)

    def steps() -> Iterator[Block]:
        words = RocNarrator(instance)
        if law := words.law_for_normal_classes():
            yield from (*law, *_binormal(words, u, value))
            return
        yield from (*curve.steps(), *words.traced(legs))
        if len(points := [row.point for row in rows if row.point is not None]) == 1:
            text = "Solving ${false}({t}) = {u}$ gives ${t} = {point}$, which we put into ${true}({t})$."
            yield words.step(text, u=u, point=substitute(points[0], _U, u))
        elif points:
            yield words.step("On each arc we solve ${false}({t}) = {u}$, and put that into ${true}({t})$.", u=u)
        if any(not (isinstance(leg.part, Arc) or is_infinite(leg.part.bottom)) for leg in legs):
            yield step("Tossing a coin joins each corner to the next by a straight line, whose slope is the ratio.")
        yield step("So, for $0 ≤ {u} ≤ 1$,", "{curve}.", u=u, curve=_roc_is(value, instance, u))

    return Worked(value, steps)


def _rows(leg: Leg) -> Iterator[_Row]:
    part, start = leg.part, leg.start
    if isinstance(part, Chord):
        if not is_infinite(part.ratio):
            yield _Row(tidy(start.true - part.ratio * start.false) + part.ratio * _U, leg.stop)
    elif isinstance(part, Polyline):
        yield from _corners(leg, part)
    else:
        rates = start.plus(part.passed)
        solved = list(inverses(part.branch(rates.false, start.false, leg.stop.false), _U))[:: part.way]
        for place, (branch, point) in enumerate(solved, 1):
            stop = leg.stop if place == len(solved) else rates.at(branch.high if part.way > 0 else branch.low)
            yield _Row(rates.at(point).true, stop, point)


def _corners(leg: Leg, run: Polyline) -> Iterator[_Row]:
    """A row for each atom or, if they are endless, one formula through the atom at which the rate reaches _U."""
    if abs(run.far - run.near) < MAX_INTERLEAVED_ATOMS:
        start = leg.start
        for chord in map(run.chord, map(S, range(run.near, run.far + run.way, run.way))):
            yield from _rows(Leg(chord, start, start := start.plus(chord.mass)))
        return
    rates = leg.start.plus(run.passed)
    (low, first), (high, last) = ((run.near - run.way, leg.start.false), (run.far, leg.stop.false))[:: run.way]
    is_elementary = not any(map(_is_special, rates))
    solved = list(inverses(Branch(rates.false, T, low, high, first, last, run.way), _U)) if is_elementary else []
    if len(solved) != 1 or isinstance(solved[0][1], Inverse):
        raise Unsupported("the ROC curve has too many corners to list, and they follow no formula; give u a value")
    index = (ceiling if run.way > 0 else floor)(solved[0][1], evaluate=False)
    yield _Row(substitute(rates.true + run.ratio * (_U - rates.false), T, index), leg.stop)


def _is_special(rate: Expr) -> bool:
    """Whether a sum over atoms holds more than powers, and so need not be monotone between the integers."""
    return any(T in symbols_of(node) and not isinstance(node, exp) for node in rate.atoms(Sum, Function))


def _in_cases(rows: list[_Row], start: PositiveRates, u: Symbol) -> Expr:
    """With a case of its own for each end at which SymPy would not find the value of the formula."""
    ends = []
    for formula, point in [(rows[0].formula, start), *((row.formula, row.stop) for row in rows)]:
        value = substitute(formula, _U, point.false)
        if value.has(S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity):
            ends.append((point.true, build.relation(u, "==", point.false)))
    cases = [(substitute(row.formula, _U, u), build.relation(u, "<=", row.stop.false)) for row in rows]
    return build.cases([*ends, *(case for case, after in pairwise([*cases, (None,)]) if case[0] != after[0])])


@question("the area under the ROC curve", '"AUC" = {result}', needs_eta=False, needs_priors=False)
def auc(instance: Instance) -> Worked[Expr]:
    curve = curve_of(instance)
    legs = curve.result.legs
    wide = [leg for leg in legs if not (isinstance(leg.part, Chord) and is_infinite(leg.part.ratio))]
    in_fractions = needs_fractions(own for leg in wide if isinstance(leg.part, Chord) for own in leg.part.mass)
    areas = [_area(leg, in_fractions) for leg in wide]
    value = tidy(Add(*(own.value for own in areas)))

    def steps() -> Iterator[Block]:
        words, name = RocNarrator(instance), maths('"AUC"')
        if law := words.law_for_normal_classes():
            yield from law
            yield words.step(
                "The area under the ROC curve is the probability that ${log}$ is greater at a point of class ${one}$ "
                "than at an independent one of class ${zero}$. Their difference is normal with mean ${mean}$ and "
                "variance ${variance}$, so",
                "{area}.",
                log=LOG_RATIO, mean=DISTANCE**2, variance=2 * DISTANCE**2,
                area=chain(name, Phi(DISTANCE / sqrt(2)), value),
            )  # fmt: skip
            return
        if told := words.told_by_the_route(lambda route: route.auc(value)):
            yield from told
            return
        if quadratic.is_numerical(words, legs, value):
            yield from quadratic.area(words, name, value)
            return
        if isinstance(legs[0].part, Quadratic):
            yield from curve.steps()
            text = "The area under the ROC curve is the probability that a point of class ${one}$ has a greater ratio "
            text += "than an independent one of class ${zero}$. The difference of the two forms is quadratic again, so"
            yield words.step(text, "{area}.", area=chain(name, value))
            return
        yield from (*curve.steps(), *words.traced(legs))
        kinds = {isinstance(leg.part, Arc) for leg in wide} or {False}
        smooth = "the integral of ${true}({t})·|{false}′({t})|$ over ${t}$"
        straight = "a trapezoid for each value of the ratio"
        how = " plus ".join([smooth] * (True in kinds) + [straight] * (False in kinds))
        is_shown = len(areas) <= _MOST_TERMS_SHOWN and not value.has(Integral, Sum)
        working = [joined(" + ", [own.term for own in areas]), *_evaluated(areas, value)] if is_shown else []
        text = f"The area under the ROC curve is {'made up of ' * (kinds == {False})}{how}:"
        run = legs[0].part
        if len(legs) > 1 or not isinstance(run, Polyline):
            area = chain(name, *working, value)
        elif value.has(Sum) and not symbols_of(value):
            area = maths("{name} = {sum}{size}", name=name, sum=_trapezoids(run), size=Approximately(value))
        else:
            area = chain(name, _trapezoids(run), *working, value)
        yield words.step(text, "{area}.", area=area)

    return Worked(value, steps)


def _trapezoids(run: Polyline) -> Maths:
    """Their sum, in the names of the rates."""
    (low, high), before = run.span, maths("{t} − 1" if run.way > 0 else "{t} + 1", t=T)
    template = "∑_({t} = {low})^{high} ({false}({t}) − {false}({s}))·({true}({t}) + {true}({s}))/2"
    return maths(template, t=T, s=before, low=low, high=high, false=FALSE, true=TRUE)


class _Area(NamedTuple):
    """The area under one leg, and the term that gives it. Under an arc, that stands for the `integral`."""

    value: Expr
    term: object
    integral: Summand | None = None


def _evaluated(areas: Sequence[_Area], total: Expr) -> list[Maths | None]:
    """The antiderivatives between their limits, and the value of each term, where those help."""
    if not any(own.integral for own in areas):
        return []
    return evaluation([Addend(own.integral or Summand(tidy(own.value))) for own in areas], total)


def _area(leg: Leg, in_fractions: bool) -> _Area:
    part, below = leg.part, leg.start.true
    if isinstance(part, Chord):
        width, a, b = (as_a_fraction(own) if in_fractions else own for own in (part.mass.false, below, leg.stop.true))
        term = maths("{width}·({a} + {b})/2", width=width, a=a, b=b)
        return _Area(part.mass.false * (below + leg.stop.true) / 2, term)
    if isinstance(part, Polyline):
        trapezoid = tidy(part.atom.false * (below + part.passed.true - part.atom.true / 2))
        return _Area(summation(trapezoid, T, *part.span), Sum(trapezoid, (T, *part.span)))
    if isinstance(part, Quadratic):
        return _Area(_chance_of_a_lead(*part.forms), None)
    density, height = tidy(part.way * derivative(part.passed.false, T)), tidy(below + part.passed.true)
    (low, high), product = part.span, height * density
    term = maths("∫_{low}^{high} {a}·{b} ⅆ{t}", low=low, high=high, a=height, b=density, t=T)
    found = worked_integral(product, T, low, high)
    return _Area(found.value, term, Summand(product, ((T, low, high),), record=(product, found)))


def _chance_of_a_lead(first: NormalQuadratic, second: NormalQuadratic) -> Expr:
    """That the second form exceeds the first at independent points. Their difference is a quadratic form again."""
    taken = {symbol.name for symbol in symbols_of(Tuple(*first, *second))}
    twins = {x: Symbol(unused([f"{a}_{j}" for a in "uvw"], taken)) for j, x in enumerate(first.variables, 1)}
    zeros = (S.Zero,) * len(twins)
    covariance = [*(row + zeros for row in first.covariance), *(zeros + row for row in second.covariance)]
    difference = expand(first.polynomial.xreplace(twins) - second.polynomial)
    return QuadraticCDF(difference, (*twins.values(), *second.variables), first.mean + second.mean, covariance, S.Zero)
