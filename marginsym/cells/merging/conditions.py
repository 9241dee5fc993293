"""A union of cells as a short SymPy condition, with each relation as a lecturer would write it."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Add, And, Dummy, Expr, Mod, Or, S, log
from sympy.logic.boolalg import Boolean

from marginsym.cells.cell import Cell
from marginsym.cells.functions import domain, without_known_factors
from marginsym.cells.proofs.monotone import exponentiated
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import ANY, NEGATIVE, POSITIVE, ZERO, Signs, only, times
from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import content, expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import RELATIONS, compare, floor_of

# The signs that each expression may take, on a cell or in a conjunction.
SignVector = dict[Expr, Signs]

# Each pivot is tried on each cell, only to shorten the condition. Past this, the cheap proofs must do.
_MAX_PROOFS = 1000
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
    return separating(cells, outside, [*cells, *outside])


def _minus(cell: Cell, removed: Cell) -> list[Cell]:
    """The disjoint parts of a cell outside another: for each fact of that, where it is the first to fail."""
    if any(not signs & other for expr, signs in cell.history for same, other in removed.history if same == expr):
        return [cell]
    found, rest = [], [cell]
    for expr, signs in removed.history:
        if (expr, signs) not in cell.history:
            found += [part.with_record(expr, ANY - signs) for left in rest for part in left.where(expr, ANY - signs)]
            rest = [part for left in rest for part in left.where(expr, signs)]
    return found


def separating(
    inside: Sequence[Cell], outside: Sequence[Cell], given: Sequence[Cell], guarded: Sequence[Expr] = ()
) -> Boolean:
    """A condition that holds on the cells inside, fails on those outside, and has a value on all that are given.

    It also fails as soon as values are put in at which one of the `guarded` expressions is not real. The method is the
    expand and irredundant steps of the Espresso heuristic, on the signs of the pivots. The cells must be disjoint parts
    of one exploration, so that their histories tell them apart.
    """
    if not inside or not outside:
        return S.true if inside else S.false
    shared = set(inside[0].history).intersection(*(cell.history for cell in (*inside, *outside)))
    pivots = list(dict.fromkeys(fact[0] for cell in (*inside, *outside) for fact in cell.history if fact not in shared))
    careful = len(given) * len(pivots) <= _MAX_PROOFS
    wanted, barred = ([_sign_vector(cell, pivots, careful) for cell in cells] for cells in (inside, outside))
    terms: list[SignVector] = []
    for row in wanted:
        if not any(_covers(term, row) for term in terms):
            terms.append(_prime_implicant(row, wanted, barred))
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


def _sign_vector(cell: Cell, pivots: list[Expr], careful: bool) -> SignVector:
    """The signs of each pivot on a cell. Unless it is `careful`, only the cell's history and bounds are used."""
    stated = dict.fromkeys(pivots, ANY)
    for expr, signs in cell.history:
        if expr in stated:
            stated[expr] &= signs
    prover = cell if careful else cell.box
    return {expr: signs if len(signs) == 1 else signs & prover.signs(expr) for expr, signs in stated.items()}


def _covers(term: SignVector, row: SignVector) -> bool:
    """Whether the conjunction holds wherever the pivots have the signs of `row`."""
    return all(row[expr] <= signs for expr, signs in term.items())


def _prime_implicant(term: SignVector, wanted: list[SignVector], barred: list[SignVector]) -> SignVector:
    """A conjunction that takes in as many wanted rows as it can, with no condition that it does not need."""

    def is_safe(candidate: SignVector) -> bool:
        return all(any(not signs & row[expr] for expr, signs in candidate.items()) for row in barred)

    for row in wanted:
        if is_safe(wider := {expr: signs | row[expr] for expr, signs in term.items()}):
            term = wider
    for expr in sorted(term, key=lambda expr: (term[expr] != ZERO, len(symbols_of(expr)), size(expr)), reverse=True):
        if term[expr] == ANY or is_safe({other: signs for other, signs in term.items() if other != expr}):
            term = {other: signs for other, signs in term.items() if other != expr}
    return term


def _conjunction(term: SignVector, covered: Sequence[Cell], given: Sequence[Cell], guarded: Sequence[Expr]) -> Boolean:
    """The term's own conditions, and those under which they and the `guarded` expressions are real.

    Beside a false condition, SymPy forgives one that compares numbers that are not real.
    """
    facts: SignVector = {}
    for expr, signs in term.items():
        plain = _without_logarithms(expr, given)
        facts[plain] = facts.get(plain, ANY) & signs
    for expr in [*facts, *guarded]:
        for needs in zip(*(domain(expr, cell.region) for cell in covered), strict=True):
            part, allowed = needs[0][0], frozenset().union(*(signs for _, signs in needs))
            if symbols_of(part) and not _is_guarded(part, allowed, facts, given):
                facts[part] = facts.get(part, ANY) & allowed
    return build.connected(And, [_relation(expr, signs, given) for expr, signs in facts.items() if signs != ANY])


def _is_guarded(expr: Expr, allowed: Signs, facts: SignVector, given: Sequence[Cell]) -> bool:
    """Whether, wherever `expr` has another sign, a fact fails that needs values for no other symbols."""
    if Cell(ParameterRegion(given[0].symbols)).signs(expr) <= allowed:
        return True
    own = [(fact, signs) for fact, signs in facts.items() if symbols_of(fact) <= symbols_of(expr)]
    return all(
        any(not cell.signs(fact) & signs for fact, signs in own) or cell.signs(expr) <= allowed for cell in given
    )


def _holds_on_all(cells: Sequence[Cell], expr: Expr, allowed: Signs) -> bool:
    return all(cell.signs(expr) <= allowed for cell in cells)


def _relation(expr: Expr, signs: Signs, given: Sequence[Cell]) -> Boolean:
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
            if _holds_on_all(given, line[1], direction):
                value = -line[0] / line[1]
                return x, min(value, factored(value), expand(value), key=size), direction
    return None


def _positive_terms_first(expr: Expr, signs: Signs) -> Boolean:
    """As in a*b > c + 1, with no minus sign on the left."""
    for way in (1, -1):
        terms = Add.make_args(way * expr)
        if left := Add(*(term for term in terms if symbols_of(term) and not term.could_extract_minus_sign())):
            return _compared(left, left - way * expr, times(signs, only(way)))
    return _compared(expr, S.Zero, signs)


def _without_logarithms(expr: Expr, given: Sequence[Cell]) -> Expr:
    """An expression of the same sign that is linear in the symbol under a logarithm, or else `expr` itself.

    It is taken if it is shorter, or if there are several logarithms. SymPy cannot tell whether
    log(6) < log(2) + log(3), so a condition with those has no value at its own boundary.
    """

    def orientation(part: Expr) -> int | None:
        return next((way for way in (1, -1) if _holds_on_all(given, part, only(way))), None)

    under = frozenset().union(*(symbols_of(node) for node in nodes(expr) if isinstance(node, log)))
    for x in given[0].region.in_order(under) if expr.is_Add else ():
        if (form := exponentiated(expr, x, orientation)) is not None and not any(map(symbols_of, form.atoms(log))):
            plain = without_known_factors(form, orientation)
            is_shorter = size(_relation(plain, ZERO, given)) < size(_relation(expr, ZERO, given))
            if _bound(plain, x, given) is not None and (is_shorter or len(expr.atoms(log)) > 1):
                return plain
    return expr


def _compared(left: Expr, right: Expr, signs: Signs) -> Boolean:
    return build.relation(left, _OPERATORS[signs], right)
