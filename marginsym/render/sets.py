"""Conditions, cases and sets as boxes."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Basic, Dummy, Expr, FiniteSet, ImageSet, Interval, Or, Piecewise, Range, S, Set, Tuple

from marginsym.render import boxes
from marginsym.render.boxes import Fenced, Glyph, Row, lightened, listed, relation, separated, snug, words
from marginsym.render.printer import ExpressionPrinter
from marginsym.render.ranges import (
    MIRROR,
    Bound,
    Case,
    Fact,
    facts_of,
    left_to_right,
    parity,
    textbook_cases,
    tightened,
)

_NAMED_SETS = {"EmptySet": "∅", "Reals": "ℝ", "Integers": "ℤ", "Rationals": "ℚ", "Complexes": "ℂ"}
_IN = relation("∈")


class SetPrinter(ExpressionPrinter):
    def _print_BooleanTrue(self, truth: object) -> Row:
        return words("true" if truth else "false")

    _print_BooleanFalse = _print_bool = _print_BooleanTrue

    def _print_Relational(self, condition: Basic) -> Row:
        return self._facts(facts_of(condition))

    def _print_And(self, condition: Basic) -> Row:
        return self._facts(tightened(facts_of(condition)))

    def _print_Or(self, condition: Or) -> Row:
        def first_value(part: Basic) -> Basic:
            values = [fact.value for fact in facts_of(part) if isinstance(fact, Bound)]
            return values[0] if values else part

        rows = [self._print(part) for part in left_to_right(condition.args, first_value)]
        return separated(words(" or "), (boxes.bracketed(row) if words(" and ")[0] in row else row for row in rows))

    def _print_Not(self, condition: Basic) -> Row:
        return words("not ") + boxes.bracketed(self._print(condition.args[0]))

    def _print_BooleanFunction(self, condition: Basic) -> Row:
        return self._print(condition.to_nnf(simplify=False))

    _print_ITE = _print_Xor = _print_Implies = _print_Equivalent = _print_BooleanFunction

    def _print_Contains(self, condition: Basic) -> Row:
        return (*self._print(condition.args[0]), _IN, *self._print(condition.args[1]))

    def _facts(self, facts: list[Fact]) -> Row:
        """A conjunction, in which the bounds on one subject make a chain such as 0 ≤ t < 1/4."""
        bounds: dict[Expr, list[Bound]] = {}
        rows = []
        for fact in facts:
            if word := parity(fact):
                rows.append(self._print(fact.subject.args[0]) + words(" " + word))
            elif isinstance(fact, Bound):
                bounds.setdefault(fact.subject, []).append(fact)
            else:
                row = self._print(fact)
                rows.append(boxes.bracketed(row) if isinstance(fact, Or) and len(facts) > 1 else row)
        # Parameters come before the variable, which changes from row to row.
        subjects = sorted(bounds, key=lambda subject: ("t" in map(str, subject.free_symbols), subject.sort_key()))
        chains = [chain for subject in subjects for chain in self._chains(bounds[subject])]
        return separated(words(" and "), rows + chains)

    def _chains(self, bounds: list[Bound]) -> list[Row]:
        subject = self._print(bounds[0].subject)
        sides: dict[str, list[Expr]] = {}
        for bound in bounds:
            sides.setdefault(bound.sign, []).append(bound.value)
        ends = [(sign, self._extreme(sign, values)) for sign, values in sides.items() if sign not in "=≠"]
        ends += [(sign, self._print(value)) for sign in "=≠" for value in sides.get(sign, ())]
        low = next((end for end in ends if end[0] in ">≥"), None)
        high = next((end for end in ends if end[0] in "<≤"), None)
        chains = []
        if low and high:
            chains.append((*low[1], relation(MIRROR[low[0]]), *subject, relation(high[0]), *high[1]))
            ends = [end for end in ends if end not in (low, high)]
        return [snug(chain) for chain in chains + [(*subject, relation(sign), *value) for sign, value in ends]]

    def _extreme(self, sign: str, values: list[Expr]) -> Row:
        if len(values) == 1:
            return self._print(values[0])
        name = Glyph("max" if sign in ">≥" else "min", "function")
        return name, Fenced("{", listed(map(self._print, reversed(values))), "}")

    def _print_Piecewise(self, piecewise: Piecewise) -> Row:
        first, condition = piecewise.args[0]
        if len(piecewise.args) == 1 and condition is S.true:
            return self._print(first)
        cases = textbook_cases(piecewise)
        return boxes.cases([(self._print(case.formula), self._range(case)) if case else None for case in cases])

    def _range(self, case: Case) -> Row:
        where = self._facts(case.facts)
        if not case.otherwise:
            return where or words("always")
        return words("otherwise, if ") + where if where else words("otherwise")

    def _print_Set(self, named: Set) -> Row:
        name = type(named).__name__
        return (Glyph(_NAMED_SETS[name]),) if name in _NAMED_SETS else self.emptyPrinter(named)

    def _print_Interval(self, interval: Interval) -> Row:
        if interval.start is S.NegativeInfinity and interval.end is S.Infinity:
            return (Glyph("ℝ"),)
        ends = snug(listed([self._print(interval.start), self._print(interval.end)]))
        return (Fenced("(" if interval.left_open else "[", ends, ")" if interval.right_open else "]"),)

    def _print_FiniteSet(self, points: FiniteSet) -> Row:
        return self.braced(left_to_right(points.args, lambda point: point))

    def braced(self, items: Sequence[object]) -> Row:
        return (Fenced("{", snug(listed(self.elided(items))), "}"),) if items else (Glyph("∅"),)

    def _print_Range(self, integers: Set) -> Row:
        return (Fenced("{", self._run(integers), "}"),)

    _print_Naturals = _print_Range

    def _run(self, integers: Set) -> Row:
        """The members of a range, as 0, 1, …."""
        if isinstance(integers, Range):
            start, stop, step = integers.args
        else:
            start, stop, step = integers.inf, S.Infinity, S.One
        last = stop - step
        if ((stop - start) / step).is_Integer and (stop - start) / step <= 4:
            return listed(map(self._print, integers))
        head = [start, start + step] if start.is_finite is not False else []
        tail = [] if last.is_finite is False else [last] if head else [last - step, last]
        return listed([*map(self._print, head), (boxes.DOTS,), *map(self._print, tail)])

    def _print_ImageSet(self, image: ImageSet) -> Row:
        formula, ranges = image.lamda.expr, []
        taken = {str(symbol) for symbol in image.free_symbols}
        letters = (letter for letter in "kjmnil" if letter not in taken)
        for variable, base in zip(image.lamda.signature, image.base_sets, strict=True):
            counted = isinstance(base, Range) or base in (S.Naturals, S.Naturals0)
            if variable.is_Symbol and (counted or base is S.Integers):
                index = Dummy(next(letters, variable.name), integer=True)
                formula, variable = formula.xreplace({variable: index}), index
            members = (boxes.EQUALS, *self._run(base)) if counted else (_IN, *self._print(base))
            ranges.append(self._print(variable) + members)
        return _such_that(self._print(formula), separated(words(" and "), ranges))

    def _print_ConditionSet(self, chosen: Set) -> Row:
        variable, condition, base = chosen.args
        within = () if base is S.UniversalSet else (_IN, *self._print(base))
        return _such_that(self._print(variable) + within, self._print(condition))

    def _print_Union(self, union: Set) -> Row:
        parts: list[Set] = []
        points = [part for part in union.args if isinstance(part, FiniteSet)]
        singles = [FiniteSet(point) for part in points for point in part.args]
        for part in left_to_right([*(part for part in union.args if part not in points), *singles], _left_end):
            if parts and isinstance(part, FiniteSet) and isinstance(parts[-1], FiniteSet):
                part = FiniteSet(*parts.pop().args, *part.args)
            parts.append(part)
        return self._combined("∪", parts)

    def _print_Intersection(self, sets: Set) -> Row:
        return self._combined("∩", sets.args)

    def _print_Complement(self, sets: Set) -> Row:
        return self._combined("∖", sets.args)

    def _print_ProductSet(self, product: Set) -> Row:
        if len(product.args) > 1 and len(set(product.args)) == 1:
            return boxes.scripted(self._print(product.args[0]), above=boxes.number(len(product.args)))
        return self._combined("×", product.args)

    def _combined(self, sign: str, sets: Sequence[Set]) -> Row:
        parts = self.elided(sets, boxes.DOTS_ACROSS)
        operator = Glyph(sign, "times" if sign == "×" else "plus")
        return separated((operator,), (boxes.bracketed(row) if boxes.has(row, "plus") else row for row in parts))

    def _print_Tuple(self, point: Tuple) -> Row:
        return self._arguments(point)

    def _print_MatrixBase(self, matrix: Basic) -> Row:
        if 1 in matrix.shape:
            return self._arguments(matrix)
        return (boxes.Matrix(tuple(tuple(lightened(self._print(entry)) for entry in row) for row in matrix.tolist())),)


def _such_that(member: Row, condition: Row) -> Row:
    return (Fenced("{", snug((*member, boxes.SUCH_THAT, *condition)), "}"),)


def _left_end(part: Set) -> Basic:
    if isinstance(part, Interval | FiniteSet):
        return part.args[0]
    if isinstance(part, ImageSet) and isinstance(part.lamda.expr, Expr):
        return part.lamda.expr.xreplace(dict.fromkeys(part.lamda.variables, S.Zero))
    return part
