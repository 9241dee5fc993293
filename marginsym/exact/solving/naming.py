"""Give an isolated zero its simplest exact name."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, ctx, fmpq_poly
from sympy import Expr, Rational, S, Symbol, cos, oo, pi, sqrt

from marginsym.exact.algebra.polynomials import from_fmpq, from_polynomial, isolating_intervals, polynomial, root_bound
from marginsym.exact.arithmetic import added, difference, multiplied, quotient, ratio
from marginsym.exact.balls.enclose import ball_sign, enclose, taylor
from marginsym.exact.balls.implicit import Root
from marginsym.exact.balls.recognise import guesses, rational_in
from marginsym.exact.calculus import size, substitute, symbols_of
from marginsym.exact.signs.algebraic import evaluated
from marginsym.exact.signs.identity import image_of, vanishes
from marginsym.exact.signs.sign import compare, floor_of, is_infinite
from marginsym.exact.solving.invert import invert
from marginsym.limits import MAX_DEGREE

# Enough to tell a fraction with a denominator of 20 digits from a coincidence.
_BITS = 160
# A longer closed form says less than the equation does.
_MAX_FORMULA_SIZE = 40
# If its neighbours are closer than this many decimals, a root keeps the bracket in which it was found.
_MAX_DIGITS = 30


def polynomial_zeros(irreducible: fmpq_poly, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
    """The zeros of an irreducible polynomial between two ends, in order."""
    poly = irreducible.numer()
    if poly.degree() <= 2:
        return [
            root for root in _low_degree_zeros(*map(int, poly.coeffs())) if compare(low, root) < 0 < compare(high, root)
        ]
    reach = root_bound(poly)
    start = -reach if is_infinite(low) or symbols_of(low) else max(-reach, int(floor_of(low)))
    stop = reach if is_infinite(high) or symbols_of(high) else min(reach, -int(floor_of(-high)))
    found = isolating_intervals(poly, start, stop) if start < stop else []
    if not found:
        return []
    function = from_polynomial(fmpq_poly(poly), x)
    roots = [Root(function, x, from_fmpq(a), from_fmpq(b)) for a, b in found]
    wanted = [index for index, root in enumerate(roots) if compare(low, root) < 0 < compare(high, root)]
    return in_simplest_forms(roots, function, x, -oo, oo, wanted)


def _low_degree_zeros(c: int, b: int, a: int = 0) -> list[Expr]:
    """The real zeros of a x**2 + b x + c, in order, for a >= 0."""
    if not a:
        return [ratio(-c, b)]
    if b * b < 4 * a * c:
        return []
    centre, reach = ratio(-b, 2 * a), sqrt(ratio(b * b - 4 * a * c, 4 * a * a))
    return [difference(centre, reach), added(centre, reach)]


def in_simplest_forms(
    points: list[Expr], f: Expr, x: Symbol, low: Expr, high: Expr, wanted: list[int] | None = None
) -> list[Expr]:
    """All the zeros of `f` between two ends, or those `wanted`, each in closed form or in a readable bracket."""
    chosen = range(len(points)) if wanted is None else wanted
    names = dict(enumerate(points))
    nameless = []
    for index in chosen:
        if isinstance(point := points[index], Root):
            closed = _closed_form(point)
            names[index] = point if closed is None else closed
            nameless += [index] * (closed is None)
    edges = [low, *names.values(), high]
    unnamed: list[Expr] = []
    # From the right, so that of two mirror images the positive one has the name.
    for index in reversed(nameless):
        opposite = names[len(points) - 1 - index]
        # A twin stands as far from the other end, or lies a period away.
        twins = [*([opposite] if opposite in unnamed else []), *unnamed[-2:]]
        image = next((found for twin in twins if (found := image_of(twin, points[index])) is not None), None)
        if image is None:
            unnamed.append(_readable(points[index], f, x, edges[index], edges[index + 2]))
        names[index] = unnamed[-1] if image is None else image
    return [names[index] for index in chosen]


def _closed_form(root: Root) -> Expr | None:
    """A guessed constant that is proved to be the root, or else a short solution of its equation."""
    poly = polynomial(root.function, root.variable)
    with ctx.workprec(_BITS):
        ball = enclose(root)
        # A polynomial here is irreducible and not quadratic, so none of the usual guesses can be its root.
        candidates = list(guesses(ball) if poly is None else () if _is_biquadratic(poly) else _cosines(ball))
        within = [c for c in candidates if enclose(root.low) < enclose(c) and enclose(c) < enclose(root.high)]
    for candidate in within:
        if vanishes(evaluated(root.function, root.variable, candidate)):
            return candidate
    x = Symbol(root.variable.name)
    found = invert(substitute(root.function, root.variable, x), x, root.level, root)
    if found is None or size(found.formula) > _MAX_FORMULA_SIZE:
        return None
    # Later steps must see that the function vanishes there, as they always do at a `Root`.
    return found.formula if poly is not None or vanishes(root.residual(found.formula)) else None


def _is_biquadratic(poly: fmpq_poly) -> bool:
    return bool(poly.degree() == 4 and poly.deflation()[1] > 1)


def _cosines(ball: arb) -> Iterator[Expr]:
    """The guesses cos(r pi) and 2 cos(r pi), with a rational r, that lie in the ball."""
    for radius in (1, 2):
        turn = rational_in((ball / radius).acos() / arb.pi())
        if turn is not None and turn.q <= 4 * MAX_DEGREE:
            # With an acute angle, mirror images cancel in a sum.
            way, angle = (1, turn) if turn < S.Half else (-1, 1 - turn)
            yield way * radius * cos(angle * pi, evaluate=False)


def _readable(root: Root, f: Expr, x: Symbol, before: Expr, after: Expr) -> Root:
    """The root in the widest decimal bracket that stays clear of the neighbouring zeros of `f`."""
    # A multiple zero is the root of a derivative, whose other zeros may lie nearer than those neighbours.
    is_own = root.function == substitute(f, x, root.variable)
    for digits in range(_MAX_DIGITS):
        unit = Rational(1, 10**digits)
        low = multiplied(floor_of(quotient(root, unit)), unit)
        is_clear = compare(before, low) < 0 < compare(after, low + unit) and compare(low, root)
        if is_clear and (is_own or _is_monotone(root.function, root.variable, low, low + unit)):
            return root.within(low, low + unit)
    return root


def _is_monotone(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    with ctx.workprec(_BITS):
        return bool(ball_sign(taylor(f, x, enclose(low).union(enclose(high)), 2)[1]))
