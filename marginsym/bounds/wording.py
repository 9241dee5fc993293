"""What the derivations of all the bounds say alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from sympy import Expr, S, Symbol

from marginsym.bounds.decimals import decimal, equals_decimal
from marginsym.bounds.results import Bound
from marginsym.steps import Block, Maths, joined, maths, step

TEXTBOOK = "Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition"

# A bare M in the markup is the margin, so the vote length is always a placeholder, and the other letters with it.
LETTERS = {name: Symbol(name) for name in ("n", "d", "gamma", "delta", "M")}
LETTERS["V"] = maths("V_{M}", M=LETTERS["M"])

MARGIN_ERROR = maths("P_n(Yf ≤ γ)")
SETTING = (
    "Let $H$ be a class of rules with values $±1$ and VC dimension $d$. The sample has $n$ independent points, and "
    "$P_n$ is the share of them that lie in an event."
)


def substituted(formula: str, given: Mapping[str, object]) -> Maths:
    """A formula with the caller's values in the place of its letters."""
    return Maths(formula, {**LETTERS, **given})


def _is_own_letter(name: str, value: object) -> bool:
    return value == LETTERS.get(name) or (isinstance(value, Symbol) and value.name == name)


def worked_out(
    name: object, formula: str, given: Mapping[str, object], value: Expr, has_short_form: bool = False
) -> Maths:
    """A term: its formula, then the substitution unless that would repeat it, then its value."""
    forms = [name, substituted(formula, {})]
    if any(
        f"{{{letter}}}" in formula and not _is_own_letter(letter, given_value) for letter, given_value in given.items()
    ):
        forms.append(substituted(formula, given))
    if has_short_form and value.is_number:
        forms.append(value)
    return maths("{chain} {value}", chain=joined(" = ", forms), value=equals_decimal(value))


def given_values(given: Mapping[str, object]) -> Iterator[Block]:
    named = [
        maths("{letter} = {value}", letter=LETTERS[name], value=value)
        for name, value in given.items()
        if not _is_own_letter(name, value)
    ]
    if named:
        yield step("Here", "{named}.", named=joined(",  ", named))


def guarantee(bound: Bound, delta: Expr, classifier: Maths, on_sample: Maths, others: Maths) -> Iterator[Block]:
    """The conclusion. `on_sample` is what the first term bounds, and `others` is the sum of the other terms."""
    first = next(iter(bound.terms.values()))
    right = others if first == 0 else joined(" + ", [first, others])
    if bound.total.is_number:
        parts = joined(" + ", [decimal(term) for term in bound.terms.values() if term != 0])
        right = maths("{right} ≈ {parts} {total}", right=right, parts=parts, total=equals_decimal(bound.total))
    yield step(
        "So, with probability at least ${confidence}$ over the sample, the following holds for every ${classifier}$ at "
        f"once: if ${{on_sample}} {'=' if first == 0 else '≤'} {{first}}$, then its chance of error on a new point is",
        "{bounded} ≤ {right}.",
        confidence=1 - delta,
        classifier=classifier,
        on_sample=on_sample,
        first=first,
        bounded=bound.bounded,
        right=right,
    )
    yield from remark_if_vacuous(bound)


def remark_if_vacuous(bound: Bound) -> Iterator[Block]:
    if bound.vacuous is True or bound.vacuous is S.true:
        yield step("This bound is vacuous: it is at least $1$, so it holds of any probability.")
    elif not bound.total.is_number:
        yield step("The bound says something only where its right side is below $1$; elsewhere it is vacuous.")
