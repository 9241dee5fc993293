"""Eta from the laws in the classes, by Bayes' theorem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, exp
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.laws import Gaussian
from marginsym.space.algebra.exponentials import one_exponential, split_exponential
from marginsym.space.algebra.matrices import dot, inverted
from marginsym.space.joint import Source, domains
from marginsym.space.regions.domains import conditions_of, restricted


def posterior(sources: Sequence[Source]) -> Expr:
    """Eta, from the laws in the classes."""
    zero, one = likelihoods(sources)
    return one / (zero + one)


def likelihoods(sources: Sequence[Source]) -> tuple[Expr, Expr]:
    """Each prior times the density in its class, without a positive factor that both share."""
    terms = list(_terms(sources))
    common = [c for c in terms[0].conditions if all(c in term.conditions for term in terms)]
    one_support = all(len(term.conditions) <= len(common) for term in terms)
    unit = next(term.density for term in terms if term.label) if one_support else S.One
    sums: tuple[list[Expr], list[Expr]] = [], []
    for label, density, conditions in terms:
        sums[bool(label)].append(restricted(_ratio(density, unit), [c for c in conditions if c not in common]))
    return Add(*sums[0]), Add(*sums[1])


class _Term(NamedTuple):
    label: int | None
    density: Expr
    conditions: list[Boolean]


def _terms(sources: Sequence[Source]) -> Iterator[_Term]:
    """The weighted densities, without the blocks that all share, or the centred part of a shared covariance."""
    own = [[b for b in part.blocks if not all(b in other.blocks for other in sources)] for part in sources]
    shapes = [{(b.features, b.covariance) for b in blocks if isinstance(b, Gaussian)} for blocks in own]
    shared = set.intersection(*shapes)
    for part, blocks in zip(sources, own, strict=True):
        tilted = [b for b in blocks if isinstance(b, Gaussian) and (b.features, b.covariance) in shared]
        for domain in domains(b for b in blocks if b not in tilted):
            density = one_exponential(Mul(part.weight, domain.density, *map(_tilt, tilted)))
            yield _Term(part.label, density, conditions_of(domain))


def _tilt(normal: Gaussian) -> Expr:
    """The density over that of the centred law with the same covariance."""
    pull = [dot(row, normal.mean) for row in inverted(normal.covariance)[0]]
    return exp(dot(pull, normal.features) - dot(pull, normal.mean) / 2, evaluate=False)


def _ratio(density: Expr, unit: Expr) -> Expr:
    rest, exponent = split_exponential(density / unit)
    return (shortest(rest) if symbols_of(rest) else tidy(rest)) * exp(exponent)
