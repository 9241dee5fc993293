"""The picture of a model: its features on the left, and the law of its margin on the right."""

from __future__ import annotations

from functools import partial

from matplotlib.gridspec import SubplotSpec
from sympy import Basic

from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.geometry.line import LineGeometry
from marginsym.limits import guarded
from marginsym.plots.classes import drawn_classes
from marginsym.plots.features.decisions import draw_decisions
from marginsym.plots.features.line import draw_line
from marginsym.plots.features.plane import draw_plane
from marginsym.plots.features.regions import draw_regions
from marginsym.plots.features.table import draw_table
from marginsym.plots.labels import lettered_for
from marginsym.plots.margins import margin_panel
from marginsym.plots.omissions import Omissions, require_no_parameters
from marginsym.plots.style import Picture, blank_picture, legend_below, styled
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.table.distribution import TableDistribution
from marginsym.problems.instance import Instance
from marginsym.questions.families.family import Family


def model_picture(family: Family, seconds: float | None, rule: object = None) -> Picture:
    """The figure of a model without parameters. An optional part that fails, or takes over `seconds`, is left out.

    With a rule, in the form in which questions take it, its errors stand in place of the margin.
    """
    own = symbols_of(rule) - set(family.problem.features) if isinstance(rule, Basic) else ()
    require_no_parameters("model", family.parameters)
    require_no_parameters("rule", own)
    guarded(lambda: family.conditions, seconds)  # proves that the model is valid
    with lettered_for(family.problem.features):
        return guarded(lambda: _picture(family.instance(None), rule, Omissions(seconds)))


def _draw_features(
    picture: Picture, place: SubplotSpec, instance: Instance, rule: object, omissions: Omissions
) -> None:
    """Two actions are drawn as eta against its threshold, and more, or a rule, as the sets of the actions."""
    geometry = instance.geometry if instance.costs and rule is None else None
    is_binary = geometry is not None
    distribution = instance.population.distribution
    if not isinstance(distribution, LineDistribution | TableDistribution):
        draw = draw_plane if is_binary else partial(draw_regions, rule=rule)
        draw(lambda: picture.add_subplot(place), instance, omissions=omissions)
        return
    heights = (
        (2.4, 1 if instance.population.formulas else 1.5) if is_binary else (0.3 + 0.3 * (rule is not None), 1.5, 1.8)
    )
    rows = place.subgridspec(len(heights), 1, height_ratios=heights)
    panels = [picture.add_subplot(rows[0])]
    panels += [picture.add_subplot(rows[index], sharex=panels[0]) for index in range(1, len(heights))]
    classes = () if instance.population.formulas else drawn_classes(instance, with_costs=True)
    if isinstance(geometry, LineGeometry):
        draw_line(panels[0], panels[1], geometry.layout, classes, omissions)
    elif is_binary and isinstance(distribution, TableDistribution):
        draw_table(panels[0], panels[1], instance, classes)
    else:
        draw_decisions(panels, instance, rule, omissions)
    picture.align_ylabels(panels)


def _picture(instance: Instance, rule: object, omissions: Omissions) -> Picture:
    draw_margins = margin_panel(instance.geometry, omissions) if instance.costs and rule is None else None
    picture = blank_picture(*((6.5, 3.3) if instance.costs and rule is None else (5.6, 4)))
    grid = picture.add_gridspec(1, 2 if draw_margins else 1, wspace=0.06)
    _draw_features(picture, grid[0], instance, rule, omissions)
    if not picture.axes and draw_margins is None:
        why = f", and nor has the margin: {omissions.refusals[0]}" if omissions.refusals else ""
        raise Unsupported(f"these features have no picture{why}")
    legend_below(picture, *picture.axes)
    if draw_margins:
        picture.set_figwidth(6.5 if picture.axes else 4.2)
        draw_margins(picture.add_subplot(grid[1] if picture.axes else grid[:]))
    omissions.note_on(picture)
    return styled(picture)
