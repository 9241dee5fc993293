"""The hypotheses of a bound: enforced on numbers, and gathered into a condition on symbols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any, NamedTuple

from sympy import And, Eq, Expr, Integer, Lt, Rel, S, floor
from sympy.logic.boolalg import Boolean

from marginsym.bounds.vc_margin_terms import least_admissible_sample, vote_dimension
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import RELATIONS, compare


class UnitRange(NamedTuple):
    """An interval from 0, which may leave out either end."""

    has_zero: bool
    has_top: bool
    top: Expr = S.One

    def __str__(self) -> str:
        return f"{'[' if self.has_zero else '('}0, {self.top}{']' if self.has_top else ')'}"


OPEN = UnitRange(has_zero=False, has_top=False)
CLOSED = UnitRange(has_zero=True, has_top=True)
ABOVE_ZERO = UnitRange(has_zero=False, has_top=True)


def finite(given: object, name: str) -> Expr:
    """The exact value of an argument."""
    value = exact_expression(given, name)
    if value.has(S.Infinity, S.NegativeInfinity):
        raise InvalidInput(f"{name} must be finite, but it is {brief(value)}")
    return value


def require_numbers(reason: str, advice: str, *values: Expr) -> None:
    """Refuse the first value that holds a symbol."""
    for value in values:
        if not value.is_number:
            raise Unsupported(f"{reason} in terms of {brief(value)}; {advice}")


def number_list(given: object, name: str) -> list[Any]:
    """The entries of a list, an array or another iterable, of which there must be some."""
    if isinstance(given, (str, bytes, Mapping)) or getattr(given, "ndim", 1) != 1 or not isinstance(given, Iterable):
        raise InvalidInput(f"{name} must be a flat list of numbers, not the {type(given).__name__} {brief(given)}")
    entries = list(given)
    if not entries:
        raise InvalidInput(f"{name} must hold at least one number, but it is empty")
    if not all(issubclass(kind, (Number, Expr)) and kind is not bool for kind in set(map(type, entries))):
        for index, entry in enumerate(entries):
            finite(entry, f"{name}[{index}]")
    return entries


class Hypotheses:
    """Reads arguments one by one, and keeps whatever their symbols leave undecided."""

    def __init__(self) -> None:
        self._undecided: list[Boolean] = []

    @property
    def conditions(self) -> Boolean:
        return And(*self._undecided) if self._undecided else S.true

    def can_hold(self, left: Expr, relation: str, right: Expr) -> bool:
        """Whether the relation can hold. If that depends on symbols, it joins the conditions."""
        if left.is_number and right.is_number:
            return compare(left, right) in RELATIONS[relation]
        condition = Rel(left, right, relation)
        if condition is not S.true:
            self._undecided.append(condition)
        return condition is not S.false

    def whole(self, given: object, name: str, least: int = 1) -> Expr:
        """An argument that must be a whole number."""
        value = finite(given, name)
        is_whole = value.is_Integer if value.is_number else value.is_integer
        if is_whole is False or not self.can_hold(value, ">=", Integer(least)):
            raise InvalidInput(f"{name} must be a whole number, at least {least}, but it is {brief(value)}")
        if is_whole is None:
            # Unlike Contains(value, Integers), this can be lambdified.
            self._undecided.append(Eq(value, floor(value), evaluate=False))
        return value

    def within(self, given: object, name: str, allowed: UnitRange) -> Expr:
        """An argument that must lie in a range."""
        value = finite(given, name)
        if not (
            self.can_hold(value, ">=" if allowed.has_zero else ">", S.Zero)
            and self.can_hold(value, "<=" if allowed.has_top else "<", allowed.top)
        ):
            raise InvalidInput(f"{name} must lie in {allowed}, but it is {brief(value)}")
        return value

    def sample_covers_rules(self, n: Expr, d: Expr) -> None:
        """n ≥ d."""
        if not self.can_hold(n, ">=", d):
            raise InvalidInput(f"n = {brief(n)} must be at least d = {brief(d)}; n ≥ {brief(d)} would do")

    def sample_covers_votes(self, n: Expr, d: Expr, M: Expr, V: Expr) -> None:
        """V < 2n. V rises with d and M, so a sample may be too small whatever a symbol stands for."""
        if n.is_number:
            least = vote_dimension(*(int(value) if value.is_number else 1 for value in (d, M)))
            needed = least_admissible_sample(least)
            if int(n) < needed and V.is_number:
                raise InvalidInput(
                    f"V = {brief(V)} must be below 2n; n ≥ {brief(needed)} would do "
                    f"(here n = {brief(n)}, d = {brief(d)} and M = {brief(M)})"
                )
            if int(n) < needed:
                raise InvalidInput(f"V must be below 2n, but it is at least {brief(least)}, and n = {brief(n)}")
        if not (n.is_number and V.is_number):
            self._undecided.append(Lt(V, 2 * n, evaluate=False))
