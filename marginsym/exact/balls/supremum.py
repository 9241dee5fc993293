"""Suprema without a closed form, as exact objects with proved digits."""

from __future__ import annotations

import math
import pickle
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from flint import arb, ctx
from sympy import Basic, Dummy, Expr, Interval, Rational, S, Set, Symbol
from sympy.core.symbol import Str

from marginsym.errors import Unsupported
from marginsym.exact.balls.enclose import UNKNOWN, ball_sign, enclose
from marginsym.exact.balls.implicit import point_between
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.calculus import bound, shown_as, substitute, symbols_of
from marginsym.exact.given import exact_expression, meant
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.sympy_internals import raw_node

# A session seldom holds more answers of this kind, and each keeps a model alive.
_KEPT_PROBLEMS = 64
# A double integral errs by about so many bits more than the precision, and a slope is worked out with a few to spare.
_SLACK_BITS, _SPARE_BITS = 16, 8
# So many of the last tangents are tried on each new bracket.
_RECENT = 3


class Statement(NamedTuple):
    """The supremum of a function as its variable ranges over a set."""

    function: Expr
    variable: Symbol
    domain: Set


class Supremum(Enclosed, Expr):
    """What all kinds share: how they print."""

    is_commutative = is_extended_real = is_slow = True
    is_number = property(lambda self: not symbols_of(self))
    statement: Statement

    def doit(self, **hints: Any) -> Expr:
        return self

    def _eval_derivative(self, symbol: Symbol) -> None:
        """A supremum has kinks where its best point jumps, so its derivative stays unevaluated."""

    def _sympystr(self, printer: Any) -> str:
        return f"Supremum({', '.join(map(printer._print, self.statement))})"

    def _latex(self, printer: Any) -> str:
        function, variable, domain = map(printer._print, self.statement)
        return rf"\sup_{{{variable} \in {domain}}} \left({function}\right)"

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)


class ConcaveSupremum(Supremum):
    """`ConcaveSupremum(function, t, low, high, slope)`, for a concave function with that slope between two finite ends.

    It needs values at single points only, and none at the ends.

    >>> from sympy import N, S, Symbol, cos, sin
    >>> t = Symbol("t")
    >>> N(ConcaveSupremum(sin(t) - t**2/2, t, S(0), S(1), cos(t) - t), 20)
    0.40048861211337893937
    """

    def __new__(cls, function: Expr, t: Symbol, low: Expr, high: Expr, slope: Expr) -> Expr:
        function, slope = (substitute(f, t, bound(t)) for f in (function, slope))
        return Expr.__new__(cls, function, bound(t), low, high, slope)

    bound_symbols = property(lambda self: [self.args[1]])

    @property
    def free_symbols(self) -> set[Basic]:
        return set(frozenset().union(*map(symbols_of, self.args))) - {self.args[1]}

    @property
    def statement(self) -> Statement:  # type: ignore[override]
        function, t, low, high, _ = self.args
        plain = shown_as(t, function)
        return Statement(substitute(function, t, plain), plain, raw_node(Interval, low, high, S.true, S.true))

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        """The function lies below its tangent at any point, and the largest value is at a zero of the slope.

        So that zero is needed to half the bits only. Each step of the secant method takes no more than it can use.
        """
        function, t, low, high, slope = self.args
        ends, tolerance = [enclose(low, at), enclose(high, at)], arb(2) ** (_SLACK_BITS - ctx.prec)
        samples: list[_Sample] = []
        best, error, run, bits = UNKNOWN, arb.pos_inf(), 0, 0
        for _ in range(2 * ctx.prec):
            if not ends[0] < (point := _next_point(ends, samples, run, tolerance.sqrt() / 2)) < ends[1]:
                break
            bits = min(max(bits, _bits_for(point, samples, tolerance.sqrt())), ctx.prec)
            with ctx.workprec(bits):
                here = enclose(slope, {**at, t: point})
            if way := ball_sign(-here):
                ends[way > 0], run = point, run + way if run * way > 0 else way
            elif bits < ctx.prec and samples and samples[-1].slope.contains(0):
                bits *= 2
            samples.append(_Sample(point, here, (ends[1] - ends[0]).upper()))
            for sample in samples[-_RECENT:]:
                if (rise := (sample.slope * (ends[0].union(ends[1]) - sample.point)).abs_upper()) < error:
                    best, error = sample.point, rise
            if error < abs(best) * tolerance or (not way and bits == ctx.prec):
                break
        return enclose(function, {**at, t: best}) + error.union(0) if error.is_finite() else UNKNOWN


class _Sample(NamedTuple):
    """A ball around the slope at a point, and the width of the proved bracket after it."""

    point: arb
    slope: arb
    width: arb


def _next_point(ends: Sequence[arb], samples: Sequence[_Sample], run: int, least: arb) -> arb:
    """The zero of the last secant, or a bisection where that does not help."""
    low, high = ends[0].upper(), ends[1].lower()
    if len(samples) < 2:
        return point_between(low, high, 3 if samples and not run else run)
    before, last = samples[-2:]
    step = last.slope.mid() * (last.point - before.point) / (before.slope - last.slope).mid()
    if abs(step) < (least := least * abs(last.point)):
        # A step past the zero closes the bracket from its far side.
        step += least if high - last.point > last.point - low else -least
    elif len(samples) > 3 and not (2 * last.width < samples[-4].width or 8 * abs(last.slope) < abs(before.slope)):
        step = UNKNOWN
    guess = (last.point + step).mid()
    return guess if low < guess < high else point_between(low, high, 2 * run * (abs(run) == len(samples)))


def _bits_for(point: arb, samples: Sequence[_Sample], least: arb) -> int:
    """The secant method nearly squares the error, which is about as large as the last step."""
    error = ((point - samples[-1].point) ** 2).max(least) if samples else arb(1)
    return _SLACK_BITS + _SPARE_BITS - min(int(float(error.log()) / math.log(2)), 0)


class Solver(Protocol):
    """From exact values of the parameters to the supremum. It can be pickled."""

    def exact(self, values: Mapping[Symbol, Expr]) -> Expr | None:
        """None if it has no other exact form."""

    def enclosure(self, values: Mapping[Symbol, Expr]) -> arb: ...


class DeferredSupremum(Supremum):
    """A supremum that is worked out once its parameters have values, by the solver that comes with it.

    Its arguments are a pickle of the statement, the parameters and the solver, and then a value for each parameter.
    So `subs` changes only those values. With numbers for all, `doit` gives the explicit form, which may be long.
    """

    @classmethod
    def of(cls, statement: Statement, parameters: Sequence[Symbol], solver: Solver) -> DeferredSupremum:
        contents = tuple(statement), tuple(parameters), solver
        try:
            packed = Str(pickle.dumps(contents).hex())
        except (pickle.PicklingError, AttributeError, TypeError):
            raise Unsupported("the supremum has no formula, and the labels of the model cannot be stored") from None
        # The solver itself knows what has been worked out so far, which a copy from the pickle would not.
        _contents(packed)[:] = contents
        return cls(packed, *parameters)

    def _unpacked(self) -> tuple[Statement, dict[Symbol, Expr], Solver]:
        if not (contents := _contents(self.args[0])):
            contents += pickle.loads(bytes.fromhex(self.args[0].name))
        statement, parameters, solver = contents
        return Statement(*statement), dict(zip(parameters, self.args[1:], strict=True)), solver

    @property
    def statement(self) -> Statement:  # type: ignore[override]
        (function, variable, domain), values, _ = self._unpacked()
        values = {name: value for name, value in values.items() if name != value}
        plain = shown_as(variable, *(value.xreplace({variable: Dummy(variable.name)}) for value in values.values()))
        return Statement(function.xreplace({variable: plain}).xreplace(values), plain, domain.xreplace(values))

    def _at(self, numbers: Mapping[Symbol, Expr]) -> tuple[Solver, dict[Symbol, Expr]]:
        _, values, solver = self._unpacked()
        return solver, {name: exact_expression(value.xreplace(numbers), str(name)) for name, value in values.items()}

    def doit(self, **hints: Any) -> Expr:
        if symbols_of(self):
            return self
        solver, values = self._at({})
        found = guarded(lambda: solver.exact(values), DEFAULT_SECONDS)
        return self if found is None else found

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        """Only for single values. A float stands for the number that was meant, as it does everywhere."""
        balls = {symbol: at[symbol] for symbol in symbols_of(self)}
        if not all(ball.is_exact() and ball.is_finite() and ball == float(ball) for ball in balls.values()):
            return UNKNOWN
        solver, values = self._at({x: Rational(*meant(float(ball)).as_integer_ratio()) for x, ball in balls.items()})
        return solver.enclosure(values)


@lru_cache(_KEPT_PROBLEMS)
def _contents(packed: Str) -> list[Any]:
    """The place for what a pickle holds. It is empty at first."""
    return []
