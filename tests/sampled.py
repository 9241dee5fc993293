"""Values from mpmath at high precision, and whether an enclosure holds them. Nothing here uses marginsym."""

import functools
from fractions import Fraction

import mpmath
import sympy as sp
from flint import acb, arb, ctx, fmpq

# Far more than any enclosure under test has, so that mpmath's rounding cannot hide an error or make one.
BITS = 300
precisely = mpmath.workprec(BITS)
_FUNCTIONS = {
    "erfcinv": lambda u: mpmath.erfinv(1 - u),
    "Max": max,
    "Min": min,
    "lowergamma": lambda shape, u: mpmath.gammainc(shape, 0, u),
}


def number(value):
    """A fraction, a float or a constant of SymPy, for mpmath."""
    if isinstance(value, Fraction):
        return mpmath.mpf(value.numerator) / value.denominator
    return function(value)() if isinstance(value, sp.Expr) else mpmath.mpmathify(value)


@functools.cache
def function(expr, *symbols):
    return sp.lambdify(symbols, expr, [_FUNCTIONS, "mpmath"], docstring_limit=0)


def value(expr, at):
    """The value at a point, or None if there is no finite one."""
    with mpmath.workprec(BITS):
        try:
            found = mpmath.mpmathify(function(expr, *at)(*map(number, at.values())))
        except (ZeroDivisionError, ValueError):  # a pole
            return None
    return found if mpmath.isfinite(found) else None


def real_value(expr, at):
    found = value(expr, at)
    return None if found is None or found.imag else found.real


def ball(low, high=None):
    """The ball between two fractions."""
    ends = [Fraction(end) for end in (low, low if high is None else high)]
    first, last = (arb(fmpq(end.numerator, end.denominator)) for end in ends)
    return first if first.is_exact() and low == high else first.union(last)


def holds(enclosure, expected):
    """Whether a real or complex ball holds a value from mpmath. One that is not finite claims nothing."""
    if not enclosure.is_finite():
        return True
    with ctx.workprec(BITS), mpmath.workprec(BITS):
        expected = number(expected)
        slack = arb(0, abs(expected) * mpmath.ldexp(1, -BITS // 2))
        return acb(enclosure).overlaps(acb(arb(expected.real) + slack, arb(expected.imag) + slack))


def lies_in(span, expected):
    """The same for two ends, which may be infinite."""
    with ctx.workprec(BITS), mpmath.workprec(BITS):
        rough = arb(expected, abs(expected) * mpmath.ldexp(1, -BITS // 2))
        return not (rough < span[0] or rough > span[1])


def intervals(rng, low, high, count):
    """The whole interval, and parts of it of all widths. Many end at a multiple of 1/2, where domains end."""
    low, high = Fraction(low), Fraction(high)
    yield low, high
    for index in range(count):
        grid = 2 if index % 2 else 256
        start = Fraction(rng.randint(int(low * grid), int(high * grid)), grid)
        width = (high - low) / 2 ** rng.choice((1, 2, 3, 4, 6, 30))
        before, after = rng.choice(((0, 1), (1, 0), (1, 1), (1, Fraction(1, 4))))
        if (first := max(low, start - before * width)) < (last := min(high, start + after * width)):
            yield first, last


def points(rng, low, high, count=2):
    """The ends, the multiples of 1/2 next to them, 0 and some others."""
    special = {Fraction(0), Fraction(int(2 * low), 2), Fraction(int(2 * high), 2)}
    inner = (low + (high - low) * Fraction(rng.randint(1, 255), 256) for _ in range(count))
    return [low, high, *sorted(point for point in special if low < point < high), *inner]
