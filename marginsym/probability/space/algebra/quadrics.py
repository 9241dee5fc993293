"""Quadratic polynomials: their matrices, centres and squares."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Expr, Matrix, S, Symbol, gamma, pi, sqrt

from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.probability.space.algebra.formulas import polynomial_terms, variables_of
from marginsym.probability.space.algebra.matrices import Rows, dot, inverted


class Quadric(NamedTuple):
    """A definite quadratic: it is `way` * s + `extreme` on the ellipsoid of volume `unit` * s**(d/2)."""

    way: int
    extreme: Expr
    unit: Expr
    centre: tuple[Expr, ...]
    inverse: Rows


def quadratic_parts(terms: dict[tuple[Symbol, ...], Expr], features: Sequence[Symbol]) -> tuple[Rows, list[Expr]]:
    """The symmetric matrix of the terms of degree 2, and the coefficients of degree 1."""
    rows = tuple(
        tuple(terms.get((x, y), terms.get((y, x), S.Zero)) / (1 if x == y else 2) for y in features) for x in features
    )
    return rows, [terms.get((x,), S.Zero) for x in features]


def vertex(rows: Rows, slope: Sequence[Expr], constant: Expr) -> tuple[tuple[Expr, ...], Expr]:
    """The stationary point of a quadratic with a regular matrix, and the value there."""
    centre = tuple(-dot(row, slope) / 2 for row in inverted(rows)[0])
    return centre, tidy(constant + dot(slope, centre) / 2)


def quadric(expr: Expr, features: Sequence[Symbol]) -> Quadric | None:
    """None unless `expr` is a positive or negative definite quadratic in all the features."""
    terms = polynomial_terms(expr, features, 2)
    if terms is None or any((x, x) not in terms for x in features):
        return None
    if not (way := sign(terms[features[0], features[0]])):
        return None
    signed, slope = quadratic_parts(terms, features)
    rows = tuple(tuple(way * entry for entry in row) for row in signed)
    diagonal = all(len(set(key)) < 2 for key in terms)
    pivots = (rows[k][k] if diagonal else Matrix(rows)[: k + 1, : k + 1].det() for k in range(len(rows)))
    if any(sign(pivot) <= 0 for pivot in pivots):
        return None
    (inverse, determinant), half = inverted(rows), S(len(features)) / 2
    centre, extreme = vertex(signed, slope, terms.get((), S.Zero))
    return Quadric(way, extreme, pi**half / gamma(half + 1) / sqrt(determinant), centre, inverse)


def completed_squares(core: Expr, variables: Sequence[Symbol]) -> tuple[list[tuple[Expr, Expr]], Expr] | None:
    """A positive definite quadratic as c·(x + shift)² for each x, with shifts in the later variables, and a rest."""
    found = []
    for x in variables:
        terms = coefficients(core, x) or []
        if len(terms) != 3 or variables_of(terms[2:], variables) or sign(terms[2]) <= 0:
            return None
        found.append((terms[2], expand(terms[1] / (2 * terms[2]))))
        core = expand(terms[0] - terms[1] ** 2 / (4 * terms[2]))
        if any(variables_of([derivative(found[-1][1], y)], variables) for y in variables):
            return None
    return found, core
