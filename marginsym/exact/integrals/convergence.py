"""Whether an integral converges at an end, which `integrate` takes for granted."""

from __future__ import annotations

from sympy import Expr, S, Symbol

from marginsym.exact.series import leading, limit
from marginsym.exact.signs.sign import compare, is_infinite


def converges(f: Expr, x: Symbol, end: Expr, side: int) -> bool | None:
    """By comparison with a power. None if `f` falls only a little faster than 1/x does.

    The interval lies on `side` of its `end`. If `f` has no leading term there, this is `Unsupported`.
    """
    if f is S.Zero or not (is_infinite(end) or is_infinite(limit(f, x, end, side))):
        return True
    term = leading(f, x, end, side)
    room = compare(term.order, S.One if is_infinite(end) else S.NegativeOne)
    return None if room == 0 and term.drift < 0 else room > 0
