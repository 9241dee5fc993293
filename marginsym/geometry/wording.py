"""Phrases that the steps of all kinds of model share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sympy import Expr, S, Symbol

from marginsym.exact.signs.sign import is_infinite
from marginsym.geometry.costs import Costs
from marginsym.steps import Block, Evaluated, Maths, joined, maths, step


def random(feature: Symbol) -> Symbol:
    """The random variable whose values the feature's symbol stands for."""
    name = feature.name
    return Symbol(name[0].upper() + name[1:]) if name[0].isascii() and not name[1:2].isalpha() else Symbol("X")


def margin_formula(costs: Costs, point: object) -> Maths:
    """|2η(x) − 1|, or its like for unequal costs."""
    if costs.are_plain:
        return maths("|2η({x}) − 1|", x=point)
    if costs.total.is_Add:
        return maths("|({total})η({x}) − {cost}|", total=costs.total, x=point, cost=costs.false_positive)
    return maths("|{total}η({x}) − {cost}|", total=costs.total, x=point, cost=costs.false_positive)


def costs_and_threshold(costs: Costs) -> Iterator[Block]:
    """The costs, unless both are 1, and the threshold that they set."""
    if not costs.are_plain:
        yield step(
            "A false positive costs ${a}$ and a false negative ${b}$, so the two predictions are equally good where "
            "${one} = {other}$, that is, at the threshold $η = {level}$.",
            a=costs.false_positive,
            b=costs.false_negative,
            one=times(costs.false_positive, maths("1 − η")),
            other=times(costs.false_negative, maths("η")),
            level=costs.threshold,
        )


def probability(t: Expr, ties: bool) -> Maths:
    return maths("P(M ≤ {t})" if ties else "P(0 < M ≤ {t})", t=t)


def times(constant: Expr, term: object) -> object:
    """A multiple, in which a factor 1 is not written."""
    if constant is S.One:
        return term
    return maths("−{term}" if constant is S.NegativeOne else "{constant}{term}", constant=constant, term=term)


def on_average(costs: Costs, missed: str, false_alarm: str) -> Maths:
    """Two templates, for what is paid if the label is 1 and if it is not, weighted by their chances and costs."""
    first = times(costs.false_negative, maths(f"η{missed}"))
    return joined(" + ", [first, times(costs.false_positive, maths(f"(1 − η){false_alarm}"))])


def chain(*sides: object) -> Maths:
    """An equation with each different side once, and a decimal after the last where that helps."""
    distinct = [side for index, side in enumerate(sides) if side is not None and side not in sides[index + 1 :]]
    return joined(" = ", [*distinct[:-1], Evaluated(distinct[-1])])


def added(terms: Iterable[Expr]) -> Maths:
    """A sum, left as it is."""
    template, values = "", {}
    for index, term in enumerate(terms):
        negative = term.could_extract_minus_sign() and not term.is_Add
        values[f"term{index}"] = -term if negative and index else term
        shown = f"({{term{index}}})" if term.is_Add and index else f"{{term{index}}}"
        template += (" − " if negative else " + ") * bool(index) + shown
    return Maths(template or "0", values)


def listed(phrases: list[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def between(x: object, low: Expr, high: Expr, signs: str = "<<") -> Maths:
    """low < x < high, or with the two `signs` given, without an infinite end."""
    if low == high:
        template = "{x} = {low}"
    elif is_infinite(high):
        template = "{x} ∈ ℝ" if is_infinite(low) else "{x} > {low}" if signs[0] == "<" else "{x} ≥ {low}"
    else:
        template = ("" if is_infinite(low) else f"{{low}} {signs[0]} ") + f"{{x}} {signs[1]} {{high}}"
    return maths(template, x=x, low=low, high=high)
