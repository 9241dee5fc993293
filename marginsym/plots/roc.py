"""The picture of an ROC curve."""

from __future__ import annotations

import numpy as np
from sympy import S

from marginsym.limits import guarded
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.omissions import Omissions, require_no_parameters
from marginsym.plots.style import GREY, INK, LEGEND, SHADE, Picture, blank_picture, styled
from marginsym.problems.instance import Instance
from marginsym.questions.families.family import Family
from marginsym.questions.roc.area import auc
from marginsym.questions.roc.curve import curve_of
from marginsym.questions.roc.parts import Chord, Leg, Polyline, T

# Neighbouring points of an arc are no further apart than this, in the sum of the two rates.
_GAP = 0.025
# Each round halves the gaps in T that are too wide, so this resolves a narrow law far from 0.
_MAX_ROUNDS = 45
# More dots at corners would run together.
_MOST_CORNERS = 30


def roc_picture(family: Family, seconds: float | None) -> Picture:
    require_no_parameters("model", family.parameters)
    guarded(lambda: family.conditions, seconds)  # proves that the model is valid
    legs = guarded(lambda: curve_of(family.instance(None)).result.legs, seconds)
    return guarded(lambda: _picture(family.instance(None), [(leg, _points(leg)) for leg in legs], Omissions(seconds)))


def _picture(instance: Instance, legs: list[tuple[Leg, Array]], omissions: Omissions) -> Picture:
    """The curve through each leg's sampled points, with its area and the Bayes rule if they can be found."""
    picture = blank_picture(3.7, 3.7)
    axes, points = picture.add_subplot(), np.concatenate([own for _, own in legs])
    area = omissions.optional("the area", lambda: number(auc(instance).result))
    axes.fill_between(*points.T, color=SHADE, lw=0, label="" if area is None else f"area {area:.4g}")
    axes.plot([0, 1], [0, 1], "--", color=GREY, lw=0.8, label="guessing")
    axes.plot(*points.T, color=INK, lw=1.4, label="best tests")
    corners = [own for leg, own in legs if isinstance(leg.part, Chord | Polyline)]
    if corners and len(found := np.unique(np.concatenate(corners).round(3), axis=0)) <= _MOST_CORNERS:
        axes.plot(*found.T, "o", color=INK, ms=3)
    if instance.costs and (rates := omissions.optional("the Bayes rule", lambda: _bayes_rates(instance))):
        axes.plot(*rates, "s", color=INK, mfc="white", ms=6, mew=1.1, label="Bayes rule")
    axes.set(xlabel="false-positive rate", ylabel="true-positive rate", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.set_aspect("equal")
    axes.legend(loc="lower right", **LEGEND | {"frameon": True, "edgecolor": "white", "framealpha": 1})
    omissions.note_on(picture)
    return styled(picture)


def _bayes_rates(instance: Instance) -> list[float]:
    """The false-positive and true-positive rates of the Bayes rule."""
    where = instance.actions.bayes_rule[1]
    return [number(instance.population.expect(S.One, where, given=k, bounded=True).value) for k in (0, 1)]


def _points(leg: Leg) -> Array:
    """From the start of a leg to its stop. Values of T at every scale are refined wherever the curve has a gap."""
    start, stop = (np.array([number(rate) for rate in end]) for end in (leg.start, leg.stop))
    if isinstance(part := leg.part, Chord):
        return np.array([start, stop])
    whole, (low, high) = isinstance(part, Polyline), map(number, part.span)

    def at(values: Array) -> Array:
        return start + np.transpose([sampled(rate, {T: values}) for rate in part.passed])

    reach = 4.0 ** np.arange(-3, 9 if whole else 16)
    centre = min(max(0.0, low), high)
    places = np.concatenate(
        [centre - reach, [centre], centre + reach, [end for end in (low, high) if np.isfinite(end)]]
    )
    places = np.unique(np.clip(places.round() if whole else places, low, high))
    points = at(places)
    if not whole:
        # A formula need have no value at the very ends.
        points[[0, -1]] = [start, stop][:: part.way]
    for _ in range(_MAX_ROUNDS):
        is_wide = np.abs(np.diff(points, axis=0)).sum(axis=1) > (1e-3 if whole else _GAP)
        middles = (places[:-1] + places[1:])[is_wide] / 2
        if not (middles := np.setdiff1d(middles.round() if whole else middles, places)).size:
            break
        order = np.argsort(places := np.concatenate([places, middles]))
        places, points = places[order], np.concatenate([points, at(middles)])[order]
    return np.array([start, *points[np.isfinite(points).all(axis=1)][:: part.way], stop])
