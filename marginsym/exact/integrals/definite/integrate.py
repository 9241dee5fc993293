"""Definite integrals: a closed form where there is a short one, and else the exact integral."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy as sp
from sympy import Add, Expr, Mul, S, Symbol, log

from marginsym import trace
from marginsym.errors import Unsupported
from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.polynomials import from_polynomial, polynomial
from marginsym.exact.algebra.rewrite import by_definitions, nodes, split_products, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import difference, multiplied
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, derivative, separate, size, substitute, symbols_of
from marginsym.exact.integrals.antiderivatives.continuity import singularity_tests
from marginsym.exact.integrals.antiderivatives.search import antiderivative
from marginsym.exact.integrals.definite.mellin import mellin_integral
from marginsym.exact.integrals.definite.periodic import periodic_integral
from marginsym.exact.integrals.definite.whole_line import ClosedForm, gaussian_integral, pole_integral
from marginsym.exact.integrals.parts import parts_with, summands, with_factored_base
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, unevaluated_integral
from marginsym.exact.series import limit
from marginsym.exact.signs.algebraic import evaluated, is_algebraic, polynomial_at
from marginsym.exact.signs.sign import compare, is_infinite, known_sign, sign
from marginsym.limits import OverBudget, within_budget

# An antiderivative is worth writing up to this size, plus a multiple of the integrand's.
_ELEMENTARY_SIZE, _SPECIAL_SIZE = 120, 24
# These say little more than the integral itself does.
_SPECIAL = (sp.Ei, sp.Si, sp.Ci, sp.erfi)
# Each term costs a search of its own, so a longer sum stays one integral.
_MAX_TERMS = 8
# In the steps of `limits.spend`. What a longer search finds is too large to be kept.
_SEARCH_STEPS = 8000
_NOT_FINITE = frozenset({S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN})


class WorkedIntegral(NamedTuple):
    """A value, and the antiderivative that gave it. That is put together only if a derivation asks for it."""

    value: Expr
    antiderivative: Callable[[], Expr] | None = None


def integrate(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """The integral of an `f` that is analytic between `low` and `high`. It must converge absolutely.

    >>> from sympy import S, Symbol, exp, oo, tanh
    >>> x = Symbol("x")
    >>> integrate(x*exp(-2*x), x, S(0), oo)
    1/4
    >>> integrate(x*tanh(x), x, S(0), S(1))
    Integral(x*tanh(x), (x, 0, 1))
    """
    return worked_integral(f, x, low, high).value


def worked_integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> WorkedIntegral:
    """As `integrate`, with the antiderivative if one was used."""
    if low == high:
        return WorkedIntegral(S.Zero)
    if is_algebraic(low) and is_algebraic(high) and (poly := polynomial(f, x)) is not None:
        area = poly.integral()
        value = _shorter(difference(polynomial_at(area, high), polynomial_at(area, low)))
        return WorkedIntegral(value, lambda: from_polynomial(area, x))
    constant, f = separate(transformed(f, with_factored_base), x, Mul)
    found = _along_the_inverse(f, x, low, high) if f.has(Inverse) else None
    if found is None and (pair := _by_antiderivative(f, x, low, high, low, high)) is not None:
        return WorkedIntegral(_shorter(multiplied(constant, pair[0])), lambda: constant * pair[1])
    if found is None:
        found = _by_a_formula(f, x, low, high)
    if found is None and any(node.is_Pow and node.base == -x for node in nodes(f)):
        # The formulas know the powers of x, not those of -x.
        found = _by_one_rule(substitute(f, x, -x), x, -high, -low)
    if found is None:
        found = _by_symmetry(f, x, low, high)
    if found is None:
        closed, left = _in_terms(f, x, low, high)
        in_part = closed + unevaluated_integral(left, x, low, high)
        found = closed if left == 0 else min(unevaluated_integral(f, x, low, high), in_part, key=size)
    return WorkedIntegral(_shorter(constant * found))


def integral_between(f: Expr, x: Symbol, low: Expr, high: Expr, a: Expr, b: Expr) -> Expr:
    """The integral from `a` to `b`, which may hold other symbols, and lie in [low, high] where `f` is analytic.

    Where `f` is singular at an end, a formula may hold only as a limit for the values that take `a` or `b` there.

    >>> from sympy import S, exp, oo, symbols
    >>> x, t = symbols("x t")
    >>> integral_between(exp(-x), x, S(0), oo, t, oo)
    exp(-t)
    """
    return worked_integral_between(f, x, low, high, a, b).value


def worked_integral_between(f: Expr, x: Symbol, low: Expr, high: Expr, a: Expr, b: Expr) -> WorkedIntegral:
    if a == b or (a, b) == (low, high):
        return worked_integral(f, x, a, b)
    if (poly := polynomial(f, x)) is not None and not (is_infinite(a) or is_infinite(b)):
        area = from_polynomial(poly.integral(), x)
        return WorkedIntegral(_shorter(difference(evaluated(area, x, b), evaluated(area, x, a))), lambda: area)
    if (found := _by_antiderivative(f, x, low, high, a, b)) is None:
        return WorkedIntegral(unevaluated_integral(f, x, a, b))
    return WorkedIntegral(_shorter(found[0]), lambda: found[1])


def _shorter(value: Expr) -> Expr:
    """As it is or multiplied out, whichever is shorter."""
    if value.is_Atom or size(value) > 5 * _ELEMENTARY_SIZE:
        return value
    forms = [value, expand(value)]
    if not symbols_of(value) and sum(isinstance(node, log) for node in set(nodes(value))) > 1:
        # The values at the two ends often hold one logarithm under several names.
        forms.append(expand(split_products(by_definitions(value, (sp.sinh, sp.cosh)), known_sign)))
    return min(forms, key=size)


def _by_antiderivative(f: Expr, x: Symbol, low: Expr, high: Expr, a: Expr, b: Expr) -> tuple[Expr, Expr] | None:
    """The integral from `a` to `b`, and a short antiderivative from `low` to `high` with finite values there."""
    try:
        found = within_budget(lambda: antiderivative(f, x, low, high), _SEARCH_STEPS)
    except OverBudget:
        found = None
    trace.tried(antiderivative, f, found is not None)
    if found is None:
        return None
    allowed = _SPECIAL_SIZE + size(f) if found.has(*_SPECIAL) else _ELEMENTARY_SIZE + 4 * size(f)
    if size(found) > allowed and dense(f, x) is None:
        return None
    entire = next(singularity_tests(found, x), None) is None

    def value(end: Expr) -> Expr:
        if end in (low, high) and (is_infinite(end) or not entire):
            return transformed(limit(found, x, end, 1 if end == low else -1), _completed)
        return evaluated(found, x, end)

    try:
        values = value(a), value(b)
    except Unsupported:  # the integral itself is still exact
        return None
    return None if any(node in _NOT_FINITE for v in values for node in nodes(v)) else (difference(*values[::-1]), found)


def _completed(node: Expr) -> Expr:
    """An incomplete beta function as gammas, at 0, at 1, or at its centre of symmetry."""
    if isinstance(node, sp.betainc):
        a, b, _, end = node.args
        if end in (0, 1) or (end == S.Half and a == b):
            return end * sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
    return node


def _by_one_rule(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """By an antiderivative, or by a formula for just this range. An integral that diverges has neither."""
    found = _by_antiderivative(f, x, low, high, low, high)
    return _by_a_formula(f, x, low, high) if found is None else found[0]


def _by_a_formula(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    formulas: tuple[ClosedForm, ...] = (
        mellin_integral,
        partial(gaussian_integral, closed_form=_closed_form),
        partial(pole_integral, closed_form=_closed_form),
        periodic_integral,
    )
    for formula in formulas:
        with suppress(Unsupported):  # a sign that cannot be had
            found = formula(f, x, low, high)
            trace.tried(formula, f, found is not None)
            if found is not None:
                return found
    return None


def _along_the_inverse(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """With the value of an inverse function as the variable, no equation is left to solve under the integral."""
    inverses = [node for node in f.atoms(Inverse) if depends(node, x)]
    if len(inverses) != 1 or is_infinite(low) or is_infinite(high):
        return None
    [node] = inverses
    line, u = dense(node.level, x) or [], Symbol(node.variable.name)
    if len(line) != 2 or symbols_of(node) != {x} or u in symbols_of(f) | symbols_of(low) | symbols_of(high):
        return None
    levels = [substitute(node.level, x, end) for end in (low, high)]
    # Beyond its start and its stop, the inverse is constant.
    if symbols_of(Add(*levels)) or any(compare(v, node.start) * compare(v, node.stop) > 0 for v in levels):
        return None
    way = sign(line[1]) * compare(node.stop, node.start)
    point = (substitute(node.function, node.variable, u) - line[0]) / line[1]
    changed = factored(substitute(f.xreplace({node: u}), x, point)) * factored(way * derivative(point, u))
    return unevaluated_integral(changed, u, *(substitute(node, x, end) for end in (low, high)[::way]))


def _closed_form(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    found = integrate(f, x, low, high)
    return None if found.has(DefiniteIntegral) else found


def _in_terms(f: Expr, x: Symbol, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """The integral of the terms that have one in closed form, and the other terms."""
    if f.has(sp.erfc):
        f = f.replace(sp.erfc, lambda u: 1 - sp.erf(u))
    try:
        terms = summands(f, x)
    except Unsupported:  # too large to multiply out
        return S.Zero, f
    if not (is_infinite(low) or is_infinite(high)) and len(terms) not in (2, 3):
        return S.Zero, Add(*terms)
    if len(terms) > _MAX_TERMS or terms == [f]:
        return S.Zero, f
    closed, left = [], []
    for term in terms:
        constant, core = separate(term, x, Mul)
        found = _by_one_rule(core, x, low, high)
        closed.append(S.Zero if found is None else constant * found)
        left.append(term if found is None else S.Zero)
    return Add(*closed), Add(*left)


def _by_symmetry(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """Where the part of f that is even about the middle of the range is 0, or has fewer functions in it."""
    if is_infinite(low) != is_infinite(high):
        return None
    mirrored = substitute(f, x, (S.Zero if is_infinite(low) else low + high) - x)
    if mirrored == f or _arguments(mirrored, x) != _arguments(f, x):
        return None
    even = factored(by_definitions(f + mirrored)) / 2
    if even == 0:
        return even
    return _closed_form(even, x, low, high) if len(parts_with(even, x)) < len(parts_with(f, x)) - 1 else None


def _arguments(f: Expr, x: Symbol) -> set[Expr]:
    """The squares of the arguments of the functions in f, which a symmetry must keep."""
    return {expand(node.args[-1] ** 2) for node in parts_with(f, x) if node.is_Function}
