"""Which fractions are stacked and which are written on the line, with the brackets that they then need."""

from __future__ import annotations

from collections.abc import Callable

from marginsym.render.tree.boxes import (
    OPERANDS,
    SLASH,
    Element,
    Elements,
    Fenced,
    Fraction,
    bracketed,
    has,
    is_compound,
    is_open_ended,
    is_tall,
    is_unit,
    kind,
    rebuilt,
    walk,
)

# The neighbours that would seem to belong to a/b.
_CROWD_BEFORE = {*OPERANDS, "slash", "close"} - {"large"}
_CROWD_AFTER = {*OPERANDS, "slash", "times", "open"}


def slashed(row: Elements) -> Elements:
    """The row with every fraction written on the line."""
    return slash_where(tuple(rebuilt(box, slashed) for box in row), lambda fraction: not fraction.small)


def slash_where(row: Elements, chosen: Callable[[Fraction], bool]) -> Elements:
    """The row with some of its own fractions written on the line, and the brackets that they then need."""
    result: list[Element] = []
    for index, box in enumerate(row):
        if not (isinstance(box, Fraction) and chosen(box)):
            result.append(box)
            continue
        loose = is_compound(box.top) or is_open_ended(box.top) or has(box.top, "slash")
        top = bracketed(box.top) if loose else box.top
        line = (*top, SLASH, *(box.bottom if is_unit(box.bottom) else bracketed(box.bottom)))
        before = kind(row[index - 1]) if index else None
        after = kind(row[index + 1]) if index + 1 < len(row) else None
        crowded = before in _CROWD_BEFORE or after in _CROWD_AFTER
        # 2·1/3 has the right value, but hides that 1/3 is the factor.
        crowded |= before == "times" and all(kind(part) == "number" for part in box.top + box.bottom)
        result.extend(bracketed(line) if crowded else line)
    return tuple(result)


def lightened(row: Elements) -> Elements:
    """The row on one line if its fractions are as light as 1/4 or x²/8, and otherwise as it is."""
    return slashed(row) if all(_is_light(box) for box in walk(row) if isinstance(box, Fraction)) else row


def snug(row: Elements) -> Elements:
    """What stands in brackets. A light fraction goes on the line, unless it is a term of a sum or a factor."""
    stays = any(
        isinstance(box, Fraction) and (has(row, "plus") or has(row[index + 1 : index + 2], *OPERANDS))
        for index, box in enumerate(row)
    )
    return row if stays else lightened(row)


def _is_light(fraction: Fraction) -> bool:
    top, bottom = fraction.top, fraction.bottom
    simple = len(top) <= 3 and not is_compound(top) and not has(top, "function") and is_unit(bottom)
    return simple and not any(isinstance(box, Fenced | Fraction) for box in walk(top + bottom)) and not is_tall(top)
