"""Compare leading terms. Any formula is right whose error is of smaller order than the last term that was asked for."""

from __future__ import annotations

from sympy import Expr, Rational, S, Symbol

from marginsym.exact.series import Term, compare_terms, expansion
from marginsym.exact.signs.sign import by_value, is_infinite
from marginsym.grading.compare.formulas import Doubt, Pair
from marginsym.grading.compare.values import agree_between, charted, in_a_cell, near_zero
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding

_NEAR = Rational(1, 500)


def compare_leading(given: Expr, right: Expr, t: Symbol, terms: int) -> Finding:
    if given == right:
        return CORRECT
    # With parameters, a cut at a small number would only make cases of its own.
    end = S.One if in_a_cell() else _NEAR
    own, wanted = (charted(formula, t, S.Zero, end)[0] for formula in (near_zero(given, t), right))
    if wanted.value is None:
        return UNDECIDED
    high, fault = min(own.high, wanted.high, key=by_value), ""
    if own.value is not None and not is_infinite(own.value):
        if agree_between(own.value, wanted.value, t, S.Zero, high):
            return CORRECT
        fault = _fault(own.value, wanted.value, t, terms)
        if not fault:
            return CORRECT
    witness = None if in_a_cell() else Pair(given, right, t, S.One).witness(Doubt(S.Zero, high))
    return UNDECIDED if witness is None else Finding("incorrect", witness, fault=fault and f"as {t} ↓ 0, {fault}")


def _fault(given: Expr, right: Expr, t: Symbol, terms: int) -> str:
    """What is wrong, or nothing. Fewer terms than were asked for are exact, and allow no error."""

    def first(formula: Expr, count: int = 1) -> list[Term]:
        return [] if formula is S.Zero else expansion(formula, t, S.Zero, 1, count)

    wanted, error = first(right, terms), first(given - right)
    if not error or (len(wanted) == terms and compare_terms(error[0], wanted[-1]) < 0):
        return ""
    if wanted and compare_terms(error[0], wanted[0]) < 0:
        return "the first term is right, but not all that should follow it"
    own = first(given)
    if own and wanted and compare_terms(own[0], wanted[0]) == 0:
        return "the order is right, but the constant is not"
    return "the order is wrong"
