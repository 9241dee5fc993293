"""Eta above the law of X, and the stems that atoms have in both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from sympy import Expr

from marginsym.plots.classes import DrawnClass
from marginsym.plots.floats import number
from marginsym.plots.labels import formula, threshold_label
from marginsym.plots.style import GREY, INK

# More dots of full size would touch.
_MOST_DOTS = 80


class Stem(NamedTuple):
    """An atom. `sign` is that of eta minus the threshold, if it is known, and `weights` are the classes' shares."""

    place: float
    eta: float
    mass: float
    sign: int | None
    weights: Sequence[float] = ()


def draw_threshold(above: Axes, threshold: Expr) -> None:
    above.axhline(number(threshold), color=GREY, lw=0.8, ls="--", label=threshold_label(threshold))
    above.tick_params(labelbottom=False)
    above.margins(y=0.12)


def draw_stems(above: Axes, below: Axes, stems: Sequence[Stem], threshold: Expr, classes: Sequence[DrawnClass]) -> None:
    if not stems:
        return
    size, width = 4.5, 1.0
    if len(stems) > _MOST_DOTS:
        # Dots this small all look alike.
        size, width, stems = 1.5, 0.3, [stem._replace(sign=None) for stem in stems]
    places, etas, masses, *_ = zip(*stems, strict=True)
    above.vlines(places, number(threshold), etas, color=GREY, lw=width)
    if classes:
        draw_bars(below, stems, classes)
    else:
        below.vlines(places, 0, masses, color=INK, lw=width)
        below.plot(places, masses, "o", color=INK, ms=0.7 * size)
    kinds = {
        1: ("o", INK, f"atom, predict {formula('⊕')}"),
        0: ("D", GREY, "tie"),
        -1: ("o", "white", f"atom, predict {formula('⊖')}"),
        None: ("o", GREY, "atom"),
    }
    for sign, (marker, face, label) in kinds.items():
        if own := [stem[:2] for stem in stems if stem.sign == sign]:
            above.plot(*zip(*own, strict=True), marker, color=INK, mfc=face, ms=size, mew=0.8, label=label, zorder=4)


def draw_bars(below: Axes, stems: Sequence[Stem], classes: Sequence[DrawnClass]) -> list[BarContainer]:
    """At each atom, the weight of each class, side by side."""
    places = np.array([stem.place for stem in stems])
    width = 0.75 * np.diff(np.unique(places)).min(initial=max(1, np.ptp(places) / 6)) / len(classes)
    return [
        below.bar(
            places + (index - (len(classes) - 1) / 2) * width,
            [own.scale * stem.weights[index] for stem in stems],
            width,
            color=own.fill,
            edgecolor=INK,
            linewidth=0.5 if len(stems) <= _MOST_DOTS else 0.1,
            label=own.name,
        )
        for index, own in enumerate(classes)
    ]
