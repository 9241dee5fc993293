"""Whether F is convex or concave in s = t**alpha on a band. This needs the densities alone, and no formula for F."""

from __future__ import annotations

from sympy import Expr, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import derivative, has_parameters
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.probability.margin_law import LEVEL
from marginsym.questions.bands import Band, ContinuousComponent
from marginsym.questions.supremum.effort import is_solvable
from marginsym.questions.supremum.elasticity import has_no_zero, log_derivative


def curvature(band: Band, alpha: Expr) -> int | None:
    """1 if dF/ds rises with the level, -1 if it falls, and 0 if it is constant. None if none of these is proved."""
    if band.runs:
        return None
    try:
        ways = {_of_one_curve(curve, band, alpha) for curve in band.curves}
        if len(ways - {0}) <= 1 and None not in ways:
            return 1 if 1 in ways else -1 if -1 in ways else 0
        if ways != {-1, 1}:
            return None
        # The curves pull both ways, so their sum must be looked at.
        slope = derivative(band.formula, LEVEL)
        return _one_sign(LEVEL * derivative(slope, LEVEL) + (1 - alpha) * slope, LEVEL, band.low, band.high)
    except Unsupported:
        return None


def _of_one_curve(curve: ContinuousComponent, band: Band, alpha: Expr) -> int | None:
    """The direction of the curve's own dF/ds, which is its density over the slope of margin**alpha."""
    branch, x, margin = curve.branch, curve.branch.x, curve.branch.margin
    # With parameters, the places at which it enters and leaves the band would only add cases.
    is_whole = has_parameters(margin + branch.density, x, band.low, band.high)
    ends = (branch.near, branch.far) if is_whole else (tidy(curve.point(band.low)), tidy(curve.point(band.high)))
    growth = (
        log_derivative(branch.density, x)
        - log_derivative(derivative(margin, x), x)
        + (1 - alpha) * log_derivative(margin, x)
    )
    way = _one_sign(growth, x, *ends[:: branch.way]) if has_no_zero(branch) else None
    return way and way * branch.way


def _one_sign(f: Expr, x: Symbol, low: Expr, high: Expr) -> int | None:
    f = factored(f)
    if not is_solvable(f, x) or _differs_at_the_ends(f, x, low, high):
        return None
    ways = {way for _, _, way in sign_chart(f, x, low, high)}
    return ways.pop() if len(ways) == 1 else None


def _differs_at_the_ends(f: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """A cheap test, which saves the search for a zero that depends on the parameters."""
    try:
        return {known_sign(limit(f, x, *end)) for end in ((low, 1), (high, -1))} == {-1, 1}
    except Unsupported:
        return False
