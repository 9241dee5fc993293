"""The sign of a sum as that of a simpler expression, found by undoing a monotone function on both sides."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sympy import Add, Expr, LambertW, Mul, Pow, S, Symbol, exp, log

from marginsym.cells.functions import MONOTONE, Monotone, smoothness
from marginsym.cells.ranges import Range
from marginsym.cells.signs import ANY, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Finding, only, plus, times
from marginsym.cells.variation import sign_pattern
from marginsym.exact.algebra.factoring import coefficients, factored
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand, prime_powers
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import depends, separate, substitute, symbols_of
from marginsym.exact.signs.sign import is_infinite

if TYPE_CHECKING:
    from marginsym.cells.region import Region

_LARGEST_POWER = 12


class Undecided(Exception):
    """A step needs a sign that varies."""

    def __init__(self, pivot: Expr | None) -> None:
        self.pivot = pivot


def stripped(region: Region, expr: Expr) -> Finding | None:
    """What one step finds of the sum `expr`, or None if there is no step to take."""
    try:
        found = _without_solution(region, expr) or _without_radical(region, expr)
        if found is not None:
            return found
        # A bound on one symbol is as simple as a condition gets.
        if any(linear(expr, x) for x in symbols_of(expr)):
            related = any(fact.has(log) for fact in region.logarithmic.facts)
            form = in_logarithms(region, expr) if related else None
            if form is None and (region.logarithmic is region or not expr.has(log)):
                return None
            return Finding(region.logarithmic.signs(expr if form is None else form))
        found = _of_two_terms(region, *expr.args) if len(expr.args) == 2 else None
        for x in region.in_order(symbols_of(expr)):
            found = found or _isolated(region, expr, x)
    except Undecided as needed:
        return Finding(ANY, needed.pivot)
    return found


def linear(expr: Expr, x: Symbol) -> list[Expr] | None:
    """The constant term and the slope."""
    found = coefficients(expr, x)
    return found if found is not None and len(found) == 2 else None


def solutions(region: Region, expr: Expr, x: Symbol) -> Iterator[Expr]:
    """The value of `x`, if only one can make `expr` vanish and it is plain to see."""
    found = coefficients(expr, x) or []
    if len(found) < 2 or any(c is not S.Zero for c in found[1:-1]) or 0 in region.signs(found[-1]):
        return
    value, degree = factored(-found[0] / found[-1]), len(found) - 1
    if degree == 1:
        yield value
    elif region.signs(x) <= NONNEGATIVE and region.without(x).signs(value) <= NONNEGATIVE:
        yield Pow(value, S.One / degree)


def _sign(region: Region, expr: Expr) -> int:
    signs, pivot = region.find(expr)
    if len(signs) != 1:
        raise Undecided(pivot)
    return min(signs)


def _without_radical(region: Region, expr: Expr) -> Finding | None:
    terms = Add.make_args(expand(expr))
    powers = [dict(factor.as_base_exp() for factor in Mul.make_args(term)) for term in terms]
    for base in dict.fromkeys(b for term in powers for b, e in term.items() if e.is_Rational and e.q > 1):
        exponents = [term.get(base, S.Zero) for term in powers]
        if not symbols_of(base) or not all(e.is_Rational for e in exponents):
            continue
        fractions = {e % 1 for e in exponents} - {S.Zero}
        if len(fractions) > 1 or (degree := min(fractions).q) > _LARGEST_POWER:
            continue
        left = Add(*(term for term, e in zip(terms, exponents, strict=True) if e.q > 1))
        right = -Add(*(term for term, e in zip(terms, exponents, strict=True) if e.q == 1))
        both = region.signs(left) | region.signs(right)
        if degree % 2 or not both >= NONZERO:
            direction = -1 if degree % 2 == 0 and both <= NONPOSITIVE else 1
            return region.find(expand(left**degree - right**degree)).scaled(direction)
        if not any(linear(expr, x) for x in symbols_of(expr)):
            return Finding(plus(only(_sign(region, left)), only(-_sign(region, right))))
    return None


def _of_two_terms(region: Region, first: Expr, second: Expr) -> Finding | None:
    if _has_exponential(first, second):
        return _by_logarithms(region, first, second)
    (scale, left), (other, right) = first.as_coeff_Mul(), second.as_coeff_Mul()
    if scale == -other and type(left) is type(right) and type(left) in MONOTONE:
        return region.find(scale * (left.args[0] - right.args[0])).scaled(MONOTONE[type(left)].direction)
    return None


def _is_exponential(factor: Expr) -> bool:
    exponent = factor.as_base_exp()[1]
    return bool(symbols_of(factor)) and not exponent.is_Rational


def _by_logarithms(region: Region, first: Expr, second: Expr) -> Finding:
    left, right = _sign(region, first), _sign(region, second)
    if left * right >= 0:
        return Finding(only(left or right))
    form = left * (_log_size(region, first) - _log_size(region, second))
    signs, pivot = region.find(form)
    if len(signs) > 1:
        signs &= region.logarithmic.signs(form)
    # Logarithms that do not go away read worse than the powers did, and SymPy cannot tell when their sum is 0.
    stuck = pivot is not None and sum(isinstance(node, log) and bool(symbols_of(node)) for node in nodes(pivot)) > 1
    return Finding(signs, None if stuck else pivot)


def in_logarithms(region: Region, expr: Expr) -> Expr | None:
    """For a difference of two products with symbolic powers, that of their logarithms, which has the same sign."""
    scales: dict[Expr, Expr] = {}
    for term in Add.make_args(expr):
        power = Mul(*filter(_is_exponential, Mul.make_args(term)))
        scales[power] = scales.get(power, S.Zero) + term / power
    if len(scales) != 2:
        return None
    terms = [scale * power for power, scale in scales.items()]
    try:
        left, right = (_sign(region, term) for term in terms)
        first, second = (_log_size(region, term) for term in terms)
    except Undecided:
        return None
    return left * (first - second) if left * right < 0 else None


def _has_exponential(*terms: Expr) -> bool:
    return any(_is_exponential(factor) for term in terms for factor in Mul.make_args(term))


def _log_size(region: Region, expr: Expr) -> Expr:
    """The logarithm of the absolute value, factor by factor."""
    terms = []
    for factor in Mul.make_args(expr):
        if factor.is_Rational:
            terms += [count * log(prime) for prime, count in prime_powers(abs(factor))]
        elif factor.is_Pow or isinstance(factor, exp):
            base, exponent = factor.as_base_exp()
            terms.append(exponent * _log_size(region, base))
        elif direction := _sign(region, factor):
            terms.append(log(direction * factor))
        else:
            raise Undecided(None)
    return Add(*terms)


def _isolated(region: Region, expr: Expr, x: Symbol) -> Finding | None:
    """For `expr` = scale * f(x) + rest."""
    rest, moving = separate(expr, x, Add)
    scale, inner = separate(factored(moving), x, Mul)
    parts = Mul.make_args(inner)
    if any(map(_is_exponential, parts)) and (len(parts) == 1 or all(map(_is_exponential, parts))):
        return _by_logarithms(region, scale * inner, rest)
    logarithms = [term.as_coeff_Mul() for term in Add.make_args(inner)]
    of_logarithms = all(isinstance(term, log) and abs(c) <= _LARGEST_POWER for c, term in logarithms)
    known = _monotone(inner)
    if known is None and not of_logarithms:
        return None
    if not (direction := _sign(region, scale)):
        return region.find(rest)
    level = expand(-rest / scale)
    if known is None or of_logarithms:
        common = math.lcm(*(c.q for c, _ in logarithms))
        product = Mul(*(term.args[0] ** (c * common) for c, term in logarithms))
        return region.find(product - exp(common * level)).scaled(direction)
    for gap, signs in known.values.facts(level):
        if _sign(region, gap) not in signs:
            return Finding(times(signs - ZERO, only(direction)))
    return region.find(inner.args[0] - known.inverse(level)).scaled(direction * known.direction)


def _monotone(node: Expr) -> Monotone | None:
    if not isinstance(node, LambertW):
        return MONOTONE.get(type(node))
    if len(node.args) == 1:
        return Monotone(1, lambda v: v * exp(v), Range(S.NegativeOne, S.Infinity, True))
    return Monotone(-1, lambda v: v * exp(v), Range(S.NegativeInfinity, S.NegativeOne, False, True))


def _without_solution(region: Region, expr: Expr) -> Finding | None:
    for node in dict.fromkeys(node for node in nodes(expr) if isinstance(node, (Root, Inverse)) and symbols_of(node)):
        found = coefficients(expr.xreplace({node: node.variable}), node.variable) or []
        if len(found) == 2 and not depends(found[0] + found[1], node.variable):
            direction = _sign(region, found[1])
            return against(region, node, -found[0] / found[1]).scaled(direction) if direction else None
        if (steady := _along(region, expr.xreplace({node: node.variable}), node)) is not None:
            return steady
    return None


def _along(region: Region, function: Expr, node: Root | Inverse) -> Finding | None:
    """The sign of a function at the node, if it has no parameters and no zero in the node's whole interval."""
    x, ends = node.variable, (node.low, node.high)
    if symbols_of(function) != {x} or any(map(symbols_of, ends)) or smoothness(function) != []:
        return None
    pattern = sign_pattern(function, x, *ends)
    if pattern is None or pattern[0]:
        return None
    places = [against(region, node, end) for end in ends if not is_infinite(end)]
    touching = next((place for place in places if 0 in place.signs), None)
    return Finding(only(pattern[1][0])) if touching is None else Finding(only(pattern[1][0]) | ZERO, touching.pivot)


def against(region: Region, node: Root | Inverse, value: Expr) -> Finding:
    """The sign of `node - value`, read from the function that defines the node."""
    for end, side in ((node.low, 1), (node.high, -1)):
        place = 1 if is_infinite(end) else side * _sign(region, value - end)
        if place > 0:
            continue
        limit = None if isinstance(node, Root) else node.start if side > 0 else node.stop
        if place < 0 or limit is None or is_infinite(limit):
            return Finding(only(side))
        # A level beyond the limit gives the end itself.
        signs, pivot = region.find(node.level - limit).scaled(side * _direction(region, node))
        return Finding(frozenset(side * max(s, 0) for s in signs), pivot)
    return region.find(node.residual(value)).scaled(-_direction(region, node))


def _direction(region: Region, node: Root | Inverse) -> int:
    if isinstance(node, Inverse):
        first, last = node.start, node.stop
        change = last if is_infinite(last) else -first if is_infinite(first) else last - first
    elif is_infinite(node.low) and is_infinite(node.high):
        raise Undecided(None)
    else:
        end, side = (node.low, -1) if is_infinite(node.high) else (node.high, 1)
        change = side * substitute(node.function, node.variable, end)
    signs, pivot = region.defined(change)
    if len(signs - ZERO) != 1:
        raise Undecided(pivot)
    return 1 if signs - ZERO == POSITIVE else -1
