"""A formula as nested boxes. What to write is decided once, in this form, and each format only spells it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal[
    "letter",  # or any other ordinary sign
    "number",
    "name",  # a symbol of several letters
    "words",  # upright text, never read as maths
    "typed",  # a whole formula in an author's own LaTeX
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
    "open",  # a bracket whose partner may stand on another line
    "close",
]


@dataclass(frozen=True)
class Glyph:
    text: str
    kind: Kind = "letter"
    tall: bool = False  # of an opening or closing bracket


@dataclass(frozen=True)
class Fraction:
    top: Elements
    bottom: Elements
    small: bool = False


@dataclass(frozen=True)
class Binomial:
    top: Elements
    bottom: Elements
    name: str = "C"  # in plain text


@dataclass(frozen=True)
class Scripted:
    base: Element
    below: Elements = ()
    above: Elements = ()


@dataclass(frozen=True)
class Radical:
    body: Elements


@dataclass(frozen=True)
class Fenced:
    left: str
    body: Elements
    right: str


@dataclass(frozen=True)
class Brace:
    """Cases, as (formula, condition) rows."""

    rows: tuple[tuple[Elements, Elements], ...]


@dataclass(frozen=True)
class Lines:
    """A broken formula. Its lines are aligned between their two parts."""

    rows: tuple[tuple[Elements, Elements], ...]


@dataclass(frozen=True)
class Matrix:
    rows: tuple[tuple[Elements, ...], ...]


Element = Glyph | Fraction | Binomial | Scripted | Radical | Fenced | Brace | Lines | Matrix
Elements = tuple[Element, ...]

PLUS, MINUS, NEGATIVE = Glyph("+", "plus"), Glyph("−", "plus"), Glyph("−", "sign")
TIMES, SLASH, COMMA = Glyph("·", "times"), Glyph("/", "slash"), Glyph(",", "comma")
FACTORIAL = Glyph("!")
DOTS, DOTS_ACROSS, DOTS_DOWN = Glyph("…"), Glyph("⋯"), Glyph("⋮")
EQUALS, IN, SUCH_THAT = Glyph("=", "relation"), Glyph("∈", "relation"), Glyph(":", "relation")
GIVEN = Glyph("∣", "relation")
SPACE, QUAD, WIDE = Glyph(" ", "gap"), Glyph("  ", "gap"), Glyph("    ", "gap")


RANGING = frozenset({"sup", "inf", "min", "max", "lim", "liminf", "limsup", "∑", "∏"})
OPERANDS = frozenset({"letter", "number", "name", "function", "large", "group"})


def kind(box: Element) -> str:
    if isinstance(box, Scripted):
        return kind(box.base)
    return box.kind if isinstance(box, Glyph) else "group"


def has(row: Elements, *kinds: str) -> bool:
    return any(kind(box) in kinds for box in row)


def number(value: object) -> Elements:
    return (Glyph(str(value), "number"),)


def words(text: str) -> Elements:
    return (Glyph(text, "words"),)


def relation(sign: str) -> Glyph:
    return Glyph(sign, "relation")


def bracketed(row: Elements) -> Elements:
    return (Fenced("(", row, ")"),)


def separated(separator: Elements, rows: Iterable[Elements]) -> Elements:
    return tuple(box for row in rows for box in (*separator, *row))[len(separator) :]


def listed(rows: Iterable[Elements]) -> Elements:
    return separated((COMMA,), rows)


def is_compound(row: Elements) -> bool:
    """Whether the row needs brackets to be a factor."""
    return has(row, "plus", "relation", "comma", "gap") or (bool(row) and kind(row[0]) == "sign")


def is_conjunction(box: Element) -> bool:
    return isinstance(box, Glyph) and box.text in (" and ", " or ")


def is_open_ended(row: Elements) -> bool:
    """Whether a factor written next would seem to belong to the row's last operator, as after ln x."""
    following = (*row[1:], None)
    return any(
        kind(box) == "large" or (kind(box) == "function" and not is_fenced(after))
        for box, after in zip(row, following, strict=False)
    )


def is_fenced(box: Element | None) -> bool:
    return is_fenced(box.base) if isinstance(box, Scripted) else isinstance(box, Fenced) and box.left in "([{"


def is_unit(row: Elements) -> bool:
    """Whether the row is one factor."""
    if len(row) > 1 and row[-1] == FACTORIAL:
        return is_unit(row[:-1])
    if len(row) == 2:
        # Brackets around one letter are those of a call, as in q(x) and q(x | Z = 0).
        body = row[1].body if isinstance(row[1], Fenced) else ()
        around_a_letter = [*map(kind, body)] == ["letter"] or GIVEN in body
        return is_fenced(row[1]) and (kind(row[0]) == "function" or (kind(row[0]) == "letter" and around_a_letter))
    return len(row) == 1 and not isinstance(row[0], Fraction)


def scripted(base: Elements, below: Elements = (), above: Elements = ()) -> Elements:
    """The row with scripts, in brackets where they would otherwise seem to belong to a part of it."""
    box = base[0] if len(base) == 1 else None
    if isinstance(box, Scripted) and not (below and box.below) and not (above and box.above):
        return (Scripted(box.base, box.below or below, box.above or above),)
    if not isinstance(box, Glyph | Fenced):
        box = Fenced("(", base, ")")
    return (Scripted(box, below, above),)


def rebuilt(box: Element, change: Callable[[Elements], Elements]) -> Element:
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


def walk(row: Elements) -> Iterator[Element]:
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


def is_tall(row: Elements) -> bool:
    return any(
        (isinstance(box, Fraction) and not box.small)
        or isinstance(box, Binomial | Brace | Lines | Matrix)
        or kind(box) == "large"
        for box in walk(row)
    )


def punctuated(row: Elements) -> Elements:
    """The row with a final stop or comma moved into the cases that it follows."""
    if len(row) > 1 and isinstance(row[-2], Brace) and kind(row[-1]) == "comma":
        *rows, (formula, condition) = row[-2].rows
        return (*row[:-2], Brace((*rows, (formula, (*condition, row[-1])))))
    return row
