"""Integrals and sums without a closed form, as exact objects with proved digits."""

from __future__ import annotations

from itertools import combinations, count, filterfalse
from typing import Any

from flint import arb, ctx
from sympy import Add, Basic, Expr, Integral, Mul, S, Sum, Symbol, Tuple

from marginsym.exact.balls.enclose import UNKNOWN
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.calculus import bound, depends, derivative, separate, shown_as, size, substitute, symbols_of
from marginsym.exact.integrals.enclosures.evaluator import At
from marginsym.exact.integrals.enclosures.partial_sums import enclose_sum, tail_between
from marginsym.exact.integrals.enclosures.quadrature import enclose_integral
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, known_sign

# How many terms on each side are kept of a series under an integral, in the first attempts.
_REACHES = (2, 4, 8, 16)


def _without_namesake(function: Expr, x: Symbol) -> Expr:
    """With another name for the variable of an inner root or integral that would capture `x`."""
    if x == bound(x) or not function.has(bound(x)):
        return function
    names = (bound(Symbol(f"{x.name}{index}")) for index in count(1))
    return function.xreplace({bound(x): next(name for name in names if not function.has(name))})


class _Unevaluated(Enclosed):
    """One variable between two limits. SymPy's constructors would merge nested ones, and its `doit` may be wrong."""

    args: tuple[Any, ...]

    def __new__(cls: Any, function: Expr, limits: tuple[Symbol, Expr, Expr]) -> Any:
        x, low, high = limits
        if function == 0 or (low == high and issubclass(cls, Integral)):
            return S.Zero
        node = Expr.__new__(cls, substitute(_without_namesake(S(function), x), x, bound(x)), Tuple(bound(x), low, high))
        node.is_commutative = True
        return node

    variable = property(lambda self: self.args[1][0])
    low = property(lambda self: self.args[1][1])
    high = property(lambda self: self.args[1][2])
    is_number = property(lambda self: not symbols_of(self))

    @property
    def free_symbols(self) -> set[Basic]:
        return set((symbols_of(self.args[0]) - {self.variable}) | symbols_of(self.low) | symbols_of(self.high))

    def doit(self, **hints: Any) -> Any:
        return self

    def _eval_simplify(self, **hints: Any) -> Any:
        return self

    _eval_expand_basic = _eval_factor = _eval_simplify

    def _eval_is_zero(self) -> None:
        return None

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        """With the limits held. Those of a sum are constant, apart from their jumps."""
        return S.Zero if symbol == self.variable else type(self)(derivative(self.args[0], symbol), self.args[1])

    def _sympystr(self, printer: Any) -> str:
        plain = shown_as(self.variable, self.args[0])
        function = printer._print(substitute(self.args[0], self.variable, plain))
        name = "Integral" if isinstance(self, Integral) else "Sum"
        return f"{name}({function}, {printer._print(Tuple(plain, self.low, self.high))})"


class DefiniteIntegral(_Unevaluated, Integral):
    """`DefiniteIntegral(f, (x, low, high))`, for an `f` that is analytic between the limits.

    >>> from sympy import N, Symbol
    >>> x = Symbol("x")
    >>> N(DefiniteIntegral(x**x, (x, 0, 1)), 30)
    0.783430510712134407059264386527
    """

    def enclosure(self, at: At) -> arb:
        series = next((part for part in Mul.make_args(self.function) if isinstance(part, ExactSum)), None)
        if series is not None and depends(series, self.variable):
            return self._with_a_series(series, at)
        return enclose_integral(self.function, self.variable, self.low, self.high, at)

    def _with_a_series(self, series: ExactSum, at: At) -> arb:
        """The integral of the middle terms, and of what stands for the others between the limits."""
        x, j, rest = self.variable, series.variable, self.function / series
        ways = [way for way, end in ((-1, series.low), (1, series.high)) if is_infinite(end)]
        if not (ways and (centre := Add(*filterfalse(is_infinite, (series.low, series.high)))).is_Integer):
            return UNKNOWN
        for reach in (*_REACHES, ctx.prec):
            terms = (substitute(series.function, j, centre + way * j) for way in ways)
            tails = [tail_between(term, j, reach + 1, x, self.low, self.high, at) for term in terms]
            if (error := sum((bound for _, bound in tails), arb(0))) < arb(2) ** -ctx.prec:
                break
        middle = range(max(series.low, centre - reach), min(series.high, centre + reach) + 1)
        kept = Add(*(substitute(series.function, j, S(index)) for index in middle), *(tail for tail, _ in tails))
        # This is above the integral of |rest|, which may be singular at an end.
        weight = enclose_integral(1 + rest**2, x, self.low, self.high, at)
        return enclose_integral(rest * kept, x, self.low, self.high, at) + arb(0, (weight * error).abs_upper())

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        total = super()._eval_derivative(symbol)
        for end, side in ((self.low, -1), (self.high, 1)):
            if depends(end, symbol):
                total += side * substitute(self.function, self.variable, end) * derivative(end, symbol)
        return total


class ExactSum(_Unevaluated, Sum):
    """`ExactSum(f, (j, low, high))`, over integers. No tail is left out without a proved bound.

    >>> from sympy import N, Symbol, oo
    >>> j = Symbol("j")
    >>> N(ExactSum(j**-j, (j, 1, oo)), 30)
    1.29128599706266354040728259060
    """

    def enclosure(self, at: At) -> arb:
        return enclose_sum(self.function, self.variable, self.low, self.high, at)


def unevaluated_integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """With its constant factor in front."""
    constant, f = separate(f, x, Mul)
    return constant * DefiniteIntegral(f, (x, low, high))


def with_mirror_images_joined(total: Expr) -> Expr:
    """A sum in which each pair of integrals that are mirror images is written as twice one of them."""
    for first, second in combinations([t for t in Add.make_args(total) if t.has(DefiniteIntegral)], 2):
        (a, one), (b, other) = (term.as_independent(DefiniteIntegral, as_Add=False) for term in (first, second))
        if not (
            isinstance(one, DefiniteIntegral) and isinstance(other, DefiniteIntegral) and one.variable == other.variable
        ):
            continue
        ends = [(one.low, other.high), (one.high, other.low)]
        centres = [p + q for p, q in ends if not (is_infinite(p) or is_infinite(q))]
        if not centres or any(p != -q if is_infinite(p) or is_infinite(q) else p + q != centres[0] for p, q in ends):
            continue
        x = one.variable
        mirrored = a * substitute(one.function, x, centres[0] - x)
        if vanishes(mirrored - b * other.function):
            kept, image = (other, one) if known_sign(other.low - one.low) == 1 else (one, other)
            scale, twin = (b, a) if kept is other else (a, b)
            forms = scale * kept.function, twin * substitute(image.function, x, centres[0] - x)
            doubled = unevaluated_integral(2 * min(forms, key=size), x, kept.low, kept.high)
            return with_mirror_images_joined(total - first - second + doubled)
    return total
