"""Two cases as one formula, where a lecturer would write an absolute value, a minimum or a maximum."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from sympy import Abs, Basic, Dummy, Expr, Max, Min, Mul, Piecewise, Pow, S, Symbol

from marginsym.cells.cell import Cell
from marginsym.cells.monotone import linear
from marginsym.cells.signs import NONNEGATIVE, NONPOSITIVE
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite

_SHORT = 8
_DISTANCE = Dummy("d", positive=True)


def extremes(first: Expr, second: Expr) -> Iterator[Expr]:
    """Guesses: the formulas with `Min` or `Max` in the one short place where they differ."""
    for operation in (Min, Max):
        if (found := _joined(first, second, operation)) is not None:
            yield found


def kinked(first: Expr, second: Expr) -> Iterator[Expr]:
    """Guesses: the smaller or the larger of two formulas, with the terms that they share left outside."""
    if not all(_is_formula(part) and not is_infinite(part) for part in (first, second)):
        return
    constant, parts = factors(first - second)
    odd = [part for part, power in parts if part.is_Add and power % 2]
    if len(odd) == 1 and (power := dict(parts)[odd[0]]) > 0:
        scale = Mul(constant / 2, *(part**count for part, count in parts if part != odd[0]))
        mean, bar = tidy((first + second) / 2), Abs(odd[0], evaluate=False)
        yield from (mean + way * scale * Pow(bar, power, evaluate=power == 1) for way in (1, -1))


def _joined(first: Basic, second: Basic, operation: type[Expr]) -> Basic | None:
    if first.func is second.func and len(first.args) == len(second.args):
        places = [index for index, (a, b) in enumerate(zip(first.args, second.args, strict=True)) if a != b]
        if len(places) == 1:
            inner = _joined(first.args[places[0]], second.args[places[0]], operation)
            if inner is None:
                return None
            parts = [inner if index == places[0] else part for index, part in enumerate(first.args)]
            return first.func(*parts) if _is_formula(first) else Basic.__new__(first.func, *parts)
    if not all(_is_formula(part) and not is_infinite(part) and size(part) <= _SHORT for part in (first, second)):
        return None
    if not (symbols_of(first) or symbols_of(second)):
        return None
    return operation(first, second, evaluate=False)


def _is_formula(node: Basic) -> bool:
    return isinstance(node, Expr) and not isinstance(node, Piecewise)


def mirrored(formula: Expr, own: Sequence[Cell], others: Sequence[Cell]) -> Iterator[Expr]:
    """Guesses: the formula of some cells, made symmetric about a hyperplane that parts them from the others."""
    for pivot in dict.fromkeys(expr for expr, _ in own[0].history):
        lines = [(x, linear(pivot, x)) for x in own[0].region.in_order(symbols_of(pivot))]
        if not lines or not all(line is not None and line[1].is_Rational for _, line in lines):
            continue
        for way in (1, -1):
            gap = expand(way * pivot / content(pivot))
            if all(c.signs(gap) <= NONNEGATIVE for c in own) and all(c.signs(gap) <= NONPOSITIVE for c in others):
                yield from _symmetric(formula, lines[0][0], gap)


def _symmetric(formula: Expr, x: Symbol, gap: Expr) -> Iterator[Expr]:
    """For a formula that holds where `gap` is positive."""
    rest = substitute(gap, x, S.Zero)
    slope = expand((gap - rest) / x)
    centre = -rest / slope
    own, other = (Max, Min) if slope.is_positive else (Min, Max)
    distance = {_DISTANCE: Abs(-gap if gap.could_extract_minus_sign() else gap, evaluate=False)}
    yield _changed(formula, lambda part: tidy(substitute(part, x, centre + _DISTANCE / slope)).xreplace(distance))
    if centre.is_Symbol:
        places = {x: own(x, centre, evaluate=False), centre: other(x, centre, evaluate=False)}

        def sorted_in(part: Expr) -> Expr:
            swapped = part.xreplace({x: centre, centre: x})
            if part.is_Symbol or swapped == part:
                return places.get(part, part)
            if part.is_Add and not symbols_of(scale := factored(part / gap)):
                return scale * distance[_DISTANCE]
            return part.func(*map(sorted_in, part.args)) if is_open(part) else part.xreplace(places)

        yield _changed(formula, sorted_in)
    elif centre.is_Rational and centre:
        yield _changed(formula, lambda part: substitute(part, x, own(x, 2 * centre - x, evaluate=False)))


def _changed(node: Basic, change: Callable[[Expr], Expr]) -> Basic:
    """The change made to each formula and each breakpoint."""
    if _is_formula(node):
        return change(node) if symbols_of(node) else node
    return Basic.__new__(node.func, *(_changed(part, change) for part in node.args)) if node.args else node
