"""Where the margin takes a level t, on each part of the support on which it is monotone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from sympy import Abs, Expr, Function, S, Symbol, acos, asin, pi

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.narration.line.equations import equation, is_solved, odds_name, stripped, undone, unsigned
from marginsym.narration.line.phrases import place, whole_eta
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.segment import LENGTH, POINT, Repeated
from marginsym.probability.margin_law import LEVEL
from marginsym.steps import Block, Maths, Table, joined, maths, step


def solutions(layout: Layout, parts: list[MonotonePart], t: Symbol, listed: bool) -> Iterator[Block]:
    """Where M = t. The parts are always `listed` if the cases will not be derived one by one."""
    for measure in dict.fromkeys(part.segment.measure for part in parts):
        if isinstance(measure, Repeated):
            where = "It has" if len({s.measure for s in layout.stretches}) == 1 else "Far enough out, it has"
            yield step(
                f"{where} period ${{period}}$, so we solve $M ≤ {{t}}$ on one period and add up its shifts.",
                period=measure.period,
                t=t,
            )
    yield from _key_step(layout, parts, t)
    moving = [part for part in parts if part.crossing is not None]
    even = are_mirrored([(s.segment.low, s.segment.high) for s in parts]) and all(
        a.crossing is not None
        and b.crossing is not None
        and a.segment.measure is LENGTH
        and _opposite(a.crossing, b.crossing)
        for a, b in zip(parts, reversed(parts), strict=True)
    )
    plain = all(part.segment.measure in (LENGTH, POINT) for part in parts)
    # Of an even margin with four parts, the two on the right tell all.
    half = moving[2:] if even and len(moving) == 4 else moving
    paired = plain and len(half) == 2 and half[0].component.least == half[1].component.least
    if not listed and (len(moving) == 1 or (paired and whole_eta(layout) is not None)):
        return
    if not listed and (eta := whole_eta(layout)) is not None and _only_the_density_has_pieces(parts):
        yield from _across_pieces(layout.cut.signed_margin(eta), parts, t)
        return
    text = "On each of the following parts of the support, $M$ is monotone, so $M = {t}$ has at most one solution:"
    if len(moving) < len(parts):
        text = "On each of the following parts of the support, $M$ is constant or monotone:"
    if even:
        text = "Since $M$ is even, it is enough to take ${x} > 0$. " + text
    yield step(text, t=t, x=layout.x)
    rows = [
        [place(s.segment), _branch(s), "" if s.crossing is None else at_level(s.crossing, t)]
        for s in parts[len(parts) // 2 if even else 0 :]
    ]
    yield Table(["part", "$M$", maths('"solution of " M = {t}', t=t)], rows)


def _only_the_density_has_pieces(parts: list[MonotonePart]) -> bool:
    """Whether M is monotone, or falls and then rises, with one solution of M = t each way across those pieces."""
    if any(part.crossing is None or part.segment.measure is not LENGTH for part in parts):
        return False
    ways = [way for (way, _), _ in groupby(parts, key=lambda part: (part.branch.direction, part.crossing))]
    return (len(ways) == 1 or ways == [-1, 1]) and all(
        a.segment.high == b.segment.low
        and (a.segment.density != b.segment.density or a.branch.direction != b.branch.direction)
        for a, b in pairwise(parts)
    )


def _across_pieces(signed: Expr, parts: list[MonotonePart], t: Symbol) -> Iterator[Block]:
    """The event M <= t once, and the levels at which it reaches another piece of the density."""
    x = parts[0].segment.x
    line = linear(signed, x) if len({part.segment.sign for part in parts}) == 2 else None
    if line is not None and (way := known_sign(line[1])):
        distance = Abs(x + tidy(line[0] / line[1]), evaluate=False)
        yield step("So $M ≤ {t}$ means ${distance} ≤ {reach}$.", t=t, distance=distance, reach=tidy(way * t / line[1]))
    joints = [a for a, b in pairwise(parts) if a.segment.density != b.segment.density]
    if joints:
        places = [maths("{x} = {end}", x=x, end=part.segment.high) for part in joints]
        levels = [part.extremes[part.branch.direction > 0] for part in joints]
        differ = len(set(levels)) > 1
        text = f"The density changes its formula at {{places}}, where $M$ is {{levels}}{' respectively' * differ}."
        yield step(text, places=places, levels=levels if differ else levels[:1])


def _key_step(layout: Layout, parts: list[MonotonePart], t: Symbol) -> Iterator[Block]:
    eta, x, cut, odds = whole_eta(layout), layout.x, layout.cut, odds_name(layout)
    if odds is not None and cut.is_plain:
        distance = maths("|{odds}|", odds=odds) if isinstance(odds, Maths) else Abs(unsigned(odds), evaluate=False)
        if isinstance(odds, Maths) or depends(odds / x, x):
            yield step("So $M ≤ {t}$ means ${size} ≤ 2 artanh {t}$, as long as $0 ≤ {t} < 1$.", size=distance, t=t)
        return
    ways = sorted({part.segment.sign for part in parts if part.crossing is not None})
    if odds is not None:
        sides = [(odds, maths("ln({a}/{b})", a=cut.at_zero + w * t, b=cut.at_one - w * t)) for w in ways]
    elif eta is not None:
        signed, needs_a_square = cut.signed_margin(eta), eta.is_rational_function(x) and not is_solved(eta, x)
        sides = [undone(signed, x, w * t)[-1] if needs_a_square else stripped(signed, x, w * t) for w in ways]
        if sides[0][1] in (t, -t) or not _is_worth_showing(sides[0][0], x, len(parts)):
            return
    else:
        return
    yield step("The equation $M = {t}$ reduces to", "{sides}.", t=t, sides=joined(' " or " ', map(equation, sides)))


def _is_worth_showing(inner: Expr, x: Symbol, parts: int) -> bool:
    """Whether an equation for `inner` is a step between M = t and its solutions."""
    return inner != x and is_solved(inner, x) and not (inner.is_Pow and parts <= 2)


def _branch(part: MonotonePart) -> Maths:
    least, most = part.extremes
    if not part.branch.direction:
        return maths("{value}", value=least)
    return maths("{a} ↗ {b}", a=least, b=most) if part.branch.direction > 0 else maths("{a} ↘ {b}", a=most, b=least)


def at_level(solution: Expr, t: Symbol) -> Expr:
    """With π/2 ± arcsin t for arccos(∓t), so that the length between two solutions can be read off."""
    centred = (own for own in solution.atoms(acos) if substitute(own.args[0], LEVEL, S.Zero) is S.Zero)
    found = solution.xreplace({own: pi / 2 - asin(own.args[0]) for own in centred})
    return substitute(expand(found) if found != solution and len(found.atoms(Function)) == 1 else found, LEVEL, t)


def _opposite(a: Expr, b: Expr) -> bool:
    return a == -b or (not is_infinite(a) and not is_infinite(b) and vanishes(a + b))


def are_mirrored(spans: Sequence[tuple[Expr, Expr]]) -> bool:
    return all(_opposite(a[0], b[1]) for a, b in zip(spans, reversed(spans), strict=True))
