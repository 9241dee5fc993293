"""Steps as paragraphs, displays and tables of boxes, ready for any format."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from marginsym.laws.words import NORMAL
from marginsym.render import boxes, metrics
from marginsym.render.boxes import Brace, Glyph, Row
from marginsym.render.names import without_clashes
from marginsym.render.notation import Notation
from marginsym.render.values import Definition, ValuePrinter
from marginsym.steps import Block, Heading, Role, Step, Table, passages, plays

Prose = tuple[str | Row, ...]


@dataclass(frozen=True)
class Paragraph:
    """Text between displays. Unless it is `fresh`, it carries on the paragraph before it."""

    prose: Prose
    fresh: bool = False


@dataclass(frozen=True)
class Display:
    row: Row


@dataclass(frozen=True)
class Title:
    prose: Prose


@dataclass(frozen=True)
class Grid:
    header: list[Prose]
    rows: list[list[Prose]]


Part = Paragraph | Display | Title | Grid

# Outside dollars: a brace, a placeholder, or a letter of the notation that stands alone.
_PROSE = re.compile(r"\$([^$]*)\$|\{\{|\}\}|\{(\w+)\}|((?<!\w)[ηα⊕⊖](?!\w))")
_QUALIFIER = re.compile(r" (as|for|if|when|where|with|on)\b")
# What is said of a special function when it first comes up.
_SPECIAL = {
    "Φ": "$Φ$ is the standard normal distribution function",
    "W₀": "$W₀$ is the principal branch of Lambert's function, which inverts $w ↦ w e^w$",
    "W₋₁": "$W₋₁$ is the lower branch of Lambert's function",
    "zeta/1": "$ζ(s) = ∑_(j=1)^∞ j^(−s)$ is Riemann's zeta function",
    "zeta/2": "$ζ(s, n) = ∑_(j=n)^∞ j^(−s)$ is the Hurwitz zeta function",
    "lowergamma/2": "$γ(s, z) = ∫_0^z v^(s−1) e^(−v) dv$ is the lower incomplete gamma function",
    "uppergamma/2": "$Γ(s, z) = ∫_z^∞ v^(s−1) e^(−v) dv$ is the upper incomplete gamma function",
}


def laid_out(blocks: Sequence[Block], notation: Notation) -> list[Part]:
    blocks = _at_detail(blocks, notation.detail)
    printer = ValuePrinter(without_clashes(notation, blocks), blocks)
    printer.has_a_normal_law = any(isinstance(block, Step) and NORMAL.keys() <= block.values.keys() for block in blocks)
    introduced: set[str] = set()
    parts: list[Part] = []
    after_a_case = False
    for passage in passages(blocks):
        first, *others = [part for block in passage for part in _parts(block, printer)]
        parts += [replace(first, fresh=True) if after_a_case and isinstance(first, Paragraph) else first, *others]
        after_a_case = plays(passage[0], Role.EXTENDS_CASE)
        clauses = defining_clauses(printer)
        clauses += [
            _prose(_SPECIAL[name], {}, printer) for name in sorted(printer.special & _SPECIAL.keys() - introduced)
        ]
        introduced |= printer.special
        if clauses:
            parts += _paragraphs(
                ("Here ", *_enumerated(clauses, "; ", "; and " if len(clauses) > 2 else ", and "), ".")
            )
    return _merged(parts)


def _parts(block: Block, printer: ValuePrinter) -> Iterator[Part]:
    if isinstance(block, Heading):
        yield Title(_prose(block.text, {}, printer))
    elif isinstance(block, Table):
        yield from _grid(block, printer)
    else:
        yield from _paragraphs(
            _prose(block.text, block.values, printer), fresh=plays(block, Role.OPENS_CASE, Role.SUMS_UP_CASES)
        )
        if block.display:
            yield Display(boxes.punctuated(_spaced(_without_echoes(printer.formula(block.display, block.values)))))


def defining_clauses(printer: ValuePrinter) -> list[Prose]:
    """What each new name stands for. The solutions of one equation share a clause."""
    abbreviations: list[Prose] = [(equation,) for equation in printer.new_abbreviations()]
    groups: dict[tuple[str, Row], list[Definition]] = {}
    for definition in printer.new_definitions():
        groups.setdefault((definition.noun, definition.equation), []).append(definition)
    clauses = abbreviations
    # Roots come first, since they may be the ends of a branch.
    for (noun, equation), group in sorted(groups.items(), key=lambda item: item[0][0]):
        names = _enumerated([(member.name + member.size,) for member in group], ", ", " and ")
        places = _enumerated([(member.place,) for member in group], ", ", " and ")
        verb = f" is the {noun} of " if len(group) == 1 else f" are the {noun}s of "
        clauses.append((*names, verb, equation, " in ", *places))
    clauses += [(equation,) for equation in printer.new_abbreviations()]
    return clauses


def _at_detail(blocks: Sequence[Block], detail: str) -> list[Block]:
    """Whole passages are kept or dropped, since a formula may hold only under the words that lead up to it."""
    if detail == "full":
        return list(blocks)
    kept: list[Block] = []
    concluding, closed = True, False
    for passage in reversed(passages(blocks)):
        shows = any(isinstance(block, Table) or (isinstance(block, Step) and block.display) for block in passage)
        heads = isinstance(passage[0], Heading)
        opens = plays(passage[0], Role.OPENS_CASE)
        if heads or concluding or (opens and not closed) or (detail == "brief" and (shows or opens)):
            kept[:0] = passage
        # Without its supposition, the last case would pass for the whole answer.
        closed = not heads and (closed or opens or plays(passage[0], Role.SUMS_UP_CASES))
        concluding = heads or (concluding and not shows)
    return kept


def _prose(text: str, values: Mapping[str, object], printer: ValuePrinter) -> Prose:
    pieces: list[str | Row] = []
    position = 0
    for found in _PROSE.finditer(text):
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
        return _enumerated([_as_prose(row) for row in printer.elided(value)], ", ", " and ")
    return _as_prose(printer.row(value))


def _as_prose(row: Row) -> Prose:
    box = row[0] if len(row) == 1 else None
    return (box.text,) if isinstance(box, Glyph) and box.kind == "words" else (row,)


def _enumerated(items: list[Prose], separator: str, last: str) -> Prose:
    joints = ["", *[separator] * (len(items) - 2), last]
    return tuple(piece for joint, item in zip(joints, items, strict=False) for piece in (joint, *item) if piece)


def _without_echoes(row: Row) -> Row:
    """a = b = b as a = b. Two values that SymPy tells apart may look the same in print."""
    ends = [index for index, box in enumerate(row) if boxes.kind(box) in ("relation", "comma")]
    for start, middle, stop in zip(ends, ends[1:], ends[2:], strict=False):
        if row[start] == boxes.EQUALS and row[start:middle] == row[middle:stop]:
            return _without_echoes(row[:start] + row[middle:])
    return row


def _spaced(row: Row) -> Row:
    """A display with room between the statements that commas separate."""
    result: list[boxes.Box] = []
    for index, box in enumerate(row):
        if (
            isinstance(box, Glyph)
            and box.kind == "words"
            and _QUALIFIER.match(box.text)
            and boxes.has(row[:index], "relation")
        ):
            result += [boxes.QUAD, Glyph(box.text.lstrip(), "words")]
            continue
        if boxes.is_conjunction(box):
            result += [boxes.SPACE, box, boxes.SPACE]
            continue
        result.append(box)
        if box in (boxes.COMMA, Glyph(";", "comma")) and index + 1 < len(row) and boxes.kind(row[index + 1]) != "gap":
            following = row[index + 1 :]
            end = next((end for end, other in enumerate(following) if boxes.kind(other) == "comma"), None)
            result.append(boxes.WIDE if boxes.has(following[:end], "relation") else boxes.SPACE)
    # Cases take in the comma that follows them.
    for index in range(len(result) - 2, 0, -1):
        if isinstance(result[index - 1], Brace) and boxes.kind(result[index]) == "comma":
            result[index - 1 : index + 1] = boxes.punctuated(tuple(result[index - 1 : index + 1]))
    return tuple(result)


def _paragraphs(prose: Prose, fresh: bool = False) -> Iterator[Part]:
    """Prose, in which a formula that is too big for a line of text becomes a display."""
    pending: list[str | Row] = []
    pieces = list(prose)
    for index, piece in enumerate(pieces):
        if isinstance(piece, str) or not _is_big(piece):
            pending.append(piece)
            continue
        following = pieces[index + 1] if index + 1 < len(pieces) else None
        if isinstance(following, str) and following[0] in ".,;":
            piece, pieces[index + 1] = (*piece, Glyph(following[0], "comma")), following[1:]
        yield Paragraph(tuple(pending), fresh)
        yield Display(boxes.punctuated(piece))
        pending, fresh = [], False
    yield Paragraph(tuple(pending), fresh)


def _is_big(row: Row) -> bool:
    has_rows = any(isinstance(box, Brace | boxes.Matrix) for box in boxes.walk(row))
    return has_rows or metrics.width(boxes.slashed(row)) > 0.55 * metrics.LINE


def _merged(parts: Iterable[Part]) -> list[Part]:
    """Sentences that no display separates make one paragraph."""
    merged: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph):
            if not any(piece.strip() if isinstance(piece, str) else piece for piece in part.prose):
                continue
            if merged and not part.fresh and isinstance(before := merged[-1], Paragraph):
                merged[-1] = Paragraph((*before.prose, " ", *part.prose), before.fresh)
                continue
        merged.append(part)
    return merged


def _grid(table: Table, printer: ValuePrinter) -> Iterator[Part]:
    header = [_prose(text, {}, printer) for text in table.header]
    dots: list[Prose] = [((boxes.DOTS_DOWN,),)] * len(header)
    rows = boxes.abridged(table.rows, boxes.MOST_ITEMS)
    yield Grid(header, [dots if row is None else [_as_prose(printer.row(value)) for value in row] for row in rows])
    if len(rows) < len(table.rows):
        yield Paragraph((f"The full table has {len(table.rows)} rows.",))
