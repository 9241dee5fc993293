"""Whether an answer found on one cell is right on another too, whose `own` answer is known. False means not proved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sympy import (
    Add,
    Basic,
    ConditionSet,
    Expr,
    FiniteSet,
    Integral,
    Interval,
    Mul,
    Piecewise,
    Rational,
    S,
    Sum,
    Symbol,
    Union,
    betainc,
)
from sympy.core.relational import Relational

from marginsym.cells.cell import Cell
from marginsym.cells.functions import domain
from marginsym.cells.proofs.implicit import is_identity
from marginsym.cells.ranges import ValueRange
from marginsym.cells.signs import ZERO, Fact
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.signs.sign import inside, is_infinite

# The value tried for a symbol that is no parameter. It is mostly the level t, whose first case lies near 0.
_SAMPLE_LEVEL = Rational(1, 64)


class _BoundedCase(NamedTuple):
    """A formula that holds up to `end`, from where the row before it stopped."""

    formula: Expr
    end: Expr
    holds_end: bool


def same_value(formula: Basic, own: Basic, cell: Cell) -> bool:
    """Whether `formula` is defined on the cell, and proved to equal `own` there. Other symbols may stand in both."""
    if formula == own:
        return True
    if not (isinstance(formula, Expr) and isinstance(own, Expr)):
        return _same_set(formula, own, cell)
    if isinstance(formula, Piecewise) or isinstance(own, Piecewise):
        return _same_function(formula, own, cell)
    return not _differ(formula, own, cell) and _same_formula(formula, own, cell)


def _differ(formula: Expr, own: Expr, cell: Cell) -> bool:
    """Whether one point tells them apart, which is much cheaper than a proof that fails."""
    if is_infinite(formula) or is_infinite(own):
        return True
    # The digits of an integral are dearer than the algebra that they would save.
    if any(part.has(Integral, Sum) for part in (formula, own)) or cell.point is None:
        return False
    others = dict.fromkeys((symbols_of(formula) | symbols_of(own)).difference(cell.symbols), _SAMPLE_LEVEL)
    gap = Add(formula, Mul(-1, own, evaluate=False), evaluate=False)
    fixed = {x: value.xreplace(cell.point) for x, value in cell.substitution.items()}
    return bool(enclosed_sign(gap, {**others, **cell.point, **fixed}))


def _is_defined(formula: Expr, cell: Cell, granted: Iterable[Fact] = ()) -> bool:
    """Whether the formula is proved real on the cell, where the `granted` facts need no proof."""
    known = set(granted)
    return all(
        cell.signs(part) <= allowed or (cell.apply(part), allowed) in known
        for part, allowed in domain(formula, cell.region)
    )


def _same_formula(formula: Expr, own: Expr, cell: Cell) -> bool:
    """For formulas without cases. `formula` must be real wherever `own` is."""
    own = cell.apply(own)
    if not _is_defined(formula, cell, domain(own, cell.region)):
        return False
    formula = cell.apply(formula)
    if formula == own or any(part.has(S.NaN, S.ComplexInfinity, S.Infinity, -S.Infinity) for part in (formula, own)):
        return formula == own
    # With such a shape, the integral that defines an incomplete beta function diverges.
    if any(node.args[0].is_Rational and node.args[0] <= 0 for node in formula.atoms(betainc)):
        return False
    gap = cell.region.with_choices_made(formula - own)[0]
    if is_identity(cell.region, gap):
        return True
    return ZERO in cell.region.facts.values() and cell.known_sign(gap) == 0


def _same_set(new: Basic, own: Basic, cell: Cell) -> bool:
    """Whether two sets are made of equal points and ends, or are the same after the cell's substitution."""
    if isinstance(new, ConditionSet):
        sides = [side for relation in new.condition.atoms(Relational) for side in relation.args]
        return all(_is_defined(side, cell) for side in sides) and cell.apply(new) == own
    if not all(isinstance(part, (Interval, FiniteSet)) for part in (new.args if isinstance(new, Union) else [new])):
        return False
    ends = [end for part in new.atoms(Interval, FiniteSet) for end in part.args if isinstance(end, Expr)]
    if not all(_is_defined(end, cell) for end in ends):
        return False
    alike = type(new) is type(own) and len(new.args) == len(own.args)
    if alike and all(same_value(first, second, cell) for first, second in zip(new.args, own.args, strict=True)):
        return True
    return bool(cell.substitution) and cell.apply(new) == own


def _cases(value: Expr, t: Symbol) -> list[_BoundedCase] | None:
    """The cases of a function of `t`, in order. None unless each is an upper bound on `t`."""
    rows: list[_BoundedCase] = []
    for formula, condition in value.args if isinstance(value, Piecewise) else [(value, S.true)]:
        if condition is S.true:
            return [*rows, _BoundedCase(formula, S.Infinity, False)]
        if not condition.is_Relational or condition.lhs != t or condition.rel_op not in ("<", "<="):
            break
        rows.append(_BoundedCase(formula, condition.rhs, condition.rel_op == "<="))
    return None


def _same_function(formula: Expr, own: Expr, cell: Cell) -> bool:
    """Functions of a variable that is no parameter, compared between their breakpoints, of which some may coincide."""
    free = (symbols_of(formula) | symbols_of(own)).difference(cell.symbols)
    if len(free) != 1:
        return False
    (t,) = free
    first, second = _cases(formula, t), _cases(own, t)
    if first is None or second is None or not all(_is_defined(row.end, cell) for row in first):
        return False
    done, compared = _BoundedCase(S.Zero, -S.Infinity, True), []
    while done.end is not S.Infinity:
        if (order := _order(first[0], second[0], cell)) is None:
            return False
        row = first[0] if order < 0 else second[0]
        if _order(row, done, cell) not in (-1, 0):
            span = ValueRange(cell.apply(done.end), cell.apply(row.end), not done.holds_end, row.holds_end)
            compared.append((first[0].formula, second[0].formula, span))
            done = row
        first, second = first[order <= 0 :], second[order >= 0 :]
    compared = [(new, old, span) for new, old, span in compared if new != old]
    for new, old, span in compared:
        middle = inside(span.low, span.high)
        if _differ(substitute(new, t, middle), substitute(old, t, middle), cell):
            return False
    return all(_same_between(new, old, cell, t, span) for new, old, span in compared)


def _order(first: _BoundedCase, second: _BoundedCase, cell: Cell) -> int | None:
    """-1 if the first case stops sooner, 1 if the second does, 0 if both stop together, and None if that varies."""
    if first.end == second.end or (not is_infinite(first.end) and not is_infinite(second.end)):
        order = 0 if first.end == second.end else cell.known_sign(first.end - second.end)
        return first.holds_end - second.holds_end if order == 0 else order
    return 1 if first.end is S.Infinity or second.end is S.NegativeInfinity else -1


def _same_between(formula: Expr, own: Expr, cell: Cell, t: Symbol, span: ValueRange) -> bool:
    """Whether two formulas are equal for all `t` in the span, which may be one point."""
    if span.low == span.high:
        own = substitute(own, t, span.low)
    slab = replace(cell, region=replace(cell.region, symbols=(*cell.symbols, t)))
    for gap, signs in span.facts(t):
        slab = slab.assuming(gap, signs)
    if span.low == span.high:
        return _is_defined(formula, slab) and _same_formula(substitute(formula, t, span.low), own, cell)
    return _same_formula(formula, own, slab)
