"""Integrals and sums without a closed form that are equal by a linear change of their variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from sympy import Add, Dummy, Expr, Integral, S, Sum, default_sort_key

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.rewrite import by_definitions, nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, substitute, symbols_of
from marginsym.exact.integrals import integrate
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, ExactSum
from marginsym.exact.signs.sign import is_infinite, known_sign

# Each choice of substitutions costs a zero test, and perhaps an integration.
_MAX_CHOICES = 24
# How far a sum's first term may lie from that of the other.
_SHIFTS = (0, 1, -1, 2, -2, 3, -3)

_X = Dummy("x")


def cancels_by_substitution(gap: Expr, is_zero: Callable[[Expr], bool]) -> bool:
    """Whether `gap` is proved to be 0, once its integrals, or its sums, are made one over the same range."""
    with suppress(InvalidInput, Unsupported):
        closed, terms = _linear_parts(gap, DefiniteIntegral if gap.has(Integral) else ExactSum)
        if len(terms) > 1:
            return (_integrals_cancel if gap.has(Integral) else _sums_cancel)(closed, terms, is_zero)
    return False


def _linear_parts(gap: Expr, kind: type) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """What is free of them, and each integral or sum with its coefficient."""
    terms = []
    for node in sorted({node for node in nodes(gap) if isinstance(node, kind)}, key=default_sort_key):
        line = linear(gap.xreplace({node: _X}), _X)
        if line is None or line[1].has(Integral, Sum):
            raise Unsupported("the difference is not linear in its integrals")
        gap = line[0]
        terms.append((line[1], node))
    return gap, terms


def _integrals_cancel(closed: Expr, terms: Sequence[tuple[Expr, Expr]], is_zero: Callable[[Expr], bool]) -> bool:
    """Whether `closed` and the multiples of integrals add up to 0, once all have the first one's limits."""
    parts = [(c * substitute(node.function, node.variable, _X), node.low, node.high) for c, node in terms]
    cut = next((end for _, *ends in parts for end in ends if not is_infinite(end)), S.Zero)
    # The whole line counts as two halves.
    parts = [
        (f, *ends)
        for f, a, b in parts
        for ends in ([(a, cut), (cut, b)] if is_infinite(a) and is_infinite(b) else [(a, b)])
    ]
    (first, low, high), *others = parts
    choices = product(*(_substituted(part, first, low, high) for part in others))
    totals = [expand(by_definitions(Add(first, *chosen))) for chosen in islice(choices, _MAX_CHOICES)]
    if any(map(is_zero, totals)):
        return is_zero(closed)
    if is_zero(closed) or symbols_of(low) or symbols_of(high):
        return False
    values = (integrate(total, _X, low, high) for total in sorted(totals, key=size)[:1])
    return any(not value.has(Integral) and is_zero(value + closed) for value in values)


def _substituted(part: tuple[Expr, Expr, Expr], like: Expr, low: Expr, high: Expr) -> Iterator[Expr]:
    """Integrands from `low` to `high` with the same integral. On a half-line, the scale is guessed from `like`."""
    f, a, b = part
    if is_infinite(a) + is_infinite(b) != is_infinite(low) + is_infinite(high):
        return
    if not (is_infinite(a) or is_infinite(b)):
        scale = (b - a) / (high - low)
        yield from (scale * substitute(f, _X, image) for image in (a + scale * (_X - low), b - scale * (_X - low)))
        return
    start, way = (b, -1) if is_infinite(a) else (a, 1)
    distance = high - _X if is_infinite(low) else _X - low
    for scale in dict.fromkeys([S.One, *(wanted / own for wanted, own in product(_rates(like), _rates(f)))]):
        yield scale * substitute(f, _X, start + way * scale * distance)


def _rates(f: Expr) -> list[Expr]:
    """The sizes of the slopes of the linear arguments of its functions, with tanh x as a function of exp(2x)."""
    lines = (linear(node.args[0], _X) for node in nodes(by_definitions(f)) if node.is_Function and depends(node, _X))
    return list(dict.fromkeys(way * line[1] for line in lines if line and (way := known_sign(line[1]))))


def _sums_cancel(closed: Expr, terms: Sequence[tuple[Expr, Expr]], is_zero: Callable[[Expr], bool]) -> bool:
    """The first few terms of each are written out, so that all start together."""
    if not all(node.low.is_Integer and node.high is S.Infinity for _, node in terms):
        return False
    j = Dummy("j", integer=True, nonnegative=True)
    for shifts in islice(product(_SHIFTS, repeat=len(terms) - 1), _MAX_CHOICES):
        written, tail = closed, S.Zero
        for (c, node), shift in zip(terms, (0, *shifts), strict=True):
            start = node.low + shift - min(0, *shifts)
            written += c * Add(*(substitute(node.function, node.variable, S(i)) for i in range(node.low, start)))
            tail += c * substitute(node.function, node.variable, j + start)
        if is_zero(tail):
            return is_zero(written)
    return False
