"""How wide a formula will be, in points of ten-point Computer Modern."""

from __future__ import annotations

from marginsym.render.tree.boxes import (
    RANGING,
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
    is_tall,
    kind,
)
from marginsym.render.tree.fractions import slashed

# The line of the standard article class is 345 points. The widths below err a little on the wide side.
LINE = 340.0

# The width of a subscript or an exponent, as a share of its normal width.
_SCRIPT = 0.8
_AROUND = {"plus": 4.5, "times": 4.5, "relation": 5.6, "comma": 1.7, "large": 1.7, "differential": 1.7}
_MATHS = {"ijlt|!": 3.8, "′()[].,;:·": 3.4, "cerszo/{}": 4.9, "mw+−±=<>≤≥≈≠∼~×": 8.2, "MW∞→∫": 10.6, "…⋯∑∏⇔⇒": 15.0}
_TEXT = {"ijlft .,;:!'()[]": 3.4, "cersz": 4.3, "mw%&": 8.2, "MW@—": 10.0}
_MATHS_WIDTHS = {letter: size for letters, size in _MATHS.items() for letter in letters} | {"⇔": 24.0, "⇒": 22.0}
_TEXT_WIDTHS = {letter: size for letters, size in _TEXT.items() for letter in letters}


def text_width(text: str) -> float:
    # A letter that pdflatex lacks is set as its code point.
    return sum(
        _TEXT_WIDTHS.get(
            letter, 45.0 if "\u0400" <= letter < "\u2000" or letter > "\u2e00" else 7.6 if letter.isupper() else 5.3
        )
        for letter in text
    )


def width(row: Elements, script: bool = False) -> float:
    total = sum(_box(box) for box in row)
    return total * _SCRIPT if script else total + sum(_AROUND.get(kind(box), 0) for box in row)


def _box(box: Element) -> float:
    match box:
        case Glyph():
            return _glyph(box)
        case Fraction(top, bottom, small):
            return max(width(top, small), width(bottom, small)) + 2.4
        case Binomial(top, bottom):
            return max(width(top), width(bottom)) + 15
        case Scripted(base, below, above):
            scripts = max(width(slashed(below), True), width(slashed(above), True)) + 0.5
            stacked = isinstance(base, Glyph) and base.text in RANGING
            return max(_box(base), scripts) if stacked else _box(base) + scripts
        case Radical(body):
            return width(body) + 10
        case Fenced(_, body, _):
            return width(body) + (18 if is_tall(body) else 8.6)
        case Brace(rows) | Lines(rows):
            left, right = (max(width(row[side]) for row in rows) for side in (0, 1))
            return left + right + (12 + 10 * bool(right) if isinstance(box, Brace) else 0)
        case Matrix():
            return sum(max(map(width, column)) + 10 for column in zip(*box.rows, strict=True)) + 10


def _glyph(glyph: Glyph) -> float:
    text = glyph.text
    match glyph.kind:
        case "gap" | "number":
            return 5.0 * len(text)
        case "open" | "close":
            return 7.5 if glyph.tall else 6.0
        case "words" | "name" | "function":
            return text_width(text) + 2
    return _MATHS_WIDTHS.get(text, 7.8 if text.isupper() or glyph.kind in ("plus", "relation") else 5.7)
