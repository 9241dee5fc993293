"""A product of positive fractions that is never multiplied out.

SymPy would spell out (3/7)^0.1234567 with millions of digits, and would do so again on loading an unevaluated power.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import arb, ctx
from mpmath.libmp import from_man_exp
from sympy import Float, Mul, Rational, Symbol, UnevaluatedExpr

from marginsym.exact.balls.enclose import enclose


class HeldProduct(UnevaluatedExpr):
    is_positive = True
    is_commutative = True

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        return enclose(self.args[0])

    def _eval_evalf(self, prec: int) -> Float:
        # SymPy's own evaluation of a long product takes quadratic time.
        with ctx.workprec(prec + 64):
            mantissa, exponent = self.enclosure({}).mid().man_exp()
        return Float(from_man_exp(int(mantissa), int(exponent)), precision=prec)

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return held_product, (Mul.make_args(self.args[0]),)


def held_product(factors: Sequence[Rational]) -> HeldProduct:
    return HeldProduct(Mul(*factors, evaluate=False))
