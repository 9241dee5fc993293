"""`marginsym handout`. The values are worked out by hand."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from marginsym.cli.main import main
from marginsym.grading.sheets.handout.wording import WORDING
from marginsym.registry import function_questions, model_questions

EXAMPLE = (Path(__file__).parents[2] / "examples" / "week3.toml").read_text("utf-8")
LINE = '[[exercise]]\neta = "x"\nlaw = "x ~ U(0, 1)"\n'
# A value for each argument that some question must be given.
ARGUMENTS = {
    "event": '"x > 1/2"', "f": '"x^2"', "action": 1, "at": 0.5, "rule": '"x >= 0.7"', "alpha": 1, "p": 0.1, "u": 0.1,
    "loss": '"hinge"', "level": 0.1, "eps": 0.1, "estimate": '"x^2"', "eta": 0.7, "label": 1, "n": 1000, "d": 2,
    "gamma": 0.5, "delta": 0.05, "size": 10, "target": 0.5, "bound": '"1/n"', "errors": "[0.1, 0.2]", "rounds": 1,
    "margins": "[0.1, 0.2]", "votes": '{ h = "+ -" }', "labels": '"+ +"', "over": '"c"',
}  # fmt: skip


@pytest.fixture
def run(tmp_path, capsys):
    def printed(sheet, *options, command="handout"):
        (tmp_path / "sheet.toml").write_text(sheet, "utf-8")
        return main([command, str(tmp_path / "sheet.toml"), *options]), *capsys.readouterr()

    return printed


@pytest.fixture
def text(run):
    """On one line."""

    def printed(sheet, *options):
        status, out, err = run(sheet, *options)
        assert (status, err) == (0, "")
        return " ".join(out.split())

    return printed


def test_the_students_sheet_gives_nothing_away(text):
    blank, solved = text(EXAMPLE), text(EXAMPLE, "--solutions")
    for secret in ("tangency", "2√t", "11/24", "ln 2", "Φ", "1/4", "n + 1"):
        assert (secret in blank, secret in solved) == (False, True), secret
    assert "Exercise 1 (5 points)" in blank
    assert "(b) (2 points) Write M = |2η(X) − 1| for the margin. Find P(M ≤ t) for every t ≥ 0." in blank


def test_a_model_is_stated_once_and_a_later_part_uses_the_earlier(text):
    parts = 'question = [{ ask = "margin_cdf" }, { ask = "tsybakov_constant", alpha = 1 }, { ask = "margin_cdf" }]\n'
    solved = text(LINE + parts + LINE + 'ask = "bayes_risk"', "--solutions")
    assert [solved.count(words) for words in ("uniform on [0, 1]", "Write M =", "we have M ≤ t")] == [1, 1, 1]
    assert "As found above" in solved
    assert "Take the model of Exercise 1. Find the Bayes risk." in solved


def test_a_rule_that_comes_back_is_defined_again(text):
    rules = ", ".join(f'{{ ask = "excess_risk", rule = "x >= {cut}" }}' for cut in ("3/4", "1/3", "3/4"))
    solved = text(LINE + f"question = [{rules}]", "--solutions")
    assert solved.count("predicts 1 where x ≥ 3/4") == solved.count("[1/2, 3/4)") == 2


def test_a_part_has_the_keys_of_its_exercise_that_it_can_use(run):
    parts = """question = [
      { ask = "risk" }, { ask = "bayes_risk" }, { ask = "bayes_risk", false_negative_cost = 3, name = "ii" },
      { ask = "sauer_bound", n = 3, d = 1 }, { ask = "conditional_risk", eta = 0.1, label = 1 }, { key = "2^3" },
      { text = "Why?" },
    ]"""
    records = json.loads(run(LINE + 'rule = "x >= 0.7"\n' + parts, "--format", "json", command="check")[1])
    answers = {"1a": "29/100", "1b": "1/4", "1ii": "3/8", "1d": "4", "1e": "9/10", "1f": "8", "1g": None}
    assert {record["name"]: record.get("answer") for record in records} == answers


@pytest.mark.parametrize(
    ("model", "question"),
    [
        *((LINE, one) for one in model_questions().values()),
        *(("[[exercise]]\n", one) for one in function_questions().values()),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_every_question_has_its_wording(text, model, question):
    needed = [name for name, is_needed in question.arguments.items() if is_needed or name == "over"]
    keys = "".join(f"{name} = {ARGUMENTS[name]}\n" for name in needed)
    statement = text(f'{model}ask = "{question.name}"\n{keys}')
    assert statement.endswith((".", "?"))
    assert not set("‹›$") & set(statement)


def test_no_wording_is_left_over():
    assert set(WORDING) - {""} == {*model_questions(), *function_questions()}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (LINE + 'ask = "confusion"\npart = "0, 1"', "the probability that the Bayes rule predicts 1 in class 0"),
        (
            LINE + 'ask = "margin_cdf"\nt = 0.1\nties = false\nhalf_margin = true',
            "|η(X) − 1/2| for the margin. Find P(0 < M ≤ 0.1).",
        ),
        (LINE + 'ask = "neyman_pearson"\nlevel = 0.05\npart = "power"', "at most 0.05, find the power"),
        (
            LINE + 'ask = "best_rule"\nrule = "x >= c"\nover = "c"\npart = "at.c"',
            "find the c that gives g the least risk",
        ),
        (
            LINE + 'reject_cost = 0.2\nask = "risk"\nrule = "0 if x < 0.3, else reject"',
            "0 where x < 0.3, and reject elsewhere",
        ),
        (LINE + 'ask = "bayes_risk"\nstate_model = false\ntext = "Mine."', "- Mine."),
        ('[[exercise]]\nlaw = "x ~ Truncated(N(0, 1), x > 0)"\neta = 0.5', "conditioned on X > 0; without that"),
        ('[[exercise]]\nlaw = "x ~ U(0, 1)"\neta = "a x"\nask = "bayes_risk"', "assume that 0 ≤ a ≤ 1"),
        ('[[exercise]]\nclasses = { ill = "x ~ Exp(2)", well = "x ~ Exp(1)" }\nprior = 0.9', "P(Y = well) = 0.9"),
        ("[[exercise]]\ntable = { " + ", ".join(f'v{n} = ["1/30", 1]' for n in range(30)) + " }", "v15 1/30 1"),
    ],
)
def test_a_statement_has_all_that_is_given(text, keys, words):
    assert words in text(keys)


def test_the_authors_text_stays_text_around_its_maths(run):
    sheet = r"""title = 'R&D: 100% $\eta$'
    [[exercise]]
    text = 'Pay $5 or $8_ <b> for $η² ≥ 5%$, $\input{x}$ or ${$. $$\frac{a+1}{2}$$'"""
    latex, markdown, plain = (run(sheet, "--format", form)[1] for form in ("latex", "markdown", "text"))
    assert r"R\&D: 100\% $\eta$" in latex
    assert r"Pay \$5 or \$8\_" in latex
    assert r"$\eta ^{2} \ge  5\%$" in latex
    assert "\\[\n\\frac{a+1}{2}\n\\]" in latex
    assert (r"\input" in latex, "<b>" in markdown) == (False, False)
    assert "(a+1)/2" in plain


def test_json_has_the_structure(run):
    record = json.loads(run(EXAMPLE, "--format", "json")[1])
    assert [sum(one["points"] for one in exercise["questions"]) for exercise in record["exercises"]] == [5, 4, 3, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('ask = "bayes_risk"\npoints = -1', "question 1: points must be"),
        ('ask = "bayes_risk"\nkey = 1', "either ask or key"),
        ("key = 1", "needs its text"),
        ('points = 5\nquestion = [{ ask = "bayes_risk" }]', "not the sum"),
        (
            'question = [{ ask = "bayes_risk" }, { ask = "tie_mass", point = 2 }]',
            "1b: unknown key 'point'; did you mean",
        ),
        ('question = [{ ask = "bayes_risk", eta = "2x" }]', "question 1a: eta"),
    ],
)
def test_a_fault_names_its_question(run, keys, message):
    status, out, err = run(LINE + keys)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")
def test_the_solutions_compile(run, tmp_path):
    (tmp_path / "solutions.tex").write_text(run(EXAMPLE, "--solutions", "--standalone")[1], "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "solutions.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (done.returncode, "Overfull" in done.stdout) == (0, False)
