"""Which formulas are displayed, and the last touches that they then get."""

from __future__ import annotations

import re

from marginsym.render.tree import boxes, widths
from marginsym.render.tree.boxes import Brace, Elements, Glyph
from marginsym.render.tree.fractions import slashed
from marginsym.render.tree.parts import Display

_QUALIFIER = re.compile(r" (as|for|if|when|where|with|on)\b")


def displayed(row: Elements) -> Display:
    return Display(boxes.punctuated(_spaced(row)))


def _spaced(row: Elements) -> Elements:
    """A display with room before a qualifier, and around "and" and "or"."""
    result: list[boxes.Element] = []
    for index, box in enumerate(row):
        qualifies = isinstance(box, Glyph) and box.kind == "words" and _QUALIFIER.match(box.text)
        if qualifies and boxes.has(row[:index], "relation"):
            result += [boxes.QUAD, Glyph(qualifies.string.lstrip(), "words")]
        else:
            result += [boxes.SPACE, box, boxes.SPACE] if boxes.is_conjunction(box) else [box]
    return tuple(result)


def needs_a_display(row: Elements) -> bool:
    has_rows = any(isinstance(box, Brace | boxes.Matrix) for box in boxes.walk(row))
    return has_rows or widths.width(slashed(row)) > 0.55 * widths.LINE
