"""The everyday wording around a formula. It is rewritten in place, so that every column stays where it was typed."""

from __future__ import annotations

import re
from collections.abc import Collection

# Only words that cannot change the value may be passed over: never "not", "twice" or "at most".
_SUBJECT = "so|the|it|its|answer|result|bayes|excess|risk|error|margin|exponent|constant|least|order|gap|tie|mass"
_SUBJECT += "|threshold|set|region|decision|boundary|probability|bound"
_LEAD_IN = re.compile(
    rf"\s*+(?:(?:(?:{_SUBJECT})\s++)*(?:{_SUBJECT})\s*+(?::(?!=)|(?:is|equals)\b)|order\b(?!\s*=)"
    r"|there\s+(?:is|are)\b|the\s+(?:line|circle|curve|plane|interval|points?)\b"
    r"|predict\s+\+?1\s+(?:iff?|when|where|for|on)\b)?\s*+(?:(?:about|roughly|approx(?:imately)?)\b(?:\.(?=\s))?)?",
    re.I,
)
_TILDE = re.compile(r"^\s*~(?=[\s(]*[-−]?[\d.])")
# As in 1/4 (25%) and Φ(−1) (≈ 0.159), which are no products.
_ASIDE = re.compile(r"(?<=[\w)}]\s)\((?:\s*[=≈]([-−\s\d.]+%?)|([\s\d.]+%))\s*\)(?=[\s.$]*$)")
_NUMBERED_POINT = re.compile(r"(?<![\w\\])(x_?\d|x_\{\d\}|x[₀-₉])(?=\s*(?:=|≈|\\approx))")
_COMPARES = r"(?:[<>≤≥]=?|\\[lg]eq?)"
_DECIMAL_COMMAS = (
    re.compile(rf"({_COMPARES}\s*[-−]?\d+),(?=\d+[\s.$]*(?:$|or\b|and\b))"),
    re.compile(rf"(^[\s$]*[-−]?\d+),(?=\d+\s*{_COMPARES})"),
    re.compile(r"((?:±|\\pm)\s*\d+),(?=\d+[\s.$]*$)"),
    # Those who write a decimal comma set values apart by semicolons.
    re.compile(r"((?:^|[;(\[\]{=])\s*[-−]?\d+),(?=\d+\s*;)"),
    re.compile(r"((?<!\\);\s*(?:x\s*=\s*)?[-−]?\d+),(?=\d+\s*(?:$|\\?\}|[)\[\]]))"),
)
_INDEX = re.compile(
    r"(?P<joint>\b(?:for(?: all| some| any)?|where|with)\b|(?<=\s)\()\s*(?P<index>[a-z])"
    r"(?:\s*(?:∈|\\in|in\b)\s*(?:[ZNℤℕ]₀?|\\mathbb\s*\{?[ZN]\}?)| (?:is )?(?:an )?integer)\s*(?P<close>\)?)[\s.$]*$"
)
_SPACE = r"(?:[\s,$]|\\[ ,;]|\\q?quad)*+"
_AS_T_FALLS = re.compile(
    rf"(?<![\s,$]){_SPACE}\(?(?:(?:\\text\{{\s*)?as\b\s*\}}?)?{_SPACE}\w\s*(?:->|→|↓|\\to|\\downarrow|\\rightarrow|\\searrow)\s*0"
    r"(?:\^?\{?[+⁺]\}?)?\)?[\s.$]*$"
)
_REMAINDER = re.compile(
    r"\+\s*(?:\.\.\.|…|⋯|\\[lc]?dots|(?:[oO]|\\mathcal\{O\})\s*(?:\\left)?\((?:[^()]|\([^()]*\))*\))[\s.$]*$"
)
_RELATIVE_ERROR = re.compile(r"(?:[*·]|\\cdot)?\s?(?:\\left)?\(1\s*\+\s*o\(1\)(?:\\right)?\)[\s.$]*$")


def in_signs(text: str, expected: str, known: Collection[str]) -> str:
    """The text as the grammar knows it.

    >>> in_signs("The risk is 1/4 (25%)", "number", ()).strip()
    '1/4 ≈25%'
    >>> in_signs("x1 = 0,5; x2 = 2", "region", ["x"])
    'x  = 0.5; x  = 2'
    """
    text = without_lead_in(text)
    if expected in ("number", "formula"):
        text = _TILDE.sub(blank, text)
        return _ASIDE.sub(lambda aside: f"≈{aside[1] or aside[2]}".ljust(len(aside[0])), text)
    is_list = len(_NUMBERED_POINT.findall(text)) > 1
    if expected == "region" and is_list and "x" in known and not any(key.startswith("x_") for key in known):
        text = _NUMBERED_POINT.sub(lambda name: "x".ljust(len(name[0])), text)
    if expected == "region" and (found := _INDEX.search(text)) and found["index"] not in known:
        # As in x = kπ for k ∈ Z, where the last words say what k runs through, and are no case.
        start, close = found.start("index"), found.start("close")
        text = f"{text[: found.start()]},".ljust(start) + text[start:close]
    for comma in _DECIMAL_COMMAS:
        text = comma.sub(r"\1.", text)
    return text


def without_lead_in(text: str) -> str:
    """The text with blanks for opening words such as `The answer is`."""
    return _LEAD_IN.sub(blank, text, count=1)


def without_remainder(text: str) -> str:
    """Leading terms without a closing `+ O(t)`, `(1 + o(1))` or `as t → 0`."""
    return _RELATIVE_ERROR.sub("", _REMAINDER.sub("", _AS_T_FALLS.sub("", text)))


def blank(found: re.Match[str]) -> str:
    return re.sub(r"\S", " ", found[0])
