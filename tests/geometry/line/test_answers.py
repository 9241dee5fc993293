"""Answers that were worked out on paper."""

import pickle

import pytest
from sympy import (
    Abs,
    E,
    EmptySet,
    Eq,
    FiniteSet,
    Interval,
    LambertW,
    Mod,
    N,
    Piecewise,
    Range,
    Rational,
    S,
    Symbol,
    asin,
    atan,
    atanh,
    chebyshevt,
    cos,
    cosh,
    erf,
    exp,
    expand,
    floor,
    lambdify,
    log,
    oo,
    pi,
    real_root,
    sign,
    sin,
    sqrt,
)  # fmt: skip
from sympy.stats import (
    Beta,
    Cauchy,
    ContinuousRV,
    DiscreteRV,
    Exponential,
    FiniteRV,
    Gamma,
    Geometric,
    Laplace,
    Normal,
    Poisson,
    Uniform,
)

from marginsym import InvalidInput, Mixture, Model, Unsupported, bayes_decision, conditional_regret, conditional_risk
from marginsym.probability.cut import Cut
from marginsym.problems.line import LineByClasses, LineByPosteriors

x, t = Symbol("x"), Symbol("t")
HALF = S.Half
SYMMETRIC, UNIT = Uniform(x, -1, 1), Uniform(x, 0, 1)


def described(model):
    return [(contact.location, contact.order, contact.kind) for contact in model.contacts()]


@pytest.mark.parametrize(
    ("eta", "law", "formula", "stop"),
    [
        (1 / 2 + x**2 / 8, SYMMETRIC, 2 * sqrt(t), Rational(1, 4)),
        (1 / 2 + x**3 / 4, SYMMETRIC, (2 * t) ** Rational(1, 3), HALF),
        (1 / 2 + real_root(x, 3) / 2, SYMMETRIC, t**3, 1),
        (3 * x**2 - 2 * x**3, UNIT, 2 * sin(asin(t) / 3), 1),
        (sin(pi * x) ** 2, SYMMETRIC, 2 * asin(t) / pi, 1),
        (HALF + atan(x) / pi, Cauchy(x, 0, 1), t, 1),
        (HALF + exp(-x) / 2, Exponential(x, 2), t**2, 1),
    ],
)
def test_closed_forms_are_written_as_on_paper(eta, law, formula, stop):
    cdf = Model(eta, law).margin_cdf(t)
    assert (cdf.args[-2].expr, cdf.args[-2].cond, cdf.args[-1].expr) == (formula, t < stop, 1)
    assert len(cdf.args) == 3


def test_a_formula_is_right_at_a_breakpoint_where_it_divides_by_zero():
    cdf = Model(HALF + x / (2 + 2 * x**2), SYMMETRIC).margin_cdf(t)
    assert [cdf.subs(t, level) for level in (0, Rational(2, 5), HALF)] == [0, HALF, 1]


def test_both_lambert_branches():
    assert Model(x * exp(1 - x), Exponential(x, 1)).threshold_set() == FiniteSet(
        -LambertW(-1 / (2 * E)), -LambertW(-1 / (2 * E), -1)
    )


@pytest.mark.parametrize(
    ("excess", "low", "high", "expected"),
    [
        (x - sin(x), -1, 1, [(0, 3, "crossing")]),
        ((cosh(2 * x) - 4 * cosh(x) + 3) / 9, -1, 1, [(0, 4, "tangency")]),
        (expand((exp(x) - E * x) ** 2) / 99, 0, 2, [(1, 4, "tangency")]),
        ((x - 2 * sqrt(x) + 1) / 4, 0, 2, [(1, 2, "tangency")]),
        ((log(x**2) - 2 * log(x) + x - 1) / 4, HALF, 2, [(1, 1, "crossing")]),
        (sign(x) * x**2 / 2, -1, 1, [(0, 2, "crossing")]),
        (exp(-1 / x**2) / 2, -1, 1, [(0, oo, "tangency")]),
        (sqrt(x) / 2, 0, 1, [(0, HALF, "endpoint")]),
        ((x**2 - Rational(1, 10**30)) / 8, -1, 1, [(way * Rational(1, 10**15), 1, "crossing") for way in (-1, 1)]),
    ],
)
def test_contacts(excess, low, high, expected):
    assert described(Model(HALF + excess, Uniform(x, low, high))) == expected


def test_a_double_root_without_a_name_hidden_in_an_identity():
    square = expand((sin(x) - x / 2) ** 2).subs(sin(x) ** 2, 1 - cos(x) ** 2)
    ((location, order, kind),) = described(Model(HALF + square / 9, Uniform(x, 1, 3)))
    assert (float(location), order, kind) == (pytest.approx(1.8954942670339809), 2, "tangency")


def test_degree_200():
    contacts = Model((1 + chebyshevt(200, x)) / 2, SYMMETRIC, time_limit=None).contacts()
    assert [float(c.location) for c in contacts] == pytest.approx(
        [float(cos(pi * (399 - 2 * k) / 400)) for k in range(200)]
    )
    assert {(c.order, c.kind) for c in contacts} == {(1, "crossing")}


def test_a_narrow_dip_is_seen():
    eta = Rational(3, 4) + x / 100 - exp(-(10**8) * (x - Rational(1, 3)) ** 2) / 2
    assert [float(point) for point in Model(eta, UNIT).threshold_set()] == pytest.approx([1 / 3, 1 / 3], abs=1e-4)


def test_sets_follow_the_value_at_a_jump():
    model = Model(Piecewise((Rational(1, 5), x <= 0), (Rational(9, 10), True)), SYMMETRIC)
    assert (model.threshold_set(), model.bayes_region(), model.decision_boundary()) == (
        EmptySet,
        Interval.Lopen(0, 1),
        FiniteSet(0),
    )
    assert model.margin_gap() == Rational(3, 5)


def test_a_stretch_of_zero_density_is_outside_the_support():
    model = Model(x / 3, ContinuousRV(x, Piecewise((HALF, Abs(x - 1.5) > HALF), (0, True)), Interval(0, 3)))
    assert (model.threshold_set(), model.bayes_region(), model.margin_gap()) == (
        EmptySet,
        Interval(2, 3),
        Rational(1, 3),
    )


def test_infinitely_many_contacts():
    model = Model((1 + cos(x)) / 2, Exponential(x, 1))
    assert [bool(model.threshold_set().contains(v)) for v in (101 * pi / 2, pi, -pi / 2)] == [True, False, False]
    assert [bool(model.bayes_region().contains(v)) for v in (0, pi, 7, -1)] == [True, False, True, False]
    assert model.excess_risk(cos(x) >= 0) == 0
    # With 0 predicted throughout the risk is E[eta] = 3/4, and the tail beyond 10 changes it by -E[cos X; X > 10].
    assert N(model.risk(x >= 10)) == pytest.approx(N(Rational(3, 4) - exp(-10) * (cos(10) - sin(10)) / 2))
    with pytest.raises(Unsupported, match="infinitely many"):
        model.contacts()
    assert Model((1 + sin(x)) / 2, Laplace(x, 0, 1)).threshold_set().contains(-5 * pi)
    piled_up = Model((1 + x * sin(1 / x)) / 2, UNIT).threshold_set()
    assert [bool(piled_up.contains(v)) for v in (0, 1 / (1000 * pi), HALF)] == [True, True, False]


def test_atoms_on_the_integers():
    alternating = Model((1 + (-HALF) ** x) / 2, Geometric(x, HALF))
    assert (alternating.bayes_region(), alternating.bayes_risk()) == (Range(2, oo, 2), Rational(1, 3))
    assert alternating.margin_cdf(Rational(1, 8)) == alternating.margin_cdf(t).subs(t, Rational(1, 8)) == Rational(1, 4)
    assert alternating.excess_risk(Eq(Mod(x, 2), 0)) == alternating.excess_risk(alternating.bayes_region()) == 0


def test_class_laws():
    gaussians = Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1))
    assert N(gaussians.bayes_risk() - (1 - erf(1 / sqrt(2))) / 2, chop=True) == 0
    # Poisson(2) is the likelier at 2, 3 and 4, and at 0, where the geometric law has no mass.
    counts = Model.from_classes(Poisson(x, 2), Geometric(x, Rational(1, 3)))
    assert counts.bayes_risk() == Rational(37, 54) - 13 * exp(-2) / 6
    inflated = Model.from_classes(Mixture((HALF, FiniteRV(x, {0: 1})), (HALF, Exponential(x, 1))), Exponential(x, 2))
    assert inflated.bayes_region() == Interval.Lopen(0, 2 * log(2))


def test_every_way_to_write_a_rule():
    model = Model(x, UNIT)
    rules = (x >= 0.7, Interval(0.7, 2), Piecewise((1, x >= 0.7), (-1, True)), sign(x - 0.7))
    assert {model.excess_risk(rule) for rule in rules} == {Rational(1, 25)}
    assert (model.risk(True), model.disagreement(x >= 0.7)) == (HALF, Rational(1, 5))


def test_answers_are_plain_sympy_in_the_callers_symbols():
    level, feature = Symbol("s", positive=True), Symbol("x", real=True)
    model = pickle.loads(pickle.dumps(Model(HALF + (cos(feature) - feature) / 5, Uniform("x", 0, 2))))
    cdf = pickle.loads(pickle.dumps(model.margin_cdf(level)))
    assert (model.features, cdf.free_symbols) == ((feature,), {level})
    assert lambdify(level, cdf)(0.13) == pytest.approx(float(N(cdf.subs(level, Rational(13, 100)), 50)))


def test_one_value_of_eta():
    assert (conditional_risk(0.73, 1), conditional_risk(0.73, -1)) == (Rational(27, 100), Rational(73, 100))
    assert (conditional_regret(0.35, 1), conditional_regret(0.35, 0)) == (Rational(3, 10), 0)
    assert [bayes_decision(eta) for eta in (0.49, 0.5)] == [0, 1]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Model(2 * x, UNIT).bayes_risk(), r"eta must lie in \[0, 1\], but eta\(1\) = 2$"),
        (lambda: Model(3 * x / (1 + x), UNIT).bayes_risk(), r"eta\(1\) = 3/2$"),
        (lambda: Model(x / (x - 2), UNIT).bayes_risk(), r"eta\(1\) = -1$"),
        (lambda: Model(1 / (10 * x), UNIT).bayes_risk(), r"\[0, 1\]"),
        (lambda: Model(HALF + exp(-(10**8) * (3 * x - 1) ** 2), UNIT).bayes_risk(), r"\[0, 1\]"),
        (lambda: Model(HALF + x * sin(x) / 9, Exponential(x, 1)).bayes_risk(), r"\[0, 1\]"),
        (lambda: Model(Piecewise((2, Eq(x, 0)), (HALF, True)), SYMMETRIC).bayes_risk(), r"eta\(0\) = 2"),
        (lambda: Model(1 / x, Poisson(x, 1)).bayes_risk(), "defined.*x = 0"),
        (lambda: Model(sqrt(x), SYMMETRIC).bayes_risk(), "real"),
        (lambda: Model(Piecewise((HALF, x < 0)), SYMMETRIC).bayes_risk(), "defined"),
        (lambda: Model(x, ContinuousRV(x, x, Interval(0, 1))).bayes_risk(), "total is 1/2"),
        (lambda: Model(x, ContinuousRV(x, 1 / x, Interval(0, 1))).bayes_risk(), "diverges"),
        (lambda: Model(HALF, ContinuousRV(x, sin(x), Interval(0, oo))).bayes_risk(), "negative"),
        (lambda: Model(x), "law"),
        (lambda: Model(object(), UNIT), "SymPy expression"),
        (lambda: Model(x, UNIT).margin_cdf(x), "feature"),
        (lambda: Model(x, UNIT).risk(x), "values 0 and 1"),
        (lambda: Model(x, UNIT, false_positive_cost=0), "positive"),
        (lambda: Model(x, UNIT, time_limit=-1), "time_limit"),
        (lambda: conditional_risk(0.5, 2), "label"),
    ],
)
def test_bad_input_names_its_cause(ask, message):
    with pytest.raises(InvalidInput, match=message):
        ask()


def test_a_periodic_set_refuses_what_is_no_member():
    found = Model((1 + cos(x)) / 2, Exponential(x, 1)).threshold_set()
    assert [found.contains(v) for v in (*range(2, 9), 3.5, oo)] == [False] * 9
    assert Model((1 + sin(x) / x) / 2, Normal(x, 0, 1)).bayes_region().contains(0) is S.true


def test_decimals_that_sympy_folded_into_a_coefficient():
    assert Model(exp(0.5 - x), Uniform(x, 0.5, 1)).eta == exp(HALF - x)
    assert Model(sqrt(0.5 * x), Uniform(x, 0, 2)).bayes_risk() == Rational(1, 4)
    assert described(Model(0.5 + (exp(x - 0.5) - x - 0.5) / 4, UNIT)) == [(HALF, 2, "tangency")]
    assert Model(0.123456789 * exp(-x), UNIT).eta == Rational(123456789, 10**9) * exp(-x)


def test_constants_in_disguise_are_seen_through():
    hidden_zero = atan(HALF) + atan(Rational(1, 3)) - pi / 4
    assert Model(HALF + (hidden_zero + x**2) / 4, SYMMETRIC).margin_cdf(t).args[1].expr == sqrt(2 * t)
    assert Model(2**x / 16, Uniform(x, 0, 4)).threshold_set() == FiniteSet(3)
    assert described(Model(HALF + (exp(x) - E * x) / 5, Uniform(x, 0, 2))) == [(1, 2, "tangency")]


def test_a_step_function_takes_subs_at_its_own_steps():
    # M(j) = (3**j - 3*2**j)/(3**j + 3*2**j), so M <= 11/43 holds for j = 2, 3 and 4.
    cdf = Model.from_classes(Geometric(x, HALF), Geometric(x, Rational(1, 4))).margin_cdf(t)
    assert cdf.subs(t, Rational(11, 43)) == sum(HALF**j + Rational(3, 4) ** (j - 1) / 4 for j in (2, 3, 4)) / 2
    assert Model((1 + (-HALF) ** x) / 2, Poisson(x, 1)).margin_cdf(t).subs(t, 0) == 0


def test_a_loss_is_needed_at_the_atoms_only():
    expected = sum(2 * (1 / j * (1 - 1 / j)) ** 0.5 / 2**j for j in range(1, 60))
    assert float(Model(1 / x, Geometric(x, HALF)).surrogate_risk("exponential")) == pytest.approx(expected)


def test_the_exponential_loss_of_class_laws_is_their_affinity():
    assert Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1)).surrogate_risk("exponential") == exp(-HALF)


def test_a_wave_that_keeps_its_sign_needs_no_sum_over_periods():
    assert Model(Rational(3, 4) + sin(x) / 8, Normal(x, 0, 1)).bayes_risk() == Rational(1, 4)
    assert Model((1 + sin(x**2)) / 2, Exponential(x, 1)).tie_mass() == 0


def test_a_periodic_rule_on_a_half_line():
    # The rule pays exp(-x) where sin x > 0, and 1 - exp(-x) elsewhere. Both sums over the periods are geometric.
    expected = 1 / (1 + exp(pi)) + (1 - exp(-2 * pi)) / (2 * (1 + exp(-2 * pi)))
    assert float(Model(1 - exp(-x), Exponential(x, 1)).risk(sin(x) > 0)) == pytest.approx(float(expected))


def test_radicals_of_an_exponential():
    # With u = exp(-x), the mean of sqrt(1 - u**2) is the integral of 2u sqrt(1 - u**2) over (0, 1).
    assert Model((1 + exp(-x)) / 2, Exponential(x, 2)).surrogate_risk("exponential") == Rational(2, 3)


@pytest.mark.parametrize("excess", [exp(-x) * (2 + sin(x)) / 6, exp(-3 * x) * (x - 1) * (2 + sin(x)) / 6])
def test_a_damped_wave_without_zeros_still_has_small_margins_in_its_tail(excess):
    model = Model(HALF + excess, Exponential(x, 1))
    assert model.margin_gap() == 0
    with pytest.raises(Unsupported, match="damped wave"):
        model.margin_exponent()


def test_a_damped_wave_that_does_not_die_out_keeps_its_gap():
    assert Model(HALF + (1 + exp(-x)) * (2 + sin(x)) / 12, Exponential(x, 1)).margin_exponent() == oo


def test_a_damped_wave_is_judged_by_its_own_formula_on_each_half_period():
    # E[exp(-X/10) |sin X|] is a geometric series, and the Bayes rule always predicts 1.
    eta = Rational(1, 4) + 3 * Abs(sin(x)) * exp(-x / 10) / 4
    mean = cosh(11 * pi / 20) / (cosh(11 * pi / 20) - exp(-11 * pi / 20)) / (1 + Rational(121, 100))
    risk = Model(eta, Exponential(x, 1), false_negative_cost=3).bayes_risk()
    assert float(risk) == pytest.approx(float(3 * (1 - mean) / 4))


def test_a_density_that_vanishes_or_has_a_pole_where_a_wave_crosses():
    # Each zero k pi contributes 2 q t**3 / 3, where q is the density without its factor sin(x)**2.
    height = 2 / sqrt(pi) / (1 - exp(-1))
    term = Model((1 + sin(x)) / 2, ContinuousRV(x, height * sin(x) ** 2 * exp(-(x**2)))).margin_asymptotic(t)
    assert float(term.subs(t, HALF)) == pytest.approx(float(height * (1 + 2 * exp(-(pi**2))) / 12))
    assert Model((1 + sin(x)) / 2, Gamma(x, HALF, 1)).margin_asymptotic(t) == 2 * sqrt(t) / sqrt(pi)


def test_an_integer_without_mass_is_outside_the_support():
    skips_three = DiscreteRV(x, (x - 3) ** 2 / 2**x / 3, S.Naturals)
    model = Model(x / (x + 3), skips_three)
    assert (model.threshold_set(), model.bayes_region()) == (EmptySet, Range(4, oo))
    # Only 1, 2, 4, 5, ... count, and eta is 1 at 2 and 4. Elsewhere the loss times the mass is 2**-x / 3.
    assert Model(1 / (x - 3) ** 2, skips_three).bayes_risk() == Rational(3, 16)
    evens = DiscreteRV(x, 3 * (1 + (-1) ** x) / 2 ** (x + 1), S.Naturals)
    assert Model(x / (x + 3), evens).bayes_region() == Range(4, oo, 2)


def line_geometry(eta, law):
    return LineByPosteriors.by_eta(eta, (law,)).geometry(Cut(), {})


def test_the_support_and_the_points_without_a_decision():
    mixed = line_geometry(x / (1 + x), Mixture((HALF, Poisson(x, 1)), (HALF, Uniform(x, 0, 2)))).support()
    assert [bool(mixed.contains(v)) for v in (0, HALF, 2, Rational(5, 2), 7, -1)] == [1, 1, 1, 0, 1, 0]
    assert line_geometry((1 + sin(x)) / 2, Exponential(x, 1)).support().contains(1000)
    assert line_geometry(HALF + x / Abs(x) / 4, SYMMETRIC).undecided_points() == [0]
    assert LineByClasses((0, 1), ((Uniform(x, 0, 2),), (Uniform(x, 1, 6),)), (HALF, HALF)).geometry(
        Cut(), {}
    ).undecided_points() == [2]


def test_a_geometry_with_other_slopes():
    whole = line_geometry(HALF + x**2 / 8, SYMMETRIC)
    right = whole.with_monotone_parts(
        [part.with_density(S(3)) for part in whole.monotone_parts if part.lowest_end == part.segment.low]
    )
    # M = x**2/4 is at most 1/100 on an interval of length 1/5 to the right of 0.
    assert right.margin_law(t).result.at(Rational(1, 100)) == Rational(3, 5)
    assert whole.margin_law(t).result.at(Rational(1, 100)) == Rational(1, 5)


@pytest.mark.parametrize(
    ("first", "second", "formula"),
    [
        (Exponential(x, 1), Exponential(x, 2), 2 * t / (1 - t**2) ** 2),
        (Laplace(x, -1, 1), Laplace(x, 1, 1), t / (E * sqrt(1 - t**2))),
        (Uniform(x, 0, 2), Exponential(x, 1), t / (1 - t**2) + atanh(t)),
    ],
)
def test_class_laws_give_a_lecturers_formula(first, second, formula):
    assert Model.from_classes(first, second).margin_cdf(t).args[1].expr == formula


def test_a_case_decides_the_absolute_values_in_its_formula():
    cdf = Model(sqrt(x), Beta(x, HALF, HALF)).margin_cdf(t)
    assert not cdf.has(Abs)
    assert cdf.subs(t, HALF) == 2 * asin(Rational(3, 4)) / pi - 2 * asin(Rational(1, 4)) / pi


def test_a_written_mass_function_with_cases():
    # The margin is 0 at 0, 1/3 at 1 and -1, and at least 3/5 beyond.
    two_sided = Model(1 / (1 + 2**x), DiscreteRV(x, HALF ** Abs(x) / 3, S.Integers))
    assert two_sided.margin_cdf(HALF) == Rational(2, 3)
    gapped = DiscreteRV(x, Piecewise((HALF, Eq(x, 1)), (0, x < 5), (8 / 2**x, True)), S.Naturals)
    assert Model(x / (x + 3), gapped).bayes_region() == Range(5, oo)


def test_an_integer_part_of_an_exponential_feature_is_geometric():
    model = Model(HALF + 2 ** -floor(x) / 2, Exponential(x, 1))
    assert (model.margin_exponent(), model.margin_cdf(Rational(1, 8))) == (1 / log(2), exp(-3))
    assert Model(1 / (1 + floor(x)), Exponential(x, 2)).threshold_set() == Interval.Ropen(1, 2)
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(floor(x) / 5, Exponential(x, 1)).bayes_risk()


def test_a_removable_singularity_at_an_atom_is_filled_in():
    coin = FiniteRV(x, {0: HALF, 1: HALF})
    assert Model(exp(-1 / x**2), coin).bayes_risk() == exp(-1) / 2
    assert Model(HALF - x * log(x), coin).tie_mass() == 1
    assert Model(sin(x) / x, Mixture((HALF, FiniteRV(x, {0: 1})), (HALF, UNIT))).margin_cdf(0.999999999999) < HALF
    with pytest.raises(InvalidInput, match="defined"):
        Model(HALF + x / Abs(x) / 4, coin).bayes_risk()
