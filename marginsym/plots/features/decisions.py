"""Any classes and actions on the line or a table: the actions' sets, above the posteriors and class weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr

from marginsym.decision.actions import Partition
from marginsym.decision.losses import REJECT
from marginsym.decision.population import Population
from marginsym.decision.rules import partition
from marginsym.plots.classes import DrawnClass, drawn, drawn_classes, name_of
from marginsym.plots.features.sampling import SampledSegment, name_the_line, tallest, visible_parts
from marginsym.plots.features.stems import Stem, draw_bars
from marginsym.plots.features.table import name_the_rows, stems_of
from marginsym.plots.features.window import AxisRange
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.labels import formula
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TINT, TYPE_SIZE
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import unpacked
from marginsym.problems.instance import Instance

_HATCHES = ("////", "\\\\\\\\", "....", "||||", "----", "xxxx")
# About so many letters of an action's name fit across the whole strip.
_LETTERS = 75


class SampledRule(NamedTuple):
    """The parts of the support within the view, each with the action taken there and the weight of every class."""

    view: AxisRange
    curves: list[tuple[int, SampledSegment]]
    stems: list[tuple[int, Stem]]


def draw_decisions(panels: Sequence[Axes], instance: Instance, rule: object, omissions: Omissions) -> None:
    strip, above, below = panels
    population, classes = instance.population, drawn_classes(instance)
    rules = [partition(instance.actions, own) for own in ([None] if rule is None else [None, rule])]
    found = _sampled_rules(population, rules)
    actions = [name_of(instance.action_name(action)) for action in range(len(instance.losses.actions))]
    for row, sets in enumerate(found):
        _draw_sets(strip, -row, sets, actions)
    names = [formula("g^*"), formula("g")][: len(found)]
    strip.set(yticks=-np.arange(len(found)), yticklabels=names, ylim=(0.5 - len(found), 0.5), frame_on=False)
    strip.tick_params(length=0, labelbottom=False)

    shown = found[-1]
    curves, stems = [curve for _, curve in shown.curves], [stem for _, stem in shown.stems]
    costs = np.array([[number(cost) for cost in row] for row in instance.losses.rows])
    if instance.costs or instance.losses.without_rejection.is_zero_one:
        shares = list(zip(np.eye(len(classes)), classes, strict=True))[len(classes) == 2 :]
        _draw_means(above, curves, stems, [(row, own._replace(name="")) for row, own in shares])
        above.set(ylabel=formula("η") if len(classes) == 2 else "posterior", ylim=(-0.06, 1.06))
        _draw_the_level_of_rejection(above, instance)
    else:
        _draw_means(above, curves, stems, list(zip(costs, drawn(actions), strict=True)), GREY)
        above.set_ylabel("conditional risk")
    for curve in curves:
        for weight, own in zip(curve.weights, classes, strict=True):
            below.plot(curve.points, np.where(weight > 0, weight, np.nan), **own.line)
    bars = draw_bars(below, stems, classes) if stems else []
    if rule is not None:
        _shade_errors(below, instance, costs > costs.min(axis=0), shown, bars)
    for cut in _cuts(shown) if not stems else ():
        above.axvline(cut, color=GREY, lw=0.6)
        below.axvline(cut, color=GREY, lw=0.6)
    highest = [replace(curve, density=np.max(curve.weights, axis=0)) for curve in curves]
    below.set_ylim(0, 1.15 * tallest(highest, stems, classes) or 1)
    if isinstance(distribution := population.distribution, TableDistribution):
        name_the_rows(below, distribution)
    else:
        below.set_xlim(shown.view)
        name_the_line(below, distribution.features[0], curves, stems)
    below.set_ylabel(f"prior × {'density' if curves else 'mass'}")


def _sampled_rules(population: Population, rules: Sequence[Partition]) -> list[SampledRule]:
    distribution = population.distribution
    if isinstance(distribution, TableDistribution):
        return [_on_a_table(distribution, population, rule) for rule in rules]
    assert isinstance(distribution, LineDistribution)
    layouts = [[distribution.layout(where) for where in rule] for rule in rules]
    junctions = [junction for own in layouts for layout in own for junction in layout.junctions]
    found = []
    for own in layouts:
        # The sign of each segment carries its action through the sampling.
        segments = [replace(s, sign=a) for a, layout in enumerate(own) for s in layout.segments if s.sign > 0]
        view, curves, stems = visible_parts(distribution.laws, segments, junctions)
        if formulas := population.formulas:
            x = distribution.x
            curves = [replace(c, weights=[c.density * sampled(f, {x: c.points}) for f in formulas]) for c in curves]
            stems = [s._replace(weights=[s.mass * float(sampled(f, {x: s.place})) for f in formulas]) for s in stems]
        found.append(SampledRule(view, [(c.sign or 0, c) for c in curves], [(s.sign or 0, s) for s in stems]))
    return found


def _on_a_table(table: TableDistribution, population: Population, rule: Partition) -> SampledRule:
    actions = {row: action for action, where in enumerate(rule) for row in table.rows_where([where])}
    columns = [map(_as_a_float, table.values(population.posterior(k))) for k in range(len(population.labels))]
    pairs = zip(stems_of(table), *columns, strict=True)
    stems = [stem._replace(weights=[stem.mass * share for share in shares]) for stem, *shares in pairs]
    return SampledRule((0.5, len(stems) + 0.5), [], [(actions[row], stem) for row, stem in enumerate(stems)])


def _as_a_float(value: Expr) -> float:
    return number(unpacked(value))


def _spans(rule: SampledRule) -> list[tuple[float, float, int]]:
    """The stretch of the axis that each action takes, from left to right. An atom reaches halfway to the next."""
    reach = np.diff(np.unique([stem.place for _, stem in rule.stems])).min(initial=1) / 2 if not rule.curves else 0
    parts = [(stem.place - reach, stem.place + reach, action) for action, stem in rule.stems]
    parts += [(curve.points[0], curve.points[-1], action) for action, curve in rule.curves]
    runs = [list(run) for _, run in groupby(sorted(parts), key=lambda part: part[2])]
    return [(max(run[0][0], rule.view[0]), min(run[-1][1], rule.view[1]), run[0][2]) for run in runs]


def _cuts(rule: SampledRule) -> list[float]:
    return [low for low, _, _ in _spans(rule)[1:]]


def _draw_sets(strip: Axes, height: float, rule: SampledRule, names: Sequence[str]) -> None:
    for low, high, action in _spans(rule):
        look = {"color": "white", "label": REJECT} if names[action] == REJECT else {"color": (SHADE, TINT)[action % 2]}
        strip.barh(height, high - low, 0.9, low, edgecolor=INK, linewidth=0.5, clip_on=False, **look)
        if (high - low) / (rule.view[1] - rule.view[0]) * _LETTERS >= len(names[action].strip("$")):
            strip.text((low + high) / 2, height, names[action], ha="center", va="center_baseline", size=TYPE_SIZE - 1)


def _draw_means(
    above: Axes,
    curves: Sequence[SampledSegment],
    stems: Sequence[Stem],
    rows: Sequence[tuple[Array, DrawnClass]],
    colour: str = INK,
) -> None:
    """Each row has a number for each class, whose mean under the posteriors is drawn."""
    for row, own in rows:
        with np.errstate(invalid="ignore", divide="ignore"):
            for curve in curves:
                above.plot(curve.points, row @ curve.weights / curve.density, **own.line | {"color": colour})
            if stems:
                places, means = zip(*((stem.place, row @ stem.weights / stem.mass) for stem in stems), strict=True)
                above.plot(places, means, own.marker, color=INK, mfc=own.fill, ms=4, mew=0.6, label=own.name)
    above.tick_params(labelbottom=False)


def _draw_the_level_of_rejection(above: Axes, instance: Instance) -> None:
    """Under the 0–1 loss, the Bayes rule rejects where no posterior reaches it."""
    if (cost := instance.losses.cost_of_rejecting) is not None and instance.losses.without_rejection.is_zero_one:
        levels = [1 - cost, cost][: 1 + (len(instance.losses.labels) == 2)]
        for level in levels if 0 < number(cost) < 1 - 1 / len(instance.losses.labels) else ():
            above.axhline(number(level), color=GREY, lw=0.8, ls="--", label="level of rejection")


def _shade_errors(below: Axes, instance: Instance, errs: Array, rule: SampledRule, bars: Sequence[Array]) -> None:
    """Under each class's weight, wherever the action taken costs more in that class than another would."""
    for k in range(errs.shape[1]):
        label = f"errors in class {name_of(instance.label_name(k))}"
        if instance.costs:
            label = ("false positives", "false negatives")[k]
        hatch = _HATCHES[k % len(_HATCHES)]
        style = {"hatch": hatch, "edgecolor": GREY, "linewidth": 0, "label": label * (errs.shape[1] <= len(_HATCHES))}
        for action, curve in rule.curves:
            if errs[action, k] and np.nanmax(curve.weights[k]) > 0:
                below.fill_between(curve.points, curve.weights[k], facecolor="none", **style)
        for (action, _), bar in zip(rule.stems, bars[k] if bars else (), strict=False):
            if errs[action, k]:
                ends = bar.get_x() + np.array([0, bar.get_width()])
                own = style | {"hatch": "/////", "edgecolor": INK, "label": "errors", "zorder": 2}
                below.fill_between(ends, bar.get_height(), facecolor="none", **own)
