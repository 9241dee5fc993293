"""An integrand near a singular or infinite end, in a variable s that runs to infinity and makes it smooth."""

from __future__ import annotations

from typing import Any

import sympy as sp
from flint import acb, acb_poly, arb, arb_poly, ctx
from sympy import Add, Dummy, Expr, Mul, Symbol, exp, log

from marginsym.exact.algebra.rewrite import by_definitions, is_open, nodes, transformed
from marginsym.exact.balls.enclose import enclose, taylor
from marginsym.exact.calculus import depends, derivative, substitute
from marginsym.exact.functions import DOMAINS, RECORDS
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.integrals.parts import with_logarithms_undone
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite

_W, _S, _U = Dummy("w"), Dummy("s"), Dummy("u")
# So many Taylor coefficients are looked at for the order of a zero at the end.
_MAX_ZERO_ORDER = 24
# The disc for Cauchy's bound shrinks until no singular point is near. A still smaller one would be of no use.
_MAX_HALVINGS = 40
# A sample value of w, at which the largest term of a sum is taken for the leading one. No proof depends on that.
_FAR = arb(2**30)


class _RemovableQuotient:
    """g(u)/u**order, where g has a zero of that order at 0. Near 0 its Taylor series spares the cancellation."""

    def __init__(self, g: Expr, order: int, radius: arb, most: arb, at: At) -> None:
        count = ctx.prec // 2
        coefficients = taylor(g, _U, arb(0), order + count, at)[order:]
        self._series: dict[bool, Any] = {False: arb_poly(coefficients), True: acb_poly(coefficients)}
        self._direct = {analytic: Evaluator(g / _U**order, [_U], at, analytic) for analytic in (False, True)}
        self._radius, self._count, self._most = radius, count, most / radius**order

    def __call__(self, u: Any, analytic: bool) -> Any:
        share = u.abs_upper() / self._radius
        if not share < 0.25:
            return self._direct[analytic](u)
        # Cauchy's bound on the coefficients that are left out
        error = arb(0, (2 * self._most * share**self._count).upper())
        return self._series[analytic](u) + (acb(error, error) if analytic else error)


class SingularEnd:
    """f dx from `start` to `end`, where x = end + (start - end)*exp(-s), or x = start + side*(exp(s) - 1).

    `side` is the direction from `start` to `end`, and the integral is taken from left to right. A `steep`
    infinite end has x = start + side*s, which suits exp(-exp(x)).
    """

    def __init__(self, f: Expr, x: Symbol, start: Expr, end: Expr, side: int, at: At, steep: bool = False) -> None:
        self._x, self._end, self._at = x, end, at
        self._quotients: dict[Symbol, _RemovableQuotient] = {}
        if is_infinite(end):
            distance, slope = (log(_W), 1) if steep else (_W - 1, _W)
            in_w = transformed(substitute(f, x, start + side * distance), lambda node: with_logarithms_undone(node, _W))
            in_w = transformed(in_w * slope, self._without_cancellation)
        else:
            self._reach = start - end
            in_w = self._near(transformed(f, _with_plain_singularity)) * -side * self._reach / _W
        self._far = {**at, _W: _FAR, **{name: quotient(1 / _FAR, False) for name, quotient in self._quotients.items()}}
        self._in_w = transformed(in_w, self._balanced)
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

    def _without_cancellation(self, node: Expr) -> Expr:
        """A power or logarithm of what cancels far out, such as 1 - erf(w), with the limits taken out of that."""
        if not (_is_singular(node) and depends(node.args[0], _W)):
            return node
        held, growth = node.args[0], Growth(_W, _FAR, self._at, {})
        cancels = Evaluator(held, [_W], self._at, analytic=False)(_FAR * arb(1, 2**-10)).contains(0)
        return node.func(growth.without_limits(held), *node.args[1:]) if cancels else node

    def _balanced(self, node: Expr) -> Expr:
        """With the largest power or exponential taken out of each base, since balls do not cancel."""
        if node.is_Mul:
            growing = [factor for factor in node.args if isinstance(factor, exp) and depends(factor, _W)]
            return exp(Add(*(e.args[0] for e in growing))) * Mul(*(e for e in node.args if e not in growing))
        if not (_is_singular(node) and depends(node.args[0], _W)):
            return node
        terms = Add.make_args(node.args[0])
        lead = max(map(_scale, terms), key=lambda scale: enclose(_logarithm(scale), self._far).mid())
        return _apart(node, lead, Add(*(self._balanced(term / lead) for term in terms)))

    def _near(self, node: Expr) -> Expr:
        """`node` in w = exp(s), with the power of w taken out of each part that vanishes at the end."""
        if not depends(node, self._x):
            return node
        if not (node.is_Mul or node.is_Pow) and (found := self._without_zero(node)) is not None:
            return found
        if not is_open(node):
            return substitute(node, self._x, self._end + self._reach / _W)
        arguments = [self._near(argument) for argument in node.args]
        if not _is_singular(node) or (depends(node.args[-1], self._x) and node.is_Pow):
            return node.func(*arguments)
        return _apart(node, _scale(arguments[0]), arguments[0] / _scale(arguments[0]))

    def _without_zero(self, node: Expr) -> Expr | None:
        """A part with a zero of proved order at the end, as that power of 1/w times a `_RemovableQuotient`; or None."""
        if node == self._x:
            return self._end + self._reach / _W
        if any(hasattr(part, "enclosure") and depends(part, self._x) for part in nodes(node)):
            return None  # a long Taylor series of a root or an integral would cost too much
        g = substitute(node, self._x, self._end + self._reach * _U)
        function = Evaluator(g, [_U], self._at, analytic=True)
        if not (first := function(acb(0))).is_finite() or not first.contains(0):
            return None
        coefficients, order, slope = taylor(g, _U, arb(0), _MAX_ZERO_ORDER, self._at), 0, node
        while order < _MAX_ZERO_ORDER - 1 and coefficients[order].contains(0):
            if not (coefficients[order].is_zero() or vanishes(substitute(slope, self._x, self._end))):
                break
            order, slope = order + 1, derivative(slope, self._x)
        if order == 1 and not depends(slope, self._x):
            return slope * self._reach / _W
        radius = arb(8)
        for _ in range(_MAX_HALVINGS if order else 0):
            most = function(acb(arb(0, radius), arb(0, radius))).abs_upper()
            if most < 2**16 * coefficients[order].abs_upper() * radius**order:
                name = Dummy("q")
                self._quotients[name] = _RemovableQuotient(g, order, radius, most, self._at)
                return name / _W**order
            radius /= 2
        return None


def _is_singular(node: Expr) -> bool:
    """Whether a node is a logarithm or a power that is singular where its first argument vanishes."""
    if node.is_Pow:
        return not (depends(node.exp, _W) or (node.exp.is_Integer and node.exp > 0))
    return isinstance(node, log)


def _scale(term: Expr) -> Expr:
    """The factors that are powers of w or exponentials in it."""
    pairs = (factor.as_base_exp() for factor in Mul.make_args(term) if depends(factor, _W))
    return Mul(*(base**power for base, power in pairs if base == _W or (base.is_number and base.is_positive)))


def _apart(node: Expr, scale: Expr, rest: Expr) -> Expr:
    """The logarithm or power `node`, taken of scale * rest."""
    if node.is_Pow:
        pairs = (factor.as_base_exp() for factor in Mul.make_args(scale))
        return Mul(*(base ** (power * node.exp) for base, power in pairs)) * rest**node.exp
    return _logarithm(scale) + log(rest)


def _logarithm(scale: Expr) -> Expr:
    """Factor by factor, so that a ball can hold it where the scale itself would overflow."""
    return Add(*(power * log(base) for base, power in (factor.as_base_exp() for factor in Mul.make_args(scale))))


def _with_plain_singularity(node: Expr) -> Expr:
    """A function whose singular points come from a power or a logarithm in its definition, through that."""
    if isinstance(node, sp.acos):
        return 2 * sp.asin(sp.sqrt((1 - node.args[0]) / 2))
    return by_definitions(node) if type(node) in DOMAINS and RECORDS[type(node)].unfolds_in_proofs else node


def _in_logarithm(expr: Expr) -> Expr:
    """With exp(s) for w, so that powers of w have no branch cut."""
    if not depends(expr, _W):
        return expr
    if expr == log(_W):
        return _S
    if expr == _W or (expr.is_Pow and expr.base == _W):
        return exp(_in_logarithm(expr.as_base_exp()[1]) * _S)
    return expr.func(*map(_in_logarithm, expr.args))
