"""Balls around the tail of a quadratic form Q of normal variables, and around its derivatives in the level c.

P(Q > c) is the integral of E[exp(s(Q - c))]/(2πis) upwards along a line to the right of s = 0. All singular points are
real, so the line may be bent into a hyperbola s = r·sin(θ + iy), along which the integrand dies out doubly
exponentially (the sinh-acceleration of Boyarchenko and Levendorskii). That needs c to be at least the value of Q at its
vertex. The trapezoidal rule in y then converges geometrically: for an integrand that is analytic where |Im y| ≤ d, a
step h errs by at most the integrals of its size along both edges of that strip, over exp(2πd/h) - 1.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from flint import acb, arb, ctx

from marginsym.exact.balls.enclose import UNKNOWN
from marginsym.limits import spend

# The θ of the path, and the half-width d of the strip. Each θ in it must lie between 0 and π/4, for exp(s²) to decay.
_ANGLE, _HALF_WIDTH = 7 / 16, 5 / 16
# The path is cut at a whole y. With the level at the vertex, a single square needs about 1.4 units for each bit.
_MAX_LENGTH_PER_BIT = 2
# A part of an edge is halved at most so often for a bound on it.
_MAX_HALVINGS = 12
# In one step of `limits.spend`.
_NODES_PER_STEP = 16


class UpperTail:
    """For Q = vertex + Σ weight·(a sum of `count` squares of normal variables) + a centred normal variable.

    Each of the `squares` is (weight, count, b²) as in `form.Square`, with a weight that is not 0. The last variable has
    the `variance`. It works at the precision at which it was made, and keeps its nodes for other levels.
    """

    def __init__(self, squares: Sequence[tuple[arb, int, arb]], variance: arb) -> None:
        self._squares, self._variance = squares, variance
        self._deviation = (variance + sum(2 * n * w * w + b for w, n, b in squares)).sqrt()
        # The strip crosses the real axis between 0 and the first singular point, at 1/(2·weight).
        self._radius = (1 / max([self._deviation.upper() / 2, *(2 * w.upper() for w, _, _ in squares)])).lower()
        self._step = (2 * arb.pi() * _HALF_WIDTH / (ctx.prec * arb.const_log2())).mid()
        self._nodes: list[tuple[acb, acb]] = []
        self._errors: dict[tuple[float, int], tuple[int, arb]] = {}

    def __call__(self, gap: arb, order: int) -> arb:
        """A derivative of P(Q > c), where c - vertex is any number in `gap` that is not negative."""
        rule, error = self.rule(gap, order)
        spend(len(rule) // _NODES_PER_STEP)
        return sum((weight * (s * gap).exp() for s, weight in rule), acb(0)).real + arb(0, error)

    def rule(self, gap: arb, order: int) -> tuple[list[tuple[acb, acb]], arb]:
        """Pairs (s, w) for which that is the real part of Σ w·exp(s·gap), and its error here and at greater gaps."""
        if self._variance.is_zero() and all(weight < 0 for weight, _, _ in self._squares):
            return [], arb(0)
        key = self._rounded_down(gap), order
        if key not in self._errors:
            self._errors[key] = self._truncation(arb(key[0]), order)
        length, error = self._errors[key]
        while len(self._nodes) < length:
            s, slope = self._point(_ANGLE, len(self._nodes) * self._step)
            share = self._step / arb.pi() / (1 if self._nodes else 2)
            self._nodes.append((-s, self._exponent(s, arb(0)).exp() * slope / s * share))
        return [(s, weight * s**order) for s, weight in self._nodes[:length]], (error / arb.pi()).abs_upper()

    def _rounded_down(self, gap: arb) -> float:
        """The integrand only shrinks as the gap grows, so one bound serves for many levels."""
        if not (ratio := gap.lower() / self._deviation) > 0:
            return 0
        share = ratio.lower().floor() if ratio > 1 else arb(4) ** (ratio.log() / arb(4).log()).lower().floor()
        rounded = float(share * self._deviation) * (1 - 2**-20)
        return rounded if rounded <= gap else 0

    def _point(self, angle: float, y: arb) -> tuple[acb, acb]:
        """s, and its derivative over i."""
        sine, cosine = acb(angle, y).sin_cos()
        return self._radius * sine, self._radius * cosine

    def _exponent(self, s: acb, gap: arb) -> acb:
        """log E[exp(s(Q - c))]. Each square is written so that its terms do not cancel at this size of s."""
        total, rate = self._variance * s * s / 2, -gap
        for weight, number, b in self._squares:
            rest = 1 - 2 * weight * s
            total -= number * rest.log(analytic=True) / 2
            if abs(2 * weight * s.mid()) > 1:
                total += b / (8 * weight * weight) * (1 / rest - 1)
            else:
                total, rate = total + b * s * s / (2 * rest), rate + b / (4 * weight)
        return total + rate * s

    def _truncation(self, gap: arb, order: int) -> tuple[int, arb]:
        """How many nodes to take, and a bound on the error of their sum over y ≥ 0."""
        unit, edges = arb(2) ** -ctx.prec, arb(0)
        for angle in (_ANGLE - _HALF_WIDTH, _ANGLE + _HALF_WIDTH):
            if (end := self._reach(angle, gap, order, arb(1))) is None:
                return 0, UNKNOWN
            with ctx.workprec(64):
                edges += sum(self._size(angle, arb(y + 0.5, 0.5), gap, order) for y in range(end))
            edges += self._beyond(angle, end, gap, order)
        if (end := self._reach(_ANGLE, gap, order, unit)) is None:
            return 0, UNKNOWN
        error = edges / (2 * arb.pi() * _HALF_WIDTH / self._step).expm1() + self._beyond(_ANGLE, end, gap, order)
        return int(float(end / self._step)) + 3, error

    def _reach(self, angle: float, gap: arb, order: int, allowed: arb) -> int | None:
        """The first whole y beyond which the integral is below what is `allowed`."""
        for y in count(1):
            if self._beyond(angle, y, gap, order) < allowed:
                return y
            if y > _MAX_LENGTH_PER_BIT * ctx.prec:
                break
        return None

    def _size(self, angle: float, y: arb, gap: arb, order: int, halvings: int = _MAX_HALVINGS) -> arb:
        """A bound on the integral of the size of the integrand over the ball y."""
        s, slope = self._point(angle, y)
        exponent = self._exponent(s, gap).real
        bound = exponent.upper().exp() * abs(slope * s ** (order - 1)).upper() * 2 * y.rad()
        if not halvings or (bound.is_finite() and (exponent.rad() < 4 or exponent < 0)):
            return bound
        halves = (arb(y.mid() + way * y.rad() / 2, y.rad() / 2) for way in (-1, 1))
        return sum((self._size(angle, half, gap, order, halvings - 1) for half in halves), arb(0))

    def _beyond(self, angle: float, start: int, gap: arb, order: int) -> arb:
        """A bound on the size of the integral from `start` on, and of the quadrature rule's sum there.

        It uses r·sinh(y) ≤ |s| ≤ r·cosh(y). Once |weight·s| ≥ 1, a square's factor is at most |weight·s|^(-count/2).
        """
        y, theta = arb(start), arb(angle)
        least, most = self._radius * y.sinh(), self._radius * y.cosh()
        if not all(abs(weight) * least >= 1 for weight, _, _ in self._squares):
            return UNKNOWN
        linear, square = gap * theta.sin(), self._variance * self._radius**2 / 4
        height = (square * (1 - (2 * theta).cos() * (2 * y).cosh()) - linear * most).exp() * most ** (order + 1) / least
        # The bound falls at least at this rate.
        rate = linear * least + 2 * square * (2 * theta).cos() * (2 * y).sinh() - order
        for weight, number, _ in self._squares:
            height, rate = height / (abs(weight) * least).sqrt() ** number, rate + arb(number) / 2
        return height / rate if rate > 0 else UNKNOWN
