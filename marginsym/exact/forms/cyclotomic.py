"""A rational expression in sines and cosines of rational angles, as a linear combination of cosines."""

from __future__ import annotations

import math
from functools import reduce

from flint import fmpq_poly, fmpz_poly
from sympy import Add, Expr, Rational, S, cos, pi, sin

from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq

_FINEST = 120


def as_cosines(expr: Expr) -> Expr | None:
    """None for an expression of any other kind."""
    turns = {node: turn for node in _leaves(expr) if (turn := _turn(node)) is not None}
    parts = math.lcm(*(turn.q for turn in turns.values()))
    if not turns or parts > _FINEST or not all(node.is_Rational or node in turns for node in _leaves(expr)):
        return None
    # Everything is a polynomial in c = cos(pi/parts), modulo the minimal polynomial of c.
    modulus = fmpq_poly(fmpz_poly.cos_minpoly(2 * parts))(fmpq_poly([0, 2]))

    def convert(node: Expr) -> fmpq_poly:
        if node.is_Rational:
            return fmpq_poly([to_fmpq(node)])
        if node.is_Pow:
            base = convert(node.base)
            return (base if node.exp > 0 else base.xgcd(modulus)[1]) ** abs(int(node.exp)) % modulus
        if node in turns:
            return _cosine(abs(int(turns[node] * parts))) % modulus
        return reduce(lambda a, b: (a + b if node.is_Add else a * b) % modulus, map(convert, node.args))

    rest, terms = convert(expr), []
    while not rest.is_zero():
        k = rest.degree()
        multiple = rest[k] / _cosine(k)[k]
        terms.append(from_fmpq(multiple) * cos(Rational(k, parts) * pi))
        rest -= multiple * _cosine(k)
    return Add(*terms)


def _leaves(expr: Expr) -> list[Expr]:
    inner = expr.args if expr.is_Add or expr.is_Mul else (expr.base,) if expr.is_Pow and expr.exp.is_Integer else ()
    return [leaf for part in inner for leaf in _leaves(part)] if inner else [expr]


def _turn(node: Expr) -> Rational | None:
    """The q for which `node` is cos(q pi)."""
    if not isinstance(node, (sin, cos)) or not (turn := node.args[0] / pi).is_Rational:
        return None
    return turn if isinstance(node, cos) else S.Half - turn


def _cosine(k: int) -> fmpq_poly:
    return fmpq_poly(fmpz_poly.chebyshev_t(k))
