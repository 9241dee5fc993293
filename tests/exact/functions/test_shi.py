"""Shi is known to the package by its record alone, and every kind of question is answered with it.

The values come from Shi(x) = x + x³/18 + ..., from its antiderivative x Shi(x) − cosh(x), or from mpmath.
"""

import re
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from mpmath import shi
from sympy import FiniteSet, N, Rational, S, Shi, cosh, exp, pi, sqrt
from sympy.stats import Cauchy, Normal, Poisson, Uniform

import marginsym
from marginsym import InvalidInput, Model, check, explain

x, y, t = sp.symbols("x y t")
a, theta = sp.Symbol("a", positive=True), sp.Symbol("theta", real=True)
PLAIN = Model(S.Half + Shi(x) / 4, Uniform(x, -1, 1))


@pytest.fixture(autouse=True)
def thirty_digits():
    with mpmath.workdps(30):
        yield


def assert_digits(found, expected):
    assert abs(mpmath.mpmathify(N(found, 25)) / expected - 1) < 1e-22


def inverse(level):
    return mpmath.findroot(lambda u: shi(u) - level, min(level, 2))


def error_of_the_logistic(u):
    return 1 / (1 + mpmath.exp(min(abs(shi(u)), 1000)))


def test_only_its_record_names_it():
    files = Path(marginsym.__file__).parent.rglob("*.py")
    assert [path.name for path in files if re.search(r"\b[Ss]hi\b", path.read_text("utf-8"))] == [
        "exponential_integrals.py"
    ]


def test_sets_and_contacts():
    assert PLAIN.threshold_set() == FiniteSet(0)
    assert [(contact.order, contact.kind) for contact in Model(S.Half + Shi(x) - x, Uniform(x, -1, 1)).contacts()] == [
        (3, "crossing")
    ]
    (point,) = Model(Shi(x) / 3, Uniform(x, 0, 2)).threshold_set()
    assert_digits(point, inverse(mpmath.mpf(3) / 2))


def test_an_eta_above_one_is_refused():
    with pytest.raises(InvalidInput, match=r"\[0, 1\]"):
        Model(Shi(x), Uniform(x, 0, 1)).bayes_risk()


def test_the_law_of_the_margin():
    assert_digits(PLAIN.margin_cdf(t).subs(t, Rational(1, 4)), inverse(mpmath.mpf(1) / 2))
    assert PLAIN.margin_asymptotic(t, terms=2) == 2 * t - 4 * t**3 / 9
    assert PLAIN.tsybakov_constant(1) == 2


def test_the_whole_line():
    model = Model(1 / (1 + exp(-Shi(x))), Normal(x, 0, 1))
    assert sp.expand(model.margin_asymptotic(t) - 4 * t / sqrt(2 * pi)) == 0
    assert_digits(model.margin_cdf(S.Half), mpmath.erf(inverse(mpmath.log(3)) / mpmath.sqrt(2)))


def test_a_risk_in_closed_form():
    assert sp.expand(PLAIN.bayes_risk() - (1 + cosh(1) - Shi(1)) / 4) == 0


@pytest.mark.parametrize(
    ("law", "scale", "density"),
    [(Normal(x, 0, 1), 2, mpmath.npdf), (Cauchy(x, 0, 1), 1, lambda u: 1 / (mpmath.pi * (1 + u * u)))],
    ids=["normal", "Cauchy"],
)
def test_digits_of_an_open_integral(law, scale, density):
    half = mpmath.quad(lambda u: error_of_the_logistic(scale * u) * density(u), mpmath.linspace(0, 8 / scale, 9))
    assert_digits(Model(1 / (1 + exp(-Shi(scale * x))), law).bayes_risk(), 2 * half)


def test_digits_of_an_open_sum():
    expected = sum(error_of_the_logistic(n - 2) * mpmath.exp(-2) * 2**n / mpmath.factorial(n) for n in range(12))
    assert_digits(Model(1 / (1 + exp(-Shi(x - 2))), Poisson(x, 2)).bayes_risk(), expected)


def test_parameters():
    scaled = Model(S.Half + Shi(a * x) / 4, Uniform(x, -1, 1), assume=a < 1)
    assert scaled.tsybakov_constant(1) == 2 / a
    assert_digits(scaled.margin_cdf(t).subs({a: S.Half, t: Rational(1, 8)}), 2 * inverse(mpmath.mpf(1) / 4))
    shifted = Model(S.Half + Shi(x - theta) / 8, Uniform(x, -1, 1), assume=(theta > -1) & (theta < 1))
    assert shifted.threshold_set() == FiniteSet(theta)
    risk = shifted.bayes_risk()
    assert not risk.has(sp.Integral)
    assert_digits(risk.subs(theta, S.Half), 0.5 - mpmath.quad(lambda u: abs(shi(u - 0.5)), [-1, 0.5, 1]) / 16)


def test_several_features():
    model = Model(S.Half + Shi(x + y) / 8, Uniform(x, -1, 1), Uniform(y, -1, 1))
    assert model.tsybakov_constant(1) == 4
    assert_digits(model.bayes_risk(), 0.5 - mpmath.quad(lambda u: shi(u) * (2 - u), [0, 2]) / 16)


def test_a_derivation_introduces_it():
    derivation = explain(PLAIN.bayes_risk)
    assert "dv is the hyperbolic sine integral" in " ".join(str(derivation).split())
    assert r"\operatorname{Shi}" in marginsym.latex(PLAIN.bayes_risk())


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("(1 + cosh(1) - Shi(1))/4", True),
        (r"\frac{1 + \cosh 1 + \operatorname{Shi}(-1)}{4}", True),
        ("(1 + cosh(1) - Si(1))/4", False),
    ],
)
def test_typed_answers_are_checked(answer, is_right):
    assert (check(answer, PLAIN.bayes_risk).status == "correct") is is_right
