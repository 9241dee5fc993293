"""`marginsym mark`. For η = x on [0, 1], the Bayes risk is 1/4, and P(M ≤ t) is t."""

import csv
import io
import json
import sys
from pathlib import Path

import pytest

from marginsym.cli.main import main
from marginsym.grading import checker, diagnosis

EXAMPLES = Path(__file__).parents[2] / "examples"
LINE = '[[exercise]]\neta = "x"\nlaw = "x ~ U(0, 1)"\n'
RISK = LINE + 'ask = "bayes_risk"\npoints = 3\n'


@pytest.fixture
def run(tmp_path, capsys):
    def marked(sheet, rows, *options):
        (tmp_path / "sheet.toml").write_text(sheet, "utf-8")
        with (tmp_path / "answers.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        status = main(["mark", str(tmp_path / "sheet.toml"), str(tmp_path / "answers.csv"), *options])
        return status, *capsys.readouterr()

    return marked


@pytest.fixture
def marks(run):
    def of_one_question(sheet, answers, *options):
        rows = [["student", "1"], *([f"s{number}", answer] for number, answer in enumerate(answers))]
        records = json.loads(run(sheet, rows, "--format", "json", *options)[1])
        return [(record["questions"]["1"]["status"], record["total"]) for record in records]

    return of_one_question


def test_the_example_class(capsys):
    assert main(["mark", str(EXAMPLES / "week3.toml"), str(EXAMPLES / "week3.csv")]) == 0
    report = capsys.readouterr().out
    for number, total in enumerate([13, 7, 3.5, 6.5, 7], 1):
        assert f"Student {number}: {total} of 13" in report
    assert "Question 2b: 60% right (3 of 5)\n  The others: 2 incorrect.\n  2 made the slip prior-ignored" in report
    assert "2 answered “2^n”" in report
    assert "3b, “ran out of time” from Student 4: unreadable" in report.splitlines()[-1]


def test_each_status_has_its_points(marks):
    answers = ["1/4", "0,251", "1/3", "", "-", "no idea", "4-Jan", "1/4/2027"]
    statuses = ["incorrect", "blank", "blank", "unreadable", "unreadable", "unreadable"]
    assert marks(RISK, answers, "--tolerance", "1%") == [("correct", 3), ("rounded", 3), *((s, 0) for s in statuses)]
    assert marks(LINE + 'ask = "margin_cdf"', ["min(t, 1/2)"]) == [("partial", 0.5)]


def test_an_answer_that_is_not_worked_out_needs_leave(marks):
    answers = [r"2\int_0^{1/2} x dx"]
    assert marks(RISK, answers) + marks(RISK + "allow_open = true", answers) == [("correct", 0), ("correct", 3)]


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ('key = "2^8"', "256", "16"),
        ("key = 0.125", "1/8", "1/4"),
        ("key = true", "yes", "no"),
        ('key = "No"', "false", "true"),
        ("key = [1, 2]", "{2, 1}", "{1}"),
        ('key = "a"\nassume = "a > 0"', "sqrt(a^2)", "2a"),
        ('key = "2a"\neta = "a x"\nlaw = "x ~ U(0, 1)"', "2|a|", "a"),
    ],
)
def test_a_key(marks, keys, right, wrong):
    assert marks(f"[[exercise]]\n{keys}", [right, wrong]) == [("correct", 1), ("incorrect", 0)]


def test_nothing_is_worked_out_twice(marks, monkeypatch):
    calls = []

    def counted(function, name):
        return lambda *arguments: calls.append(name(*arguments)) or function(*arguments)

    monkeypatch.setattr(checker, "understood", counted(checker.understood, lambda answer, _: answer))
    monkeypatch.setattr(diagnosis, "_values", counted(diagnosis._values, lambda slip, _: slip.name))
    marks(RISK, ["1/3", "1/5", "1/3", "1/5"])
    assert {"1/3", "half-margin"} <= set(calls)
    assert len(calls) == len(set(calls))


@pytest.mark.parametrize("stage", ["understood", "judge"])
def test_a_runaway_answer_is_listed_and_spoils_no_other(run, monkeypatch, stage):
    original = getattr(checker, stage)

    def endless(answer, task):
        while str(getattr(answer, "value", answer)) == "7":
            pass
        return original(answer, task)

    monkeypatch.setattr(checker, stage, endless)
    status, report, _ = run(RISK, [["student", "1"], ["Ann", "7"], ["Bob", "1/4"]], "--time-limit", "0.5")
    assert (status, "Bob: 3 of 3" in report) == (0, True)
    assert "“7” from Ann: undecided" in report.splitlines()[-1]


def test_a_bad_row_sets_the_exit_status(run):
    status, report, complaint = run(RISK, [["student", "1"], ["Ann", "1", "4"], ["Bob", "1/4"], ["Cy", "1/4"]])
    assert (status, "Bob: 3 of 3" in report, "Ann, on line 2" in complaint) == (2, True, True)


def test_names_and_answers_stay_text(run):
    rows = [["student", "1"], ["=SUM(A1)", "-1/4"], [r"@a_b \input{c} <i>", "+1;=2"]]
    cells = [cell for row in csv.reader(io.StringIO(run(RISK, rows, "--format", "csv")[1])) for cell in row]
    assert {"'=SUM(A1)", "'-1/4", "'+1;'=2"} <= set(cells)
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert r"\input" not in run(RISK, rows, "--standalone")[1]
    assert "<i>" not in run(RISK, rows, "--format", "markdown")[1]


def test_a_question_without_an_answer_is_left_to_the_teacher(run):
    sheet = LINE + 'question = [{ text = "Sketch it." }, { ask = "bayes_risk" }]'
    report = run(sheet, [["student", "1b"], ["Ann", "1/4"]])[1]
    assert "Ann: 1 of 1" in report
    assert "left to you: 1a" in report


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (LINE, "nothing to mark"),
        (RISK + RISK + "name = 1", "more than one question 1"),
        (LINE + 'ask = "risk"', "question 1: risk needs rule"),
        (LINE + 'ask = "minimax"', "question 1: say which part"),
    ],
)
def test_a_sheet_that_cannot_be_marked(run, sheet, message):
    status, report, complaint = run(sheet, [["student", "1"], ["Ann", "1"]])
    assert (status, report, message in complaint) == (2, "", True)


def test_progress_shows_on_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "\rmarking student 12 of 12" in run(RISK, [["student", "1"], *([n, "1/4"] for n in range(12))])[2]
