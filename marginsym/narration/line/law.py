"""The steps to P(M <= t)."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sympy import Abs, Add, Expr, Function, Integral, S, Sum, Symbol, acos, asin, atanh, erf, erfc, exp, pi

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import antiderivative
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite
from marginsym.exact.solving.pieces import is_entire
from marginsym.narration.calculation import LONGEST_LINE, between_limits, readable
from marginsym.narration.line import counts, integrals
from marginsym.narration.line.equations import equation, is_solved, odds_name, stripped, undone, unsigned
from marginsym.narration.line.margins import margin
from marginsym.narration.line.phrases import holds_at, place, whole_eta
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Repeated, Segment
from marginsym.probability.margin_law import LEVEL, LevelCase, MarginLaw, has_a_value
from marginsym.steps import Block, Letter, Maths, Role, Table, joined, maths, step
from marginsym.steps.letters import level_letter, random
from marginsym.steps.phrases import between, chain, times

_MOST_CASES_DERIVED, _MOST_CASES_OF_COUNTS, _MOST_TERMS = 5, 2, 4
# Formulas that are longer than this in all are not printed twice.
_LONGEST_REPEATED = 12
_LONGEST_END = 7
_MOST_NORMAL_CHANCES = 4
_CDF = Letter("F", "law of the feature")


class _Run(NamedTuple):
    """A part of a segment on which M <= t. On integers, its ends are those of the index."""

    segment: Segment
    low: Expr
    high: Expr


def margin_law(layout: Layout, parts: list[MonotonePart], law: MarginLaw, t: Expr) -> Iterator[Block]:
    yield from margin(layout)
    symbol = level_letter(t)
    if all(part.crossing is None for part in parts):
        yield step("So $P(M ≤ {t})$ is a step function, which rises at each value of $M$ by its probability.", t=symbol)
        return
    cases = _stages(parts, law)
    spans = list(zip(cases, [*(case.start for case in cases[1:]), None], strict=True))
    if not symbols_of(t):
        spans = [(c, stop) for c, stop in spans if compare(c.start, t) <= 0 and (stop is None or compare(t, stop) < 0)]
    if len(spans) > _MOST_CASES_OF_COUNTS and counts.has_a_table(layout, parts):
        yield from counts.margin_law(layout, parts, symbol)
        return
    yield from _solutions(layout, parts, symbol, listed=len(spans) > _MOST_CASES_DERIVED)
    if len(spans) > _MOST_CASES_DERIVED:
        yield step(
            "For each ${t}$ we add up the probability of the points with $M ≤ {t}$ on all these parts. The formula "
            "changes whenever ${t}$ passes a value of $M$ at the end of a part.",
            t=symbol,
        )
        return
    before, cdf = None, _normal_cdf(layout, law) if symbols_of(t) else None
    if cdf is not None:
        text = "The distribution function of ${X}$ is"
        yield step(text, "{F}({x}) = {cdf}.", X=random(layout.x), F=_CDF, x=layout.x, cdf=cdf)
    for case, stop in spans:
        if stop is None:
            yield from _last_jump(parts, case.start, symbol)
            last = step(
                "No margin exceeds ${most}$, so $P(M ≤ {t}) = 1$ for ${t} ≥ {most}$.", most=case.start, t=symbol
            )
            is_long = sum(size(own.formula) for own in law.cases) > _LONGEST_REPEATED
            yield last.that(Role.CONCLUDES) if is_long and symbols_of(t) else last
        else:
            before = yield from _case(layout, parts, case, stop, symbol, before, len(cases), cdf)


def _last_jump(parts: list[MonotonePart], most: Expr, t: Symbol) -> Iterator[Block]:
    """Where the largest margin has a probability of its own, the last formula does not come up to 1."""
    if any(part.segment.measure not in (LENGTH, POINT) for part in parts):
        return
    if flat := [part.segment for part in parts if part.crossing is None and not compare(part.component.least, most)]:
        mass = tidy(Add(*(segment.mass() for segment in flat)))
        text = "The set where $M = {most}$ has the probability ${mass}$, which makes a jump in $P(M ≤ {t})$."
        yield step(text, most=most, mass=mass, t=t)


def small_margins_in_the_tails(x: Symbol, low: Expr, high: Expr, level: Expr) -> Block:
    tails = [between(x, *span) for span in ((-S.Infinity, low), (high, S.Infinity)) if span[0] != span[1]]
    return step(
        "For {tails} the wave has died down so far that $M < {level}$. Those points count in full, so at this level we "
        "may put the threshold in the place of $η$ there, and do so from here on.",
        tails=tails,
        level=level,
    )


def _stages(parts: list[MonotonePart], law: MarginLaw) -> list[LevelCase]:
    """The cases of the law, cut again wherever the event M <= t changes its form although the formula does not."""
    starts = [case.start for case in law.cases]
    levels = ascending([*starts, *(level for part in parts for level in (part.component.least, part.component.most))])
    return [
        replace(law.cases[bisect_right(starts, by_value(level), key=by_value) - 1], start=level) for level in levels
    ]


def _solutions(layout: Layout, parts: list[MonotonePart], t: Symbol, listed: bool) -> Iterator[Block]:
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
    even = _mirrored([(s.segment.low, s.segment.high) for s in parts]) and all(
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
    text = "On each of the following parts of the support, $M$ is monotone, so $M = {t}$ has at most one solution:"
    if len(moving) < len(parts):
        text = "On each of the following parts of the support, $M$ is constant or monotone:"
    if even:
        text = "Since $M$ is even, it is enough to take ${x} > 0$. " + text
    yield step(text, t=t, x=layout.x)
    rows = [
        [place(s.segment), _branch(s), "" if s.crossing is None else _at_level(s.crossing, t)]
        for s in parts[len(parts) // 2 if even else 0 :]
    ]
    yield Table(["part", "$M$", maths('"solution of " M = {t}', t=t)], rows)


def _key_step(layout: Layout, parts: list[MonotonePart], t: Symbol) -> Iterator[Block]:
    eta, x, cut, odds = whole_eta(layout), layout.x, layout.cut, odds_name(layout)
    if odds is not None and cut.is_plain:
        distance = maths("|{odds}|", odds=odds) if isinstance(odds, Maths) else Abs(unsigned(odds), evaluate=False)
        if odds not in (x, -x):
            yield step("So $M ≤ {t}$ means ${size} ≤ 2 artanh {t}$, as long as $0 ≤ {t} < 1$.", size=distance, t=t)
        return
    ways = sorted({part.segment.sign for part in parts if part.crossing is not None})
    if odds is not None:
        sides = [(odds, maths("ln({a}/{b})", a=cut.at_zero + w * t, b=cut.at_one - w * t)) for w in ways]
    elif eta is not None:
        signed, needs_a_square = cut.signed_margin(eta), eta.is_polynomial(x) and not is_solved(eta, x)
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


def _case(
    layout: Layout,
    parts: list[MonotonePart],
    case: LevelCase,
    stop: Expr,
    t: Symbol,
    before: Maths | None,
    count: int,
    cdf: Expr | None,
) -> Generator[Block, None, Maths | None]:
    """The steps of one case. They return the condition that they state, which is `before` for the next."""
    below = [part for part in parts if compare(part.component.least, case.start) <= 0]
    if not below:
        yield step("No margin is below ${stop}$, so $P(M ≤ {t}) = 0$ for ${t} < {stop}$.", stop=stop, t=t)
        return None
    runs = _consecutive([_run(part, case.start, t) for part in below])
    # A solution that comes in from infinity has no value at the start.
    remote = any(s.component.least == case.start and is_infinite(s.lowest_end) for s in below if s.crossing is not None)
    span = between(t, case.start, stop, "<<" if remote or not case.holds_at_start() else "≤<")
    event, value = _event(layout, runs), substitute(case.formula, LEVEL, t)
    counted, symmetric = _counted(layout, runs)
    working = evaluated = None
    if cdf is None and len(counted) <= _MOST_TERMS and not value.has(Integral, Sum):
        yield from integrals.named_density(layout)
        terms = (integrals.over(layout, s, integrals.density(layout, s), a, b, copies) for (s, a, b), copies in counted)
        working, evaluated = joined(" + ", terms), _evaluated(parts, counted)
        if evaluated is not None and _undoes_artanh(counted, value):
            yield step("We will use that $e^(artanh {t}) = √((1 + {t})/(1 − {t}))$.", t=t)
    total = chain(maths("P(M ≤ {t})", t=t), working, evaluated, value)
    if cdf is not None:
        total = chain(maths("P(M ≤ {t})", t=t), joined(" + ", (_between_ends(run, copies) for run, copies in counted)))
    # The printer gives a name to a long member of a set.
    moving = build.points([end for run in runs for end in run[1:] if depends(end, t) and run.segment.measure is LENGTH])
    values = {"t": t, "span": span, "stop": stop, "event": event, "total": total, "points": moving}
    so = "so by symmetry" if symmetric and (working or cdf) is not None else "so"
    pieces = [run for run in runs if run.segment.measure is LENGTH]
    ends = [end for run in _joined(runs) for end in run[1:]]
    grows = count == 2 and len(pieces) == len(parts) and len(ends) == 2 and all(depends(end, t) for end in ends)
    if pieces and (atoms := [run.low for run in runs if run.segment.measure is POINT]):
        so = f"and the atom{'s' * (len(atoms) > 1)} at {{atoms}} {'count' if atoms[1:] else 'counts'} too, so"
        values["atoms"] = atoms
    proviso = "" if _is_unbroken(layout) else ", end points aside,"
    # Long ends get names, which are defined where the sentence stops.
    mark = "." if "atoms" not in values and any(size(end) > _LONGEST_END for end in moving.args) else ","
    if event is None:
        so = "For ${span}$, the points with $M ≤ {t}$ have the probability"
    elif grows and _is_bounded_stretch(layout):
        yield step("For ${span}$, we have $M ≤ {t}$ exactly when", "{event}.", **values)
        so = "This interval lies in the support, and fills it at ${t} = {stop}$. Therefore"
    elif event == before:
        so = f"For ${{span}}$, the condition keeps its form, {so if 'atoms' in values else 'and now gives'}"
    elif before is not None:
        yield step(f"For ${{span}}$, the condition{proviso} becomes", "{event}" + mark, **values)
    else:
        subject = "a point of the support" if len(pieces) in (0, len(runs)) else "a point other than an atom"
        yield step(f"For ${{span}}$, {subject} has $M ≤ {{t}}${proviso} exactly when", "{event}" + mark, **values)
    if mark == "." and so.startswith("so"):
        so = f"So for ${{span}}${' by symmetry' * so.endswith('symmetry')},"
    yield step(so, "{total}.", **values)
    return event


def _normal_cdf(layout: Layout, law: MarginLaw) -> Expr | None:
    """That of a mixture of normal laws, if the law of the margin has too many values of Φ to be read without it."""
    if max(len(case.formula.atoms(erf, erfc)) for case in law.cases) <= _MOST_NORMAL_CHANCES:
        return None
    x, density = layout.x, layout.stretches[0].density
    if any(own.measure is not LENGTH or own.density != density for own in layout.stretches) or not is_entire(density):
        return None
    if not (is_infinite(layout.stretches[0].low) and _is_one_stretch(layout)):
        return None
    if (found := antiderivative(density, x, -S.Infinity, S.Infinity)) is None:
        return None
    shown = readable(found, x)
    return shown if limit(shown, x, -S.Infinity, 1) is S.Zero else None


def _between_ends(run: _Run, copies: Expr) -> object:
    """Its probability, by the distribution function."""
    low, high = (maths("{F}({end})", F=_CDF, end=end) for end in run[1:])
    top = S.One if is_infinite(run.high) else high
    return times(copies, top if is_infinite(run.low) else maths("{top} − {low}", top=top, low=low))


def _undoes_artanh(counted: list[tuple[_Run, Expr]], value: Expr) -> bool:
    """Whether an end with artanh goes into an exponential, which leaves none in the value."""
    has_one = any(run.segment.density.has(exp) and (run.low.has(atanh) or run.high.has(atanh)) for run, _ in counted)
    return has_one and not value.has(atanh)


def _is_bounded_stretch(layout: Layout) -> bool:
    first, last = layout.stretches[0], layout.stretches[-1]
    return (
        _is_one_stretch(layout) and not is_infinite(first.low) and not is_infinite(last.high) and _is_unbroken(layout)
    )


def _is_one_stretch(layout: Layout) -> bool:
    return all(a.high == b.low for a, b in pairwise(layout.stretches))


def _is_unbroken(layout: Layout) -> bool:
    """Whether eta has no jump, so that the event M <= t is closed."""
    parts = [stretch for stretch in layout.stretches if stretch.is_continuous]
    if len({stretch.eta for stretch in parts}) == 1 and parts[0].eta == whole_eta(layout):
        return True
    return all(holds_at(layout, s, end) for s in parts for end in (s.low, s.high) if not is_infinite(end))


def _run(part: MonotonePart, start: Expr, t: Symbol) -> _Run:
    segment, stairs = part.segment, part.component.stairs
    low, high = segment.low, segment.high
    if isinstance(segment.measure, Counting):
        low, high = segment.measure.indices(low, high)
    if part.crossing is None or compare(part.component.most, start) <= 0:
        return _Run(segment, low, high)
    end = _at_level(part.crossing if stairs is None else stairs.step, t)
    return _Run(segment, low, end) if part.branch.direction > 0 else _Run(segment, end, high)


def _at_level(solution: Expr, t: Symbol) -> Expr:
    """With π/2 ± arcsin t for arccos(∓t), so that the length between two solutions can be read off."""
    centred = (own for own in solution.atoms(acos) if substitute(own.args[0], LEVEL, S.Zero) is S.Zero)
    found = solution.xreplace({own: pi / 2 - asin(own.args[0]) for own in centred})
    return substitute(expand(found) if found != solution and len(found.atoms(Function)) == 1 else found, LEVEL, t)


def _consecutive(runs: list[_Run]) -> list[_Run]:
    """With each run of integers extended over the atoms next to it."""
    found: list[_Run] = []
    for run in runs:
        while found and found[-1].high + 1 == run.low and (whole := _covering(found[-1].segment, run.segment)):
            run = _Run(whole, found.pop().low, run.high)
        found.append(run)
    return found


def _covering(first: Segment, second: Segment) -> Segment | None:
    """That one of two discrete segments whose mass function holds on the other too."""
    for whole, other in ((first, second), (second, first)):
        if whole.measure == Counting() and other.measure in (POINT, Counting()):
            mass = substitute(whole.density, whole.x, other.low) if other.measure is POINT else whole.density
            if mass == other.density:
                return whole
    return None


def _joined(runs: list[_Run], same_density: bool = False) -> list[_Run]:
    """Runs that touch, as one."""
    found: list[_Run] = []
    for segment, low, high in runs:
        last = found[-1] if found and segment.is_continuous else None
        touches = last is not None and (last.high, last.segment.measure) == (low, segment.measure)
        if touches and (not same_density or found[-1].segment.density == segment.density):
            low = found.pop().low
        found.append(_Run(segment, low, high))
    return found


def _opposite(a: Expr, b: Expr) -> bool:
    return a == -b or (not is_infinite(a) and not is_infinite(b) and vanishes(a + b))


def _mirrored(spans: Sequence[tuple[Expr, Expr]]) -> bool:
    return all(_opposite(a[0], b[1]) for a, b in zip(spans, reversed(spans), strict=True))


def _event(layout: Layout, runs: list[_Run]) -> Maths | None:
    """The runs as a condition on the feature, if that is short. Atoms beside a density are left to the prose."""
    x, measures = layout.x, {run.segment.measure for run in runs}
    if measures - {POINT} == {LENGTH}:
        runs = [run for run in runs if run.segment.measure is LENGTH]
    elif measures - {POINT} != {Counting()} or any(stretch.is_continuous for stretch in layout.stretches):
        return None
    spans = [(low, high) for _, low, high in _joined(runs)]
    if spans[0][0] != spans[-1][1] and not (len(spans) == 1 and is_infinite(spans[0][0])) and _mirrored(spans):
        distance = maths("|{x}|", x=x)
        middle = [maths("{size} ≤ {high}", size=distance, high=spans[len(spans) // 2][1])] if len(spans) % 2 else []
        shown = middle + [between(distance, *span, "≤≤") for span in spans[(len(spans) + 1) // 2 :]]
    else:
        shown = [between(x, *span, "≤≤") for span in spans]
    return joined(' " or " ', shown) if len(shown) <= _MOST_TERMS else None


def _counted(layout: Layout, runs: list[_Run]) -> tuple[list[tuple[_Run, Expr]], bool]:
    """The runs to integrate over, each with how often it counts, and whether mirror images were taken together."""
    x, runs = layout.x, _joined(runs, same_density=True)
    symmetric = (
        len(runs) > 1
        and all(run.segment.measure is LENGTH for run in runs)
        and _mirrored([run[1:] for run in runs])
        and all(
            vanishes(substitute(a.segment.density, x, -x) - b.segment.density)
            for a, b in zip(runs, runs[::-1], strict=True)
        )
    )
    kept = range(len(runs) // 2 if symmetric else 0, len(runs))
    return [(runs[index], S(2) if symmetric and 2 * index >= len(runs) else S.One) for index in kept], symmetric


def _evaluated(parts: list[MonotonePart], counted: list[tuple[_Run, Expr]]) -> Maths | None:
    """Each integral as an antiderivative between its limits, if they all have a short one and not all are lengths."""
    if any(run.segment.measure is not LENGTH for run, _ in counted):
        return None
    x, brackets, length = parts[0].segment.x, [], 0
    for (segment, low, high), copies in counted:
        if (found := _antiderivative(parts, segment)) is None:
            return None
        length += size(found)
        brackets.append(times(copies, between_limits(found, low, high)))
    is_plain = not any(depends(run.segment.density, x) for run, _ in counted)
    return None if is_plain or length > LONGEST_LINE else joined(" + ", brackets)


def _antiderivative(parts: list[MonotonePart], segment: Segment) -> Expr | None:
    """One that the computation used on all the parts with this density, and that is continuous where they meet."""
    alike = [part for part in parts if part.segment.density == segment.density and part.segment.measure is LENGTH]
    found = {own() for part in alike if (own := part.component.antiderivative) is not None}
    if not found and is_entire(segment.density) and depends(segment.density, segment.x):
        # The computation needs none where the margin is the distribution function, up to scale.
        plain = antiderivative(segment.density, segment.x, -S.Infinity, S.Infinity)
        return None if plain is None else readable(plain, segment.x)
    if len(found) != 1:
        return None
    formula, x = found.pop(), segment.x
    joins = [first.segment.high for first, second in pairwise(alike) if first.segment.high == second.segment.low]
    is_everywhere = is_entire(formula) or all(part.component.antiderivative for part in alike)
    return readable(formula, x) if is_everywhere and all(has_a_value(formula, x, point) for point in joins) else None
