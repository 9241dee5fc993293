"""Split an expression into open intervals on which it is analytic, and evaluate it at the points between.

On each piece there is no Abs, sign, Min, Max, floor or Piecewise, and the base of each non-integer power is positive.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import Generic, NamedTuple, TypeVar

import sympy as sp
from sympy import Basic, Expr, Mul, Piecewise, Pow, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom, BooleanFunction

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.polynomials import polynomial
from marginsym.exact.arithmetic import difference, multiplied
from marginsym.exact.calculus import CACHE_SIZE, depends, has_parameters, rebuilt, substitute, symbols_of
from marginsym.exact.functions import DOMAINS, ENTIRE, ON_POSITIVES, RECORDS, WITH_CLOSED_DOMAIN
from marginsym.exact.functions.record import Treatment
from marginsym.exact.signs.rounding import integer_part
from marginsym.exact.signs.sign import (
    RELATIONS,
    ascending,
    by_value,
    compare,
    floor_of,
    inside,
    is_infinite,
    sign,
    steady_sign,
)
from marginsym.exact.solving.monotone import branches, sign_chart
from marginsym.exact.solving.roots import EndlessZeros, zeros
from marginsym.limits import MAX_PIECES, activity

PieceValue = TypeVar("PieceValue")


class Piece(NamedTuple, Generic[PieceValue]):
    low: Expr
    high: Expr
    value: PieceValue


class Undefined(InvalidInput):
    """An expression has no real value on an interval, or at a point."""

    def __init__(self, reason: str, low: Expr, high: Expr) -> None:
        super().__init__(reason, low, high)
        self.reason, self.low, self.high = reason, low, high

    def __str__(self) -> str:
        return self.reason

    def witness(self) -> Expr:
        return self.low if self.low == self.high else inside(self.low, self.high)


@activity("finding the analytic pieces of")
def pieces(expr: Basic, x: Symbol, low: Expr, high: Expr) -> list[Piece[Expr]]:
    """The pieces from left to right. Those of a condition have the values `true` and `false`."""
    return _PieceFinder(x).split(expr, low, high)


def value_at(expr: Basic, x: Symbol, point: Expr) -> Expr:
    """The value, with every choice of case proved. Raises `Undefined` if there is none."""
    # With parameters, the choices depend on their current case.
    return (_value_at if has_parameters(expr, x, point) else _remembered_value)(expr, x, point)


def _value_at(expr: Basic, x: Symbol, point: Expr) -> Expr:
    return _PieceFinder(x, point).split(expr, point, point)[0].value


# The proof that eta lies in [0, 1] and the questions after it look at the same points.
_remembered_value = lru_cache(CACHE_SIZE)(_value_at)


def where(condition: Boolean, x: Symbol, low: Expr, high: Expr) -> list[tuple[Expr, Expr]]:
    """The open intervals on which a condition holds, but for single points."""
    return [(a, b) for a, b, holds in coalesced(pieces(condition, x, low, high)) if holds]


def coalesced(parts: Sequence[Piece[PieceValue]]) -> list[Piece[PieceValue]]:
    """Neighbours with the same value as one piece."""
    found: list[Piece[PieceValue]] = []
    for part in parts:
        if found and found[-1].value == part.value and found[-1].high == part.low:
            part = Piece(found.pop().low, part.high, part.value)
        found.append(part)
    return found


def overlaid(layers: Sequence[Sequence[Piece[PieceValue]]]) -> list[Piece[tuple[PieceValue, ...]]]:
    """The common refinement of several splittings of one interval."""
    found: list[Piece[tuple[PieceValue, ...]]] = [Piece(low, high, (value,)) for low, high, value in layers[0]]
    for layer in layers[1:]:
        merged: list[Piece[tuple[PieceValue, ...]]] = []
        low, i, j = found[0].low, 0, 0
        while i < len(found) and j < len(layer):
            last = i == len(found) - 1, j == len(layer) - 1
            order = last[0] - last[1] if any(last) else compare(found[i].high, layer[j].high)
            high = found[i].high if order <= 0 else layer[j].high
            merged.append(Piece(low, high, (*found[i].value, layer[j].value)))
            low, i, j = high, i + (order <= 0), j + (order >= 0)
        found = merged
    return found


_ENTIRE = (sp.Add, Mul, *ENTIRE)


@lru_cache(CACHE_SIZE)
def is_entire(node: Basic) -> bool:
    """Whether an expression is built only of parts that are analytic on the whole line."""
    if not node.args:
        return node is not S.NaN
    if node.is_Pow:
        safe = (node.exp.is_Integer and node.exp.p > 0) or (
            node.base.is_Atom and not node.base.is_Symbol and node.base.is_positive
        )
        return bool(safe) and all(map(is_entire, node.args))
    return hasattr(node, "enclosure") or (isinstance(node, _ENTIRE) and all(map(is_entire, node.args)))


@lru_cache(CACHE_SIZE)
def _reaches(node: Piecewise, x: Symbol) -> list[Expr]:
    """For each case, a point beyond which neither it nor an earlier one applies. A long Piecewise is entered by it."""

    def reach(condition: Boolean) -> Expr:
        if isinstance(condition, (sp.And, sp.Or)):
            return (min if isinstance(condition, sp.And) else max)(map(reach, condition.args), key=by_value)
        bounded = isinstance(condition, Relational) and condition.rel_op not in ("==", "!=") and condition.lts == x
        return condition.gts if bounded and condition.gts.is_Rational else S.Infinity

    return list(accumulate((reach(case.cond) for case in node.args), partial(max, key=by_value)))


@dataclass(frozen=True)
class _PieceFinder:
    """With a point, the same rules evaluate there: every piece is then that point, and every part a constant."""

    x: Symbol
    point: Expr | None = None

    def split(self, node: Basic, low: Expr, high: Expr) -> list[Piece[Expr]]:
        """The pieces of a node: those of its arguments are overlaid, and cut again where the node itself changes."""
        if node is S.NaN:
            raise Undefined("it has no value", low, high)
        if is_entire(node):
            return [Piece(low, high, node if self.point is None else substitute(node, self.x, self.point))]
        if isinstance(node, Piecewise):
            return self._by_cases(node, low, high)
        if (record := RECORDS.get(type(node))) and record.treatment is Treatment.ABBREVIATION and record.definition:
            return self.split(record.definition(*node.args), low, high)
        if hasattr(node, "bound_symbols"):
            raise _unknown(node)
        layers = [self.split(argument, low, high) for argument in node.args]
        found = [piece for a, b, arguments in overlaid(layers) for piece in self._apply(node, arguments, a, b)]
        if len(found) > MAX_PIECES:
            raise Unsupported(f"{brief(node)} has more pieces than the limit of {MAX_PIECES}")
        return found

    def _by_cases(self, node: Piecewise, low: Expr, high: Expr) -> list[Piece[Expr]]:
        """Each case on what the earlier ones leave. A formula is looked at only where it applies."""
        # Each entry is a finished piece, or an interval and the first case that may still apply on it.
        first = bisect_left(_reaches(node, self.x), by_value(low), key=by_value) if not symbols_of(low) else 0
        found, pending = [], [(low, high, first, False)]
        while pending:
            a, b, index, applies = pending.pop()
            if index == len(node.args):
                raise Undefined("no case of the Piecewise applies", a, b)
            formula, condition = node.args[index].args
            if applies:
                found += self.split(formula, a, b)
            else:
                parts = reversed(self.split(condition, a, b))
                pending += [(c, d, index + (not holds), bool(holds)) for c, d, holds in parts]
        return found

    def _apply(self, node: Basic, arguments: tuple[Expr, ...], low: Expr, high: Expr) -> Iterator[Piece[Expr]]:
        """The pieces of one operation, on an interval where its arguments are analytic."""

        def by_sign(test: Expr, choose: Callable[[int], Expr | None]) -> Iterator[Piece[Expr]]:
            for a, b, way in sign_chart(test, self.x, low, high):
                if (value := choose(way)) is None:
                    raise Undefined(f"{brief(node)} has no {'real ' if way else ''}value", a, b)
                yield Piece(a, b, value)

        u = arguments[0] if arguments else S.Zero
        if isinstance(node, Relational):
            return by_sign(_difference(*arguments), lambda way: S.true if way in RELATIONS[node.rel_op] else S.false)
        if (record := RECORDS.get(type(node))) and (formula := record.by_sign):
            return by_sign(u, lambda way: formula(way, *arguments))
        if isinstance(node, (sp.Min, sp.Max)):
            return self._extreme(arguments, 1 if isinstance(node, sp.Max) else -1, low, high)
        if isinstance(node, (sp.floor, sp.ceiling)):
            way = 1 if isinstance(node, sp.floor) else -1
            return (Piece(a, b, way * whole) for a, b, whole in self._integer_parts(way * u, low, high))
        if node.is_Pow and not (arguments[1].is_Integer and arguments[1].p >= 0):
            return self._power(node, u, arguments[1], low, high)
        if type(node) in DOMAINS:
            tests, signs = DOMAINS[type(node)]
            return by_sign(
                Mul(*tests(*arguments)), lambda way: _applied(node, arguments, way) if way in signs else None
            )
        if isinstance(node, ON_POSITIVES) and all(
            way > 0 for _, _, way in sign_chart(arguments[-1], self.x, low, high)
        ):
            return by_sign(arguments[-1], lambda _: node.func(*arguments))
        if node.is_Pow or isinstance(node, (*_ENTIRE, BooleanFunction, BooleanAtom)):
            return iter([Piece(low, high, _with_arguments(node, arguments))])
        return iter([Piece(low, high, self._constant(node, arguments, low, high))])

    def _constant(self, node: Basic, arguments: tuple[Expr, ...], low: Expr, high: Expr) -> Expr:
        """Any other function may have constant arguments, away from its poles."""
        if not node.is_Function or any(depends(argument, self.x) for argument in arguments):
            raise _unknown(node)
        value = _with_arguments(node, arguments)
        if is_infinite(value) or value is S.ComplexInfinity:
            raise Undefined(f"{brief(node)} has a pole", low, high)
        return value

    def _extreme(self, choices: Sequence[Expr], way: int, low: Expr, high: Expr) -> Iterator[Piece[Expr]]:
        """The largest of the choices for the `way` 1, and the least for -1."""
        best = [Piece(low, high, choices[0])]
        for rival in choices[1:]:
            best = coalesced(
                [
                    Piece(c, d, rival if order == way else leader)
                    for a, b, leader in best
                    for c, d, order in sign_chart(_difference(rival, leader), self.x, a, b)
                ]
            )
        return iter(best)

    def _integer_parts(self, f: Expr, low: Expr, high: Expr) -> Iterator[Piece[Expr]]:
        """The pieces of floor(f): on each monotone branch, `f` is cut where it passes an integer."""
        if not depends(f, self.x):
            yield Piece(low, high, integer_part(f))
            return
        for branch in branches(f, self.x, low, high):
            if is_infinite(branch.start) or is_infinite(branch.stop):
                raise EndlessZeros(f - sp.floor(f))
            first, last = sorted((floor_of(branch.start), floor_of(branch.stop)))
            if last - first > MAX_PIECES:
                raise Unsupported(f"floor({brief(f)}) has more pieces than the limit of {MAX_PIECES}")
            wholes = range(first + 1, last + 1)
            cuts = ascending(cut for whole in wholes for cut in zeros(f - whole, self.x, branch.low, branch.high))
            for a, b in pairwise([branch.low, *cuts, branch.high]):
                yield Piece(a, b, floor_of(substitute(f, self.x, inside(a, b))))

    def _power(self, node: Pow, base: Expr, power: Expr, low: Expr, high: Expr) -> Iterator[Piece[Expr]]:
        """A power by the sign of its base, which is positive in each piece unless the exponent is whole."""
        for a, b, way in sign_chart(base, self.x, low, high):
            if way == 0:
                if depends(power, self.x) or sign(power) < 0:
                    raise Undefined(f"{brief(node)} divides by zero", a, b)
                yield Piece(a, b, S.Zero if sign(power) else S.One)
            elif power.is_Integer:
                yield Piece(a, b, _with_arguments(node, (base, power)))
            else:
                orientation = 1 if way > 0 else _power_of_minus_one(node, power, self.x, a, b)
                yield Piece(
                    a, b, multiplied(S(orientation), self._positive_power(node, multiplied(S(way), base), power, a, b))
                )

    def _positive_power(self, node: Pow, base: Expr, power: Expr, low: Expr, high: Expr) -> Expr:
        """The power, with each repeated factor of the base taken out: sqrt(x**2) is x or -x."""
        line = polynomial(base, self.x)
        constant, parts = factors(base) if depends(base, self.x) and (line is None or line.degree() > 1) else (base, ())
        if all(abs(count) == 1 for _, count in parts):
            return _with_arguments(node, (base, power))
        outside, rest = [], constant
        for factor, count in parts:
            if abs(count) == 1:
                rest *= factor**count
            else:
                way = steady_sign(substitute(factor, self.x, inside(low, high)))
                outside.append((way * factor) ** (count * power))
                rest *= way ** abs(count)
        return Mul(*outside, rest**power)


def _with_arguments(node: Basic, arguments: tuple[Expr, ...]) -> Expr:
    return node if arguments == node.args else rebuilt(node, arguments)


def _applied(node: Basic, arguments: tuple[Expr, ...], way: int) -> Expr:
    """At the edge of its domain, an argument is 1 or -1 in disguise, which SymPy would take very long to see."""
    if way == 0 and isinstance(node, WITH_CLOSED_DOMAIN) and not symbols_of(arguments[0]):
        return node.func(sign(arguments[0]))
    return _with_arguments(node, arguments)


def _unknown(node: Basic) -> Unsupported:
    return Unsupported(f"cannot work with {brief(node)}; write it with elementary functions, erf and Piecewise")


def _difference(left: Expr, right: Expr) -> Expr:
    return S(compare(left, right)) if is_infinite(left) or is_infinite(right) else difference(left, right)


def _power_of_minus_one(node: Pow, power: Expr, x: Symbol, low: Expr, high: Expr) -> int:
    """An odd root is the real one."""
    if power.is_Rational and power.q % 2:
        return -1 if power.p % 2 else 1
    if power.is_integer and not depends(power, x):
        return sign(S.NegativeOne**power)
    raise Undefined(f"{brief(node)} has no real value", low, high)
