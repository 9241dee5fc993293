"""Exact answers against a numerical model, for every kind of eta and law."""

import pytest
from numerics import Numerical
from sympy import (
    Abs,
    E,
    Interval,
    Max,
    Min,
    N,
    Piecewise,
    Rational,
    S,
    Symbol,
    acos,
    asin,
    atan,
    ceiling,
    cos,
    cosh,
    erf,
    exp,
    expand,
    floor,
    legendre,
    log,
    oo,
    pi,
    sign,
    sin,
    sqrt,
    tan,
    tanh,
)  # fmt: skip
from sympy.stats import Beta, Cauchy, ContinuousRV, Exponential, Gamma, Laplace, LogNormal, Normal, Uniform

from marginsym import Model

x, t = Symbol("x"), Symbol("t")
HALF = S.Half

# Each law, with its density and support as a textbook gives them.
SYMMETRIC = Uniform(x, -1, 1), HALF, -1, 1
UNIT = Uniform(x, 0, 1), S.One, 0, 1
GAUSSIAN = Normal(x, 0, 1), exp(-(x**2) / 2) / sqrt(2 * pi), -oo, oo
EXPONENTIAL = Exponential(x, 1), exp(-x), 0, oo
TWO_BLOCKS = Piecewise((HALF, x < 1), (0, x < 2), (HALF, True))

MODELS = [
    (HALF + (x**3 + x) / 8, SYMMETRIC),
    (HALF + (x**3 - x + Rational(1, 5)) / 2, SYMMETRIC),
    (HALF + x**4 - x**2, SYMMETRIC),
    (HALF + legendre(5, x) / 2, SYMMETRIC),
    (expand(HALF + (x - sqrt(2) / 2) ** 3 * (x + 1 / pi) ** 2 / 9), SYMMETRIC),
    (HALF + (x**200 - HALF) / 2, SYMMETRIC),
    (Rational(3, 5) + x / (1 + x**2) / 2, SYMMETRIC),
    (HALF + x * sqrt(1 - x**2), SYMMETRIC),
    (Rational(3, 5) + x / sqrt(1 + x**2) / 4, SYMMETRIC),
    (HALF + (sqrt(x + 1) - x - 1) / 2, SYMMETRIC),
    (HALF + asin(x) / pi, SYMMETRIC),
    (acos(x) / pi, SYMMETRIC),
    (cosh(x) / 2, SYMMETRIC),
    (HALF + (tan(x) - x) / 2, SYMMETRIC),
    (HALF + (exp(x) - 2 * x - 1) / 3, SYMMETRIC),
    (Rational(3, 5) + x * exp(-(x**2)) / 4, SYMMETRIC),
    (HALF + x**2 * log(Abs(x)) / 2, SYMMETRIC),
    (HALF + x * cos(3 * x) / 2, SYMMETRIC),
    (HALF + (sin(x) + cos(x) - 1) / 4, SYMMETRIC),
    (HALF + sin(3 * x) * sin(x) / 3, SYMMETRIC),
    (sin(pi * x) ** 2, SYMMETRIC),
    (sin(x) / x, SYMMETRIC),
    (HALF + (erf(x) - x) / 2, SYMMETRIC),
    (HALF + floor(3 * x) / 7, SYMMETRIC),
    (Max(x, x**2, Rational(1, 4)), SYMMETRIC),
    (HALF + sign(x) * exp(-1 / Abs(x)) / 2, SYMMETRIC),
    (HALF + Abs(x) ** pi / 2, SYMMETRIC),
    (x**x, UNIT),
    (-(x * log(x) + (1 - x) * log(1 - x)) / log(2), UNIT),
    ((exp(x) - 1) / (E - 1), UNIT),
    (HALF + (sqrt(x) - sin(x)) / 2, UNIT),
    (1 / (1 + exp(1 - x**2)), GAUSSIAN),
    (HALF + x * exp(-(x**2)), GAUSSIAN),
    (Min(1, Max(0, (1 + x) / 3)), GAUSSIAN),
    ((1 + sin(x)) / 2, GAUSSIAN),
    (HALF + (x - 1) * exp(-x) / 2, EXPONENTIAL),
    (Abs(sin(x)), EXPONENTIAL),
    (x - floor(x), EXPONENTIAL),
    (Piecewise((x / 2, x < 1), ((1 + sin(pi * x)) / 2, True)), EXPONENTIAL),
    ((1 + cos(x)) / 2, (Laplace(x, 0, 1), exp(-Abs(x)) / 2, -oo, oo)),
    (HALF + atan(x) / pi, (Cauchy(x, 0, 1), 1 / (pi * (1 + x**2)), -oo, oo)),
    (1 - x**2, (Beta(x, 2, 5), 30 * x * (1 - x) ** 4, 0, 1)),
    (tanh(x / 4), (Gamma(x, 3, 2), x**2 * exp(-x / 2) / 16, 0, oo)),
    (x / (1 + x), (LogNormal(x, 0, 1), exp(-(log(x) ** 2) / 2) / (x * sqrt(2 * pi)), 0, oo)),
    (x / 3, (ContinuousRV(x, TWO_BLOCKS, Interval(0, 3)), TWO_BLOCKS, 0, 3)),
    (x, (ContinuousRV(x, -log(x), Interval(0, 1)), -log(x), 0, 1)),
]


@pytest.mark.parametrize(
    ("eta", "law"), MODELS, ids=lambda value: str(value)[:40] if not isinstance(value, tuple) else ""
)
def test_cdf_and_risk(eta, law):
    model, numerical = Model(eta, law[0], time_limit=None), Numerical(eta, law[1], x, *law[2:])
    cdf = model.margin_cdf(t)
    for level in (Rational(13, 1000), Rational(23, 101), Rational(77, 101)):
        assert float(N(cdf.subs(t, level))) == pytest.approx(numerical.cdf(float(level)), abs=1e-6)
    assert float(N(model.bayes_risk())) == pytest.approx(numerical.bayes_risk(), abs=1e-6)


def test_a_damped_wave_has_a_risk():
    eta = HALF + exp(-x) * sin(x) / 2
    assert float(Model(eta, EXPONENTIAL[0]).bayes_risk()) == pytest.approx(
        Numerical(eta, exp(-x), x, 0, oo).bayes_risk()
    )


@pytest.mark.parametrize(
    ("excess", "law"),
    [(exp(-x) * sin(x), EXPONENTIAL), (exp(-(x**2)) * cos(3 * x), GAUSSIAN), (sin(x) / x, GAUSSIAN)],
    ids=str,
)
def test_a_damped_wave_has_a_cdf_at_each_level(excess, law):
    eta = HALF + excess / 2
    model, numerical = Model(eta, law[0], time_limit=None), Numerical(eta, law[1], x, *law[2:])
    for level in (Rational(1, 10), Rational(3, 5)):
        assert float(N(model.margin_cdf(level))) == pytest.approx(numerical.cdf(float(level)), abs=1e-6)
    assert model.margin_cdf(0) == 0


def test_a_damped_wave_meets_the_kink_of_a_loss_in_its_first_periods_only():
    # The best vote is 0 or 1, which cost 1 and 3(1 - eta).
    eta, z = HALF + exp(-x / 9) * (9 + sin(x)) / 20, Symbol("z")
    numerical = Numerical(eta, exp(-x / 9) / 9, x, 0, oo)
    expected = numerical.mean(lambda p: min(1, 3 * (1 - numerical.eta(p))), [(0, 400)])
    risk = Model(eta, Exponential(x, Rational(1, 9)), time_limit=None).surrogate_risk(Max(0, 1 - z, 1 - 2 * z))
    assert float(N(risk)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("eta", "law"),
    [
        (HALF + 2 ** -floor(x) / 2, EXPONENTIAL),
        (Min(floor(x), 3) / 3, (Gamma(x, 2, 1), x * exp(-x), 0, oo)),
        (HALF + (-HALF) ** ceiling(2 * x) / 2, EXPONENTIAL),
        (1 / (1 + exp(-floor(x + HALF))), GAUSSIAN),
        (1 / (1 + 2 ** -floor(x)), (Laplace(x, HALF, 1), exp(-Abs(x - HALF)) / 2, -oo, oo)),
    ],
    ids=lambda value: "" if isinstance(value, tuple) else str(value),
)
def test_an_integer_part_on_an_unbounded_support(eta, law):
    model, numerical = Model(eta, law[0], time_limit=None), Numerical(eta, law[1], x, *law[2:])
    # Eta is constant on each of these, and the rule below changes between two of them.
    cells = [(k / 2, (k + 1) / 2) for k in range(-50 if law[2] else 0, 50)]
    rows = [(a, float(numerical.eta(a + 0.25)), numerical.mean(lambda _: 1, [(a, b)])) for a, b in cells]
    assert float(model.bayes_risk()) == pytest.approx(sum(q * min(p, 1 - p) for _, p, q in rows))
    assert float(model.risk(x > 1.5)) == pytest.approx(sum(q * (1 - p if a >= 1.5 else p) for a, p, q in rows))
    below = sum(q for _, p, q in rows if abs(2 * p - 1) <= 0.4)
    assert float(model.margin_cdf(t).subs(t, Rational(2, 5))) == pytest.approx(below)
    region = model.bayes_region()
    for point in (Rational(k, 4) for k in range(-20 if law[2] else 0, 30)):
        assert bool(region.contains(point)) == bool(eta.subs(x, point) >= HALF)
