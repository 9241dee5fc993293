"""A document as Markdown, with formulas that KaTeX and MathJax read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from marginsym.render.tree import widths
from marginsym.render.tree.parts import Display, DocumentPart, Grid, Paragraph, Prose, Title, spelt
from marginsym.render.writers.escapes import markdown_text
from marginsym.render.writers.tex_maths import BROWSER

# A notebook's column is wider than a printed one.
_ROOM = 1.3 * widths.LINE
# What would make a list or a rule of a paragraph that starts with it.
_LIST_MARK = re.compile(r"^(\d+(?=[.)] )|(?=[-+][- ]))(.)")


def as_markdown(parts: Sequence[DocumentPart]) -> str:
    return "\n\n".join(map(_part, parts))


def _part(part: DocumentPart) -> str:
    match part:
        case Title(prose):
            return "### " + _prose(prose)
        case Paragraph(prose):
            return _prose(prose)
        case Display(row):
            return f"$$\n{BROWSER.fitted(row, _ROOM)}\n$$"
        case Grid(header, rows):
            cells = [list(map(_cell, row)) for row in [header, *rows]]
            cells.insert(1, [":-:"] * len(header))
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _prose(prose: Prose) -> str:
    text = spelt(prose, markdown_text, lambda row: BROWSER.inline(row).replace("\n", " ")).strip()
    return _LIST_MARK.sub(r"\1\\\2", text)


def _cell(cell: Prose) -> str:
    """A bar would end the cell, even inside a formula."""
    return _prose(cell).replace("\\|", "&#124;").replace("|", r"\vert ")
