"""Integration meets one acute angle under several names, or beside its complement. One name does for all."""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations

from sympy import Add, Expr, Mul, S, Symbol, acos, asin, atan, default_sort_key, pi, sqrt

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.sign import known_sign

_SQUARED_SINES = {asin: lambda u: u**2, acos: lambda u: 1 - u**2, atan: lambda u: u**2 / (1 + u**2)}


def with_angles_joined(value: Expr) -> Expr:
    """Each acute angle in terms of the simplest one that equals it, or is its complement."""
    found = {node for node in nodes(value) if type(node) in _SQUARED_SINES}
    if len(found) < 2:
        return value
    arcs = sorted(found, key=lambda arc: (size(arc), default_sort_key(arc)))
    angles: dict[Expr, Expr] = {}
    for first, second in combinations(filter(_is_acute, arcs), 2):
        a, b = (_SQUARED_SINES[type(arc)](arc.args[0]) for arc in (first, second))
        if second not in angles and ((equal := factored(a - b) == 0) or factored(a + b) == 1):
            angles[second] = first if equal else pi / 2 - first
    return value.xreplace(angles)


def with_plain_angles(value: Expr) -> Expr:
    """The shortest form with the angles renamed and joined, and the coefficients of each collected."""
    if not value.has(*_SQUARED_SINES):
        return value
    joined = with_angles_joined(value.replace(asin, _arcsine))
    forms = [value] if joined == value else [tidy(joined), tidy(joined.replace(asin, lambda u: pi / 2 - acos(u)))]
    return min(map(_collected, forms), key=size)


def _is_acute(arc: Expr) -> bool:
    roots = all((part.is_Pow and abs(part.exp) == S.Half) or part.is_positive for part in Mul.make_args(*arc.args))
    return roots or known_sign(*arc.args) == 1


def _arcsine(u: Expr) -> Expr:
    """Through the complement, or through half of the angle to an axis, if the sine of that is simpler."""
    if not symbols_of(u):
        return asin(u)
    names = [(u, S.One, S.Zero), *((_root((1 + way * u) / 2), 2 * way, -way * pi / 2) for way in (1, -1))]
    names += [(_root(1 - u**2), -1, pi / 2)] if _is_acute(asin(u, evaluate=False)) else []
    sine, scale, shift = min(names, key=lambda name: (name[0].count(Symbol), size(name[0])))
    return scale * asin(sine) + shift


def _root(square: Expr) -> Expr:
    return tidy(sqrt(factored(square)))


def _collected(total: Expr) -> Expr:
    """With the coefficients of each arc added up, if that is shorter."""
    groups = defaultdict(list)
    for term in Add.make_args(total):
        scale, arc = term.as_independent(*_SQUARED_SINES, as_Add=False)
        groups[arc].append(scale)
    return min(total, Add(*(shortest(Add(*scales)) * arc for arc, scales in groups.items())), key=size)
