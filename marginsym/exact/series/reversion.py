"""Integration and change of variable. Each finds a term, subtracts what it accounts for, and goes on with the rest."""

from __future__ import annotations

from sympy import Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.series.scale import ONE, Monomial, compare_growth, iterated_log, normal_form, power_of_x
from marginsym.exact.series.truncated import UNIT, Series, SeriesTerm, TooShallow, cheap_sign, collected, total
from marginsym.exact.signs.scope import Contradiction

# An exponent needs all its terms that tend to infinity, and there may be no end to them.
_MAX_LARGE_TERMS = 12
# A depth that cuts nothing off the finite sums for which it is used.
_ALL_TERMS = 1000


def tail_integral(series: Series, depth: int) -> Series:
    """The integral from X to infinity."""
    found: list[SeriesTerm] = []
    while series.terms and len(found) < depth:
        monomial = series.bound()
        primitive = _integral_size(monomial)
        if compare_growth(primitive) >= 0:
            if series.without_leading_zeros() == series:
                raise Unsupported("cannot find the mass near a point where the density is not integrable")
            series = series.without_leading_zeros()
            continue
        slope = collected(primitive.derivative(), [], _ALL_TERMS).without_leading_zeros()
        factor, series = _eliminated(series, slope, depth)
        found.append((primitive, -factor))
    if series.is_zero():
        return Series(tuple(found))
    remainder = found[-1][0] if series.terms else _integral_size(series.bound())
    if compare_growth(remainder) >= 0:
        raise TooShallow
    return Series(tuple(found), remainder)


def _integral_size(monomial: Monomial) -> Monomial:
    """The monomial whose derivative has this size."""
    # The logarithms take over where the monomial itself is on the edge of integrability, as 1/(X log X) is.
    widened = monomial.times(Monomial((S.One,) * (len(monomial.powers) + 2)))
    slope = collected(widened.derivative(), [], _ALL_TERMS).without_leading_zeros()
    return monomial.times(widened).over(slope.bound())


def _eliminated(series: Series, other: Series, depth: int) -> tuple[Expr, Series]:
    """The multiple of `other` that has the first term of `series`, and what is left without it."""
    if not other.terms or compare_growth(series.bound(), other.bound()):
        raise TooShallow
    factor = series.terms[0][1] / other.terms[0][1]
    return factor, total([series.rest(), other.rest().scaled(-factor)], depth)


class Reversion:
    """The change to a new large variable T, which is given as a series in X. `in_new` reverts that series."""

    def __init__(self, variable: Series, depth: int) -> None:
        self.depth = depth
        self._logs = [variable.without_leading_zeros()]
        self._images: dict[Monomial, Series] = {}
        self._matches: dict[Monomial, Series] = {ONE: UNIT}
        if not self._logs[0].terms:
            raise TooShallow
        if compare_growth(self._logs[0].bound()) <= 0 or cheap_sign(self._logs[0].terms[0][1]) == -1:
            raise Contradiction("cannot invert a series that does not tend to its level from the side expected")

    def in_old(self, series: Series) -> Series:
        """A series in T as one in X."""
        parts = [self._image(monomial).scaled(coefficient) for monomial, coefficient in series.terms]
        if series.remainder is not None:
            parts.append(Series((), self._image(series.remainder).bound()))
        return total(parts, self.depth)

    def in_new(self, series: Series, large_only: bool = False) -> Series:
        """A series in X as one in T. With `large_only`, a bounded rest is left out."""
        found: list[SeriesTerm] = []
        while not series.is_zero() and not (large_only and compare_growth(series.bound()) <= 0):
            if len(found) == (_MAX_LARGE_TERMS if large_only else self.depth):
                return Series(tuple(found), found[-1][0])
            match = self._match(series.bound())
            if not (series.terms and match.terms):
                return collected(found, [match.bound()], _ALL_TERMS)
            factor, series = _eliminated(series, self._image(match.bound()), _ALL_TERMS if large_only else self.depth)
            found.append((match.bound(), factor))
        return Series(tuple(found))

    def _log(self, level: int) -> Series:
        """An iterated logarithm of T as a series in X."""
        while len(self._logs) <= level:
            self._logs.append(self._logs[-1].log(self.depth).without_leading_zeros())
        return self._logs[level]

    def _image(self, monomial: Monomial) -> Series:
        """A monomial in T as a series in X."""
        if monomial not in self._images:
            image = UNIT
            for level, exponent in enumerate(monomial.powers):
                if exponent is not S.Zero:
                    image = image.times(self._log(level).power(exponent, self.depth), self.depth)
            if monomial.exponentials:
                argument = total((self._image(m).scaled(c) for m, c in monomial.exponentials), _ALL_TERMS)
                image = image.times(argument.exp(self.depth), self.depth)
            self._images[monomial] = image
        return self._images[monomial]

    def _match(self, monomial: Monomial) -> Series:
        """One term in T of the size of a monomial in X, or else only a bound."""
        if monomial not in self._matches:
            self._matches[monomial] = self._find_match(monomial)
        return self._matches[monomial]

    def _find_match(self, monomial: Monomial) -> Series:
        """A power of X is a power of T if both are powers. Any other monomial is matched through its logarithm."""
        variable = self._log(0).bound()
        if monomial.is_power() and variable.is_power():
            return UNIT.scaled(S.One, power_of_x(normal_form(monomial.degree() / variable.degree())))
        # Enough logarithms of T are as large as some logarithm of X, which ends the recursion.
        wanted, level = monomial.level(), 0
        while wanted is not None:
            reached = self._log(level).bound().level()
            if reached is not None and reached >= wanted:
                if reached == wanted:
                    return UNIT.scaled(S.One, iterated_log(level))
                break
            if not self._log(level).terms:
                raise TooShallow
            level += 1
        return self.in_new(collected(monomial.logarithm(), [], _ALL_TERMS), large_only=True).exp(1)
