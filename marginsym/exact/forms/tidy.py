"""The shortest of a few equal ways to write an answer. It replaces `simplify`, which is slow and may hang."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import sympy as sp
from flint import ctx
from sympy import Add, Expr, Mul, Pow, S, exp, log, pi

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.rewrite import is_open, is_radical, nodes, split_products, transformed
from marginsym.exact.algebra.ring import (
    common_measure,
    content,
    expand,
    has_many_denominators,
    linear_terms,
    prime_powers,
)
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.large import with_coefficients_absorbed
from marginsym.exact.balls.recognise import guesses, rational_in
from marginsym.exact.calculus import CACHE_SIZE, rebuilt, size, symbols_of, without
from marginsym.exact.forms.variants import variants, with_powers_inside
from marginsym.exact.functions import ARCS
from marginsym.exact.signs.algebraic import is_algebraic, is_algebraic_zero
from marginsym.exact.signs.identity import evident_sign, lambert_multiple, vanishes

_LARGEST = 600
_SHORT = 10
_RECOGNISING_BITS = 192
_WORTH_FACTORING = 0.8


@lru_cache(CACHE_SIZE)
def tidy(expr: Expr) -> Expr:
    """An equal expression, wherever `expr` is real and defined, written as briefly as we can."""
    expr = with_coefficients_absorbed(expr)
    if _LARGEST < size(expr) <= 2 * _LARGEST and not symbols_of(expr):
        # A point put into a root may leave a long radicand that is a short one.
        expr = transformed(expr, _with_tidy_arguments)
    if expr.is_Atom or size(expr) > _LARGEST:
        return expr
    best = shortest(transformed(_as_one_angle(_recognised(expr)), _with_tidy_arguments))
    for form in variants(best):
        best = min(best, shortest(transformed(form, _with_tidy_arguments)), key=size)
    if any(node.is_Pow and symbols_of(node.exp) for node in nodes(best)):
        best = min(best, transformed(best, _with_powers_joined), key=size)
    return _with_logarithms_joined(min(with_powers_inside(best), best, key=size))


def _with_powers_joined(node: Expr) -> Expr:
    """x * x**a / x**b as x**(a - b + 1)."""
    exponents: dict[Expr, list[Expr]] = {}
    for factor in node.args if node.is_Mul else ():
        base, power = factor.args if factor.is_Pow else (factor, S.One)
        exponents.setdefault(base, []).append(power)
    if all(len(powers) == 1 for powers in exponents.values()):
        return node
    return min(node, Mul(*(base ** shortest(Add(*powers)) for base, powers in exponents.items())), key=size)


def _recognised(expr: Expr) -> Expr:
    """A long algebraic constant as the rational or square root that it is proved to be."""
    if size(expr) < _SHORT or symbols_of(expr) or not is_algebraic(expr):
        return expr
    with ctx.workprec(_RECOGNISING_BITS):
        simple = [guess for guess in guesses(enclose(expr)) if is_algebraic(guess)]
    return next((guess for guess in simple if is_algebraic_zero(Add(expr, -guess, evaluate=False))), expr)


def _as_one_angle(expr: Expr) -> Expr:
    """A constant sum of arcs, as the one arctangent of a rational and the multiple of pi that it is proved to be."""
    terms = [] if symbols_of(expr) else [term.as_coeff_Mul(rational=True)[1] for term in Add.make_args(expr)]
    arcs = sum(isinstance(term, ARCS) for term in terms)
    if arcs < 2 or arcs + (pi in terms) < len(terms):
        return expr
    with ctx.workprec(_RECOGNISING_BITS):
        ball = enclose(expr)
        slope = rational_in(ball.tan())
        arc = S.Zero if slope is None else sp.atan(slope)
        turn = rational_in((ball - enclose(arc)) / enclose(pi))
    return arc + turn * pi if turn is not None and vanishes(expr - arc - turn * pi) else expr


@lru_cache(CACHE_SIZE)
def shortest(expr: Expr) -> Expr:
    """Multiplied out, as it is, or factored."""
    terms = Add.make_args(expr)
    if len(terms) < 3 and not any(node.is_Add for term in terms for node in _outer_nodes(term)):
        return Add(*map(_with_exponentials_joined, terms))
    apart = Add(*map(shortest, terms)) if len(terms) > 1 and any(map(_has_a_denominator, terms)) else expr
    if len(terms) > 1 and has_many_denominators(apart):
        return apart
    try:
        whole = _with_rational_denominator(expand(expr))
        if size(whole) > _LARGEST:
            return expr
        product = factored(whole)
    except Unsupported:  # too large to multiply out
        return expr
    best = min(whole, apart, expr, key=size)
    # A plain sum reads more easily than a product that is only a little shorter.
    return _with_signs_turned(
        product if size(product) <= size(best) * (_WORTH_FACTORING if best.is_Add else 1) else best
    )


def _has_a_denominator(term: Expr) -> bool:
    return any(factor.is_Pow and factor.base.is_Add and factor.exp.is_negative for factor in Mul.make_args(term))


def _has_a_fraction(expr: Expr) -> bool:
    return expr.is_Add and bool(symbols_of(expr)) and sum(map(_has_a_denominator, expr.args)) == 1


def _outer_nodes(expr: Expr) -> Iterator[Expr]:
    yield expr
    for part in expr.args if expr.is_Mul else (expr.base,) if expr.is_Pow and expr.exp.is_Integer else ():
        yield from _outer_nodes(part)


def _exponentials(product: Expr) -> list[Expr]:
    return [factor for factor in Mul.make_args(product) if isinstance(factor, exp) or factor is S.Exp1]


def _with_exponentials_joined(expr: Expr) -> Expr:
    powers = _exponentials(expr)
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
    """1/(1 + sqrt(2)) as sqrt(2) - 1."""
    for factor in Mul.make_args(expr):
        if factor.is_Pow and factor.exp is S.NegativeOne and factor.base.is_Add and len(factor.base.args) == 2:
            first, second = factor.base.args
            norm = None if symbols_of(factor) else first**2 - second**2
            if norm is not None and norm.is_Rational and norm:
                return expand(expr / factor * (first - second) / norm)
    return expr


def _with_tidy_arguments(node: Expr) -> Expr:
    if is_radical(node):
        return _radical(shortest(node.base), shortest(node.exp))
    if not (node.is_Function and is_open(node)):
        return node
    arguments = tuple(map(shortest, node.args))
    if isinstance(node, log):
        # The logarithm of a product shows its factors.
        return _logarithm(_with_signs_turned(factored(arguments[0])) if _has_a_fraction(arguments[0]) else arguments[0])
    if isinstance(node, (sp.floor, sp.ceiling)):
        return node.func(in_logarithms(arguments[0]))
    if isinstance(node, sp.erfinv) and arguments[0].could_extract_minus_sign():
        return -sp.erfinv(-arguments[0])
    if isinstance(node, (sp.sin, sp.cos)) and node.has(pi) and symbols_of(node):
        # Multiplied out, an angle may shed a multiple of pi/2.
        return node.func(expand(arguments[0]))
    return node if arguments == node.args else rebuilt(node, arguments)


def in_logarithms(expr: Expr) -> Expr:
    """Without artanh, in which SymPy cannot see that the argument of a floor is an integer at a breakpoint."""
    return transformed(expr, lambda n: log((1 + n.args[0]) / (1 - n.args[0])) / 2 if isinstance(n, sp.atanh) else n)


def _radical(base: Expr, power: Expr) -> Expr:
    """sqrt(16t + 4) as 2 sqrt(4t + 1), and the root of an exponential as an exponential."""
    if isinstance(base, exp):
        return exp(base.args[0] * power)
    if base.is_Mul and symbols_of(power) and sp.fraction(base)[0] is S.One:
        return Pow(1 / base, -power)
    if base.is_Pow and symbols_of(base.exp) and _has_a_positive_base(base):
        return Pow(base.base, shortest(base.exp * power))
    if base.is_Pow and base.exp is S.NegativeOne:
        return _radical(base.base, -power)
    for factor in base.args if base.is_Mul and symbols_of(power) else ():
        if factor.is_Pow and _has_a_positive_base(factor) and (factor.exp * power).is_Rational:
            return factor.base ** (factor.exp * power) * _radical(base / factor, power)
    if base.is_Add and power.is_Rational:
        outside = Mul(*(prime ** int(count / power.q) for prime, count in prime_powers(content(base))))
        if outside is not S.One:
            return outside**power.p * (base / outside**power.q) ** power
    return Pow(base, power)


def _has_a_positive_base(power: Pow) -> bool:
    """A power is real only for such a base, unless its exponent is an integer or a fraction."""
    return bool(power.base.is_positive or (symbols_of(power.exp) and not power.exp.is_integer))


def _logarithm(argument: Expr) -> Expr:
    """log((1 + u)/(1 - u)) as 2 artanh(u), and the logarithm of an exponential as its exponent."""
    powers = _exponentials(argument)
    if powers and (len(powers) == 1 or not symbols_of(argument)):
        return powers[0].as_base_exp()[1] + _logarithm(without(argument, powers[0]))
    if argument.is_Pow and argument.base.is_Atom and argument.base.is_positive:
        return argument.exp * log(argument.base)
    if argument.is_Rational and argument.p > 0 and (counts := [count for _, count in prime_powers(argument)]):
        power = math.gcd(*counts)
        return power * log(Mul(*(prime ** (count // power) for prime, count in prime_powers(argument))))
    if argument.is_Add and (area := _as_an_area(argument)) is not None:
        return area
    if (parts := lambert_multiple(argument)) is not None:
        constant, w, count = parts
        if constant.is_Rational:
            return _logarithm(constant * w.args[0] ** count) - count * w
        apart = split_products(log(constant * w.args[0] ** count), evident_sign)
        if not any(isinstance(node, log) and symbols_of(node) for node in nodes(apart)):
            return apart - count * w
    if argument.is_Pow and argument.exp is S.NegativeOne and argument.base.is_Add:
        return -_logarithm(argument.base)
    if symbols_of(argument) and sorted(power for _, power in factors(argument)[1]) == [-1, 1]:
        half = factored((argument - 1) / (argument + 1))
        if not half.is_Add and size(half) + 2 < size(argument):
            return 2 * sp.atanh(half)
    return log(argument)


def _as_an_area(total: Expr) -> Expr | None:
    """log(u + sqrt(u**2 - 1)) as arcosh(u), and its like."""
    roots = [
        term for term in total.args if any(f.is_Pow and f.base.is_Add and f.exp is S.Half for f in Mul.make_args(term))
    ]
    if len(roots) != 1:
        return None
    constant, rest = roots[0].as_coeff_Mul(rational=True)
    u = total - roots[0]
    gap = expand(u**2 - roots[0] ** 2) if rest.is_Pow else None
    if gap is S.One:
        return sp.acosh(u) if constant > 0 else -sp.acosh(u)
    return sp.asinh(u) if gap is S.NegativeOne else None


def _with_logarithms_joined(expr: Expr) -> Expr:
    """2 log(5) - 4 log(2) as 2 log(5/4), and -log(3/5) as log(5/3)."""
    if not any(isinstance(node, log) and node.args[0].is_Rational for node in nodes(expr)):
        return expr
    return transformed(expr, lambda node: _joined(node) if node.is_Add or node is expr else node)


def _joined(total: Expr) -> Expr:
    """The logarithms of rationals in a sum as one, unless that would need a large power."""
    pairs = [term.as_coeff_Mul(rational=True) for term in Add.make_args(total)]
    logs = [(c, term.args[0]) for c, term in pairs if isinstance(term, log) and term.args[0].is_Rational]
    if not logs:
        return total
    others = [c * term for c, term in pairs if not (isinstance(term, log) and term.args[0].is_Rational)]
    primes = linear_terms(Add(*(c * count * log(prime) for c, value in logs for prime, count in prime_powers(value))))
    if not primes:
        return Add(*others)
    unit = common_measure([c for c, _ in primes])
    if max(abs(c) for c, _ in primes) > 6 * unit:
        return min(total, Add(*others, *(c * term for c, term in primes)), key=size)
    number = Mul(*(term.args[0] ** (c / unit) for c, term in primes))
    return Add(*others, unit * log(number) if number > 1 else -unit * log(1 / number))
