"""The series of an expression on one side of a point, in X = 1/u, deepened where terms cancel."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count

import sympy as sp
from flint import arb, ctx, fmpq_poly
from sympy import Dummy, Expr, Integer, S, Symbol, cos, exp, log, sin

from marginsym.errors import Unsupported, brief
from marginsym.exact import functions
from marginsym.exact.algebra.polynomials import from_fmpq, rational_function, to_fmpq
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.functions.formal import LocalInverse, PowerSeries
from marginsym.exact.series.local_forms import has_local_forms, in_basic_functions, local_form
from marginsym.exact.series.reversion import Reversion
from marginsym.exact.series.scale import ONE, normal_form, power_of_x
from marginsym.exact.series.truncated import BOUNDED, UNIT, ZERO, Series, TooShallow, total
from marginsym.exact.signs.algebraic import polynomial_at
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, sign

# The most terms of a series. If more than so many cancel, probably all do.
_MAX_DEPTH = 128
# Series with logarithms or parameters in their exponents cost far more for each term.
_MAX_MIXED_DEPTH = 16
# By this depth, a series that shows nothing is suspected of being 0, or of being stuck on an oscillation.
SUSPICIOUS_DEPTH = 8
_UNDEFINED = {S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity}
_Z = Dummy("z")


class Expander:
    """Expansions as `x` tends to `point` from `side`. It remembers signs, so it must not outlive a question."""

    def __init__(self, x: Symbol, point: Expr, side: int) -> None:
        self.x, self.point, self.side = x, point, -sign(point) if is_infinite(point) else side
        self._known: dict[tuple[Expr, int], Series | None] = {}
        self._forms: dict[Expr, Expr | None] = {}
        self._sums: dict[Expr, Expr] = {}

    def distance(self) -> Expr:
        """The small variable u."""
        return -self.side / self.x if is_infinite(self.point) else self.side * (self.x - self.point)

    def refusal(self, expr: Expr, wanted: str) -> Unsupported:
        """The error to raise when no depth gives what is `wanted`."""
        where = (
            self.point if is_infinite(self.point) else f"{self.point} from the {'right' if self.side > 0 else 'left'}"
        )
        return Unsupported(
            f"cannot find {wanted} of {brief(expr)} as {self.x} tends to {brief(where)}: it may oscillate, or too many "
            "terms cancel; try to write it more simply"
        )

    def attempts(self, expr: Expr, depth: int = 1) -> Iterator[tuple[int, Series]]:
        """Ever deeper series, with their depths, for as long as that may help."""
        last = None
        while depth <= _MAX_DEPTH:
            try:
                series = self.series(expr, depth)
            except TooShallow:
                if depth >= _MAX_MIXED_DEPTH:
                    return
            else:
                yield depth, series
                remainder = series.remainder
                if remainder is None or (depth >= SUSPICIOUS_DEPTH and remainder == last):
                    return
                if depth >= _MAX_MIXED_DEPTH and (not remainder.is_power() or remainder.has_parameters()):
                    return
                last = remainder
            depth *= 2

    def _deep_enough(self, expr: Expr, depth: int, suffices: Callable[[Series], object]) -> Series:
        """A series with about `depth` terms beyond those that cancel. If none suffices, the deepest."""
        series = None
        for reached, series in self.attempts(expr):
            if series.remainder is None:
                return series
            if suffices(series):
                return self.series(expr, reached + depth - 1)
        if series is None:
            raise TooShallow
        return series

    def with_leading_term(self, expr: Expr, depth: int) -> Series:
        """A series that starts with the leading term, if that can be found."""

        def suffices(series: Series) -> bool:
            return bool(series.without_leading_zeros().terms)

        return self._deep_enough(expr, depth, suffices).without_leading_zeros()

    def reciprocal(self, expr: Expr, depth: int) -> Series:
        """Taken factor by factor, so that a denominator that is exact stays exact."""
        powers = (factor.args if factor.is_Pow else (factor, S.One) for factor in sp.Mul.make_args(expr))
        return reduce(lambda a, b: a.times(b, depth), (self._power(base, -power, depth) for base, power in powers))

    def limit(self, expr: Expr) -> Expr | None:
        return next((value for _, series in self.attempts(expr) if (value := series.limit()) is not None), None)

    def sign_nearby(self, expr: Expr) -> int:
        """The sign near the point."""
        series = self.with_leading_term(expr, 1)
        if not series.terms and not series.is_zero():
            raise TooShallow
        return sign(series.terms[0][1]) if series.terms else 0

    def vanishes(self, expr: Expr) -> bool:
        """Whether `expr` is proved to be 0 near the point."""

        def orientation(factor: Expr) -> int | None:
            try:
                return self.sign_nearby(factor) or None
            except TooShallow:
                return None

        return vanishes(expr, orientation)

    def series(self, expr: Expr, depth: int) -> Series:
        """At most `depth` terms. Raises `TooShallow` if not even a bound follows at that depth."""
        if not depends(expr, self.x):
            if expr in _UNDEFINED:
                raise Unsupported(f"cannot expand what holds {expr}")
            return ZERO if expr is S.Zero else Series(((ONE, expr),))
        if (expr, depth) not in self._known:
            try:
                self._known[expr, depth] = self._expand(expr, depth)
            except TooShallow:
                bounded = isinstance(expr, functions.BOUNDED) or self.wave_range(expr).is_finite()
                self._known[expr, depth] = BOUNDED if bounded else None
        found = self._known[expr, depth]
        if found is None:
            raise TooShallow
        return found

    def _expand(self, expr: Expr, depth: int) -> Series:
        """The series of a node, from those of its parts."""
        if expr.is_Symbol:
            return self._polynomial(fmpq_poly([0, 1]), depth)
        if expr.is_Add:
            return self._sum(expr, depth)
        if expr.is_Mul:
            return reduce(lambda a, b: a.times(b, depth), (self.series(factor, depth) for factor in expr.args))
        if expr.is_Pow:
            return self._power(expr.base, expr.exp, depth)
        if isinstance(expr, exp):
            return self._deep_enough(expr.args[0], depth, Series.has_vanishing_remainder).exp(depth)
        if isinstance(expr, log):
            return self.with_leading_term(expr.args[0], depth + 1).log(depth)
        if isinstance(expr, PowerSeries):
            return self._limit_and_rest(expr.args[0], depth)[1].put_into(expr.coefficients(), depth)
        if isinstance(expr, LocalInverse):
            level, function, w, point, side = expr.args
            inner = Expander(w, point, int(side))
            solved = Reversion(inner.with_leading_term(function, depth), depth).in_new(inner.series(w, depth))
            return Reversion(self.with_leading_term(level, depth), depth).in_old(solved)
        return self._function(expr, depth)

    def _sum(self, expr: Expr, depth: int) -> Series:
        """Term by term, unless the sum is a rational function or seems to cancel without end."""
        fraction = rational_function(expr, self.x)
        if fraction is not None:
            return self.quotient(*fraction, depth)
        if self._sums.get(expr, expr) != expr:
            return self.series(self._sums[expr], depth)
        series = total((self.series(term, depth) for term in expr.args), depth)
        if depth < SUSPICIOUS_DEPTH or expr in self._sums or series.is_zero() or series.without_leading_zeros().terms:
            return series
        # Infinitely many terms may cancel, which algebra can see and depth cannot.
        self._sums[expr] = expr
        form = S.Zero if self.vanishes(expr) else normal_form(expr)
        if expr not in nodes(form) and self._sums.get(form, form) == form:
            self._sums.update({**{node: node for node in nodes(form) if node.is_Add}, **self._sums, expr: form})
        return self._sum(expr, depth)

    def quotient(self, top: fmpq_poly, bottom: fmpq_poly, depth: int) -> Series:
        """The series of a rational function."""
        above = self._polynomial(top, depth)
        if bottom.is_one():
            return above
        return above.times(self._polynomial(bottom, depth).power(S.NegativeOne, depth), depth)

    def _polynomial(self, poly: fmpq_poly, depth: int) -> Series:
        """By Taylor's formula, or at infinity by the highest powers."""
        if is_infinite(self.point) or self.point.is_Rational:
            far = is_infinite(self.point)
            moved = poly(fmpq_poly([0, sign(self.point)] if far else [to_fmpq(self.point), self.side]))
            found = [(k if far else -k, c) for k, c in enumerate(moved.coeffs()) if c][:: -1 if far else 1]
            terms = tuple((power_of_x(Integer(k)), from_fmpq(c)) for k, c in found[:depth])
            return Series(terms, terms[-1][0] if len(found) > depth else None)
        # Without repeated factors, at most one coefficient in each hides a zero.
        scale, factors = poly.factor_squarefree()
        series = UNIT.scaled(from_fmpq(scale)) if scale else ZERO
        for factor, power in factors:
            taylor, slope = [], fmpq_poly(factor)
            for k in range(min(depth + 1, factor.degree()) + 1):
                taylor.append((power_of_x(Integer(-k)), polynomial_at(slope, self.point)))
                slope = slope.derivative() * self.side / (k + 1)
            part = Series(tuple(t for t in taylor if t[1] is not S.Zero), None if slope.is_zero() else taylor[-1][0])
            series = series.times(
                (part if symbols_of(self.point) else part.without_leading_zeros()).whole_power(power, depth), depth
            )
        return series

    def _power(self, base: Expr, exponent: Expr, depth: int) -> Series:
        """base**exponent. A base that is only bounded gives a bound."""
        if depends(exponent, self.x):
            return self._deep_enough(exponent * log(base), depth, Series.has_vanishing_remainder).exp(depth)
        if exponent.is_Integer and exponent.p > 0:
            return self.series(base, depth).whole_power(exponent.p, depth)
        series = self.with_leading_term(base, depth)
        if not series.terms and sign(exponent) > 0:
            return series if series.remainder is None else Series((), series.remainder.power(exponent))
        return series.power(exponent, depth)

    def _limit_and_rest(self, expr: Expr, depth: int) -> tuple[Expr, Series]:
        """The finite limit, and the series of what is left."""
        series = self._deep_enough(expr, depth, Series.has_vanishing_remainder)
        value = series.limit()
        if value is None or is_infinite(value):
            raise TooShallow
        return value, series.split()[2]

    def moving(self, node: Expr) -> list[int]:
        """The positions of the arguments that depend on `x`."""
        return [k for k, argument in enumerate(node.args) if depends(argument, self.x)]

    def form(self, node: Expr) -> Expr | None:
        """What stands for a function near the point, or None if it is analytic in its one moving argument."""
        if node not in self._forms:
            form = in_basic_functions(node, self.moving(node), self.sign_nearby)
            self._forms[node] = self._local_form(node) if form is None else form
        return self._forms[node]

    def _local_form(self, node: Expr) -> Expr | None:
        """From the record, once the limit of the one moving argument is known."""
        position, *others = self.moving(node)
        if others or not has_local_forms(node, position):
            raise Unsupported(f"cannot expand {brief(node)} in {self.x}; write it with elementary functions or erf")
        at = self.limit(node.args[position])
        if at is None:
            raise TooShallow
        form = local_form(node, at, self.sign_nearby)
        if form is None and is_infinite(at):
            raise TooShallow
        return form

    def _function(self, node: Expr, depth: int) -> Series:
        """Through a function's special form, or by its Taylor series where it is analytic."""
        form = self.form(node)
        if form is not None:
            return self.series(form, depth)
        (position,) = self.moving(node)
        at, small = self._limit_and_rest(node.args[position], depth)
        return small.put_into(_taylor(with_argument(node, position, _Z), at), depth)

    def wave_range(self, expr: Expr) -> arb:
        """A ball that holds all values of what depends on `x` through sines and cosines alone."""
        waves = {node: Dummy() for node in nodes(expr) if isinstance(node, (sin, cos)) and depends(node, self.x)}
        plain = expr.xreplace(waves)
        if not symbols_of(plain) <= set(waves.values()):
            return UNKNOWN
        with ctx.workprec(64):
            return enclose(plain, dict.fromkeys(waves.values(), arb(0, 1)))


def with_argument(node: Expr, position: int, argument: Expr) -> Expr:
    return node.func(*node.args[:position], argument, *node.args[position + 1 :])


def _taylor(function: Expr, at: Expr) -> Iterator[Expr]:
    for k in count(1):
        yield substitute(function, _Z, at)
        function = normal_form(derivative(function, _Z) / k)
