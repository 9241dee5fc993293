"""Each function near its singular points and at infinity, as elementary functions and power series."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import count

import sympy as sp
from sympy import Add, Dummy, Expr, Integer, Mul, S, Symbol, cos, exp, factorial, gamma, log, oo, pi, sin, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.series.truncated import hypergeometric
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign

_W = Dummy("w")


class PowerSeries(Expr):
    """A convergent or asymptotic power series in its first argument, which tends to 0."""

    is_commutative = True
    coefficients: Callable[[], Iterable[Expr]]


class Solution(Expr):
    """`Solution(level, function, w, point, side)`: the w near a point at which a function that tends to +oo there
    takes a level."""

    is_commutative = True
    bound_symbols = property(lambda self: [self.args[2]])
    free_symbols = property(lambda self: self.args[0].free_symbols)


def _power_series(z: Expr, coefficients: Callable[[], Iterable[Expr]]) -> Expr:
    node = PowerSeries(z, Dummy())
    node.coefficients = coefficients
    return node


def _hyper(above: list[Expr], below: list[Expr], z: Expr) -> Expr:
    return _power_series(z, lambda: hypergeometric(above, below))


def _bernoulli_tail(s: Expr, z: Expr) -> Expr:
    """What the Euler-Maclaurin formula adds for the power -s."""
    return _power_series(
        z**-2, lambda: (sp.bernoulli(2 * k) / factorial(2 * k) * sp.rf(s + 1, 2 * k - 2) for k in count(1))
    )


def solution(level: Expr, function: Expr, w: Symbol, point: Expr, side: int) -> Expr:
    return Solution(level, function, w, S(point), Integer(side))


def _pole(value: Expr) -> int | None:
    """n, if the value is the integer -n <= 0."""
    if is_infinite(value) or sign(value) > 0:
        return None
    whole = floor_of(value)
    return None if compare(value, whole) else -int(whole)


def _upper_gamma(a: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return z ** (a - 1) * exp(-z) * _hyper([S.One, 1 - a], [], -1 / z)
    if sign(at):
        return None
    n = _pole(a)
    if n is None:
        return gamma(a) - _lower_gamma(a, z, at)
    regular = _power_series(-z, lambda: (S.Zero if k == n else 1 / (factorial(k) * (k - n)) for k in count()))
    return (-1) ** n / factorial(n) * (sp.digamma(n + 1) - log(z)) - regular / z**n


def _lower_gamma(a: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return gamma(a) - _upper_gamma(a, z, at)
    return None if sign(at) else z**a / a * _hyper([a], [a + 1], -z)


def _expint(n: Expr, z: Expr, at: Expr) -> Expr | None:
    form = _upper_gamma(1 - n, z, at)
    return None if form is None else z ** (n - 1) * form


def _erfc(z: Expr, at: Expr) -> Expr | None:
    if not is_infinite(at):
        return None
    return 1 - sign(at) + exp(-(z**2)) / (z * sqrt(pi)) * _hyper([S.One, S.Half], [], -(z**-2))


def _erfcinv(z: Expr, at: Expr) -> Expr | None:
    if not sign(at):
        return solution(1 / z, 1 / sp.erfc(_W), _W, oo, -1)
    return None if compare(at, S(2)) else -solution(1 / (2 - z), 1 / sp.erfc(_W), _W, oo, -1)


def _lambert(z: Expr, at: Expr, branch: Expr = S.Zero) -> Expr | None:
    if at is oo:
        return solution(z, _W * exp(_W), _W, oo, -1)
    if not sign(at) and branch:
        return solution(-1 / z, -exp(-_W) / _W, _W, -oo, 1)
    if not sign(at):
        return z * _power_series(z, lambda: (Integer(-k) ** (k - 1) / factorial(k) for k in count(1)))
    if compare(at, -exp(-1)):
        return None
    return solution(1 / (1 + sp.E * z), 1 / (1 + _W * exp(_W + 1)), _W, -1, -1 if branch else 1)


def _asin(z: Expr, at: Expr) -> Expr | None:
    end = _unit_end(at)
    return end * (pi / 2 - 2 * sp.asin(sqrt((1 - end * z) / 2))) if end else None


def _unit_end(at: Expr) -> int:
    return next((end for end in (1, -1) if not compare(at, Integer(end))), 0)


def _acosh(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return log(z + sqrt(z**2 - 1))
    return None if compare(at, S.One) else 2 * sp.asinh(sqrt((z - 1) / 2))


def _loggamma(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return (z - S.Half) * log(z) - z + log(2 * pi) / 2 + _bernoulli_tail(S.Zero, z) / z
    return None if sign(at) > 0 else log(gamma(z))


def _gamma(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return sqrt(2 * pi / z) * exp(z * log(z) - z + _bernoulli_tail(S.Zero, z) / z)
    n = _pole(at)
    return None if n is None else gamma(z + n + 1) / Mul(*(z + k for k in range(n + 1)))


def _zeta(s: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return z ** (1 - s) / (s - 1) + z**-s / 2 + s * z ** (-s - 1) * _bernoulli_tail(s, z)
    return None if sign(at) > 0 else z**-s + sp.zeta(s, z + 1)


def _polygamma(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo and not sign(n):
        return log(z) - 1 / (2 * z) - _bernoulli_tail(S.One, z) / z**2
    if at is oo:
        return (-1) ** (n + 1) * factorial(n) * _zeta(n + 1, z, at)
    return None if _pole(at) is None else sp.polygamma(n, z + 1) - (-1) ** n * factorial(n) / z ** (n + 1)


def _polylog(s: Expr, z: Expr, at: Expr) -> Expr | None:
    if not sign(at):
        return z * _power_series(z, lambda: (Integer(k) ** -s for k in count(1)))
    if at is -oo and s.is_Integer and s.p > 0:
        weights = [S.One, *((2 - S(4) ** (1 - k)) * sp.zeta(2 * k) for k in range(1, s.p // 2 + 1))]
        powers = (weight * log(-z) ** (s - 2 * k) / factorial(s - 2 * k) for k, weight in enumerate(weights))
        return -Add(*powers) - (-1) ** s * _polylog(s, 1 / z, S.Zero)
    if compare(at, S.One):
        return None
    n, mu = _pole(1 - s), log(z)
    regular = _power_series(mu, lambda: (S.Zero if k == n else sp.zeta(s - k) / factorial(k) for k in count()))
    if n is None:
        return regular + gamma(1 - s) * (-mu) ** (s - 1)
    return regular + mu**n / factorial(n) * (sp.harmonic(n) - log(-mu))


def _ei(z: Expr, at: Expr, leaning: Callable[[Expr], int]) -> Expr | None:
    if is_infinite(at):
        return exp(z) / z * _hyper([S.One, S.One], [], 1 / z)
    return None if sign(at) else sp.EulerGamma + log(leaning(z) * z) + z * _hyper([S.One, S.One], [S(2), S(2)], z)


def _auxiliary(z: Expr) -> tuple[Expr, Expr]:
    """The two amplitudes of the sine and cosine integrals at infinity."""
    small = -4 / z**2
    return _hyper([S.One, S.One, S.Half], [S.One], small) / z, _hyper([S.One, S.One, 3 * S.Half], [S.One], small) / z**2


def _si(z: Expr, at: Expr) -> Expr | None:
    if is_infinite(at):
        first, second = _auxiliary(z)
        return sign(at) * pi / 2 - first * cos(z) - second * sin(z)
    return None if sign(at) else z * _hyper([S.Half], [3 * S.Half, 3 * S.Half], -(z**2) / 4)


def _ci(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        first, second = _auxiliary(z)
        return first * sin(z) - second * cos(z)
    regular = _hyper([S.One, S.One], [S(2), S(2), 3 * S.Half], -(z**2) / 4)
    return None if sign(at) else sp.EulerGamma + log(z) - z**2 / 4 * regular


def _bessel_i(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is -oo and n.is_Integer:
        return (-1) ** n * _bessel_i(n, -z, oo)
    if at is oo:
        # The series may end, but the function has a part of the order of exp(-z) too: sin stands for a bounded factor.
        return exp(z) / sqrt(2 * pi * z) * _hyper([S.Half + n, S.Half - n], [], 1 / (2 * z)) + exp(-z) * sin(z**2 + z)
    return None if sign(at) else _bessel_at_zero(n, z, 1)


def _bessel_at_zero(n: Expr, z: Expr, kind: int) -> Expr:
    """I for the kind 1, and J for -1."""
    if _pole(n):
        return kind**-n * _bessel_at_zero(-n, z, kind)
    return (z / 2) ** n / gamma(n + 1) * _hyper([], [n + 1], kind * z**2 / 4)


def _bessel_k(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return exp(-z) * sqrt(pi / (2 * z)) * _hyper([S.Half + n, S.Half - n], [], -1 / (2 * z))
    if sign(at):
        return None
    m = _pole(-sign(n) * n)
    if m is None:
        return pi / (2 * sin(pi * n)) * (_bessel_at_zero(-n, z, 1) - _bessel_at_zero(n, z, 1))

    def coefficients() -> Iterator[Expr]:
        yield from ((-1) ** k * factorial(m - k - 1) / factorial(k) for k in range(m))
        for k in count():
            yield (-1) ** m * (sp.digamma(k + 1) + sp.digamma(m + k + 1)) / (factorial(k) * factorial(m + k))

    return _power_series(z**2 / 4, coefficients) / (2 * (z / 2) ** m) - (-1) ** m * log(z / 2) * _bessel_at_zero(
        S(m), z, 1
    )


def _beta_from_zero(a: Expr, b: Expr, z: Expr) -> Expr:
    return z**a / a * _hyper([a, 1 - b], [a + 1], z)


def _betainc(a: Expr, b: Expr, low: Expr, z: Expr, at: Expr) -> Expr | None:
    if sign(at) and compare(at, S.One):
        return None
    if sign(a) <= 0 or sign(b) <= 0:
        raise Unsupported(f"cannot expand an incomplete beta function with the shapes {brief(a)} and {brief(b)}")
    whole = gamma(a) * gamma(b) / gamma(a + b)
    before = S.Zero if low is S.Zero else whole if low is S.One else sp.betainc(a, b, 0, low)
    return (whole - _beta_from_zero(b, a, 1 - z) if sign(at) else _beta_from_zero(a, b, z)) - before


def _inverse(node: Inverse, at: Expr, leaning: Callable[[Expr], int]) -> Expr:
    """The inverse near the limit `at` of its level."""
    rising = compare(node.stop, node.start)
    ends = ((node.start, node.low, 1), (node.stop, node.high, -1))
    for value, end, side in ends:
        beyond = -side * rising * compare(at, value)
        if beyond > 0:
            return end
        if beyond == 0 and is_infinite(at):
            return solution(sign(at) * node.level, sign(at) * node.function, node.variable, end, side)
        if beyond == 0:
            point, direction = end, leaning(node.level - at)
            if direction != side * rising:
                return end
            break
    else:
        point, direction = node.func(*node.args[:4], at, *node.args[5:]), leaning(node.level - at)
    if not direction:
        return point
    return solution(
        direction / (node.level - at), direction / (node.function - at), node.variable, point, direction * rising
    )


def _mapped(form: Expr | None, rule: Callable[[Expr], Expr]) -> Expr | None:
    return None if form is None else rule(form)


def _exponential(kind: type) -> Callable[[Expr, Expr], Expr | None]:
    return lambda z, at: by_definitions(kind(z)) if is_infinite(at) else None


def _tanh(z: Expr, at: Expr) -> Expr | None:
    return sign(at) * (1 - 2 / (exp(2 * sign(at) * z) + 1)) if is_infinite(at) else None


def _entire(z: Expr, at: Expr) -> None:
    return None


def _bessel_y(n: Expr, z: Expr, at: Expr) -> None:
    if not sign(at):
        raise Unsupported(f"cannot expand {brief(sp.bessely(n, z))} where its argument tends to 0")


def _quotient(top: Callable[[Expr], Expr], bottom: type) -> Callable[[Expr, Expr], Expr | None]:
    return lambda z, at: top(z) / bottom(z) if is_infinite(at) or not sign(bottom(at)) else None


# From the arguments, of which only the last moves, and its limit: a form that holds near there, or None where the
# function is analytic.
_LOCAL_FORMS: dict[type, Callable[..., Expr | None]] = {
    **{kind: _exponential(kind) for kind in (sp.sinh, sp.cosh)},
    sp.tanh: _tanh,
    **dict.fromkeys((sin, cos, sp.fresnels, sp.fresnelc), _entire),
    **dict.fromkeys((sp.airyai, sp.airybi, sp.airyaiprime, sp.airybiprime), _entire),
    sp.bessely: _bessel_y,
    sp.besselj: lambda n, z, at: None if sign(at) else _bessel_at_zero(n, z, -1),
    sp.tan: _quotient(sin, cos),
    sp.cot: _quotient(cos, sin),
    sp.sec: _quotient(lambda z: S.One, cos),
    sp.csc: _quotient(lambda z: S.One, sin),
    sp.asin: _asin,
    sp.acos: lambda z, at: _mapped(_asin(z, at), lambda form: pi / 2 - form),
    sp.atan: lambda z, at: sign(at) * pi / 2 - sp.atan(1 / z) if is_infinite(at) else None,
    sp.asinh: lambda z, at: sign(at) * log(sign(at) * z + sqrt(z**2 + 1)) if is_infinite(at) else None,
    sp.acosh: _acosh,
    sp.atanh: lambda z, at: (log(1 + z) - log(1 - z)) / 2 if _unit_end(at) else None,
    sp.erfc: _erfc,
    sp.erf: lambda z, at: _mapped(_erfc(z, at), lambda form: 1 - form),
    sp.erfi: lambda z, at: exp(z**2) / (z * sqrt(pi)) * _hyper([S.One, S.Half], [], z**-2) if is_infinite(at) else None,
    sp.erfcinv: _erfcinv,
    sp.erfinv: lambda z, at: _erfcinv(1 - z, 1 - at),
    gamma: _gamma,
    sp.loggamma: _loggamma,
    sp.lowergamma: _lower_gamma,
    sp.uppergamma: _upper_gamma,
    sp.expint: _expint,
    sp.betainc: _betainc,
    sp.zeta: _zeta,
    sp.polygamma: _polygamma,
    sp.polylog: _polylog,
    sp.Si: _si,
    sp.Ci: _ci,
    sp.besseli: _bessel_i,
    sp.besselk: _bessel_k,
}
_MOVING_ARGUMENT = {Inverse: 4, sp.LambertW: 0, sp.Ei: 0, sp.zeta: 1}
_RECIPROCALS = {
    sp.acot: sp.atan,
    sp.asec: sp.acos,
    sp.acsc: sp.asin,
    sp.acoth: sp.atanh,
    sp.asech: sp.acosh,
    sp.acsch: sp.asinh,
}
_DEFINITIONS: dict[type, Callable[..., Expr]] = {
    **{kind: lambda z, other=other: other(1 / z) for kind, other in _RECIPROCALS.items()},
    factorial: lambda z: gamma(z + 1),
    sp.binomial: lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    sp.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    sp.betainc_regularized: lambda a, b, low, high: sp.betainc(a, b, low, high) / sp.beta(a, b),
    sp.coth: lambda z: 1 / sp.tanh(z),
    sp.sech: lambda z: 1 / sp.cosh(z),
    sp.csch: lambda z: 1 / sp.sinh(z),
    sp.sinc: lambda z: sin(z) / z,
    sp.li: lambda z: sp.Ei(log(z)),
    sp.Shi: lambda z: (sp.Ei(z) - sp.Ei(-z)) / 2,
    sp.Chi: lambda z: (sp.Ei(z) + sp.Ei(-z)) / 2,
}


def defined(node: Expr, moving: list[int], leaning: Callable[[Expr], int]) -> Expr | None:
    """A function through more basic ones. `leaning` gives the sign of an expression near the point."""
    kind, arguments = type(node), node.args
    if kind in _DEFINITIONS:
        return _DEFINITIONS[kind](*arguments)
    if kind in (sp.Abs, sp.sign):
        return leaning(arguments[0]) * (arguments[0] if kind is sp.Abs else S.One)
    if kind is sp.atan2:
        rise, run = map(leaning, arguments)
        return (0 if run > 0 else (rise or 1) * pi) + sp.atan(arguments[0] / arguments[1]) if run else rise * pi / 2
    if kind is sp.betainc and 2 in moving:
        a, b, low, high = arguments
        return sp.betainc(a, b, S.Half, high) - sp.betainc(a, b, S.Half, low) if 3 in moving else -kind(a, b, high, low)
    return None


def is_tabulated(node: Expr, position: int) -> bool:
    """Whether `local_form` knows all the singular points of a function in one of its arguments."""
    if type(node) in _MOVING_ARGUMENT:
        return position == _MOVING_ARGUMENT[type(node)]
    return type(node) in _LOCAL_FORMS and position == len(node.args) - 1


def local_form(node: Expr, at: Expr, leaning: Callable[[Expr], int]) -> Expr | None:
    """What equals a tabulated function as its argument tends to `at`. None if it has no special form there."""
    if isinstance(node, Inverse):
        return _inverse(node, at, leaning)
    if isinstance(node, sp.LambertW):
        return _lambert(node.args[0], at, *node.args[1:])
    if isinstance(node, sp.Ei):
        return _ei(node.args[0], at, leaning)
    return _LOCAL_FORMS[type(node)](*node.args, at)
