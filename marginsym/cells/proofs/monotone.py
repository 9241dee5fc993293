"""The sign of a sum as that of a simpler expression, found by undoing a monotone function on both sides."""

from __future__ import annotations

import math

from sympy import Add, Dummy, Expr, LambertW, Mul, S, Symbol, acos, asin, atanh, cos, exp, log, sin

from marginsym.cells.functions import MONOTONE, Invertible
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.ranges import ValueRange
from marginsym.cells.signs import (
    NONPOSITIVE,
    NONZERO,
    ZERO,
    PossibleSigns,
    SignVaries,
    only,
    plus,
)
from marginsym.exact.algebra.factoring import factored, linear
from marginsym.exact.algebra.rewrite import Orientation, by_definitions, nodes, split_products, transformed
from marginsym.exact.algebra.ring import expand, prime_powers
from marginsym.exact.calculus import depends, separate, size, symbols_of, without
from marginsym.exact.functions import ARCS, INVERSE_HYPERBOLIC

# Both sides are raised to at most this power, since a sum grows fast when it is multiplied out.
_MAX_POWER = 12
# One of up to this size, such as log(a + 1), hides nothing.
_SHORT_LOGARITHM = 6
_W = Dummy("w")
_INVERSES = (log, *ARCS, *INVERSE_HYPERBOLIC)


def by_inverse_function(region: ParameterSet, expr: Expr) -> PossibleSigns | None:
    """The signs of a sum, by inverting a root, a power, a logarithm or another monotone function in it.

    For an increasing f, f(u) - v has the sign of u less the inverse at v. None if no function can be inverted. It
    raises `SignVaries` if a sign that it needs on the way varies.
    """
    if (plain := _with_short_logarithms(region, expr)) != expr:
        return region.find(plain)
    if (found := _without_radical(region, expr)) is not None:
        return found
    # A bound on one symbol is as simple as a condition gets. It is undone only to meet the facts in their own terms.
    about_waves = expr.has(asin, acos) and any(fact.has(sin, cos) for fact in region.facts)
    if not about_waves and any(linear(expr, x) for x in symbols_of(expr)):
        return _among_logarithms(region, expr)
    found = _of_two_terms(region, *expr.args) if len(expr.args) == 2 else None
    for x in region.in_order(symbols_of(expr)):
        found = found or _by_isolating(region, expr, x)
    return found or _without_lambert(region, expr)


def split_logarithms(region: ParameterSet, expr: Expr) -> Expr:
    """With logarithms taken factor by factor, so that those of p/(1 - p) and of 1/p - 1 are related."""

    def rule(node: Expr) -> Expr:
        return split_products(node, region.box.orientation) if isinstance(node, log) else node

    return transformed(by_definitions(expr, {atanh}), rule)


def _with_short_logarithms(region: ParameterSet, expr: Expr) -> Expr:
    """A function put into its own inverse leaves such disguises as atanh((exp(a) - 1)/(exp(a) + 1)) for a/2."""
    shorter = {}
    for node in nodes(expr):
        if isinstance(node, (log, atanh)) and size(node) > _SHORT_LOGARITHM:
            plain = split_logarithms(region, node)
            if size(plain) < size(node) and _count_logarithms(plain) <= 1:
                shorter[node] = plain
    return expr.xreplace(shorter)


def _count_logarithms(expr: Expr) -> int:
    return sum(isinstance(node, log) and bool(symbols_of(node)) for node in nodes(expr))


def _among_logarithms(region: ParameterSet, expr: Expr) -> PossibleSigns | None:
    """What follows from the region's facts about powers, once logarithms are taken of them and of `expr`."""
    related = any(fact.has(log) for fact in region.logarithmic.facts)
    form = in_logarithms(region, expr) if related else None
    if form is None and (region.logarithmic is region or not expr.has(log)):
        return None
    return PossibleSigns(region.logarithmic.signs(expr if form is None else form))


def _without_radical(region: ParameterSet, expr: Expr) -> PossibleSigns | None:
    """With the terms that hold one radical on the left and the rest on the right, raise both sides to its degree."""
    terms = Add.make_args(expand(expr))
    powers = [dict(factor.as_base_exp() for factor in Mul.make_args(term)) for term in terms]
    for base in dict.fromkeys(b for term in powers for b, e in term.items() if e.is_Rational and e.q > 1):
        exponents = [term.get(base, S.Zero) for term in powers]
        if not symbols_of(base) or not all(e.is_Rational for e in exponents):
            continue
        # The zeros of a function of one symbol are easier to find before a logarithm or an angle in it is squared.
        beside = (factor for term in powers for factor in term if factor != base and symbols_of(factor))
        if len(symbols_of(expr)) == 1 and any(isinstance(factor, _INVERSES) for factor in beside):
            continue
        fractions = {e % 1 for e in exponents} - {S.Zero}
        if len(fractions) > 1 or (degree := min(fractions).q) > _MAX_POWER:
            continue
        left = Add(*(term for term, e in zip(terms, exponents, strict=True) if e.q > 1))
        right = -Add(*(term for term, e in zip(terms, exponents, strict=True) if e.q == 1))
        both = region.signs(left) | region.signs(right)
        if degree % 2 or not both >= NONZERO:
            direction = -1 if degree % 2 == 0 and both <= NONPOSITIVE else 1
            return region.find(expand(left**degree - right**degree)).scaled(direction)
        if not any(linear(expr, x) for x in symbols_of(expr)):
            return PossibleSigns(plus(only(region.sole_sign(left)), only(-region.sole_sign(right))))
    return None


def _of_two_terms(region: ParameterSet, first: Expr, second: Expr) -> PossibleSigns | None:
    """For two products with symbolic powers, or for f(u) - f(v)."""
    if any(map(_is_exponential, (*Mul.make_args(first), *Mul.make_args(second)))):
        return _by_logarithms(region, first, second)
    (scale, left), (other, right) = first.as_coeff_Mul(), second.as_coeff_Mul()
    if scale == -other and type(left) is type(right) and type(left) in MONOTONE:
        return region.find(scale * (left.args[0] - right.args[0])).scaled(MONOTONE[type(left)].direction)
    return None


def _is_exponential(factor: Expr) -> bool:
    """Whether the factor is a power with symbols whose exponent is not rational."""
    exponent = factor.as_base_exp()[1]
    return bool(symbols_of(factor)) and not exponent.is_Rational


def _by_logarithms(region: ParameterSet, first: Expr, second: Expr) -> PossibleSigns:
    """The signs of the sum of two products. If they have opposite signs, their logarithms are compared."""
    left, right = region.sole_sign(first), region.sole_sign(second)
    if left * right >= 0:
        return PossibleSigns(only(left or right))
    form = left * (_log_abs(region, first) - _log_abs(region, second))
    signs, pivot = region.find(form)
    if len(signs) > 1:
        signs &= region.logarithmic.signs(form)
    # Logarithms that do not go away read worse than the powers did, and SymPy cannot tell when their sum is 0.
    stuck = pivot is not None and _count_logarithms(pivot) > 1
    return PossibleSigns(signs, None if stuck else pivot)


def in_logarithms(region: ParameterSet, expr: Expr) -> Expr | None:
    """For a difference of two products with symbolic powers, that of their logarithms, which has the same sign."""
    scales: dict[Expr, Expr] = {}
    for term in Add.make_args(expr):
        power = Mul(*filter(_is_exponential, Mul.make_args(term)))
        scales[power] = scales.get(power, S.Zero) + term / power
    if len(scales) != 2:
        return None
    terms = [scale * power for power, scale in scales.items()]
    try:
        left, right = (region.sole_sign(term) for term in terms)
        first, second = (_log_abs(region, term) for term in terms)
    except SignVaries:
        return None
    return left * (first - second) if left * right < 0 else None


def _log_abs(region: ParameterSet, expr: Expr) -> Expr:
    """The logarithm of the absolute value, factor by factor."""
    terms = []
    for factor in Mul.make_args(expr):
        if factor.is_Rational:
            terms += [count * log(prime) for prime, count in prime_powers(abs(factor))]
        elif factor.is_Pow or isinstance(factor, exp):
            base, exponent = factor.as_base_exp()
            terms.append(exponent * _log_abs(region, base))
        elif direction := region.sole_sign(factor):
            terms.append(log(direction * factor))
        else:
            raise SignVaries(None)
    return Add(*terms)


def _by_isolating(region: ParameterSet, expr: Expr, x: Symbol) -> PossibleSigns | None:
    """The signs of scale * f(x) + rest, for an f that can be inverted. None if `expr` has no such form."""
    rest, moving = separate(expr, x, Add)
    scale, inner = separate(factored(moving), x, Mul)
    parts = Mul.make_args(inner)
    if any(map(_is_exponential, parts)) and (len(parts) == 1 or all(map(_is_exponential, parts))):
        return _by_logarithms(region, scale * inner, rest)
    known = _lambert(inner) if isinstance(inner, LambertW) else MONOTONE.get(type(inner))
    product = _log_argument(inner)
    if known is None and product is None:
        return None
    if not (direction := region.sole_sign(scale)):
        return region.find(rest)
    level = expand(-rest / scale)
    if product is not None:
        return region.find(product[0] - exp(product[1] * level)).scaled(direction)
    assert known is not None
    return _against_level(region, inner, known, level).scaled(direction)


def _without_lambert(region: ParameterSet, expr: Expr) -> PossibleSigns | None:
    """For `expr` = scale * W(u) + rest, in which all three may hold the same symbols."""
    found = [node for node in set(nodes(expr)) if isinstance(node, LambertW) and symbols_of(node)]
    if len(found) != 1 or (line := linear(expr.xreplace({found[0]: _W}), _W)) is None:
        return None
    if not (direction := region.sole_sign(line[1])):
        return region.find(line[0])
    return _against_level(region, found[0], _lambert(found[0]), expand(-line[0] / line[1])).scaled(direction)


def _against_level(region: ParameterSet, node: Expr, known: Invertible, level: Expr) -> PossibleSigns:
    """The sign of f(u) - level, as that of u less the inverse at the level."""
    for gap, signs in known.values.facts(level):
        if region.sole_sign(gap) not in signs:
            return PossibleSigns(signs - ZERO)
    return region.find(node.args[0] - known.inverse(level)).scaled(known.direction)


def _log_argument(total: Expr) -> tuple[Expr, int] | None:
    """The u and the positive n for which a sum of rational multiples of logarithms is log(u)/n."""
    terms = [term.as_coeff_Mul() for term in Add.make_args(total)]
    if not all(isinstance(term, log) and abs(c) <= _MAX_POWER for c, term in terms):
        return None
    common = math.lcm(*(c.q for c, _ in terms))
    return Mul(*(term.args[0] ** (c * common) for c, term in terms)), common


def exponentiated(expr: Expr, x: Symbol, orientation: Orientation) -> Expr | None:
    """An expression with the sign of the sum `expr`, without its terms that have a logarithm in `x` as a factor."""

    def is_logarithmic(term: Expr) -> bool:
        return any(isinstance(factor, log) and depends(factor, x) for factor in Mul.make_args(term))

    logarithms = Add(*filter(is_logarithmic, Add.make_args(expr)))
    scale, inner = separate(factored(logarithms), x, Mul)
    if (product := _log_argument(inner)) is None or (direction := orientation(scale)) is None:
        return None
    return direction * (product[0] - _exponential(expand(product[1] * (logarithms - expr) / scale)))


def _exponential(total: Expr) -> Expr:
    """exp(total), in which exp(c log(u)) is u**c."""
    powers = []
    for term in Add.make_args(total):
        logarithm = next((factor for factor in Mul.make_args(term) if isinstance(factor, log)), None)
        powers.append(exp(term) if logarithm is None else logarithm.args[0] ** without(term, logarithm))
    return Mul(*powers)


def _lambert(node: LambertW) -> Invertible:
    """The direction, the inverse and the values of the node's branch of W."""
    if len(node.args) == 1:
        return Invertible(1, lambda v: v * exp(v), ValueRange(S.NegativeOne, S.Infinity, True))
    return Invertible(-1, lambda v: v * exp(v), ValueRange(S.NegativeInfinity, S.NegativeOne, False, True))
