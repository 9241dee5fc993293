"""Families whose crossings have no closed form, and conditions that must have a value under `subs`."""

import mpmath
import pytest
from sympy import ConditionSet, Ne, Rational, S, asin, atanh, exp, log, oo, pi, sin, symbols, tanh
from sympy.stats import Exponential, Gamma, Laplace, Normal, Poisson, Rayleigh, Uniform

from marginsym import Mixture, Model, explain
from marginsym.cells import root_cell
from marginsym.exact.balls.implicit import Inverse

x, y, t, theta = symbols("x y t theta")
a, b, p = symbols("a b p", positive=True)
half, third, centred = S.Half, Rational(1, 3), Uniform(x, -1, 1)


@pytest.mark.parametrize(("curve", "numeric"), [(sin, mpmath.sin), (tanh, mpmath.tanh)])
def test_small_margins_where_a_line_cuts_a_curve(curve, numeric):
    model = Model(half + (curve(x) - a * x) / 8, centred, assume=a <= 2)
    assert [model.margin_exponent().subs(a, value) for value in (half, Rational(9, 10), 1, 2)] == [1, 1, third, 1]
    # Each simple zero of the margin |f|/4 adds 4t/|f'|, as the density is 1/2.
    root = mpmath.findroot(lambda u: numeric(u) - 0.9 * u, (0.3, 1), solver="anderson")
    expected = 4 / 0.1 + 8 / (0.9 - mpmath.diff(numeric, root))
    assert float(model.margin_asymptotic(t).subs({a: Rational(9, 10), t: 1})) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    "classes",
    [
        (Exponential(x, 1), Gamma(x, 2, a)),
        (Normal(x, 0, 1), Mixture((half, Normal(x, -a, 1)), (half, Normal(x, a, 1)))),
    ],
)
def test_densities_that_cross_at_an_angle_have_exponent_one(classes):
    assert Model.from_classes(*classes).margin_exponent() == 1


def test_small_margins_at_both_branches_of_lambert():
    small = Model(a * x * exp(-x), Exponential(x, 1)).margin_asymptotic(t)
    # For a = 2 the margin has the slope 4|1 - x|exp(-x), and the density is exp(-x).
    roots = [mpmath.findroot(lambda u: 4 * u - mpmath.exp(u), start) for start in (0.3, 2.2)]
    assert float(small.subs({a: 2, t: 1})) == pytest.approx(float(sum(1 / (2 * abs(1 - u)) for u in roots)))


def test_an_inverse_that_has_stopped_need_not_solve_its_equation():
    root = Inverse(x + exp(x), x, S(0), oo, a, S(1), oo)
    [cell] = root_cell([a], a < 1)
    assert 1 in cell.signs(root + exp(root) - a)


def test_a_function_of_its_own_inverse_is_seen_through():
    [cell] = root_cell([a, b])
    assert cell.sign(2 * atanh((exp(a * b) - 1) / (exp(a * b) + 1)) - a * b + exp(-a)) == 1


def test_a_logarithm_under_a_radical_is_squared_out():
    # The densities cross at 2 a sqrt(log(a)/(a**2 - 1)), which passes the rule's cut as a moves.
    excess = Model.from_classes(Rayleigh(x, 1), Rayleigh(x, a), assume=a < 1).excess_risk(x >= half)
    gap = mpmath.quad(lambda u: abs(4 * u * mpmath.exp(-2 * u**2) - u * mpmath.exp(-(u**2) / 2)) / 2, [0, 0.5])
    cut = mpmath.sqrt(mpmath.log(4) * 2 / 3)
    gap += (mpmath.exp(-(cut**2) / 2) - mpmath.exp(-2 * cut**2)) / 2
    assert float(excess.subs(a, half)) == pytest.approx(float(gap))


def test_an_angle_is_compared_through_its_sine():
    [cell] = root_cell([a, b], (a > half) & (b < pi / 2) & (2 * a * sin(b) < 1))
    assert cell.sign(b - asin(1 / (2 * a))) == -1
    valid = Model(half + a * sin(x), Uniform(x, 0, b), assume=b <= pi / 2).conditions
    assert valid == (b <= pi / 2) & (2 * a * sin(b) <= 1)


def test_a_condition_on_a_logarithm_has_a_value_at_its_boundary():
    # To the left of 0, eta is 1/2 throughout if p = 1/(1 + exp(-a)), and likewise to the right of a.
    ties = Model.from_classes(Laplace(x, 0, 1), Laplace(x, a, 1), prior=p).tie_mass()
    for prior in (Rational(2, 5), Rational(3, 5)):
        assert ties.subs({a: log(Rational(3, 2)), p: prior}) == Rational(2, 5)


def test_a_condition_on_two_logarithms_has_a_value_at_its_boundary():
    # eta = 2**x/8 reaches 1/2 at 2, so that this rule is the Bayes rule.
    wrong = Model(a * b**x, Uniform(x, 0, 3), assume=b > 1).disagreement(x >= p)
    assert abs(wrong.subs({a: Rational(1, 8), b: 2, p: 2}).evalf(chop=True)) == 0
    assert not any(holds.has(log) for _, holds in wrong.args)


def test_a_condition_says_nothing_that_its_other_parts_imply():
    region = Model.from_classes(Poisson(x, 1), Poisson(x, a), assume=a < 2).bayes_region()
    assert not any(holds.has(Ne(log(a), 0)) and holds.has(a < 1) for _, holds in region.args)


def test_values_may_be_put_into_a_maximum_in_any_order():
    constant = Model.from_table({"u": (half, p), "v": (half, a)}, assume=(p < half) & (a <= half)).tsybakov_constant(1)
    assert constant.subs(a, half).subs(p, third) is oo
    # The margins are 1/3 and 1/2, so the ratios are 3/2 and 2.
    assert constant.subs(a, Rational(1, 4)).subs(p, third) == 2


def test_a_curve_is_written_once_for_the_end_of_its_range_too():
    circle = Model(half + (x**2 + y**2 - p) / 4, centred, Uniform(y, -1, 1), assume=p <= 1).threshold_set()
    assert isinstance(circle, ConditionSet)


def test_the_words_over_a_table_come_once():
    model = Model.from_table({"u": (half, p), "v": (half, Rational(1, 4))})
    text = " ".join(explain(model.margin_cdf, t).text().split())
    assert text.count("step function") == 1
    assert text.count("P(M = m)") == text.count("Suppose") == 4
