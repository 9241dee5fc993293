"""What makes a SymPy node of ours work in the caller's hands: `N` with proved digits, `lambdify`, `cse` and `str`."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

import mpmath
from flint import arb, ctx
from mpmath.libmp import from_man_exp
from sympy import Expr, Float, Integral, S, Sum, Symbol, latex, preorder_traversal, sstr

from marginsym.errors import InternalError, Unsupported, brief
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.lambdified import ON_ARRAYS, ON_FLOATS, ON_MPMATH, call, unpacked
from marginsym.exact.calculus import symbols_of
from marginsym.limits import DEFAULT_SECONDS, guarded, in_a_question
from marginsym.sympy_internals import ordering_terms

# The extra precision of a first attempt, which covers the rounding in all but formulas that cancel.
_GUARD_BITS = 24
# A value that is exactly 0 never gets right bits, so the search must end: after some 10,000 digits have cancelled.
_MAX_EXTRA_BITS = 2**15
# SymPy takes a refusal for a missing method, and asks again at once by another route. That must not take as long again.
_SECONDS_A_REFUSAL_STANDS = 0.2


class Enclosed:
    """Mixed into a SymPy node that has a method `enclosure(at)`."""

    # So that `cse` does not enter it, and lift out a part that holds its bound variable.
    is_Atom = True
    # Whether its digits may take as long as those of an integral.
    is_slow = False
    _last_refusal: tuple[Unsupported, float] | None = None

    def _eval_evalf(self: Any, prec: int) -> Float | None:
        if symbols_of(self) or (ordering_terms.get() and any(map(_is_slow, preorder_traversal(self)))):
            return None
        if in_a_question():
            value = approximate(self, {}, prec)
            return None if mpmath.isnan(value) else Float(value, precision=prec)
        if self._last_refusal is not None and time.monotonic() < self._last_refusal[1]:
            raise self._last_refusal[0]
        try:
            if mpmath.isnan(value := approximate(self, {}, prec)):
                raise Unsupported(f"cannot prove any digits of {brief(self)}")
        except InternalError:
            raise
        except Unsupported as refusal:
            self._last_refusal = refusal, time.monotonic() + _SECONDS_A_REFUSAL_STANDS
            raise
        return Float(value, precision=prec)

    def __getstate__(self) -> None:
        """A pickle holds the arguments alone, and nothing that was worked out."""

    def _pythoncode(self, printer: Any) -> str:
        return call(ON_FLOATS, self, printer)

    def _numpycode(self, printer: Any) -> str:
        return call(ON_ARRAYS, self, printer)

    def _mpmathcode(self, printer: Any) -> str:
        return call(ON_MPMATH, self, printer)

    _lambdacode = _pythoncode


def _is_slow(node: object) -> bool:
    return isinstance(node, Integral | Sum) or (isinstance(node, Enclosed) and node.is_slow)


class ByBalls(Enclosed, Expr):
    """`ByBalls(value)`: the same value with digits from balls, where those of mpmath or SciPy would be unfit."""

    is_commutative = is_real = True

    def doit(self, **hints: Any) -> Expr:
        return self.args[0]

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        return enclose(self.args[0], at)

    def _eval_subs(self, old: Expr, new: Expr) -> Expr | None:
        return self if old.is_Symbol and old not in symbols_of(self) else None

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return self.args[0].diff(symbol)

    def _sympystr(self, printer: Any) -> str:
        """To put the terms of a long sum in order, SymPy would work out each of them."""
        value = self.args[0]
        return f"({sstr(value, order='none')})" if value.is_Add or value.is_Mul else printer._print(value)

    def _latex(self, printer: Any) -> str:
        value = self.args[0]
        return rf"\left({latex(value, order='none')}\right)" if value.is_Add or value.is_Mul else printer._print(value)

    def _pretty(self, printer: Any) -> Any:
        value = self.args[0]
        return printer._print_seq([value], "(", ")") if value.is_Add or value.is_Mul else printer._print(value)


def approximate(expr: Expr, at: Mapping[Symbol, Any], bits: int, negligible: float = 0) -> mpmath.mpf:
    """The value with `bits` right bits, or nan. It is 0 if the balls around 0 get ever smaller, or `negligible`."""
    return guarded(lambda: _approximate(expr, at, bits, negligible), DEFAULT_SECONDS)


def _approximate(expr: Expr, at: Mapping[Symbol, Any], bits: int, negligible: float) -> mpmath.mpf:
    """Ziv's strategy: raise the precision until the ball is narrow enough."""
    extra, radius = _GUARD_BITS, UNKNOWN
    while True:
        with ctx.workprec(bits + extra):
            ball = enclose(expr, {symbol: arb(value) for symbol, value in at.items()})
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            return mpmath.mp.make_mpf(from_man_exp(*map(int, ball.mid().man_exp())))
        if ball.contains(0) and ball.abs_upper() <= negligible:
            return mpmath.mpf(0)
        if ball.is_exact():
            return mpmath.inf if ball > 0 else mpmath.ninf if ball < 0 else mpmath.nan
        # More bits cannot help a quadrature that has stopped improving, or a value that is not there.
        stalled = not ball.is_finite() or (
            expr.has(Integral, Sum) and radius.is_finite() and not 2 * ball.rad() < radius
        )
        stuck = stalled and extra >= 16 * _GUARD_BITS
        if stuck or extra >= _MAX_EXTRA_BITS:
            vanishing = ball.contains(0) and ball.abs_upper() < arb(2) ** (-extra // 16)
            return mpmath.mpf(0) if vanishing else mpmath.nan
        extra, radius = 2 * extra + bits // 2, ball.rad()


def as_mpf(packed: bytes, *values: Any) -> mpmath.mpf:
    return +_at_numbers(*unpacked(packed, [*map(mpmath.mpf, values)]), mpmath.mp.prec)


def as_float(packed: bytes, *values: float) -> float:
    return float(_at_numbers(*unpacked(packed, [*map(float, values)]), 53))


def _at_numbers(node: Expr, at: Mapping[Symbol, Any], bits: int) -> mpmath.mpf:
    """Balls cannot see that the terms of a series cancel, as they may at t = 0, but SymPy can."""
    zeros = {symbol: S.Zero for symbol, value in at.items() if value == 0}
    return approximate(guarded(lambda: node.xreplace(zeros)) if zeros and node.has(Sum) else node, at, bits)
