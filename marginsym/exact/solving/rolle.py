"""The zeros of a function that cannot be undone, from the stretches on which it is monotone.

Bisection proves such stretches by enclosures. What it leaves open (a multiple zero, a singular end, a tail) and all
that has parameters goes to Rolle's theorem: between two zeros of the derivative lies one zero at most.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from flint import ctx
from sympy import Expr, Mul, S, Symbol, cos, erf, erfc, exp, sin

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import collected, factors, linear
from marginsym.exact.algebra.rewrite import by_definitions, nodes
from marginsym.exact.algebra.ring import Ring
from marginsym.exact.arithmetic import difference, multiplied, quotient
from marginsym.exact.balls.enclose import BITS, enclose, enclosed_sign, taylor
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.intervals import bounds_beside
from marginsym.exact.calculus import depends, derivative, has_parameters, size, substitute
from marginsym.exact.forms.reshape import in_lambert
from marginsym.exact.functions import HYPERBOLIC
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import ascending, compare, inside, is_infinite, known_sign, sign, sign_at
from marginsym.exact.solving.dominance import BOUNDED_ON_A_TAIL, zero_free_cut
from marginsym.exact.solving.invert import invert
from marginsym.exact.solving.isolate import isolate
from marginsym.exact.solving.naming import in_simplest_forms
from marginsym.limits import OverBudget, within_budget

# Finds the zeros of a simpler function of some variable between two ends.
Zeros = Callable[[Expr, Symbol, Expr, Expr], list[Expr]]

# Derivatives that have grown to this size are not getting simpler.
_MAX_DERIVATIVE_SIZE = 20_000
# Each leap is by a larger power of 2, so the last reaches numbers with thousands of digits.
_MAX_LEAPS = 200
# In the steps of `limits.spend`. Comparing the terms may itself lead to harder equations than the first.
_DOMINANCE_STEPS = 1500


class EndlessZeros(Unsupported):
    """The zeros may pile up at an end of the interval."""

    def __init__(self, f: Expr) -> None:
        super().__init__(
            f"{brief(f)} may have infinitely many zeros on the support; try a bounded support away from them"
        )

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Unsupported, self.args


def not_isolated(f: Expr, low: Expr, high: Expr) -> Unsupported:
    return Unsupported(
        f"cannot isolate the zeros of {brief(f)} between {brief(low)} and {brief(high)}; try it factored"
    )


def by_bisection(f: Expr, x: Symbol, low: Expr, high: Expr, zeros: Zeros) -> list[Expr]:
    """The zeros of a function without parameters."""
    points = []
    for bracket in isolate(f, x, low, high):
        if bracket.monotone:
            points += _between_turns(f, f, x, [bracket.low, bracket.high])
        else:
            points += by_rolle(f, x, bracket.low, bracket.high, zeros)
    return in_simplest_forms(points, f, x, low, high)


def by_rolle(f: Expr, x: Symbol, low: Expr, high: Expr, zeros: Zeros) -> list[Expr]:
    """The zeros of `f`, from those of its derivative. Near a singular end, that must also be simpler than `f`."""
    if size(f) > _MAX_DERIVATIVE_SIZE:
        raise not_isolated(f, low, high)
    divisor = S.One
    if not (_is_analytic_at(f, x, low) and _is_analytic_at(f, x, high)):
        if (clear := _without_clear_ends(f, x, low, high, zeros)) is not None:
            return zeros(f, x, *clear) if compare(*clear) < 0 else []
        if f.has(*HYPERBOLIC) and (plain := by_definitions(f, HYPERBOLIC)) != f:
            return zeros(plain, x, low, high)
        if (change := in_lambert(f, x)) is not None:
            # The derivative of W holds W again, but in W as the variable it is elementary.
            ends = ascending([limit(change.inner, x, low, 1), limit(change.inner, x, high, -1)])
            equations = [change.inner.args[0] - w * exp(w) for w in zeros(change.outer, change.variable, *ends)]
            return ascending(point for equation in equations for point in zeros(equation, x, low, high))
        divisor = _divisor(f, x)
    slope = (
        derivative(f, x)
        if divisor is S.One
        else difference(multiplied(derivative(f, x), divisor), multiplied(f, derivative(divisor, x)))
    )
    # Derivatives that grow may never end, but on a tail one term may outweigh the others.
    if size(slope) > 2 * size(f) and (clear := _without_a_clear_tail(f, x, low, high, zeros)) is not None:
        return zeros(f, x, *clear) if compare(*clear) < 0 else []
    turns = [] if not depends(slope, x) or vanishes(slope) else zeros(slope, x, low, high)
    return _between_turns(f, quotient(f, divisor), x, [low, *ascending([*turns, *zeros(divisor, x, low, high)]), high])


def _is_analytic_at(f: Expr, x: Symbol, point: Expr) -> bool:
    """True if balls show a finite value and slope at the point."""
    if is_infinite(point) or has_parameters(f, x, point):
        return False
    with ctx.workprec(BITS):
        return all(term.is_finite() for term in taylor(f, x, enclose(point), 2))


def _divisor(f: Expr, x: Symbol) -> Expr:
    """What to divide by, so that the derivative is simpler in the outermost generator."""
    ring = Ring(f)
    top, bottom = ring.fraction(f)
    generators = {index: ring.generator(index) for index, degree in enumerate(top.degrees()) if degree > 0}
    moving = [i for i, g in generators.items() if g != x and depends(g, x) and not isinstance(g, (sin, cos))]
    if not moving:
        return S.One
    # The derivative of erf brings in a new generator, so erf must go before those that could be removed for ever.
    index = next((i for i in moving if isinstance(generators[i], (erf, erfc))), moving[0])
    parts = [part for part in collected(top, index) if not part.is_zero()]
    is_power = generators[index].is_Pow or isinstance(generators[index], exp)
    divisor = ring.expr(parts[0 if is_power else -1]) / ring.expr(bottom)
    return Mul(*(factor**power for factor, power in factors(divisor)[1] if depends(factor, x)))


def _without_clear_ends(f: Expr, x: Symbol, low: Expr, high: Expr, zeros: Zeros) -> tuple[Expr, Expr] | None:
    """A shorter interval, if bounds show that `f` has no zero near a singular end. Derivatives of waves never do."""
    bounded = [node for node in nodes(f) if isinstance(node, BOUNDED_ON_A_TAIL) and depends(node, x)]
    # The derivatives of several bell curves do end, but after long searches far out, where the terms are huge.
    bells = [node for node in f.atoms(exp) if depends(node, x) and linear(node.exp, x) is None]
    for end, side, other in ((high, -1, low), (low, 1, high)):
        has_bells = is_infinite(end) and len(bells) > 1
        if not (bounded or has_bells) or _is_analytic_at(f, x, end):
            continue
        unbounded = [node for node in bounded if is_infinite(limit(node.args[-1], x, end, side))]
        if (unbounded or has_bells) and not has_parameters(f, x, low, high):
            if bounds_beside(f, x, end, enclose(other)).sign():
                return low, low
            cut = zero_free_cut(f, x, end, side, other, lambda simpler: zeros(simpler, x, low, high))
            if cut is not None:
                return (low, cut) if side < 0 else (cut, high)
        if any(isinstance(node, (sin, cos)) for node in unbounded):
            raise EndlessZeros(f)
    return None


def _without_a_clear_tail(f: Expr, x: Symbol, low: Expr, high: Expr, zeros: Zeros) -> tuple[Expr, Expr] | None:
    """A bounded interval that has all the zeros on a half-line, for a function with exponentials."""
    grows = any(depends(node, x) for node in f.atoms(exp))
    if not grows or is_infinite(low) == is_infinite(high) or has_parameters(f, x, low, high):
        return None
    end, side, other = (high, -1, low) if is_infinite(high) else (low, 1, high)
    search = partial(zero_free_cut, f, x, end, side, other, lambda simpler: zeros(simpler, x, low, high))
    try:
        cut = within_budget(search, _DOMINANCE_STEPS)
    except OverBudget:
        return None
    return None if cut is None else (low, cut) if side < 0 else (cut, high)


def _between_turns(f: Expr, ratio: Expr, x: Symbol, points: list[Expr]) -> list[Expr]:
    """The zeros of `f`, if `ratio` has the same ones and is monotone between the points."""
    found = []
    for index, (low, high) in enumerate(pairwise(points)):
        if index and sign_at(f, x, low) == 0:
            found.append(low)
        first = _sign_of_limit(ratio, x, low, 1)
        if first * _sign_of_limit(ratio, x, high, -1) >= 0:
            continue
        if has_parameters(f, x, low, high):
            found.append(_crossing_with_parameters(f, ratio, x, low, high))
        else:
            found.append(
                Root(
                    f, x, _rational_towards(ratio, x, low, high, first), _rational_towards(ratio, x, high, low, -first)
                )
            )
    return found


def _sign_of_limit(f: Expr, x: Symbol, end: Expr, side: int) -> int:
    # The exact value at a cut can be enormous: SymPy writes 12**(p/q) as the q-th root of an integer.
    found = enclosed_sign(f, {x: end}) if _is_analytic_at(f, x, end) else None
    return sign(limit(f, x, end, side)) if found is None else found


def _crossing_with_parameters(f: Expr, ratio: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """The one zero between the ends, where `ratio` is monotone: in closed form, or else as an `Inverse`."""
    if substitute(f, x, S.Zero) is S.Zero and compare(low, S.Zero) < 0 < compare(high, S.Zero):
        return S.Zero
    closed = invert(ratio, x, S.Zero, inside(low, high))
    if closed is not None and all(_keeps_its_sign(seam, x, low, high) for seam in closed.seams):
        return closed.formula
    return Inverse(ratio, x, low, high, S.Zero, limit(ratio, x, low, 1), limit(ratio, x, high, -1))


def _keeps_its_sign(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """Whether a line is seen to have no zero between two ends, without a split into cases."""
    line = linear(f, x)
    if line is None or not known_sign(line[1]):
        return False
    zero = -line[0] / line[1]
    return known_sign(low - zero) in (0, 1) or known_sign(zero - high) in (0, 1)


def _rational_towards(f: Expr, x: Symbol, end: Expr, other: Expr, wanted: int) -> Expr:
    """A rational at or near `end` at which the monotone `f` has the sign that it has at that end."""
    if end.is_Rational and _is_analytic_at(f, x, end):
        return end
    point = inside(*ascending([end, other]))
    for leap in range(1, _MAX_LEAPS):
        if sign_at(f, x, point) == wanted:
            return point
        nearer = point + sign(end) * (abs(point) + 1) * 2**leap if is_infinite(end) else end + (point - end) / 2**leap
        point = nearer if nearer.is_Rational else inside(*ascending([end, nearer]))
    raise not_isolated(f, end, other)
