"""The steps to P(M <= t)."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from sympy import Add, Expr, Integral, S, Sum, Symbol, atanh, erf, erfc, exp

from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.factors import with_positive_factors
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import antiderivative
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite, known_sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.narration.calculation import LONGEST_LINE, between_limits, readable
from marginsym.narration.line import counts, integrals
from marginsym.narration.line.levels import are_mirrored, at_level, solutions
from marginsym.narration.line.margins import margin
from marginsym.narration.line.phrases import holds_at, whole_eta
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.probability.margin_law import LEVEL, LevelCase, MarginLaw, has_a_value
from marginsym.steps import Block, Letter, Maths, Role, joined, maths, step
from marginsym.steps.blocks import mapped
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
    """With 1 − t for t − 1, as the levels are small."""
    symbol = level_letter(t)

    def sign_at_zero(factor: Expr) -> int | None:
        is_plain = symbols_of(factor) == {symbol} and factor.is_Add and factor.is_polynomial(symbol)
        # Two roots are joined only where both are positive, which the level 0 does not show.
        return -1 if is_plain and known_sign(substitute(factor, symbol, S.Zero)) == -1 else None

    turned = partial(with_positive_factors, sign_of=sign_at_zero)
    return (mapped(block, turned) for block in _margin_law(layout, parts, law, t))


def _margin_law(layout: Layout, parts: list[MonotonePart], law: MarginLaw, t: Expr) -> Iterator[Block]:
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
    yield from solutions(layout, parts, symbol, listed=len(spans) > _MOST_CASES_DERIVED)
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
    runs = _with_opposite_ends(_consecutive([_run(part, case.start, t) for part in below]))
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
    end = at_level(part.crossing if stairs is None else stairs.step, t)
    return _Run(segment, low, end) if part.branch.direction > 0 else _Run(segment, end, high)


def _consecutive(runs: list[_Run]) -> list[_Run]:
    """With each run of integers extended over the atoms next to it."""
    found: list[_Run] = []
    for run in runs:
        while found and found[-1].high + 1 == run.low and (whole := _covering(found[-1].segment, run.segment)):
            run = _Run(whole, found.pop().low, run.high)
        found.append(run)
    return found


def _with_opposite_ends(runs: list[_Run]) -> list[_Run]:
    """Where the runs mirror each other, those on the left have the ends of the others with a minus."""
    if any(run.segment.measure is not LENGTH for run in runs) or not are_mirrored([run[1:] for run in runs]):
        return runs
    pairs = zip(runs[: len(runs) // 2], reversed(runs), strict=False)
    return [*(_Run(left.segment, -right.high, -right.low) for left, right in pairs), *runs[len(runs) // 2 :]]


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


def _event(layout: Layout, runs: list[_Run]) -> Maths | None:
    """The runs as a condition on the feature, if that is short. Atoms beside a density are left to the prose."""
    x, measures = layout.x, {run.segment.measure for run in runs}
    if measures - {POINT} == {LENGTH}:
        runs = [run for run in runs if run.segment.measure is LENGTH]
    elif measures - {POINT} != {Counting()} or any(stretch.is_continuous for stretch in layout.stretches):
        return None
    spans = [(low, high) for _, low, high in _joined(runs)]
    if spans[0][0] != spans[-1][1] and not (len(spans) == 1 and is_infinite(spans[0][0])) and are_mirrored(spans):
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
        and are_mirrored([run[1:] for run in runs])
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
