"""Finite features that are independent within each of two classes, and the table of their weighted masses."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value
from marginsym.geometry.table import TableGeometry
from marginsym.narration.table import MOST_TERMS
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import unpacked
from marginsym.routes.base import OffRoute, Route, Steps, require_equal
from marginsym.steps import joined, maths, step
from marginsym.steps.phrases import chain

PRODUCT = step("The probability of a point in a class is the product of those of its features.")


class FiniteFeatures(Route):
    def likelihood_ratio(self) -> Steps:
        yield PRODUCT

    def risk(self, rule: object, value: Expr) -> Steps:
        """The Bayes rule loses the smaller entry of each row of the table."""
        geometry, losses = self.model.geometry, self.model.losses
        table = self.model.actions().population.distribution
        assert isinstance(geometry, TableGeometry) and isinstance(table, TableDistribution)
        if rule is not None or not losses.prices_errors_only or len(table.points) > MOST_TERMS:
            raise OffRoute
        costs = losses.rows[1][0], losses.rows[0][1]
        rows = (zip(costs, map(unpacked, point.weights), strict=True) for point in table.points)
        least = [min(row, key=lambda pair: by_value(Mul(*pair))) for row in rows]
        require_equal(Add(*(cost * mass for cost, mass in least)), value)
        yield from (*geometry.setting(), *geometry.bayes_region().steps())
        terms = (tidy(mass) if cost is S.One else joined("·", [cost, tidy(mass)]) for cost, mass in least)
        priced = "" if losses.is_zero_one else ", each times the cost of missing that class"
        yield step(
            "It errs where the label is the one that it does not predict. So each point adds to the risk the smaller "
            f"of its joint probabilities with the two classes{priced}:",
            "{risk}.",
            risk=chain(maths("R(g^*)"), joined(" + ", terms), value),
        )
