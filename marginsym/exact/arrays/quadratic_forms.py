"""The law of a quadratic form at all levels at once, by the nodes and weights that its enclosure uses."""

from __future__ import annotations

import numpy as np
from flint import arb, ctx

from marginsym.exact.arrays.estimates import (
    FLOAT_BITS,
    ROUNDING,
    Array,
    ArrayArguments,
    Estimate,
    estimate,
    estimate_node,
    point_by_point,
)
from marginsym.exact.integrals.quadratic_forms.inversion import UpperTail
from marginsym.exact.integrals.quadratic_forms.law import QuadraticLaw, working_bits
from marginsym.limits import DEFAULT_SECONDS, guarded

# The terms die out fast, but later for a smaller gap. So they are taken in blocks, until one adds nothing.
_BLOCK = 32


@estimate_node.register
def _quadratic_law(node: QuadraticLaw, at: ArrayArguments) -> Estimate:
    """From the tail on the side of the vertex where each level lies. A level at the vertex is left in doubt."""
    parameters = {x: at[x].value for x in node.form.parameters}
    if any(np.ptp(values) != 0 for values in parameters.values()):
        return point_by_point(node, at)
    level, order = estimate(node.level, at), node.order

    def work() -> Estimate:
        value, error = np.full((2, level.value.size), np.nan)
        with ctx.workprec(FLOAT_BITS):
            tails = node.tails({x: arb(values[0]) for x, values in parameters.items()})
        if tails is None:
            return Estimate(value, error)
        vertex, upper, lower = float(tails[0]), *tails[1:]
        doubt = level.error + ROUNDING * abs(vertex)
        for way, tail in ((1, upper), (-1, lower)):
            if (side := way * (level.value - vertex) > 0).any():
                with ctx.workprec(working_bits(FLOAT_BITS)):
                    found = _tail(tail, Estimate(way * (level.value - vertex), doubt).among(side), order)
                value[side] = (not order) - found.value if way > 0 else (-1) ** order * found.value
                error[side] = found.error + ROUNDING * abs(value[side])
        return Estimate(value, error)

    return guarded(work, DEFAULT_SECONDS)


def _tail(tail: UpperTail, gap: Estimate, order: int) -> Estimate:
    """The rule for the least gap holds for all."""
    gaps: Array = np.minimum(gap.value, np.finfo(float).max)
    rule, miss = tail.rule(arb(gaps.min()), order)
    nodes, weights = np.array([(complex(s), complex(weight)) for s, weight in rule], complex).reshape(-1, 2).T
    (total, slope, mass), points = np.zeros((3, gaps.size)), np.arange(gaps.size)
    for first in range(0, nodes.size, _BLOCK):
        s = nodes[first : first + _BLOCK]
        terms = np.nan_to_num(np.exp(gaps[points, None] * s)) * weights[first : first + _BLOCK]
        sizes = abs(terms).sum(1)
        total[points] += terms.real.sum(1)
        slope[points] += (terms @ s).real
        mass[points] += sizes
        points = points[sizes > ROUNDING * mass[points]]
    return Estimate(total, float(miss) + 2 * ROUNDING * mass + abs(slope) * gap.error)
