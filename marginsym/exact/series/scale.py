"""The scale of growth: products of powers of a large variable X, of its iterated logarithms, and of exponentials."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key
from itertools import groupby, zip_longest
from typing import NamedTuple

from sympy import Add, Expr, Mul, Pow, S, exp, log

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import known_sign, sign

Decide = Callable[[Expr], int | None]


def normal_form(value: Expr) -> Expr:
    """One spelling of a coefficient or an exponent, so that most cancellation shows without a proof."""
    return value if value.is_Atom else expand(value)


class Monomial(NamedTuple):
    """X**powers[0] * log(X)**powers[1] * ... * exp(sum of c*m over `exponentials`), where each m tends to infinity.

    Equal monomials may be spelt differently, as an exponent may hide a zero. Only `compare_growth` can tell.
    """

    powers: tuple[Expr, ...] = ()
    exponentials: frozenset[tuple[Monomial, Expr]] = frozenset()

    def times(self, other: Monomial) -> Monomial:
        if self == ONE or other == ONE:
            return other if self == ONE else self
        if self.exponentials or other.exponentials:
            return exponential([*self.logarithm(), *other.logarithm()])
        return _monomial([normal_form(a + b) for a, b in zip_longest(self.powers, other.powers, fillvalue=S.Zero)])

    def power(self, exponent: Expr) -> Monomial:
        if self.exponentials:
            return exponential((m, c * exponent) for m, c in self.logarithm())
        return _monomial([normal_form(a * exponent) for a in self.powers])

    def over(self, other: Monomial) -> Monomial:
        return self.times(other.power(S.NegativeOne))

    def logarithm(self) -> list[tuple[Monomial, Expr]]:
        """The terms of the logarithm, in no order."""
        return [*((iterated_log(k + 1), a) for k, a in enumerate(self.powers) if a is not S.Zero), *self.exponentials]

    def derivative(self) -> list[tuple[Monomial, Expr]]:
        """The terms of the derivative in X, in no order."""
        rates = [(Monomial((S.NegativeOne,) * (k + 1)), a) for k, a in enumerate(self.powers) if a is not S.Zero]
        rates += [(n, c * d) for m, c in self.exponentials for n, d in m.derivative()]
        return [(self.times(m), c) for m, c in rates]

    def level(self) -> int | None:
        """The k for which this is spelt as the k-th iterated logarithm of X."""
        return len(self.powers) - 1 if self.powers and self == iterated_log(len(self.powers) - 1) else None

    def is_power(self) -> bool:
        return len(self.powers) <= 1 and not self.exponentials

    def degree(self) -> Expr:
        """The exponent of X."""
        return self.powers[0] if self.powers else S.Zero

    def has_parameters(self) -> bool:
        return any(not a.is_Rational and symbols_of(a) for a in self.powers) or any(
            symbols_of(c) or m.has_parameters() for m, c in self.exponentials
        )

    def at(self, u: Expr, written: Callable[[Expr], Expr]) -> Expr:
        """The value at X = 1/u, with each exponent as `written` gives it."""
        parts, large = [], 1 / u
        for k, a in enumerate(self.powers):
            large = log(large) if k else large
            parts.append(Pow(large, written(a)) if k else Pow(u, written(-a)))
        return Mul(*parts, exp(Add(*(written(c) * m.at(u, written) for m, c in self.exponentials))))


ONE = Monomial()


def iterated_log(level: int) -> Monomial:
    return Monomial((S.Zero,) * level + (S.One,))


def power_of_x(exponent: Expr) -> Monomial:
    return _monomial([exponent])


def _monomial(powers: list[Expr], exponentials: frozenset[tuple[Monomial, Expr]] = frozenset()) -> Monomial:
    while powers and powers[-1] is S.Zero:
        powers.pop()
    return Monomial(tuple(powers), exponentials)


def exponential(large: Iterable[tuple[Monomial, Expr]]) -> Monomial:
    """The exponential of a sum of terms that tend to infinity."""
    powers, others = {}, []
    for monomial, parts in gathered(large).items():
        coefficient = normal_form(Add(*parts))
        if level := monomial.level():
            powers[level - 1] = coefficient
        elif coefficient is not S.Zero:
            others.append((monomial, coefficient))
    return _monomial([powers.get(k, S.Zero) for k in range(max(powers, default=-1) + 1)], frozenset(others))


def gathered(terms: Iterable[tuple[Monomial, Expr]]) -> dict[Monomial, list[Expr]]:
    """The coefficients of each monomial."""
    parts: dict[Monomial, list[Expr]] = {}
    for monomial, coefficient in terms:
        parts.setdefault(monomial, []).append(coefficient)
    return parts


def compare_growth(left: Monomial, right: Monomial = ONE) -> int:
    """1, 0 or -1, as left/right tends to infinity, is 1, or tends to 0."""
    return _compare(left, right, sign) or 0


def _compare(left: Monomial, right: Monomial, decide: Decide) -> int | None:
    """As `compare_growth`, with the signs that `decide` gives. None if one that matters is unknown."""
    if left.exponentials == right.exponentials:
        for a, b in zip_longest(left.powers, right.powers, fillvalue=S.Zero):
            if a.is_Rational and b.is_Rational:
                if difference := a.p * b.q - b.p * a.q:
                    return 1 if difference > 0 else -1
            elif a != b and (found := decide(normal_form(a - b))) != 0:
                return found
        return 0
    parts = dict(left.over(right).logarithm())
    if decide is not sign:
        # A term that another is known to outgrow cannot matter, if all the others pull the same way.
        signs = {decide(parts[m]) for m in _contenders(list(parts))}
        return signs.pop() if signs in ({1}, {-1}) else None
    return next(filter(None, (sign(Add(*(parts[m] for m in group))) for group in descending(parts))), 0)


def _contenders(monomials: list[Monomial]) -> list[Monomial]:
    """Those that no other is known to outgrow for all values of the parameters."""
    kept: list[Monomial] = []
    for monomial in monomials:
        orders = [_compare(other, monomial, known_sign) for other in kept]
        if 1 not in orders:
            kept = [*(other for other, order in zip(kept, orders, strict=True) if order != -1), monomial]
    return kept


_by_growth = cmp_to_key(compare_growth)


def descending(monomials: Iterable[Monomial]) -> Iterator[list[Monomial]]:
    """Groups of equal monomials, from the largest down. Parameters are asked about only for the groups taken."""
    rest = list(monomials)
    if not any(monomial.has_parameters() for monomial in rest):
        yield from (list(group) for _, group in groupby(sorted(rest, key=_by_growth, reverse=True), _by_growth))
        return
    while rest:
        contenders = _contenders(rest)
        largest = max(contenders, key=_by_growth)
        group = [monomial for monomial in contenders if not compare_growth(monomial, largest)]
        yield group
        rest = [monomial for monomial in rest if monomial not in group]
