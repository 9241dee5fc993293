"""Integrals in one answer that are mirror images of each other."""

from __future__ import annotations

from itertools import combinations

from sympy import Add, Expr

from marginsym.exact.calculus import size, substitute
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, unevaluated_integral
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, known_sign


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
