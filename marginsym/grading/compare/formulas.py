"""Compare two formulas in the level t, from 0 upwards, as far as they are proved equal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sympy import And, Basic, Dummy, Expr, Mod, Rational, S, Symbol, ceiling, default_sort_key, floor, frac
from sympy.functions.elementary.trigonometric import TrigonometricFunction
from sympy.logic.boolalg import Boolean

from marginsym.cells import explore, root_cell
from marginsym.errors import Unsupported
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import ascending, compare, floor_of, inside, is_infinite
from marginsym.exact.solving.monotone import branches
from marginsym.exact.solving.partial import partial_pieces, value_of
from marginsym.exact.solving.pieces import overlaid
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

# How often an interval with endless pieces is halved, so that all but a small part can be split into pieces.
_MAX_HALVINGS = 4
# Different analytic functions agree at isolated points only, so a few points will do.
_MAX_PROBES = 6
_WAVES = (TrigonometricFunction, floor, ceiling, frac, Mod)
# A wave with a larger number in its argument has too many pieces to list before trying to refute it.
_FAST_RATE = 50


class UnprovedRange(NamedTuple):
    """A point or an open interval, on which no proof was found."""

    low: Expr
    high: Expr
    has_endless_pieces: bool = False


def compare_formulas(given: Expr, right: Expr, t: Symbol, top: Expr) -> Finding:
    """Correct if they are equal on 0 <= t <= top, and partial if only on an interval from 0.

    "Incorrect" needs a point at which they differ, so with open parameters it is "undecided" instead.
    """
    pair = FormulaPair(given, right, t, top)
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
class FormulaPair:
    """An answer and the right formula. Where the right one has no value, nothing is asked of the answer."""

    given: Expr
    right: Expr
    t: Symbol
    top: Expr

    def at(self, point: Expr) -> UnprovedRange | None:
        """None if they are proved equal at the point, or the answer has a removable singularity there."""
        given, right = value_of(self.given, self.t, point), value_of(self.right, self.t, point)
        if right is None or (self._fills_in(point, right) if given is None else are_equal(given, right)):
            return None
        return UnprovedRange(point, point)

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
            if doubt and doubt.low == 0 and not doubt.has_endless_pieces and start.witness(doubt):
                return self.witness(doubt)
        return None

    def from_zero(self) -> UnprovedRange | None:
        """As `between`, from 0 to the top. Of a fast wave, the first few pieces are compared first."""
        rate = max((magnitude(node.args[0]) for node in self.given.atoms(*_WAVES)), default=0)
        if in_a_cell() or not _FAST_RATE < rate < math.inf or compare(cut := Rational(1, int(rate)), self.top) >= 0:
            return self.between(S.Zero, self.top)
        return self.between(S.Zero, cut) or self.at(cut) or self.between(cut, self.top)

    def between(self, low: Expr, high: Expr, halvings: int = _MAX_HALVINGS) -> UnprovedRange | None:
        """The first range in an open interval on which they are not proved equal, or None."""
        try:
            parts = overlaid([partial_pieces(formula, self.t, low, high) for formula in (self.given, self.right)])
        except Unsupported:
            if self._agree_on_each_step(low, high):
                return None
            if not halvings:
                return UnprovedRange(low, high, has_endless_pieces=True)
            middle, left = inside(low, high), halvings - 1
            return self.between(low, middle, left) or self.at(middle) or self.between(middle, high, left)
        for index, (a, b, (given, right)) in enumerate(parts):
            if index and (doubt := self.at(a)):
                return doubt
            if right is not None and (given is None or not agree_between(given, right, self.t, a, b)):
                return UnprovedRange(a, b)
        return None

    def _agree_on_each_step(self, low: Expr, high: Expr) -> bool:
        """Whether two endless staircases, such as 2^⌊log₂ t⌋, are equal with a symbol for the step's number."""
        try:
            steps, integers, condition = _numbered_steps([self.given, self.right], self.t, low, high)
            if not integers:
                return False
            pair = replace(self, given=with_values(self.given, steps), right=with_values(self.right, steps))
            outcomes = explore(root_cell(integers, condition), lambda cell: pair._with(cell.substitution, low, high))
        except Unsupported:
            return False
        return bool(outcomes) and all(doubt is None for _, doubt in outcomes)

    def _with(self, values: Values, low: Expr, high: Expr) -> UnprovedRange | None:
        """As `between`, with values for the numbers of the steps."""
        pair = replace(self, given=with_values(self.given, values), right=with_values(self.right, values))
        return pair.between(low, high, halvings=0)

    def witness(self, doubt: UnprovedRange) -> Counterexample | None:
        """A point of the doubt at which the two are proved to differ."""
        for point in _probes(doubt):
            given, right = value_of(self.given, self.t, point), value_of(self.right, self.t, point)
            if right is not None and (given is None or order_of(given, right)):
                return Counterexample({self.t: point}, given, right)
        if doubt.has_endless_pieces:
            # Two staircases may differ at their jumps alone.
            quarter = (doubt.high - doubt.low) / 4
            inner = self.between(doubt.low + quarter, doubt.high - quarter, halvings=0)
            return self.witness(inner._replace(has_endless_pieces=False)) if inner else None
        return None


def _probes(doubt: UnprovedRange) -> Iterator[Expr]:
    """Points of the range, ever closer to its lower end."""
    low, high, _ = doubt
    if low == high:
        yield low
        return
    for index in range(_MAX_PROBES):
        point = inside(low, high)
        yield point
        # Thirds keep clear of the round numbers at which a wrong formula is most often right.
        high = point if index % 2 else low + (point - low) * 2 / 3


def _numbered_steps(
    formulas: Sequence[Expr], t: Symbol, low: Expr, high: Expr
) -> tuple[dict[Basic, Expr], list[Dummy], Boolean]:
    """Each integer part in `t` as a formula in new integers, those integers, and their ranges on an open interval."""
    nodes = {node for formula in formulas for node in formula.atoms(floor, ceiling) if depends(node, t)}
    integers: dict[Expr, Dummy] = {}
    steps: dict[Basic, Expr] = {}
    for node in sorted(nodes, key=default_sort_key):
        way = 1 if isinstance(node, floor) else -1
        first, *others = partial_pieces(way * node.args[0], t, low, high)
        if others or first.value is None:
            raise Unsupported(f"cannot number the steps of {node}")
        for known, integer in integers.items():
            gap = substitute(first.value - known, t, inside(low, high))
            shift = S.Zero if symbols_of(gap) else floor_of(gap + S.Half)
            if agree_between(first.value, known + shift, t, low, high):
                steps[node] = way * (integer + shift)
                break
        else:
            steps[node] = way * integers.setdefault(first.value, Dummy("j", integer=True))
    ranges = (
        bound for argument, integer in integers.items() for bound in _step_bounds(argument, integer, t, low, high)
    )
    return steps, list(integers.values()), And(*ranges)


def _step_bounds(argument: Expr, integer: Dummy, t: Symbol, low: Expr, high: Expr) -> Iterator[Boolean]:
    """Bounds on the integer part of `argument`, as far as they can be found."""
    try:
        parts = branches(argument, t, low, high)
        ends = ascending(end for part in parts for end in (part.start, part.stop))
        if not is_infinite(ends[0]):
            yield build.relation(integer, ">=", floor_of(ends[0]))
        if not is_infinite(ends[-1]):
            most = floor_of(ends[-1])
            is_missed = len(parts) == 1 and len(ends) == 2 and compare(most, ends[-1]) == 0
            yield build.relation(integer, "<=", most - int(is_missed))
    except Unsupported:
        return
