"""Factoring, and reading an expression as a polynomial in one of its parts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import lru_cache

from flint import fmpq, fmpq_mpoly
from sympy import Add, Expr, Integer, Mul, Rational, S, Symbol, exp, preorder_traversal

from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.ring import Ring, expand
from marginsym.exact.arithmetic import multiplied, quotient, raised
from marginsym.exact.calculus import CACHE_SIZE, depends, symbols_of

Factors = tuple[Rational, tuple[tuple[Expr, int], ...]]

# Past this, a full factorisation could outlast the time limit inside flint.
_FACTORING_EFFORT = 300_000
# Past this degree, the zeros of a norm cost more to sort out than bisection does.
_MAX_NORM_DEGREE = 48
# The most `resultant_effort` that a caller should spend, since no time limit can stop flint.
LARGEST_RESULTANT = 20_000


@lru_cache(CACHE_SIZE)
def factors(expr: Expr) -> Factors:
    """A rational constant, and the factors with their integer powers, which are negative in the denominator.

    A sum that does not split is kept as it was written. A radical or an exponential is a factor as a whole.
    """
    if expr.is_Rational:
        return expr, ()
    if expr.is_Pow and expr.exp.is_Integer:
        constant, parts = factors(expr.base)
        return constant**expr.exp, tuple((factor, power * int(expr.exp)) for factor, power in parts)
    if expr.is_Add:
        return _factors_of_sum(expr)
    if not expr.is_Mul:
        return S.One, ((expr, 1),)
    constant, powers = S.One, Counter[Expr]()
    for argument in expr.args:
        scale, parts = factors(argument)
        constant *= scale
        for factor, power in parts:
            # Each sum was factored in a ring of its own, which chose the sign.
            is_opposite = factor.is_Add and any(known.is_Add for known in powers) and -factor in powers
            powers[-factor if is_opposite else factor] += power
            if is_opposite and power % 2:
                constant = -constant
    exponentials = [factor for factor in powers if isinstance(factor, exp)]
    if len(exponentials) > 1:
        whole = exp(expand(Add(*(factor.args[0] * powers.pop(factor) for factor in exponentials))))
        scale, rest = whole.as_coeff_Mul(rational=True)
        constant *= scale
        powers.update(part for part in Mul.make_args(rest) if part is not S.One)
    return constant, tuple((factor, power) for factor, power in powers.items() if power)


def _factors_of_sum(expr: Expr) -> Factors:
    """As `factors`, by flint in the ring of the generators."""
    ring = Ring(expr)
    top, bottom = ring.fraction(expr)
    (scale, above), (divisor, below) = _split(top), _split(bottom)
    parts = [*above, *((poly, -power) for poly, power in below)]
    if [power for _, power in parts] == [1] and len(top) > len(expr.args):
        return S.One, ((expr, 1),)
    return from_fmpq(scale / divisor), tuple((ring.expr(poly), int(power)) for poly, power in parts)


def _split(poly: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Into irreducible factors if that is affordable, and else into squarefree ones."""
    affordable = len(poly) * poly.total_degree() <= _FACTORING_EFFORT
    return poly.factor() if affordable else poly.factor_squarefree()


def factored(expr: Expr) -> Expr:
    constant, parts = factors(expr)
    return multiplied(constant, *(raised(factor, Integer(power)) for factor, power in parts))


def coefficients(expr: Expr, x: Symbol) -> list[Expr] | None:
    """The coefficients, from the constant up, if `expr` is a polynomial in `x`. A leading one may be a hidden zero."""
    if not depends(expr, x):
        return [expr]
    found = in_one_generator(expr, x)
    if found is None or found[0] != x or len(found[2]) > 1:
        return None
    return [quotient(coefficient, found[2][0]) for coefficient in found[1]]


def linear(expr: Expr, x: Symbol) -> list[Expr] | None:
    """The constant term and the slope, if `expr` is of degree 1 in `x`."""
    found = coefficients(expr, x)
    return found if found is not None and len(found) == 2 else None


@lru_cache(CACHE_SIZE)
def in_one_generator(expr: Expr, x: Symbol) -> tuple[Expr, list[Expr], list[Expr]] | None:
    """If `expr` is a rational function of one generator in `x`: that, and the coefficients above and below the line."""
    found = _in_one_generator(Ring(expr), expr, x)
    if found is None and len(symbols_of(expr)) > 1 and len(expr.atoms(exp)) > 1:
        # Beside the exponential of each symbol, exp(x + y) and exp(x - y) are split into factors.
        return _in_one_generator(Ring(expr, *map(exp, sorted(symbols_of(expr), key=str))), expr, x)
    return found


def _in_one_generator(ring: Ring, expr: Expr, x: Symbol) -> tuple[Expr, list[Expr], list[Expr]] | None:
    top, bottom = ring.fraction(expr)
    moving = [
        index
        for index, (base, monomial, _) in enumerate(ring.powers)
        if (depends(base, x) or depends(monomial, x)) and (top.degrees()[index] > 0 or bottom.degrees()[index] > 0)
    ]
    if len(moving) > 1:
        return None
    if not moving:
        return x, [ring.expr(top)], [ring.expr(bottom)]
    above, below = ([ring.expr(part) for part in collected(poly, moving[0])] for poly in (top, bottom))
    return ring.generator(moving[0]), above, below


def monomials(expr: Expr, variables: Collection[Symbol]) -> dict[Expr, Expr]:
    """The coefficient of each term of `expr` multiplied out, where all that is free of the variables is coefficient."""
    found: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero)
    whole = expand(expr)
    scale = Mul(*(part for part in Mul.make_args(whole) if symbols_of(part).isdisjoint(variables)))
    for term in Add.make_args(whole / scale if whole.is_Mul else whole):
        moving = [part for part in Mul.make_args(term) if not symbols_of(part).isdisjoint(variables)]
        found[Mul(*moving)] += Mul(*(part for part in Mul.make_args(term) if part not in moving))
    return {term: c * scale if whole.is_Mul else c for term, c in found.items()}


def norm(expr: Expr) -> Expr:
    """The product of the numerator's conjugates, over the radicals that are cheap to clear. It may be 0."""
    radicals = [node for node in preorder_traversal(expr) if node.is_Pow and node.exp.is_Rational and node.exp.q > 1]
    radicands = [node.base for node in radicals if node.base.is_Add or node.base.is_Mul]
    ring = Ring(expr, *radicands)
    top = ring.fraction(expr)[0]
    for index, (base, monomial, unit) in enumerate(ring.powers):
        wanted = monomial is S.One and unit.p == 1 and (base.is_Rational or base in radicands)
        if wanted and top.degrees()[index] > 0 and top.total_degree() * unit.q <= _MAX_NORM_DEGREE:
            above, below = ring.fraction(base)
            top = top.resultant(below * ring.context.gen(index) ** unit.q - above, index)
    return ring.expr(top)


def collected(poly: fmpq_mpoly, index: int) -> list[fmpq_mpoly]:
    """The coefficients of the powers of one generator, from the constant up."""
    groups: defaultdict[int, dict[tuple[int, ...], fmpq]] = defaultdict(dict)
    for powers, coefficient in poly.terms():
        groups[int(powers[index])][(*powers[:index], 0, *powers[index + 1 :])] = coefficient
    return [poly.context().from_dict(groups[power]) for power in range(max(groups, default=0) + 1)]


def resultant_effort(left: fmpq_mpoly, right: fmpq_mpoly, index: int) -> int:
    """A measure of the work for the resultant in one generator, which no time limit can stop once flint has begun."""
    return len(left) * len(right) * int(left.degrees()[index] * right.degrees()[index]) ** 2
