"""Compare leading terms. Any formula is right whose error is of smaller order than the last term that was asked for."""

from __future__ import annotations

from sympy import Expr, Rational, S, Symbol

from marginsym.exact.series import Term, compare_terms, expansion
from marginsym.exact.signs.sign import by_value, is_infinite
from marginsym.exact.solving.partial import partial_pieces
from marginsym.grading.compare.formulas import FormulaPair, UnprovedRange
from marginsym.grading.compare.values import agree_between, in_a_cell, near_zero
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding

# Only the first piece matters, and a short interval has few others to find.
_NEAR = Rational(1, 500)


def compare_leading(given: Expr, right: Expr, t: Symbol, terms: int) -> Finding:
    """Correct if the error of `given`, as t falls to 0, is of smaller order than the first `terms` terms."""
    if given == right:
        return CORRECT
    # With parameters, a cut at a small number would only make cases of its own.
    end = S.One if in_a_cell() else _NEAR
    own, wanted = (partial_pieces(formula, t, S.Zero, end)[0] for formula in (near_zero(given, t), right))
    if wanted.value is None:
        return UNDECIDED
    high, fault = min(own.high, wanted.high, key=by_value), ""
    if own.value is not None and not is_infinite(own.value):
        if agree_between(own.value, wanted.value, t, S.Zero, high):
            return CORRECT
        fault = _fault(own.value, wanted.value, t, terms)
        if not fault:
            return CORRECT
    witness = None if in_a_cell() else FormulaPair(given, right, t, S.One).witness(UnprovedRange(S.Zero, high))
    return UNDECIDED if witness is None else Finding("incorrect", witness, fault=fault and f"as {t} ↓ 0, {fault}")


def compare_remainder(size: Expr, is_little: bool, right: Expr, t: Symbol, terms: int) -> Finding:
    """O(size), or o(size), must be too small to hide any of the right terms."""
    wanted, rest = _first(right, t, terms), _first(size, t)
    if not (wanted and rest) or compare_terms(rest[0], wanted[-1]) < int(is_little):
        return CORRECT
    fault = f"its {'o' if is_little else 'O'}() is so large that it swallows a term that is asked for"
    return UNDECIDED if in_a_cell() else Finding("incorrect", fault=fault)


def _first(formula: Expr, t: Symbol, count: int = 1) -> list[Term]:
    """The first nonzero terms of the expansion as t falls to 0."""
    return [] if formula is S.Zero else expansion(formula, t, S.Zero, 1, count)


def _fault(given: Expr, right: Expr, t: Symbol, terms: int) -> str:
    """What is wrong, or nothing. Fewer terms than were asked for are exact, and allow no error."""
    wanted, error = _first(right, t, terms), _first(given - right, t)
    if not error or (len(wanted) == terms and compare_terms(error[0], wanted[-1]) < 0):
        return ""
    if wanted and compare_terms(error[0], wanted[0]) < 0:
        return "the first term is right, but not all that should follow it"
    own = _first(given, t)
    if own and wanted and compare_terms(own[0], wanted[0]) == 0:
        return "the order is right, but the constant is not"
    return "the order is wrong"
