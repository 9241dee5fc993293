"""An equation between two products of exponentials or gamma functions, as one between their logarithms."""

from __future__ import annotations

import sympy as sp
from sympy import Add, Expr, Mul, S, Symbol, log

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.algebra.rewrite import by_definitions, split_products
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.calculus import depends, separate, symbols_of
from marginsym.exact.forms.reshape import terms_by_shape
from marginsym.exact.signs.sign import known_sign, sign


def by_logarithms(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """A simpler function with the same zeros, if `f` is a sum of two such products."""
    with_gamma = f.has(sp.gamma, sp.factorial) and symbols_of(f) == {x}
    terms = _terms_by_kernel(by_definitions(f, (sp.factorial,)), x) if with_gamma else terms_by_shape(f, x)
    if len(terms) != 2:
        return None
    shapes = [separate(term, x, Mul) for term in terms]
    exponential = [all(not depends(part.as_base_exp()[0], x) for part in Mul.make_args(shape)) for _, shape in shapes]
    if not with_gamma and not (
        all(exponential) and sum(len(Mul.make_args(s)) for _, s in shapes if s is not S.One) > 1
    ):
        return None
    if not all(sign(scale) for scale, _ in shapes):
        return S.One
    constant, ratio = separate(factored(terms[0] / terms[1]) if with_gamma else terms[0] / terms[1], x, Mul)
    powers = [factor.as_base_exp() for factor in Mul.make_args(ratio)]
    moving = [base for base, _ in powers if depends(base, x) and not isinstance(base, sp.gamma)]
    if any(bounds(base, x, low, high).sign() != 1 for base in moving):
        return None
    if sign(constant) > 0:
        return S.One
    logarithms = (
        power * (sp.loggamma(*base.args) if isinstance(base, sp.gamma) else log(base)) for base, power in powers
    )
    equation = Add(log(-constant), *logarithms)
    return split_products(equation, known_sign) if symbols_of(equation) - {x} else equation


def _terms_by_kernel(f: Expr, x: Symbol) -> list[Expr]:
    """The terms of a sum, with those added up that differ by a rational function."""
    groups: dict[Expr, Expr] = {}
    for term in Add.make_args(f):
        kernel = Mul(*(part for part in Mul.make_args(term) if depends(part, x) and rational_function(part, x) is None))
        groups[kernel] = groups.get(kernel, S.Zero) + term / kernel
    return [kernel * factored(multiple) for kernel, multiple in groups.items()]
