"""A document as Unicode text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from marginsym.render.alphabet import one_line
from marginsym.render.tree.breaking import Breaker
from marginsym.render.tree.parts import Display, DocumentPart, Grid, Paragraph, Title, spelt
from marginsym.render.writers.text_maths import block, line

# Prose fits a wide terminal, and a notebook cell, without wrapping again.
COLUMNS = 100
_INDENT = "    "
_BREAKER = Breaker(lambda row: max(map(len, block(row))))


def as_text(parts: Sequence[DocumentPart], columns: int = COLUMNS) -> str:
    return "\n\n".join(_part(part, columns) for part in parts)


def _part(part: DocumentPart, columns: int) -> str:
    match part:
        case Title(prose):
            title = spelt(prose, one_line, line)
            return f"{title}\n{'-' * len(title)}"
        case Paragraph(prose):
            # A formula stays on one line.
            text = spelt(prose, one_line, lambda row: line(row).replace(" ", "\0")).strip()
            return textwrap.fill(text, columns, break_long_words=False, break_on_hyphens=False).replace("\0", " ")
        case Display(row):
            return _indented(block(_BREAKER.fitted(row, columns - len(_INDENT))))
        case Grid(header, rows):
            cells = [[spelt(cell, one_line, line) for cell in row] for row in [header, *rows]]
            sizes = [max(map(len, column)) for column in zip(*cells, strict=True)]
            cells.insert(1, ["-" * size for size in sizes])
            return _indented(["   ".join(map(str.ljust, row, sizes)) for row in cells])


def _indented(lines: list[str]) -> str:
    return "\n".join((_INDENT + text).rstrip() for text in lines)
