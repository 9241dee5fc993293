"""Two cases as one formula, where a lecturer would write an absolute value, a minimum or a maximum.

Each formula is guessed from the look of the two, and kept only if it is proved on all their cells.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice

from sympy import Abs, Basic, Dummy, Expr, Max, Min, Mul, Piecewise, Pow, S, Symbol

from marginsym.cells.cell import Cell
from marginsym.cells.merging.equality import same_value
from marginsym.cells.merging.groups import Group, equations, is_served
from marginsym.cells.signs import NONNEGATIVE, NONPOSITIVE
from marginsym.exact.algebra.factoring import factored, factors, linear
from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite
from marginsym.sympy_internals import raw_node

# Every pair of groups is tried, and an answer with more cases is not made readable by joining two.
_MAX_GROUPS = 8
# How much longer than one of its two cases a symmetric formula may be.
_EXTRA_SIZE = 12
# The difference of two longer formulas is slow to factor, and reads no better than the cases.
_MAX_SIZE_FOR_ABS = 40
# Longer formulas read better as two cases than inside a minimum.
_MAX_SIZE_IN_EXTREME = 8
_DISTANCE = Dummy("d", positive=True)


def folded(found: list[Group[Expr]], own: Mapping[Cell, Basic]) -> list[Group[Expr]]:
    """The groups, with each pair joined for which one short formula is found."""

    def proved(guesses: Iterable[Expr], cells: list[Cell]) -> list[Expr]:
        ranked = sorted(dict.fromkeys(guesses), key=_length)
        return [*islice((new for new in ranked if all(is_served(same_value, new, own[c], c) for c in cells)), 1)]

    for first, second in combinations(found, 2) if len(found) <= _MAX_GROUPS else ():
        cells = [*first.cells, *second.cells]
        earlier = [group.outcome for group in (first, second) if group.outcome.has(Abs, Min, Max)]
        formulas = proved(earlier, cells) or proved(_mirror_images(first, second), cells)
        if len(found) == 2 and not any(all(map(equations, group.cells)) for group in found):
            formulas += proved(_short_abs_forms(first.outcome, second.outcome), cells)
        if (formulas or len(found) == 2) and not earlier:
            formulas += proved(_extremes(first.outcome, second.outcome), cells)
        if formulas:
            joined = Group(min(formulas, key=_length), cells)
            return folded([joined if group is second else group for group in found if group is not first], own)
    return found


def _length(formula: Expr) -> int:
    """A minimum is a little shorter than a maximum, and an absolute value than both."""
    return size(formula) + formula.count(Min) + 2 * formula.count(Max)


def _mirror_images(first: Group[Expr], second: Group[Expr]) -> Iterator[Expr]:
    """Guesses: the formula of either group, made symmetric so as to cover the other."""
    alike = min(map(equations, first.cells)) == min(map(equations, second.cells))
    if alike and symbols_of(first.outcome) and symbols_of(second.outcome):
        for one, other in ((second, first), (first, second)):
            longest = size(one.outcome) * 5 // 4 + _EXTRA_SIZE
            yield from (guess for guess in _mirrored(one.outcome, one.cells, other.cells) if size(guess) <= longest)


def _short_abs_forms(first: Expr, second: Expr) -> Iterator[Expr]:
    """Those of `_abs_forms` that are hardly longer than one case. Short formulas go into `Min` or `Max`."""
    if (
        symbols_of(first)
        and symbols_of(second)
        and _EXTRA_SIZE < (longest := max(size(first), size(second))) <= _MAX_SIZE_FOR_ABS
    ):
        yield from (guess for guess in _abs_forms(first, second) if size(guess) <= longest + _EXTRA_SIZE // 2)


def _extremes(first: Expr, second: Expr) -> Iterator[Expr]:
    """Guesses: the formulas with `Min` or `Max` in the one short place where they differ."""
    for operation in (Min, Max):
        if (found := _joined(first, second, operation)) is not None:
            yield found


def _abs_forms(first: Expr, second: Expr) -> Iterator[Expr]:
    """Guesses: the smaller or the larger of two formulas, as their mean and half their absolute difference."""
    if not all(_is_formula(part) and not is_infinite(part) for part in (first, second)):
        return
    constant, parts = factors(first - second)
    odd = [part for part, power in parts if part.is_Add and power % 2]
    if len(odd) == 1 and (power := dict(parts)[odd[0]]) > 0:
        scale = Mul(constant / 2, *(part**count for part, count in parts if part != odd[0]))
        mean, bar = tidy((first + second) / 2), Abs(odd[0], evaluate=False)
        yield from (mean + way * scale * Pow(bar, power, evaluate=power == 1) for way in (1, -1))


def _joined(first: Basic, second: Basic, operation: type[Expr]) -> Basic | None:
    """The two with `operation` in the one short place where they differ, or None if there is no such place."""
    if first.func is second.func and len(first.args) == len(second.args):
        places = [index for index, (a, b) in enumerate(zip(first.args, second.args, strict=True)) if a != b]
        if len(places) == 1:
            inner = _joined(first.args[places[0]], second.args[places[0]], operation)
            if inner is None:
                return None
            parts = [inner if index == places[0] else part for index, part in enumerate(first.args)]
            return first.func(*parts) if _is_formula(first) else raw_node(first.func, *parts)
    if not all(
        _is_formula(part) and not is_infinite(part) and size(part) <= _MAX_SIZE_IN_EXTREME for part in (first, second)
    ):
        return None
    if not (symbols_of(first) or symbols_of(second)):
        return None
    return operation(first, second, evaluate=False)


def _is_formula(node: Basic) -> bool:
    return isinstance(node, Expr) and not isinstance(node, Piecewise)


def _mirrored(formula: Expr, own: Sequence[Cell], others: Sequence[Cell]) -> Iterator[Expr]:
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
    """Guesses with |gap|, or with `Min` and `Max`, for a formula that holds where the linear `gap` is positive."""
    rest = substitute(gap, x, S.Zero)
    slope = expand((gap - rest) / x)
    centre = -rest / slope
    own, other = (Max, Min) if slope.is_positive else (Min, Max)
    distance = Abs(-gap if gap.could_extract_minus_sign() else gap, evaluate=False)
    yield _mapped_over_cases(
        formula, lambda part: substitute(tidy(substitute(part, x, centre + _DISTANCE / slope)), _DISTANCE, distance)
    )
    if centre.is_Symbol:
        places = {x: own(x, centre, evaluate=False), centre: other(x, centre, evaluate=False)}

        def sorted_in(part: Expr) -> Expr:
            swapped = part.xreplace({x: centre, centre: x})
            if part.is_Symbol or swapped == part:
                return places.get(part, part)
            if part.is_Add and not symbols_of(scale := factored(part / gap)):
                return scale * distance
            return part.func(*map(sorted_in, part.args)) if is_open(part) else part.xreplace(places)

        yield _mapped_over_cases(formula, sorted_in)
    elif centre.is_Rational and centre:
        yield _mapped_over_cases(formula, lambda part: substitute(part, x, own(x, 2 * centre - x, evaluate=False)))


def _mapped_over_cases(node: Basic, change: Callable[[Expr], Expr]) -> Basic:
    """The change made to each formula and each breakpoint."""
    if _is_formula(node):
        return change(node) if symbols_of(node) else node
    return raw_node(node.func, *(_mapped_over_cases(part, change) for part in node.args)) if node.args else node
