"""The steps that lead to the least Tsybakov constant, and the remarks that follow it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from sympy import Expr, Max, Rational, S

from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, is_infinite, known_sign
from marginsym.probability.cut import Cut
from marginsym.questions.bands import Band
from marginsym.questions.paths import path_of
from marginsym.questions.supremum import Candidates, Peak, written_ratio
from marginsym.questions.supremum.methods import Method
from marginsym.questions.supremum.reasons import reason
from marginsym.steps import Approximately, Block, Evaluated, Maths, Step, Table, joined, maths, step
from marginsym.steps.phrases import chain, listed

_MOST_NAMED = 4
_NEARLY = Rational(99999, 100000)
_LONGEST_NUMBER, _LONGEST_CELL = 60, 30


def unbounded(alpha: Expr) -> Block:
    return step(
        "For the exponent $α = {alpha}$ the ratio of the two sides is unbounded as $t ↓ 0$, so no $C$ will do: the "
        "least constant is $∞$.",
        alpha=alpha,
    )


def unbounded_by(left: Maths, first: Expr) -> Block:
    """After `the_ratio`, from the first term of the law."""
    text = "As $t ↓ 0$, ${left} ~ {first}$, so $r$ is unbounded. No $C$ will do: the least constant is $∞$."
    return step(text, left=left, first=first)


def the_ratio(alpha: Expr, left: Maths) -> Block:
    return step(
        "For the exponent $α = {alpha}$, the least such $C$ is the supremum of the ratio",
        "r(t) = {left}/t^α.",
        alpha=alpha,
        left=left,
    )


def of_the_supremum(
    law: Sequence[Band], found: Candidates, alpha: Expr, left: Maths, up_to: Expr | None, value: Expr
) -> Iterator[Block]:
    """With `up_to`, the last band stands for the levels at which nothing is asked."""
    smooth = [band for band in law if band.curves and not band.runs]
    told = smooth if len(smooth) <= _MOST_NAMED else []
    reasons = [reason(band, alpha, left, found.methods.get(band.low)) for band in told]
    yield from _said_once([own.told for own in reasons])
    if len(law) == 2 and reasons and reasons[0].way > 0:
        yield _at_the_top(law[0], law[1], up_to, value)
        return
    if len(law) == 2 and reasons and reasons[0].way < 0 and known_sign(tidy(law[1].at_low - law[0].top)) == 0:
        beyond = "" if law[0].high == up_to else "It goes on falling once the numerator is constant. "
        yield step(f"{beyond}So", "{value}.", value=chain(maths("C"), maths("lim_(t ↓ 0) r(t)"), value))
        return
    if (turn := _only_turn(law, [own.way for own in reasons])) is not None:
        yield from [step(_past_the_top(up_to), top=law[-1].low, up_to=up_to)] * (law[-1].low != up_to)
        best = chain(maths("C"), maths("r({turn})", turn=turn), value)
        yield step("So $r$ is largest at $t = {turn}$, and", "{best}.", turn=turn, best=best)
        return
    untold = [band for band in law if not band.is_flat and band not in told]
    was_searched = any(found.methods.get(band.low) is Method.SEARCH for band in untold)
    if any(band.curves for band in untold):
        yield step(
            "The candidates are the breakpoints, the zeros of $r′$ and the limit as $t ↓ 0$."
            + " A search with interval arithmetic leaves only the following." * was_searched
        )
    elif not smooth:
        yield step("Between two jumps the numerator is constant and $r$ falls, so only the jumps need be compared.")
        yield from _along_the_runs(law, alpha)
    elif untold or any(band.is_flat for band in law[1:-1]):
        yield step("Wherever the numerator is constant, $r$ falls.")
    elif law[-1].low != up_to:
        yield step(_past_the_top(up_to), top=law[-1].low, up_to=up_to)
    yield from _compared(law, found, alpha, value, was_searched)


def _said_once(reasons: Sequence[Step]) -> Iterator[Step]:
    """One sentence for bands in a row whose reasons differ in nothing but the band."""
    for _, same in groupby(reasons, lambda told: (told.text, {**told.values, "span": None})):
        first, *rest = same
        spans = joined(' " and " ', [told.values["span"] for told in (first, *rest)])
        yield replace(first, values={**first.values, "span": spans}) if rest else first


def _only_turn(law: Sequence[Band], ways: Sequence[int]) -> Expr | None:
    """The level up to which the ratio rises, and from which it falls, if the law has no jumps."""
    if len(ways) != len(law) - 1 or not law[-1].is_flat or 0 in ways or 1 not in ways:
        return None
    has_jumps = any(known_sign(tidy(after.at_low - band.top)) != 0 for band, after in pairwise(law))
    return None if has_jumps or [*ways] != sorted(ways, reverse=True) else law[ways.count(1)].low


def _past_the_top(up_to: Expr | None) -> str:
    """Beyond `up_to` the probability may rise again."""
    return (
        f"From $t = {{top}}$ {'on' if up_to is None else 'to $t = {up_to}$'}, the numerator is constant and $r$ falls."
    )


def _at_the_top(rise: Band, rest: Band, up_to: Expr | None, value: Expr) -> Block:
    """The ratio does not fall on one band, and the probability is constant on the `rest`."""
    atom, sentences = tidy(rest.at_low - rise.top), []
    if (way := known_sign(atom)) != 0:
        sentences.append("At $t = {top}$ it jumps up." if way else "At $t = {top}$ it can only jump up.")
    if rise.high != up_to:
        sentences.append(_past_the_top(up_to))
    return step(
        " ".join([*sentences, "So"]),
        "{value}.",
        top=rise.high,
        up_to=up_to,
        value=chain(maths("C"), maths("r({top})", top=rise.high), value),
    )


def _compared(law: Sequence[Band], found: Candidates, alpha: Expr, value: Expr, was_searched: bool) -> Iterator[Block]:
    peaks = [peak for peak in dict.fromkeys(found.peaks) if peak.level is S.Zero or peak.mass is not S.Zero]
    if all(not symbols_of(peak.level) for peak in peaks):
        peaks.sort(key=lambda peak: by_value(peak.level))
    ratios = [written_ratio(peak, alpha) if len(peaks) <= _MOST_NAMED**2 else peak.ratio(alpha) for peak in peaks]
    if len(peaks) > 1 and set(ratios) == {value} and not was_searched:
        yield step(
            "Every candidate for the maximum gives the same value, so", "{value}.", value=chain(maths("C"), value)
        )
        return
    if len(peaks) > 1:
        if any(band.runs for band in law) and not any(band.curves for band in law):
            yield step("No jump gives more than the best of the following.")
        elif any(band.curves for band in law) and not was_searched:
            yield step("That leaves these candidates.")
        levels = [_level(peak, law[-1].low) for peak in peaks]
        yield Table(["$t$", "$r(t)$"], list(zip(levels, map(_cell, ratios), strict=True)))
    yield _conclusion(found.best, value, law[-1].low)
    if any(map(_may_stop_at_an_end, found.best)):
        yield step("If the equation of a stationary point has no solution in its range, the nearer end is meant.")


def _may_stop_at_an_end(peak: Peak) -> bool:
    implicit = (node for node in peak.level.atoms(Inverse) if symbols_of(node) and peak.is_stationary)
    return any(not (is_infinite(end) or end.is_Rational) for node in implicit for end in (node.start, node.stop))


def _along_the_runs(law: Sequence[Band], alpha: Expr) -> Iterator[Block]:
    stepped = [band for band in law if band.runs]
    if len(stepped) == 1 and (path := path_of(stepped[0])) is not None:
        ratio = tidy(expand(path.mass / path.level**alpha))
        yield step(
            "At the jumps, which the integer ${x}$ numbers, the ratio is",
            "r({t}) = {r}.",
            x=path.x,
            t=path.level,
            r=ratio,
        )


def _is_unreadable(number: Expr, longest: int = _LONGEST_NUMBER) -> bool:
    """Whether a number is too long to read, with the equations of its roots."""
    return not symbols_of(number) and size(number) > longest


def _is_a_root(level: Expr) -> bool:
    return level.has(Root) and not symbols_of(level)


def _cell(number: Expr) -> object:
    return Approximately(number) if _is_unreadable(number, _LONGEST_CELL) else Evaluated(number)


def _level(peak: Peak, top: Expr) -> object:
    if peak.level is S.Zero:
        return maths("t ↓ 0")
    return maths('"just below " {top}', top=top) if _is_just_below(peak, top) else _cell(peak.level)


def _is_just_below(peak: Peak, top: Expr) -> bool:
    """Whether the digits of a root would not tell it from the largest margin, as in the tails of normal classes."""
    if not (peak.is_stationary and top.is_Rational and _is_unreadable(peak.level)):
        return False
    return known_sign(peak.level - top * _NEARLY) == 1


def _conclusion(best: Sequence[Peak], value: Expr, top: Expr) -> Block:
    levels = list(dict.fromkeys(peak.level for peak in best if peak.level is not S.Zero))
    if not any(map(symbols_of, levels)):
        levels.sort(key=by_value)
    values = {"levels": levels, "level": levels[-1] if levels else None, "value": chain(maths("C"), value)}
    if isinstance(value, Max):
        symbols = sorted(symbols_of(value), key=str)
        return step("Which of them is the largest depends on {symbols}, so", "{value}.", symbols=symbols, **values)
    if len(best) == 1 and _is_just_below(best[0], top):
        text = "The largest value is at a root $t^*$ of $r′(t) = 0$ just below ${top}$, and barely exceeds $r({top})$:"
        return step(text, "C = r(t^*) {value}.", top=top, value=Approximately(value))
    if len(best) == 1 and best[0].is_stationary and (_is_unreadable(levels[0]) or _is_a_root(levels[0])):
        return step(
            "The largest value is at the root $t^* {level}$ of $r′(t) = 0$, so",
            "C = r(t^*) {value}.",
            level=Approximately(levels[0]),
            value=Approximately(value),
        )
    if len(levels) == 1 and not best[-1].is_stationary:
        values["value"] = chain(maths("C"), maths("r({level})", level=levels[0]), value)
    places = []
    if levels:
        kind = "the stationary point " if best[-1].is_stationary and len(levels) == 1 else ""
        some = "$t = {levels}$" if len(levels) <= _MOST_NAMED else "$t = {level}$, among other levels"
        places.append(f"reached at {kind}{some}")
    if any(peak.level is S.Zero for peak in best):
        places.append("approached as $t ↓ 0$")
    return step(f"The supremum is {listed(places)}, so", "{value}.", **values)


def from_the_gap(gap: Expr, mass: Expr, alpha: Expr, least: Expr) -> Block:
    simple = written_ratio(Peak(gap, mass), alpha)
    verdict = "which here is the least one"
    if simple != least and (symbols_of(simple - least) or compare(simple, least)):
        verdict = "which need not be the least one" if symbols_of(simple - least) else "which is not the least one"
    return step(
        "No positive margin is below the gap $Δ = {gap}$, so the left side is $0$ for $t < Δ$, and at most $P(M > 0)$ "
        f"from there on. That gives a simpler valid constant, {verdict}:",
        "{value}.",
        gap=gap,
        value=chain(maths("P(M > 0)/Δ^α"), simple),
    )


def for_all_levels(up_to: Expr) -> Step:
    return step(
        "No probability exceeds $1$, so the condition then holds for all $t > 0$ with the larger of $C$ and ${power}$.",
        power=S.One if up_to is S.One else maths("{inverse}^α", inverse=tidy(1 / up_to)),
    )


def in_other_terms(cut: Cut, alpha: Expr, value: Expr, tied: Expr) -> Iterator[Step]:
    if tied is not S.Zero:
        yield step(
            "The form that counts ties fails for every $C$ and $α$, since its left side never falls below the tie "
            "mass ${mass}$, while its right side tends to $0$.",
            mass=tied,
        )
    scaled = None if value.has(Max) or size(value) > _LONGEST_NUMBER else tidy(cut.slope**alpha * value)
    values = {"noise": tidy(alpha / (1 + alpha)), "kappa": 1 + 1 / alpha}
    yield step(
        "Some books measure the margin by $|η − {level}|$. Their condition has the same $α$, and the constant "
        "${constant}$.",
        level=cut.threshold,
        constant=chain(maths("{total}^α C", total=cut.slope), scaled),
    )
    yield step(
        "Others state it with the noise exponent $α/(1 + α) = {noise}$, or with $κ = 1 + 1/α = {kappa}$.",
        **values,
    )
    yield step(
        "The condition implies that a rule which disagrees with the Bayes rule with probability $p$"
        f"{'' if tied is S.Zero else ', ties aside,'} has an excess risk of at least "
        "${noise}·C^({power})·p^({kappa})$.",
        power=-1 / alpha,
        **values,
    )
    # Labels on the ties are pure noise, which can sway the empirical risk by 1/sqrt(n).
    if tied is S.Zero:
        yield step(
            "Empirical risk minimisation over a VC class that holds the Bayes rule then has the rate $n^({rate})$ on "
            "$n$ points, up to logarithms.",
            rate=-tidy((1 + alpha) / (2 + alpha)),
        )
