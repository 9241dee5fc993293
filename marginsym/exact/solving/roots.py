"""Every zero of a function that is analytic on an open interval, and is not 0 throughout.

Factor by factor, the first method that applies: exact isolation for a polynomial; a simpler equation with the same
zeros; undoing the outer function where there is one generator; and last the search in `rolle`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import sympy as sp
from sympy import Add, Dummy, Expr, Mul, S, Symbol, acos, asin, cos, exp, log, oo, pi, sin, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.dense import from_dense
from marginsym.exact.algebra.factoring import coefficients, factors, in_one_generator, norm
from marginsym.exact.algebra.kinds import is_never_zero
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.algebra.rewrite import is_radical, nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, difference, multiplied, quotient
from marginsym.exact.calculus import depends, derivative, has_parameters, separate, size, substitute, symbols_of
from marginsym.exact.forms.reshape import in_one_power, reshaped
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import ascending, compare, floor_of, is_infinite, sign, sign_at
from marginsym.exact.solving.invert import undoing
from marginsym.exact.solving.naming import polynomial_zeros
from marginsym.exact.solving.rolle import EndlessZeros, Zeros, by_bisection, by_rolle, not_isolated
from marginsym.exact.solving.two_terms import by_logarithms
from marginsym.limits import MAX_PIECES, activity, spend

# Derivatives and rewritings in a row, after which Rolle's method is taken to go round in circles.
_MAX_DEPTH = 16
_U = Dummy("u")
_TURN = 2 * pi


@activity("finding the zeros of")
def zeros(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int = 0) -> list[Expr]:
    """The zeros strictly between `low` and `high`, in order. `depth` counts the derivatives and rewritings so far."""
    # Each level of Rolle's method is dearer, and less likely to end, than the last.
    spend(size(f) * (1 + depth) ** 2 // 8)
    fraction = rational_function(f, x)
    if fraction is not None:
        irreducible = [(fraction[0], 1)] if fraction[0].degree() == 1 else fraction[0].factor()[1]
        groups = [polynomial_zeros(poly, x, low, high) for poly, _ in irreducible]
    elif (found := _of_one_term(f, x, low, high, depth)) is not None:
        groups = [found]
    else:
        groups = [_of_a_factor(factor, x, low, high, depth) for factor in _factors_in(f, x)]
    return groups[0] if len(groups) == 1 else ascending(point for group in groups for point in group)


def _factors_in(f: Expr, x: Symbol) -> list[Expr]:
    """The factors of the numerator that hold `x`."""
    return [factor for factor, power in factors(f)[1] if power > 0 and depends(factor, x)]


def _of_one_term(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of a + b g(x), if g can be undone. Factoring would only split it into roots of unity."""
    constant, rest = separate(f, x, Add)
    slope, shape = separate(rest, x, Mul)
    if shape.is_Add or shape.is_Mul or (shape.is_Pow and shape.exp.is_Integer) or not depends(shape, x):
        return None
    return _by_generator(shape, [constant, slope], x, low, high, depth) if shape == x or constant else None


def _of_a_factor(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr]:
    """The zeros of an irreducible factor, by the first method that applies."""
    if is_never_zero(f):
        return []
    if rational_function(f, x) is not None:
        return zeros(f, x, low, high)
    deeper = _below(depth)
    if (equation := by_logarithms(f, x, low, high)) is not None:
        _set_apart_where_zero(equation, x)
        return deeper(equation, x, low, high)
    single = in_one_generator(f, x) or in_one_power(f, x)
    if single is not None and (found := _by_generator(single[0], single[1], x, low, high, depth)) is not None:
        return found
    for form in reshaped(f, x) if single is None else ():
        moving = _factors_in(form, x)
        if len(moving) != 1 or in_one_generator(moving[0], x) is not None:
            return deeper(form, x, low, high)
    if has_parameters(f, x, low, high):
        return by_rolle(f, x, low, high, deeper)
    has_functions = any(node.is_Function and depends(node, x) for node in nodes(f))
    found = (_in_an_exponential if has_functions else _among_conjugates)(f, x, low, high, deeper)
    return by_bisection(f, x, low, high, deeper) if found is None else found


def _below(depth: int) -> Zeros:
    """`zeros`, for the equations that one at this depth leads to."""

    def deeper(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
        if depth >= _MAX_DEPTH:
            raise not_isolated(f, low, high)
        return zeros(f, x, low, high, depth + 1)

    return deeper


def _by_generator(inner: Expr, terms: list[Expr], x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of the polynomial in `inner` with these coefficients, if `inner` can be undone."""
    while len(terms) > 1 and sign(terms[-1]) == 0:
        terms = terms[:-1]
    if len(terms) == 1:
        _set_apart_where_zero(terms[0], x)
        return []
    if inner == x and (len(terms) == 2 or (len(terms) == 3 and not any(map(symbols_of, terms)))):
        return [root for root in _by_formula(*terms) if compare(low, root) < 0 < compare(high, root)]
    outer = from_dense(terms, _U)
    if inner == x:
        # With parameters, the values at the vertex and the ends make simpler cases than the roots do.
        return by_rolle(substitute(outer, _U, x), x, low, high, _below(depth)) if len(terms) == 3 else None
    equations = _undone(inner, partial(zeros, outer, _U, depth=depth), x, low, high)
    if equations is None:
        return None
    for equation in equations:
        _set_apart_where_zero(equation, x)
    return ascending(point for equation in equations for point in zeros(equation, x, low, high, depth))


def _undone(
    inner: Expr, levels: Callable[[Expr, Expr], list[Expr]], x: Symbol, low: Expr, high: Expr
) -> list[Expr] | None:
    """Functions that vanish just where `inner` takes one of the levels, which are listed between any two ends."""
    if inner.is_Pow and depends(inner.base, x) != depends(inner.exp, x):
        (base, power), positive = inner.args, levels(S.Zero, oo)
        if depends(base, x):
            return [base - level ** (1 / power) for level in positive] if sign(power) else []
        return [power - log(level) / log(base) for level in positive] if compare(base, S.One) else []
    if (found := undoing(inner)) is not None:
        undo, start, stop = found
        arguments = [undo(level) for level in levels(start, stop)]
    elif isinstance(inner, sp.cosh):
        reached = [level for level in levels(S.Zero, oo) if compare(level, S.One) >= 0]
        arguments = [way * sp.acosh(level) for level in reached for way in (-1, 1)]
    elif isinstance(inner, (sin, cos, sp.tan)):
        arguments = [angle for level in levels(-oo, oo) for angle in _angles(inner, level, x, low, high)]
    else:
        return None
    return [difference(inner.args[0], argument) for argument in arguments]


def _set_apart_where_zero(f: Expr, x: Symbol) -> None:
    """Parameter values at which `f` is 0 throughout need a case of their own, which asking for the sign makes."""
    if symbols_of(f) - {x}:
        for factor, power in factors(f)[1]:
            if power > 0 and not depends(factor, x):
                sign(factor)


def _in_an_exponential(f: Expr, x: Symbol, low: Expr, high: Expr, deeper: Zeros) -> list[Expr] | None:
    """The zeros of a function with radicals in it, if it is algebraic in exp(x)."""
    radicals = any(is_radical(node) and depends(node.base, x) for node in nodes(f))
    if not radicals or not all(isinstance(node, exp) for node in nodes(f) if node.is_Function and depends(node, x)):
        return None
    outer = substitute(f, x, log(_U))
    if x == _U or any(node.is_Function and depends(node, _U) for node in nodes(outer)):
        return None
    return [tidy(log(level)) for level in deeper(outer, _U, exp(low), exp(high))]


def _among_conjugates(f: Expr, x: Symbol, low: Expr, high: Expr, deeper: Zeros) -> list[Expr] | None:
    """The zeros of an algebraic function, among those of the product of its conjugates, if that is simpler."""
    constant, parts = factors(norm(f))
    moving = [factor for factor, _ in parts if depends(factor, x)]
    polynomials = all(coefficients(factor, x) is not None for factor in moving)
    if not constant or not polynomials or (len(moving) == 1 and coefficients(f, x) is not None):
        return None
    candidates = ascending(point for part in moving for point in deeper(part, x, low, high))
    return [point for point in candidates if sign_at(f, x, point) == 0]


def _by_formula(c: Expr, b: Expr, a: Expr | None = None) -> list[Expr]:
    """The zeros of a x**2 + b x + c, in order."""
    if a is None:
        return [tidy(multiplied(S.NegativeOne, quotient(c, b)))]
    centre, square = -b / (2 * a), expand((b * b - 4 * a * c) / (4 * a * a))
    ways = {-1: (), 0: (0,), 1: (-1, 1)}[sign(square)]
    return [tidy(centre + way * tidy(sqrt(square))) for way in ways]


def _angles(wave: Expr, level: Expr, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
    """Every angle at which the wave takes the level, among those that its argument can reach."""
    if isinstance(wave, sp.tan):
        firsts = [sp.atan(level), sp.atan(level) + pi]
    elif compare(level, S.One) > 0 or compare(level, S.NegativeOne) < 0:
        return []
    else:
        firsts = [acos(level), -acos(level)] if isinstance(wave, cos) else [asin(level), pi - asin(level)]
    angle = wave.args[0]
    extremes = [substitute(angle, x, point) for point in zeros(derivative(angle, x), x, low, high)]
    reached = ascending([limit(angle, x, low, 1), limit(angle, x, high, -1), *extremes])
    if is_infinite(reached[0]) or is_infinite(reached[-1]):
        raise EndlessZeros(wave - level)
    first, last = (floor_of(quotient(end, _TURN)) for end in (reached[0], reached[-1]))
    if 2 * (last - first) > MAX_PIECES:
        raise Unsupported(f"{brief(wave - level)} has more zeros than the limit of {MAX_PIECES}")
    turns = [multiplied(S(count), _TURN) for count in range(first - 1, last + 2)]
    angles = dict.fromkeys(added(start, turn) for start in firsts for turn in turns)
    # An equation costs more to solve than a comparison.
    return [one for one in angles if compare(reached[0], one) <= 0 <= compare(reached[-1], one)]
