"""Every zero of a function that is analytic on an open interval, and is not 0 throughout.

Factor by factor, the first method that applies: exact isolation for a polynomial; undoing the outer function where
there is one generator; bisection with enclosures. What bisection leaves open (a multiple zero, a singular end, a
tail) and whatever has parameters goes to Rolle's theorem: between two zeros of the derivative lies one zero at most.
"""

from __future__ import annotations

from itertools import pairwise

import sympy as sp
from flint import ctx
from sympy import Add, Dummy, Expr, Mul, S, Symbol, acos, asin, cos, exp, log, oo, pi, sin, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import coefficients, collected, factors, in_one_generator, norm
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.algebra.rewrite import by_definitions, nodes
from marginsym.exact.algebra.ring import Ring, expand
from marginsym.exact.balls.enclose import enclose, taylor
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.intervals import bounds_beside
from marginsym.exact.calculus import depends, derivative, has_parameters, separate, size, substitute, symbols_of
from marginsym.exact.forms.reshape import HYPERBOLIC, in_one_power, reshaped
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import ascending, compare, floor_of, inside, is_infinite, sign
from marginsym.exact.solving.binomial import by_logarithms
from marginsym.exact.solving.dominance import BOUNDED, clear_from
from marginsym.exact.solving.invert import invert, undoing
from marginsym.exact.solving.isolate import isolate
from marginsym.exact.solving.naming import named, polynomial_zeros
from marginsym.limits import MAX_PIECES, activity

_MOST_DERIVATIVES = 16
_LARGEST_DERIVATIVE = 20_000
_U = Dummy("u")


class EndlessZeros(Unsupported):
    """The zeros may pile up at an end of the interval."""

    def __init__(self, f: Expr) -> None:
        super().__init__(
            f"{brief(f)} may have infinitely many zeros on the support; try a bounded support away from them"
        )

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Unsupported, self.args


@activity("finding the zeros of")
def zeros(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int = 0) -> list[Expr]:
    """The zeros strictly between `low` and `high`, in order."""
    fraction = rational_function(f, x)
    if fraction is not None:
        groups = [polynomial_zeros(poly, x, low, high) for poly, _ in fraction[0].factor()[1]]
    elif (found := _of_one_term(f, x, low, high, depth)) is not None:
        groups = [found]
    else:
        moving = (factor for factor, power in factors(f)[1] if power > 0 and depends(factor, x))
        groups = [_factor_zeros(factor, x, low, high, depth) for factor in moving]
    return groups[0] if len(groups) == 1 else ascending(point for group in groups for point in group)


def _of_one_term(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of a + b g(x), if g can be undone. Factoring would only split it into roots of unity."""
    constant, rest = separate(f, x, Add)
    slope, shape = separate(rest, x, Mul)
    if shape.is_Add or shape.is_Mul or (shape.is_Pow and shape.exp.is_Integer) or not depends(shape, x):
        return None
    return _by_generator(shape, [constant, slope], x, low, high, depth) if shape == x or constant else None


def _factor_zeros(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr]:
    if (
        f.is_Pow
        or isinstance(f, (exp, sp.gamma, sp.factorial))
        or (isinstance(f, sp.polygamma) and f.args[0].is_positive)
    ):
        return []
    if rational_function(f, x) is not None:
        return zeros(f, x, low, high)
    if (equation := by_logarithms(f, x, low, high)) is not None:
        _set_apart_where_zero(equation, x)
        return zeros(equation, x, low, high, depth + 1)
    single = in_one_generator(f, x) or in_one_power(f, x)
    if single is not None:
        found = _by_generator(single[0], single[1], x, low, high, depth)
        if found is not None:
            return found
    for form in reshaped(f, x) if single is None else ():
        moving = [factor for factor, power in factors(form)[1] if power > 0 and depends(factor, x)]
        if len(moving) != 1 or in_one_generator(moving[0], x) is not None:
            return zeros(form, x, low, high, depth + 1) if depth < _MOST_DERIVATIVES else _give_up(f, low, high)
    if has_parameters(f, x, low, high):
        return _by_rolle(f, x, low, high, depth)
    has_functions = any(node.is_Function and depends(node, x) for node in nodes(f))
    algebraic = _in_an_exponential if has_functions else _among_conjugates
    if (found := algebraic(f, x, low, high, depth)) is not None:
        return found
    points = []
    for box in isolate(f, x, low, high):
        if box.monotone:
            points += _between_turns(f, f, x, [box.low, box.high])
        else:
            points += _by_rolle(f, x, box.low, box.high, depth)
    return named(points, low, high)


def _by_generator(inner: Expr, terms: list[Expr], x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of the polynomial in `inner` with these coefficients, if `inner` can be undone."""
    while len(terms) > 1 and sign(terms[-1]) == 0:
        terms = terms[:-1]
    if len(terms) == 1:
        _set_apart_where_zero(terms[0], x)
        return []
    if inner == x and (len(terms) == 2 or (len(terms) == 3 and not any(map(symbols_of, terms)))):
        return [root for root in _by_formula(*terms) if compare(low, root) < 0 < compare(high, root)]
    outer = Add(*(term * _U**power for power, term in enumerate(terms)))
    if inner == x:
        # With parameters, the values at the vertex and the ends make simpler cases than the roots do.
        return _by_rolle(substitute(outer, _U, x), x, low, high, depth) if len(terms) == 3 else None
    if inner.is_Pow and depends(inner.base, x) != depends(inner.exp, x):
        base, power = inner.args
        levels = zeros(outer, _U, S.Zero, oo, depth)
        if depends(base, x):
            equations = [base - level ** (1 / power) for level in levels] if sign(power) else []
        else:
            equations = [power - log(level) / log(base) for level in levels] if compare(base, S.One) else []
    elif (found := undoing(inner)) is not None:
        undo, start, stop = found
        equations = [inner.args[0] - undo(level) for level in zeros(outer, _U, start, stop, depth)]
    elif isinstance(inner, sp.cosh):
        levels = [level for level in zeros(outer, _U, S.Zero, oo, depth) if compare(level, S.One) >= 0]
        equations = [inner.args[0] - way * sp.acosh(level) for level in levels for way in (-1, 1)]
    elif isinstance(inner, (sin, cos, sp.tan)):
        angles = [angle for level in zeros(outer, _U, -oo, oo, depth) for angle in _angles(inner, level, x, low, high)]
        equations = [inner.args[0] - angle for angle in angles]
    else:
        return None
    for equation in equations:
        _set_apart_where_zero(equation, x)
    return ascending(point for equation in equations for point in zeros(equation, x, low, high, depth))


def _set_apart_where_zero(f: Expr, x: Symbol) -> None:
    """Parameter values at which `f` is 0 throughout need a case of their own, which asking for the sign makes."""
    if symbols_of(f) - {x}:
        for factor, power in factors(f)[1]:
            if power > 0 and not depends(factor, x):
                sign(factor)


def _in_an_exponential(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of a function with radicals in it, if it is algebraic in exp(x)."""
    radicals = any(node.is_Pow and not node.exp.is_Integer and depends(node.base, x) for node in nodes(f))
    if not radicals or not all(isinstance(node, exp) for node in nodes(f) if node.is_Function and depends(node, x)):
        return None
    outer = substitute(f, x, log(_U))
    if x == _U or any(node.is_Function and depends(node, _U) for node in nodes(outer)):
        return None
    return [tidy(log(level)) for level in zeros(outer, _U, exp(low), exp(high), depth + 1)]


def _among_conjugates(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr] | None:
    """The zeros of an algebraic function, among those of the product of its conjugates, if that is simpler."""
    constant, parts = factors(norm(f))
    moving = [factor for factor, _ in parts if depends(factor, x)]
    polynomials = all(coefficients(factor, x) is not None for factor in moving)
    if not constant or not polynomials or (len(moving) == 1 and coefficients(f, x) is not None):
        return None
    candidates = ascending(point for part in moving for point in zeros(part, x, low, high, depth + 1))
    return [point for point in candidates if sign(substitute(f, x, point)) == 0]


def _by_formula(c: Expr, b: Expr, a: Expr | None = None) -> list[Expr]:
    if a is None:
        return [tidy(-c / b)]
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
    turns = [substitute(angle, x, point) for point in zeros(derivative(angle, x), x, low, high)]
    reached = ascending([limit(angle, x, low, 1), limit(angle, x, high, -1), *turns])
    if is_infinite(reached[0]) or is_infinite(reached[-1]):
        raise EndlessZeros(wave - level)
    first, last = (floor_of(end / (2 * pi)) for end in (reached[0], reached[-1]))
    if 2 * (last - first) > MAX_PIECES:
        raise Unsupported(f"{brief(wave - level)} has more zeros than the limit of {MAX_PIECES}")
    return [start + 2 * pi * count for start in firsts for count in range(first - 1, last + 2)]


def _by_rolle(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> list[Expr]:
    if depth >= _MOST_DERIVATIVES or size(f) > _LARGEST_DERIVATIVE:
        return _give_up(f, low, high)
    regular = _is_analytic_at(f, x, low) and _is_analytic_at(f, x, high)
    if not regular and (clear := _without_clear_ends(f, x, low, high, depth)) is not None:
        return zeros(f, x, *clear, depth + 1) if compare(*clear) < 0 else []
    if not regular and f.has(*HYPERBOLIC) and (plain := by_definitions(f, HYPERBOLIC)) != f:
        return zeros(plain, x, low, high, depth + 1)
    divisor = S.One if regular else _divisor(f, x)
    ratio = f / divisor
    slope = derivative(f, x) * divisor - f * derivative(divisor, x)
    turns = [] if not depends(slope, x) or vanishes(slope) else zeros(slope, x, low, high, depth + 1)
    turns = ascending([*turns, *zeros(divisor, x, low, high, depth + 1)])
    return _between_turns(f, ratio, x, [low, *turns, high])


def _give_up(f: Expr, low: Expr, high: Expr) -> list[Expr]:
    raise Unsupported(f"cannot isolate the zeros of {brief(f)} between {brief(low)} and {brief(high)}; try it factored")


def _is_analytic_at(f: Expr, x: Symbol, point: Expr) -> bool:
    if is_infinite(point) or symbols_of(point) or symbols_of(f) != {x}:
        return False
    with ctx.workprec(128):
        return taylor(f, x, enclose(point), 2)[1].is_finite()


def _divisor(f: Expr, x: Symbol) -> Expr:
    """What to divide by, so that the derivative is simpler in the outermost generator."""
    ring = Ring(f)
    top, bottom = ring.fraction(f)
    for index, degree in enumerate(top.degrees()):
        generator = ring.generator(index)
        if degree > 0 and generator != x and depends(generator, x) and not isinstance(generator, (sin, cos)):
            parts = [part for part in collected(top, index) if not part.is_zero()]
            divisor = ring.expr(parts[0 if generator.is_Pow or isinstance(generator, exp) else -1]) / ring.expr(bottom)
            return Mul(*(factor**power for factor, power in factors(divisor)[1] if depends(factor, x)))
    return S.One


def _without_clear_ends(f: Expr, x: Symbol, low: Expr, high: Expr, depth: int) -> tuple[Expr, Expr] | None:
    """A shorter interval, if bounds show that `f` has no zero near a singular end. Derivatives of waves never do."""
    bounded = [node for node in nodes(f) if isinstance(node, BOUNDED) and depends(node, x)]
    for end, side, other in ((high, -1, low), (low, 1, high)):
        restless = [node for node in bounded if not _is_analytic_at(f, x, end) and _is_endless(node, x, end, side)]
        if restless and not has_parameters(f, x, low, high):
            if bounds_beside(f, x, end, enclose(other)).sign():
                return low, low
            cut = clear_from(f, x, end, side, other, lambda simpler: zeros(simpler, x, low, high, depth + 1))
            if cut is not None:
                return (low, cut) if side < 0 else (cut, high)
        if any(isinstance(node, (sin, cos)) for node in restless):
            raise EndlessZeros(f)
    return None


def _is_endless(wave: Expr, x: Symbol, end: Expr, side: int) -> bool:
    return is_infinite(limit(wave.args[-1], x, end, side))


def _between_turns(f: Expr, ratio: Expr, x: Symbol, points: list[Expr]) -> list[Expr]:
    """The zeros of `f`, if `ratio` has the same ones and is monotone between the points."""
    found = []
    for index, (low, high) in enumerate(pairwise(points)):
        if index and sign(substitute(f, x, low)) == 0:
            found.append(low)
        start, stop = limit(ratio, x, low, 1), limit(ratio, x, high, -1)
        if (first := sign(start)) * sign(stop) >= 0:
            continue
        if not has_parameters(f, x, low, high):
            found.append(Root(f, x, _towards(ratio, x, low, high, first), _towards(ratio, x, high, low, -first)))
        elif substitute(f, x, S.Zero) is S.Zero and compare(low, S.Zero) < 0 < compare(high, S.Zero):
            found.append(S.Zero)
        else:
            closed = invert(ratio, x, S.Zero, inside(low, high))
            found.append(closed[0] if closed and not closed[1] else Inverse(ratio, x, low, high, S.Zero, start, stop))
    return found


def _towards(f: Expr, x: Symbol, end: Expr, other: Expr, wanted: int) -> Expr:
    """A rational at or near `end` at which the monotone `f` has the sign that it has at that end."""
    if end.is_Rational and _is_analytic_at(f, x, end):
        return end
    point = inside(*ascending([end, other]))
    for leap in range(1, 200):
        if sign(substitute(f, x, point)) == wanted:
            return point
        nearer = point + sign(end) * (abs(point) + 1) * 2**leap if is_infinite(end) else end + (point - end) / 2**leap
        point = nearer if nearer.is_Rational else inside(*ascending([end, nearer]))
    return _give_up(f, end, other)
