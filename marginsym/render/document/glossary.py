"""What the names and special functions in a formula stand for, said once where they first come up."""

from __future__ import annotations

from marginsym.exact.functions import RECORDS
from marginsym.render.document.displays import needs_a_display
from marginsym.render.document.prose import enumerated, read_prose
from marginsym.render.formulas.definitions import Definition
from marginsym.render.formulas.expressions import SPECIAL_LETTERS
from marginsym.render.formulas.values import AnswerPrinter, ValuePrinter
from marginsym.render.notation import Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements
from marginsym.render.tree.fractions import slashed
from marginsym.render.tree.parts import Prose

_PHI = "${Phi}$ is the standard normal distribution function"
# What is said of a special function, by its name and its number of arguments.
_SPECIAL = {
    ("Phi", 1): _PHI,
    ("PhiInverse", 1): _PHI,
    **{(record.name, count): text for record in RECORDS.values() for count, text in record.names.meaning.items()},
    ("EulerGamma", 0): "${EulerGamma}$ is Euler's constant",
    ("GoldenRatio", 0): "${GoldenRatio}$ is the golden ratio",
}


class Glossary:
    """The sentences of one document that start with "Here"."""

    def __init__(self, printer: ValuePrinter) -> None:
        self._printer = printer
        self._introduced: set[str] = set()

    def news(self) -> Prose:
        """A sentence on all that has come up since the last call, or nothing."""
        clauses = defining_clauses(self._printer)
        for function, clause in _SPECIAL.items():
            if function in self._printer.functions and clause not in self._introduced:
                self._introduced.add(clause)
                clauses.append(read_prose(clause, SPECIAL_LETTERS, self._printer))
        last = "; and " if len(clauses) > 2 else ", and "
        return ("Here ", *enumerated(clauses, "; ", last), ".") if clauses else ()


def defining_clauses(printer: ValuePrinter) -> list[Prose]:
    """What each new name stands for. The solutions of one equation share a clause."""
    clauses = _equations(printer)
    groups: dict[tuple[str, Elements], list[Definition]] = {}
    for definition in printer.new_definitions():
        groups.setdefault((definition.noun, definition.equation), []).append(definition)
    # Roots come first, since they may be the ends of a branch.
    for (noun, equation), group in sorted(groups.items(), key=lambda item: item[0][0]):
        names = enumerated([(member.name + member.size,) for member in group])
        places = enumerated([(member.place,) for member in group])
        verb = f" is the {noun} of " if len(group) == 1 else f" are the {noun}s of "
        clauses.append((*names, verb, equation, " in ", *places))
    for name, form, law in printer.new_laws():
        clauses.append((name, " is the distribution function of ", form, " for ", law))
    # A definition may bring up further names.
    return clauses and clauses + defining_clauses(printer)


def _equations(printer: ValuePrinter) -> list[Prose]:
    """The new abbreviations. Those that would crowd a line of text make one formula, and so one display."""
    equations = list(printer.new_abbreviations())
    together = boxes.separated((boxes.COMMA, boxes.WIDE), equations)
    return [(together,)] if needs_a_display(together) else [(equation,) for equation in equations]


def with_definitions(value: object, notation: Notation) -> Elements:
    """A value, followed by what the names in it stand for."""
    printer = AnswerPrinter(notation, value)
    row = printer.row(value) or (boxes.Glyph("∅"),)
    for index, clause in enumerate(defining_clauses(printer)):
        row = (*boxes.punctuated((*row, boxes.COMMA)), boxes.QUAD, *boxes.words("and " if index else "where "))
        for piece in clause:
            row += boxes.words(piece) if isinstance(piece, str) else slashed(piece)
    return row
