"""The errors that leave the library."""

import re
from collections.abc import Iterable

from marginsym import trace

# The first alternative passes over what the user typed, which stands in quotes.
_COORDINATE = re.compile(r"(?<!\w)'.*?'(?!\w)|\b(?P<vector>[A-Za-z])\[(?P<index>\d+)\]")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _with_coordinates_from_one(message: str) -> str:
    """X[0] as x₁, which is how derivations write it."""

    def spelt(found: re.Match[str]) -> str:
        if not found["vector"]:
            return found[0]
        return found["vector"].lower() + str(int(found["index"]) + 1).translate(_SUBSCRIPTS)

    return _COORDINATE.sub(spelt, message)


class InvalidInput(ValueError):
    """The input is wrong. The message gives the cause and a witness.

    >>> from marginsym import conditional_risk
    >>> conditional_risk(2, 1)
    Traceback (most recent call last):
    marginsym.errors.InvalidInput: eta must lie in [0, 1], but it is 2
    """

    def __str__(self) -> str:
        return _with_coordinates_from_one(super().__str__())


class Unsupported(NotImplementedError):
    """The question is fair, but no answer could be proved, or it is past a stated limit.

    >>> from sympy import Symbol
    >>> from sympy.stats import Uniform
    >>> from marginsym import Model
    >>> x = Symbol("x")
    >>> try:
    ...     Model((1 + x**10**6 - x)/2, Uniform(x, 0, 1)).bayes_risk()
    ... except Unsupported as refusal:
    ...     print(refusal)
    x**1000000 has degree 1000000, past the limit of 1000
    """

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        trace.refused(self)

    def __str__(self) -> str:
        return _with_coordinates_from_one(super().__str__())


class OutOfTime(Unsupported):
    """The refusal is due to the time limit."""


class InternalError(Unsupported):
    """A bug in marginsym, whose `__cause__` is the original exception.

    Only the outermost `guarded` call makes one, so a fallback within a question never meets it.
    """


def brief(value: object, width: int = 120) -> str:
    """A value as it stands in an error message, cut to fit one line."""
    text = " ".join(str(value).split())
    return text if len(text) <= width else text[: width - 3] + "..."


def brief_list(values: Iterable[object]) -> str:
    """A user's own values in an error message, in an order that is the same on every run."""
    return brief(", ".join(sorted(map(repr, values))))
