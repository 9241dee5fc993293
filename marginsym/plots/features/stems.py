"""Eta above the law of X, and the stems that atoms have in both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from sympy import Expr

from marginsym.plots.floats import number
from marginsym.plots.labels import formula, threshold_label
from marginsym.plots.style import GREY, INK

# More dots of full size would touch.
_MOST_DOTS = 80


class Stem(NamedTuple):
    """An atom. `sign` is that of eta minus the threshold, if it is known."""

    place: float
    eta: float
    mass: float
    sign: int | None


def draw_threshold(above: Axes, threshold: Expr) -> None:
    above.axhline(number(threshold), color=GREY, lw=0.8, ls="--", label=threshold_label(threshold))
    above.tick_params(labelbottom=False)
    above.margins(y=0.12)


def draw_stems(above: Axes, below: Axes, stems: Sequence[Stem], threshold: Expr) -> None:
    if not stems:
        return
    size, width = 4.5, 1.0
    if len(stems) > _MOST_DOTS:
        # Dots this small all look alike.
        size, width, stems = 1.5, 0.3, [stem._replace(sign=None) for stem in stems]
    places, etas, masses, _ = zip(*stems, strict=True)
    above.vlines(places, number(threshold), etas, color=GREY, lw=width)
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
