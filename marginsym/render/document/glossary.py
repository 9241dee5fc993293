"""What the names and special functions in a formula stand for, said once where they first come up."""

from __future__ import annotations

from marginsym.render.document.displays import needs_a_display
from marginsym.render.document.prose import enumerated, read_prose
from marginsym.render.formulas.definitions import Definition
from marginsym.render.formulas.expressions import SPECIAL_LETTERS
from marginsym.render.formulas.values import AnswerPrinter, ValuePrinter
from marginsym.render.notation import Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Row
from marginsym.render.tree.fractions import slashed
from marginsym.render.tree.parts import Prose

_PHI = "${Phi}$ is the standard normal distribution function"
# What is said of a special function, by its name and its number of arguments.
_SPECIAL = {
    ("Phi", 1): _PHI,
    ("PhiInverse", 1): _PHI,
    ("LambertW", 1): "${LambertW}₀$ is the principal branch of Lambert's function, which inverts $w ↦ w e^w$",
    ("LambertW", 2): "${LambertW}₋₁$ is the lower branch of Lambert's function",
    ("zeta", 1): "${zeta}(s) = ∑_(j=1)^∞ j^(−s)$ is Riemann's zeta function",
    ("zeta", 2): "${zeta}(s, a) = ∑_(j=0)^∞ (j + a)^(−s)$ is the Hurwitz zeta function",
    ("lowergamma", 2): "${lowergamma}(s, z) = ∫_0^z v^(s−1) e^(−v) dv$ is the lower incomplete gamma function",
    ("uppergamma", 2): "${gamma}(s, z) = ∫_z^∞ v^(s−1) e^(−v) dv$ is the upper incomplete gamma function",
    ("beta", 2): "${beta}$ is the beta function",
    ("betainc", 4): '$"betainc"(a, b, u, v) = ∫_u^v w^(a−1) (1 − w)^(b−1) dw$ is the incomplete beta function',
    ("digamma", 1): "${digamma}$ is the digamma function",
    ("polygamma", 2): "${polygamma}(n, z)$ is the derivative of order $n$ of the digamma function",
    ("besseli", 2): "${besseli}$ is the modified Bessel function of the first kind",
    ("besselk", 2): "${besselk}$ is the modified Bessel function of the second kind",
    ("expint", 2): "${expint}_n(z) = ∫_1^∞ v^(−n) e^(−zv) dv$ is the generalised exponential integral",
    ("Ei", 1): "Ei is the exponential integral, whose derivative is $e^z/z$",
    ("Si", 1): "Si is the sine integral, whose derivative is $(sin z)/z$",
    ("Ci", 1): "Ci is the cosine integral, whose derivative is $(cos z)/z$",
    ("polylog", 2): "Li is the polylogarithm",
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
    groups: dict[tuple[str, Row], list[Definition]] = {}
    for definition in printer.new_definitions():
        groups.setdefault((definition.noun, definition.equation), []).append(definition)
    # Roots come first, since they may be the ends of a branch.
    for (noun, equation), group in sorted(groups.items(), key=lambda item: item[0][0]):
        names = enumerated([(member.name + member.size,) for member in group])
        places = enumerated([(member.place,) for member in group])
        verb = f" is the {noun} of " if len(group) == 1 else f" are the {noun}s of "
        clauses.append((*names, verb, equation, " in ", *places))
    # A definition may bring up further names.
    return clauses and clauses + defining_clauses(printer)


def _equations(printer: ValuePrinter) -> list[Prose]:
    """The new abbreviations. Those that would crowd a line of text make one formula, and so one display."""
    equations = list(printer.new_abbreviations())
    together = boxes.separated((boxes.COMMA, boxes.WIDE), equations)
    return [(together,)] if needs_a_display(together) else [(equation,) for equation in equations]


def with_definitions(value: object, notation: Notation) -> Row:
    """A value, followed by what the names in it stand for."""
    printer = AnswerPrinter(notation, value)
    row = printer.row(value) or (boxes.Glyph("∅"),)
    for index, clause in enumerate(defining_clauses(printer)):
        row = (*boxes.punctuated((*row, boxes.COMMA)), boxes.QUAD, *boxes.words("and " if index else "where "))
        for piece in clause:
            row += boxes.words(piece) if isinstance(piece, str) else slashed(piece)
    return row
