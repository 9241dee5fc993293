"""An author's own text, with LaTeX between dollars, as the parts of a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from marginsym.render.tree.boxes import Elements, Glyph
from marginsym.render.tree.parts import Display, DocumentPart, Paragraph, Prose

# A dollar before a digit closes nothing, and opens nothing that ends in a space. So "$5 and $8" are two prices.
_MATHS = re.compile(
    r"\\\$|\$\$(?P<display>.+?)\$\$|\\\[(?P<bracketed>.+?)\\\]"
    r"|\$(?!\d[^$]*\s\$)(?P<inline>(?:[^$\\]|\\.)+)\$(?!\d)|\\\((?P<rounded>.+?)\\\)",
    re.DOTALL,
)
# What makes TeX or a browser do more than set a formula. A formula with one of them is printed as text.
_PROGRAMMING = re.compile(
    r"\\(?:input|include\w*|[a-z]*(?:read|write)\w*|open(?:in|out)|immediate|special|[egx]?def|let|futurelet|[a-z]*code"
    r"|csname|(?:re)?new\w+|use\w+|every\w+|makeatletter|scantokens|loop|pdf\w+|directlua|href|url|html\w+|require"
    r"|[A-Z]\w*(?:File|Package|Hook)\w*)(?![A-Za-z])"
    r"|\\(?:begin|end)(?!\{(?:[a-zBV]*matrix|cases|aligned|gathered|array)\})|\^\^|(?<!\\)\$"
)


def authored(text: str) -> list[DocumentPart]:
    """An empty line starts a paragraph."""
    return [part for paragraph in re.split(r"\n\s*\n", text) for part in _paragraph(paragraph)]


def authored_line(text: str) -> Prose:
    """For a title, in which nothing is displayed."""
    return tuple(piece.row if isinstance(piece, Display) else piece for piece in _pieces(text))


def _paragraph(text: str) -> Iterator[DocumentPart]:
    pending: list[str | Elements] = []
    fresh = True
    for piece in (*_pieces(text), None):
        if isinstance(piece, str | tuple):
            pending.append(piece)
            continue
        if any(not isinstance(own, str) or own.strip() for own in pending):
            yield Paragraph(tuple(pending), fresh)
        if piece is not None:
            yield piece
        pending, fresh = [], False


def _pieces(text: str) -> Iterator[str | Elements | Display]:
    text, position = " ".join(text.split()), 0
    for found in _MATHS.finditer(text):
        yield text[position : found.start()]
        position = found.end()
        if found.lastgroup is None:
            yield "$"
        elif _is_a_formula(formula := found[found.lastgroup].strip()):
            row = (Glyph(formula, "typed"),)
            yield Display(row) if found.lastgroup in ("display", "bracketed") else row
        else:
            yield found[0]
    yield text[position:]


def _is_a_formula(text: str) -> bool:
    depths = [0, *accumulate((sign == "{") - (sign == "}") for sign in re.findall(r"\\.|.", text))]
    return bool(text) and min(depths) == depths[-1] == 0 and not text.endswith("\\") and not _PROGRAMMING.search(text)
