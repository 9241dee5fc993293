"""The optional left-hand side, such as `P(M ≤ t) =` or `R^* ≈`, which names the answer and is no part of it."""

from __future__ import annotations

import re
from collections.abc import Collection

from marginsym.reading.functions import FUNCTIONS, SYNONYMS
from marginsym.reading.vocabulary import SIGNS, WORDS, name_key, plain_name

_LAYOUT = re.compile(
    r"[$\ufeff]|\\[ ,;:!()\[\]]|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![A-Za-z])|\\(?=[{}])"
)
_LONGEST = 200
_FONT = r"\\(?:math[a-z]+|text[a-z]*|operatorname|(?:wide)?(?:hat|tilde)|bar)(?![a-z])\s*"
_WORD = r"\\?[^\W\d_]++"
_DECORATION = r"\s*(?:[_^]\s*(?:\(\s*\)|\\[a-z]++|\w++|\*)|[*∗⋆'′\d₀-₉]|\(\s*\))"
_TERM = rf"(?:{_FONT})*+(?:\(\s*\)|{_WORD}(?: [a-z]{{3,}}+)*+)(?:{_DECORATION})*+"
_EQUALS = r":?=(?![=<])|[≈≃∼~]|\\(?:approx|simeq|sim)(?![A-Za-z])"
_LABEL = re.compile(rf"\s*(?=[^\s(])(?P<label>{_TERM}(?:\s*[-−]\s*{_TERM})?)\s*(?P<sign>{_EQUALS})")


def label_end(text: str, variables: Collection[str]) -> int:
    """Where the left-hand side ends, or 0. An equation in one of the `variables` is a condition, and has none."""
    match = _LABEL.match(_outline(text[:_LONGEST]))
    if not match or (match["sign"] == "~" and "\\" in text):
        return 0
    for word in re.findall(_WORD, match["label"]):
        name = plain_name(word)
        is_maths = name.lower() in FUNCTIONS.keys() - {"gamma", "beta"} or name.lower() in SYNONYMS or name == "Phi"
        if is_maths or word in SIGNS or name.lower() in WORDS:
            return 0
    terms = re.split("[-−]", match["label"])
    if any(name_key(re.split(r"[\s^*(²³]", term.strip())[0]).lower() in map(str.lower, variables) for term in terms):
        return 0
    return match.end()


def _outline(text: str) -> str:
    """The text with its layout and the insides of its brackets blanked, and every bracket round."""
    outline, depth = [], 0
    for character in _LAYOUT.sub(lambda match: " " * len(match[0]), text):
        depth -= character in ")]}"
        outline.append(" " if depth else "(" if character in "[{" else ")" if character in "]}" else character)
        depth += character in "([{"
    return "".join(outline)
