"""How each class is named and drawn."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, repeat
from typing import Any, NamedTuple

from sympy import S

from marginsym.errors import brief
from marginsym.plots.floats import number
from marginsym.plots.labels import formula
from marginsym.plots.style import INK
from marginsym.problems.instance import Instance
from marginsym.steps import Maths, maths
from marginsym.steps.phrases import times

_DASHES = (":", "-.", "--", "-", (0, (5, 1, 1, 1, 1, 1)), (0, (7, 2)))
_MARKERS = "osv^DP"


class DrawnClass(NamedTuple):
    """Its weight is drawn times `scale`. Past the number of kinds of line, `name` is empty."""

    name: str
    dashes: Any
    marker: str
    fill: str
    scale: float = 1

    @property
    def line(self) -> dict[str, Any]:
        return {"linestyle": self.dashes, "color": INK, "lw": 1.1, "label": self.name}


def name_of(label: object) -> str:
    """A label or an action. The user's own text is never read as maths."""
    return formula("{name}", name=label) if isinstance(label, Maths) else brief(label, 14).replace("$", r"\$")


def drawn_classes(instance: Instance, with_costs: bool = False) -> list[DrawnClass]:
    """`with_costs`, two weighted densities are named as such, and scaled so that they cross at the boundary."""
    labels = range(len(instance.losses.labels))
    names = [f"class {name_of(instance.label_name(k))}" for k in labels]
    scales = [S.One] * len(labels)
    if with_costs and instance.costs:
        scales = [instance.costs.at_zero, instance.costs.at_one]
        weights = (maths("(1 − p)f_⊖"), maths("p f_⊕"))
        pairs = zip(scales, weights, names, strict=True)
        names = [formula("{weight}", f"{name}, by cost", weight=times(scale, own)) for scale, own, name in pairs]
    return drawn(names, [number(scale) for scale in scales])


def drawn(names: Sequence[str], scales: Sequence[float] = ()) -> list[DrawnClass]:
    """The fills run from white to a grey on which hatching still shows."""
    fills = (f"{1 - 0.4 * place / (len(names) - 1):.3f}" for place in range(len(names)))
    shown = names if len(names) <= len(_DASHES) else [""] * len(names)
    return list(map(DrawnClass, shown, cycle(_DASHES), cycle(_MARKERS), fills, scales or repeat(1)))
