"""One formula at thousands of points. Rational arithmetic stays in flint, and SymPy sees each other value once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import fmpq
from sympy import Add, And, Basic, Dummy, Expr, Mul, Not, Or, Piecewise, Pow, S, Symbol, exp

from marginsym.errors import brief
from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq
from marginsym.exact.calculus import symbols_of
from marginsym.exact.evaluation import Operation, compile_program
from marginsym.exact.signs.sign import sign
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.sympy_internals import raw_node, side_by_side

# A rational as an fmpq, or any other SymPy value.
Value = Any
RowFunction = Callable[[Sequence[Value]], Value]

_UNUSED = Dummy()


def packed(value: Basic) -> Value:
    return to_fmpq(value) if value.is_Rational else value


def unpacked(value: Value) -> Expr:
    return from_fmpq(value) if type(value) is fmpq else value


def total(values: Iterable[Value]) -> Expr:
    """The sum. Rationals are added in pairs, so that their common denominator grows late."""
    rationals, others = [fmpq(0)], list[Expr]()
    for value in values:
        (rationals if type(value) is fmpq else others).append(value)
    while len(rationals) > 1:
        rationals = [sum(rationals[index : index + 2], fmpq(0)) for index in range(0, len(rationals), 2)]
    return Add(from_fmpq(rationals[0]), *others)


def compiled(node: Basic, symbols: Sequence[Symbol], verbatim: bool = False) -> RowFunction:
    """The function of the symbols' packed values. It raises `Undefined` where the formula has no real value.

    With `verbatim`, the caller knows that it has one, and roots and logarithms are written down as they come.
    """
    program = compile_program(node, symbols, lambda part: _operation(part, verbatim), enter_constants=True)
    constants = list(map(packed, program.constants))
    opaque = {part: _opaque(part, symbols, verbatim) for part, known, _ in program.instructions if not known}
    return lambda point: program.run([*point, *constants], lambda part: opaque[part](point))


def _opaque(node: Basic, symbols: Sequence[Symbol], verbatim: bool) -> RowFunction:
    """Cases, of which only the one that applies is evaluated, or a node into which the values are put."""
    if isinstance(node, Piecewise):
        return _by_cases([[compiled(part, symbols, verbatim) for part in pair.args] for pair in node.args])
    places = {symbol: place for place, symbol in enumerate(symbols) if symbol in symbols_of(node)}
    apply = _remembered(lambda values: _checked(node.xreplace(dict(zip(places, values, strict=True))), node))
    return lambda point: apply(*(point[place] for place in places.values()))


def _is_arithmetic(node: Basic) -> bool:
    return node.is_Add or node.is_Mul or node.is_Pow


def _by_cases(rows: list[list[RowFunction]]) -> RowFunction:
    def choose(point: Sequence[Value]) -> Value:
        for formula, condition in rows:
            if condition(point) is S.true:
                return formula(point)
        raise Undefined("no case of the Piecewise applies", S.Zero, S.Zero)

    return choose


def _operation(node: Basic, verbatim: bool) -> Operation | None:
    """The table of operations on packed values."""
    if isinstance(node, Piecewise) or hasattr(node, "bound_symbols"):
        return None
    if not (node.is_Function or node.is_Relational or _is_arithmetic(node)):
        return None
    if node.is_Add or node.is_Mul:
        return lambda *values: _gathered(node.func, values, verbatim)
    if isinstance(node, (And, Or, Not)):
        test = {And: all, Or: any, Not: lambda truths: not any(truths)}[type(node)]
        return lambda *values: S.true if test(value not in (S.false, fmpq(0)) for value in values) else S.false
    if verbatim:
        general: Operation = lambda *values: raw_node(node.func, *map(unpacked, values))  # noqa: E731
    elif node.is_Relational:
        general = _remembered(lambda values: _checked(raw_node(node.func, *values), node))
    elif isinstance(node, exp):
        general = _remembered(lambda values: exp(values[0], evaluate=not (values[0].is_Rational and values[0].q > 1)))
    else:
        general = _remembered(lambda values: _checked(node.func(*values), node))
    if not node.is_Pow:
        return general

    def power(base: Value, exponent: Value) -> Value:
        if type(base) is type(exponent) is fmpq and exponent.q == 1 and base and abs(exponent) < 10**4:
            return base ** int(exponent)
        is_plain = verbatim or (exponent == fmpq(-1) and isinstance(base, Add) and sign(base))
        return Pow(unpacked(base), unpacked(exponent), evaluate=False) if is_plain else general(base, exponent)

    return power


def _gathered(operation: type[Expr], values: Sequence[Value], verbatim: bool) -> Value:
    rationals = [value for value in values if type(value) is fmpq]
    number = sum(rationals, fmpq(0)) if operation is Add else math.prod(rationals, start=fmpq(1))
    if len(rationals) == len(values) or (operation is Mul and not number):
        return number
    others = [value for value in values if type(value) is not fmpq]
    # SymPy would leave a rational and one other part as they are, unless it can open that part up.
    is_settled = len(others) == 1 and not (others[0].is_Number or isinstance(others[0], (Add, operation)))
    if not (verbatim or is_settled):
        return packed(operation(from_fmpq(number), *others))
    return side_by_side(operation, others if number == int(operation is Mul) else [from_fmpq(number), *others])


def _remembered(work: Callable[[Sequence[Expr]], Basic]) -> Operation:
    known: dict[tuple[Expr, ...], Value] = {}

    def apply(*values: Value) -> Value:
        key = tuple(map(unpacked, values))
        if key not in known:
            known[key] = packed(work(key))
        return known[key]

    return apply


def _checked(constant: Basic, node: Basic) -> Basic:
    if has_no_value(constant):
        raise Undefined(f"{brief(node)} has no real value", S.Zero, S.Zero)
    return value_at(constant, _UNUSED, S.Zero)
