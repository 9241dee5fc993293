"""Steps as the parts of a document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sympy import Basic, S

from marginsym.render.document.detail import at_detail
from marginsym.render.document.displays import displayed, needs_a_display
from marginsym.render.document.glossary import Glossary
from marginsym.render.document.prose import as_prose, read_prose
from marginsym.render.document.setup import with_needed_setup
from marginsym.render.formulas.names import Roles
from marginsym.render.formulas.values import ValuePrinter
from marginsym.render.notation import Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements, Glyph
from marginsym.render.tree.elision import MOST_ITEMS, abridged
from marginsym.render.tree.parts import Display, DocumentPart, Grid, Paragraph, Prose, Title
from marginsym.steps import NORMAL, Approximately, Block, Heading, Role, Step, Table, passages, plays, step
from marginsym.steps.blocks import ends_a_case, given_in


def laid_out(blocks: Sequence[Block], notation: Notation, roles: Roles) -> list[DocumentPart]:
    """The parts of the document. New names are defined after the sentence in which they first come up."""
    kept = at_detail(with_needed_setup(blocks, notation.setup), notation.detail)
    return laid_out_together([kept], notation, roles, names_a_normal_law(blocks))[0]


def names_a_normal_law(blocks: Iterable[Block]) -> bool:
    return any(isinstance(block, Step) and NORMAL.keys() <= block.values.keys() for block in blocks)


def laid_out_together(
    sections: Sequence[Sequence[Block]], notation: Notation, roles: Roles, has_a_normal_law: bool
) -> list[list[DocumentPart]]:
    """Every block of each section. They share their letters, and a later one uses what an earlier one has defined."""
    printer = ValuePrinter(notation, list(sections), roles)
    printer.has_a_normal_law = has_a_normal_law
    glossary = Glossary(printer)
    return [_section(blocks, printer, glossary) for blocks in sections]


def _section(blocks: Sequence[Block], printer: ValuePrinter, glossary: Glossary) -> list[DocumentPart]:
    parts: list[DocumentPart] = []
    after_a_case, given = False, None
    for passage, supposed in _with_suppositions(passages(blocks)):
        printer.supposed = supposed
        if given_in(passage[0]) != given:
            after_a_case, given = True, given_in(passage[0])
            passage = passage if given is None else [step("Suppose that ${given}$.", given=given), *passage]
        printer.condition_on(given)
        first, *others = [part for block in passage for part in _parts(block, printer)]
        parts += [replace(first, fresh=True) if after_a_case and isinstance(first, Paragraph) else first, *others]
        after_a_case = plays(passage[0], Role.EXTENDS_CASE)
        printer.condition_on(None)
        parts += _paragraphs(glossary.news())
    return _merged(parts)


def _with_suppositions(runs: list[list[Block]]) -> Iterator[tuple[list[Block], Basic]]:
    """Each passage with the opening assumptions and, in a case, all the conditions for which its result is claimed."""
    marks = [i for i, run in enumerate(runs) if ends_a_case(run[0])]
    for start, stop in pairwise([0, *marks, len(runs)]):
        claimed = _holds(runs[start][0]) if start < stop and plays(runs[start][0], Role.OPENS_CASE) else S.true
        if stop < len(runs) and plays(runs[stop][0], Role.EXTENDS_CASE):
            claimed |= _holds(runs[stop][0])
        yield from ((run, claimed if marks[:1] == [0] else claimed & _holds(runs[0][0])) for run in runs[start:stop])


def _holds(block: Block) -> Basic:
    return block.values.get("holds", S.true) if isinstance(block, Step) else S.true


def _parts(block: Block, printer: ValuePrinter) -> Iterator[DocumentPart]:
    if isinstance(block, Heading):
        yield Title(read_prose(block.text, block.values, printer))
    elif isinstance(block, Table):
        yield from _grid(block, printer)
    else:
        yield from _paragraphs(
            read_prose(block.text, block.values, printer),
            fresh=plays(block, Role.OPENS_CASE, Role.SUMS_UP_CASES, Role.OPENS_PARAGRAPH),
        )
        if block.display:
            yield displayed(printer.formula(block.display, block.values))


def _paragraphs(prose: Prose, fresh: bool = False) -> Iterator[DocumentPart]:
    """Prose, in which a formula that is too big for a line of text becomes a display."""
    pending: list[str | Elements] = []
    pieces = list(prose)
    for index, piece in enumerate(pieces):
        if isinstance(piece, str) or not needs_a_display(piece):
            pending.append(piece)
            continue
        following = pieces[index + 1] if index + 1 < len(pieces) else None
        if isinstance(following, str) and following[0] in ".,;":
            piece, pieces[index + 1] = (*piece, Glyph(following[0], "comma")), following[1:]
        yield Paragraph(tuple(pending), fresh)
        yield Display(boxes.punctuated(piece))
        pending, fresh = [], False
    yield Paragraph(tuple(pending), fresh)


def _merged(parts: Iterable[DocumentPart]) -> list[DocumentPart]:
    """Sentences that no display separates make one paragraph."""
    merged: list[DocumentPart] = []
    for part in parts:
        if isinstance(part, Paragraph):
            if not any(piece.strip() if isinstance(piece, str) else piece for piece in part.prose):
                continue
            if merged and not part.fresh and isinstance(before := merged[-1], Paragraph):
                merged[-1] = Paragraph((*before.prose, " ", *part.prose), before.fresh)
                continue
        merged.append(part)
    return merged


def _cell(value: object, printer: ValuePrinter) -> Prose:
    """A number that needs no decimal stands for itself."""
    row = printer.row(value)
    return as_prose(printer.row(value.value) if isinstance(value, Approximately) and not row else row)


def _grid(table: Table, printer: ValuePrinter) -> Iterator[DocumentPart]:
    header = [read_prose(top, {}, printer) if isinstance(top, str) else (printer.row(top),) for top in table.header]
    dots: list[Prose] = [((boxes.DOTS_DOWN,),)] * len(header)
    rows = abridged(table.rows, MOST_ITEMS)
    yield Grid(header, [dots if row is None else [_cell(value, printer) for value in row] for row in rows])
    if len(rows) < len(table.rows):
        yield Paragraph((f"The full table has {len(table.rows)} rows.",))
