"""Sums with what their terms share taken out, as a lecturer would leave them."""

from __future__ import annotations

from collections import defaultdict
from math import gcd

from sympy import Add, Expr, Mul, S

from marginsym.exact.algebra.ring import content


def with_plain_sums(value: Expr) -> Expr:
    """The same value, for print alone."""
    if value.is_Mul:
        return _cancelled(value)
    if not value.is_Add:
        return value
    terms = tuple(_cancelled(term) if term.is_Mul else term for term in value.args)
    total = value if terms == value.args else Add(*terms)
    return total if total.free_symbols or not total.is_Add else _collected(total)


def _cancelled(product: Expr) -> Expr:
    """(3 + θ)√θ/6 for (6 + 2θ)√θ/12."""
    scale, rest = product.as_coeff_Mul(rational=True)
    factors = Mul.make_args(rest)
    for total in factors if len(factors) > 1 else ():
        if total.is_Add and content(total).is_Integer and gcd(int(shared := content(total)), scale.q) > 1:
            return Mul(scale * shared, total / shared, *(own for own in factors if own is not total))
    return product


def _collected(total: Expr) -> Expr:
    """(3 + √6)e^(−√6)/2 for the sum of its two terms."""
    surds: defaultdict[Expr, list[Expr]] = defaultdict(list)
    for term in total.args:
        surd = Mul(*filter(_is_a_surd, Mul.make_args(term)))
        surds[term / surd].append(surd)
    if all(len(own) == 1 or rest is S.One for rest, own in surds.items()):
        return total
    terms = []
    for rest, own in surds.items():
        weight = Add(*own)
        scale = content(weight) * (-1 if all(surd < 0 for surd in own) else 1)
        terms.append(weight if rest is S.One else Mul(scale, weight / scale, rest))
    return Add(*terms)


def _is_a_surd(factor: Expr) -> bool:
    return all(part.is_Rational for part in factor.as_base_exp())
