"""Which long formulas deserve a letter of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    FiniteSet,
    Function,
    Interval,
    LambertW,
    Max,
    Min,
    Pow,
    S,
    Set,
    ceiling,
    exp,
    floor,
    log,
)
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import is_open, nodes, transformed
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.functions import ARCS
from marginsym.exact.signs.sign import known_sign
from marginsym.render.formulas.ordering import sort_key

# The least sizes that are worth a name.
_SHORTEST_WAVE, _SHORTEST_POINT, _SHORTEST, _SHORTEST_CALL = 5, 3, 7, 12
_LONGEST_REPEATED_POINT = 15
_MOST_TWINS = 4
_FEWEST_USES, _FEWEST_USES_OF_A_POINT = 6, 4


class Abbreviations:
    """What is long and written many times: the points of a set, and roots, logarithms and the like of constants or of
    the level t."""

    def __init__(self, formulas: Sequence[Basic]) -> None:
        # Each long formula, and the one of its equals that is named for them all.
        self._named: dict[Expr, Expr] = {}
        self._points = set(_long_points(formulas))
        uses = Counter(part for formula in formulas for part in _long_parts(formula))
        equals: dict[Expr, list[Expr]] = {}
        for part in uses:
            equals.setdefault(transformed(part, _standard_logarithm), []).append(part)
        for group in equals.values():
            if sum(uses[part] for part in group) >= _FEWEST_USES:
                self._named |= dict.fromkeys(group, min(group, key=size))
        self._named |= {point: point for point in self._points}
        # What is a multiple of a named point needs no name of its own.
        self._multiples = {
            long: (long / point, point)
            for point in sorted(self._points, key=sort_key)
            for long in self._named.keys() - self._points
            if point.is_Mul and long in point.args and not symbols_of(long / point)
        }
        self._multiples |= {
            root: (1 / scale, point)
            for point in sorted(self._points, key=sort_key)
            for scale, root in [point.as_coeff_Mul(rational=True)]
            if scale is not S.One and root.is_Pow and symbols_of(root) and root not in self._points
        }
        # Nor does what stands only in one named point.
        apart = {part for formula in formulas for part in _long_parts(formula, self._is_a_power_of_a_point)}
        within = Counter(part for point in self._points for part in set(_long_parts(point)))
        idle = {part for part, count in within.items() if count == 1} - apart - self._points
        self._named = {long: own for long, own in self._named.items() if long not in {*self._multiples, *idle}}

    def _is_a_power_of_a_point(self, formula: Basic) -> bool:
        """A point itself, or 1/(1 + w)³ for the point 1/(1 + w)."""
        if formula in self._points:
            return True
        return bool(formula.is_Pow and formula.exp.is_Integer and formula.exp < 0 and 1 / formula.base in self._points)

    def _as_a_multiple(self, formula: Expr) -> tuple[Expr, Expr] | None:
        """A rational and a named point, whose product is a long formula in symbols."""
        if not (formula.is_Mul and symbols_of(formula) and _is_long(formula)):
            return None
        multiples = ((formula / point, point) for point in sorted(self._points, key=sort_key))
        return next((pair for pair in multiples if pair[0].is_Rational), None)

    def letters(self, long: Expr) -> str:
        """Those that suit a long formula, from the best."""
        return "szb" if long in self._points else "nmj" if isinstance(long, floor | ceiling) else "wcv"

    def applied(self, formula: Expr, name: Callable[[Expr], Expr]) -> Expr:
        """A sum, product, power or call with the `name` of each long part in its place."""
        if not self._named or not is_open(formula) or isinstance(formula, Min | Max):
            return formula
        if formula in self._multiples:
            return self._multiples[formula][0] * name(self._multiples[formula][1])
        if formula in self._named:
            return name(self._named[formula])
        if (multiple := self._as_a_multiple(formula)) is not None:
            return multiple[0] * name(multiple[1])
        if self._is_a_power_of_a_point(formula):
            return name(1 / formula.base) ** -formula.exp
        if (formula.is_Mul or formula.is_Add) and -formula in self._points:
            return -name(-formula)
        if formula.is_Pow and (root := _core(formula)) in self._named:
            return formula.base.primitive()[0] ** formula.exp * name(self._named[root]) ** (2 * formula.exp)
        return self.applied_inside(formula, name)

    def applied_inside(self, formula: Expr, name: Callable[[Expr], Expr]) -> Expr:
        is_own = formula in self._points
        parts = tuple(part if is_own and part in self._multiples else self.applied(part, name) for part in formula.args)
        return formula if parts == formula.args else formula.func(*parts)


def _long_points(formulas: Sequence[Basic]) -> Iterator[Expr]:
    sets = (part for formula in formulas if isinstance(formula, Set) for part in formula.atoms(FiniteSet, Interval))
    groups = [[point for point in part.args if is_open(point)] for part in sets]
    ends = {point for own in groups for point in own}
    points = {point for point in ends if not (-point in ends and _is_the_left_one(point))}
    # Of two ends that differ by a sign, such as ln(1 − t) and ln(1 + t), both get a name or neither.
    twins = {a for own in groups for a, b in permutations(own[:_MOST_TWINS], 2) if _is_long(b) and _is_a_twin(a, b)}
    for point in points:
        is_long = point in twins or _is_long(point)
        fewest = 1 if size(point) > _LONGEST_REPEATED_POINT else _FEWEST_USES_OF_A_POINT
        if is_long and _uses(point, formulas) >= fewest:
            yield point
            # Of the two roots a ± b of a quadratic, both get a name.
            yield from (b for b in points if _are_conjugate(point, b))


def _is_a_twin(short: Expr, long: Expr) -> bool:
    return size(long) - size(short) == 1 or any(long.xreplace({s: -s}) == short for s in symbols_of(short))


def _is_the_left_one(point: Expr) -> bool:
    """Of a point and its opposite."""
    if point.is_Add and not symbols_of(point):
        return known_sign(point) == -1
    return bool(point.is_Mul and point.could_extract_minus_sign())


def _are_conjugate(a: Expr, b: Expr) -> bool:
    if symbols_of(a):
        return _is_long(b) and any(_core(part) is not None for part in a.atoms(Pow) & b.atoms(Pow))
    return bool(a.is_Add and b.is_Add and len(a.args) == 2 and (a + b).is_Rational and not (a - b).is_Add)


def _is_long(point: Expr) -> bool:
    """A constant with a function in it crowds the limits of an integral sooner than other formulas do."""
    calls = (node for node in nodes(point) if isinstance(node, Function))
    # A power such as e² is as short as any other.
    is_plain = all(isinstance(call, exp) and call.args[0].is_Integer for call in calls)
    return size(point) > (_SHORTEST if symbols_of(point) or is_plain else _SHORTEST_POINT)


def _uses(point: Expr, formulas: Sequence[Basic]) -> int:
    forms = (point, -point) if point.is_Mul else (point,)
    return sum(any(node in forms for node in nodes(formula)) for formula in formulas)


def _long_parts(formula: Basic, is_named: Callable[[Basic], bool] = lambda _: False) -> Iterator[Expr]:
    if not formula.args or hasattr(formula, "bound_symbols") or size(formula) < _SHORTEST_WAVE or is_named(formula):
        return
    core, symbols = _core(formula), symbols_of(formula)
    if core is not None and (not symbols or any(s.name == "t" and not isinstance(s, Dummy) for s in symbols)):
        yield core
    else:
        for part in formula.args:
            yield from _long_parts(part, is_named)


def _core(formula: Basic) -> Expr | None:
    """What would be named, if it is long enough: the square root that a formula is a power of, up to a constant, or the
    call that it is."""
    if formula.is_Pow and formula.exp.is_Rational and formula.exp.q == 2:
        formula, shortest = Pow(formula.base.primitive()[1], S.Half, evaluate=False), _SHORTEST
    elif isinstance(formula, floor | ceiling):
        shortest = _SHORTEST if formula.has(Add) else _SHORTEST_CALL
    elif isinstance(formula, (log, LambertW, *ARCS)):
        shortest = _SHORTEST_CALL
    elif isinstance(formula, TrigonometricFunction | HyperbolicFunction) and _has_a_call(formula.args[0]):
        # The roots of a cubic are of this kind.
        shortest = _SHORTEST_WAVE
    else:
        return None
    return formula if size(formula) >= shortest else None


def _has_a_call(value: Expr) -> bool:
    return any(isinstance(node, Function) for node in nodes(value))


def _standard_logarithm(node: Expr) -> Expr:
    """One form for ln u and −ln(1/u), however u is multiplied out."""
    if not (isinstance(node, log) and symbols_of(node)):
        return node
    try:
        argument = factored(node.args[0])
    except Unsupported:  # too large to factor, but not to print
        return node
    inverse = 1 / argument
    return log(argument) if sort_key(argument) < sort_key(inverse) else -log(inverse)
