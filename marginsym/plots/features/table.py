"""A model on finitely many points, in the order of its rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from marginsym.errors import brief
from marginsym.exact.signs.sign import compare
from marginsym.plots.classes import DrawnClass
from marginsym.plots.features.sampling import tallest
from marginsym.plots.features.stems import Stem, draw_stems, draw_threshold
from marginsym.plots.floats import number
from marginsym.plots.labels import formula
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import unpacked
from marginsym.problems.instance import Instance
from marginsym.steps import Letter

# So many names fit under the panel, turned upright.
_MOST_NAMED = 24
# So many letters fit side by side under the panel.
_LETTERS = 44


def draw_table(above: Axes, below: Axes, instance: Instance, classes: Sequence[DrawnClass]) -> None:
    """`classes` is empty unless class laws were given."""
    threshold, population = instance.geometry.cut.threshold, instance.population
    table = population.distribution
    assert isinstance(table, TableDistribution)
    pairs = zip(stems_of(table), map(unpacked, table.values(population.posterior(1))), strict=True)
    stems = [stem._replace(eta=number(eta), sign=compare(eta, threshold)) for stem, eta in pairs]
    draw_threshold(above, threshold)
    draw_stems(above, below, stems, threshold, classes)
    above.set(ylabel=formula("η({x})", x=_name(table)), ylim=(-0.05, 1.05))
    below.set_ylim(0, 1.15 * tallest([], stems, classes))
    name_the_rows(below, table)


def stems_of(table: TableDistribution) -> list[Stem]:
    """At the places 1, 2, …, with their masses and weights alone."""
    return [
        Stem(place, np.nan, number(unpacked(point.mass)), None, [number(unpacked(own)) for own in point.weights])
        for place, point in enumerate(table.points, 1)
    ]


def _name(table: TableDistribution) -> object:
    return list(table.features) or Letter("x")


def name_the_rows(below: Axes, table: TableDistribution) -> None:
    rows = table.points
    below.set(ylabel="probability", xlim=(0.5, len(rows) + 0.5))
    if len(rows) > _MOST_NAMED:
        below.set_xlabel("row")
        return
    labels = [brief(row.value, 16) for row in rows]
    is_crowded = len(rows) * (max(map(len, labels)) + 1) > _LETTERS
    below.set_xticks(range(1, len(rows) + 1), labels, rotation=90 * is_crowded, parse_math=False)
    below.set_xlabel(formula("({x})" if len(table.features) > 1 else "{x}", x=_name(table)))
