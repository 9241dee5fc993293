"""An expression compiled for many evaluations, on real balls or on complex ones.

On a complex ball, a finite result also proves that the expression is analytic there.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp
from flint import acb, arb, ctx
from sympy import Expr, Symbol

from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.balls.enclose import ball_operation, complex_operation, enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.evaluation import Operation, compile_program
from marginsym.exact.functions.branch_cuts import NOT_ANALYTIC, krawczyk
from marginsym.limits import spend

# The values of the symbols.
At = Mapping[Symbol, arb]

# Into how many parts the range of an inner integral is cut for a rough bound: few, and if that fails, more.
_SLICES = (4, 32)
# A value to so many bits takes about one step of `limits.spend`.
_BITS_PER_STEP = 128


class Evaluator:
    """A function of `variables`, on complex balls if `analytic`. Other symbols have the values `at`."""

    def __init__(self, expr: Expr, variables: list[Symbol], at: At, analytic: bool) -> None:
        self._variables, self._at, self._analytic = variables, at, analytic
        self._program = compile_program(expr, variables, complex_operation if analytic else ball_operation)
        constants = [enclose(node, at) for node in self._program.constants]
        self._constants = list(map(acb, constants)) if analytic else constants
        self._opaque = {
            node: self._of_the_variables(node) for node, known, _ in self._program.instructions if not known
        }

    def __call__(self, *balls: Any) -> Any:
        spend(1 + ctx.prec // _BITS_PER_STEP)
        value = self._program.run([*balls, *self._constants], lambda node: self._opaque[node](*balls), self._analytic)
        return NOT_ANALYTIC if self._analytic and not value.is_finite() else value

    def _of_the_variables(self, node: Expr) -> Operation:
        """A node that is not worked out from its arguments."""
        variables, at = self._variables, self._at
        if isinstance(node, sp.Integral) and hasattr(node, "enclosure"):
            return _inner_integral(node, variables, at, self._analytic)
        if not self._analytic:
            return lambda *balls: enclose(node, {**at, **dict(zip(variables, balls, strict=True))})
        if isinstance(node, (Root, Inverse)):
            return _continued_solution(node, variables, at)
        plain = by_definitions(node)
        return Evaluator(plain, variables, at, analytic=True) if plain != node else lambda *_: NOT_ANALYTIC


def _centres(variables: list[Symbol], balls: tuple[acb, ...], at: At) -> dict[Symbol, arb]:
    """`at`, with the real midpoints of the balls for the variables."""
    return {**at, **{variable: ball.real.mid() for variable, ball in zip(variables, balls, strict=True)}}


def _continued_solution(node: Root | Inverse, variables: list[Symbol], at: At) -> Operation:
    """By Krawczyk's test, a box with just one solution for each value of the variables, on which it is analytic."""
    unknown = sp.Dummy()
    residual = node.residual(unknown)
    value, slope = (
        Evaluator(e, [*variables, unknown], at, analytic=True) for e in (residual, derivative(residual, unknown))
    )

    def operation(*balls: acb) -> acb:
        here = _centres(variables, balls, at)
        centre = acb(enclose(node, here).mid())
        low, high = enclose(node.low, here), enclose(node.high, here)

        def slope_on(box: acb) -> acb:
            return slope(*balls, box) if low < box.real and box.real < high else NOT_ANALYTIC

        return krawczyk(centre, value(*balls, centre), slope(*(ball.mid() for ball in balls), centre).mid(), slope_on)

    return operation


def _inner_integral(node: Any, variables: list[Symbol], at: At, analytic: bool) -> Operation:
    """An integral as a function of the variables. Off the real line a rough bound does for quadrature."""
    y = sp.Dummy()
    fixed = [end for end in (node.low, node.high) if symbols_of(end).isdisjoint(variables)]
    only_one_end_moves = len(fixed) == 1 and (symbols_of(node.function) - {node.variable}).isdisjoint(variables)
    function = Evaluator(node.function.xreplace({node.variable: y}), [*variables, y], at, analytic=True)
    ends = [Evaluator(end, variables, at, analytic) for end in (node.low, node.high)]
    anchors: list[tuple[Expr, arb]] = []

    def real(here: At) -> arb:
        if not only_one_end_moves:
            return enclose(node, here)
        # The fixed end may be infinite or singular, so the part next to it is worked out once.
        side, moving = (1, node.high) if fixed[0] == node.low else (-1, node.low)
        if not anchors:
            if not (ball := enclose(moving, here)).is_finite() or ball.rel_accuracy_bits() < ctx.prec // 2:
                return enclose(node, here)
            anchor = from_fmpq(exactly(ball.mid()))
            anchors.append((anchor, enclose(node.func(node.function, (node.variable, fixed[0], anchor)), at)))
        anchor, known = anchors[0]
        return side * (known + enclose(node.func(node.function, (node.variable, anchor, moving)), here))

    def bound(*balls: acb) -> acb:
        low, high = (end(*balls) for end in ends)
        if only_one_end_moves:
            here, (side, box) = _centres(variables, balls, at), (1, high) if fixed[0] == node.low else (-1, low)
            change = side * (box - enclose(node.high if side > 0 else node.low, here)) * function(*balls, box)
            return real(here) + change if change.is_finite() else NOT_ANALYTIC
        for slices in _SLICES:
            shares = (arb(2 * index + 1, 1) / (2 * slices) for index in range(slices))
            total = (high - low) * sum(function(*balls, low + (high - low) * share) for share in shares) / slices
            if total.is_finite():
                return total
        return NOT_ANALYTIC

    return bound if analytic else lambda *balls: real({**at, **dict(zip(variables, balls, strict=True))})
