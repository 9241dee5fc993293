"""Proved bounds on a function of w that hold for all w past some point, so that a tail can be left out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy import Add, Dummy, Expr, Mul, S, Symbol, exp, log

from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import is_open, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import UNKNOWN, ball_operation, ball_sign, enclose, taylor
from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.functions import RECORDS, functions_where
from marginsym.exact.functions.record import ODD, FunctionRecord
from marginsym.exact.integrals.enclosures.evaluator import At

# (p, k) stands for w**p * log(w)**k, and _LOG_LOG for log(log(w)).
PowerLog = tuple[Expr, Expr]
Scale = dict[PowerLog, Expr]
_LOG: PowerLog = (S.Zero, S.One)
_LOG_LOG: PowerLog = (S.Zero, S.Zero)
# The interval [0, 1].
_UNIT = arb(0).union(1)
# A faster rate would only magnify the rounding of the balls that it is multiplied by, whose radii have 30 bits.
_FASTEST_DECAY = 2**16
# Functions that tend to finite limits, which may cancel in a sum.
_WITH_LIMITS = functions_where(lambda record: record.is_bounded and record.at_infinity)


class TailGerm(NamedTuple):
    """At each w, a point of `ball` times exp(the sum of coefficient * monomial over `scale`)."""

    ball: arb
    scale: Scale


_NOTHING = TailGerm(UNKNOWN, {})


class Growth:
    """Germs of expressions for w >= start >= e. Each symbol in `drifting` is a function of w that stays in its ball."""

    def __init__(self, w: Symbol, start: arb, at: At, drifting: Mapping[Symbol, arb]) -> None:
        self.w, self.start, self.at = w, start, {**at, **drifting}
        self._germs: dict[Expr, TailGerm] = {w: TailGerm(arb(1), {_LOG: S.One})}
        self._refining = False

    def tail(self, expr: Expr) -> arb:
        """A bound on the integral of |expr|/w from the start on, and on its sum over the integers past the start."""
        germ = self.germ(expr)
        lead = self._fastest(germ.scale)
        decay = -self._value(germ.scale[_LOG]).upper() * 0.875 if lead == _LOG else arb(1)
        if not decay > 0:
            return UNKNOWN
        most = self._range(_product(germ, TailGerm(arb(1), {_LOG: self._drifting_symbol(decay)})))
        return arb(0, (most * self.start**-decay / decay).abs_upper()) if most.is_finite() else UNKNOWN

    def values(self, expr: Expr) -> arb:
        """All the values from the start on, if they are bounded."""
        return self._range(self.germ(expr))

    def germ(self, node: Expr) -> TailGerm:
        if node not in self._germs:
            self._germs[node] = self._build(node)
        return self._germs[node]

    def _build(self, node: Expr) -> TailGerm:
        """The germ of a node, from those of its parts."""
        if self.w not in symbols_of(node):
            return TailGerm(self._value(node), {})
        if node.is_Add:
            return self._refined(node, reduce(self._sum, map(self.germ, node.args)))
        if node.is_Mul:
            return reduce(_product, map(self.germ, node.args))
        if node.is_Pow:
            return self._power(node)
        if isinstance(node, exp):
            return reduce(_product, map(self._exponential, Add.make_args(expand(node.args[0]))))
        if isinstance(node, log):
            return self._logarithm(node.args[0])
        if isinstance(node, sp.gamma):
            return self._gamma(node.args[0])
        return self._function(node) if is_open(node) else self._implicit(node)

    def _value(self, expr: Expr) -> arb:
        return enclose(expr, self.at)

    def _drifting_symbol(self, ball: arb) -> Symbol:
        """A name for what drifts within a ball, so that it cancels against itself."""
        name = Dummy()
        self.at[name] = ball
        return name

    def _fastest(self, scale: Scale) -> PowerLog | None:
        """The fastest monomial. Floats only suggest it: `_ratio` bounds each other one by it, or fails."""
        return max(scale, key=lambda m: [float(self._value(part).mid()) for part in m], default=None)

    def _at_start(self, monomial: PowerLog) -> arb:
        p, k = map(self._value, monomial)
        return self.start.log().log() if monomial == _LOG_LOG else self.start**p * self.start.log() ** k

    def _ratio(self, monomial: PowerLog, lead: PowerLog) -> arb:
        """All the values of monomial/lead."""
        # log(log(w)) is at most the root of log(w).
        p, k = (S.Zero, S.Half) if monomial == _LOG_LOG else monomial
        ratio = p - lead[0], k - lead[1]
        dp, dk = map(self._value, ratio)
        falling = lead != _LOG_LOG and dp <= 0 and dp * self.start.log() + dk <= 0
        return _UNIT * self.start**dp * self.start.log() ** dk if falling else UNKNOWN

    def _rate(self, scale: Scale, lead: PowerLog) -> arb:
        """All the values of the exponent over its leading monomial."""
        return sum((self._value(c) * (1 if m == lead else self._ratio(m, lead)) for m, c in scale.items()), arb(0))

    def _range(self, germ: TailGerm) -> arb:
        """All the values, if they are bounded."""
        lead = self._fastest(germ.scale)
        if lead is None:
            return germ.ball
        rate = self._rate(germ.scale, lead)
        if not (rate <= 0 and self._rises(lead)):
            return UNKNOWN
        return (germ.ball * (rate.upper() * self._at_start(lead)).upper().exp()).union(0)

    def _rises(self, monomial: PowerLog) -> bool:
        """Whether a monomial never falls past the start."""
        p, k = map(self._value, monomial)
        return bool(p >= 0 and p * self.start.log() + k >= 0)

    def _sum(self, left: TailGerm, right: TailGerm) -> TailGerm:
        """On the scale of the term that is proved to lead."""
        if not (left.ball.is_finite() and right.ball.is_finite()):
            return _NOTHING
        for large, small in ((left, right), (right, left)):
            rest = self._range(_on_scale(small, large))
            if rest.is_finite():
                return TailGerm(large.ball + rest, large.scale)
        # Neither is proved to lead. The sum is then on a scale between the two.
        pairs = {m: (left.scale.get(m, S.Zero), right.scale.get(m, S.Zero)) for m in {**left.scale, **right.scale}}
        scale = {
            m: a if a == b else self._drifting_symbol(self._value(a).union(self._value(b)))
            for m, (a, b) in pairs.items()
        }
        alike = (left.ball > 0 and right.ball > 0) or (left.ball < 0 and right.ball < 0)
        return TailGerm(left.ball + right.ball if alike else arb(0, (abs(left.ball) + abs(right.ball)).upper()), scale)

    def _refined(self, node: Expr, germ: TailGerm) -> TailGerm:
        """Where leading terms may cancel, take the limits out of the functions, and try again."""
        if not germ.ball.contains(0) or self._refining or not germ.ball.is_finite():
            return germ
        self._refining = True
        other = self.without_limits(node)
        known, self._germs = self._germs, {self.w: self._germs[self.w]}
        better = self.germ(other)
        self._refining, self._germs = False, known
        gain = self._range(_on_scale(better, germ))
        return better if gain.is_finite() else germ

    def without_limits(self, expr: Expr) -> Expr:
        """The same function, in a form where the limits of erf, atan and tanh have had the chance to cancel."""
        return factored(transformed(expr, self._without_limit))

    def _without_limit(self, node: Expr) -> Expr:
        """A bounded function of a large argument, as its limit plus a small part."""
        if not isinstance(node, _WITH_LIMITS) or self.w not in symbols_of(node):
            return node
        at_infinity, side = RECORDS[type(node)].at_infinity, self._infinite_side(self.germ(node.args[0]))
        return at_infinity(side, node.args[0]) if at_infinity and side else node

    def _infinite_side(self, germ: TailGerm) -> int | None:
        """The sign of a function that is not bounded and keeps away from 0. None for any other."""
        if self._range(germ).is_finite() or not self._range(_reciprocal(germ)).is_finite():
            return None
        return ball_sign(germ.ball)

    def _power(self, node: Expr) -> TailGerm:
        """A constant exponent multiplies the scale. Any other goes through the exponential."""
        base, power = node.args
        if self.w in symbols_of(power):
            if base.is_Rational and base < 0:  # only in sums, where the power is an integer
                return _product(TailGerm(arb(0, 1), {}), self.germ((-base) ** power))
            return self.germ(exp(power * log(base), evaluate=False))
        germ, operation = self.germ(base), ball_operation(node)
        if not germ.ball.is_finite() and (exponent := self._exponent_beyond_the_scale(base)) is not None:
            rest = Add(*(term * exp(-exponent) for term in base.args))
            return _product(self.germ(exp(power * exponent)), self.germ(rest**power))
        assert operation is not None
        return TailGerm(operation(germ.ball, self._value(power)), {m: c * power for m, c in germ.scale.items()})

    def _exponent_beyond_the_scale(self, total: Expr) -> Expr | None:
        """g, if just one exp(g) among the factors of a sum's terms grows too fast to have a germ."""
        factors = {factor for term in total.args for factor in Mul.make_args(term)} if total.is_Add else set()
        found = [f.args[0] for f in factors if isinstance(f, exp) and not self.germ(f).ball.is_finite()]
        return found[0] if len(found) == 1 and self.germ(exp(-found[0])).ball.is_finite() else None

    def _exponential(self, term: Expr) -> TailGerm:
        """exp(term)."""
        germ = self.germ(term)
        if (values := self._range(germ)).is_finite() or not germ.ball.is_finite():
            return TailGerm(values.exp(), {})
        if set(germ.scale) <= {_LOG, _LOG_LOG}:
            monomial = germ.scale.get(_LOG, S.Zero), germ.scale.get(_LOG_LOG, S.Zero)
            exact = term / (self.w ** monomial[0] * log(self.w) ** monomial[1])
            return TailGerm(
                arb(1), {monomial: self._drifting_symbol(germ.ball) if self.w in symbols_of(exact) else exact}
            )
        # Beyond every power, as in exp(-exp(w)): a bound from above is enough.
        slack = self._range(_product(_reciprocal(germ), self._germs[self.w]))
        if not (germ.ball < 0 and slack.is_finite()):
            return _NOTHING
        return TailGerm(_UNIT, {(S.One, S.Zero): self._drifting_symbol(-(1 / slack.abs_upper()).min(_FASTEST_DECAY))})

    def _logarithm(self, argument: Expr) -> TailGerm:
        """The germ of log(argument). Near 1, that is argument - 1 over a number between 1 and the argument."""
        germ = self.germ(argument)
        if not germ.scale and germ.ball.contains(1):
            small = self.germ(argument - 1)
            return (
                TailGerm(small.ball / germ.ball, small.scale)
                if small.ball.is_finite()
                else TailGerm(germ.ball.log(), {})
            )
        total = TailGerm(germ.ball.log(), {})
        for (p, k), c in germ.scale.items():
            if (p, k) == _LOG_LOG:
                term = TailGerm(self._value(c) * _UNIT, {_LOG_LOG: S.Half})
            else:
                term = TailGerm(self._value(c), {m: n for m, n in ((_LOG, p), (_LOG_LOG, k)) if n != 0})
            total = self._sum(term, total)
        return total

    def _gamma(self, argument: Expr) -> TailGerm:
        """Stirling's formula, with its remainder, at a*w + b."""
        line = dense(argument, self.w)
        if line is None or len(line) != 2:
            return self._function(sp.gamma(argument))
        b, a = map(self._value, line)
        small = (1 / (a * self.start)).union(0)
        if not (a > 0 and 1 + b * small > 0):
            return _NOTHING
        rest = b * (1 + (b - 0.5) * small) / (1 + b * small) - b + _UNIT * small / (12 * (1 + b * small))
        scale = {(S.One, S.One): line[1], (S.One, S.Zero): line[1] * (log(line[1]) - 1), _LOG: line[0] - S.Half}
        return TailGerm((2 * arb.pi()).sqrt() * a ** (b - 0.5) * rest.exp(), {m: c for m, c in scale.items() if c != 0})

    def _function(self, node: Expr) -> TailGerm:
        record = RECORDS.get(type(node))
        candidates = () if record is None else self._germs_from(record, node)
        return next((germ for germ in candidates if germ.ball.is_finite()), _NOTHING)

    def _germs_from(self, record: FunctionRecord, node: Expr) -> Iterator[TailGerm]:
        """What each part of a function's record says of it, the sharpest first."""
        values, u = [self._range(self.germ(argument)) for argument in node.args], node.args[record.variable]
        inner, side = self.germ(u), self._infinite_side(self.germ(u))
        if record.ball and all(value.is_finite() for value in values):
            if record.parity == ODD and inner.scale:
                # By the mean value theorem, f(u) is u times a slope between 0 and u.
                yield TailGerm(inner.ball * self._slopes(node.func, values[0].union(0)), inner.scale)
            yield TailGerm(record.ball(*values), {})
        orders = [self.germ(own).ball for place, own in enumerate(node.args) if place != record.variable % len(values)]
        if record.envelope_at_zero and inner.ball > 0 and not side and all(order >= 0 for order in orders):
            yield self.germ(record.envelope_at_zero(self._drifting_symbol(_UNIT), *node.args))
        if record.envelope and (side or not record.is_bounded) and all(order >= 0 for order in orders):
            if inner.ball > 0:
                yield self.germ(record.envelope(self._drifting_symbol(_UNIT), *node.args))
            elif inner.ball < 0 and record.parity:
                yield self.germ(record.parity * record.envelope(self._drifting_symbol(_UNIT), -u))
        if record.at_infinity and side:
            yield self.germ(record.at_infinity(side, u))
        if record.is_bounded:
            yield TailGerm(arb.union(*map(self._value, record.values)), {})
        if record.definition:
            yield self.germ(record.definition(*node.args))

    def _slopes(self, function: type, ball: arb) -> arb:
        """The values of the derivative on a ball. Its formula is tighter than its series, but may be 0/0."""
        point = self._drifting_symbol(ball)
        slopes = self._value(derivative(function(point), point))
        return slopes if slopes.is_finite() else taylor(function(point), point, ball, 2)[1]

    def _implicit(self, node: Expr) -> TailGerm:
        """A root lies between its ends, and an integral is its length times a mean of its integrand."""
        if not (hasattr(node, "enclosure") and hasattr(node, "low")) or isinstance(node, sp.Sum):
            return _NOTHING
        if not isinstance(node, sp.Integral):
            return TailGerm(self._range(self.germ(node.low)).union(self._range(self.germ(node.high))), {})
        if self.w not in symbols_of(node.function):
            (low, before), (high, after) = (self._fixed_limit(node, end) for end in (node.low, node.high))
            if (before + after).is_finite():
                return TailGerm(self._value(node.func(node.function, (node.variable, low, high))) + before + after, {})
        point = node.low + self._drifting_symbol(_UNIT) * (node.high - node.low)
        return self.germ(Mul(node.high - node.low, node.function.xreplace({node.variable: point})))

    def _fixed_limit(self, integral: Expr, end: Expr) -> tuple[Expr, arb]:
        """A limit without w in it, and a bound on what that changes in the integral."""
        if self.w not in symbols_of(end):
            return end, arb(0)
        germ = self.germ(end)
        if (values := self._range(germ)).is_finite():
            return self._drifting_symbol(values), arb(0)
        least, side = (1 / self._range(_reciprocal(germ)).abs_upper()).lower(), 1 if germ.ball > 0 else -1
        if not least > 3:
            return end, UNKNOWN
        beyond = integral.function.xreplace({integral.variable: side * self.w}) * self.w
        return self._drifting_symbol(side * least), Growth(self.w, least, self.at, {}).tail(beyond)


def _reciprocal(germ: TailGerm) -> TailGerm:
    return TailGerm(1 / germ.ball, {monomial: -coefficient for monomial, coefficient in germ.scale.items()})


def _on_scale(germ: TailGerm, other: TailGerm) -> TailGerm:
    return _product(germ, _reciprocal(TailGerm(arb(1), other.scale)))


def _product(left: TailGerm, right: TailGerm) -> TailGerm:
    scale = dict(left.scale)
    for monomial, coefficient in right.scale.items():
        scale[monomial] = scale.get(monomial, S.Zero) + coefficient
    return TailGerm(left.ball * right.ball, {m: c for m, c in scale.items() if c != 0})
