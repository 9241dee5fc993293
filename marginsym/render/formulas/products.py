"""A product as a lecturer groups it: which factors go below the line or under one root, and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from math import gcd, lcm
from typing import TypeAlias

from sympy import (
    Abs,
    Add,
    Expr,
    Function,
    Integer,
    Integral,
    Mul,
    Piecewise,
    Rational,
    S,
    Sum,
    binomial,
    denom,
    exp,
    fraction,
    integer_nthroot,
    log,
    multiplicity,
)

from marginsym.exact.calculus import size
from marginsym.render.formulas.ordering import (
    as_power,
    is_negated,
    is_variable,
    looks_negative,
    ordered_terms,
    sort_key,
)

_MAX_ROOT, _MAX_RADICAND = 24, 999
# In operations. A constant such as e² stands with the coefficients, and a longer one after the variables.
_SHORT_EXPONENTIAL = 4
# The letters that usually stand for a number in [0, 1].
_SHARES = frozenset(["t", "p", "q", "u", "eta", "η", "alpha", "α"])


@dataclass(frozen=True)
class Power:
    """A power of a product or quotient, which SymPy would take apart."""

    top: tuple[Expr, ...]
    bottom: tuple[Expr, ...]
    exponent: Expr


@dataclass(frozen=True)
class BinaryLog:
    argument: Expr


Factor: TypeAlias = Expr | Power | BinaryLog


@dataclass(frozen=True)
class Product:
    negative: bool
    top: list[Factor]
    bottom: list[Factor]


def falls(factor: Factor) -> bool:
    """Whether the factor is like x − 1 or x + 2. Its neighbours then follow it: (x − 1)(x + 1), but (1 − x)(1 + x)."""
    base = factor.top[-1] if isinstance(factor, Power) else factor
    if not isinstance(base, Add) or not base.free_symbols:
        return False
    first, *_, last = ordered_terms(base)
    shifted = len(base.args) == 2 and last.is_Symbol and str(last) != "t" and first.is_number and first != 1
    return last.is_number or shifted


def is_a_centred_square(top: Sequence[Factor], bottom: Sequence[Factor]) -> bool:
    """A multiple of (x + 1)², which stands beside (x − 1)² as the square of a distance from a centre."""
    varying = [own for own in (*top, *bottom) if not (isinstance(own, Expr) and own.is_number)]
    if len(varying) != 1 or not isinstance(square := varying[0], Power) or square not in top or square.exponent != 2:
        return False
    centre, x = square.top[0].as_coeff_Add()
    return bool(centre) and x.is_Symbol and x.name in ("x", "y", "z")


def arranged(value: Expr) -> Product:
    """A product as its sign and the factors above and below the line."""
    factors = list(Mul.make_args(value))
    negative = is_negated(value)
    if negative:
        factors[0] = -factors[0]
    numbers = [factor for factor in factors if factor.is_Rational]
    coefficient = numbers[0] if len(numbers) == 1 else S.One
    powers = [as_power(factor) for factor in factors if len(numbers) != 1 or not factor.is_Rational]
    for place, (base, exponent) in enumerate(powers if len(factors) > 1 else ()):
        if base.is_Add and exponent in (1, -1) and looks_negative(base):
            negative, powers[place] = not negative, (-base, exponent)
    powers = [
        (-base if exponent.is_even and is_a_share_less_one(base) else base, exponent) for base, exponent in powers
    ]
    powers = [pair for base, exponent in powers for pair in _with_common_factor_apart(base, exponent)]
    for place, (base, exponent) in enumerate(powers):
        # 2·2^(−j) is 2^(1−j).
        if base.is_Integer and base.p == coefficient.p and exponent.free_symbols and looks_negative(exponent):
            coefficient, powers[place] = coefficient / base, (base, 1 + exponent)
    if any(looks_negative(exponent) for _, exponent in powers):
        coefficient, powers = _cleared(coefficient, powers)
    coefficient, groups = _gathered(coefficient, powers)
    top, bottom = _sides(groups)
    logs: list[Expr] = [factor for factor in top if isinstance(factor, log)]
    if logs and log(2) in bottom:
        chosen = max(logs, key=lambda factor: len(factor.free_symbols))
        top[top.index(chosen)] = BinaryLog(chosen.args[0])
        bottom.remove(log(2))
    top += [Integer(coefficient.p)] * (coefficient.p != 1)
    bottom += [Integer(coefficient.q)] * (coefficient.q != 1)
    return Product(negative, sorted(top, key=_factor_key), sorted(bottom, key=_factor_key))


def is_a_share_less_one(base: Expr) -> bool:
    """Such as p − 1, whose square is written (1 − p)²."""
    return base.is_Add and len(base.args) == 2 and (own := base + 1).is_Symbol and own.name in _SHARES


def _with_common_factor_apart(base: Expr, exponent: Expr) -> list[tuple[Expr, Expr]]:
    """Below the line, λ − λp as λ(1 − p)."""
    if not (base.is_Add and exponent == -1):
        return [(base, exponent)]
    common = set.intersection(*({own for own in Mul.make_args(term) if own.free_symbols} for term in base.args))
    rest = Add(*(Mul(*(own for own in Mul.make_args(term) if own not in common)) for term in base.args))
    return [(own, exponent) for own in (*sorted(common, key=sort_key), rest)] if common else [(base, exponent)]


def without_minus(product: Product) -> Product:
    """The same product, with its minus taken into a difference or a logarithm if there is one."""
    for factors in (product.top, product.bottom) if product.negative else ():
        for index, factor in enumerate(factors):
            opposite = _opposite(factor)
            if opposite is not None:
                changed = [*factors[:index], opposite, *factors[index + 1 :]]
                return Product(
                    False, *((changed, product.bottom) if factors is product.top else (product.top, changed))
                )
    return product


def _opposite(factor: Factor) -> Factor | None:
    if isinstance(factor, Add) and any(map(is_negated, factor.args)):
        return Add(*(-term for term in factor.args), evaluate=False)
    argument = factor.argument if isinstance(factor, BinaryLog) else factor.args[0] if isinstance(factor, log) else None
    if argument is None or not (argument.as_coeff_Mul()[1].is_Symbol or _is_quotient(argument)):
        return None
    return BinaryLog(1 / argument) if isinstance(factor, BinaryLog) else log(1 / argument, evaluate=False)


def _is_quotient(value: Expr) -> bool:
    return all(side.free_symbols for side in fraction(value))


class _Rank(IntEnum):
    """The order of factors, as in 2√3·π(1 + √2)at(1 − t)√x·e^x ln x."""

    NUMBER = auto()
    SURD = auto()
    PI = auto()
    CONSTANT_POWER = auto()
    CONSTANT_SUM = auto()
    CONSTANT_EXPONENTIAL = auto()
    LETTER = auto()
    BRACKET = auto()
    ROOT = auto()
    EXPONENTIAL = auto()
    FUNCTION = auto()
    OPEN_TO_THE_RIGHT = auto()


def _factor_key(factor: Factor) -> tuple[object, ...]:
    if isinstance(factor, BinaryLog):
        return (_Rank.FUNCTION,)
    if not isinstance(factor, Power):
        return _base_key(factor, raised=False)
    bases, exponent = factor.top + factor.bottom, factor.exponent
    if not any(base.free_symbols for base in bases) and exponent.is_Rational:
        is_surd = exponent == S.Half and all(base.is_Rational for base in bases)
        return (_Rank.SURD if is_surd else _Rank.CONSTANT_POWER,)
    if bases[-1].is_Number and len(bases) == 1 and exponent.as_numer_denom()[1] != 1:
        return (_Rank.CONSTANT_POWER,)
    return (_Rank.ROOT,) if exponent == S.Half or len(bases) > 1 else _base_key(bases[-1], raised=True)


def _base_key(base: Expr, raised: bool) -> tuple[object, ...]:
    if isinstance(base, Integral | Sum | Piecewise):
        return (_Rank.OPEN_TO_THE_RIGHT,)
    if base.is_Symbol:
        return _Rank.LETTER, is_variable(base), base.name
    if base.is_Number or base.is_NumberSymbol:
        return (_Rank.EXPONENTIAL if raised else _Rank.NUMBER if base.is_Number else _Rank.PI,)
    if isinstance(base, binomial):
        return _Rank.BRACKET, 0, sort_key(base)
    constant = not (raised or base.free_symbols)
    if isinstance(base, exp):
        rank = _Rank.CONSTANT_EXPONENTIAL if constant and size(base) <= _SHORT_EXPONENTIAL else _Rank.EXPONENTIAL
    elif isinstance(base, Function) and not isinstance(base, Abs):
        rank = _Rank.FUNCTION
    else:
        rank = _Rank.CONSTANT_SUM if constant and base.is_Add else _Rank.BRACKET
    return rank, base.count_ops(), sort_key(base)


def _cleared(coefficient: Rational, powers: list[tuple[Expr, Expr]]) -> tuple[Rational, list[tuple[Expr, Expr]]]:
    """A quotient without fractions in its sums: (3 + 5t)/(4(1 + t)), not (3/4 + 5t/4)/(1 + t)."""
    cleared = []
    for base, exponent in powers:
        if base.is_Add and exponent in (1, -1):
            scale = Integer(lcm(*(term.as_coeff_Mul(rational=True)[0].q for term in base.args)))
            coefficient /= scale**exponent
            base = base if scale == 1 else Add(*(scale * term for term in base.args))
        cleared.append((base, exponent))
    return coefficient, cleared


def _gathered(coefficient: Rational, powers: list[tuple[Expr, Expr]]) -> tuple[Rational, list[Power]]:
    """Put the powers that share a fractional exponent under one bracket, with the surds that SymPy took out of it."""
    surds = [(base, power) for base, power in powers if base.is_Rational and base.p > 0 and _is_root(power)]
    groups: list[Power] = []
    for base, power in sorted((pair for pair in powers if pair not in surds), key=lambda pair: pair[0].is_number):
        new = _raised(base, power)
        place = next((place for place, group in enumerate(groups) if _may_join(group, new)), len(groups))
        groups[place : place + 1] = [_joined(groups[place], new) if place < len(groups) else new]
    lone = Power((), (), Rational(1, lcm(*(power.q for _, power in surds))) if len(surds) > 1 else S.Half)
    # With √(1 − t) above and √(1 + t) below, a surd has no reason to join either.
    rivals = sum(group.exponent == S.Half and not (group.top + group.bottom)[0].is_number for group in groups) > 1
    for place, group in enumerate([*groups, lone] if surds else []):
        alone = place == len(groups)
        found = _absorbed(coefficient, surds, group.exponent, alone)
        # But it joins a letter below the line, as in √t/√(2a).
        is_below = found and found[1].p == 1 and not group.top and all(base.is_Symbol for base in group.bottom)
        if found and (alone or is_below or not rivals):
            outside, inside = found
            groups[place : place + 1] = [
                _joined(group, Power((Integer(inside.p),), (Integer(inside.q),), group.exponent))
            ]
            return outside, groups
    if len(surds) == 1 and surds[0][1].q > 2:
        ((base, power),) = surds
        inside = base * coefficient**power.q
        if power.p == 1 and 1 not in (inside.p, inside.q) and _clutter(inside) < _clutter(base) + _clutter(coefficient):
            # 294^(1/3)/14 is (3/28)^(1/3).
            return S.One, [*groups, Power((Integer(inside.p),), (Integer(inside.q),), power)]
        # 2·2^(5/6) is 2^(11/6), and 3^(3/4)/27 is 1/3^(9/4).
        below = multiplicity(base, coefficient.q) if base.is_Integer else 0
        whole = 1 if base == coefficient.p else -below if below > 1 or coefficient == 1 / base else 0
        coefficient, surds = coefficient / base**whole, [(base, whole + power)]
    return coefficient, groups + [_raised(base, power) for base, power in surds]


def _raised(base: Expr, exponent: Expr) -> Power:
    return Power((), (base,), -exponent) if looks_negative(exponent) else Power((base,), (), exponent)


def _joined(*groups: Power) -> Power:
    quotients = [fraction(base, exact=True) for group in groups for base in group.top]
    quotients += [fraction(base, exact=True)[::-1] for group in groups for base in group.bottom]
    top, bottom = (
        sorted((base for base in side if base != 1), key=_factor_key) for side in zip(*quotients, strict=True)
    )
    return Power(tuple(top), tuple(bottom), groups[0].exponent)


def _sides(groups: list[Power]) -> tuple[list[Factor], list[Factor]]:
    """The factors above the line and below it."""
    top: list[Factor] = []
    bottom: list[Factor] = []
    for group in groups:
        exponent = group.exponent
        if group.top:
            top.append(group.top[0] if exponent == 1 else group)
        elif exponent.free_symbols and (len(groups) == 1 or group.bottom[0].is_Number or denom(exponent) != 1):
            # 2^(−j) and C^(−1/α) stay on the line.
            top.append(Power(group.bottom, (), -exponent))
        else:
            bottom.append(group.bottom[0] if exponent == 1 else Power(group.bottom, (), exponent))
    return top, bottom


def _is_root(exponent: Expr) -> bool:
    return bool(exponent.is_Rational and 1 < exponent.q <= _MAX_ROOT and abs(exponent.p) <= _MAX_ROOT)


def _may_join(first: Power, second: Power) -> bool:
    """√a·√b is √(ab) unless both may be negative. The level t never is. Whole powers stay apart."""
    if first.exponent != second.exponent or first.exponent.is_integer:
        return False
    bases = first.top + first.bottom + second.top + second.bottom
    return (
        not any(map(is_negated, bases)) and sum(not (base.is_nonnegative or _is_the_level(base)) for base in bases) <= 1
    )


def _is_the_level(base: Expr) -> bool:
    return base.is_Symbol and base.name == "t"


def _absorbed(
    coefficient: Rational, surds: list[tuple[Expr, Expr]], exponent: Expr, alone: bool
) -> tuple[Rational, Rational] | None:
    """The neatest rationals a and b for which the coefficient times the surds is a·b^exponent."""
    if not _is_root(exponent) or not coefficient.p:
        return None
    degree = lcm(exponent.q, *(power.q for _, power in surds))
    raised = Mul(*(base ** (power * degree) for base, power in surds))
    shared = gcd(coefficient.q, raised.p)
    options = []
    for taken in (S.One, Rational(1, shared), Rational(1, coefficient.q), coefficient, Integer(coefficient.p)):
        inside = _exact_root(raised * taken**degree, int(degree * exponent))
        if inside is None or inside == 1 or (alone and len(surds) > 1 and max(inside.p, inside.q) > _MAX_RADICAND):
            continue
        outside = coefficient / taken
        # A lone surd keeps its usual form, 2√2 or 1/√3, and a square root keeps its square factors outside.
        moved = exponent == S.Half and taken not in (S.One, Rational(1, shared))
        if not moved and not (alone and taken != 1 and (outside.q != 1 or inside.p != 1)):
            options.append((outside, inside))
    return min(options, key=lambda pair: _clutter(pair[0]) * 1.1 + _clutter(pair[1]), default=None)


def _exact_root(value: Rational, degree: int) -> Rational | None:
    (top, top_exact), (bottom, bottom_exact) = integer_nthroot(value.p, degree), integer_nthroot(value.q, degree)
    return Rational(top, bottom) if top_exact and bottom_exact else None


def _clutter(value: Rational) -> float:
    return sum(1 + part.bit_length() / 3 for part in (value.p, value.q) if part != 1)
