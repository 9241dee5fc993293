"""The bounds side by side, for the same sample, rules, margin and confidence."""

from __future__ import annotations

from collections.abc import Iterator

from marginsym.answering import explainable
from marginsym.bounds.classical import rademacher_margin_bound, vc_bound
from marginsym.bounds.decimals import decimal
from marginsym.bounds.results import Bound
from marginsym.bounds.vc_margin import vc_margin_bound
from marginsym.bounds.vc_margin_steps import summary
from marginsym.steps import Block, Table, Worked, maths, step

_ROWS = {
    "vc_margin_bound": ("VC margin", "every vote"),
    "rademacher_margin_bound": ("Rademacher margin", "every vote"),
    "vc_bound": ("VC", "every single rule"),
}


@explainable
def compare_bounds(
    n: object, d: object, gamma: object, delta: object, M: object = None, margin_error: object = 0
) -> Worked[dict[str, Bound]]:
    """Three bounds at the same arguments, each under its function's name. `vc_bound` takes `margin_error` as its error.

    >>> {name: bound.vacuous for name, bound in compare_bounds(n=10**6, d=1, gamma=1/2, delta=1/20).items()}
    {'vc_margin_bound': True, 'rademacher_margin_bound': False, 'vc_bound': False}
    """
    main = vc_margin_bound(n, d, gamma, delta, M, margin_error)
    bounds = {
        "vc_margin_bound": main,
        "rademacher_margin_bound": rademacher_margin_bound(n, d, gamma, delta, margin_error),
        "vc_bound": vc_bound(n, d, delta, margin_error),
    }

    def steps() -> Iterator[Block]:
        yield from summary(main, is_best=M is None)
        yield step(
            "The table compares three bounds at the same $n$, $d$, $γ$ and $δ$. Each adds a penalty to the margin "
            "error. The last takes it as the training error of a single rule, and says nothing of votes."
        )
        rows = [[*_ROWS[name], *_cells(bound)] for name, bound in bounds.items()]
        yield Table(["bound", "holds for", "penalty", "total"], rows)

    return Worked(bounds, steps)


def _cells(bound: Bound) -> list[object]:
    _, *penalties = bound.terms.values()
    total = maths('{total} "(vacuous)"' if bound.vacuous is True else "{total}", total=decimal(bound.total))
    return [decimal(sum(penalties)), total]
