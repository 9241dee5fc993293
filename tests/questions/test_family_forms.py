"""A parameter shows in an answer only where it matters."""

from sympy import Abs, Piecewise, Rational, Symbol, log
from sympy.stats import Uniform

from marginsym import Model, latex

x, t = Symbol("x"), Symbol("t")


def test_a_scale_cancels_between_logarithms():
    c = Symbol("c", positive=True)
    assert Model(x / (c + x), Uniform(x, 0, 4 * c)).bayes_risk() == (1 + log(Rational(5, 4))) / 4


def test_the_last_case_starts_at_an_absolute_value():
    assert r"t \ge 2|w|" in latex(Piecewise((0, t < 0), (t, t < 2 * Abs(Symbol("w"))), (1, True)))
