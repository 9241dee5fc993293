"""The best that a search has found so far, and its refusal."""

from __future__ import annotations

from collections.abc import Iterable

from flint import arb, ctx
from sympy import Expr

from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.signs.sign import compare
from marginsym.questions.supremum.peaks import BITS, Peak


class Unsettled(Unsupported):
    """The search cannot rule out that the ratio beats its best value near some level."""


class Record:
    """The peaks that have been found. A ratio below `floor` is of no interest.

    With `bits`, neither is one that beats a peak by less than 2**-bits of its value.
    """

    def __init__(self, peaks: Iterable[Peak], alpha: Expr, bits: int | None = None) -> None:
        self.alpha, self.floor, self.bits_wanted = alpha, arb(0), bits or 0
        # The ratio takes at least this value somewhere.
        self._reached = arb(0)
        self.peaks: list[Peak] = []
        for peak in peaks:
            self.add(peak)

    def add(self, peak: Peak) -> None:
        self.peaks.append(peak)
        with ctx.workprec(BITS + self.bits_wanted):
            self.reach(ratio := peak.ball(self.alpha))
            if self.bits_wanted and (raised := (ratio * (1 + arb(2) ** -self.bits_wanted)).lower()) > self.floor:
                self.floor = raised

    def reach(self, ratio: arb) -> None:
        """Take note of a value that the ratio has somewhere."""
        if ratio.lower() > self.floor:
            self.floor = ratio.lower()
        if ratio.lower() > self._reached:
            self._reached = ratio.lower()

    def beaten(self) -> list[Peak]:
        """The peaks that are proved not to be the best, without the dear digits of any stationary point."""
        with ctx.workprec(BITS):
            return [peak for peak in self.peaks if not peak.is_stationary and peak.ball(self.alpha) < self._reached]

    def covers(self, bound: Expr) -> bool:
        """Whether a ratio that stays at or below the bound can be left out of the search."""
        with ctx.workprec(BITS):
            ball = enclose(bound)
            if ball < self.floor:
                return True
            close = [peak for peak in self.peaks if not peak.ball(self.alpha) < ball]
        try:
            return any(compare(bound, peak.ratio(self.alpha)) <= 0 for peak in close)
        except Unsupported:  # far out in a tail the two may be too close for any ball, and the search goes on
            return False

    def refusal(self, level: object) -> Unsettled:
        return Unsettled(
            f"cannot prove how high P(M <= t)/t**({brief(self.alpha)}) gets near t = {brief(level, 40)}; "
            "try a slightly different alpha, or read the ratio off margin_cdf()"
        )
