"""A mean in the plane as a reader would find it: by a few elementary double integrals.

The engine goes by the law of a statistic where it can. That law often takes more working than the mean itself.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sympy import Add, Basic, Expr, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.errors import OutOfTime, Unsupported
from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.signs.identity import vanishes
from marginsym.laws.data import LineLaw
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.exponentials import split_exponential
from marginsym.probability.space.algebra.formulas import linear_form
from marginsym.probability.space.joint import Source, domains
from marginsym.probability.space.regions.domains import Domain
from marginsym.probability.space.regions.integrals import integral

# More than this are longer than the law of the statistic.
_MOST_INTEGRALS = 4


def double_integrals(
    parts: Sequence[tuple[Source, Expr]],
    conditions: Sequence[Boolean],
    integrand: Callable[..., Expr] = lambda *holds: S(int(all(holds))),
    proved: Expr | None = None,
) -> Mean | None:
    """Over each source, the mean of its factor times the `integrand`, which is given the truth of each condition.

    None unless they are few and elementary, and add up to the value that is `proved`, if one is given.
    """
    found = []
    for source, factor in parts:
        if any(isinstance(block, LineLaw) and (block.atoms or block.lattices) for block in source.blocks):
            return None
        for domain in domains(source.blocks):
            weighted = Domain(domain.ranges, domain.conditions, factor * domain.density)
            if not _is_elementary(weighted, conditions):
                return None
            try:
                found.append(integral(conditions, integrand, weighted))
            except OutOfTime:
                raise
            except Unsupported:  # the engine has found the value in another way
                return None
    value, summands = Add(*(own.value for own in found)), tuple(part for own in found for part in own.summands)
    if open_integrals(value) or not 0 < len(summands) <= _MOST_INTEGRALS or any(len(s.limits) != 2 for s in summands):
        return None
    if proved is None:
        return Mean(value, summands)
    return Mean(proved, summands) if not open_integrals(proved) and vanishes(value - proved) else None


def _is_elementary(domain: Domain, conditions: Sequence[Basic]) -> bool:
    """A polynomial times the exponential of a linear form, between curves that are solved for a feature at sight."""
    features = list(domain.ranges)
    rest, exponent = split_exponential(domain.density)
    if len(features) != 2 or not is_polynomial(rest, features) or linear_form(exponent, features) is None:
        return False
    edges = (
        own.lhs - own.rhs for condition in (*conditions, *domain.conditions) for own in condition.atoms(Relational)
    )
    return all(
        is_polynomial(edge, features) and any(len(coefficients(edge, x) or ()) == 2 for x in features) for edge in edges
    )
