"""Whether an integral converges at an end, which `integrate` takes for granted."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S, Symbol, cos, sin

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends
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


def has_an_integrable_majorant(f: Expr, x: Symbol, end: Expr, side: int) -> bool:
    """True proves that the integral of an `f` with sines and cosines converges absolutely at the end.

    Each term is at most what it would be with 1 for each wave that is a factor of it.
    """
    waves = [wave for wave in f.atoms(sin, cos) if depends(wave, x)]
    terms = (Mul.make_args(term) for term in Add.make_args(expand(f)))
    majorants = {Mul(*(part for part in own if not _is_a_power_of(part, waves))) for own in terms}
    return all(not majorant.has(*waves) and converges(majorant, x, end, side) for majorant in majorants)


def _is_a_power_of(factor: Expr, waves: list[Expr]) -> bool:
    base, power = factor.as_base_exp()
    return base in waves and bool(power.is_Integer and power.p > 0)
