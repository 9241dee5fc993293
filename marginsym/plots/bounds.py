"""The terms of the VC margin bound against the vote length, and the margins of a run of AdaBoost."""

from __future__ import annotations

import numpy as np

from marginsym.bounds.boosting.run import AdaBoostRun
from marginsym.bounds.results import VCMarginBound
from marginsym.exact.calculus import symbols_of
from marginsym.plots.floats import number
from marginsym.plots.omissions import require_no_parameters
from marginsym.plots.style import GREY, INK, SHADE, Picture, blank_picture, legend_below, styled

_DASHES = {"deviation": "--", "approximation": "-.", "margin_error": ":"}


def bound_picture(bound: VCMarginBound) -> Picture:
    given = bound.n, bound.d, bound.gamma, bound.delta, bound.margin_error
    require_no_parameters("bound", (symbol for value in given for symbol in symbols_of(value)))
    chosen = [int(bound.M)] if bound.M.is_number else []
    # The approximation term dies away over a few times 32/gamma**2.
    last = min(bound.longest_vote, 30 * max([*chosen, int(100 / number(bound.gamma) ** 2)]))
    lengths = sorted({*chosen, *(min(round(M), last) for M in np.geomspace(1.0, float(last), 200).tolist())})
    rows = [bound.decimals_at(M) for M in lengths]
    places, totals = list(map(float, lengths)), [sum(row.values()) for row in rows]

    picture = blank_picture(5.2, 3.3)
    axes = picture.add_subplot(xscale="log", xlabel="vote length $M$", ylabel="bound on the error")
    axes.plot(places, totals, color=INK, lw=1.6, label="total")
    for name, dashes in _DASHES.items():
        if bound.terms[name] != 0:
            axes.plot(places, [row[name] for row in rows], dashes, color=GREY, lw=1.2, label=name.replace("_", " "))
    marked = [totals[lengths.index(M)] for M in chosen]
    for M, total in zip(chosen, marked, strict=True):
        label = f"$M$ = {M:{',' if M < 10**9 else '.3g'}}: total {total:.3g}"
        axes.plot([float(M)], [total], "o", color=INK, mfc="white", ms=6, label=label, clip_on=False, zorder=4)
    top = max(1.25, 1.8 * min(totals), *(1.1 * total for total in marked))
    axes.axhspan(1, 3 * top, color=SHADE, lw=0, zorder=0, label="vacuous")
    first = next(index for index, total in enumerate(totals) if total <= top)
    axes.set(xlim=(max(1, places[first] / 4), max(2, places[-1])), ylim=(0, top))
    if min(totals) < 0.05:
        axes.set(ylim=(min(totals) / 30, 3 * top), yscale="log")
    legend_below(picture, axes)
    return styled(picture)


def margins_picture(run: AdaBoostRun) -> Picture:
    """The margin error as a function of the level: the empirical distribution function of the margins."""
    margins = sorted(map(number, run.margins))
    shares = np.arange(len(margins) + 1) / len(margins)
    picture = blank_picture(5.2, 3.3)
    axes = picture.add_subplot(xlabel=r"level $\gamma$", ylabel=r"share of margins at most $\gamma$")
    rounds = f"{run.rounds} round{'s' * (run.rounds > 1)}"
    axes.step([-1.05, *margins, 1.05], [*shares, 1], where="post", color=INK, lw=1.6, label=f"after {rounds}")
    error = f"training error {run.training_error}"
    axes.plot([0], [number(run.training_error)], "o", color=INK, mfc="white", ms=6, label=error, zorder=4)
    axes.axvspan(-1.05, 0, color=SHADE, lw=0, zorder=0, label="misclassified")
    axes.set(xlim=(-1.05, 1.05), ylim=(-0.03, 1.03), xticks=[-1, -0.5, 0, 0.5, 1])
    legend_below(picture, axes)
    return styled(picture)
