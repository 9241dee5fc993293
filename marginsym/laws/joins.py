"""Count each density once at a point where two of its pieces meet.

No probability depends on such a point, but eta there does, and with it the threshold set and the Bayes region. All
the laws are read from one side of the point, so that eta has one of its two limits there.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Expr, Heaviside, Mod, Piecewise, S, Symbol, ceiling, floor, frac, nan
from sympy import sign as signum

from marginsym.exact.calculus import depends
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.exact.solving.pieces import Undefined, pieces, value_at
from marginsym.laws.data import LineLaw, Spread

# The functions that can make a formula jump.
_JUMPS = (Piecewise, Heaviside, signum, floor, ceiling, frac, Mod)
_LEFT, _RIGHT = -1, 1


def has_pieces(law: LineLaw) -> bool:
    """Whether the density is given by more than one formula."""
    return len(law.spreads) > 1 or any(_may_jump(spread.density, law.feature) for spread in law.spreads)


def counted_once(laws: Sequence[LineLaw]) -> tuple[LineLaw, ...]:
    """Laws of one feature, with open ends wherever closed ones would miscount. It depends on the current scope.

    >>> from sympy.stats import Triangular
    >>> from marginsym.laws import line_law
    >>> [law] = counted_once([line_law(Triangular("x", 0, 2, 1))])
    >>> [spread.condition(law.feature) for spread in law.spreads]
    [(x >= 0) & (x < 1), (x >= 1) & (x <= 2)]
    """
    if not any(map(has_pieces, laws)):
        return tuple(laws)
    rows = [[piece for spread in law.spreads for piece in _continuous(spread, law.feature)] for law in laws]
    for point in dict.fromkeys(point for row in rows for point in _doubtful_points(row)):
        side = _side_to_read(rows, point)
        rows = [[_read_from(side, point, spread) for spread in row] for row in rows]
    return tuple(replace(law, spreads=tuple(row)) for law, row in zip(laws, rows, strict=True))


def _may_jump(density: Expr, x: Symbol) -> bool:
    return any(depends(node, x) for node in density.atoms(*_JUMPS))


def _continuous(spread: Spread, x: Symbol) -> Iterator[Spread]:
    """The pieces without jumps. An end is open if the density, as it was written, has another value there."""
    if compare(spread.low, spread.high) >= 0:
        return
    if not _may_jump(spread.density, x):
        yield spread
        return

    def is_open(formula: Expr, end: Expr) -> bool:
        if is_infinite(end):
            return False
        written, own = (_value(density, x, end) for density in (spread.density, formula))
        return written != own and (nan in (written, own) or compare(written, own) != 0)

    try:
        parts = pieces(spread.density, x, spread.low, spread.high)
    except Undefined:  # the proof that the law is valid reports it, with a witness
        yield spread
        return
    for low, high, formula in parts:
        if formula is not S.Zero:
            yield Spread(low, high, formula, is_open(formula, low), is_open(formula, high))


def _value(density: Expr, x: Symbol, point: Expr) -> Expr:
    try:
        return value_at(density, x, point)
    except Undefined:
        return nan


def _doubtful_points(spreads: Sequence[Spread]) -> Iterator[Expr]:
    """Where one piece of a density ends and another begins, or a piece leaves out its end."""
    for spread in spreads:
        if spread.low_open:
            yield spread.low
        followed = (compare(spread.high, other.low) == 0 for other in spreads if other is not spread)
        if spread.high_open or any(followed):
            yield spread.high


def _side_to_read(rows: Sequence[Sequence[Spread]], point: Expr) -> int:
    """The side that the densities were written for, if they agree on one. Else that with more laws, or more pieces."""
    beside = {side: [[s for s in row if _reaches(s, point, side)] for row in rows] for side in (_RIGHT, _LEFT)}
    as_written = [[spread for spread in row if spread.holds(point)] for row in rows]

    def preference(side: int) -> tuple[bool, int, int]:
        return any(as_written) and beside[side] == as_written, sum(map(bool, beside[side])), sum(map(len, beside[side]))

    return max(beside, key=preference)


def _reaches(spread: Spread, point: Expr, side: int) -> bool:
    """Whether a piece covers the points just on one side of the point."""
    before, after = compare(spread.low, point), compare(spread.high, point)
    return before < 0 <= after if side == _LEFT else before <= 0 < after


def _read_from(side: int, point: Expr, spread: Spread) -> Spread:
    if compare(spread.low, point) == 0:
        return replace(spread, low_open=side == _LEFT)
    return replace(spread, high_open=side == _RIGHT) if compare(spread.high, point) == 0 else spread
