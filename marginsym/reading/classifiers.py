"""A classifier in words, such as `decide 1 if x > 1/2, else 0`, as a formula whose values are labels."""

from __future__ import annotations

import re
from collections.abc import Collection

from marginsym.reading.syntax.phrases import DECIDES, blank

_LABEL = r"[-+−]?[01](?!\d|[./]\d)"
_STAR = r"\^?\{?(?:[*∗⋆]|\\ast|\\star)\}?"
_RULE = rf"(?<![\w\\])(?:\\hat\s*\{{?[yY]\}}?|ŷ|[gfh](?:{_STAR}\s*(?:\([^()]*\))?|\([^()]*\)))"
_BEFORE_LABEL = re.compile(
    rf"(?:(?i:{DECIDES}|\b(?:(?:to|as)\s+)?(?:class|label)\s+|\balways\s+)|{_RULE}\s*=\s*|\bH_?(?=[01]))+(?={_LABEL})"
)
_OUTCOME = re.compile(rf"(?<![\w\\])[yY]\s*=\s*(?={_LABEL})")
_IFF = re.compile(r"\bif and only if\b|\biff\b|[⟺⇔]|<=>|\\iff\b|\\Leftrightarrow|\bon\b(?=\s*\{)", re.I)
_EVERYWHERE = re.compile(r"(?<=[01])\s+(?:always|everywhere|for (?:all|every) x)(?=[\s.$]*$)")
_CONDITION_FIRST = re.compile(
    rf"\b(?:if|when)\s+(?P<condition>.+?)\s*(?:,?\s*\bthen\b|[,:→⇒])\s*(?P<label>{_LABEL})(?=\s*(?:$|[.,;]|else|other|and))",
    re.I,
)
_BY_CASES = re.compile(r"\b(?:if|for|when|otherwise|else|cases|si?gn|heaviside)|[1I𝟙𝟏]\}?_?\{?\\?[{(\[]", re.I)


def as_cases(text: str, known: Collection[str]) -> str | None:
    """The text without its words for deciding, or None if it does not look like a classifier.

    >>> as_cases("If x > 0, predict 1; otherwise predict 0", ["x"]).split()
    ['1', 'if', 'x', '>', '0', ';', 'otherwise', '0']
    """
    plain = text if "y" in known or "Y" in known else _OUTCOME.sub(blank, text)
    plain = _EVERYWHERE.sub(blank, _BEFORE_LABEL.sub(blank, plain))
    plain = _IFF.sub(lambda words: " if ".ljust(len(words[0])), plain)
    if _CONDITION_FIRST.match(plain.lstrip()):
        plain = _CONDITION_FIRST.sub(lambda row: f"{row['label']} if {row['condition']}".ljust(len(row[0])), plain)
    return plain if plain != text or _BY_CASES.search(text) else None
