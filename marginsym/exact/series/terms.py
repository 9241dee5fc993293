"""The terms of an expansion, as callers see them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from sympy import Abs, Add, Expr, Max, Min, Mul, Piecewise, Pow, Rational, S, default_sort_key

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series.scale import ONE, Monomial, compare_growth, exponential, iterated_log
from marginsym.exact.series.truncated import Series, SeriesTerm, collected, is_nonzero
from marginsym.exact.signs.sign import known_sign

_NOT_ANALYTIC = (Abs, Max, Min, Piecewise)


@dataclass(frozen=True)
class Term:
    """A coefficient times a function of the small u that is u**(order + o(1)).

    `drift` is 0 if that function is exactly u**order, and else 1 or -1, as its other factor tends to infinity or to 0.
    With an infinite order, the other factor is the whole function.

    >>> from sympy import S, Symbol, log
    >>> from marginsym.exact.series import leading
    >>> x = Symbol("x")
    >>> term = leading(x*log(x), x, S.Zero, 1)
    >>> term.coefficient, term.order, term.drift, term.at(x)
    (-1, 1, 1, -x*log(1/x))
    """

    coefficient: Expr
    monomial: Monomial = ONE

    @property
    def order(self) -> Expr:
        return self._growth()[0]

    @property
    def drift(self) -> int:
        return self._growth()[1]

    def _growth(self) -> tuple[Expr, int]:
        """The order and the drift."""
        if self.monomial.is_power():
            return tidy(-self.monomial.degree()), 0
        parts = self.monomial.logarithm()
        faster = exponential(part for part in parts if compare_growth(part[0], iterated_log(1)) > 0)
        if direction := compare_growth(faster):
            return -direction * S.Infinity, direction
        order = -Add(*(c for m, c in parts if not compare_growth(m, iterated_log(1))))
        return tidy(order), compare_growth(exponential(p for p in parts if compare_growth(p[0], iterated_log(1)) < 0))

    def at(self, u: Expr) -> Expr:
        """The term as a formula in `u`."""
        if self.monomial.is_power() and symbols_of(order := self.order):
            # 4**(1/k) * t**(1/k) reads better as (4*t)**(1/k).
            inside: list[Expr] = []
            outside: list[Expr] = []
            for factor in Mul.make_args(self.coefficient):
                base, exponent = factor.as_base_exp()
                ratio = tidy(exponent / order)
                joins = ratio.is_Rational and known_sign(base) == 1
                (inside if joins else outside).append(Pow(base, ratio) if joins else factor)
            return Mul(*outside, Pow(Mul(*inside, u), order))
        return self.coefficient * self.monomial.at(u, tidy)


def first_terms(series: Series, count: int) -> list[SeriesTerm]:
    """Up to `count` terms that are proved not to be 0. Those after the first may be 0 at special parameter values."""
    found: list[SeriesTerm] = []
    for monomial, coefficient in series.terms:
        if len(found) < count and ((found and _is_generically_nonzero(coefficient)) or is_nonzero(coefficient)):
            found.append((monomial, coefficient))
    return found


def _is_generically_nonzero(coefficient: Expr) -> bool:
    """Whether an analytic formula in real parameters is proved not to be 0 at one arbitrary point."""
    symbols = sorted(symbols_of(coefficient), key=default_sort_key)
    if not symbols or any(symbol.is_integer for symbol in symbols) or coefficient.has(*_NOT_ANALYTIC):
        return False
    points = ({symbol: Rational(start + 3 * index, 37) for index, symbol in enumerate(symbols)} for start in (101, 13))
    return any(enclosed_sign(coefficient, point) for point in points)


def as_terms(pairs: Iterable[SeriesTerm]) -> list[Term]:
    return [Term(tidy(factored(c) if c.is_Add and symbols_of(c) else c), monomial) for monomial, c in pairs]


def add_terms(terms: Iterable[Term], count: int | None = None) -> list[Term]:
    """The nonzero terms of the sum of exactly these terms, from the largest down: all, or the first `count`.

    >>> [term.coefficient for term in add_terms([Term(S(2)), Term(S(3))])]
    [5]
    """
    pairs = [(term.monomial, term.coefficient) for term in terms]
    count = len(pairs) if count is None else count
    series = collected(pairs, [], count)
    if len(first_terms(series, count)) < count and series.remainder is not None:
        series = collected(pairs, [], len(pairs))
    return as_terms(first_terms(series, count))


def dominant(terms: Iterable[Term]) -> Term | None:
    """The leading term of the sum, or None if the sum is 0.

    >>> dominant([Term(S(2)), Term(S(-2))]) is None
    True
    """
    return next(iter(add_terms(terms, 1)), None)


def compare_terms(left: Term, right: Term) -> int:
    """1, 0 or -1, as |left/right| tends to infinity, is constant, or tends to 0.

    >>> compare_terms(Term(S(2)), Term(S(-3)))
    0
    """
    return compare_growth(left.monomial, right.monomial)
