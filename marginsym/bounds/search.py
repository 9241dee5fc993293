"""The best vote length, the least sample and the best margin for the VC margin bound, each proved by enclosures.

The *penalty* is what the bound adds to the margin error: deviation + approximation.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from flint import arb, ctx
from sympy import Expr, S

from marginsym.bounds import vc_margin_terms as terms
from marginsym.bounds.hypotheses import require_numbers
from marginsym.bounds.vc_margin_terms import BALLS, EXACT, least_admissible_sample, vote_dimension
from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.enclose import BITS, enclose
from marginsym.exact.signs.sign import by_value, compare

# Far past any real sample. A bisection up to it takes 2,000 steps, at as many bits.
MAX_SAMPLE_DIGITS = 300
# They take a few seconds. Only a tiny gamma makes so many vote lengths nearly equally good.
MAX_VOTE_LENGTHS = 30_000

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Setting:
    """The numbers on which the penalty depends, apart from the vote length."""

    n: int
    d: int
    gamma: Expr
    delta: Expr
    shares_delta: bool = False

    @classmethod
    def of(cls, n: Expr, d: Expr, gamma: Expr, delta: Expr, shares_delta: bool = False) -> Setting:
        require_numbers("the best M has no formula", "give M too, as a number or a symbol", n, d, gamma, delta)
        return cls(int(n), int(d), gamma, delta, shares_delta)

    def admits(self, M: int) -> bool:
        return self.n >= least_admissible_sample(vote_dimension(self.d, M))

    def longest_vote(self) -> int:
        return least(lambda M: not self.admits(M), 1) - 1

    def exact_penalty(self, M: int) -> Expr:
        delta = terms.share_of_delta(self.delta, M) if self.shares_delta else self.delta
        deviation = terms.deviation(EXACT, self.n, vote_dimension(self.d, M), delta)
        return deviation + terms.approximation(EXACT, self.gamma, M)

    @property
    def precision(self) -> int:
        """Neighbouring penalties differ by about one part in M², and M < n."""
        if self.n > 10**MAX_SAMPLE_DIGITS:
            raise Unsupported(f"the search for M or n is limited to n ≤ 10^{MAX_SAMPLE_DIGITS}; give both n and M")
        return 64 + 2 * self.n.bit_length()


class PenaltyTerms(NamedTuple):
    """The terms at one vote length."""

    M: int
    V: int
    delta: arb
    deviation: arb
    approximation: arb
    penalty: arb


class PenaltyCurve:
    """The penalty as a function of the vote length, in balls at flint's current precision."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.gamma, self.delta = enclose(setting.gamma), enclose(setting.delta)

    def at(self, M: int) -> PenaltyTerms:
        V = vote_dimension(self.setting.d, M)
        delta = terms.share_of_delta(self.delta, M) if self.setting.shares_delta else self.delta
        deviation = terms.deviation(BALLS, self.setting.n, V, delta)
        approximation = terms.approximation(BALLS, self.gamma, M)
        return PenaltyTerms(M, V, delta, deviation, approximation, deviation + approximation)

    def lower_bound(self, left: PenaltyTerms, right: PenaltyTerms) -> arb:
        """A lower bound on the penalty between two vote lengths, tight to second order.

        The deviation is concave in V, so it lies above its chord; the left end has the largest delta. With the chord in
        its place and V unrounded, the penalty is convex in M. At every integer it then lies above the line through its
        values at two neighbours.
        """
        d = self.setting.d
        rise = terms.deviation(BALLS, self.setting.n, right.V, left.delta) - left.deviation
        slope = rise / (right.V - left.V)
        middle = (left.M + right.M) // 2
        here, beside = (
            slope * (terms.unrounded_dimension(BALLS, d, M) - left.V) + terms.approximation(BALLS, self.gamma, M)
            for M in (middle, middle + 1)
        )
        return (left.deviation + here - abs(beside - here) * (right.M - middle)).lower()


def least(holds: Callable[[int], bool], start: int) -> int:
    """The least integer from `start` ≥ 1 on that has a property which, once gained, is kept: by exponential search."""
    low, high = start - 1, start
    while not holds(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def best_vote_length(setting: Setting) -> PenaltyTerms:
    """The admissible vote length of least penalty, by branch and bound. The setting must admit M = 1."""
    with ctx.workprec(setting.precision):
        curve = PenaltyCurve(setting)
        points = {point.M: point for point in _doublings(curve)}
        best_upper = min(point.penalty.upper() for point in points.values())
        gaps: list[tuple[arb, int, int]] = []

        def keep(low: int, high: int) -> None:
            if high - low > 1:
                heapq.heappush(gaps, (curve.lower_bound(points[low], points[high]), low, high))

        for low, high in pairwise(points):
            keep(low, high)
        while gaps and not gaps[0][0] > best_upper:
            if len(points) > MAX_VOTE_LENGTHS:
                nearly_best = min(points, key=lambda M: points[M].penalty.mid())
                raise Unsupported(
                    f"the best M could not be proved within the limit of {MAX_VOTE_LENGTHS} vote lengths, since so "
                    f"many give nearly the same total; try M = {brief(nearly_best)}"
                )
            _, low, high = heapq.heappop(gaps)
            middle = (low + high) // 2
            points[middle] = curve.at(middle)
            best_upper = min(best_upper, points[middle].penalty.upper())
            keep(low, middle)
            keep(middle, high)
        return points[_smallest({M: point.penalty for M, point in points.items()}, setting.exact_penalty)]


def _doublings(curve: PenaltyCurve) -> Iterator[PenaltyTerms]:
    """M = 1, 2, 4, …, until the sample admits no more, or the rising deviation alone exceeds the last penalty."""
    point = curve.at(1)
    yield point
    while curve.setting.admits(2 * point.M):
        previous, point = point, curve.at(2 * point.M)
        yield point
        if point.deviation > previous.penalty:
            return
    yield curve.at(curve.setting.longest_vote())


def _smallest(balls: Mapping[Choice, arb], exact_value: Callable[[Choice], Expr]) -> Choice:
    """The choice of least value. Those that the balls cannot tell apart are compared exactly."""
    best_upper = min(ball.upper() for ball in balls.values())
    rivals = [choice for choice, ball in balls.items() if not ball > best_upper]
    return rivals[0] if len(rivals) == 1 else min(rivals, key=lambda choice: by_value(exact_value(choice)))


def least_sample(target: Expr, d: int, delta: Expr, errors: Mapping[Expr, Expr], shares_delta: bool) -> int:
    """The least n at which some gamma and vote length give a total below `target`, as the first error must be.

    `errors` maps rising gammas to their margin errors. Every total falls with n. So take the least n for one gamma and
    vote length, and stop if the best pair for n − 1 fails; if it succeeds, go on with it.
    """
    usable = {gamma: error for gamma, error in errors.items() if compare(error, target) < 0}
    smallest = least_admissible_sample(vote_dimension(d, 1))

    def suffices(n: int, gamma: Expr, M: int) -> bool:
        setting, allowance = Setting(n, d, gamma, delta, shares_delta), target - errors[gamma]
        with ctx.workprec(setting.precision):
            excess = PenaltyCurve(setting).at(M).penalty - enclose(allowance)
        return compare(setting.exact_penalty(M), allowance) < 0 if excess.contains(0) else excess < 0

    def least_for(gamma: Expr, M: int) -> int:
        return least(lambda n: suffices(n, gamma, M), least_admissible_sample(vote_dimension(d, M)))

    first = max(usable, key=lambda gamma: by_value(gamma * (target - errors[gamma])))
    n = least_for(first, _first_guess(target - errors[first], first))
    while n > smallest and suffices(n - 1, *(best := best_margin(n - 1, d, delta, usable, shares_delta))):
        n = least_for(*best)
    return n


def _first_guess(allowance: Expr, gamma: Expr) -> int:
    """A vote length whose approximation term takes less than half of the allowance."""
    M = 1
    with ctx.workprec(BITS):
        margin, half = enclose(gamma), enclose(allowance) / 2
        while M < 10**MAX_SAMPLE_DIGITS and not terms.approximation(BALLS, margin, M) < half:
            M *= 2
    return M


def is_vacuous_between_margins(n: int, d: int, delta: Expr, errors: Mapping[Expr, Expr]) -> bool:
    """Whether the total, with delta shared out, is proved to be at least 1 at every gamma, and not only at these.

    `errors` maps rising gammas, up to 1, to their margin errors. Between two of them, the error is at least that at
    the lower, and the penalty at least that at the upper.
    """
    lower = dict(zip(errors, [S.Zero, *errors.values()], strict=False))
    gamma, M = best_margin(n, d, delta, lower, shares_delta=True)
    return compare(lower[gamma] + Setting(n, d, gamma, delta, shares_delta=True).exact_penalty(M), S.One) >= 0


def best_margin(n: int, d: int, delta: Expr, errors: Mapping[Expr, Expr], shares_delta: bool) -> tuple[Expr, int]:
    """The gamma and M of least total. `errors` maps rising gammas to their margin errors.

    Branch and bound: the best penalty falls with gamma and the error rises, so the ends of a range bound all in it.
    """
    settings = [Setting(n, d, gamma, delta, shares_delta) for gamma in errors]
    shares = list(errors.values())
    votes: dict[int, PenaltyTerms] = {}
    totals: dict[int, arb] = {}
    ranges: list[tuple[arb, int, int]] = []

    def keep(low: int, high: int) -> None:
        if high not in votes:
            votes[high] = best_vote_length(settings[high])
            totals[high] = enclose(shares[high]) + votes[high].penalty
        if low < high:
            heapq.heappush(ranges, ((enclose(shares[low]) + votes[high].penalty).lower(), low, high))

    with ctx.workprec(settings[0].precision):
        keep(0, len(settings) - 1)
        while ranges and not any(ranges[0][0] > total for total in totals.values()):
            _, low, high = heapq.heappop(ranges)
            middle = (low + high) // 2
            keep(low, middle)
            keep(middle + 1, high)
        best = _smallest(totals, lambda index: shares[index] + settings[index].exact_penalty(votes[index].M))
    return settings[best].gamma, votes[best].M
