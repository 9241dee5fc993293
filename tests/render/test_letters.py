"""No letter has two meanings, no name is read as markup, and a derivation says what it assumes."""

import random
import re
from collections import Counter
from dataclasses import is_dataclass

import pytest
from sympy import Abs, Max, Piecewise, Rational, S, Symbol, binomial, cos, floor, sign, symbols
from sympy.stats import Bernoulli, Exponential, MultivariateNormal, Normal, Uniform

from marginsym import (
    Derivation,
    Model,
    Notation,
    adaboost_margin_bound,
    conditional_regret,
    explain,
    plain_text,
    sauer_bound,
    vc_bound,
)
from marginsym.render.tree.boxes import Glyph, Scripted
from marginsym.steps import Given, Letter, Step, Table, maths, step

x, y, z, t = symbols("x y z t")
half, U = S.Half, Uniform(x, -1, 1)
LETTERS = [*"abcdefghijkmnopqrsuvwABCDEGHKMOPQRSTWXYZ", "alpha", "Delta", "Phi", "eta", "rho", "kappa", "ell", "sigma"]


def told(*args, **kwargs):
    return " ".join(str(explain(*args, **kwargs)).split())


def uses(derivation):
    """How often each letter is printed without a number for an index."""

    def glyphs(part):
        if isinstance(part, Glyph):
            yield from [part.text] if part.kind in ("letter", "function") else ()
        elif isinstance(part, Scripted) and [box.kind for box in part.below if isinstance(box, Glyph)] == ["number"]:
            yield from glyphs(part.above)
        elif is_dataclass(part):
            yield from glyphs([getattr(part, name) for name in part.__dataclass_fields__])
        elif isinstance(part, list | tuple):
            yield from (glyph for member in part for glyph in glyphs(member))

    return Counter(glyphs([*derivation._parts(Notation())]))


WITH_A_PARAMETER = {
    "line": lambda a: explain(Model(half + a * x**2, U), rule=x >= half),
    "remarks": lambda a: explain(Model(half + a * x, U).tsybakov_constant, 1),
    "classes": lambda a: explain(Model.from_classes(Normal(x, 0, 1), Normal(x, a, 1)).risk, x >= 0),
    "table": lambda a: explain(Model.from_table({1: (half, half + a), 2: (half, half)}), rule={2}),
    "quantile": lambda a: explain(Model(half + a * x, U).least_excess_risk, half),
    "surrogate": lambda a: explain(Model(half + a * x, U).surrogate_risk, "squared"),
    "statistic": lambda a: explain(Model(half + a * (x + y), U, Uniform(y, -1, 1)).margin_exponent),
    "theorem": lambda a: explain(Model(half + a * (y - x**2) * (2 + x), U, Uniform(y, -1, 1)).margin_exponent),
    "strata": lambda a: explain(Model(half + a * x * (1 + y), U, Bernoulli(y, half)).excess_risk, x >= half),
    "bound": lambda a: explain(vc_bound, 1000, 3, a),
    "boosting": lambda a: explain(adaboost_margin_bound, [a], Rational(1, 10)),
}


@pytest.mark.parametrize("kind", WITH_A_PARAMETER)
def test_a_parameter_has_its_letter_to_itself(kind):
    """Whatever it is called, its letter is printed as often as a letter that we never use."""
    derive = WITH_A_PARAMETER[kind]
    plain = uses(derive(Symbol("omega", positive=True)))
    clashing = [name for name in LETTERS if plain[plain_text(Symbol(name))]]
    for name in random.Random(kind).sample(clashing, 2):
        parameter = Symbol(name, positive=True)
        assert uses(derive(parameter))[plain_text(parameter)] == plain["ω"], name


@pytest.mark.parametrize("name", ["x_{i}", "{level}", "a$b", 'q"', "x}", "η(M)", "⊕"])
def test_a_name_is_never_read_as_a_template(name):
    def texts(f):
        step_function = Piecewise((Rational(1, 4), f < half), (Rational(3, 4), True))
        for model in (
            Model(half + f**2 / 8, Uniform(f, -1, 1)),
            Model(step_function, Bernoulli(f, half)),
            Model((1 + 1 / (1 + floor(f))) / 2, Exponential(f, 1)).bayes_risk,
            Model.from_classes(Normal(f, 0, 1), Normal(f, 2, 1)).bayes_risk,
        ):
            yield str(explain(model))

    for text, plain in zip(texts(Symbol(name)), texts(Symbol("age")), strict=True):
        assert len(re.findall(re.escape(plain_text(Symbol(name))), text, re.I)) >= len(re.findall(r"\bage\b", plain))


def test_a_label_takes_its_letter_too():
    text = told(Model.from_table({"M": (half, half), "S": (half, Rational(1, 4))}).tie_mass)
    assert "Here T = {M}" in text and "P(m = 0) = 1/2" in text


def test_two_things_of_ours_never_share_a_letter():
    blocks = step("", "C + {a} + {b} + {a}.", a=Letter("C", "one thing"), b=Letter("C", "another"))
    assert str(Derivation(0, (blocks,))).strip() == "C + K + A + K."


def test_a_binomial_coefficient_is_not_the_constant():
    assert plain_text(binomial(x, 2, evaluate=False)) == "C(x, 2)"
    assert plain_text(Symbol("C") * binomial(x, 2, evaluate=False)) == "C·binomial(x, 2)"


def test_the_notation_pushes_our_other_letters_aside():
    text = explain(Model(x, Uniform(x, 0, 1)).tsybakov_constant, 1).text(eta="p", margin="C")
    assert "P(C ≤ t) ≤ Kt^α" in text and "with probability u" in " ".join(text.split())


def test_a_feature_does_not_pass_for_the_label_or_the_level():
    assert "η(y) = P(Y = 1 ∣ y) = y" in told(Model(y, Uniform(y, 0, 1)).bayes_risk)
    whole = explain(Model(t, Uniform(t, 0, 1)))
    assert whole.result["margin_asymptotic"] == Symbol("u") and "P(M ≤ t)" not in str(whole)
    assert explain(Model(x, Uniform(x, 0, 1))).result["margin_asymptotic"] == t


def test_an_argument_keeps_our_letter_only_if_it_is_that_very_thing():
    alpha, n = Symbol("alpha", positive=True), Symbol("n", positive=True, integer=True)
    assert "exactly for β ≤ α" in told(Model((1 + sign(x) * Abs(x) ** (1 / alpha)) / 2, U).margin_exponent)
    assert "For the exponent α, the least" in told(Model(x, Uniform(x, 0, 1)).tsybakov_constant, alpha)
    assert "The sample has n " in told(vc_bound, n, 3, half)
    assert "Here m = 2n," in told(vc_bound, 2 * n, 3, half)


def test_the_notation_gives_way_to_an_argument():
    text = explain(Model(x, Uniform(x, 0, 1)).least_excess_risk, Symbol("p")).text(eta="p")
    assert "η(x) =" in text and "Q(p) = p" in text


def test_an_index_of_summation_avoids_a_parameter():
    k = Symbol("k", positive=True)
    text = told(Model(half + k * cos(x), Exponential(x, 1)).threshold_set)
    assert "{π/2 + πj : j = 0, 1, …}" in text


@pytest.mark.parametrize(
    ("assumptions", "kind"),
    [
        ({"positive": True}, "a positive number"),
        ({"nonzero": True}, "a nonzero number"),
        ({"negative": True, "odd": True}, "a negative odd integer"),
        ({"prime": True}, "a prime"),
        ({"irrational": True}, "an irrational number"),
    ],
)
def test_a_symbols_own_assumptions_are_stated(assumptions, kind):
    c = Symbol("c", **assumptions)
    assert told(conditional_regret, half + c / 10**6, 0).startswith(f"Let c be {kind}.")
    assert told(Model(x, Uniform(x, 0, 1)).margin_cdf, c).startswith(f"Let c be {kind}.")


def test_a_symbol_that_only_an_assumption_and_an_argument_name_is_declared():
    c, (n, k) = Symbol("c", positive=True), symbols("n k", positive=True, integer=True)
    assert "c be a positive number, and assume that c < 1" in told(Model((1 + x) / 2, U, assume=c < 1).risk, x >= c)
    assert told(sauer_bound, n, n + k).startswith("Let k and n be positive integers.")


def test_a_conditional_block_has_conditional_names():
    given = Given((maths("Z"),), (0,))
    template = "P(A) + P(A | B) + E[η(x)] + q(x) + R(g) + Δ + {{η ≥ 1}}."
    blocks = Step("", template, given=given), Table(["$P(M = 0)$"], [[1]], given), step("So $P(A) = 1$.")
    text = " ".join(str(Derivation(0, blocks)).split())
    assert text.startswith("Suppose that Z = 0. P(A ∣ Z = 0) + P(A ∣ B_(Z=0), Z = 0) + E[η(x, 0) ∣ Z = 0] + ")
    assert "q(x ∣ Z = 0) + R(g ∣ Z = 0) + Δ_(Z=0) + {η ≥ 1}_(Z=0). P(M = 0 ∣ Z = 0)" in text
    assert text.endswith("So P(A) = 1.")


def test_each_value_of_a_finite_feature_keeps_its_condition():
    # P(Y = 1, Z = 0) = 3/20 and P(Z = 0) = 11/20.
    classes = [Normal(x, 0, 1), Bernoulli(z, Rational(1, 5))], [Normal(x, 2, 1), Bernoulli(z, Rational(7, 10))]
    text = told(Model.from_classes(*classes).knn_risk)
    assert re.findall(r"= (\d+/20) (\d+/\d+)", text) == [("11/20", "3/11"), ("9/20", "7/9")]
    assert not re.search(r"P\(Y = 1\) = (3/11|7/9)", text)
    assert "η(x)" not in text


def test_a_case_of_a_parameter_survives_beside_a_finite_feature():
    text = told(Model(x * (1 + z) / 2, Uniform(x, 0, 1), Bernoulli(z, half)).risk, x >= Symbol("c", positive=True))
    assert "Suppose that c > 1." in text


def test_the_values_of_a_statistic_are_not_the_threshold_set():
    text = told(Model(Max(x, y), Uniform(x, 0, 1), Uniform(y, 0, 1)))
    assert re.findall(r"\bS = \{(.)", text) == ["("] and "T = {1/2}" in text


def test_each_class_has_its_own_law_and_each_name_its_definition():
    def side(mean):
        return [Normal(x, mean, 1), Uniform(y, 0, 1)]

    text = told(Model.from_classes(side(0), side(1)).excess_risk, x >= 0)
    assert text.count("y is uniform on [0, 1]") == 2
    for name, definition in [("f₀", "densities are f₀"), ("λ", "log ratio is λ")]:
        assert re.search(rf"\b{name}", text).end() == text.index(definition) + len(definition)


def test_a_jump_is_no_crossing():
    assert "crossing" not in told(Model(half + sign(x) / 4, U))
    assert "crossing" not in told(Model(Piecewise((half + x / 4, x <= 0), (1, True)), U).contacts)
    # P(M <= t) = t/2 below 1, and 1 from there on.
    assert "At t = 1 it jumps up" in told(
        Model(Piecewise((half + Abs(x), Abs(x) < half), (1, True)), U).tsybakov_constant, 1
    )


def test_a_number_does_not_tend_to_zero():
    text = told(Model(half + x**2 / 8, U).margin_asymptotic, Rational(1, 100))
    assert "1/100 ↓" not in text and text.endswith("At t = 1/100 the right side is 1/5.")


def test_nothing_is_said_to_equal_itself():
    blocks = step("So $x = {a}$, and", "y = {a} + {b} = {b} + {a} = 1.", a=Letter("x"), b=z)
    assert " ".join(str(Derivation(0, (blocks,))).split()) == "So x, and y = x + z = 1."


def test_coordinates_count_from_one():
    model = Model.from_classes(*(MultivariateNormal("X", [mean, mean], [[1, 0], [0, 1]]) for mean in (0, 1)))
    first, second = model.features
    assert str(first) == "X[0]" and plain_text(first + 2 * second) == "x₁ + 2x₂"
    assert plain_text([first, Symbol("x1")]) == "X₁, x₁"
    assert "x₁ + x₂ ≥ 1" in told(model.bayes_region)


def test_phi_is_defined_where_only_the_working_has_it():
    model = Model.from_classes([Normal(x, 1, 1), Normal(z, 0, 1)], [Normal(x, 0, 1), Normal(z, 1, 2)])
    text = told(model.probability, x + z > 1)
    assert "Φ(" in text and "Φ is the standard normal distribution function" in text


def test_eta_is_not_one_brace_over_two_others():
    model = Model.from_classes(["x ~ U(-2, 2)", "z ~ Laplace(0, 2)"], ["x ~ U(0, 4)", "z ~ Laplace(1, 1)"], 0.9)
    text = told(model.margin_exponent)
    assert "divided by the sum of that product" in text and "⎧" not in text
