"""The picture of a model: its features on the left, and the law of its margin on the right."""

from __future__ import annotations

import textwrap

from marginsym.errors import Unsupported
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.table import TableGeometry
from marginsym.limits import guarded
from marginsym.plots.features.line import draw_line
from marginsym.plots.features.plane import draw_plane
from marginsym.plots.features.table import draw_table
from marginsym.plots.labels import lettered_for
from marginsym.plots.margins import margin_panel
from marginsym.plots.omissions import Omissions, require_no_parameters
from marginsym.plots.style import GREY, Picture, blank_picture, legend_below, styled
from marginsym.questions.families.family import Family

# Of the parts that are left out, so many fit in a note of two lines.
_MOST_NAMED = 4


def model_picture(family: Family, seconds: float | None) -> Picture:
    require_no_parameters("model", family.parameters)
    guarded(lambda: family.conditions, seconds)  # proves that the model is valid
    with lettered_for(family.problem.features):
        return guarded(lambda: _picture(family.instance(None).geometry, Omissions(seconds)))


def _picture(geometry: Geometry, omissions: Omissions) -> Picture:
    draw_margins = margin_panel(geometry, omissions)
    picture = blank_picture(6.5, 3.3)
    grid = picture.add_gridspec(2, 2 if draw_margins else 1, height_ratios=(2.4, 1), wspace=0.06)
    if isinstance(geometry, LineGeometry | TableGeometry):
        above = picture.add_subplot(grid[0, 0])
        below = picture.add_subplot(grid[1, 0], sharex=above)
        if isinstance(geometry, LineGeometry):
            draw_line(above, below, geometry.layout, omissions)
        else:
            draw_table(above, below, geometry)
        picture.align_ylabels([above, below])
    else:
        draw_plane(lambda: picture.add_subplot(grid[:, 0]), geometry, omissions)
    if not picture.axes and draw_margins is None:
        raise Unsupported(f"these features have no picture, and nor has the margin: {omissions.refusals[0]}")
    legend_below(picture, *picture.axes)
    if draw_margins:
        picture.set_figwidth(6.5 if picture.axes else 4.2)
        draw_margins(picture.add_subplot(grid[:, 1] if picture.axes else grid[:, :]))
    if omissions.missing:
        named = "; ".join([*omissions.missing[:_MOST_NAMED], *["and more"] * (len(omissions.missing) > _MOST_NAMED)])
        picture.suptitle(textwrap.fill(f"Not shown: {named}.", int(20 * picture.get_figwidth())), size=8, color=GREY)
    return styled(picture)
