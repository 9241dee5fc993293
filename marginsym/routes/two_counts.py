"""Two Poisson counts with weights of one sign. One side of the Bayes boundary is then a finite staircase."""

from __future__ import annotations

from sympy import Add, Expr, S, exp, factorial

from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import floor_of, sign
from marginsym.routes.base import OffRoute, Structure
from marginsym.routes.classes import Chance, Chances
from marginsym.routes.counts import PoissonCounts
from marginsym.steps import Table, maths, step

# More steps than this make too long a table.
_MOST_ROWS = 12


class TwoCounts(PoissonCounts):
    def __init__(self, model: Structure, means: list[list[Expr]]) -> None:
        super().__init__(model, means)
        self.means = means

    def _stairs(self) -> tuple[int, list[int]]:
        """The action for small counts and, for each first count from 0 on, the greatest second one that has it."""
        first, second = self.weights
        if symbols_of(first + second + self.offset + self.level) or sign(first) * sign(second) <= 0:
            raise OffRoute
        action, tops = int(sign(first) < 0), list[int]()
        for count in range(_MOST_ROWS + 1):
            bound = tidy((self.level - self.offset - first * count) / second)
            # A tie goes to the action 1.
            if (top := floor_of(bound) if action else -floor_of(-bound) - 1) < 0:
                return action, tops
            tops.append(int(top))
        raise OffRoute

    def _mass(self, count: int, top: int, label: int) -> Expr:
        a, b = self.means[label]
        return a**count / factorial(count) * Add(*(b**j / factorial(j) for j in range(top + 1))) * exp(-a - b)

    def chances(self, rule: object) -> Chances:
        if rule is not None or self.weights[0] == self.weights[1]:
            return super().chances(rule)
        small, tops = self._stairs()
        if not tops:
            raise OffRoute
        masses = [[self._mass(count, top, label) for count, top in enumerate(tops)] for label in (0, 1)]

        def of(action: int, label: int) -> Chance:
            total = Add(*masses[label])
            value = total if action == small else S.One - total
            return Chance((), value, value)

        x, y = self.model.features
        told = step(
            "So it predicts ${a}$ at finitely many points: for each ${x}$ in the table, those with ${y} ≤ m$. In class "
            "$k$ they have the probability $Σ_({y}=0)^m f_k({x}, {y})$.",
            a=self.model.action_names[small], x=x, y=y,
        )  # fmt: skip
        header = [x, "$m$", *(maths('"in class " {k}', k=k) for k in self.model.label_names)]
        table = Table(header, [[count, *row] for count, row in enumerate(zip(tops, *masses, strict=True))])
        return Chances([told, table], "Adding up each column, and taking it from $1$ for the other action, gives", of)
