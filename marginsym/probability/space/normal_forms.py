"""The laws of linear and quadratic forms of normal features, and of a uniform point of an ellipsoid."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sympy import Expr, Matrix, S, Symbol, besseli, besselk, exp, oo, pi, sqrt

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic, squares
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import sign
from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.space.algebra.formulas import linear_form, polynomial_terms, variables_of
from marginsym.probability.space.algebra.matrices import dot
from marginsym.probability.space.algebra.quadrics import quadratic_parts, vertex
from marginsym.probability.space.joint import BlockLaw, Written, as_gaussian, ellipsoid, features_of, marginal


def moments(forms: Sequence[Expr], blocks: Sequence[BlockLaw]) -> tuple[list[Expr], list[list[Expr]]] | None:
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


def normal_quadratic(inner: Expr, blocks: Sequence[BlockLaw]) -> NormalQuadratic | None:
    """None unless `inner` has the degree 2 in two or more features, which are jointly normal."""
    variables = variables_of([inner], (x for block in blocks for x in features_of(block)))
    terms = polynomial_terms(inner, variables, 2) if len(variables) > 1 else None
    if terms is None or max(map(len, terms)) < 2 or not (normal := moments(variables, marginal(blocks, variables))):
        return None
    return NormalQuadratic(inner, tuple(variables), tuple(normal[0]), tuple(map(tuple, normal[1])))


def has_no_closed_density(form: NormalQuadratic) -> bool:
    """Whether a search for one would be in vain.

    Two central squares of one weight make an exponential variable, which convolves well. A noncentral square does not.
    Nor do two other parts, unless they are central squares and all that there is, which gives a Bessel function.
    """
    counts, shifted = Counter[Expr](), set()
    for weight, count, linear_variance in squares(form):
        counts[tidy(weight)] += count
        shifted |= set() if vanishes(linear_variance) else {tidy(weight)}
    hard = shifted | {weight for weight, count in counts.items() if count % 2 and weight is not S.Zero}
    return bool(shifted - {S.Zero}) or (len(hard) > 1 and (bool(shifted) or len(form.variables) > 2))


def extents(forms: Sequence[Expr], blocks: Sequence[BlockLaw]) -> tuple[list[Expr], list[list[Expr]]] | None:
    """As `moments`, for a uniform point of an ellipsoid: the values at its centre, and the squared reach from there."""
    block, *others = blocks
    if others or not isinstance(block, Written) or involves(block.density, block.features):
        return None
    lines = [line for form in forms if (line := linear_form(form, block.features))]
    if len(lines) < len(forms) or (shape := ellipsoid(block)) is None:
        return None
    weights = [[line.get(x, S.Zero) for x in block.features] for line in lines]
    pulled = [[dot(row, w) for row in shape.inverse] for w in weights]
    middles = [line[None] + dot(w, shape.centre) for line, w in zip(lines, weights, strict=True)]
    return middles, [[tidy(-shape.extreme * dot(w, image)) for image in pulled] for w in weights]


def bessel_law(inner: Expr, blocks: Sequence[BlockLaw], z: Symbol) -> LineLaw | None:
    """The law of a quadratic form of two normal features that is centred at their mean, or round in their metric."""
    features = [x for block in blocks for x in features_of(block)]
    normal = moments(features, blocks) if len(features) == 2 else None
    if normal is None or (terms := polynomial_terms(inner, features, 2)) is None:
        return None
    rows, slope = quadratic_parts(terms, features)
    mean, product = normal[0], Matrix(rows) * Matrix(normal[1])
    trace, determinant = tidy(product.trace()), tidy(product.det())
    if not (kind := sign(determinant)):
        return None
    centre, extreme = vertex(rows, slope, terms.get((), S.Zero))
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
