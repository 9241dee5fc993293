"""Definite integrals."""

from __future__ import annotations

from sympy import Expr, Mul, S, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.calculus import separate, substitute
from marginsym.exact.integrals.continuity import critical
from marginsym.exact.integrals.indefinite import antiderivative
from marginsym.exact.integrals.unevaluated import DefiniteIntegral
from marginsym.exact.polynomials import from_fmpq, polynomial, to_fmpq
from marginsym.exact.series import limit
from marginsym.exact.sign import is_infinite


def integrate(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    return integral_between(f, x, low, high, low, high)


def integral_between(f: Expr, x: Symbol, low: Expr, high: Expr, a: Expr, b: Expr) -> Expr:
    if a == b:
        return S.Zero
    if a.is_Rational and b.is_Rational and (poly := polynomial(f, x)) is not None:
        area = poly.integral()
        return from_fmpq(area(to_fmpq(b)) - area(to_fmpq(a)))
    found = antiderivative(f, x, low, high)
    if found is not None:
        def value(end: Expr) -> Expr:
            if end in (low, high) and (is_infinite(end) or any(True for _ in critical(found, x))):
                return limit(found, x, end, 1 if end == low else -1)
            return substitute(found, x, end)
        try:
            return value(b) - value(a)
        except Unsupported:
            pass
    constant, f = separate(f, x, Mul)
    return constant * DefiniteIntegral(f, (x, a, b))
