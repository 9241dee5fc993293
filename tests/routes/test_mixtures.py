"""Classes that are mixtures of normal laws. The numbers were worked out on paper."""

from audited import told
from sympy import Rational, symbols

from marginsym import JointNormal, Mixture, Model


def mixture(*means):
    laws = (JointNormal(symbols("x y"), mean, [[1, 0], [0, 1]]) for mean in means)
    return Mixture(*((Rational(1, len(means)), law) for law in laws))


def test_the_xor_problem_is_decided_by_quadrants():
    text = told(Model.from_classes(mixture([1, 1], [-1, -1]), mixture([1, -1], [-1, 1])), "bayes_risk")
    assert "xy ≤ 0}" in text
    # One of the two signs is wrong, and the other right.
    assert "= 2Φ(1)Φ(−1)" in text


def test_a_common_factor_of_the_components_cancels():
    model = Model.from_classes("x, y ~ N(0, 1)", mixture([2, 0], [-2, 0]))
    assert "f₀ = h, f₁ = h·e⁻² cosh(2x)" in told(model, "bayes_risk")
