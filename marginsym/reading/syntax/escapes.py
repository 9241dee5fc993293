"""LaTeX between double quotes, where TOML and Python take the start of `\\nu` or `\\theta` for a control character."""

from __future__ import annotations

import re
from collections.abc import Collection

from marginsym.reading.syntax.trees import Unreadable

# A line may start with any word, so after a line break only the rest of a command is suspect.
_LOST = re.compile(
    r"[\a\b\f\v](?=[a-z])|\r(?=ho|ight|floor|ceil|vert|brac|m\b)|\t(?=heta|au|an|imes|ilde|ext|frac|binom|o\b)"
    r"|\n(?=(?P<nu>u)(?![a-z]|\s*=)|e ?\d|e[qg]\b|ot(?:in|=)|abla|icefrac)"
)
_LETTERS = dict(zip("\a\b\f\v\r\t\n", "abfvrtn", strict=True))


def check_backslashes(text: str, known: Collection[str]) -> None:
    """Refuse a text in which a command has lost its start, since the rest of it would be read as other names."""
    for found in _LOST.finditer(text):
        if not (found["nu"] and "u" in known and "nu" not in known):
            command = f"\\{_LETTERS[found[0]]}" + re.split("[^a-z]", text[found.end() :])[0]
            raise Unreadable(
                found.start(), f"the backslash of {command} was taken for an escape; use a raw string, or double it"
            )
