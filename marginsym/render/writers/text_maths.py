"""Boxes spelt in Unicode text."""

from __future__ import annotations

from marginsym.render.alphabet import SMALL_FRACTIONS, SUBSCRIPTS, SUPERSCRIPTS, one_line
from marginsym.render.tree.boxes import (
    FACTORIAL,
    OPERANDS,
    Binomial,
    Brace,
    Element,
    Elements,
    Fenced,
    Fraction,
    Glyph,
    Lines,
    Matrix,
    Radical,
    Scripted,
    is_fenced,
    kind,
)
from marginsym.render.tree.fractions import slashed
from marginsym.render.writers.typed import typed_as_text

_SMALL_SIGNS = {digits: sign for sign, digits in SMALL_FRACTIONS.items()}


def line(row: Elements) -> str:
    """The row on one line."""
    return _line(slashed(row))


def block(row: Elements) -> list[str]:
    """The row with its cases and broken lines set under one another."""
    return _block(slashed(row))[0]


def _line(row: Elements, tight: bool = False) -> str:
    return "".join(_between(row, index, tight) + _box(box) for index, box in enumerate(row))


def _box(box: Element) -> str:
    match box:
        case Glyph(text, "typed"):
            return typed_as_text(text)
        case Glyph(text):
            return one_line(text)
        case Fraction(top, bottom):
            return _SMALL_SIGNS[_line(top + bottom)]
        case Binomial(top, bottom, name):
            return f"{name}({_line(top)}, {_line(bottom)})"
        case Scripted(base, below, above):
            return _box(base) + _script("_", below, SUBSCRIPTS) + _script("^", above, SUPERSCRIPTS)
        case Radical(body):
            return "√" + (_line(body) if len(body) == 1 and isinstance(body[0], Glyph | Fenced) else f"({_line(body)})")
        case Fenced(left, body, right):
            return left + _line(body) + right
        case Brace(rows):
            return "{" + "; ".join(_case(_line(formula), _line(condition)) for formula, condition in rows) + "}"
        case Matrix():
            return "[" + "; ".join(", ".join(map(_line, entries)) for entries in box.rows) + "]"
        case Lines(rows):
            return " ".join(_line(left + right).strip() for left, right in rows)


def _case(formula: str, condition: str) -> str:
    joint = " " if condition.startswith(("otherwise", "if ")) else " if " if condition else ""
    return formula.rstrip(",") + joint + condition.rstrip(",")


def _script(mark: str, row: Elements, small: dict[str, str]) -> str:
    text = _line(row, tight=True)
    if all(letter in small for letter in text) and (mark == "_" or not any(map(str.isalpha, text))):
        return "".join(small[letter] for letter in text)
    if text == "*":
        return text
    return mark + (text if len(row) == 1 and isinstance(row[0], Glyph) else f"({text})")


def _between(row: Elements, index: int, tight: bool) -> str:
    if not index:
        return ""
    before, box = row[index - 1], row[index]
    first, second = kind(before), kind(box)
    if "gap" in (first, second) or second == "comma" or box == FACTORIAL:
        return ""
    if {first, second} & {"plus", "relation"} or first == "comma":
        return "" if tight else " "
    if (first, second) == ("differential", "name"):
        return " "
    if (
        second == "differential"
        or first == "large"
        or (first == "function" and (not is_fenced(box) or "_" in _box(before)))
    ):
        return "" if second not in {*OPERANDS, "differential", "sign"} or _box(box) in "′″" else " "
    return _between_factors(before, box) if first in {*OPERANDS, "close"} and second in OPERANDS else ""


def _between_factors(before: Element, box: Element) -> str:
    if kind(box) == "large" or (kind(box) == "function" and len(_box(box)) > 1):
        return " "
    if (
        isinstance(before, Scripted)
        and is_fenced(box)
        and (kind(before) == "function" or not before.above or _box(before).endswith((")", "*")))
    ):
        return ""
    if isinstance(box, Binomial) and len(box.name) > 1:
        return "·"
    runs_on = isinstance(before, Scripted) and any(mark in _box(before)[len(_box(before.base)) :] for mark in "^_")
    return "·" if runs_on or isinstance(before, Radical) or "name" in (kind(before), kind(box)) else ""


def _block(row: Elements) -> tuple[list[str], int]:
    """The lines of a row, and the index of its base line."""
    if not any(isinstance(box, Brace | Lines) for box in row):
        return [_line(row)], 0
    parts = []
    for index, box in enumerate(row):
        parts += [
            ([_between(row, index, False)], 0),
            _grid(box) if isinstance(box, Brace | Lines) else ([_box(box)], 0),
        ]
    return _beside(parts)


def _beside(parts: list[tuple[list[str], int]]) -> tuple[list[str], int]:
    base = max((middle for _, middle in parts), default=0)
    lines = [""] * max((base - middle + len(part) for part, middle in parts), default=1)
    for part, middle in parts:
        width = max(map(len, lines))
        for index, text in enumerate(part, base - middle):
            lines[index] = lines[index].ljust(width) + text
    return lines, base


def _grid(box: Brace | Lines) -> tuple[list[str], int]:
    cells = [(_block(left), _block(right)) for left, right in box.rows]
    width = max((len(text) for (left, _), (right, _) in cells if any(right) for text in left), default=0)
    lines = []
    for (left, middle), right in cells:
        padded = [
            text.ljust(width + 2) if isinstance(box, Brace) else text.rjust(width) + " " * (width > 0) for text in left
        ]
        lines += [text.rstrip() for text in _beside([(padded, middle), right])[0]]
    middle = (len(lines) - 1) // 2
    if isinstance(box, Lines):
        return lines, middle
    inner = ["⎨" if index == middle else "⎪" for index in range(1, len(lines) - 1)]
    brace = ["⎧", *inner, "⎩"] if len(lines) > 1 else ["{"]
    return [f"{piece} {text}" for piece, text in zip(brace, lines, strict=True)], middle
