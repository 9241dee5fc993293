import pytest
import sympy as sp
from sympy import Rational, stats

import marginsym
from marginsym import InvalidInput
from marginsym.laws import Density, Mixture, UniformOn
from marginsym.reading import read, read_laws

x, y, sigma, mu = sp.symbols("x y sigma mu")
half = Rational(1, 2)

SPELLINGS = [
    (stats.Uniform(x, -1, 1), ["Uniform(-1, 1)", "uniform(-1,1)", "U[-1, 1]", r"\mathcal{U}(−1, 1)", "Unif([-1, 1])"]),
    (stats.Normal(x, 0, 1), ["N(0, 1)", "NORMAL(0, 1)", r"\mathcal N(0,1)", "Gaussian(0, 1)"]),
    (stats.Normal(x, 0, 2), ["Normal(0, 2)", "N(0, 2^2)", "N(0, 2²)"]),
    (stats.Normal(x, mu, sigma), [r"N(\mu, \sigma^2)", "Normal(mu, σ)"]),
    (stats.Exponential(x, 2), ["Exponential(2)", "Exp(2)", r"\operatorname{Exp}(2)"]),
    (stats.Exponential(x, sp.Symbol("rate")), ["Exponential(rate)"]),
    (stats.Gamma(x, 2, half), ["Gamma(2, 0.5)", "gamma(2, 1/2)", "Γ(2, ½)"]),
    (stats.Beta(x, 2, 3), ["Beta(2, 3)", "beta(2, 3)"]),
    (stats.Logistic(x, 0, 1), ["Logistic(0, 1)"]),
    (stats.LogNormal(x, 0, 1), ["lognormal(0, 1)"]),
    (stats.StudentT(x, 3), ["StudentT(3)", "t(3)"]),
    (stats.ChiSquared(x, 3), ["chi2(3)"]),
    (stats.Chi(x, 3), ["Chi(3)"]),
    (stats.Zeta(x, 2), ["Zeta(2)"]),
    (stats.Binomial(x, 3, half), ["Binomial(3, 1/2)", "Bin(3, 50%)"]),
    (stats.Rademacher(x), ["Rademacher", "Rademacher()"]),
    (stats.DiscreteUniform(x, [1, 2, 3]), ["DiscreteUniform([1, 2, 3])", "Uniform{1, 2, 3}", "U({1, 2, 3})"]),
    (stats.FiniteRV(x, {0: half / 2, 1: 3 * half / 2}), ["{0: 1/4, 1: 3/4}", "FiniteRV({0: 0.25, 1: 0.75})"]),
    (stats.FiniteRV(x, {0: 1}), ["{0: 1}", "Dirac(0)"]),
]


@pytest.mark.parametrize(("text", "law"), [(text, law) for law, texts in SPELLINGS for text in texts])
def test_standard_law(text, law):
    assert read_laws([f"x ~ {text}"]).laws == (law,)


@pytest.mark.parametrize(
    "text",
    [
        "x ~ Mixture((1/2, Normal(-2, 1)), (1/2, Normal(2, 1)))",
        r"x \sim \frac12 N(-2, 1) + 0.5*N(2, 1)",
        "x ∼ 1/2 N(-2, 1) + 1/2 N(2, 1)",
    ],
)
def test_mixture(text):
    assert read_laws([text]).laws == (Mixture((half, stats.Normal(x, -2, 1)), (half, stats.Normal(x, 2, 1))),)


@pytest.mark.parametrize("region", ["-1 <= x <= 1", "[-1, 1]"])
def test_density(region):
    law = Density(3 * x**2 / 2, (x >= -1) & (x <= 1), x)
    assert read_laws([f"x ~ Density(3x^2/2, {region})"]).laws == (law,)


def test_uniform_on_a_region():
    found = read_laws(["x, y ~ UniformOn(x^2 + y^2 <= 1)"])
    assert (found.laws, found.features) == ((UniformOn(x**2 + y**2 <= 1, x, y),), (x, y))
    square = UniformOn((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1), x, y)
    assert read_laws(["(x, y) ~ Uniform([0, 1]^2)"]).laws == (square,)


def test_several_features_each_have_the_law():
    assert read_laws(["x, y ~ U(0, 1)"]).laws == (stats.Uniform(x, 0, 1), stats.Uniform(y, 0, 1))


@pytest.mark.parametrize("name", ["MultivariateNormal", "N"])
def test_a_vector_has_coordinates(name):
    found = read_laws([f"X ~ {name}([0, 0], [[1, 0], [0, 2]])"])
    vector = stats.MultivariateNormal("X", [0, 0], [[1, 0], [0, 2]])
    assert found.laws == (vector,)
    assert read("X[0] - 2X[1]", "formula", found.symbols).value == sp.Symbol("X[0]") - 2 * sp.Symbol("X[1]")
    with pytest.raises(InvalidInput, match="not a coordinate"):
        read("X[2]", "formula", found.symbols)


def test_features_may_have_long_names():
    found = read_laws(["age ~ U(0, 1)", "bp ~ U(0, 1)"])
    assert read("age*bp", "formula", found.symbols).value == sp.Symbol("age") * sp.Symbol("bp")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x ~ N(0, 4)", "column 10: 4 could be the variance or the standard deviation"),
        ("x ~ Normal(0, sigma^2)", "variance or the standard deviation"),
        ("x ~ Unifrom(0, 1)", "column 5: unknown law 'Unifrom'; did you mean Uniform"),
        ("Uniform(0, 1)", "expected a law"),
        ("x ~ 3", "unknown law|expected a law"),
        ("x ~ Uniform(x, 0, 1)", r"Uniform\(left, right\)"),
        ("x ~ Normal(0, -1)", "positive"),
        ("x ~ {0: 1/2, 0.0: 1/2}", "listed twice"),
        ("x ~ {0, 1}", "its probability"),
        ("x, x ~ U(0, 1)", "each once"),
        ("x^2 ~ U(0, 1)", "names of the features"),
        ("x ~ Mixture(N(0, 1))", "takes pairs"),
        ("x, y, z ~ N([0, 0], [[1, 0], [0, 1]])", "mean of 3 entries"),
        ("x ~ U(0, 1), y ~ U(0, 1)", "column 14"),
    ],
)
def test_refusal(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_laws([text])


@pytest.mark.parametrize(
    "text",
    ["sky ~ {sun: 0.7, rain: 0.3}", "sky ∼ Categorical({'sun': 7/10, 'rain': 30%})", "sky ~ cat(sun=.7, rain=.3)"],
)
def test_a_feature_whose_values_are_words(text):
    model = marginsym.Model("0.9 if sky = rain, else 0.2", text)
    assert model.bayes_risk() == Rational(3, 100) + Rational(14, 100)
