"""Symbols of our own. A plain `Symbol` in a step is the user's, and keeps its name whatever else must give way."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import chain, count
from typing import Any

from sympy import Function, Symbol

from marginsym.sympy_internals import given_assumptions, uncached_symbol


def unused(choices: Sequence[str], taken: Container[str]) -> str:
    """The first choice that is not taken or, failing that, the first choice with an index."""
    indexed = (f"{choices[0]}{index}" for index in count(1))
    return next(name for name in chain(choices, indexed) if name not in taken)


class Letter(Symbol):
    """A symbol that the printer may rename, and that never equals one of the user's.

    Without a `meaning` it is the same thing as that letter in a template. Two meanings never print alike.

    >>> Letter("s", "contact") == Letter("s", "contact") != Letter("s", "quantile") != Symbol("s")
    True
    """

    __slots__ = ("meaning",)

    def __new__(cls, name: str, meaning: object = "", **assumptions: bool) -> Any:
        letter = uncached_symbol(cls, name, **assumptions)
        letter.meaning = meaning
        return letter

    def __getnewargs_ex__(self) -> tuple[tuple[object, ...], dict[str, bool]]:
        return (self.name, self.meaning), given_assumptions(self)

    def _hashable_content(self) -> tuple[object, ...]:
        return *super()._hashable_content(), self.meaning

    @classmethod
    def class_key(cls) -> Any:
        """It is ordered among other symbols by its name alone."""
        return Symbol.class_key()


class RandomVariable(Letter):
    """The random variable whose values a feature's symbol stands for, which is its `meaning`.

    It prints as the capital of that symbol or, if there is none or that is taken, as the symbol itself.
    """

    __slots__ = ()


class Phi(Function):
    """The standard normal distribution function, for print only."""


class PhiInverse(Function):
    """The inverse of Φ, for print only."""


def random(feature: Symbol) -> RandomVariable:
    return RandomVariable(feature.name, feature)


# The level in P(M ≤ t), where the user has not named it.
LEVEL_LETTER = Letter("t")
# Our letter for each argument and term of a bound. Its name is the `meaning` of that `Letter`, and a key of `Notation`.
BOUND_LETTERS = {
    "n": "n", "d": "d", "gamma": "γ", "delta": "δ", "M": "M", "rounds": "T", "rule_class": "H",
    "deviation": "ε", "approximation": "A", "complexity": "C", "confidence": "D",
}  # fmt: skip


def level_letter(t: Any) -> Symbol:
    """What the working calls a level that may be a number or a formula."""
    return t if t.is_Symbol else LEVEL_LETTER


def in_random_variables(formula: Any, features: Sequence[Symbol]) -> Any:
    """A formula or a condition as it stands within P(…) or E[…]. Y is the label, so y keeps all features small."""
    if any(feature.name == "y" for feature in features):
        return formula
    return formula.xreplace({feature: random(feature) for feature in features})
