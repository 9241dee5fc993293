"""Where small margins come from, and what each place adds to the leading term."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sympy import Add, Expr, Mul, S, gamma, pi, sin

from marginsym.decision.boundary.charts import Chart
from marginsym.decision.boundary.germs import Germ
from marginsym.decision.boundary.part import Cores, Rate, SignedPatch
from marginsym.decision.boundary.surface import Weight, cofactors_on_each_side, smooth_point, weigh
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import Ring
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.probability.cut import Cut
from marginsym.probability.space.algebra.exponentials import with_exponentials_joined
from marginsym.probability.space.algebra.formulas import at, squared_gradient


@dataclass(frozen=True, eq=False)
class RegularLocus:
    """A smooth piece of the threshold set, or a normal crossing of pieces that have one exponent."""

    part: SignedPatch
    cores: Cores
    chart: Chart | None = None

    @property
    def rate(self) -> Rate:
        return Rate(self.part.exponent(self.cores[0]), len(self.cores) - 1)

    @property
    def scale(self) -> Expr:
        """The constant of the rate, for ∏|g|^k <= t under the density ∏|g|^b, on one side of each core."""
        exponent, logs = self.rate
        return 1 / (exponent * math.factorial(logs) * Mul(*map(self.part.margin.order, self.cores)))

    def weigh(self) -> list[tuple[Expr, Weight]]:
        charts = None if self.chart is None else [self.chart]
        found = weigh(
            self.cores, cofactors_on_each_side(self.part, self.cores), self.rate.exponent, self.part.box, charts
        )
        return [(self.scale, weight) for weight in found]


Locus = RegularLocus | Germ


@dataclass(frozen=True)
class Contribution:
    """A locus whose constant is positive. `weights` is None if no more than that is known."""

    locus: Locus
    weights: list[tuple[Expr, Weight]] | None

    @staticmethod
    def of(locus: Locus) -> Contribution | None:
        try:
            weights = locus.weigh()
        except Unsupported:
            if (massive := is_massive(locus)) is None:
                raise
            return Contribution(locus, None) if massive else None
        return Contribution(locus, weights) if weights else None

    @property
    def constant(self) -> Expr:
        return collected(scale * weight.sides * weight.integration.value for scale, weight in self.weights or ())


def is_massive(locus: Locus) -> bool | None:
    """Whether its constant is positive, if that shows without an integral."""
    if isinstance(locus, Germ):
        return (locus.against_branches < 0 and locus.is_decisive) or None
    if len(locus.cores) > 1:
        return None
    sides = cofactors_on_each_side(locus.part, locus.cores)
    found = [(side, point) for side in sides if (point := smooth_point(locus.cores[0], side, locus.part.box))]
    return any(sign(at(side.density, point)) for side, point in found) or (None if found else False)


def collected(terms: Iterable[Expr]) -> Expr:
    """The sum in its shorter form, with or without Euler's reflection formula."""

    def reflected(node: Expr) -> Expr:
        high = isinstance(node, gamma) and node.args[0].is_Rational and S.Half < node.args[0] < 1
        return pi / (sin(pi * node.args[0]) * gamma(1 - node.args[0])) if high else node

    whole = Add(*terms)
    return min((tidy(factored(form)) for form in (whole, transformed(whole, reflected))), key=size)


def coefficient(part: SignedPatch, core: Expr, way: int, cut: Cut) -> Expr:
    """a = h·|∇g|^k, with the sign that it has on one side."""
    square = on_piece(squared_gradient(core, part.box), core)
    cofactor = on_piece(part.margin.near({core: S(way)}), core)
    return tidy(cofactor / cut.slope * square ** (part.margin.order(core) / 2))


def on_piece(expr: Expr, core: Expr) -> Expr:
    """A formula in fewer features for `expr` where the core is 0, if dividing its sums by the core gives one."""

    def reduced(node: Expr) -> Expr:
        if not node.is_Add:
            return node
        ring = Ring(node, core)
        (top, bottom), (divisor, _) = ring.fraction(node), ring.fraction(core)
        return min(node, ring.expr(top % divisor) / ring.expr(bottom), key=lambda form: len(symbols_of(form)))

    return transformed(with_exponentials_joined(expr), reduced)
