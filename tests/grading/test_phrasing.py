"""The wording and spellings around an answer. Each right value was derived on paper."""

import subprocess
import sys

import pytest
from sympy import FiniteSet, Interval, Max, Rational, S, Symbol, asin, erfc, pi, sqrt, symbols
from sympy.stats import Uniform

from marginsym import InvalidInput, Model, check

x, t = symbols("x t")
k = Symbol("k", positive=True, integer=True)
LINEAR = Model(x, Uniform(x, 0, 1))
SQUARE = Model(x**2, Uniform(x, -1, 1))
CUBIC = Model(S.Half + x**3 / 4, Uniform(x, -1, 1))
TABLE = Model.from_table({1: (0.5, 0.1), 2: (0.25, 0.6), 3: (0.25, 0.8)})


@pytest.mark.parametrize(
    ("question", "status", "answers"),
    [
        (LINEAR.bayes_risk, "correct", ["The Bayes risk is 1/4.", "answer: 0.25", "1/4 (25%)", "1/4 (= 0.25)"]),
        (CUBIC.bayes_risk, "rounded", ["about 0.44", "approx. 0.44", "~0.44"]),
        (LINEAR.margin_exponent, "correct", ["one"]),
        (LINEAR.bayes_region, "correct", ["x ≥ 0,5", "0,5 <= x", "[0,5; 1]", "predict 1 if x >= 1/2", "1{x >= 1/2}"]),
        (LINEAR.bayes_region, "correct", ["g*(x) = 1 if x >= 1/2, 0 otherwise", "-1 if x < 1/2 else 1"]),
        (LINEAR.bayes_region, "incorrect", ["0 if x >= 1/2 else 1", "everywhere", "all x", "nowhere"]),
        (SQUARE.threshold_set, "correct", ["x = +-sqrt(0.5)", "x_1 = -1/√2, x_2 = 1/√2", "±cos(45°)"]),
        (SQUARE.threshold_set, "rounded", ["{-0,707; 0,707}"]),
        (CUBIC.margin_cdf, "incorrect", ["min(1, (2t)^0.333)", "max(0, min(1, (2t)^0.333))"]),
        (CUBIC.margin_asymptotic, "incorrect", ["|1 - (2t)^0.333|"]),
        (t ** Rational(1, 25), "correct", ["min(1, t^0.04)"]),
        (t ** Rational(1, 25), "partial", ["min(9/10, t^0.04)"]),
        (TABLE.bayes_region, "correct", ["x >= 2"]),
        (FiniteSet(1 - sqrt(2), 1 + sqrt(2)), "correct", ["1+-sqrt(2)"]),
        (-1, "correct", ["2+-3"]),
        (3, "correct", ["order 3", "three"]),
        (Rational(1, 3), "correct", [r"0.\overline{3}"]),
        (Rational(67, 55), "correct", [r"1.2\overline{18}"]),
        (S.Half, "correct", [r"\sin 30^\circ"]),
        (6192987, "correct", ["6,192,987"]),
        (6**k, "correct", ["2^k 3^k"]),
        (erfc(1 / sqrt(2)) / 2, "correct", ["Q(1)", "pnorm(-1)", "norm.cdf(-1)"]),
        (asin(t), "correct", ["2 atan(t/(1 + sqrt(1 - t^2)))"]),
        (pi - asin(t), "incorrect", ["2 atan(t/(1 + sqrt(1 - t^2)))"]),
    ],
)
def test_verdicts(question, status, answers):
    assert {answer: check(answer, question).status for answer in answers} == dict.fromkeys(answers, status)


@pytest.mark.parametrize("text", ["not 1/4", "twice the risk is 1/4", "at most 1/4", "1/4 (30%)", "0.666..."])
def test_no_word_that_matters_is_passed_over(text):
    with pytest.raises(InvalidInput, match="column"):
        check(text, LINEAR.bayes_risk)


def test_a_comma_between_two_conditions_is_no_decimal_point():
    y = Symbol("y")
    m = Model((x + y) / 2, Uniform(x, 0, 1), Uniform(y, 0, 1))
    assert check("x+y>=1,0<=y", m.bayes_region).status == "correct"


def test_a_constant_that_does_not_exist_is_infinite():
    assert [check("no such C", LINEAR.tsybakov_constant, alpha).status for alpha in (2, 1)] == ["correct", "incorrect"]


def test_the_double_angle_holds_up_to_its_turn():
    assert check("asin(2t sqrt(1 - t^2))", 2 * asin(t)).valid_for == Interval(0, sqrt(2) / 2)


def test_the_density_left_out_of_a_tie_mass():
    plateau = Model(Max(S.Half, x / 4), Uniform(x, 0, 4), time_limit=None)
    assert check("2", plateau.tie_mass).mistake == "density-left-out"


def test_the_checker_loads_neither_several_features_nor_plots():
    code = "import sys, marginsym; marginsym.check; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "marginsym.grading" in loaded
    assert not {"marginsym.probability.space", "marginsym.plots"}.intersection(loaded)
