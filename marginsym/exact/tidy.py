"""The shortest of a few equal ways to write an answer. It replaces `simplify`, which is slow and may hang."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from flint import ctx
from sympy import Add, Expr, Mul, Pow, Rational, S, exp, log, pi

from marginsym.errors import Unsupported
from marginsym.exact.algebra import factored, factors
from marginsym.exact.algebraic import is_algebraic, is_algebraic_zero
from marginsym.exact.calculus import CACHE_SIZE, size, symbols_of
from marginsym.exact.enclose import enclose
from marginsym.exact.identity import evident_sign
from marginsym.exact.recognise import guesses
from marginsym.exact.rewrite import by_definitions, in_common_angles, is_open, nodes, transformed
from marginsym.exact.ring import expand, linear_terms, prime_powers

_LARGEST = 600
_SHORT = 10
_RECOGNISING_BITS = 192
_WORTH_FACTORING = 0.8
_ARCS = (sp.asin, sp.acos, sp.atan)
_AREAS = (sp.atanh, sp.asinh, sp.acosh)


@lru_cache(CACHE_SIZE)
def tidy(expr: Expr) -> Expr:
    """An equal expression, wherever `expr` is real and defined, written as briefly as we can."""
    if expr.is_Atom or size(expr) > _LARGEST:
        return expr
    best = shortest(transformed(_recognised(expr), _with_tidy_arguments))
    for form in _rewritten(best):
        best = min(best, shortest(transformed(form, _with_tidy_arguments)), key=size)
    return _with_logarithms_joined(best)


def _recognised(expr: Expr) -> Expr:
    """A long algebraic constant as the rational or square root that it is proved to be."""
    if size(expr) < _SHORT or symbols_of(expr) or not is_algebraic(expr):
        return expr
    with ctx.workprec(_RECOGNISING_BITS):
        simple = [guess for guess in guesses(enclose(expr)) if is_algebraic(guess)]
    return next((guess for guess in simple if is_algebraic_zero(Add(expr, -guess, evaluate=False))), expr)


@lru_cache(CACHE_SIZE)
def shortest(expr: Expr) -> Expr:
    """Multiplied out, as it is, or factored."""
    terms = Add.make_args(expr)
    if len(terms) < 3 and not any(node.is_Add for term in terms for node in _outer_nodes(term)):
        return Add(*map(_with_exponentials_joined, terms))
    try:
        whole = _with_rational_denominator(expand(expr))
        if size(whole) > _LARGEST:
            return expr
        product = factored(whole)
    except Unsupported:  # too large to multiply out
        return expr
    best = min(whole, expr, key=size)
    # A plain sum reads more easily than a product that is only a little shorter.
    return _with_signs_turned(
        product if size(product) < size(best) * (_WORTH_FACTORING if best.is_Add else 1) else best
    )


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
    if isinstance(node, sp.erfinv) and arguments[0].could_extract_minus_sign():
        return -sp.erfinv(-arguments[0])
    short = node if arguments == node.args else node.func(*arguments)
    # Multiplied out, an angle may shed a multiple of pi/2.
    return min(short, node.func(expand(arguments[0])), key=size) if isinstance(node, (sp.sin, sp.cos)) else short


def _radical(base: Expr, power: Expr) -> Expr:
    """sqrt(16t + 4) as 2 sqrt(4t + 1), and the root of an exponential as an exponential."""
    if isinstance(base, exp):
        return exp(base.args[0] * power)
    if base.is_Pow and base.exp is S.NegativeOne:
        return _radical(base.base, -power)
    if base.is_Add and power.is_Rational:
        multiples = [term.as_coeff_Mul(rational=True)[0] for term in base.args]
        content = Rational(math.gcd(*(c.p for c in multiples)), math.lcm(*(c.q for c in multiples)))
        outside = Mul(*(prime ** int(count / power.q) for prime, count in prime_powers(content)))
        if outside is not S.One:
            return outside**power.p * (base / outside**power.q) ** power
    return Pow(base, power)


def _logarithm(argument: Expr) -> Expr:
    """log((1 + u)/(1 - u)) as 2 artanh(u), and the logarithm of an exponential as its exponent."""
    powers = [factor for factor in Mul.make_args(argument) if isinstance(factor, exp)]
    if powers and (len(powers) == 1 or not symbols_of(argument)):
        return powers[0].args[0] + _logarithm(argument / powers[0])
    constant, rest = argument.as_coeff_Mul(rational=True)
    if isinstance(rest, sp.LambertW):
        return _logarithm(constant * rest.args[0]) - rest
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
    if sum(isinstance(node, log) and bool(symbols_of(node)) for node in functions) > 1:
        yield transformed(expr, lambda node: _paired_logarithms(node) if node.is_Add else node)
    if any(isinstance(node, sp.erfc) for node in functions):
        yield transformed(expr, lambda node: 1 - sp.erf(node.args[0]) if isinstance(node, sp.erfc) else node)
    if any(isinstance(node, (sp.erf, sp.erfc)) for node in functions):
        yield transformed(expr, _as_a_tail)
    if any(isinstance(node, (sp.sin, sp.cos, sp.tan)) and node.args[0].has(*_ARCS) for node in functions):
        yield in_common_angles(by_definitions(expr))
    if any(isinstance(node, (exp, sp.sinh, sp.cosh, sp.tanh)) and node.args[0].has(log, *_AREAS) for node in functions):
        yield expand(by_definitions(expr))


def _paired_logarithms(total: Expr) -> Expr:
    """c log(a) - c log(b) as c log(a/b)."""
    others, arguments = [], {}
    for term in total.args:
        logarithm = next(
            (factor for factor in Mul.make_args(term) if isinstance(factor, log) and symbols_of(factor)), None
        )
        if logarithm is None:
            others.append(term)
        else:
            way = -1 if term.could_extract_minus_sign() else 1
            multiple = way * term / logarithm
            arguments[multiple] = arguments.get(multiple, S.One) * logarithm.args[0] ** way
    return Add(*others, *(multiple * log(factored(argument)) for multiple, argument in arguments.items()))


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
