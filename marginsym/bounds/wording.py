"""What the derivations of all the bounds say alike."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sympy import Expr, S, Symbol

from marginsym.bounds.decimals import decimal, with_decimal
from marginsym.bounds.results import Bound
from marginsym.steps import Block, Letter, Maths, joined, maths, step

TEXTBOOK = "Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition"

LETTERS: dict[str, Any] = {name: Letter(name) for name in ("n", "d", "gamma", "delta")}
# A bare M in the markup is the margin, which follows the reader's notation.
LETTERS["M"] = Letter("M", "vote length")
LETTERS["V"] = maths("V_{M}", M=LETTERS["M"])

MARGIN_ERROR = maths("P_n(Yf ≤ γ)")
SETTING = (
    "Let $H$ be a class of rules with values $±1$ and VC dimension $d$. The sample has $n$ independent points, and "
    "$P_n$ is the share of them that lie in an event."
)
VOTE = (
    "A convex vote $f$ is a weighted average of rules from $H$. It predicts by its sign, so it can err only where its "
    "margin $Yf(X)$ is at most $0$."
)


def substituted(formula: str, given: Mapping[str, Any]) -> Maths:
    """A formula with the caller's values in the place of its letters. Such a quotient as 8/δ is worked out."""
    values = {**LETTERS, **given}
    if values["gamma"].is_number:
        # Without the dot, 331(1/2)² looks like a mixed number.
        formula = formula.replace("{M}{gamma}", "{M} · {gamma}")
    delta = values["delta"]
    return Maths(formula, {**values, "one_over_delta": 1 / delta, "eight_over_delta": 8 / delta})


def _is_own_letter(name: str, value: object) -> bool:
    return value == LETTERS.get(name) or (isinstance(value, Symbol) and value.name == name)


def worked_out(name: object, formula: str, given: Mapping[str, object], value: Expr, *short_form: Expr) -> object:
    """A term: its formula, then the substitution unless that would repeat it, then its value."""
    forms = [name, substituted(formula, {})]
    placeholders = {placeholder.rpartition("_")[2] for placeholder in re.findall(r"{(\w+)}", formula)}
    if not all(_is_own_letter(letter, given[letter]) for letter in placeholders & given.keys()):
        forms.append(substituted(formula, given))
    return with_decimal(joined(" = ", [*forms, *short_form] if value.is_number else forms), value)


def given_values(given: Mapping[str, object]) -> Iterator[Block]:
    named = [
        maths("{letter} = {value}", letter=LETTERS[name], value=value)
        for name, value in given.items()
        if not _is_own_letter(name, value)
    ]
    if named:
        yield step("Here", "{named}.", named=joined(",  ", named))


def guarantee(bound: Bound, delta: Expr, terms: Mapping[str, Maths], of_votes: bool = True) -> Iterator[Block]:
    """The conclusion. `terms` has the letter and the formula of each term but the first, which the sample gives."""
    first = next(iter(bound.terms.values()))
    start = [] if first == 0 else [first]
    named = joined(" + ", [*start, *map(maths, terms)])
    if bound.total.is_number:
        parts = joined(" + ", [decimal(term) for term in bound.terms.values() if term != 0])
        right = with_decimal(joined(" ≈ ", [named, parts]), bound.total)
    else:
        right = joined(" = ", [named, joined(" + ", [*start, *terms.values()])])
    classifier, on_sample = ("convex vote $f$", MARGIN_ERROR) if of_votes else ("rule $h$", maths("P_n(h(X) ≠ Y)"))
    yield step(
        f"So, with probability at least ${{confidence}}$ over the sample, every {classifier} at once has",
        "{bounded} ≤ {general}.",
        confidence=1 - delta,
        bounded=bound.bounded,
        general=joined(" + ", [on_sample, *map(maths, terms)]),
    )
    yield step(
        f"If ${{on_sample}} {'=' if first == 0 else '≤'} {{first}}$, its chance of error on a new point is therefore",
        "{bounded} ≤ {right}.",
        on_sample=on_sample,
        first=first,
        bounded=bound.bounded,
        right=right,
    )
    yield from remark_if_vacuous(bound)


def remark_if_vacuous(bound: Bound) -> Iterator[Block]:
    if bound.vacuous is True or bound.vacuous is S.true:
        yield step("This bound is vacuous: it is at least $1$, and no probability exceeds $1$ anyway.")
    elif not bound.total.is_number:
        yield step("The bound says something only where its right side is below $1$; elsewhere it is vacuous.")
