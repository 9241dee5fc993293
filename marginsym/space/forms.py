"""Linear and quadratic forms of the features, and their laws where the features are normal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Expr, Matrix, S, Symbol, besseli, besselk, exp, gamma, oo, pi, sqrt

from marginsym.exact.algebra.ring import expand
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.laws.data import LineLaw, Spread
from marginsym.space.joint import Block, Rows, Written, as_gaussian, dot, features_of, inverted, is_ordering
from marginsym.space.statistic import polynomial_terms


def linear_form(expr: Expr, features: frozenset[Symbol]) -> dict[Symbol | None, Expr] | None:
    """The coefficient of each feature, and the constant under None."""
    found = polynomial_terms(expr, features, 1)
    return None if found is None else {None: S.Zero} | {key[0] if key else None: c for key, c in found.items()}


def moments(forms: Sequence[Expr], blocks: Sequence[Block]) -> tuple[list[Expr], list[list[Expr]]] | None:
    """The means and covariances of some formulas, if they are linear in jointly normal features."""
    normals = [normal for block in blocks if (normal := as_gaussian(block)) is not None]
    features = frozenset(x for block in blocks for x in features_of(block))
    lines = [line for form in forms if len(normals) == len(blocks) and (line := linear_form(form, features))]
    if len(lines) < len(forms):
        return None
    centre = [mean for normal in normals for mean in normal.mean]
    weights = [[[line.get(x, S.Zero) for x in normal.features] for normal in normals] for line in lines]
    flat = [[c for part in parts for c in part] for parts in weights]
    spread = [[dot(row, w) for n, w in zip(normals, parts, strict=True) for row in n.covariance] for parts in weights]
    means = [tidy(line[None] + dot(w, centre)) for line, w in zip(lines, flat, strict=True)]
    return means, [[tidy(dot(w, pulled)) for pulled in spread] for w in flat]


class Quadric(NamedTuple):
    """A definite quadratic: it is `way` * s + `extreme` on the ellipsoid of volume `unit` * s**(d/2)."""

    way: int
    extreme: Expr
    unit: Expr
    centre: tuple[Expr, ...]
    inverse: Rows


def _coefficients(
    terms: dict[tuple[Symbol, ...], Expr], features: Sequence[Symbol], way: int = 1
) -> tuple[Rows, list[Expr]]:
    """The symmetric matrix of the terms of degree 2, times `way`, and the coefficients of degree 1."""
    rows = tuple(
        tuple(way * terms.get((x, y), terms.get((y, x), S.Zero)) / (1 if x == y else 2) for y in features)
        for x in features
    )
    return rows, [terms.get((x,), S.Zero) for x in features]


def quadric(expr: Expr, features: Sequence[Symbol]) -> Quadric | None:
    terms = polynomial_terms(expr, features, 2)
    if (
        terms is None
        or any((x, x) not in terms for x in features)
        or not (way := sign(terms[features[0], features[0]]))
    ):
        return None
    rows, slope = _coefficients(terms, features, way)
    diagonal = all(len(set(key)) < 2 for key in terms)
    pivots = (rows[k][k] if diagonal else Matrix(rows)[: k + 1, : k + 1].det() for k in range(len(rows)))
    if any(sign(pivot) <= 0 for pivot in pivots):
        return None
    inverse, determinant = inverted(rows)
    centre = tuple(-way * dot(row, slope) / 2 for row in inverse)
    extreme = terms.get((), S.Zero) + dot(slope, centre) / 2
    half = S(len(features)) / 2
    return Quadric(way, tidy(extreme), pi**half / gamma(half + 1) / sqrt(determinant), centre, inverse)


def ellipsoid(block: Block) -> Quadric | None:
    """If the region of a written law is an ellipsoid, the quadratic that is negative inside it."""
    if not isinstance(block, Written) or not is_ordering(block.region):
        return None
    form = quadric(block.region.lts - block.region.gts, block.features)
    return form if form is not None and form.way > 0 and sign(form.extreme) < 0 else None


def bessel_law(inner: Expr, blocks: Sequence[Block], z: Symbol) -> LineLaw | None:
    """The law of a quadratic form of two normal features that is centred at their mean, or round in their metric."""
    features = [x for block in blocks for x in features_of(block)]
    normal = moments(features, blocks) if len(features) == 2 else None
    if normal is None or (terms := polynomial_terms(inner, features, 2)) is None:
        return None
    rows, slope = _coefficients(terms, features)
    mean, product = normal[0], Matrix(rows) * Matrix(normal[1])
    trace, determinant = tidy(product.trace()), tidy(product.det())
    if not (kind := sign(determinant)):
        return None
    centre = [-dot(row, slope) / 2 for row in inverted(rows)[0]]
    extreme = tidy(terms.get((), S.Zero) + dot(slope, centre) / 2)
    offset, s = [m - c for m, c in zip(mean, centre, strict=True)], z - extreme
    # The eigenvalues of the product, which are the weights of two squares, differ by `gap`.
    gap, weight = tidy(sqrt(trace**2 - 4 * determinant)), exp(expand(-trace * s / (4 * determinant)))
    if not any(map(sign, offset)):
        argument = gap * s / (4 * determinant)
    elif sign(gap):
        return None
    else:
        shift = tidy(dot(offset, (dot(row, offset) for row in rows)))
        argument, weight = 2 * sqrt(shift * s) / trace, weight * exp(-shift / trace)
    sides = {1: (extreme, oo), -1: (-oo, extreme)}
    if kind > 0:
        density = weight * besseli(0, sign(trace) * argument, evaluate=False) / (2 * sqrt(determinant))
        return LineLaw(z, (Spread(*sides[sign(trace)], density),))
    scale = weight / (2 * pi * sqrt(-determinant))
    return LineLaw(z, tuple(Spread(*sides[way], scale * besselk(0, -way * argument)) for way in (-1, 1)))
