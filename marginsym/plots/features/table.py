"""A model on finitely many points, in the order of its rows."""

from __future__ import annotations

from matplotlib.axes import Axes
from sympy import Symbol

from marginsym.errors import brief
from marginsym.exact.signs.sign import compare
from marginsym.geometry.table import TableGeometry
from marginsym.plots.features.stems import Stem, draw_stems, draw_threshold
from marginsym.plots.floats import number
from marginsym.plots.labels import formula

# So many names fit under the panel, turned upright.
_MOST_NAMED = 24
# So many letters fit side by side under the panel.
_LETTERS = 44


def draw_table(above: Axes, below: Axes, geometry: TableGeometry) -> None:
    rows, threshold, name = geometry.rows, geometry.cut.threshold, geometry.points.name
    stems = [Stem(n, number(r.eta), number(r.mass), compare(r.eta, threshold)) for n, r in enumerate(rows, 1)]
    draw_threshold(above, threshold)
    draw_stems(above, below, stems, threshold)
    above.set(ylabel=formula("η({x})", x=name), ylim=(-0.05, 1.05), xlim=(0.5, len(rows) + 0.5))
    below.set(ylabel="probability", ylim=(0, 1.15 * max(stem.mass for stem in stems)))
    if len(rows) > _MOST_NAMED:
        below.set_xlabel("row")
        return
    labels = [brief(row.value, 16) for row in rows]
    is_crowded = len(rows) * (max(map(len, labels)) + 1) > _LETTERS
    below.set_xticks(range(1, len(rows) + 1), labels, rotation=90 * is_crowded, parse_math=False)
    below.set_xlabel(formula("{x}" if isinstance(name, Symbol) else "({x})", x=name))
