"""`sample_size`: its arguments, as SymPy or as text, and its answer for all values of the parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import And, Basic, Expr, S, Symbol, default_sort_key
from sympy.logic.boolalg import Boolean

from marginsym.answering import explainable
from marginsym.bounds.hypotheses import finite
from marginsym.bounds.results import Bound
from marginsym.bounds.sample_size import steps
from marginsym.bounds.sample_size.rewriting import real_or_nan
from marginsym.bounds.sample_size.solving import Inequality, SampleSizeProof, solve
from marginsym.cells import Cell, conditions, describe, explore, groups, root_cell, same_value
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.portable import as_written
from marginsym.exact.given import exact
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.posing.arguments import renamed
from marginsym.reading import read, read_assumptions
from marginsym.reading.reader import Expected, check_comma
from marginsym.steps import Block, Worked


class _Arguments(NamedTuple):
    """In the caller's own symbols, one for each name."""

    bound: Expr
    target: Expr
    n: Symbol
    assume: Boolean


@explainable
def sample_size(bound: object, target: object, n: object = "n", *, assume: object = True) -> Worked[Expr]:
    """The least whole N ≥ 1 such that `bound` ≤ `target` for every whole `n` ≥ N, or `oo` if there is none.

    An n at which the bound is not real fails. Each argument may be text, and a bound object stands for its total.
    With other symbols the answer is a formula, for all their values that `assume` allows.

    >>> sample_size("sqrt(8/N ln(4(2N + 1)/0.1))", 0.1, "N")
    10947
    >>> sample_size("sqrt(ln(2/δ)/(2n))", "ε", assume="ε > 0, 0 < δ < 1")
    ceiling(log(2/delta)/(2*epsilon**2))
    """
    given = read_inequality(bound, target, n, assume)
    formula, level = given.bound, given.target
    if depends(level, given.n):
        formula, level = formula - level, S.Zero
    # The search runs over the positive reals, whatever the caller's symbol assumes.
    variable = Symbol(given.n.name, positive=True)
    formula = substitute(as_written(formula), given.n, variable)
    parameters = (symbols_of(formula) | symbols_of(level) | symbols_of(given.assume)) - {variable}

    def solved(formula: Expr, level: Expr) -> SampleSizeProof:
        try:
            level = value_at(real_or_nan(level), variable, S.One)
        except Undefined as error:
            raise InvalidInput(f"the target is not a real number: {error}") from None
        return solve(Inequality(real_or_nan(formula), level, variable))

    def opening(assumed: Boolean) -> Iterator[Block]:
        return steps.opening(given.bound, given.target, given.n, sorted(parameters, key=default_sort_key), assumed)

    if not parameters:
        if given.assume is S.false:
            raise InvalidInput("the assumption never holds")
        proof = solved(formula, level)
        return Worked(proof.size, lambda: [*opening(S.true), *steps.working(proof)])
    cells = root_cell(parameters, given.assume)
    if not cells:
        raise InvalidInput(f"no values of the parameters satisfy the assumption {brief(given.assume)}")
    outcomes = explore(cells, lambda cell: solved(cell.apply(formula), cell.apply(level)))
    valid = _where_valid(outcomes)
    size = _in_cases(valid)

    def derivation() -> Iterator[Block]:
        yield from opening(describe(cells, root_cell(parameters)))
        yield from steps.case_by_case(valid, [cell for cell, _ in outcomes])

    return Worked(size, derivation)


def _conditions(bound: object, target: object, n: object = "n", *, assume: object = True) -> Boolean:
    """The values of the other symbols for which `sample_size` answers, and so those on which `check` compares."""
    return read_inequality(bound, target, n, assume).assume


sample_size.conditions = _conditions  # type: ignore[attr-defined]


def _in_cases(proofs: Sequence[tuple[Cell, SampleSizeProof]]) -> Expr:
    """One answer for all cells, with the formulas first and `oo` last."""
    found = groups([(cell, proof.size) for cell, proof in proofs], same_value, doubtful=True)
    found.sort(key=lambda group: (not symbols_of(group.outcome), group.outcome is S.Infinity))
    return build.cases(
        [(group.outcome, holds) for group, holds in zip(found, conditions(found, in_turn=True), strict=True)]
    )


def _where_valid(outcomes: Sequence[tuple[Cell, SampleSizeProof | InvalidInput]]) -> list[tuple[Cell, SampleSizeProof]]:
    valid = [(cell, outcome) for cell, outcome in outcomes if isinstance(outcome, SampleSizeProof)]
    if not valid:
        raise InvalidInput(f"this is valid for no value of the parameters; for instance, {outcomes[-1][1]}")
    return valid


def read_inequality(bound: object, target: object, n: object, assume: object) -> _Arguments:
    """Symbols match by name. Of namesakes, the one that assumes the most is kept."""
    variable = _variable(n)
    declared, condition = _assumptions(assume)
    if isinstance(bound, Bound):
        hypotheses = And.make_args(bound.conditions)
        condition &= And(*(part for part in hypotheses if variable.name not in map(str, symbols_of(part))))
        bound = bound.total
    objects = [value for value in (bound, target, condition, variable) if isinstance(value, Basic)]
    known = {*declared}.union(*map(symbols_of, objects))
    level = _formula(target, "target", "number", known)
    formula = _formula(bound, "bound", "formula", known | symbols_of(level))
    ranked = sorted(known | symbols_of(formula) | symbols_of(level), key=lambda s: (len(s.assumptions0), str(s)))
    by_name = {symbol.name: symbol for symbol in ranked}
    found = _Arguments(*(renamed(value, by_name) for value in (formula, level, variable, condition)))
    if depends(found.assume, found.n):
        raise InvalidInput(f"assume is for the other symbols, since {found.n} runs over all whole numbers from 1 on")
    if symbols_of(found.bound) and not (depends(found.bound, found.n) or depends(found.target, found.n)):
        names = ", ".join(sorted(map(str, symbols_of(found.bound))))
        raise InvalidInput(f"the bound does not hold {found.n}, but only {names}; give the one to solve for as n")
    return found


def _assumptions(assume: object) -> tuple[tuple[Symbol, ...], Boolean]:
    """The symbols that its texts declare, and one condition."""
    facts = assume if isinstance(assume, list | tuple) else [assume]
    typed = read_assumptions([fact for fact in facts if isinstance(fact, str)])
    others = [exact(fact, "assume") for fact in facts if not isinstance(fact, str)]
    for fact in others:
        if not isinstance(fact, Boolean) or fact.is_Symbol:
            raise InvalidInput(f"assume must be a condition such as a > 0, not {brief(fact)}")
    return typed.symbols, And(typed.condition, *others)


def _variable(n: object) -> Symbol:
    if isinstance(n, str):
        name = n.strip()
        n = read(name, symbols=[Symbol(name)] if name.isidentifier() else []).value
    if not isinstance(n, Symbol):
        raise InvalidInput(f"n must be the symbol to solve for, or its name, but it is {brief(n)}")
    return n


def _formula(given: object, name: str, expected: Expected, symbols: set[Symbol]) -> Expr:
    if isinstance(given, str):
        if expected == "number":
            check_comma(given)
        given = read(given, expected, sorted(symbols, key=default_sort_key)).value
    return finite(given, name)
