"""A sum at all points at once: its first terms one by one, and a long tail by the Euler-Maclaurin formula."""

from __future__ import annotations

import numpy as np

from marginsym.exact.arrays.estimates import ROUNDING, Array, ArrayArguments, Estimate, among, estimate, estimate_node
from marginsym.exact.arrays.quadrature import Sampler, integral, sampled
from marginsym.exact.calculus import symbols_of
from marginsym.exact.integrals.unevaluated import ExactSum

# Where the blocks of terms end. After the last, two corrections leave the tail of 1/j**2 right to all places.
_BLOCK_ENDS = (8, 16, 32, 64, 128, 256, 512, 1024)
# The corrections to the midpoint rule, as weights of the four terms around a cut: differences of order 1 and 3.
_AROUND_A_CUT = np.array([-1.5, -0.5, 0.5, 1.5])
_CORRECTIONS = np.array([[0, -1, 1, 0], [-1, 3, -3, 1]]).T * [1 / 24, -17 / 5760]


@estimate_node.register
def _exact_sum(node: ExactSum, at: ArrayArguments) -> Estimate:
    """Upwards and downwards from a finite limit, or from 0. Points that have the same sum share the work."""
    low, high = estimate(node.low, at), estimate(node.high, at)
    others = (at[x].value for x in symbols_of(node.function) - {node.variable})
    _, kept, places = np.unique([low.value, high.value, *others], True, True, axis=1)
    first, last, at = np.round(low.value[kept]), np.round(high.value[kept]), among(at, kept)
    pivot = np.where(np.isfinite(first), first, np.where(np.isfinite(last), last + 1, 0.0))
    up = _from_zero(lambda points, k: sampled(node, at, points, pivot[points, None] + k), last - pivot + 1)
    down = _from_zero(lambda points, k: sampled(node, at, points, pivot[points, None] - 1 - k), pivot - first)
    value, error = (np.add(*parts)[places.ravel()] for parts in zip(up, down, strict=True))
    return Estimate(value, np.where(low.error + high.error < 1, error, np.inf))


def _from_zero(f: Sampler, counts: Array) -> Estimate:
    """The sum of f(k) over 0 <= k < count. It ends early at a block of terms that adds nothing."""
    total, mass, error = np.zeros(counts.size), np.zeros(counts.size), np.where(counts >= 0, 0.0, np.inf)
    points, start = np.flatnonzero(counts > 0), 0
    for stop in _BLOCK_ENDS:
        k = np.tile(np.arange(start, stop, dtype=float), (points.size, 1))
        terms, doubts = (np.where(k < counts[points, None], part, 0.0) for part in f(points, k))
        sizes = abs(terms).sum(1)
        total[points] += terms.sum(1)
        mass[points] += sizes
        error[points] += doubts.sum(1) + ROUNDING * sizes
        points, start = points[(counts[points] > stop) & (sizes >= ROUNDING * mass[points])], stop
    if points.size:
        tail = _tail(lambda among_them, k: f(points[among_them], k), start, counts[points])
        total[points] += tail.value
        error[points] += tail.error
    return Estimate(total, error)


def _tail(f: Sampler, start: int, stops: Array) -> Estimate:
    """The sum over start <= k < stop, for a smooth f. Where it is not, the last correction is large, or nan."""
    cuts = np.full(stops.size, start - 0.5), stops - 0.5
    value, error = integral(f, *map(Estimate, cuts))
    for cut, way in zip(cuts, (1, -1), strict=True):
        points = np.flatnonzero(np.isfinite(cut))
        corrections = f(points, cut[points, None] + _AROUND_A_CUT).value @ _CORRECTIONS
        value[points] += way * corrections.sum(1)
        error[points] += abs(corrections[:, -1])
    return Estimate(value, error)
