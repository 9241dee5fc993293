"""A quadratic polynomial of a normal vector, as a sum of independent parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq_mat, fmpq_poly
from sympy import Add, Dummy, Expr, Matrix, Mul, S, Symbol, Tuple, exp, gamma, oo, pi, sqrt

from marginsym.errors import Unsupported
from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import CACHE_SIZE, derivative, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.exact.solving.naming import polynomial_zeros

_EIGENVALUE = Dummy("w")


class NormalQuadratic(NamedTuple):
    """A `polynomial` of degree 2 in `variables` that are jointly normal, with a regular covariance."""

    polynomial: Expr
    variables: tuple[Symbol, ...]
    mean: tuple[Expr, ...]
    covariance: tuple[tuple[Expr, ...], ...]

    @property
    def parameters(self) -> frozenset[Symbol]:
        return symbols_of(Tuple(*self)).difference(self.variables)

    def at_the_mean(self, formula: Expr) -> Expr:
        return expand(formula.xreplace(dict(zip(self.variables, self.mean, strict=True))))

    def slope(self) -> Matrix:
        """The gradient at the mean."""
        return Matrix([self.at_the_mean(derivative(self.polynomial, x)) for x in self.variables])

    def curvature(self) -> Matrix:
        """The symmetric matrix of the terms of degree 2."""
        slopes = [expand(derivative(self.polynomial, x)) for x in self.variables]
        return Matrix([[derivative(slope, y) / 2 for y in self.variables] for slope in slopes])


class Square(NamedTuple):
    """weight·(Z₁² + … + Z_count²) + b·Z₁, for independent standard normal Z, where b² is `linear_variance`."""

    weight: Expr
    count: int  # type: ignore[assignment]
    linear_variance: Expr


@lru_cache(CACHE_SIZE)
def squares(form: NormalQuadratic) -> tuple[Square, ...]:
    """The independent parts that the form adds to its value at the mean.

    With the curvature A and the covariance Σ, their weights are the eigenvalues of AΣ.
    """
    curvature, covariance, slope = form.curvature(), Matrix(form.covariance), form.slope()
    links = Matrix(*curvature.shape, lambda i, j: int(curvature[i, j] != 0 or covariance[i, j] != 0))
    return tuple(
        square
        for group in links.connected_components()
        for square in _of_a_group(curvature[group, group], covariance[group, group], slope[group, 0])
    )


def analytic_ranges(form: NormalQuadratic) -> Sequence[tuple[Expr, Expr]]:
    """The intervals on which the form has a positive analytic density. They end at its value at a stationary point."""
    return _by_completing_squares(form) if form.parameters else _remembered(form)


def _by_completing_squares(form: NormalQuadratic) -> Sequence[tuple[Expr, Expr]]:
    """Lagrange's reduction."""
    # The symmetric matrix of the form in (x - mean, 1).
    half, ways = form.slope() / 2, set()
    rows = [*form.curvature().row_join(half).tolist(), [*half, form.at_the_mean(form.polynomial)]]
    while True:
        last = len(rows) - 1
        if (k := next((k for k in range(last) if sign(rows[k][k])), None)) is not None:
            pivot, kept = rows[k], [i for i in range(last + 1) if i != k]
            ways.add(sign(pivot[k]))
            rows = [[tidy(rows[i][j] - pivot[i] * pivot[j] / pivot[k]) for j in kept] for i in kept]
        elif (pair := next(((i, j) for i in range(last) for j in range(i) if sign(rows[i][j])), None)) is not None:
            # Shearing one variable along the other turns their product into a square.
            i, j = pair
            rows[i] = [a + b for a, b in zip(rows[i], rows[j], strict=True)]
            for row in rows:
                row[i] += row[j]
        else:
            break
    *slopes, vertex = rows[-1]
    if any(map(sign, slopes)):
        return [(-oo, oo)]
    return [(-oo, vertex) if way < 0 else (vertex, oo) for way in sorted(ways)]


# Only without parameters, whose signs depend on the case at hand.
_remembered = lru_cache(CACHE_SIZE)(_by_completing_squares)


def mean_of(form: NormalQuadratic) -> Expr:
    return tidy(form.at_the_mean(form.polynomial) + (form.curvature() * Matrix(form.covariance)).trace())


def thinner_density(form: NormalQuadratic, z: Symbol, end: Expr, way: int) -> Expr:
    """An elementary function that, wherever it is real, has at most the form's mass between z and an end.

    That end lies in the direction `way`. The function is 0 if none is known.
    """
    curved = [part for part in squares(form) if sign(part.weight)]
    if is_infinite(end):
        # By Cantelli's inequality, all but the heaviest square add up to `rest` or more with chance 1/2 at least.
        top = max(curved, key=lambda part: by_value(way * part.weight), default=None)
        if top is None or sign(weight := way * top.weight) < 0:
            return S.Zero
        others = Add(*(2 * n * w**2 + b for w, n, b in squares(form))) - 2 * weight**2 - top.linear_variance
        rest = way * mean_of(form) - weight - top.linear_variance / (4 * weight) - sqrt(others)
        return exp((rest - way * z) / (2 * weight)) / (2 * sqrt(2 * pi * weight) * sqrt(way * z - rest))
    if list(analytic_ranges(form)) != [(-oo, end) if way > 0 else (end, oo)]:
        return S.Zero
    # The area of a small ellipsoid, times the least density of the standard normal variables on it.
    depth, half = way * (end - z), Add(*(part.count for part in curved)) / 2
    flattest = min((-way * part.weight for part in curved), key=by_value)
    reach = sqrt(Add(*(b / (4 * w**2) for w, _, b in curved))) + sqrt(depth / flattest)
    axes = Mul(*((-2 * way * w) ** (S(n) / 2) for w, n, _ in curved))
    return depth ** (half - 1) * exp(-(reach**2) / 2) / (gamma(half) * axes)


def tilted(form: NormalQuadratic, rate: Expr) -> tuple[Expr, NormalQuadratic]:
    """E[exp(rate·form)], which must be finite, and the form under the exponentially tilted law.

    That law has a density in proportion to exp(rate·form) times the old one. Completing the square shows it normal.
    """
    covariance, slope = Matrix(form.covariance), form.slope()
    shrinking = Matrix.eye(covariance.rows) - 2 * rate * covariance * form.curvature()
    new_covariance = (shrinking.inv() * covariance).applyfunc(tidy)
    shift = (rate * new_covariance * slope).applyfunc(tidy)
    exponent = rate * (form.at_the_mean(form.polynomial) + slope.dot(shift) / 2)
    moved = form._replace(mean=tuple(Matrix(form.mean) + shift), covariance=tuple(map(tuple, new_covariance.tolist())))
    return exp(tidy(exponent)) / sqrt(tidy(shrinking.det())), moved


def _of_a_group(curvature: Matrix, covariance: Matrix, slope: Matrix) -> Iterator[Square]:
    """For variables that are tied to each other. No eigenvector is needed.

    With the slope g, the sum of b²/(w - weight) over the parts is gᵀΣ(w - AΣ)⁻¹g. So each b² is a residue of that.
    """
    product = curvature * covariance
    eigenvalues, minimal = _eigenvalues(product)
    pulled, image, moments = covariance * slope, slope, []
    for _ in eigenvalues:
        moments.append(expand(pulled.dot(image)))
        image = product * image
    top = [Add(*(c * m for c, m in zip(minimal[k + 1 :], moments, strict=False))) for k in range(len(moments))]
    bottom = [k * c for k, c in enumerate(minimal)][1:]
    for value, count in eigenvalues:
        yield Square(value, count, _at(top, value) / _at(bottom, value))


def _at(coefficients: Sequence[Expr], value: Expr) -> Expr:
    return Add(*(c * value**k for k, c in enumerate(coefficients)))


def _eigenvalues(matrix: Matrix) -> tuple[list[tuple[Expr, int]], list[Expr]]:
    """The distinct ones with their multiplicities, and the minimal polynomial, for a real diagonalisable matrix."""
    if all(entry.is_Rational for entry in matrix):
        factors = fmpq_mat([list(map(to_fmpq, row)) for row in matrix.tolist()]).charpoly().factor()[1]
        minimal = fmpq_poly([1])
        for factor, _ in factors:
            minimal *= factor / factor.leading_coefficient()
        found = [(root, count) for factor, count in factors for root in polynomial_zeros(factor, _EIGENVALUE, -oo, oo)]
        return found, list(map(from_fmpq, minimal.coeffs()))
    average = tidy(matrix.trace() / matrix.rows)
    if all(map(vanishes, matrix - average * Matrix.eye(matrix.rows))):
        return [(average, matrix.rows)], [-average, S.One]
    if matrix.rows > 2:
        raise Unsupported("the law of a quadratic form of three or more correlated features needs rational covariances")
    determinant = tidy(matrix.det())
    spread = average if vanishes(determinant) else sqrt(tidy(average**2 - determinant))
    return [(average - spread, 1), (average + spread, 1)], [determinant, -2 * average, S.One]
