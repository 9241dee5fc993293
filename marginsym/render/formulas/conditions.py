"""Conditions and cases as boxes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from sympy import Add, Basic, Expr, Or, Piecewise, S, Tuple

from marginsym.cells import root_cell
from marginsym.errors import Unsupported
from marginsym.render.formulas.cases import (
    MIRROR,
    Fact,
    IsolatedRelation,
    ShownCase,
    facts_of,
    parity,
    textbook_cases,
    tightened,
)
from marginsym.render.formulas.expressions import ExpressionPrinter
from marginsym.render.formulas.ordering import left_to_right, sort_key
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Brace, Elements, Fenced, Glyph, listed, relation, separated, words
from marginsym.render.tree.fractions import lightened, snug


class ConditionPrinter(ExpressionPrinter):
    # What is known of the parameters wherever the formulas that are now printed are claimed to hold.
    supposed: Basic = S.true

    def _print_BooleanTrue(self, truth: object) -> Elements:
        return words("true" if truth else "false")

    _print_BooleanFalse = _print_bool = _print_BooleanTrue

    def _print_Relational(self, condition: Basic) -> Elements:
        return self._facts(facts_of(condition))

    def _print_And(self, condition: Basic) -> Elements:
        return self._facts(tightened(facts_of(condition)))

    def _print_Or(self, condition: Or) -> Elements:
        def first_value(part: Basic) -> Basic:
            values = [fact.value for fact in facts_of(part) if isinstance(fact, IsolatedRelation)]
            return values[0] if values else part

        rows = [self._print(part) for part in left_to_right(condition.args, first_value)]
        return separated(words(" or "), (boxes.bracketed(row) if words(" and ")[0] in row else row for row in rows))

    def _print_Not(self, condition: Basic) -> Elements:
        return words("not ") + boxes.bracketed(self._print(condition.args[0]))

    def _print_BooleanFunction(self, condition: Basic) -> Elements:
        return self._print(condition.to_nnf(simplify=False))

    _print_ITE = _print_Xor = _print_Implies = _print_Equivalent = _print_BooleanFunction

    def _print_Contains(self, condition: Basic) -> Elements:
        return (*self._print(condition.args[0]), boxes.IN, *self._print(condition.args[1]))

    def _facts(self, facts: list[Fact]) -> Elements:
        """A conjunction, in which the bounds on one subject make a chain such as 0 ≤ t < 1/4."""
        bounds: dict[Expr, list[IsolatedRelation]] = {}
        rows = []
        for fact in facts:
            if word := parity(fact):
                rows.append(self._print(fact.subject.args[0]) + words(" " + word))
            elif isinstance(fact, IsolatedRelation):
                bounds.setdefault(fact.subject, []).append(fact)
            else:
                row = self._print(fact)
                rows.append(boxes.bracketed(row) if isinstance(fact, Or) and len(facts) > 1 else row)
        _link(bounds)
        # Parameters come before the variable, which changes from row to row.
        subjects = sorted(bounds, key=lambda subject: ("t" in map(str, subject.free_symbols), sort_key(subject)))
        chains = [chain for subject in subjects for chain in self._chains(bounds[subject])]
        return separated(words(" and "), rows + chains)

    def _chains(self, bounds: list[IsolatedRelation]) -> list[Elements]:
        if len(bounds) == 1 and bounds[0].value is S.Zero and (both := _as_a_difference(bounds[0].subject)):
            return [snug((*self.row(both[0]), relation(bounds[0].sign), *self.row(both[1])))]
        bounds = _in_lowest_terms(bounds)
        subject = self.row(bounds[0].subject)
        sides: dict[str, list[Expr]] = {}
        for bound in bounds:
            sides.setdefault(bound.sign, []).append(bound.value)
        ends = [(sign, self._extreme(sign, values)) for sign, values in sides.items() if sign not in "=≠"]
        ends += [(sign, self.row(value)) for sign in "=≠" for value in sides.get(sign, ())]
        low = next((end for end in ends if end[0] in ">≥"), None)
        high = next((end for end in ends if end[0] in "<≤"), None)
        chains = []
        if low and high:
            chains.append((*low[1], relation(MIRROR[low[0]]), *subject, relation(high[0]), *high[1]))
            ends = [end for end in ends if end not in (low, high)]
        return [snug(chain) for chain in chains + [(*subject, relation(sign), *value) for sign, value in ends]]

    def _extreme(self, sign: str, values: list[Expr]) -> Elements:
        if len(values) > 1 and self.supposed is not S.true:
            values = _undominated(values, 1 if sign in ">≥" else -1, self.supposed)
        if len(values) == 1:
            return self.row(values[0])
        name = Glyph("max" if sign in ">≥" else "min", "function")
        return name, Fenced("{", listed(map(self.row, reversed(values))), "}")

    def _print_Piecewise(self, piecewise: Piecewise) -> Elements:
        cases = textbook_cases(piecewise)
        return brace([(self._print(case.formula), self._range(case)) if case else None for case in cases])

    def _range(self, case: ShownCase) -> Elements:
        where = self._facts(case.facts)
        if not case.otherwise:
            return where or words("always")
        return words("otherwise, if ") + where if where else words("otherwise")


def _link(bounds: dict[Expr, list[IsolatedRelation]]) -> None:
    """Make a > b a bound on b where that has only a lower one, so that they read 0 < b < a."""
    for subject, (bound, *others) in list(bounds.items()):
        below = bounds.get(bound.value, [])
        if (
            subject in bounds
            and not others
            and bound.sign in ">≥"
            and [own.sign in ">≥" for own in below] == [True]
            and below[0].value.is_number
        ):
            below.append(IsolatedRelation(bound.value, MIRROR[bound.sign], subject))
            del bounds[subject]


def _in_lowest_terms(bounds: list[IsolatedRelation]) -> list[IsolatedRelation]:
    """x + y ≤ 1/2 for 2x + 2y ≤ 1."""
    scale, rest = bounds[0].subject.as_content_primitive()
    is_linear = all(term.as_coeff_Mul()[1].is_Symbol for term in Add.make_args(rest))
    if not (scale.is_Integer and scale > 1 and is_linear) or any(own.value.free_symbols for own in bounds):
        return bounds
    return [IsolatedRelation(rest, own.sign, own.value / scale) for own in bounds]


def _as_a_difference(total: Expr) -> tuple[Expr, Expr] | None:
    """So that x − y ≥ 0 reads x ≥ y. None unless it has terms of both signs, and no constant."""
    terms = Add.make_args(total)
    taken = [term for term in terms if term.could_extract_minus_sign()]
    if not 0 < len(taken) < len(terms) or not all(term.free_symbols for term in terms):
        return None
    return Add(*(term for term in terms if term not in taken)), Add(*(-term for term in taken))


def _undominated(values: list[Expr], way: int, supposed: Basic) -> list[Expr]:
    """Without those that are never the greatest alone, or for way -1 the least."""
    with suppress(Unsupported):
        cells = root_cell(sorted(Tuple(supposed, *values).free_symbols, key=str), supposed)
        for value in values:
            if any(all(1 not in cell.signs(way * (value - v)) for cell in cells) for v in values if v != value):
                values = [other for other in values if other != value]
    return values


def brace(rows: Sequence[tuple[Elements, Elements] | None]) -> Elements:
    """Rows of (formula, condition) with a textbook's commas. None stands for rows that are left out."""
    lines: list[tuple[Elements, Elements]] = []
    for index, row in enumerate(rows, 1):
        if row is None:
            lines.append(((boxes.DOTS_DOWN,), ()))
        else:
            formula, condition = map(lightened, row)
            lines.append((boxes.punctuated((*formula, boxes.COMMA)), condition + (boxes.COMMA,) * (index < len(rows))))
    return (Brace(tuple(lines)),)
