"""The best vote length, the least sample and the best margin, each proved by enclosures."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

from flint import arb, ctx
from sympy import Expr

from marginsym.bounds import formulas
from marginsym.bounds.formulas import BALLS, EXACT, least_admissible_sample, vote_dimension
from marginsym.bounds.hypotheses import require_numbers
from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.signs.sign import by_value, compare

MAX_SAMPLE_DIGITS = 300
MAX_VOTE_LENGTHS = 30_000

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Setting:
    """The numbers on which the penalty, deviation + approximation, depends, apart from the vote length."""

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
        delta = formulas.share_of_delta(self.delta, M) if self.shares_delta else self.delta
        deviation = formulas.deviation(EXACT, self.n, vote_dimension(self.d, M), delta)
        return deviation + formulas.approximation(EXACT, self.gamma, M)

    @property
    def precision(self) -> int:
        """Neighbouring penalties differ by about one part in M², and M < n."""
        if self.n > 10**MAX_SAMPLE_DIGITS:
            raise Unsupported(f"the search for M or n is limited to n ≤ 10^{MAX_SAMPLE_DIGITS}; give both n and M")
        return 64 + 2 * self.n.bit_length()


class Point(NamedTuple):
    """The terms at one vote length."""

    M: int
    V: int
    delta: arb
    deviation: arb
    approximation: arb
    penalty: arb


class Curve:
    """The penalty as a function of the vote length, in balls at flint's current precision."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.gamma, self.delta = enclose(setting.gamma), enclose(setting.delta)

    def at(self, M: int) -> Point:
        V = vote_dimension(self.setting.d, M)
        delta = formulas.share_of_delta(self.delta, M) if self.setting.shares_delta else self.delta
        deviation = formulas.deviation(BALLS, self.setting.n, V, delta)
        approximation = formulas.approximation(BALLS, self.gamma, M)
        return Point(M, V, delta, deviation, approximation, deviation + approximation)

    def floor(self, left: Point, right: Point) -> arb:
        """A lower bound on the penalty between two vote lengths, tight to second order.

        The deviation is concave in V, so it lies above its chord; the left end has the largest delta. With the chord in
        its place and V unrounded, the penalty is convex in M. At every integer it then lies above the line through its
        values at two neighbours.
        """
        d = self.setting.d
        rise = formulas.deviation(BALLS, self.setting.n, right.V, left.delta) - left.deviation
        slope = rise / (right.V - left.V)
        middle = (left.M + right.M) // 2
        here, beside = (
            slope * (formulas.unrounded_dimension(BALLS, d, M) - left.V) + formulas.approximation(BALLS, self.gamma, M)
            for M in (middle, middle + 1)
        )
        return (left.deviation + here - abs(beside - here) * (right.M - middle)).lower()


def least(holds: Callable[[int], bool], start: int) -> int:
    """The least integer from `start` on that has a property which, once gained, is kept."""
    low, high = start - 1, start
    while not holds(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def best_vote(setting: Setting) -> Point:
    """The admissible vote length of least penalty, by branch and bound. The setting must admit M = 1."""
    with ctx.workprec(setting.precision):
        curve = Curve(setting)
        points = {point.M: point for point in _doublings(curve)}
        record = min(point.penalty.upper() for point in points.values())
        gaps: list[tuple[arb, int, int]] = []

        def keep(low: int, high: int) -> None:
            if high - low > 1:
                heapq.heappush(gaps, (curve.floor(points[low], points[high]), low, high))

        for low, high in pairwise(points):
            keep(low, high)
        while gaps and not gaps[0][0] > record:
            if len(points) > MAX_VOTE_LENGTHS:
                nearly_best = min(points, key=lambda M: points[M].penalty.mid())
                raise Unsupported(
                    f"the best M could not be proved within the limit of {MAX_VOTE_LENGTHS} vote lengths, since so "
                    f"many give nearly the same total; try M = {brief(nearly_best)}"
                )
            _, low, high = heapq.heappop(gaps)
            middle = (low + high) // 2
            points[middle] = curve.at(middle)
            record = min(record, points[middle].penalty.upper())
            keep(low, middle)
            keep(middle, high)
        return points[_smallest({M: point.penalty for M, point in points.items()}, setting.exact_penalty)]


def _doublings(curve: Curve) -> Iterator[Point]:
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
    record = min(ball.upper() for ball in balls.values())
    rivals = [choice for choice, ball in balls.items() if not ball > record]
    return rivals[0] if len(rivals) == 1 else min(rivals, key=lambda choice: by_value(exact_value(choice)))


def least_sample(allowance: Expr, d: int, gamma: Expr, delta: Expr) -> int:
    """The least n at which some vote length has a penalty below the positive `allowance`.

    Every penalty falls with n. So take the least n for one vote length, and stop if the best vote length for n − 1
    fails; if it succeeds, go on with it.
    """
    smallest = Setting(least_admissible_sample(vote_dimension(d, 1)), d, gamma, delta)

    def suffices(n: int, M: int) -> bool:
        setting = replace(smallest, n=n)
        with ctx.workprec(setting.precision):
            excess = Curve(setting).at(M).penalty - enclose(allowance)
        return compare(setting.exact_penalty(M), allowance) < 0 if excess.contains(0) else excess < 0

    def least_for(M: int) -> int:
        return least(lambda n: suffices(n, M), least_admissible_sample(vote_dimension(d, M)))

    n = least_for(_first_guess(allowance, smallest))
    while n > smallest.n and suffices(n - 1, M := best_vote(replace(smallest, n=n - 1)).M):
        n = least_for(M)
    return n


def _first_guess(allowance: Expr, setting: Setting) -> int:
    """A vote length whose approximation term takes less than half of the allowance."""
    M = 1
    with ctx.workprec(setting.precision):
        gamma, half = enclose(setting.gamma), enclose(allowance) / 2
        while M < 10**MAX_SAMPLE_DIGITS and not formulas.approximation(BALLS, gamma, M) < half:
            M *= 2
    return M


def best_margin(n: int, d: int, delta: Expr, errors: Mapping[Expr, Expr]) -> tuple[Expr, int]:
    """The gamma and M of least total, with delta shared out. `errors` maps rising gammas to their margin errors.

    The best penalty falls with gamma and the error rises, so the two ends of a run of gammas bound all within it.
    """
    settings = [Setting(n, d, gamma, delta, shares_delta=True) for gamma in errors]
    shares = list(errors.values())
    votes: dict[int, Point] = {}
    totals: dict[int, arb] = {}
    runs: list[tuple[arb, int, int]] = []

    def keep(low: int, high: int) -> None:
        if high not in votes:
            votes[high] = best_vote(settings[high])
            totals[high] = enclose(shares[high]) + votes[high].penalty
        if low < high:
            heapq.heappush(runs, ((enclose(shares[low]) + votes[high].penalty).lower(), low, high))

    with ctx.workprec(settings[0].precision):
        keep(0, len(settings) - 1)
        while runs and not any(runs[0][0] > total for total in totals.values()):
            _, low, high = heapq.heappop(runs)
            middle = (low + high) // 2
            keep(low, middle)
            keep(middle + 1, high)
        best = _smallest(totals, lambda index: shares[index] + settings[index].exact_penalty(votes[index].M))
    return settings[best].gamma, votes[best].M
