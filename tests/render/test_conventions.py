"""The lecturer's own conventions: letters, decimals, a later part of an exercise, and the prompt."""

import pickle
import sys

import pytest
from sympy import Rational, Symbol, erf, sqrt
from sympy.stats import Exponential, Normal, Uniform

from marginsym import InvalidInput, Mixture, Model, Notation, explain, init_printing

x, a = Symbol("x"), Symbol("a", positive=True)
UNIT = Uniform(x, 0, 1)


def test_the_letters_of_the_risk_and_the_rule_replace_ours():
    text = explain(Model(x, UNIT).excess_risk, x >= 0.7).text(risk="L", rule="h")
    assert "L(h) − L(h*)" in text and "R(" not in text and "g*" not in text


def test_a_changed_letter_may_not_be_another_of_the_notation():
    assert Notation(margin="R").margin == "R"
    with pytest.raises(InvalidInput, match="margin and risk need different letters"):
        Notation(risk="M")


@pytest.mark.parametrize(
    ("model", "shown"),
    [
        (Model(0.2 + 0.6 * x, UNIT), "0.2 + 0.6x"),
        (Model("0.5 + 0.25x", "x ~ U(0, 1)"), "0.5 + 0.25x"),
        (Model(x, Mixture((0.3, UNIT), (0.7, Uniform(x, 0, 1)))), "probability 0.3"),
        (Model(a * x, UNIT).subs(a, 0.9), "0.9x"),
        (pickle.loads(pickle.dumps(Model(0.9 * x, UNIT))), "0.9x"),
        (Model(1 / 2 + x / 4, UNIT), "1/2 + x/4"),
        (Model(1 / 3 + 0.1 * x, UNIT), "1/3 + x/10"),
        (Model(Rational(9, 10) * x, UNIT), "9x/10"),
    ],
)
def test_numbers_are_written_as_they_were_typed(model, shown):
    assert shown in str(explain(model.bayes_risk))


def test_decimals_leave_the_value_exact_and_can_be_turned_off():
    derivation = explain(Model(0.2 + 0.6 * x, UNIT).bayes_risk)
    assert derivation.result == Rational(7, 20)
    assert str(derivation).endswith("= 0.35.") and derivation.text(numbers="fractions").endswith("= 7/20.")


@pytest.mark.parametrize("write", ["text", "latex", "markdown"])
def test_a_later_part_leaves_out_the_model(write):
    derivation = explain(Model.from_classes(Exponential(x, 1), Exponential(x, 2)).bayes_risk)
    assert "exponential" in getattr(derivation, write)()
    assert "exponential" not in getattr(derivation, write)(setup=False)


def test_a_later_part_keeps_the_assumptions_and_only_the_names_that_it_uses():
    model = Model.from_classes(Normal(x, 0, 1), Exponential(x, a))
    assert "Write" not in explain(model.probability, x > 1, given=1).text(setup=False)
    text = explain(Model(x / (1 + a), UNIT).bayes_risk).text(setup=False)
    assert text.startswith("Let a be a positive number. Write η(x) = P(Y = 1 ∣ X = x).") and "uniform" not in text


def test_the_prompt_shows_answers_with_phi_and_all_else_as_before(monkeypatch, capsys):
    monkeypatch.setattr(sys, "displayhook", sys.__displayhook__)
    monkeypatch.delitem(sys.modules, "IPython", raising=False)
    init_printing()
    for value in ((1 - erf(1 / sqrt(2))) / 2, ["text", 0.5], None):
        sys.displayhook(value)
    assert capsys.readouterr().out == "Φ(−1)\n['text', 0.5]\n"
