"""Decimals that stand for constants of the right answer, as in 0.798t for t√(2/π)."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from sympy import Add, Basic, Expr, Mul, Pow, Symbol, sqrt

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq
from marginsym.exact.balls.recognise import simplest_between
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.grading.answers import Answer
from marginsym.grading.rounding.numbers import lies_between
from marginsym.grading.standard import Standard
from marginsym.reading import Decimal

# Each choice costs a whole comparison.
_MOST_CHOICES = 8


def with_exact_constants(
    answer: Answer, standard: Standard, constants: Iterable[Expr], fractions: bool = False
) -> Iterator[Basic]:
    """The answer with each decimal as a constant that it may be a rounding of, or with `fractions` a simple one."""
    decimals = [
        typed for typed in dict.fromkeys(answer.decimals) if typed.value and len(set(standard.reach(typed))) > 1
    ]
    exact = sorted(_with_relatives(constants), key=lambda number: (size(number), str(number))) if decimals else []
    choices = product(*(_meanings(typed, standard, exact, fractions) for typed in decimals))
    for chosen in islice(choices, _MOST_CHOICES):
        meant = dict(zip(decimals, chosen, strict=True))
        yield from with_decimals(answer, [meant.get(typed, typed.value) for typed in answer.decimals])


def with_decimals(answer: Answer, values: Sequence[Expr]) -> Iterator[Basic]:
    """The changed answer, unless two different decimals would become one number, or an exponent would change."""
    pairs = {(typed.value, new) for typed, new in zip(answer.decimals, values, strict=True)}
    if len({new for _, new in pairs}) == len(pairs) and any(old != new for old, new in pairs):
        with suppress(InvalidInput):
            if _exponents(moved := answer.with_decimals(values)) == _exponents(answer.value):
                yield moved


def _exponents(value: Basic) -> set[Expr]:
    return {power.exp for power in value.atoms(Pow) if symbols_of(power.base) and not symbols_of(power.exp)}


def _meanings(typed: Decimal, standard: Standard, exact: Sequence[Expr], fractions: bool) -> list[Expr]:
    if typed.value in exact:
        return [typed.value]
    low, high = standard.reach(typed)
    found = [number for number in exact if lies_between(low, number, high)]
    simplest = [from_fmpq(simplest_between(to_fmpq(low), to_fmpq(high)))] if fractions else []
    return list(dict.fromkeys([*found, *simplest, typed.value]))


def _with_relatives(constants: Iterable[Expr]) -> set[Expr]:
    """A constant may be typed below the line, under a root, as a radius for its square, or beside a factor 2."""
    sizes = {way * number for number in constants if not is_infinite(number) and (way := known_sign(number))}
    return {
        relative
        for number in sizes
        for relative in (number, 1 / number, number**2, sqrt(number), 2 * number, number / 2)
    }


def constants_in(value: Basic) -> Iterator[Expr]:
    """The constant terms and factors of each part, as it stands and multiplied out."""
    variables = symbols_of(value)
    if isinstance(value, Expr) and value.is_number:
        yield value
        yield from (number for part in value.args if value.is_Mul or value.is_Add for number in constants_in(part))
        return
    if value.is_Add or value.is_Mul:
        yield value.func(*(part for part in value.args if not symbols_of(part)))
        yield from _coefficients(value, variables)
    for part in value.args:
        yield from constants_in(part)


def _coefficients(formula: Add | Mul, variables: Collection[Symbol]) -> list[Expr]:
    with suppress(Unsupported):
        return list(monomials(formula, variables).values())
    return []
