"""An expression compiled for many evaluations, on real balls or on complex ones.

On a complex ball, a finite result also proves that the expression is analytic there.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp
from flint import acb, arb, ctx
from sympy import Expr, Symbol

from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.balls.enclose import Operation, ball_operation, enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import derivative, symbols_of

# The values of the symbols.
At = Mapping[Symbol, arb]

NOT_ANALYTIC = acb("nan", "nan")
_SLICES = (4, 32)


class Complement(sp.Function):
    """erfc of a large positive argument, which SymPy would at times write as 2 minus that of a negative one."""


class Evaluator:
    """A function of `variables`. Other symbols have the values `at`."""

    def __init__(self, expr: Expr, variables: list[Symbol], at: At, analytic: bool) -> None:
        self._variables, self._at, self._analytic = variables, at, analytic
        self._slots: dict[Expr, int] = {variable: index for index, variable in enumerate(variables)}
        self._values: list[Any] = [None] * len(variables)
        self._steps: list[tuple[int, Operation, list[int]]] = []
        self._result = self._compile(expr)

    def __call__(self, *balls: Any) -> Any:
        values = [*balls, *self._values[len(balls) :]]
        for slot, operation, arguments in self._steps:
            value = values[slot] = operation(*[values[argument] for argument in arguments])
            if self._analytic and not value.is_finite():
                return NOT_ANALYTIC
        return values[self._result]

    def _compile(self, node: Expr) -> int:
        if node in self._slots:
            return self._slots[node]
        if symbols_of(node).isdisjoint(self._variables):
            value = enclose(node, self._at)
            self._values.append(acb(value) if self._analytic else value)
        else:
            operation = _complex_operation(node) if self._analytic else ball_operation(node)
            operation = operator.methodcaller("erfc") if isinstance(node, Complement) else operation
            arguments = [self._compile(argument) for argument in (node.args if operation else self._variables)]
            self._steps.append((len(self._values), operation or self._opaque(node), arguments))
            self._values.append(None)
        self._slots[node] = len(self._values) - 1
        return self._slots[node]

    def _opaque(self, node: Expr) -> Operation:
        variables, at = self._variables, self._at
        if isinstance(node, sp.Integral) and hasattr(node, "enclosure"):
            return _inner_integral(node, variables, at, self._analytic)
        if not self._analytic:
            return lambda *balls: enclose(node, {**at, **dict(zip(variables, balls, strict=True))})
        if isinstance(node, (Root, Inverse)):
            return _continued_solution(node, variables, at)
        plain = by_definitions(node)
        return Evaluator(plain, variables, at, True) if plain != node else lambda *_: NOT_ANALYTIC


def _centres(variables: list[Symbol], balls: tuple[acb, ...], at: At) -> dict[Symbol, arb]:
    return {**at, **{variable: ball.real.mid() for variable, ball in zip(variables, balls, strict=True)}}


def _continued_solution(node: Root | Inverse, variables: list[Symbol], at: At) -> Operation:
    """By Krawczyk's test, a box with just one solution for each value of the variables, on which it is analytic."""
    unknown = sp.Dummy()
    residual = node.residual(unknown)
    value, slope = (Evaluator(e, [*variables, unknown], at, True) for e in (residual, derivative(residual, unknown)))

    def operation(*balls: acb) -> acb:
        here = _centres(variables, balls, at)
        centre = acb(enclose(node, here).mid())
        pivot = slope(*(ball.mid() for ball in balls), centre).mid()
        step = value(*balls, centre) / pivot
        reach = arb(0, 3 * step.abs_upper())
        box = centre + acb(reach, reach)
        image = centre - step + (1 - slope(*balls, box) / pivot) * acb(reach, reach)
        within = enclose(node.low, here) < box.real and box.real < enclose(node.high, here)
        return image if within and box.is_finite() and box.contains_interior(image) else NOT_ANALYTIC

    return operation


def _inner_integral(node: Any, variables: list[Symbol], at: At, analytic: bool) -> Operation:
    """Off the real line this is a rough bound, since quadrature needs no more."""
    y = sp.Dummy()
    fixed = [end for end in (node.low, node.high) if symbols_of(end).isdisjoint(variables)]
    only_one_end_moves = len(fixed) == 1 and (symbols_of(node.function) - {node.variable}).isdisjoint(variables)
    function = Evaluator(node.function.xreplace({node.variable: y}), [*variables, y], at, True)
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


def _complex_operation(node: Expr) -> Operation | None:
    if node.is_Pow and node.exp.is_Integer:
        power = int(node.exp)
        return lambda z, _: z**power if power > 0 else (1 / z) ** -power
    if isinstance(node, sp.LambertW) and len(node.args) > 1:
        return None
    if isinstance(node, sp.besseli) and node.args[0].is_Integer:
        return lambda n, z: z.bessel_i(n)
    return _COMPLEX.get(type(node))


def _where(allowed: Callable[[acb], bool], function: Operation) -> Operation:
    """`function`, if its last argument keeps off its branch cuts."""
    return lambda *balls: function(*balls) if allowed(balls[-1]) else NOT_ANALYTIC


def _off_real_rays(z: acb) -> bool:
    return bool(abs(z.real) < 1 or not z.imag.contains(0))


def _off_imaginary_rays(z: acb) -> bool:
    return bool(abs(z.imag) < 1 or not z.real.contains(0))


def _right_half(z: acb) -> bool:
    return bool(z.real > 0)


def _odd(near: Operation, far: Operation) -> Operation:
    """An odd function with another formula right of 1, where flint's own loses all on a wide box."""
    return lambda z: far(z) if z.real > 1 else -far(-z) if z.real < -1 else near(z)


_tanh = _odd(acb.tanh, lambda z: 2 / (1 + (-2 * z).exp()) - 1)
_atan = _odd(acb.atan, lambda z: arb.pi() / 2 - (1 / z).atan())
_asinh = _odd(acb.asinh, lambda z: z.log() + (1 + (1 + (1 / z) ** 2).sqrt(analytic=True)).log(analytic=True))


_COMPLEX: dict[type, Operation] = {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    sp.Pow: lambda base, power: base.pow(power, analytic=True),
    sp.log: lambda z: z.log(analytic=True),
    **{
        getattr(sp, name): operator.methodcaller(name.lower())
        for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "sinc", "erf", "erfc", "erfi", "gamma", "Si", "Shi")
    },
    **{getattr(sp, name): _where(_off_real_rays, getattr(acb, name)) for name in ("asin", "acos", "atanh")},
    sp.atan: _where(_off_imaginary_rays, _atan),
    sp.asinh: _where(_off_imaginary_rays, _asinh),
    sp.tanh: _tanh,
    # SymPy writes the root of a real square so.
    sp.Abs: lambda z: z if z.real > 0 else -z if z.real < 0 else NOT_ANALYTIC,
    sp.acot: lambda z: _where(_off_imaginary_rays, _atan)(1 / z),
    sp.acosh: _where(lambda z: z.real > 1, acb.acosh),
    sp.LambertW: _where(lambda z: z.real > -arb(-1).exp(), acb.lambertw),
    sp.Ei: lambda z: z.ei() if z.real > 0 else -(-z).expint(1) if z.real < 0 else NOT_ANALYTIC,
    sp.Ci: _where(_right_half, acb.ci),
    sp.loggamma: _where(_right_half, acb.lgamma),
    sp.zeta: lambda s, *shift: s.zeta(*shift) if all(map(_right_half, shift)) else NOT_ANALYTIC,
    sp.polygamma: _where(_right_half, lambda n, z: z.polygamma(n)),
    sp.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    sp.lowergamma: _where(_right_half, lambda shape, z: z.gamma_lower(shape)),
    sp.uppergamma: _where(_right_half, lambda shape, z: z.gamma_upper(shape)),
    sp.betainc: _where(
        lambda z: z.real > 0 and z.real < 1, lambda a, b, low, z: z.beta_lower(a, b) if low == 0 else NOT_ANALYTIC
    ),
    **{
        getattr(sp, f"bessel{kind}"): _where(_right_half, lambda n, z, k=kind: getattr(z, f"bessel_{k}")(n))
        for kind in "ijky"
    },
}
