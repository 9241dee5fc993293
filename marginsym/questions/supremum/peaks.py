"""The levels at which the ratio may be largest, and the choice among them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import arb, ctx
from sympy import Expr, S, log, powsimp

from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.recognise import rational_in
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, known_sign, sign

BITS = 96
_LARGEST_POWER = 50


class Peak(NamedTuple):
    """A level and F there. At the level 0, `mass` is the limit of the ratio, or the limit along the jumps."""

    level: Expr
    mass: Expr
    is_stationary: bool = False
    # Whether the ratio is known to rise all the way from one end of its band, and to fall all the way to the other.
    tops_its_band: bool = False

    def ratio(self, alpha: Expr) -> Expr:
        if self.level is S.Zero:
            return self.mass
        if self.level.is_Rational or (symbols_of(alpha) and self.is_numeric):
            return self.mass * tidy(1 / self.level) ** alpha
        return self.mass / self.level**alpha

    def ball(self, alpha: Expr) -> arb:
        mass = enclose(self.mass)
        return mass if self.level is S.Zero else mass / enclose(self.level) ** enclose(alpha)

    @property
    def is_numeric(self) -> bool:
        return not (symbols_of(self.level) or symbols_of(self.mass))


def written_ratio(peak: Peak, alpha: Expr) -> Expr:
    """The ratio, in the form for an answer."""
    ratio = peak.ratio(alpha)
    if symbols_of(alpha) and peak.is_numeric:
        return ratio
    forms = [tidy(ratio)]
    if symbols_of(alpha):
        forms.insert(0, powsimp(forms[0], combine="exp"))
    if peak.is_stationary and symbols_of(alpha):
        # The level is often a root that F has as a factor, and then it need be written only once.
        forms.append(tidy(expand(peak.mass / peak.level)) * peak.level ** (1 - alpha))
    return min(forms, key=size)


def highest(peaks: Iterable[Peak], alpha: Expr) -> list[Peak]:
    """For numbers, the peaks with the greatest ratio. With symbols, those that may have it."""
    peaks = [peak for peak in peaks if peak.mass is not S.Zero]
    if not symbols_of(alpha) and all(peak.is_numeric for peak in peaks):
        return _greatest(peaks, alpha)
    plain = [peak for peak in peaks if peak.is_numeric and peak.level is not S.Zero]
    others = [peak for peak in peaks if not (peak.is_numeric and peak.level is not S.Zero)]
    kept = _winning_corners(plain, alpha) if symbols_of(alpha) else _greatest(plain, alpha)[-1:]
    for peak in reversed(others):
        if not any(_is_proved_above(other, peak, alpha) for other in kept):
            kept = [peak, *(other for other in kept if not _is_proved_above(peak, other, alpha))]
    return kept


def _greatest(peaks: Sequence[Peak], alpha: Expr) -> list[Peak]:
    if len(peaks) == 1:
        return list(peaks)
    with ctx.workprec(BITS):
        balls = [peak.ball(alpha) for peak in peaks]
        floor = max((ball.lower() for ball in balls if ball.is_finite()), default=arb(0))
    best: list[Peak] = []
    value = S.NegativeInfinity
    for peak in (peak for peak, ball in zip(peaks, balls, strict=True) if not ball < floor):
        side = compare(ratio := peak.ratio(alpha), value)
        if side >= 0:
            best, value = ([], ratio) if side else (best, value)
            best.append(peak)
    return best


def _is_proved_above(peak: Peak, other: Peak, alpha: Expr) -> bool:
    difference = peak.ratio(alpha) - other.ratio(alpha)
    return difference is S.Zero or (not symbols_of(alpha) and known_sign(difference) in (0, 1))


def upper_hull(peaks: Sequence[Peak]) -> list[Peak]:
    """log F - alpha log t is linear in the point (log t, log F), so only the corners of their upper hull can win."""
    hull: list[Peak] = []
    for peak in sorted(peaks, key=lambda peak: by_value(peak.level)):
        while len(hull) > 1 and not _is_a_corner(hull[-2], hull[-1], peak):
            hull.pop()
        hull.append(peak)
    return hull


def _winning_corners(peaks: Sequence[Peak], alpha: Expr) -> list[Peak]:
    """A corner wins for the alpha between the slopes of its two edges."""
    hull = upper_hull(peaks)
    while len(hull) > 1 and known_sign(alpha - slope_between(hull[0], hull[1])) in (-1, 0):
        del hull[0]
    while len(hull) > 1 and known_sign(alpha - slope_between(hull[-2], hull[-1])) in (0, 1):
        del hull[-1]
    return hull


def slope_between(left: Peak, right: Peak) -> Expr:
    """The alpha at which two peaks have the same ratio."""
    rise, run = right.mass / left.mass, right.level / left.level
    if rise.is_Rational and run.is_Rational:
        with ctx.workprec(BITS):
            guess = rational_in(_slope_ball(left, right))
        if guess is not None and max(guess.p, guess.q) <= _LARGEST_POWER and rise**guess.q == run**guess.p:
            return guess
    return log(rise) / log(run)


def _slope_ball(left: Peak, right: Peak) -> arb:
    return (enclose(right.mass) / enclose(left.mass)).log() / (enclose(right.level) / enclose(left.level)).log()


def _is_a_corner(left: Peak, middle: Peak, right: Peak) -> bool:
    with ctx.workprec(BITS):
        before, after = _slope_ball(left, middle), _slope_ball(middle, right)
    if not before.overlaps(after):
        return bool(before > after)
    try:
        return sign(slope_between(left, middle) - slope_between(middle, right)) > 0
    except Unsupported:  # a needless term does no harm in a maximum
        return True
