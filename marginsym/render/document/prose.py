"""Running text with the formulas and values in it."""

from __future__ import annotations

from collections.abc import Mapping

from marginsym.render.formulas.tokens import PROSE
from marginsym.render.formulas.values import ValuePrinter
from marginsym.render.tree.boxes import Elements, Glyph
from marginsym.render.tree.parts import Prose


def read_prose(text: str, values: Mapping[str, object], printer: ValuePrinter) -> Prose:
    """The text of a step, with its formulas and placeholders as boxes."""
    pieces: list[str | Elements] = []
    position = 0
    for found in PROSE.finditer(text):
        pieces.append(text[position : found.start()])
        position = found.end()
        if found[2]:
            pieces += _in_prose(values[found[2]], printer)
        elif found[0] in ("{{", "}}"):
            pieces.append(found[0][0])
        else:
            pieces.append(printer.formula(found[1] or found[3] or "", values))
    return tuple(piece for piece in (*pieces, text[position:]) if piece)


def _in_prose(value: object, printer: ValuePrinter) -> Prose:
    if isinstance(value, str):
        return (value,)
    if isinstance(value, list):
        return enumerated([as_prose(row) for row in printer.elided(value)])
    return as_prose(printer.row(value))


def as_prose(row: Elements) -> Prose:
    """A row that is only words becomes text."""
    box = row[0] if len(row) == 1 else None
    return (box.text,) if isinstance(box, Glyph) and box.kind == "words" else (row,)


def enumerated(items: list[Prose], separator: str = ", ", last: str = " and ") -> Prose:
    joints = ["", *[separator] * (len(items) - 2), last]
    return tuple(piece for joint, item in zip(joints, items, strict=False) for piece in (joint, *item) if piece)
