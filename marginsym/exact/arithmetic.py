"""Sums, products and powers with rationals in them, equal to SymPy's own but without its search for like terms.

Most arithmetic in a question is of this kind, and SymPy's constructors take several times as long over it.
"""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Add, Expr, Mul, Pow, Rational, S

from marginsym.limits import MAX_BITS
from marginsym.sympy_internals import raw_sum, side_by_side


def added(*terms: Expr) -> Expr:
    """`Add(*terms)`."""
    if (found := _apart(Add, terms)) is None:
        return Add(*terms)
    rationals, rest = found
    constant = sum(rationals[1:], rationals[0]) if rationals else S.Zero
    return side_by_side(Add, rest if constant is S.Zero else [constant, *rest])


def multiplied(*factors: Expr) -> Expr:
    """`Mul(*factors)`."""
    if (found := _apart(Mul, factors)) is None:
        return Mul(*factors)
    (rationals, rest), p, q = found, 1, 1
    for number in rationals:
        p, q = p * number.p, q * number.q
    if p == q or not rest:
        return side_by_side(Mul, rest) if rest else Rational(p, q)
    # SymPy multiplies out a rational times one sum, unless that is in a product which was left unevaluated.
    is_a_sum = len(rest) == 1 and rest[0].is_Add
    if not p or (is_a_sum and (rest[0] not in factors or _apart(Add, rest) is None)):
        return Mul(*factors)
    scale = Rational(p, q)
    return (
        raw_sum([multiplied(scale, term) for term in rest[0].args]) if is_a_sum else side_by_side(Mul, [scale, *rest])
    )


def difference(left: Expr, right: Expr) -> Expr:
    return added(left, multiplied(S.NegativeOne, right))


def raised(base: Expr, exponent: Expr) -> Expr:
    """`Pow(base, exponent)`."""
    if base.is_Rational and exponent.is_Integer and 0 < exponent.p * (base.p * base.q).bit_length() <= MAX_BITS:
        return Rational.from_coprime_ints(base.p**exponent.p, base.q**exponent.p)
    return Pow(base, exponent)


def is_monomial(term: Expr) -> bool:
    """Whether a term is a rational, or one times a rational power of a symbol."""
    core = term.args[1] if term.is_Mul and len(term.args) == 2 and term.args[0].is_Rational else term
    return bool(term.is_Rational or (core.base if core.is_Pow and core.exp.is_Rational else core).is_Symbol)


def _apart(operation: type[Expr], operands: Sequence[Expr]) -> tuple[list[Rational], list[Expr]] | None:
    """The rationals, and the other terms or factors. None unless those come from one operand, in SymPy's own form."""
    rationals: list[Rational] = []
    rest: list[Expr] = []
    for operand in operands:
        if operand.is_Rational:
            rationals.append(operand)
            continue
        if rest:
            return None
        rest = list(operand.args) if type(operand) is operation else [operand]
        if rest[0].is_Rational:
            rationals.append(rest.pop(0))
        if any(part.is_Number or part is S.ComplexInfinity or type(part) is operation for part in rest):
            return None
    return rationals, rest
