"""A union of cells as a short SymPy condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sympy import Add, And, Basic, Dummy, Expr, Mod, Or, S, ordered
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell
from marginsym.cells.functions import domain, linear
from marginsym.cells.signs import ANY, NEGATIVE, POSITIVE, RELATIONS, ZERO, Signs, only, times
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import compare, floor_of

# The signs that each expression may take, on a cell or in a conjunction.
Row = dict[Expr, Signs]

_MOST_PROOFS = 1000
_UNKNOWN = Dummy("u")
_OPERATORS = {signs: operator for operator, signs in RELATIONS.items()}


def describe(cells: Sequence[Cell], given: Sequence[Cell]) -> Boolean:
    """A condition that, among the values in the `given` cells, holds on `cells` and nowhere else.

    >>> from sympy import Symbol
    >>> from marginsym.cells import root_cell
    >>> a = Symbol("a", positive=True)
    >>> describe(root_cell([a], (a < 1) | (a**2 <= 4)), root_cell([a]))
    a <= 2
    """
    outside = [cell for cell in given if cell not in cells]
    for cell in cells:
        outside = [part for other in outside for part in _minus(other, cell)]
    return separating(cells, outside, given)


def _minus(cell: Cell, removed: Cell) -> list[Cell]:
    if any(not signs & other for expr, signs in cell.history for same, other in removed.history if same == expr):
        return [cell]
    found, rest = [], [cell]
    for expr, signs in removed.history:
        if (expr, signs) not in cell.history:
            found += [part.noting(expr, ANY - signs) for left in rest for part in left.where(expr, ANY - signs)]
            rest = [part for left in rest for part in left.where(expr, signs)]
    return found


def separating(inside: Sequence[Cell], outside: Sequence[Cell], given: Sequence[Cell]) -> Boolean:
    """A condition that holds on the cells inside, fails on those outside, and has a value on all that are given."""
    if not inside or not outside:
        return S.true if inside else S.false
    shared = set(inside[0].history).intersection(*(cell.history for cell in (*inside, *outside)))
    pivots = list(dict.fromkeys(fact[0] for cell in (*inside, *outside) for fact in cell.history if fact not in shared))
    careful = len(given) * len(pivots) <= _MOST_PROOFS
    wanted, barred = ([_row(cell, pivots, careful) for cell in cells] for cells in (inside, outside))
    terms: list[Row] = []
    for row in wanted:
        if not any(_covers(term, row) for term in terms):
            terms.append(_grown(row, wanted, barred))
    for term in terms[:]:
        others = [other for other in terms if other is not term]
        if all(any(_covers(other, row) for other in others) for row in wanted):
            terms = others
    return _joined(
        Or,
        [
            _conjunction(term, [c for c, row in zip(inside, wanted, strict=True) if _covers(term, row)], given)
            for term in terms
        ],
    )


def _row(cell: Cell, pivots: list[Expr], careful: bool) -> Row:
    """The more signs are known, the shorter the condition. With very many, only the cell's bounds are used."""
    stated = dict.fromkeys(pivots, ANY)
    for expr, signs in cell.history:
        if expr in stated:
            stated[expr] &= signs
    prover = cell if careful or _is_linear(cell) else cell.box
    return {expr: signs if len(signs) == 1 else signs & prover.signs(expr) for expr, signs in stated.items()}


def _is_linear(cell: Cell) -> bool:
    terms = (term.as_coeff_Mul()[1] for fact in cell.region.facts for term in Add.make_args(fact))
    return all(term.is_Atom for term in terms)


def _covers(term: Row, row: Row) -> bool:
    return all(row[expr] <= signs for expr, signs in term.items())


def _grown(term: Row, wanted: list[Row], barred: list[Row]) -> Row:
    """A conjunction that takes in as many wanted rows as it can, with no condition that it does not need."""

    def is_safe(candidate: Row) -> bool:
        return all(any(not signs & row[expr] for expr, signs in candidate.items()) for row in barred)

    for row in wanted:
        if is_safe(wider := {expr: signs | row[expr] for expr, signs in term.items()}):
            term = wider
    for expr in sorted(term, key=lambda expr: (term[expr] != ZERO, len(symbols_of(expr)), size(expr)), reverse=True):
        if term[expr] == ANY or is_safe({other: signs for other, signs in term.items() if other != expr}):
            term = {other: signs for other, signs in term.items() if other != expr}
    return term


def _conjunction(term: Row, covered: Sequence[Cell], given: Sequence[Cell]) -> Boolean:
    facts = dict(term)
    # Beside a false condition, SymPy forgives one that compares numbers that are not real.
    for expr in term:
        for needs in zip(*(domain(expr, cell.region) for cell in covered), strict=True):
            part, allowed = needs[0][0], frozenset().union(*(signs for _, signs in needs))
            if symbols_of(part) and not _throughout(given, part, allowed):
                if -part in facts:
                    part, allowed = -part, times(allowed, NEGATIVE)
                facts[part] = facts.get(part, ANY) & allowed
    return _joined(And, [_relation(expr, signs, given) for expr, signs in facts.items() if signs != ANY])


def _throughout(given: Sequence[Cell], expr: Expr, allowed: Signs) -> bool:
    return all(cell.signs(expr) <= allowed for cell in given)


def _relation(expr: Expr, signs: Signs, given: Sequence[Cell]) -> Boolean:
    if not signs:
        return S.false
    if isinstance(expr, Mod) and expr.args[1] == 2 and given[0].region.is_whole(expr.args[0]):
        return S.true if signs >= ZERO | POSITIVE else _compared(expr, S.Zero if 0 in signs else S.One, ZERO)
    constant, moving = expr.as_coeff_Add()
    terms = [term.as_coeff_Mul() for term in Add.make_args(moving)]
    if len(terms) > 1 and all(x.is_Symbol for _, x in terms):
        if len({scale > 0 for scale, _ in terms}) == 1 and (constant or len(terms) > 2):
            unit = content(moving) if terms[0][0] > 0 else -content(moving)
            return _compared(moving / unit, -constant / unit, times(signs, POSITIVE if unit > 0 else NEGATIVE))
        if not constant and sorted(scale for scale, _ in terms) == [-1, 1]:
            (scale, first), (_, second) = sorted(terms, key=lambda term: term[1].name)
            return _compared(first, second, times(signs, only(int(scale))))
    # A power such as c**k stands alone. Once c has a value, SymPy 1.14 takes 2**k/10 for an integer.
    powers = [node for node in nodes(expr) if node.is_Pow and any(x.is_integer for x in symbols_of(node.exp))]
    subjects = powers or given[0].region.in_order(symbols_of(expr))
    bounds = [found for x in subjects if (found := _bound(expr, x, given))]
    if bounds:
        x, value, direction = min(bounds, key=lambda bound: size(bound[1]))
        signs = times(signs, direction)
        if (
            x.is_Symbol
            and x.is_integer
            and not symbols_of(value)
            and len(signs - ZERO) == 1
            and compare(floor_of(value), value)
        ):
            value, signs = floor_of(value) + int(1 in signs), signs | ZERO
        return _compared(x, value, signs)
    left = Add(*(term for term in Add.make_args(expr) if symbols_of(term) and not term.could_extract_minus_sign()))
    if left is S.Zero:
        return _relation(-expr, times(signs, NEGATIVE), given)
    return _compared(left, left - expr, signs)


def _bound(expr: Expr, x: Expr, given: Sequence[Cell]) -> tuple[Expr, Expr, Signs] | None:
    if (line := linear(expr.xreplace({x: _UNKNOWN}), _UNKNOWN)) is not None:
        for direction in (POSITIVE, NEGATIVE):
            if _throughout(given, line[1], direction):
                value = -line[0] / line[1]
                return x, min(value, factored(value), expand(value), key=size), direction
    return None


def _compared(left: Expr, right: Expr, signs: Signs) -> Boolean:
    return build.relation(left, _OPERATORS[signs], right)


def _joined(operation: type[And | Or], conditions: Iterable[Boolean]) -> Boolean:
    """`And` or `Or`, without SymPy's search for a simpler form."""
    parts = {part for condition in conditions for part in operation.make_args(condition)} - {operation.identity}
    if operation.zero in parts or len(parts) < 2:
        return operation.zero if operation.zero in parts else next(iter(parts), operation.identity)
    result = Basic.__new__(operation, *ordered(parts))
    result._argset = frozenset(parts)
    return result
