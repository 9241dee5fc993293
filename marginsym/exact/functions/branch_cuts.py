"""Helpers for the complex balls of the records, which must not be finite where a function is not analytic."""

from __future__ import annotations

from collections.abc import Callable

from flint import acb, arb

NOT_ANALYTIC = acb("nan", "nan")


def only_where(allowed: Callable[[acb], bool], function: Callable[..., acb]) -> Callable[..., acb]:
    """`function`, if its last argument keeps off its branch cuts."""
    return lambda *balls: function(*balls) if allowed(balls[-1]) else NOT_ANALYTIC


def off_real_rays(z: acb) -> bool:
    """Whether the ball misses the real numbers of size 1 or more."""
    return bool(abs(z.real) < 1 or not z.imag.contains(0))


def off_imaginary_rays(z: acb) -> bool:
    """Whether the ball misses the imaginary numbers of size 1 or more."""
    return bool(abs(z.imag) < 1 or not z.real.contains(0))


def in_right_half_plane(z: acb) -> bool:
    return bool(z.real > 0)


def krawczyk(centre: acb, residual: acb, pivot: acb, slope_on: Callable[[acb], acb]) -> acb:
    """By Krawczyk's test, a ball with the only solution near `centre` of each of a family of analytic equations.

    `residual` holds their values at the exact `centre`, `slope_on` bounds their derivatives on a box, and the exact
    `pivot` is about that derivative. Where the test succeeds, the solution is analytic in the equation's parameters.
    """
    step = residual / pivot
    reach = arb(0, 3 * step.abs_upper())
    offsets = acb(reach, reach)
    box = centre + offsets
    image = centre - step + (1 - slope_on(box) / pivot) * offsets
    return image if box.is_finite() and box.contains_interior(image) else NOT_ANALYTIC
