"""What holds of a `Model` of any kind."""

import pickle
import pickletools

import mpmath
import pytest
from sympy import Rational, S, Symbol, erfc, exp, floor, frac, sqrt, symbols
from sympy.stats import Bernoulli, Exponential, MultivariateNormal, Normal, Uniform

from marginsym import Model, UniformOn, Unsupported, check

x, y = symbols("x y")
real, a = Symbol("x", real=True), Symbol("a", positive=True)
X = MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]])

KINDS = {
    "line": (lambda: Model(real, Uniform(x, 0, 1), false_negative_cost=3), Rational(3, 8)),
    "family": (lambda: Model(a, Uniform(x, 0, 1), assume=a < S.Half, time_limit=None), a),
    "classes": (lambda: Model.from_classes(Normal(x, -1, 1), Normal(x, 1, 1)), erfc(sqrt(2) / 2) / 2),
    "table": (lambda: Model.from_table({"a": (0.25, 0.1), ("b", 1): (0.75, 0.8), "c": (0, 1)}), Rational(7, 40)),
    "finite": (lambda: Model((x + y) / 2, Bernoulli(x, S.Half), Bernoulli(y, S.Half)), Rational(1, 4)),
    "region": (lambda: Model(x**2 + y**2, UniformOn(x**2 + y**2 <= 1, x, y)), Rational(1, 4)),
    "vector": (lambda: Model(erfc((X[0] + X[1]) / 2) / 2, X), Rational(1, 4)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickled_model_is_the_same_model(kind):
    make, risk = KINDS[kind]
    model = make()
    stored = pickle.dumps(model, protocol=2)
    copy = pickle.loads(stored)
    assert copy.bayes_risk() == risk
    assert (copy.eta, copy.features, copy.time_limit) == (model.eta, model.features, model.time_limit)
    named = {name for opcode, name, _ in pickletools.genops(stored) if opcode.name == "GLOBAL"}
    assert {name.split()[1] for name in named if name.startswith("marginsym")} <= {"Model", "UniformOn"}


def test_a_region_is_judged_in_the_feature_and_not_in_its_integer_part():
    model = Model(1 / (1 + floor(x)), Exponential(x, 2))
    assert [check(text, model.bayes_region).status for text in ("[0, 2)", "[0, 2]")] == ["correct", "incorrect"]


def test_a_set_of_labels_that_depends_on_a_parameter_is_described():
    model = Model.from_table({"left": (0.5, a), "right": (0.5, 0.9)})
    with pytest.raises(Unsupported, match=r"\{'right'\} if a < 1/2; and otherwise \{'left', 'right'\}"):
        model.bayes_region()


def test_the_fractional_part_repeats():
    # X - floor(X) has the density exp(-u)/(1 - 1/e), and the margin is at most 1/2 for u from 1/4 to 3/4.
    found = Model(frac(x), Exponential(x, 1)).margin_cdf(S.Half)
    assert abs(found - (exp(-S(1) / 4) - exp(-S(3) / 4)) / (1 - exp(-1))).n() < 1e-12


def test_a_constant_beside_a_pole_is_not_taken_for_zero():
    model, level = Model(1 / (1 + exp(-3 * x)), Normal(x, 0, 1)), 1 - Rational(1, 10**9)
    with mpmath.workdps(40):
        # With t = tanh(u), P(M <= t) = erf(sqrt(2) u/3), and the ratio to t peaks just above 1.
        def ratio(u):
            return mpmath.erf(mpmath.sqrt(2) * u / 3) / mpmath.tanh(u)

        assert abs(model.margin_cdf(level).n(40) / level - ratio(mpmath.atanh(mpmath.mpf(level.p) / level.q))) < 1e-25
        peak = mpmath.findroot(lambda u: mpmath.diff(ratio, u), 7.8)
        assert abs(pickle.loads(pickle.dumps(model.tsybakov_constant(1))).n(40) - ratio(peak)) < 1e-20
