"""The three kinds of part of an ROC curve. Along each, the likelihood ratio Λ does not rise and neither rate falls.

A `Chord` is straight, as Λ is constant. An `Arc` comes from a density, and a `Polyline` from a run of atoms.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sympy import Expr, S

from marginsym.exact.calculus import substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.quadratic_forms.form import NormalQuadratic
from marginsym.exact.solving.monotone import Branch
from marginsym.steps import Given, Letter, maths

# The variable along a part: a value of the feature or of a statistic.
T = Letter("t", "threshold", real=True)
RATIO, LOG_RATIO = maths('"LR"'), maths('ln "LR"')


class PositiveRates(NamedTuple):
    """The probability of one set in the first class and in the second: its false-positive and true-positive rates."""

    false: Expr
    true: Expr

    def plus(self, other: PositiveRates, times: Expr = S.One) -> PositiveRates:
        return PositiveRates(tidy(self.false + times * other.false), tidy(self.true + times * other.true))

    def minus(self, other: PositiveRates) -> PositiveRates:
        return self.plus(other, S.NegativeOne)

    def at(self, point: Expr) -> PositiveRates:
        return PositiveRates(*(tidy(substitute(rate, T, point)) for rate in self))

    def weighted(self, weights: PositiveRates) -> Expr:
        return weights.false * self.false + weights.true * self.true


NOTHING, EVERYTHING = PositiveRates(S.Zero, S.Zero), PositiveRates(S.One, S.One)


@dataclass(frozen=True)
class Chord:
    """A set on which Λ is constant, and may be infinite. `places` are the values of `x`, and the conditions on it,
    that describe the set.
    """

    ratio: Expr
    mass: PositiveRates
    places: tuple[object, ...] = ()
    x: object = None

    @property
    def top(self) -> Expr:
        return self.ratio

    @property
    def bottom(self) -> Expr:
        return self.ratio


@dataclass(frozen=True)
class FallingRatio:
    """As the statistic `x` moves from `near` to `far`, in the direction `way`, Λ falls strictly from `top` to `bottom`.

    `ratio` is Λ at x = T, and `passed` is the mass from `near` up to T. Finite features may be `given`.
    """

    x: object
    near: Expr
    far: Expr
    way: int
    top: Expr
    bottom: Expr
    ratio: Expr
    passed: PositiveRates
    mass: PositiveRates
    given: Given | None = field(default=None, kw_only=True)

    @property
    def span(self) -> tuple[Expr, Expr]:
        return (self.near, self.far) if self.way > 0 else (self.far, self.near)

    def branch(self, f: Expr, at_near: Expr, at_far: Expr, direction: int = 1) -> Branch:
        """A formula in T that rises strictly along the part or, for the direction -1, falls."""
        (low, high), (start, stop) = self.span, (at_near, at_far)[:: self.way]
        return Branch(f, T, low, high, start, stop, direction * self.way)


@dataclass(frozen=True)
class Arc(FallingRatio):
    """An open interval with a density. If it is made of several, `sides` has each, with its own point at T.

    The `densities` are those of `x` in the two classes, where it is a feature on the line.
    """

    sides: tuple[tuple[Arc, Expr], ...] = ()
    densities: PositiveRates | None = field(default=None, kw_only=True)

    def cut(self, point: Expr, ratio: Expr) -> tuple[Arc, Arc]:
        before = self.passed.at(point)
        rest = replace(self, near=point, top=ratio, passed=self.passed.minus(before), mass=self.mass.minus(before))
        return replace(self, far=point, bottom=ratio, mass=before), rest


@dataclass(frozen=True)
class Quadratic(Arc):
    """The whole curve of normal classes, along their log ratio. `forms` has that polynomial in each class."""

    forms: tuple[NormalQuadratic, ...] = ()


@dataclass(frozen=True)
class Polyline(FallingRatio):
    """The integers T from `near` to `far`, at each of which `x` has the value `place` and the mass `atom`.

    `passed` counts the atom at T.
    """

    place: Expr
    atom: PositiveRates

    def chord(self, index: Expr) -> Chord:
        ratio, place = (tidy(substitute(formula, T, index)) for formula in (self.ratio, self.place))
        return Chord(ratio, self.atom.at(index), (place,), self.x)

    def without_an_end(self) -> tuple[Chord, Polyline]:
        """One of its ends must be finite, and it must have several atoms."""
        if self.near.is_finite:
            first, second = self.chord(self.near), self.chord(self.near + self.way)
            passed, mass = self.passed.minus(first.mass), self.mass.minus(first.mass)
            return first, replace(self, near=self.near + self.way, top=second.ratio, passed=passed, mass=mass)
        last, before = self.chord(self.far), self.chord(self.far - self.way)
        return last, replace(self, far=self.far - self.way, bottom=before.ratio, mass=self.mass.minus(last.mass))


CurvePart = Chord | Arc | Polyline


class Leg(NamedTuple):
    """A part in its place on the curve."""

    part: CurvePart
    start: PositiveRates
    stop: PositiveRates


class CurvePoint(NamedTuple):
    """The test that predicts 1 where Λ > `cut`, and with probability `share` where Λ = `cut`.

    It lies on the `leg`, and if that is an arc, at the value `point` of T. The leg may be one atom of a `run`.
    """

    leg: Leg
    cut: Expr
    share: Expr
    rates: PositiveRates
    point: Expr | None = None
    run: Leg | None = None
