"""An integral at all points at once, by adaptive Gauss-Legendre quadrature."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np
from sympy import S

from marginsym.exact.arrays.estimates import ROUNDING, Array, ArrayArguments, Estimate, among, estimate, estimate_node
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import CACHE_SIZE, substitute, symbols_of
from marginsym.exact.integrals.unevaluated import DefiniteIntegral, ExactSum
from marginsym.limits import guarded

# From the positions of some points, and a row of values of the variable for each, to the values of a function there.
Sampler = Callable[[Array, Array], Estimate]

# With so many nodes, one panel or two suffice for most integrands.
_NODES = 32
# The error of one panel, beside the integral of the absolute value. Fifty of them stay within the tolerance.
_PANEL_TOLERANCE = 2e-14
# The highest coefficients of an interpolant magnify the rounding errors of its values about so much.
_NOISE_GAIN = 30
# A greater relative error than this is worth a second try, in two halves.
_MAX_HALVES_ERROR = 5e-13
# Below this, floats begin to lose digits.
_UNDERFLOW = 1e-290
# Enough for a singularity like x**(-9/10) at 0.
_MAX_HALVINGS = 300
# While nothing but 0 is seen, the range is halved up to so often, in search of a peak.
_SEARCH_HALVINGS = 6
# An integrand that needs more panels at once oscillates without end, or is noise.
_MAX_PANELS = 256
# Values that are worked out together: few enough for the processor's cache, and for the memory of nested integrals.
_BATCH = 2**13


@estimate_node.register
def _definite_integral(node: DefiniteIntegral, at: ArrayArguments) -> Estimate:
    """Floats cannot come close to a singular end other than 0. If that shows, each half is measured from its end."""
    found = _as_it_stands(node, at)
    is_poor = ~(found.error <= _MAX_HALVES_ERROR * abs(found.value) + _UNDERFLOW)
    if is_poor.any() and not (node.low.is_infinite or node.high.is_infinite):
        first, second = (_as_it_stands(half, among(at, is_poor)) for half in guarded(lambda: _halves(node)))
        found.value[is_poor], found.error[is_poor] = first.value + second.value, first.error + second.error
    return found


def _as_it_stands(node: DefiniteIntegral, at: ArrayArguments) -> Estimate:
    return integral(partial(sampled, node, at), estimate(node.low, at), estimate(node.high, at))


@lru_cache(CACHE_SIZE)
def _halves(node: DefiniteIntegral) -> list[DefiniteIntegral]:
    x, middle, halves = node.variable, (node.low + node.high) / 2, []
    for end, way in ((node.low, 1), (node.high, -1)):
        # In the integrand, a branch would be solved again at each node.
        origin = S.Zero if end.has(Inverse) else end
        limits = x, way * (end - origin), way * (middle - origin)
        halves.append(DefiniteIntegral(substitute(node.function, x, origin + way * x), limits))
    return halves


def sampled(node: DefiniteIntegral | ExactSum, at: ArrayArguments, points: Array, grid: Array) -> Estimate:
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
    count, is_reversed, (nodes, weights, highest) = low.size, start.value > stop.value, _rule()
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
            first, last = (by_point(np.nan_to_num(abs(heights[:, end]))) for end in (0, -1))
            error += np.where(is_reversed, last, first) * start.error + np.where(is_reversed, first, last) * stop.error
        values, doubts = heights * stretch, doubts * abs(stretch)
        if (is_lost := ~np.isfinite(values + doubts)).any():
            # Far out, inf*0 comes up for what is all but 0. That holds only if the values have fallen so far before.
            least = np.where(is_lost, np.inf, abs(values)).min(1)
            is_far = np.isinf(high - low)[owners]
            error += by_point(np.where(is_far, least, np.inf), is_lost.any(1) & ~(is_far & is_lost.all(1)))
            values[is_lost] = doubts[is_lost] = 0.0
        sizes, noise = width * abs(values) @ weights, width * doubts @ weights
        misses = width * abs(values @ highest).sum(1)
        seen = (mass + by_point(sizes))[owners]
        is_done = misses <= np.maximum(_PANEL_TOLERANCE * seen, _NOISE_GAIN * noise) + _UNDERFLOW
        is_done &= (seen > _UNDERFLOW) | (halvings >= _SEARCH_HALVINGS)
        total += by_point(width * values @ weights, is_done)
        mass += by_point(sizes, is_done)
        error += by_point(misses + noise, is_done)
        error[np.bincount(owners[~is_done], minlength=count) > _MAX_PANELS] = np.inf
        width /= 2
        error[owners[~is_done & (lefts + width == lefts)]] = np.inf
        goes_on = ~is_done & np.isfinite(error[owners])
        owners, lefts = np.tile(owners[goes_on], 2), np.concatenate([lefts[goes_on], lefts[goes_on] + width])
    error[owners] = np.inf
    return Estimate(np.where(is_reversed, -total, total), error)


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
