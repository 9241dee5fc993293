"""What is known of the sign of one expression, as the relation that a lecturer would write."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Mod, S, log
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell
from marginsym.cells.functions import without_known_factors
from marginsym.cells.proofs.monotone import exponentiated
from marginsym.cells.signs import NEGATIVE, POSITIVE, ZERO, Signs, only, times
from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import RELATIONS, compare, floor_of

_UNKNOWN = Dummy("u")
_OPERATORS = {signs: operator for operator, signs in RELATIONS.items()}


def throughout(cells: Sequence[Cell], expr: Expr, allowed: Signs) -> bool:
    return all(cell.signs(expr) <= allowed for cell in cells)


def relation(expr: Expr, signs: Signs, given: Sequence[Cell]) -> Boolean:
    """That `expr` has one of the signs, in the first of several forms that is right on all the `given` cells."""
    if not signs:
        return S.false
    if isinstance(expr, Mod) and expr.args[1] == 2 and given[0].region.is_whole(expr.args[0]):
        return S.true if signs >= ZERO | POSITIVE else _compared(expr, S.Zero if 0 in signs else S.One, ZERO)
    found = _between_symbols(expr, signs)
    found = _as_a_bound(expr, signs, given) if found is None else found
    return _positive_terms_first(expr, signs) if found is None else found


def _between_symbols(expr: Expr, signs: Signs) -> Boolean | None:
    """As in a + b < 1, or a < b."""
    constant, moving = expr.as_coeff_Add()
    terms = [term.as_coeff_Mul() for term in Add.make_args(moving)]
    if len(terms) < 2 or not all(x.is_Symbol for _, x in terms):
        return None
    if len({scale > 0 for scale, _ in terms}) == 1 and (constant or len(terms) > 2):
        unit = content(moving) if terms[0][0] > 0 else -content(moving)
        return _compared(moving / unit, -constant / unit, times(signs, POSITIVE if unit > 0 else NEGATIVE))
    if not constant and sorted(scale for scale, _ in terms) == [-1, 1]:
        (scale, first), (_, second) = sorted(terms, key=lambda term: term[1].name)
        return _compared(first, second, times(signs, only(int(scale))))
    return None


def _as_a_bound(expr: Expr, signs: Signs, given: Sequence[Cell]) -> Boolean | None:
    """With the symbol alone on the left that has the shortest bound."""
    # A power such as c**k stands alone. Once c has a value, SymPy 1.14 takes 2**k/10 for an integer.
    powers = [node for node in nodes(expr) if node.is_Pow and any(x.is_integer for x in symbols_of(node.exp))]
    subjects = powers or given[0].region.in_order(symbols_of(expr))
    bounds = [found for x in subjects if (found := _bound(expr, x, given))]
    if not bounds:
        return None
    x, value, direction = min(bounds, key=lambda bound: size(bound[1]))
    signs = times(signs, direction)
    of_an_integer = x.is_Symbol and x.is_integer and not symbols_of(value) and len(signs - ZERO) == 1
    if of_an_integer and compare(floor_of(value), value):
        value, signs = floor_of(value) + int(1 in signs), signs | ZERO
    return _compared(x, value, signs)


def _bound(expr: Expr, x: Expr, given: Sequence[Cell]) -> tuple[Expr, Expr, Signs] | None:
    """`x`, its value where `expr` is 0, and the sign of the slope, if that is the same throughout."""
    if (line := linear(expr.xreplace({x: _UNKNOWN}), _UNKNOWN)) is not None:
        for direction in (POSITIVE, NEGATIVE):
            if throughout(given, line[1], direction):
                value = -line[0] / line[1]
                return x, min(value, factored(value), expand(value), key=size), direction
    return None


def _positive_terms_first(expr: Expr, signs: Signs) -> Boolean:
    for way in (1, -1):
        terms = Add.make_args(way * expr)
        if left := Add(*(term for term in terms if symbols_of(term) and not term.could_extract_minus_sign())):
            return _compared(left, left - way * expr, times(signs, only(way)))
    return _compared(expr, S.Zero, signs)


def without_logarithms(expr: Expr, given: Sequence[Cell]) -> Expr:
    """An expression of the same sign that is linear in the symbol under a logarithm, or else `expr` itself.

    It is taken if it is shorter, or if there are several logarithms. SymPy cannot tell whether
    log(6) < log(2) + log(3), so a condition with those has no value at its own boundary.
    """

    def orientation(part: Expr) -> int | None:
        return next((way for way in (1, -1) if throughout(given, part, only(way))), None)

    under = frozenset().union(*(symbols_of(node) for node in nodes(expr) if isinstance(node, log)))
    for x in given[0].region.in_order(under) if expr.is_Add else ():
        if (form := exponentiated(expr, x, orientation)) is not None and not any(map(symbols_of, form.atoms(log))):
            plain = without_known_factors(form, orientation)
            is_shorter = size(relation(plain, ZERO, given)) < size(relation(expr, ZERO, given))
            if _bound(plain, x, given) is not None and (is_shorter or len(expr.atoms(log)) > 1):
                return plain
    return expr


def _compared(left: Expr, right: Expr, signs: Signs) -> Boolean:
    return build.relation(left, _OPERATORS[signs], right)
