"""Points on edges: where regions of a class law meet, and where weak inequalities hold with no mass nearby."""

import pytest
from sympy import Piecewise, Rational, S, Symbol, Tuple, cos, pi, sin, sqrt, symbols
from sympy.stats import Normal, Triangular, Uniform

from marginsym import Density, Mixture, Model, UniformOn, check, explain

x, y, z = symbols("x y z")
HALF, QUARTER = S.Half, Rational(1, 4)


def between(value, low, high):
    return (value >= low) & (value <= high)


def holds(found, *point):
    return bool(found.contains(Tuple(*point)))


def uniform(region):
    return UniformOn(region, x, y)


SQUARE, RADIUS = between(x, 0, 1) & between(y, 0, 1), x**2 + y**2
LOOP = (y**2 <= x**2 * (x - HALF)) & (x <= 1)


def test_peaks_in_two_features():
    # The odds are (1 - |x - 1|)(1 - |y - 1|).
    m = Model.from_classes([Uniform(v, 0, 2) for v in (x, y)], [Triangular(v, 0, 2, 1) for v in (x, y)], Rational(1, 5))
    points = [(1, 1), (1, HALF), (HALF, 1)]
    assert [m.eta.subs({x: a, y: b}) for a, b in points] == [HALF, Rational(1, 3), Rational(1, 3)]
    for found in (m.threshold_set(), m.bayes_region()):
        assert [holds(found, *point) for point in points] == [True, False, False]


def test_laws_of_one_feature_that_meet_for_one_parameter():
    a = Symbol("a", positive=True)
    split = Mixture((HALF, Uniform(x, 0, a)), (HALF, Uniform(x, 1, 2)))
    eta = Model.from_classes([Uniform(x, 0, 2), Uniform(y, 0, 1)], [split, Uniform(y, 0, 1)]).eta
    assert eta.subs(a, 1).subs(x, 1) == HALF


@pytest.mark.parametrize(
    ("whole", "pieces", "point"),
    [
        (SQUARE, Mixture((HALF, uniform(SQUARE & (x <= y))), (HALF, uniform(SQUARE & (x >= y)))), (HALF, HALF)),
        (SQUARE, Mixture((HALF, uniform(SQUARE & (x < y))), (HALF, uniform(SQUARE & (x > y)))), (HALF, HALF)),
        (SQUARE, uniform(SQUARE & ((x < y) | (x > y))), (HALF, HALF)),
        (SQUARE, Density(Piecewise((1, x < y), (2, x <= y), (1, True)), SQUARE, x, y), (HALF, HALF)),
        (RADIUS <= 4, Mixture((QUARTER, uniform(RADIUS <= 1)), (3 * QUARTER, uniform(between(RADIUS, 1, 4)))), (1, 0)),
        (RADIUS <= 1, uniform(RADIUS < 1), (1, 0)),
    ],
    ids=range(6),
)
def test_one_law_in_both_classes_leaves_the_prior(whole, pieces, point):
    for prior in (Rational(2, 5), Rational(3, 5)):
        m = Model.from_classes(uniform(whole), pieces, prior)
        assert m.eta.subs({x: point[0], y: point[1]}) == prior
        assert holds(m.bayes_region(), *point) == (prior > HALF)
        assert m.threshold_set() is S.EmptySet


def test_a_written_jump_keeps_its_side():
    for below, value in ((x <= y, Rational(1, 3)), (x < y, Rational(3, 5))):
        m = Model.from_classes(uniform(SQUARE), Density(Piecewise((HALF, below), (3 * HALF, True)), SQUARE, x, y))
        assert m.eta.subs({x: HALF, y: HALF}) == value
        assert holds(m.bayes_region(), HALF, HALF) == (value > HALF)


def test_an_open_edge_of_the_support_has_the_limit_of_eta():
    m = Model.from_classes([Density(1, (x >= 0) & (x < 1), x), Uniform(y, 0, 2)], [Uniform(x, 1, 2), Uniform(y, 0, 1)])
    assert [m.eta.subs({x: 1, y: height}) for height in (HALF, 3 * HALF)] == [1, 0]
    assert [holds(m.bayes_region(), 1, height) for height in (HALF, 3 * HALF)] == [True, False]
    assert m.threshold_set() is S.EmptySet
    m = Model.from_classes(uniform(RADIUS < 1), uniform(SQUARE))
    assert (m.eta.subs({x: -1, y: 0}), holds(m.bayes_region(), -1, 0)) == (0, False)


def test_an_edge_on_which_both_densities_vanish_is_no_tie():
    # Beside x = 0 the odds are 1/3 at y = 1, and 1 where y is below 1/2.
    m = Model.from_classes(*([Triangular(x, 0, 2, a), Triangular(y, 0, 2, b)] for a, b in ((HALF, 1), (1, HALF))))
    for found in (m.threshold_set(), m.bayes_region()):
        assert [holds(found, 0, height) for height in (1, QUARTER)] == [False, True]


def test_a_corner_at_which_eta_has_no_limit_is_in_no_set():
    # At (1, 2, 3/2) the second density vanishes with x, and the first with y.
    m = Model.from_classes(*([Triangular(v, low, low + 2, low + 1) for v in (x, y, z)] for low in (0, 1)))
    points = [(1, 2, 3 * HALF), (3 * HALF, 3 * HALF, 3 * HALF), (1, 3 * HALF, 3 * HALF), (2, 3 * HALF, 3 * HALF)]
    assert [holds(m.bayes_region(), *point) for point in points] == [False, True, False, True]


def test_a_derivation_gives_the_eta_that_is_right_on_a_join():
    halves = Mixture((HALF, uniform(SQUARE & (x <= y))), (HALF, uniform(SQUARE & (x >= y))))
    assert "η(x, y) = 2/5" in str(explain(Model.from_classes(uniform(SQUARE), halves, Rational(2, 5)).bayes_risk))


def test_discs_that_touch_are_counted_once():
    discs = Mixture(*((HALF, uniform((x - centre) ** 2 + y**2 <= 1)) for centre in (-1, 1)))
    assert Model.from_classes(uniform(RADIUS <= 9), discs).eta.subs({x: 0, y: 0}) == Rational(9, 11)


@pytest.mark.parametrize(
    ("region", "strays", "members"),
    [
        (LOOP, [(0, 0)], [(HALF, 0), (1, 0)]),
        ((RADIUS >= 2) & between(x, -1, 1) & between(y, -1, 2), [(1, -1), (-1, -1)], [(1, 1), (-1, 1)]),
        (between(y, x**2 * (HALF - x), 0) & between(x, -1, 1), [(0, 0)], [(HALF, 0)]),
        (between(x, 0, pi) & between(y, 0, sin(x) * cos(x)), [(pi, 0)], [(0, 0), (pi / 2, 0)]),
        (between(x, 0, 1) & between(y, 0, sqrt(x) * (x - HALF)), [(0, 0)], [(HALF, 0)]),
        ((y**2 <= x**3) & (x <= 1), [], [(0, 0)]),
        ((RADIUS <= 4) & ((x - 1) ** 2 + y**2 >= 1), [], [(2, 0), (0, 0)]),
        ((z**2 * (z - HALF) >= RADIUS) & (z <= 1), [(0, 0, 0)], [(0, 0, HALF)]),
        (LOOP & between(z, 0, x + 1), [(0, 0, 0), (0, 0, HALF), (0, 0, 1)], [(HALF, 0, 0), (HALF, 0, 1)]),
        (SQUARE & between(z, 0, 1) & (x <= y * z), [], [(0, 0, 0), (0, 0, HALF), (0, HALF, 0)]),
    ],
    ids=range(10),
)
def test_the_support_holds_just_the_points_with_mass_nearby(region, strays, members):
    support = Model(1, UniformOn(region, *sorted(region.free_symbols, key=str))).bayes_region()
    assert [holds(support, *point) for point in strays + members] == [False] * len(strays) + [True] * len(members)


def test_no_set_or_contact_holds_a_point_without_mass_nearby():
    m = Model(HALF + (x**2 + y**4) / 8, uniform(LOOP))
    assert not holds(m.threshold_set(), 0, 0)
    assert (m.contacts(), m.margin_exponent()) == ([], S.Infinity)
    m = Model(HALF + y * (2 + x) / 8, uniform(LOOP))
    for found in (m.threshold_set(), m.decision_boundary(), m.contacts()[0].location):
        assert (holds(found, 0, 0), holds(found, HALF, 0)) == (False, True)
    assert check("y = 0", m.threshold_set).status == "correct"
    assert "≠" in str(explain(m.threshold_set))


def test_a_class_has_no_density_at_a_point_without_its_mass_nearby():
    m = Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], uniform(LOOP))
    assert m.eta.subs({x: 0, y: 0}) == 0
    assert (holds(m.bayes_region(), 0, 0), holds(m.bayes_region(), HALF, 0)) == (False, True)
