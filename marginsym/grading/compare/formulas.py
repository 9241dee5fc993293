"""Compare two formulas in the level t, from 0 upwards, as far as they are proved equal."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from sympy import Expr, Mod, Rational, S, Symbol, ceiling, floor, frac
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from marginsym.cells import explore, root_cell
from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, inside
from marginsym.exact.solving.partial import partial_pieces, value_of
from marginsym.exact.solving.pieces import overlaid
from marginsym.grading.compare.stairs import freed
from marginsym.grading.compare.values import (
    Values,
    agree_between,
    are_equal,
    in_a_cell,
    near_zero,
    order_of,
    with_values,
)
from marginsym.grading.verdict import UNDECIDED, Counterexample, Finding
from marginsym.reading.arithmetic import magnitude

# How often an interval with endless pieces is halved, so that all but a small part can be charted.
_HALVINGS = 4
_PROBES = 6
_WAVES, _FAST = (TrigonometricFunction, floor, ceiling, frac, Mod), 50


class Doubt(NamedTuple):
    """A point or an open interval, on which no proof was found. It is `uncharted` if it may hold many pieces."""

    low: Expr
    high: Expr
    uncharted: bool = False


def compare_formulas(given: Expr, right: Expr, t: Symbol, top: Expr) -> Finding:
    """On 0 <= t <= top."""
    pair = Pair(given, right, t, top)
    doubt = None
    if witness := pair.refutation_near_zero():
        return Finding("incorrect", witness)
    if given != right:
        doubt = (None if t.is_positive else pair.at(S.Zero)) or pair.from_zero() or pair.at(top)
    if doubt is None:
        return Finding("correct", reach=build.interval(S.Zero, top))
    reach = build.interval(S.Zero, doubt.low, high_open=doubt.low == doubt.high) if doubt.low != 0 else None
    if in_a_cell():
        return UNDECIDED if reach is None else Finding("partial", reach=reach)
    witness = pair.witness(doubt)
    if witness is None:
        return UNDECIDED
    return Finding("incorrect" if reach is None else "partial", witness, reach)


@dataclass(frozen=True)
class Pair:
    """Where the right formula has no value, nothing is asked of the given one."""

    given: Expr
    right: Expr
    t: Symbol
    top: Expr

    def at(self, point: Expr) -> Doubt | None:
        given, right = value_of(self.given, self.t, point), value_of(self.right, self.t, point)
        if right is None or (self._fills_in(point, right) if given is None else are_equal(given, right)):
            return None
        return Doubt(point, point)

    def _fills_in(self, point: Expr, right: Expr) -> bool:
        """Whether the given formula tends to the right value. At 0, the interval that follows will tell."""
        if point == 0:
            return True
        sides = [(partial_pieces(self.given, self.t, S.Zero, point)[-1].value, -1)]
        if compare(point, self.top):
            sides.append((partial_pieces(self.given, self.t, point, self.top)[0].value, 1))
        return all(near is not None and are_equal(limit(near, self.t, point, side), right) for near, side in sides)

    def refutation_near_zero(self) -> Counterexample | None:
        """What differs from the right formula on its first piece is incorrect, whatever its other pieces are."""
        start = replace(self, given=near_zero(self.given, self.t))
        if start.given != self.given:
            doubt = start.from_zero()
            if doubt and doubt.low == 0 and not doubt.uncharted and start.witness(doubt):
                return self.witness(doubt)
        return None

    def from_zero(self) -> Doubt | None:
        """A fast wave has thousands of pieces, and the first few will do to refute it."""
        rate = max((magnitude(node.args[0]) for node in self.given.atoms(*_WAVES)), default=0)
        if in_a_cell() or not _FAST < rate < math.inf or compare(cut := Rational(1, int(rate)), self.top) >= 0:
            return self.between(S.Zero, self.top)
        return self.between(S.Zero, cut) or self.at(cut) or self.between(cut, self.top)

    def between(self, low: Expr, high: Expr, halvings: int = _HALVINGS) -> Doubt | None:
        """The first doubt in an open interval."""
        try:
            parts = overlaid([partial_pieces(formula, self.t, low, high) for formula in (self.given, self.right)])
        except Unsupported:
            if self._agree_on_each_step(low, high):
                return None
            if not halvings:
                return Doubt(low, high, uncharted=True)
            middle, left = inside(low, high), halvings - 1
            return self.between(low, middle, left) or self.at(middle) or self.between(middle, high, left)
        for index, (a, b, (given, right)) in enumerate(parts):
            if index and (doubt := self.at(a)):
                return doubt
            if right is not None and (given is None or not agree_between(given, right, self.t, a, b)):
                return Doubt(a, b)
        return None

    def _agree_on_each_step(self, low: Expr, high: Expr) -> bool:
        try:
            steps, integers, condition = freed([self.given, self.right], self.t, low, high)
            if not integers:
                return False
            pair = replace(self, given=with_values(self.given, steps), right=with_values(self.right, steps))
            outcomes = explore(root_cell(integers, condition), lambda cell: pair._with(cell.substitution, low, high))
        except Unsupported:
            return False
        return bool(outcomes) and all(doubt is None for _, doubt in outcomes)

    def _with(self, values: Values, low: Expr, high: Expr) -> Doubt | None:
        pair = replace(self, given=with_values(self.given, values), right=with_values(self.right, values))
        return pair.between(low, high, halvings=0)

    def witness(self, doubt: Doubt) -> Counterexample | None:
        """A point of the doubt at which the two are proved to differ."""
        for point in _probes(doubt):
            given, right = value_of(self.given, self.t, point), value_of(self.right, self.t, point)
            if right is not None and (given is None or order_of(given, right)):
                return Counterexample({self.t: point}, given, right)
        if doubt.uncharted:
            # Two staircases may differ at their jumps alone.
            quarter = (doubt.high - doubt.low) / 4
            inner = self.between(doubt.low + quarter, doubt.high - quarter, halvings=0)
            return self.witness(inner._replace(uncharted=False)) if inner else None
        return None


def _probes(doubt: Doubt) -> Iterator[Expr]:
    low, high, _ = doubt
    if low == high:
        yield low
        return
    for index in range(_PROBES):
        point = inside(low, high)
        yield point
        # Thirds keep clear of the round numbers at which a wrong formula is most often right.
        high = point if index % 2 else low + (point - low) * 2 / 3
