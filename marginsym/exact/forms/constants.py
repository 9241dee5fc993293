"""Rules for constants: a guess from a ball that is then proved, or arithmetic in a cyclotomic field."""

from __future__ import annotations

import math
from functools import reduce

import sympy as sp
from flint import ctx, fmpq_poly
from sympy import Add, Expr, Rational, S, cos, pi, sin

from marginsym.exact.algebra.polynomials import chebyshev, from_fmpq, minimal_polynomial_of_cosine, to_fmpq
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.recognise import guesses, rational_in
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.functions import ARCS
from marginsym.exact.signs.algebraic import is_algebraic, is_algebraic_zero
from marginsym.exact.signs.identity import vanishes

# A shorter constant is not worth a guess and its proof.
_MIN_RECOGNISED_SIZE = 10
# Enough to tell a fraction with a denominator of 25 digits from a coincidence.
_RECOGNISING_BITS = 192
# Angles are taken down to pi over this. The degree of the field grows with it, and so does the sum of cosines.
_MAX_ANGLE_DENOMINATOR = 120


def recognised(expr: Expr) -> Expr:
    """A long algebraic constant as the rational or square root that it is proved to be."""
    if size(expr) < _MIN_RECOGNISED_SIZE or symbols_of(expr) or not is_algebraic(expr):
        return expr
    with ctx.workprec(_RECOGNISING_BITS):
        simple = [guess for guess in guesses(enclose(expr)) if is_algebraic(guess)]
    return next((guess for guess in simple if is_algebraic_zero(Add(expr, -guess, evaluate=False))), expr)


def as_one_angle(expr: Expr) -> Expr:
    """A constant sum of arcs, as the one arctangent of a rational and the multiple of pi that it is proved to be."""
    terms = [] if symbols_of(expr) else [term.as_coeff_Mul(rational=True)[1] for term in Add.make_args(expr)]
    arcs = sum(isinstance(term, ARCS) for term in terms)
    if arcs < 2 or arcs + (pi in terms) < len(terms):
        return expr
    with ctx.workprec(_RECOGNISING_BITS):
        ball = enclose(expr)
        slope = rational_in(ball.tan())
        arc = S.Zero if slope is None else sp.atan(slope)
        turn = rational_in((ball - enclose(arc)) / enclose(pi))
    return arc + turn * pi if turn is not None and vanishes(expr - arc - turn * pi) else expr


def as_cosines(expr: Expr) -> Expr | None:
    """A rational expression in sines and cosines of rational angles as a linear combination of cosines, or None."""
    turns = {node: turn for node in _leaves(expr) if (turn := _turn(node)) is not None}
    parts = math.lcm(*(turn.q for turn in turns.values()))
    if (
        not turns
        or parts > _MAX_ANGLE_DENOMINATOR
        or not all(node.is_Rational or node in turns for node in _leaves(expr))
    ):
        return None
    # Everything is a polynomial in c = cos(pi/parts), modulo the minimal polynomial of c.
    modulus = minimal_polynomial_of_cosine(2 * parts)

    def convert(node: Expr) -> fmpq_poly:
        if node.is_Rational:
            return fmpq_poly([to_fmpq(node)])
        if node.is_Pow:
            base = convert(node.base)
            return (base if node.exp > 0 else base.xgcd(modulus)[1]) ** abs(int(node.exp)) % modulus
        if node in turns:
            return chebyshev(abs(int(turns[node] * parts))) % modulus
        return reduce(lambda a, b: (a + b if node.is_Add else a * b) % modulus, map(convert, node.args))

    rest, terms = convert(expr), []
    while not rest.is_zero():
        k = rest.degree()
        multiple = rest[k] / chebyshev(k)[k]
        terms.append(from_fmpq(multiple) * cos(Rational(k, parts) * pi))
        rest -= multiple * chebyshev(k)
    return Add(*terms)


def _leaves(expr: Expr) -> list[Expr]:
    """What the expression is a rational function of."""
    inner = expr.args if expr.is_Add or expr.is_Mul else (expr.base,) if expr.is_Pow and expr.exp.is_Integer else ()
    return [leaf for part in inner for leaf in _leaves(part)] if inner else [expr]


def _turn(node: Expr) -> Rational | None:
    """The q for which `node` is cos(q pi)."""
    if not isinstance(node, (sin, cos)) or not (turn := node.args[0] / pi).is_Rational:
        return None
    return turn if isinstance(node, cos) else S.Half - turn
