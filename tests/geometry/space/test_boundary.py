import math
import random

import mpmath
import pytest
from sympy import Abs, N, S, Tuple, besseli, beta, cos, exp, lambdify, log, pi, sin, sqrt, symbols, tanh
from sympy import Rational as R
from sympy.stats import Normal, Uniform

from marginsym import Model, Unsupported, explain
from marginsym.geometry.space.contacts import contacts
from marginsym.geometry.space.small_margins import small_margins
from marginsym.probability.cut import Cut
from marginsym.probability.space.data import Field, Patch

x, y, z, t = symbols("x y z t")
HALF = S.Half
L = log(1 / t)
SQUARE = (1 + x, 1 - x, 1 + y, 1 - y), R(1, 4)
UNIT = (x, 1 - x, y, 1 - y), S.One
CUBE = (*SQUARE[0], 1 + z, 1 - z), R(1, 8)
DISC = (1 - x**2 - y**2,), 1 / pi
BALL = (1 - x**2 - y**2 - z**2,), 3 / (4 * pi)
GAUSS = (), exp(-(x**2 + y**2) / 2) / (2 * pi)
CAUCHY = (), 1 / (pi**2 * (1 + x**2) * (1 + y**2))
CIRCLE = x**2 + y**2 - R(1, 4)


def field(law, *pieces):
    """Each piece is 2η − 1, or a tuple of that and the constraints on it. Nothing here needs η to stay in [0, 1]."""
    constraints, density = law
    listed = [piece if isinstance(piece, tuple) else (piece,) for piece in pieces]
    patches = tuple(Patch((*constraints, *own), (1 + signed) / 2, density) for signed, *own in listed)
    return Field((x, y, z) if any(g.has(z) for g in constraints) else (x, y), patches, Cut())


def leading(model):
    worked = small_margins(model, t, 1)
    assert list(worked.steps())
    assert worked.result.sharp
    return worked.result.terms[0].at(t)


def assert_same(found, wanted):
    for level in (R(1, 10), R(1, 1000)):
        assert abs(N((found / wanted).subs(t, level), 15) - 1) < 1e-11


# Each value is from paper: the area of a strip, polar coordinates, or Dirichlet's integral.
SMOOTH = [
    (SQUARE, CIRCLE, pi * t / 2),
    (SQUARE, (CIRCLE**2).expand(), pi * sqrt(t) / 2),
    (SQUARE, (y - x**2) ** 3, t ** R(1, 3)),
    (SQUARE, (2 + x) * (y - x**2), t * log(3) / 2),
    (SQUARE, x * y - R(1, 4), t * log(4)),
    (SQUARE, y - sin(pi * x) / 2, t),
    (SQUARE, (x**2 - HALF) * (2 + y), t * log(3) / sqrt(2)),
    (SQUARE, x**2 * y, 2 * sqrt(t)),
    (SQUARE, x**4 + y**4 - HALF, t * beta(R(1, 4), R(1, 4)) * sqrt(2) / 8),
    (SQUARE, (sqrt(x**2 + y**2) - HALF) * (2 + x), pi * t / sqrt(15)),
    (SQUARE, (x**2 + y**2 - 1) * (2 + x), pi * t / (2 * sqrt(3))),
    (DISC, (1 - x**2 - y**2) * (2 + x), t / sqrt(3)),
    (DISC, (x - 1) ** 2 + y**2 - 1, 2 * t / 3),
    (UNIT, (x - y) / (x + y), 2 * t),
    ((UNIT[0], x + y), x * y, 2 * t),
    ((UNIT[0], 2 * x), x * (1 + y), t**2 / 2),
    (BALL, (CIRCLE + z**2) * (2 + z), 3 * t * log(R(5, 3)) / 2),
    (BALL, (x + y + z) ** 3, sqrt(3) * t ** R(1, 3) / 2),
    (CUBE, x**2 + y**2 - z**2, pi * t / 2),
    (GAUSS, 2 / (1 + exp(1 - x**2 - 4 * y**2)) - 1, exp(R(-5, 16)) * besseli(0, R(3, 16)) * t),
    (GAUSS, tanh((x - 1) ** 2 + y**2 - 1), exp(-1) * besseli(0, 1) * t),
    (GAUSS, x / (1 + x**2 + y**2), 4 * t / sqrt(2 * pi)),
    (CAUCHY, tanh(x**2 + y**2 - 1), 2 * sqrt(2) * t / (3 * pi)),
]
CUSP = (beta(R(1, 3), HALF) + beta(R(1, 6), HALF) + beta(R(1, 6), R(1, 3))) * t ** R(5, 6) / 10
SINGULAR = [
    (SQUARE, x * y, t * L),
    (UNIT, x * y, t * L),
    (SQUARE, x**2 - 2 * y**2, t * L / (2 * sqrt(2))),
    (UNIT, x**2 - y**2, t * L / 2),
    (SQUARE, y**2 - x**2 - x**3, t * L / 2),
    (SQUARE, x**3 + y**3 - x * y, t * L),
    (SQUARE, sin(pi * x) * sin(pi * y), 4 * t * L / pi**2),
    (SQUARE, CIRCLE * (x - R(1, 4)), 4 * t * L / sqrt(3)),
    (CUBE, x * y * z, t * L**2 / 2),
    (CUBE, x**2 * y**2 * z, sqrt(t) * L),
    (GAUSS, tanh(x * y), 2 * t * L / pi),
    (SQUARE, x**2 + y**4, t ** R(3, 4) * beta(R(1, 4), R(3, 2)) / 4),
    (SQUARE, (y - x**2) ** 2 + x**6, t ** R(2, 3) * beta(R(1, 6), R(3, 2)) / 6),
    (SQUARE, 2 - cos(x) - cos(y), pi * t / 2),
    (SQUARE, (x**2 + y**2) * (y - HALF), t * (pi / 2 + 2 * math.atan(2))),
    (CUBE, x**2 + y**2 + z**4, pi * t ** R(5, 4) / 5),
    (SQUARE, y**2 - x**3, CUSP),
    (SQUARE, x * y * (x + y), 3 * beta(R(1, 3), R(1, 3)) * t ** R(2, 3) / 4),
    (SQUARE, x**2 * y**2 + x**6 + y**6, sqrt(t) * L / 6),
    (UNIT, x + y, t**2 / 2),
    (DISC, 1 - y, 4 * sqrt(2) * t ** R(3, 2) / (3 * pi)),
    (DISC, x + y - sqrt(2), 4 * 2 ** R(-1, 4) * t ** R(3, 2) / (3 * pi)),
]


@pytest.mark.parametrize(("law", "signed", "wanted"), SMOOTH + SINGULAR, ids=lambda value: str(value)[:40])
def test_leading_term(law, signed, wanted):
    assert_same(leading(field(law, signed)), wanted)


def test_each_side_of_a_kink_has_its_own_order():
    g = y - x**2
    model = field(SQUARE, (g**2, g), (-((-g) ** R(1, 3)), -g))
    assert_same(leading(model), sqrt(t) / 2)
    [contact] = contacts(model).result
    assert (contact.left.order, contact.right.order, contact.order, contact.kind) == (R(1, 3), 2, 2, "crossing")


def test_random_graphs_agree_with_the_sum_of_their_slices():
    rng = random.Random(7)
    for _ in range(6):
        order = rng.randint(1, 4)
        graph = sum(R(rng.randint(-2, 2), 8) * x**n for n in range(3))
        scale = 3 + rng.randint(-1, 1) * x + rng.randint(-1, 1) * x**2
        tilt = R(rng.randint(-1, 1), 2)
        found = leading(field((SQUARE[0], (1 + tilt * x * y) / 4), (scale * (y - graph) ** order).expand()))
        # The density is linear in y, so a slice has its width times the density at its middle, times t^(1/k).
        mass = lambdify(x, 2 * scale ** R(-1, order) * (1 + tilt * x * graph) / 4, "mpmath")
        assert float(found.subs(t, 1)) / mpmath.quad(mass, [-1, 1]) == pytest.approx(1, rel=1e-9)


def test_a_surface_integral_without_a_closed_form_is_exact():
    found = leading(field(SQUARE, (3 + x) * CIRCLE**3))
    wanted = mpmath.quad(lambda angle: (3 + mpmath.cos(angle) / 2) ** (-1 / 3), [0, 2 * mpmath.pi]) / 4
    assert float(found.subs(t, 1)) == pytest.approx(float(wanted), rel=1e-12)


def test_a_gap_has_no_terms():
    assert small_margins(field(SQUARE, x**2 + y**2 - 3), t, 1).result.terms == ()
    assert small_margins(field(GAUSS, tanh(1 + x**2 + y**4)), t, 1).result.terms == ()


def test_a_curve_that_cannot_be_parametrised_still_has_an_order():
    small = small_margins(field(SQUARE, (x**3 + y**3 + x * y - HALF) ** 2), t, 1).result
    assert not small.sharp
    assert small.terms[0].order == HALF


@pytest.mark.parametrize(
    ("law", "signed", "hypothesis"),
    [
        (CAUCHY, x / (1 + x**4 + y**4), "far out"),
        (GAUSS, x * exp(-(x**2) - y**2), "far out"),
        (GAUSS, 1 / (1 + x**2 + y**4), "far out"),
        (SQUARE, exp(-1 / (x**2 + y**4)), "continuous"),
        (CUBE, CIRCLE**2 + z**2, "isolated"),
        (CUBE, x * (x**2 + y**2 - z**2), "tie"),
    ],
)
def test_a_hypothesis_that_is_not_proved_is_named(law, signed, hypothesis):
    with pytest.raises(Unsupported, match=hypothesis):
        small_margins(field(law, signed), t, 1)


@pytest.mark.parametrize(
    ("law", "signed", "wanted"),
    [
        (SQUARE, (CIRCLE**2 * (x - R(1, 4)) ** 3 * (x - 5)).expand(), [(2, "tangency"), (3, "crossing")]),
        (GAUSS, 2 / (1 + exp(-((y - x**2) ** 2))) - 1, [(2, "tangency")]),
        (DISC, 1 - x**2 - y**2, [(1, "endpoint")]),
        (DISC, 1 - y, [(1, "endpoint")]),
        (SQUARE, (x**2 + y**2) * (y - HALF), [(1, "crossing"), (2, "tangency")]),
        (SQUARE, x**3 + y**3 - x * y, [(1, "crossing")]),
        (SQUARE, 3 + x * y, []),
    ],
)
def test_contacts(law, signed, wanted):
    worked = contacts(field(law, signed))
    assert sorted((contact.order, contact.kind) for contact in worked.result) == wanted
    assert list(worked.steps())


def test_a_contact_knows_its_points_and_coefficient():
    [contact] = contacts(field(SQUARE, (2 + x) * (y - 2 * x**2) ** 3)).result
    places = [(HALF, HALF), (0, 0), (1, 2), (0, HALF)]
    assert [bool(contact.location.contains(Tuple(*place))) for place in places] == [True, True, False, False]
    # h = (2 + x)/2, and the gradient (-4x, 1) has length √5 at x = 1/2.
    assert contact.right.coefficient.subs({x: HALF, y: HALF}) == R(5, 4) * sqrt(5) ** 3
    assert contact.left.coefficient.subs({x: HALF, y: HALF}) == -R(5, 4) * sqrt(5) ** 3


@pytest.mark.parametrize(("margin", "order"), [(x**2 + y**4, 4), ((y - x**2) ** 2 + x**6, 6), (-(x**4) - y**6, 6)])
def test_an_isolated_point_has_the_largest_order_of_any_direction(margin, order):
    [contact] = contacts(field(SQUARE, margin)).result
    assert (contact.order, contact.kind, set(contact.location)) == (order, "tangency", {Tuple(0, 0)})


def test_such_a_point_is_not_listed_on_an_edge():
    with pytest.raises(Unsupported, match="direction"):
        contacts(field(UNIT, x**2 + y**4))


def test_a_quadratic_discriminant_gives_a_bessel_function():
    model = Model.from_classes([Normal(x, 0, 1), Normal(y, 0, 1)], [Normal(x, 0, 2), Normal(y, 0, 3)])
    # The log-odds are 3x²/8 + 4y²/9 − ln 6, the margin is half their size, and on S the density is that of class 0.
    a, b = 8 * math.log(6) / 3, 9 * math.log(6) / 4
    mean = mpmath.quad(lambda s: mpmath.exp(-(a * mpmath.cos(s) ** 2 + b * mpmath.sin(s) ** 2) / 2), [0, 2 * mpmath.pi])
    found = model.margin_asymptotic(t)
    assert found.has(besseli)
    assert float(found.subs(t, 1)) == pytest.approx(float(4 * mean * math.sqrt(6) / (4 * math.pi)), rel=1e-12)


def test_costs_move_the_threshold_and_scale_the_margin():
    eta = R(1, 3) + (2 + x) * Abs(y - x**2) / 12
    model = Model(eta, Uniform(x, -1, 1), Uniform(y, -1, 1), false_negative_cost=2)
    assert_same(model.margin_asymptotic(t), 2 * t * log(3))


def test_the_derivation_gives_each_hypothesis():
    model = Model(HALF + (3 + x) * CIRCLE**3 / 100, Uniform(x, -1, 1), Uniform(y, -1, 1))
    text = " ".join(str(explain(model.margin_asymptotic, t)).split())
    for phrase in ("no small margins lie away", "does not vanish", "nowhere 0", "density is continuous"):
        assert phrase in text


def test_the_angle_does_not_capture_a_parameter_named_theta():
    theta = symbols("theta", positive=True)
    square = Uniform(x, -1, 1), Uniform(y, -1, 1)
    model = Model(HALF + theta * (3 + x) * (x**2 + y**2 - HALF) / 100, *square, assume=theta < 1)
    # The strip has the width 50t/(θ(3 + x)r) at the radius r = 1/√2, and the density is 1/4.
    assert_same(model.margin_asymptotic(t).subs(theta, HALF), 50 * pi * t / sqrt(R(17, 2)))


def test_a_beta_function_with_the_argument_one_is_written_out():
    # With v = −y, the set x + v³ <= s has the area 3s^(4/3)/4, and s = (5t/2)³ to first order.
    eta = HALF + (x - y**3) ** R(1, 3) * (2 + x) / 10
    assert Model(eta, Uniform(x, 0, 1), Uniform(y, -1, 0)).margin_asymptotic(t) == R(1875, 64) * t**4
