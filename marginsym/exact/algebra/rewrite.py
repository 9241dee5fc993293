"""Rewrite related functions in the same few generators, so that identities between them become algebra."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Container
from functools import lru_cache
from itertools import chain

import sympy as sp
from flint import fmpq_poly, fmpz_poly
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S, cos, exp, log, pi, sin

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.polynomials import from_polynomial
from marginsym.exact.algebra.ring import common_measure, expand, linear_terms, prime_powers
from marginsym.exact.arithmetic import multiplied
from marginsym.exact.calculus import CACHE_SIZE, applied, rebuilt, size
from marginsym.exact.functions import RECORDS, functions_where
from marginsym.exact.functions.record import Treatment

# The sign of a factor of a positive quantity, or None where it is not known.
Orientation = Callable[[Expr], int | None]

# A multiple of an angle, or a shift in a gamma function, becomes a polynomial of that degree.
_MAX_MULTIPLE = 64

_UNFOLDED = frozenset(functions_where(lambda record: record.unfolds_in_proofs))


def is_open(expr: Basic) -> bool:
    """Whether the arguments of a node are ordinary expressions, which may be rewritten."""
    return bool(expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function) and all(
        isinstance(argument, Expr) for argument in expr.args
    )


def is_radical(node: Basic) -> bool:
    """Whether a node is a power whose exponent is not a plain integer."""
    return bool(node.is_Pow and not node.exp.is_Integer)


@lru_cache(CACHE_SIZE)
def nodes(expr: Expr) -> tuple[Expr, ...]:
    """Every part of `expr`, short of the inside of a root or an integral."""
    return (expr, *chain.from_iterable(map(nodes, expr.args))) if is_open(expr) else (expr,)


def transformed(expr: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """`rule` applied to every part, from the inside out."""
    done: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node not in done:
            arguments = tuple(map(visit, node.args)) if is_open(node) else node.args
            done[node] = rule(node if arguments == node.args else rebuilt(node, arguments))
        return done[node]

    return visit(expr)


def by_definitions(expr: Expr, kinds: Container[type] = _UNFOLDED) -> Expr:
    """`expr` in exp, log, sin, cos and the like, in place of the functions that are defined by them."""

    def rule(node: Expr) -> Expr:
        record = RECORDS[type(node)] if type(node) in kinds else None
        if record is None or record.definition is None:
            return node
        plain = record.definition(*node.args)
        # An abbreviation may stand for a function that has a definition itself, as coth does for 1/tanh.
        return by_definitions(plain, kinds) if record.treatment is Treatment.ABBREVIATION else plain

    return transformed(expr, rule)


def split_products(expr: Expr, orientation: Orientation) -> Expr:
    """Logarithms and powers of products, taken factor by factor, and other arguments multiplied out."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, log):
            return Add(
                *(
                    multiplied(S(power), applied(log, base))
                    for base, power in _positive_factors(node.args[0], orientation)
                )
            )
        if is_radical(node):
            return Mul(*(Pow(base, power * node.exp) for base, power in _positive_factors(node.base, orientation)))
        if node.is_Function and is_open(node) and not isinstance(node, exp):
            return reduced_gamma(node.func(*map(expand, node.args)))
        return node

    return transformed(expr, rule)


def _positive_factors(expr: Expr, orientation: Orientation) -> list[tuple[Expr, Expr]]:
    """Positive bases and their exponents, whose product is the positive `expr`. Factors of unknown sign stay as one."""
    constant, parts = factors(expr)
    if not constant or (constant.p < 0 and not parts):
        return [(expr, S.One)]
    found, rest = [], S.One if constant.p > 0 else S.NegativeOne
    for factor, power in parts:
        base, exponent = factor.as_base_exp()
        direction = 1 if base is S.Exp1 else orientation(base)
        if base.is_Rational and base.p > 0:
            found += [(prime, count * exponent * power) for prime, count in prime_powers(base)]
        elif direction and (direction > 0 or exponent.is_Integer):
            found.append((expand(direction * base), exponent * power))
            rest *= direction ** (power * exponent) if direction < 0 else 1
        else:
            rest *= factor**power
    if rest is S.NegativeOne:
        return [(expr, S.One)]
    return [*prime_powers(abs(constant)), *found, (expand(rest), S.One)]


def reduced_gamma(node: Expr) -> Expr:
    """Gamma at an argument shifted by an integer, as a multiple of one without the shift."""
    if not isinstance(node, sp.gamma):
        return node
    shift = math.floor(node.args[0].as_coeff_Add(rational=True)[0])
    start = node.args[0] - shift
    if not 0 < shift <= _MAX_MULTIPLE or start.is_positive is not True:
        return node
    return Mul(sp.gamma(start), *(start + step for step in range(shift)))


def with_gammas_joined(expr: Expr) -> Expr:
    """Γ(s + n) as a multiple of Γ(s), if that occurs too, and so has a value. Any other is `reduced_gamma`."""
    starts = [call.args[0] for call in expr.atoms(sp.gamma)]

    def joined(node: Expr) -> Expr:
        shifts = [node.args[0] - start for start in starts] if isinstance(node, sp.gamma) else []
        shift = max((n for n in shifts if n.is_Integer and 0 < n <= _MAX_MULTIPLE), default=0)
        if not shift:
            return reduced_gamma(node)
        start = node.args[0] - shift
        return Mul(reduced_gamma(sp.gamma(start)), *(start + step for step in range(shift)))

    return transformed(expr, joined)


def without_squares(expr: Expr, wave: Expr, square: Expr) -> Expr:
    """`expr` with each power of `wave` lowered to the first at most, given its square."""

    def rule(node: Expr) -> Expr:
        if node.is_Pow and node.base == wave and node.exp.is_Integer and node.exp > 1:
            return square ** (node.exp // 2) * wave ** (node.exp % 2)
        return node

    return transformed(expr, rule)


def without_squared_cosines(expr: Expr) -> Expr:
    """With 1 - sin(u)**2 for each cos(u)**2."""

    def rule(node: Expr) -> Expr:
        if node.is_Pow and isinstance(node.base, cos) and node.exp.is_Integer and node.exp > 1:
            return (1 - sin(*node.base.args) ** 2) ** (node.exp // 2) * node.base ** (node.exp % 2)
        return node

    return transformed(expr, rule)


def in_common_angles(expr: Expr) -> Expr:
    """Each sine and cosine as a polynomial in those of a few independent angles."""
    waves = sorted({node for node in nodes(expr) if isinstance(node, (sin, cos))}, key=size)
    multiples = defaultdict(list)
    for wave in waves:
        for multiple, angle in linear_terms(wave.args[0]):
            multiples[angle].append(multiple)
    units = {angle: common_measure(found) for angle, found in multiples.items()}

    def rule(node: Expr) -> Expr:
        if not isinstance(node, (sin, cos)):
            return node
        cosine, sine = S.One, S.Zero
        for multiple, angle in linear_terms(node.args[0]):
            c, s = _multiple_angle(multiple, angle, units.get(angle, multiple))
            if cosine is not S.One or sine is not S.Zero:
                c, s = cosine * c - sine * s, sine * c + cosine * s
            cosine, sine = c, s
        return sine if isinstance(node, sin) else cosine

    return transformed(expr, rule)


def _multiple_angle(multiple: Rational, angle: Expr, unit: Rational) -> tuple[Expr, Expr]:
    """The cosine and sine of multiple*angle through those of unit*angle, by Chebyshev's polynomials."""
    count = multiple / unit
    if angle is pi or not count.is_Integer or abs(count) > _MAX_MULTIPLE:
        return cos(multiple * angle), sin(multiple * angle)
    c, s, n = applied(cos, multiplied(unit, angle)), applied(sin, multiplied(unit, angle)), abs(int(count))
    first, second = (from_polynomial(fmpq_poly(p), c) for p in (fmpz_poly.chebyshev_t(n), fmpz_poly.chebyshev_u(n - 1)))
    return first, multiplied(second, s, S(1 if count > 0 else -1))
