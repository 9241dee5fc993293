"""The blackboard markup of `marginsym.steps`, cut into tokens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from marginsym.exact.calculus import CACHE_SIZE
from marginsym.render.alphabet import SUBSCRIPTS, SUPERSCRIPTS

_FUNCTIONS = (
    "(?:arc?)?(?:sin|cos|tan|cot)h?|lim(?:inf|sup)?|(?:arg)?(?:min|max)|ess ?(?:inf|sup)|supp?|inf|erfc?|exp|log|ln"
    "|sign|sgn|dist|det|dim|vol|mod|Var|Cov"
)
WORDS = "for|if|as|and|or|where|when|with|otherwise|all|every|since|odd|even|on"
_TOKEN = re.compile(
    r"""(?P<brace>\{\{|\}\})|\{(?P<value>\w+)\}|"(?P<quoted>[^"]*)"|(?P<space>\s+)|(?P<number>[0-9]+(?:\.[0-9]+)?)"""
    rf"|(?P<above>[{''.join(SUPERSCRIPTS.values())}]+)|(?P<below>[{''.join(SUBSCRIPTS.values())}]+)"
    rf"|(?<![^\s(])(?P<word>{WORDS})(?=[\s.,)]|$)|(?P<function>{_FUNCTIONS})"
    r"|(?P<sign><=|>=|!=|:=|\.\.\.|.[\u0300-\u036f\u20d7]*)"
)
_SPELLINGS = {"-": "−", "–": "−", "<=": "≤", ">=": "≥", "!=": "≠", ":=": "≔", "...": "…", "'": "′"}
# Outside dollars: a brace, a placeholder, or a letter of the notation that stands alone.
PROSE = re.compile(r"\$([^$]*)\$|\{\{|\}\}|\{(\w+)\}|((?<!\w)[ηα⊕⊖](?!\w))")


@dataclass(frozen=True)
class Token:
    sort: str
    text: str
    spaced: int  # The number of spaces before it.

    @property
    def starts_a_subscript(self) -> bool:
        return self.sort == "below" or (self.sort, self.text) == ("sign", "_")


END = Token("end", "", 0)


@lru_cache(CACHE_SIZE)
def tokens_of(template: str) -> tuple[Token, ...]:
    tokens, spaced = [], 0
    for found in _TOKEN.finditer(unicodedata.normalize("NFC", template)):
        sort = str(found.lastgroup)
        if sort == "space":
            spaced = len(found[0])
            continue
        text = found[sort]
        if sort in ("brace", "sign"):
            sort, text = "sign", text[0] if sort == "brace" else _SPELLINGS.get(text, text)
        tokens.append(Token(sort, text, spaced))
        spaced = 0
    return tuple(tokens)


def letters_in(template: str) -> Iterator[tuple[str, bool]]:
    """Each letter, and whether it has an index."""
    for token, following in pairwise((*tokens_of(template), END)):
        if token.sort == "sign" and token.text.isalpha():
            yield token.text, following.starts_a_subscript


def formulas_in(prose: str) -> Iterator[str]:
    return (found[1] or found[3] for found in PROSE.finditer(prose) if found[1] or found[3])
