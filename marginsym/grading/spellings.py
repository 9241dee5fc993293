"""Texts that mean one thing to some writers, and another to others. Such an answer is judged by its best reading."""

from __future__ import annotations

import re
from collections.abc import Callable

from marginsym.reading.syntax.phrases import THOUSANDS

# In {0,5} and x = 0,5 the comma may be a decimal point.
_ONE_COMMA = re.compile(r"^([^,(\[\]{]*+(?:\{[^,(\[\]{]*+)?)(?<=\d),(?=\d[^,(\[\]{]*$)")
_NATURALS = re.compile(r"((?:∈|\\in|\bin)\s*)(?:\\mathbb\s*(?:\{N\}|N)|[Nℕ])(?![\w₀^*⁺+])")
_PERIOD = re.compile(r"(\d\.\d{0,9})\((\d{1,9})\)")
_TIMES = re.compile(r"(?<=[\w)}] )x(?= [\w(√\\])")


def spellings(text: str, is_one_point: bool, is_free_of_x: bool) -> list[str]:
    """The text, and then its other readings in a spelling that has only one.

    >>> spellings("10,455", False, True), spellings("kπ, k ∈ N", False, False)
    (['10,455', '10455'], ['kπ, k ∈ N', 'kπ, k ∈ ℕ₀'])
    """
    others: list[Callable[[str], str]] = [
        lambda text: THOUSANDS.sub(lambda number: re.sub(r"\D", "", number[0]), text),
        lambda text: _NATURALS.sub(r"\1ℕ₀", text),
        lambda text: _PERIOD.sub(r"\1\\overline{\2}", text),
    ]
    if is_one_point:
        others.append(lambda text: _ONE_COMMA.sub(r"\1.", text))
    if is_free_of_x and not re.search(r"∫|∑|int|sum|where", text, re.I):
        others.append(lambda text: _TIMES.sub("*", text))
    return list(dict.fromkeys([text, *(other(text) for other in others)]))
