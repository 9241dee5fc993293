"""Exact values without a closed form: an isolated root, and a monotone branch of an equation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from flint import arb, ctx
from sympy import Basic, Expr, S, Symbol

from marginsym.exact.algebra.polynomials import polynomial, to_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, ball_sign, enclose, taylor
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.calculus import bound, derivative, shown_as, substitute, symbols_of

# The search for a root ends a few bits short of the working precision, so a ball that good is used again.
_LOST_BITS = 6


class _ImplicitValue(Enclosed, Expr):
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


class Root(_ImplicitValue):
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
        """A ball at the working precision, or the whole bracket if the sign at its left end is not proved."""
        if self.ball is not None and self.ball.rel_accuracy_bits() >= ctx.prec - _LOST_BITS:
            return +self.ball
        ends = (enclose(self.low), enclose(self.high)) if self.ball is None else (self.ball.lower(), self.ball.upper())
        poly = polynomial(self.function, self.variable)
        first = (
            enclose(self.function, {**at, self.variable: enclose(self.low)})
            if poly is None
            else arb(poly(to_fmpq(self.low)))
        )
        if not ball_sign(first):
            return ends[0].union(ends[1])
        found = crossing(self.function, self.variable, arb(0), ends, first < 0, at)
        if not symbols_of(self):
            self.ball = found
        return found


class Inverse(_ImplicitValue):
    """`Inverse(function, x, low, high, level, start, stop)`: where a strictly monotone function takes a level.

    The function tends to `start` at `low` and to `stop` at `high`. A level beyond those gives the nearer end.

    >>> from sympy import N, S, oo, sin, symbols
    >>> x, t = symbols("x t")
    >>> N(Inverse(x + sin(x)/2, x, S(0), oo, t, S(0), oo).subs(t, 1), 20)
    0.68403665667782943943
    """

    LEVEL_POSITION = 4
    level = property(lambda self: self.args[self.LEVEL_POSITION])
    start = property(lambda self: self.args[5])
    stop = property(lambda self: self.args[6])

    def __new__(cls, function: Expr, x: Symbol, low: Expr, high: Expr, level: Expr, start: Expr, stop: Expr) -> Expr:
        if level in (start, stop):
            return low if level == start else high
        return super().__new__(cls, function, x, low, high, level, start, stop)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        """The function is monotone, so a wide level needs solving only at its two ends."""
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


def crossing(
    function: Expr, x: Symbol, level: arb, ends: tuple[arb, arb], rising: bool, at: Mapping[Symbol, arb]
) -> arb:
    """A ball around the one point between the ends where `function` passes `level`. They may be infinite or singular.

    Newton's method, safeguarded by bisection. Only proved signs move the bracket, so a bad step costs only time.
    """
    low, high = (
        end if not end.is_finite() else edge(end) for end, edge in zip(ends, (arb.lower, arb.upper), strict=True)
    )

    def side(point: arb, value: arb | None = None) -> int | None:
        """-1 left of the crossing, 1 right of it, and None where neither is proved."""
        if not (ends[0] < point and point < ends[1]):
            return None
        excess = enclose(function, {**at, x: point}) - level if value is None else value
        return ball_sign(excess if rising else -excess) or None

    # Steps towards a crossing at 0 would never become small beside the point itself, so 0 is tried first.
    point, run, stride = arb(0) if low < 0 < high else point_between(low, high, 0), 0, arb.pos_inf()
    for _ in range(4 * ctx.prec):
        value, slope = taylor(function, x, point, 2, at)
        where = side(point, value - level)
        if where is None:
            break
        low, high = (low, point) if where > 0 else (point, high)
        run = run + where if run * where > 0 else where
        correction = ((value - level).mid() / slope.mid()).mid()
        guess = (point - correction).mid()
        if guess == point:
            break
        if low < guess and guess < high and 3 * abs(correction) < stride:
            point, run = guess, 0
        else:
            point = point_between(low, high, run)
        stride = abs(correction) if correction.is_finite() else stride
    low, high = _tightened(point, low, -1, side), _tightened(point, high, 1, side)
    return low.union(high) if low.is_finite() and high.is_finite() else UNKNOWN


def point_between(low: arb, high: arb, run: int) -> arb:
    """The next point to try. After a run of moves in one direction, it leaps further that way."""
    leap = arb(2) ** (1 + run * run // 8)
    if low.is_finite() and high.is_finite():
        return (low + (high - low) / leap if run > 0 else high - (high - low) / leap).mid()
    if low.is_finite() or high.is_finite():
        start, direction = (low, 1) if low.is_finite() else (high, -1)
        return (start + direction * (abs(start) + 1) * (leap - 1)).mid()
    return arb(0)


def _tightened(point: arb, edge: arb, direction: int, side: Callable[[arb], int | None]) -> arb:
    """A proved edge of the bracket as close to `point` as can be found, or else the old one."""
    reach = (abs(point) if point != 0 else arb(1)) * arb(2) ** (2 - ctx.prec)
    for attempt in range(ctx.prec):
        candidate = (point + direction * reach).mid()
        if not (candidate < edge if direction > 0 else candidate > edge):
            break
        if side(candidate) == direction:
            return candidate
        reach *= 2 ** (2 + attempt)
    return edge
