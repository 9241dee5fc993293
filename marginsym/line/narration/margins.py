"""The steps to the law of the margin."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from sympy import Expr, Symbol

from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.series import compare_terms, leading, small_mass
from marginsym.exact.sign import compare, is_infinite, sign
from marginsym.exact.tidy import tidy
from marginsym.geometry.base import SmallMargins
from marginsym.geometry.margin_law import LEVEL, Case, MarginLaw
from marginsym.geometry.wording import added, chain, margin_formula
from marginsym.line.layout import Layout
from marginsym.line.narration.phrases import MOST_ROWS, between, by_cases, place, written_out
from marginsym.line.segment import POINT, Repeated, Segment
from marginsym.line.slopes import Reach, Slope
from marginsym.line.small import Source
from marginsym.steps import Block, Evaluated, Maths, Table, joined, maths, step

_MOST_CASES_DERIVED = 8
_MOST_INTERVALS_SHOWN = 4


def margin(layout: Layout) -> Iterator[Block]:
    """The margin as a function of the feature."""
    signs = {id(segment.site): set() for segment in layout.segments}  # type: dict[int, set[int]]
    for segment in layout.segments:
        signs[id(segment.site)].add(segment.sign)

    def formula(segment: Segment) -> Expr:
        signed = tidy(layout.costs.signed_margin(segment.site.eta))
        return abs(signed) if len(signs[id(segment.site)]) > 1 else tidy(segment.sign * signed)

    shown, definition = by_cases(layout.segments, formula), margin_formula(layout.costs, layout.x)
    if shown is None:
        yield step("The margin at ${x}$ is $M = {definition}$.", x=layout.x, definition=definition)
    else:
        yield step(
            "The margin at ${x}$ is", "M = {definition} = {shown}.", x=layout.x, definition=definition, shown=shown
        )


def tie_mass(tied: list[Segment], mass: Expr) -> Iterator[Block]:
    if not tied:
        yield step("The margin is $0$ exactly on $S$, which has probability $0$, so there are no ties: $P(M = 0) = 0$.")
        return
    terms = [written_out(segment, segment.site.density, segment.low, segment.high) for segment in tied]
    working = added(terms) if len(terms) <= MOST_ROWS and terms != [mass] else None
    yield step(
        "The margin is $0$ exactly on $S$, so the tie mass is",
        "{value}.",
        value=chain(maths("P(M = 0)"), working, mass),
    )


def no_gap(layout: Layout, sources: list[Source]) -> Iterator[Block]:
    yield step(
        "The margin tends to $0$ as ${x} → {point}$, so there are positive margins as small as we please: the gap is $Δ = 0$.",
        x=layout.x,
        point=sources[0].point,
    )


def gap(layout: Layout, least: Slope | None) -> Iterator[Block]:
    if least is None:
        yield step("No margin is positive, so the gap is $Δ = ∞$.")
        return
    yield from margin(layout)
    branch = least.branch
    if branch.direction and least.segment.is_continuous:
        end = branch.low if branch.direction > 0 else branch.high
        where = maths("{x} → {end}", x=layout.x, end=end)
    else:
        where = place(least.segment)
    yield step(
        "The positive margins are least for ${where}$, so the gap is $Δ = {gap}$.",
        where=where,
        gap=Evaluated(least.extremes[0]),
    )


def margin_law(layout: Layout, reaches: list[Reach], law: MarginLaw, t: Expr) -> Iterator[Block]:
    yield from margin(layout)
    symbol = t if t.is_Symbol else Symbol("t")
    for measure in dict.fromkeys(reach.slope.segment.measure for reach in reaches):
        if isinstance(measure, Repeated):
            yield step(
                "It has period ${period}$, so we solve $M ≤ {t}$ on one period, and add up the copies.",
                period=measure.period,
                t=symbol,
            )
    yield from _branches(layout, reaches, symbol)
    stops = [*(case.start for case in law.cases[1:]), None]
    if not symbols_of(t):
        pairs = [
            (c, stop)
            for c, stop in zip(law.cases, stops, strict=True)
            if compare(c.start, t) <= 0 and (stop is None or compare(t, stop) < 0)
        ]
    else:
        pairs = list(zip(law.cases, stops, strict=True))
    if len(pairs) > _MOST_CASES_DERIVED or not any(reach.crossing is not None for reach in reaches):
        yield step("For each ${t}$, we add up the probability of the parts on which $M ≤ {t}$.", t=symbol)
        return
    for case, stop in pairs:
        yield from _case(layout, reaches, case, stop, symbol, only=len(law.cases) == 2)


def _branches(layout: Layout, reaches: list[Reach], t: Symbol) -> Iterator[Block]:
    moving = [reach for reach in reaches if reach.crossing is not None]
    if not moving:
        rows = [[place(reach.slope.segment), reach.share.least, reach.share.mass] for reach in reaches]
        yield step("It takes finitely many values.")
        yield Table(["where", "$M$", "probability"], rows)
    elif len(moving) > 2 or len({(reach.share.least, reach.share.most) for reach in moving}) > 1:
        yield step(
            "It is monotone on each of the following parts of the support, so on each, $M = {t}$ has one solution at most.",
            t=t,
        )
        rows = [
            [
                place(reach.slope.segment),
                _course(reach.slope),
                "none" if reach.crossing is None else substitute(reach.crossing, LEVEL, t),
            ]
            for reach in reaches
        ]
        yield Table(["part", "$M$", f"solution of $M = {t}$"], rows)


def _course(slope: Slope) -> Maths:
    least, most = slope.extremes
    if not slope.branch.direction:
        return maths("{value}", value=least)
    return maths("{a} ↗ {b}", a=least, b=most) if slope.branch.direction > 0 else maths("{a} ↘ {b}", a=most, b=least)


def _case(
    layout: Layout, reaches: list[Reach], case: Case, stop: Expr | None, t: Symbol, only: bool
) -> Iterator[Block]:
    if stop is None:
        yield step("No margin exceeds ${most}$, so $P(M ≤ {t}) = 1$ for ${t} ≥ {most}$.", most=case.start, t=t)
        return
    span = maths("{start} ≤ {t} < {stop}", start=case.start, t=t, stop=stop)
    parts = [part for reach in reaches if (part := _part_below(reach, case.start, t)) is not None]
    if not parts:
        yield step("No margin is below ${stop}$, so $P(M ≤ {t}) = 0$ for ${t} < {stop}$.", stop=stop, t=t)
        return
    integrals = [
        written_out(s, s.site.density, low, high) if s.is_continuous else s.mass()
        for s, low, high in _runs(parts, True)
    ]
    value = substitute(case.formula, LEVEL, t)
    exact = all(segment.is_continuous or segment.measure is POINT for segment, _, _ in parts)
    working = added(integrals) if exact and len(integrals) <= _MOST_INTERVALS_SHOWN else None
    total = chain(maths("P(M ≤ {t})", t=t), working, value)
    runs = _runs(parts, False)
    if len(runs) > _MOST_INTERVALS_SHOWN or not exact:
        yield step(
            "For ${span}$, adding up the probability of the points with $M ≤ {t}$ gives",
            "{total}.",
            span=span,
            t=t,
            total=total,
        )
        return
    event = joined(' " or " ', [_interval(layout.x, low, high) for _, low, high in runs])
    inner = only and len(runs) == 1 and depends(runs[0][1], t) and depends(runs[0][2], t) and sign(case.start) == 0
    if (
        inner
        and not any(is_infinite(end) for s in layout.segments for end in (s.low, s.high))
        and compare(stop, layout.costs.largest_margin) < 0
    ):
        yield step("So $M ≤ {t}$ exactly when", "{event}.", t=t, event=event)
        yield step(
            "This interval lies in the support up to ${t} = {stop}$. For ${span}$, therefore,",
            "{total}.",
            t=t,
            stop=stop,
            span=span,
            total=total,
        )
    else:
        yield step(
            "For ${span}$, a point of the support has $M ≤ {t}$ exactly when", "{event},", span=span, t=t, event=event
        )
        yield step("so", "{total}.", total=total)


def _part_below(reach: Reach, start: Expr, t: Symbol) -> tuple[Segment, Expr, Expr] | None:
    segment = reach.slope.segment
    if compare(reach.share.least, start) > 0:
        return None
    if reach.crossing is None or compare(reach.share.most, start) <= 0:
        return segment, segment.low, segment.high
    crossing = substitute(reach.crossing, LEVEL, t)
    return (segment, segment.low, crossing) if reach.slope.branch.direction > 0 else (segment, crossing, segment.high)


def _runs(parts: list[tuple[Segment, Expr, Expr]], same_density: bool) -> list[tuple[Segment, Expr, Expr]]:
    """Parts that touch, as one."""
    found: list[tuple[Segment, Expr, Expr]] = []
    for segment, low, high in parts:
        if found and found[-1][2] == low and segment.is_continuous and found[-1][0].measure == segment.measure:
            if not same_density or found[-1][0].site.density == segment.site.density:
                low = found.pop()[1]
        found.append((segment, low, high))
    return found


def _interval(x: Symbol, low: Expr, high: Expr) -> Maths:
    if low != high and not is_infinite(high) and tidy(low + high) == 0:
        return maths("|{x}| ≤ {high}", x=x, high=high)
    return between(x, low, high, "≤")


def small_margins(layout: Layout, sources: list[Source], found: SmallMargins, t: Symbol) -> Iterator[Block]:
    yield from margin(layout)
    x, u = layout.x, Symbol("u", positive=True)
    rows = []
    for point, group in groupby(sources, key=lambda source: source.point):
        ends = [source.end for source in group]
        local = [
            [
                leading(f, x, point, end.side).at(1 / abs(x) if is_infinite(point) else u)
                for f in (end.margin, end.density)
            ]
            for end in ends
        ]
        if len(ends) == 2 and local[0] == local[1]:
            rows.append((maths("{x} → {point}", x=x, point=point), *local[0], small_mass(ends)[0]))
        else:
            arrows = ["→" if is_infinite(point) else "↓" if end.side > 0 else "↑" for end in ends]
            rows += [
                (maths(f"{{x}} {arrow} {{point}}", x=x, point=point), *terms, small_mass([end])[0])
                for arrow, terms, end in zip(arrows, local, ends, strict=True)
            ]
    finite = any(not is_infinite(source.point) for source in sources)
    distance = ", at a distance $u$," if finite else ""
    if len(rows) == 1:
        where, size, density, mass = rows[0]
        yield step(
            f"Small positive margins arise only as ${{where}}$. There{distance} $M ~ {{size}}$ and the density is "
            "$q ~ {density}$. Solving $M = {t}$ and integrating $q$ up to that point gives the leading term ${mass}$.",
            where=where,
            size=size,
            density=density,
            t=t,
            mass=mass.at(t),
        )
    else:
        yield step(
            "Small positive margins arise only where $M$ tends to $0$. At each such place"
            f"{distance} we take the leading terms of $M$ and of the density $q$, solve $M = {{t}}$, and integrate $q$ up to that point.",
            t=t,
        )
        yield Table(
            ["place", "$M$", "$q$", f"probability of $0 < M ≤ {t}$"], [[*row[:3], row[3].at(t)] for row in rows]
        )
        mixed = any(compare_terms(row[3], found.terms[0]) for row in rows)
        yield step(
            "The terms of lowest order dominate, and we add them."
            if mixed
            else "These terms are of one order, and we add them."
        )
    if len(found.terms) > 1:
        yield step("Carrying the same expansions further gives the next terms.")
