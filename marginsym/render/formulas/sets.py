"""Sets, points and matrices as boxes."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import And, Basic, Eq, Expr, FiniteSet, ImageSet, Interval, Or, Range, S, Set, Tuple

from marginsym.render.formulas.conditions import ConditionPrinter
from marginsym.render.formulas.ordering import left_to_right
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements, Fenced, Glyph, listed, separated, words
from marginsym.render.tree.fractions import lightened, snug
from marginsym.steps import Letter

_NAMED_SETS = {"EmptySet": "∅", "Reals": "ℝ", "Integers": "ℤ", "Rationals": "ℚ", "Complexes": "ℂ"}


class SetPrinter(ConditionPrinter):
    def _print_Set(self, named: Set) -> Elements:
        name = type(named).__name__
        return (Glyph(_NAMED_SETS[name]),) if name in _NAMED_SETS else self.emptyPrinter(named)

    def _print_Interval(self, interval: Interval) -> Elements:
        if interval.start is S.NegativeInfinity and interval.end is S.Infinity:
            return (Glyph("ℝ"),)
        ends = snug(listed([self._print(interval.start), self._print(interval.end)]))
        return (Fenced("(" if interval.left_open else "[", ends, ")" if interval.right_open else "]"),)

    def _print_FiniteSet(self, points: FiniteSet) -> Elements:
        return self.braced(left_to_right(points.args, lambda point: point))

    def braced(self, items: Sequence[object]) -> Elements:
        return (Fenced("{", snug(listed(self.elided(items))), "}"),) if items else (Glyph("∅"),)

    def _print_Range(self, integers: Set) -> Elements:
        return (Fenced("{", self._run(integers), "}"),)

    _print_Naturals = _print_Range

    def _run(self, integers: Set) -> Elements:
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

    def _print_ImageSet(self, image: ImageSet) -> Elements:
        formula, ranges = image.lamda.expr, []
        for place, (variable, base) in enumerate(zip(image.lamda.signature, image.base_sets, strict=True)):
            counted = isinstance(base, Range) or base in (S.Naturals, S.Naturals0)
            if variable.is_Symbol and (counted or base is S.Integers):
                index = Letter("k", f"index {place}", integer=True)
                formula, variable = formula.xreplace({variable: index}), index
            members = (boxes.EQUALS, *self._run(base)) if counted else (boxes.IN, *self._print(base))
            ranges.append(self._print(variable) + members)
        return _such_that(self._print(formula), separated(words(" and "), ranges))

    def _print_ConditionSet(self, chosen: Set) -> Elements:
        variable, condition, base = chosen.args
        # A feature that is listed value by value may be finite, so the real space is not named as its range.
        is_listed = base == S.Reals ** len(variable.args) and _lists_a_coordinate(variable, condition)
        within = () if base is S.UniversalSet or is_listed else (boxes.IN, *self._print(base))
        return _such_that(self._print(variable) + within, self._print(_with_values(variable, condition)))

    def _print_Union(self, union: Set) -> Elements:
        parts: list[Set] = []
        points = [part for part in union.args if isinstance(part, FiniteSet)]
        singles = [FiniteSet(point) for part in points for point in part.args]
        for part in left_to_right([*(part for part in union.args if part not in points), *singles], _left_end):
            if parts and isinstance(part, FiniteSet) and isinstance(parts[-1], FiniteSet):
                part = FiniteSet(*parts.pop().args, *part.args)
            parts.append(part)
        return self._combined("∪", parts)

    def _print_Intersection(self, sets: Set) -> Elements:
        return self._combined("∩", sets.args)

    def _print_Complement(self, sets: Set) -> Elements:
        return self._combined("∖", sets.args)

    def _print_ProductSet(self, product: Set) -> Elements:
        if len(product.args) > 1 and len(set(product.args)) == 1:
            return boxes.scripted(self._print(product.args[0]), above=boxes.number(len(product.args)))
        return self._combined("×", product.args)

    def _combined(self, sign: str, sets: Sequence[Set]) -> Elements:
        parts = self.elided(sets, boxes.DOTS_ACROSS)
        operator = Glyph(sign, "times" if sign == "×" else "plus")
        return separated((operator,), (boxes.bracketed(row) if boxes.has(row, "plus") else row for row in parts))

    def _print_Tuple(self, point: Tuple) -> Elements:
        return self._arguments(point)

    def _print_MatrixBase(self, matrix: Basic) -> Elements:
        if 1 in matrix.shape:
            return self._arguments(matrix)
        return (boxes.Matrix(tuple(tuple(lightened(self._print(entry)) for entry in row) for row in matrix.tolist())),)


def _with_values(point: Basic, condition: Basic) -> Basic:
    """Where a coordinate equals a number, that number stands for it in a comparison with another coordinate."""
    if isinstance(condition, Or):
        return Or(*(_with_values(point, case) for case in condition.args))
    parts = And.make_args(condition)
    fixed = {own.lhs: own.rhs for own in parts if isinstance(own, Eq) and own.lhs in point.args and own.rhs.is_Rational}
    compared = [own for own in parts if own.is_Relational and set(own.args) <= set(point.args)]
    if len(fixed) != 1 or not compared:
        return condition
    return And(*(own.xreplace(fixed).canonical if own in compared else own for own in parts))


def _lists_a_coordinate(point: Basic, condition: Basic) -> bool:
    """Whether the condition has alternatives, each of which gives a value to the same coordinate."""

    def fixed(case: Basic) -> set[Basic]:
        return {own.lhs for own in And.make_args(case) if isinstance(own, Eq) and not own.rhs.has(*point.args)}

    return isinstance(condition, Or) and bool(set(point.args).intersection(*map(fixed, condition.args)))


def _such_that(member: Elements, condition: Elements) -> Elements:
    return (Fenced("{", snug((*member, boxes.SUCH_THAT, *condition)), "}"),)


def _left_end(part: Set) -> Basic:
    if isinstance(part, Interval | FiniteSet):
        return part.args[0]
    if isinstance(part, ImageSet) and isinstance(part.lamda.expr, Expr):
        return part.lamda.expr.xreplace(dict.fromkeys(part.lamda.variables, S.Zero))
    return part
