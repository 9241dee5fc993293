"""A formula as nested boxes. What to write is decided once, in this form, and each format only spells it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

Item = TypeVar("Item")

Kind = Literal[
    "letter",  # or any other ordinary sign
    "number",
    "name",  # a symbol of several letters
    "words",  # upright text, never read as maths
    "function",  # ln, max
    "large",  # ∫, Σ
    "differential",  # the d of dx
    "sign",  # the minus of −x
    "plus",  # +, −, ∪: binds less tightly than a product
    "times",
    "slash",
    "relation",
    "comma",
    "gap",
    "open",  # a tall bracket whose partner may stand on another line
    "close",
]


@dataclass(frozen=True)
class Glyph:
    text: str
    kind: Kind = "letter"


@dataclass(frozen=True)
class Fraction:
    top: Row
    bottom: Row
    small: bool = False


@dataclass(frozen=True)
class Binomial:
    top: Row
    bottom: Row


@dataclass(frozen=True)
class Scripted:
    base: Box
    below: Row = ()
    above: Row = ()


@dataclass(frozen=True)
class Radical:
    body: Row


@dataclass(frozen=True)
class Fenced:
    left: str
    body: Row
    right: str


@dataclass(frozen=True)
class Brace:
    """Cases, as (formula, condition) rows."""

    rows: tuple[tuple[Row, Row], ...]


@dataclass(frozen=True)
class Lines:
    """A broken formula. Its lines are aligned between their two parts."""

    rows: tuple[tuple[Row, Row], ...]


@dataclass(frozen=True)
class Matrix:
    rows: tuple[tuple[Row, ...], ...]


Box = Glyph | Fraction | Binomial | Scripted | Radical | Fenced | Brace | Lines | Matrix
Row = tuple[Box, ...]

PLUS, MINUS, NEGATIVE = Glyph("+", "plus"), Glyph("−", "plus"), Glyph("−", "sign")
TIMES, SLASH, COMMA = Glyph("·", "times"), Glyph("/", "slash"), Glyph(",", "comma")
DOTS, DOTS_ACROSS, DOTS_DOWN = Glyph("…"), Glyph("⋯"), Glyph("⋮")
EQUALS, SUCH_THAT = Glyph("=", "relation"), Glyph(":", "relation")
SPACE, QUAD, WIDE = Glyph(" ", "gap"), Glyph("  ", "gap"), Glyph("    ", "gap")

# How much is printed before the middle is left out.
MOST_ITEMS, MOST_CASES, MOST_TERMS = 24, 16, 48

RANGING = frozenset({"sup", "inf", "min", "max", "lim", "liminf", "limsup", "∑", "∏"})
OPERANDS = frozenset({"letter", "number", "name", "function", "large", "group"})


def kind(box: Box) -> str:
    if isinstance(box, Scripted):
        return kind(box.base)
    return box.kind if isinstance(box, Glyph) else "group"


def has(row: Row, *kinds: str) -> bool:
    return any(kind(box) in kinds for box in row)


def number(value: object) -> Row:
    return (Glyph(str(value), "number"),)


def words(text: str) -> Row:
    return (Glyph(text, "words"),)


def relation(sign: str) -> Glyph:
    return Glyph(sign, "relation")


def bracketed(row: Row) -> Row:
    return (Fenced("(", row, ")"),)


def separated(separator: Row, rows: Iterable[Row]) -> Row:
    return tuple(box for row in rows for box in (*separator, *row))[len(separator) :]


def abridged(items: Sequence[Item], most: int) -> list[Item | None]:
    """The items, or if there are too many the first and the last few, with None for the rest."""
    return list(items) if len(items) <= most else [*items[: most // 3], None, *items[-(most // 8) :]]


def listed(rows: Iterable[Row]) -> Row:
    return separated((COMMA,), rows)


def is_compound(row: Row) -> bool:
    """Whether the row needs brackets to be a factor."""
    return has(row, "plus", "relation", "comma", "gap") or (bool(row) and kind(row[0]) == "sign")


def is_conjunction(box: Box) -> bool:
    return isinstance(box, Glyph) and box.text in (" and ", " or ")


def is_open_ended(row: Row) -> bool:
    """Whether a factor written next would seem to belong to the row's last operator, as after ln x."""
    following = (*row[1:], None)
    return any(
        kind(box) == "large" or (kind(box) == "function" and not is_fenced(after))
        for box, after in zip(row, following, strict=False)
    )


def is_fenced(box: Box | None) -> bool:
    return is_fenced(box.base) if isinstance(box, Scripted) else isinstance(box, Fenced) and box.left in "([{"


def is_unit(row: Row) -> bool:
    """Whether the row is one factor."""
    if len(row) == 2:
        # Brackets around one letter are those of a call, as in q(x).
        around_a_letter = isinstance(row[1], Fenced) and [*map(kind, row[1].body)] == ["letter"]
        return is_fenced(row[1]) and (kind(row[0]) == "function" or (kind(row[0]) == "letter" and around_a_letter))
    return len(row) == 1 and not isinstance(row[0], Fraction)


def scripted(base: Row, below: Row = (), above: Row = ()) -> Row:
    """The row with scripts, in brackets where they would otherwise seem to belong to a part of it."""
    box = base[0] if len(base) == 1 else None
    if isinstance(box, Scripted) and not (below and box.below) and not (above and box.above):
        return (Scripted(box.base, box.below or below, box.above or above),)
    if not isinstance(box, Glyph | Fenced):
        box = Fenced("(", base, ")")
    return (Scripted(box, below, above),)


def rebuilt(box: Box, change: Callable[[Row], Row]) -> Box:
    """The box with each of its rows changed."""
    match box:
        case Fraction(top, bottom) | Binomial(top, bottom):
            return replace(box, top=change(top), bottom=change(bottom))
        case Scripted(base, below, above):
            return Scripted(rebuilt(base, change), change(below), change(above))
        case Radical(body) | Fenced(_, body, _):
            return replace(box, body=change(body))
        case Brace(rows) | Lines(rows):
            return type(box)(tuple((change(left), change(right)) for left, right in rows))
        case Matrix():
            return Matrix(tuple(tuple(map(change, entries)) for entries in box.rows))
    return box


def walk(row: Row) -> Iterator[Box]:
    """Every box that is set at the size of the row, and those in its fractions."""
    for box in row:
        yield box
        match box:
            case Fraction(top, bottom):
                yield from walk(top + bottom)
            case Scripted(base):
                yield from walk((base,))
            case Radical(body) | Fenced(_, body, _):
                yield from walk(body)
            case Brace(rows) | Lines(rows):
                for left, right in rows:
                    yield from walk(left + right)


def is_tall(row: Row) -> bool:
    return any(
        (isinstance(box, Fraction) and not box.small)
        or isinstance(box, Binomial | Brace | Lines | Matrix)
        or kind(box) == "large"
        for box in walk(row)
    )


def slashed(row: Row) -> Row:
    """The row with every fraction written on the line."""
    return slash_where(tuple(rebuilt(box, slashed) for box in row), lambda fraction: not fraction.small)


def slash_where(row: Row, chosen: Callable[[Fraction], bool]) -> Row:
    """The row with some of its own fractions written on the line, and the brackets that they then need."""
    result: list[Box] = []
    for index, box in enumerate(row):
        if not (isinstance(box, Fraction) and chosen(box)):
            result.append(box)
            continue
        loose = is_compound(box.top) or is_open_ended(box.top) or has(box.top, "slash")
        top = bracketed(box.top) if loose else box.top
        line = (*top, SLASH, *(box.bottom if is_unit(box.bottom) else bracketed(box.bottom)))
        before = kind(row[index - 1]) if index else None
        after = kind(row[index + 1]) if index + 1 < len(row) else None
        crowded = before in {*OPERANDS, "slash"} - {"large"} or after in {*OPERANDS, "slash", "times"}
        result.extend(bracketed(line) if crowded else line)
    return tuple(result)


def lightened(row: Row) -> Row:
    """The row on one line if its fractions are as light as 1/4 or x²/8, and otherwise as it is."""
    return slashed(row) if all(_is_light(box) for box in walk(row) if isinstance(box, Fraction)) else row


def snug(row: Row) -> Row:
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


def punctuated(row: Row) -> Row:
    """The row with a final stop or comma moved into the cases that it follows."""
    if len(row) > 1 and isinstance(row[-2], Brace) and kind(row[-1]) == "comma":
        *rows, (formula, condition) = row[-2].rows
        return (*row[:-2], Brace((*rows, (formula, (*condition, row[-1])))))
    return row


def cases(rows: Sequence[tuple[Row, Row] | None]) -> Row:
    """A brace with a textbook's commas. None stands for rows that are left out."""
    lines: list[tuple[Row, Row]] = []
    for index, row in enumerate(rows, 1):
        if row is None:
            lines.append(((DOTS_DOWN,), ()))
        else:
            lines.append((punctuated((*lightened(row[0]), COMMA)), lightened(row[1]) + (COMMA,) * (index < len(rows))))
    return (Brace(tuple(lines)),)
