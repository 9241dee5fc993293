"""A derivation for a family splits only where the argument does, and says what the cases share once."""

from sympy import Abs, Mod, Rational, Symbol, symbols
from sympy.stats import Uniform

from marginsym import Model, explain
from marginsym.cells import explore, root_cell
from marginsym.questions.families.comparison import stands_for
from marginsym.questions.families.derivation import case_by_case
from marginsym.steps import Role, step
from marginsym.steps.repeats import without_repeats

x, t, theta = symbols("x t theta")
k = Symbol("k", positive=True, integer=True)
half, centred = Rational(1, 2), Uniform(x, -1, 1)
any_order = Model(half + x**k / 8, centred)
any_amplitude = Model(half + theta * x**2, centred)


def prose(*question, **options):
    return " ".join(explain(*question).text(**options).split())


def test_an_argument_that_never_uses_the_parity_has_no_cases():
    for question in [(any_order.margin_cdf, t), (any_order.margin_exponent,)]:
        text = prose(*question)
        assert "|x|^k/4" in text
        assert "Suppose" not in text and "together," not in text.replace("Altogether", "")


def test_bars_are_dropped_only_from_an_even_power():
    found = explore(root_cell([k]), lambda cell: (cell.sign(Mod(k, 2)), stands_for(Abs(x) ** k, x**k, cell)))
    assert sorted(outcome for _, outcome in found) == [(0, True), (1, False)]


def test_a_definition_comes_once_and_before_the_cases():
    text = prose(any_order.bayes_region)
    assert text.count("The Bayes rule") == 1
    assert text.index("The Bayes rule") < text.index("Suppose")
    assert "{g* = 1} =" in text.split("Taking the cases together")[1]


def test_a_result_on_which_the_cases_agree_is_not_restated():
    text = prose(any_order.bayes_risk)
    assert text.count("(4k + 3)/(8(k + 1))") == 1
    assert text.endswith("A similar argument gives the same result when k is even.")
    assert "Suppose that k is odd." in prose(any_order.bayes_risk, detail="result")


def test_a_step_that_fails_at_a_boundary_value_stays_under_its_supposition():
    outcomes = explore(root_cell([theta]), lambda cell: cell.sign(theta))

    def working(cell):
        return step("It is a line." if cell.sign(theta) else "It is flat."), step("That is all.")

    answers = [(cell, way > 0) for cell, way in outcomes]
    assert next(case_by_case(answers, lambda cell: (), working, None)).role is Role.OPENS_CASE


def test_a_whole_example_defines_each_thing_once():
    text = prose(any_amplitude)
    for words in ("Let θ", "S consists of", "The Bayes rule", "which counts ties", "Predicting 1 errs", "stays within"):
        assert text.count(words) == 1, words
    assert "For this question alone, assume also that θ ≠ 0." in text


def test_what_follows_an_open_case_is_not_left_under_it():
    case, end = step("Suppose that it rains.").that(Role.OPENS_CASE), step("").that(Role.SUMS_UP_CASES)
    kept = without_repeats([case, step("It is wet."), end, step("It is day.")])
    assert [block.text for block in kept[2:]] == ["We return to the general case.", "It is day."]
