"""Any value of a step as boxes: markup, Python's own values, and SymPy's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from sympy import Basic, FiniteSet, Float, Rational, S, log

from marginsym.exact.forms.portable import as_written
from marginsym.probability.margin_law import MarginCDF
from marginsym.render.formulas import markup
from marginsym.render.formulas.conditional import Condition
from marginsym.render.formulas.conditions import brace
from marginsym.render.formulas.definitions import NamingPrinter
from marginsym.render.formulas.names import Contents, Lettering, Roles
from marginsym.render.formulas.numbers import ABOUT, approximately, is_opaque, rounded
from marginsym.render.formulas.ordering import left_to_right
from marginsym.render.notation import Notation
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements
from marginsym.render.tree.elision import MOST_CASES, abridged
from marginsym.render.tree.fractions import slashed, snug
from marginsym.steps import Approximately, Cases, Evaluated, Given, Maths, Rounded
from marginsym.steps.phrases import IN_FRACTIONS, IS_A_SUM

# The decimals of more points than this do not fit on a line.
_MOST_DECIMALS = 6


class ValuePrinter(NamingPrinter):
    """The printer of one document. The subject is all that it will print."""

    def __init__(self, notation: Notation, subject: object, roles: Roles | None = None) -> None:
        contents = Contents(subject)
        super().__init__(contents, Lettering(contents, notation, roles or Roles()))
        self._style = markup.Style(notation, self.letters)
        if roles is not None and notation.numbers == "as typed":
            self.decimals = roles.decimals
        if self.decimals.typed:
            logged = (call.args[0] for formula in contents.formulas for call in formula.atoms(log))
            self.has_a_logarithm_of_a_fraction = any(
                own.is_Rational and own.q > 1 and not self.decimals.digits(own) for own in logged
            )
        self._style = replace(self._style, labels=tuple(map(self.row, contents.labels)))

    def condition_on(self, given: Given | None) -> None:
        """Write the templates from here on as conditional on an event, or on none."""
        self._style = replace(self._style, condition=None)
        if given is not None:
            self._style = replace(self._style, condition=Condition(self.row(given), self.row(list(given.values))))

    def formula(self, template: str, values: Mapping[str, object]) -> Elements:
        return markup.read(template, lambda name: self.row(values[name]), self._style)

    def _print_Maths(self, formula: Maths) -> Elements:
        numbers = [own for own in formula.values.values() if isinstance(own, Rational)]
        is_mixed = IS_A_SUM in formula.values and len(numbers) == len(formula.values) - 1 and self.mixes(numbers)
        if is_mixed or IN_FRACTIONS in formula.values:
            return markup.read(formula.template, lambda name: self.as_a_fraction(formula.values[name]), self._style)
        if not isinstance(letters := formula.values.get("lettered"), Mapping):
            return self.formula(formula.template, formula.values)
        with self.defining(letters):
            return self.formula(formula.template, formula.values)

    def _print_MarginCDF(self, call: MarginCDF) -> Elements:
        t, _, *given = call.args
        template = f"P{'_({given})' * bool(given)}({'' if call.counts_ties else '0 < '}M ≤ {{t}})"
        return self.formula(template, {"t": t, "given": given})

    def _print_Cases(self, cases: Cases) -> Elements:
        rows = abridged(cases.rows, MOST_CASES)
        return brace([row and (self.row(row[0]), self._where(row[1])) for row in rows])

    def _where(self, condition: object) -> Elements:
        return boxes.words("otherwise") if condition is True or condition is S.true else self.row(condition)

    def _print_Evaluated(self, evaluated: Evaluated) -> Elements:
        value = evaluated.value
        if isinstance(value, list):
            return self._print([Evaluated(item) for item in value])
        if isinstance(value, FiniteSet) and any(map(is_opaque, value.args)) and len(value) <= _MOST_DECIMALS:
            points = left_to_right(value.args, lambda point: point)
            sizes = [rounded(point) if is_opaque(point) else slashed(self.row(point)) for point in points]
            if all(sizes):
                self.sized.update(points)
                return *self.row(value), ABOUT, boxes.Fenced("{", boxes.listed(sizes), "}")
        if evaluated.defines and self.row(value) and self.awaits_its_definition(value):
            return self.definition_of(value)
        size = self._size_of(value)
        if size:
            self.sized.add(value)
        return self.row(value) + size

    def _print_Approximately(self, approximation: Approximately) -> Elements:
        return self._size_of(approximation.value)

    def _print_Rounded(self, number: Rounded) -> Elements:
        return self._size_of(number.value)[1:] or self.row(number.value)

    def _size_of(self, value: object) -> Elements:
        """Among decimals, every fraction that is left gets one too."""
        if not (self.decimals.typed and isinstance(value, Rational) and value.q > 1) or self.decimals.keeps(value):
            return approximately(value)
        return (
            ()
            if 0 < len((self.decimals.digits(value) or "").lstrip("0.")) <= _MOST_DECIMALS
            else (ABOUT, *rounded(value))
        )

    def _print_str(self, text: str) -> Elements:
        return boxes.words(text)

    def _print_int(self, value: int | Fraction) -> Elements:
        return self._print(Rational(value.numerator, value.denominator))

    _print_Fraction = _print_int

    def _print_float(self, value: float) -> Elements:
        return self._print(Float(value))

    def _print_list(self, items: list[object]) -> Elements:
        return boxes.listed(self.elided(items))

    def _print_tuple(self, items: tuple[object, ...]) -> Elements:
        return boxes.bracketed(snug(self._print(list(items))))

    def _print_frozenset(self, labels: Iterable[object]) -> Elements:
        return self.braced(sorted(labels, key=_label_order))

    _print_set = _print_frozenset

    def _print_dict(self, table: dict[object, object]) -> Elements:
        return self.braced([Maths("{key} ↦ {value}", {"key": key, "value": value}) for key, value in table.items()])

    def emptyPrinter(self, value: object) -> Elements:
        return self._print(value._as_maths()) if hasattr(value, "_as_maths") else super().emptyPrinter(value)


class AnswerPrinter(ValuePrinter):
    """For answers that have been handed over, and so hold portable forms at any depth."""

    def __init__(self, notation: Notation, answer: object) -> None:
        super().__init__(notation, _as_written(answer))

    def row(self, value: object) -> Elements:
        return super().row(_as_written(value))


def _as_written(value: object) -> object:
    return as_written(value) if isinstance(value, Basic) else value


def _label_order(label: object) -> tuple[int, object]:
    return (0, label) if isinstance(label, int | float | Fraction | Rational) else (1, str(label))
