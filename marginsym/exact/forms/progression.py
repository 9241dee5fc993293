"""An endless arithmetic progression, as a set that decides who its members are."""

from __future__ import annotations

import sympy
from sympy import Basic, Dummy, Expr, Lambda, S, Set
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.given import exact
from marginsym.exact.signs.sign import compare, floor_of, is_infinite
from marginsym.limits import DEFAULT_SECONDS, guarded


class ImageSet(sympy.ImageSet):
    """SymPy's own leaves `contains(2)` open for multiples of pi, and an open answer counts as true."""

    def _contains(self, other: Basic) -> Boolean | None:
        if symbols_of(self) or symbols_of(other):
            return super()._contains(other)
        if not isinstance(other, Expr) or is_infinite(other) or other.is_extended_real is False:
            return S.false
        return guarded(lambda: self._holds(exact(other, "the point")), DEFAULT_SECONDS)

    def _holds(self, point: Expr) -> Boolean:
        start, step = self._start_and_step()
        index = floor_of((point - start) / step)
        return S.true if compare(start + index * step, point) == 0 and index in self.base_set else S.false

    def as_relational(self, x: Expr) -> Boolean:
        start, step = self._start_and_step()
        index = (x - start) / step
        return sympy.Eq(sympy.Mod(index, 1), 0) & (S.true if self.base_set is S.Integers else index >= 0)

    def _start_and_step(self) -> tuple[Expr, Expr]:
        start, following = (substitute(self.lamda.expr, self.lamda.variables[0], index) for index in (S.Zero, S.One))
        return start, following - start


def progression(start: Expr, step: Expr, both_ways: bool) -> Set:
    k = Dummy("k", integer=True)
    return ImageSet(Lambda(k, start + step * k), S.Integers if both_ways else S.Naturals0)
