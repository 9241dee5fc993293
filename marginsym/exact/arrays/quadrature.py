"""An integral at all points at once, by adaptive Gauss-Legendre quadrature."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from marginsym.exact.arrays.estimates import ROUNDING, Array, Estimate, Points, among, estimate, estimate_node
from marginsym.exact.calculus import symbols_of
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, ExactSum

# From the positions of some points, and a row of values of the variable for each, to the values of a function there.
Sampler = Callable[[Array, Array], Estimate]

# With so many nodes, one panel or two suffice for most integrands.
_NODES = 32
# The error of one panel, beside the integral of the absolute value. Fifty of them stay within the tolerance.
_PANEL_TOLERANCE = 2e-14
# The highest coefficients of an interpolant magnify the rounding errors of its values about so much.
_NOISE_GAIN = 30
# A panel that has been halved so often is as narrow as floats can tell.
_MAX_HALVINGS = 52
# An integrand that needs more panels at once oscillates without end, or is noise.
_MAX_PANELS = 256
# Values that are worked out together: few enough for the processor's cache, and for the memory of nested integrals.
_BATCH = 2**13


@estimate_node.register
def _definite_integral(node: DefiniteIntegral, at: Points) -> Estimate:
    return integral(partial(sampled, node, at), estimate(node.low, at), estimate(node.high, at))


def sampled(node: DefiniteIntegral | ExactSum, at: Points, points: Array, grid: Array) -> Estimate:
    """The `Sampler` of an integrand or a summand."""
    used = {x: at[x] for x in symbols_of(node.function) - {node.variable}}
    owners, places = np.repeat(points, grid.shape[1]), grid.ravel()
    found = np.empty((2, places.size))
    for first in range(0, places.size, _BATCH):
        batch = slice(first, first + _BATCH)
        variable = Estimate(places[batch], ROUNDING * abs(places[batch]) if isinstance(node, DefiniteIntegral) else 0.0)
        found[:, batch] = estimate(node.function, {**among(used, owners[batch]), node.variable: variable})
    return Estimate(*found.reshape(2, *grid.shape))


def integral(f: Sampler, start: Estimate, stop: Estimate) -> Estimate:
    """Each range is mapped to (0, 1), whose panels are halved until their highest Legendre coefficients vanish."""
    low, high = np.minimum(start.value, stop.value), np.maximum(start.value, stop.value)
    count, (nodes, weights, highest) = low.size, _rule()
    total, mass, error = np.zeros(count), np.zeros(count), np.where(low <= high, 0.0, np.nan)
    owners = np.flatnonzero(low < high)
    lefts, width = np.zeros(owners.size), 1.0

    def by_point(amounts: Array, panels: Array | slice = slice(None)) -> Array:
        return np.bincount(owners[panels], amounts[panels], count)

    for halvings in range(_MAX_HALVINGS):
        if not owners.size:
            break
        u, rest = lefts[:, None] + width * nodes, (1 - lefts[:, None]) - width * nodes
        x, stretch = _mapped(u, rest, low[owners, None], high[owners, None])
        heights, doubts = f(owners, x)
        if not halvings:
            error += by_point(np.nan_to_num(abs(heights[:, [0, -1]])).max(1) * (start.error + stop.error)[owners])
        values, doubts = heights * stretch, doubts * abs(stretch)
        if (is_lost := ~np.isfinite(values + doubts)).any():
            # Far out, inf*0 comes up for what is all but 0. That holds only if the values have fallen so far before.
            least = np.where(is_lost, np.inf, abs(values)).min(1)
            is_far = np.isinf(high - low)[owners]
            error += by_point(np.where(is_far, least, np.inf), is_lost.any(1) & ~(is_far & is_lost.all(1)))
            values[is_lost] = doubts[is_lost] = 0.0
        sizes, noise = width * abs(values) @ weights, width * doubts @ weights
        misses = width * abs(values @ highest).sum(1)
        is_done = misses <= np.maximum(_PANEL_TOLERANCE * (mass + by_point(sizes))[owners], _NOISE_GAIN * noise)
        total += by_point(width * values @ weights, is_done)
        mass += by_point(sizes, is_done)
        error += by_point(misses + noise, is_done)
        error[np.bincount(owners[~is_done], minlength=count) > _MAX_PANELS] = np.inf
        goes_on, width = ~is_done & np.isfinite(error[owners]), width / 2
        owners, lefts = np.tile(owners[goes_on], 2), np.concatenate([lefts[goes_on], lefts[goes_on] + width])
    # Where nothing but 0 was seen, the mass lies between the nodes.
    error[owners] = error[(mass == 0) & (low < high)] = np.inf
    return Estimate(np.where(start.value > stop.value, -total, total), error)


def _mapped(u: Array, rest: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """x and dx/du, from u and 1 - u. The map is flat at both ends, which makes a square root there analytic."""
    v, w, slope = u * u * (3 - 2 * u), rest * rest * (3 - 2 * rest), 6 * u * rest
    x, stretch = np.where(v < w, low + (high - low) * v, high - (high - low) * w), (high - low) * slope
    is_bounded, up, down = np.isfinite(high - low), np.isinf(high), np.isinf(low)
    if is_bounded.all():
        return x, stretch
    far = np.where(down, np.where(up, 0.0, high), low) + up * v / w - down * w / v
    return np.where(is_bounded, x, far), np.where(is_bounded, stretch, slope * (up / w**2 + down / v**2))


@cache
def _rule() -> tuple[Array, Array, Array]:
    """The nodes and weights on (0, 1), and the matrix that gives the two highest orthonormal Legendre coefficients."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    highest = np.polynomial.legendre.legvander(nodes, _NODES - 1)[:, -2:] * np.sqrt(2 * _NODES)
    return (nodes + 1) / 2, weights / 2, highest * weights[:, None] / 2
