"""Exact values without a closed form: an isolated root, and a monotone branch of an equation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import mpmath
from flint import arb, ctx
from sympy import Basic, Expr, Float, Integral, S, Sum, Symbol, default_sort_key

from marginsym.exact.algebra.polynomials import polynomial, to_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, ball_sign, enclose
from marginsym.exact.balls.newton import crossing
from marginsym.exact.calculus import bound, derivative, shown_as, substitute, symbols_of

_GUARD_BITS = 24
_LOST_BITS = 6
_MOST_EXTRA_BITS = 2**15
_lambdified: list[Expr] = []


class Enclosed:
    """For a SymPy node with a method `enclosure(at)`: makes `N` and `lambdify` work on it, with proved digits."""

    def _eval_evalf(self: Any, prec: int) -> Float | None:
        if symbols_of(self):
            return None
        value = approximate(self, {}, prec)
        return None if mpmath.isnan(value) else Float(value, precision=prec)

    def _pythoncode(self: Any, printer: Any, function: str = "as_float") -> str:
        # Generated code is text, so it finds this node by number.
        _lambdified.append(self)
        values = "".join(f", {printer._print(symbol)}" for symbol in sorted(symbols_of(self), key=default_sort_key))
        return f"{printer._module_format(f'{__name__}.{function}')}({len(_lambdified) - 1}{values})"

    def _numpycode(self, printer: Any) -> str:
        return self._pythoncode(printer, "as_array")

    def _mpmathcode(self, printer: Any) -> str:
        return self._pythoncode(printer, "as_mpf")

    _lambdacode = _pythoncode


def approximate(expr: Expr, at: Mapping[Symbol, Any], bits: int) -> mpmath.mpf:
    """The value with `bits` right bits, or nan. A value that stays inside ever smaller balls around 0 is given as 0."""
    extra, radius = _GUARD_BITS, UNKNOWN
    while True:
        with ctx.workprec(bits + extra):
            ball = enclose(expr, {symbol: arb(value) for symbol, value in at.items()})
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            return mpmath.mp.make_mpf(ball.mid()._mpf_)
        if ball.is_exact():
            return mpmath.inf if ball > 0 else mpmath.ninf if ball < 0 else mpmath.nan
        # More bits cannot help a quadrature that has stopped improving, or a value that is not there.
        stalled = not ball.is_finite() or (
            expr.has(Integral, Sum) and radius.is_finite() and not 2 * ball.rad() < radius
        )
        stuck = stalled and extra >= 16 * _GUARD_BITS
        if stuck or extra >= _MOST_EXTRA_BITS:
            vanishing = ball.contains(0) and ball.abs_upper() < arb(2) ** (-extra // 16)
            return mpmath.mpf(0) if vanishing else mpmath.nan
        extra, radius = 2 * extra + bits // 2, ball.rad()


def as_mpf(number: int, *values: Any) -> mpmath.mpf:
    node = _lambdified[number]
    at = dict(zip(sorted(symbols_of(node), key=default_sort_key), map(mpmath.mpf, values), strict=True))
    return +approximate(node, at, mpmath.mp.prec)


def as_float(number: int, *values: float) -> float:
    return float(as_mpf(number, *map(float, values)))


def as_array(number: int, *values: Any) -> Any:
    import numpy

    return numpy.vectorize(as_float, otypes=[float])(number, *values)[()]


class _Solution(Enclosed, Expr):
    """The one value of `variable` between `low` and `high` at which `function` takes the value `level`."""

    is_commutative = True
    is_extended_real = True
    level: Expr

    def __new__(cls, function: Expr, variable: Symbol, *rest: Expr) -> Expr:
        return Expr.__new__(cls, substitute(function, variable, bound(variable)), bound(variable), *rest)

    function = property(lambda self: self.args[0])
    variable = property(lambda self: self.args[1])
    low = property(lambda self: self.args[2])
    high = property(lambda self: self.args[3])
    bound_symbols = property(lambda self: [self.variable])
    is_number = property(lambda self: not symbols_of(self))

    @property
    def free_symbols(self) -> set[Basic]:
        return set((symbols_of(self.function) - {self.variable}).union(*map(symbols_of, self.args[2:])))

    def residual(self, point: Expr) -> Expr:
        """What vanishes when `point` solves the equation."""
        return substitute(self.function, self.variable, point) - self.level

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        drift = derivative(self.level - self.function, symbol)
        return substitute(drift / derivative(self.function, self.variable), self.variable, self)

    def _sympystr(self, printer: Any) -> str:
        plain = shown_as(self.variable, self.function)
        shown = (substitute(self.function, self.variable, plain), plain, *self.args[2:5])
        return f"{type(self).__name__}({', '.join(map(printer._print, shown))})"


class Root(_Solution):
    """`Root(function, x, low, high)`: the only zero between two rationals, at which the function has opposite signs.

    >>> from sympy import N, S, Symbol, cos
    >>> x = Symbol("x")
    >>> N(Root(cos(x) - x, x, S(0), S(1)), 30)
    0.739085133215160641655312087674
    """

    is_real = True
    level = S.Zero

    # The tightest ball that is known to hold the root, from which the next search starts.
    ball: arb | None = None

    def within(self, low: Expr, high: Expr) -> Root:
        """The same root in another bracket."""
        twin = Root(self.function, self.variable, low, high)
        twin.ball = self.ball
        return twin

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        if self.ball is not None and self.ball.rel_accuracy_bits() >= ctx.prec - _LOST_BITS:
            return +self.ball
        ends = (enclose(self.low), enclose(self.high)) if self.ball is None else (self.ball.lower(), self.ball.upper())
        poly = polynomial(self.function, self.variable)
        first = (
            enclose(self.function, {**at, self.variable: enclose(self.low)})
            if poly is None
            else poly(to_fmpq(self.low))
        )
        if not ball_sign(first):
            return ends[0].union(ends[1])
        found = crossing(self.function, self.variable, arb(0), ends, first < 0, at)
        if not symbols_of(self):
            self.ball = found
        return found


class Inverse(_Solution):
    """`Inverse(function, x, low, high, level, start, stop)`: where a strictly monotone function takes a level.

    The function tends to `start` at `low` and to `stop` at `high`. A level beyond those gives the nearer end.

    >>> from sympy import N, S, oo, sin, symbols
    >>> x, t = symbols("x t")
    >>> N(Inverse(x + sin(x)/2, x, S(0), oo, t, S(0), oo).subs(t, 1), 20)
    0.68403665667782943943
    """

    level = property(lambda self: self.args[4])
    start = property(lambda self: self.args[5])
    stop = property(lambda self: self.args[6])

    def __new__(cls, function: Expr, x: Symbol, low: Expr, high: Expr, level: Expr, start: Expr, stop: Expr) -> Expr:
        if level in (start, stop):
            return low if level == start else high
        return super().__new__(cls, function, x, low, high, level, start, stop)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        low, high, level, start, stop = (enclose(argument, at) for argument in self.args[2:])
        if not level.is_finite() or not (start < stop or start > stop):
            return low.union(high) if level.is_finite() else UNKNOWN
        rising = start < stop

        def solve(value: arb) -> arb:
            if value <= start if rising else value >= start:
                return low
            if value >= stop if rising else value <= stop:
                return high
            return crossing(self.function, self.variable, value, (low, high), rising, at)

        if level.rel_accuracy_bits() > ctx.prec // 2:
            return solve(level)
        return solve(level.lower()).union(solve(level.upper()))
