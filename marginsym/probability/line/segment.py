"""A part of the support on which eta and the density are analytic, and the four ways in which it can carry mass."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from sympy import Add, Dummy, Expr, S, Symbol, ceiling, floor, oo

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.arithmetic import multiplied
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.integrals import DefiniteIntegral, ExactSum, integral_between, integrate, summation
from marginsym.exact.signs.rounding import integer_part, rounded_up
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.exact.solving.periods import shifted
from marginsym.probability.cut import Cut

Value = TypeVar("Value")


class Formulas(NamedTuple):
    """Eta and the density or mass, as formulas in the feature."""

    eta: Expr
    density: Expr
    # For a law in parts: the share of each in the density. They integrate more easily than a ratio such as eta does.
    weights: tuple[Expr, ...] | None = None

    def at(self, x: Symbol, point: Expr) -> Formulas:
        weights = self.weights and tuple(substitute(weight, x, point) for weight in self.weights)
        return Formulas(substitute(self.eta, x, point), substitute(self.density, x, point), weights)


class Measure:
    """The way in which a segment carries mass. As an `ABC`, it would make each `isinstance` several times slower."""

    @abstractmethod
    def total(self, f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
        """The integral or sum of `f` between the ends."""

    def meets(self, low: Expr, high: Expr) -> bool:
        """Whether it has mass strictly between the ends."""
        return True

    def has_atom(self, point: Expr) -> bool:
        return False

    def runs_on(self, way: int) -> bool:
        """Whether shifts of the segment follow without end in that direction."""
        return False


@dataclass(frozen=True)
class Length(Measure):
    def total(self, f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
        return integrate(f, x, low, high)


@dataclass(frozen=True)
class PointMeasure(Measure):
    """One atom. Both ends of its segment are that point, and its formulas are constants."""

    def total(self, f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
        return f


@dataclass(frozen=True)
class Repeated(Measure):
    """Length on an interval and on its shifts by k periods, for k from `first` to `last`, which are 0 or infinite.

    Eta repeats on the shifts or, if it is `damped`, keeps its formula there and repeats only in sign.
    """

    period: Expr
    first: Expr
    last: Expr
    damped: bool = False

    def total(self, f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
        return integrate(self.folded(f, x), x, low, high)

    def runs_on(self, way: int) -> bool:
        return is_infinite(self.last if way > 0 else self.first)

    def hull(self, low: Expr, high: Expr) -> tuple[Expr, Expr]:
        return -oo if self.runs_on(-1) else low, oo if self.runs_on(1) else high

    def mass(self, density: Expr, x: Symbol, span: tuple[Expr, Expr], ends: tuple[Expr, Expr]) -> Expr:
        """The mass between `ends`, which lie within `span`, and their shifts."""
        folded = self.folded(density, x)
        if not folded.has(ExactSum):
            return integral_between(folded, x, *span, *ends)
        k = Dummy("k", integer=True)
        term = integral_between(density, x, *self.hull(*span), *(end + k * self.period for end in ends))
        return (
            integral_between(folded, x, *span, *ends)
            if term.has(DefiniteIntegral)
            else ExactSum(term, (k, self.first, self.last))
        )

    def folded(self, f: Expr, x: Symbol) -> Expr:
        """The sum of `f` over the shifts of x."""
        k = Dummy("k", integer=True)
        return summation(shifted(f, x, k * self.period), k, self.first, self.last)


@dataclass(frozen=True)
class Counting(Measure):
    """An atom at `offset` + `step` * j, for each integer j that puts it strictly between the ends."""

    step: int = 1
    offset: int = 0

    def place(self, index: Expr) -> Expr:
        return self.offset + self.step * index

    def indices(self, low: Expr, high: Expr) -> tuple[Expr, Expr]:
        """The first and the last j whose atom lies strictly between the ends."""
        first = low if is_infinite(low) else integer_part((low - self.offset) / self.step) + 1
        last = high if is_infinite(high) else rounded_up((high - self.offset) / self.step) - 1
        return first, last

    def total(self, f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
        return summation(substitute(f, x, self.place(x)), x, *self.indices(low, high))

    def meets(self, low: Expr, high: Expr) -> bool:
        first, last = self.indices(low, high)
        # Against an end itself, an index makes a plainer condition than against the end's integer part.
        if first.has(floor):
            return compare(low, self.place(last)) < 0
        return compare(self.place(first), high) < 0 if last.has(ceiling) else compare(first, last) <= 0

    def member(self, low: Expr, high: Expr) -> Expr:
        """One of the atoms between the ends, as a witness."""
        return self.place(next((index for index in self.indices(low, high) if not is_infinite(index)), S.Zero))

    def has_atom(self, point: Expr) -> bool:
        return (
            not is_infinite(point) and compare(self.place(integer_part((point - self.offset) / self.step)), point) == 0
        )


def is_short(first: Expr, last: Expr, limit: int) -> bool:
    """Whether the integers from `first` to `last` can be listed, and are at most `limit`."""
    return bool(first.is_Integer and last.is_Integer and last - first < limit)


LENGTH, POINT = Length(), PointMeasure()


@dataclass(frozen=True)
class Segment:
    """The open interval from `low` to `high`, or what `measure` makes of it: its shifts, its integers or one point."""

    x: Symbol
    low: Expr
    high: Expr
    formulas: Formulas
    measure: Measure = LENGTH
    # The sign of eta minus the threshold, once the segment has been cut so that there is only one.
    sign: int = 0

    @property
    def eta(self) -> Expr:
        return self.formulas.eta

    @property
    def density(self) -> Expr:
        return self.formulas.density

    @property
    def weights(self) -> tuple[Expr, ...] | None:
        return self.formulas.weights

    @property
    def is_damped(self) -> bool:
        return isinstance(self.measure, Repeated) and self.measure.damped

    @property
    def is_lattice(self) -> bool:
        return isinstance(self.measure, Counting)

    @property
    def is_continuous(self) -> bool:
        return isinstance(self.measure, (Length, Repeated))

    @property
    def bayes(self) -> int:
        """The label that the Bayes rule predicts here."""
        return int(self.sign >= 0)

    def end(self, side: int) -> Expr:
        """The end that has the segment on its right, for side 1, or on its left, for side -1."""
        return self.low if side > 0 else self.high

    def hull(self) -> tuple[Expr, Expr]:
        """The ends of the least interval that holds all its shifts, or all its atoms."""
        measure = self.measure
        if isinstance(measure, Counting):
            first, last = measure.indices(self.low, self.high)
            return measure.place(first), measure.place(last)
        return measure.hull(self.low, self.high) if isinstance(measure, Repeated) else (self.low, self.high)

    def margin(self, cut: Cut) -> Expr:
        return self.sign * cut.signed_margin(self.eta)

    def total(self, f: Expr) -> Expr:
        """The integral or sum of a multiple of the density by a function of eta."""
        if isinstance(self.measure, Repeated) and not self.measure.damped:
            folded = self.measure.folded(self.density, self.x)
            return integrate(factored(f / self.density) * folded, self.x, self.low, self.high)
        return self.measure.total(f, self.x, self.low, self.high)

    def mass(self) -> Expr:
        if isinstance(self.measure, Repeated):
            return self.measure.mass(self.density, self.x, (self.low, self.high), (self.low, self.high))
        return self.total(self.density)

    def copy(self, k: Expr, measure: Measure) -> Segment:
        """The shift of a repeated segment by k periods."""
        assert isinstance(self.measure, Repeated)
        shift = k * self.measure.period
        eta = self.eta if self.measure.damped else shifted(self.eta, self.x, -shift)
        return Segment(self.x, self.low + shift, self.high + shift, Formulas(eta, self.density), measure, self.sign)

    def beyond(self, k: Expr, way: int) -> Segment:
        """The shifts of a repeated segment that follow the one by k periods, in one direction."""
        assert isinstance(self.measure, Repeated)
        first, last = (S.Zero, oo) if way > 0 else (-oo, S.Zero)
        return self.copy(k + way, replace(self.measure, first=first, last=last))

    def between(self, low: Expr, high: Expr) -> Segment:
        return Segment(self.x, low, high, self.formulas, self.measure, self.sign)

    def with_sign(self, sign: int) -> Segment:
        return Segment(self.x, self.low, self.high, self.formulas, self.measure, sign)

    def atom(self, point: Expr) -> Segment:
        return Segment(self.x, point, point, self.formulas.at(self.x, point), POINT, self.sign)

    def split(self, chart: Iterable[tuple[Expr, Expr, Value]]) -> Iterator[tuple[Segment, Value | None]]:
        """The part on each interval of a chart, with its value there, and with None each atom that a cut falls on."""
        for index, (low, high, value) in enumerate(chart):
            if index and self.measure.has_atom(low):
                yield self.atom(low), None
            if self.measure.meets(low, high):
                yield self.between(low, high), value

    def weighted(self, loss: Expr, eta: Symbol) -> Expr:
        """The density times a loss, which is a formula in the symbol `eta`."""
        if self.weights is not None and not depends(loss.diff(eta), eta):
            return Add(*(substitute(loss, eta, S(label)) * weight for label, weight in enumerate(self.weights)))
        return multiplied(substitute(loss, eta, self.eta), self.density)
