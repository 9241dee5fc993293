"""The look of every picture: black and greys, in the type of a printed page."""

from __future__ import annotations

from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

# From dark to light: main lines, other lines, ties, the fill of a density, and a shaded region.
INK, GREY, TIE, TINT, SHADE = "black", "0.45", "0.6", "0.75", "0.9"
# In points, as in the body of a standard LaTeX article.
TYPE_SIZE = 10
LEGEND: dict[str, Any] = {"frameon": False, "prop": {"family": "STIXGeneral", "size": 9}, "handlelength": 2.2}


class Picture(Figure):
    """A figure that shows itself in Jupyter, although pyplot has never heard of it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = BytesIO()
        self.savefig(image, format="png", dpi=200)
        return image.getvalue(), {"width": round(110 * self.get_figwidth())}


def blank_picture(width: float, height: float) -> Picture:
    return Picture(figsize=(width, height), dpi=150, layout="constrained")


def styled(picture: Picture) -> Picture:
    """The style is set on each artist, since matplotlib's defaults belong to the caller."""
    for axes in picture.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=TYPE_SIZE - 1)
    for text in picture.findobj(Text):
        text.set(fontfamily=["STIXGeneral", "DejaVu Serif"], math_fontfamily="stix")
    return picture


def legend_below(picture: Picture, *panels: Axes) -> None:
    """One legend under the picture, where it hides nothing, with each label once."""
    entries = {
        label: handle for axes in panels for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        columns = len(entries) if len(entries) <= 4 else 3 if len(entries) <= 6 else 4
        picture.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns, **LEGEND)
