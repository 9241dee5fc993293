import io
import json
import sys
from pathlib import Path

import pytest

from marginsym.cli.main import main
from marginsym.questions.arguments import ARGUMENTS
from marginsym.registry import function_questions, model_questions

EXAMPLE = Path(__file__).parents[2] / "examples" / "sheet.toml"
LINE = '[[exercise]]\neta = "x"\nlaw = "x ~ Uniform(0, 1)"\n'
RISK = LINE + 'ask = "bayes_risk"\n'
TABLE = "[[exercise]]\ntable = { a = [0.2, 0.1], b = [0.5, 0.5], c = [0.3, 0.8] }\n"


@pytest.fixture
def run(tmp_path, capsys):
    def checked(sheet, *options):
        path = tmp_path / "sheet.toml"
        path.write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        return main(["check", str(path), *options]), *capsys.readouterr()

    return checked


@pytest.fixture
def records(run):
    return lambda sheet, *options: json.loads(run(sheet, "--format", "json", *options)[1])


def test_the_example_sheet(records):
    found = {record["name"]: record for record in records(EXAMPLE.read_bytes())}
    others = {name: record["status"] for name, record in found.items() if record["status"] != "correct"}
    assert others == {"2": "partial", "3": "incorrect", "4": "rounded", "6": "partial", "9": "solved", "10": "solved"}
    assert (found["2"]["valid_for"], found["3"]["mistake"]) == ("Interval(0, 1/2)", "disagreement-for-regret")
    assert (found["9"]["answer"], found["10"]["answer"]) == ("{log(2)/2}", "23/50")


def test_a_sheet_saved_on_windows_reads_the_same(run):
    plain = RISK + 'answer = """\n½ · ½\n"""\n'
    assert run(b"\xef\xbb\xbf" + plain.replace("\n", "\r\n").encode()) == run(plain)
    assert run(plain)[0] == 0


@pytest.mark.parametrize(
    ("exercise", "status"),
    [
        (RISK + "answer = 0.25", "correct"),
        (RISK + "answer = 2.5e-1", "correct"),
        (RISK + "answer = 0.3", "incorrect"),
        (RISK + "answer = 0.3\ndigits = 1", "rounded"),
        ("digits = 1\n" + RISK + "answer = 0.3", "rounded"),
        ("digits = 1\n" + RISK + "answer = 0.3\ndigits = 2", "incorrect"),
        (RISK + "answer = 0.26\ntolerance = 0.05", "rounded"),
        (RISK + "answer = 0.26\ntolerance = '1%'", "incorrect"),
        (LINE + 'ask = "margin_cdf"\nanswer = "t for small t"', "correct"),
        (LINE + 'ask = "margin_cdf"\nanswer = "t for t < 1/2"\nwhole = true', "partial"),
        (LINE + 'ask = "margin_cdf"\nanswer = "0 if t < 0\\nt if t < 1\\n1 otherwise"', "correct"),
        (RISK + 'answer = "\\frac14"', "correct"),
        (RISK + 'answer = "\\tfrac12 \\times \\\\frac12"', "correct"),
        (RISK + "answer = 0.30", "incorrect"),
        (LINE + 'ask = "Margin CDF"\nt = 0.3333333333333333\nanswer = "1/3"', "correct"),
        (LINE + 'ask = "margin_cdf"\nt = "1/3"\nanswer = 0.3333333333333333', "correct"),
        (LINE + 'ask = "tsybakov_constant"\nalpha = 2\nanswer = inf', "correct"),
        (LINE + 'ask = "threshold_set"\nanswer = [0.5]', "correct"),
        (LINE + 'ask = "contacts"\npart = "order"\nanswer = 1', "correct"),
        (LINE + 'ask = "risk"\nrule = "x >= c"\nassume = "0 < c < 1"\nanswer = "c^2 - c + 1/2"', "correct"),
        (TABLE + 'ask = "bayes_region"\nanswer = ["b", "c"]', "correct"),
        (TABLE + 'ask = "risk"\nrule = "{a, c}"\nanswer = 0.49', "correct"),
        (TABLE + 'ask = "risk"\nrule = ["a", "c"]\nanswer = 0.49', "correct"),
        (TABLE + 'ask = "risk"\nrule = { a = 1, b = -1, c = 1 }\nanswer = 0.49', "correct"),
        (TABLE + 'ask = "margin_exponent"\nties = false\nanswer = "∞"', "correct"),
        ('[exercise]\nask = "margin_error"\nmargins = [0.1, "1/2", 0.9]\ngamma = 0.5\nanswer = "2/3"', "correct"),
        ('format = "1"\n' + LINE + 'ask\u00a0= "ＢＡＹＥＳ risk."\nanswer = 0.25', "correct"),
        (LINE, "solved"),
    ],
)
def test_forms_of_an_exercise(records, exercise, status):
    assert [(record["name"], record["status"]) for record in records(exercise)] == [("1", status)]


@pytest.mark.parametrize(
    ("exercise", "cause"),
    [
        (RISK + "anwser = 1", "did you mean answer?"),
        (LINE + 'question = "risk"', "did you mean ask?"),
        (LINE + 'ask = "bayes_risc"', "did you mean bayes_risk?"),
        (LINE + "answer = 1", "needs its question"),
        (LINE + 'ask = "risk"', "risk needs rule"),
        (RISK + "alpha = 1", "alpha does not go with bayes_risk"),
        (RISK + "answer = 1\ndigits = 0", "digits must be a whole number"),
        (RISK + "answer = 1\ntolerance = 5", "tolerance is relative"),
        (RISK + "answer = 1\nwhole = 1", "whole must be true or false"),
        (RISK + "answer = 1\nallow_open = 'maybe'", "allow_open must be true or false"),
        (RISK + "false_negative_cost = '1,500'", "decimal point or mark thousands"),
        (RISK + "answer = 1979-05-27", "a string or a number"),
        (RISK + "answer = nan", "cannot read"),
        (RISK + 'answer = ""', "nothing to read"),
        (RISK + "prior = 0.5", "a prior goes with class0"),
        (TABLE + 'eta = "x"', "a table is a whole model"),
        ("[[exercise]]\ntable = { a = 1 }", "[probability, eta]"),
        ('[[exercise]]\neta = "2x"\nlaw = "x ~ U(0, 1)"\nask = "bayes_risk"', "must lie in [0, 1]"),
    ],
)
def test_a_bad_exercise_is_named_and_the_rest_are_checked(run, exercise, cause):
    status, out, _ = run(f'{exercise}\nname = 3.10\n{RISK}answer = "1/4"', "--format", "json")
    bad, good = json.loads(out)
    assert (status, bad["name"], bad["status"], good["status"]) == (2, "3.10", "invalid", "correct")
    assert cause in bad["reason"]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("format = 2\nnovelty = 1\n" + RISK, "has format 2"),
        ('format = "one"\n' + RISK, "whole number"),
        ("[[exercises]]", "did you mean exercise?"),
        ("", "no exercises"),
        (RISK + 'answer = "\\sqrt2"', "single quotes"),
        (RISK + "answer = 1/4", "in: answer = 1/4; maths goes between straight quotes"),
        (RISK.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_sheet_is_one_line(run, sheet, cause):
    status, out, err = run(sheet)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("name", ["nu", "theta", "tau", "beta", "rho"])
@pytest.mark.parametrize("quoted", ['"{}"', '"""{}"""', "'{}'", "'''\n{}\n'''"])
def test_latex_means_the_same_between_any_quotes(records, name, quoted):
    eta = quoted.format(rf"\frac12 + \{name} x")
    sheet = f"""[[exercise]] # it's "odd\neta = {eta}\nlaw = "x ~ U(0, 1)"\nassume = "0 < {name} < 1/2"\n"""
    assert records(sheet + 'ask = "bayes_risk"\nanswer = "(1 - ' + name + ')/2"')[0]["status"] == "correct"


def test_options_of_marking_yield_to_the_sheet(records):
    sheet = RISK + "answer = 0.3\n" + RISK + "answer = 0.3\ndigits = 2"
    assert [record["status"] for record in records(sheet, "--digits", "1")] == ["rounded", "incorrect"]
    assert [record["status"] for record in records(sheet, "--tolerance", "25%")] == ["rounded", "rounded"]
    local = LINE + 'ask = "margin_cdf"\nanswer = "t for t <= 1/2"'
    assert [records(local, *more)[0]["status"] for more in ([], ["--whole"])] == ["correct", "partial"]


def test_an_open_answer_is_accepted_only_if_allowed(run, records):
    sheet = RISK + "answer = 'integral(2x, (x, 0, 1/2))'\n"
    found = [*records(sheet), *records(sheet + "allow_open = true"), *records(sheet, "--allow-open")]
    assert [(one["status"], one["worked_out"]) for one in found] == [("correct", False)] * 3
    assert [one["accepted"] for one in found] == [False, True, True]
    assert run(sheet)[1].endswith("1 not worked out\n")


def test_the_exit_status_is_the_highest(run):
    hard = '[[exercise]]\neta = "x^1000000"\nlaw = "x ~ U(0, 1)"\nask = "threshold_set"\ntime_limit = 1e-9\n'
    parts = [RISK + "answer = 0.25\n", RISK + "answer = 1\n", RISK + "answer = '+'\n", hard]
    assert [run("".join(parts[:count]))[0] for count in (1, 2, 3, 4)] == [0, 1, 2, 3]


def test_answers_stay_hidden_unless_asked_for(run):
    sheet = RISK + "answer = 1"
    assert ["1/4" in run(sheet, *options)[1] for options in ([], ["--reveal"], ["--solve"])] == [False, True, True]


def test_a_solutions_sheet_keeps_names_as_text(run):
    _, out, _ = run(RISK + "name = '\\input{x} & 5%'\n" + RISK + "name = '$1 or $2'\nanswer = 1", "--standalone")
    assert out.startswith(r"\documentclass") and r"\input" not in out
    assert r"\$1 or \$2" in out and r"\frac{1}{4}" in out


def test_progress_shows_on_a_terminal_only(run, monkeypatch):
    assert run(RISK * 12)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "exercise 12 of 12" in run(RISK * 12)[2]


def test_a_sheet_on_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RISK.encode())))
    assert (main(["check", "-"]), main(["check", "no such sheet.toml"])) == (0, 2)
    out, err = capsys.readouterr()
    assert "1/4" in out and "'no such sheet.toml'" in err


def test_every_argument_of_every_question_is_a_key():
    questions = [*model_questions().values(), *function_questions().values()]
    assert {key for question in questions for key in question.arguments} == set(ARGUMENTS)


def test_a_blank_name_gives_way_to_the_position(tmp_path, capsys):
    (sheet := tmp_path / "sheet.toml").write_text('[[exercise]]\nname = ""\nask = "sauer_bound"\nn = 3\nd = 1')
    assert main(["check", str(sheet), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out) == [{"name": "1", "status": "solved", "answer": "4"}]
