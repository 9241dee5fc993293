"""Sufficient conditions for a formula of several features to have a finite mean, which iterated integration assumes."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import sympy as sp
from sympy import Abs, Expr, Mul, S, Symbol, oo

from marginsym.errors import Unsupported
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, symbols_of
from marginsym.exact.signs.sign import by_value, is_infinite, known_sign
from marginsym.laws.data import LineLaw
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.space.joint import BlockLaw, as_gaussian, domains, features_of, marginal
from marginsym.probability.space.regions.domains import edges_of, spans_of
from marginsym.probability.space.regions.positivity import box_of


def is_integrable(f: Expr, blocks: Sequence[BlockLaw]) -> bool:
    """True if E|f| is proved finite, for independent blocks of features."""
    blocks = marginal(blocks, symbols_of(f))
    features = [x for block in blocks for x in features_of(block)]
    if not features or all(span_over(f, spans_of(domain.ranges)).is_finite() for domain in domains(blocks)):
        return True
    if (degree := _growth(f, features)) is not None and all(_has_moment(block, degree) for block in blocks):
        return True
    if f.is_Add:
        return all(is_integrable(term, blocks) for term in f.args)
    # By independence, a product of functions of one feature each has the product of their means.
    factors = [Mul(*(part for part in Mul.make_args(f) if involves(part, features_of(block)))) for block in blocks]
    is_separated = all(len(symbols_of(factor).intersection(features)) == 1 for factor in factors)
    return is_separated and all(map(_has_a_finite_mean, factors, blocks))


def _growth(f: Expr, features: Collection[Symbol]) -> Expr | None:
    """A degree d with |f| ≤ C(1 + |x|)^d, or `oo` if only |f| ≤ C·exp(C|x|). None if neither is plain to see."""
    if not involves(f, features) or span_over(f, {}).is_finite():
        return S.Zero
    if f.is_Symbol:
        return S.One
    parts = [pair.expr for pair in f.args] if isinstance(f, sp.Piecewise) else f.args
    degrees = [degree for part in parts if (degree := _growth(part, features)) is not None]
    if len(degrees) < len(parts):
        return None
    if f.is_Mul:
        return sp.Add(*degrees)
    if isinstance(f, sp.Add | sp.Min | sp.Max | Abs | sp.Piecewise):
        return max(degrees, key=by_value)
    if f.is_Pow and not involves(f.exp, features) and known_sign(f.exp) == 1:
        return degrees[0] * f.exp
    if isinstance(f, sp.exp | sp.sinh | sp.cosh) and known_sign(degrees[0] - 1) in (-1, 0):
        return oo
    return degrees[0] if isinstance(f, sp.log) and span_over(f.args[0], {}).low > 0 else None


def _has_moment(block: BlockLaw, degree: Expr) -> bool:
    if as_gaussian(block) is not None:
        return True
    if all(_is_bounded(list(domain.ranges), edges_of(domain)) for domain in domains([block])):
        return True
    return isinstance(block, LineLaw) and degree is not oo and _has_a_finite_mean(Abs(block.feature) ** degree, block)


def _is_bounded(features: list[Symbol], edges: Sequence[Expr]) -> bool:
    box = box_of(features, edges)
    return box is None or not any(is_infinite(end) for span in box.values() for end in span)


def _has_a_finite_mean(f: Expr, block: BlockLaw) -> bool:
    try:
        return isinstance(block, LineLaw) and not is_infinite(LineDistribution([block]).expect(Abs(f)).value)
    except Unsupported:
        return False
