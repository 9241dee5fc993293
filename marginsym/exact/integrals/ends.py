"""An integrand near a singular or infinite end, in a variable s that runs to infinity and makes it smooth."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp
from flint import acb, acb_poly, arb, arb_poly, ctx
from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, exp, log

from marginsym.exact.calculus import depends, derivative, substitute
from marginsym.exact.enclose import enclose, taylor
from marginsym.exact.identity import vanishes
from marginsym.exact.integrals.evaluator import Evaluator
from marginsym.exact.integrals.growth import Growth
from marginsym.exact.rewrite import by_definitions, is_open, nodes, transformed
from marginsym.exact.sign import is_infinite

_W, _S, _U = Dummy("w", positive=True), Dummy("s"), Dummy("u")
_HIGHEST_ORDER = 24
_HALVINGS = 40
_FAR = arb(2**30)


class _Quotient:
    """g(u)/u**order, where g has a zero of that order at 0. Near 0 its Taylor series spares the cancellation."""

    def __init__(self, g: Expr, order: int, radius: arb, most: arb, at: Mapping[Symbol, arb]) -> None:
        count = ctx.prec // 2
        coefficients = taylor(g, _U, arb(0), order + count, at)[order:]
        self._series = {False: arb_poly(coefficients), True: acb_poly(coefficients)}
        self._direct = {analytic: Evaluator(g / _U**order, [_U], at, analytic) for analytic in (False, True)}
        self._radius, self._count, self._most = radius, count, most / radius**order

    def __call__(self, u: Any, analytic: bool) -> Any:
        share = u.abs_upper() / self._radius
        if not share < 0.25:
            return self._direct[analytic](u)
        # Cauchy's bound on the coefficients that are left out
        error = arb(0, (2 * self._most * share**self._count).upper())
        return self._series[analytic](u) + (acb(error, error) if analytic else error)


class End:
    """f dx from `start` to `end`, where x = end + (start - end)*exp(-s), or x = start + side*(exp(s) - 1).

    `side` is the direction from `start` to `end`, and the integral is taken from left to right.
    """

    def __init__(self, f: Expr, x: Symbol, start: Expr, end: Expr, side: int, at: Mapping[Symbol, arb]) -> None:
        self._x, self._end, self._at = x, end, at
        self._quotients: dict[Symbol, _Quotient] = {}
        if is_infinite(end):
            self._in_w = transformed(substitute(f, x, start + side * (_W - 1)) * _W, self._balanced)
        else:
            self._reach = start - end
            self._in_w = self._near(transformed(f, _with_plain_singularity)) * -side * self._reach / _W
        in_s, variables = _in_logarithm(self._in_w), [_S, *self._quotients]
        self._evaluators = {analytic: Evaluator(in_s, variables, at, analytic) for analytic in (False, True)}

    def __call__(self, s: Any, analytic: bool) -> Any:
        values = [quotient((-s).exp(), analytic) for quotient in self._quotients.values()]
        return self._evaluators[analytic](s, *values)

    def tail(self, s: int) -> arb:
        """A ball around the integral from `s` on."""
        near = arb(-s).exp().union(0)
        drifting = {name: quotient(near, False) for name, quotient in self._quotients.items()}
        return Growth(_W, arb(s).exp(), self._at, drifting).tail(self._in_w)

    def _balanced(self, node: Expr) -> Expr:
        """With the largest power or exponential taken out of each base, since balls do not cancel."""
        if node.is_Mul:
            growing = [factor for factor in node.args if isinstance(factor, exp) and depends(factor, _W)]
            return exp(Add(*(e.args[0] for e in growing))) * Mul(*(e for e in node.args if e not in growing))
        if not (node.is_Pow and node.base.is_Add and depends(node.base, _W)) or depends(node.exp, _W):
            return node
        scales = [Mul(*(factor for factor in Mul.make_args(term) if _is_scale(factor))) for term in node.base.args]
        lead = max(scales, key=lambda scale: enclose(scale, {**self._at, _W: _FAR}).mid())
        powers = (base ** (exponent * node.exp) for base, exponent in (e.as_base_exp() for e in Mul.make_args(lead)))
        return Mul(*powers) * Add(*(self._balanced(term / lead) for term in node.base.args)) ** node.exp

    def _near(self, node: Expr) -> Expr:
        """`node` in w = exp(s), with the power of w taken out of each part that vanishes at the end."""
        if not depends(node, self._x):
            return node
        if not (node.is_Mul or node.is_Pow) and (found := self._without_zero(node)) is not None:
            return found
        if not is_open(node):
            return substitute(node, self._x, self._end + self._reach / _W)
        arguments = [self._near(argument) for argument in node.args]
        if isinstance(node, log) or (node.is_Pow and not node.exp.is_Integer):
            power = Mul(*(part for part in Mul.make_args(arguments[0]) if part.as_base_exp()[0] == _W))
            order, rest = power.as_base_exp()[1] if power != 1 else S.Zero, arguments[0] / power
            if node.is_Pow:
                return Pow(_W, order * arguments[1]) * Pow(rest, arguments[1])
            return order * log(_W) + log(rest)
        return node.func(*arguments)

    def _without_zero(self, node: Expr) -> Expr | None:
        if node == self._x:
            return self._end + self._reach / _W
        if any(hasattr(part, "enclosure") and depends(part, self._x) for part in nodes(node)):
            return None  # a long Taylor series of a root or an integral would cost too much
        g = substitute(node, self._x, self._end + self._reach * _U)
        function = Evaluator(g, [_U], self._at, True)
        if not (first := function(acb(0))).is_finite() or not first.contains(0):
            return None
        coefficients, order, slope = taylor(g, _U, arb(0), _HIGHEST_ORDER, self._at), 0, node
        while order < _HIGHEST_ORDER - 1 and coefficients[order].contains(0):
            if not (coefficients[order].is_zero() or vanishes(substitute(slope, self._x, self._end))):
                break
            order, slope = order + 1, derivative(slope, self._x)
        if order == 1 and not depends(slope, self._x):
            return slope * self._reach / _W
        radius = arb(8)
        for _ in range(_HALVINGS if order else 0):
            most = function(acb(arb(0, radius), arb(0, radius))).abs_upper()
            if most < 2**16 * coefficients[order].abs_upper() * radius**order:
                name = Dummy("q")
                self._quotients[name] = _Quotient(g, order, radius, most, self._at)
                return name / _W**order
            radius /= 2
        return None


def _is_scale(factor: Expr) -> bool:
    base = factor.as_base_exp()[0]
    return base == _W or (depends(factor, _W) and base.is_number and base.is_positive is True)


def _with_plain_singularity(node: Expr) -> Expr:
    if isinstance(node, sp.acos):
        return 2 * sp.asin(sp.sqrt((1 - node.args[0]) / 2))
    hidden = (sp.tan, sp.cot, sp.sec, sp.csc, sp.coth, sp.csch, sp.atanh, sp.acosh)
    return by_definitions(node) if isinstance(node, hidden) else node


def _in_logarithm(expr: Expr) -> Expr:
    """With exp(s) for w, so that powers of w have no branch cut."""
    if not depends(expr, _W):
        return expr
    if expr == log(_W):
        return _S
    if expr == _W or (expr.is_Pow and expr.base == _W):
        return exp(_in_logarithm(expr.as_base_exp()[1]) * _S)
    return expr.func(*map(_in_logarithm, expr.args))
