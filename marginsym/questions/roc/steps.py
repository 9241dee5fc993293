"""The words for likelihood-ratio tests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sympy import Expr, S

from marginsym.exact.calculus import substitute
from marginsym.exact.signs.sign import is_infinite
from marginsym.probability.line.segment import Segment
from marginsym.problems.instance import Instance
from marginsym.questions.roc.parts import LOG_RATIO, NOTHING, RATIO, Arc, Chord, CurvePoint, Leg, Polyline, Rates, T
from marginsym.steps import Block, Cases, Evaluated, Given, Heading, Maths, Table, joined, maths, step
from marginsym.steps.phrases import between, chain

FALSE, TRUE = maths('"FPR"'), maths('"TPR"')
# More places than this do not fit a cell of a table.
_MOST_PLACES = 4


def label_names(instance: Instance) -> dict[str, object]:
    return {"zero": instance.label_name(0), "one": instance.label_name(1)}


def lemma(instance: Instance, has_atoms: bool) -> Iterator[Block]:
    """What the best tests are."""
    names, population = label_names(instance), instance.population
    if population.known_priors is None:
        yield step(
            "The label ${one}$ has the probability $P(Y = {one}) = E[{eta}] = {prior}$. By Bayes' theorem, the "
            "likelihood ratio ${ratio}$ of class ${one}$ to class ${zero}$ is the posterior odds over the prior odds.",
            eta=instance.posterior_name(1),
            prior=population.priors[1],
            ratio=RATIO,
            **names,
        )
    else:
        yield step("Let ${ratio}$ be the likelihood ratio of class ${one}$ to class ${zero}$.", ratio=RATIO, **names)
    coin = ", and may toss a coin where it equals the cut" * has_atoms
    yield step(
        "The false-positive rate ${false}$ of a test is its probability of predicting ${one}$ in class ${zero}$, and "
        "the true-positive rate ${true}$ is that in class ${one}$. By the Neyman–Pearson lemma, the best tests "
        f"predict ${{one}}$ where ${{ratio}}$ exceeds a cut{coin}.",
        false=FALSE,
        true=TRUE,
        ratio=RATIO,
        **names,
    )


def ratio_on_the_line(formulas: Sequence[tuple[Expr, Segment]]) -> Iterator[Block]:
    """The formula on each stretch of the support."""
    rows = [(ratio, between(own.x, *own.hull(), "≤≤" if own.is_lattice else "<<")) for ratio, own in formulas]
    if rows:
        shown = rows[0][0] if len({ratio for ratio, _ in rows}) == 1 else Cases(rows)
        yield step("On the support,", "{ratio}({x}) = {shown}.", ratio=RATIO, x=formulas[0][1].x, shown=shown)


def in_a_stratum(given: Given, blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if getattr(block, "text", "") == "On the support,":
            yield step("Where ${given}$,", block.display, given=given, **block.values)  # type: ignore[union-attr]
        else:
            yield block if isinstance(block, Heading) else replace(block, given=given)


def traced(legs: Sequence[Leg]) -> Iterator[Block]:
    """How the rates rise as the cut falls, along the first legs of a curve."""
    waiting: list[Leg] = []
    for leg in legs:
        if isinstance(leg.part, Chord):
            waiting.append(leg)
            continue
        yield from _corners(waiting)
        waiting = []
        yield from _along(leg)
    yield from _corners(waiting)


def _corners(legs: Sequence[Leg]) -> Iterator[Block]:
    chords = [(leg.part, leg.stop) for leg in legs if isinstance(leg.part, Chord)]
    if len(chords) == 1:
        [(chord, stop)] = chords
        yield step(
            "The set where ${ratio} = {value}$ has the probability ${mass0}$ in the first class and ${mass1}$ in the "
            "second. Taking it in brings the rates to ${false} = {u}$ and ${true} = {v}$.",
            ratio=RATIO, value=chord.ratio, mass0=chord.mass.false, mass1=chord.mass.true,
            false=FALSE, true=TRUE, u=stop.false, v=stop.true,
        )  # fmt: skip
    elif chords:
        yield step(
            "We take in the values of ${ratio}$ from the greatest down. The table gives the probability of each in the "
            "two classes, and the rates once it is taken in.",
            ratio=RATIO,
        )
        has_places = all(0 < len(chord.places) <= _MOST_PLACES for chord, _ in chords)
        rows = [[*[list(chord.places)] * has_places, chord.ratio, *chord.mass, *stop] for chord, stop in chords]
        yield Table([*["where"] * has_places, RATIO, "first class", "second class", FALSE, TRUE], rows)


def _taken(part: Arc | Polyline, point: Expr) -> Maths:
    """The points from the near end of a part up to one within it."""
    low, high = (part.near, point)[:: part.way]
    if isinstance(part, Polyline):
        low, high = (end if is_infinite(end) else substitute(part.place, T, end) for end in (low, high))
    found = between(part.x, low, high, "≤≤" if isinstance(part, Polyline) else "<<")
    return found if part.given is None else joined(", ", [part.given, found])


def _along(leg: Leg) -> Iterator[Block]:
    part, is_first = leg.part, leg.start == NOTHING
    assert not isinstance(part, Chord)
    sides = part.sides if isinstance(part, Arc) and part.sides else ((part, T),)
    takes = "predicts the second label where" if is_first else "also takes in the points with"
    if part.x in (RATIO, LOG_RATIO):
        text = "The test ${x} > {t}$, for ${span}$," + f" {takes} ${{taken}}$. It" * (len(sides) > 1)
    else:
        trend = "falls" if part.way > 0 else "rises"
        trend += " with ${x}$" + " for ${within}$" * (not all(map(is_infinite, part.span)))
        trend += ", and is symmetric about ${centre}$" * (len(sides) > 1)
        text = f"The ratio {trend}. So {'such a test' if is_first else 'a lower cut'} {takes} ${{taken}}$, and"
    rates = leg.start.plus(part.passed)
    yield step(
        f"{text} has the rates",
        "{false}({t}) = {u},  {true}({t}) = {v}.",
        false=FALSE, true=TRUE, u=rates.false, v=rates.true, x=part.x, t=T,
        taken=joined(' " or " ', [_taken(side, point) for side, point in sides]),
        span=between(T, *part.span),
        within=between(part.x, *part.span, "≤≤" if isinstance(part, Polyline) else "<<"),
        centre=(sides[0][1] + T) / 2,
    )  # fmt: skip


def up_to(legs: Sequence[Leg], found: CurvePoint) -> Iterator[Block]:
    """The legs that a test has passed, and its own."""
    own = next(place for place, leg in enumerate(legs) if leg is (found.run or found.leg))
    yield from traced(legs[: own + 1])
    if found.run is not None and isinstance(chord := found.leg.part, Chord):
        yield step(
            "The test stops at the value ${place}$, where ${ratio} = {value}$. Without that value its rates are "
            "${before}$, and with it they are ${after}$.",
            place=chord.places[0],
            ratio=RATIO,
            value=chord.ratio,
            before=rates_are(found.leg.start),
            after=rates_are(found.leg.stop),
        )


def rates_are(rates: Rates) -> Maths:
    return maths("{false} = {u}, {true} = {v}", false=FALSE, true=TRUE, u=Evaluated(rates[0]), v=Evaluated(rates[1]))


def at_a_level(found: CurvePoint, level: Expr, name: Maths) -> Iterator[Block]:
    """How a test spends a false-positive rate, and the true-positive rate that it gets, under a name."""
    part, start = found.leg.part, found.leg.start
    if isinstance(part, Chord) and found.share not in (S.Zero, S.One):
        working = maths("({level} − {spent})/({mass})", level=level, spent=start.false, mass=part.mass.false)
        yield step(
            "To reach ${false} = {level}$, the test predicts the second label where ${ratio} = {cut}$ with probability",
            "{share},",
            false=FALSE, level=level, ratio=RATIO, cut=found.cut, share=chain(working, found.share),
        )  # fmt: skip
        gained = maths("{got} + {share}·{mass}", got=start.true, share=found.share, mass=part.mass.true)
        yield step("and so", "{power}.", power=chain(name, gained, found.rates.true))
    elif found.point is not None and not is_infinite(found.point):
        yield step(
            "Solving ${false}({t}) = {level}$ gives ${point}$, and so",
            "{power}.",
            false=FALSE, t=T, level=level, point=chain(T, found.point),
            power=chain(name, maths("{true}({t})", true=TRUE, t=T), found.rates.true),
        )  # fmt: skip
    else:
        text = "The rate ${false} = {level}$ needs no coin, and"
        yield step(text, "{power}.", false=FALSE, level=level, power=chain(name, found.rates.true))
