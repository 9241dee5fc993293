"""A product of positive fractions that is never multiplied out.

SymPy would spell out (3/7)^0.1234567 with millions of digits, and would do so again on loading an unevaluated power.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import arb
from sympy import Mul, Rational, Symbol, UnevaluatedExpr

from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.nodes import Enclosed


class HeldProduct(Enclosed, UnevaluatedExpr):
    is_positive = True
    is_commutative = True

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        return enclose(self.args[0])

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return held_product, (Mul.make_args(self.args[0]),)


def held_product(factors: Sequence[Rational]) -> HeldProduct:
    return HeldProduct(Mul(*factors, evaluate=False))
