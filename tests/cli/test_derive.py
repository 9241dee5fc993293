import json
import math

import pytest
import sympy as sp

from marginsym.cli.main import main
from marginsym.reading import read

QUADRATIC = ["1/2 + x^2/8", "--law", "x ~ Uniform(-1, 1)"]
IDENTITY = ["x", "--law", "x ~ Uniform(0, 1)"]
GAUSSIANS = ["--class0", "x ~ Normal(-1, 1)", "--class1", "x ~ N(1, 1)"]
t, a = sp.symbols("t a")


@pytest.fixture
def derive(capsys):
    def run(*arguments):
        status = main(["derive", *arguments])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return out

    return run


@pytest.fixture
def answers(derive):
    return lambda *arguments: json.loads(derive(*arguments, "--format", "json"))


def normal_cdf(z):
    return math.erfc(-z / math.sqrt(2)) / 2


def test_whole_analysis_of_the_quadratic(answers):
    found = answers(*QUADRATIC)
    # M = x²/4, so P(M ≤ t) = 2√t up to 1/4, and the Bayes risk is (1 − E M)/2 = (1 − 1/12)/2.
    expected = {"threshold_set": "{0}", "tie_mass": "0", "margin_exponent": "1/2", "tsybakov_constant": "2"}
    expected |= {"bayes_risk": "11/24", "decision_boundary": "EmptySet", "unsupported": {}}
    assert {name: found[name] for name in expected} == expected
    (contact,) = found["contacts"]
    assert (contact["location"], contact["order"], contact["kind"]) == ("0", "2", "tangency")
    assert contact["left"] == {"order": "2", "coefficient": "1/8"}
    cdf = read(found["margin_cdf"]).value
    assert [cdf.subs(t, level) for level in (-1, sp.Rational(1, 16), 1)] == [0, sp.Rational(1, 2), 1]


def test_a_rule_adds_its_risks(answers):
    found = answers(*IDENTITY, "--rule", "x >= 0.7")
    assert [found[name] for name in ("risk", "excess_risk", "disagreement")] == ["29/100", "1/25", "1/5"]


@pytest.mark.parametrize("eta", ["-x/2 + 1/2", "-x/2+1/2", "-(x-1)/2"])
def test_values_may_begin_with_a_minus(answers, eta):
    found = answers(eta, "--law", "x ~ U(-1, 1)", "--rule", "-x>=0", "--ask", "excess_risk")
    assert found["excess_risk"] == "0"


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (["margin_cdf", "--t", "0,25"], "1/4"),
        (["tsybakov_constant", "--alpha", "1"], "1"),
        (["margin_asymptotic", "--terms", "1"], "t"),
        (["risk", "--rule", "[0.7, 1]"], "29/100"),
        # E[2η(1 − η)] = 1/3, and the hinge risk is twice the Bayes risk.
        (["knn_risk", "--k", "1"], "1/3"),
        (["surrogate_risk", "--loss", "Hinge"], "1/2"),
        # M is uniform, so the cheapest disagreement of probability p costs p²/2.
        (["least_excess_risk", "--p", "1/5"], "1/50"),
    ],
)
def test_one_question(answers, question, value):
    assert answers(*IDENTITY, "--ask", *question)[question[0]] == value


def test_ties_may_be_left_out(answers):
    model = ["x", "--law", "x ~ {1/2: 1/4, 1: 3/4}", "--ask", "margin_cdf", "--t", "1/2"]
    assert (answers(*model)["margin_cdf"], answers(*model, "--no-ties")["margin_cdf"]) == ("1/4", "0")


def test_classes_with_a_prior(answers):
    # The likelihood ratio e^(2x) equals the prior odds 2 at x = ln(2)/2.
    cut = math.log(2) / 2
    risk = read(answers(*GAUSSIANS, "--prior", "1/3", "--ask", "bayes_risk")["bayes_risk"]).value
    assert float(risk) == pytest.approx(normal_cdf(cut - 1) / 3 + 2 * normal_cdf(-cut - 1) / 3)


def test_costs_move_the_threshold(answers):
    found = answers(*IDENTITY, "--false-positive-cost", "3", "--false-negative-cost", "1", "--ask", "threshold_set")
    assert found["threshold_set"] == "{3/4}"


def test_parameters_and_assumptions(answers):
    found = answers("1/2 + ax^2", "--law", "x ~ U(-1, 1)", "--assume", "0 < a <= 1/2", "--ask", "bayes_risk")
    assert read(found["bayes_risk"]).value.subs(a, sp.Rational(1, 4)) == sp.Rational(5, 12)


def test_what_is_left_out_stands_with_its_reason(answers):
    found = answers("(1 + cos x)/2", "--law", "x ~ Exponential(1)")
    assert "contacts" not in found
    assert "infinite" in found["unsupported"]["contacts"]


def test_formats_and_notation(derive):
    assert "2√t" in derive(*QUADRATIC)
    assert "$$" in derive(*QUADRATIC, "--format", "markdown")
    fragment = derive(*QUADRATIC, "--format", "latex", "--margin-letter", "delta", "--probability", "Pr")
    assert r"\Pr(\delta \le t)" in fragment
    assert r"\documentclass" not in fragment
    assert derive(*QUADRATIC, "--standalone").startswith(r"\documentclass")


def test_plot(derive, capsys, tmp_path):
    pytest.importorskip("matplotlib")
    derive(*QUADRATIC, "--plot", str(tmp_path / "eta.svg"))
    assert "<svg" in (tmp_path / "eta.svg").read_text()
    assert main(["derive", *QUADRATIC, "--plot", str(tmp_path / "absent" / "eta.svg")]) == 2
    assert "cannot save the plot" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["2x", "--law", "x ~ U(0, 1)"], 2, "[0, 1]"),
        (["-x + * 2", "--law", "x ~ U(0, 1)"], 2, "column 6"),
        (["x"], 2, "law of X is missing"),
        (["x", "--law", "x ~ N(0, 4)"], 2, "variance or the standard deviation"),
        (GAUSSIANS[:2], 2, "class 1 is missing"),
        ([*IDENTITY, *GAUSSIANS], 2, "not both"),
        ([*IDENTITY, "--prior", "1/3"], 2, "prior goes with"),
        ([*IDENTITY, "--ask", "risk"], 2, "needs --rule"),
        ([*IDENTITY, "--alpha", "1"], 2, "goes with --ask tsybakov_constant"),
        ([*IDENTITY, "--time-limit", "-1"], 2, "positive number of seconds"),
        (["(1 + x^1000000 - x)/2", "--law", "x ~ U(0, 1)"], 3, "degree"),
    ],
)
def test_errors_are_one_line(capsys, arguments, status, cause):
    assert main(["derive", *arguments]) == status
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
