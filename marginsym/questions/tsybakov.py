"""The least constant in Tsybakov's condition: the supremum of P(M <= t) / t**alpha."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, Max, S, Symbol

from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.exact.ring import expand
from marginsym.exact.sign import by_value, compare, is_infinite, sign
from marginsym.exact.tidy import tidy
from marginsym.geometry.base import Geometry
from marginsym.geometry.costs import Costs
from marginsym.geometry.wording import chain, listed
from marginsym.questions.bands import Band, bands
from marginsym.questions.margins import condition, margin_cdf, probability, ties_rule_it_out
from marginsym.questions.supremum import Peak, Supremum, supremum
from marginsym.questions.supremum.solved import path_of
from marginsym.steps import Block, Evaluated, Table, Worked, maths, step

_T = Symbol("t")
_MOST_NAMED = 4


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
        if tied.result is not S.Zero:
            yield step(
                "The form that counts ties fails for every $C$ and $α$, since its left side never falls below the tie "
                "mass ${mass}$, while its right side tends to $0$.",
                mass=tied.result,
            )
        yield from _candidates(law, found, alpha, ties)
        yield _conclusion(found.best, alpha, value)
        if not small.result.terms:
            yield _from_the_gap(geometry.margin_gap().result, tidy(1 - tied.result), alpha, value)
        yield from _in_other_terms(geometry.costs, alpha, value, ties)

    return Worked(value, steps)


def _ratio(peak: Peak, alpha: Expr) -> Expr:
    ratio = peak.ratio(alpha)
    return ratio if symbols_of(alpha) and peak.is_numeric else tidy(ratio)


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


def _candidates(law: Sequence[Band], found: Supremum, alpha: Expr, ties: bool) -> Iterator[Block]:
    yield step(
        "The least such $C$ is the supremum of the ratio"
        if alpha.is_Symbol and alpha.name == "alpha"
        else "For $α = {alpha}$, the least such $C$ is the supremum of the ratio",
        "r(t) = {left}/t^α.",
        alpha=alpha,
        left=probability(_T, ties),
    )
    if any(band.curves for band in law):
        yield step(
            "It is reached at a breakpoint or where $r′(t) = 0$, or else approached as $t ↓ 0$."
            + " Interval arithmetic rules out all but these candidates." * found.was_searched
        )
    else:
        yield step("Between two jumps the numerator is constant and $r$ falls, so only the jumps need be compared.")
        yield from _along_the_runs(law, alpha)
    peaks = [peak for peak in dict.fromkeys(found.peaks) if peak.level is S.Zero or peak.mass is not S.Zero]
    if all(not symbols_of(peak.level) for peak in peaks):
        peaks.sort(key=lambda peak: by_value(peak.level))
    if len(peaks) > 1:
        yield Table(
            ["$t$", "$r(t)$"],
            [
                [
                    maths("t ↓ 0") if peak.level is S.Zero else Evaluated(peak.level),
                    Evaluated(_cell(peak, alpha, peaks)),
                ]
                for peak in peaks
            ],
        )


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
    if stepped:
        yield step("No jump gives more than the best of the following.")


def _cell(peak: Peak, alpha: Expr, peaks: Sequence[Peak]) -> Expr:
    return _ratio(peak, alpha) if len(peaks) <= _MOST_NAMED**2 else peak.ratio(alpha)


def _conclusion(best: Sequence[Peak], alpha: Expr, value: Expr) -> Block:
    levels = list(dict.fromkeys(peak.level for peak in best if peak.level is not S.Zero))
    if not any(map(symbols_of, levels)):
        levels.sort(key=by_value)
    values = {"levels": levels, "level": levels[-1] if levels else None, "value": chain(maths("C"), value)}
    if isinstance(value, Max):
        return step("Which of them is the largest depends on the symbols, so", "{value}.", **values)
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


def _in_other_terms(costs: Costs, alpha: Expr, value: Expr, ties: bool) -> Iterator[Block]:
    scaled = costs.total**alpha * value
    yield step(
        "Some books measure the margin by $|η − {level}|$. Their condition has the same $α$, and the constant",
        "{constant}.",
        level=costs.threshold,
        constant=chain(maths("{total}^α C", total=costs.total), None if value.has(Max) else tidy(scaled)),
    )
    yield step(
        "Others state it with the noise exponent $α/(1 + α) = {noise}$, or with $κ = 1 + 1/α = {kappa}$."
        if not alpha.is_Symbol
        else "Others state it with the noise exponent ${noise}$, or with $κ = {kappa}$.",
        noise=tidy(alpha / (1 + alpha)),
        kappa=1 + 1 / alpha,
    )
    yield step(
        f"It implies that a rule which disagrees with $g^*$ with probability $p${'' if ties else ', ties aside,'} "
        "has an excess risk of at least ${share}·C^({power})·p^({kappa})$. Empirical risk minimisation over a VC "
        "class that holds $g^*$ then has the rate $n^({rate})$, up to logarithms.",
        share=tidy(alpha / (1 + alpha)),
        power=-1 / alpha,
        kappa=1 + 1 / alpha,
        rate=-tidy((1 + alpha) / (2 + alpha)),
    )
