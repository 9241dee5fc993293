"""The shortest of a few equal ways to write an answer. It replaces `simplify`, which is slow and may hang."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from sympy import Add, Expr, Mul, Pow, Rational, S, exp, log, pi

from marginsym.errors import Unsupported
from marginsym.exact.algebra import factored, factors
from marginsym.exact.calculus import CACHE_SIZE, size, symbols_of
from marginsym.exact.identity import evident_sign
from marginsym.exact.rewrite import by_definitions, in_common_angles, is_open, nodes, transformed
from marginsym.exact.ring import expand, linear_terms, prime_powers

_LARGEST = 600
_ARCS = (sp.asin, sp.acos, sp.atan)
_AREAS = (sp.atanh, sp.asinh, sp.acosh)


@lru_cache(CACHE_SIZE)
def tidy(expr: Expr) -> Expr:
    """An equal expression, wherever `expr` is real and defined, written as briefly as we can."""
    if expr.is_Atom or size(expr) > _LARGEST:
        return expr
    best = shortest(transformed(expr, _with_tidy_arguments))
    for form in _rewritten(best):
        best = min(best, shortest(transformed(form, _with_tidy_arguments)), key=size)
    return _with_logarithms_joined(best)


@lru_cache(CACHE_SIZE)
def shortest(expr: Expr) -> Expr:
    """As it is, multiplied out, or factored."""
    if not any(node.is_Add for node in _outer_nodes(expr)):
        return _with_exponentials_joined(expr)
    if expr.is_Add and not any(node.is_Add for term in expr.args for node in _outer_nodes(term)) and len(expr.args) < 3:
        return Add(*map(_with_exponentials_joined, expr.args))
    try:
        whole = _with_rational_denominator(expand(expr))
        forms = [whole, expr, factored(whole)] if size(whole) < _LARGEST else [expr]
    except Unsupported:  # too large to multiply out
        return expr
    return _with_signs_turned(min(forms, key=size))


def _outer_nodes(expr: Expr) -> Iterator[Expr]:
    yield expr
    for part in expr.args if expr.is_Mul else (expr.base,) if expr.is_Pow and expr.exp.is_Integer else ():
        yield from _outer_nodes(part)


def _with_exponentials_joined(expr: Expr) -> Expr:
    powers = [factor for factor in Mul.make_args(expr) if isinstance(factor, exp) or factor is S.Exp1]
    if len(powers) < 2:
        return expr
    rest = (factor for factor in expr.args if factor not in powers)
    return Mul(exp(shortest(Add(*(factor.as_base_exp()[1] for factor in powers)))), *rest)


def _with_signs_turned(expr: Expr) -> Expr:
    """-(t - 1)/(t + 1) as (1 - t)/(t + 1)."""
    constant, rest = expr.as_coeff_Mul(rational=True)
    for factor in Mul.make_args(rest) if constant.p < 0 and expr.is_Mul else ():
        base, power = factor.as_base_exp()
        if base.is_Add and power.is_Integer and power.p % 2 and any(term.as_coeff_Mul()[0] < 0 for term in base.args):
            return Mul(-constant, (-base) ** power, *(other for other in Mul.make_args(rest) if other is not factor))
    return expr


def _with_rational_denominator(expr: Expr) -> Expr:
    for factor in Mul.make_args(expr):
        if factor.is_Pow and factor.exp is S.NegativeOne and factor.base.is_Add and len(factor.base.args) == 2:
            first, second = factor.base.args
            norm = None if symbols_of(factor) else first**2 - second**2
            if norm is not None and norm.is_Rational and norm:
                return expand(expr / factor * (first - second) / norm)
    return expr


def _with_tidy_arguments(node: Expr) -> Expr:
    if node.is_Pow and not node.exp.is_Integer:
        return _radical(shortest(node.base), shortest(node.exp))
    if not (node.is_Function and is_open(node)):
        return node
    arguments = tuple(map(shortest, node.args))
    if isinstance(node, log):
        return _logarithm(arguments[0])
    return node if arguments == node.args else node.func(*arguments)


def _radical(base: Expr, power: Expr) -> Expr:
    """sqrt(16t + 4) as 2 sqrt(4t + 1), and the root of an exponential as an exponential."""
    if isinstance(base, exp):
        return exp(base.args[0] * power)
    if base.is_Add and power.is_Rational:
        multiples = [term.as_coeff_Mul(rational=True)[0] for term in base.args]
        content = Rational(math.gcd(*(c.p for c in multiples)), math.lcm(*(c.q for c in multiples)))
        outside = Mul(*(prime ** (count // power.q) for prime, count in prime_powers(content)))
        inside = base / outside**power.q
        if outside is not S.One and size(inside) + (outside.q > 1) <= size(base):
            return outside**power.p * inside**power
    return Pow(base, power)


def _logarithm(argument: Expr) -> Expr:
    """log((1 + u)/(1 - u)) as 2 artanh(u), and the logarithm of an exponential as its exponent."""
    powers = [factor for factor in Mul.make_args(argument) if isinstance(factor, exp)]
    if powers and (len(powers) == 1 or not symbols_of(argument)):
        return powers[0].args[0] + _logarithm(argument / powers[0])
    if symbols_of(argument) and sorted(power for _, power in factors(argument)[1]) == [-1, 1]:
        half = factored((argument - 1) / (argument + 1))
        if size(half) + 2 < size(argument):
            return 2 * sp.atanh(half)
    return log(argument)


def _rewritten(expr: Expr) -> Iterator[Expr]:
    """Forms in which related functions may cancel."""
    functions = [node for node in nodes(expr) if node.is_Function]
    if any(isinstance(node, sp.acos) for node in functions) and expr.has(pi):
        yield transformed(expr, lambda node: pi / 2 - sp.asin(node.args[0]) if isinstance(node, sp.acos) else node)
    if any(isinstance(node, sp.erfc) for node in functions):
        yield transformed(expr, lambda node: 1 - sp.erf(node.args[0]) if isinstance(node, sp.erfc) else node)
    if any(isinstance(node, (sp.erf, sp.erfc)) for node in functions):
        yield transformed(expr, _as_a_tail)
    if any(isinstance(node, (sp.sin, sp.cos, sp.tan)) and node.args[0].has(*_ARCS) for node in functions):
        yield in_common_angles(by_definitions(expr))
    if any(isinstance(node, (exp, sp.sinh, sp.cosh, sp.tanh)) and node.args[0].has(log, *_AREAS) for node in functions):
        yield expand(by_definitions(expr))


def _as_a_tail(node: Expr) -> Expr:
    if isinstance(node, (sp.erf, sp.erfc)):
        way = evident_sign(node.args[0]) or 1
        whole = way * (1 - sp.erfc(way * node.args[0]))
        return whole if isinstance(node, sp.erf) else 1 - whole
    return node


def _with_logarithms_joined(expr: Expr) -> Expr:
    """2 log(5) - 4 log(2) as 2 log(5/4), and -log(3/5) as log(5/3)."""
    if not any(isinstance(node, log) and node.args[0].is_Rational for node in nodes(expr)):
        return expr
    return transformed(expr, lambda node: _joined(node) if node.is_Add or node is expr else node)


def _joined(total: Expr) -> Expr:
    pairs = [term.as_coeff_Mul(rational=True) for term in Add.make_args(total)]
    logs = [(c, term.args[0]) for c, term in pairs if isinstance(term, log) and term.args[0].is_Rational]
    if not logs:
        return total
    others = [c * term for c, term in pairs if not (isinstance(term, log) and term.args[0].is_Rational)]
    primes = linear_terms(Add(*(c * count * log(prime) for c, value in logs for prime, count in prime_powers(value))))
    if not primes:
        return Add(*others)
    unit = Rational(math.gcd(*(c.p for c, _ in primes)), math.lcm(*(c.q for c, _ in primes)))
    if max(abs(c) for c, _ in primes) > 6 * unit:
        return min(total, Add(*others, *(c * term for c, term in primes)), key=size)
    number = Mul(*(term.args[0] ** (c / unit) for c, term in primes))
    return Add(*others, unit * log(number) if number > 1 else -unit * log(1 / number))
