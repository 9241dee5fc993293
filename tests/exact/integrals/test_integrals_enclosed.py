"""The exact integral: its balls hold values known from paper, and SymPy's usual operations work on it."""

import pickle
import random

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from sympy import Rational, S, acos, atan, cos, erf, exp, log, oo, pi, sin, sqrt, tan, tanh

from marginsym.errors import Unsupported
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.integrals import DefiniteIntegral, ExactSum, integrate
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.integrals.enclosures.tails import tail_bound
from marginsym.exact.integrals.plane.integral import PlaneIntegral
from marginsym.exact.integrals.quadratic_forms.law import QuadraticPDF
from marginsym.exact.signs.sign import sign
from marginsym.limits import guarded

x, y, t = sp.symbols("x y t")
COUNT = 150
third = Rational(1, 3)
fixed_point = Root(cos(x) - x, x, S(0), S(1))


def assert_encloses(integral, value, bits):
    with ctx.workprec(bits + 20):
        ball = enclose(integral)
        assert ball.overlaps(enclose(S(value)))
        assert ball.rel_accuracy_bits() >= bits


@pytest.mark.parametrize(
    ("f", "low", "high", "value"),
    [
        (exp(-(10**8) * (x - third) ** 2), 0, 1, sqrt(pi) / 10**4),
        (exp(-((x - 300) ** 2)), -oo, oo, sqrt(pi)),
        (exp(-(x**2)), 40, oo, sqrt(pi) * sp.erfc(40) / 2),
        (1 / sqrt(x * (1 - x)), 0, 1, pi),
        (x ** Rational(-99, 100) * exp(-x), 0, oo, sp.gamma(Rational(1, 100))),
        (log(x) * log(1 - x), 0, 1, 2 - pi**2 / 6),
        (log(sin(x)), 0, pi, -pi * log(2)),
        (sqrt(tan(x)), 0, pi / 2, pi / sqrt(2)),
        (1 / sqrt(1 - x**2) / sqrt(acos(x)), 0, 1, sqrt(2 * pi)),
        (exp(-1 / x**2), 0, 1, exp(-1) - sqrt(pi) * sp.erfc(1)),
        ((x - 1) / log(x), 0, 1, log(2)),
        ((1 - cos(x)) / sqrt(x - sin(x)), 0, 1, 2 * sqrt(1 - sin(1))),
        ((1 + sin(x)) / sqrt(cos(x) - x), 0, fixed_point, 2),
        (exp(x) / (1 + exp(x)) / (1 + x**2), -oo, oo, pi / 2),
        (atan(x) / x**2, 1, oo, pi / 4 + log(2) / 2),
        (exp(-x) * cos(5 * x), 0, oo, Rational(1, 26)),
        (exp(-(log(x) ** 2)), 0, oo, sqrt(pi) * exp(Rational(1, 4))),
        (exp(-x - exp(-x)), -oo, oo, 1),
        (exp(-2 * x) / (exp(exp(-x)) + 1), -oo, oo, pi**2 / 12),
        (sin(x) ** 2 / x**2, 0, oo, pi / 2),
        (sin(3 * x + 1) / (1 + x**2), -oo, oo, pi * sin(1) * exp(-3)),
        (cos(x) / (4 + x**4), -oo, 0, pi * (cos(1) + sin(1)) / (8 * sp.E)),
        (sp.zeta(3, x), 1, 2, S.Half),
        (1 - tanh(x), 0, oo, log(2)),
        (1 - erf(x), oo, 0, -1 / sqrt(pi)),
    ],
)
def test_fifty_digits(f, low, high, value):
    assert_encloses(DefiniteIntegral(f, (x, low, high)), value, 170)


@pytest.mark.parametrize(
    ("inner", "limits", "weight", "outer", "value"),
    [
        (exp(x * y), (0, 1), x, (0, 1), sp.E - 2),
        (y**2 + x**2, (0, sqrt(1 - x**2)), 1, (0, 1), pi / 8),
        (exp(-(y**2)), (x, oo), exp(-(x**2)), (-oo, oo), pi / 2),
        (3 * y**2 + 1, (0, Inverse(y**3 + y, y, S(-1), S(2), x, S(-2), S(10))), 1, (0, 1), S.Half),
    ],
)
def test_nested_integrals(inner, limits, weight, outer, value):
    assert_encloses(DefiniteIntegral(weight * DefiniteIntegral(inner, (y, *limits)), (x, *outer)), value, 52)


@pytest.mark.parametrize(("f", "low", "high"), [(1 / x, 0, 1), (1 / x, 1, oo), (exp(x / 1000) / x**9, 1, oo)])
def test_a_divergent_integral_has_no_ball(f, low, high):
    with ctx.workprec(32):
        assert not enclose(DefiniteIntegral(f, (x, low, high))).is_finite()


def test_a_wide_ball_for_a_limit_holds_every_value():
    ball = enclose(DefiniteIntegral(1 / sqrt(x), (x, 0, t)), {t: arb(4, 0.5)})
    assert ball.contains(2 * arb(3.5).sqrt()) and ball.contains(2 * arb(4.5).sqrt())


def test_a_limit_that_is_an_inverse():
    integral = DefiniteIntegral((3 * x**2 + 1) * exp(-(x**3) - x), (x, 0, Inverse(x**3 + x, x, S(0), oo, t, S(0), oo)))
    assert abs(sp.N(integral.subs(t, 2) - 1 + exp(-2) + 1, 40) - 1) < 1e-38
    assert sp.N(integral.subs(t, -1)) == 0
    assert sp.lambdify(t, integral)(1.0) == pytest.approx(1 - mpmath.exp(-1))
    assert float(integral.diff(t).subs(t, 1)) == pytest.approx(mpmath.exp(-1))


def test_it_behaves_as_a_sympy_object():
    integral = DefiniteIntegral(tanh(t * x) * x, (x, 0, t))
    assert integral.free_symbols == {t}
    assert str(integral) == "Integral(x*tanh(t*x), (x, 0, t))"
    assert sp.latex(integral).startswith(r"\int\limits_{0}^{t}")
    assert pickle.loads(pickle.dumps(integral)) == integral
    assert integral.doit() == sp.simplify(integral) == sp.expand(integral) == integral.subs(x, 1) == integral
    assert integral.subs(t, x).free_symbols == {x}
    slope = mpmath.diff(lambda v: mpmath.quad(lambda u: mpmath.tanh(u * v) * u, [0, v]), 1)
    assert float(integral.diff(t).subs(t, 1)) == pytest.approx(slope)
    assert sign(integral.subs(t, 1) - Rational(1, 4)) == 1
    for module in ("math", "mpmath", "numpy", "scipy"):
        assert float(sp.lambdify(t, integral, module)(1)) == pytest.approx(float(integral.subs(t, 1)))


def test_an_error_passes_through_the_quadrature():
    with pytest.raises(Unsupported, match="cannot bound"):
        guarded(lambda: enclose(DefiniteIntegral(sp.Function("f")(x), (x, 0, 1))))


def test_an_inner_variable_of_the_same_name_is_not_captured():
    inner = DefiniteIntegral(exp(x), (x, 0, x))
    assert_encloses(DefiniteIntegral(inner * exp(-2 * x), (x, 0, oo)), S.Half, 52)


def random_function(rng, w, depth):
    if not depth:
        return rng.choice([w, w, 1 / w, sqrt(w), log(w), w**2, w - 3, Rational(rng.randint(1, 5), 2)])
    u, v = (random_function(rng, w, depth - 1) for _ in range(2))
    forms = [u + v, u - v, u * v, u / (1 + v**2), exp(-(u**2)), 1 / (1 + exp(u)), log(1 + u**2), sqrt(1 + u**2)]
    return rng.choice([*forms, 1 - tanh(u), 1 - erf(u), atan(u), sin(u), sp.erfc(u)])


def test_a_germ_holds_the_function_all_the_way_out():
    rng, w, checked = random.Random(0), sp.Dummy("w"), 0
    for _ in range(COUNT):
        f = random_function(rng, w, rng.choice([1, 2, 2]))
        growth = Growth(w, arb(8), {}, {})
        germ = growth.germ(f)
        for point in map(arb, (8, 9, 14, 100, 10**4) if germ.ball.is_finite() else ()):
            level = arb(0)
            for (p, k), c in germ.scale.items():
                size = point ** enclose(p, growth.at) * point.log() ** enclose(k, growth.at)
                level += enclose(c, growth.at) * (point.log().log() if p == k == 0 else size)
            with ctx.workprec(400):
                value = enclose(f, {w: point})
            assert value.overlaps(germ.ball * level.exp()), (f, point)
            checked += 1
    assert checked > 3 * COUNT


def test_a_double_integral_over_a_disc():
    height = sqrt(1 - x**2)
    whole = DefiniteIntegral(DefiniteIntegral(exp(x**2 + y**2), (y, -height, height)), (x, S(-1), S(1)))
    assert abs(sp.N(whole, 15) - sp.N(pi * (sp.E - 1), 20)) < 1e-13


@pytest.mark.parametrize("level", [2 * x, 2 - 2 * x])
def test_an_inverse_function_becomes_the_variable(level):
    found = integrate(Inverse(y + y**5, y, S(0), S(1), level, S(0), S(2)), x, S(0), S(1))
    assert not found.has(Inverse)
    assert abs(sp.N(found, 20) - Rational(2, 3)) < 1e-18


@pytest.mark.parametrize("way", [1, -1])
def test_an_integral_of_slowly_falling_shifts(way):
    k = sp.Symbol("k", integer=True)
    folded = ExactSum(1 / (1 + (x + way * 2 * pi * k) ** 2), (k, 0, oo))
    whole = DefiniteIntegral((1 + cos(x)) * folded, (x, *(0, way * 2 * pi)[::way]))
    assert_encloses(whole, pi * (1 + exp(-1)) / 2, 60)


def test_an_integral_of_shifts_with_a_singular_weight():
    # The shifts fill the half-line, and log(2 sin(x/2)) is the sum of -cos(nx)/n.
    k = sp.Symbol("k", integer=True)
    whole = DefiniteIntegral(log(2 * sin(x / 2)) * ExactSum(exp(-((x + 2 * pi * k) ** 2)), (k, 0, oo)), (x, 0, 2 * pi))
    wanted = -mpmath.sqrt(mpmath.pi) / 2 * sum(mpmath.exp(-(n**2) / 4) / n for n in range(1, 20))
    assert abs(sp.N(whole) - wanted) < 1e-13


def test_a_double_integral_whose_condition_chooses_between_two_others():
    # Two opposite quarters of the square.
    u, v = sp.symbols("u v")
    quarters = sp.Piecewise((1, sp.ITE(u >= 0, v >= 0, v < 0)), (0, True))
    assert float(sp.N(PlaneIntegral(quarters, (v, -1, 1), (u, -1, 1), (1, 0, 0)))) == pytest.approx(2)


def test_nothing_is_claimed_of_the_tail_of_a_function_without_a_known_growth():
    u, v, level = sp.symbols("u v level")
    density = QuadraticPDF(u**2 + v**2, (u, v), (1, 0), ((1, 0), (0, 1)), level, 0)
    assert not tail_bound(density, level, 10, {}).is_finite()
