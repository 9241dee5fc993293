"""Verdicts on the questions about any classes and actions. The right answers are worked out by hand."""

import pytest
from sympy import Rational, Symbol, symbols
from sympy.stats import Bernoulli, DiscreteUniform, Geometric, Normal, Uniform

from marginsym import Categorical, InvalidInput, Model, check

x, y, t = symbols("x y t")
a = Symbol("a", positive=True)
THREE = Model.from_classes({"a": "x ~ N(-2, 1)", "b": "x ~ N(0, 1)", "c": "x ~ N(2, 1)"})
NESTED = Model.from_classes({1: "x ~ U(0, 1)", 2: "x ~ U(0, 2)", 3: "x ~ U(0, 4)"})
# Classes a and b tie on all of [0, 1].
TIED = Model.from_classes({"a": "x ~ U(-1, 1)", "b": "x ~ U(0, 2)", "c": "x ~ U(-1, 7)"})
DOUBT = Model(x, Uniform(x, 0, 1), reject_cost=Rational(1, 3))
LINE = Model(x, Uniform(x, 0, 1))
WORDS = Model.from_classes({"ham": Normal(x, 0, 1), "spam": Normal(x, 2, 1)})
TABLE = Model.from_table(
    {"rain": (0.2, {"a": 1}), "snow": (0.3, {"b": 0.5, "a": 0.5}), "sun": (0.5, {"a": 0.4, "c": 0.6})}
)
PLANE = Model.from_classes({k: [Normal(x, u, 1), Normal(y, v, 1)] for k, u, v in [(1, 0, 0), (2, 2, 0), (3, 0, 2)]})
SKY = Model.from_classes(Categorical("sky", {"sun": 0.8, "rain": 0.2}), Categorical("sky", {"sun": 0.3, "rain": 0.7}))
MIXED = Model.from_classes(
    [Categorical("sky", {"sun": 0.5, "rain": 0.5}), Normal(x, 0, 1)], [Categorical("sky", {"sun": 1}), Normal(x, 2, 1)]
)
COINS = Model.from_classes([Bernoulli(x, 0.25), Bernoulli(y, 0.1)], [Bernoulli(x, 0.75), Bernoulli(y, 0.1)])
STEPS = Model.from_classes(Uniform(x, 0, 2), Uniform(x, 1, 5))
COUNTS = Model.from_classes(Geometric(x, Rational(1, 2)), Geometric(x, Rational(1, 4)))
SHIFT = Model.from_classes({1: Normal(x, -a, 1), 2: Normal(x, 0, 1), 3: Normal(x, a, 1)})

CASES = [
    (THREE.bayes_rule, (), "a if x < -1, b if x < 1, else c", "correct"),
    (THREE.bayes_region, (), "c if x > 1, a if x ≤ -1, otherwise b", "correct"),
    (THREE.bayes_rule, (), {"a": x <= -1, "c": x >= 1, "b": True}, "correct"),
    (THREE.bayes_rule, (), "a if x < -1, c if x < 1, else b", "incorrect"),
    (THREE.bayes_rule, (), "a if x < 0, else c", "incorrect"),
    (THREE.bayes_region, ("a",), "a if x < -1, b if x < 2, else c", "incorrect"),
    (THREE.bayes_region, ("a",), "predict a if x < -1", "correct"),
    (NESTED.bayes_rule, (), "1 if x < 1, 2 if x < 2, else 3", "correct"),
    (NESTED.bayes_region, (2,), "[1, 2]", "correct"),
    (NESTED.bayes_region, (2,), "[0, 2]", "incorrect"),
    (TIED.bayes_rule, (), "a if x < 1/2, b if x < 2, else c", "correct"),
    (TIED.bayes_rule, (), "a if x < 0, c if x < 1, b if x < 2, else c", "incorrect"),
    (DOUBT.bayes_region, (), "0 if x < 1/3, reject if x < 2/3, else 1", "correct"),
    (DOUBT.bayes_rule, (), "0 if x < 0.33, reject if x < 0.667, else 1", "rounded"),
    (DOUBT.bayes_region, (), "0 if x < 1/2, reject if x < 2/3, else 1", "incorrect"),
    (DOUBT.bayes_region, (), "x > 2/3", "correct"),
    (LINE.bayes_rule, (), "1 if x > 1/2, else 0", "correct"),
    (LINE.bayes_region, (0,), "1 if x > 1/2, else 0", "correct"),
    (LINE.bayes_region, (0,), "x > 1/2", "incorrect"),
    (WORDS.bayes_region, (), "Spam if x > 1, otherwise ham", "correct"),
    (WORDS.bayes_rule, (), "ham if x > 1, otherwise spam", "incorrect"),
    (TABLE.bayes_rule, (), "a if rain or snow, else c", "correct"),
    (TABLE.bayes_rule, (), {"rain": "a", "snow": "b", "sun": "c"}, "correct"),
    (TABLE.bayes_rule, (), "a if rain, else c", "incorrect"),
    (PLANE.bayes_rule, (), "1 if x < 1 and y < 1, 2 if x > y, else 3", "correct"),
    (PLANE.bayes_region, (2,), "x > 1", "incorrect"),
    (SKY.bayes_region, (), "{rain}", "correct"),
    (SKY.bayes_region, (), "sky = sun", "incorrect"),
    (MIXED.bayes_region, (), "sky = sun and x > 1 - ln(2)/2", "correct"),
    (MIXED.bayes_region, (), "x > 1 - ln(2)/2", "incorrect"),
    (MIXED.bayes_region, (), "sky ≠ rain and x > 0.653", "rounded"),
    (MIXED.posterior, (), "0 if sky = rain, else 2/(2 + e^(2 - 2x))", "correct"),
    (COINS.posterior, (), "(1 + 2x)/4", "correct"),
    (COINS.posterior, (), "(1 + 2y)/4", "incorrect"),
    (SHIFT.bayes_rule, (), "1 if x < -a/2, 2 if x < a/2, else 3", "correct"),
    (SHIFT.bayes_rule, (), "1 if x < -a, 2 if x < a, else 3", "incorrect"),
    (THREE.bayes_decision, (0,), "Class B", "correct"),
    (THREE.bayes_decision, (1,), "b", "correct"),
    (THREE.bayes_decision, (1,), "a", "incorrect"),
    (DOUBT.bayes_decision, (0.5,), "reject", "correct"),
    (DOUBT.bayes_decision, (0.5,), 1, "incorrect"),
    (LINE.bayes_decision, (0.5,), "0", "correct"),
    (LINE.bayes_decision, (0.6,), "0", "incorrect"),
    (SHIFT.bayes_decision, (1,), "3 if a < 2, else 2", "correct"),
    (LINE.confusion, (), "[[3/4, 1/4], [1/4, 3/4]]", "correct"),
    (LINE.confusion, (), "0.75, 0.25, 0.25, 0.75", "correct"),
    (LINE.confusion, (), "0.75 0.25; 0.25 0.75", "correct"),
    (LINE.confusion, (), r"\begin{pmatrix} \frac34 & \frac14 \\ \frac34 & \frac14 \end{pmatrix}", "incorrect"),
    (TABLE.posterior, ("a",), "sun: 0.4, rain: 1, snow: 1/2", "correct"),
    (TABLE.posterior, ("a",), "0.4, 1, 0.5", "incorrect"),
    (WORDS.posterior, (), "1/(1 + e^(2 - 2x))", "correct"),
    (WORDS.posterior, (), "1/(1 + e^(2x - 2))", "incorrect"),
    (WORDS.posterior, ("spam", 2), "0.881", "rounded"),
    (STEPS.posterior, (), "0 if x <= 1, 1/3 if x < 2, 1 otherwise", "correct"),
    (STEPS.posterior, (), "0 if x <= 1, 1/2 if x < 2, 1 otherwise", "incorrect"),
    (COUNTS.posterior, (), "1/(1 + 3 (2/3)^x)", "correct"),
    (LINE.conditional_risk, (0,), "|x|", "correct"),
    (LINE.conditional_risk, (0,), "1 - x", "incorrect"),
    (LINE.conditional_risk, (0, 0.2), "0.8", "incorrect"),
    (LINE.false_positive_rate, ("x > 0.7",), "FPR = 0.09", "correct"),
    (LINE.false_positive_rate, ("x > 0.5",), "FNR = 1/4", "incorrect"),
    (LINE.margin_cdf, ("u",), "u", "correct"),
]


@pytest.mark.parametrize(("question", "arguments", "answer", "status"), CASES, ids=[str(case[2]) for case in CASES])
def test_verdict(question, arguments, answer, status):
    assert check(answer, question, *arguments).status == status


def test_a_part_picks_an_entry():
    assert check("1/4", LINE.confusion, part="0, 1").status == "correct"
    assert check("x < -1", THREE.bayes_rule, part="a").status == "correct"


def test_the_reason_names_the_action():
    assert check("a if x < -1, b if x < 2, else c", THREE.bayes_rule).reason.startswith("The region of b is not right:")


@pytest.mark.parametrize(
    ("answer", "question", "arguments", "slip"),
    [
        ("49/100", LINE.false_positive_rate, ["x > 0.7"], "labels-swapped"),
        ("0.7", LINE.probability, ["x > 0.7"], "complement"),
        ("min(1, t)", Model(x, Uniform(x, 0, 1), half_margin=True).margin_cdf, [t], "full-margin"),
    ],
)
def test_slips(answer, question, arguments, slip):
    assert check(answer, question, *arguments).mistake == slip


@pytest.mark.parametrize(
    ("answer", "question", "says"),
    [
        ("x < 1", THREE.bayes_rule, "a rule with its actions"),
        ("a if x < 0, d if x < 1, else c", THREE.bayes_rule, "d if"),
    ],
)
def test_an_answer_of_another_shape_is_refused(answer, question, says):
    with pytest.raises(InvalidInput, match=says):
        check(answer, question)


DIE = Model(x / 7, DiscreteUniform(x, range(1, 7)))
NORMALS = Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1))


@pytest.mark.parametrize(
    ("question", "arguments", "part", "answer", "status"),
    [
        (DIE.best_rule, ("x >= θ", "θ"), "at", "θ = 3.5", "correct"),
        (DIE.best_rule, ("x >= θ", "θ"), "at", "3", "incorrect"),
        (LINE.best_rule, ("a < x < b", "a", "b"), "at", "b = 7, a = 1/2", "correct"),
        (LINE.best_rule, ("a < x < b", "a", "b"), "risk", "1/3", "incorrect"),
        (NORMALS.neyman_pearson, (0.05,), "region", "x ≥ 1.645", "rounded"),
        (NORMALS.neyman_pearson, (0.05,), "region", "x > 1.96", "incorrect"),
        (NORMALS.minimax, (), "region", "x > 1", "correct"),
        (NORMALS.minimax, (), "prior", "50%", "correct"),
        (NORMALS.roc, (Symbol("u"),), None, "Φ(2 + Φ^-1(u))", "correct"),
        (NORMALS.roc, (Symbol("u"),), None, "Φ(1 + Φ^-1(u))", "incorrect"),
        (NORMALS.chernoff_bound, (Symbol("s"),), None, "exp(-2s(1 - s))/2", "correct"),
        (LINE.plug_in, ("x + 0.1",), "region", "x > 0.4", "correct"),
        (LINE.plug_in, ("x + 0.1",), "excess_risk", "0.02", "incorrect"),
        (LINE.worst_excess_risk, (Symbol("eps"),), None, "2ε² for ε ≤ 1/2", "correct"),
        (LINE.rates, (), "erm", "2/3", "correct"),
        (LINE.rates, (), "plug_in", "none", "correct"),
    ],
)
def test_results_with_fields(question, arguments, part, answer, status):
    assert check(answer, question, *arguments, part=part).status == status
