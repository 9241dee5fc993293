"""The least constant in Tsybakov's condition: the supremum of P(M <= t) / t**alpha."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, Max, S, Symbol

from marginsym.errors import InvalidInput
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, is_infinite, known_sign, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.costs import Costs
from marginsym.geometry.wording import chain, listed, probability
from marginsym.questions.bands import Band, bands
from marginsym.questions.margins import condition, margin_cdf, ties_rule_it_out
from marginsym.questions.supremum import Peak, Supremum, never_falls, supremum
from marginsym.questions.supremum.solved import path_of
from marginsym.steps import Approximately, Block, Evaluated, Role, Step, Table, Worked, maths, step

_T = Symbol("t")
_MOST_NAMED = 4
_LONGEST_NUMBER = 60


def tsybakov_constant(geometry: Geometry, alpha: Expr, ties: bool) -> Worked[Expr]:
    if is_infinite(alpha) or sign(alpha) <= 0:
        raise InvalidInput(f"alpha must be positive and finite, but it is {alpha}")
    tied = geometry.tie_mass()
    if ties and sign(tied.result):
        other_form = step("So the least constant is $∞$. The form that leaves ties out may still hold.")
        return Worked(S.Infinity, lambda: (*tied.steps(), condition(ties), ties_rule_it_out(tied.result), other_form))
    small = geometry.small_margins(_T, 1)
    unbounded = Worked(S.Infinity, lambda: (*small.steps(), condition(ties), _unbounded(alpha)))
    if any((compare(alpha, first.order) or first.drift) > 0 for first in small.result.terms):
        return unbounded
    law = list(bands(geometry.margin_law(_T).result, tied.result))
    found = supremum(law, alpha, lambda terms: (small if terms == 1 else geometry.small_margins(_T, terms)).result)
    if found.best and is_infinite(found.best[0].mass):
        return unbounded
    value = _greatest(found.best, alpha)

    def steps() -> Iterator[Block]:
        yield from margin_cdf(geometry, _T, ties).steps()
        yield condition(ties)
        if not found.best:
            yield step("Every point is a tie, so the left side is $0$, and $C = 0$ will do.")
            return
        yield _the_ratio(alpha, ties)
        if len(law) == 2 and never_falls(law[0]):
            is_constant = not law[0].formula.is_Add and known_sign(small.result.terms[0].order - alpha) == 0
            yield _in_one_rise(law[0].high, is_constant, value)
        else:
            yield from _compared(law, found, alpha, value)
        if not small.result.terms:
            yield _from_the_gap(geometry.margin_gap().result, tidy(1 - tied.result), alpha, value)
        yield from (remark.that(Role.ASIDE) for remark in _in_other_terms(geometry.costs, alpha, value, tied.result))

    return Worked(value, steps)


def _ratio(peak: Peak, alpha: Expr) -> Expr:
    ratio = peak.ratio(alpha)
    if symbols_of(alpha) and peak.is_numeric:
        return ratio
    forms = [tidy(ratio)]
    if peak.is_stationary and symbols_of(alpha):
        # The level is often a root that F has as a factor, and then it need be written only once.
        forms.append(tidy(expand(peak.mass / peak.level)) * peak.level ** (1 - alpha))
    return min(forms, key=size)


def _greatest(best: Sequence[Peak], alpha: Expr) -> Expr:
    if best and not symbols_of(alpha) and all(peak.is_numeric for peak in best):
        return _ratio(best[-1], alpha)
    ratios = [_ratio(peak, alpha) for peak in best]
    return Max(*ratios, evaluate=False) if len(ratios) > 1 else ratios[0] if ratios else S.Zero


def _unbounded(alpha: Expr) -> Block:
    return step(
        "For $α = {alpha}$ the ratio of the two sides is unbounded as $t ↓ 0$, so no $C$ will do: the least constant "
        "is $∞$.",
        alpha=alpha,
    )


def _the_ratio(alpha: Expr, ties: bool) -> Block:
    return step(
        "The least such $C$ is the supremum of the ratio"
        if alpha.is_Symbol and alpha.name == "alpha"
        else "For $α = {alpha}$, the least such $C$ is the supremum of the ratio",
        "r(t) = {left}/t^α.",
        alpha=alpha,
        left=probability(_T, ties),
    )


def _in_one_rise(top: Expr, is_constant: bool, value: Expr) -> Block:
    return step(
        f"It {'is constant' if is_constant else 'does not fall'} for $0 < t < {{top}}$. From there on its numerator "
        "is constant and the ratio falls, so",
        "{value}.",
        top=top,
        value=chain(maths("C"), maths("r({top})", top=top), value),
    )


def _compared(law: Sequence[Band], found: Supremum, alpha: Expr, value: Expr) -> Iterator[Block]:
    if any(band.curves for band in law):
        yield step(
            "The candidates are the breakpoints, the zeros of $r′$ and the limit as $t ↓ 0$."
            + " Interval arithmetic rules out all but the following." * found.was_searched
        )
    else:
        yield step("Between two jumps the numerator is constant and $r$ falls, so only the jumps need be compared.")
        yield from _along_the_runs(law, alpha)
    peaks = [peak for peak in dict.fromkeys(found.peaks) if peak.level is S.Zero or peak.mass is not S.Zero]
    if all(not symbols_of(peak.level) for peak in peaks):
        peaks.sort(key=lambda peak: by_value(peak.level))
    ratios = [_ratio(peak, alpha) if len(peaks) <= _MOST_NAMED**2 else peak.ratio(alpha) for peak in peaks]
    if len(peaks) > 1 and set(ratios) == {value} and not found.was_searched:
        yield step(
            "Every candidate for the maximum gives the same value, so", "{value}.", value=chain(maths("C"), value)
        )
        return
    if len(peaks) > 1:
        if any(band.runs for band in law) and not any(band.curves for band in law):
            yield step("No jump gives more than the best of the following.")
        levels = [maths("t ↓ 0") if peak.level is S.Zero else _cell(peak.level) for peak in peaks]
        yield Table(["$t$", "$r(t)$"], list(zip(levels, map(_cell, ratios), strict=True)))
    yield _conclusion(found.best, value)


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


def _is_unreadable(number: Expr) -> bool:
    """Whether a number is too long to read, with the equations of its roots."""
    return not symbols_of(number) and size(number) > _LONGEST_NUMBER


def _cell(number: Expr) -> object:
    return Approximately(number) if _is_unreadable(number) else Evaluated(number)


def _conclusion(best: Sequence[Peak], value: Expr) -> Block:
    levels = list(dict.fromkeys(peak.level for peak in best if peak.level is not S.Zero))
    if not any(map(symbols_of, levels)):
        levels.sort(key=by_value)
    values = {"levels": levels, "level": levels[-1] if levels else None, "value": chain(maths("C"), value)}
    if isinstance(value, Max):
        symbols = sorted(symbols_of(value), key=str)
        return step("Which of them is the largest depends on {symbols}, so", "{value}.", symbols=symbols, **values)
    if len(best) == 1 and best[0].is_stationary and _is_unreadable(levels[0]):
        return step(
            "The largest value is at the root $t^* {level}$ of $r′(t) = 0$, so",
            "C = r(t^*) {value}.",
            level=Approximately(levels[0]),
            value=Approximately(value),
        )
    places = []
    if levels:
        kind = "the stationary point " if best[-1].is_stationary and len(levels) == 1 else ""
        some = "$t = {levels}$" if len(levels) <= _MOST_NAMED else "$t = {level}$, among other levels"
        places.append(f"reached at {kind}{some}")
    if any(peak.level is S.Zero for peak in best):
        places.append("approached as $t ↓ 0$")
    return step(f"The supremum is {listed(places)}, so", "{value}.", **values)


def _from_the_gap(gap: Expr, mass: Expr, alpha: Expr, least: Expr) -> Block:
    simple = _ratio(Peak(gap, mass), alpha)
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


def _in_other_terms(costs: Costs, alpha: Expr, value: Expr, tied: Expr) -> Iterator[Step]:
    if tied is not S.Zero:
        yield step(
            "The form that counts ties fails for every $C$ and $α$, since its left side never falls below the tie "
            "mass ${mass}$, while its right side tends to $0$.",
            mass=tied,
        )
    scaled = None if value.has(Max) or size(value) > _LONGEST_NUMBER else tidy(costs.total**alpha * value)
    values = {"noise": tidy(alpha / (1 + alpha)), "kappa": 1 + 1 / alpha}
    yield step(
        "Some books measure the margin by $|η − {level}|$. Their condition has the same $α$, and the constant "
        "${constant}$.",
        level=costs.threshold,
        constant=chain(maths("{total}^α C", total=costs.total), scaled),
    )
    yield step(
        "Others state it with the noise exponent $α/(1 + α) = {noise}$, or with $κ = 1 + 1/α = {kappa}$."
        if not alpha.is_Symbol
        else "Others state it with the noise exponent ${noise}$, or with $κ = {kappa}$.",
        **values,
    )
    yield step(
        "The condition implies that a rule which disagrees with $g^*$ with probability $p$"
        f"{'' if tied is S.Zero else ', ties aside,'} has an excess risk of at least "
        "${noise}·C^({power})·p^({kappa})$.",
        power=-1 / alpha,
        **values,
    )
    # Labels on the ties are pure noise, which can sway the empirical risk by 1/sqrt(n).
    if tied is S.Zero:
        yield step(
            "Empirical risk minimisation over a VC class that holds $g^*$ then has the rate $n^({rate})$, up to "
            "logarithms.",
            rate=-tidy((1 + alpha) / (2 + alpha)),
        )
