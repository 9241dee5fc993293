"""Sums, products and powers, equal to SymPy's own but without its queries of assumptions.

In most of a question's arithmetic only rationals combine, and SymPy's constructors take several times as long over it.
Whatever else might combine or cancel is left to them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

from sympy import Add, Basic, Expr, Integer, Mul, Pow, Rational, S, exp

from marginsym.limits import MAX_BITS
from marginsym.sympy_internals import raw_caller, raw_operation, raw_power, raw_product, raw_sum

_CACHE_SIZE = 4096
_raw_exp = raw_caller(exp)


def ratio(p: int, q: int) -> Rational:
    """`Rational(p, q)`, for a q that is not 0."""
    common = math.gcd(p, q) if q > 0 else -math.gcd(p, q)
    return Rational.from_coprime_ints(p // common, q // common)


def added(*terms: Expr) -> Expr:
    """`Add(*terms)`."""
    if (found := _apart(Add, terms)) is None:
        return Add(*terms)
    rationals, rest, is_mixed = found
    if is_mixed:
        alike: dict[tuple[Expr, ...], list[Expr]] = {}
        for term in rest:
            parts = term.args if term.is_Mul else (term,)
            core = parts[1:] if parts[0].is_Rational else parts
            if not core or _is_unusual(core[0]) or (len(core) == 1 and core[0].is_Add):
                return Add(*terms)
            alike.setdefault(core, []).append(term)
        rest = [total for core, own in alike.items() if (total := _total_of_like_terms(core, own)) is not S.Zero]
    constant = _total(rationals)
    rest = rest if constant is S.Zero else [constant, *rest]
    return raw_sum(rest) if is_mixed else raw_operation(Add, rest)


def _total(rationals: Sequence[Rational]) -> Rational:
    if len(rationals) == 1:
        return rationals[0]
    p, q = 0, 1
    for number in rationals:
        common = math.lcm(q, number.q)
        p, q = p * (common // q) + number.p * (common // number.q), common
    return ratio(p, q)


def _total_of_like_terms(core: tuple[Expr, ...], terms: list[Expr]) -> Expr:
    if len(terms) == 1:
        return terms[0]
    scale = _total([term.as_coeff_Mul()[0] for term in terms])
    return scale if scale is S.Zero else raw_product(scale, list(core))


def multiplied(*factors: Expr) -> Expr:
    """`Mul(*factors)`."""
    if (found := _apart(Mul, factors)) is None:
        return Mul(*factors)
    (rationals, rest, is_mixed), p, q = found, 1, 1
    for number in rationals:
        p, q = p * number.p, q * number.q
    if not rest:
        return ratio(p, q)
    if not p:
        return S.Zero if all(map(_is_ordinary, rest)) else Mul(*factors)
    if is_mixed:
        joined = _with_powers_joined(rest)
        if joined is None or (len(joined[1]) == 1 and joined[1][0].is_Add):
            return Mul(*factors)
        return raw_product(ratio(p * joined[0], q), joined[1])
    if p == q:
        return raw_operation(Mul, rest)
    if len(rest) > 1 or not rest[0].is_Add:
        return raw_operation(Mul, [ratio(p, q), *rest])
    # SymPy multiplies out a rational times one sum, unless that is in a product which was left unevaluated.
    if rest[0] not in factors or _apart(Add, rest) is None:
        return Mul(*factors)
    scale = ratio(p, q)
    return raw_sum([multiplied(scale, term) for term in rest[0].args])


def _with_powers_joined(factors: list[Expr]) -> tuple[int, list[Expr]] | None:
    """A whole number that comes out, and the factors with like powers as one. None where SymPy has further rules."""
    whole = 1
    by_kind: dict[object, Expr] = {}
    for factor in factors:
        base, exponent = factor.as_base_exp() if factor.is_Pow or type(factor) is exp else (factor, S.One)
        # All powers of numbers may combine, and those of e do where their exponents are in a rational ratio.
        kind = None if base.is_Number else (base, exponent.as_coeff_Mul()[1]) if base is S.Exp1 else base
        if (other := by_kind.pop(kind, None)) is None:
            by_kind[kind] = factor
            continue
        other_base, other_exponent = other.as_base_exp()
        if kind is None and exponent is other_exponent is S.Half and _is_small(base) and _is_small(other_base):
            common = math.gcd(base.p, other_base.p)
            whole, rest = whole * common, base.p * other_base.p // common**2
            factor = S.One if rest == 1 else raw_power(Integer(rest), S.Half)
        elif (base.is_Symbol or base is S.Pi) and exponent.is_Rational and other_exponent.is_Rational:
            factor = raised(base, _total([exponent, other_exponent]))
        elif base is S.Exp1 and not exponent.is_Add and _stays_an_exponent(exponent):
            total = added(exponent, other_exponent)
            factor = S.One if total is S.Zero else _raw_exp(total)
        else:
            return None
        if factor is not S.One:
            by_kind[kind] = factor
    return whole, list(by_kind.values())


def _is_small(number: Expr) -> bool:
    """Whether it is a whole number out of whose root SymPy has certainly taken every square."""
    return bool(number.is_Integer) and 1 < number.p < 2**15


def _stays_an_exponent(exponent: Expr) -> bool:
    """Whether SymPy leaves e to any rational multiple of it as it is, given that it leaves this one."""
    return not exponent.is_Rational and _is_ordinary(exponent)


@lru_cache(_CACHE_SIZE)
def _is_ordinary(expr: Basic) -> bool:
    """Whether no float, infinity or imaginary unit stands in it, at any depth."""
    return bool(expr.is_Rational) or (not _is_unusual(expr) and all(map(_is_ordinary, expr.args)))


def difference(left: Expr, right: Expr) -> Expr:
    return added(left, multiplied(S.NegativeOne, right))


def quotient(above: Expr, below: Expr) -> Expr:
    return multiplied(above, raised(below, S.NegativeOne))


def raised(base: Expr, exponent: Expr) -> Expr:
    """`Pow(base, exponent)`."""
    if exponent is S.One:
        return base
    if base.is_Rational and exponent.is_Integer and 0 < abs(exponent.p) * (base.p * base.q).bit_length() <= MAX_BITS:
        p, q, power = base.p, base.q, exponent.p
        return Rational.from_coprime_ints(p**power, q**power) if power > 0 else ratio(q**-power, p**-power)
    if not exponent.is_Rational or not exponent.p:
        return Pow(base, exponent)
    if exponent.is_Integer and base.is_Mul and _apart(Mul, [base]) is not None:
        return multiplied(*(raised(factor, exponent) for factor in base.args))
    if exponent.is_Integer and base.is_Pow and base.exp is S.Half and _is_small(base.base):
        return multiplied(raised(base.base, Integer(exponent.p // 2)), base if exponent.p % 2 else S.One)
    if exponent.is_Integer and base.is_Pow and base.exp.is_Rational:
        return raised(base.base, multiplied(base.exp, exponent))
    if exponent.is_Integer and type(base) is exp and _stays_an_exponent(base.exp):
        return _raw_exp(multiplied(exponent, base.exp))
    return raw_power(base, exponent) if _keeps_its_powers(base, exponent) else Pow(base, exponent)


def _keeps_its_powers(base: Expr, exponent: Rational) -> bool:
    """Whether SymPy has no rule for a rational power of it."""
    if base.is_Add:
        return not any(
            _is_unusual(factor) for term in base.args for factor in Mul.make_args(term) if not factor.is_Rational
        )
    if base.is_Mul and len(base.args) == 2 and base.args[0] is S.NegativeOne and not exponent.is_Integer:
        return bool(base.args[1].is_Symbol) and base.args[1].assumptions0.keys() == {"commutative"}
    return bool(base.is_Symbol) or base is S.Pi


def is_monomial(term: Expr) -> bool:
    """Whether a term is a rational, or one times a rational power of a symbol."""
    core = term.args[1] if term.is_Mul and len(term.args) == 2 and term.args[0].is_Rational else term
    return bool(term.is_Rational or (core.base if core.is_Pow and core.exp.is_Rational else core).is_Symbol)


def _is_unusual(part: Basic) -> bool:
    """For what is not a rational: whether SymPy has rules of its own for it, as for a float or for (1/2)**x."""
    if part.is_Pow:
        return bool(part.base.is_Rational) and part.base.p == 1
    return bool(part.is_Number) or part is S.ComplexInfinity or part is S.ImaginaryUnit


def _apart(operation: type[Expr], operands: Sequence[Expr]) -> tuple[list[Rational], list[Expr], bool] | None:
    """The rationals, the other terms or factors, and whether those come from several operands.

    None unless all are ordinary, and in SymPy's own form.
    """
    rationals: list[Rational] = []
    rest: list[Expr] = []
    sources = 0
    for operand in operands:
        if operand.is_Rational:
            rationals.append(operand)
            continue
        sources += 1
        parts = operand.args if type(operand) is operation else (operand,)
        if parts[0].is_Rational:
            rationals.append(parts[0])
            parts = parts[1:]
        for part in parts:
            if _is_unusual(part) or type(part) is operation:
                return None
        rest += parts
    return rationals, rest, sources > 1
