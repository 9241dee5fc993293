"""The distribution function and the density of a quadratic form of normal variables, as exact objects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

from flint import arb, ctx
from sympy import Add, Basic, Expr, Mul, S, Symbol, Tuple, atan, exp, oo

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import bound, derivative, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, analytic_ranges, squares
from marginsym.exact.integrals.quadratic_forms.inversion import UpperTail
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, is_infinite

# About 300 digits. Signs ask for far more bits of a constant that may be 0, which would outlast the time limit.
_MAX_BITS = 1024
# For the rounding in a sum of some hundreds of terms. Precisions are multiples of it, so that nodes are used again.
_GUARD_BITS = 16
# Each law keeps some hundreds of nodes, and a question has one law for each class.
_KEPT_LAWS = 32


class QuadraticLaw(Enclosed, Expr):
    """A derivative in `level` of P(polynomial ≤ level), for normal variables. The `order` 0 is that probability."""

    args: tuple[Any, ...]
    is_commutative = is_extended_real = is_slow = True
    order: int

    def __new__(cls, polynomial: Expr, variables: Sequence[Symbol], mean: Any, covariance: Any, *rest: Any) -> Expr:
        if is_infinite(level := S(rest[0])):
            return S(int(level is oo and cls is QuadraticCDF))
        names = {x: bound(x) for x in variables}
        law = Tuple(*names.values()), Tuple(*mean), Tuple(*(Tuple(*row) for row in covariance))
        return Expr.__new__(cls, polynomial.xreplace(names), *law, *map(S, rest))

    LEVEL_POSITION = 4
    level = property(lambda self: self.args[self.LEVEL_POSITION])
    bound_symbols = property(lambda self: list(self.args[1]))
    is_number = property(lambda self: not symbols_of(self))

    @property
    def form(self) -> NormalQuadratic:
        polynomial, variables, mean, covariance = self.args[:4]
        return NormalQuadratic(polynomial, variables.args, mean.args, tuple(row.args for row in covariance))

    @property
    def free_symbols(self) -> set[Basic]:
        return set(frozenset().union(*map(symbols_of, self.args))) - set(self.args[1])

    def is_analytic_at(self, level: Expr) -> bool:
        return not any(compare(level, end) == 0 for ends in [(-oo, oo), *analytic_ranges(self.form)] for end in ends)

    def doit(self, **hints: Any) -> Expr:
        return self

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        if symbol in self.form.parameters:
            raise Unsupported(f"cannot differentiate the law of {brief(self.args[0])} in {symbol}")
        return QuadraticPDF(*self.args[:5], self.order) * derivative(self.level, symbol)

    def _sympystr(self, printer: Any) -> str:
        rest = ", ".join(map(printer._print, self.args[self.LEVEL_POSITION :]))
        return f"{type(self).__name__}({_as_text(self.form)}, {rest})"

    def tails(self, at: Mapping[Symbol, arb]) -> tuple[arb, UpperTail, UpperTail] | None:
        """The vertex and the two tails, at exact values of the parameters. They work with the `working_bits`."""
        parameters = self.form.parameters
        if ctx.prec > _MAX_BITS or not all(at[symbol].is_exact() and at[symbol].is_finite() for symbol in parameters):
            return None
        form = self.xreplace({symbol: from_fmpq(exactly(at[symbol])) for symbol in parameters}).form
        with ctx.workprec(working_bits(ctx.prec)):
            return _tails(form, ctx.prec)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        tails = self.tails(at)
        with ctx.workprec(working_bits(ctx.prec)):
            level = enclose(self.level, at)
            if tails is None or level.is_nan():
                return UNKNOWN
            if self.order or level.rad() < arb(2) ** (-ctx.prec // 2):
                return _value(*tails, level, self.order)
            return _value(*tails, level.lower(), 0).union(_value(*tails, level.upper(), 0))


class QuadraticCDF(QuadraticLaw):
    """`QuadraticCDF(polynomial, variables, mean, covariance, level)`: P(polynomial ≤ level), for normal variables.

    >>> from sympy import N, symbols
    >>> x, y = symbols("x y")
    >>> N(QuadraticCDF(x**2 + y**2, (x, y), (0, 0), ((1, 0), (0, 1)), 2), 20)  # 1 - 1/e
    0.63212055882855767840
    """

    order = 0


class QuadraticPDF(QuadraticLaw):
    """The arguments of a `QuadraticCDF`, and a whole k ≥ 0: the k-th derivative of the density at the level."""

    order = property(lambda self: int(self.args[5]) + 1)


def working_bits(precision: int) -> int:
    return (precision // _GUARD_BITS + 2) * _GUARD_BITS


@lru_cache(_KEPT_LAWS)
def _as_text(form: NormalQuadratic) -> str:
    """An answer may hold one law many times."""
    plain = {x: Symbol(x.name) for x in form.variables}
    return ", ".join(str(part.xreplace(plain)) for part in Tuple(*form))


@lru_cache(_KEPT_LAWS)
def _tails(form: NormalQuadratic, precision: int) -> tuple[arb, UpperTail, UpperTail] | None:
    """The value at the vertex of the squares, and the tails of the form and of its negative."""
    parts = squares(form)
    flat = [part for part in parts if vanishes(part.weight)]
    # The residues of a long minimal polynomial cancel.
    with ctx.workprec(precision + _GUARD_BITS * len(parts)):
        curved = [(enclose(p.weight), p.count, enclose(p.linear_variance)) for p in parts if p not in flat]
        variance = enclose(tidy(Add(*(part.linear_variance for part in flat))))
        vertex = enclose(form.at_the_mean(form.polynomial)) - sum(b / (4 * weight) for weight, _, b in curved)
    if not (vertex + variance).is_finite() or not (curved or variance > 0):
        return None
    return vertex, UpperTail(curved, variance), UpperTail([(-w, n, b) for w, n, b in curved], variance)


def _value(vertex: arb, upper: UpperTail, lower: UpperTail, level: arb, order: int) -> arb:
    """From the tail on each side of the vertex that the level may lie on."""
    if not level.is_finite():
        return UNKNOWN if order else arb(1) if level > 0 else arb(0) if level < 0 else arb(0.5, 0.5)
    gap, sides = level - vertex, []
    if not gap < 0:
        sides.append(int(not order) - upper(gap.nonnegative_part(), order))
    if not gap > 0:
        sides.append((-1) ** order * lower((-gap).nonnegative_part(), order))
    return reduce(arb.union, sides)


def characteristic_function(form: NormalQuadratic, u: Symbol) -> tuple[Expr, Expr]:
    """The modulus and the argument of E[exp(iu·form)], for a real u."""
    moduli, damping, angle = [], [], [tidy(form.at_the_mean(form.polynomial)) * u]
    for weight, count, linear_variance in squares(form):
        norm, variance = 1 + tidy(4 * weight**2) * u**2, tidy(linear_variance)
        moduli.append(norm ** (-S(count) / 4))
        damping.append(variance * u**2 / (2 * norm))
        angle += [count * atan(2 * weight * u) / 2, -tidy(variance * weight) * u**3 / norm]
    return Mul(*moduli) * exp(-Add(*damping)), Add(*angle)
