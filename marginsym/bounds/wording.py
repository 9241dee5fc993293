"""The letters, decimals and sentences that the derivations of all the bounds share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mpmath import nstr
from mpmath.libmp import dps_to_prec
from sympy import Expr, Float, S, Symbol

from marginsym.exact.balls.nodes import approximate
from marginsym.steps import Block, Letter, Maths, Step, joined, maths, step
from marginsym.steps.accounts import trimmed
from marginsym.steps.letters import BOUND_LETTERS

TEXTBOOK = "Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning, 2nd edition"
SAMPLE = "The sample has ${n}$ independent points, and $P_{n}$ is the share of them that lie in an event."
SETTING = "Let ${rule_class}$ be a class of rules with values $±1$ and VC dimension ${d}$. " + SAMPLE
VOTE = (
    "A convex vote $f$ is a weighted average of rules from ${rule_class}$. It predicts by its sign, so it can err only "
    "where its margin $Yf(X)$ is at most $0$."
)

# As in every other derivation.
_DIGITS = 4
# Totals at neighbouring n differ by about one part in n, and no search goes past n = 10^300.
_MOST_DIGITS = 400


def decimal_text(value: Expr, level: Expr = S.One, at: Mapping[Symbol, int] | None = None) -> str:
    """Four digits, or as many more as it takes to see on which side of `level` the value lies.

    `at` has the values of its symbols. Put in exactly, they could make a power of millions of digits.
    """
    for digits in range(_DIGITS, _MOST_DIGITS + 1, 2):
        close = approximate(value, at or {}, dps_to_prec(digits + 10))
        if level in (0, value) or abs(Float(close, digits + 10) / level - 1) * 10**digits >= 10:
            break
    is_exact = value.is_Rational and 10**digits % value.q == 0
    return nstr(close, digits, strip_zeros=is_exact, min_fixed=-6, max_fixed=_DIGITS).rstrip(".")


def decimal(value: Expr, level: Expr = S.One, at: Mapping[Symbol, int] | None = None) -> object:
    """A value for a step: as it is if it is a whole number or holds symbols, and otherwise as a decimal."""
    if value.is_Integer or not (at or value.is_number):
        return value
    mantissa, _, exponent = decimal_text(value, level, at).partition("e")
    return maths(f"{mantissa} × 10^({int(exponent)})" if exponent else mantissa)


def with_decimal(formula: object, value: Expr) -> object:
    """A formula, followed by its value if that is a number."""
    if not value.is_number:
        return formula
    return maths(
        "{formula} = {value}" if value.is_Integer else "{formula} ≈ {value}", formula=formula, value=decimal(value)
    )


class Wording:
    """Writes the steps of one bound, whose arguments are `given` by name.

    In a template, each name of `BOUND_LETTERS` is a placeholder for our letter or, if the caller passed a symbol for
    that argument alone, for that symbol. `{size}` is the number of rules, and `{V}` the VC dimension of the votes.

    >>> from marginsym import plain_text
    >>> plain_text(Wording(n=Symbol("m"), gamma=S.Half).maths("P_{n}(Yf ≤ {gamma})"))
    'Pₘ(Yf ≤ γ)'
    """

    def __init__(self, **given: Expr) -> None:
        values = list(given.values())
        symbols = {name: v for name, v in given.items() if isinstance(v, Symbol) and values.count(v) == 1}
        letters: dict[str, Any] = {name: Letter(letter, name) for name, letter in BOUND_LETTERS.items()}
        letters["size"] = maths("|{rules}|", rules=letters["rule_class"])
        letters |= symbols
        self.letters = letters | {"V": maths("V_{M}", M=letters["M"])}
        # What is still to be put in for a letter.
        self.values = {name: value for name, value in given.items() if name not in symbols}

    def step(self, text: str, display: str = "", /, **values: object) -> Step:
        return trimmed(step(text, display, **(self.letters | values)))

    def maths(self, template: str, /, **values: object) -> Maths:
        return trimmed(maths(template, **(self.letters | values)))

    def equations(self) -> list[Maths]:
        """Each letter that has a value, with that value."""
        return [maths("{letter} = {value}", letter=self.letters[name], value=v) for name, v in self.values.items()]

    def given_values(self) -> Iterator[Block]:
        if self.values:
            yield step("Here", "{named}.", named=joined(",  ", self.equations()))

    def general(self, formula: str) -> Maths:
        """A formula in letters. It may hold `{1_over_delta}` and `{8_over_delta}`."""
        return self._with(formula, {})

    def substituted(self, formula: str, **more: Expr) -> Maths:
        """A formula with the values in the place of their letters, and 1/δ and 8/δ worked out."""
        return self._with(formula, self.values | more)

    def _with(self, formula: str, values: Mapping[str, Expr]) -> Maths:
        if "gamma" in values and values["gamma"].is_number:
            # Without the dot, 331(1/2)² looks like a mixed number.
            formula = formula.replace("{M}{gamma}", "{M} · {gamma}")
        delta = values.get("delta", self.letters["delta"])
        return self.maths(formula, **values, **{f"{top}_over_delta": top / delta for top in (1, 8)})

    def worked_out(self, name: str, formula: str, value: Expr, *short_form: Expr, **more: Expr) -> object:
        """A term: its letter, its formula, the substitution if there is anything to put in, and its value."""
        forms = [self.letters[name], self.general(formula)]
        if any(re.search(rf"[{{_]{argument}}}", formula) for argument in self.values | more):
            forms.append(self.substituted(formula, **more))
        return with_decimal(joined(" = ", [*forms, *short_form] if value.is_number else forms), value)
