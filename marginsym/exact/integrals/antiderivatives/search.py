"""The search for an antiderivative."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

import sympy as sp
from flint import ctx
from sympy import Add, Dummy, Expr, Mul, S, Symbol, erf, erfc, exp

from marginsym.errors import Unsupported
from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored, factors, linear
from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.algebra.polynomials import from_polynomial, polynomial
from marginsym.exact.algebra.rewrite import by_definitions, split_products
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, multiplied, ratio
from marginsym.exact.balls.enclose import enclose, taylor
from marginsym.exact.calculus import CACHE_SIZE, depends, has_parameters, separate, size, symbols_of, without
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.functions import HYPERBOLIC
from marginsym.exact.integrals.angles import with_angles_joined
from marginsym.exact.integrals.antiderivatives.algebraic import (
    incomplete_beta,
    polynomial_antiderivative,
    powers,
    rational,
)
from marginsym.exact.integrals.antiderivatives.by_parts import by_parts
from marginsym.exact.integrals.antiderivatives.continuity import is_continuous
from marginsym.exact.integrals.antiderivatives.exponential import exponential
from marginsym.exact.integrals.antiderivatives.neighbourhood import (
    MAX_NESTED_METHODS,
    AntiderivativeSearch,
    Neighbourhood,
)
from marginsym.exact.integrals.antiderivatives.substitution import (
    inner_function,
    inverse_function,
    logarithmic,
    odd_rational,
    shifted,
)
from marginsym.exact.integrals.antiderivatives.trigonometric import trigonometric
from marginsym.exact.integrals.parts import parts_with, polynomial_factor, summands, sums_below
from marginsym.exact.signs.sign import inside, is_infinite
from marginsym.limits import activity

_MARK = sp.Dummy()
# Many integrands have no antiderivative, and for those the search must give up soon.
_MAX_STEPS = 24
# Enough that a wrong slope does not agree with the right one by chance.
_CHECKING_BITS = 96


@activity("integrating")
def antiderivative(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """A real antiderivative that is continuous between `low` and `high`, where `f` is analytic. None if none is found.

    >>> from sympy import S, Symbol
    >>> x = Symbol("x")
    >>> antiderivative(1/(x - 1), x, S(0), S(1))
    log(1 - x)
    """
    poly = polynomial(f, x)
    if poly is not None:
        return from_polynomial(poly.integral(), x)
    # With parameters, what is found depends on their current case.
    return (_searched if has_parameters(f, x, low, high) else _remembered)(f, x, low, high)


def _searched(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    search = AntiderivativeSearch(_local_antiderivative, _MAX_STEPS)
    try:
        near = Neighbourhood(x, _generic_point(low, high), search)
        found = near.antiderivative(f)
        if found is None:
            return None
        found = _gathered(with_angles_joined(found), x)
        return (
            found if _agrees(found, f, near) and is_continuous(found, f, x, low, high, search.may_break_down) else None
        )
    except Unsupported:  # a sign that cannot be had, or an expansion that is too large: the integral is still exact
        return None


# The whole mass of a segment, and that up to a point, come from one antiderivative.
_remembered = lru_cache(CACHE_SIZE)(_searched)


def _generic_point(low: Expr, high: Expr) -> Expr:
    """A point inside that is unlikely to be a centre of symmetry."""
    if symbols_of(low) or symbols_of(high):
        return inside(low, high) if is_infinite(low) or is_infinite(high) else (6 * low + 7 * high) / 13
    middle = inside(low, high)
    return added(multiplied(ratio(7, 13), middle), multiplied(ratio(6, 13), inside(middle, high)))


def _agrees(found: Expr, f: Expr, near: Neighbourhood) -> bool:
    """A cheap guard on methods that are right by construction: the result is real, and has the right slope."""
    if has_parameters(f, near.x, near.point):
        return not has_no_value(found)
    with ctx.workprec(_CHECKING_BITS):
        point = enclose(near.point)
        value, slope = taylor(found, near.x, point, 2)
        return bool(value.is_finite() and slope.is_finite() and slope.overlaps(enclose(f, {near.x: point})))


def _local_antiderivative(f: Expr, near: Neighbourhood) -> Expr | None:
    """An antiderivative near the point of `near`."""
    if near.depth >= MAX_NESTED_METHODS:
        return None
    constant, f = separate(f, near.x, Mul)
    found = _direct(f, near)
    if found is None and near.search.steps_left > 0 and not _is_normal_mass_under_a_conic(f, near.x):
        near.search.steps_left -= 1
        found = _first((trigonometric, _with_roots_taken, inner_function, _cancelled), f, near)
        if found is None:
            terms = summands(f, near.x)
            found = _term_by_term(terms, near) if len(terms) != 1 else _one_term(f, terms[0], near)
    return None if found is None else multiplied(constant, found)


def _is_normal_mass_under_a_conic(f: Expr, x: Symbol) -> bool:
    """Whether it is bell curves times error functions of no linear argument. The search is long, and in vain."""
    tails = {node: Dummy() for node in f.atoms(erf, erfc) if depends(node, x)}
    if not tails or any(linear(node.args[0], x) or linear(expand(node.args[0] ** 2), x) for node in tails):
        return False

    def is_a_bell(term: Expr) -> bool:
        moving = Mul.make_args(separate(term, x, Mul)[1])
        return all(isinstance(u, exp) for u in moving) and len(dense(Add(*(u.exp for u in moving)), x) or ()) == 3

    return all(map(is_a_bell, Add.make_args(expand(f.xreplace(tails)))))


def _direct(f: Expr, near: Neighbourhood) -> Expr | None:
    """The methods that take no step of the search."""
    poly = dense(f, near.x)
    if poly is not None:
        return polynomial_antiderivative(poly, near.x)
    return _first((odd_rational, rational, exponential, powers), f, near)


def _first(
    methods: Iterable[Callable[[Expr, Neighbourhood], Expr | None]], f: Expr, near: Neighbourhood
) -> Expr | None:
    return next((found for method in methods if (found := method(f, near)) is not None), None)


def _one_term(f: Expr, regrouped: Expr, near: Neighbourhood) -> Expr | None:
    """For an `f` that multiplies out to the single term `regrouped`. Either form may suit a method."""
    constant, term = separate(regrouped, near.x, Mul)
    if term != f and (found := near.antiderivative(term) if f.is_Add else _direct(term, near)) is not None:
        return constant * found
    methods = shifted, by_parts, incomplete_beta, logarithmic, inverse_function, _in_exponentials
    if f.is_Add:
        return None
    found = _first(methods, f, near)
    if found is None and term != f and (found := shifted(term, near)) is not None:
        return constant * found
    return found


def _term_by_term(terms: list[Expr], near: Neighbourhood) -> Expr | None:
    """None unless each term has an antiderivative. A term that succeeds gives its steps back to the search."""
    parts = []
    # The hardest comes first, so that failure is quick.
    for term in sorted(terms, key=lambda term: -size(polynomial_factor(term, near.x)[1])):
        before = near.search.steps_left
        if (part := near.antiderivative(term)) is None:
            return None
        near.search.steps_left = before
        parts.append(part)
    return added(*parts)


def _cancelled(f: Expr, near: Neighbourhood) -> Expr | None:
    """Where a denominator cancels only across terms, as in eta times the mixture of the class densities."""
    if not sums_below(f, near.x):
        return None
    plain = factored(f)
    return None if sums_below(plain, near.x) else near.deeper().antiderivative(plain)


def _with_roots_taken(f: Expr, near: Neighbourhood) -> Expr | None:
    """Where a square or an exponential hides under a root or a logarithm, as in sqrt(eta*(1 - eta))."""
    x = near.x
    holders = [n for n in parts_with(f, x) if isinstance(n, sp.log) or (n.is_Pow and not n.exp.is_integer)]
    squares = {node.args[0]: _by_pythagoras(node.args[0]) for node in holders}
    parts = [part for held in squares.values() for part in factors(held)[1] if depends(part[0], x)]
    if not any(abs(power) > 1 or isinstance(factor, sp.exp) for factor, power in parts):
        return None
    plain = split_products(f.xreplace(squares), near.orientation)
    found = None if plain == f else near.deeper().antiderivative(factored(plain))
    near.search.may_break_down |= found is not None
    return found


def _by_pythagoras(expr: Expr) -> Expr:
    """1 - cos(u)**2 as sin(u)**2, 1 - cos(u) as 2*sin(u/2)**2, and the like."""
    for wave in expr.atoms(sp.sin, sp.cos):
        other = (sp.cos if isinstance(wave, sp.sin) else sp.sin)(wave.args[0])
        if not (short := expand(expand(expr).xreplace({wave**2: 1 - other**2}))).is_Add:
            return short
    constant, parts = factors(expr)
    squares = [(_in_half_angles(part), power) for part, power in parts]
    return expr if squares == list(parts) else Mul(constant, *(part**power for part, power in squares))


def _in_half_angles(expr: Expr) -> Expr:
    """A multiple of 1 ± cos(u), 1 ± sin(u) or cosh(u) ± 1 as one of a square."""
    constant, term = expr.as_coeff_Add()
    scale, wave = term.as_coeff_Mul()
    if abs(constant) != abs(scale) or not isinstance(wave, sp.sin | sp.cos | sp.cosh):
        return expr
    half = wave.args[0] / 2
    if isinstance(wave, sp.sin):
        return constant * (sp.cos(half) + scale / constant * sp.sin(half)) ** 2
    if isinstance(wave, sp.cos):
        return 2 * constant * (sp.cos if scale == constant else sp.sin)(half) ** 2
    return 2 * scale * (sp.cosh if scale == constant else sp.sinh)(half) ** 2


def _in_exponentials(f: Expr, near: Neighbourhood) -> Expr | None:
    """With the hyperbolic functions written in exponentials."""
    parts = parts_with(f, near.x)
    waves = [node for node in parts if isinstance(node, HYPERBOLIC)]
    marked = f.xreplace({node: _MARK for node in parts if isinstance(node, (sp.exp, *HYPERBOLIC))})
    if not waves or (depends(marked, near.x) and not all(isinstance(wave, (sp.sinh, sp.cosh)) for wave in waves)):
        return None
    return near.antiderivative(f.xreplace({wave: by_definitions(wave) for wave in waves}))


def _gathered(found: Expr, x: Symbol) -> Expr:
    """Without a constant term, and with the coefficient of each function collected, if that is shorter."""
    groups: defaultdict[Expr, list[Expr]] = defaultdict(list)

    def collect(term: Expr, scale: Expr) -> None:
        poly, kernel = polynomial_factor(term, x)
        total = next((factor for factor in Mul.make_args(kernel) if factor.is_Add), None)
        if total is not None:
            for part in total.args:
                collect(multiplied(part, without(kernel, total)), multiplied(scale, poly))
        else:
            groups[kernel].append(multiplied(scale, poly))

    collect(found, S.One)
    sums = {kernel: added(*polys) for kernel, polys in groups.items()}
    sums[S.One] = separate(expand(sums.get(S.One, S.Zero)), x, Add)[1]
    gathered = added(
        *(multiplied(kernel, min(shortest(poly), factored(poly), key=size)) for kernel, poly in sums.items())
    )
    return min(gathered, separate(found, x, Add)[1], key=size)
