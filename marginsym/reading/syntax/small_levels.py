"""What closes an answer about small t: `+ O(t)`, `(1 + o(1))`, `as t → 0` or `for small t`."""

from __future__ import annotations

import re
from typing import NamedTuple

from marginsym.reading.syntax.phrases import blank

_TEXT = re.compile(r"\\text(?:rm|it)?\{([^{}]*)\}|\$|\\[ ,;]")
_LEVEL = r"\\?[^\W\d]{1,12}"
_SMALL = r"(?:(?:sufficiently|very)\s+)?small(?:\s+enough)?"
_NEAR = r"(?:near|close\s+to)\s+(?:0|zero)"
_JOINT = r"(?:\b(?:as|for|when|if)\s+(?:all\s+)?|[,(]\s*|\\q?quad\s*)"
_FOR_SMALL = re.compile(
    rf"(?:{_JOINT}{{1,4}}(?:{_LEVEL}\s*(?:->|→|↓|\\to|\\downarrow|\\rightarrow|\\searrow)\s*0(?:\^?\{{?[+⁺]\}}?)?"
    rf"|{_LEVEL}\s+(?:is\s+)?(?:{_SMALL}|{_NEAR}))"
    rf"|{_JOINT}{{0,4}}\b(?:{_SMALL}\s+(?:values\s+of\s+)?{_LEVEL}(?:\s*(?:[>≥]=?|\\geq?)\s*0)?|{_NEAR})"
    r")\s*\)?[\s.]*$"
)
_ORDER = (
    r"(?P<sign>[oO]|\\mathcal\s*\{?O\}?)\s*(?:\\left)?\((?P<size>(?:[^()]|\((?:[^()]|\([^()]*\))*\))*?)(?:\\right)?\)"
)
_DOTS = re.compile(r"[-+−]\s*(?:\.\.\.|…|⋯|\\[lc]?dots|higher[- ]order terms|h\.o\.t)[\s.$]*$")
_ADDED = re.compile(rf"[-+−±]\s*{_ORDER}[\s.$]*$")
_RELATIVE = re.compile(rf"(?:[*·]|\\cdot)?\s?(?:\\left)?\(1\s*[-+−]\s*{_ORDER}\s*(?:\\right)?\)[\s.$]*$")


class Remainder(NamedTuple):
    """`size` is the text inside O() or, if it `is_little`, o(). One that `is_relative` is a share of the formula."""

    size: str
    is_little: bool
    is_relative: bool


def split_smallness(text: str) -> tuple[str, bool]:
    r"""The text without its closing words on small t, and whether it had any.

    >>> split_smallness(r"2\sqrt t \text{ for small } t"), split_smallness("2t, t small enough")
    (('2\\sqrt t', True), ('2t', True))
    """
    plain = _TEXT.sub(lambda words: f"{words[1] or ''} ".rjust(len(words[0])), text)
    found = _FOR_SMALL.search(plain)
    return (plain[: found.start()].rstrip().removesuffix(","), True) if found and found.start() else (text, False)


def split_remainder(text: str) -> tuple[str, Remainder | None]:
    """Leading terms, and what the text says of the rest.

    >>> split_remainder("2t + O(t^2)")
    ('2t ', Remainder(size='t^2', is_little=False, is_relative=False))
    """
    found = _ADDED.search(text) or _RELATIVE.search(text)
    if found is None:
        return _DOTS.sub(blank, text), None
    return text[: found.start()], Remainder(found["size"], found["sign"] == "o", found.re is _RELATIVE)
