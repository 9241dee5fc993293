"""A convex loss phi, and the least of a phi(f) + b phi(-f) over all scores f."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Lambda, Mul, S, Symbol, log, oo, sqrt

from marginsym.errors import InvalidInput
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.rewrite import is_radical, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import CACHE_SIZE, bound, depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import compare, inside, is_infinite, sign
from marginsym.exact.solving.monotone import Branch, inverses, sign_chart
from marginsym.exact.solving.pieces import Piece, Undefined, overlaid, pieces, value_at

# A loss is a `Lambda` in this variable, so that its free symbols are its parameters.
SCORE = bound(Symbol("z"))
# The weights of phi(f) and phi(-f), such as eta and 1 - eta.
FOR, AGAINST = Dummy("a", positive=True), Dummy("b", positive=True)


class Optimum(NamedTuple):
    """While FOR / (FOR + AGAINST) rises from 1/2, or from the last optimum, to `share`: a best score, and its loss."""

    share: Expr
    score: Expr
    loss: Expr


@dataclass(frozen=True)
class ConvexLoss:
    formula: Expr
    at_zero: Expr
    # The derivatives on the left and on the right of 0.
    slopes: tuple[Expr, Expr]
    optima: tuple[Optimum, ...]

    @property
    def is_calibrated(self) -> bool:
        return compare(*self.slopes) == 0 and sign(self.slopes[0]) < 0


def convex_loss(loss: Lambda) -> ConvexLoss:
    """What is proved of a loss with parameters holds in one cell alone, and is not remembered."""
    return (_analysed if symbols_of(loss) else _remembered)(loss.expr)


def _analysed(formula: Expr) -> ConvexLoss:
    try:
        parts = pieces(formula, SCORE, -oo, oo)
    except Undefined as gap:
        raise InvalidInput(f"a loss must be defined for every score, but at {gap.witness()} {gap}") from None
    _prove_convex(formula, parts)
    if any(limit(part.value, SCORE, end, side) is -oo for part, end, side in ((parts[0], -oo, 1), (parts[-1], oo, -1))):
        raise InvalidInput("a loss must be bounded below, but this one falls to -oo")
    right = pieces(formula, SCORE, S.Zero, oo)
    left = pieces(substitute(formula, SCORE, -SCORE), SCORE, S.Zero, oo)
    slopes = -_slope(left[0].value, S.Zero, 1), _slope(right[0].value, S.Zero, 1)
    if sign(slopes[0]) > 0:
        # A loss that rises at 0 has the least values of its mirror image, at the opposite scores.
        optima = tuple(optimum._replace(score=-optimum.score) for optimum in _optima(left, right))
    else:
        optima = tuple(_optima(right, left))
    return ConvexLoss(formula, tidy(limit(right[0].value, SCORE, S.Zero, 1)), slopes, optima)


_remembered = lru_cache(CACHE_SIZE)(_analysed)


def _slope(f: Expr, point: Expr, side: int) -> Expr:
    return limit(derivative(f, SCORE), SCORE, point, side)


def _prove_convex(formula: Expr, parts: list[Piece[Expr]]) -> None:
    for low, high, f in parts:
        for a, b, way in sign_chart(derivative(derivative(f, SCORE), SCORE), SCORE, low, high):
            if way < 0:
                raise InvalidInput(f"a loss must be convex, but its second derivative is negative at {inside(a, b)}")
    for (_, point, before), (_, _, after) in pairwise(parts):
        values = [limit(before, SCORE, point, -1), limit(after, SCORE, point, 1)]
        try:
            values.append(value_at(formula, SCORE, point))
        except Undefined:  # a removable singularity is filled in
            values.append(values[0])
        if is_infinite(values[0]) or any(compare(values[0], value) for value in values[1:]):
            raise InvalidInput(f"a loss must be convex, but it is not even continuous at {point}")
        if compare(_slope(before, point, -1), _slope(after, point, 1)) > 0:
            raise InvalidInput(f"a loss must be convex, but its slope drops at {point}")


def _optima(right: list[Piece[Expr]], left: list[Piece[Expr]]) -> Iterator[Optimum]:
    """A score f > 0 is best for the share phi'(-f) / (phi'(f) + phi'(-f)), which rises with f, and jumps at a kink."""
    reached: Expr = S.Half
    for start, stop, (gain, harm) in overlaid([right, left]):
        falling, rising = derivative(gain, SCORE), derivative(harm, SCORE)
        for low, high, way in sign_chart(falling, SCORE, start, stop):
            share = S.One if way >= 0 else tidy(rising / (rising - falling))
            first, last = (tidy(limit(share, SCORE, *end)) for end in ((low, 1), (high, -1)))
            if compare(first, reached) > 0:
                values = (tidy(limit(f, SCORE, low, 1)) for f in (gain, harm))
                yield Optimum(first, low, Add(*(w * v for w, v in zip((FOR, AGAINST), values, strict=True))))
            if compare(last, first) > 0:
                yield from _smooth_optima(gain, harm, Branch(share, SCORE, low, high, first, last, 1))
            reached = last
            if compare(reached, S.One) == 0:
                return


def _smooth_optima(gain: Expr, harm: Expr, shares: Branch) -> Iterator[Optimum]:
    """`gain` is phi(f) and `harm` is phi(-f), on an interval of scores f where the best share rises strictly."""
    product = tidy(gain * harm)
    if not depends(product, SCORE) and sign(product) > 0:
        # As for the exponential loss: the two terms have a fixed product, so their sum is least where they are equal.
        least = 2 * sqrt(product * FOR * AGAINST)
        yield from (Optimum(share, _shown(score), least) for share, score in _best_scores(product / gain**2, shares))
        return
    for share, score in _best_scores(factored(-derivative(harm, SCORE) / derivative(gain, SCORE)), shares):
        paid = FOR * _plain(substitute(gain, SCORE, score)) + AGAINST * _plain(substitute(harm, SCORE, score))
        yield Optimum(share, _shown(score), paid if paid.has(log) else min(paid, _plain(paid), key=size))


def _best_scores(odds: Expr, shares: Branch) -> list[tuple[Expr, Expr]]:
    """Each formula for the score at which the odds are FOR / AGAINST, with the share up to which it holds."""
    first, last = (oo if share is S.One else tidy(share / (1 - share)) for share in (shares.start, shares.stop))
    solved = list(inverses(replace(shares, function=odds, start=first, stop=last), FOR / AGAINST))
    # The odds are the easier to solve for, but an implicit branch needs the share, which stays finite.
    if any(score.has(Inverse) for _, score in solved):
        return [(branch.stop, score) for branch, score in inverses(shares, FOR / (FOR + AGAINST))]
    return [(S.One if branch.stop is oo else tidy(branch.stop / (1 + branch.stop)), score) for branch, score in solved]


def _shown(score: Expr) -> Expr:
    return score if score.has(log, Inverse) else _plain(score)


def _plain(formula: Expr) -> Expr:
    """Tidied, with roots and logarithms of products of positive weights split, so that they can cancel."""

    def split(node: Expr) -> Expr:
        is_root = is_radical(node) and not symbols_of(node.exp)
        if not (is_root or isinstance(node, log)) or not (depends(node, FOR) or depends(node, AGAINST)):
            return node
        constant, parts = factors(node.args[0])
        # The weight of the score's own side is the larger.
        ways = [evident_sign(expand(substitute(base, FOR, AGAINST + FOR))) for base, _ in parts]
        if not all(ways):
            return node
        constant *= Mul(*(S(way) ** power for way, (_, power) in zip(ways, parts, strict=True)))
        parts = tuple((way * base, power) for way, (base, power) in zip(ways, parts, strict=True))
        if evident_sign(constant) != 1:
            return node
        if is_root:
            return Mul(constant**node.exp, *(base ** (power * node.exp) for base, power in parts))
        return Add(log(constant), *(power * log(base) for base, power in parts))

    plain = transformed(tidy(formula), split)
    return plain if plain.has(log) else min(tidy(plain), factored(plain), key=size)
