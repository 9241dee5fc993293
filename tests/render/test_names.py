"""Names for long formulas, and letters of the notation that a model has taken."""

from sympy import Ei, FiniteSet, Min, Rational, Symbol, acos, cos, erf, log, pi, sqrt, symbols, tanh
from sympy.stats import Uniform

from marginsym import Derivation, Model, explain, latex, plain_text
from marginsym.exact.balls.implicit import Root
from marginsym.steps import step

x, t = symbols("x t")


def test_phi_inside_a_minimum():
    assert plain_text(Min(t, 12 + erf(tanh(Rational(5, 3)) / sqrt(2)))) == "min{11 + 2Φ(tanh(5/3)), t}"


def test_phi_beside_a_root_whose_equation_has_an_error_function():
    root = Root(erf(x / sqrt(2)) - x / 2, x, Rational(1), Rational(2))
    assert r"\Phi" in latex(erf(root / sqrt(2)) * root)


def test_a_long_radical_is_named_once_whatever_its_constant_factor():
    inside = 6 + log(4 / (1 + t) - 2)
    steps = [step("Then", "{v}.", v=n + sqrt(inside)) for n in range(1, 6)] + [step("And", "{v}.", v=sqrt(4 * inside))]
    text = str(Derivation(0, tuple(steps)))
    assert text.count("ln(") == 1 and "w₁(t) = √(6 + ln(2(1 − t)/(1 + t)))" in text and "2w₁(t)" in text
    assert "w₁" not in str(Derivation(0, tuple(steps[:2])))


def test_a_long_point_of_a_set_is_named():
    point = 12 - 2 * sqrt(4 + 2 * log(2) / 3)
    steps = [step("So ${v}$.", v=FiniteSet(point)), *(step("At ${v}$.", v=point) for _ in range(6))]
    text = str(Derivation(0, tuple(steps)))
    assert text.count("ln 2") == 1 and "{s₁}" in text and "≈ 7.775" in text


def test_the_notation_gives_way_to_a_symbol_of_the_model():
    p, alpha = Symbol("p", positive=True), Symbol("alpha", positive=True)
    assert "η(x) =" in explain(Model(x / p, Uniform(x, 0, p)).threshold_set).text(eta="p")
    assert "Ct^β" in str(explain(Model(x / alpha, Uniform(x, 0, alpha)).margin_exponent))
    assert "t^α" in str(explain(Model(x, Uniform(x, 0, 1)).tsybakov_constant, alpha))


def repeated(*values):
    return str(Derivation(0, tuple(step("Then", "{n} = {v}.", n=n, v=v) for n in range(3) for v in values)))


def test_two_forms_of_one_radical_share_a_name():
    text = repeated(sqrt(1 - 6 * log((1 - t) / (4 * (1 + t)))), sqrt(1 + 6 * log((4 + 4 * t) / (1 - t))))
    assert text.count("= w₁(t).") == 6 and text.count("ln(") == 1


def test_radicals_that_differ_have_two_names():
    radicals = [sqrt(1 + sign * 6 * log((1 - t) / (4 * (1 + t)))) for sign in (1, -1)]
    text = repeated(*radicals, *radicals)
    assert text.count("= w₁(t).") == text.count("= w₂(t).") == 6


def test_the_root_of_a_cubic_is_named_with_all_its_variables():
    root = cos(acos(1 - 27 * t * x) / 3)
    assert "w₁(t, x) = cos((1/3) arccos(1 − 27tx))" in repeated(root, 2 * root)


def test_a_special_function_is_introduced_once():
    assert repeated(Ei(-t)).count("exponential integral") == 1


def test_different_things_never_look_alike():
    prior = Symbol("pi", positive=True)
    assert plain_text(prior / (1 - prior)) == "π/(1 − π)"
    assert plain_text(prior / sqrt(pi)) == "pi/√π"
    assert plain_text([Symbol("x1"), Symbol("x_1"), Symbol("x1") ** 2]) == "x₁, x_1, x₁²"
