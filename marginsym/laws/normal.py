"""A normal vector as plain data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from flint import fmpq, fmpq_mat
from sympy import Expr, MatrixBase, S, Symbol, cancel
from sympy.logic.boolalg import Boolean
from sympy.stats.rv import RandomSymbol

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.signs.identity import vanishes
from marginsym.laws.needs import check_finite, positive, still_open
from marginsym.laws.variables import argument_of, is_gaussian, variable_features


@dataclass(frozen=True)
class Gaussian:
    """A normal law of several features. The covariance, given by its rows, is positive definite under `conditions`."""

    features: tuple[Symbol, ...]
    mean: tuple[Expr, ...]
    covariance: tuple[tuple[Expr, ...], ...]
    conditions: tuple[Boolean, ...] = ()


def gaussian(law: RandomSymbol) -> Gaussian:
    """The exact mean and covariance of a `MultivariateNormal`.

    >>> from sympy.abc import rho
    >>> from sympy.stats import MultivariateNormal
    >>> gaussian(MultivariateNormal("X", [0, 0.5], [[1, rho], [rho, 1]]))
    Gaussian(features=(X[0], X[1]), mean=(0, 1/2), covariance=((1, rho), (rho, 1)), conditions=(1 - rho**2 > 0,))
    """
    features = variable_features(law)
    if not is_gaussian(law):
        raise InvalidInput(f"the law of {law} is not a MultivariateNormal")
    centre, spread = law.pspace.distribution.args
    if not (isinstance(centre, MatrixBase) and isinstance(spread, MatrixBase)):
        raise Unsupported(f"write out the entries of the mean and the covariance of {law}, in place of a MatrixSymbol")
    return checked_normal(features, centre, spread)


def checked_normal(features: tuple[Symbol, ...], centre: object, spread: object) -> Gaussian:
    """From a mean and a covariance that are matrices or lists."""
    name = f"({', '.join(map(str, features))})"
    size, subject = len(features), f"the covariance of {name}"
    flat = centre.flat() if isinstance(centre, MatrixBase) else _listed(centre)
    given = [_listed(row) for row in _listed(spread)]
    if len(flat) != size or len(given) != size or any(len(row) != size for row in given):
        raise InvalidInput(f"the law of {name} needs a mean of {size} entries and a {size} by {size} covariance")
    mean = _entries(flat, features, f"the mean of {name}")
    rows = tuple(_entries(row, features, subject) for row in given)
    for j, i in combinations(range(size), 2):
        if rows[i][j] != rows[j][i] and not vanishes(rows[i][j] - rows[j][i]):
            raise InvalidInput(
                f"{subject} must be symmetric, but it has {brief(rows[j][i])} opposite {brief(rows[i][j])}"
            )
    conditions: list[Boolean] = []
    for pivot in _pivots(rows):
        if vanishes(pivot):
            raise Unsupported(f"{subject} is not positive definite, so there is no density; drop the redundant feature")
        conditions += still_open(positive(pivot), lambda: f"{subject} is not positive definite")
    return Gaussian(features, mean, rows, tuple(dict.fromkeys(conditions)))


def _listed(values: Any) -> list[Any]:
    """The members of a list, a tuple, a matrix or an array, and of anything else none."""
    members = values.tolist() if hasattr(values, "tolist") else values
    return list(members) if isinstance(members, list | tuple) else []


def _entries(values: Sequence[Expr], features: tuple[Symbol, ...], subject: str) -> tuple[Expr, ...]:
    made = {value: argument_of(value, features, subject) for value in set(values)}
    for entry in made.values():
        check_finite(entry, f"each entry of {subject}")
    return tuple(made[value] for value in values)


def _pivots(rows: Sequence[Sequence[Expr]]) -> Iterator[Expr]:
    """Numbers that are all positive exactly if a symmetric matrix is positive definite. The caller must stop at a zero.

    For rationals they are the leading minors of Sylvester's criterion, and otherwise the pivots of Gaussian
    elimination.
    """
    if all(entry.is_Rational for row in rows for entry in row):
        numbers = [[fmpq(entry.p, entry.q) for entry in row] for row in rows]
        yield from (from_fmpq(fmpq_mat([row[:k] for row in numbers[:k]]).det()) for k in range(1, len(rows) + 1))
        return
    while rows:
        (pivot, *top), *rest = rows
        yield pivot
        rows = [
            row if left is S.Zero else [cancel(entry - left * up / pivot) for entry, up in zip(row, top, strict=True)]
            for left, *row in rest
        ]
