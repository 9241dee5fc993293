"""Evaluate an answer, which unlike a model need not be defined everywhere, and compare two values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cmp_to_key
from itertools import product

import sympy as sp
from sympy import Basic, Expr, Mod, Mul, S, Symbol
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair

from marginsym.cells import Cell
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.balls.large import HugePower
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.portable import as_written
from marginsym.exact.series import expansion, limit
from marginsym.exact.signs import scope
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.relations import vanishes_by_relations
from marginsym.exact.signs.sign import compare, inside, is_infinite, known_sign, sign
from marginsym.exact.solving.partial import NO_VARIABLE, if_real
from marginsym.exact.solving.pieces import Undefined
from marginsym.grading.compare.integrals import cancels_by_substitution
from marginsym.reading.calculus import Unsolved, is_unworked, worked_out
from marginsym.sympy_internals import raw_node

Values = Mapping[Basic, Basic]

# SymPy would decide these by floats.
_AS_THEY_STAND = (sp.Piecewise, ExprCondPair, Relational, sp.Interval, sp.ConditionSet, sp.Contains)
# These are left unevaluated for the same reason, unless their arguments are rational.
_UNEVALUATED = (sp.Min, sp.Max, sp.Abs, sp.floor, sp.ceiling, sp.FiniteSet, sp.Union, sp.Intersection, sp.Complement)
# A limit is not taken through these, but of their parts.
_NOT_ANALYTIC = (sp.Piecewise, sp.Min, sp.Max, sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.Mod)
# A binomial coefficient with a whole lower index is written as a product of up to so many factors.
_MAX_BINOMIAL_FACTORS = 100
# From this index on, as in a typed exponent 0.35, finding where two powers cross means a polynomial of high degree.
_HIGH_ROOT = 20


def with_values(expr: Basic, values: Values) -> Basic:
    """`expr` with some of its parts replaced, and with no comparison made on the way."""
    if not values or not expr.args or expr in values:
        return values.get(expr, expr)
    if bound := getattr(expr, "bound_symbols", ()):
        values = {part: value for part, value in values.items() if part not in bound}
    arguments = tuple(with_values(argument, values) for argument in expr.args)
    if arguments == expr.args:
        return expr
    if isinstance(expr, sp.Min | sp.Max):
        # As in min(1, t/a) at a = 0. A pole on the wrong side shows at the values nearby.
        arguments = tuple(argument for argument in arguments if not argument.has(S.ComplexInfinity)) or arguments
    if isinstance(expr, sp.And | sp.Or):
        # SymPy cannot order a comparison that has no meaning, and then the whole has none either.
        meaningless = [part for part in arguments if S.NaN in part.args]
        return meaningless[0] if meaningless else build.connected(type(expr), arguments)
    # SymPy refuses a range that ends at an integer part that is not worked out.
    if isinstance(expr, _AS_THEY_STAND) or (isinstance(expr, sp.Range) and not all(a.is_Number for a in arguments)):
        return raw_node(type(expr), *arguments)
    is_held = isinstance(expr, _UNEVALUATED) and not all(argument.is_Rational for argument in arguments)
    found = expr.func(*arguments, evaluate=False) if is_held else expr.func(*arguments)
    return S.NaN if isinstance(found, Expr) and not is_held and found.has(S.ImaginaryUnit) else found


def as_read(value: Basic) -> Basic:
    """A value that has left the library, or was printed by it, in the forms that the engine works with."""
    plain = as_written(value)
    return with_values(plain, {power: sp.Pow(*power.args) for power in plain.atoms(HugePower) if symbols_of(power)})


def specialised(expr: Basic, values: Values) -> Basic:
    """`expr` for some values of the parameters, with the parity of each that is left decided by the current cell."""
    general, expr = expr, with_values(expr, values)
    if expr.has(S.NaN, S.ComplexInfinity):
        expr = with_values(with_values(general, dict(_removable_singularities(general, values))), values)
    if unworked := [node for node in expr.atoms(sp.Integral, sp.Sum, Unsolved) if is_unworked(node)]:
        expr = with_values(expr, {node: _worked_out(node) for node in unworked})
    if not symbols_of(expr):
        return expr
    known: dict[Basic, Basic] = {}
    for node in expr.atoms(Mod, sp.binomial):
        top, bottom = node.args
        if isinstance(node, Mod):
            if bottom == 2 and top.is_Symbol and top.is_integer and in_a_cell():
                known[node] = S(sign(node))
        elif bottom.is_Integer and 0 <= bottom <= _MAX_BINOMIAL_FACTORS:
            known[node] = Mul(*((top - index) / (index + 1) for index in range(bottom)))
    return with_values(expr, known)


def with_our_integrals(given: Basic, right: Basic) -> Basic:
    """A typed integral or sum that is one of the right answer's is known to converge, for all values that matter."""
    ours = [node for node in right.atoms(sp.Integral, sp.Sum) if not is_unworked(node)]
    images = {}
    for typed, known in product(filter(is_unworked, given.atoms(sp.Integral, sp.Sum)), ours):
        (x, *ends), *others = typed.limits
        if isinstance(known, type(typed)) and not others and len(ends) == 2:
            pairs = zip(
                [substitute(typed.function, x, known.variable), *ends],
                [known.function, known.low, known.high],
                strict=True,
            )
            if all(are_identical(*pair) for pair in pairs):
                images[typed] = known
    return with_values(given, images)


def _worked_out(node: Expr) -> Expr:
    """A sum or an integral that has no value here may still be the right one, but for the name of its variable."""
    try:
        return worked_out(node)
    except (Undefined, Unsupported):
        return node.as_dummy()


def _removable_singularities(expr: Basic, values: Values) -> Iterator[tuple[Basic, Basic]]:
    """The parts that have a removable singularity at the value of one parameter, each with its limit there."""
    if not isinstance(expr, Expr) or expr.has(*_NOT_ANALYTIC):
        yield from (found for part in expr.args for found in _removable_singularities(part, values))
        return
    for x, value in values.items():
        if substitute(expr, x, value).has(S.NaN, S.ComplexInfinity):
            with suppress(InvalidInput, Unsupported):
                found = if_real(limit(expr, x, value, 1))
                if found is not None and not is_infinite(found) and found == limit(expr, x, value, -1):
                    yield expr, found


def in_a_cell() -> bool:
    """Whether parameters are still open. A difference is then only suspected, until a sample confirms it."""
    return scope.current.get() is not None


def near_zero(expr: Expr, t: Symbol) -> Expr:
    """A formula that is equal for small t, where the pieces would be slow to find, as for min(1, (2t)^0.333)."""

    def by_leading_term(one: Expr, other: Expr) -> int:
        return next((sign(term.coefficient) for term in expansion(one - other, t, S.Zero, 1, 1)), 0)

    def chosen(node: Expr) -> Expr:
        choices = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
        return (min if isinstance(node, sp.Min) else max)(choices, key=cmp_to_key(by_leading_term))

    if not in_a_cell() and any(power.exp.is_Rational and power.exp.q >= _HIGH_ROOT for power in expr.atoms(sp.Pow)):
        with suppress(InvalidInput, Unsupported):
            return expr.replace(lambda node: isinstance(node, sp.Min | sp.Max | sp.Abs), chosen)
    return expr


def order_of(given: Expr, right: Expr) -> int | None:
    """The sign of the difference, or None if it cannot be proved."""
    try:
        # A ball cannot tell equal integrals apart, and takes long to give up.
        is_open = given.has(sp.Integral, sp.Sum) and right.has(sp.Integral, sp.Sum) and not symbols_of(given - right)
        return 0 if is_open and not known_sign(given - right) and are_identical(given, right) else compare(given, right)
    except Unsupported:
        return 0 if are_identical(given, right) else None


def are_identical(given: Expr, right: Expr, x: Symbol = NO_VARIABLE, point: Expr = S.Zero) -> bool:
    """Whether algebra alone proves them equal, where each factor keeps the sign that it has at `point`."""
    if given == right or is_infinite(given) or is_infinite(right):
        return given == right
    gap, cell = given - right, scope.current.get()
    if if_real(gap) is None:
        return False
    if isinstance(cell, Cell) and not depends(gap, x):
        gap = cell.region.with_choices_made(gap)[0]
        if known_sign(gap) == 0:
            return True

    def orientation(factor: Expr) -> int | None:
        return known_sign(substitute(factor, x, point)) or None

    def is_zero(expr: Expr) -> bool:
        return vanishes_by_relations(expr, orientation)

    return is_zero(gap) or (gap.has(sp.Integral, sp.Sum) and cancels_by_substitution(gap, is_zero))


def are_equal(given: Expr, right: Expr) -> bool:
    """Whether two values are proved equal, throughout the current cell."""
    if symbols_of(given) or symbols_of(right):
        return are_identical(given, right)
    return order_of(given, right) == 0


def agree_between(given: Expr, right: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """Whether two formulas, which are analytic on an open interval, are proved equal there.

    They are if algebra shows it, or if their derivatives are equal and they meet at one point or in the limit at an
    end.
    """
    if given == right or not (depends(given, x) or depends(right, x)):
        return are_equal(given, right)
    if is_infinite(given) or is_infinite(right):
        return False
    gap, point = given - right, inside(low, high)
    there = substitute(gap, x, point)
    if not symbols_of(there) and evident_sign(there):
        return False
    if _equal_or_equal_squares(given, right, x, point):
        return True
    # On an analytic piece, the base of such a power is positive.
    spelt = gap.replace(_has_real_symbolic_exponent, lambda power: sp.exp(power.exp * sp.log(power.base)))
    if spelt != gap and are_identical(spelt, S.Zero, x, point):
        return True
    # Inverse functions go on differentiating. The constant may be easier to see at an end.
    slopes = derivative(given, x), derivative(right, x)
    return _equal_or_equal_squares(*slopes, x, point) and (
        are_equal(there, S.Zero) or _tends_to_zero(gap, x, low, high)
    )


def _has_real_symbolic_exponent(node: Basic) -> bool:
    return bool(node.is_Pow and symbols_of(node.exp) and not node.exp.is_integer)


def _equal_or_equal_squares(given: Expr, right: Expr, x: Symbol, point: Expr) -> bool:
    """Equal by algebra, or with equal squares and the same sign at `point`, since nested roots go on squaring."""
    if are_identical(given, right, x, point):
        return True
    own, wanted = (substitute(formula, x, point) for formula in (given, right))
    if not (known_sign(own + wanted) and are_identical(given**2, right**2, x, point)):
        return False
    return known_sign(own * wanted) == 1 or are_equal(own, wanted)


def _tends_to_zero(gap: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """Whether `gap` is proved to tend to 0 at either end."""
    for end, side in ((low, 1), (high, -1)):
        with suppress(InvalidInput, Unsupported):
            if are_equal(limit(gap, x, end, side), S.Zero):
                return True
    return False
