"""Families at their special values, and the length of their answers, against values worked out on paper."""

import pytest
from sympy import (
    Abs,
    Max,
    Min,
    N,
    Piecewise,
    S,
    Symbol,
    acos,
    asin,
    cos,
    count_ops,
    exp,
    factorial,
    gamma,
    log,
    pi,
    sin,
    sqrt,
)
from sympy.stats import ChiSquared, Exponential, Normal, Pareto, Poisson, Uniform

from marginsym import Model, Unsupported, explain

x, t = Symbol("x"), Symbol("t")
a, b, c, p = (Symbol(name, positive=True) for name in "abcp")
k = Symbol("k", positive=True, integer=True)
theta = Symbol("theta", real=True)
half, third = S.Half, S.One / 3
centred, unit = Uniform(x, -1, 1), Uniform(x, 0, 1)
classes = Model.from_classes


def agree(answer, expected, *points):
    for point in points:
        got, wanted = answer.subs(point), S(expected).subs(point)
        assert got == wanted or abs(N(got - wanted, 30)) < 1e-20, point


@pytest.mark.parametrize(
    ("eta", "exponents"),
    [
        (half + x * (x**2 - theta) / 4, {-half: 1, 0: third, half: 1}),
        (half + x**2 * (x - theta) / 4, {-half: half, 0: third, half: half}),
        (half + (x**2 - theta) ** 2 / 8, {-half: S.Infinity, 0: half / 2, half: half}),
        (half + theta * x**2, {-half: half, 0: 0, half: half}),
        (half + (Abs(x) - theta) / 4, {-half: S.Infinity, 0: 1, 1: 1, 2: S.Infinity}),
    ],
)
def test_the_exponent_where_roots_meet(eta, exponents):
    answer = Model(eta, centred).margin_exponent()
    assert {value: answer.subs(theta, value) for value in exponents} == exponents


def test_an_order_that_may_be_zero():
    model = Model(half + x ** (k - 1) / 4, centred)
    agree(model.margin_exponent(), Piecewise((S.Infinity, k < 2), (1 / (k - 1), True)), {k: 1}, {k: 2}, {k: 3})
    agree(model.bayes_risk(), half - 1 / (4 * k), {k: 1}, {k: 2})


def test_a_cubic_with_a_moving_root():
    law = Model(half + x**2 * (x - theta) / 4, centred, assume=(theta >= 0) & (theta < 1)).margin_cdf(t)
    # At theta = 1/3, |x**2 (x - 1/3)| <= 4/27 on an interval from the real root of 27x**3 - 9x**2 + 4 up to 2/3.
    agree(law, half, {theta: 0, t: half / 8})
    left = 2 / 3 - 2 * float(law.subs({theta: third, t: S(2) / 27}))
    assert abs(27 * left**3 - 9 * left**2 + 4) < 1e-9


@pytest.mark.parametrize(
    ("eta", "low", "high"),
    [
        (half + sin(k * x) / 2, 0, 2 * pi),
        (half + sin(k * x) / 2, -pi, pi),
        (half + sin(k * pi * x) / 2, 0, 1),
        (sin(k * pi * x) ** 2, 0, 1),
    ],
)
def test_any_number_of_waves(eta, low, high):
    model = Model(eta, Uniform(x, low, high))
    assert model.bayes_risk() == half - 1 / pi
    agree(model.margin_cdf(t), 2 * asin(t) / pi, {k: 3, t: third})
    assert "cut the support down to one part" in " ".join(str(explain(model.bayes_risk)).split())
    with pytest.raises(Unsupported):
        model.threshold_set()


def test_half_waves_with_costs():
    mirrored = Model(half + cos(k * pi * x) / 2, unit, false_positive_cost=2)
    agree(mirrored.bayes_risk(), half + (acos(third) - 2 * sqrt(2)) / (2 * pi), {k: 2})
    # Here the half waves differ, since the threshold is not in the middle.
    with pytest.raises(Unsupported):
        Model(half + sin(k * pi * x) / 2, unit, false_positive_cost=2).bayes_risk()


@pytest.mark.parametrize(
    ("model", "slope"),
    [
        (
            lambda: classes(Normal(x, 0, 1), Normal(x, a, 1), prior=p),
            8 * p * exp(-((log((1 - p) / p) / a - a / 2) ** 2) / 2) / (a * sqrt(2 * pi)),
        ),
        (
            lambda: classes(Normal(x, 0, 1), Normal(x, a, 1), false_positive_cost=c),
            (1 + 1 / c) ** 2 * exp(-((log(c) / a - a / 2) ** 2) / 2) / (a * sqrt(2 * pi)),
        ),
        (lambda: classes(Pareto(x, 1, a), Pareto(x, 1, b), assume=a < b), 4 * a * (a / b) ** (a / (b - a)) / (b - a)),
        (
            lambda: classes(Exponential(x, a), Exponential(x, b), assume=a < b),
            4 * a * (a / b) ** (a / (b - a)) / (b - a),
        ),
    ],
)
def test_small_margins_between_classes_are_one_term(model, slope):
    answer = model().margin_asymptotic(t)
    agree(answer, slope * t, {a: 2, b: 5, c: 3, p: third, t: 1}, {a: 1, b: 2, c: 1, p: half, t: 1})
    assert count_ops(answer) <= 1.7 * count_ops(slope * t)


def test_a_moving_cut_on_counts():
    model = classes(Poisson(x, a), Poisson(x, b), assume=a < b)
    gain = [(S(5) ** j * exp(-5) - S(2) ** j * exp(-2)) / (2 * factorial(j)) for j in range(7)]
    for cut in (1, 3, 4, 5, 7):
        at = {a: 2, b: 5, k: cut}
        agree(model.risk(x >= k), half + sum(gain[:cut]), at)
        agree(model.excess_risk(x >= k), sum(gain[:cut]) - sum(gain[:4]), at)
    agree(model.risk(x >= theta), half + sum(gain[:3]), *({a: 2, b: 5, theta: cut} for cut in (5 * half, 3)))


def test_a_table_has_a_minimum_for_each_row():
    model = Model.from_table({"u": (half, a), "v": (half, b)})
    assert model.bayes_risk() == Min(a, 1 - a) / 2 + Min(b, 1 - b) / 2


def test_two_roots_in_either_order():
    risk = Model(half + (x - a) * (x - b) / 2, unit, assume=(a <= 1) & (b <= 1)).bayes_risk()
    points = [{a: first, b: second} for first in (third, 1) for second in (third, half, 1)]
    agree(risk, third + (a + b) / 4 - a * b / 2 - Abs(a - b) ** 3 / 6, *points)
    assert not risk.has(Min, Max, Piecewise)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda: Model(half + (x**2 - theta) / 4, centred), ["tangency", "crossings", "endpoint"]),
        (lambda: Model(half + sin(x) / 4, Normal(x, 0, 1)), ["infinitely", "crossings"]),
    ],
)
def test_contacts_that_make_no_list_are_still_explained(model, words):
    with pytest.raises(Unsupported):
        model().contacts()
    text = str(explain(model().contacts))
    assert all(word in text for word in words)


def test_a_level_that_slides_along_a_cubic():
    answer = Model(half + (x**3 - x - theta) / 4, centred, assume=Abs(theta) < 1).margin_exponent()
    top = 2 * sqrt(3) / 9
    assert [answer.subs(theta, v) for v in (-half, -top, -third, 0, top)] == [S.Infinity, half, 1, 1, half]


def test_a_root_that_does_not_move():
    model = Model(half + (sin(x) - theta * x) / 8, centred, assume=(theta >= 1) & (theta < 2))
    assert model.contacts()[0].location == 0
    assert [model.margin_exponent().subs(theta, value) for value in (1, 3 * half)] == [third, 1]


def test_odds_of_any_power():
    law = Model(x**b / (x**b + (1 - x) ** b), unit).margin_cdf(t)
    agree(law, 1 - 2 / (1 + ((1 + t) / (1 - t)) ** (1 / b)), {b: 1, t: third}, {b: 5 * half, t: half})
    assert count_ops(law) < 20


def test_powers_of_one_base_are_joined():
    model = Model(half + exp(-x / 2) / 2, ChiSquared(x, k))
    assert model.margin_asymptotic(t) == t * log(1 / t) ** (k / 2 - 1) / gamma(k / 2)


def test_the_risk_of_a_cut_has_no_case_for_the_bayes_cut():
    risk = classes(Exponential(x, a), Exponential(x, b), prior=p, assume=a < b).risk(x <= c)
    assert not risk.has(Piecewise)
    agree(risk, p * exp(-b * c) + (1 - p) * (1 - exp(-a * c)), {a: 1, b: 2, p: half, c: log(2)})


def test_the_summary_repeats_the_formula_that_was_derived():
    text = explain(Model(half + x**k / 8, centred).excess_risk, x >= theta).text(detail="result")
    assert "(−θ)" not in text.split("Taking the cases together")[1]
