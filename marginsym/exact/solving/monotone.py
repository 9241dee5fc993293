"""Where an analytic function keeps its sign, where it is monotone, and its inverse there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from sympy import Expr, Mul, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.arithmetic import added, multiplied, ratio
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, derivative, has_parameters, separate, size, substitute, symbols_of
from marginsym.exact.forms.reshape import terms_by_shape
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import leading, limit
from marginsym.exact.signs.algebraic import evaluated
from marginsym.exact.signs.identity import evident_sign, vanishes
from marginsym.exact.signs.sign import ascending, compare, inside, is_infinite, known_sign, sign, sign_at, steady_sign
from marginsym.exact.solving.invert import invert
from marginsym.exact.solving.roots import zeros

# The formula on each part may have seams of its own, and that must not go on for ever.
_MAX_RECUTS = 3


def sign_chart(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[tuple[Expr, Expr, int]]:
    """The open intervals between the zeros of `f`, each with its sign. That is 0 only if `f` is 0 throughout."""
    if not depends(f, x):
        return [(low, high, sign(f))]
    if _is_evidently_zero(f, x, low, high):
        return [(low, high, 0)]
    return [(a, b, _sign_between_zeros(f, x, a, b)) for a, b in pairwise([low, *zeros(f, x, low, high), high])]


def _sign_between_zeros(f: Expr, x: Symbol, low: Expr, high: Expr) -> int:
    """The sign of `f` on an interval where it has no zero."""
    point = inside(low, high)
    if not has_parameters(f, x, point):
        return sign_at(f, x, point)
    # Factor by factor, since the sign of an exponential or a radical is known whatever the parameters are.
    constant, parts = factors(f)
    found = sign(constant)
    for factor, power in parts:
        if not depends(factor, x):
            found *= sign(factor) ** abs(power)
        elif power % 2 and factor.as_base_exp()[1] == 1:
            found *= _sign_of_factor(factor, x, low, high)
    return found


def _sign_of_factor(f: Expr, x: Symbol, low: Expr, high: Expr) -> int:
    """The sign of an irreducible factor with parameters, on an interval where it has no zero."""
    if (symbols_of(low) or symbols_of(high)) and (found := _sign_of_two_exponentials(f, x, low, high)):
        return found
    value = substitute(f, x, inside(low, high))
    # One value of an integer parameter cannot speak for the next, and signs are simpler at an end than inside.
    if any(symbol.is_integer for symbol in symbols_of(value)) and known_sign(value) is None:
        end, side = min((low, 1), (high, -1), key=lambda pair: size(pair[0]))
        with suppress(Unsupported):
            return sign(leading(f, x, end, side).coefficient)
    return steady_sign(value)


def _sign_of_two_exponentials(f: Expr, x: Symbol, low: Expr, high: Expr) -> int | None:
    """As at infinity, on the side of the one zero. With parameters, a value inside is far harder to judge."""
    terms = [separate(term, x, Mul) for term in terms_by_shape(f, x)]
    rates = [factored(derivative(shape, x) / shape) for _, shape in terms] if len(terms) == 2 else [x]
    if any(depends(rate, x) for rate in rates):
        return None
    first, second = (sign(scale * substitute(shape, x, S.Zero)) for scale, shape in terms)
    if first * second >= 0:
        return first or second
    if is_infinite(low) or is_infinite(high):
        side = 1 if is_infinite(high) else -1
    else:
        side = -1 if any(compare(zero, high) >= 0 for zero in zeros(f, x, S.NegativeInfinity, S.Infinity)) else 1
    return first * side * sign(rates[0] - rates[1])


def _is_evidently_nonzero(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """Whether a ball shows a value other than 0: at a simple point or, since that is often a zero, beside it."""
    point = inside(low, high)
    if has_parameters(f, x, point):
        return False
    if enclosed_sign(f, {x: point}):
        return True
    if symbols_of(high):
        return False
    beside = added(multiplied(ratio(6, 7), point), multiplied(ratio(1, 7), inside(point, high)))
    return bool(enclosed_sign(f, {x: beside}))


def is_zero_throughout(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """For an `f` that is analytic between the ends."""
    if _is_evidently_nonzero(f, x, low, high):
        return False
    # Looking for the zeros also sets apart the parameter values at which all of `f` vanishes.
    return sign_chart(f, x, low, high)[0][2] == 0


def _is_evidently_zero(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """Whether algebra proves `f` to be 0 on the interval, before its zeros are looked for."""
    if (fraction := rational_function(f, x)) is not None:
        return fraction[0].is_zero()
    if has_parameters(f, x, low, high):
        scale = Mul(*(factor for factor, power in factors(f)[1] if power > 0 and not depends(factor, x)))
        return sign(scale) == 0 or vanishes(f)
    if _is_evidently_nonzero(f, x, low, high):
        return False
    point = inside(low, high)
    # No factor under a root or a logarithm changes its sign on the interval.
    return vanishes(f, lambda factor: evident_sign(substitute(factor, x, point)))


@dataclass(frozen=True)
class Branch:
    """An open interval on which the derivative keeps its sign, with the function's limits at the two ends."""

    function: Expr
    x: Symbol
    low: Expr
    high: Expr
    start: Expr
    stop: Expr
    direction: int

    def cut(self, points: list[Expr], values: list[Expr]) -> list[Branch]:
        ends = pairwise([(self.low, self.start), *zip(points, values, strict=True), (self.high, self.stop)])
        return [Branch(self.function, self.x, a, b, start, stop, self.direction) for (a, start), (b, stop) in ends]


def branches(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[Branch]:
    """The interval, cut at each zero of the derivative."""
    chart = sign_chart(derivative(f, x), x, low, high)
    turns = [evaluated(f, x, a) for a, _, _ in chart[1:]]
    values = pairwise(map(tidy, [limit(f, x, low, 1), *turns, limit(f, x, high, -1)]))
    return [Branch(f, x, a, b, *ends, direction) for (a, b, direction), ends in zip(chart, values, strict=True)]


def inverses(branch: Branch, level: Expr, depth: int = 0) -> Iterator[tuple[Branch, Expr]]:
    """The solution of function = level on a strictly monotone branch, which is cut where the formula changes."""
    f, x = branch.function, branch.x
    if depth > _MAX_RECUTS:
        raise Unsupported(f"cannot solve {brief(f)} = {level} for {x}")
    found = invert(f, x, level, inside(branch.low, branch.high))
    if found is None:
        shown = min(f, factored(f), key=size) if rational_function(f, x) else f
        yield branch, Inverse(shown, x, branch.low, branch.high, level, branch.start, branch.stop)
        return
    seams = ascending(a for seam in found.seams for a, _, _ in sign_chart(seam, x, branch.low, branch.high)[1:])
    if not seams:
        yield branch, found.formula
        return
    for part in branch.cut(seams, [tidy(substitute(f, x, seam)) for seam in seams]):
        yield from inverses(part, level, depth + 1)
