"""Rules for logarithms. Each gives an equal form, wherever the expression is real."""

from __future__ import annotations

import math

import sympy as sp
from sympy import Add, Expr, Integer, Mul, S, log

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.rewrite import (
    nodes,
    split_products,
    transformed,
)
from marginsym.exact.algebra.ring import (
    common_measure,
    expand,
    linear_terms,
    prime_powers,
)
from marginsym.exact.arithmetic import multiplied, raised
from marginsym.exact.calculus import applied, size, symbols_of, without
from marginsym.exact.forms.shortest import exponential_factors, has_a_denominator, with_minus_sign_absorbed
from marginsym.exact.signs.identity import evident_sign, lambert_multiple

# Logarithms of rationals are joined up to this power of a prime. Past it, the one number would be long.
_MAX_JOINED_POWER = 6


def tidy_logarithm(argument: Expr) -> Expr:
    """The logarithm of an argument that is in its shortest form."""
    is_one_fraction = argument.is_Add and symbols_of(argument) and sum(map(has_a_denominator, argument.args)) == 1
    # The logarithm of a product shows its factors.
    return _logarithm(with_minus_sign_absorbed(factored(argument)) if is_one_fraction else argument)


def _logarithm(argument: Expr) -> Expr:
    """By the first rule that applies."""
    for rule in _RULES:
        if (found := rule(argument)) is not None:
            return found
    return log(argument)


def _of_an_exponential(argument: Expr) -> Expr | None:
    """log(c exp(u)) as u + log(c)."""
    powers = exponential_factors(argument)
    if not powers or (len(powers) > 1 and symbols_of(argument)):
        return None
    return powers[0].as_base_exp()[1] + _logarithm(without(argument, powers[0]))


def _of_a_power(argument: Expr) -> Expr | None:
    """log(a**u) as u log(a), for a positive number or symbol a."""
    is_plain = argument.is_Pow and argument.base.is_Atom and argument.base.is_positive
    return argument.exp * log(argument.base) if is_plain else None


def _of_a_perfect_power(argument: Expr) -> Expr | None:
    """log(4/9) as 2 log(2/3)."""
    primes = prime_powers(argument) if argument.is_Rational and argument.p > 0 else []
    if not primes:
        return None
    power = math.gcd(*(count for _, count in primes))
    root = multiplied(*(raised(prime, Integer(count // power)) for prime, count in primes))
    return multiplied(Integer(power), applied(log, root))


def _as_arcosh_or_arsinh(argument: Expr) -> Expr | None:
    """log(u + sqrt(u**2 - 1)) as arcosh(u), and log(u + sqrt(u**2 + 1)) as arsinh(u)."""
    roots = [
        term
        for term in Add.make_args(argument)
        if any(f.is_Pow and f.base.is_Add and f.exp is S.Half for f in Mul.make_args(term))
    ]
    if not argument.is_Add or len(roots) != 1:
        return None
    constant, rest = roots[0].as_coeff_Mul(rational=True)
    u = argument - roots[0]
    gap = expand(u**2 - roots[0] ** 2) if rest.is_Pow else None
    if gap is S.One:
        return sp.acosh(u) if constant > 0 else -sp.acosh(u)
    return sp.asinh(u) if gap is S.NegativeOne else None


def _of_lambert(argument: Expr) -> Expr | None:
    """log(c W(z)**n) as log(c z**n) - n W(z), if that leaves no new logarithm of a symbol."""
    parts = lambert_multiple(argument)
    if parts is None:
        return None
    constant, w, count = parts
    if constant.is_Rational:
        return _logarithm(constant * w.args[0] ** count) - count * w
    apart = split_products(log(constant * w.args[0] ** count), evident_sign)
    return None if any(isinstance(node, log) and symbols_of(node) for node in nodes(apart)) else apart - count * w


def _of_a_reciprocal(argument: Expr) -> Expr | None:
    """log(1/(1 + u)) as -log(1 + u)."""
    is_reciprocal = argument.is_Pow and argument.exp is S.NegativeOne and argument.base.is_Add
    return -_logarithm(argument.base) if is_reciprocal else None


def _as_artanh(argument: Expr) -> Expr | None:
    """log((1 + u)/(1 - u)) as 2 artanh(u), if that is clearly shorter."""
    if not symbols_of(argument) or sorted(power for _, power in factors(argument)[1]) != [-1, 1]:
        return None
    half = factored((argument - 1) / (argument + 1))
    return 2 * sp.atanh(half) if not half.is_Add and size(half) + 2 < size(argument) else None


_RULES = (
    _of_an_exponential,
    _of_a_power,
    _of_a_perfect_power,
    _as_arcosh_or_arsinh,
    _of_lambert,
    _of_a_reciprocal,
    _as_artanh,
)


def in_logarithms(expr: Expr) -> Expr:
    """Without artanh, in which SymPy cannot see that the argument of a floor is an integer at a breakpoint."""
    return transformed(expr, lambda n: log((1 + n.args[0]) / (1 - n.args[0])) / 2 if isinstance(n, sp.atanh) else n)


def constant_artanh_as_logarithm(expr: Expr) -> Expr:
    """artanh(1/3) as log(2)/2."""
    found = {node: node.args[0] for node in nodes(expr) if isinstance(node, sp.atanh) and not symbols_of(node)}
    return expr.xreplace({node: log(factored((1 + u) / (1 - u))) / 2 for node, u in found.items()})


def split_logarithm(node: Expr) -> Expr:
    """log(a b) as log(a) + log(b), for the factors whose sign is evident."""
    return split_products(node, evident_sign) if isinstance(node, log) else node


def with_the_exponential_outside(node: Expr) -> Expr:
    """log(1 + exp(2)) as 2 + log(1 + exp(-2)), so that the two may cancel."""
    terms = node.args[0].args if isinstance(node, log) and node.args[0].is_Add else ()
    rising = [term for term in terms if term.as_base_exp()[0] is S.Exp1 and term.as_base_exp()[1].is_positive]
    return rising[0].as_base_exp()[1] + log(Add(*(term / rising[0] for term in terms))) if rising else node


def paired_logarithms(total: Expr) -> Expr:
    """c log(a) - c log(b) as c log(a/b)."""
    if not total.is_Add:
        return total
    others: list[Expr] = []
    arguments: dict[Expr, Expr] = {}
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


def with_logarithms_joined(expr: Expr) -> Expr:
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
    by_prime = (c * count * applied(log, prime) for c, value in logs for prime, count in prime_powers(value))
    primes = linear_terms(Add(*by_prime))
    if not primes:
        return Add(*others)
    unit = common_measure([c for c, _ in primes])
    if max(abs(c) for c, _ in primes) > _MAX_JOINED_POWER * unit:
        return min(total, Add(*others, *(c * term for c, term in primes)), key=size)
    number = Mul(*(term.args[0] ** (c / unit) for c, term in primes))
    return Add(*others, unit * applied(log, number) if number > 1 else -unit * applied(log, 1 / number))
