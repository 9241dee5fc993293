"""A sum of arctangents in the level t, as one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from sympy import Add, Expr, Mul, S, Symbol, atan, gcd, pi

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import has_parameters, size, substitute, weighted_terms
from marginsym.exact.forms.surds import rationalised
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import inside
from marginsym.exact.solving.pieces import Undefined, pieces

# The tangent of a sum of more angles than this is longer than they are.
_MOST_ANGLES = 8


def with_arcs_joined(formula: Expr, t: Symbol, low: Expr, high: Expr) -> Expr | None:
    """A shorter formula that is equal for low < t < high, by the addition formula of the tangent.

    Two angles with one tangent differ by a multiple of pi. If both are continuous, one point tells which.
    """
    if not formula.is_Add or formula.count(atan) < 2 or has_parameters(formula, t, low, high):
        return None
    constant, terms = weighted_terms(formula, t)
    if not all(isinstance(arc, atan) and (weight / terms[0][0]).is_Rational for weight, arc in terms):
        return None
    unit = terms[0][0] * reduce(gcd, (weight / terms[0][0] for weight, _ in terms))
    counts = [(int(weight / unit), arc) for weight, arc in terms]
    if sum(abs(count) for count, _ in counts) > _MOST_ANGLES:
        return None
    angle, point = Add(*(count * arc for count, arc in counts)), inside(low, high)
    try:
        tangent = _tangent(
            [arc.args[0] if count > 0 else -arc.args[0] for count, arc in counts for _ in range(abs(count))]
        )
        forms = [] if tangent is None else sorted(_angles_with(tangent), key=size)
        for form in forms:
            if size(form) < size(angle) and all(len(pieces(own, t, low, high)) == 1 for own in (form, angle)):
                turns = enclose(substitute(angle - form, t, point) / pi).unique_fmpz()
                return None if turns is None else tidy(constant + unit * int(turns) * pi) + unit * form
    except (Unsupported, Undefined):  # the long form is exact too
        return None
    return None


def _tangent(tangents: list[Expr]) -> Expr | None:
    """That of the sum of some angles, from the real and imaginary parts of the product of the numbers 1 + iu."""
    real, imaginary = S.One, S.Zero
    for u in tangents:
        real, imaginary = real - imaginary * u, imaginary + real * u
    return _plain(imaginary / real)


def _plain(quotient: Expr) -> Expr | None:
    found = rationalised(quotient)
    return found and tidy(found[0])


def _angles_with(tangent: Expr) -> Iterator[Expr]:
    """The arctangent and, if the secant needs no new root, twice that of the half angle."""
    yield atan(tangent)
    square = _plain(1 + tangent**2)
    constant, parts = (S.Zero, ()) if square is None else factors(square)
    if constant.is_positive and (constant**S.Half).is_Rational and all(power % 2 == 0 for _, power in parts):
        secant = Mul(constant**S.Half, *(factor ** (power // 2) for factor, power in parts))
        halves = (_plain(tangent / (1 + way * secant)) for way in (1, -1) if 1 + way * secant != 0)
        yield from (2 * atan(half) for half in halves if half is not None)
