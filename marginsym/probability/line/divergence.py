"""Whether an integral or a sum over a segment converges absolutely, and if not, to which infinity it goes."""

from __future__ import annotations

from sympy import Expr, S, cos, sin

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import depends
from marginsym.exact.integrals import antiderivative
from marginsym.exact.integrals.convergence import converges, has_an_integrable_majorant
from marginsym.exact.series import leading, limit
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.probability.line.segment import POINT, Segment


def infinities(segment: Segment, integrand: Expr) -> list[Expr]:
    """`oo` or `-oo` for each end at which it diverges, by the limit comparison test. It must be analytic in between.

    A sum goes as its integral does, since a formula with a leading term is monotone in the end.
    """
    if segment.measure is POINT:
        return []
    low, high = segment.hull()
    ends = [(low, 1), (high, -1)]
    if segment.is_continuous and (low, high) != (segment.low, segment.high):
        ends += [(segment.low, 1), (segment.high, -1)]
    doubtful = [
        (end, side) for end, side in ends if is_infinite(end) or (segment.is_continuous and not is_entire(integrand))
    ]
    return [
        sign(leading(integrand, segment.x, end, side).coefficient) * S.Infinity
        for end, side in doubtful
        if not _converges(segment, integrand, end, side)
    ]


def _converges(segment: Segment, f: Expr, end: Expr, side: int) -> bool:
    x = segment.x
    if is_infinite(end) and any(depends(wave, x) for wave in f.atoms(sin, cos)):
        if has_an_integrable_majorant(f, x, end, side):
            return True
        raise Unsupported(f"cannot tell whether the integral of {brief(f)} converges absolutely at {end}")
    if (found := converges(f, x, end, side)) is not None:
        return found
    if (area := antiderivative(f, x, *segment.hull())) is None:
        raise Unsupported(f"cannot tell whether the integral of {brief(f)} converges at {end}")
    return not is_infinite(limit(area, x, end, side))
