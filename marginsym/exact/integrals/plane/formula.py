"""An analytic function of two variables: its values at many points, and bounds that stay tight on a wide box."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from itertools import repeat
from typing import Any

from flint import acb, arb
from sympy import Add, Dummy, Expr, Mul, S, exp, log

from marginsym.exact.algebra.factoring import factored, factors, monomials
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.rewrite import by_definitions, nodes, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import UNKNOWN, ball_operation, complex_operation, enclose, enclosed_sign
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.evaluation import Operation, compile_program
from marginsym.exact.functions.branch_cuts import NOT_ANALYTIC
from marginsym.exact.integrals.enclosures.evaluator import Evaluator

# The outer variable and the inner one.
X, Y = Dummy("x"), Dummy("y")
# The centre of a box, and the offsets from it.
_CENTRE, _OFFSETS = (Dummy("a"), Dummy("b")), (Dummy("u"), Dummy("v"))
# On a ball with a smaller radius, flint's exponential is tight enough.
_NARROW = 0.125


class PlaneFunction:
    """A function of X and Y, at the precision at which it was made.

    Balls do not cancel, so a bound is taken of another form. Each polynomial is expanded about the centre of the box,
    and each sum of exponentials that must keep away from 0 has the term that is largest there taken out.
    """

    def __init__(self, expr: Expr) -> None:
        self.expr = expr
        self._plain = transformed(by_definitions(expr), _with_its_argument_factored)
        inner = (part for node in nodes(self._plain) if _is_singular(node) for part in nodes(node.args[0]))
        self._sums = [SumOfExponentials(node) for node in dict.fromkeys(filter(SumOfExponentials.fits, inner))]
        self._bounds: dict[tuple[object, ...], Callable[..., Any]] = {}

    @cached_property
    def slopes(self) -> tuple[PlaneFunction, PlaneFunction]:
        return PlaneFunction(derivative(self.expr, X)), PlaneFunction(derivative(self.expr, Y))

    @cached_property
    def values(self) -> Callable[[list[arb], list[arb]], list[arb]]:
        """At the points with these coordinates."""
        program = compile_program(self._plain, (X, Y), _on_lists)
        constants = [repeat(enclose(node)) for node in program.constants]

        def values(xs: list[arb], ys: list[arb]) -> list[arb]:
            found = program.run([xs, ys, *constants], lambda _: [UNKNOWN] * len(xs))
            return found if isinstance(found, list) else [next(found)] * len(xs)

        return values

    @cached_property
    def at(self) -> Callable[[arb, arb], arb]:
        """At one point."""
        program = compile_program(self._plain, (X, Y), ball_operation)
        constants = [enclose(node) for node in program.constants]
        return lambda x, y: program.run([x, y, *constants], lambda _: UNKNOWN)

    def on(self, x: Any, y: Any) -> Any:
        """A ball around its values on two real balls or two complex ones, where a finite one proves it analytic."""
        centre, analytic = (x.real.mid(), y.real.mid()), isinstance(x, acb)
        key = analytic, *(part.largest(*centre) for part in self._sums)
        if key not in self._bounds:
            form = _centred(self._with_largest_out(dict(zip(self._sums, key[1:], strict=True))))
            self._bounds[key] = _compiled(form, analytic)
        a, b = map(acb, centre) if analytic else centre
        return self._bounds[key](x, y, a, b, x - a, y - b)

    def _with_largest_out(self, largest: dict[SumOfExponentials, Any]) -> Expr:
        taken = {part.expr: exp(part.exponents[index]) * part.over(index) for part, index in largest.items()}
        return transformed(self._plain.xreplace(taken), _with_exponentials_joined)


class SumOfExponentials:
    """A sum of terms factor·exp(exponent)."""

    def __init__(self, expr: Expr) -> None:
        self.expr = expr
        self._factors, self.exponents = zip(*map(_split, Add.make_args(expr)), strict=True)
        sizes = (log(abs(factor.as_independent(X, Y, as_Add=False)[0])) for factor in self._factors)
        self._logarithms = [
            Evaluator(a + b, [X, Y], {}, analytic=False) for a, b in zip(sizes, self.exponents, strict=True)
        ]

    @staticmethod
    def fits(expr: Expr) -> bool:
        return bool(expr.is_Add) and any(_split(term)[1] is not S.Zero for term in expr.args)

    def largest(self, x: arb, y: arb) -> int:
        """The index of the term whose constant and exponential are the largest at a point. No proof depends on it."""
        sizes = [float(logarithm(x, y)) for logarithm in self._logarithms]
        return sizes.index(max(sizes))

    def as_a_difference_of_logarithms(self) -> Expr:
        """With the same sign, if it has two terms with constant factors of opposite signs. Otherwise the sum itself."""
        ways = [None if symbols_of(factor) else enclosed_sign(factor) for factor in self._factors]
        if len(ways) != 2 or set(ways) != {-1, 1}:
            return self.expr
        sides = zip(ways, self._factors, self.exponents, strict=True)
        return expand(Add(*(way * (log(way * factor) + exponent) for way, factor, exponent in sides)))

    def over(self, index: int) -> Expr:
        """The sum, divided by the exponential of one term."""
        shifted = (exp(expand(exponent - self.exponents[index])) for exponent in self.exponents)
        return Add(*map(Mul, self._factors, shifted))


def _split(term: Expr) -> tuple[Expr, Expr]:
    """The other factors, and the logarithm of the exponentials in the variables."""
    pairs = [factor.as_base_exp() for factor in Mul.make_args(term)]
    growing = [(base, power) for base, power in pairs if symbols_of(power) and base.is_number and base.is_positive]
    rest = Mul(*(base**power for base, power in pairs if (base, power) not in growing))
    return rest, expand(Add(*(power * log(base) for base, power in growing)))


def _is_singular(node: Expr) -> bool:
    """Whether it is a logarithm or a power that is singular where its first argument vanishes."""
    is_power = node.is_Pow and not (node.exp.is_Integer and node.exp > 0)
    return bool(is_power or isinstance(node, log)) and bool(symbols_of(node.args[0]))


def _with_its_argument_factored(node: Expr) -> Expr:
    """Under a logarithm or a root, a difference such as 1 - 1/(1 + exp(x)) would cancel.

    Factors that are never negative get a logarithm or a root each, which keeps them further from its branch cut.
    """
    if not _is_singular(node) or (node.is_Pow and node.exp.is_Integer) or is_polynomial(node.args[0], (X, Y)):
        return node
    constant, parts = factors(node.args[0])
    ways = [-1 if span_over(part, {}).high <= 0 else 1 for part, _ in parts]
    bases = [(constant * Mul(*(S(way) ** power for way, (_, power) in zip(ways, parts, strict=True))), 1)]
    bases += [(way * part, power) for way, (part, power) in zip(ways, parts, strict=True)]
    if not all(span_over(base, {}).low >= 0 for base, _ in bases):
        return node.func(factored(node.args[0]), *node.args[1:])
    if isinstance(node, log):
        return Add(*(power * log(base) for base, power in bases))
    return Mul(*(base ** (power * node.exp) for base, power in bases))


def _with_exponentials_joined(node: Expr) -> Expr:
    """One exponential for each product, and none under a logarithm or a root."""
    if not (node.is_Mul or _is_singular(node)):
        return node
    rest, exponent = _split(node if node.is_Mul else node.args[0])
    if exponent is S.Zero:
        return node
    if isinstance(node, log):
        return exponent + log(rest)
    return rest * exp(exponent) if node.is_Mul else rest**node.exp * exp(expand(exponent * node.exp))


def _centred(expr: Expr) -> Expr:
    """With each sum that is a polynomial of degree 2 or more in the offsets from the centre."""
    if not expr.args or not symbols_of(expr):
        return expr
    if expr.is_Add and is_polynomial(expr, (X, Y)):
        moved = expand(expr.xreplace({x: a + u for x, a, u in zip((X, Y), _CENTRE, _OFFSETS, strict=True)}))
        terms = monomials(moved, _OFFSETS)
        return expr if set(terms) <= {S.One, *_OFFSETS} else Add(*(power * scale for power, scale in terms.items()))
    return expr.func(*map(_centred, expr.args))


def _compiled(form: Expr, analytic: bool) -> Callable[..., Any]:
    program = compile_program(form, (X, Y, *_CENTRE, *_OFFSETS), _on_rectangles if analytic else ball_operation)
    constants = [acb(enclose(node)) if analytic else enclose(node) for node in program.constants]
    return lambda *balls: program.run([*balls, *constants], lambda _: NOT_ANALYTIC if analytic else UNKNOWN, analytic)


def _on_rectangles(node: Expr) -> Operation | None:
    return _exponential if isinstance(node, exp) else complex_operation(node)


def _exponential(z: acb) -> acb:
    """flint's own loses the sign of the real part on a wide ball, so that 1 + exp(z) would seem to have a zero."""
    if not z.real.rad() > _NARROW:
        return z.exp()
    least, most, (sine, cosine) = z.real.lower().exp(), z.real.upper().exp(), z.imag.sin_cos()
    low, high = cosine.lower(), cosine.upper()
    return acb(
        (low * (least if low > 0 else most)).union(high * (most if high > 0 else least)),
        (sine * most).union(sine * least),
    )


def _on_lists(node: Expr) -> Operation | None:
    """The operation on real balls, for a list of them. A constant argument repeats without end."""
    if node.is_Add or node.is_Mul:
        combine = operator.add if node.is_Add else operator.mul

        def paired(first: Iterable[arb], second: Iterable[arb]) -> Iterable[arb]:
            return map(combine, first, second)

        return lambda *columns: list(reduce(paired, columns))
    operation = ball_operation(node)
    return None if operation is None else lambda *columns: list(map(operation, *columns))
