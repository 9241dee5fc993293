"""The order in which a lecturer writes the terms of a sum and the members of a set."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import inf

from sympy import Add, Basic, Expr, Function, Integral, Mul, S, Sum, exp, preorder_traversal

from marginsym.exact.calculus import CACHE_SIZE, symbols_of

# Letters that count things. They lead a sum: 2k + 1, but 1 + t.
_COUNTERS = frozenset("ijkmndbM")
_VARIABLES = frozenset("txyzuX")


def is_variable(symbol: Expr) -> bool:
    """Whether the letter is one that usually varies, as x₁ does, and is no parameter."""
    return str(symbol).strip("_[]0123456789") in _VARIABLES


def sort_key(value: Basic) -> tuple[object, ...]:
    """SymPy's order. That spells out the base of a power, so a base that is too long for `str` comes first."""
    try:
        return tuple(value.sort_key())
    except ValueError:
        return ()


def is_negated(term: Expr) -> bool:
    """Whether the term is written with a minus in front."""
    first = term.args[0] if term.is_Mul else term
    return bool(first.is_Number and first.is_extended_negative)


def looks_negative(value: Expr) -> bool:
    return all(map(is_negated, Add.make_args(value)))


def as_power(factor: Expr) -> tuple[Expr, Expr]:
    return factor.args if factor.is_Pow else (factor, S.One)


def ordered_terms(total: Expr, fall: bool = False) -> list[Expr]:
    """Constants first and powers rising, as in a series, but with no minus in front if that can be helped."""
    rising = sorted(total.args, key=_term_key)
    falling = sorted(rising, key=lambda term: -_degree(term))
    polynomial = _degree(falling[0]) < inf
    leader, names = falling[0], {symbol.name for symbol in symbols_of(total) if hasattr(symbol, "name")}
    counted = names and names <= _COUNTERS and all(_is_whole_monomial(term) for term in rising)
    monic = len(rising) > 2 and leader.is_Pow and "t" not in names
    if polynomial and not is_negated(leader) and (fall or counted or monic or is_negated(rising[0])):
        return falling
    first = next((index for index, term in enumerate(rising) if not is_negated(term)), 0)
    return rising[first:] + rising[:first]


def _is_whole_monomial(term: Expr) -> bool:
    powers = [as_power(factor) for factor in Mul.make_args(term) if not factor.is_Rational]
    return all(base.is_Symbol and exponent.is_Integer and exponent.p > 0 for base, exponent in powers)


@lru_cache(CACHE_SIZE)
def _term_key(term: Expr) -> tuple[object, ...]:
    names = sorted(str(symbol) for symbol in symbols_of(term))
    has_feature = any(is_variable(symbol) and str(symbol) != "t" for symbol in symbols_of(term))
    rest = term.as_coeff_Mul()[1]
    decay = -rest.args[0] if isinstance(rest, exp) and rest.args[0].is_Rational else 0
    return (
        (_degree(term), not term.is_Rational, term.has(Integral, Sum), not has_feature, names),
        (rest.has(Function), rest.count_ops(), decay, sum(map(is_negated, preorder_traversal(rest))), sort_key(rest)),
    )


@lru_cache(CACHE_SIZE)
def _degree(term: Expr) -> float:
    """The degree of a monomial, and infinity for a function of the symbols."""
    degree = 0.0
    for factor in Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if not symbols_of(factor):
            continue
        if not base.is_Symbol and not (base.is_Add and all(_degree(part) < inf for part in base.args)):
            return inf
        degree += abs(exponent.p / exponent.q) if exponent.is_Rational and abs(exponent.p) < 2**64 else 2.0**64
    return degree


def left_to_right(items: Iterable[Basic], position: Callable[[Basic], Basic]) -> list[Basic]:
    """The items in rising order of a position, where that is a number. Order is a matter of looks alone."""

    def key(item: Basic) -> tuple[object, ...]:
        place = position(item)
        if place.is_Rational or place in (S.Infinity, S.NegativeInfinity):
            return 0, place
        if not isinstance(place, Expr):
            return 1, sort_key(place)
        sample = place.xreplace(dict.fromkeys(place.free_symbols, S.Half)).evalf(30)
        return (0, sample) if sample.is_Float or sample.is_zero else (1, sort_key(place))

    return sorted(items, key=key)
