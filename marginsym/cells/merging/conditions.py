"""A union of cells as a short SymPy condition."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import And, Expr, Or, S
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell
from marginsym.cells.functions import domain
from marginsym.cells.merging.relations import relation, without_logarithms
from marginsym.cells.region import Region
from marginsym.cells.signs import ANY, ZERO, Signs
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build

# The signs that each expression may take, on a cell or in a conjunction.
Row = dict[Expr, Signs]

_MOST_PROOFS = 1000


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
    return separating(cells, outside, [*cells, *outside])


def _minus(cell: Cell, removed: Cell) -> list[Cell]:
    if any(not signs & other for expr, signs in cell.history for same, other in removed.history if same == expr):
        return [cell]
    found, rest = [], [cell]
    for expr, signs in removed.history:
        if (expr, signs) not in cell.history:
            found += [part.noting(expr, ANY - signs) for left in rest for part in left.where(expr, ANY - signs)]
            rest = [part for left in rest for part in left.where(expr, signs)]
    return found


def separating(
    inside: Sequence[Cell], outside: Sequence[Cell], given: Sequence[Cell], guarded: Sequence[Expr] = ()
) -> Boolean:
    """A condition that holds on the cells inside, fails on those outside, and has a value on all that are given.

    It also fails as soon as values are put in at which one of the `guarded` expressions is not real.
    """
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
    return build.connected(
        Or,
        [
            _conjunction(term, [c for c, row in zip(inside, wanted, strict=True) if _covers(term, row)], given, guarded)
            for term in terms
        ],
    )


def _row(cell: Cell, pivots: list[Expr], careful: bool) -> Row:
    """The more signs are known, the shorter the condition. With very many, only the cell's bounds are used."""
    stated = dict.fromkeys(pivots, ANY)
    for expr, signs in cell.history:
        if expr in stated:
            stated[expr] &= signs
    prover = cell if careful else cell.box
    return {expr: signs if len(signs) == 1 else signs & prover.signs(expr) for expr, signs in stated.items()}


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


def _conjunction(term: Row, covered: Sequence[Cell], given: Sequence[Cell], guarded: Sequence[Expr]) -> Boolean:
    """The term's own conditions, and those under which they and the `guarded` expressions are real.

    Beside a false condition, SymPy forgives one that compares numbers that are not real.
    """
    facts: Row = {}
    for expr, signs in term.items():
        plain = without_logarithms(expr, given)
        facts[plain] = facts.get(plain, ANY) & signs
    for expr in [*facts, *guarded]:
        for needs in zip(*(domain(expr, cell.region) for cell in covered), strict=True):
            part, allowed = needs[0][0], frozenset().union(*(signs for _, signs in needs))
            if symbols_of(part) and not _is_guarded(part, allowed, facts, given):
                facts[part] = facts.get(part, ANY) & allowed
    return build.connected(And, [relation(expr, signs, given) for expr, signs in facts.items() if signs != ANY])


def _is_guarded(expr: Expr, allowed: Signs, facts: Row, given: Sequence[Cell]) -> bool:
    """Whether, wherever `expr` has another sign, a fact fails that needs values for no other symbols."""
    if Cell(Region(given[0].symbols)).signs(expr) <= allowed:
        return True
    own = [(fact, signs) for fact, signs in facts.items() if symbols_of(fact) <= symbols_of(expr)]
    return all(
        any(not cell.signs(fact) & signs for fact, signs in own) or cell.signs(expr) <= allowed for cell in given
    )
