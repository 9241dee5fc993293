"""Which fractions are written as decimals, for a problem that was typed in them. The values stay exact."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from sympy import Basic, Float, Rational

from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.given import meant

# Enough for ten trials with a probability of one place. A longer decimal is harder to read than a fraction.
_MOST_PLACES = 10
_MOST_PLACES_AMONG_FRACTIONS = 4
_NUMERAL = re.compile(r"(?<![\w.])\d{0,30}\.\d{1,30}(?![\d.])")
_FRACTION = re.compile(r"(?<![\w.^])(?<!\^\()(?<!\*\*\()(\d{1,30})/([1-9]\d{0,30})(?![\w.^])")
_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Decimals:
    """The decimals that were `typed`, without their signs. With none, every number stays a fraction.

    A model in fractions keeps its `own`, and the numbers in halves, quarters and so on, or with many places.
    """

    typed: frozenset[Fraction] = frozenset()
    own: frozenset[Fraction] = frozenset()

    @classmethod
    def typed_in(cls, given: object, model: object = None) -> Decimals:
        """Those in any arguments: numbers, formulas, texts, laws, models and containers of them.

        Python turns 1/2, 1/3 and 1/4 into floats as well. So floats count only if they all terminate, and a half, a
        quarter or an eighth only where no other number is a fraction. A half alone says nothing.

        A question about a `model` without decimals, such as a test at the level 0.05, leaves that model's 1/4 alone.
        """
        found = list(_numbers([model, given]))
        written = {Fraction(number) for number in found if isinstance(number, Decimal)}
        floats = {abs(meant(number)) for number in {number for number in found if isinstance(number, float)}}
        floats = {number for number in floats if number.denominator > 1}
        has_fractions = any(isinstance(number, Fraction) for number in found)
        telling = {number for number in floats if number.denominator > (8 if has_fractions else 2)}
        telling |= {number for number in floats if number.denominator == 5}
        if not telling or any(_places(number.denominator) is None for number in floats):
            floats = set()
        typed = frozenset(abs(number) for number in written | floats if number.denominator > 1)
        own = frozenset(abs(number) for number in _numbers(model) if isinstance(number, Fraction)) if typed else None
        return cls(typed, own) if own and not cls.typed_in(model).typed else cls(typed)

    def sparing(self, model: object) -> Decimals:
        """For a question whose decimals are no values of a feature. A model without any then stays in fractions."""
        return self if Decimals.typed_in(model).typed else replace(self, own=self.own | {_HALF})

    def numerals(self) -> list[str]:
        """Texts in which just these decimals are typed."""
        return [
            digits for number in sorted(self.typed) if (digits := self.digits(Rational(*number.as_integer_ratio())))
        ]

    def digits(self, value: Rational) -> str | None:
        """The decimal of a number that stands alone, without its sign, if it is to be written so."""
        places = _places(value.q) if self.typed else None
        if not places or self.keeps(value) or (places > _MOST_PLACES and not self.has(value)):
            return None
        whole, rest = divmod(abs(value.p) * 10**places // value.q, 10**places)
        return f"{whole}.{rest:0{places}}" if whole < 10**15 else None

    def keeps(self, value: Rational) -> bool:
        """Whether this stays a fraction, for the sake of a model that was typed in them."""
        if not self.own or self.has(value):
            return False
        size = Fraction(abs(value.p), value.q)
        is_long = (_places(value.q) or 0) > _MOST_PLACES_AMONG_FRACTIONS
        return is_long or value.q.bit_count() == 1 or size in self.own or 1 - size in self.own

    def has(self, value: Rational) -> bool:
        return Fraction(abs(value.p), value.q) in self.typed

    def suits_a_factor(self, value: Rational) -> bool:
        """x²/2 and x/8 keep their form, unless that very number, or what it leaves of 1, was typed."""
        if self.digits(value) is None or abs(value) == _HALF:
            return False
        return abs(value.p) != 1 or value.q % 5 == 0 or self.has(value) or self.has(1 - abs(value))


def _places(denominator: int) -> int | None:
    """Those of the decimal of a fraction in its lowest terms. None if it does not end within a double's digits."""
    return next((places for places in range(16) if 10**places % denominator == 0), None)


def _numbers(given: object) -> Iterator[float | Decimal | Fraction]:
    """Each float, each decimal that is certainly one, and each fraction. An object keeps its own under `as_typed`."""
    if isinstance(given, str):
        yield from map(Decimal, _NUMERAL.findall(given))
        yield from _numbers([Fraction(int(top), int(bottom)) for top, bottom in _FRACTION.findall(given)])
    elif isinstance(given, float | Float | Decimal):
        if math.isfinite(given):
            yield given if isinstance(given, Decimal) else float(given)
    elif isinstance(given, Fraction | Rational):
        yield from [Fraction(given.numerator, given.denominator)] * (given.denominator > 1)
    elif isinstance(given, Basic):
        roots = {node.exp for node in nodes(given) if node.is_Pow and node.exp.is_Rational}
        yield from _numbers([*given.atoms(Float, Rational) - roots])
    elif isinstance(given, Mapping):
        yield from _numbers([*given.values()])
    elif isinstance(given, list | tuple | set | frozenset):
        yield from (number for part in given for number in _numbers(part))
    elif hasattr(given, "as_typed"):
        yield from _numbers(given.as_typed)
