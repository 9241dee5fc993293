"""The first terms of an expression, and of the mass where a margin is small."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import derivative
from marginsym.exact.series.expander import SUSPICIOUS_DEPTH, Expander
from marginsym.exact.series.reversion import Reversion, tail_integral
from marginsym.exact.series.scale import compare_growth, power_of_x
from marginsym.exact.series.terms import Term, as_terms, first_terms
from marginsym.exact.series.truncated import Series, SeriesTerm, TooShallow, total
from marginsym.exact.signs.sign import is_infinite
from marginsym.limits import activity

# How many terms may cancel, between ends or in a reversion, beyond one for each that is asked for.
_SPARE_TERMS = 10


def leading(expr: Expr, x: Symbol, point: Expr, side: int) -> Term:
    """The leading term in u, the distance to the point, or 1/|x| at infinity.

    >>> from sympy import S, Symbol, sin
    >>> x = Symbol("x")
    >>> leading(x - sin(x), x, S.Zero, -1).at(Symbol("u"))
    -u**3/6
    """
    terms = expansion(expr, x, point, side, 1)
    if not terms:
        raise Unsupported(f"{brief(expr)} is 0 near {x} = {brief(point)}, so it has no leading term")
    return terms[0]


@activity("expanding")
def expansion(expr: Expr, x: Symbol, point: Expr, side: int, terms: int) -> list[Term]:
    """The first nonzero terms in u. There are fewer only if the expression is proved to be their sum.

    >>> from sympy import S, Symbol
    >>> x = Symbol("x")
    >>> [term.at(x) for term in expansion(x**x, x, S.Zero, 1, 2)]
    [1, -x*log(1/x)]
    """
    near = Expander(x, point, side)
    for depth, series in near.attempts(expr, terms):
        found = first_terms(series, terms)
        if len(found) == terms or series.remainder is None:
            return as_terms(found)
        if depth >= SUSPICIOUS_DEPTH and near.vanishes(expr - _sum_at(found, near.distance())):
            return as_terms(found)
    raise near.refusal(expr, "the leading term" if terms == 1 else f"{terms} terms")


def _sum_at(terms: Iterable[SeriesTerm], u: Expr) -> Expr:
    return Add(*(c * monomial.at(u, lambda exponent: exponent) for monomial, c in terms))


class End(NamedTuple):
    """One side of a point, where a positive margin tends monotonically to 0 and a density is integrable."""

    margin: Expr
    density: Expr
    x: Symbol
    point: Expr
    side: int


def small_mass(ends: Sequence[End], terms: int = 1, exact: tuple[Expr, Symbol] | None = None) -> list[Term]:
    """The first nonzero terms, as t tends to 0, of the mass near the ends where the margin is at most t.

    There are fewer only if the mass is proved to be their sum. `exact`, a closed form of the mass for small t and its
    symbol, helps with that proof.

    >>> from sympy import S, Symbol
    >>> x = Symbol("x")
    >>> ends = [End(x**2/4, S.Half, x, S.Zero, side) for side in (1, -1)]
    >>> [term.at(Symbol("t")) for term in small_mass(ends, 3)]
    [2*sqrt(t)]
    """
    expanders = [Expander(end.x, end.point, end.side) for end in ends]
    masses: list[Series | None] = [None] * len(ends)
    whole, depth, most = None, terms, 2 * terms + _SPARE_TERMS
    while True:
        for k, (end, mass) in enumerate(zip(ends, masses, strict=True)):
            if mass is None or (whole is not None and _holds_back(mass, whole)):
                masses[k] = _mass(end.margin, end.density, expanders[k], depth)
        if None not in masses:
            whole = total((mass for mass in masses if mass is not None), depth)
            found = first_terms(whole, terms)
            if len(found) == terms or whole.remainder is None:
                return as_terms(found)
            if exact is not None and found and _is_closed_form(*exact, found):
                return as_terms(found)
        if depth >= most:
            break
        depth = min(2 * depth, most)
    stuck = masses.index(None) if None in masses else 0
    wanted = "the leading term" if terms == 1 else f"{terms} terms (try fewer)"
    raise expanders[stuck].refusal(ends[stuck].margin, f"{wanted} of the mass at small values")


def _is_closed_form(mass: Expr, t: Symbol, terms: list[SeriesTerm]) -> bool:
    return Expander(t, S.Zero, 1).vanishes(mass - _sum_at(terms, t))


def _holds_back(mass: Series, whole: Series) -> bool:
    """Whether the sum would be known further if this part were."""
    return mass.remainder is not None and compare_growth(mass.remainder, whole.remainder or mass.remainder) >= 0


@activity("expanding the mass at small values of")
def _mass(margin: Expr, density: Expr, near: Expander, depth: int) -> Series | None:
    """The mass near one end as a series in 1/t: integrate the density, and revert the series of 1/margin."""
    try:
        weight = near.with_leading_term(density, depth)
        if not is_infinite(near.point):
            weight = weight.scaled(S.One, power_of_x(S(-2)))
        mass = Reversion(near.reciprocal(margin, depth), depth).in_new(tail_integral(weight, depth))
    except TooShallow:
        return None
    if mass.remainder is not None and 0 < 2 * len(mass.terms) <= depth:
        # So few terms may be all there are, and then their derivative is the density.
        slope = derivative(_sum_at(mass.terms, margin), near.x)
        if near.vanishes(slope - near.side * density):
            return Series(mass.terms)
    return mass
