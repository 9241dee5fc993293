"""Where one class has atoms at the integers and the other a density, the text must not mix the two up."""

from sympy import Abs, Symbol

from marginsym import Model, explain

MODEL = Model.from_classes("x ~ Poisson(2)", "x ~ Beta(1, 5)", 0.9)


def test_atoms_at_which_the_rules_agree_are_left_out_of_their_disagreement():
    # Both rules predict 0 at the atoms 0 and 1.
    text = str(explain(MODEL.disagreement, Abs(Symbol("x")) > 1))
    assert "D = {g ≠ g*} = ([0, 1] ∖ {0, 1}) ∪ {2, 3, …}" in text


def test_the_cases_of_eta_do_not_overlap():
    text = str(explain(MODEL.bayes_risk))
    assert "0 ≤ x < 1, x not an atom" in text and "x ≥ 0, x whole" in text


def test_a_density_is_said_to_count_for_nothing_at_an_atom():
    assert "At an atom only the masses count" in " ".join(str(explain(MODEL.bayes_risk)).split())
