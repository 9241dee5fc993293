"""The named laws with a density.

SymPy's own formula is used where it is right and plain. The supports and the needs are all ours, since SymPy has some
supports wrong (Davis, Frechet, Kumaraswamy) and checks some arguments only in part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from sympy import Abs, Add, Dummy, Expr, Integer, S, Symbol, binomial, cos, exp, factorial, oo, pi, sqrt
from sympy.logic.boolalg import Boolean
from sympy.stats import crv_types

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.arithmetic import added, difference, multiplied, quotient, raised
from marginsym.exact.calculus import applied
from marginsym.exact.signs.sign import compare
from marginsym.laws.data import Spread
from marginsym.laws.needs import at_most, below, modest, nonnegative, positive, shapes, whole
from marginsym.laws.record import MOST_FACTORS, LawRecord, inverse_beta, is_few, rising
from marginsym.sympy_internals import raw_power

ZERO, ONE, HALF = S.Zero, S.One, S.Half
_NORMAL_HEIGHT = 1 / sqrt(2 * pi)
_CAUCHY_HEIGHT = 1 / pi
_REAL, _POSITIVE = Dummy("x", real=True), Dummy("x", positive=True)


def _power(base: Expr, power: Expr) -> Expr:
    """A power of the feature, or of a sum that holds it."""
    return ONE if power is ZERO else base if power is ONE else raw_power(base, power)


def _decay(rate: Expr, distance: Expr) -> Expr:
    return applied(exp, multiplied(S.NegativeOne, rate, distance))


def _from(x: Expr, origin: Expr) -> Expr:
    return x if origin is ZERO else difference(x, origin)


def _normal(x: Symbol, mean: Expr, deviation: Expr) -> list[Spread]:
    height = quotient(_NORMAL_HEIGHT, deviation)
    return [
        Spread(
            -oo,
            oo,
            multiplied(
                height, _decay(quotient(HALF, raised(deviation, Integer(2))), _power(_from(x, mean), Integer(2)))
            ),
        )
    ]


def _beta(x: Symbol, a: Expr, b: Expr) -> list[Spread]:
    rest = difference(ONE, x)
    return [
        Spread(
            ZERO, ONE, multiplied(inverse_beta(a, b), _power(x, difference(a, ONE)), _power(rest, difference(b, ONE)))
        )
    ]


def _cauchy(x: Symbol, centre: Expr, scale: Expr) -> list[Spread]:
    height = multiplied(scale, _CAUCHY_HEIGHT)
    return [
        Spread(
            -oo,
            oo,
            multiplied(height, _power(added(_power(_from(x, centre), Integer(2)), raised(scale, Integer(2))), -ONE)),
        )
    ]


def _gamma(x: Symbol, shape: Expr, scale: Expr) -> list[Spread]:
    height = ONE / (rising(ONE, shape - 1) * scale**shape)
    return [Spread(ZERO, oo, multiplied(height, _power(x, shape - 1), _decay(ONE / scale, x)))]


def _laplace(x: Symbol, centre: Expr, scale: Expr) -> list[Spread]:
    distance = Abs(_from(x, centre), evaluate=not centre.is_Rational)
    return [Spread(-oo, oo, multiplied(HALF / scale, _decay(ONE / scale, distance)))]


def _trapezoidal(x: Symbol, a: Expr, b: Expr, c: Expr, d: Expr) -> Iterable[Spread]:
    height = 2 / (d + c - a - b)

    def ramp(width: Expr, distance: Expr) -> Expr:
        slope = height / width
        return multiplied(slope, distance) if slope.is_Rational else slope * distance

    if a != b:
        yield Spread(a, b, ramp(b - a, _from(x, a)))
    yield Spread(b, c, height)
    if c != d:
        yield Spread(c, d, ramp(d - c, Add(d, multiplied(-ONE, x))))


def _fisher(above: Expr, ratio: Expr, m: Expr, n: Expr) -> Expr:
    return inverse_beta(m / 2, n / 2) * m ** (m / 2) * n ** (n / 2) * above / (m * ratio + n) ** ((m + n) / 2)


def _noncentral_beta(x: Symbol, a: Expr, b: Expr, shift: Expr) -> list[Spread]:
    (central,) = _beta(x, a, b)
    if shift is ZERO:
        return [central]
    if not is_few(b):
        raise Unsupported(f"BetaNoncentral has an elementary density only if beta is an integer up to {MOST_FACTORS}")
    # Kummer's transformation ends the series after b + 1 terms.
    series = Add(*(binomial(b, j) * (shift * x / 2) ** j / rising(a, Integer(j)) for j in range(b.p + 1)))
    return [Spread(ZERO, ONE, central.density * exp(shift * (x - 1) / 2) * series)]


def _uniform_sum(x: Symbol, n: Expr) -> Iterable[Spread]:
    if not is_few(n):
        raise Unsupported(f"UniformSum needs a number of terms up to {MOST_FACTORS}, not {brief(n)}")
    density = ZERO
    for k in map(Integer, range(n.p)):
        density += ((-1) ** k * binomial(n, k) * (x - k) ** (n - 1) / factorial(n - 1)).expand()
        yield Spread(k, k + 1, density)


def _gumbel(x: Symbol, scale: Expr, centre: Expr, of_minimum: Boolean) -> list[Spread]:
    if of_minimum not in (S.true, S.false, ZERO, ONE):
        raise InvalidInput(f"the `minimum` of a Gumbel law must be True or False, not {brief(of_minimum)}")
    z = (x - centre) / scale if of_minimum else (centre - x) / scale
    return [Spread(-oo, oo, exp(z - exp(z)) / scale)]


def _on(low: Expr, high: Expr, density: Callable[..., Expr]) -> Callable[..., list[Spread]]:
    return lambda x, *arguments: [Spread(low, high, density(x, *arguments))]


def _stock(name: str, support: Callable[..., tuple[Expr, Expr]]) -> Callable[..., list[Spread]]:
    def parts(x: Symbol, *arguments: Expr) -> list[Spread]:
        low, high = support(*arguments)
        # The assumption lets SymPy write sqrt(x**3) and Abs(x)**2 as plain powers.
        variable = _POSITIVE if low is ZERO else _REAL
        density = getattr(crv_types, f"{name}Distribution")(*arguments).pdf(variable)
        return [Spread(low, high, density.xreplace({variable: x}))]

    return parts


def _line(*_: Expr) -> tuple[Expr, Expr]:
    return -oo, oo


def _half_line(*_: Expr) -> tuple[Expr, Expr]:
    return ZERO, oo


def _unit_interval(*_: Expr) -> tuple[Expr, Expr]:
    return ZERO, ONE


def _located(_: Expr, *scales: Expr) -> list[Boolean]:
    return positive(*scales)


def _shaped(shape: Expr, *scales: Expr) -> list[Boolean]:
    return shapes(shape) + positive(*scales)


def _scaled(scale: Expr, shape: Expr) -> list[Boolean]:
    return positive(scale) + shapes(shape)


def _ordered(low: Expr, high: Expr) -> list[Boolean]:
    return [] if low.is_Rational and high.is_Rational and compare(low, high) < 0 else [below(low, high)]


_STOCK: dict[str, tuple[Callable[..., Iterable[Boolean]], Callable[..., tuple[Expr, Expr]]]] = {
    "Arcsin": (_ordered, lambda a, b: (a, b)),
    "Benini": (_shaped, lambda a, b, sigma: (sigma, oo)),
    "BoundedPareto": (lambda shape, a, b: [*_shaped(shape, a), below(a, b)], lambda _, a, b: (a, b)),
    "Chi": (shapes, _half_line),
    "ChiNoncentral": (_shaped, _half_line),
    "ChiSquared": (shapes, _half_line),
    "Dagum": (lambda p, a, b: shapes(p, a) + positive(b), _half_line),
    "Davis": (lambda b, n, mu: [*positive(b), *modest(n), below(ONE, n)], lambda b, n, mu: (mu, oo)),
    "ExGaussian": (_located, _line),
    "ExponentialPower": (lambda _, scale, shape: _scaled(scale, shape), _line),
    "Frechet": (lambda shape, scale, _: _shaped(shape, scale), lambda a, s, least: (least, oo)),
    "GammaInverse": (_shaped, _half_line),
    "GaussianInverse": (positive, _half_line),
    "Gompertz": (positive, _half_line),
    "Kumaraswamy": (shapes, _unit_interval),
    "Levy": (_located, lambda mu, _: (mu, oo)),
    "LogCauchy": (_located, _half_line),
    "Logistic": (_located, _line),
    "LogLogistic": (_scaled, _half_line),
    "LogitNormal": (_located, _unit_interval),
    "LogNormal": (_located, _half_line),
    "Lomax": (_shaped, _half_line),
    "Maxwell": (positive, _half_line),
    "Moyal": (_located, _line),
    "Nakagami": (lambda mu, omega: [at_most(HALF, mu), *modest(mu), *positive(omega)], _half_line),
    "Pareto": (_scaled, lambda least, _: (least, oo)),
    "PowerFunction": (lambda shape, a, b: [*shapes(shape), below(a, b)], lambda _, a, b: (a, b)),
    "Rayleigh": (positive, _half_line),
    "Reciprocal": (lambda a, b: [*positive(a), below(a, b)], lambda a, b: (a, b)),
    "ShiftedGompertz": (positive, _half_line),
    "VonMises": (_located, lambda *_: (ZERO, 2 * pi)),
    "Weibull": (_scaled, _half_line),
    "WignerSemicircle": (positive, lambda radius: (-radius, radius)),
}

CONTINUOUS: dict[str, LawRecord] = {
    **{name: LawRecord(needs, _stock(name, support)) for name, (needs, support) in _STOCK.items()},
    "Uniform": LawRecord(_ordered, lambda x, a, b: [Spread(a, b, quotient(ONE, difference(b, a)))]),
    "Normal": LawRecord(_located, _normal),
    "Exponential": LawRecord(positive, _on(ZERO, oo, lambda x, rate: multiplied(rate, _decay(rate, x)))),
    "Beta": LawRecord(shapes, _beta),
    "Cauchy": LawRecord(_located, _cauchy),
    "Gamma": LawRecord(_shaped, _gamma),
    "Laplace": LawRecord(_located, _laplace),
    "Triangular": LawRecord(
        lambda a, b, c: [below(a, b), at_most(a, c), at_most(c, b)], lambda x, a, b, c: _trapezoidal(x, a, c, c, b)
    ),
    "Trapezoidal": LawRecord(
        lambda a, b, c, d: [at_most(a, b), at_most(b, c), at_most(c, d), below(a, d)], _trapezoidal
    ),
    "BetaNoncentral": LawRecord(lambda a, b, shift: shapes(a, b) + nonnegative(shift), _noncentral_beta),
    "BetaPrime": LawRecord(
        shapes, _on(ZERO, oo, lambda x, a, b: inverse_beta(a, b) * x ** (a - 1) / (1 + x) ** (a + b))
    ),
    "FDistribution": LawRecord(shapes, _on(ZERO, oo, lambda x, m, n: _fisher(x ** (m / 2 - 1), x, m, n))),
    "FisherZ": LawRecord(shapes, _on(-oo, oo, lambda x, m, n: _fisher(2 * exp(m * x), exp(2 * x), m, n))),
    "Gumbel": LawRecord(lambda scale, *_: positive(scale), _gumbel),
    "QuadraticU": LawRecord(_ordered, lambda x, a, b: [Spread(a, b, 12 / (b - a) ** 3 * (x - (a + b) / 2) ** 2)]),
    "RaisedCosine": LawRecord(
        _located, lambda x, mu, s: [Spread(mu - s, mu + s, (1 + cos(pi * (x - mu) / s)) / (2 * s))]
    ),
    "StudentT": LawRecord(
        shapes, _on(-oo, oo, lambda x, n: inverse_beta(HALF, n / 2) / sqrt(n) * (1 + x**2 / n) ** (-(n + 1) / 2))
    ),
    "UniformSum": LawRecord(lambda n: positive(n) + whole(n), _uniform_sum),
}
