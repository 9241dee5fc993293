"""Small formulas and phrases that the steps of any answer may need."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from sympy import Expr, Rational, S

from marginsym.steps.blocks import NORMAL, Evaluated, Maths, Step, joined, maths

# Among the values of a formula whose other values are the terms of a sum.
IS_A_SUM = "is_a_sum"
# Among the values of a formula whose numbers stay fractions, though the model was typed in decimals.
IN_FRACTIONS = "in_fractions"


def times(constant: Expr, term: object) -> object:
    """A multiple, in which a factor 1 is not written."""
    if constant is S.One:
        return term
    return maths("−{term}" if constant is S.NegativeOne else "{constant}{term}", constant=constant, term=term)


def chain(*sides: object) -> Maths:
    """An equation with each different side once, and a decimal after the last where that helps."""
    distinct = [side for index, side in enumerate(sides) if side is not None and side not in sides[index + 1 :]]
    return joined(" = ", [*distinct[:-1], Evaluated(distinct[-1])])


def added(terms: Iterable[Expr]) -> Maths:
    """A sum, left as it is."""
    template, values = "", dict[str, object]()
    for index, term in enumerate(terms):
        negative = term.could_extract_minus_sign() and not term.is_Add
        values[f"term{index}"] = -term if negative and index else term
        shown = f"({{term{index}}})" if term.is_Add and index and not _is_one_fraction(term) else f"{{term{index}}}"
        template += (" − " if negative else " + ") * bool(index) + shown
    return Maths(template or "0", values | {IS_A_SUM: True})


def needs_fractions(numbers: Iterable[object]) -> bool:
    """Whether one of them has no decimal that ends, so that the decimals of the others would look odd."""
    return any(isinstance(own, Rational) and pow(10, own.q.bit_length(), own.q) for own in numbers)


def as_a_fraction(value: object) -> object:
    """A number that is never written as a decimal. Any other value is left as it is."""
    is_a_fraction = isinstance(value, Rational) and value.q > 1
    return Maths("{value}", {"value": value, IN_FRACTIONS: True}) if is_a_fraction else value


def weighted(terms: Iterable[tuple[Expr, object]], base: Expr = S.Zero) -> Maths:
    """A constant plus a sum of products, left as it is."""
    template, values = "" if base is S.Zero else "{base}", dict[str, object](base=base)
    for index, (weight, term) in enumerate(terms):
        negative = weight.could_extract_minus_sign() and not weight.is_Add
        weight = -weight if negative else weight
        template += " − " if negative else " + " * bool(template)
        template += f"{{weight{index}}}" * (weight is not S.One) + f"{{term{index}}}"
        values |= {f"weight{index}": weight, f"term{index}": term}
    return Maths(template or "0", values)


def _is_one_fraction(total: Expr) -> bool:
    """Such as (1 − e)/6, which the printer puts over one line."""
    below = {term.as_coeff_Mul(rational=True)[0].q for term in total.args}
    return sorted(term.is_Rational for term in total.args) == [False, True] and len(below) == 1 and below != {1}


def differential(variable: object) -> Maths:
    """The dx that closes an integral."""
    return maths("ⅆ{x}", x=variable)


def spliced(text: str, display: str = "", /, **values: object) -> Step:
    """A step in whose text each value that is itself a step, such as a noun phrase, stands for its own words."""
    merged = {name: value for name, value in values.items() if not isinstance(value, Step)}
    for name, phrase in values.items():
        if isinstance(phrase, Step):
            words = re.sub(r"\{\{|\}\}|\{(\w+)\}", partial(_with_a_prefix, name), phrase.text)
            text = text.replace(f"{{{name}}}", words)
            merged |= {own if own in NORMAL else f"{name}_{own}": value for own, value in phrase.values.items()}
    return Step(text, display, merged)


def _with_a_prefix(prefix: str, found: re.Match[str]) -> str:
    return f"{{{prefix}_{found[1]}}}" if found[1] else found[0]


def listed(phrases: list[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def between(x: object, low: Expr, high: Expr, signs: str = "<<") -> Maths:
    """low < x < high, or with the two `signs` given, without an infinite end."""
    if low == high:
        template = "{x} = {low}"
    elif high.is_infinite:
        template = "{x} ∈ ℝ" if low.is_infinite else "{x} > {low}" if signs[0] == "<" else "{x} ≥ {low}"
    else:
        template = ("" if low.is_infinite else f"{{low}} {signs[0]} ") + f"{{x}} {signs[1]} {{high}}"
    return maths(template, x=x, low=low, high=high)
