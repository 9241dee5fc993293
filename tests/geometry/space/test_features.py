"""Models with several features, against values worked out on paper."""

import pickle

import pytest
from sympy import (
    Abs,
    Eq,
    Interval,
    Max,
    N,
    Piecewise,
    ProductSet,
    Rational,
    S,
    Symbol,
    Tuple,
    cbrt,
    erfc,
    exp,
    expand,
    log,
    pi,
    sign,
    sqrt,
    symbols,
)
from sympy.stats import Bernoulli, DiscreteUniform, FiniteRV, MultivariateNormal, Normal, Poisson, Uniform

from marginsym import Density, InvalidInput, Mixture, Model, UniformOn, Unsupported, explain
from marginsym.probability.cut import Cut
from marginsym.probability.space.algebra.statistic import statistic_of
from marginsym.probability.space.joint import Source, sources
from marginsym.probability.space.patches import field_of
from marginsym.problems.space import SpaceByPosteriors

x, y, z, t, w = symbols("x y z t w")
a, b = symbols("a b", positive=True)
HALF = Rational(1, 2)
SQUARE, UNIT = [Uniform(x, -1, 1), Uniform(y, -1, 1)], [Uniform(x, 0, 1), Uniform(y, 0, 1)]
NORMAL = [Normal(x, 0, 1), Normal(y, 0, 1)]
BOX = (x >= 0) & (x <= 1) & (y >= 0) & (y <= 1)


def holds(points, *point):
    return bool(points.contains(Tuple(*map(S, point))))


@pytest.mark.parametrize(
    ("eta", "inner"),
    [
        (expand((x**2 + y**2 - 1) ** 3 + x**2 + y**2), x**2 + y**2),
        (expand((x * y + 1) ** 2), x * y),
        (x / 4 + y / 2 + exp(x + 2 * y), x + 2 * y),
        (exp(x) * exp(-y) / (1 + exp(x) * exp(-y)), x - y),
        (Abs(x) / 2 + Abs(y) / 2, Abs(x) + Abs(y)),
        (x**2 / (x**2 + y**2), x / y),
        (Max(x, y, HALF), Max(x, y)),
    ],
)
def test_the_statistic_is_found(eta, inner):
    found = statistic_of(eta, (x, y), w)
    assert found.inner in (inner, -inner)
    point = {x: Rational(2, 3), y: Rational(-1, 5)}
    assert N(found.outer.subs(w, found.inner).subs(point)) == pytest.approx(N(eta.subs(point)))


def test_patches_follow_the_kinks():
    field = field_of(Abs(x - y), sources(UNIT, {}, Source(S.One, ())), (x, y), Cut())
    assert {(patch.eta, patch.density) for patch in field.patches} == {(x - y, 1), (y - x, 1)}
    assert all(patch.eta in patch.constraints for patch in field.patches)


def test_sets_decide_points():
    model = Model(HALF + (x + y) ** 2 * (x + y - 1) / 32, *SQUARE)
    assert holds(model.threshold_set(), HALF, -HALF) and holds(model.threshold_set(), 1, 0)
    assert not holds(model.threshold_set(), 2, -1)
    assert holds(model.decision_boundary(), HALF, HALF) and not holds(model.decision_boundary(), 0, 0)
    assert holds(model.bayes_region(), 0, 0) and not holds(model.bayes_region(), HALF, 0)
    assert model.excess_risk(model.bayes_region()) == 0


def test_an_open_region_has_a_closed_support():
    model = Model(x + y, UniformOn((x > 0) & (y > 0) & (x + y < 1), x, y))
    assert holds(model.bayes_region(), 1, 0) and not holds(model.bayes_region(), 1, HALF)


def test_a_stretch_of_zero_density_is_outside_the_support():
    model = Model(HALF, Density(Max(8 * x - 4, 0), BOX, x, y))
    assert holds(model.threshold_set(), 1, 0) and not holds(model.threshold_set(), Rational(1, 4), 0)


def test_contacts_of_a_linear_form_are_measured_along_the_normal():
    [contact] = Model(HALF + (3 * x + 4 * y) ** 3 / 1000, *SQUARE).contacts()
    assert (contact.order, contact.kind, contact.right.coefficient) == (3, "crossing", Rational(1, 8))


def test_sets_and_contacts_beside_a_finite_feature():
    model = Model((x + z) / 3 + Rational(1, 4), Uniform(x, -HALF, 1), Bernoulli(z, HALF))
    assert holds(model.threshold_set(), Rational(-1, 4), 1) and not holds(model.threshold_set(), Rational(-1, 4), 0)
    assert [contact.order for contact in model.contacts()] == [1, 1]
    assert model.margin_asymptotic(t) == 2 * t


def test_a_value_that_one_class_never_takes():
    model = Model.from_classes([Uniform(x, 0, 1), Bernoulli(z, 0)], [Uniform(x, 0, 1), Bernoulli(z, HALF)])
    assert (model.bayes_risk(), model.margin_gap()) == (Rational(1, 4), Rational(1, 3))


@pytest.mark.parametrize(
    "rule", [x >= y, sign(x - y), Piecewise((1, x >= y), (0, True)), ProductSet(Interval(0, 1), Interval(0, HALF))]
)
def test_the_forms_of_a_rule(rule):
    assert Model(1 - y, *UNIT).risk(rule) == (Rational(1, 4) if isinstance(rule, ProductSet) else Rational(1, 3))


def test_half_spaces_disagree_by_their_angle():
    assert Model(1 / (1 + exp(-x - y)), *NORMAL).disagreement(x >= 0) == Rational(1, 4)


def test_a_linear_discriminant_in_fifty_features():
    covariance = [[2 if i == j else 1 for i in range(50)] for j in range(50)]
    laws = [MultivariateNormal("X", [mean] * 50, covariance) for mean in (0, 1)]
    model = Model.from_classes(*laws)
    # The vector of ones has the eigenvalue 51, so the Mahalanobis distance is sqrt(50/51).
    assert N(model.bayes_risk()) == pytest.approx(N(erfc(sqrt(Rational(50, 51) / 8)) / 2))
    assert N(model.risk(Symbol("X[7]") >= HALF)) == pytest.approx(N(erfc(Rational(1, 4)) / 2))


def test_a_ball_of_many_dimensions():
    features = symbols("x0:7")
    square = sum(feature**2 for feature in features)
    ball = UniformOn(square <= 1, *features)
    assert Model(square ** Rational(7, 2), ball).bayes_risk() == Rational(1, 4)
    assert Model((1 + features[0]) / 2, ball).margin_asymptotic(t) == 35 * t / 16


def test_a_sphere_in_a_cube():
    model = Model(HALF + (x**2 + y**2 + z**2 - Rational(1, 4)) / 8, *SQUARE, Uniform(z, -1, 1))
    assert model.bayes_risk() == Rational(13, 32) - pi / 1920


def test_odd_roots_are_real():
    assert Model(HALF + cbrt(x + y) / 4, *SQUARE).margin_cdf(HALF) == Rational(3, 4)


def test_costs_move_the_threshold():
    model = Model((x + y) / 2, *UNIT, false_positive_cost=2)
    assert model.bayes_risk() == Rational(23, 54)
    assert holds(model.threshold_set(), 1, Rational(1, 3))


def test_parameters():
    model = Model(HALF + a * (x + y), *SQUARE)
    assert (model.conditions, model.bayes_risk()) == (a <= Rational(1, 4), HALF - 2 * a / 3)
    logistic = Model(1 / (1 + exp(-a * x - b * y)), *NORMAL)
    assert logistic.margin_asymptotic(t).subs({a: 3, b: 4}) == 2 * sqrt(2) * t / (5 * sqrt(pi))
    assert Model(x * y, *UNIT).risk(x >= a).subs(a, HALF) == Rational(3, 8)


@pytest.mark.parametrize(
    ("eta", "laws", "says"),
    [
        (x + y, UNIT, "at x = 1, y = 1 it is 2"),
        (HALF + (x + y) / 3, NORMAL, r"\[0, 1\]"),
        (17 * x * y * (1 - x) * (1 - y), UNIT, r"\[0, 1\].*x = .*y = "),
        (x**2 + x * y, [UniformOn(x**2 + y**2 <= 1, x, y)], r"\[0, 1\].*x = .*y = "),
        (sqrt(x * y + x**3) / 2, SQUARE, "no real value"),
        (log(x + y), UNIT, r"\[0, 1\]"),
        (x + z, [Uniform(x, 0, 1), Bernoulli(z, HALF)], "where z = 1"),
        (x, [Density(x + y / 2, BOX, x, y)], "total is 3/4"),
        (x, [Density(4 * x - 2 * y, BOX, x, y)], "never negative"),
        (HALF, [UniformOn(x + y <= 1, x, y)], "bounded"),
        (HALF, [UniformOn(Eq(x**2 + y**2, 1), x, y)], "positive volume"),
    ],
)
def test_what_is_no_model(eta, laws, says):
    with pytest.raises(InvalidInput, match=says):
        Model(eta, *laws).bayes_risk()


@pytest.mark.parametrize("rule", [x + y, Interval(0, 1), sqrt(x - y) >= HALF])
def test_what_is_no_rule(rule):
    with pytest.raises(InvalidInput, match=r"rule|set of points"):
        Model(x * y, *UNIT).risk(rule)


def test_refusals_name_the_step():
    with pytest.raises(Unsupported, match="finitely many values"):
        Model(x / (1 + y), Uniform(x, 0, 1), Poisson(y, 1)).margin_gap()


def test_the_derivation_names_the_statistic_and_its_law():
    laws = (f"x, y, u ~ Exponential({rate})" for rate in (1, 2))
    text = " ".join(str(explain(Model.from_classes(*laws).bayes_risk)).split())
    assert "z = u + x + y" in text and "gamma" in text


def test_models_and_answers_pickle():
    model = pickle.loads(pickle.dumps(Model(x * y, *UNIT)))
    assert holds(pickle.loads(pickle.dumps(model.threshold_set())), 1, HALF)


def test_a_parameter_of_a_rule_may_have_the_name_of_the_statistic():
    assert Model((x + y) / 2, *UNIT).risk(x + y >= z).subs(z, 1) == Rational(1, 3)


def test_classes_with_different_supports_decide_every_point():
    model = Model.from_classes(UNIT, [Uniform(x, HALF, 2), Uniform(y, HALF, 2)])
    assert [holds(model.bayes_region(), *point) for point in ((2, 2), (1, 1), (0, 2))] == [True, False, False]


def test_eta_of_classes_with_parameters():
    rho = Symbol("rho")
    model = Model.from_classes(*(MultivariateNormal("X", [mean, 0], [[1, rho], [rho, 1]]) for mean in (-1, 1)))
    assert model.eta.subs({rho: 0, Symbol("X[0]"): 1}) == 1 / (1 + exp(-2))


def test_the_sets_of_a_step_are_its_cases():
    model = Model(Piecewise((0.9, (x > HALF) & (y > HALF)), (0.2, True)), *UNIT)
    assert model.threshold_set() is S.EmptySet
    assert model.bayes_region().condition == (x > HALF) & (y > HALF)
    assert model.bayes_risk() == Rational(7, 40)


def test_an_atom_on_the_threshold_set_is_a_tie():
    assert Model(y / (y + 2), Uniform(x, 0, 1), Poisson(y, 1)).tie_mass() == exp(-1) / 2
    lumpy = Mixture((HALF, Uniform(y, 0, 1)), (HALF, DiscreteUniform(y, [HALF])))
    assert Model(y, Uniform(x, 0, 1), lumpy).tie_mass() == HALF
    assert Model(1 / (1 + exp(-x * y)), Uniform(x, 0, 1), Poisson(y, 1)).tie_mass() == exp(-1)


def test_a_count_that_takes_eta_out_of_range_is_invalid():
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(y, Uniform(x, 0, 1), Poisson(y, 1)).bayes_risk()


def test_a_cost_may_have_the_name_of_a_statistic():
    risk = Model((x + y) / 2, *UNIT, false_positive_cost=z, false_negative_cost=1 - z).bayes_risk()
    # For z <= 1/2, eta has the density 4u below z, so the risk is z/2 less the integral of 4u(z - u).
    assert risk.subs(z, Rational(1, 4)) == Rational(1, 8) - Rational(1, 96)


def test_the_support_is_a_plain_set():
    disc = SpaceByPosteriors.by_eta(HALF + x * y, (UniformOn(x**2 + y**2 < 1, x, y),)).geometry(Cut(), {}).support()
    assert [holds(disc, *point) for point in ((0, 1), (1, 1))] == [True, False]
    strata = SpaceByPosteriors.by_eta((x + z) / 2, (Uniform(x, 0, 1), Bernoulli(z, HALF))).geometry(Cut(), {}).support()
    assert [holds(strata, *point) for point in ((HALF, 1), (HALF, HALF), (2, 0))] == [True, False, False]


def test_a_product_in_a_region_adds_no_thin_part_to_the_support():
    found = Model(HALF + x * y / 2, UniformOn((x * (x - 1) < 0) & (x * y > 0) & (y < 1), x, y)).threshold_set()
    assert [holds(found, *point) for point in ((0, HALF), (HALF, 0), (0, -5))] == [True, True, False]
    quadrants = Model(HALF + x / 2, UniformOn((x * y > 0) & (Abs(x) < 1) & (Abs(y) < 1), x, y)).bayes_region()
    assert [holds(quadrants, *point) for point in ((0, -HALF), (HALF, HALF), (HALF, -HALF))] == [True, True, False]


def test_classes_share_an_atom_where_a_parameter_makes_two_meet():
    zero, one = [FiniteRV("x", {0: 1}), Normal(y, 0, 1)], [FiniteRV("x", {w: 1}), Normal(y, 1, 1)]
    risk = Model.from_classes(zero, one).bayes_risk()
    # Apart, the atoms tell the classes. Together, they leave two normal laws at the distance 1.
    assert [risk.subs(w, value) for value in (-1, 0, 1)] == [0, erfc(sqrt(2) / 4) / 2, 0]


def test_classes_share_an_atom_that_is_written_in_two_ways():
    zero, one = [FiniteRV("x", {log(6): 1}), Normal(y, 0, 1)], [FiniteRV("x", {log(2) + log(3): 1}), Normal(y, 1, 1)]
    assert Model.from_classes(zero, one).bayes_risk() == erfc(sqrt(2) / 4) / 2


@pytest.mark.parametrize(
    ("region", "inside", "outside"),
    [
        (x**2 * (1 - x**2 - y**2) >= 0, (0, 1), (0, 2)),
        ((x**2 + y**2 <= 1) | ((y >= x) & (y <= x)), (0, 1), (1, 1)),
        ((x**2 + y**2 <= 4) & ((x**2 + y**2 <= 1) | ((x * y >= 0) & (x >= 0))), (0, 2), (0, -2)),
        ((x**2 + y**2 <= 1) & (Abs(x) > x), (0, 1), (1, 0)),
        ((x**2 + y**2 <= 1) & (Max(x, 0) * y > 0), (0, 1), (0, -1)),
    ],
)
def test_the_support_is_the_closure_of_what_has_volume(region, inside, outside):
    support = Model(HALF, UniformOn(region, x, y)).threshold_set()
    assert support.contains(Tuple(*inside)) is S.true
    assert support.contains(Tuple(*outside)) is S.false


def test_the_contacts_of_a_linear_form_do_not_define_the_threshold_set_again():
    told = " ".join(str(explain(Model((x + 2 * y) / 3, *UNIT).contacts)).split())
    assert "On x + 2y = 3/2 the gradient ∇η = (1/3, 2/3) is not 0" in told
    assert told.count("S =") == 1


def test_a_regular_crossing_is_told_by_its_gradient():
    told = " ".join(str(explain(Model(x * y, *UNIT).contacts)).split())
    assert "On xy = 1/2 the gradient ∇η = (y, x)" in told
    assert "We write" not in told


def test_the_level_keeps_its_name_apart_from_the_statistic():
    derivation = explain(Model((x + y) / 2, *UNIT).margin_cdf, z)
    assert "w = x + y" in str(derivation)
    assert derivation.result.subs(z, HALF) == Rational(3, 4)
