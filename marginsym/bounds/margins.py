"""Training margins, and the share of them that are at most gamma."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from numbers import Real
from typing import Any

from sympy import Add, Expr, Le, Lt, Piecewise, Rational, S

from marginsym.answering import explainable
from marginsym.bounds.hypotheses import Hypotheses, finite, number_list, require_numbers
from marginsym.bounds.wording import Wording
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.balls.nodes import approximate
from marginsym.exact.signs.sign import by_value, compare
from marginsym.steps import Block, Evaluated, Worked

# Each is a case of a Piecewise, which SymPy builds in quadratic time.
MAX_SYMBOLIC_MARGINS = 200

# How far a float of so many bytes may lie from the number that it means: relative to its size, and near 0.
_FLOAT_ERRORS = {2: (2.0**-6, 2.0**-20), 4: (2.0**-18, 2.0**-140), 8: (2.0**-44, 2.0**-1000)}
# Those of a double.
_FLOAT_BITS = 53


class Margins:
    """Numbers in [−1, 1], sorted as floats. Only those close to a threshold are ever made exact."""

    def __init__(self, entries: list[Any]) -> None:
        samples = dict(zip(map(type, entries), entries, strict=True))
        widths = {getattr(sample, "itemsize", 8) for sample in samples.values()}
        self._float_error = max(_FLOAT_ERRORS.get(width, _FLOAT_ERRORS[8]) for width in widths)
        try:
            are_finite = all(issubclass(kind, Real) for kind in samples) and all(map(math.isfinite, entries))
        except OverflowError:
            are_finite = False
        if not are_finite:
            entries = [_margin(entry, f"margins[{index}]") for index, entry in enumerate(entries)]
            require_numbers("the margins cannot be ordered", "give numbers", *entries)
        # SymPy's own floats of an irrational number are slow, and may lose all their digits.
        floats = {} if are_finite else {entry: float(approximate(entry, {}, _FLOAT_BITS)) for entry in set(entries)}
        self._as_float: Callable[[Any], float] = float if are_finite else floats.__getitem__
        self._sorted = sorted(entries, key=self._as_float)
        for end in (self._sorted[0], self._sorted[-1]):
            _margin(end)
        for end in (S.NegativeOne, S.One):
            for entry in self._close_to(end)[1]:
                _margin(entry)

    def __len__(self) -> int:
        return len(self._sorted)

    def count_up_to(self, gamma: Expr) -> int:
        below, close = self._close_to(gamma)
        return below + sum(times for value, times in close.items() if compare(value, gamma) <= 0)

    def _close_to(self, level: Expr) -> tuple[int, Counter[Expr]]:
        """How many margins are surely below a level, and the exact values of those that floats cannot place."""
        centre = max(-2.0, min(float(level), 2.0))
        reach = abs(centre) * self._float_error[0] + self._float_error[1]
        start = bisect_left(self._sorted, centre - reach, key=self._as_float)
        stop = bisect_right(self._sorted, centre + reach, key=self._as_float)
        return start, _exact_tally(self._sorted[start:stop], "a margin")


def _exact_tally(entries: list[Any], name: str) -> Counter[Expr]:
    """How often each exact value occurs. Python takes 0.1 for equal to Fraction(0.1), so types are kept apart."""
    tally: Counter[Expr] = Counter()
    for (_, entry), times in Counter(zip(map(type, entries), entries, strict=True)).items():
        tally[finite(entry, name)] += times
    return tally


def _margin(entry: object, name: str = "a margin") -> Expr:
    value, hypotheses = finite(entry, name), Hypotheses()
    if not (hypotheses.can_hold(value, ">=", S.NegativeOne) and hypotheses.can_hold(value, "<=", S.One)):
        raise InvalidInput(
            f"{name} is {brief(entry)}, outside [-1, 1]; divide the vote by the sum of its weights, "
            "and clip any rounding error"
        )
    return value


def _has_symbols(entries: list[Any]) -> bool:
    kinds = set(map(type, entries))
    return any(issubclass(kind, Expr) for kind in kinds) and any(
        isinstance(entry, Expr) and not entry.is_number for entry in entries
    )


@explainable
def margin_error(margins: object, gamma: object) -> Worked[Expr]:
    """The share of the training margins y·f(x) that are at most `gamma`. At 0 it is the training error.

    >>> margin_error([0.6, -0.2, 0.25, 0.0, 0.9], gamma=1/4)
    3/5
    """
    entries, level = number_list(margins, "margins"), finite(gamma, "gamma")
    size = len(entries)
    count = None
    if level.is_number and not _has_symbols(entries):
        count = Margins(entries).count_up_to(level)
    share = _share_in_symbols(entries, level) if count is None else Rational(count, size)

    def steps() -> Iterator[Block]:
        words = Wording(gamma=level)
        yield words.step(
            "The margin of a vote $f$ at a training point $(x_i, y_i)$ is $y_i f(x_i)$. The margin error is the share "
            "of the ${n}$ points whose margin is at most ${gamma}$; a margin of exactly ${gamma}$ counts:",
            "P_{n}(Yf ≤ {gamma}) = |{{i : y_i f(x_i) ≤ {gamma}}}|/{n}.",
        )
        values = {"points": size, "level": level, "count": count, "share": Evaluated(share)}
        counted = "" if count is None else ", and the number of such points is ${count}$"
        yield words.step("Here ${n} = {points}$" + counted + ", so", "P_{n}(Yf ≤ {level}) = {share}.", **values)

    return Worked(share, steps)


def _share_in_symbols(entries: list[Any], gamma: Expr) -> Expr:
    tally = _exact_tally(entries, "a margin")
    if len(tally) > MAX_SYMBOLIC_MARGINS:
        raise Unsupported(f"with symbols, the limit is {MAX_SYMBOLIC_MARGINS} distinct margins; give numbers")
    for value in tally:
        _margin(value)
    if not all(value.is_number for value in tally):
        counts = (Piecewise((times, Le(value, gamma)), (0, True)) for value, times in tally.items())
        return Add(*counts) / len(entries)
    jumps = sorted(tally, key=by_value)
    below = accumulate((tally[value] for value in jumps), initial=0)
    rows = [(Rational(count, len(entries)), Lt(gamma, jump)) for jump, count in zip(jumps, below, strict=False)]
    return Piecewise(*rows, (1, True))
