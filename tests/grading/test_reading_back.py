"""What the command prints of an answer is read as that answer."""

import pytest
from sympy import Rational, S, cos, exp, sin, symbols
from sympy.stats import Beta, Binomial, Exponential, Geometric, MultivariateNormal, Normal, Poisson, Uniform

from marginsym import InvalidInput, Model, check, latex, plain_text
from marginsym.cli.output import as_json
from marginsym.reading import read

x, t = symbols("x t")
a = symbols("a", positive=True)
half = S.Half

COSINE = Model(half + (cos(x) - x) / 5, Uniform(x, 0, 2))
QUINTIC = Model(half + (x**5 - x + Rational(1, 4)) / 2, Uniform(x, -1, 1))
VECTOR = Model.from_classes(*(MultivariateNormal("X", [mean, 0], [[2, 1], [1, 4]]) for mean in (1, 2)))
SHAPES = Rational(3, 2), Rational(7, 3)

QUESTIONS = {
    "a root": COSINE.threshold_set,
    "two roots": QUINTIC.bayes_risk,
    "inverses": COSINE.margin_cdf,
    "an inverse with a parameter": Model(half + a * (x + sin(x)) / 5, Uniform(x, 0, 2)).margin_cdf,
    "Lambert's W": Model((1 + x * exp(-x)) / 2, Exponential(x, 1)).margin_cdf,
    "half angles": Model(half + x * (x**2 - Rational(1, 4)) / 2, Uniform(x, -1, 1)).margin_cdf,
    "an integral": Model(1 / (1 + exp(-x)), Normal(x, 0, 2)).bayes_risk,
    "a sum": Model(1 / (1 + exp(x - 2)), Poisson(x, 2)).bayes_risk,
    "sums both ways": Model((1 + sin(x)) / 2, Normal(x, 0, 1)).margin_cdf,
    "an incomplete beta function": Model.from_classes(Beta(x, *SHAPES), Beta(x, *SHAPES[::-1])).bayes_risk,
    "a huge power": Model.from_classes(Geometric(x, 0.0001), Geometric(x, 0.0002)).bayes_risk,
    "a long list": Model(x / 60, Binomial(x, 60, half)).bayes_region,
    "coordinates": VECTOR.decision_boundary,
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_every_format_is_judged_correct(name):
    question = QUESTIONS[name]
    answer = question()
    for text in (answer, as_json(answer), plain_text(answer), latex(answer)):
        verdict = check(text, question)
        assert (verdict.status, verdict.worked_out) == ("correct", True), text


def test_a_root_is_read_without_its_question():
    assert read("Root(cos(x) - x, x, 0, 1)").value.evalf(10) == pytest.approx(0.7390851332)
    assert read("Inverse(x^3 + x, x, 0, 2, t)", symbols=[t]).value.subs(t, 2).evalf() == pytest.approx(1)


def test_decimals_may_follow_a_set():
    question = Model(x**2, Uniform(x, -1, 1)).threshold_set
    assert check("{−1/√2, 1/√2} ≈ {−0.7071, 0.7071}", question).status == "correct"
    with pytest.raises(InvalidInput, match="agree"):
        check("{−1/√2, 1/√2} ≈ {−0.7071, 0.75}", question)


def test_a_fraction_of_thousands_of_digits():
    question = Model(x / 1000, Binomial(x, 1000, 0.12345)).bayes_risk
    answer = question()
    text = as_json(answer)
    assert len(text) > 30_000
    assert read(text).value == answer
    verdict = check(text, question)
    assert (verdict.status, as_json(verdict.read_as)) == ("correct", text)
    assert check(f"{text} + 10^-3000", question).status == "incorrect"
    with pytest.raises(InvalidInput, match="json"):
        read(plain_text(answer))


@pytest.mark.parametrize("text", ["1/2 + \nu x", "\theta", "\tau x", "\frac12", "\beta", "\rho", "\alpha", "x \neq 0"])
def test_a_command_that_lost_its_backslash_is_refused(text):
    with pytest.raises(InvalidInput, match="taken for an escape"):
        read(text, "rule")
