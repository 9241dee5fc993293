"""Why the ratio r(t) = F(t) / t**alpha is largest where it is, band by band.

The search proves more than it can explain. So a reason that a reader can follow is looked for afresh, within a budget.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, erf, erfc

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Root
from marginsym.exact.calculus import depends, derivative, separate, size, substitute, symbols_of
from marginsym.exact.forms.powers import with_content_outside
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, known_sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.limits import within_budget
from marginsym.probability.margin_law import LEVEL
from marginsym.questions.bands import Band
from marginsym.questions.paths import is_closed
from marginsym.questions.supremum.curvature import curvature
from marginsym.questions.supremum.effort import is_solvable
from marginsym.questions.supremum.methods import Curvature, Method, parameters_of
from marginsym.steps import Evaluated, Maths, Step, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import between, listed

# A reader would not check a longer derivative.
_LONGEST_SHOWN = 32
# In the steps of `limits.spend`, about a tenth of a second.
_BUDGET = 1600


class Reason(NamedTuple):
    """`way` is 1 if r is proved never to fall on the band, -1 if it never rises, and otherwise 0."""

    told: Step
    way: int = 0


def reason(band: Band, alpha: Expr, left: Maths, method: Method | Curvature | None) -> Reason:
    """For a band without jumps on which F rises. The steps call F `left`. With no method, F is a sum of powers."""
    words = {"span": between(LEVEL_LETTER, band.low, band.high), "left": left}
    if method is None:
        return _of_powers(band, alpha, words)
    if isinstance(method, Curvature):
        return _of_curvature(band, alpha, method, words)
    if not (parameters_of(band) or symbols_of(alpha)):
        attempts = (_by_slope, _by_curvature) if method is Method.ALGEBRA else (_by_curvature, _by_slope)
        for attempt in attempts:
            with suppress(Unsupported):
                if found := within_budget(partial(attempt, band, alpha, words), _BUDGET):
                    return found
    if (slope := _slope(band, alpha)) is not None:
        constant, power = separate(factored(slope), LEVEL, Mul)
        if power.as_base_exp()[0] == LEVEL and (way := known_sign(constant)):
            verdict = "is positive, so $r$ rises." if way > 0 else "is negative, so $r$ falls."
            return Reason(_with_the_slope(band, alpha, slope, verdict, **words), way)
        verdict = "vanishes at any maximum inside that range"
        verdict += ", and we search for its zeros with interval arithmetic" * (method is Method.SEARCH)
        return Reason(_with_the_slope(band, alpha, slope, f"{verdict}.", **words))
    ending = ", which we search for with interval arithmetic" * (method is Method.SEARCH)
    return Reason(step(f"For ${{span}}$, a maximum of $r$ needs $r′(t) = 0${ending}.", **words))


def _with_the_slope(band: Band, alpha: Expr, slope: Expr, verdict: str, **values: object) -> Step:
    """The ratio if it is short, and what the `verdict` says of its derivative."""
    ratio = _short(band.formula / LEVEL**alpha)
    opening = "For ${span}$, " + ("the" if ratio is None else "we have $r(t) = {ratio}$. Its")
    shown = {"slope": _shown(slope)} | ({} if ratio is None else {"ratio": _shown(ratio)})
    return step(f"{opening} derivative $r′(t) = {{slope}}$ {verdict}", **shown, **values)


def _shown(formula: Expr) -> Expr:
    return substitute(formula, LEVEL, LEVEL_LETTER)


def _short(formula: Expr) -> Expr | None:
    """In its shortest form, if that can be read."""
    # Error functions of different arguments never cancel, and more than two are past reading.
    if size(formula) > 6 * _LONGEST_SHOWN or len(formula.atoms(erf, erfc)) > 2 or not is_closed(formula, LEVEL):
        return None
    best = min(tidy(formula), tidy(expand(formula)), factored(formula), key=size)
    best = transformed(best, with_content_outside)
    return best if size(best) <= _LONGEST_SHOWN else None


def _slope(band: Band, alpha: Expr) -> Expr | None:
    return _short(derivative(band.formula / LEVEL**alpha, LEVEL))


def _of_powers(band: Band, alpha: Expr, words: dict[str, Maths]) -> Reason:
    terms = ((substitute(f, LEVEL, S.One), tidy(LEVEL * derivative(f, LEVEL) / f)) for f in Add.make_args(band.formula))
    ratio = Add(*(tidy(scale) * LEVEL ** tidy(power - alpha) for scale, power in terms))
    if not depends(ratio, LEVEL):
        verdict = "is constant"
    elif band.low is S.Zero:
        verdict = "does not fall, since it holds no negative power of $t$" if symbols_of(ratio) - {LEVEL} else "rises"
    elif (ways := {_trend(term) for term in Add.make_args(ratio)} - {0}) in ({1}, {-1}):
        verdict = "rises" if ways == {1} else "falls"
    else:
        verdict = "is convex in $ln t$, and so is largest at an end"
    way = 1 if band.low is S.Zero else {"is constant": 1, "rises": 1, "falls": -1}.get(verdict, 0)
    return Reason(step(f"For ${{span}}$, $r(t) = {{r}}$ {verdict}.", r=_shown(ratio), **words), way)


def _trend(power: Expr) -> int | None:
    """Whether a multiple of a power of t rises or falls."""
    return known_sign(tidy(substitute(derivative(power, LEVEL), LEVEL, S.One)))


def _by_curvature(band: Band, alpha: Expr, words: dict[str, Maths]) -> Reason | None:
    """From 0 on, plain convexity serves every alpha up to 1."""
    if band.low is not S.Zero:
        return None
    for exponent in dict.fromkeys([*([S.One] if compare(alpha, S.One) <= 0 else []), alpha]):
        if (way := curvature(band, exponent)) is not None and (way >= 0 or exponent == alpha):
            return _of_curvature(band, alpha, Curvature(way, exponent), words)
    return None


def _of_curvature(band: Band, alpha: Expr, found: Curvature, words: dict[str, Maths]) -> Reason:
    way, exponent = found
    shape = ("linear", "convex", "concave")[way]
    second = _short(derivative(derivative(band.formula, LEVEL), LEVEL)) if way and exponent is S.One else None
    text = f"For ${{span}}$, ${{left}}$ is {shape}"
    text += "" if exponent is S.One else " as a function of ${power}$"
    text += f", since its second derivative ${{second}}$ is {'positive' if way > 0 else 'negative'}" * (
        second is not None
    )
    if band.low is not S.Zero:
        text += ". So $r$ is largest at an end."
    else:
        trend = ("is constant", "rises", "falls")[way]
        text += f". It starts at $0$, so the slope ${{left}}/{{power}}$ of its chord from there {trend}"
        text += "." if known_sign(exponent - alpha) == 0 else ", and $r$ does not fall."
    told = step(text, power=LEVEL_LETTER**exponent, second=second and _shown(second), **words)
    return Reason(told, (way or 1) * (band.low is S.Zero))


def _by_slope(band: Band, alpha: Expr, words: dict[str, Maths]) -> Reason | None:
    if (slope := _slope(band, alpha)) is None or not is_solvable(slope, LEVEL):
        return None
    chart = sign_chart(slope, LEVEL, band.low, band.high)
    ways = {way for _, _, way in chart}
    if len(ways) == 1:
        way = ways.pop()
        verdict = ("is $0$", "is positive", "is negative")[way] if len(chart) == 1 else "keeps its sign"
        verdict += f", so $r$ {('is constant', 'rises', 'falls')[way]}."
        return Reason(_with_the_slope(band, alpha, slope, verdict, **words), way or 1)
    zeros = [low if low.has(Root) else tidy(low) for low, _, _ in chart[1:]]
    signs = [("positive" if way > 0 else "negative") for _, _, way in chart]
    verdict = f"vanishes at $t = {{zeros}}$. It is {listed([f'first {signs[0]}', *(f'then {s}' for s in signs[1:])])}."
    return Reason(_with_the_slope(band, alpha, slope, verdict, zeros=list(map(Evaluated, zeros)), **words))
