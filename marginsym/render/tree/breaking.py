"""Long formulas broken into lines: between clauses, at relations, at signs, and last of all inside brackets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import (
    Brace,
    Element,
    Elements,
    Fenced,
    Fraction,
    Glyph,
    Lines,
    Radical,
    Scripted,
    kind,
)
from marginsym.render.tree.fractions import slash_where

# A long number is cut into parts of this length, between which a line may break.
_DIGITS_A_LINE = 20
# Cases lose their brace, which cannot run over a page, if they need more lines than this: beyond one each, or in all.
_MOST_EXTRA_LINES, _MOST_LINES = 4, 16
_LOGICAL = tuple(map(boxes.relation, "⇔⇒⟺⟹⇐"))
_INEQUALITIES = tuple(map(boxes.relation, "<≤>≥"))
# Shares of a line: what is too little to stand alone, and what must be left beside a left side.
_SHORT, _AMPLE = 0.2, 0.7


@dataclass(frozen=True)
class Breaker:
    """Breaks formulas by a measure of width, in any unit. `room` is the width that a line may have."""

    width: Callable[[Elements], float]

    def fitted(self, row: Elements, room: float) -> Elements:
        """The row itself if it fits, and otherwise with its cases narrowed, or as one box of `Lines`."""
        if self.width(row) <= room:
            return row
        braces = [(index, box) for index, box in enumerate(row) if isinstance(box, Brace)]
        if len(braces) == 1:
            ((index, brace),) = braces
            before, after = row[:index], row[index + 1 :]
            left = room - self.width(before) - self.width(after) - self._indent
            narrowed = self._narrowed(brace, left if left > _AMPLE * room else room)
            if len(narrowed.rows) > min(len(brace.rows) + _MOST_EXTRA_LINES, _MOST_LINES) and before and not after:
                row = _case_by_case(before, brace)
            elif left > _AMPLE * room:
                return (*before, narrowed, *after)
        lines = self._statements(row, room)
        return lines[0][0] + lines[0][1] if len(lines) == 1 else (Lines(tuple(lines)),)

    def _statements(self, row: Elements, room: float) -> list[tuple[Elements, Elements]]:
        """Lines for what gaps separate. A remark such as "as t ↓ 0" stays on the line before it if it can."""
        lines: list[tuple[Elements, Elements]] = []
        for statement in _split(row, lambda box: box in (boxes.QUAD, boxes.WIDE)):
            remark = bool(lines) and kind(_without_gap(statement)[0]) == "words"
            longer = [*lines[:-1], (lines[-1][0], lines[-1][1] + statement)] if remark else []
            if longer and self.width((Lines(tuple(longer)),)) <= room:
                lines = longer
            else:
                lines += self._chain(statement if remark else _without_gap(statement), room)
        if self.width((Lines(tuple(lines)),)) > room:
            return [((), head + tail) for head, tail in lines]
        return lines

    def _chain(self, row: Elements, room: float) -> list[tuple[Elements, Elements]]:
        """Lines for a = b = c, aligned at the relations."""
        logical = any(box in _LOGICAL for box in row)
        head, *links = _split(row, lambda box: box in _LOGICAL if logical else kind(box) == "relation")
        clauses = boxes.has(head, "words", "comma") or any(map(boxes.is_conjunction, row))
        if not links or (clauses and not logical):
            return [((), line) for line in self._wrapped(row, room)]
        if self.width(row) <= room:
            return [(head, row[len(head) :])]
        if len(links) == 2 and links[0][0] in _INEQUALITIES and self.width(links[0]) < _SHORT * room:
            # The x of a ≤ x ≤ b gets no line to itself.
            return [((), line) for line in self._wrapped(row, room)]
        links = self._with_short_ends_joined(links, room - self.width(head), room)
        left = room - self.width(head) - self._indent / 2
        if left >= _AMPLE * room or all(self.width(link) <= left for link in links):
            tails = [line for link in links for line in self._wrapped(link, left)]
            return [(head, tails[0]), *(((), tail) for tail in tails[1:])]
        indented = [(boxes.QUAD, *line) for link in links for line in self._wrapped(link, room - self._indent)]
        return [((), line) for line in self._wrapped(head, room) + indented]

    def _with_short_ends_joined(self, links: list[Elements], left: float, room: float) -> list[Elements]:
        """The `links` of a chain, such as "= b" and "≈ c", with the last ones merged if they fit the width `left`.

        A last decimal stays with its value, and a short result with the short sum before it.
        """
        if len(links) < 2:
            return links
        *others, before, last = links
        short = before[0] == last[0] == boxes.EQUALS and self.width(before + last) < min(left, 2 * _SHORT * room)
        if short or (last[0] == boxes.relation("≈") and self.width(before + last) <= left):
            return self._with_short_ends_joined([*others, before + last], left, room)
        return links

    @property
    def _indent(self) -> float:
        return self.width((boxes.QUAD,))

    def _wrapped(self, row: Elements, room: float) -> list[Elements]:
        """Lines that are filled in turn, of which all but the first are indented."""
        if self.width(row) <= room:
            return [row]
        lines: list[Elements] = []
        for piece, leads in self._pieces(row, room - 2 * self._indent):
            starts_afresh = not lines or (leads and self.width(lines[-1]) > _SHORT * room)
            if not starts_afresh and self.width(lines[-1] + piece) <= room:
                lines[-1] += piece
            else:
                lines.append(_continued(lines[-1], piece) if lines else piece)
        return lines

    def _pieces(self, row: Elements, room: float) -> list[tuple[Elements, bool]]:
        """The row cut at its weakest joints, until each piece fits.

        A piece is marked if it leads a clause, a side or a term that had to be cut, which then starts a new line.
        """
        if self.width(row) <= room:
            return [(row, False)]
        for joint in (_after_clause, _before_relation, _before_sign, _between_factors):
            # A fraction goes on the line while its neighbours are still there to show what brackets it needs.
            if joint is _between_factors and (flat := slash_where(row, lambda box: self.width((box,)) > room)) != row:
                return self._pieces(flat, room)
            if cuts := [index for index in range(1, len(row)) if joint(row[index - 1], row[index])]:
                (first, _), *rest = (piece for part in _cut(row, cuts) for piece in self._pieces(part, room))
                return [(first, True), *rest]
        return self._pieces_of_the_widest(row, room)

    def _pieces_of_the_widest(self, row: Elements, room: float) -> list[tuple[Elements, bool]]:
        """A row without joints is opened at its widest box."""
        index = max(range(len(row)), key=lambda index: self.width(row[index : index + 1]))
        box = row[index]
        if isinstance(box, Brace):
            left = room - self.width(row[:index]) - self.width(row[index + 1 :]) - self._indent
            return [((*row[:index], self._narrowed(box, left), *row[index + 1 :]), False)]
        opened = _opened(box)
        if opened == (box,):
            return [(row, False)]
        return self._pieces(row[:index] + opened + row[index + 1 :], room)

    def _narrowed(self, brace: Brace, room: float) -> Brace:
        """Cases that fit: formulas are broken, and long conditions go under their formulas."""
        if self.width((brace,)) <= room:
            return brace
        room -= self.width((Brace((((), ()),)),))
        conditions = max(self.width(condition) for _, condition in brace.rows)
        rows: list[tuple[Elements, Elements]] = []
        for formula, condition in brace.rows:
            if conditions <= 0.4 * room:
                *lines, last = self._wrapped(formula, room - conditions - self._indent)
                rows += [*((line, ()) for line in lines), (last, condition)]
                continue
            condition = _with_if(condition)
            lines = [(*formula, boxes.QUAD, *condition)]
            if self.width(lines[0]) > room:
                under = self._wrapped(condition, room - 2 * self._indent)
                lines = self._wrapped(formula, room) + [(boxes.WIDE, *line) for line in under]
            rows += [(line, ()) for line in lines]
        return Brace(tuple(rows))


def _case_by_case(left_side: Elements, brace: Brace) -> Elements:
    """One equation for each case. Unlike a brace, they can run over a page."""
    equations = [
        (*left_side, *formula, boxes.QUAD, *_with_if(condition)) if condition else formula
        for formula, condition in brace.rows
    ]
    return boxes.separated((boxes.WIDE,), equations)


def _with_if(condition: Elements) -> Elements:
    worded = not condition or (isinstance(condition[0], Glyph) and condition[0].text.startswith(("otherwise", "if ")))
    return condition if worded else boxes.words("if ") + condition


def _split(row: Elements, starts: Callable[[Element], bool]) -> list[Elements]:
    return _cut(row, [index for index, box in enumerate(row) if index and starts(box)])


def _cut(row: Elements, cuts: list[int]) -> list[Elements]:
    return [row[start:end] for start, end in zip([0, *cuts], [*cuts, len(row)], strict=True)]


def _without_gap(row: Elements) -> Elements:
    return row[1:] if kind(row[0]) == "gap" and len(row) > 1 else row


def _after_clause(before: Element, box: Element) -> bool:
    return kind(before) == "comma" or (isinstance(box, Glyph) and box.kind == "words" and box.text.startswith(" "))


def _before_relation(before: Element, box: Element) -> bool:
    return kind(box) == "relation"


def _before_sign(before: Element, box: Element) -> bool:
    return kind(box) == "plus"


def _between_factors(before: Element, box: Element) -> bool:
    if kind(box) in ("times", "slash") or (kind(before) == kind(box) and kind(box) in ("number", "words")):
        return True
    wide = isinstance(box, Fenced | Fraction | Radical | Scripted) or kind(box) in ("function", "large")
    return wide and kind(box) != "close" and kind(before) in ("group", "close")


def _continued(above: Elements, piece: Elements) -> Elements:
    """The start of a new line. A product that is cut gets its sign."""
    cut_product = kind(above[-1]) in ("group", "close") and kind(piece[0]) in {*boxes.OPERANDS, "open"}
    return (boxes.QUAD, *((Glyph("×", "times"),) if cut_product else ()), *piece)


def _opened(box: Element) -> Elements:
    """The same value as a row that has joints."""
    match box:
        case Fenced(left, body, right):
            tall = boxes.is_tall(body)
            return (Glyph(left, "open", tall), *body, Glyph(right, "close", tall))
        case Radical(body):
            return boxes.scripted(boxes.bracketed(body), above=(Fraction(boxes.number(1), boxes.number(2)),))
        case Scripted(Fenced() as base, below, above):
            *start, close = _opened(base)
            return (*start, Scripted(close, below, above))
        case Glyph(text, "number" | "words" as sort) if len(text) > _DIGITS_A_LINE:
            starts = range(0, len(text), _DIGITS_A_LINE)
            return tuple(Glyph(text[start : start + _DIGITS_A_LINE], sort) for start in starts)
    return (box,)
